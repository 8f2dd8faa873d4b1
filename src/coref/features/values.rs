//! What the values of a feature's column stand for.

/// A share is rounded to this many steps, which keeps its column's values few.
pub const SHARE_STEPS: f32 = 20.0;

/// The level of a categorical feature that has no value.
pub const UNDEFINED: &str = "undef";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Values {
    Count,
    /// A share, as a whole number of steps.
    Steps,
    /// A mean of shares, which is missing where there is nothing to take it of.
    Mean,
    LogOdds,
    Cosine,
    /// Numbers from 0 that stand for these names.
    Codes(&'static [&'static str]),
    /// Levels that are codes, each with its name.
    CodedLevels(&'static [(&'static str, &'static str)]),
    /// Levels that speak for themselves, and a sentence on what they are.
    Levels(&'static str),
}

impl Values {
    pub const FLAG: Self = Self::Codes(&["no", "yes"]);
    pub const FEATS: Self = Self::Levels("as in FEATS; undef for none");
    pub const UPOS: Self = Self::Levels("a UPOS tag; undef for none");
    pub const RELATION: Self = Self::Levels("a dependency relation; undef for none");

    /// As the table `columns` says it.
    pub fn kind(self) -> &'static str {
        match self {
            Self::CodedLevels(_) | Self::Levels(_) => "categorical",
            _ => "numeric",
        }
    }

    /// Each code, as a table holds it, with its name.
    pub fn names(self) -> Vec<(String, &'static str)> {
        match self {
            Self::Codes(names) => {
                let codes = (0..names.len()).map(|code| code.to_string());
                codes.zip(names.iter().copied()).collect()
            }
            Self::CodedLevels(levels) => {
                let owned = |&(code, name): &(&str, &'static str)| (code.to_string(), name);
                levels.iter().map(owned).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn legend(self) -> String {
        match self {
            Self::Count => "a count".to_string(),
            Self::Steps => "0 to 20, in twentieths".to_string(),
            Self::Mean => "0 to 1; missing where no pair can tell".to_string(),
            Self::LogOdds => "log odds, in quarters".to_string(),
            Self::Cosine => "-1 to 1, in fiftieths".to_string(),
            Self::Levels(sentence) => sentence.to_string(),
            Self::Codes(_) | Self::CodedLevels(_) => {
                let names = self.names().into_iter();
                Vec::from_iter(names.map(|(code, name)| format!("{code} = {name}"))).join(", ")
            }
        }
    }
}
