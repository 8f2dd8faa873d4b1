//! MUC, B³, CEAF, BLANC and LEA, as the CoNLL reference scorer 8.01 and the CorefUD scorer 1.2 compute them.

mod align;
mod assignment;
mod counts;
mod matching;
mod overlap;
mod places;
mod side;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use align::{Pairing, align};
pub use counts::Counts;

use self::places::Places;
use self::side::{Annotation, ScoredSide};
use super::analysis::Syntax;
use super::{Document, Format, Mention, Text};
use crate::error::{Error, Result};

/// Raised when a wrong score is corrected.
///
/// Revision 2 counts a CoNLL-U mention in each entity that has it, and compares differently cut words by characters.
pub const REVISION: u32 = 2;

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
pub enum Singletons {
    Keep,
    Drop,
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

    pub fn check(self, format: Format) -> Result<()> {
        if format != Format::Conllu && self.matching != Matching::Exact {
            return Err(Error::failed(format!(
                "{format} does not mark heads, so it takes only --match exact"
            )));
        }
        Ok(())
    }
}

/// The rules that a user chose. The others are left to a default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleChoices {
    #[serde(rename = "match")]
    pub matching: Option<Matching>,
    pub singletons: Option<Singletons>,
    pub heads: Option<Heads>,
}

impl RuleChoices {
    pub fn or(self, default: Rules) -> Rules {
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
    let response = Annotation {
        text,
        mentions,
        source: None,
    };
    let places = [&key.text, text].map(|text| Places::of(key.format, text));
    score_annotation(key, response, &places, rules, warnings)
}

fn score_annotation(
    key: &Document,
    response: Annotation,
    places: &[Places; 2],
    rules: Rules,
    warnings: &mut Vec<String>,
) -> Counts {
    let given = [Annotation::of(key), response];
    let with_heads = given.map(|side| {
        (rules.heads == Heads::Tree).then(|| with_tree_heads(side.text, side.mentions))
    });
    let [own, other] = [(0, "key"), (1, "response")].map(|(at, name)| {
        let mentions = with_heads[at].as_deref().unwrap_or(given[at].mentions);
        let side = ScoredSide::new(key.format, Annotation { mentions, ..given[at] }, &places[at], rules);
        for (nodes, treatment) in [
            (&side.repeats, "each span counts once"),
            (&side.copies, "a span counts in each entity that has it, as in the CorefUD scorer"),
        ] {
            warnings.extend(nodes.first().map(|&first| {
                let (count, place) = (nodes.len(), given[at].text.place(first));
                format!("the {name} repeats {count} mention(s) of document '{}', first at {place}; {treatment}", key.id)
            }));
        }
        side
    });
    let matches = matching::match_mentions(&own, &other, rules.matching);
    Counts::of(
        [&own.entity_sizes, &other.entity_sizes],
        &matches,
        key.format != Format::Conllu,
    )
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
    let score = |Pairing {
                     key,
                     response,
                     places,
                 }| {
        crate::interrupt::check()?;
        let no_answer = Annotation {
            mentions: &[],
            ..Annotation::of(key)
        };
        let response = response.map_or(no_answer, Annotation::of);
        Ok(score_annotation(key, response, &places, rules, warnings))
    };
    pairings.into_iter().map(score).collect()
}
