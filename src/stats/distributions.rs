//! The tails of the normal, χ², t and F distributions.

use std::f64::consts::{SQRT_2, TAU};

pub fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

pub fn normal_density(z: f64) -> f64 {
    libm::exp(-z * z / 2.0) / TAU.sqrt()
}

/// The inverse of [`normal_below`], for a share strictly between 0 and 1. From 0, Newton's method never overshoots.
pub fn normal_quantile(share: f64) -> f64 {
    let mut z = 0.0;
    loop {
        let step = (share - normal_below(z)) / normal_density(z);
        z += step;
        if step.abs() < 1e-6 {
            return z;
        }
    }
}

/// Each two degrees of freedom add one term.
pub fn chi_squared_tail(statistic: f64, freedom: usize) -> f64 {
    if statistic <= 0.0 {
        return 1.0;
    }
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

/// The share of the F distribution above `statistic`. The degrees of freedom need not be whole.
pub fn f_tail(statistic: f64, above: f64, below: f64) -> f64 {
    incomplete_beta(
        below / (below + above * statistic),
        below / 2.0,
        above / 2.0,
    )
}

/// The t beyond which, on both sides together, `share` of Student's distribution lies.
pub fn t_critical(share: f64, freedom: f64) -> f64 {
    // By bisection on the angle whose tangent it is, which has ends.
    let (mut low, mut high) = (0.0, TAU / 4.0);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        let t = libm::tan(middle);
        match f_tail(t * t, 1.0, freedom) > share {
            true => low = middle,
            false => high = middle,
        }
    }
    libm::tan(low)
}

/// The regularised one, by its continued fraction (Abramowitz and Stegun, 26.5.8).
fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    const TERMS: u32 = 300;
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(1.0 - x, b, a);
    }
    let term = |number: u32| {
        let m = f64::from(number / 2);
        let factor = match number % 2 {
            0 => m * (b - m),
            _ => -(a + m) * (a + b + m),
        };
        factor * x / ((a + f64::from(number) - 1.0) * (a + f64::from(number)))
    };
    let terms = (1..=TERMS).rev().map(term);
    let fraction = terms.fold(1.0, |rest, term| 1.0 + term / rest);
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) / (a * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_t_and_f_distributions_have_the_values_of_their_tables() {
        for (freedom, t) in [
            (1.0, 12.706205),
            (2.0, 4.302653),
            (30.0, 2.042272),
            (1e6, 1.959966),
        ] {
            assert!((t_critical(0.05, freedom) - t).abs() < 1e-5, "{freedom}");
        }
        assert!((f_tail(3.708265, 3.0, 10.0) - 0.05).abs() < 1e-6);
        assert_eq!(
            [0.0, f64::INFINITY].map(|f| f_tail(f, 2.0, 5.0)),
            [1.0, 0.0]
        );
    }
}
