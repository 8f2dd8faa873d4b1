//! MUC, B³, CEAF, BLANC and LEA, as the CoNLL reference scorer 8.01 and the CorefUD scorer 1.2 compute them.

mod align;
mod assignment;
mod counts;
mod matching;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use align::align;
pub use counts::Counts;

use super::analysis::Syntax;
use super::{Document, Format, Mention, Text};
use crate::error::{Error, Result};

/// Raised when a wrong score is corrected.
#[allow(dead_code)]
pub const REVISION: u32 = 1;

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

/// Scores a response, given as its text and its mentions in the order of their spans, against one key document.
pub fn score(
    key: &Document,
    response: (&Text, &[Mention]),
    rules: Rules,
    warnings: &mut Vec<String>,
) -> Counts {
    let [own, other] = [("key", (&key.text, key.mentions.as_slice())), ("response", response)].map(|(name, given)| {
        let moved = (rules.heads == Heads::Tree).then(|| with_tree_heads(given.0, given.1));
        let side = matching::Side::new(key.format, given.0, moved.as_deref().unwrap_or(given.1), rules);
        if let Some(&first) = side.repeats.first() {
            warnings.push(format!(
                "the {name} repeats {} mention(s) of document '{}', first at {}; each span counts once",
                side.repeats.len(),
                key.id,
                given.0.place(first)
            ));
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

/// The counts of each key document.
pub fn score_all(
    key: &[Document],
    response: &[Document],
    rules: Rules,
    warnings: &mut Vec<String>,
) -> Result<Vec<Counts>> {
    rules.check(key[0].format)?;
    let pairs = align(key, response, warnings)?
        .into_iter()
        .map(|(key, response)| {
            crate::interrupt::check()?;
            let response = response.map_or((&key.text, [].as_slice()), |response| {
                (&response.text, &response.mentions)
            });
            Ok(score(key, response, rules, warnings))
        });
    pairs.collect()
}
