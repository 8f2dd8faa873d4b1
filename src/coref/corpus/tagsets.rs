//! Notices a parse whose relations or tags are not those that a model learnt from.

use foldhash::{HashMap, HashSet};

use super::text::Field;
use crate::coref::Document;

const UD_RELATIONS: &str = "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse \
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root \
    vocative xcomp";
const UD_TAGS: &str =
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X";

const LABELS_SHOWN: usize = 5;

/// A column whose values come from a fixed set.
struct Layer {
    name: &'static str,
    field: Field,
    /// Its values in Universal Dependencies, with spaces between them.
    universal: &'static str,
    /// The share of unfamiliar values that rare labels alone could explain.
    tolerance: f64,
}

const LAYERS: [Layer; 3] = [
    Layer {
        name: "relations",
        field: Field::Deprel,
        universal: UD_RELATIONS,
        tolerance: 0.01,
    },
    Layer {
        name: "UPOS tags",
        field: Field::Upos,
        universal: UD_TAGS,
        tolerance: 0.01,
    },
    // Some treebanks have thousands of these tags.
    Layer {
        name: "XPOS tags",
        field: Field::Xpos,
        universal: "",
        tolerance: 0.5,
    },
];

impl Layer {
    /// How many words have each value. A relation's subtype is left out.
    fn counts<'a>(&self, documents: &[&'a Document]) -> HashMap<&'a str, usize> {
        let mut counts = HashMap::default();
        for text in documents.iter().map(|document| &document.text) {
            for value in text.words().map(|word| text.get(word, self.field)) {
                let value = match self.field {
                    Field::Deprel => value.split(':').next().unwrap_or(value),
                    _ => value,
                };
                *counts.entry(value).or_default() += 1;
            }
        }
        counts.remove("");
        counts
    }

    fn doubt(&self, training: Option<&[&Document]>, documents: &[&Document]) -> Option<String> {
        let universal: HashSet<&str> = self.universal.split_whitespace().collect();
        let mut known: HashSet<&str> = match training {
            Some(training) => self.counts(training).into_keys().collect(),
            None => universal.clone(),
        };
        let counts = self.counts(documents);
        if known.is_empty() {
            return None;
        } else if counts.is_empty() {
            // XPOS is optional. Without trees all is guessed anyway, and the resolver says so.
            let is_missed = !universal.is_empty()
                && training.is_some()
                && documents.iter().any(|document| document.text.has_trees());
            return is_missed.then(|| {
                format!(
                    "the model learnt from {}, and these documents have none",
                    self.name
                )
            });
        }
        // A small corpus lacks some labels of its own scheme.
        let is_universal = known.is_subset(&universal);
        if is_universal {
            known = universal;
        }
        let mut unfamiliar: Vec<(&str, usize)> = counts
            .iter()
            .map(|(&value, &count)| (value, count))
            .filter(|(value, _)| !known.contains(value))
            .collect();
        let share = unfamiliar.iter().map(|(_, count)| count).sum::<usize>() as f64
            / counts.values().sum::<usize>() as f64;
        if share <= self.tolerance {
            return None;
        }
        unfamiliar.sort_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
        let examples: Vec<&str> = unfamiliar
            .iter()
            .take(LABELS_SHOWN)
            .map(|(value, _)| *value)
            .collect();
        let advice = if is_universal {
            "parse them into Universal Dependencies, with UDPipe or Stanza"
        } else {
            "parse them as the training documents were parsed"
        };
        Some(format!(
            "{:.0}% of these documents' {} are not those that the model learnt from, such as {}; {advice}",
            100.0 * share,
            self.name,
            examples.join(", ")
        ))
    }
}

/// A remark for each layer of `documents` that a model would misread.
///
/// Where its training documents are not at hand, they are taken to follow Universal Dependencies.
pub fn unfamiliar_labels(training: Option<&[&Document]>, documents: &[&Document]) -> Vec<String> {
    LAYERS
        .iter()
        .filter_map(|layer| layer.doubt(training, documents))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::testing::{conllu, read};

    fn doubts(training: Option<&str>, new: &str) -> Vec<String> {
        let parse = |relation: &str| {
            read(&conllu(&format!(
                "1 saw _ VERB _ _ 0 root _ _\n2 it _ PRON _ _ 1 {relation} _ _"
            )))
            .remove(0)
        };
        let training = training.map(parse);
        let training: Option<Vec<&Document>> = training.as_ref().map(|document| vec![document]);
        unfamiliar_labels(training.as_deref(), &[&parse(new)])
    }

    #[test]
    fn relations_are_held_to_the_scheme_of_the_training_documents() {
        assert!(doubts(Some("obj"), "dobj")[0].starts_with("50% of these documents' relations"));
        assert!(doubts(None, "dobj")[0].contains("such as dobj; parse them into Universal"));
        assert!(doubts(Some("dobj"), "obj")[0].contains("such as obj; parse them as the training"));
        assert!(doubts(Some("dobj"), "dobj").is_empty());
        assert!(doubts(Some("obj"), "obl:agent").is_empty());
    }
}
