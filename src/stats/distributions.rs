//! The tails of the normal and χ² distributions.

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
