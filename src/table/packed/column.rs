//! One column of a packed table. What compresses is kept apart from what is only packed into bits.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::bits;
use crate::table::numeral::{POWERS_OF_TEN, decimals_of, digits_of};
use crate::table::sparse::Sparse;
use crate::table::stored::StoredCodes;
use crate::table::{Codes, Column, Dictionary, ranks};

#[derive(Serialize, Deserialize)]
pub struct PackedColumn<'a> {
    values: PackedValues<'a>,
    /// For sparse codes: the common one, and how many rows are listed. The gaps between those are among the bits.
    sparse: Option<(u32, usize)>,
    #[serde(borrow)]
    entries: PackedCodes<'a>,
}

#[derive(Serialize, Deserialize)]
enum PackedValues<'a> {
    /// Each number is an integer: its digits if all have so few `decimals`, and else its sorting key.
    /// The gaps between those, from `first` on, are among the bits.
    Numbers {
        count: usize,
        decimals: Option<u8>,
        first: u64,
    },
    Levels(Cow<'a, [String]>),
    /// As `Numbers`.
    Dates {
        count: usize,
        decimals: Option<u8>,
        first: u64,
    },
}

#[derive(Serialize, Deserialize)]
enum PackedCodes<'a> {
    Compressed(#[serde(borrow)] StoredCodes<'a>),
    Bits16,
    Bits32,
}

fn pack_gaps<T: Copy>(items: &[T], first: u64, integer: impl Fn(T) -> u64, bits: &mut Vec<u8>) {
    let mut previous = first;
    let gap = |item| {
        let integer = integer(item);
        integer.wrapping_sub(std::mem::replace(&mut previous, integer))
    };
    bits::pack(items, gap, bits);
}

fn unpack_gaps<T>(
    bits: &mut &[u8],
    count: usize,
    first: u64,
    item: impl Fn(u64) -> T,
) -> Option<Vec<T>> {
    let mut sum = first;
    bits::unpack(bits, count, |gap| {
        sum = sum.wrapping_add(gap);
        item(sum)
    })
}

fn pack_numbers<'a>(numbers: &[f64], are_dates: bool, bits: &mut Vec<u8>) -> PackedValues<'a> {
    let decimals = decimals_of(numbers);
    let integer = |number: f64| match decimals {
        Some(decimals) => digits_of(number, decimals) as i64 as u64,
        None => ranks::key(number),
    };
    let first = numbers.first().copied().map_or(0, integer);
    pack_gaps(numbers, first, integer, bits);
    let count = numbers.len();
    match are_dates {
        true => PackedValues::Dates {
            count,
            decimals,
            first,
        },
        false => PackedValues::Numbers {
            count,
            decimals,
            first,
        },
    }
}

/// Whether codes often repeat the one before, as the ids of groups do. Others would not compress.
fn has_runs<T: PartialEq>(codes: &[T]) -> bool {
    let repeats = codes.windows(2).filter(|pair| pair[0] == pair[1]);
    4 * repeats.count() > codes.len()
}

impl<'a> PackedColumn<'a> {
    /// `codes` are those of the column, dense or sparse.
    pub fn new(column: &'a Column, codes: &'a Codes, bits: &mut Vec<u8>) -> Self {
        let values = match &column.dictionary {
            Dictionary::Numbers(numbers) => pack_numbers(numbers, column.is_date, bits),
            Dictionary::Levels(levels) => PackedValues::Levels(levels.into()),
        };
        let sparse = codes.as_sparse().map(|sparse| {
            pack_gaps(sparse.rows(), 0, u64::from, bits);
            (sparse.common(), sparse.rows().len())
        });
        let entries = match codes.entries() {
            Codes::U16(codes) if !has_runs(codes) => {
                bits::pack(codes, u64::from, bits);
                PackedCodes::Bits16
            }
            Codes::U32(codes) if !has_runs(codes) => {
                bits::pack(codes, u64::from, bits);
                PackedCodes::Bits32
            }
            entries => PackedCodes::Compressed(entries.into()),
        };
        Self {
            values,
            sparse,
            entries,
        }
    }

    /// `None` if the bits run out, or the column is not sound.
    pub fn unpack(self, name: &str, rows: usize, bits: &mut &[u8]) -> Option<Column> {
        let is_date = matches!(self.values, PackedValues::Dates { .. });
        let dictionary = match self.values {
            PackedValues::Levels(levels) => Dictionary::Levels(levels.into_owned()),
            PackedValues::Numbers {
                count,
                decimals,
                first,
            }
            | PackedValues::Dates {
                count,
                decimals,
                first,
            } => Dictionary::Numbers(match decimals {
                Some(decimals) => {
                    let power = POWERS_OF_TEN.get(decimals as usize)?;
                    unpack_gaps(bits, count, first, |digits| digits as i64 as f64 / power)?
                }
                None => unpack_gaps(bits, count, first, ranks::number)?,
            }),
        };
        let count = self.sparse.map_or(rows, |(_, listed)| listed);
        let listed = match self.sparse {
            Some((common, _)) => Some((common, unpack_gaps(bits, count, 0, |row| row as u32)?)),
            None => None,
        };
        let entries = match self.entries {
            PackedCodes::Compressed(codes) => codes.into(),
            PackedCodes::Bits16 => Codes::U16(bits::unpack(bits, count, |code| code as u16)?),
            PackedCodes::Bits32 => Codes::U32(bits::unpack(bits, count, |code| code as u32)?),
        };
        let column = Column {
            name: name.to_string(),
            dictionary,
            is_date,
            codes: match listed {
                Some((common, listed)) => Sparse::new(rows, common, listed, entries).into(),
                None => entries,
            },
        };
        column.is_sound(rows).then_some(column)
    }
}
