//! LEM2 rules as a learner: one covering for each class, and voting by support.

mod model;
mod saved;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use rayon::prelude::*;

use self::model::{DecisionRule, RuleModel};
use super::{Allowed, Learner, LearnerKind, LearnerSpec, Model, Origin, Setting, Task};
use crate::error::{Error, Result};
use crate::rough::{self, Bits, DecisionTable, Discretize, Matcher};
use crate::table::Feature;

pub const KIND: LearnerKind = LearnerKind {
    name: "lem2",
    revision: 2,
    settings: &[
        Setting {
            name: "rules",
            default: "majority",
            allowed: Allowed::Choice(&["majority", "certain", "possible"]),
            origin: Origin::First,
            help: "Which equal rows a class's rules cover: those where it leads, is alone, or occurs",
        },
        Setting {
            name: "threshold",
            default: "0.5",
            allowed: Allowed::Number(0.0, 1.0),
            origin: Origin::First,
            help: "For majority rules: equal rows are positive when the positive share exceeds this",
        },
        Setting {
            name: "cover",
            default: "1",
            allowed: Allowed::Number(0.001, 1.0),
            origin: Origin::First,
            help: "The share of each class's rows that its rules must cover",
        },
        Setting {
            name: "discretize",
            default: "none",
            allowed: Allowed::Choice(&Discretize::NAMES),
            origin: Origin::First,
            help: "Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL",
        },
        Setting {
            name: "intervals",
            default: "5",
            allowed: Allowed::Integer(2, 10_000),
            origin: Origin::First,
            help: "The most intervals for --discretize frequency",
        },
    ],
    tuned: &[("discretize", &["none", "mdl"])],
    predicts_numbers: false,
    build: |spec| Box::new(Lem2::new(spec)),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

#[derive(Clone, Copy, PartialEq)]
enum Concept {
    Majority,
    Certain,
    Possible,
}

/// Decides which class leads in a block before their rows are compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    BelowThreshold,
    Ordinary,
    AboveThreshold,
}

struct Lem2 {
    concept: Concept,
    threshold: f64,
    cover: f64,
    discretize: Discretize,
}

impl Lem2 {
    fn new(spec: &LearnerSpec) -> Self {
        let concept = match spec.text("rules").as_str() {
            "certain" => Concept::Certain,
            "possible" => Concept::Possible,
            _ => Concept::Majority,
        };
        let discretize = Discretize::named(&spec.text("discretize"), spec.integer("intervals"));
        Self {
            concept,
            threshold: spec.number("threshold"),
            cover: spec.number("cover"),
            discretize,
        }
    }

    /// The class that a threshold other than one half applies to.
    fn thresholded_class(&self, task: Task) -> Result<Option<u32>> {
        match task.data.positive_class() {
            _ if self.threshold == 0.5 => Ok(None),
            _ if self.concept != Concept::Majority => Err(Error::usage(
                "--threshold applies to --rules majority alone",
            )),
            Some(class) => Ok(Some(class as u32)),
            None => Err(Error::usage(
                "--threshold needs a positive class; import the table with --positive",
            )),
        }
    }

    /// For each class, the blocks that its rules are to cover.
    fn concepts(
        &self,
        table: &DecisionTable,
        class_rows: &[u32],
        thresholded: Option<u32>,
    ) -> Vec<Vec<usize>> {
        let mut concepts = vec![Vec::new(); class_rows.len()];
        for (block, cells) in table.classes.iter().enumerate() {
            let rank = |&&(class, rows): &&(u32, u32)| {
                let exceeds =
                    f64::from(rows) / f64::from(table.blocks.sizes[block]) > self.threshold;
                let standing = match (Some(class) == thresholded, exceeds) {
                    (false, _) => Standing::Ordinary,
                    (true, true) => Standing::AboveThreshold,
                    (true, false) => Standing::BelowThreshold,
                };
                (standing, rows, class_rows[class as usize], Reverse(class))
            };
            let mut add = |class: u32| concepts[class as usize].push(block);
            match self.concept {
                Concept::Majority => cells
                    .iter()
                    .max_by_key(rank)
                    .into_iter()
                    .for_each(|cell| add(cell.0)),
                Concept::Certain => table.pure_class(block).into_iter().for_each(add),
                Concept::Possible => cells.iter().for_each(|cell| add(cell.0)),
            }
        }
        concepts
    }

    fn rules(
        &self,
        table: &DecisionTable,
        matcher: &Matcher,
        class: u32,
        blocks: &[usize],
    ) -> Result<Vec<DecisionRule>> {
        let (sizes, concept) = (
            &table.blocks.sizes,
            Bits::of(table.blocks.len(), blocks.iter().copied()),
        );
        let rule = |mut pairs: Vec<u32>| {
            pairs.sort_by_key(|&pair| (Reverse(matcher.rows[pair as usize]), pair));
            let matched = matcher.matches(&pairs, &concept);
            DecisionRule {
                conditions: pairs
                    .iter()
                    .map(|&pair| matcher.conditions[pair as usize])
                    .collect(),
                class,
                support: matched
                    .iter()
                    .map(|&block| table.rows_of(block, class))
                    .sum(),
                matched: matched.iter().map(|&block| sizes[block]).sum(),
            }
        };
        Ok(rough::cover(matcher, sizes, &concept, self.cover)?
            .into_iter()
            .map(rule)
            .collect())
    }

    fn why_no_rules(&self, class: &str) -> String {
        let cause = match self.concept {
            Concept::Certain => {
                "its lower approximation is empty, as each of its rows equals one of another class"
            }
            _ => "it leads in no set of equal rows",
        };
        format!("class '{class}' has no rules: {cause}; try --rules possible or more features")
    }
}

impl Learner for Lem2 {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let (data, thresholded) = (task.data, self.thresholded_class(task)?);
        let table = DecisionTable::new(data, task.train, features, self.discretize)?;
        let (matcher, class_rows) = (
            Matcher::new(&table.blocks),
            table
                .multiplicities
                .counts(data.label(), task.train)
                .split_off(1),
        );
        let concepts = self.concepts(&table, &class_rows, thresholded);
        let by_class = concepts
            .par_iter()
            .enumerate()
            .map(|(at, concept)| self.rules(&table, &matcher, at as u32, concept));
        let rules = by_class
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        let bare = (0..concepts.len())
            .filter(|&class| concepts[class].is_empty() && class_rows[class] > 0);
        let mut remarks = Vec::from_iter(rough::nominal_remark(features, data, self.discretize));
        remarks.extend(bare.map(|class| self.why_no_rules(&data.classes()[class])));
        Ok(Box::new(RuleModel {
            distinct_rows: table.blocks.len(),
            positive_region: table.positive_region().into(),
            unit: table.multiplicities.unit,
            attributes: table.attributes,
            label: data.label().name.clone(),
            classes: data.classes().to_vec(),
            class_rows,
            positive: data.positive_class(),
            rules,
            remarks,
        }))
    }
}
