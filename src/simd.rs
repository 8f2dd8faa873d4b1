//! Chooses vector instructions at run time, so that one binary is fast on every processor.
//!
//! A kernel is written once, over integers or in a fixed order of summation, and compiled for each level.
//! The compiler never fuses or reorders floating-point operations, so all levels give the same bits.

use std::sync::LazyLock;

use crate::error::{Error, Result};

/// The environment variable that forces a level.
const VARIABLE: &str = "COREFLAB_SIMD";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Instructions {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

/// Instructions that this processor is known to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simd(Instructions);

impl Simd {
    /// From the narrowest to the widest.
    pub fn available() -> Vec<Self> {
        let levels = [
            (Instructions::Scalar, true),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, has_avx2() && has_avx512()),
            #[cfg(target_arch = "aarch64")]
            (
                Instructions::Neon,
                std::arch::is_aarch64_feature_detected!("neon"),
            ),
        ];
        levels
            .into_iter()
            .filter(|&(_, present)| present)
            .map(|(level, _)| Self(level))
            .collect()
    }

    /// The level that `COREFLAB_SIMD` names, or else the widest.
    pub fn chosen() -> Result<Self> {
        static CHOSEN: LazyLock<Result<Simd>> =
            LazyLock::new(|| Simd::named(&std::env::var(VARIABLE).unwrap_or_default()));
        CHOSEN.clone()
    }

    /// The same, for work that starts after a workspace has opened.
    pub fn in_force() -> Self {
        Self::chosen().expect("the level was checked when the workspace opened")
    }

    fn named(name: &str) -> Result<Self> {
        let (available, wanted) = (
            Self::available(),
            name.trim().to_lowercase().replace('-', ""),
        );
        let found = available
            .iter()
            .rfind(|level| matches!(&*wanted, "" | "auto") || level.name() == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<String> = available.iter().map(|level| level.name()).collect();
            Error::usage(format!(
                "{VARIABLE} is '{name}', but this processor offers {}",
                names.join(", ")
            ))
        })
    }

    pub fn name(self) -> String {
        format!("{:?}", self.0).to_lowercase()
    }

    /// Whether a register holds sixteen floats.
    pub fn has_wide_registers(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => true,
            _ => false,
        }
    }

    pub fn instructions(self) -> Instructions {
        self.0
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi1")
}

#[cfg(target_arch = "x86_64")]
fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

/// Defines a function that takes a [`Simd`] before its own arguments and runs its body with those instructions.
///
/// Whatever the body calls in its inner loops must be `#[inline(always)]`, or it is compiled for the baseline alone.
macro_rules! vectorised {
    ($(#[$doc:meta])* $visible:vis fn $name:ident($($argument:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block) => {
        $(#[$doc])*
        $visible fn $name(simd: $crate::simd::Simd, $($argument: $kind),*) $(-> $result)? {
            #[inline(always)]
            fn kernel($($argument: $kind),*) $(-> $result)? $body

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,popcnt,bmi1")]
            fn avx2($($argument: $kind),*) $(-> $result)? {
                kernel($($argument),*)
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,popcnt,bmi1,avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
            fn avx512($($argument: $kind),*) $(-> $result)? {
                kernel($($argument),*)
            }

            #[cfg(target_arch = "aarch64")]
            #[target_feature(enable = "neon")]
            fn neon($($argument: $kind),*) $(-> $result)? {
                kernel($($argument),*)
            }

            // SAFETY: a `Simd` is made only after the processor has reported the features of its level.
            match simd.instructions() {
                $crate::simd::Instructions::Scalar => kernel($($argument),*),
                #[cfg(target_arch = "x86_64")]
                $crate::simd::Instructions::Avx2 => unsafe { avx2($($argument),*) },
                #[cfg(target_arch = "x86_64")]
                $crate::simd::Instructions::Avx512 => unsafe { avx512($($argument),*) },
                #[cfg(target_arch = "aarch64")]
                $crate::simd::Instructions::Neon => unsafe { neon($($argument),*) },
            }
        }
    };
}
pub(crate) use vectorised;

/// Does `work` with the instructions in force. The closure, and all in its inner loops, must be `#[inline(always)]`.
pub fn widely<T>(work: impl FnOnce() -> T) -> T {
    vectorised! {
        fn run(work: impl FnOnce()) {
            work();
        }
    }
    let mut result = None;
    run(
        Simd::in_force(),
        #[inline(always)]
        || result = Some(work()),
    );
    result.expect("the work was done")
}

vectorised! {
    /// The number of bits that two sets share.
    pub fn common_bits(a: &[u64], b: &[u64]) -> u32 {
        a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_found_by_name_and_a_stranger_gets_the_list() {
        assert_eq!(
            Simd::named("Scalar").unwrap().instructions(),
            Instructions::Scalar
        );
        assert_eq!(Simd::named("").ok(), Simd::available().pop());
        assert!(
            Simd::named("mmx")
                .unwrap_err()
                .to_string()
                .contains("offers scalar")
        );
    }
}
