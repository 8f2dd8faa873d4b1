//! Turns the pairs of many documents into a dataset.

use rayon::prelude::*;

use super::analysis::Syntax;
use super::declaration::sides;
use super::rows::{Columns, FeatureSink, Pairs, stack};
use super::{Extractor, FeatureSet, POSITIVE, Pairing, Usage, pronoun};
use crate::coref::corpus::example::Example;
use crate::coref::{Corpus, Document, Span};
use crate::error::{Error, Result};
use crate::table::{Column, Dataset, Role, Split};

pub(super) fn label_column(labels: impl Iterator<Item = bool>) -> Column {
    Column::from_levels(
        "class",
        labels.map(|holds| if holds { POSITIVE } else { "0" }),
    )
}

fn corefer(entities: &[u32], pairs: &Pairs) -> Vec<bool> {
    pairs
        .pairs
        .iter()
        .map(|&(anaphor, candidate)| entities[anaphor as usize] == entities[candidate as usize])
        .collect()
}

/// The pairs of every split, each with its document and both of its mentions.
pub fn extract(corpus: &Corpus, pairing: Pairing, seed: u64) -> Result<Dataset> {
    let documents: Vec<(Split, &Document)> = corpus.documents().collect();
    let parts: Vec<Vec<Column>> = if pairing.set.without_vectors() == FeatureSet::Pronoun {
        let prepositions = pronoun::frequent_prepositions(corpus.split(Split::Train));
        let part = |&(_, document): &(Split, &Document)| {
            crate::interrupt::check()?;
            let syntax = Syntax::new(&document.text);
            let (spans, pairs) = pronoun::describe(&syntax, &prepositions);
            let labels = pronoun::labels(&syntax, document, &spans, &pairs.pairs);
            Ok(with_mentions(document, &spans, pairs, labels))
        };
        documents.par_iter().map(part).collect::<Result<_>>()?
    } else {
        let examples: Vec<Example> = documents
            .iter()
            .map(|(_, document)| Example::new(document))
            .collect();
        let (train, held_out) = examples.split_at(corpus.split(Split::Train).len());
        let (extractor, mut pairs) =
            Extractor::learn(pairing, &Usage::all(pairing.set), train, seed)?;
        let held_out = held_out.par_iter().map(|example| {
            extractor.pairs(&super::Syntax::new(example.text), &example.spans, &[], None)
        });
        pairs.extend(held_out.collect::<Result<Vec<Pairs>>>()?);
        let parts = pairs.into_par_iter().zip(&examples).zip(&documents).map(
            |((pairs, example), (_, document))| {
                let labels = corefer(&example.entities, &pairs);
                with_mentions(document, &example.spans, pairs, labels)
            },
        );
        parts.collect()
    };
    let mut sizes = [0; 3];
    documents
        .iter()
        .zip(&parts)
        .for_each(|((split, _), part)| sizes[*split as usize] += part[0].len());
    if sizes == [0; 3] {
        return Err(Error::failed(
            "the corpus gives no pair: no mention has a candidate before it",
        ));
    }
    let columns = stack(parts.iter().map(Vec::as_slice));
    let features = 2..columns.len() - CARRIED - 1;
    let role = |at: usize| match at {
        0 => Role::Document,
        1 => Role::Group,
        _ if features.contains(&at) => Role::Feature,
        _ if at == features.end => Role::Label,
        _ => Role::Carried,
    };
    let columns = columns
        .into_iter()
        .enumerate()
        .map(|(at, column)| (role(at), column))
        .collect();
    Ok(Dataset::new(columns, sizes, Some(POSITIVE.to_string())))
}

/// The genre, and six columns for each mention.
const CARRIED: usize = 13;

/// Document, anaphor, the features, the label, and the carried columns.
fn with_mentions(
    document: &Document,
    spans: &[Span],
    pairs: Pairs,
    labels: Vec<bool>,
) -> Vec<Column> {
    let syntax = Syntax::new(&document.text);
    let of_mentions = Columns::of(spans, |span, row| {
        let head = &syntax.words[syntax.head(span)];
        row.level("mention", &document.mention_id(span));
        row.level("words", &document.text.join(span.nodes()));
        row.level("lemma", &head.lemma);
        row.level("upos", head.upos);
        row.level("xpos", head.xpos);
        row.level("context", &document.text.context(span));
    });
    let mut carried = Vec::new();
    for (side, rows) in sides(&pairs.pairs) {
        carried.extend(of_mentions.iter().map(|column| Column {
            name: side.name(&column.name),
            ..column.take(&rows)
        }));
    }
    let constant =
        |name: &str, value: &str| Column::from_levels(name, [value]).take(&vec![0; labels.len()]);
    let mut columns = vec![constant("document", &document.id)];
    let anaphors = carried.iter().find(|column| column.name == "anaph_mention");
    columns.extend(anaphors.map(|anaphors| Column {
        name: "anaph_id".into(),
        ..anaphors.clone()
    }));
    columns.extend(pairs.columns);
    columns.extend([
        label_column(labels.iter().copied()),
        constant("genre", document.genre_name()),
    ]);
    columns.extend(carried);
    columns
}
