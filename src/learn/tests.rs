//! The contract that every learner in `LEARNERS` must keep, and helpers for the learners' own tests.

use super::{
    Description, LEARNERS, LearnerKind, LearnerSpec, Model, PLACEHOLDER, Task, load_model,
};
use crate::random::Random;
use crate::stats::{Confusion, Metric, mean};
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Dataset, Feature, Role, RowWeights, Split};

pub fn task<'a>(data: &'a Dataset, train: &'a [u32]) -> Task<'a> {
    Task::new(data, train, 7)
}

/// Fits all features on the training split.
pub fn fit(learner: &str, settings: &[(&str, &str)], data: &Dataset) -> Box<dyn Model> {
    let train = data.labelled_rows(Split::Train);
    LearnerSpec::new(learner, settings)
        .unwrap()
        .build()
        .fit(task(data, &train), &data.features())
        .unwrap()
}

/// Those that fit a model by themselves. The Python package has the tests of `python`.
pub fn learners() -> impl Iterator<Item = &'static LearnerKind> {
    LEARNERS
        .iter()
        .filter(|kind| ![PLACEHOLDER.name, super::python::KIND.name].contains(&kind.name))
}

/// With few trees, which keep the contract as well as many.
pub fn quick(kind: &LearnerKind, trees: &str) -> LearnerSpec {
    let spec = LearnerSpec::defaults(kind.name).unwrap();
    match kind.name {
        "forest" => spec.with("trees", trees).unwrap(),
        "blend" => {
            LearnerSpec::new("blend", &[("of", "boost+linear+knn"), ("rounds", trees)]).unwrap()
        }
        "tree" => spec.with("surrogates", "2").unwrap(),
        _ => spec,
    }
}

struct Case<'a> {
    spec: LearnerSpec,
    task: Task<'a>,
    test: &'a [u32],
    features: &'a [Feature],
}

impl Case<'_> {
    fn fit(&self, features: &[Feature]) -> Box<dyn Model> {
        self.spec.build().fit(self.task, features).unwrap()
    }

    fn classes(&self, model: &dyn Model) -> Vec<u32> {
        model
            .predict(&self.task.data.columns, self.test)
            .unwrap()
            .classes
    }
}

/// Every learner, on two and four classes and on numbers, with whole and one-hot columns.
fn for_each_case(check: impl Fn(&Case)) {
    for (seed, (classes, one_hot)) in (0..).zip([
        (2, false),
        (2, true),
        (4, false),
        (4, true),
        (0, false),
        (0, true),
    ]) {
        let data = synthetic::table(
            seed,
            Shape {
                classes,
                ..Shape::default()
            },
        );
        let (train, test) = (
            data.labelled_rows(Split::Train),
            data.labelled_rows(Split::Test),
        );
        let features = if one_hot {
            Feature::one_hot(&data.features(), &data, &train)
        } else {
            data.features()
        };
        for kind in learners().filter(|kind| classes > 0 || kind.predicts_numbers) {
            println!("{} on {classes} classes, one-hot {one_hot}", kind.name);
            let spec = quick(kind, "30");
            check(&Case {
                spec,
                task: task(&data, &train),
                test: &test,
                features: &features,
            });
        }
    }
}

#[test]
fn sparse_columns_give_the_model_that_dense_ones_do() {
    for_each_case(|case| {
        let data = &case.task.data.clone().with_sparse_features();
        let model = case
            .spec
            .build()
            .fit(Task { data, ..case.task }, case.features)
            .unwrap();
        assert!(model.to_bytes() == case.fit(case.features).to_bytes());
        let predictions = |data: &Dataset| model.predict(&data.columns, case.test).unwrap();
        assert!(predictions(data) == predictions(case.task.data));
    });
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_predictions() {
    for_each_case(|case| {
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| {
                    let model = case.fit(case.features);
                    (
                        model.to_bytes(),
                        model.predict(&case.task.data.columns, case.test).unwrap(),
                    )
                })
        });
        assert!(one == three);
    });
}

