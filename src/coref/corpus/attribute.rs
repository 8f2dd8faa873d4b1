//! A user's own attributes of words, from the MISC column of CoNLL-U.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::coref::format::conllu::misc_columns;
use crate::coref::{Document, Format};
use crate::error::{Error, Result};

/// The attributes in which CorefUD, old and new, and Stanza keep coreference.
const ANSWERS: [&str; 10] = [
    "Entity",
    "Bridge",
    "SplitAnte",
    "Split",
    "Bridging",
    "ClusterId",
    "ClusterType",
    "MentionSpan",
    "MentionMisc",
    "coref_chains",
];
/// What scripts write among numbers where there is none.
const NO_NUMBER: [&str; 4] = ["NA", "NaN", "None", "null"];
/// A network reads a number as one of so many ranges.
const RANGES: usize = 16;

/// An attribute as the training documents have it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    /// Where each range but the first begins, if its values are numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cuts: Option<Vec<f64>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Level(String),
    /// With the range that it is in.
    Number(f64, usize),
}

/// One attribute's value for each node of a text.
#[derive(Debug, Clone, PartialEq)]
pub struct WordValues {
    pub name: String,
    pub is_numeric: bool,
    pub values: Vec<Option<Value>>,
}

/// Each name with its value. A name alone is its own value.
fn entries(misc: &str) -> impl Iterator<Item = (&str, &str)> {
    let entries = misc.split('|').filter(|entry| !["", "_"].contains(entry));
    entries.map(|entry| entry.split_once('=').unwrap_or((entry, entry)))
}

fn value_in<'a>(misc: &'a str, name: &str) -> Option<&'a str> {
    let found = entries(misc).find(|entry| entry.0 == name);
    found
        .map(|entry| entry.1.trim())
        .filter(|value| !["", "_"].contains(value))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_no_number(text: &str) -> bool {
    NO_NUMBER.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn all_misc<'a>(documents: &[&'a Document]) -> impl Iterator<Item = &'a str> {
    documents.iter().flat_map(|document| misc_columns(document))
}

impl Attribute {
    /// The attribute that a word names, in any letter case. Only the training documents decide whether it is a number.
    pub fn named(word: &str, train: &[&Document]) -> Result<Self> {
        if let Some(other) = train
            .iter()
            .find(|document| document.format != Format::Conllu)
        {
            return Err(Error::failed(format!(
                "--misc reads the MISC column of CoNLL-U, and '{}' is {}",
                other.id, other.format
            )));
        }
        let known = BTreeSet::from_iter(all_misc(train).flat_map(entries).map(|entry| entry.0));
        let in_any_case = || {
            known
                .iter()
                .find(|name| name.to_lowercase() == word.to_lowercase())
        };
        let name = known
            .get(word)
            .or_else(in_any_case)
            .map_or(word, |name| *name);
        let with_value = all_misc(train).filter_map(|misc| Some((misc, value_in(misc, name)?)));
        let with_value = Vec::from_iter(with_value);
        let repeats_answer = |&&(misc, value): &&(&str, &str)| {
            ANSWERS
                .iter()
                .any(|answer| value_in(misc, answer) == Some(value))
        };
        if ANSWERS
            .iter()
            .any(|answer| answer.eq_ignore_ascii_case(name))
            || 2 * with_value.iter().filter(repeats_answer).count() > with_value.len()
        {
            return Err(Error::usage(format!(
                "the attribute '{name}' holds the coreference that is to be predicted, so it cannot be a feature"
            )));
        } else if with_value.is_empty() {
            let usable = known
                .iter()
                .filter(|other| **other != name && !ANSWERS.contains(other));
            return Err(Error::unknown(
                "MISC attribute of the training documents' words",
                name,
                usable,
            ));
        } else if name.contains(['.', '*', '?', '+']) {
            return Err(Error::usage(format!(
                "'{name}' cannot be part of a feature's name; write the attribute without . * ? and +"
            )));
        }
        let texts = with_value
            .iter()
            .map(|entry| entry.1)
            .filter(|text| !is_no_number(text));
        let numbers = Vec::from_iter(texts.clone().filter_map(number));
        // A rare stray among numbers is a slip, which reading then names.
        let is_numeric = !numbers.is_empty() && 100 * numbers.len() >= 99 * texts.count();
        Ok(Self {
            name: name.to_string(),
            cuts: is_numeric.then(|| cuts(numbers)),
        })
    }

