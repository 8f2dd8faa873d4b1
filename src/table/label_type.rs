//! The type that a label's values have outside coreflab, where every class is text.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::Column;
use super::spelling::meaning;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    Bool,
    Int,
    Float,
    Str,
}

/// What a typed file says of its label. It is stored with the import, and is no part of the dataset's content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct LabelType {
    pub values: ValueType,
    /// Those of a dictionary-coded column, in its order and with any that no row has.
    pub categories: Option<Vec<String>>,
    pub is_ordered: bool,
    /// The classes that the file spells with decomposed accents.
    pub decomposed: Vec<String>,
    /// NumPy's name for a narrow float or a time, such as `float32`. A date is `date`, and a time of day `time`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dtype: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
}

impl From<ValueType> for LabelType {
    fn from(values: ValueType) -> Self {
        Self {
            values,
            categories: None,
            is_ordered: false,
            decomposed: Vec::new(),
            dtype: None,
            time_zone: None,
        }
    }
}

impl ValueType {
    /// Whether each of these classes is spelt as it would be when read from a typed file of this type.
    pub fn keeps(self, classes: &[String]) -> bool {
        classes.iter().all(|class| match self {
            Self::Bool => class == "True" || class == "False",
            Self::Int => class
                .parse()
                .is_ok_and(|number: i64| number.to_string() == *class),
            Self::Float => class
                .parse()
                .is_ok_and(|number: f64| number.to_string() == *class),
            Self::Str => true,
        })
    }

    pub fn name(self) -> &'static str {
        ["bool", "int", "float", "str"][self as usize]
    }

    pub fn of(label: &Column) -> Self {
        match label.is_numeric() {
            false => Self::of_classes(label.levels()),
            true if label.numbers().iter().all(|number| number.fract() == 0.0) => Self::Int,
            true => Self::Float,
        }
    }

    /// The type that these classes spell. Codes such as `01`, or `1.1` beside `1.10`, are text.
    pub fn of_classes(classes: &[String]) -> Self {
        let are_distinct = |value: fn(&str) -> Option<u64>| {
            let values: Option<HashSet<u64>> = classes.iter().map(|class| value(class)).collect();
            values.is_some_and(|values| values.len() == classes.len())
        };
        let float = |class: &str| {
            let number: f64 = class.parse().ok()?;
            let is_plain = number.is_finite() && number.to_string() == meaning(class);
            is_plain.then_some(number.to_bits())
        };
        if are_distinct(|class| class.to_lowercase().parse::<bool>().ok().map(u64::from)) {
            Self::Bool
        } else if Self::Int.keeps(classes) {
            Self::Int
        } else if are_distinct(float) {
            Self::Float
        } else {
            Self::Str
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_have_the_type_that_they_spell() {
        let cases = [
            ("FALSE TRUE", ValueType::Bool),
            ("-1 10", ValueType::Int),
            ("0.0 0.5 2", ValueType::Float),
            ("True true", ValueType::Str),
            ("01 02", ValueType::Str),
            ("1.1 1.10", ValueType::Str),
            ("1 inf", ValueType::Str),
        ];
        for (classes, expected) in cases {
            let label = Column::from_levels("y", classes.split(' '));
            assert_eq!(ValueType::of(&label), expected, "{classes}");
        }
    }
}
