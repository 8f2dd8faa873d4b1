//! What `cargo bench --features bench` times. This is no stable interface.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use crate::learn::{LearnerSpec, Task};
use crate::rank::{Method, rank};
use crate::rough::textbook::Rows;
use crate::rough::{self, Discretize, Wanted};
use crate::table::synthetic::{self, Shape};
use crate::table::{Dataset, Patterns, Split};

pub struct Case {
    pub name: &'static str,
    pub run: Box<dyn Fn()>,
}

/// A synthetic table with its training and test rows.
struct Workload {
    data: Dataset,
    train: Vec<u32>,
    test: Vec<u32>,
}

impl Workload {
    fn task(&self) -> Task<'_> {
        Task::new(&self.data, &self.train, 1)
    }

    fn fit_and_predict(&self, learner: &str, settings: &[(&str, &str)]) {
        let learner = LearnerSpec::new(learner, settings)
            .expect("valid settings")
            .build();
        let model = learner
            .fit(self.task(), &self.data.features())
            .expect("a model");
        black_box(
            model
                .predict(&self.data.columns, &self.test)
                .expect("predictions"),
        );
    }

    /// One round of a greedy search: ten candidates, each added to five features.
    fn round(&self, learner: &str) {
        let (learner, features) = (
            LearnerSpec::defaults(learner).expect("a learner").build(),
            self.data.features(),
        );
        let trials = learner
            .trials(self.task(), &self.test, &features[..5])
            .expect("trials")
            .expect("a fast path");
        for &candidate in &features[5..15] {
            black_box(
                trials
                    .confusions(&[&features[..5], &[candidate]].concat())
                    .expect("a score"),
            );
        }
    }

    fn rank(&self, method: Method) {
        black_box(
            rank(
                &self.data,
                &self.train,
                &self.data.features(),
                method,
                None,
                50,
                1,
            )
            .expect("a ranking"),
        );
    }
}

type Work = fn(&Workload);

/// Each table is made when a case first needs it, during warm-up.
fn cases_on(shape: Shape, cases: &[(&'static str, Work)]) -> Vec<Case> {
    let table = Arc::new(LazyLock::new(move || {
        let data = synthetic::table(1, shape);
        Workload {
            train: data.labelled_rows(Split::Train),
            test: data.labelled_rows(Split::Test),
            data,
        }
    }));
    let case = |&(name, run): &(&'static str, Work)| {
        let table = Arc::clone(&table);
        Case {
            name,
            run: Box::new(move || run(&table)),
        }
    };
    cases.iter().map(case).collect()
}

pub fn cases() -> Vec<Case> {
    let complete = Shape {
        rows: 10_000,
        missing: 0.0,
        ..Shape::default()
    };
    let pairs = cases_on(
        Shape {
            columns: 54,
            widths: &[4, 2, 13, 2, 3, 30],
            ..complete
        },
        &[
            ("patterns/54 columns", |case| {
                drop(black_box(Patterns::of(
                    &case.data,
                    &case.train,
                    &case.data.features(),
                )))
            }),
            ("tree/54 columns", |case| {
                case.fit_and_predict("tree", &[("cp", "0.001")])
            }),
            ("tree/greedy round", |case| case.round("tree")),
            ("knn/54 columns", |case| case.fit_and_predict("knn", &[])),
            ("knn/greedy round", |case| case.round("knn")),
            ("boost/100 trees", |case| {
                case.fit_and_predict("boost", &[("trees", "100"), ("patience", "0")])
            }),
        ],
    );
    let numbers = cases_on(
        Shape {
            rows: 2000,
            columns: 500,
            widths: &[200],
            numeric: 2,
            ..complete
        },
        &[("knn/500 numbers", |case| case.fit_and_predict("knn", &[]))],
    );
    let levels = cases_on(
        Shape {
            rows: 100_000,
            columns: 500,
            widths: &[3],
            numeric: 0,
            ..complete
        },
        &[
            ("rank/mrmr", |case| case.rank(Method::Mrmr)),
            ("rank/jmi", |case| case.rank(Method::Jmi)),
        ],
    );
    let decisions = cases_on(
        Shape {
            columns: 11,
            widths: &[3, 2, 3, 2, 2, 2, 2, 2, 2, 2, 6],
            numeric: 0,
            noise: 0.1,
            ..complete
        },
        &[
            ("reducts/coreflab", |case| {
                let wanted = Wanted::All(rough::DEFAULT_LIMIT);
                black_box(
                    rough::reducts(
                        &case.data,
                        &case.train,
                        &case.data.features(),
                        Discretize::None,
                        wanted,
                    )
                    .ok(),
                );
            }),
            ("reducts/textbook", |case| {
                drop(black_box(Rows::new(&case.data).all_reducts()))
            }),
            ("lem2/coreflab", |case| {
                case.fit_and_predict("lem2", &[("rules", "certain")])
            }),
            ("lem2/textbook", |case| {
                let rows = Rows::new(&case.data);
                let certain = rows.positive_region(u64::MAX);
                for class in 0..2 {
                    let lower = certain
                        .iter()
                        .zip(&rows.classes)
                        .map(|(&certain, &case)| certain && case == class);
                    black_box(rows.lem2(&lower.collect::<Vec<_>>()));
                }
            }),
        ],
    );
    [pairs, numbers, levels, decisions]
        .into_iter()
        .flatten()
        .collect()
}
