//! Tables whose truth is known. `benches/discover.py` has the larger simulations.

use super::conditional::Effect;
use super::*;
use crate::random::Random;
use crate::stats::distributions::normal_quantile;
use crate::table::Column;
use crate::table::Role;

type Numbers = Vec<f64>;

fn normals(random: &mut Random, rows: usize) -> Numbers {
    (0..rows)
        .map(|_| normal_quantile(random.unit().max(1e-9)))
        .collect()
}

/// Each column has the correlation `r` with the one before.
fn chain(random: &mut Random, rows: usize, width: usize, r: f64) -> Vec<Numbers> {
    let mut columns = vec![normals(random, rows)];
    for at in 1..width {
        let fresh = normals(random, rows);
        columns.push(Vec::from_iter((0..rows).map(|row| {
            r * columns[at - 1][row] + (1.0 - r * r).sqrt() * fresh[row]
        })));
    }
    columns
}

fn table(
    features: &[Numbers],
    label: impl Fn(usize) -> f64,
    others: Vec<(Role, Numbers)>,
) -> Dataset {
    let rows = features[0].len();
    let features = features
        .iter()
        .map(|numbers| (Role::Feature, numbers.clone()));
    let all = features
        .chain([(Role::Label, (0..rows).map(label).collect())])
        .chain(others);
    let column = |(at, (role, numbers))| (role, Column::from_numbers(&format!("x{at}"), numbers));
    Dataset::new(all.enumerate().map(column).collect(), [rows, 0, 0], None)
}

fn findings(data: &Dataset) -> Result<Vec<Finding>> {
    discover(
        data,
        &Vec::from_iter(0..data.len() as u32),
        &data.features(),
        &|_, _| (),
    )
}

/// The columns of each discovered cluster with its effect, in column order.
fn found(data: &Dataset, fdr: f64) -> Vec<(Vec<usize>, Effect)> {
    let described = |finding: &Finding| {
        let mut columns = Vec::from_iter(finding.features.iter().map(|feature| feature.column));
        columns.sort_unstable();
        (columns, finding.verdict.unwrap().effect)
    };
    let findings = findings(data).unwrap();
    let mut found = Vec::from_iter(
        findings
            .iter()
            .filter(|finding| finding.is_discovered(fdr))
            .map(described),
    );
    found.sort_by_key(|(columns, _)| columns[0]);
    found
}

/// The mean false discovery proportion and power at a rate of 0.1.
fn simulated(tables: u64, truth: &[usize], draw: impl Fn(&mut Random) -> Dataset) -> (f64, f64) {
    let (mut errors, mut power) = (0.0, 0.0);
    for index in 0..tables {
        let found = found(&draw(&mut Random::new(1, "discover", index)), 0.1);
        let right = found
            .iter()
            .filter(|(columns, _)| truth.contains(&columns[0]))
            .count();
        errors += (found.len() - right) as f64 / found.len().max(1) as f64;
        power += right as f64 / truth.len().max(1) as f64;
    }
    (errors / tables as f64, power / tables as f64)
}

#[test]
fn each_shape_is_found_and_named_and_near_duplicates_are_one_cluster() {
    let random = &mut Random::new(1, "shapes", 0);
    let mut x = chain(random, 600, 12, 0.4);
    let noise = normals(random, 600);
    x[11] = Vec::from_iter((0..600).map(|row| (-x[0][row] + 0.1 * x[11][row]).exp()));
    let label = |row: usize| {
        x[0][row] - x[2][row] + x[4][row].abs() + x[6][row] * x[8][row] + 0.5 * noise[row]
    };
    let found = found(&table(&x, label, Vec::new()), 0.001);
    assert_eq!(found[0].0, [0, 11]);
    let rest = [
        (2, Effect::Down),
        (4, Effect::Curve),
        (6, Effect::Interaction),
        (8, Effect::Interaction),
    ];
    assert_eq!(
        found[1..],
        rest.map(|(column, effect)| (vec![column], effect))
    );
}

#[test]
fn correlated_neighbours_are_no_discoveries() {
    let (errors, power) = simulated(20, &[3, 10, 16], |random| {
        let (x, noise) = (chain(random, 200, 20, 0.7), normals(random, 200));
        table(
            &x,
            |row| 0.5 * (x[3][row] - x[10][row] + x[16][row]) + noise[row],
            Vec::new(),
        )
    });
    assert!(errors < 0.15 && power > 0.85, "{errors} {power}");
}

