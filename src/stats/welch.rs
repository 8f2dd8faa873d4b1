//! t intervals and tests, for a score whose variance rests on few units or seeds. A percentile interval is too narrow there.

use super::distributions::{f_tail, t_critical};
use super::{deviation, standard_error};

/// A value with its estimated variance. Both it and the degrees of freedom are NaN where there is no way to tell.
#[derive(Debug, Clone, Copy)]
pub struct Measured {
    pub value: f64,
    variance: f64,
    freedom: f64,
}

impl Measured {
    /// From the bootstrap's `replicates` of so many `units`. Those that have no score are left out.
    pub fn resampled(value: f64, replicates: &[f64], units: usize) -> Self {
        let mut defined = replicates.to_vec();
        defined.retain(|value| !value.is_nan());
        let (spread, freedom) = (deviation(&defined), units as f64 - 1.0);
        // The bootstrap's variance has the divisor n, and not n − 1.
        let variance = match units {
            0 | 1 => f64::NAN,
            _ => spread * spread * units as f64 / freedom,
        };
        Self {
            value,
            variance,
            freedom,
        }
    }

    /// With the variance of the mean of these seeds' values added, and Satterthwaite's degrees of freedom.
    pub fn over_seeds(self, values: &[f64]) -> Self {
        let added = standard_error(values) * standard_error(values);
        if added == 0.0 {
            return self;
        }
        let variance = self.variance + added;
        let doubt = self.variance * self.variance / self.freedom
            + added * added / (values.len() - 1) as f64;
        Self {
            variance,
            freedom: variance * variance / doubt,
            ..self
        }
    }

    pub fn interval(self, level: f64) -> (f64, f64) {
        let margin = t_critical(1.0 - level, self.freedom) * self.variance.sqrt();
        (self.value - margin, self.value + margin)
    }

    /// Two-sided, against a value of 0.
    pub fn p(self) -> f64 {
        match self.value == 0.0 && self.is_known() {
            true => 1.0,
            false => f_tail(self.value * self.value / self.variance, 1.0, self.freedom),
        }
    }

    pub fn is_known(self) -> bool {
        !(self.value + self.variance).is_nan()
    }
}

/// The p-value of the hypothesis that independent groups, each with its weight, have one true value. NaN for fewer than two.
///
/// It is the ANOVA-type test of Brunner, Dette and Munk (1997), which allows unequal variances. Welch's own test divides
/// by each of them, and so would be decided by a small group that happens to show none.
pub fn heterogeneity(groups: &[(Measured, f64)]) -> f64 {
    let known = || groups.iter().filter(|group| group.0.is_known());
    if known().count() < 2 {
        return f64::NAN;
    }
    let total: f64 = known().map(|group| group.1).sum();
    let sum = |term: &dyn Fn(Measured, f64) -> f64| -> f64 {
        known()
            .map(|&(group, size)| term(group, size / total))
            .sum()
    };
    let square = |value: f64| value * value;
    let centre = sum(&|group, share| share * group.value);
    let found = sum(&|group, share| share * square(group.value - centre));
    let by_chance = |group: Measured, share: f64| share * (1.0 - share) * group.variance;
    let expected = sum(&by_chance);
    if expected == 0.0 {
        return f64::from(found == 0.0);
    }
    let spread = sum(&|group, share| square(share * group.variance) * (1.0 - 2.0 * share))
        + square(sum(&|group, share| square(share) * group.variance));
    let doubt = sum(&|group, share| square(by_chance(group, share)) / group.freedom);
    let [above, below] = [spread, doubt].map(|divisor| square(expected) / divisor);
    f_tail(found / expected, above, below)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::stats::distributions::normal_quantile;
    use crate::stats::mean;

    fn of_sample(values: &[f64]) -> Measured {
        Measured {
            value: mean(values),
            variance: standard_error(values).powi(2),
            freedom: values.len() as f64 - 1.0,
        }
    }

    fn normal(random: &mut Random, count: usize, scale: f64) -> Vec<f64> {
        let draw = |_| scale * normal_quantile(random.unit().clamp(1e-9, 1.0 - 1e-9));
        (0..count).map(draw).collect()
    }

    #[test]
    fn two_groups_get_the_p_of_welchs_t_test() {
        // R gives t = -1.8608 on 17.776 degrees of freedom, and p = 0.07939, for these two halves of its `sleep`.
        let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
        let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
        let p = heterogeneity(&[(of_sample(&first), 3.0), (of_sample(&second), 1.0)]);
        assert!((p - 0.07939).abs() < 1e-5, "{p}");
    }

    #[test]
    fn groups_of_unequal_spread_differ_by_chance_once_in_twenty() {
        let mut random = Random::new(1, "groups", 0);
        let mut p = |_: &usize| {
            let groups = [(4, 3.0), (12, 1.0), (9, 0.0), (20, 0.5), (6, 2.0)];
            let group = |(size, scale)| (of_sample(&normal(&mut random, size, scale)), size as f64);
            heterogeneity(&groups.map(group))
        };
        let found = (0..2000).filter(|trial| p(trial) < 0.05).count();
        assert!((50..140).contains(&found), "{found}");
    }

    #[test]
    fn an_interval_over_three_seeds_covers_the_truth_whichever_spread_is_larger() {
        for (of_units, of_seeds) in [(1.0, 0.0), (1.0, 0.2), (0.01, 1.0)] {
            let mut random = Random::new(2, "seeds", 0);
            let mut covers = |_: &usize| {
                let mut measured = of_sample(&normal(&mut random, 30, of_units));
                let seeds = normal(&mut random, 3, of_seeds);
                measured.value += mean(&seeds);
                measured.over_seeds(&seeds).p() > 0.05
            };
            let covered = (0..1000).filter(|trial| covers(trial)).count();
            assert!((910..980).contains(&covered), "{of_seeds}: {covered}");
        }
    }

    #[test]
    fn one_unit_gives_no_interval() {
        let alone = Measured::resampled(0.5, &[0.5; 10], 1);
        assert!(alone.interval(0.95).0.is_nan() && alone.p().is_nan());
    }
}
