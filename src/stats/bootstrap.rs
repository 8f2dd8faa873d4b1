//! Resampling of units, percentile intervals, and paired tests.

use rayon::prelude::*;

use crate::error::Result;
use crate::interrupt;
use crate::random::Random;

/// More sums than this, as a curve has, are quicker to fill in their own order than in that of the units.
const CACHED_SUMS: usize = 4096;

/// It is NaN for a draw in which the score is undefined.
pub type Score = dyn Fn(&[f64]) -> f64 + Send + Sync;

/// A score as a function of counts that add up over units.
pub struct Statistic {
    pub width: usize,
    /// For each unit, the places that it adds to, and how much.
    pub units: Vec<Vec<(u32, f64)>>,
    /// The stratum of each unit, from 0. Each keeps its share of the draws. Empty where there is one.
    pub strata: Vec<usize>,
    pub score: Box<Score>,
}

impl Statistic {
    pub fn estimate(&self) -> f64 {
        let terms = self.terms(0..self.units.len(), 1.0);
        (self.score)(&summed(
            vec![0.0; self.width],
            &terms,
            &vec![1; self.units.len()],
        ))
    }

    /// What some units add, times `sign`.
    fn terms(&self, units: impl Iterator<Item = usize>, sign: f64) -> Vec<Term> {
        let of_unit = |unit: usize| {
            self.units[unit].iter().map(move |&(place, amount)| Term {
                unit: unit as u32,
                place,
                amount: sign * amount,
            })
        };
        let mut terms = Vec::from_iter(units.flat_map(of_unit));
        // The sort is stable, so each sum keeps its order.
        if self.width > CACHED_SUMS {
            terms.sort_by_key(|term| term.place);
        }
        terms
    }

    fn counts_are_whole(&self) -> bool {
        let mut counts = self.units.iter().flatten();
        counts.all(|(_, amount)| amount.fract() == 0.0)
    }

    /// The units in which it differs from `first`, if correcting the first's sums is quicker and just as exact.
    fn few_changes_from(&self, first: &Self) -> Option<Vec<usize>> {
        let changed = (0..self.units.len()).filter(|&at| self.units[at] != first.units[at]);
        let changed = Vec::from_iter(changed);
        let is_exact =
            self.width == first.width && self.counts_are_whole() && first.counts_are_whole();
        (is_exact && 2 * changed.len() < self.units.len()).then_some(changed)
    }
}

/// What each draw of a unit adds to one place.
struct Term {
    unit: u32,
    place: u32,
    amount: f64,
}

fn summed(mut sums: Vec<f64>, terms: &[Term], draws: &[u32]) -> Vec<f64> {
    for term in terms {
        sums[term.place as usize] += term.amount * f64::from(draws[term.unit as usize]);
    }
    sums
}

/// The terms that give a statistic's sums, from zeros or from those of the first statistic.
struct Summation {
    corrects_first: bool,
    terms: Vec<Term>,
}

impl Summation {
    fn of(statistic: &Statistic, first: &Statistic) -> Self {
        let changed = statistic.few_changes_from(first);
        let terms = match &changed {
            Some(changed) => [(first, -1.0), (statistic, 1.0)]
                .into_iter()
                .flat_map(|(statistic, sign)| statistic.terms(changed.iter().copied(), sign))
                .collect(),
            None => statistic.terms(0..statistic.units.len(), 1.0),
        };
        Self {
            corrects_first: changed.is_some(),
            terms,
        }
    }
}

/// The units of each stratum, with how many of `size` draws it gets.
fn shares(statistic: &Statistic, size: usize) -> Vec<(Vec<usize>, usize)> {
    let (units, strata) = (statistic.units.len(), &statistic.strata);
    let mut members = vec![Vec::new(); strata.iter().max().map_or(1, |last| last + 1)];
    for unit in 0..units {
        members[strata.get(unit).copied().unwrap_or(0)].push(unit);
    }
    let mut before = 0;
    let share = |stratum: Vec<usize>| {
        let start = before * size / units;
        before += stratum.len();
        (stratum, before * size / units - start)
    };
    members.into_iter().map(share).collect()
}

