//! Pairs the documents of a key with those of a response.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::coref::{Document, Format, Text};
use crate::error::{Error, Result};

/// Each key document with its response, if it has one.
pub fn align<'a>(
    key: &'a [Document],
    response: &'a [Document],
    warnings: &mut Vec<String>,
) -> Result<Vec<(&'a Document, Option<&'a Document>)>> {
    match (key[0].format, response[0].format) {
        (Format::Conllu, Format::Conllu) => in_order(key, response),
        (key, response) if key == Format::Conllu || response == Format::Conllu => {
            Err(Error::failed(format!(
                "the key is {key} and the response {response}; give both in one format"
            )))
        }
        _ => Ok(by_name(key, response, warnings)),
    }
}

/// CorefUD's rule: the same documents, sentences and words, in the same order.
fn in_order<'a>(
    key: &'a [Document],
    response: &'a [Document],
) -> Result<Vec<(&'a Document, Option<&'a Document>)>> {
    let differ = |place: String| {
        Err(Error::failed(format!(
            "the key and the response differ: {place}"
        )))
    };
    for (at, (own, other)) in key.iter().zip(response).enumerate() {
        if own.name != other.name {
            return differ(format!(
                "document {} is '{}' in the key and '{}' in the response",
                at + 1,
                own.name,
                other.name
            ));
        }
        if let Some(difference) = first_difference(&own.text, &other.text) {
            return differ(format!("in document '{}', {difference}", own.id));
        }
    }
    match (key.get(response.len()), response.get(key.len())) {
        (Some(lacking), _) => differ(format!(
            "the response ends before document '{}'",
            lacking.id
        )),
        (_, Some(surplus)) => differ(format!("the key ends before document '{}'", surplus.id)),
        _ => Ok(key.iter().zip(response.iter().map(Some)).collect()),
    }
}

fn first_difference(key: &Text, response: &Text) -> Option<String> {
    fn identity(text: &Text, node: usize) -> (u32, &str, &str) {
        let place = text.nodes()[node];
        (
            place.word,
            &text.sentences()[place.sentence as usize].id,
            text.form(node),
        )
    }
    let (mut own, mut other) = (key.words(), response.words());
    loop {
        match (own.next(), other.next()) {
            (None, None) => return None,
            (Some(own), Some(other)) if identity(key, own) == identity(response, other) => {}
            (own, other) => {
                let place = |text: &Text, node: Option<usize>| {
                    node.map_or("its end".into(), |node| text.place(node))
                };
                return Some(format!(
                    "the key has {} where the response has {}",
                    place(key, own),
                    place(response, other)
                ));
            }
        }
    }
}

/// The CoNLL scorer's rule: by name, in any order. Documents of one name pair in order.
fn by_name<'a>(
    key: &'a [Document],
    response: &'a [Document],
    warnings: &mut Vec<String>,
) -> Vec<(&'a Document, Option<&'a Document>)> {
    let mut named: HashMap<&str, VecDeque<usize>> = HashMap::default();
    response
        .iter()
        .enumerate()
        .for_each(|(at, document)| named.entry(&document.name).or_default().push_back(at));
    let mut pairs = Vec::new();
    for own in key {
        let other = named
            .get_mut(own.name.as_str())
            .and_then(VecDeque::pop_front)
            .map(|at| &response[at]);
        warnings.extend(match other {
            Some(other) => unequal_tokens(own, other),
            None => Some(format!(
                "the response has no document '{}', so all of its mentions count as missed",
                own.name
            )),
        });
        pairs.push((own, other));
    }
    let mut surplus: Vec<usize> = named.into_values().flatten().collect();
    surplus.sort_unstable();
    warnings.extend(surplus.iter().map(|&at| {
        format!(
            "the key has no document '{}', so it is ignored",
            response[at].name
        )
    }));
    pairs
}

fn unequal_tokens(key: &Document, response: &Document) -> Option<String> {
    let (own, other) = (key.text.nodes().len(), response.text.nodes().len());
    (own != other).then(|| {
        let parting = (0..own).find(|&at| at >= other || key.text.form(at) != response.text.form(at));
        let place = parting.map_or("the key's end".into(), |at| key.text.place(at));
        format!("document '{}' has {own} tokens in the key and {other} in the response; they part at {place}", key.id)
    })
}
