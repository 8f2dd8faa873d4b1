//! `libm::expf` for many scores at once. It gives the same bits, by the same steps with no branch.

use crate::simd::vectorised;

/// A lower power counts as this, which keeps every weight above zero.
const LOWEST: f32 = -60.0;

/// The logarithm of 2 in two parts, of which the first can be multiplied exactly.
const LN_2_HIGH: f32 = f32::from_bits(0x3f31_7200);
const LN_2_LOW: f32 = f32::from_bits(0x35bf_be8e);
/// The coefficients of the approximation near zero.
const SQUARE_TERM: f32 = 0.166_666_25;
const FOURTH_TERM: f32 = -0.002_766_733_3;
/// The powers down to which no halving is needed, one is, and `1 + power` is exact enough.
const UNHALVED: f32 = -f32::from_bits(0x3eb1_7218);
const HALVED_ONCE: f32 = -f32::from_bits(0x3f85_1592);
const LINEAR: f32 = -f32::from_bits(0x3900_0000);
/// Adding it to a small whole number leaves that number, as an exponent with its bias, in the lowest bits.
const EXPONENT_OFFSET: f32 = 8_388_608.0 + 127.0;

#[inline(always)]
fn exponential(power: f32) -> f32 {
    let power = power.max(LOWEST);
    let nearest = (std::f32::consts::LOG2_E * power - 0.5).trunc();
    let twos = if power >= HALVED_ONCE { -1.0 } else { nearest };
    let twos = if power >= UNHALVED { 0.0 } else { twos };
    let (high, low) = (power - twos * LN_2_HIGH, twos * LN_2_LOW);
    let rest = high - low;
    let square = rest * rest;
    let correction = rest - square * (SQUARE_TERM + square * FOURTH_TERM);
    let of_rest = 1.0 + (rest * correction / (2.0 - correction) - low + high);
    let of_twos = f32::from_bits((twos + EXPONENT_OFFSET).to_bits() << 23);
    if power >= LINEAR {
        1.0 + power
    } else {
        of_rest * of_twos
    }
}

vectorised! {
    /// Replaces each power, of which none is above zero, by its exponential.
    pub fn exponentiate(powers: &mut [f32]) {
        for power in powers {
            *power = exponential(*power);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Simd;

    #[test]
    fn every_level_gives_the_bits_of_libm() {
        let bits = |power: f32| power.to_bits();
        let spread = (bits(-0.0)..bits(-200.0)).step_by(499);
        let edges =
            [UNHALVED, HALVED_ONCE, LINEAR, LOWEST].map(|edge| bits(edge) - 9..bits(edge) + 9);
        let all = spread
            .chain(edges.into_iter().flatten())
            .map(f32::from_bits);
        let powers: Vec<f32> = all.chain([0.0, f32::NEG_INFINITY, f32::NAN]).collect();
        for simd in Simd::available() {
            let mut fast = powers.clone();
            exponentiate(simd, &mut fast);
            for (power, fast) in powers.iter().zip(fast) {
                assert_eq!(bits(fast), bits(libm::expf(power.max(LOWEST))), "{power}");
            }
        }
    }
}