/// For each statistic, its value in each of `reps` draws of `size` units. All see the same draws.
pub fn replicates(
    statistics: &[Statistic],
    reps: usize,
    size: usize,
    seed: u64,
) -> Result<Vec<Vec<f64>>> {
    let first = &statistics[0];
    let (units, shares) = (first.units.len(), shares(first, size));
    // Similar models agree on most rows, so an ablation of many features costs little more than one bootstrap.
    let summations = statistics[1..]
        .iter()
        .map(|other| Summation::of(other, first));
    let (summations, terms) = (Vec::from_iter(summations), first.terms(0..units, 1.0));
    let draw = |rep: usize| {
        interrupt::check()?;
        let mut random = Random::new(seed, "bootstrap", rep as u64);
        let mut weights = vec![0; units];
        for (members, draws) in &shares {
            let mut drawn = vec![0; members.len()];
            random.each_below(members.len(), *draws, |member| drawn[member] += 1);
            for (&unit, times) in members.iter().zip(drawn) {
                weights[unit] = times;
            }
        }
        let of_first = summed(vec![0.0; first.width], &terms, &weights);
        let value = |(statistic, summation): (&Statistic, &Summation)| {
            let start = match summation.corrects_first {
                true => of_first.clone(),
                false => vec![0.0; statistic.width],
            };
            (statistic.score)(&summed(start, &summation.terms, &weights))
        };
        let of_others = statistics[1..].iter().zip(&summations).map(value);
        Ok([(first.score)(&of_first)]
            .into_iter()
            .chain(of_others)
            .collect())
    };
    let by_rep: Vec<Vec<f64>> = (0..reps).into_par_iter().map(draw).collect::<Result<_>>()?;
    Ok((0..statistics.len())
        .map(|at| by_rep.iter().map(|values| values[at]).collect())
        .collect())
}

pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// An end is the most extreme replicate, so there were too few.
    pub at_extreme: bool,
}

/// The percentile interval as R's `boot.ci` computes it, from the replicates that have a score.
pub fn percentile_interval(replicates: &[f64], level: f64) -> Interval {
    let mut sorted = replicates.to_vec();
    sorted.retain(|value| !value.is_nan());
    if sorted.is_empty() {
        sorted.push(f64::NAN);
    }
    sorted.sort_by(f64::total_cmp);
    let count = sorted.len();
    let scale = count as f64 + 1.0;
    let quantile = |share: f64| {
        let position = scale * share;
        let below = position as usize;
        if below == 0 || below >= count {
            return sorted[below.clamp(1, count) - 1];
        }
        let [from, to] = [below, below + 1].map(|rank| normal_quantile(rank as f64 / scale));
        sorted[below - 1]
            + (sorted[below] - sorted[below - 1]) * (normal_quantile(share) - from) / (to - from)
    };
    let tail = (1.0 - level) / 2.0;
    Interval {
        low: quantile(tail),
        high: quantile((1.0 + level) / 2.0),
        at_extreme: scale * tail <= 1.0,
    }
}

/// By bisection, which is exact to rounding and is needed only a few times a run.
fn normal_quantile(share: f64) -> f64 {
    let (mut low, mut high) = (-10.0, 10.0);
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if libm::erfc(-middle / std::f64::consts::SQRT_2) / 2.0 < share {
            low = middle
        } else {
            high = middle
        }
    }
    (low + high) / 2.0
}

/// Whether one score differs from another by more than chance.
pub struct PairedTest {
    pub low: f64,
    pub high: f64,
    pub p: f64,
    /// Corrected over all the tests that were made together.
    pub p_holm: f64,
}

/// For each pair of places in `replicates`, a test of the second less the first.
pub fn paired_tests(
    replicates: &[impl AsRef<[f64]>],
    pairs: &[(usize, usize)],
    level: f64,
) -> Vec<PairedTest> {
    let test = |&(first, second): &(usize, usize)| {
        let drawn = replicates[second]
            .as_ref()
            .iter()
            .zip(replicates[first].as_ref());
        let mut differences = Vec::from_iter(drawn.map(|(second, first)| second - first));
        differences.retain(|difference| !difference.is_nan());
        (
            percentile_interval(&differences, level),
            p_value(&differences),
        )
    };
    let (intervals, p_values): (Vec<Interval>, Vec<f64>) = pairs.iter().map(test).unzip();
    let corrected = holm(&p_values);
    let combined = |at: usize| PairedTest {
        low: intervals[at].low,
        high: intervals[at].high,
        p: p_values[at],
        p_holm: corrected[at],
    };
    (0..pairs.len()).map(combined).collect()
}

