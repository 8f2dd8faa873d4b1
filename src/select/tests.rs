use std::sync::Mutex;

use super::*;
use crate::stats::Metric;
use crate::table::partition::Fold;
use crate::table::{Column, Dataset, Role};

#[derive(Default)]
struct Log(Mutex<Vec<Step>>);

impl Journal for Log {
    fn record(&self, step: &Step) {
        let mut steps = self.0.lock().unwrap();
        if step.step == steps.len() {
            steps.push(step.clone())
        } else {
            steps[step.step] = step.clone()
        }
    }

    fn end_round(&self) -> Result<()> {
        Ok(())
    }

    fn recall(&self, _: usize) -> Option<f64> {
        None
    }
}

/// The class is `a AND b`. `decoy` agrees with it on most rows, so a forward search takes that first.
fn decoyed() -> Dataset {
    let column = |name: &str, bit: fn(usize) -> bool| {
        Column::from_levels(name, (0..440).map(|row| u8::from(bit(row)).to_string()))
    };
    let features = [
        column("noise", |row| row % 5 == 0),
        column("a", |row| row % 2 == 0),
        column("b", |row| row % 4 < 2),
        column("decoy", |row| (row % 4 == 0) != (row % 11 == 0)),
    ];
    let label = (Role::Label, column("class", |row| row % 4 == 0));
    Dataset::new(
        features
            .map(|column| (Role::Feature, column))
            .into_iter()
            .chain([label])
            .collect(),
        [440, 0, 0],
        Some("1".into()),
    )
}

fn search(strategy: Strategy, top: usize) -> (Vec<String>, Vec<Step>) {
    let (data, log) = (decoyed(), Log::default());
    let folds = vec![Fold {
        train: (0..440).collect(),
        held_out: (0..440).collect(),
    }];
    let problem = Problem {
        judge: None,
        train: &Vec::from_iter(0..440),
        kept: &[],
        data: &data,
        folds,
        metric: Metric::F1,
        seed: 1,
    };
    let start = if strategy == Strategy::Backward {
        data.features()
    } else {
        Vec::new()
    };
    let plan = Plan {
        start,
        pool: data.features(),
        top,
        min_gain: 0.005,
        tune: false,
        model_selection: ModelSelectionSettings::current(),
        fdr: 0.1,
        selector: None,
    };
    let choice = select(
        strategy,
        &problem,
        &LearnerSpec::defaults("tree").unwrap(),
        &plan,
        &log,
    )
    .unwrap();
    (
        choice
            .features
            .iter()
            .map(|feature| feature.name(&data))
            .collect(),
        log.0.into_inner().unwrap(),
    )
}

#[test]
fn greedy_keeps_the_decoy_and_backward_and_floating_drop_it() {
    assert_eq!(search(Strategy::Greedy, 9).0, ["decoy", "a", "b"]);
    assert_eq!(search(Strategy::Floating, 9).0, ["a", "b"]);
    assert_eq!(search(Strategy::Backward, 9).0, ["a", "b"]);
}

#[test]
fn ranked_keeps_features_while_the_score_is_zero_and_tries_each_once() {
    let (chosen, steps) = search(Strategy::Ranked, 9);
    assert_eq!(chosen, ["noise", "a", "b"]);
    let tried: Vec<_> = steps
        .iter()
        .map(|step| (step.feature.as_str(), step.accepted))
        .collect();
    assert_eq!(
        tried,
        [
            ("", true),
            ("noise", true),
            ("a", true),
            ("b", true),
            ("decoy", false)
        ]
    );
}

#[test]
fn top_bounds_every_search() {
    for strategy in [
        Strategy::Ranked,
        Strategy::Greedy,
        Strategy::Backward,
        Strategy::Floating,
        Strategy::Auto,
    ] {
        assert_eq!(search(strategy, 1).0.len(), 1, "{strategy:?}");
    }
}
