//! One column as a file spells it: each distinct spelling once, and a code for each row.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::Decimal;
use super::measurements::{Cells, Measurements};
use super::records::Record;
use crate::error::Error;
use crate::table::numeral::{Numeral, widened};
use crate::table::{Codes, LabelType, MISSING};

const UNSEEN: u32 = u32::MAX;
/// A column is measured once it has so many spellings. Fewer do if they are long, and most rows have their own.
const MANY_SPELLINGS: usize = 200;
const MANY_LONG_SPELLINGS: usize = 6;
const LONG_SPELLING: usize = 5;
/// A larger whole number may be an id, whose digits matter.
const LARGEST_MEASUREMENT: f64 = 1e15;

/// What a file's own header says of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numeric,
    Categorical,
    Label,
    Weight,
    /// It describes the samples of a matrix, and may tell their labels. It is a feature only on request.
    Annotation,
    Skipped,
}

/// How a file gave a cell, which limits what may be guessed of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Plain text, which may be a number in any style or a word for a missing value.
    Bare,
    /// Text in quotes, which may matter if other fields of the file have none.
    Quoted,
    /// Text that the format declares to be a value.
    Level,
    /// The same, and the spaces around it are part of it.
    Exact,
    /// A number that the format stores as one, spelt here with a decimal point. It need not be finite.
    Number,
}

impl Form {
    /// The part of a cell's text that is its value.
    pub fn value_of(self, text: &str) -> &str {
        match self {
            Self::Exact => text,
            _ => text.trim(),
        }
    }

    const ALL: [Self; 5] = [
        Self::Bare,
        Self::Quoted,
        Self::Level,
        Self::Exact,
        Self::Number,
    ];
}

/// A cell of a file. An empty one is a missing value.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Field<'a> {
    pub text: Cow<'a, str>,
    pub form: Form,
}

impl<'a> Field<'a> {
    pub const EMPTY: Self = Self {
        text: Cow::Borrowed(""),
        form: Form::Bare,
    };

    pub fn new(text: impl Into<Cow<'a, str>>, form: Form) -> Self {
        let text = text.into();
        Self { text, form }
    }

    pub fn bare(text: impl Into<Cow<'a, str>>) -> Self {
        Self::new(text, Form::Bare)
    }

    pub fn number(number: impl ToString) -> Self {
        Self::new(number.to_string(), Form::Number)
    }

    pub fn into_owned(self) -> Field<'static> {
        Field::new(self.text.into_owned(), self.form)
    }

    pub fn is_blank(&self) -> bool {
        self.form.value_of(&self.text).is_empty()
    }
}

/// A number as a typed file stores it.
pub(super) trait Stored: Copy + ToString {
    /// The double that is spelt as it is, if it is no huge integer.
    fn as_double(self) -> f64;
}

macro_rules! stored_exactly {
    ($($kind:ty),*) => {$(
        impl Stored for $kind {
            #[inline(always)]
            fn as_double(self) -> f64 {
                self as f64
            }
        }
    )*};
}
stored_exactly!(i8, i16, i32, i64, u8, u16, u32, u64, f64);

impl Stored for f32 {
    fn as_double(self) -> f64 {
        widened(self)
    }
}

/// Where a cell stands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    /// An index into the files that were read.
    pub file: u32,
    /// From 1. It is 0 in a format that has no lines.
    pub line: u32,
}

/// One of the distinct cells of a column, with the place where it first stood.
#[derive(Debug, Clone)]
pub(super) struct Spelling {
    pub text: Box<str>,
    pub form: Form,
    pub place: Place,
    pub cells: Cells,
}

pub(super) struct RawColumn {
    pub name: String,
    pub declared: Declared,
    /// Why its cells cannot be read, which matters only if they are wanted.
    pub fault: Option<Error>,
    /// In a format that has types.
    pub stored_as: Option<LabelType>,
    pub codes: Codes,
    /// The line of its first empty cell, which has no spelling.
    pub first_empty_line: Option<u32>,
    /// For each form, the code and first place of each text.
    known: [HashMap<Box<str>, (u32, Place)>; Form::ALL.len()],
    /// One-byte cells of the first such cell's form skip the hash map: most features are flags and small counts.
    short: Vec<u32>,
    short_form: Option<Form>,
    /// The codes of a typed file's numbers, which then need not be spelt.
    by_bits: HashMap<u64, u32>,
    measuring: Option<Box<Measuring>>,
    /// How many rows it is likely to get.
    pub expected_rows: usize,
    /// The numbers that the user has declared missing, which only some of their spellings may be.
    pub missing_numbers: Arc<[f64]>,
}

