use std::sync::Mutex;

use super::settings::{Budget, Screening};
use super::*;
use crate::random::Random;
use crate::select::{LearnerTrial, Step};
use crate::stats::Metric;
use crate::table::{Column, Dataset, Role, partition};

#[derive(Default)]
struct TrialLog(Mutex<Vec<LearnerTrial>>);

impl Journal for TrialLog {
    fn record(&self, _: &Step) {}

    fn record_learner_trials(&self, trials: Vec<LearnerTrial>) {
        *self.0.lock().unwrap() = trials;
    }

    fn end_round(&self) -> Result<()> {
        Ok(())
    }

    fn recall(&self, _: usize) -> Option<f64> {
        None
    }
}

/// Numbers from -1 to 1, and a class that `rule` gives for a row's position and numbers.
fn table(rows: usize, columns: usize, rule: fn(usize, &[f64]) -> usize) -> Dataset {
    let mut random = Random::new(1, "table", 0);
    let mut row = |_| Vec::from_iter((0..columns).map(|_| 2.0 * random.unit() - 1.0));
    let cells = Vec::from_iter((0..rows).map(&mut row));
    let feature = |at: usize| {
        let numbers = cells.iter().map(|row| row[at]);
        (
            Role::Feature,
            Column::from_numbers(&format!("x{at}"), numbers),
        )
    };
    let classes = cells
        .iter()
        .enumerate()
        .map(|(at, row)| rule(at, row).to_string());
    let label = (Role::Label, Column::from_levels("class", classes));
    Dataset::new(
        (0..columns).map(feature).chain([label]).collect(),
        [rows, 0, 0],
        None,
    )
}

fn problem<'a>(data: &'a Dataset, train: &'a [u32], kept: &'a [Feature]) -> Problem<'a> {
    Problem {
        data,
        train,
        folds: partition::folds(data, train, 5, &mut Random::new(1, "folds", 0)).unwrap(),
        kept,
        metric: Metric::Accuracy,
        seed: 1,
        judge: None,
    }
}

/// Small models in five folds, with screening to eight features.
fn quick_settings() -> ModelSelectionSettings {
    let mut settings = ModelSelectionSettings {
        large_rows: 0,
        large_trial_trees: Some(15),
        min_rows_in_folds: 0,
        screening: Some(Screening {
            features: 8,
            rows_per_feature: 100,
            bins: 4,
        }),
        ..ModelSelectionSettings::current()
    };
    let rounds = |rounds: &str| vec![[("rounds".to_string(), rounds.to_string())].into()];
    settings.grids.insert(Member::Boost, rounds("10"));
    settings.large_grids.insert(Member::Boost, rounds("20"));
    settings
}

fn select(data: &Dataset, kept: &[Feature]) -> (Choice, Vec<LearnerTrial>) {
    let (train, log) = (Vec::from_iter(0..data.len() as u32), TrialLog::default());
    let plan = Plan {
        start: kept.to_vec(),
        pool: data.features(),
        top: usize::MAX,
        min_gain: 0.0,
        tune: false,
        fdr: 0.1,
        selector: None,
        model_selection: quick_settings(),
    };
    let choice = select_learner_and_features(&problem(data, &train, kept), &plan, &log);
    (choice.unwrap(), log.0.into_inner().unwrap())
}

#[test]
fn screening_keeps_a_shift_a_bend_and_the_kept_features() {
    let data = table(300, 60, |_, x| usize::from(x[7] / 2.0 + x[31].abs() > 0.5));
    let (choice, trials) = select(&data, &[Feature::whole(2)]);
    assert_eq!((trials[0].search, trials[0].features), ("screening", 9));
    assert_eq!(
        in_column_order(&choice.features),
        [2, 7, 31].map(Feature::whole)
    );
}

/// The best eight of 500 on all the rows would score about 0.8 in folds of them.
#[test]
fn screening_does_not_flatter_noise() {
    let (_, trials) = select(&table(80, 500, |row, _| row % 2), &[]);
    let screened = trials.iter().filter(|trial| trial.search == "screening");
    let scores = Vec::from_iter(screened.map(|trial| trial.score));
    assert!(crate::stats::mean(&scores) < 0.62, "{scores:?}");
}

#[test]
fn a_trailing_learner_and_a_large_grid_wait_for_the_chosen_features() {
    let data = table(400, 6, |_, x| usize::from(x[1].abs() + x[4].abs() > 1.0));
    let (choice, trials) = select(&data, &[]);
    assert_eq!(
        in_column_order(&choice.features),
        [1, 4].map(Feature::whole)
    );
    let sizes = |learner: &str| {
        let of_learner = trials
            .iter()
            .filter(|trial| trial.learner.starts_with(learner) && trial.features > 0);
        Vec::from_iter(of_learner.map(|trial| trial.features))
    };
    assert!(sizes("linear").iter().all(|size| [6, 2].contains(size)));
    assert!(sizes("knn").contains(&3));
    assert!(sizes("boost --trees 20").iter().all(|&size| size == 2));
}

#[test]
fn the_budget_leaves_out_folds_unless_a_class_is_rare_and_samples_many_classes() {
    let spent = |rule, budget| {
        let (data, rows) = (table(1000, 1, rule), Vec::from_iter(0..1000));
        let settings = ModelSelectionSettings {
            budget,
            min_rows_in_folds: 150,
            ..ModelSelectionSettings::current()
        };
        let given = problem(&data, &rows, &[]);
        let train = folds::affordable(&given, &settings, &rows);
        (
            folds::steady(&given, &settings, &train).folds.len(),
            train.len(),
        )
    };
    let budget = Some(Budget {
        usual: 1700,
        most: 3300,
        least_share: 0.5,
    });
    assert_eq!(spent(|row, _| row % 2, None), (5, 1000));
    assert_eq!(spent(|row, _| row % 2, budget), (2, 1000));
    assert_eq!(
        spent(|row, _| usize::from(row % 50 == 0), budget),
        (4, 1000)
    );
    assert_eq!(spent(|row, _| row % 10, budget), (1, 500));
}
