//! One column as a file spells it: each distinct spelling once, and a code for each row.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::error::Error;
use crate::table::{Codes, LabelType, MISSING};

const UNSEEN: u32 = u32::MAX;

/// What a file's own header says of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Declared {
    #[default]
    Nothing,
    Numeric,
    Categorical,
    Label,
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

    pub fn is_blank(&self) -> bool {
        self.form.value_of(&self.text).is_empty()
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
#[derive(Debug)]
pub(super) struct Spelling {
    pub text: Box<str>,
    pub form: Form,
    pub place: Place,
}

pub(super) struct RawColumn {
    pub name: String,
    pub declared: Declared,
    /// Why its cells cannot be read, which matters only if they are wanted.
    pub fault: Option<Error>,
    /// In a format that has types.
    pub stored_as: Option<LabelType>,
    pub codes: Codes,
    /// For each form, the code and first place of each text.
    known: [HashMap<Box<str>, (u32, Place)>; Form::ALL.len()],
    /// One-byte cells of the first such cell's form skip the hash map: most features are flags and small counts.
    short: Vec<u32>,
    short_form: Option<Form>,
}

impl RawColumn {
    pub fn new(name: String, declared: Declared) -> Self {
        Self {
            name,
            declared,
            fault: None,
            stored_as: None,
            codes: Codes::default(),
            known: Default::default(),
            short: Vec::new(),
            short_form: None,
        }
    }

    #[inline]
    pub fn push(&mut self, field: &Field, place: Place) {
        let code = match field.text.as_bytes() {
            [] => MISSING,
            &[byte] if self.short_form == Some(field.form) => match self.short[byte as usize] {
                UNSEEN => self.code(field, place),
                code => code,
            },
            _ => self.code(field, place),
        };
        self.codes.push(code);
    }

    /// Adds the same cell until the column has `rows` rows.
    pub fn fill_to(&mut self, rows: usize, field: &Field, place: Place) {
        if self.codes.len() < rows {
            let code = self.code(field, place);
            (self.codes.len()..rows).for_each(|_| self.codes.push(code));
        }
    }

    fn code(&mut self, field: &Field, place: Place) -> u32 {
        let text: &str = &field.text;
        if let Some(&(code, _)) = self.known[field.form as usize].get(text) {
            return code;
        }
        if field.is_blank() {
            return MISSING;
        }
        let code = self.distinct() as u32 + 1;
        self.known[field.form as usize].insert(text.into(), (code, place));
        if let &[byte] = text.as_bytes()
            && *self.short_form.get_or_insert(field.form) == field.form
        {
            self.short.resize(128, UNSEEN);
            self.short[byte as usize] = code;
        }
        code
    }

    pub fn distinct(&self) -> usize {
        self.known.iter().map(HashMap::len).sum()
    }

    /// The code, text and form of each spelling, in no order.
    pub fn spellings(&self) -> impl Iterator<Item = (u32, &str, Form)> {
        let by_form = self.known.iter().zip(Form::ALL);
        by_form.flat_map(|(known, form)| {
            let entries = known.iter();
            entries.map(move |(text, &(code, _))| (code, &**text, form))
        })
    }

    /// Takes out the spellings in the order of their codes, which is that of their first appearance.
    pub fn take_spellings(&mut self) -> Vec<Spelling> {
        let mut ordered: Vec<Option<Spelling>> = Vec::new();
        ordered.resize_with(self.distinct(), || None);
        for (known, form) in std::mem::take(&mut self.known).into_iter().zip(Form::ALL) {
            for (text, (code, place)) in known {
                ordered[code as usize - 1] = Some(Spelling { text, form, place });
            }
        }
        ordered.into_iter().flatten().collect()
    }
}
