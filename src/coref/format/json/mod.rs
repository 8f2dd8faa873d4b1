//! JSON, one value a document, in the layouts of e2e-coref, PreCo, wl-coref, fastcoref, Maverick and Stanza.
//!
//! The awkward cases: a span's end is included or not, and counts words, subwords or characters, all by the layout.
//! An object may also hold two sets of chains, the gold and an answer, and no key says which is which.

mod layout;
mod offsets;
mod raw_text;
mod stanza;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::layout::{Layout, PREDICTED};
use self::offsets::Clusters;
use super::{Fault, Format, Side, check_nesting};
use crate::coref::{Document, Mention};

type Object = Map<String, Value>;

/// Where a document's chains were found.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// The key that was read, unless the document has none of those that were looked for.
    pub key: Option<String>,
    /// Whether that key is the one under which the layout keeps gold chains.
    pub may_be_gold: bool,
    /// Keys that were not read, though they hold what looks like chains.
    pub unread_keys: BTreeSet<String>,
}

pub(super) fn read(
    content: &str,
    side: Side,
    clusters_key: Option<&str>,
) -> Result<Vec<(Document, Origin)>, Fault> {
    let mut values = serde_json::Deserializer::from_str(content).into_iter::<Value>();
    let mut documents = Vec::new();
    let (mut counted, mut line) = (0, 1);
    loop {
        let start = content.len() - content[values.byte_offset()..].trim_start().len();
        line += content[counted..start].matches('\n').count();
        counted = start;
        let Some(value) = values.next() else {
            return Ok(documents);
        };
        let items =
            match value.map_err(|cause| Fault(line, format!("this is not JSON: {cause}")))? {
                Value::Array(items) if !stanza::is_document(&items) => items,
                item => vec![item],
            };
        for item in items {
            let read = match item {
                Value::Object(object) => read_object(object, side, clusters_key),
                Value::Array(sentences) if stanza::is_document(&sentences) => {
                    stanza::read(sentences).map(|document| (document, Origin::default()))
                }
                _ => Err("a document should be an object, or Stanza's list of sentences".into()),
            };
            let (document, origin) = read.map_err(|cause| Fault(line, cause))?;
            check_nesting(&document.mentions, line)?;
            documents.push((document, origin));
        }
    }
}

/// The value of an optional key, which must look like `shape`.
fn get<'a, T: Deserialize<'a>>(
    object: &'a Object,
    key: &str,
    shape: &str,
) -> Result<Option<T>, String> {
    let misshapen = |cause| format!("'{key}' should be {shape}: {cause}");
    let value = object.get(key).filter(|value| !value.is_null());
    value
        .map(|value| T::deserialize(value).map_err(misshapen))
        .transpose()
}

fn read_object(
    object: Object,
    side: Side,
    clusters_key: Option<&str>,
) -> Result<(Document, Origin), String> {
    let layout = Layout::of(&object)?;
    let origin = layout.origin(&object, side, clusters_key);
    let key = origin.key.as_deref().unwrap_or(layout.gold_key());
    let clusters: Clusters = match origin.key {
        Some(_) => offsets::clusters(&object, key, layout.span_shape())?,
        None => Vec::new(),
    };
    if (layout, key) == (Layout::RawText, layout.gold_key()) {
        raw_text::check_strings(&object, &clusters)?;
    }
    let (text, offsets) = words::read(&object, layout, &clusters)?;
    let mentions = offsets.mentions(&clusters);
    let mut document = Document {
        text,
        mentions: mentions.map_err(|cause| format!("in '{key}', {cause}"))?,
        ..Document::new(Format::Jsonl, &layout.name(&object)?)
    };
    if let Some(genre) = object.get("genre").and_then(Value::as_str) {
        document.genre = genre.to_string();
    }
    document.source = Value::Object(object).to_string() + "\n";
    Ok((document, origin))
}

fn object_of(document: &Document) -> Option<(Object, Layout)> {
    if document.format != Format::Jsonl {
        return None;
    }
    let object: Object = serde_json::from_str(&document.source).ok()?;
    let layout = Layout::of(&object).ok()?;
    Some((object, layout))
}

/// Whether the document is in e2e-coref's layout, which is CoNLL-2012 written as JSON.
pub fn is_converted_conll(document: &Document) -> bool {
    object_of(document).is_some_and(|(_, layout)| layout == Layout::Sentences)
}

/// Whether the file gave the document's words, and not only its characters.
pub fn has_given_words(document: &Document) -> bool {
    object_of(document).is_none_or(|(_, layout)| layout != Layout::RawText)
}

/// The name of the whole text, if the document is a numbered part of one.
pub fn name_of_whole(document: &Document) -> Option<String> {
    // Most documents have no part, and are not worth parsing again.
    if !document.source.contains("part_id") {
        return None;
    }
    let (object, layout) = object_of(document)?;
    layout.name_and_part(&object).map(|(name, _)| name)
}

/// The mentions go to `predicted_clusters`, beside any gold chains, in the spans of the document's own layout.
pub fn write(document: &Document, mentions: &[Mention], out: &mut String) {
    let value = with_answer(document, mentions)
        .or_else(|| stanza::with_answer(document, mentions))
        .unwrap_or_else(|| from_words_alone(document, mentions));
    out.extend([value.to_string().as_str(), "\n"]);
}

fn with_answer(document: &Document, mentions: &[Mention]) -> Option<Value> {
    let (mut object, layout) = object_of(document)?;
    let offsets = words::offsets_of(&object, layout, &document.text)?;
    object.insert(PREDICTED.to_string(), json!(offsets.clusters(mentions)));
    Some(Value::Object(object))
}

/// For a stored document whose JSON does not agree with its words.
fn from_words_alone(document: &Document, mentions: &[Mention]) -> Value {
    let text = &document.text;
    let sentences = text.sentences().iter();
    let sentences: Vec<Vec<&str>> = sentences
        .map(|sentence| sentence.nodes.clone().map(|node| text.form(node)).collect())
        .collect();
    let clusters = offsets::Offsets::of_words(text.nodes().len()).clusters(mentions);
    json!({"doc_key": document.name, "sentences": sentences, PREDICTED: clusters})
}
