use std::collections::BTreeMap;

use super::*;
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Role, Split};

const GREEDY: [Method; 5] = [
    Method::Mrmr,
    Method::Jmi,
    Method::Cmim,
    Method::Jmim,
    Method::Disr,
];

fn entropy(variables: &[&Vec<u32>]) -> f64 {
    let (rows, mut cells) = (variables[0].len(), BTreeMap::<Vec<u32>, f64>::new());
    (0..rows).for_each(|row| {
        *cells
            .entry(variables.iter().map(|values| values[row]).collect())
            .or_default() += 1.0
    });
    cells
        .values()
        .map(|cell| cell / rows as f64)
        .map(|share| -share * share.ln())
        .sum()
}

fn information(xs: &[&Vec<u32>], y: &Vec<u32>) -> f64 {
    entropy(xs) + entropy(&[y]) - entropy(&[xs, &[y]].concat())
}

/// The criteria as their papers write them.
fn plain_score(method: Method, x: &Vec<u32>, taken: &[&Vec<u32>], y: &Vec<u32>) -> f64 {
    let (relevance, taken_ones) = (information(&[x], y), taken.iter().copied());
    let joint = |w| information(&[x, w], y);
    match method {
        _ if taken.is_empty() => relevance,
        Method::Cor | Method::Mi => relevance,
        Method::Relieff => unreachable!("it is no criterion of information"),
        Method::Mrmr => {
            relevance - taken_ones.map(|w| information(&[x], w)).sum::<f64>() / taken.len() as f64
        }
        Method::Jmi => taken_ones.map(joint).sum(),
        Method::Disr => taken_ones.map(|w| joint(w) / entropy(&[x, w, y])).sum(),
        Method::Jmim => taken_ones.map(joint).fold(f64::INFINITY, f64::min),
        Method::Cmim => taken_ones
            .map(|w| joint(w) - information(&[w], y))
            .fold(relevance, f64::min),
    }
}

#[test]
fn each_step_takes_the_feature_that_the_plain_formula_scores_highest_at_every_simd_level() {
    for seed in 0..4 {
        let shape = Shape {
            rows: 150,
            columns: 8,
            classes: 2 + seed as usize / 2,
            ..Shape::default()
        };
        let data = synthetic::table(seed, shape);
        let (rows, mut features) = (data.labelled_rows(Split::Train), data.features());
        if seed % 2 == 1 {
            features = Feature::one_hot(&features, &data, &rows);
        }
        let read = |feature: &Feature| -> Vec<u32> {
            let codes = rows
                .iter()
                .map(|&row| feature.source(&data).code(row as usize));
            codes
                .map(|code| feature.level.map_or(code, |level| u32::from(code == level)))
                .collect()
        };
        let (xs, y): (Vec<_>, _) = (features.iter().map(read).collect(), data.classes_of(&rows));
        for method in GREEDY.into_iter().chain([Method::Mi]) {
            let at_level = |simd| {
                information::InformationRanker::new(&data, &rows, &features, None, simd)
                    .rank(method, 5)
                    .unwrap()
            };
            let orders: Vec<_> = Simd::available().into_iter().map(at_level).collect();
            assert!(orders.iter().all(|order| *order == orders[0]));
            let (mut taken, mut left): (Vec<_>, Vec<_>) = (Vec::new(), (0..xs.len()).collect());
            for &(chosen, score) in &orders[0] {
                let best = left
                    .iter()
                    .map(|&x| plain_score(method, &xs[x], &taken, &y))
                    .fold(f64::MIN, f64::max);
                assert!(
                    (score - best).abs() < 1e-10,
                    "{method:?}: {score}, not {best}"
                );
                assert!((score - plain_score(method, &xs[chosen], &taken, &y)).abs() < 1e-10);
                taken.push(&xs[chosen]);
                left.retain(|&x| x != chosen);
            }
        }
    }
}

#[test]
fn ties_and_useless_features_keep_column_order() {
    let data = spelt(
        "constant,a,copy,class",
        &[("k,x,q,yes", 3), ("k,y,p,no", 4)],
    );
    let order = |method| -> Vec<usize> {
        let ranking = rank(
            &data,
            &data.labelled_rows(Split::Train),
            &data.features(),
            method,
            None,
            9,
            1,
        )
        .unwrap();
        ranking.iter().map(|(feature, _)| feature.column).collect()
    };
    assert_eq!(order(Method::Mi), [1, 2, 0]);
    assert_eq!(order(Method::Cor), [1, 2, 0]);
    assert_eq!(order(Method::Cmim), [1, 0, 2]);
}

