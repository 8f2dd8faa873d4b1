//! A set of rules, and how they vote.

use std::cmp::Reverse;

use serde_json::{Map, json};

use crate::error::Result;
use crate::interrupt;
use crate::learn::{Description, Model, Predictions, Rule};
use crate::rough::{Attribute, Blocks, Condition, Matcher};
use crate::stats::Probabilities;
use crate::table::inputs::InputKind;
use crate::table::{Column, whole_rows};

pub struct DecisionRule {
    /// The one that most training rows meet comes first.
    pub conditions: Vec<Condition>,
    pub class: u32,
    /// The training rows that match and have the class.
    pub support: u32,
    pub matched: u32,
}

pub struct RuleModel {
    pub attributes: Vec<Attribute>,
    pub label: String,
    pub classes: Vec<String>,
    pub class_rows: Vec<u32>,
    pub positive: Option<usize>,
    /// Class by class, in the order found.
    pub rules: Vec<DecisionRule>,
    pub distinct_rows: usize,
    pub positive_region: u64,
    /// The count that stands for one row. Only its description needs it, so a saved model does not keep it.
    pub unit: u32,
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Ballot {
    class: usize,
    most: u64,
    positive: u64,
    total: u64,
}

impl RuleModel {
    /// Equal votes go to the class more frequent in training, and then to the first.
    fn cast(&self, ballot: &mut Ballot, class: usize, votes: u64) {
        let rank = |class: usize, votes: u64| (votes, self.class_rows[class], Reverse(class));
        if rank(class, votes) > rank(ballot.class, ballot.most) {
            (ballot.class, ballot.most) = (class, votes);
        }
        ballot.positive += if Some(class) == self.positive {
            votes
        } else {
            0
        };
        ballot.total += votes;
    }

    /// For each block, its ballot and the votes for each class.
    fn ballots(&self, blocks: &Blocks) -> Result<(Vec<Ballot>, Probabilities)> {
        let mut by_class = Probabilities::zeros(blocks.len(), self.classes.len());
        let (matcher, mut ballots) = (Matcher::new(blocks), vec![Ballot::default(); blocks.len()]);
        for rules in self.rules.chunk_by(|a, b| a.class == b.class) {
            let mut votes = vec![0; blocks.len()];
            for rule in rules {
                interrupt::check()?;
                let pairs: Vec<u32> = rule
                    .conditions
                    .iter()
                    .map(|&condition| matcher.pair(condition))
                    .collect();
                for block in matcher.matches(&pairs, &matcher.everything) {
                    votes[block] += u64::from(rule.support);
                }
            }
            let class = rules[0].class as usize;
            for (block, (ballot, votes)) in ballots.iter_mut().zip(votes).enumerate() {
                self.cast(ballot, class, votes);
                by_class.set(block, class, votes as f64);
            }
        }
        Ok((ballots, by_class))
    }

    /// Each class's share of a row's votes or, where no rule matched, of the training rows.
    fn probabilities(&self, votes: &Probabilities, blocks: &[u32]) -> Probabilities {
        let prior = Vec::from_iter(self.class_rows.iter().map(|&rows| f64::from(rows)));
        let mut probabilities = Probabilities::zeros(blocks.len(), votes.width);
        for (cells, &block) in probabilities
            .cells
            .chunks_mut(votes.width.max(1))
            .zip(blocks)
        {
            let of_block = votes.row(block as usize);
            let of_block = if of_block.iter().any(|&votes| votes > 0.0) {
                of_block
            } else {
                &prior
            };
            let total: f64 = of_block.iter().sum();
            for (probability, votes) in cells.iter_mut().zip(of_block) {
                *probability = votes / total;
            }
        }
        probabilities
    }
}

impl Model for RuleModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let (blocks, patterns) = Blocks::new(&self.attributes, columns, rows)?;
        let ((ballots, votes), mut prior) = (self.ballots(&blocks)?, Ballot::default());
        self.class_rows
            .iter()
            .enumerate()
            .for_each(|(class, &rows)| self.cast(&mut prior, class, rows.into()));
        let (mut predictions, mut unmatched) = (Predictions::default(), 0);
        for ballot in patterns.ids().iter().map(|&block| ballots[block as usize]) {
            unmatched += usize::from(ballot.total == 0);
            let Ballot {
                class,
                most,
                positive,
                total,
            } = if ballot.total == 0 { prior } else { ballot };
            predictions.classes.push(class as u32);
            predictions.scores.push(
                if self.positive.is_some() {
                    positive
                } else {
                    most
                } as f64
                    / total as f64,
            );
        }
        predictions.probabilities = self.probabilities(&votes, patterns.ids());
        if unmatched > 0 {
            predictions.remarks.push(format!(
                "{unmatched} of {} rows matched no rule, and got the most frequent class, '{}'",
                rows.len(),
                self.classes[prior.class]
            ));
        }
        Ok(predictions)
    }

    fn describe(&self) -> Description {
        let text = |condition: &Condition| {
            self.attributes[condition.attribute as usize].condition(condition.value)
        };
        let shown = |rule: &DecisionRule| Rule {
            conditions: rule
                .conditions
                .iter()
                .map(text)
                .collect::<Vec<_>>()
                .join("&"),
            decision: format!("({}={})", self.label, self.classes[rule.class as usize]),
            support: whole_rows(rule.support, self.unit),
            confidence: f64::from(rule.support) / f64::from(rule.matched),
            certain: rule.support == rule.matched,
        };
        let numeric = self
            .attributes
            .iter()
            .filter(|attribute| attribute.input.kind == InputKind::Number);
        let cuts: Map<_, _> = numeric
            .map(|attribute| (attribute.input.name(), json!(attribute.cuts)))
            .collect();
        Description {
            size: self.rules.len(),
            summary: json!({
                "rules": self.rules.len(),
                "distinct_rows": self.distinct_rows,
                "positive_region_size": whole_rows(self.positive_region, self.unit),
                "cuts": cuts,
            }),
            rules: self.rules.iter().map(shown).collect(),
            remarks: self.remarks.clone(),
            ..Description::default()
        }
    }

    fn classes_needed(&self) -> usize {
        self.classes.len()
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
