//! `apply --out F.csv` for documents: a row for each mention, with its entity's name.

use crate::coref::format::plain::Places;
use crate::engine::results::chains::Chains;
use crate::error::Result;
use crate::files::Output;
use crate::ops::answers::Written;
use crate::table::Column;
use crate::table::write::{ColumnTypes, TableFormat};

/// Where plain text gives `places`, a mention is counted in its code points, and else in words.
pub fn write(chains: &Chains, places: &[Places], output: &Output) -> Result<Written> {
    let (mut documents, mut names, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    let mut numbers: [Vec<f64>; 3] = Default::default();
    for (at, (document, mentions)) in chains.documents().into_iter().enumerate() {
        let entities = chains.entities(document, mentions);
        let members = entities.iter().flat_map(|entity| {
            entity
                .mentions
                .iter()
                .map(move |mention| (entity, &mention.span))
        });
        let mut members = Vec::from_iter(members);
        members.sort_by_key(|(_, span)| (span.first(), std::cmp::Reverse(span.last())));
        let located = places.get(at).map(|places| (places, places.letters()));
        for (entity, span) in members {
            let (range, text) = match &located {
                Some((places, letters)) => (
                    places.of(span),
                    String::from_iter(&letters[places.of(span)]),
                ),
                None => (
                    span.first()..span.last() + 1,
                    document.text.join(span.nodes()),
                ),
            };
            documents.push(&document.id);
            names.push(entity.name.clone());
            texts.push(text);
            for (column, number) in
                numbers
                    .iter_mut()
                    .zip([entity.number as usize, range.start, range.end])
            {
                column.push(number as f64);
            }
        }
    }
    let (rows, [entities, starts, ends]) = (texts.len(), numbers);
    let columns = [
        Column::from_levels("document", documents),
        Column::from_numbers("entity", entities),
        Column::from_levels("name", names),
        Column::from_numbers("start", starts),
        Column::from_numbers("end", ends),
        Column::from_levels("text", texts),
    ];
    let (columns, types) = (columns.each_ref(), ColumnTypes::default());
    output.write_with(|sink| TableFormat::Csv.write(&columns, &types, 0..rows as u32, sink))?;
    Ok(Written::rows(rows, output))
}
