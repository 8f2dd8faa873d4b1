//! What the scorer seldom needs, and so looks up in a document's own lines.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::marks::Layout;
use super::{ENTITY, attribute_values, has_attribute, is_range};
use crate::coref::format::stanza_chains;
use crate::coref::{Document, Format};

pub fn is_from_stanza(document: &Document) -> bool {
    document.format == Format::Conllu && has_attribute(&document.source, stanza_chains::ATTRIBUTE)
}

/// The file's id of each entity, by its number. Empty for a document without `Entity=` marks.
pub fn entity_ids(document: &Document) -> Vec<&str> {
    let Ok(layout) = Layout::new(&document.entity_fields) else {
        return Vec::new();
    };
    let mut seen = HashSet::default();
    let ids = attribute_values(&document.source, ENTITY).flat_map(|marks| layout.opened_ids(marks));
    ids.filter(|id| seen.insert(*id)).collect()
}

/// That of each node. Another format has none.
pub fn misc_columns(document: &Document) -> impl Iterator<Item = &str> {
    let lines = document.source.lines();
    let lines = lines.filter(|line| document.format == Format::Conllu && !line.starts_with('#'));
    lines.filter_map(|line| {
        let (id, misc) = (line.split_once('\t')?.0, line.rsplit_once('\t')?.1);
        (!is_range(id)).then_some(misc)
    })
}

/// The words of each multiword token, counted from 0 through the document, and its surface form.
pub fn multiword_tokens(document: &Document) -> Vec<(RangeInclusive<usize>, &str)> {
    let mut tokens = Vec::new();
    if document.format != Format::Conllu {
        return tokens;
    }
    let mut words = 0usize;
    for line in document.source.lines() {
        let mut columns = line.split('\t');
        let (id, form) = (
            columns.next().unwrap_or_default(),
            columns.next().unwrap_or_default(),
        );
        let number = |text: &str| text.parse::<u32>().ok();
        let range = id
            .split_once('-')
            .and_then(|(from, to)| number(from).zip(number(to)));
        if let Some((from, to)) = range {
            tokens.push((words..=words + to.saturating_sub(from) as usize, form));
        }
        words += usize::from(number(id).is_some());
    }
    tokens
}
