//! Each column as one byte a row, for boosting and forests. Bin 0 holds missing values, and levels that are rare or unseen.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::saving::{SavedInput, are_cuts, require};
use crate::error::Result;
use crate::table::binning::{cut_between, equal_frequency, interval};
use crate::table::inputs::{Bound, Input, InputKind, UNSEEN, present_codes};
use crate::table::{Codes, Column, Dataset, Feature, with_codes};

pub const MAX_VALUES: usize = 255;

/// Leaving out more than this share of the rows is worth a remark.
const MUCH_CROWDED_OUT: f64 = 0.25;

/// At most so many cuts of a column go to setting sentinel values apart.
const MAX_SENTINEL_CUTS: usize = 32;
/// How many times the usual gap, or its neighbour's count, makes a value stand out.
const SENTINEL_RATIO: f64 = 8.0;

/// Cuts of equal frequency, and around each value that looks like a code, such as -999, however few rows have it.
fn numeric_cuts(column: &Column, counts: &[u32]) -> Vec<f64> {
    let mut cuts = sentinel_cuts(column, counts);
    cuts.extend(equal_frequency(column, counts, MAX_VALUES - cuts.len()));
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts
}

/// A code repeats, and is the lowest or highest value, far from the next, or far more frequent than it.
/// A gap that is wider than the middle half of the values is cut even where nothing repeats.
fn sentinel_cuts(column: &Column, counts: &[u32]) -> Vec<f64> {
    let values = column.numbers().iter().zip(&counts[1..]);
    let values = Vec::from_iter(values.filter(|(_, count)| **count > 0));
    let distinct = values.len();
    if distinct <= MAX_VALUES {
        return Vec::new();
    }
    let middle_half = values[distinct * 3 / 4].0 - values[distinct / 4].0;
    let usual_gap = middle_half / (distinct / 2) as f64;
    let candidate = |above: usize| {
        let ((&low, &of_low), (&high, &of_high)) = (values[above - 1], values[above]);
        let (gap, most) = (high - low, of_low.max(of_high));
        if most == 1 && gap <= middle_half {
            return None;
        }
        let is_at_an_end = (above == 1 && of_low > 1) || (above == distinct - 1 && of_high > 1);
        let ratio = match is_at_an_end {
            true => f64::INFINITY,
            false => (gap / usual_gap).max(f64::from(most) / f64::from(of_low.min(of_high))),
        };
        (ratio >= SENTINEL_RATIO).then(|| (ratio, cut_between(low, high)))
    };
    let mut candidates = Vec::from_iter((1..distinct).filter_map(candidate));
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.truncate(MAX_SENTINEL_CUTS);
    candidates.into_iter().map(|(_, cut)| cut).collect()
}

/// What a level is, if a column's input does not list it.
#[derive(Clone, Copy, PartialEq)]
pub enum Unlisted {
    Unseen,
    /// Or else it is too rare, or has no indicator among the features. A saved model does not record which.
    MaybeUnseen,
    /// It is read as "none of the chosen indicators", whether training had it or not.
    LeftOut,
}

pub struct Binning {
    pub input: Input,
    pub cuts: Vec<f64>,
    /// Whether the training rows differ at all.
    pub varies: bool,
    /// The share of the training rows whose level is too rare to have a bin.
    pub crowded_out: f64,
    pub unlisted: Unlisted,
}

