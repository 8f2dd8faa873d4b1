//! Demšar's tests for several methods on several datasets, as scipy computes them.

use std::f64::consts::SQRT_2;

use super::mean;

/// Up to so many datasets, Wilcoxon's p is exact: with any differences, and with no ties and no zeros.
const EXACT_WITH_TIES: usize = 13;
const EXACT_WITHOUT: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    pub statistic: f64,
    pub p: f64,
}

const ALL_TIED: Test = Test {
    statistic: 0.0,
    p: 1.0,
};

/// Scores are compared to twelve decimals, so that the order of a sum breaks no tie.
pub fn rounded(score: f64) -> f64 {
    format!("{score:.12}").parse::<f64>().unwrap_or(score) + 0.0
}

/// 1 for the lowest. Equal values share the mean of their ranks.
pub fn shared_ranks(values: &[f64]) -> Vec<f64> {
    let count =
        |holds: &dyn Fn(f64) -> bool| values.iter().filter(|&&other| holds(other)).count() as f64;
    let rank =
        |&own: &f64| count(&|other| other < own) + (count(&|other| other == own) + 1.0) / 2.0;
    values.iter().map(rank).collect()
}

/// The sum of t³ − t over the sizes t of the groups of equal ranks.
fn ties(ranks: &[f64]) -> f64 {
    let size = |own: &f64| ranks.iter().filter(|&other| other == own).count() as f64;
    ranks.iter().map(size).map(|size| size * size - 1.0).sum()
}

/// Takes the methods' ranks on each dataset.
pub fn mean_ranks(ranks: &[Vec<f64>]) -> Vec<f64> {
    let of_method = |method: usize| mean(&Vec::from_iter(ranks.iter().map(|ranks| ranks[method])));
    (0..ranks.first().map_or(0, Vec::len))
        .map(of_method)
        .collect()
}

pub fn friedman(ranks: &[Vec<f64>]) -> Test {
    let means = mean_ranks(ranks);
    let (datasets, methods) = (ranks.len() as f64, means.len() as f64);
    let offsets = means.iter().map(|mean| mean - (methods + 1.0) / 2.0);
    let spread: f64 = offsets.map(|offset| offset * offset).sum();
    if spread == 0.0 {
        return ALL_TIED;
    }
    let tied: f64 = ranks.iter().map(|ranks| ties(ranks)).sum();
    let correction = 1.0 - tied / (datasets * methods * (methods * methods - 1.0));
    let statistic = 12.0 * datasets / (methods * (methods + 1.0)) * spread / correction;
    Test {
        statistic,
        p: chi_squared_tail(statistic, means.len() - 1),
    }
}

/// Each two degrees of freedom add one term.
fn chi_squared_tail(statistic: f64, freedom: usize) -> f64 {
    let half = statistic / 2.0;
    let first = if freedom % 2 == 1 {
        libm::erfc(half.sqrt())
    } else {
        0.0
    };
    let term = |power: f64| libm::exp(power * libm::log(half) - half - libm::lgamma(power + 1.0));
    let terms = (freedom % 2..freedom)
        .step_by(2)
        .map(|before| term(before as f64 / 2.0));
    (first + terms.sum::<f64>()).min(1.0)
}

/// The two-sided signed-rank test, on one difference for each dataset.
pub fn wilcoxon(differences: &[f64]) -> Test {
    let moved = Vec::from_iter(
        differences
            .iter()
            .copied()
            .filter(|&difference| difference != 0.0),
    );
    if moved.is_empty() {
        return ALL_TIED;
    }
    let ranks = shared_ranks(&Vec::from_iter(
        moved.iter().map(|difference| difference.abs()),
    ));
    let signed = ranks.iter().zip(&moved);
    let above = signed.fold(0.0, |sum, (rank, &difference)| {
        sum + rank * f64::from(difference > 0.0)
    });
    let count = moved.len() as f64;
    let (all, tied) = (count * (count + 1.0) / 2.0, ties(&ranks));
    let statistic = above.min(all - above);
    let is_plain = tied == 0.0 && moved.len() == differences.len();
    let p = if differences.len()
        <= if is_plain {
            EXACT_WITHOUT
        } else {
            EXACT_WITH_TIES
        } {
        2.0 * share_of_signings(&ranks, statistic)
    } else {
        let deviation = ((2.0 * all * (2.0 * count + 1.0) - tied / 2.0) / 24.0).sqrt();
        2.0 * normal_below((statistic - all / 2.0) / deviation)
    };
    Test {
        statistic,
        p: p.min(1.0),
    }
}

