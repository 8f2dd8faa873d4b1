//! Contingency counts of two variables: by bit sets where both have few values, else by one pass over the rows.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::simd::{Simd, common_bits, vectorised};
use crate::table::{Codes, Sparse, with_codes};

/// Beyond this many values, one pass over the rows beats a bit set for each value.
const MAX_BIT_SET_VALUES: usize = 12;

/// A discrete variable over the ranked rows, whose values are numbered from 0 and all occur.
pub struct Variable {
    pub values: Codes,
    /// The rows that hold each value.
    pub counts: Vec<u32>,
    /// One bit set for each value but the last, whose counts follow by subtraction.
    bits: Option<Vec<u64>>,
    /// The rows' positions, in order of value.
    grouped: OnceLock<Vec<u32>>,
}

/// A dense variable that many others are counted against.
pub struct Anchor<'a> {
    pub variable: &'a Variable,
    /// By position, or nothing.
    pub multiplicities: &'a [u32],
    /// Their sum for each value.
    pub totals: &'a [u32],
}

impl Variable {
    pub fn new(values: Codes, counts: Vec<u32>, simd: Simd) -> Self {
        let bits = match &values {
            Codes::U8(bytes) if counts.len() <= MAX_BIT_SET_VALUES => {
                Some(bit_sets(simd, bytes, counts.len() - 1))
            }
            _ => None,
        };
        Self {
            values,
            counts,
            bits,
            grouped: OnceLock::new(),
        }
    }

    fn grouped(&self) -> &[u32] {
        self.grouped.get_or_init(|| {
            let starts = self.counts.iter().scan(0, |start, &count| {
                Some(std::mem::replace(start, *start + count))
            });
            let (mut next, mut grouped): (Vec<u32>, _) =
                (starts.collect(), vec![0; self.values.len()]);
            for (value, position) in self.values.iter().zip(0..) {
                grouped[next[value as usize] as usize] = position;
                next[value as usize] += 1;
            }
            grouped
        })
    }

    /// Whether its dense values would have bit sets.
    fn is_narrow(&self) -> bool {
        self.counts.len() <= MAX_BIT_SET_VALUES
    }

