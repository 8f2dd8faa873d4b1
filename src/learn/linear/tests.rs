use super::*;
use crate::learn::tests::{fit, task};
use crate::simd::Simd;
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Dataset, Role, Split};

fn coefficients(model: &dyn Model) -> Vec<(String, f64)> {
    let all = model.describe().coefficients.into_iter();
    all.map(|coefficient| (coefficient.feature, coefficient.value))
        .collect()
}

/// At the minimum, a coefficient's gradient equals its penalty, and no gradient of one at 0 exceeds that.
#[test]
fn the_solution_meets_the_conditions_of_a_minimum() {
    for (classes, alpha, lambda) in [
        (0, 1.0, 0.05),
        (0, 0.3, 0.2),
        (2, 1.0, 0.01),
        (2, 0.0, 0.1),
        (3, 0.5, 0.02),
    ] {
        let shape = Shape {
            classes,
            numeric: 2,
            missing: 0.0,
            ..Shape::default()
        };
        let data = synthetic::table(3, shape);
        let (rows, size) = (data.labelled_rows(Split::Train), shape.rows as f64);
        let settings = [
            ("alpha", &*alpha.to_string()),
            ("lambda", &*lambda.to_string()),
        ];
        let model = fit("linear", &settings, &data);
        let predictions = model.predict(&data.columns, &rows).unwrap();
        let deviation =
            |values: &[f64]| crate::stats::deviation(values) * ((size - 1.0) / size).sqrt();
        let (residuals, unit): (Vec<f64>, f64) = if classes == 0 {
            let labels = data.numbers_of(&rows);
            (
                labels
                    .iter()
                    .zip(&predictions.numbers)
                    .map(|(gold, predicted)| gold - predicted)
                    .collect(),
                deviation(&labels),
            )
        } else {
            let probabilities = data
                .classes_of(&rows)
                .into_iter()
                .zip(predictions.probabilities.column(1));
            (
                probabilities
                    .map(|(gold, probability)| f64::from(gold == 1) - probability)
                    .collect(),
                1.0,
            )
        };
        assert!(crate::stats::mean(&residuals).abs() < 1e-5);
        let stored = model.describe().coefficients;
        for column in data
            .features()
            .into_iter()
            .map(|feature| feature.source(&data))
        {
            let values = Vec::from_iter(
                rows.iter()
                    .map(|&row| column.numbers()[column.code(row as usize) as usize - 1]),
            );
            let of_column = stored.iter().find(|coefficient| {
                coefficient.feature == column.name
                    && coefficient
                        .class
                        .as_deref()
                        .is_none_or(|class| class == "1")
            });
            let slope = of_column.map_or(0.0, |coefficient| coefficient.value) * deviation(&values);
            let gradient = values
                .iter()
                .zip(&residuals)
                .map(|(x, r)| x * r)
                .sum::<f64>()
                / size
                / deviation(&values);
            let excess = match slope {
                0.0 => (gradient.abs() - lambda * alpha).max(0.0),
                _ => gradient - lambda * (alpha * slope.signum() + (1.0 - alpha) * slope / unit),
            };
            assert!(
                excess.abs() < 1e-4,
                "{classes} {alpha} {}: {excess}",
                column.name
            );
        }
    }
}

#[test]
fn an_exact_line_is_found_however_far_from_zero_and_a_kept_feature_is_not_shrunk() {
    let x = || (0..50).map(|row| 1e9 + f64::from(row));
    let columns = vec![
        (Role::Feature, Column::from_numbers("x", x())),
        (
            Role::Feature,
            Column::from_numbers("constant", x().map(|_| 0.1)),
        ),
        (Role::Label, Column::from_numbers("y", x().map(|x| 3.0 * x))),
    ];
    let data = Dataset::new(columns, [50, 0, 0], None);
    let (rows, features) = (data.labelled_rows(Split::Train), data.features());
    let slope = |kept| {
        let learner = LearnerSpec::new("linear", &[("lambda", "20")])
            .unwrap()
            .build();
        let model = learner
            .fit(
                Task {
                    kept,
                    ..task(&data, &rows)
                },
                &features,
            )
            .unwrap();
        let found = coefficients(&*model);
        assert_eq!(found.len(), 2);
        found[1].1
    };
    assert!((slope(&features[..1]) - 3.0).abs() < 1e-5);
    assert!((slope(&[]) - (3.0 - 20.0 / (2499f64 / 12.0).sqrt())).abs() < 1e-5);
}

