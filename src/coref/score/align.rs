//! Pairs the documents of a key with those of a response.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::places::{self, Places};
use crate::coref::format::{conllu, json};
use crate::coref::{Document, Format, Text};
use crate::error::{Error, Result};
use crate::table::spelling::composed;

/// A key document, its response if it has one, and the terms in which their mentions are compared.
pub struct Pairing<'a> {
    pub key: &'a Document,
    pub response: Option<&'a Document>,
    pub(super) places: [Places; 2],
}

impl<'a> Pairing<'a> {
    /// For two sides that number their words alike.
    fn by_position(key: &'a Document, response: Option<&'a Document>) -> Self {
        let places = [key, response.unwrap_or(key)].map(|side| Places::of(key.format, &side.text));
        Self {
            key,
            response,
            places,
        }
    }

    /// Whether the two sides have the same nodes, so that their heads can be compared.
    pub fn shares_nodes(&self) -> bool {
        matches!(self.places, [Places::Nodes, Places::Nodes])
    }
}

/// Each side has a document, and one format.
pub fn align<'a>(
    key: &'a [Document],
    response: &'a [Document],
    warnings: &mut Vec<String>,
) -> Result<Vec<Pairing<'a>>> {
    match (key[0].format, response[0].format) {
        (Format::Conllu, Format::Conllu)
            if !key.iter().chain(response).any(conllu::is_from_stanza) =>
        {
            as_corefud(key, response)
        }
        (Format::Conll, Format::Conll) => {
            let partners = by_name(key, response, exact_names, warnings);
            let pair = |(key, response): (&'a Document, Option<&'a Document>)| {
                warnings.extend(response.and_then(|response| unequal_counts(key, response)));
                Pairing::by_position(key, response)
            };
            Ok(key.iter().zip(partners).map(pair).collect())
        }
        _ => across_formats(key, response, warnings),
    }
}

fn differ(place: impl std::fmt::Display) -> Error {
    Error::failed(format!("the key and the response differ: {place}"))
}

fn check_lengths(key: &[Document], response: &[Document]) -> Result<()> {
    match (key.get(response.len()), response.get(key.len())) {
        (Some(lacking), _) => Err(differ(format!(
            "the response ends before document '{}'",
            lacking.id
        ))),
        (_, Some(surplus)) => Err(differ(format!(
            "the key ends before document '{}'",
            surplus.id
        ))),
        _ => Ok(()),
    }
}

/// CorefUD's rule: the same documents, sentences and words, in the same order.
fn as_corefud<'a>(key: &'a [Document], response: &'a [Document]) -> Result<Vec<Pairing<'a>>> {
    for ((in_key, other), number) in key.iter().zip(response).zip(1..) {
        if composed(&in_key.name) != composed(&other.name) {
            return Err(differ(format!(
                "document {number} is '{}' in the key and '{}' in the response",
                in_key.name, other.name
            )));
        }
        if let Some(difference) =
            first_difference(&in_key.text, &other.text, word_in_named_sentence)
        {
            return Err(differ(format!("in document '{}', {difference}", in_key.id)));
        }
    }
    check_lengths(key, response)?;
    let pairs = key.iter().zip(response);
    Ok(pairs
        .map(|(key, response)| Pairing::by_position(key, Some(response)))
        .collect())
}

fn word_in_named_sentence(text: &Text, node: usize) -> (u32, &str, Cow<'_, str>) {
    let place = text.nodes()[node];
    (
        place.word,
        &text.sentences()[place.sentence as usize].id,
        form(text, node),
    )
}

fn word_in_sentence(text: &Text, node: usize) -> (u32, Cow<'_, str>) {
    (text.nodes()[node].word, form(text, node))
}

/// An accent is the same whether it is composed or decomposed.
fn form(text: &Text, node: usize) -> Cow<'_, str> {
    composed(text.form(node))
}

/// Describes the first word whose `identity` is not the same on both sides.
fn first_difference<'a, T: PartialEq>(
    key: &'a Text,
    response: &'a Text,
    identity: fn(&'a Text, usize) -> T,
) -> Option<String> {
    let (mut in_key, mut other) = (key.words(), response.words());
    loop {
        match (in_key.next(), other.next()) {
            (None, None) => return None,
            (Some(in_key), Some(other)) if identity(key, in_key) == identity(response, other) => {}
            (in_key, other) => return Some(places::parting([key, response], [in_key, other])),
        }
    }
}

/// Documents pair by name, or in order if a side has no names. Their words may be cut differently.
fn across_formats<'a>(
    key: &'a [Document],
    response: &'a [Document],
    warnings: &mut Vec<String>,
) -> Result<Vec<Pairing<'a>>> {
    let has_names = |side: &[Document]| side.iter().any(|document| !document.name.is_empty());
    let is_by_name = has_names(key) && has_names(response);
    let partners = if is_by_name {
        by_name(key, response, shared_names, warnings)
    } else {
        check_lengths(key, response)?;
        response.iter().map(Some).collect()
    };
    let mut pairings = Vec::new();
    for (key, response) in key.iter().zip(partners) {
        crate::interrupt::check()?;
        pairings.push(match response {
            Some(other) => Pairing {
                key,
                response,
                places: common_places(key, other, is_by_name, warnings)?,
            },
            None => Pairing::by_position(key, None),
        });
    }
    Ok(pairings)
}