#[test]
fn a_noisy_total_of_the_true_features_is_no_discovery() {
    let (_, power) = simulated(20, &[6], |random| {
        let (mut x, noise) = (chain(random, 200, 10, 0.0), normals(random, 200));
        let total = Vec::from_iter((0..200).map(|row| (0..6).map(|at| x[at][row]).sum::<f64>()));
        x[6] = Vec::from_iter((0..200).map(|row| total[row] + x[6][row]));
        table(&x, |row| 0.2 * total[row] + noise[row], Vec::new())
    });
    assert!(power <= 0.25, "{power}");
}

#[test]
fn what_is_fixed_for_a_subject_counts_once() {
    let (errors, power) = simulated(20, &[10], |random| {
        let subjects = chain(random, 40, 11, 0.0);
        let mut x = Vec::from_iter(
            subjects
                .iter()
                .map(|column| Vec::from_iter((0..320).map(|row| column[row / 8]))),
        );
        let level = std::mem::replace(&mut x[10], normals(random, 320));
        let noise = normals(random, 320);
        let groups = (
            Role::Group,
            (0..320).map(|row| f64::from(row / 8)).collect(),
        );
        table(
            &x,
            |row| 2.0 * level[row] + 0.4 * x[10][row] + noise[row],
            vec![groups],
        )
    });
    assert!(errors < 0.15 && power > 0.9, "{errors} {power}");
}

#[test]
fn random_walks_do_not_explain_one_another() {
    let (errors, power) = simulated(20, &[0], |random| {
        let walk = |steps: &Numbers| {
            Vec::from_iter(steps.iter().scan(0.0, |sum, step| {
                Some(*sum + step).inspect(|next| *sum = *next)
            }))
        };
        let mut x = Vec::from_iter(chain(random, 400, 9, 0.0).iter().map(walk));
        let drift = std::mem::replace(&mut x[0], normals(random, 400));
        let time = (Role::Time, (0..400).map(f64::from).collect());
        table(&x, |row| drift[row] + x[0][row], vec![time])
    });
    assert!(errors < 0.15 && power > 0.9, "{errors} {power}");
}

#[test]
fn weights_undo_a_biased_sample() {
    // Rows where the label agrees with x1 are drawn five times as often.
    let draw = |is_weighted: bool| {
        let random = &mut Random::new(1, "survey", 0);
        let all = chain(random, 2000, 5, 0.0);
        let label = |row: usize| 0.5 * all[0][row] + all[4][row];
        let weight = |row: usize| {
            if label(row) * all[1][row] > 0.0 {
                1.0
            } else {
                5.0
            }
        };
        let rows = Vec::from_iter((0..2000).filter(|&row| random.unit() * weight(row) < 1.0));
        let x = Vec::from_iter(
            all[..4]
                .iter()
                .map(|column| Vec::from_iter(rows.iter().map(|&row| column[row]))),
        );
        let weights =
            is_weighted.then(|| (Role::Weight, rows.iter().map(|&row| weight(row)).collect()));
        let found = found(
            &table(&x, |at| label(rows[at]), Vec::from_iter(weights)),
            0.01,
        );
        Vec::from_iter(found.into_iter().flat_map(|(columns, _)| columns))
    };
    assert_eq!((draw(false), draw(true)), (vec![0, 1], vec![0]));
}

#[test]
fn a_wide_table_needs_no_full_matrix_of_products() {
    let random = &mut Random::new(1, "wide", 0);
    let (x, noise) = (chain(random, 80, 700, 0.5), normals(random, 80));
    let data = table(
        &x,
        |row| x[100][row] - x[600][row] + 0.5 * noise[row],
        Vec::new(),
    );
    assert_eq!(
        found(&data, 0.01),
        [(vec![100], Effect::Up), (vec![600], Effect::Down)]
    );
}

#[test]
fn constants_and_exact_functions_have_no_test_and_a_copy_of_the_label_leaves_nothing() {
    let random = &mut Random::new(1, "exact", 0);
    let mut x = chain(random, 90, 8, 0.0);
    for (level, column) in x.iter_mut().enumerate().take(3) {
        *column = (0..90).map(|row| f64::from(row % 3 == level)).collect();
    }
    x[3] = vec![7.0; 90];
    let data = table(&x, |row| x[4][row], Vec::new());
    let all = findings(&data).unwrap();
    let untested = all.iter().filter(|finding| finding.verdict.is_none());
    assert_eq!(
        Vec::from_iter(untested.map(|finding| finding.features[0].column)),
        [0, 1, 2, 3]
    );
    assert_eq!(found(&data, 0.5), [(vec![4], Effect::Up)]);
}