#[test]
fn balanced_weights_give_even_odds_to_a_level_that_tells_nothing() {
    let data = spelt(
        "x,class",
        &[("a,no", 90), ("a,yes", 10), ("b,no", 45), ("b,yes", 5)],
    );
    for (weight, expected) in [("none", 0.1), ("balanced", 0.5)] {
        let model = fit("linear", &[("class-weight", weight)], &data);
        let score = model.predict(&data.columns, &[0]).unwrap().scores[0];
        assert!((score - expected).abs() < 1e-4, "{score}");
    }
}

#[test]
fn classes_that_can_be_separated_end_without_a_penalty() {
    let data = spelt("x,class", &[("a,no", 20), ("b,yes", 20)]);
    let predictions = fit("linear", &[("lambda", "0")], &data)
        .predict(&data.columns, &[0, 39])
        .unwrap();
    assert!(predictions.scores[0] < 0.001 && predictions.scores[1] > 0.999);
}

#[test]
fn narrowing_gives_the_model_of_a_fresh_fit() {
    let data = synthetic::table(
        5,
        Shape {
            classes: 0,
            ..Shape::default()
        },
    );
    let (rows, features) = (data.labelled_rows(Split::Train), data.features());
    let learner = LearnerSpec::new("linear", &[("lambda", "0.02"), ("alpha", "0.5")])
        .unwrap()
        .build();
    let mut narrowing = learner
        .narrowings(&[task(&data, &rows)], &features)
        .unwrap()
        .unwrap()
        .remove(0);
    for kept in [&features[..], &features[1..], &features[3..]] {
        let models = [narrowing.fit(kept), learner.fit(task(&data, &rows), kept)];
        let [narrowed, fresh] = models.map(|model| {
            model
                .unwrap()
                .predict(&data.columns, &rows)
                .unwrap()
                .numbers
        });
        assert!(
            narrowed
                .iter()
                .zip(fresh)
                .all(|(a, b)| (a - b).abs() < 0.01)
        );
    }
}

