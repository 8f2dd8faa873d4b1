//! Decides which columns are numeric, and turns text into typed columns.

use rayon::prelude::*;

use super::digits::{is_padded_or_long, loses_digits, loses_identity};
use super::levels::categorical;
use super::notes::{Note, Topic, summarised};
use super::numbers::{NumberStyle, is_number};
use super::placeholders::is_placeholder;
use super::raw_column::{Declared, Spelling};
use super::text_table::{Presence, TextColumn};
use super::{DateOrder, Decimal, TextTable};
use crate::error::{Error, Result};
use crate::table::identifiers::Naming;
use crate::table::{Column, NumberedLabel, TaskKind};

/// With more different words than this among numbers, only the first is named.
const STRAYS_LISTED: usize = 6;
/// A sparse column stays so if it lists one row in so many at most, and its table has so many cells.
const ROWS_FOR_A_LISTED_ONE: usize = 8;
const FEWEST_SPARSE_CELLS: usize = if cfg!(test) { 1 << 10 } else { 1 << 22 };

/// What a column is for, which decides whether its numbers are values or names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// Numeric if its values are numbers or dates.
    Feature,
    /// The same, unless some are padded or long, as `007` is.
    FeatureOrId,
    /// The same, unless two spellings would then be one key.
    NumericKey,
    /// The same, unless any digit would be lost.
    Carried,
    /// As `Carried`, but nothing reads it, so nothing is noted.
    PassThrough,
    /// Always categorical.
    Level,
    /// Always categorical, with one class for `1` and `1.0`.
    Class,
    /// Always numeric. A value that is no number is a fault.
    Number,
    /// The same, unless it holds dates.
    NumberOrDate,
}

impl Treatment {
    pub(super) fn is_always_numeric(self) -> bool {
        matches!(self, Self::Number | Self::NumberOrDate)
    }
}

/// A table's typed columns, with the notes on each.
pub struct Typing {
    pub columns: Vec<Column>,
    notes: Vec<Vec<Note>>,
    convention: Option<Decimal>,
}

impl Typing {
    /// Drops the notes on a column that only matter to a model.
    pub(super) fn ignore(&mut self, at: usize) {
        self.notes[at].retain(|(topic, _)| matches!(topic, Topic::Unreadable | Topic::Digits));
    }
}

impl TextTable {
    /// The typed columns, and all that the user should know of the reading.
    pub fn into_columns(mut self, treatments: &[Treatment]) -> Result<(Vec<Column>, Vec<String>)> {
        let mut typing = self.type_columns(treatments)?;
        Ok((std::mem::take(&mut typing.columns), self.into_notes(typing)))
    }

    pub fn into_notes(mut self, typing: Typing) -> Vec<String> {
        self.notes
            .extend(summarised(typing.notes.into_iter().flatten()));
        self.notes
    }

    /// The column that was `typed`, under another treatment. Of its notes, only that on a stray word still matters.
    pub(super) fn retyped(
        &self,
        typing: &mut Typing,
        at: usize,
        typed: &Column,
        treatment: Treatment,
    ) -> Result<Column> {
        let mut column = self.columns[at].spelt_out(Some(typed));
        let style = number_style((&column, &treatment));
        typing.notes[at].retain(|(topic, _)| *topic == Topic::NotNumeric);
        Ok(self
            .typed(&mut column, treatment, style, typing.convention)?
            .0)
    }

    pub fn type_columns(&mut self, treatments: &[Treatment]) -> Result<Typing> {
        let only_typed = self.options.missing_only.is_some();
        let treated = self.columns.par_iter_mut().zip(treatments);
        treated.for_each(|(column, &treatment)| column.mark_placeholders(treatment, only_typed));
        let treated = self.columns.par_iter().zip(treatments);
        let styles: Vec<Option<NumberStyle>> = treated.map(number_style).collect();
        let convention = self.convention(&styles);
        let mut texts = std::mem::take(&mut self.columns);
        let width = texts.len();
        let treated = texts.par_iter_mut().zip(treatments).zip(styles);
        let typed = treated.map(|((column, &treatment), style)| {
            let (mut typed, notes) = self.typed(column, treatment, style, convention)?;
            let rows = typed.len();
            if typed.codes.entries().len() * ROWS_FOR_A_LISTED_ONE > rows
                || rows * width < FEWEST_SPARSE_CELLS
            {
                typed.codes = typed.codes.into_dense();
            }
            Ok((typed, notes))
        });
        let typed: Vec<Result<(Column, Vec<Note>)>> = typed.collect();
        self.columns = texts;
        let (columns, notes): (Vec<Column>, Vec<Vec<Note>>) =
            typed.into_iter().collect::<Result<_>>()?;
        Ok(Typing {
            columns,
            notes,
            convention,
        })
    }