#[test]
fn too_little_evidence_is_refused() {
    let x = chain(&mut Random::new(1, "few", 0), 40, 3, 0.0);
    let refusal = |label: &dyn Fn(usize) -> f64, other: Option<(Role, u32)>| {
        let other =
            other.map(|(role, size)| (role, (0..40).map(|row| f64::from(row / size)).collect()));
        findings(&table(&x, label, Vec::from_iter(other)))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&|row| f64::from(row == 0), None).contains("one value in all but a few"));
    assert!(refusal(&|row| x[0][row], Some((Role::Group, 4))).contains("only 10 values of 'x4'"));
    assert!(refusal(&|row| x[0][row], Some((Role::Time, 1))).contains("--time none"));
    assert!(bends_within_limits(20_000, 50_000).is_err());
}

#[test]
fn series_that_no_group_names_are_found_whether_few_or_many() {
    for (shops, days) in [(4, 80), (20, 16)] {
        let (errors, power) = simulated(10, &[0], |random| {
            let mut x = chain(random, shops * days, 8, 0.0);
            for walk in &mut x {
                (shops..walk.len()).for_each(|row| walk[row] += walk[row - shops]);
            }
            let drift = std::mem::replace(&mut x[0], normals(random, shops * days));
            x.push((0..drift.len()).map(|row| (row % shops) as f64).collect());
            let time = (0..drift.len()).map(|row| (row / shops) as f64).collect();
            table(&x, |row| drift[row] + x[0][row], vec![(Role::Time, time)])
        });
        assert!(errors <= 0.2 && power > 0.85, "{shops}: {errors} {power}");
    }
}

#[test]
fn a_shared_weekly_cycle_is_no_effect_but_the_weekend_itself_is() {
    let random = &mut Random::new(1, "week", 0);
    let (mut x, weekend) = (chain(random, 280, 6, 0.0), |day: usize| {
        f64::from(day % 7 > 4)
    });
    for column in &mut x {
        (0..280).for_each(|day| column[day] += 1.5 * weekend(day));
    }
    let label = x.pop().unwrap();
    let found = |x: &[Numbers]| {
        found(
            &table(
                x,
                |day| label[day],
                vec![(Role::Time, (0..280).map(f64::from).collect())],
            ),
            0.05,
        )
    };
    assert_eq!(found(&x), []);
    x.push((0..280).map(weekend).collect());
    assert_eq!(found(&x), [(vec![5], Effect::Up)]);
}

#[test]
fn the_weights_of_a_case_control_sample_cost_nothing() {
    let mut x = chain(&mut Random::new(1, "cases", 0), 200, 5, 0.0);
    (0..100).for_each(|case| x[2][case] += 1.0);
    let weights = (0..200)
        .map(|row| if row < 100 { 1.0 } else { 200.0 })
        .collect();
    let mut data = table(&x, |_| 0.0, vec![(Role::Weight, weights)]);
    data.columns[5] = Column::from_levels("case", (0..200).map(|row| (row < 100).to_string()));
    data.positive = Some("true".to_string());
    assert_eq!(found(&data, 0.01), [(vec![2], Effect::Up)]);
}

#[test]
fn a_total_and_its_parts_have_no_test_and_a_shared_gap_is_told_of() {
    let random = &mut Random::new(1, "masked", 0);
    let (mut x, noise) = (chain(random, 600, 6, 0.0), normals(random, 600));
    x[2] = (0..600).map(|row| x[0][row] + x[1][row]).collect();
    for row in (0..600).step_by(3) {
        (x[3][row], x[4][row]) = (f64::NAN, f64::NAN);
    }
    let label = |row: usize| x[0][row] + f64::from(row.is_multiple_of(3)) + noise[row];
    let mut all = findings(&table(&x, label, Vec::new())).unwrap();
    all.sort_by_key(|finding| finding.features[0]);
    let masks = Vec::from_iter(
        all.iter()
            .map(|finding| finding.verdict.map(|verdict| verdict.is_masked)),
    );
    assert_eq!((&masks[..3], masks[5]), (&[None; 3][..], Some(false)));
    assert!(masks[3..5].contains(&Some(true)));
}
