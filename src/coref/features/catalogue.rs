//! What the declarations of a feature set say, without their functions.

use std::collections::BTreeMap;

use clap::ValueEnum;

use super::{FeatureSet, Group, Usage, Values, pronoun, rich, soon};
use crate::table::Dataset;

/// One column of a feature set.
#[derive(Debug, Clone)]
pub struct Entry {
    pub name: String,
    pub group: Group,
    pub meaning: String,
    pub values: Values,
}

/// Something that a resolver reads besides the columns. It would tell what some features tell, so it goes with them.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    pub meaning: &'static str,
    /// It is read only if all of these are in use. `*_` stands for the side of the mention that is read.
    pub features: &'static [&'static str],
}

/// Where a [`Source`] is read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Speakers,
    Candidates,
    FirstPass,
    Linking,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Speakers => "speakers",
            Self::Candidates => "candidates",
            Self::FirstPass => "first pass",
            Self::Linking => "linking",
        }
    }
}

const ATTRIBUTION: Source = Source {
    meaning: "Where the input names no speakers, a guess at each quotation's speaker and addressee",
    features: &["same_party"],
};

const PEOPLE: Source = Source {
    meaning: "A person's name stands for one entity, which takes no mention with a conflicting name or gender",
    features: &["alias", "string_match", "gender_agree"],
};

impl FeatureSet {
    /// In the order of a table's columns.
    pub(crate) fn entries(self) -> Vec<Entry> {
        match self {
            Self::Pronoun => pronoun::entries(),
            Self::Soon => soon::entries(),
            Self::Rich => rich::entries(),
            Self::PronounWithVectors => [pronoun::entries(), pronoun::vector_entries()].concat(),
            Self::RichWithVectors => [rich::entries(), rich::vector_entries()].concat(),
        }
    }

    pub(crate) fn names(self) -> Vec<String> {
        self.entries().into_iter().map(|entry| entry.name).collect()
    }

    /// Each group that the set has, with its features.
    pub(crate) fn groups(self) -> Vec<(Group, Vec<String>)> {
        let mut groups: BTreeMap<Group, Vec<String>> = BTreeMap::new();
        for entry in self.entries() {
            groups.entry(entry.group).or_default().push(entry.name);
        }
        groups.into_iter().collect()
    }

    /// The rule that keeps the participants of a conversation in separate entities, where the set makes chains.
    fn participants_rule(self) -> Option<Source> {
        let features: &[&str] = match self {
            Self::Pronoun | Self::PronounWithVectors => return None,
            Self::Soon => &["pair_pronoun", "number"],
            Self::Rich | Self::RichWithVectors => &["same_party"],
        };
        let meaning = "A singular I or you never joins another participant's entity";
        Some(Source { meaning, features })
    }

    pub(crate) fn tells_participants(self, usage: &Usage) -> bool {
        self.participants_rule()
            .is_some_and(|rule| usage.allows(rule))
    }

    pub(crate) fn attributes_quotations(self, usage: &Usage) -> bool {
        self.without_vectors() == Self::Rich && usage.allows(ATTRIBUTION)
    }

    pub(crate) fn tells_people(self, usage: &Usage) -> bool {
        self.without_vectors() == Self::Rich && usage.allows(PEOPLE)
    }

    pub(crate) fn sources(self) -> Vec<(Stage, Source)> {
        let mut sources = match self {
            Self::Pronoun | Self::PronounWithVectors | Self::Soon => Vec::new(),
            Self::Rich => rich::sources(),
            Self::RichWithVectors => [rich::sources(), rich::vector_sources()].concat(),
        };
        sources.extend(self.participants_rule().map(|rule| (Stage::Linking, rule)));
        if self.without_vectors() == Self::Rich {
            sources.extend([(Stage::Speakers, ATTRIBUTION), (Stage::Linking, PEOPLE)]);
        }
        sources
    }

    /// The set of which a table has every feature.
    pub(crate) fn of_table(data: &Dataset) -> Option<Self> {
        let columns = data.column_names();
        let is_there = |set: &Self| set.names().iter().all(|name| columns.has_exactly(name));
        let plain = Self::value_variants().iter().copied().rfind(is_there)?;
        Some(plain.with_vectors_if(is_there(&plain.with_vectors_if(true))))
    }
}