#[test]
fn a_saved_model_predicts_the_same_on_a_table_coded_otherwise() {
    for_each_case(|case| {
        let (model, columns) = (case.fit(case.features), &case.task.data.columns);
        let loaded = (case.spec.kind().load)(&model.to_bytes()).unwrap();
        assert_eq!(loaded.describe(), model.describe());
        let few = &case.test[..9];
        let recoded: Vec<Column> = columns
            .iter()
            .rev()
            .map(|column| column.take(few))
            .collect();
        let predictions = loaded
            .predict(&recoded, &[0, 1, 2, 3, 4, 5, 6, 7, 8])
            .unwrap();
        let expected = model.predict(columns, few).unwrap();
        assert_eq!(
            (
                &predictions.classes,
                &predictions.scores,
                &predictions.probabilities,
                &predictions.numbers
            ),
            (
                &expected.classes,
                &expected.scores,
                &expected.probabilities,
                &expected.numbers
            )
        );
        assert!(
            predictions
                .scores
                .iter()
                .all(|score| (0.0..=1.0).contains(score))
        );
        assert!(loaded.predict(columns, &[]).unwrap().classes.is_empty());
        assert!(
            loaded
                .predict(&[], &[])
                .unwrap_err()
                .to_string()
                .contains("column")
        );
        assert!((case.spec.kind().load)(&[]).is_err());
    });
}

#[test]
fn dropping_unused_features_changes_no_prediction() {
    for_each_case(|case| {
        // Few rows leave some features unused.
        let task = Task {
            train: &case.task.train[..40],
            ..case.task
        };
        let mut model = case.spec.build().fit(task, case.features).unwrap();
        let before = model.predict(&task.data.columns, case.test).unwrap();
        let Some(used) = model.drop_unused_features() else {
            return;
        };
        let mut columns = task.data.columns.clone();
        columns.retain(|column| used.iter().any(|name| name.starts_with(&column.name)));
        let loaded = (case.spec.kind().load)(&model.to_bytes()).unwrap();
        let after = loaded.predict(&columns, case.test).unwrap();
        assert_eq!(
            (before.probabilities, before.numbers),
            (after.probabilities, after.numbers)
        );
    });
}

#[test]
fn trials_equal_fitting_and_predicting() {
    for_each_case(|case| {
        let (data, all, learner) = (case.task.data, case.features, case.spec.build());
        for base in [&[], &all[1..4], all]
            .into_iter()
            .filter(|_| !data.is_regression())
        {
            let Some(trials) = learner.trials(case.task, case.test, base).unwrap() else {
                continue;
            };
            for features in [
                &[],
                &all[..1],
                &all[..4],
                &all[1..3],
                &all[1..4],
                &all[1..5],
                &all[2..],
                all,
            ] {
                let predicted = case.classes(&*case.fit(features));
                let expected = Confusion::of(
                    data.classes().len(),
                    &data.classes_of(case.test),
                    &predicted,
                    &RowWeights::of(data, case.test),
                );
                assert_eq!(
                    trials.confusions(features).unwrap()[0],
                    expected,
                    "{base:?} to {features:?}"
                );
            }
        }
    });
}

#[test]
fn probabilities_add_up_and_numbers_follow_the_label() {
    for_each_case(|case| {
        let data = case.task.data;
        let predictions = case
            .fit(case.features)
            .predict(&data.columns, case.test)
            .unwrap();
        if data.is_regression() {
            assert!(
                predictions
                    .scored(data, case.test)
                    .value(Metric::R2)
                    .unwrap()
                    > 0.0
            );
            return;
        }
        assert_eq!(predictions.probabilities.rows().count(), case.test.len());
        for (probabilities, score) in predictions.probabilities.rows().zip(&predictions.scores) {
            assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!(
                data.positive_class()
                    .is_none_or(|class| (probabilities[class] - score).abs() < 1e-9)
            );
        }
    });
}

#[test]
fn with_no_feature_the_answer_is_the_most_frequent_class_or_the_mean() {
    for_each_case(|case| {
        let data = case.task.data;
        if data.is_regression() {
            let answers = case
                .fit(&[])
                .predict(&data.columns, case.test)
                .unwrap()
                .numbers;
            assert!((answers[0] - mean(&data.numbers_of(case.task.train))).abs() < 1e-5);
            return;
        }
        let counts = case.task.data.label().counts(case.task.train);
        let most = counts.iter().max().unwrap();
        assert!(
            case.classes(&*case.fit(&[]))
                .iter()
                .all(|&class| counts[class as usize + 1] == *most)
        );
    });
}