/// What a column needs once it has many different numbers.
#[derive(Default)]
struct Measuring {
    measurements: Measurements,
    /// The spellings that stand for measurements, each with its code.
    examples: Vec<(u32, Spelling)>,
    /// The codes of numerals, by their file, form and shape.
    by_shape: HashMap<u64, u32>,
    /// The latest file of typed numbers, and their code.
    typed: Option<(u32, u32)>,
}

impl RawColumn {
    pub fn new(name: String, declared: Declared) -> Self {
        Self {
            name,
            declared,
            fault: None,
            stored_as: None,
            codes: Codes::default(),
            first_empty_line: None,
            known: Default::default(),
            short: Vec::new(),
            short_form: None,
            by_bits: HashMap::default(),
            measuring: None,
            expected_rows: 0,
            missing_numbers: Arc::default(),
        }
    }

    /// Adds the field at one position of each row.
    pub fn push_rows(&mut self, rows: &[&Record], position: Option<usize>, file: u32) {
        for row in rows {
            let line = row.line as u32;
            match position.and_then(|position| row.fields.get(position)) {
                Some(field) => self.push_inline(field, Place { file, line }),
                None => self.push_spelt(&Field::EMPTY, Place { file, line }),
            }
        }
    }

    pub fn push(&mut self, field: &Field, place: Place) {
        self.push_inline(field, place);
    }

    #[inline(always)]
    fn push_inline(&mut self, field: &Field, place: Place) {
        if let Some(measuring) = &mut self.measuring
            && let Some(numeral) = Numeral::parse(&field.text)
            && !self.missing_numbers.contains(&numeral.value)
        {
            let entry = self.codes.entries().len();
            (measuring.measurements).set(entry, numeral.value, numeral.residual());
            let key =
                u64::from(place.file) << 35 | (field.form as u64) << 32 | u64::from(numeral.shape);
            let known = measuring.by_shape.get(&key).copied();
            let code = known.unwrap_or_else(|| {
                let code = self.add_example(field, place, Cells::Shaped);
                self.measuring
                    .get_or_insert_default()
                    .by_shape
                    .insert(key, code);
                code
            });
            return self.codes.push(code);
        }
        self.push_spelt(field, place);
    }

    /// Adds a cell under a spelling of its own.
    #[inline]
    pub fn push_spelt(&mut self, field: &Field, place: Place) {
        let code = match field.text.as_bytes() {
            [] => self.empty_code(place),
            &[byte] if self.short_form == Some(field.form) => match self.short[byte as usize] {
                UNSEEN => self.code(field, place),
                code => code,
            },
            _ => self.code(field, place),
        };
        self.codes.push(code);
    }

    /// As pushing its [`Field::number`].
    #[inline(always)]
    pub fn push_number(&mut self, stored: impl Stored, place: Place) {
        let number = stored.as_double();
        if let Some(measuring) = &mut self.measuring
            && is_measurable(number)
            && !self.missing_numbers.contains(&number)
        {
            (measuring.measurements).set(self.codes.entries().len(), number, None);
            let known = measuring.typed.filter(|&(file, _)| file == place.file);
            let (_, code) = known.unwrap_or_else(|| {
                let code = self.add_example(&Field::number(number), place, Cells::Shortest);
                *self
                    .measuring
                    .get_or_insert_default()
                    .typed
                    .insert((place.file, code))
            });
            return self.codes.push(code);
        }
        let known = self.by_bits.get(&number.to_bits()).copied();
        let code = known.unwrap_or_else(|| {
            let code = self.code(&Field::number(stored), place);
            if is_measurable(number) || !number.is_finite() {
                self.by_bits.insert(number.to_bits(), code);
            }
            code
        });
        self.codes.push(code);
    }

    /// The same for many. Most stretches of them need no decision for each.
    pub fn push_numbers<T: Stored>(&mut self, stored: &[T], place: Place) {
        const STRETCH: usize = 64;
        for stored in stored.chunks(STRETCH) {
            let mut numbers = [0.0; STRETCH];
            if let Some(measuring) = &mut self.measuring
                && let Some((_, code)) = measuring.typed.filter(|&(file, _)| file == place.file)
                && let Codes::U8(codes) = &mut self.codes
                && self.missing_numbers.is_empty()
                && (numbers.iter_mut().zip(stored)).fold(true, |all, (number, stored)| {
                    *number = stored.as_double();
                    all & is_measurable(*number)
                })
            {
                measuring
                    .measurements
                    .extend(codes.len(), numbers[..stored.len()].iter().copied());
                codes.resize(codes.len() + stored.len(), code as u8);
            } else {
                stored
                    .iter()
                    .for_each(|&number| self.push_number(number, place));
            }
        }
    }