#[test]
fn every_level_of_instructions_gives_the_same_sums() {
    let mut random = Random::new(1, "sums", 0);
    let mut values = || Vec::from_iter((0..300 * kernels::LANES).map(|_| random.unit() as f32));
    let (a, b) = (values(), values());
    let sums = |simd| {
        (
            kernels::dot(simd, &a, &b),
            kernels::moments(simd, &a, &b),
            kernels::sum(simd, &a),
        )
    };
    let plain: f64 = a
        .iter()
        .zip(&b)
        .map(|(&a, &b)| f64::from(a) * f64::from(b))
        .sum();
    for simd in Simd::available() {
        assert_eq!(sums(simd), sums(Simd::available()[0]));
        assert!((sums(simd).0 / plain - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_design_without_its_zeros_gives_the_model_of_a_dense_one() {
    let mut random = Random::new(1, "counts", 0);
    let mut count = |_| {
        [f64::NAN, 1.0, 2.0, -3.0]
            .get(random.below(50))
            .copied()
            .unwrap_or(0.0)
    };
    let counts = [(); 30].map(|()| Vec::from_iter((0..600).map(&mut count)));
    let is_positive = |row: usize| counts[0][row] + counts[1][row] > 0.0 || row.is_multiple_of(5);
    // A shift changes no slope, and leaves no zeros.
    let table = |shift: f64| {
        let column = |(at, counts): (usize, &Vec<f64>)| {
            (
                Role::Feature,
                Column::from_numbers(&format!("f{at}"), counts.iter().map(|count| count + shift)),
            )
        };
        let label = Column::from_levels("class", (0..600).map(|row| is_positive(row).to_string()));
        let columns = counts
            .iter()
            .enumerate()
            .map(column)
            .chain([(Role::Label, label)]);
        Dataset::new(columns.collect(), [600, 0, 0], Some("true".into()))
    };
    let rows = Vec::from_iter(0..600);
    let outcome = |data: Dataset| {
        let design = Design::new(task(&data, &rows), &data.features(), rows.clone()).unwrap();
        let model = fit("linear", &[("lambda", "0.003")], &data);
        let is_sparse = matches!(design.regressors[0].values, values::Values::Nonzero(_));
        (
            is_sparse,
            model.predict(&data.columns, &rows).unwrap().scores,
        )
    };
    let (sparse, dense) = (outcome(table(0.0)), outcome(table(0.5)));
    assert!(sparse.0 && !dense.0);
    assert!(
        sparse
            .1
            .iter()
            .zip(&dense.1)
            .all(|(a, b)| (a - b).abs() < 1e-4)
    );
    assert_eq!(outcome(table(0.0).with_sparse_features()), sparse);
}

#[test]
fn a_weight_counts_as_that_many_rows_in_any_unit() {
    for (classes, class_weight) in [(0, "none"), (2, "none"), (2, "balanced"), (3, "none")] {
        let shape = Shape {
            classes,
            numeric: 2,
            ..Shape::default()
        };
        let data = synthetic::table(7, shape);
        let [weighted, repeated] = synthetic::weighted_and_repeated(&data);
        let scaled = synthetic::weighted(&data, |row| 1e-9 * (row * row % 7) as f64);
        let rows = data.labelled_rows(Split::Train);
        let answers = |table: &Dataset| {
            let settings = [
                ("lambda", "0.01"),
                ("alpha", "0.5"),
                ("class-weight", class_weight),
            ];
            let model = fit("linear", &settings, table);
            let predictions = model.predict(&data.columns, &rows).unwrap();
            [predictions.numbers, predictions.scores].concat()
        };
        let expected = answers(&repeated);
        for table in [weighted, scaled] {
            let mut pairs = answers(&table).into_iter().zip(&expected);
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-3), "{classes}");
        }
    }
}

#[test]
fn the_gram_matrix_holds_the_weighted_covariances() {
    let shape = Shape {
        rows: 2000,
        widths: &[3, 30],
        ..Shape::default()
    };
    let data = synthetic::table(2, shape);
    let rows = data.labelled_rows(Split::Train);
    let design = Design::new(task(&data, &rows), &data.features(), rows.clone()).unwrap();
    let weights = Vec::from_iter((0..design.places).map(|place| (place % 4) as f32));
    let sum = |terms: &dyn Fn(usize) -> f64| -> f64 {
        (0..design.places)
            .map(|place| f64::from(weights[place]) * terms(place))
            .sum()
    };
    let centred = |regressor: &design::Regressor| {
        let mut values = vec![0.0; design.places];
        regressor.values.add_to(Simd::in_force(), &mut values, 1.0);
        let mean = sum(&|place| values[place].into()) / sum(&|_| 1.0);
        Vec::from_iter(values.into_iter().map(|value| f64::from(value) - mean))
    };
    let columns = Vec::from_iter(design.regressors.iter().map(centred));
    let gram = gram::Gram::new(&design, &weights).unwrap();
    for (at, a) in columns.iter().enumerate() {
        for (b, &product) in columns.iter().zip(gram.products.row(at)) {
            assert!((sum(&|place| a[place] * b[place]) - f64::from(product)).abs() < 0.02);
        }
    }
}

#[test]
fn a_tall_table_is_tuned_in_fewer_folds_unless_a_class_is_rare() {
    for (positives, folds) in [(100, 5), (10_000, 2), (20_000, 1)] {
        let data = spelt("x,class", &[("a,no", 30_000), ("b,yes", positives)]);
        let rows = data.labelled_rows(Split::Train);
        assert_eq!(folds_needed(task(&data, &rows), 5).min(5), folds);
    }
}
