//! Inner products of 16-bit rows, for many points and queries at once.
//!
//! The compiler does not find the instruction that multiplies pairs and adds them, so x86 has kernels of its own.
//! The sums are whole numbers, so every kernel gives the same.

use crate::simd::Simd;

/// The rows in a panel.
pub const PANEL: usize = 16;

/// Two neighbouring numbers of each row. A panel is a slice of these.
pub type Pairs = [[i16; 2]; PANEL];
/// For each query, its product with each point.
type Products = [[i32; PANEL]; PANEL];

pub fn products(simd: Simd, points: &[Pairs], queries: &[Pairs]) -> Products {
    // SAFETY: a `Simd` is made only after the processor has reported the features of its level.
    match simd.instructions() {
        #[cfg(target_arch = "x86_64")]
        crate::simd::Instructions::Avx512 => unsafe { x86::with_avx512(points, queries) },
        #[cfg(target_arch = "x86_64")]
        crate::simd::Instructions::Avx2 => unsafe { x86::with_avx2(points, queries) },
        _ => plain(points, queries),
    }
}

fn plain(points: &[Pairs], queries: &[Pairs]) -> Products {
    std::array::from_fn(|query| {
        let mut sums = [0; PANEL];
        for (points, queries) in points.iter().zip(queries) {
            let [first, second] = queries[query].map(i32::from);
            for (sum, point) in sums.iter_mut().zip(points) {
                *sum += first * i32::from(point[0]) + second * i32::from(point[1]);
            }
        }
        sums
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{PANEL, Pairs, Products};

    #[inline(always)]
    fn joined(pair: [i16; 2]) -> i32 {
        // SAFETY: here and below, both types are plain integers of one size in all.
        unsafe { transmute::<[i16; 2], i32>(pair) }
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    pub fn with_avx512(points: &[Pairs], queries: &[Pairs]) -> Products {
        let mut sums = [_mm512_setzero_si512(); PANEL];
        for (&points, queries) in points.iter().zip(queries) {
            let points = unsafe { transmute::<Pairs, __m512i>(points) };
            for (sum, &query) in sums.iter_mut().zip(queries) {
                let products = _mm512_madd_epi16(points, _mm512_set1_epi32(joined(query)));
                *sum = _mm512_add_epi32(*sum, products);
            }
        }
        unsafe { transmute::<[__m512i; PANEL], Products>(sums) }
    }

    /// Its sixteen registers hold the sums of only four queries, each in two halves.
    #[target_feature(enable = "avx2")]
    pub fn with_avx2(points: &[Pairs], queries: &[Pairs]) -> Products {
        const GROUP: usize = 4;
        let mut groups = [[[_mm256_setzero_si256(); 2]; GROUP]; PANEL / GROUP];
        for (place, group) in groups.iter_mut().enumerate() {
            let mut sums = *group;
            for (&points, queries) in points.iter().zip(queries) {
                let halves = unsafe { transmute::<Pairs, [__m256i; 2]>(points) };
                for (sums, &query) in sums.iter_mut().zip(&queries.as_chunks::<GROUP>().0[place]) {
                    let query = _mm256_set1_epi32(joined(query));
                    for (sum, half) in sums.iter_mut().zip(halves) {
                        *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(half, query));
                    }
                }
            }
            *group = sums;
        }
        unsafe { transmute::<[[[__m256i; 2]; GROUP]; PANEL / GROUP], Products>(groups) }
    }
}