/// Two-sided: twice the share of the differences on the rarer side of zero, counting one more so it is never 0.
fn p_value(differences: &[f64]) -> f64 {
    let at_most = differences
        .iter()
        .filter(|&&difference| difference <= 0.0)
        .count();
    let at_least = differences
        .iter()
        .filter(|&&difference| difference >= 0.0)
        .count();
    (2.0 * (at_most.min(at_least) + 1) as f64 / (differences.len() + 1) as f64).min(1.0)
}

/// Holm's step-down correction.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![0.0; p_values.len()];
    let mut floor: f64 = 0.0;
    for (rank, &at) in order.iter().enumerate() {
        floor = floor
            .max(p_values[at] * (p_values.len() - rank) as f64)
            .min(1.0);
        corrected[at] = floor;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stratum_keeps_its_share_of_the_draws() {
        let strata = vec![1, 0, 1, 1, 0, 1];
        let statistic = Statistic {
            width: 2,
            units: strata
                .iter()
                .map(|&stratum| vec![(stratum as u32, 1.0)])
                .collect(),
            strata,
            score: Box::new(|sums| sums[0]),
        };
        let statistics = [statistic];
        assert_eq!(replicates(&statistics, 20, 6, 1).unwrap(), [[2.0; 20]]);
        assert_eq!(replicates(&statistics, 20, 30, 1).unwrap(), [[10.0; 20]]);
    }

    #[test]
    fn the_interval_interpolates_on_the_normal_scale() {
        let interval = percentile_interval(&(1..=100).map(f64::from).collect::<Vec<_>>(), 0.95);
        assert!(
            (interval.low - 2.566901739).abs() < 1e-8
                && (interval.high - 98.433098261).abs() < 1e-8
        );
        let interval = percentile_interval(&(1..=999).map(f64::from).collect::<Vec<_>>(), 0.95);
        assert!(
            (interval.low - 25.0).abs() < 1e-9
                && (interval.high - 975.0).abs() < 1e-9
                && !interval.at_extreme
        );
        assert!(percentile_interval(&[0.5], 0.95).at_extreme);
    }

    #[test]
    fn a_statistic_has_the_same_replicates_beside_a_similar_one_as_alone() {
        let statistic = |seed, changed: usize| {
            let mut random = Random::new(seed, "units", 0);
            let unit = |at: usize| {
                let place = if at < changed {
                    random.below(3)
                } else {
                    at % 3
                };
                vec![(place as u32, (1 + at % 4) as f64)]
            };
            Statistic {
                width: 3,
                strata: Vec::new(),
                units: (0..60).map(unit).collect(),
                score: Box::new(|sums| sums[0] / (1.0 + sums[1]) - sums[2]),
            }
        };
        for changed in [0, 7, 25, 60] {
            let together =
                replicates(&[statistic(1, 5), statistic(2, changed)], 50, 60, 9).unwrap();
            let alone = (0..50).map(|rep| {
                let (mut random, mut weights) = (Random::new(9, "bootstrap", rep), [0; 60]);
                (0..60).for_each(|_| weights[random.below(60)] += 1);
                let own = statistic(2, changed);
                let mut sums = [0.0; 3];
                for (unit, weight) in own.units.iter().zip(weights) {
                    sums[unit[0].0 as usize] += unit[0].1 * f64::from(weight);
                }
                (own.score)(&sums)
            });
            assert_eq!(together[1], Vec::from_iter(alone));
        }
    }

    #[test]
    fn many_sums_are_added_up_in_the_order_of_the_units() {
        let (mut random, width) = (Random::new(1, "units", 0), 2 * CACHED_SUMS);
        let mut unit = |_| vec![(200 * random.below(40) as u32, random.unit())];
        let statistic = Statistic {
            width,
            strata: Vec::new(),
            units: (0..500).map(&mut unit).collect(),
            score: Box::new(|sums| sums[0] - sums[7000]),
        };
        let mut sums = vec![0.0; width];
        for &(place, amount) in statistic.units.iter().flatten() {
            sums[place as usize] += amount;
        }
        assert_eq!(statistic.estimate(), sums[0] - sums[7000]);
    }

    #[test]
    fn holm_multiplies_by_the_tests_left_and_never_decreases() {
        assert_eq!(holm(&[0.25, 0.0625, 0.1875]), [0.375, 0.1875, 0.375]);
    }

    #[test]
    fn equal_runs_have_a_p_value_of_one() {
        assert_eq!(p_value(&[0.0; 99]), 1.0);
        assert_eq!(p_value(&[0.1; 99]), 0.02);
    }
}
