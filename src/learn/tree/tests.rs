use super::gain_bound::GainBound;
use super::*;
use crate::learn::LearnerSpec;
use crate::learn::tests::{fit, task};
use crate::table::inputs::Bound;
use crate::table::synthetic::{self, Shape, spelt};
use crate::table::{Column, Role, Split};

/// The row-wise splitter is the plain version of the histogram one: with two classes its weights are 1.
#[test]
fn histograms_grow_the_tree_that_rows_grow() {
    let (mut nodes, growth) = (
        0,
        Growth {
            cp: 0.001,
            miss_cost: 1.0,
            surrogates: 2,
        },
    );
    for seed in 0..24 {
        let widths: &[usize] = if seed % 3 == 0 {
            &[2, 400, 2, 9]
        } else {
            &[2, 5, 2, 30]
        };
        let data = synthetic::table(
            seed,
            Shape {
                rows: 512,
                widths,
                ..Shape::default()
            },
        );
        let rows = data.labelled_rows(Split::Train);
        let features = Feature::one_hot(&data.features(), &data, &rows);
        let once = &Multiplicities::default();
        let items = Weighted::rows(&data, &rows, once, 0);
        let fast = grow(
            Binary::new(&data, &features, once, None),
            items,
            once,
            &data,
            &features,
            &[0, 1],
            growth,
        )
        .unwrap();
        let plain = Multiclass::new(&data, &features, &rows, once, &[0, 1]);
        assert_eq!(
            fast,
            grow(plain, rows, once, &data, &features, &[0, 1], growth).unwrap(),
            "seed {seed}"
        );
        nodes += fast.nodes.len();
    }
    assert!(nodes > 200);
}

#[test]
fn levels_are_divided_into_the_purest_sets() {
    for last in ["d,no", "d,maybe"] {
        let data = spelt(
            "x,class",
            &[
                ("a,no", 15),
                ("b,yes", 20),
                ("c,no", 15),
                (last, 2),
                ("e,yes", 20),
            ],
        );
        let nodes = fit("tree", &[], &data).describe().nodes;
        let tests: Vec<_> = nodes.iter().map(|node| node.test.as_deref()).collect();
        assert_eq!(tests, [None, Some("x in {a, c, d}"), Some("x in {b, e}")]);
    }
}

#[test]
fn an_unseen_level_goes_with_the_majority_and_is_counted() {
    let data = spelt("x,class", &[("a,no", 20), ("b,yes", 10)]);
    let predictions = fit("tree", &[], &data)
        .predict(&[Column::from_levels("x", ["c", "b"])], &[0, 1])
        .unwrap();
    assert_eq!(predictions.classes, [0, 1]);
    assert!(predictions.remarks[0].starts_with("1 of 2 rows had an unseen"));
}

#[test]
fn a_bare_root_says_why() {
    let data = spelt(
        "x,class",
        &[("0,no", 65), ("0,yes", 5), ("1,no", 20), ("1,yes", 10)],
    );
    let description = fit("tree", &[("cp", "1e-9")], &data).describe();
    assert_eq!(description.size, 1);
    assert!(description.remarks[0].contains("no split lowers the number of errors"));
}

#[test]
fn a_higher_cost_of_misses_makes_a_minority_of_positives_worth_a_leaf() {
    let data = spelt(
        "x,class",
        &[("0,no", 65), ("0,yes", 5), ("1,no", 20), ("1,yes", 10)],
    );
    assert_eq!(
        fit("tree", &[("miss-cost", "2.5")], &data)
            .predict(&data.columns, &[0, 99])
            .unwrap()
            .classes,
        [0, 1]
    );
}

#[test]
fn a_split_that_changes_no_prediction_is_kept_for_the_splits_below_it() {
    let data = spelt(
        "a,b,class",
        &[
            ("0,0,no", 40),
            ("0,1,yes", 10),
            ("1,0,yes", 20),
            ("1,1,no", 25),
        ],
    );
    assert_eq!(fit("tree", &[], &data).describe().size, 4);
}

