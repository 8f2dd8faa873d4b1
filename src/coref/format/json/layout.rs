//! Tells a JSON document's layout by its keys, and finds its name and its chains.

use serde_json::Value;

use super::{Object, Origin};
use crate::coref::format::Side;
use crate::coref::format::plain::CHARACTER_CLUSTERS;

pub const PREDICTED: &str = "predicted_clusters";

/// Where tools put their answers, and never gold chains. The first that a document has is its response.
const ANSWER_KEYS: [&str; 3] = [PREDICTED, "span_clusters", "clusters_token_offsets"];

/// Maverick's spans again, in characters that drift from the text's.
const REDUNDANT_KEY: &str = "clusters_char_offsets";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// e2e-coref: `sentences` of words or subwords.
    Sentences,
    /// PreCo: `sentences`, with spans that count within their sentence.
    Preco,
    /// wl-coref: `cased_words`.
    WordLevel,
    /// Maverick, and fastcoref's evaluation: `tokens`.
    Tokens,
    /// fastcoref on split words: `text` is a list.
    SplitText,
    /// fastcoref on raw text: `text` is a string.
    RawText,
}

impl Layout {
    pub fn of(object: &Object) -> Result<Self, String> {
        let has = |key: &str| object.get(key).is_some_and(|value| !value.is_null());
        if has("cased_words") && (has("span_clusters") || !has("sentences")) {
            return Ok(Self::WordLevel);
        }
        if has("sentences") {
            return Ok(if is_preco(object) {
                Self::Preco
            } else {
                Self::Sentences
            });
        }
        let is_fastcoref = has("clusters_strings") || !has("tokens");
        match object.get("text") {
            Some(Value::String(_)) if is_fastcoref => Ok(Self::RawText),
            Some(Value::Array(_)) if is_fastcoref => Ok(Self::SplitText),
            _ if has("tokens") => Ok(Self::Tokens),
            _ => Err(
                "the object has no words: no key 'sentences', 'tokens', 'cased_words' or 'text'"
                    .into(),
            ),
        }
    }

    pub fn gold_key(self) -> &'static str {
        match self {
            Self::Preco => "mention_clusters",
            _ => "clusters",
        }
    }

    pub fn span_shape(self) -> &'static str {
        match self {
            Self::Preco => "lists of [sentence, start, end]",
            _ => "lists of [start, end]",
        }
    }

    /// Chooses the key of the chains.
    pub fn origin(self, object: &Object, side: Side, given: Option<&str>) -> Origin {
        let gold = [self.gold_key(), "clusters"];
        let wanted: Vec<&str> = match (given, side) {
            (Some(key), _) => vec![key],
            (None, Side::Response) => ANSWER_KEYS.into_iter().chain(gold).collect(),
            // A tool's output may be imported as a corpus, but a prediction is never taken for the gold.
            (None, Side::Key) => gold
                .into_iter()
                .chain(ANSWER_KEYS)
                .filter(|key| *key != PREDICTED)
                .collect(),
        };
        // It is what `apply` writes for plain text.
        let own = (given.is_none() && self == Self::RawText).then_some(CHARACTER_CLUSTERS);
        let key = wanted
            .into_iter()
            .chain(own)
            .find(|key| object.contains_key(*key));
        let is_unread = |(name, value): &(&String, &Value)| {
            Some(name.as_str()) != key
                && *name != REDUNDANT_KEY
                && first_span_width(value) == Some(if self == Self::Preco { 3 } else { 2 })
        };
        Origin {
            key: key.map(String::from),
            may_be_gold: given.is_none() && key.is_some_and(|key| gold.contains(&key)),
            unread_keys: object
                .iter()
                .filter(is_unread)
                .map(|(name, _)| name.clone())
                .collect(),
        }
    }

    /// Empty if the document has none.
    pub fn name(self, object: &Object) -> Result<String, String> {
        if let Some((name, part)) = self.name_and_part(object) {
            return Ok(format!("{name}_{part}"));
        }
        let keys: &[&str] = match self {
            Self::Preco => &["id", "doc_key"],
            Self::WordLevel => &["document_id", "doc_key"],
            _ => &["doc_key"],
        };
        let given =
            |key: &&'static str| Some((*key, object.get(*key).filter(|value| !value.is_null())?));
        match keys.iter().find_map(given) {
            Some((key, value)) => {
                as_name(value).ok_or(format!("'{key}' should be a string or a number"))
            }
            None => Ok(String::new()),
        }
    }

    pub fn name_and_part(self, object: &Object) -> Option<(String, u64)> {
        let name = as_name(object.get("document_id")?)?;
        let part = as_name(object.get("part_id")?)?.parse().ok()?;
        (self == Self::WordLevel).then_some((name, part))
    }
}

fn as_name(value: &Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn is_preco(object: &Object) -> bool {
    let has_triples = |value: &Value| first_span_width(value) == Some(3);
    match object.get("clusters") {
        Some(clusters) => has_triples(clusters),
        None if object.contains_key("mention_clusters") => true,
        None => !object.contains_key("doc_key") && object.values().any(has_triples),
    }
}

/// How many numbers the first span has, if the value looks like chains.
fn first_span_width(value: &Value) -> Option<usize> {
    let clusters = value.as_array()?.iter().map_while(Value::as_array);
    let span = clusters
        .flatten()
        .find(|span| !span.is_null())?
        .as_array()?;
    span.iter().all(Value::is_u64).then_some(span.len())
}