fn common_places(
    key: &Document,
    response: &Document,
    is_by_name: bool,
    warnings: &mut Vec<String>,
) -> Result<[Places; 2]> {
    let sides = [key, response];
    let are_conllu = sides.iter().all(|side| side.format == Format::Conllu);
    if are_conllu && first_difference(&key.text, &response.text, word_in_sentence).is_none() {
        return Ok([Places::Nodes, Places::Nodes]);
    }
    let by_words = || sides.map(|side| Places::words(&side.text));
    if first_difference(&key.text, &response.text, form).is_none() {
        return Ok(by_words());
    }
    let difference = match places::by_characters(sides) {
        Ok(places) => return Ok(places),
        Err(difference) => format!("in document '{}', {difference}", key.id),
    };
    if !is_by_name {
        return Err(differ(format!(
            "{difference}. Documents without names are paired in order"
        )));
    }
    // The names vouch for the pair, and the reference scorer never compares words.
    let follows_conll =
        |side: &Document| side.format == Format::Conll || json::is_converted_conll(side);
    match unequal_counts(key, response) {
        None if sides.into_iter().all(json::has_given_words) => {
            warnings.push(format!("{difference}; words are paired by their positions"));
        }
        Some(doubt) if sides.into_iter().all(follows_conll) => warnings.push(doubt),
        _ => return Err(differ(difference)),
    }
    Ok(by_words())
}

/// A name for each document, or none if it does not take part.
type Names = Vec<Option<String>>;

/// The names on each side, for each round of pairing.
type Naming = fn(&[Document], &[Document]) -> Vec<[Names; 2]>;

fn exact_names(key: &[Document], response: &[Document]) -> Vec<[Names; 2]> {
    let names = |side: &[Document]| {
        side.iter()
            .map(|document| Some(document.name.clone()))
            .collect()
    };
    vec![[names(key), names(response)]]
}

/// Part 7 of `ID` answers to `ID_7`, and to `ID` if that has no other part.
fn shared_names(key: &[Document], response: &[Document]) -> Vec<[Names; 2]> {
    let mut rounds = exact_names(key, response);
    let [key_joined, response_joined] = [key, response].map(joined_names);
    rounds.push([key_joined.clone(), response_joined.clone()]);
    rounds.push([names_of_only_parts(key), response_joined]);
    rounds.push([key_joined, names_of_only_parts(response)]);
    rounds
}

/// Splits CoNLL-2012's `(ID); part 007`. The part may be left out.
fn conll_name(name: &str) -> Option<(&str, Option<u64>)> {
    let (id, rest) = name.strip_prefix('(')?.rsplit_once(')')?;
    match rest.trim_start_matches([';', ' ']) {
        "" => Some((id, None)),
        part => Some((id, Some(part.strip_prefix("part")?.trim().parse().ok()?))),
    }
}

fn joined_names(side: &[Document]) -> Names {
    let joined = |document: &Document| match conll_name(&document.name) {
        Some((id, Some(part))) => format!("{id}_{part}"),
        Some((id, None)) => id.to_string(),
        None => document.name.clone(),
    };
    side.iter().map(joined).map(Some).collect()
}

fn names_of_only_parts(side: &[Document]) -> Names {
    let whole = |document: &Document| match conll_name(&document.name) {
        Some((id, _)) => Some(id.to_string()),
        None => json::name_of_whole(document),
    };
    let wholes: Names = side.iter().map(whole).collect();
    let mut parts: HashMap<&Option<String>, usize> = HashMap::default();
    wholes
        .iter()
        .for_each(|whole| *parts.entry(whole).or_default() += 1);
    wholes
        .iter()
        .map(|whole| whole.clone().filter(|_| parts[whole] == 1))
        .collect()
}

/// Each key document's partner, in any order. Documents of one name pair in order.
fn by_name<'a>(
    key: &[Document],
    response: &'a [Document],
    naming: Naming,
    warnings: &mut Vec<String>,
) -> Vec<Option<&'a Document>> {
    let mut partners = vec![None; key.len()];
    let mut is_free = vec![true; response.len()];
    for [key_names, response_names] in naming(key, response) {
        let mut named: HashMap<String, VecDeque<usize>> = HashMap::default();
        for (at, name) in response_names.into_iter().enumerate() {
            if let Some(name) = name.filter(|_| is_free[at]) {
                named
                    .entry(composed(&name).into_owned())
                    .or_default()
                    .push_back(at);
            }
        }
        for (partner, name) in partners
            .iter_mut()
            .zip(key_names)
            .filter(|(partner, _)| partner.is_none())
        {
            if let Some(at) = name.and_then(|name| named.get_mut(&*composed(&name))?.pop_front()) {
                *partner = Some(&response[at]);
                is_free[at] = false;
            }
        }
    }
    for (in_key, _) in key
        .iter()
        .zip(&partners)
        .filter(|(_, partner)| partner.is_none())
    {
        warnings.push(format!(
            "the response has no document '{}', so all of its mentions count as missed",
            in_key.name
        ));
    }
    for (other, _) in response.iter().zip(is_free).filter(|(_, is_free)| *is_free) {
        warnings.push(format!(
            "the key has no document '{}', so it is ignored",
            other.name
        ));
    }
    partners
}

fn unequal_counts(key: &Document, response: &Document) -> Option<String> {
    let (in_key, other) = (key.text.words().count(), response.text.words().count());
    if in_key == other {
        return None;
    }
    let difference = first_difference(&key.text, &response.text, form)?;
    Some(format!(
        "document '{}' has {in_key} tokens in the key and {other} in the response; {difference}",
        key.id
    ))
}