    /// The sum of each value's multiplicities, which are by position. Without any, its rows.
    pub fn totals(&self, multiplicities: &[u32]) -> Cow<'_, [u32]> {
        if multiplicities.is_empty() {
            return Cow::Borrowed(&self.counts);
        }
        let mut totals = vec![0; self.counts.len()];
        for (value, multiplicity) in self.values.iter().zip(multiplicities) {
            totals[value as usize] += multiplicity;
        }
        totals.into()
    }

    /// Visits each cell that occurs, as (own value, `anchor`'s value, rows).
    pub fn cells_with(&self, anchor: &Anchor, simd: Simd, visit: impl FnMut(usize, usize, u32)) {
        let (
            width,
            Anchor {
                variable: other,
                multiplicities,
                ..
            },
        ) = (self.counts.len(), anchor);
        let cells = width * other.counts.len();
        match (self.values.as_sparse(), &self.bits, &other.bits) {
            (Some(sparse), ..)
                if cells <= self.values.len() || self.is_narrow() && other.is_narrow() =>
            {
                self.cells_by_entries(sparse, anchor, visit)
            }
            _ if !multiplicities.is_empty() => {
                let weight = |position: u32| multiplicities[position as usize];
                with_codes!(&self.values.to_dense(), values => cells_by_rows(values, width, other, weight, visit))
            }
            (_, Some(own_bits), Some(theirs)) => {
                self.cells_by_bits(own_bits, other, theirs, simd, visit)
            }
            _ => {
                with_codes!(&self.values.to_dense(), values => cells_by_rows(values, width, other, |_| 1, visit))
            }
        }
    }

    /// The cells come in the order that dense values would give, so that sums over them have the same bits.
    fn cells_by_entries(
        &self,
        sparse: &Sparse,
        Anchor {
            variable: anchor,
            multiplicities,
            totals,
        }: &Anchor,
        mut visit: impl FnMut(usize, usize, u32),
    ) {
        let (width, common) = (self.counts.len(), sparse.common() as usize);
        // One more value stands for a common one that none of the ranked rows has.
        let place = |value: usize, other: usize| other * (width + 1) + value.min(width);
        let mut cells = vec![0; (width + 1) * anchor.counts.len()];
        for (other, &count) in totals.iter().enumerate() {
            cells[place(common, other)] = count;
        }
        for (position, value) in sparse.listed() {
            let other = anchor.values.get(position as usize) as usize;
            let weight = multiplicities.get(position as usize).unwrap_or(&1);
            cells[place(common, other)] -= weight;
            cells[place(value as usize, other)] += weight;
        }
        let mut drain = |value, other| match std::mem::take(&mut cells[place(value, other)]) {
            0 => (),
            cell => visit(value, other, cell),
        };
        if self.is_narrow() && anchor.is_narrow() && multiplicities.is_empty() {
            for value in 0..width {
                (0..anchor.counts.len()).for_each(|other| drain(value, other));
            }
            return;
        }
        let mut start = 0;
        for (other, count) in anchor
            .counts
            .iter()
            .map(|&count| count as usize)
            .enumerate()
        {
            if width <= count {
                (0..width).for_each(|value| drain(value, other));
            } else {
                for &position in &anchor.grouped()[start..][..count] {
                    drain(self.values.get(position as usize) as usize, other);
                }
            }
            start += count;
        }
    }

    fn cells_by_bits(
        &self,
        own_bits: &[u64],
        anchor: &Self,
        theirs: &[u64],
        simd: Simd,
        mut visit: impl FnMut(usize, usize, u32),
    ) {
        let words = self.values.len().div_ceil(64);
        let mut anchor_left = [0; MAX_BIT_SET_VALUES];
        anchor_left[..anchor.counts.len()].copy_from_slice(&anchor.counts);
        for (value, &count) in self.counts.iter().enumerate() {
            let (set, mut left) = (own_bits.get(value * words..(value + 1) * words), count);
            for (other, other_left) in anchor_left[..anchor.counts.len()].iter_mut().enumerate() {
                let cell = match (set, theirs.get(other * words..(other + 1) * words)) {
                    (Some(set), Some(other_set)) => common_bits(simd, set, other_set),
                    (Some(_), None) => left,
                    (None, _) => *other_left,
                };
                (left, *other_left) = (left - cell, *other_left - cell);
                if cell > 0 {
                    visit(value, other, cell);
                }
            }
        }
    }
}

fn cells_by_rows<T: Copy + Into<u32>>(
    values: &[T],
    width: usize,
    anchor: &Variable,
    weight: impl Fn(u32) -> u32,
    mut visit: impl FnMut(usize, usize, u32),
) {
    let (mut cells, mut rest) = (vec![0; width], anchor.grouped());
    for (other, &count) in anchor.counts.iter().enumerate() {
        let group;
        (group, rest) = rest.split_at(count as usize);
        let in_group = group
            .iter()
            .map(|&position| values[position as usize].into() as usize);
        for (value, &position) in in_group.clone().zip(group) {
            cells[value] += weight(position);
        }
        let drain = |value: usize| match std::mem::take(&mut cells[value]) {
            0 => (),
            cell => visit(value, other, cell),
        };
        if width <= group.len() {
            (0..width).for_each(drain)
        } else {
            in_group.for_each(drain)
        }
    }
}

vectorised! {
    fn bit_sets(values: &[u8], sets: usize) -> Vec<u64> {
        let words = values.len().div_ceil(64);
        let mut bits = vec![0; sets * words];
        for (word, chunk) in values.chunks(64).enumerate() {
            let mut padded = [u8::MAX; 64];
            padded[..chunk.len()].copy_from_slice(chunk);
            for set in 0..sets {
                let mut found = 0;
                for (bit, &value) in padded.iter().enumerate() {
                    found |= u64::from(value == set as u8) << bit;
                }
                bits[set * words + word] = found;
            }
        }
        bits
    }
}
