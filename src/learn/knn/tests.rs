use super::*;
use crate::learn::tests::{fit, task};
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Cell, Dataset, Role, Split};

/// Every row as plain numbers, with a 0/1 column for each training level.
fn matrix(data: &Dataset, train: &[u32], by_range: bool) -> Vec<Vec<f64>> {
    let mut rows = vec![Vec::new(); data.len()];
    for feature in Feature::one_hot(&data.features(), data, train) {
        let column = feature.source(data);
        let number = |row: usize| match (feature.level, column.cell(row)) {
            (Some(level), _) => Some(f64::from(column.code(row) == level)),
            (None, Cell::Number(number)) => Some(number),
            _ => None,
        };
        let known: Vec<f64> = train
            .iter()
            .filter_map(|&row| number(row as usize))
            .collect();
        let mean = known.iter().sum::<f64>() / known.len() as f64;
        let range = known.iter().fold(0.0, |a: f64, &b| a.max(b))
            - known.iter().fold(1e9, |a: f64, &b| a.min(b));
        let divisor = if by_range && range > 0.0 { range } else { 1.0 };
        rows.iter_mut()
            .enumerate()
            .for_each(|(at, row)| row.push(number(at).unwrap_or(mean) / divisor));
    }
    rows
}

/// The share of the votes that goes to class 1.
fn plain_score(
    known: &[Vec<f64>],
    classes: &[u32],
    query: &[f64],
    k: usize,
    weighted: bool,
) -> f64 {
    let distances: Vec<f64> = known
        .iter()
        .map(|row| row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum())
        .collect();
    let mut sorted = distances.clone();
    sorted.sort_by(f64::total_cmp);
    let vote = |distance: f64| match weighted {
        _ if distance > sorted[k - 1] * 1.0001 => 0.0,
        true if sorted[0] == 0.0 => f64::from(distance == 0.0),
        true => 1.0 / distance,
        false => 1.0,
    };
    let positive = distances
        .iter()
        .zip(classes)
        .map(|(&distance, &class)| vote(distance) * f64::from(class));
    positive.sum::<f64>()
        / distances
            .iter()
            .map(|&distance| vote(distance))
            .sum::<f64>()
}

#[test]
fn the_index_and_the_scan_equal_brute_force_at_every_simd_level() {
    let shapes = [
        Shape {
            rows: 60,
            columns: 2,
            ..Shape::default()
        },
        Shape {
            rows: 1500,
            columns: 7,
            ..Shape::default()
        },
        Shape {
            columns: 5,
            widths: &[200, 2, 40],
            missing: 0.0,
            ..Shape::default()
        },
        Shape {
            columns: 4,
            widths: &[90],
            numeric: 0,
            ..Shape::default()
        },
        Shape {
            rows: 150,
            columns: 70,
            ..Shape::default()
        },
        Shape {
            rows: 150,
            columns: 40,
            widths: &[1000],
            numeric: 2,
            ..Shape::default()
        },
    ];
    for (seed, shape) in (0..).zip(shapes) {
        let data = synthetic::table(seed, shape);
        let (train, test) = (
            data.labelled_rows(Split::Train),
            data.labelled_rows(Split::Test),
        );
        for (k, weights, scale) in [
            (1, "uniform", "none"),
            (7, "uniform", "range"),
            (40, "inverse-square", "none"),
        ] {
            let bytes = fit(
                "knn",
                &[
                    ("k", &k.to_string()),
                    ("weights", weights),
                    ("scale", scale),
                ],
                &data,
            )
            .to_bytes();
            let model: KnnModel = super::saved::load(&bytes).unwrap();
            let at_level = |simd| model.predict_with(&data.columns, &test, simd).unwrap();
            let predictions: Vec<_> = Simd::available().into_iter().map(at_level).collect();
            assert!(
                predictions
                    .iter()
                    .all(|prediction| *prediction == predictions[0])
            );
            let (rows, classes) = (
                matrix(&data, &train, scale == "range"),
                data.classes_of(&train),
            );
            for (&row, score) in test.iter().zip(&predictions[0].scores).take(80) {
                let plain = plain_score(
                    &rows[..train.len()],
                    &classes,
                    &rows[row as usize],
                    k,
                    weights != "uniform",
                );
                assert!(
                    (score - plain).abs() < 1e-9,
                    "table {seed}, k {k}, row {row}: {score}, not {plain}"
                );
            }
        }
    }
}

#[test]
fn five_thousand_tied_rows_all_vote() {
    let data = spelt("x,class", &[("0,no", 2000), ("0,yes", 3000)]);
    let predictions = fit("knn", &[("k", "1")], &data)
        .predict(&data.columns, &[0])
        .unwrap();
    assert_eq!(
        (predictions.classes, predictions.scores),
        (vec![1], vec![0.6])
    );
}

#[test]
fn a_tied_vote_favours_no_class_and_is_drawn_afresh_in_each_repeat() {
    let data = spelt("x,class", &[("0,no", 500), ("0,yes", 500)]);
    let (rows, knn) = (
        data.labelled_rows(Split::Train),
        LearnerSpec::new("knn", &[("repeats", "3")])
            .unwrap()
            .build(),
    );
    let repeats = knn
        .trials(task(&data, &rows), &rows, &[])
        .unwrap()
        .unwrap()
        .confusions(&data.features())
        .unwrap();
    assert!(repeats.len() == 3 && repeats[0] != repeats[1]);
    assert!(
        repeats
            .iter()
            .all(|repeat| (440.0..560.0).contains(&(repeat.count(0, 1) + repeat.count(1, 1))))
    );
}

#[test]
fn uneven_ranges_get_a_remark_and_scaling_cures_them() {
    for huge in [1e3, 1e308] {
        let columns = vec![
            (
                Role::Feature,
                Column::from_numbers("income", [-huge, huge, 0.0, 0.3 * huge, 0.01 * huge]),
            ),
            (
                Role::Feature,
                Column::from_numbers("flag", [0.0, 0.0, 0.0, 1.0, 1.0]),
            ),
            (
                Role::Label,
                Column::from_levels("class", ["a", "a", "a", "b", "b"]),
            ),
        ];
        let data = Dataset::new(columns, [4, 0, 1], None);
        for (scale, remarks) in [("none", 1), ("range", 0), ("z", 0)] {
            let model = fit("knn", &[("k", "1"), ("scale", scale)], &data);
            assert_eq!(model.describe().remarks.len(), remarks);
            let predictions = model.predict(&data.columns, &[4]).unwrap();
            assert!(
                predictions.scores[0].is_finite()
                    && (huge > 1e3 || predictions.classes == [1 - remarks as u32])
            );
        }
    }
}