    #[cold]
    fn add_example(&mut self, field: &Field, place: Place, cells: Cells) -> u32 {
        let (code, text, form) = (
            self.distinct() as u32 + 1,
            field.text.as_ref().into(),
            field.form,
        );
        let measuring = self.measuring.get_or_insert_default();
        measuring.examples.push((
            code,
            Spelling {
                text,
                form,
                place,
                cells,
            },
        ));
        if self.codes.as_sparse().is_none() {
            measuring.measurements.reserve(self.expected_rows);
        }
        code
    }

    /// Adds the same cell until the column has `rows` rows.
    pub fn fill_to(&mut self, rows: usize, field: &Field, place: Place) {
        if self.codes.len() < rows {
            let code = self.code(field, place);
            (self.codes.len()..rows).for_each(|_| self.codes.push(code));
        }
    }

    /// The same for the cell that a sparse file leaves out, which takes no room.
    pub fn skip_to(&mut self, rows: usize, absent: &Field, place: Place) {
        if self.codes.len() < rows {
            let code = self.code(absent, place);
            self.codes.skip_to(rows, code);
        }
    }

    #[inline]
    fn empty_code(&mut self, place: Place) -> u32 {
        self.first_empty_line.get_or_insert(place.line);
        MISSING
    }

    fn code(&mut self, field: &Field, place: Place) -> u32 {
        let text: &str = &field.text;
        if let Some(&(code, _)) = self.known[field.form as usize].get(text) {
            return code;
        }
        if field.is_blank() {
            return self.empty_code(place);
        }
        let distinct = self.distinct() + 1;
        let code = distinct as u32;
        self.known[field.form as usize].insert(text.into(), (code, place));
        if let &[byte] = text.as_bytes()
            && *self.short_form.get_or_insert(field.form) == field.form
        {
            self.short.resize(128, UNSEEN);
            self.short[byte as usize] = code;
        }
        let mostly_differ =
            text.len() >= LONG_SPELLING && 2 * distinct > self.codes.entries().len();
        if distinct
            >= if mostly_differ {
                MANY_LONG_SPELLINGS
            } else {
                MANY_SPELLINGS
            }
            && is_measuring_on()
        {
            self.measuring.get_or_insert_default();
        }
        code
    }

    pub fn distinct(&self) -> usize {
        let examples = self
            .measuring
            .as_ref()
            .map_or(0, |measuring| measuring.examples.len());
        examples + self.known.iter().map(HashMap::len).sum::<usize>()
    }

    /// The number in each row from `first` on, where there is one under this decimal mark.
    pub fn numbers_from(&self, first: usize, decimal: Decimal) -> Vec<f64> {
        // For a spelling that stands for measurements, this is their factor.
        let mut by_code = vec![None; self.distinct() + 1];
        for (known, form) in self.known.iter().zip(Form::ALL) {
            for (text, &(code, _)) in known {
                by_code[code as usize] = decimal.read(text, form);
            }
        }
        let none = Measuring::default();
        let measuring = self.measuring.as_deref().unwrap_or(&none);
        for (code, example) in &measuring.examples {
            by_code[*code as usize] = example.factor(decimal);
        }
        let mut measured = vec![0.0; self.codes.len() - first];
        measuring
            .measurements
            .fetch(&self.codes, None, first, &mut measured);
        let number = |(row, measured): (usize, f64)| {
            Some(
                by_code[self.codes.get(row) as usize]?
                    * if measured.is_nan() { 1.0 } else { measured },
            )
        };
        (first..).zip(measured).filter_map(number).collect()
    }

    pub fn take_measurements(&mut self) -> Measurements {
        self.measuring.take().unwrap_or_default().measurements
    }

    /// Takes out the spellings in the order of their codes, which is that of their first appearance.
    pub fn take_spellings(&mut self) -> Vec<Spelling> {
        let mut ordered: Vec<Option<Spelling>> = vec![None; self.distinct()];
        for (known, form) in std::mem::take(&mut self.known).into_iter().zip(Form::ALL) {
            for (text, (code, place)) in known {
                let cells = Cells::Equal;
                ordered[code as usize - 1] = Some(Spelling {
                    text,
                    form,
                    place,
                    cells,
                });
            }
        }
        for (code, example) in self
            .measuring
            .iter_mut()
            .flat_map(|measuring| measuring.examples.drain(..))
        {
            ordered[code as usize - 1] = Some(example);
        }
        ordered.into_iter().flatten().collect()
    }
}

/// A column's numbers lose the sign of a zero.
#[inline(always)]
fn is_measurable(number: f64) -> bool {
    (number.abs() < LARGEST_MEASUREMENT) & ((number != 0.0) | number.is_sign_positive())
}

#[cfg(not(test))]
fn is_measuring_on() -> bool {
    true
}

/// The tests also read each table the plain way, with a spelling for every different cell.
#[cfg(test)]
fn is_measuring_on() -> bool {
    !super::tests::measurements::IS_PLAIN.get()
}
