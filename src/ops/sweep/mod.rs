//! One command over a grid of settings.

mod figures;
pub mod grid;
mod page;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::compare::bootstrap::Bootstrap;
use super::compare::resampling::Resampling;
use crate::engine::command_line::{Argument, Flag, Shape};
use crate::engine::results::evidence::Evidence;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, limits};
use crate::error::{Error, Result};
use crate::render::Page;
use crate::render::charts::Figure;
use crate::stats::Metric;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

/// The flags that take a list to sweep over, besides a learner's settings.
const SWEPT: [&str; 7] = [
    "top",
    "by",
    "search",
    "learner",
    "link-above",
    "train-fraction",
    "seed",
];
const CURVE_REPS: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub children: Vec<Job>,
    /// Whether each child's score gets an interval, as the points of a learning curve do.
    pub intervals: bool,
    /// What the intervals are of, where that is not the children's usual metric.
    #[serde(
        default,
        rename = "interval-metric",
        skip_serializing_if = "Option::is_none"
    )]
    interval_metric: Option<Metric>,
    /// The lists that give a value more than once, which the children alone do not show.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    repeating: BTreeMap<String, Vec<String>>,
}

/// The lists that a request sweeps over, by flag.
#[derive(Default)]
pub struct Lists(BTreeMap<String, Vec<String>>);

impl Lists {
    pub fn with(mut self, flag: &str, values: &[impl Serialize]) -> Self {
        let text = |value| match Argument::of(value) {
            Some(Argument::Text(text)) => Some(text),
            _ => None,
        };
        self.0
            .insert(flag.to_string(), values.iter().filter_map(text).collect());
        self
    }
}

fn distinct<T: PartialEq + Clone>(items: &[T]) -> Vec<T> {
    let mut distinct = Vec::new();
    push_new(&mut distinct, items);
    distinct
}

pub fn push_new<T: PartialEq + Clone>(items: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !items.contains(item) {
            items.push(item.clone());
        }
    }
}

impl Sweep {
    pub fn of(children: Vec<Job>, Lists(mut repeating): Lists) -> Self {
        let fractions = repeating.get("train-fraction");
        let intervals = fractions.is_some_and(|fractions| distinct(fractions).len() > 1);
        repeating.retain(|_, values| distinct(values).len() < values.len());
        let asked = children
            .first()
            .and_then(|child| child.spec.scores().metric());
        Self {
            interval_metric: asked.filter(|&metric| intervals && metric != Metric::F1),
            children,
            intervals,
            repeating,
        }
    }

    /// Whether its runs differ in nothing but their seeds.
    pub fn is_over_seeds(&self) -> bool {
        let unseeded = |child: &Job| Job::new(child.spec.clone(), 0);
        self.children
            .windows(2)
            .all(|pair| unseeded(&pair[0]) == unseeded(&pair[1]))
    }

    /// What to type for a flag that has these `values` among the `children`, so as to get the same children.
    fn typed(&self, flag: &Flag, children: &[CommandLine]) -> Option<Vec<Argument>> {
        if flag.shape == Shape::Setting && flag.values.is_empty() {
            return flag.typed.clone();
        }
        let in_children: Vec<Option<&Flag>> =
            children.iter().map(|child| child.flag(flag.name)).collect();
        let is_same_in_all = in_children
            .iter()
            .all(|child| child.is_some_and(|child| child.values == flag.values));
        let is_swept = match flag.shape {
            Shape::Setting => is_one_list_for_all_learners(flag, children),
            _ => SWEPT.contains(&flag.name) && in_children.iter().all(Option::is_some),
        };
        if is_swept {
            let asked = self.repeating.get(flag.name)?.iter().cloned();
            let asked: Vec<Argument> = asked.map(Argument::Text).collect();
            (distinct(&asked) == flag.values).then_some(asked)
        } else if is_same_in_all {
            flag.typed.clone()
        } else if flag.values.contains(&Argument::Switch(true)) {
            // A switch applies only to the children that have a use for it.
            Some(vec![Argument::Switch(true)])
        } else {
            // No list can have been given, so these are defaults that follow from the swept flags.
            Some(Vec::new())
        }
    }
}

/// Two learners may share a setting, and yet each have its own default for it.
fn is_one_list_for_all_learners(setting: &Flag, children: &[CommandLine]) -> bool {
    let mut lists: Vec<(&[Argument], Vec<Argument>)> = Vec::new();
    for child in children {
        let Some((learner, in_child)) = child.flag("learner").zip(child.flag(setting.name)) else {
            continue;
        };
        match lists.iter_mut().find(|(known, _)| *known == learner.values) {
            Some((_, values)) => push_new(values, &in_child.values),
            None => lists.push((&learner.values, in_child.values.clone())),
        }
    }
    lists.iter().all(|(_, values)| *values == setting.values)
}

impl Experiment for Sweep {
    /// A flag on which two children differ gets the values of both.
    fn describe(&self, line: &mut CommandLine) {
        let children: Vec<CommandLine> = self.children.iter().map(Job::command_line).collect();
        for child in &children {
            line.words = child.words;
            for flag in &child.flags {
                match line.flags.iter_mut().find(|known| known.name == flag.name) {
                    Some(merged) if merged.values == flag.values => {}
                    Some(merged) => push_new(&mut merged.values, &flag.values),
                    None => line.flags.push(flag.clone()),
                }
            }
            push_new(&mut line.data, &child.data);
            push_new(&mut line.inputs, &child.inputs);
            line.revisions.add_all(&child.revisions);
        }
        for flag in &mut line.flags {
            flag.typed = self.typed(flag, &children);
        }
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        let children = self.children.iter();
        children
            .flat_map(|child| child.spec.labels_used())
            .collect()
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::allow_sweep(&[self.children.len()])?;
        let words = |child: &Job| child.spec.words();
        let commands = distinct(&Vec::from_iter(self.children.iter().map(words)));
        if commands.len() != 1 || commands == ["sweep"] {
            return Err(Error::usage("a sweep repeats one command"));
        }
        self.children
            .iter()
            .try_for_each(|child| child.spec.check(lab))
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::parts(self.children.iter().cloned()).followed_up(self.intervals))
    }

    fn scores(&self) -> Scores {
        Scores::OfChildren(None)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let children = run.children()?;
        let mut bootstraps = Vec::new();
        for child in children.iter().filter(|_| self.intervals) {
            if let Some(split) = Evidence::held_out_split(run.lab, child)? {
                let mut resampling = Resampling::usual(run.lab, child, split)?;
                resampling.reps = CURVE_REPS;
                if let Some(metric) = self.interval_metric {
                    resampling.metric = metric.name().to_string();
                }
                let (of, size) = (child.into(), None);
                bootstraps.push(Job::new(
                    Bootstrap {
                        of,
                        resampling,
                        size,
                    },
                    child.seed,
                ));
            }
        }
        run.follow_ups(&bootstraps).map(drop)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        page::add(page, lab, run)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        figures::figures(lab, run, caption)
    }
}
