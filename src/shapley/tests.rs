use super::background::Sample;
use super::effects::{Direction, importances};
use super::*;
use crate::stats::mean;
use crate::table::Cell;

type Function = fn(&[f64]) -> f64;

fn uniform_columns(count: usize, rows: usize) -> Vec<Column> {
    let mut random = Random::new(1, "columns", 0);
    let column = |at: usize| {
        let numbers = (0..rows).map(|_| 2.0 * random.unit() - 1.0);
        // The last has few values, so that rows often agree in it.
        let rounded = |number: f64| {
            if at + 1 == count {
                number.round()
            } else {
                number
            }
        };
        Column::from_numbers(&format!("x{at}"), numbers.map(rounded))
    };
    (0..count).map(column).collect()
}

fn numbers(columns: &[Column], row: usize) -> Vec<f64> {
    let number = |column: &Column| match column.cell(row) {
        Cell::Number(number) => number,
        _ => f64::NAN,
    };
    columns.iter().map(number).collect()
}

fn predictor(function: Function) -> impl Fn(&[Column], &[u32]) -> Result<Vec<f64>> {
    move |columns, rows| {
        Ok(rows
            .iter()
            .map(|&row| function(&numbers(columns, row as usize)))
            .collect())
    }
}

fn singles(count: usize) -> Vec<Player> {
    (0..count).map(|column| vec![column]).collect()
}

/// Of the last row, against the others.
fn estimated(
    function: Function,
    columns: &[Column],
    shares: &[f64],
    permutations: usize,
) -> Vec<f64> {
    let predict = predictor(function);
    let explainer = Explainer::new(&predict, columns.to_vec(), shares, 1).unwrap();
    let random = |_| Random::new(1, "test", 0);
    explainer
        .values(&singles(columns.len()), permutations, random, drop)
        .unwrap()
}

/// The same by the definition.
fn enumerated(function: Function, columns: &[Column], shares: &[f64]) -> Vec<f64> {
    let (count, row) = (columns.len(), numbers(columns, shares.len()));
    let worth = |members: usize| {
        let against = |(other, share): (usize, &f64)| {
            let mut hybrid = numbers(columns, other);
            (0..count)
                .filter(|at| members >> at & 1 == 1)
                .for_each(|at| hybrid[at] = row[at]);
            share * function(&hybrid)
        };
        shares.iter().enumerate().map(against).sum::<f64>()
    };
    let worths = Vec::from_iter((0..1 << count).map(worth));
    let factorial = |number: usize| (1..=number).product::<usize>() as f64;
    let value = |player: usize| {
        let gain = |others: usize| {
            let size = others.count_ones() as usize;
            factorial(size) * factorial(count - size - 1) / factorial(count)
                * (worths[others | 1 << player] - worths[others])
        };
        (0..1 << count)
            .filter(|others| others >> player & 1 == 0)
            .map(gain)
            .sum()
    };
    [worths[0]]
        .into_iter()
        .chain((0..count).map(value))
        .collect()
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f64::max)
}

fn tangled(x: &[f64]) -> f64 {
    libm::tanh(x.iter().sum()) + x[0] * x[1] * x[2] + x[x.len() - 1].max(x[0])
}

#[test]
fn few_features_get_their_exact_values() {
    let shares = [0.1, 0.2, 0.3, 0.4];
    for (count, permutations) in [(3, 1), (5, 1), (8, 8)] {
        let columns = uniform_columns(count, 5);
        let values = estimated(tangled, &columns, &shares, permutations);
        assert!(largest_gap(&values, &enumerated(tangled, &columns, &shares)) < 1e-12);
    }
}

#[test]
fn one_permutation_is_exact_for_interactions_of_two() {
    let pairs: Function = |x| x.windows(2).map(|pair| pair[0].max(pair[1])).sum();
    let (columns, shares) = (uniform_columns(9, 3), [0.5; 2]);
    let values = estimated(pairs, &columns, &shares, 1);
    assert!(largest_gap(&values, &enumerated(pairs, &columns, &shares)) < 1e-12);
}

