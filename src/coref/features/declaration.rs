//! A feature is declared once: its name, group, meaning and values stand with the function that computes it.

use std::borrow::Cow;

use super::values::{SHARE_STEPS, UNDEFINED, Values};
use super::{Entry, Group, Usage};
use crate::table::{Column, ColumnBuilder};

/// What a feature is computed from, such as a mention or a pair. `Of` is the same type, borrowing for any time.
pub trait Subject: 'static {
    type Of<'a>: 'a;
}

/// A function of a subject.
pub type Reader<S, T> = for<'a> fn(&'a <S as Subject>::Of<'a>) -> T;
type LevelReader<S> = for<'a> fn(&'a <S as Subject>::Of<'a>) -> Cow<'a, str>;

enum Compute<S: Subject> {
    Flag(Reader<S, bool>),
    Count(Reader<S, usize>),
    Share(Reader<S, f32>),
    Number(Reader<S, f64>),
    Level(LevelReader<S>),
}

pub enum Value<'a> {
    Flag(bool),
    Count(usize),
    Number(f64),
    /// Empty for none.
    Level(Cow<'a, str>),
}

pub struct Declared<S: Subject> {
    pub name: &'static str,
    group: Group,
    meaning: &'static str,
    pub values: Values,
    compute: Compute<S>,
}

impl<S: Subject> Declared<S> {
    const fn new(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        values: Values,
        compute: Compute<S>,
    ) -> Self {
        Self {
            name,
            group,
            meaning,
            values,
            compute,
        }
    }

    pub const fn flag(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        holds: Reader<S, bool>,
    ) -> Self {
        Self::new(name, group, meaning, Values::FLAG, Compute::Flag(holds))
    }

    pub const fn count(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        count: Reader<S, usize>,
    ) -> Self {
        Self::new(name, group, meaning, Values::Count, Compute::Count(count))
    }

    /// The code is a position among `names`.
    pub const fn code(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        names: &'static [&'static str],
        code: Reader<S, usize>,
    ) -> Self {
        Self::new(
            name,
            group,
            meaning,
            Values::Codes(names),
            Compute::Count(code),
        )
    }

    /// The share is from 0 to 1.
    pub const fn share(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        share: Reader<S, f32>,
    ) -> Self {
        Self::new(name, group, meaning, Values::Steps, Compute::Share(share))
    }

    /// A number that is not finite is missing.
    pub const fn number(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        values: Values,
        number: Reader<S, f64>,
    ) -> Self {
        Self::new(name, group, meaning, values, Compute::Number(number))
    }

    pub const fn level(
        name: &'static str,
        group: Group,
        meaning: &'static str,
        values: Values,
        level: LevelReader<S>,
    ) -> Self {
        Self::new(name, group, meaning, values, Compute::Level(level))
    }

    #[inline]
    pub fn value<'a>(&self, subject: &'a S::Of<'a>) -> Value<'a> {
        match self.compute {
            Compute::Flag(holds) => Value::Flag(holds(subject)),
            Compute::Count(_) | Compute::Share(_) => Value::Count(self.whole_number(subject)),
            Compute::Number(number) => Value::Number(number(subject)),
            Compute::Level(level) => Value::Level(level(subject)),
        }
    }

    /// The value of a flag, a count, a code or a share. Any other feature gives 0.
    #[inline]
    pub fn whole_number<'a>(&self, subject: &'a S::Of<'a>) -> usize {
        match self.compute {
            Compute::Flag(holds) => holds(subject).into(),
            Compute::Count(count) => count(subject),
            Compute::Share(share) => (share(subject) * SHARE_STEPS + 0.5) as usize,
            Compute::Number(_) | Compute::Level(_) => 0,
        }
    }

    fn column<'a>(&self, name: &str, subjects: &'a [S::Of<'a>]) -> Column {
        let mut column = match self.compute {
            Compute::Level(_) => ColumnBuilder::categorical(name),
            _ => ColumnBuilder::numeric(name),
        };
        for subject in subjects {
            match self.value(subject) {
                Value::Flag(holds) => column.push_number(f64::from(holds)),
                Value::Count(count) => column.push_number(count as f64),
                Value::Number(number) => column.push_number(number),
                Value::Level(level) if level.is_empty() => column.push_level(UNDEFINED),
                Value::Level(level) => column.push_level(&level),
            }
        }
        column.finish()
    }
}

/// One use of a list of declarations. Those of a mention serve for the candidate, and again for the anaphor.
#[derive(Clone, Copy)]
pub struct Side {
    /// What stands before each name.
    pub prefix: &'static str,
    /// What stands before each meaning.
    pub lead: &'static str,
}

impl Side {
    pub const PAIR: Self = Self {
        prefix: "",
        lead: "",
    };
    pub const CANDIDATE: Self = Self {
        prefix: "cand_",
        lead: "Candidate: ",
    };
    pub const ANAPHOR: Self = Self {
        prefix: "anaph_",
        lead: "Anaphor: ",
    };

    pub fn name(self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn entries<S: Subject>(
        self,
        features: impl IntoIterator<Item = &'static Declared<S>>,
    ) -> Vec<Entry> {
        let entry = |feature: &Declared<S>| Entry {
            name: self.name(feature.name),
            group: feature.group,
            meaning: format!("{}{}", self.lead, feature.meaning),
            values: feature.values,
        };
        features.into_iter().map(entry).collect()
    }

    /// A column for each feature in use, with a row for each subject.
    pub fn columns<'a, S: Subject>(
        self,
        features: impl IntoIterator<Item = &'static Declared<S>>,
        usage: &Usage,
        subjects: &'a [S::Of<'a>],
    ) -> Vec<Column> {
        let column = |feature: &Declared<S>| {
            let name = self.name(feature.name);
            usage
                .has_column(&name)
                .then(|| feature.column(&name, subjects))
        };
        features.into_iter().filter_map(column).collect()
    }
}

/// The candidates and the anaphors of some pairs, each with its side.
pub fn sides(pairs: &[(u32, u32)]) -> [(Side, Vec<u32>); 2] {
    let (anaphors, candidates) = pairs.iter().copied().unzip();
    [(Side::CANDIDATE, candidates), (Side::ANAPHOR, anaphors)]
}

/// Columns with a row for each mention, as columns with a row for each pair.
pub fn spread(of_mentions: Vec<Column>, rows: &[u32]) -> impl Iterator<Item = Column> {
    of_mentions.into_iter().map(move |column| column.take(rows))
}
