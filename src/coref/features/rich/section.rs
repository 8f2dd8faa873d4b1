//! Declarations as the first pass reads them: features, and beside them single words.

use crate::coref::features::Source;
use crate::coref::features::analysis::Symbol;
use crate::coref::features::declaration::{Declared, Reader, Subject};

/// A value with too many kinds for a column. Only the network reads it, and only along with the features that it names.
pub struct SingleWord<S: Subject> {
    /// What tells its values from another's in a stored model.
    pub name: &'static str,
    pub source: Source,
    pub read: Reader<S, Option<Symbol>>,
}

impl<S: Subject> SingleWord<S> {
    pub const fn new(
        name: &'static str,
        meaning: &'static str,
        features: &'static [&'static str],
        read: Reader<S, Option<Symbol>>,
    ) -> Self {
        Self {
            name,
            source: Source { meaning, features },
            read,
        }
    }
}

/// The order of sections, and that within one, is the order of a stored network's inputs.
pub struct Section<S: Subject> {
    pub features: &'static [Declared<S>],
    pub words: &'static [SingleWord<S>],
}

pub fn features<S: Subject>(
    sections: &'static [Section<S>],
) -> impl Iterator<Item = &'static Declared<S>> {
    sections.iter().flat_map(|section| section.features)
}

pub fn sources<S: Subject>(sections: &'static [Section<S>]) -> impl Iterator<Item = Source> {
    sections
        .iter()
        .flat_map(|section| section.words)
        .map(|word| word.source)
}