impl Binning {
    /// `run` holds features of one column. Indicators are read together, as a column of their levels alone.
    pub fn new(run: &[Feature], data: &Dataset, rows: &[u32]) -> Self {
        let column = run[0].source(data);
        let counts = column.counts(rows);
        let varies = counts.iter().filter(|&&count| count > 0).count() > 1;
        if column.is_numeric() {
            let input = Input {
                column: column.name.clone(),
                kind: InputKind::Number,
            };
            return Self {
                input,
                cuts: numeric_cuts(column, &counts),
                varies,
                crowded_out: 0.0,
                unlisted: Unlisted::Unseen,
            };
        }
        let indicated: Option<Vec<u32>> = run.iter().map(|feature| feature.level).collect();
        let has_all_levels = indicated
            .as_ref()
            .is_none_or(|levels| levels.len() >= present_codes(&counts).count());
        let mut levels = indicated.unwrap_or_else(|| present_codes(&counts).collect());
        levels.sort_by_key(|&code| Reverse(counts[code as usize]));
        let rare: u32 = levels
            .drain(MAX_VALUES.min(levels.len())..)
            .map(|code| counts[code as usize])
            .sum();
        let crowded_out = f64::from(rare) / rows.len() as f64;
        let unlisted = match (has_all_levels, rare) {
            (false, _) => Unlisted::LeftOut,
            (true, 0) => Unlisted::Unseen,
            (true, _) => Unlisted::MaybeUnseen,
        };
        Self {
            input: Input::nominal(column, levels),
            cuts: Vec::new(),
            varies,
            crowded_out,
            unlisted,
        }
    }

    /// An indicator as a number of its own.
    pub fn of_indicator(feature: Feature, data: &Dataset) -> Self {
        Self {
            input: Input::of(feature, data, &[]),
            cuts: vec![0.5],
            varies: true,
            crowded_out: 0.0,
            unlisted: Unlisted::LeftOut,
        }
    }

    pub fn remark(&self) -> Option<String> {
        (self.crowded_out > MUCH_CROWDED_OUT).then(|| {
            format!(
                "this learner tells apart only the {MAX_VALUES} most frequent levels of '{}', which leaves out {:.0}% of the \
                 rows; --learner tree uses every level",
                self.input.column,
                100.0 * self.crowded_out
            )
        })
    }

    pub fn is_numeric(&self) -> bool {
        !matches!(self.input.kind, InputKind::Levels(_))
    }

    pub fn width(&self) -> usize {
        1 + if self.is_numeric() {
            self.cuts.len() + 1
        } else {
            self.input.levels().len()
        }
    }

    /// The bin of each of an input's codes.
    fn by_code(&self, input: &Bound) -> Vec<u8> {
        let codes = 0..input.distinct as u32 + 1;
        if !self.is_numeric() {
            let levels = codes.map(|code| input.level_of(code));
            return Vec::from_iter(
                levels.map(|level| if level == UNSEEN { 0 } else { level as u8 }),
            );
        }
        // Numbers mostly rise with their codes, so the last interval is tried before any search.
        let (mut holding, mut last) = (0.0..0.0, 0);
        let bin = |number: f64| {
            if number.is_nan() {
                return 0;
            }
            if !holding.contains(&number) {
                last = interval(&self.cuts, number);
                let low = self.cuts[..last].last().unwrap_or(&f64::NEG_INFINITY);
                holding = *low..*self.cuts.get(last).unwrap_or(&f64::INFINITY);
            }
            1 + last as u8
        };
        codes.map(|code| input.number_of(code)).map(bin).collect()
    }
}

/// Says how many rows have a level that the trees know nothing of.
pub fn unseen_remark(binnings: &[Binning], inputs: &[Bound], rows: &[u32]) -> Option<String> {
    let has_unlisted_level =
        |input: &Bound| (1..=input.distinct as u32).any(|code| input.level_of(code) == UNSEEN);
    let mut is_affected = vec![false; rows.len()];
    let (mut first_column, mut may_be_known) = (None, false);
    for (binning, input) in binnings.iter().zip(inputs) {
        if binning.is_numeric()
            || binning.unlisted == Unlisted::LeftOut
            || !has_unlisted_level(input)
        {
            continue;
        }
        for (is_affected, _) in is_affected
            .iter_mut()
            .zip(rows)
            .filter(|(_, row)| input.level(**row as usize) == UNSEEN)
        {
            *is_affected = true;
            first_column.get_or_insert(&binning.input.column);
            may_be_known |= binning.unlisted == Unlisted::MaybeUnseen;
        }
    }
    let affected = is_affected
        .iter()
        .filter(|is_affected| **is_affected)
        .count();
    let level = if may_be_known {
        "a level that is unseen in training or that the model left out"
    } else {
        "an unseen level"
    };
    first_column.map(|column| {
        format!(
            "{affected} of {} rows had {level}, as in '{column}'; it was read as a missing value",
            rows.len()
        )
    })
}

