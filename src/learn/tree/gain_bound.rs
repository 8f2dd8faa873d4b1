//! Upper bounds on the Gini gain of any cut in a column of many numbers, from a coarse histogram.
//!
//! A cut within a bin gains no more than if the bin's rows of one class all fell on one side, and the others on the other.
//! Most columns' bounds are below the best column's gain, and those need no sorting.

use super::binary::Weighted;
use super::grow::MIN_BUCKET;
use crate::simd::{Simd, vectorised};
use crate::table::{Column, Dataset, Feature, with_codes};

/// A histogram has between half and all of so many bins for each unit of the square root of the node's items.
const BINS_BY_ROOT: usize = 6;
/// Far more than a row can add to the rounding of a gain.
const ROUNDING_OF_A_ROW: f64 = 1e-9;

/// Whether a bound costs much less than the best cut does.
pub fn is_worth_bounding(feature: Feature, data: &Dataset) -> bool {
    let column = feature.source(data);
    feature.level.is_none() && column.is_numeric() && column.distinct() > u8::MAX.into()
}

/// Bins of equally many codes. Bin 0 holds only the missing values.
#[derive(Clone, Copy)]
struct Bins {
    shift: u32,
    count: usize,
}

impl Bins {
    fn new(column: &Column, items: usize) -> Self {
        let codes_in_one = column.distinct().div_ceil(BINS_BY_ROOT * items.isqrt());
        let codes_in_one = codes_in_one.next_power_of_two();
        Self {
            shift: codes_in_one.ilog2(),
            count: column.distinct().div_ceil(codes_in_one) + 1,
        }
    }

    #[inline]
    fn of(self, code: u32) -> usize {
        (code as usize + ((1 << self.shift) - 1)) >> self.shift
    }
}

/// Room that one column after another can use.
#[derive(Default)]
pub struct GainBound {
    /// By bin, the rows of a class in the low half, and those of all others in the high half.
    counts: Vec<u64>,
    /// By class and then by bin.
    by_class: Vec<u32>,
    /// By bin, the bound so far times the rows.
    sums: Vec<f64>,
}

fn zeroed<T: Default + Clone>(room: &mut Vec<T>, length: usize) -> &mut [T] {
    room.clear();
    room.resize(length, T::default());
    room
}

impl GainBound {
    pub fn of_two_classes(&mut self, column: &Column, items: &[Weighted]) -> f64 {
        let bins = Bins::new(column, items.len());
        let counts = zeroed(&mut self.counts, bins.count);
        with_codes!(&column.codes, codes => for item in items {
            counts[bins.of(codes[item.row as usize].into())] += item.counts;
        });
        2.0 * add_class(Simd::in_force(), counts, zeroed(&mut self.sums, bins.count))
    }

    /// `classes` has that of each row, numbered from 0 to below `count`, with its multiplicity.
    pub fn of_classes(
        &mut self,
        column: &Column,
        rows: &[u32],
        classes: &[(u32, u32)],
        count: usize,
    ) -> f64 {
        let bins = Bins::new(column, rows.len());
        let (all, by_class) =
            zeroed(&mut self.by_class, (count + 1) * bins.count).split_at_mut(bins.count);
        with_codes!(&column.codes, codes => for (&row, &(class, size)) in rows.iter().zip(classes) {
            by_class[class as usize * bins.count + bins.of(codes[row as usize].into())] += size;
        });
        for of_class in by_class.chunks(bins.count) {
            all.iter_mut()
                .zip(of_class)
                .for_each(|(all, count)| *all += count);
        }
        let (sums, mut bound) = (zeroed(&mut self.sums, bins.count), 0.0);
        for of_class in by_class.chunks(bins.count) {
            let packed =
                |(&count, &all): (&u32, &u32)| u64::from(all - count) << 32 | u64::from(count);
            self.counts.clear();
            self.counts.extend(of_class.iter().zip(&*all).map(packed));
            bound = add_class(Simd::in_force(), &mut self.counts, sums);
        }
        bound
    }
}

vectorised! {
    /// Adds one class's part of the gain to each bin's bound, and gives the highest bound so far. It overwrites `counts`.
    fn add_class(counts: &mut [u64], sums: &mut [f64]) -> f64 {
        let mut all = 0;
        counts[0] = 0;
        for count in counts.iter_mut() {
            all += *count;
            *count = all;
        }
        let halves = |counts: u64| (f64::from(counts as u32), f64::from((counts >> 32) as u32));
        let ((all_of_class, all_others), fewest) = (halves(all), f64::from(MIN_BUCKET));
        let rows = (all_of_class + all_others).max(2.0 * fewest);
        let part = |of_class: f64, others: f64| {
            let (excess, below) = (of_class * all_others - others * all_of_class, of_class + others);
            excess * excess / (below * (rows - below)).max(fewest * (rows - fewest))
        };
        // Sums are never negative, so their bits sort as they do, and integers have a quick maximum.
        let mut highest = 0;
        for ((&start, &end), sum) in counts.iter().zip(&counts[1..]).zip(sums) {
            let (start, end) = (halves(start), halves(end));
            *sum += part(end.0, start.1).max(part(start.0, end.1));
            highest = highest.max(sum.to_bits());
        }
        f64::from_bits(highest) / rows + ROUNDING_OF_A_ROW * rows
    }
}