#[test]
fn one_row_or_one_class_is_enough_to_learn_from() {
    let data = spelt("x,class", &[("a,no", 1), ("b,yes", 30)]);
    for kind in learners() {
        for train in [vec![1], (1..31).collect()] {
            let model = LearnerSpec::defaults(kind.name)
                .unwrap()
                .build()
                .fit(task(&data, &train), &data.features());
            assert_eq!(
                model
                    .unwrap()
                    .predict(&data.columns, &[0, 1])
                    .unwrap()
                    .classes,
                [1, 1],
                "{}",
                kind.name
            );
        }
    }
}

/// Classes of these sizes. Each has a level and a stretch of numbers of its own, which a share of the cells ignore.
fn classes_of_sizes(seed: u64, sizes: &[usize], noise: f64) -> Dataset {
    let mut random = Random::new(seed, "classes of sizes", 0);
    let of_class = |(class, &size)| std::iter::repeat_n(class, size);
    let classes = Vec::from_iter(sizes.iter().enumerate().flat_map(of_class));
    let mut columns = Vec::new();
    for at in 0..12 {
        let typical = Vec::from_iter(sizes.iter().map(|_| random.below(4)));
        let mut value = |&class: &usize| match random.unit() < noise {
            true => random.below(4),
            false => typical[class],
        };
        let (name, values) = (format!("x{at}"), classes.iter().map(&mut value));
        let column = match at % 3 {
            0 => Column::from_numbers(&name, values.map(|value| value as f64)),
            _ => Column::from_levels(&name, values.map(|value| value.to_string())),
        };
        columns.push((Role::Feature, column));
    }
    let label = Column::from_levels("class", classes.iter().map(usize::to_string));
    columns.push((Role::Label, label));
    Dataset::new(columns, [classes.len(), 0, 0], None)
}

#[test]
fn no_training_loss_is_worse_than_that_of_the_constant_model() {
    let many = [40, 40, 30, 12, 12, 8, 8, 6, 6, 4, 3, 2, 1, 1];
    let tables: [(&[usize], f64); 6] = [
        (&many, 0.0),
        (&many, 0.1),
        (&many, 0.6),
        (&[200, 2], 0.0),
        (&[150, 3, 1], 0.2),
        (&[30, 30], 0.0),
    ];
    for (seed, (sizes, noise)) in (0..).zip(tables) {
        let data = classes_of_sizes(seed, sizes, noise);
        let train = data.labelled_rows(Split::Train);
        let shares = sizes.iter().map(|&size| size as f64 / train.len() as f64);
        let entropy: f64 = shares.map(|share| -share * share.ln()).sum();
        let small_penalty = LearnerSpec::new("linear", &[("lambda", "0.0001")]).unwrap();
        for spec in learners()
            .map(|kind| quick(kind, "30"))
            .chain([small_penalty])
        {
            let model = spec.build().fit(task(&data, &train), &data.features());
            let predictions = model.unwrap().predict(&data.columns, &train).unwrap();
            let loss = predictions
                .scored(&data, &train)
                .value(Metric::LogLoss)
                .unwrap();
            assert!(
                loss <= entropy + 1e-6,
                "{} on table {seed}: {loss}, not {entropy}",
                spec.typed()
            );
        }
    }
}