/// A column of one table, and the bin of each of its codes.
pub struct Binner<'a> {
    codes: &'a Codes,
    by_code: Vec<u8>,
}

impl Binner<'_> {
    pub fn add_bins(&self, rows: &[u32], bins: &mut Vec<u8>) {
        let by_code = &self.by_code;
        with_codes!(self.codes, codes => bins.extend(rows.iter().map(|&row| by_code[codes[row as usize] as usize])));
    }
}

pub fn binners<'a>(binnings: &[Binning], inputs: Vec<Bound<'a>>) -> Vec<Binner<'a>> {
    let binner = |(binning, input): (&Binning, Bound<'a>)| Binner {
        codes: input.codes,
        by_code: binning.by_code(&input),
    };
    binnings.iter().zip(inputs).map(binner).collect()
}

/// The bins of a few thousand rows, column by column.
pub struct Block {
    pub rows: usize,
    /// Those of the dense columns.
    bins: Vec<u8>,
    /// Those of the sparse columns in the rows that they list, with its row.
    listed: Vec<(u32, u8)>,
    /// Empty where all columns are dense.
    layouts: Vec<Layout>,
}

enum Layout {
    Dense { start: usize },
    Sparse { common: u8, listed: Range<usize> },
}

impl Block {
    /// The usual size: small enough for a block's scores to stay in cache.
    pub const ROWS: usize = 4096;
    pub const FILLED_TOGETHER: usize = 16;

    /// Every column is dense, as [`Self::bin`] needs.
    pub fn new(binners: &[Binner], rows: &[u32]) -> Self {
        let mut bins = Vec::with_capacity(binners.len() * rows.len());
        binners
            .iter()
            .for_each(|binner| binner.add_bins(rows, &mut bins));
        Self::of_bins(rows.len(), bins)
    }

    /// A block for each list of rows. Several are filled side by side, so that a column's bins by code stay in cache.
    pub fn of_each(binners: &[Binner], lists: &[&[u32]]) -> Vec<Self> {
        let dense = binners
            .iter()
            .filter(|binner| binner.codes.as_sparse().is_none())
            .count();
        let fill = |lists: &[&[u32]]| {
            let empty =
                |rows: &&[u32]| Self::of_bins(rows.len(), Vec::with_capacity(dense * rows.len()));
            let mut blocks = Vec::from_iter(lists.iter().map(empty));
            for binner in binners {
                for (block, rows) in blocks.iter_mut().zip(lists) {
                    let layout = block.add(binner, rows);
                    block
                        .layouts
                        .extend((dense < binners.len()).then_some(layout));
                }
            }
            blocks
        };
        lists
            .par_chunks(Self::FILLED_TOGETHER)
            .flat_map_iter(fill)
            .collect()
    }

    fn add(&mut self, binner: &Binner, rows: &[u32]) -> Layout {
        let Some(sparse) = binner.codes.as_sparse() else {
            let start = self.bins.len();
            binner.add_bins(rows, &mut self.bins);
            return Layout::Dense { start };
        };
        let (start, bin) = (self.listed.len(), |code: u32| binner.by_code[code as usize]);
        self.listed.extend(
            sparse
                .select(rows)
                .listed()
                .map(|(row, code)| (row, bin(code))),
        );
        Layout::Sparse {
            common: bin(sparse.common()),
            listed: start..self.listed.len(),
        }
    }

