//! A feature as rough sets see it: a few values that are only ever compared for equality.

use crate::table::binning::{equal_frequency, interval, minimum_description_length};
use crate::table::inputs::{Bound, Input, InputKind, UNSEEN, cut_text, present_codes};
use crate::table::{Dataset, Feature, MISSING, Multiplicities};

/// What becomes of a numeric column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Discretize {
    /// Each number is a value of its own.
    None,
    /// At most this many intervals of about equal size.
    Frequency(usize),
    /// Fayyad and Irani's cuts.
    Mdl,
}

impl Discretize {
    pub const NAMES: [&str; 3] = ["none", "frequency", "mdl"];

    /// `name` is one of [`Self::NAMES`].
    pub fn named(name: &str, intervals: usize) -> Self {
        match name {
            "frequency" => Self::Frequency(intervals),
            "mdl" => Self::Mdl,
            _ => Self::None,
        }
    }
}

/// Values are numbered from 1, levels in byte order. Missing is the value 0, and a value unseen in training is the last.
#[derive(Debug, Clone)]
pub struct Attribute {
    pub input: Input,
    pub cuts: Vec<f64>,
}

impl Attribute {
    pub fn new(
        feature: Feature,
        data: &Dataset,
        rows: &[u32],
        multiplicities: &Multiplicities,
        discretize: Discretize,
    ) -> Self {
        let column = feature.source(data);
        let cuts = match discretize {
            _ if !column.is_numeric() => Vec::new(),
            Discretize::Frequency(bins) => {
                equal_frequency(column, &multiplicities.counts(column, rows), bins)
            }
            Discretize::Mdl => {
                minimum_description_length(column, data.label(), rows, multiplicities)
            }
            Discretize::None => {
                let mut codes: Vec<u32> = present_codes(&column.counts(rows)).collect();
                codes.sort_by_cached_key(|&code| column.value(code).to_string());
                return Self {
                    input: Input::nominal(column, codes),
                    cuts: Vec::new(),
                };
            }
        };
        Self {
            input: Input::of(feature, data, rows),
            cuts,
        }
    }

    /// One more than the largest value.
    pub fn width(&self) -> usize {
        match &self.input.kind {
            InputKind::Number => self.cuts.len() + 2,
            InputKind::Indicator(_) => 3,
            InputKind::Levels(levels) => levels.len() + 2,
        }
    }

    /// Whether training rows can have the value, as a rule's condition must.
    pub fn can_learn(&self, value: u32) -> bool {
        let unseen = usize::from(matches!(self.input.kind, InputKind::Levels(_)));
        (value as usize) < self.width() - unseen
    }

    pub fn value(&self, input: &Bound, code: u32) -> u32 {
        match &self.input.kind {
            InputKind::Levels(levels) if input.level_of(code) == UNSEEN => levels.len() as u32 + 1,
            InputKind::Levels(_) => input.level_of(code),
            InputKind::Indicator(_) => 1 + input.number_of(code) as u32,
            InputKind::Number if code == MISSING => MISSING,
            InputKind::Number => 1 + interval(&self.cuts, input.number_of(code)) as u32,
        }
    }

    /// As printed in a rule, such as `(gender=1)` or `(2.5<=distance<7)`.
    pub fn condition(&self, value: u32) -> String {
        let name = self.input.name();
        let Some(at) = (value as usize).checked_sub(1) else {
            return format!("({name}=?)");
        };
        let cut = |at: usize| self.cuts.get(at).map(|&cut| cut_text(cut));
        match (&self.input.kind, at.checked_sub(1).and_then(cut), cut(at)) {
            (InputKind::Levels(levels), ..) => format!("({name}={})", levels[at]),
            (InputKind::Indicator(_), ..) => format!("({name}={at})"),
            (_, Some(low), Some(high)) => format!("({low}<={name}<{high})"),
            (_, Some(low), None) => format!("({name}>={low})"),
            (_, None, Some(high)) => format!("({name}<{high})"),
            (_, None, None) => format!("({name}=*)"),
        }
    }
}

/// Tells the user which numeric columns had their values taken as names. Of two values, that changes nothing.
pub fn nominal_remark(
    features: &[Feature],
    data: &Dataset,
    discretize: Discretize,
) -> Option<String> {
    const LISTED: usize = 8;
    let columns = features.iter().map(|feature| feature.source(data));
    let names: Vec<&str> = columns
        .filter(|column| column.numbers().len() > 2)
        .map(|column| column.name.as_str())
        .collect();
    (discretize == Discretize::None && !names.is_empty()).then(|| {
        format!(
            "numbers were taken as nominal, each a value of its own, in: {}; \
             --discretize mdl or frequency makes intervals of them",
            crate::error::first_of(&names, LISTED)
        )
    })
}
