//! The form, lemma and tags that a predicted zero is given. A resolver needs them to see what it agrees with.

use std::collections::BTreeMap;

use super::ZeroExample;
use super::features::{Agreement, Gap};
use crate::coref::Text;
use crate::coref::corpus::text::Field;
use crate::coref::features::analysis::Syntax;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub feats: String,
}

impl Look {
    pub(super) fn of(text: &Text, node: usize) -> Self {
        let fields = [Field::Form, Field::Lemma, Field::Upos, Field::Feats];
        let [form, lemma, upos, feats] = fields.map(|field| text.get(node, field).to_string());
        Self {
            form,
            lemma,
            upos,
            feats,
        }
    }
}

/// The most frequent look in each of the [`situations`] of the training zeros.
pub struct Looks(pub BTreeMap<String, Look>);

/// What decides a zero's look, the most telling first: its relation and, for a subject, what its verb agrees with.
fn situations(syntax: &Syntax, gap: Gap) -> Vec<String> {
    let mut situations = Vec::new();
    if gap.is_subject() {
        let Agreement {
            person,
            number,
            gender,
        } = Agreement::of_predicate(syntax, gap.parent);
        situations.push(format!("{}|{person}|{number}|{gender}", gap.relation));
        situations.push(format!("{}|{person}|{number}", gap.relation));
    }
    situations.push(gap.relation.to_string());
    situations
}

impl Looks {
    /// Of equally frequent looks, the last in byte order wins.
    pub(super) fn learn(examples: &[ZeroExample]) -> Self {
        let mut counts: BTreeMap<String, BTreeMap<&Look, usize>> = BTreeMap::new();
        for example in examples {
            let syntax = Syntax::new(&example.document.text);
            for (zero, _) in &example.zeros {
                for situation in situations(&syntax, zero.gap()) {
                    *counts
                        .entry(situation)
                        .or_default()
                        .entry(&zero.look)
                        .or_default() += 1;
                }
            }
        }
        let most_frequent = |(situation, looks): (String, BTreeMap<&Look, usize>)| {
            let (look, _) = looks.into_iter().max_by_key(|&(_, count)| count)?;
            Some((situation, look.clone()))
        };
        Self(counts.into_iter().filter_map(most_frequent).collect())
    }

    pub(super) fn get(&self, syntax: &Syntax, gap: Gap) -> Look {
        let known = situations(syntax, gap)
            .into_iter()
            .find_map(|situation| self.0.get(&situation));
        known.cloned().unwrap_or_default()
    }
}