fn score_of(values: &[f64], method: Method, bins: Option<usize>) -> f64 {
    let label = Column::from_levels("class", ["a", "b", "a", "b", "b", "b"]);
    let columns = vec![
        (
            Role::Feature,
            Column::from_numbers("x", values.iter().copied()),
        ),
        (Role::Label, label),
    ];
    let data = Dataset::new(columns, [6, 0, 0], None);
    rank(
        &data,
        &[0, 1, 2, 3, 4, 5],
        &data.features(),
        method,
        bins,
        1,
        1,
    )
    .unwrap()[0]
        .1
}

#[test]
fn binning_is_by_equal_frequency() {
    let skewed = [1.0, 2.0, 3.0, 4.0, 50.0, 600.0];
    assert_eq!(
        score_of(&skewed, Method::Mi, Some(2)),
        score_of(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0], Method::Mi, None)
    );
    assert!(score_of(&skewed, Method::Mi, None) > score_of(&skewed, Method::Mi, Some(2)));
}

#[test]
fn correlation_uses_the_complete_rows_at_any_magnitude() {
    for unit in [1.0, -1e300, 1e-300] {
        let score = score_of(
            &[1.0, 2.0, 3.0, 4.0, f64::NAN, f64::NAN].map(|x| x * unit),
            Method::Cor,
            Some(2),
        );
        assert!((score - 0.2f64.sqrt()).abs() < 1e-12);
    }
    assert_eq!(score_of(&[0.1; 6], Method::Cor, None), 0.0);
}

#[test]
fn sparse_columns_are_ranked_to_the_bit_as_dense_ones_are() {
    for (seed, classes) in (0..).zip([2, 20, 0, 2]) {
        let widths = &[2, 3, 40, 1, 15];
        let dense = synthetic::table(
            seed,
            Shape {
                classes,
                widths,
                columns: 10,
                ..Shape::default()
            },
        );
        let sparse = dense.clone().with_sparse_features();
        let rows = Vec::from_iter((0..300).step_by(1 + 7 * (seed as usize / 3)));
        let features = Feature::one_hot(&dense.features()[..4], &dense, &rows);
        let features = [&features, &dense.features()[4..]].concat();
        for method in GREEDY
            .into_iter()
            .chain([Method::Mi, Method::Cor, Method::Relieff])
        {
            for bins in [None, Some(4)] {
                let ranking = |data| rank(data, &rows, &features, method, bins, 8, 1);
                assert_eq!(ranking(&sparse), ranking(&dense), "{method:?}");
            }
        }
    }
}

#[test]
fn whole_weights_rank_as_repeated_rows_do() {
    use Method::*;
    for (classes, one_hot) in [(2, false), (2, true), (0, false)] {
        let shape = Shape {
            classes,
            ..Shape::default()
        };
        let [weighted, repeated] = synthetic::weighted_and_repeated(&synthetic::table(3, shape));
        let sparse = weighted.clone().with_sparse_features();
        for method in [Cor, Mi, Mrmr, Jmi, Cmim, Jmim, Disr] {
            let [a, b, c] = [&weighted, &repeated, &sparse].map(|data| {
                let (rows, mut features) = (data.labelled_rows(Split::Train), data.features());
                if one_hot {
                    features = Feature::one_hot(&features, data, &rows);
                }
                rank(data, &rows, &features, method, Some(5), 6, 1).unwrap()
            });
            assert_eq!(a, c, "{method:?}");
            for (a, b) in a.iter().zip(&b) {
                assert!(
                    a.0 == b.0 && (a.1 - b.1).abs() < 1e-9,
                    "{method:?}: {a:?}, {b:?}"
                );
            }
        }
    }
}

#[test]
fn the_feature_that_heavy_rows_follow_leads() {
    let mut random = crate::random::Random::new(1, "test", 0);
    let xs = [(); 2].map(|()| Vec::from_iter((0..300).map(|_| random.unit())));
    let is_heavy = |row: usize| row.is_multiple_of(3);
    let class = |row: usize| (xs[usize::from(is_heavy(row))][row] > 0.5).to_string();
    let columns = vec![
        (
            Role::Feature,
            Column::from_numbers("light", xs[0].iter().copied()),
        ),
        (
            Role::Feature,
            Column::from_numbers("heavy", xs[1].iter().copied()),
        ),
        (Role::Label, Column::from_levels("y", (0..300).map(class))),
    ];
    let plain = Dataset::new(columns, [300, 0, 0], None);
    let weighted = synthetic::weighted(&plain, |row| if is_heavy(row) { 20.5 } else { 0.5 });
    for (data, leader) in [(&plain, 0), (&weighted, 1)] {
        let (rows, features) = (data.labelled_rows(Split::Train), data.features());
        for method in [Method::Cor, Method::Mi, Method::Relieff] {
            let ranking = rank(data, &rows, &features, method, Some(5), 1, 1).unwrap();
            assert_eq!(ranking[0].0.column, leader, "{method:?}");
        }
        assert_eq!(relief(data, &rows, &features, 1).unwrap()[0].column, leader);
    }
}
