//! Which features a model leans on, and the dropping of those that it leans on least.

use foldhash::HashMap;

use super::Problem;
use crate::error::Result;
use crate::learn::{Learner, Task};
use crate::random::Random;
use crate::table::partition;
use crate::table::{Column, Feature};

/// The shares of the rows that a model learns from and is measured on, where it cannot say what it leans on.
const SHUFFLING_SHARES: [f64; 2] = [0.75, 0.25];

/// One importance for each of `set`. A learner that reads a column's indicators together gives all its importance.
pub fn in_order_of(problem: &Problem, set: &[Feature], named: Vec<(String, f64)>) -> Vec<f64> {
    let named = HashMap::from_iter(named);
    let importance = |feature: &Feature| {
        let of_column = || named.get(&feature.source(problem.data).name);
        named
            .get(&feature.name(problem.data))
            .or_else(of_column)
            .copied()
            .unwrap_or(0.0)
    };
    set.iter().map(importance).collect()
}

/// The score that is lost when each feature's column is shuffled. Only the task's own rows are used.
pub fn by_shuffling(
    problem: &Problem,
    learner: &dyn Learner,
    task: Task,
    set: &[Feature],
) -> Result<Vec<(String, f64)>> {
    let mut random = Random::new(task.seed, "elimination", 0);
    let parts = partition::deal(task.data, task.train, &SHUFFLING_SHARES, &mut random);
    let (train, measured) = (&parts[0], &parts[1]);
    if train.is_empty() || measured.is_empty() {
        return Ok(Vec::new());
    }
    let model = learner.fit(Task { train, ..task }, set)?;
    let columns =
        Vec::from_iter(Feature::sources(set, task.data).map(|column| column.take(measured)));
    let in_order = Vec::from_iter(0..measured.len() as u32);
    let merit = |columns: &[Column]| -> Result<f64> {
        let scored = model
            .predict(columns, &in_order)?
            .scored(task.data, measured);
        Ok(problem.merit(&scored).unwrap_or(0.0))
    };
    let names = Vec::from_iter(columns.iter().map(|column| column.name.clone()));
    let (all, mut order) = (Vec::from_iter(0..columns.len()), in_order.clone());
    let reshuffled = |_, _| {
        random.shuffle(&mut order);
        order.clone()
    };
    let losses = crate::learn::permutation_losses(columns, &all, 1, reshuffled, merit)?;
    Ok(names.into_iter().zip(losses.concat()).collect())
}

/// The `size` most important of `set`, the best first. Kept features always stay, and of equals the later one leaves.
pub fn most_important(
    problem: &Problem,
    set: &[Feature],
    importances: &[f64],
    size: usize,
) -> Vec<Feature> {
    let mut ranked = Vec::from_iter(set.iter().copied().zip(importances));
    ranked.sort_by(|a, b| (b.1 + 0.0).total_cmp(&(a.1 + 0.0)).then(a.0.cmp(&b.0)));
    ranked.sort_by_key(|(feature, _)| !problem.kept.contains(feature));
    let size = size.max(problem.kept.len());
    ranked
        .into_iter()
        .take(size)
        .map(|(feature, _)| feature)
        .collect()
}