#[test]
fn ten_thousand_levels_and_three_classes_are_learnt_whole_and_one_hot() {
    let level = |row: usize| {
        if row.is_multiple_of(2) {
            row / 2 % 10_000
        } else {
            0
        }
    };
    let columns = vec![
        (
            Role::Feature,
            Column::from_levels("word", (0..20_000).map(|row| format!("w{}", level(row)))),
        ),
        (
            Role::Label,
            Column::from_levels(
                "class",
                (0..20_000).map(|row| ["a", "b", "c"][level(row).min(2)]),
            ),
        ),
    ];
    let data = Dataset::new(columns, [20_000, 0, 0], None);
    let rows = data.labelled_rows(Split::Train);
    for features in [
        data.features(),
        Feature::one_hot(&data.features(), &data, &rows),
    ] {
        let model = LearnerSpec::defaults("tree")
            .unwrap()
            .build()
            .fit(task(&data, &rows), &features)
            .unwrap();
        assert_eq!(
            model.predict(&data.columns, &[1, 10]).unwrap().classes,
            [0, 2]
        );
    }
}

#[test]
fn cached_cuts_grow_the_trees_that_fresh_ones_grow() {
    let growth = Growth {
        cp: 0.001,
        miss_cost: 1.0,
        surrogates: 2,
    };
    for seed in 0..4 {
        let shape = Shape {
            rows: 600,
            widths: &[5000],
            numeric: 2,
            ..Shape::default()
        };
        let data = synthetic::table(seed, shape);
        let (rows, all) = (data.labelled_rows(Split::Train), data.features());
        let (cache, once) = (CutCache::new(&all[1..]), &Multiplicities::default());
        for left_out in 0..all.len() {
            let features = [&all[..left_out], &all[left_out + 1..]].concat();
            let [cached, fresh] = [Some(&cache), None].map(|cache| {
                let (splitter, items) = (
                    Binary::new(&data, &features, once, cache),
                    Weighted::rows(&data, &rows, once, 0),
                );
                grow(splitter, items, once, &data, &features, &[0, 1], growth).unwrap()
            });
            assert!(fresh.nodes.len() > 3);
            assert_eq!(cached, fresh);
            let native = |&feature: &Feature| Bound::native(feature, &data);
            let inputs = Vec::from_iter(features.iter().map(native));
            let walked = rows.iter().map(|&row| fresh.walk(&inputs, row).0.label);
            assert!(walked.eq(route::labels(&fresh, &data, &features, &rows)));
        }
    }
}

#[test]
fn no_cut_gains_more_than_its_bound() {
    for seed in 0..12 {
        let classes = 2 + seed as usize % 3;
        let shape = Shape {
            rows: 900,
            classes,
            widths: &[5000],
            numeric: 1,
            ..Shape::default()
        };
        let data = synthetic::table(seed, shape);
        let rows = Vec::from_iter((0..900).step_by(1 + 3 * seed as usize));
        let (labels, mut bound) = (data.classes_of(&rows), GainBound::default());
        let impurity = |side: &[(u32, u32)]| {
            let count = |class| side.iter().filter(|cell| cell.1 == class).count() as f64;
            let term = |class| grow::gini_term(side.len() as f64, count(class));
            (0..classes as u32).map(term).sum::<f64>()
        };
        for column in Feature::sources(&data.features(), &data) {
            let codes = rows.iter().map(|&row| column.code(row as usize));
            let mut cells = Vec::from_iter(codes.zip(labels.iter().copied()));
            cells.retain(|cell| cell.0 != MISSING);
            cells.sort_unstable();
            let gain = |at| impurity(&cells) - impurity(&cells[..at]) - impurity(&cells[at..]);
            let fewest = grow::MIN_BUCKET as usize;
            let cuts = fewest..=cells.len().saturating_sub(fewest);
            let best = cuts.map(gain).fold(0.0, f64::max);
            let each_once = Vec::from_iter(labels.iter().map(|&class| (class, 1)));
            assert!(best <= bound.of_classes(column, &rows, &each_once, classes));
            if classes == 2 {
                let items = Weighted::rows(&data, &rows, &Multiplicities::default(), 0);
                assert!(best <= bound.of_two_classes(column, &items));
            }
        }
    }
}