/// The share of the ways to sign the ranks in which the positive ones add up to at most `limit`.
fn share_of_signings(ranks: &[f64], limit: f64) -> f64 {
    // A shared rank may end in a half, so the sums are counted in halves.
    let mut shares = vec![0.0; (2.0 * limit) as usize + 1];
    shares[0] = 1.0;
    for halves in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..shares.len()).rev() {
            let with_it = sum.checked_sub(halves).map_or(0.0, |before| shares[before]);
            shares[sum] = (shares[sum] + with_it) / 2.0;
        }
    }
    shares.iter().sum()
}

fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

/// How far apart two mean ranks must be to differ at the 5% level, by Nemenyi's test.
pub fn critical_difference(methods: usize, datasets: usize) -> f64 {
    const STEP: f64 = 0.02;
    let methods = methods as f64;
    // The chance that the range of so many standard normals is at most `width`, summed over where their highest lies.
    let within = |width: f64| -> f64 {
        let density = |z: f64| libm::exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt();
        let term = |z: f64| {
            density(z) * libm::pow(normal_below(z) - normal_below(z - width), methods - 1.0)
        };
        methods
            * STEP
            * (-400..400)
                .map(|step| term(f64::from(step) * STEP))
                .sum::<f64>()
    };
    let (mut low, mut high) = (0.0, 12.0);
    while high - low > 1e-7 {
        let middle = (low + high) / 2.0;
        *if within(middle) < 0.95 {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    low / SQRT_2 * (methods * (methods + 1.0) / (6.0 * datasets as f64)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn friedman_corrects_for_ties() {
        let ranks =
            [[1.0, 2.0, 3.0], [1.0, 2.0, 3.0], [5.0, 5.0, 9.0]].map(|scores| shared_ranks(&scores));
        let Test { statistic, p } = friedman(&ranks);
        assert!(
            (statistic - 62.0 / 11.0).abs() < 1e-12 && (p - (-31.0f64 / 11.0).exp()).abs() < 1e-12
        );
        assert_eq!(friedman(&[vec![1.5, 1.5]]), ALL_TIED);
        assert!((chi_squared_tail(7.814_727_903, 3) - 0.05).abs() < 1e-9);
    }

    #[test]
    fn wilcoxon_counts_the_signings_of_few_datasets_and_approximates_for_many() {
        assert_eq!(
            wilcoxon(&[1.0, 2.0, 3.0, 4.0, 5.0, 0.0]),
            Test {
                statistic: 0.0,
                p: 2.0 / 32.0
            }
        );
        assert_eq!(
            wilcoxon(&[1.0, -1.0, 3.0]),
            Test {
                statistic: 1.5,
                p: 0.75
            }
        );
        assert_eq!(wilcoxon(&[0.0; 4]), ALL_TIED);
        // Sixteen equal differences are four standard deviations from none.
        assert!((wilcoxon(&[1.0; 16]).p - 2.0 * normal_below(-4.0)).abs() < 1e-15);
    }

    #[test]
    fn the_critical_difference_has_the_tabulated_factors() {
        for (methods, factor) in [(2, 1.960), (4, 2.569), (10, 3.164)] {
            let scale = ((methods * (methods + 1)) as f64 / 60.0).sqrt();
            assert!((critical_difference(methods, 10) / scale - factor).abs() < 6e-4);
        }
    }
}
