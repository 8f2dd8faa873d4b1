//! Rows as points. Levels and 0/1 numbers become bits, so most of a distance is one XOR and a count.

use rayon::prelude::*;

use crate::table::inputs::{Bound, Input, InputKind, UNSEEN, present_codes};
use crate::table::{Dataset, Feature, MISSING, with_codes};

/// A column of more levels than this is held as its level's number, in place of a bit for each level.
const MAX_LEVELS_AS_BITS: usize = 64;
/// Values are kept within this, so that a sum of squares stays finite.
const LARGEST: f64 = 1e150;
const CELLS_IN_A_BATCH: usize = 16_384;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    None,
    Range,
    Z,
}

/// One column's part in the distance. A categorical column counts as one 0/1 value for each of the input's levels.
#[derive(Debug, Clone)]
pub struct Axis {
    pub input: Input,
    /// Whether the input's levels are all those met in training, so that any other is unseen.
    pub whole: bool,
    /// Of the training values, before scaling.
    pub range: f64,
    /// Stands in for a missing number.
    pub mean: f64,
    pub divisor: f64,
}

impl Axis {
    /// `run` holds features of one column, and each of `rows` stands for its weight over `unit` rows.
    pub fn new(
        run: &[Feature],
        data: &Dataset,
        rows: &[u32],
        weights: &[u32],
        unit: u32,
        scale: Scale,
    ) -> Self {
        let column = run[0].source(data);
        let categorical = |input, whole| Self {
            input,
            whole,
            range: 1.0,
            mean: 0.0,
            divisor: 1.0,
        };
        if let Some(levels) = run
            .iter()
            .map(|feature| feature.level)
            .collect::<Option<Vec<u32>>>()
        {
            return categorical(Input::nominal(column, levels), false);
        }
        let mut counts = vec![0; column.distinct() + 1];
        rows.iter()
            .zip(weights)
            .for_each(|(&row, weight)| counts[column.code(row as usize) as usize] += weight);
        if !column.is_numeric() {
            return categorical(Input::nominal(column, present_codes(&counts)), true);
        }
        let value = |code: u32| {
            (
                column.numbers()[code as usize - 1].clamp(-LARGEST, LARGEST),
                counts[code as usize],
            )
        };
        let values: Vec<(f64, u32)> = present_codes(&counts).map(value).collect();
        let sum = |term: &dyn Fn(f64) -> f64| {
            values
                .iter()
                .fold(0.0, |sum, &(x, n)| sum + term(x) * f64::from(n))
        };
        let known = sum(&|_| 1.0);
        let mean = sum(&|x| x) / known.max(1.0);
        let range = values
            .first()
            .zip(values.last())
            .map_or(0.0, |(low, high)| high.0 - low.0);
        let divisor = match scale {
            Scale::Range if range > 0.0 => range,
            Scale::Z if range > 0.0 => {
                // Light rows may add up to less than two.
                let degrees = (known - f64::from(unit)).max(known / 2.0);
                range * (sum(&|x| square((x - mean) / range)) / degrees).sqrt()
            }
            _ => 1.0,
        };
        let input = Input {
            column: column.name.clone(),
            kind: InputKind::Number,
        };
        Self {
            input,
            whole: false,
            range,
            mean,
            divisor: divisor.max(f64::MIN_POSITIVE),
        }
    }

    /// The scaled value of each of `input`'s codes; empty for a categorical axis.
    fn values(&self, input: &Bound) -> Vec<f64> {
        let codes = 0..if self.input.kind == InputKind::Number {
            input.distinct as u32 + 1
        } else {
            0
        };
        let numbers = codes
            .map(|code| input.number_of(code))
            .map(|number| if number.is_nan() { self.mean } else { number });
        numbers
            .map(|number| (number / self.divisor).clamp(-LARGEST, LARGEST))
            .collect()
    }
}

#[inline(always)]
pub fn square(number: f64) -> f64 {
    number * number
}

/// Some rows of a table, with one input for each axis.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub inputs: &'a [Bound<'a>],
    pub rows: &'a [u32],
}

/// A point is `bit_words` words of bits, then one word for each column of many levels, then its numbers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub bit_words: usize,
    pub words: usize,
    pub numbers: usize,
}

#[derive(Clone, Copy)]
enum Place {
    /// The first of the axis's bits.
    Bits(usize),
    Flag(usize),
    Level(usize),
    Number(usize),
}

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub words: &'a [u32],
    pub numbers: &'a [f64],
}

pub struct Points {
    pub layout: Layout,
    pub len: usize,
    words: Vec<u32>,
    numbers: Vec<f64>,
}