    /// The decimal mark of the table, if it was given or its columns agree on one.
    fn convention(&mut self, styles: &[Option<NumberStyle>]) -> Option<Decimal> {
        if self.options.decimal.is_some() {
            return self.options.decimal;
        }
        let shown = |decimal| styles.contains(&Some(NumberStyle::Only(decimal)));
        if shown(Decimal::Comma) {
            let note = "numbers are read with a decimal comma";
            self.notes.push(note.to_string());
        }
        match (shown(Decimal::Point), shown(Decimal::Comma)) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            _ => None,
        }
    }

    fn typed(
        &self,
        column: &mut TextColumn,
        treatment: Treatment,
        style: Option<NumberStyle>,
        convention: Option<Decimal>,
    ) -> Result<(Column, Vec<Note>)> {
        crate::interrupt::check()?;
        let mut notes = Vec::from_iter(self.placeholders(column));
        let is_carried = matches!(treatment, Treatment::Carried | Treatment::PassThrough);
        match &column.fault {
            Some(fault) if !is_carried => return Err(fault.clone()),
            Some(_) => notes.push((
                Topic::Unreadable,
                format!(
                    "'{}' is left empty, since a table cannot hold its cells",
                    column.name
                ),
            )),
            None => {}
        }
        let may_be_dates = match treatment {
            Treatment::Feature | Treatment::FeatureOrId => {
                self.options.dates != Some(DateOrder::Text)
            }
            _ => treatment == Treatment::NumberOrDate,
        };
        if may_be_dates
            && let Some(dates) = self.dates_in(column, treatment.is_always_numeric(), &mut notes)?
        {
            return Ok((dates, notes));
        }
        let decimal = match style {
            None => None,
            Some(NumberStyle::Text) if treatment.is_always_numeric() => {
                return Err(self.not_all_numbers(column, treatment));
            }
            Some(NumberStyle::Text) => {
                notes.extend(self.why_not_numeric(column)?);
                None
            }
            Some(NumberStyle::Either) => Some(Decimal::Point),
            Some(NumberStyle::Only(own)) => {
                Some(own).filter(|&found| self.options.decimal.is_none_or(|given| given == found))
            }
            Some(NumberStyle::Ambiguous) => match convention {
                None if is_carried => self.settle(column).ok(),
                None => Some(self.settle(column)?),
                known => known,
            },
        };
        let decimal = decimal.filter(|&mark| !holds_names(column, treatment, mark, &mut notes));
        let is_measured = column.is_measured();
        let values = match decimal {
            None if treatment.is_always_numeric() => {
                return Err(self.not_all_numbers(column, treatment));
            }
            // Which keys a number would merge is not told by the shapes of their numerals.
            Some(decimal)
                if is_measured
                    && treatment != Treatment::NumericKey
                    && column.has_values_by(decimal) =>
            {
                let by_code =
                    Vec::from_iter([f64::NAN].into_iter().chain(numbers(column, decimal)));
                column.take_measurements(&by_code)
            }
            _ if is_measured => {
                return self.typed(&mut column.spelt_out(None), treatment, style, convention);
            }
            Some(decimal) => numeric(column, decimal),
            None => {
                notes.extend(self.missing_words(column, treatment));
                categorical(column, treatment, self.options.merge_spellings, &mut notes)
            }
        };
        if treatment == Treatment::PassThrough {
            notes.retain(|(topic, _)| *topic == Topic::Unreadable);
        }
        Ok((
            if is_measured {
                values
            } else {
                column.spread(values)
            },
            notes,
        ))
    }

    /// With no other evidence `1.234` is a fraction, and `1,234` is in doubt.
    fn settle(&self, column: &TextColumn) -> Result<Decimal> {
        let Some(doubtful) = column.values().find(|spelling| spelling.text.contains(',')) else {
            return Ok(Decimal::Point);
        };
        let cause = format!(
            "the comma of '{}' in '{}' is in doubt; \
             add --decimal comma, or --decimal point if it parts thousands",
            doubtful.text, column.name
        );
        Err(self.fault(doubtful.place, cause))
    }

    fn not_all_numbers(&self, column: &TextColumn, treatment: Treatment) -> Error {
        let name = &column.name;
        let mut strays = column
            .values()
            .filter(|spelling| !is_number(&spelling.text));
        let Some(stray) = strays.next() else {
            return Error::failed(format!(
                "'{name}' must hold numbers with one decimal mark; correct it, or give the right --decimal"
            ));
        };
        let word = stray.text.trim();
        let advice = match treatment {
            _ if strays.count() < STRAYS_LISTED => {
                format!("if it means missing, add --missing '{word}'")
            }
            Treatment::NumberOrDate => {
                "nor is it a date, so respell the column as numbers, or as dates such as 2024-01-31"
                    .to_string()
            }
            _ => "respell the column, or name another".to_string(),
        };
        let cause = format!("'{name}' must hold numbers, and '{word}' is none; {advice}");
        self.fault(stray.place, cause)
    }

    /// The task that the label at this place has, if none is asked for.
    pub(super) fn default_task(&self, label: usize) -> TaskKind {
        let column = &self.columns[label];
        let numbers = column.untyped().filter(|text| !is_placeholder(text));
        let decimal = match NumberStyle::of(numbers) {
            _ if column.declared == Declared::Categorical => return TaskKind::Classification,
            NumberStyle::Text => return TaskKind::Classification,
            NumberStyle::Only(mark) => mark,
            _ => self.options.decimal.unwrap_or(Decimal::Point),
        };
        let spelt = column.is_measured().then(|| column.spelt_out(None));
        let values = numeric(spelt.as_ref().unwrap_or(column), decimal);
        NumberedLabel::new(values.numbers(), column.codes.len()).default_task()
    }

    /// Names the cell that keeps a column of numbers from being numeric.
    fn why_not_numeric(&self, column: &TextColumn) -> Result<Option<Note>> {
        let name = &column.name;
        let strays = column
            .values()
            .filter(|spelling| !is_number(&spelling.text));
        let words = strays
            .clone()
            .filter(|spelling| !is_placeholder(&spelling.text));
        let Some(stray) = words.clone().chain(strays.clone()).next() else {
            let note = format!("'{name}' mixes decimal points and commas, so it is categorical");
            return Ok(Some((Topic::NotNumeric, note)));
        };
        let word = stray.text.trim();
        let cause = format!("'{word}' in '{name}' is not a number");
        let listed = Vec::from_iter(words.take(STRAYS_LISTED + 1).map(|stray| stray.text.trim()));
        let advice = match listed.len() {
            2..=STRAYS_LISTED if listed.iter().all(|word| !word.contains(',')) => {
                format!(
                    "if such words mean missing, add --missing '{}'",
                    listed.join(",")
                )
            }
            _ => format!("if it means missing, add --missing '{word}'"),
        };
        if column.declared == Declared::Numeric {
            return Err(self.fault(stray.place, format!("{cause}; {advice}")));
        }
        let is_mostly_numbers = column.values().count() > 2 * strays.count();
        let (topic, note) = match listed.len() > STRAYS_LISTED || Naming::of(name).is_of_codes() {
            true => (
                Topic::Codes,
                format!("{cause}, so the column is categorical"),
            ),
            false => (
                Topic::NotNumeric,
                format!("{cause}, so the column is categorical; {advice}"),
            ),
        };
        let note = self.fault(stray.place, note).to_string();
        Ok(is_mostly_numbers.then_some((topic, note)))
    }

    fn placeholders(&self, column: &TextColumn) -> Option<Note> {
        let first = column.first_with(Presence::Placeholder)?;
        let counts = column
            .counted()
            .filter(|((_, presence), _)| *presence == Presence::Placeholder);
        let (word, name) = (first.text.trim(), &column.name);
        let remark = match counts.map(|(_, count)| count).sum::<u32>() {
            1 => format!("1 cell of '{name}', '{word}', is read as missing"),
            cells => format!("{cells} cells of '{name}', such as '{word}', are read as missing"),
        };
        Some((
            Topic::Placeholders,
            self.fault(first.place, remark).to_string(),
        ))
    }

    /// Among words, `NA` and `?` may be values or not, so the choice is told.
    fn missing_words(&self, column: &TextColumn, treatment: Treatment) -> Vec<Note> {
        let note = |topic, spelling: &Spelling, remark: &str| {
            let remark = format!("'{}' in '{}' {remark}", spelling.text.trim(), column.name);
            (topic, self.fault(spelling.place, remark).to_string())
        };
        let mut notes = Vec::new();
        if let Some(word) = column.first_with(Presence::MissingByDefault) {
            notes.push(match treatment {
                Treatment::Class => note(
                    Topic::LostLabels,
                    word,
                    "is read as missing, so its rows have no label; if it is a class, add --missing-only ''",
                ),
                _ => note(
                    Topic::MissingWord,
                    word,
                    "is read as missing; if it is a value, add --missing-only ''",
                ),
            });
        }
        if let Some(word) = column.first_with(Presence::ValueByQuotes) {
            let remark = format!(
                "is quoted, so it is a value; if it means missing, add --missing '{}'",
                word.text.trim()
            );
            notes.push(note(Topic::QuotedWord, word, &remark));
        }
        notes
    }
}