    pub fn of_bins(rows: usize, bins: Vec<u8>) -> Self {
        Self {
            rows,
            bins,
            listed: Vec::new(),
            layouts: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn bin(&self, column: usize, row: usize) -> u8 {
        self.bins[column * self.rows + row]
    }

    /// For a sparse column: its common bin, and the rows that it lists with theirs.
    pub fn listed(&self, column: usize) -> Option<(u8, &[(u32, u8)])> {
        match self.layouts.get(column)? {
            Layout::Sparse { common, listed } => Some((*common, &self.listed[listed.clone()])),
            Layout::Dense { .. } => None,
        }
    }

    pub fn column(&self, column: usize) -> Cow<'_, [u8]> {
        if let Some((common, listed)) = self.listed(column) {
            let mut bins = vec![common; self.rows];
            listed
                .iter()
                .for_each(|&(row, bin)| bins[row as usize] = bin);
            return bins.into();
        }
        let start = match self.layouts.get(column) {
            Some(&Layout::Dense { start }) => start,
            _ => column * self.rows,
        };
        self.bins[start..][..self.rows].into()
    }
}

/// The frozen form of a [`Binning`].
#[derive(Serialize, Deserialize)]
pub struct SavedBinning {
    input: SavedInput,
    cuts: Vec<f64>,
    varies: bool,
    crowded_out: f64,
}

impl From<&Binning> for SavedBinning {
    fn from(binning: &Binning) -> Self {
        Self {
            input: (&binning.input).into(),
            cuts: binning.cuts.clone(),
            varies: binning.varies,
            crowded_out: binning.crowded_out,
        }
    }
}

impl SavedBinning {
    pub fn load(self) -> Result<Binning> {
        let input = Input::from(self.input);
        let fits_a_byte = self.cuts.len() < MAX_VALUES && input.levels().len() <= MAX_VALUES;
        require(
            fits_a_byte && are_cuts(&self.cuts),
            "a column's bins are impossible",
        )?;
        Ok(Binning {
            input,
            cuts: self.cuts,
            varies: self.varies,
            crowded_out: self.crowded_out,
            unlisted: Unlisted::MaybeUnseen,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn blocks_hold_the_interval_of_each_number_even_where_codes_are_out_of_order() {
        let mut random = Random::new(1, "numbers", 0);
        let numbers = Vec::from_iter((0..900).map(|_| random.below(400) as f64 - 200.0));
        let binning = Binning {
            input: Input {
                column: "x".into(),
                kind: InputKind::Number,
            },
            cuts: vec![-150.0, -3.5, 0.0, 1.0, 120.0],
            varies: true,
            crowded_out: 0.0,
            unlisted: Unlisted::Unseen,
        };
        let plain = Vec::from_iter(
            numbers
                .iter()
                .map(|&x| 1 + interval(&binning.cuts, x) as u8),
        );
        let as_text = Column::from_levels("x", numbers.iter().map(f64::to_string));
        for column in [Column::from_numbers("x", numbers), as_text] {
            let input = binning.input.bind(&column).unwrap();
            let binners = binners(std::slice::from_ref(&binning), vec![input]);
            let rows = Vec::from_iter(0..900);
            let blocks = Block::of_each(&binners, &Vec::from_iter(rows.chunks(47)));
            assert_eq!(
                Vec::from_iter(blocks.into_iter().flat_map(|block| block.bins)),
                plain
            );
        }
    }

    #[test]
    fn a_rare_code_shares_no_bin_with_real_values() {
        let mut random = Random::new(1, "measurements", 0);
        let measured = Vec::from_iter((0..20_000).map(|_| 1.0 + 98.0 * random.unit()));
        let counted = Vec::from_iter(measured.iter().map(|value| (10.0 * value).floor()));
        for (real, codes) in [
            (&measured, &[-999.0][..]),
            (&measured, &[-9.0, -8.0, 0.0, 50.0, 997.0, 998.0, 999.0]),
            (&counted, &[9.0, 9999.0]),
        ] {
            let column = Column::from_numbers("x", [real.clone(), codes.repeat(12)].concat());
            let rows = Vec::from_iter(0..column.len() as u32);
            let cuts = numeric_cuts(&column, &column.counts(&rows));
            assert!((240..MAX_VALUES).contains(&cuts.len()));
            for &code in codes {
                let bin = interval(&cuts, code);
                assert!(
                    real.iter().all(|&value| interval(&cuts, value) != bin),
                    "{code}"
                );
            }
        }
    }
}