/// The bytes with a few changed, dropped or added, or cut short.
pub fn damaged_bytes(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..1 + random.below(2) {
        let at = random.below(bytes.len());
        match random.below(10) {
            0 => bytes.truncate(at + 1),
            1 if bytes.len() > 1 => drop(bytes.remove(at)),
            // A byte of a count or an index becomes a huge number.
            2 => drop(bytes.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
            3..6 => bytes[at] = random.below(8) as u8,
            _ => bytes[at] = random.below(256) as u8,
        }
    }
    bytes
}

#[test]
fn a_damaged_model_is_refused_or_answers_with_known_classes() {
    for (seed, classes) in [(1, 2), (2, 3), (3, 0)] {
        let data = synthetic::table(
            seed,
            Shape {
                classes,
                rows: 150,
                ..Shape::default()
            },
        );
        let rows = data.labelled_rows(Split::Test);
        for kind in learners().filter(|kind| classes > 0 || kind.predicts_numbers) {
            let spec = match kind.name {
                "boost" => LearnerSpec::new("boost", &[("trees", "3"), ("patience", "0")]).unwrap(),
                "lem2" if classes == 3 => {
                    LearnerSpec::new("lem2", &[("discretize", "frequency")]).unwrap()
                }
                _ => quick(kind, "3"),
            };
            let train = data.labelled_rows(Split::Train);
            let bytes = spec
                .build()
                .fit(task(&data, &train), &data.features())
                .unwrap()
                .to_bytes();
            assert_eq!(
                load_model(kind.name, &bytes, classes).unwrap().to_bytes(),
                bytes
            );
            assert!(load_model(kind.name, &bytes, 1).is_err());
            let mut answered = 0;
            for case in 0..1000 {
                let bytes = damaged_bytes(&bytes, &mut Random::new(seed, "damage", case));
                let Ok(model) = load_model(kind.name, &bytes, classes) else {
                    continue;
                };
                model.describe();
                let Ok(predictions) = model.predict(&data.columns, &rows) else {
                    continue;
                };
                assert!(
                    predictions
                        .classes
                        .iter()
                        .all(|&class| (class as usize) < classes)
                );
                assert!(
                    predictions
                        .scores
                        .iter()
                        .all(|score| (0.0..=1.0).contains(score)),
                    "{}",
                    kind.name
                );
                answered += 1;
            }
            assert!((1..950).contains(&answered), "{}: {answered}", kind.name);
        }
    }
}

#[test]
fn every_learner_remarks_on_a_level_that_it_never_saw() {
    let levels = |name: &str, levels: [&str; 3]| {
        let train = std::iter::repeat_n(&levels[..2], 50).flatten();
        Column::from_levels(name, train.chain(&levels[1..]))
    };
    let columns = vec![
        (Role::Feature, levels("x", ["a", "b", "c"])),
        (Role::Label, levels("class", ["no", "yes", "no"])),
    ];
    let data = Dataset::new(columns, [100, 0, 2], None);
    for kind in learners() {
        let fitted = fit(kind.name, &[], &data);
        for model in [
            &load_model(kind.name, &fitted.to_bytes(), 2).unwrap(),
            &fitted,
        ] {
            let remarks = |rows: &[u32]| model.predict(&data.columns, rows).unwrap().remarks;
            assert!(remarks(&[100, 101])[0].starts_with("1 "), "{}", kind.name);
            assert!(remarks(&[100]).is_empty(), "{}", kind.name);
        }
    }
}

#[test]
fn a_printed_cut_is_the_cut_that_is_applied() {
    let values = std::iter::repeat_n([0.1, 0.2], 30).flatten();
    let classes = std::iter::repeat_n(["low", "high"], 30).flatten();
    let columns = vec![
        (Role::Feature, Column::from_numbers("x", values)),
        (Role::Label, Column::from_levels("class", classes)),
    ];
    let data = Dataset::new(columns, [60, 0, 0], None);
    for (learner, settings) in [
        ("tree", &[][..]),
        ("c45", &[]),
        ("lem2", &[("discretize", "mdl")]),
    ] {
        let model = fit(learner, settings, &data);
        let Description { nodes, rules, .. } = model.describe();
        let mut tests = nodes
            .into_iter()
            .filter_map(|node| node.test)
            .chain(rules.into_iter().map(|rule| rule.conditions));
        let cut: f64 = tests
            .next()
            .unwrap()
            .trim_matches(|letter: char| !letter.is_ascii_digit())
            .parse()
            .unwrap();
        let around = [Column::from_numbers("x", [cut.next_down(), cut])];
        let predicted = model.predict(&around, &[0, 1]).unwrap().classes;
        assert_eq!(
            [0, 1].map(|row| &data.classes()[predicted[row] as usize]),
            ["low", "high"],
            "{learner}"
        );
    }
}
