//! Builds a column row by row, at about one byte a cell.

use foldhash::HashMap;

use super::{Cell, Codes, Column, Dictionary, MISSING, with_codes};

/// Whole numbers below this skip the hash map: most features are flags and small counts.
const SMALL: usize = 64;

pub struct ColumnBuilder {
    name: String,
    numeric: bool,
    is_date: bool,
    /// Numbered in order of first appearance until `finish` sorts the values.
    codes: Codes,
    levels: HashMap<Box<str>, u32>,
    numbers: HashMap<u64, u32>,
    small_numbers: [u32; SMALL],
}

impl ColumnBuilder {
    pub fn numeric(name: &str) -> Self {
        Self {
            numeric: true,
            ..Self::categorical(name)
        }
    }

    pub fn categorical(name: &str) -> Self {
        Self {
            name: name.to_string(),
            numeric: false,
            is_date: false,
            codes: Codes::default(),
            levels: HashMap::default(),
            numbers: HashMap::default(),
            small_numbers: [MISSING; SMALL],
        }
    }

    /// An empty builder with the name and kind of `column`.
    pub fn like(column: &Column) -> Self {
        Self {
            numeric: column.is_numeric(),
            is_date: column.is_date,
            ..Self::categorical(&column.name)
        }
    }

    pub fn push_missing(&mut self) {
        self.codes.push(MISSING);
    }

    #[inline]
    pub fn push_level(&mut self, level: &str) {
        let code = self.level_code(level);
        self.codes.push(code);
    }

    /// A number that is not finite is missing.
    #[inline]
    pub fn push_number(&mut self, number: f64) {
        let code = self.number_code(number);
        self.codes.push(code);
    }

    /// Adds all rows of a column of the same kind.
    pub fn append(&mut self, column: &Column) {
        let map: Vec<u32> = (0..=column.distinct() as u32)
            .map(|code| match column.value(code) {
                Cell::Missing => MISSING,
                Cell::Number(number) => self.number_code(number),
                Cell::Level(level) => self.level_code(level),
            })
            .collect();
        with_codes!(&column.codes.to_dense(), codes => codes.iter().for_each(|&code| self.codes.push(map[code as usize])));
    }

    #[inline]
    fn level_code(&mut self, level: &str) -> u32 {
        debug_assert!(!self.numeric, "{} is numeric", self.name);
        if let Some(&code) = self.levels.get(level) {
            return code;
        }
        let code = self.levels.len() as u32 + 1;
        self.levels.insert(level.into(), code);
        code
    }

    #[inline]
    fn number_code(&mut self, number: f64) -> u32 {
        debug_assert!(self.numeric, "{} is categorical", self.name);
        let whole = number as usize;
        let small = whole < SMALL && whole as f64 == number;
        if small && self.small_numbers[whole] != MISSING {
            return self.small_numbers[whole];
        }
        if !number.is_finite() {
            return MISSING;
        }
        let next = self.numbers.len() as u32 + 1;
        // Adding zero turns -0 into 0.
        let code = *self.numbers.entry((number + 0.0).to_bits()).or_insert(next);
        if small {
            self.small_numbers[whole] = code;
        }
        code
    }

    pub fn finish(self) -> Column {
        let (dictionary, order): (Dictionary, Vec<u32>) = if self.numeric {
            let mut found: Vec<(f64, u32)> = self
                .numbers
                .into_iter()
                .map(|(bits, code)| (f64::from_bits(bits), code))
                .collect();
            found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (numbers, order) = found.into_iter().unzip();
            (Dictionary::Numbers(numbers), order)
        } else {
            let mut found: Vec<(String, u32)> = self
                .levels
                .into_iter()
                .map(|(level, code)| (level.into(), code))
                .collect();
            found.sort_unstable();
            let (levels, order) = found.into_iter().unzip();
            (Dictionary::Levels(levels), order)
        };
        let mut map = vec![MISSING; order.len() + 1];
        for (rank, &code) in order.iter().enumerate() {
            map[code as usize] = rank as u32 + 1;
        }
        Column {
            name: self.name,
            dictionary,
            codes: self.codes.mapped(&map),
            is_date: self.is_date,
        }
    }
}