#[test]
fn sampled_values_add_up_and_approach_the_exact_ones() {
    let (columns, shares) = (uniform_columns(11, 51), [0.02; 50]);
    let exact = enumerated(tangled, &columns, &shares);
    let [rough, fine] = [1, 25].map(|count| estimated(tangled, &columns, &shares, count));
    assert!((rough.iter().sum::<f64>() - tangled(&numbers(&columns, 50))).abs() < 1e-12);
    let [rough, fine] = [rough, fine].map(|values| largest_gap(&values, &exact));
    assert!(
        rough < 0.06 && 0.0 < fine && fine < rough / 2.0,
        "{rough} {fine}"
    );
}

#[test]
fn a_few_strong_columns_are_found_among_many() {
    let predict =
        predictor(|x| x[3] - x[250] * x[499] + x[77].abs() + 0.001 * x.iter().sum::<f64>());
    let explainer = Explainer::new(&predict, uniform_columns(600, 20), &[0.1; 10], 10).unwrap();
    assert_eq!(explainer.most_influential(4).unwrap(), [3, 77, 250, 499]);
}

#[test]
fn the_background_has_the_weighted_means_of_the_training_rows() {
    let (columns, rows) = (uniform_columns(6, 3000), Vec::from_iter(0..3000));
    let weight = |&row: &u32| {
        if numbers(&columns, row as usize)[0] > 0.0 {
            3.0
        } else {
            1.0
        }
    };
    let weights = Vec::from_iter(rows.iter().map(weight));
    let candidates = Sample::drawn(&rows, Some(weights), 2000, &mut Random::new(1, "test", 0));
    let predictions = predictor(tangled)(&columns, &candidates.rows).unwrap();
    let chosen = candidates
        .thinned(&Vec::from_iter(&columns), &predictions, 100)
        .rows;
    let mean_of = |at| {
        mean(&Vec::from_iter(
            chosen
                .iter()
                .map(|&row| numbers(&columns, row as usize)[at]),
        ))
    };
    // The means of a plain sample have a standard error of 0.06.
    let means = Vec::from_iter((0..6).map(mean_of));
    assert!(
        largest_gap(&means, &[0.25, 0.0, 0.0, 0.0, 0.0, 0.0]) < 0.04,
        "{means:?}"
    );
}

#[test]
fn a_direction_is_named_only_where_the_feature_itself_has_one() {
    let columns = uniform_columns(3, 200);
    let direction = |function: Function| {
        let values = predictor(function)(&columns, &Vec::from_iter(0..200)).unwrap();
        Direction::of(&columns[0], &values, &[1.0; 200]).name()
    };
    assert_eq!(direction(|x| x[0] * (2.0 + x[1])), "up");
    assert_eq!(direction(|x| -f64::from(x[0] > 0.8)), "down");
    for mixed in [|x| x[0] * x[0], |x| x[0] * x[1], |_| 0.0] as [Function; 3] {
        assert_eq!(direction(mixed), "mixed");
    }
    let of_levels = |levels: [&str; 3]| {
        Direction::of(
            &Column::from_levels("x", levels),
            &[0.0, 1.0, 1.0],
            &[1.0; 3],
        )
        .name()
    };
    assert_eq!(
        [["no", "yes", "yes"], ["a", "b", "c"]].map(of_levels),
        ["up", "mixed"]
    );
}

#[test]
fn an_importance_is_weighted_and_its_interval_draws_whole_units() {
    let sizes = [Vec::from_iter((0..100).map(|row| f64::from(row / 10)))];
    let weights = Vec::from_iter((0..100).map(|row| if row < 10 { 0.0 } else { 2.0 }));
    let width = |size: usize| {
        let units = Vec::from_iter(Vec::from_iter(0..100).chunks(size).map(<[u32]>::to_vec));
        let importance = importances(&sizes, &weights, &units, 1).remove(0);
        assert_eq!(importance.mean, 5.0);
        importance.interval.map(|(low, high)| high - low)
    };
    assert!(width(10).unwrap() > 2.5 * width(1).unwrap());
    assert_eq!(width(100), None);
}