/// `None` for a column that is categorical whatever it holds.
fn number_style((column, treatment): (&TextColumn, &Treatment)) -> Option<NumberStyle> {
    let is_declared_text = matches!(column.declared, Declared::Categorical | Declared::Label);
    if (is_declared_text && !treatment.is_always_numeric())
        || matches!(treatment, Treatment::Level | Treatment::Class)
    {
        return None;
    }
    Some(NumberStyle::of(column.untyped()))
}

/// Whether a column of numbers must stay text to keep its digits. A loss that is accepted gets a note.
fn holds_names(
    column: &TextColumn,
    treatment: Treatment,
    decimal: Decimal,
    notes: &mut Vec<Note>,
) -> bool {
    let name = &column.name;
    let texts = || column.values().map(|spelling| spelling.text.trim());
    let is_id = || texts().any(is_padded_or_long);
    let mut note = |text: String| notes.push((Topic::Digits, text));
    match treatment {
        Treatment::Carried | Treatment::PassThrough => {
            if is_id() {
                return true;
            }
            let example = column.untyped().find(|text| loses_digits(text, decimal));
            example.inspect(|example| {
                note(format!(
                    "'{name}' is kept as text, since a number would not keep the digits of '{example}'; \
                     in an expression, CAST it AS REAL"
                ))
            });
            example.is_some()
        }
        Treatment::Number | Treatment::NumberOrDate => false,
        Treatment::FeatureOrId if is_id() => true,
        Treatment::NumericKey if merges_keys(column, decimal) => true,
        _ => {
            if let Some(example) = texts().find(|text| loses_identity(text, decimal)) {
                note(format!(
                    "'{name}' is read as numbers, which do not keep all digits of '{example}'; \
                     if it holds codes, import it with --categorical or --ignore"
                ));
            }
            false
        }
    }
}

/// Whether reading by value would join keys such as `7` and `007`, or `1.1` and `1.10`.
fn merges_keys(column: &TextColumn, decimal: Decimal) -> bool {
    let texts = column.values().map(|spelling| spelling.text.trim());
    let meanings: foldhash::HashSet<_> = texts.map(crate::table::spelling::meaning).collect();
    numeric(column, decimal).distinct() < meanings.len()
}

/// The value of each spelling, or NaN.
fn numbers(column: &TextColumn, decimal: Decimal) -> impl Iterator<Item = f64> {
    column.spellings.iter().map(move |(spelling, presence)| {
        let number = decimal.read(&spelling.text, spelling.form);
        number.filter(|_| presence.is_value()).unwrap_or(f64::NAN)
    })
}

/// A column with a row for each spelling.
fn numeric(column: &TextColumn, decimal: Decimal) -> Column {
    Column::from_numbers(&column.name, numbers(column, decimal))
}
