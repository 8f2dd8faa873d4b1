//! MUC, B³, CEAF, BLANC, LEA and the zero score, as the CoNLL reference scorer 8.01 and the CorefUD scorer 1.2 compute them.

mod align;
mod answer;
mod assignment;
mod counts;
pub mod decisions;
pub mod errors;
mod matching;
mod overlap;
mod overlay;
mod places;
mod side;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod zero_tests;
mod zeros;

use serde::{Deserialize, Serialize};

pub use align::{Pairing, align};
pub use answer::Answer;
pub(super) use answer::count;
pub use counts::{Counts, MEASURES, mean_metric};
pub(super) use matching::match_mentions;
pub use overlap::{KEY, RESPONSE};
pub use overlay::Overlay;
pub(super) use side::{ScoredMention, ScoredSide};

use super::features::analysis::Syntax;
use super::{Document, Format, Mention, Text};
use crate::error::{Error, Result};

/// Raised when a wrong score is corrected.
///
/// Revision 2 counts a CoNLL-U mention in each entity that has it, and compares differently cut words by characters.
pub const REVISION: u32 = 3;

/// When a response mention counts as a key mention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    /// It has the same words
    Exact,
    /// It lies inside the key mention and holds its head
    Partial,
    /// It has the same head
    Head,
}

/// What becomes of entities that have one mention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Singletons {
    Keep,
    Drop,
}

impl Singletons {
    /// The fewest mentions that make an entity.
    pub(crate) fn least_mentions(self) -> usize {
        match self {
            Self::Keep => 1,
            Self::Drop => 2,
        }
    }
}

/// Where the heads for head and partial matching come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Heads {
    /// The file's head field, or else the first word, as in the CorefUD scorer
    File,
    /// The dependency tree, on both sides
    Tree,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    #[serde(rename = "match")]
    pub matching: Matching,
    pub singletons: Singletons,
    pub heads: Heads,
}

impl Rules {
    /// What `resolve` scores by.
    pub const EXACT: Self = Self {
        matching: Matching::Exact,
        singletons: Singletons::Drop,
        heads: Heads::File,
    };

    /// The defaults of the format's reference scorer.
    pub fn of(format: Format) -> Self {
        match format {
            Format::Conllu => Self {
                matching: Matching::Head,
                singletons: Singletons::Drop,
                heads: Heads::File,
            },
            Format::Conll | Format::Jsonl => Self {
                matching: Matching::Exact,
                singletons: Singletons::Keep,
                heads: Heads::File,
            },
        }
    }

    /// Where the heads come from, if matching reads them.
    pub fn heads_read(self) -> Option<Heads> {
        (self.matching != Matching::Exact).then_some(self.heads)
    }

    pub fn check(self, format: Format) -> Result<()> {
        if format != Format::Conllu && self.matching != Matching::Exact {
            return Err(Error::failed(format!(
                "{format} does not mark heads, so it takes only --match exact"
            )));
        }
        Ok(())
    }
}

/// How chains are scored. What is not chosen is left to the operation's default.
#[derive(clap::Args, Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[command(next_help_heading = "Scoring chains")]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RuleChoices {
    /// When a response mention counts as a key mention
    #[arg(long = "match", ignore_case = true)]
    #[serde(rename = "match")]
    pub matching: Option<Matching>,
    /// What becomes of entities with one mention, on both sides
    #[arg(long, ignore_case = true)]
    pub singletons: Option<Singletons>,
    /// Where heads come from.
    #[arg(
        long,
        ignore_case = true,
        help = "Where heads come from [default: file]"
    )]
    pub heads: Option<Heads>,
}

impl RuleChoices {
    pub(crate) fn or(self, default: Rules) -> Rules {
        Rules {
            matching: self.matching.unwrap_or(default.matching),
            singletons: self.singletons.unwrap_or(default.singletons),
            heads: self.heads.unwrap_or(default.heads),
        }
    }
}

pub fn with_tree_heads(text: &Text, mentions: &[Mention]) -> Vec<Mention> {
    let syntax = Syntax::new(text);
    mentions
        .iter()
        .map(|mention| Mention {
            head: Some(syntax.head(&mention.span) as u32),
            ..mention.clone()
        })
        .collect()
}

/// Scores mentions in a text with the key's words, given in the order of their spans, against one key document.
pub fn score(
    key: &Document,
    (text, mentions): (&Text, &[Mention]),
    rules: Rules,
    warnings: &mut Vec<String>,
) -> Counts {
    Answer::new(key, text, mentions).counts(rules, warnings)
}

/// Refuses to match by heads where the two sides have no heads in common.
pub fn check_matching(pairings: &[Pairing], rules: Rules) -> Result<()> {
    for pairing in pairings {
        rules.check(pairing.key.format)?;
        pairing
            .response
            .map_or(Ok(()), |response| rules.check(response.format))?;
        if rules.matching != Matching::Exact && !pairing.shares_nodes() {
            return Err(Error::failed(format!(
                "the two sides cut document '{}' into other words or sentences, so they take only --match exact",
                pairing.key.id
            )));
        }
    }
    Ok(())
}

/// The answer to each key document.
pub fn answers<'a>(key: &'a [Document], response: &'a [Document]) -> Result<Vec<Answer<'a>>> {
    if key.is_empty() || response.is_empty() {
        return Err(Error::failed("the key or the response has no document"));
    }
    let pairings = align(key, response, &mut Vec::new())?;
    Ok(pairings.into_iter().map(Answer::from).collect())
}

/// The counts of each key document.
pub fn score_all(
    key: &[Document],
    response: &[Document],
    rules: Rules,
    warnings: &mut Vec<String>,
) -> Result<Vec<Counts>> {
    for (name, side) in [("key", key), ("response", response)] {
        if side.is_empty() {
            return Err(Error::failed(format!("the {name} has no document")));
        } else if side.iter().all(|document| document.mentions.is_empty()) {
            warnings.push(format!("the {name} marks no mention, so every score is 0"));
        }
    }
    let pairings = align(key, response, warnings)?;
    check_matching(&pairings, rules)?;
    let score = |pairing| {
        crate::interrupt::check()?;
        Ok(Answer::from(pairing).counts(rules, warnings))
    };
    pairings.into_iter().map(score).collect()
}
