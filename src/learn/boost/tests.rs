use super::*;
use crate::learn::tests::{fit, task};
use crate::table::synthetic::{self, Shape};
use crate::table::{Column, Dataset, Role, Split};

fn test_accuracy(model: &dyn Model, data: &Dataset) -> f64 {
    let rows = data.labelled_rows(Split::Test);
    let predicted = model.predict(&data.columns, &rows).unwrap().classes;
    predicted
        .iter()
        .zip(data.classes_of(&rows))
        .filter(|(a, b)| **a == *b)
        .count() as f64
        / rows.len() as f64
}

#[test]
fn an_interaction_of_levels_and_numbers_is_learnt_for_two_and_four_classes() {
    for classes in [2, 4] {
        let data = synthetic::table(
            1,
            Shape {
                rows: 1500,
                classes,
                missing: 0.0,
                noise: 0.0,
                ..Shape::default()
            },
        );
        assert!(
            test_accuracy(
                &*fit("boost", &[("trees", "60"), ("rate", "0.2")], &data),
                &data
            ) > 0.98
        );
    }
}

#[test]
fn a_missing_number_is_evidence_like_any_other() {
    let x = (0..400).map(|row| {
        if row % 4 == 0 {
            f64::NAN
        } else {
            f64::from(row % 300)
        }
    });
    let label = Column::from_levels(
        "class",
        (0..400).map(|row| if row % 4 == 0 { "gap" } else { "number" }),
    );
    let data = Dataset::new(
        vec![
            (Role::Feature, Column::from_numbers("x", x)),
            (Role::Label, label),
        ],
        [300, 0, 100],
        None,
    );
    assert_eq!(
        test_accuracy(&*fit("boost", &[("trees", "60")], &data), &data),
        1.0
    );
}

#[test]
fn a_column_of_too_many_levels_gets_a_remark() {
    let data = synthetic::table(
        5,
        Shape {
            rows: 2000,
            columns: 2,
            widths: &[1000],
            ..Shape::default()
        },
    );
    assert!(
        fit("boost", &[("trees", "2")], &data).describe().remarks[0]
            .contains("most frequent levels of 'x0'")
    );
}

#[test]
fn noise_stops_early_unless_patience_is_zero() {
    let data = synthetic::table(
        2,
        Shape {
            rows: 900,
            noise: 1.0,
            ..Shape::default()
        },
    );
    let rounds = |patience| {
        fit("boost", &[("trees", "90"), ("patience", patience)], &data)
            .describe()
            .summary["rounds"]
            .clone()
    };
    assert!(rounds("20").as_u64().unwrap() < 30);
    assert_eq!(rounds("0"), 90);
}

#[test]
fn favouring_f_accepts_a_value_that_is_positive_less_than_half_the_time() {
    let data = synthetic::spelt("x,class", &[("a,no", 600), ("b,no", 240), ("b,yes", 160)]);
    let answers = |favour| {
        fit("boost", &[("favour", favour)], &data)
            .predict(&data.columns, &[0, 700])
            .unwrap()
            .classes
    };
    assert_eq!([answers("f1"), answers("accuracy")], [[0, 1], [0, 0]]);
}

#[test]
fn large_histograms_are_the_same_on_any_number_of_threads() {
    let data = synthetic::table(
        3,
        Shape {
            rows: 20_000,
            columns: 40,
            ..Shape::default()
        },
    );
    let bytes = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            fit(
                "boost",
                &[("trees", "2"), ("column-share", "1"), ("patience", "0")],
                &data,
            )
            .to_bytes()
        })
    };
    assert!(bytes(1) == bytes(4));
}

/// The row with the highest `x` is right, unless it is below 2. No row tells by itself whether it is the highest.
#[test]
fn competing_rows_are_ranked_against_one_another_and_against_none() {
    const SIZE: usize = 4;
    let mut random = Random::new(4, "test", 0);
    let groups: Vec<Vec<usize>> = (0..1200)
        .map(|group| (0..SIZE).map(|_| random.below(2 + group % 7)).collect())
        .collect();
    let is_right = |group: &[usize], x: usize| x >= 2 && Some(&x) == group.iter().max();
    let labels = groups.iter().flat_map(|group| {
        group
            .iter()
            .map(|&x| if is_right(group, x) { "link" } else { "no" })
    });
    let columns = vec![
        (
            Role::Group,
            Column::from_numbers("anaphor", (0..1200 * SIZE).map(|row| (row / SIZE) as f64)),
        ),
        (
            Role::Feature,
            Column::from_numbers("x", groups.iter().flatten().map(|&x| x as f64)),
        ),
        (Role::Label, Column::from_levels("class", labels)),
    ];
    let data = Dataset::new(columns, [1000 * SIZE, 0, 200 * SIZE], Some("link".into()));
    let (train, test) = (
        data.labelled_rows(Split::Train),
        data.labelled_rows(Split::Test),
    );
    let boost = LearnerSpec::new("boost", &[("trees", "80"), ("rate", "0.3")])
        .unwrap()
        .build();
    let model = boost
        .fit(
            Task {
                competing: true,
                ..task(&data, &train)
            },
            &data.features(),
        )
        .unwrap();
    let scores = model.predict(&data.columns, &test).unwrap().scores;
    for (group, scores) in groups[1000..].iter().zip(scores.chunks(SIZE)) {
        let top = (0..SIZE)
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
            .unwrap();
        assert_eq!(scores[top] > 0.5, group.iter().any(|&x| x >= 2));
        assert!(scores[top] < 0.5 || is_right(group, group[top]));
    }
}

#[test]
fn panels_of_sparse_columns_grow_the_trees_of_dense_ones() {
    for classes in [2, 3, 0] {
        let dense = synthetic::table(
            5,
            Shape {
                rows: 5000,
                columns: 45,
                classes,
                ..Shape::default()
            },
        );
        let mut mixed = dense.clone().with_sparse_features();
        mixed.columns[7] = dense.columns[7].clone();
        let rows = Vec::from_iter(0..dense.len() as u32);
        let outcome = |data: &crate::table::Dataset| {
            let model = fit(
                "boost",
                &[("trees", "6"), ("column-share", "0.9"), ("patience", "0")],
                data,
            );
            (
                model.to_bytes(),
                model.predict(&data.columns, &rows).unwrap(),
            )
        };
        assert!(outcome(&mixed) == outcome(&dense));
    }
}
