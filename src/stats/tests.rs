use super::*;
use crate::random::Random;

fn binary(rows: &[(u32, f64)]) -> Scored {
    Scored::Classes(ScoredClasses {
        classes: 2,
        positive: Some(1),
        gold: rows.iter().map(|row| row.0).collect(),
        predicted: rows.iter().map(|row| u32::from(row.1 > 0.5)).collect(),
        scores: rows.iter().map(|row| row.1).collect(),
        ..ScoredClasses::default()
    })
}

fn assert_near(scored: &Scored, metric: Metric, expected: f64) {
    let value = scored.value(metric).unwrap();
    assert!((value - expected).abs() < 1e-9, "{metric:?} is {value}");
}

#[test]
fn scores_of_two_classes_follow_their_definitions() {
    let scored = binary(&[(1, 0.9), (0, 0.6), (1, 0.6), (1, 0.4), (0, 0.2)]);
    assert_near(&scored, Metric::Auc, 4.5 / 6.0);
    assert_near(&scored, Metric::PrAuc, (1.0 + 2.0 / 3.0 + 0.75) / 3.0);
    assert_near(&scored, Metric::BalancedAccuracy, (2.0 / 3.0 + 0.5) / 2.0);
    assert_near(&scored, Metric::Mcc, 1.0 / 6.0);
    assert_near(&scored, Metric::Brier, 0.93 / 5.0);
    let likelihood: f64 = 0.9 * 0.4 * 0.6 * 0.4 * 0.8;
    assert_near(&scored, Metric::LogLoss, -likelihood.ln() / 5.0);
}

#[test]
fn the_area_is_the_share_of_pairs_in_the_right_order() {
    for seed in 0..20 {
        let mut random = Random::new(seed, "pairs", 0);
        let row = |at: u32| (at % 2, random.below(6) as f64 - 2.0);
        let rows = Vec::from_iter((0..41).map(row));
        let of_class = |class| rows.iter().filter(move |row| row.0 == class);
        let mut wins = Vec::new();
        for (_, positive_score) in of_class(1) {
            let won = |(_, other): &(u32, f64)| {
                f64::from(positive_score > other) + f64::from(positive_score == other) / 2.0
            };
            wins.extend(of_class(0).map(won));
        }
        assert_near(&binary(&rows), Metric::Auc, mean(&wins));
    }
}

#[test]
fn areas_are_means_of_folds_that_have_both_classes() {
    let folds = [binary(&[(1, 0.2), (0, 0.1)]), binary(&[(1, 0.9), (0, 0.8)])];
    assert_near(&Scored::pooled(&folds), Metric::Auc, 1.0);
    assert_near(&Scored::pooled(&folds), Metric::PrAuc, 1.0);
}

#[test]
fn leave_one_out_has_no_auc_even_if_one_fold_has_a_pair() {
    let mut folds =
        Vec::from_iter((0..10).map(|row| binary(&[(row % 2, 0.55 - 0.1 * f64::from(row % 2))])));
    folds.push(binary(&[(1, 0.5), (0, 0.4)]));
    for folds in [&folds[..10], &folds] {
        let pooled = Scored::pooled(folds);
        assert_eq!(pooled.value(Metric::Auc), None);
        assert!(pooled.why_undefined(Metric::Auc).contains("folds"));
    }
}

#[test]
fn the_rows_of_a_fold_without_positives_count_against_precision() {
    let folds = [binary(&[(1, 0.5), (0, 0.5)]), binary(&[(0, 0.5), (0, 0.5)])];
    assert_near(&Scored::pooled(&folds), Metric::PrAuc, 0.25);
    assert_near(&Scored::pooled(&folds), Metric::Auc, 0.5);
}

#[test]
fn a_class_that_some_folds_lack_counts_as_much_as_any() {
    // Classes 0 and 1 are told perfectly, and class 2 not at all.
    let gold = vec![0, 1, 2, 0, 1];
    let probabilities = |&class: &u32| {
        [
            0.5 * f64::from(class == 0),
            0.5 * f64::from(class == 1),
            0.25,
        ]
    };
    let scored = Scored::Classes(ScoredClasses {
        classes: 3,
        probabilities: Probabilities {
            width: 3,
            cells: gold.iter().flat_map(probabilities).collect(),
        },
        predicted: gold.clone(),
        gold,
        folds: vec![0, 0, 0, 1, 1],
        ..ScoredClasses::default()
    });
    assert_near(&scored, Metric::Auc, 2.5 / 3.0);
    assert_near(&scored, Metric::PrAuc, 2.2 / 3.0);
}

#[test]
fn an_undefined_metric_has_a_reason_and_no_value() {
    let one_class = binary(&[(1, 0.2), (1, 3.0)]);
    for (metric, cause) in [
        (Metric::Auc, "two classes"),
        (Metric::Brier, "0 to 1"),
        (Metric::R2, "regression"),
    ] {
        assert_eq!(one_class.value(metric), None);
        assert!(one_class.why_undefined(metric).contains(cause));
    }
}

#[test]
fn many_classes_are_scored_by_all_their_probabilities() {
    let scored = Scored::Classes(ScoredClasses {
        classes: 3,
        gold: vec![0, 2],
        predicted: vec![0, 0],
        probabilities: Probabilities {
            width: 3,
            cells: vec![0.5, 0.25, 0.25, 0.75, 0.0, 0.25],
        },
        ..ScoredClasses::default()
    });
    assert_near(&scored, Metric::Brier, (0.375 + 1.125) / 2.0);
    assert_near(&scored, Metric::Auc, (0.0 + 0.5) / 2.0);
}

#[test]
fn errors_of_numbers_keep_their_digits_far_from_zero() {
    let pairs = [(1.0, 2.0), (2.0, 2.0), (6.0, 4.0)];
    let scored = Scored::Numbers(
        pairs
            .map(|(gold, predicted)| (gold + 1e12, predicted + 1e12))
            .to_vec(),
    );
    assert_near(&scored, Metric::Mae, 1.0);
    assert_near(&scored, Metric::Rmse, (5.0f64 / 3.0).sqrt());
    assert_near(&scored, Metric::R2, 1.0 - 5.0 / 14.0);
    assert_near(&Scored::Numbers(vec![(0.1, 0.1); 3]), Metric::R2, 1.0);
    assert_near(&Scored::Numbers(vec![(0.1, 0.2); 3]), Metric::R2, 0.0);
}

#[test]
fn a_statistic_over_units_has_the_metric_as_its_estimate() {
    let scored = binary(&[(1, 0.9), (0, 0.6), (1, 0.6), (1, 0.4), (0, 0.2)]);
    for metric in Metric::ALL {
        let statistic = scored.statistic(metric, &[vec![0, 3], vec![1], vec![2, 4]]);
        match statistic {
            Some(statistic) => assert_near(&scored, metric, statistic.estimate()),
            None => assert!(metric.is_for_regression()),
        }
    }
}