    /// Refuses documents that the user's script has not been run on. `which` names them.
    pub fn check_in(&self, documents: &[&Document], which: &str) -> Result<()> {
        let name = &self.name;
        if !documents.is_empty()
            && !all_misc(documents)
                .flat_map(entries)
                .any(|entry| entry.0 == name)
        {
            return Err(Error::failed(format!(
                "the resolver reads '{name}' from the MISC column of CoNLL-U, and no word of {which} has it; \
                 add it as in the training documents, or write {name}=_ on one word if it applies to none"
            )));
        }
        documents
            .iter()
            .try_for_each(|document| self.read(document).map(drop))
    }

    fn read(&self, document: &Document) -> Result<WordValues> {
        let (name, text) = (&self.name, &document.text);
        let value = |(node, misc)| match (value_in(misc, name), &self.cuts) {
            (None, _) => Ok(None),
            (Some(level), None) => Ok(Some(Value::Level(level.to_string()))),
            (Some(spelt), Some(cuts)) => match number(spelt) {
                Some(number) => Ok(Some(Value::Number(
                    number,
                    cuts.partition_point(|&cut| cut <= number),
                ))),
                None if is_no_number(spelt) => Ok(None),
                None => Err(Error::failed(format!(
                    "'{}', {}: {name} is '{spelt}', among values that are numbers; mend it, or write a letter before each to make them levels",
                    document.id,
                    text.place(node)
                ))),
            },
        };
        let values = (0..text.nodes().len())
            .zip(misc_columns(document))
            .map(value);
        Ok(WordValues {
            name: name.clone(),
            is_numeric: self.cuts.is_some(),
            values: values.collect::<Result<_>>()?,
        })
    }
}

/// Few values each get a range. Otherwise the ranges hold about equally many words.
fn cuts(mut numbers: Vec<f64>) -> Vec<f64> {
    numbers.sort_by(f64::total_cmp);
    let mut cuts = numbers.clone();
    cuts.dedup();
    if cuts.len() > RANGES {
        cuts = (0..RANGES)
            .map(|at| numbers[at * numbers.len() / RANGES])
            .collect();
        cuts.dedup();
    }
    cuts.split_off(1)
}

impl Document {
    /// Lets a resolver read these attributes, and no others.
    pub fn read_attributes(&mut self, attributes: &[&Attribute]) -> Result<()> {
        let read = attributes.iter().map(|attribute| attribute.read(self));
        self.text.attributes = read.collect::<Result<_>>()?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::testing::{conllu, read};

    fn document(misc: [&str; 3]) -> Document {
        let line = |(word, misc)| format!("{word} w _ _ _ _ 0 _ _ {misc}");
        read(&conllu(
            &Vec::from_iter((1..).zip(misc).map(line)).join("\n"),
        ))
        .remove(0)
    }

    #[test]
    fn an_attribute_is_a_number_if_its_training_values_are() {
        let mut train = document(["Size=2.5|Kind=1", "Size=None|Kind=b", "Size=-1"]);
        let [size, kind] = ["size", "Kind"].map(|word| Attribute::named(word, &[&train]).unwrap());
        train.read_attributes(&[&size, &kind]).unwrap();
        let values = Vec::from_iter(train.text.attributes.iter().map(|read| &read.values[..]));
        let level = |text: &str| Some(Value::Level(text.into()));
        assert_eq!(
            values[0],
            [
                Some(Value::Number(2.5, 1)),
                None,
                Some(Value::Number(-1.0, 0))
            ]
        );
        assert_eq!(values[1], [level("1"), level("b"), None]);

        let complaint = |misc| {
            size.check_in(&[&document(misc)], "these")
                .unwrap_err()
                .to_string()
        };
        assert!(complaint(["_", "Size=big", "_"]).contains("word 2 ('w'): Size is 'big'"));
        assert!(complaint(["_"; 3]).contains("no word of these has it"));
        assert!(
            size.check_in(&[&document(["Size=_", "_", "_"])], "these")
                .is_ok()
        );
    }

    #[test]
    fn the_answers_are_refused_under_any_name() {
        let train = document(["Entity=(e1)|Copy=(e1)", "Entity=(e1)|Copy=(e1)", "_"]);
        for word in ["entity", "Copy", "SplitAnte"] {
            let complaint = Attribute::named(word, &[&train]).unwrap_err().to_string();
            assert!(complaint.contains("holds the coreference"), "{complaint}");
        }
    }
}
