//! What every learner must make of the weights of rows.

use super::tests::{fit, learners, quick, task};
use super::{ClassWeight, LearnerKind, LearnerSpec, Predictions, load_model};
use crate::stats::{Confusion, mean};
use crate::table::synthetic::{self, Shape, spelt, weighted, weighted_and_repeated};
use crate::table::{Column, Dataset, Role, RowWeights, Split};

fn table(classes: usize) -> Dataset {
    let shape = Shape {
        classes,
        rows: 150,
        widths: &[3, 2, 6, 20, 4],
        ..Shape::default()
    };
    synthetic::table(classes as u64, shape)
}

/// A fixed penalty saves most of a linear model's time.
fn untuned(kind: &LearnerKind, trees: &str) -> LearnerSpec {
    match kind.has("lambda") {
        true => quick(kind, trees).with("lambda", "0.01").unwrap(),
        false => quick(kind, trees),
    }
}

/// Of the test rows of `tested`, by a model of `data` that has been saved and loaded.
fn predictions(spec: &LearnerSpec, data: &Dataset, tested: &Dataset) -> Predictions {
    let train = data.labelled_rows(Split::Train);
    let model = spec.build().fit(task(data, &train), &data.features());
    let model = load_model(
        spec.name(),
        &model.unwrap().to_bytes(),
        data.classes().len(),
    );
    let rows = Vec::from_iter(tested.range(Split::Test));
    model.unwrap().predict(&tested.columns, &rows).unwrap()
}

/// Between the numbers or the probabilities.
fn distances(a: &Predictions, b: &Predictions) -> Vec<f64> {
    let values = |of: &Predictions| [&of.numbers[..], &of.scores, &of.probabilities.cells].concat();
    let pairs = values(a).into_iter().zip(values(b));
    pairs.map(|(a, b)| (a - b).abs()).collect()
}

#[test]
fn whole_weights_give_the_model_of_repeated_rows() {
    let drawing_nothing: [(&str, &[(&str, &str)]); 8] = [
        ("tree", &[("cp", "0.002")]),
        ("tree", &[("surrogates", "3")]),
        ("c45", &[]),
        ("knn", &[("scale", "z")]),
        ("knn", &[("weights", "inverse-square"), ("k", "9")]),
        ("lem2", &[]),
        ("lem2", &[("discretize", "mdl")]),
        ("lem2", &[("discretize", "frequency"), ("cover", "0.8")]),
    ];
    for classes in [2, 4, 0] {
        let plain = table(classes);
        let tables = weighted_and_repeated(&plain);
        for (name, settings) in drawing_nothing {
            let spec = LearnerSpec::new(name, settings).unwrap();
            if classes == 0 && !spec.kind().predicts_numbers {
                continue;
            }
            let [a, b] = tables
                .each_ref()
                .map(|data| predictions(&spec, data, &plain));
            let worst = distances(&a, &b).into_iter().fold(0.0, f64::max);
            assert!(
                worst < 1e-9,
                "{name} {settings:?} on {classes} classes: {worst}"
            );
            let [a, b] = tables
                .each_ref()
                .map(|data| fit(name, settings, data).describe());
            assert_eq!((a.size, a.rules), (b.size, b.rules), "{name}");
        }
    }
}

#[test]
fn the_unit_of_fractional_weights_changes_nothing() {
    for classes in [2, 4, 0] {
        let plain = table(classes);
        let in_unit = |unit: f64| weighted(&plain, |row| unit * (0.37 + (row % 5) as f64));
        for kind in learners().filter(|kind| classes > 0 || kind.predicts_numbers) {
            let spec = untuned(kind, "10");
            let [small, large] =
                [1.0 / 8192.0, 4096.0].map(|unit| predictions(&spec, &in_unit(unit), &plain));
            assert!(mean(&distances(&small, &large)) < 1e-6, "{}", kind.name);
        }
    }
}

#[test]
fn equal_fractional_weights_are_as_good_as_none() {
    for classes in [2, 4, 0] {
        let plain = table(classes);
        for kind in learners().filter(|kind| classes > 0 || kind.predicts_numbers) {
            // A forest's draws shift, since it also draws to round the weights.
            let (trees, most) = if kind.name == "forest" {
                ("100", 0.1)
            } else {
                ("10", 1e-3)
            };
            let [a, b] = [&weighted(&plain, |_| 1534.2), &plain]
                .map(|data| predictions(&untuned(kind, trees), data, &plain));
            let distance = mean(&distances(&a, &b));
            assert!(
                distance < most,
                "{} on {classes} classes: {distance}",
                kind.name
            );
        }
    }
}

#[test]
fn heavy_rows_outvote_many_light_ones() {
    for (heavy, light) in [(9.0, 1.0), (0.09, 0.01), (9e14, 1e14)] {
        // The label of one row in three is its feature. That of the others is the opposite.
        let (x, is_heavy) = (|row: usize| row % 2, |row: usize| row % 6 < 2);
        let y = |row: usize| x(row) ^ usize::from(!is_heavy(row));
        let or_third = |row: usize| if is_heavy(row) { x(row) } else { 2 };
        let labels = [
            Column::from_levels("y", (0..302).map(|row| or_third(row).to_string())),
            Column::from_levels("y", (0..302).map(|row| y(row).to_string())),
            Column::from_numbers("y", (0..302).map(|row| y(row) as f64)),
        ];
        for label in labels {
            let feature = Column::from_numbers("x", (0..302).map(|row| x(row) as f64));
            let plain = Dataset::new(
                vec![(Role::Feature, feature), (Role::Label, label)],
                [300, 0, 2],
                None,
            );
            let data = weighted(&plain, |row| if is_heavy(row) { heavy } else { light });
            for kind in learners().filter(|kind| !data.is_regression() || kind.predicts_numbers) {
                let found = predictions(&untuned(kind, "100"), &data, &data);
                match found.numbers[..] {
                    [of_0, of_1] => assert!(
                        (of_0 - 2.0 / 11.0).abs().max((of_1 - 9.0 / 11.0).abs()) < 0.06,
                        "{}: {of_0}, {of_1}",
                        kind.name
                    ),
                    _ => assert_eq!(found.classes, [0, 1], "{}", kind.name),
                }
            }
        }
    }
}

#[test]
fn trials_count_each_held_out_row_by_its_weight() {
    let data = weighted(&table(2), |row| 0.37 * (row % 5) as f64);
    let [train, test] = [Split::Train, Split::Test].map(|split| data.labelled_rows(split));
    let (task, features) = (task(&data, &train), data.features());
    for learner in learners().map(|kind| quick(kind, "3").build()) {
        let Some(trials) = learner.trials(task, &test, &features[..2]).unwrap() else {
            continue;
        };
        let found = learner.fit_and_predict(task, &features, &data.columns, &test, true);
        let weights = RowWeights::of(&data, &test);
        let expected = Confusion::of(
            2,
            &data.classes_of(&test),
            &found.unwrap().classes,
            &weights,
        );
        assert_eq!(trials.confusions(&features).unwrap()[0], expected);
    }
}

#[test]
fn balanced_classes_weigh_alike_after_the_rows_own_weights() {
    let plain = spelt("x,y", &[("a,no", 2), ("a,yes", 2)]);
    let data = weighted(&plain, |row| [1.0, 5.0, 1.0, 1.0][row]);
    assert_eq!(
        ClassWeight::Balanced.by_class(&data, &[0, 1, 2, 3]),
        [8.0 / 12.0, 2.0]
    );
}
