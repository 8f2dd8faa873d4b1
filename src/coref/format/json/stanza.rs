//! A document as Stanza prints it: a list of sentences, each a list of words with their `coref_chains`.

use serde_json::{Value, json};

use super::get;
use crate::coref::corpus::text::Sentence;
use crate::coref::format::Format;
use crate::coref::format::conllu::MAX_EMPTY_NODES;
use crate::coref::format::stanza_chains::Chains;
use crate::coref::{Document, Mention};

const CHAINS: &str = "coref_chains";

pub fn is_document(sentences: &[Value]) -> bool {
    let mut words = sentences.iter().map_while(Value::as_array).flatten();
    words.next().is_some_and(|word| {
        word.get("text").is_some_and(Value::is_string) && word.get("id").is_some()
    })
}

/// What an object in a sentence stands for.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Word,
    EmptyNode,
    MultiwordToken,
}

/// An `id` of two numbers is a multiword token if its first word follows, and else an empty node.
fn units(sentence: &[Value]) -> Vec<Unit> {
    let word_number = |item: &Value| match &item["id"] {
        Value::Array(numbers) if numbers.len() == 1 => numbers[0].as_u64(),
        id => id.as_u64(),
    };
    let unit = |(at, item): (usize, &Value)| match item["id"].as_array().map(Vec::as_slice) {
        Some([first, _]) if sentence.get(at + 1).and_then(word_number) == first.as_u64() => {
            Unit::MultiwordToken
        }
        Some([_, _]) => Unit::EmptyNode,
        _ => Unit::Word,
    };
    sentence.iter().enumerate().map(unit).collect()
}

pub fn read(sentences: Vec<Value>) -> Result<Document, String> {
    let mut document = Document::new(Format::Jsonl, "");
    let mut chains = Chains::default();
    for (sentence, number) in sentences.iter().zip(1..) {
        read_sentence(sentence, &mut document, &mut chains)
            .map_err(|cause| format!("in sentence {number}, {cause}"))?;
    }
    document.source = Value::Array(sentences).to_string() + "\n";
    Ok(document)
}

fn read_sentence(
    sentence: &Value,
    document: &mut Document,
    chains: &mut Chains,
) -> Result<(), String> {
    let items = sentence
        .as_array()
        .ok_or("there should be a list of words")?;
    let units = units(items);
    if units
        .iter()
        .filter(|unit| **unit == Unit::EmptyNode)
        .count()
        > MAX_EMPTY_NODES
    {
        return Err(format!(
            "there are more than {MAX_EMPTY_NODES} empty nodes, which is the limit"
        ));
    }
    let (mut word, mut empty) = (0, 0);
    for (item, unit) in items.iter().zip(units) {
        (word, empty) = match unit {
            Unit::Word => (word + 1, 0),
            Unit::EmptyNode => (word, empty + 1),
            Unit::MultiwordToken => continue,
        };
        let object = item.as_object().ok_or("a word should be an object")?;
        let form = get(object, "text", "a string")?;
        let form = form
            .or((unit == Unit::EmptyNode).then_some("_"))
            .ok_or("a word has no 'text'")?;
        let field = |key: &str| {
            item[key]
                .as_str()
                .filter(|value| *value != "_")
                .unwrap_or_default()
        };
        let [lemma, upos, xpos, feats, deprel, deps] =
            ["lemma", "upos", "xpos", "feats", "deprel", "deps"].map(field);
        let head = item["head"].as_u64().and_then(|head| head.try_into().ok());
        let entries = get(object, CHAINS, "a list of objects with an 'index'")?;
        chains.read(entries.unwrap_or_default(), document.text.nodes().len())?;
        let fields = [form, lemma, upos, xpos, feats, deprel, deps];
        document.text.push((word, empty), head.unwrap_or(0), fields);
    }
    document.mentions.extend(chains.end_sentence()?);
    document.text.end_sentence(Sentence::default());
    Ok(())
}

/// The document with other `coref_chains`. `None` if it is not Stanza's.
pub fn with_answer(document: &Document, mentions: &[Mention]) -> Option<Value> {
    let mut entries = vec![Vec::new(); document.text.nodes().len()];
    for Mention { span, entity, .. } in mentions {
        for (node, entries) in entries
            .iter_mut()
            .enumerate()
            .take(span.last() + 1)
            .skip(span.first())
        {
            let mut entry = json!({"index": entity});
            if node == span.first() {
                entry["is_start"] = true.into();
            }
            if node == span.last() {
                entry["is_end"] = true.into();
            }
            entries.push(entry);
        }
    }
    let mut entries = entries.into_iter();
    let mut sentences: Vec<Vec<Value>> = serde_json::from_str(&document.source).ok()?;
    for sentence in &mut sentences {
        let units = units(sentence);
        for (item, _) in sentence
            .iter_mut()
            .zip(units)
            .filter(|(_, unit)| *unit != Unit::MultiwordToken)
        {
            item.as_object_mut()?
                .insert(CHAINS.to_string(), entries.next()?.into());
        }
    }
    Some(sentences.into())
}
