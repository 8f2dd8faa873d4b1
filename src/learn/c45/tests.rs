use super::prune::upper_limit;
use crate::learn::tests::fit;
use crate::table::synthetic::spelt;
use crate::table::{Column, Dataset};

fn tests_of(data: &Dataset) -> Vec<String> {
    fit("c45", &[], data)
        .describe()
        .nodes
        .into_iter()
        .filter_map(|node| node.test)
        .collect()
}

#[test]
fn the_upper_limit_solves_the_binomial_equation() {
    assert!((upper_limit(0.0, 6.0, 0.25) - (1.0 - libm::pow(0.25, 1.0 / 6.0))).abs() < 1e-12);
    let rate = upper_limit(1.0, 16.0, 0.25);
    assert!((libm::pow(1.0 - rate, 15.0) * (1.0 + 15.0 * rate) - 0.25).abs() < 1e-12);
    let halfway = rate.midpoint(upper_limit(0.0, 16.0, 0.25));
    assert!((upper_limit(0.5, 16.0, 0.25) - halfway).abs() < 1e-12);
    assert!((0.4..1.0).contains(&upper_limit(0.2, 0.5, 0.25)));
}

#[test]
fn a_level_gets_a_branch_and_a_number_gets_a_cut() {
    let rows = [
        ("sun,70,yes", 8),
        ("sun,90,no", 8),
        ("cloud,70,yes", 8),
        ("cloud,90,yes", 8),
        ("rain,70,no", 8),
        ("rain,90,no", 8),
    ];
    let expected = [
        "sky = cloud",
        "sky = rain",
        "sky = sun",
        "damp < 80",
        "damp >= 80",
    ];
    let mut data = spelt("sky,damp,class", &rows);
    data.columns[1] = Column::from_numbers(
        "damp",
        data.columns[1]
            .codes
            .iter()
            .map(|code| f64::from(50 + 20 * code)),
    );
    assert_eq!(tests_of(&data), expected);
}

#[test]
fn the_gain_ratio_prefers_few_branches_to_many() {
    let rows = [("a,x,yes", 5), ("b,x,yes", 5), ("c,y,no", 5), ("d,y,no", 5)];
    assert_eq!(
        tests_of(&spelt("many,few,class", &rows)),
        ["few = x", "few = y"]
    );
}

#[test]
fn a_split_that_saves_one_error_in_sixteen_is_pruned() {
    assert!(
        tests_of(&spelt(
            "vote,class",
            &[("n,yes", 6), ("y,yes", 9), ("u,no", 1)]
        ))
        .is_empty()
    );
}

#[test]
fn an_unseen_level_takes_the_score_of_the_node_where_it_stops() {
    let model = fit(
        "c45",
        &[],
        &spelt("x,class", &[("a,no", 20), ("b,yes", 10)]),
    );
    let predictions = model
        .predict(&[Column::from_levels("x", ["c", "b"])], &[0, 1])
        .unwrap();
    assert_eq!(
        (predictions.classes, predictions.scores),
        (vec![0, 1], vec![11.0 / 32.0, 11.0 / 12.0])
    );
    assert!(predictions.remarks[0].starts_with("1 rows"));
}
