//! The contract that every learner in `LEARNERS` must keep, and helpers for the learners' own tests.

use super::{LEARNERS, LearnerSpec, Model, Task};
use crate::stats::Confusion;
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Dataset, Feature, Split};

pub fn task<'a>(data: &'a Dataset, train: &'a [u32]) -> Task<'a> {
    Task {
        data,
        train,
        validation: &[],
        competing: false,
        seed: 7,
    }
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

/// Every learner, on two and four classes, with whole and one-hot columns.
fn for_each_case(check: impl Fn(&Case)) {
    for (seed, (classes, one_hot)) in (0..).zip([(2, false), (2, true), (4, false), (4, true)]) {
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
        for kind in LEARNERS {
            println!("{} on {classes} classes, one-hot {one_hot}", kind.name);
            let spec = LearnerSpec::defaults(kind.name).unwrap();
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
        assert_eq!(predictions, model.predict(columns, few).unwrap());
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
fn trials_equal_fitting_and_predicting() {
    for_each_case(|case| {
        let (data, all, learner) = (case.task.data, case.features, case.spec.build());
        for base in [&[], &all[1..4], all] {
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
fn with_no_feature_the_answer_is_the_most_frequent_class() {
    for_each_case(|case| {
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
    for kind in LEARNERS {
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
