//! Codes a column of many different numbers by sorting them, which is far quicker than looking each up.

use std::cell::Cell;

use super::{Codes, MISSING};

/// Fewer items than this are sorted by comparison.
const FEWEST_FOR_RADIX: usize = 2000;
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 3;
const LONGEST_KEPT_SCRATCH: usize = 1 << 20;

thread_local! {
    /// Fresh pages for each column would cost a third as much as its sort.
    static SCRATCH: Cell<(Vec<u64>, Vec<u64>)> = Cell::default();
}

/// An integer that is ordered as the number is.
#[inline]
pub(super) fn key(number: f64) -> u64 {
    let bits = number.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

#[inline]
pub(super) fn number(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// The distinct finite numbers in ascending order, and the code of each row.
pub(super) fn ranked(mut numbers: Vec<f64>) -> (Vec<f64>, Codes) {
    let (mut low, mut high) = (u64::MAX, 0);
    for number in &mut numbers {
        // Adding zero turns -0 into 0.
        *number += 0.0;
        if number.is_finite() {
            (low, high) = (low.min(key(*number)), high.max(key(*number)));
        }
    }
    // An item is the leading half of a number's key, and then its row. The few that tie are put right afterwards.
    let span = high.saturating_sub(low);
    let shift = (u64::BITS - span.leading_zeros()).saturating_sub(32);
    let ((mut items, mut sorted), mut known) = (SCRATCH.take(), 0);
    items.resize(numbers.len(), 0);
    for (row, &number) in (0..).zip(&numbers) {
        items[known] = key(number).wrapping_sub(low) >> shift << 32 | row;
        known += usize::from(number.is_finite());
    }
    items.truncate(known);
    sorted.resize(known, 0);
    sort_by_leading_half(&mut items, &mut sorted);
    let row = |item: u64| item as u32 as usize;
    for tied in items.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        if tied.len() > 1 && shift > 0 {
            tied.sort_unstable_by_key(|&item| key(numbers[row(item)]));
        }
    }
    for (bits, &item) in sorted.iter_mut().zip(&items) {
        *bits = numbers[row(item)].to_bits();
    }

    let mut codes = vec![MISSING; numbers.len()];
    let (mut distinct, mut previous) = (0, f64::NAN.to_bits());
    for (&bits, &item) in sorted.iter().zip(&items) {
        distinct += usize::from(std::mem::replace(&mut previous, bits) != bits);
        numbers[distinct - 1] = f64::from_bits(bits);
        codes[row(item)] = distinct as u32;
    }
    if items.capacity().max(sorted.capacity()) <= LONGEST_KEPT_SCRATCH {
        SCRATCH.set((items, sorted));
    }
    numbers.truncate(distinct);
    numbers.shrink_to_fit();
    match distinct > u16::MAX.into() {
        true => (numbers, Codes::U32(codes)),
        false => (numbers, Codes::collect(distinct as u32, codes.into_iter())),
    }
}

/// A radix sort from the least significant digit. `spare` is as long as `items`.
fn sort_by_leading_half(items: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if items.len() < FEWEST_FOR_RADIX {
        return items.sort_unstable();
    }
    let digit = |item: u64, place: usize| {
        (item >> (32 + DIGIT_BITS * place as u32)) as usize % (1 << DIGIT_BITS)
    };
    let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS];
    for &item in items.iter() {
        (0..DIGITS).for_each(|place| counts[place][digit(item, place)] += 1);
    }
    for (place, next) in counts.iter_mut().enumerate() {
        let mut start = 0;
        for count in next.iter_mut() {
            start += std::mem::replace(count, start);
        }
        let sorted = spare.as_mut_slice();
        for &item in items.iter() {
            let next = &mut next[digit(item, place)];
            sorted[*next as usize] = item;
            *next += 1;
        }
        std::mem::swap(items, spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::table::Column;

    #[test]
    fn sorting_gives_the_column_that_looking_up_does() {
        let draws: [fn(&mut Random) -> f64; 5] = [
            |random| f64::from_bits(random.next_u64()),
            |random| random.below(300) as f64 - 150.0,
            |random| [1e300, 1.0 + 1e-9 * random.unit()][random.below(99).min(1)],
            |random| [f64::NAN, f64::INFINITY, -0.0, 0.0, -1.5][random.below(5)],
            |_| f64::NAN,
        ];
        for (case, draw) in (0..).zip(draws) {
            for rows in [0, 1, 300, 70_000] {
                let mut random = Random::new(rows, "numbers", case);
                let numbers = Vec::from_iter((0..rows).map(|_| draw(&mut random)));
                let plain = Column::from_numbers("x", numbers.clone());
                let (values, codes) = ranked(numbers);
                assert!(values == plain.numbers() && codes == plain.codes);
                assert!(values.iter().all(|&value| number(key(value)) == value));
            }
        }
    }
}