impl Points {
    /// Encodes the training rows and the queries in one layout.
    pub fn encode(axes: &[Axis], tables: [Rows; 2]) -> [Self; 2] {
        let values: [Vec<Vec<f64>>; 2] = tables.map(|table| {
            axes.iter()
                .zip(table.inputs)
                .map(|(axis, input)| axis.values(input))
                .collect()
        });
        let is_flag = |at: usize| {
            tables.iter().zip(&values).all(|(table, values)| {
                let other: Vec<bool> = values[at]
                    .iter()
                    .map(|&value| value != 0.0 && value != 1.0)
                    .collect();
                with_codes!(table.inputs[at].codes, codes => {
                    !table.rows.iter().any(|&row| other[codes[row as usize] as usize])
                })
            })
        };
        let (mut bits, mut levels, mut numbers) = (0, 0, 0);
        let next = |counter: &mut usize, size: usize| std::mem::replace(counter, *counter + size);
        let places: Vec<Place> = (axes.iter().enumerate())
            .map(|(at, axis)| match &axis.input.kind {
                InputKind::Levels(known_levels) if known_levels.len() <= MAX_LEVELS_AS_BITS => {
                    Place::Bits(next(&mut bits, known_levels.len()))
                }
                InputKind::Levels(_) => Place::Level(next(&mut levels, 1)),
                _ if is_flag(at) => Place::Flag(next(&mut bits, 1)),
                _ => Place::Number(next(&mut numbers, 1)),
            })
            .collect();
        let bit_words = bits.div_ceil(32);
        let layout = Layout {
            bit_words,
            words: bit_words + levels,
            numbers,
        };
        [0, 1].map(|at| Self::new(layout, &places, tables[at], &values[at]))
    }

    fn new(layout: Layout, places: &[Place], table: Rows, values: &[Vec<f64>]) -> Self {
        let (mut in_words, mut in_numbers) = (Vec::new(), Vec::new());
        for ((input, &place), values) in table.inputs.iter().zip(places).zip(values) {
            let levels = (0..=input.distinct as u32).map(|code| input.level_of(code));
            let levels = levels.map(|level| if level == UNSEEN { MISSING } else { level });
            let bit = |bit: usize, is_set: bool| {
                if is_set {
                    (bit / 32, 1 << (bit % 32))
                } else {
                    (0, 0)
                }
            };
            // For each code, a word and what to set in it.
            let by_code: Vec<(usize, u32)> = match place {
                Place::Bits(first) => levels
                    .map(|code| bit(first + code.max(1) as usize - 1, code != MISSING))
                    .collect(),
                Place::Flag(at) => values.iter().map(|&value| bit(at, value == 1.0)).collect(),
                Place::Level(at) => levels.map(|level| (layout.bit_words + at, level)).collect(),
                Place::Number(at) => {
                    in_numbers.push((input.codes, at, values));
                    continue;
                }
            };
            in_words.push((input.codes, by_code));
        }
        let words = filled(table.rows, layout.words, |points, rows| {
            for (codes, by_code) in &in_words {
                with_codes!(codes, codes => for (point, &row) in points.chunks_exact_mut(layout.words).zip(rows) {
                    let (word, bits) = by_code[codes[row as usize] as usize];
                    point[word] |= bits;
                });
            }
        });
        let numbers = filled(table.rows, layout.numbers, |points, rows| {
            for &(codes, at, values) in &in_numbers {
                with_codes!(codes, codes => for (point, &row) in points.chunks_exact_mut(layout.numbers).zip(rows) {
                    point[at] = values[codes[row as usize] as usize];
                });
            }
        });
        Self {
            layout,
            len: table.rows.len(),
            words,
            numbers,
        }
    }

    #[inline(always)]
    pub fn get(&self, point: usize) -> Point<'_> {
        let Layout { words, numbers, .. } = self.layout;
        Point {
            words: &self.words[point * words..][..words],
            numbers: &self.numbers[point * numbers..][..numbers],
        }
    }
}

/// `width` cells for each row, filled a few rows at a time so that they stay in cache while the columns go by.
fn filled<T: Clone + Default + Send>(
    rows: &[u32],
    width: usize,
    fill: impl Fn(&mut [T], &[u32]) + Sync,
) -> Vec<T> {
    let batch = (CELLS_IN_A_BATCH / width.max(1)).clamp(16, 128);
    let mut cells = vec![T::default(); rows.len() * width];
    if width > 0 {
        let batches = cells
            .par_chunks_mut(batch * width)
            .zip(rows.par_chunks(batch));
        batches
            .with_min_len(1 + 512 / width)
            .for_each(|(cells, rows)| fill(cells, rows));
    }
    cells
}

/// Two different levels are 2 apart, and any level is 1 from none, which is 0.
#[inline(always)]
pub fn level_distance(a: u32, b: u32) -> u32 {
    if a == b { 0 } else { a.min(1) + b.min(1) }
}

impl Layout {
    #[inline(always)]
    pub fn word_distance(self, a: Point, b: Point) -> u32 {
        let pairs = a.words.iter().zip(b.words).enumerate();
        pairs
            .map(|(at, (&a, &b))| {
                if at < self.bit_words {
                    (a ^ b).count_ones()
                } else {
                    level_distance(a, b)
                }
            })
            .sum()
    }

    /// The squared distances. Every kernel adds in this order: the whole-number part, then each number in turn.
    pub fn distances<const N: usize>(self, query: Point, others: [Point; N]) -> [f64; N] {
        let mut sums = others.map(|other| f64::from(self.word_distance(query, other)));
        let others = others.map(|other| &other.numbers[..query.numbers.len()]);
        for (at, number) in query.numbers.iter().enumerate() {
            for (sum, other) in sums.iter_mut().zip(others) {
                *sum += square(number - other[at]);
            }
        }
        sums
    }
}
