use super::*;
use crate::random::Random;
use crate::table::RowWeights;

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
        RowWeights::default(),
    );
    assert_near(&scored, Metric::Mae, 1.0);
    assert_near(&scored, Metric::Rmse, (5.0f64 / 3.0).sqrt());
    assert_near(&scored, Metric::R2, 1.0 - 5.0 / 14.0);
    assert_near(
        &Scored::Numbers(vec![(0.1, 0.1); 3], RowWeights::default()),
        Metric::R2,
        1.0,
    );
    assert_near(
        &Scored::Numbers(vec![(0.1, 0.2); 3], RowWeights::default()),
        Metric::R2,
        0.0,
    );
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

#[test]
fn a_weighted_row_scores_as_its_copies_do_in_any_unit() {
    let mut random = Random::new(1, "weights", 0);
    let times = Vec::from_iter((0..60).map(|_| 1 + random.below(4)));
    let copies = Vec::from_iter((0..).zip(&times).flat_map(|(row, &times)| vec![row; times]));
    let rows =
        Vec::from_iter((0..60).map(|_| (random.below(2) as u32, random.below(9) as f64 / 8.0)));
    let numbers = Vec::from_iter((0..60).map(|_| (random.unit(), random.unit())));
    for plain in [
        binary(&rows),
        Scored::Numbers(numbers, RowWeights::default()),
    ] {
        let repeated = plain.take(&copies);
        for unit in [1.0, 0.37, 1534.2] {
            let mut weighted = plain.clone();
            let (Scored::Classes(ScoredClasses { weights, .. }) | Scored::Numbers(_, weights)) =
                &mut weighted;
            *weights = times.iter().map(|&times| unit * times as f64).collect();
            for ((metric, baseline), (_, expected)) in
                weighted.baselines().into_iter().zip(repeated.baselines())
            {
                assert!((baseline - expected).abs() < 1e-9, "{metric:?}");
                assert_near(&weighted, metric, repeated.value(metric).unwrap());
                let units = Vec::from_iter((0..60).map(|row| vec![row]));
                assert_near(
                    &weighted,
                    metric,
                    weighted.statistic(metric, &units).unwrap().estimate(),
                );
            }
            assert_eq!(weighted.beats_chance(), plain.beats_chance());
        }
    }
}

#[test]
fn rounded_sums_of_weights_leave_no_true_negative_where_there_is_none() {
    let Scored::Classes(mut all_called) = binary(&[(1, 0.9), (0, 0.8), (1, 0.7), (0, 0.6)]) else {
        unreachable!()
    };
    all_called.weights = [0.1, 0.7, 0.2, 0.3].into_iter().collect();
    let metrics = Scored::Classes(all_called).metrics();
    for name in ["tn", "specificity", "npv", "mcc"] {
        assert!(metrics.contains(&(name, 0.0)), "{metrics:?}");
    }
}

#[test]
fn a_standard_error_grows_with_uneven_weights_and_not_with_large_ones() {
    let values = [1.0, 4.0, 2.0, 7.0, 3.0, 7.0];
    let with = |weights: [f64; 6]| weighted_standard_error(&values, &weights.into_iter().collect());
    assert!((with([1000.0; 6]) - standard_error(&values)).abs() < 1e-12);
    assert!(with([9.0, 1.0, 1.0, 9.0, 1.0, 1.0]) > standard_error(&values));
}
