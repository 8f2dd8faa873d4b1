//! Demšar's tests for several methods on several datasets, as scipy computes them.

use std::f64::consts::SQRT_2;

use super::distributions::{chi_squared_tail, normal_below, normal_density};
use super::{Metric, mean};

/// Up to so many datasets, Wilcoxon's p is exact: with any differences, and with no ties and no zeros.
const EXACT_WITH_TIES: usize = 13;
const EXACT_WITHOUT: usize = 50;
const RELATIVE_TOLERANCE: f64 = 1e-12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    pub statistic: f64,
    pub p: f64,
}

const ALL_TIED: Test = Test {
    statistic: 0.0,
    p: 1.0,
};

/// A number that is known only up to round-off, so that the order of a sum breaks no tie.
#[derive(Debug, Clone, Copy)]
pub struct Approximate {
    value: f64,
    tolerance: f64,
}

impl Approximate {
    /// A score of the metric with this name, with the sign under which lower is better.
    ///
    /// The round-off of a loss is relative, whatever its unit. Other scores may be small differences of terms near 1.
    pub fn loss(metric: &str, score: f64) -> Self {
        let (value, scale) = match Metric::find(metric).is_some_and(Metric::is_loss) {
            true => (score, score.abs()),
            false => (-score, score.abs().max(1.0)),
        };
        let tolerance = RELATIVE_TOLERANCE * scale.min(f64::MAX);
        Self { value, tolerance }
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            value: self.value - other.value,
            tolerance: self.tolerance.max(other.tolerance),
        }
    }

    fn abs(self) -> Self {
        Self {
            value: self.value.abs(),
            ..self
        }
    }

    fn is_zero(self) -> bool {
        self.value.abs() <= self.tolerance
    }

    fn ties_with(self, other: Self) -> bool {
        self.value == other.value || self.minus(other).is_zero()
    }
}

/// 1 for the lowest. Values that tie share the mean of their ranks.
pub fn shared_ranks(values: &[Approximate]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[a].value.total_cmp(&values[b].value));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a].ties_with(values[b])) {
        for &at in tied {
            ranks[at] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

/// The sum of t³ − t over the sizes t of the groups of equal ranks.
fn ties(ranks: &[f64]) -> f64 {
    let size = |rank: &f64| ranks.iter().filter(|&other| other == rank).count() as f64;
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

/// The two-sided signed-rank test, on one difference for each dataset.
pub fn wilcoxon(differences: &[Approximate]) -> Test {
    let moved = Vec::from_iter(
        differences
            .iter()
            .copied()
            .filter(|&difference| !difference.is_zero()),
    );
    if moved.is_empty() {
        return ALL_TIED;
    }
    let ranks = shared_ranks(&Vec::from_iter(
        moved.iter().map(|difference| difference.abs()),
    ));
    let signed = ranks.iter().zip(&moved);
    let above = signed.fold(0.0, |sum, (rank, &difference)| {
        sum + rank * f64::from(difference.value > 0.0)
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

/// The fewest datasets on which any of so many Wilcoxon tests can reach p < 0.05 after Holm's correction.
pub fn fewest_telling_datasets(tests: usize) -> usize {
    // Winning on all of N datasets has p = 2 / 2ᴺ, which Holm's correction multiplies by the tests.
    (40 * tests.max(1)).ilog2() as usize + 1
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

/// How far apart two mean ranks must be to differ at the 5% level, by Nemenyi's test.
pub fn critical_difference(methods: usize, datasets: usize) -> f64 {
    const STEP: f64 = 0.02;
    let methods = methods as f64;
    // The chance that the range of so many standard normals is at most `width`, summed over where their highest lies.
    let within = |width: f64| -> f64 {
        let term = |z: f64| {
            normal_density(z) * libm::pow(normal_below(z) - normal_below(z - width), methods - 1.0)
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

    fn losses(values: &[f64]) -> Vec<Approximate> {
        Vec::from_iter(values.iter().map(|&value| Approximate::loss("rmse", value)))
    }

    fn wilcoxon(differences: &[f64]) -> Test {
        super::wilcoxon(&losses(differences))
    }

    #[test]
    fn round_off_breaks_no_tie_and_small_units_make_none() {
        let accuracy = |errors: u32| Approximate::loss("accuracy", f64::from(30 - errors) / 30.0);
        let errors = [(1, 2), (4, 5), (7, 8), (3, 2), (0, 3), (0, 4), (0, 5)];
        let test = super::wilcoxon(&errors.map(|(a, b)| accuracy(a).minus(accuracy(b))));
        assert_eq!((test.statistic, test.p), (2.5, 5.0 / 64.0));
        for unit in [1e-20, 1.0, 1e20] {
            let errors = [0.1 * unit + 0.2 * unit, 0.3 * unit, 0.2 * unit];
            assert_eq!(shared_ranks(&losses(&errors)), [2.5, 2.5, 1.0]);
        }
        let correlations = [0.1 + 0.2 - 0.3, 0.0].map(|mcc| Approximate::loss("mcc", mcc));
        assert_eq!(shared_ranks(&correlations), [1.5, 1.5]);
    }

    #[test]
    fn more_tests_need_more_datasets() {
        assert_eq!([1, 5, 15].map(fewest_telling_datasets), [6, 8, 10]);
    }

    #[test]
    fn friedman_corrects_for_ties() {
        let ranks = [[1.0, 2.0, 3.0], [1.0, 2.0, 3.0], [5.0, 5.0, 9.0]]
            .map(|scores| shared_ranks(&losses(&scores)));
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
