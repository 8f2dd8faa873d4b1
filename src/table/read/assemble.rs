//! Gives a sheet's columns their kinds and roles.

use rayon::prelude::*;

use super::Sheet;
use super::levels::{commonest_twins, date_readings};
use super::numbers::{Decimal, Reading, is_number};
use super::sheet::{Declared, TextColumn};
use crate::error::{Error, Result};
use crate::table::{Column, Dataset, MISSING, Role, Split};

/// A column of at most this many levels is taken to hold keywords.
const KEYWORDS: usize = 60;

/// Which column is what, by name.
#[derive(Debug, Clone, Default)]
pub struct Roles {
    pub label: Option<String>,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
    pub ignore: Vec<String>,
    pub categorical: Vec<String>,
}

/// The position of `name`, or else of the only name that differs from it in letter case.
pub fn find_column<S: AsRef<str>>(names: &[S], name: &str) -> Result<usize> {
    let lower = name.to_lowercase();
    let alike: Vec<usize> = (0..names.len())
        .filter(|&at| names[at].as_ref().to_lowercase() == lower)
        .collect();
    let exact = alike.iter().find(|&&at| names[at].as_ref() == name);
    exact
        .or(alike.first().filter(|_| alike.len() == 1))
        .copied()
        .ok_or_else(|| Error::unknown("column", name, names))
}

/// Makes a dataset of the sheet, whose rows are those of train, dev and test in turn.
pub fn assemble(sheet: &mut Sheet, sizes: [usize; 3], wanted: &Roles) -> Result<Dataset> {
    let row_names = sheet.name_columns();
    let names = sheet.names();
    let mut roles: Vec<Role> = sheet
        .columns
        .iter()
        .map(|column| {
            if column.declared == Declared::Skipped {
                Role::Carried
            } else {
                Role::Feature
            }
        })
        .collect();
    let mut assign = |name: &str, role: Role| {
        let at = find_column(&names, name)?;
        match std::mem::replace(&mut roles[at], role) {
            Role::Feature | Role::Carried => Ok(()),
            _ => Err(Error::usage(format!(
                "'{name}' cannot have two of the roles label, group, document and ignored"
            ))),
        }
    };
    for (name, role) in [
        (&wanted.label, Role::Label),
        (&wanted.group, Role::Group),
        (&wanted.document, Role::Document),
    ] {
        name.iter().try_for_each(|name| assign(name, role))?;
    }
    wanted
        .ignore
        .iter()
        .try_for_each(|name| assign(name, Role::Carried))?;
    if wanted.label.is_none() {
        let declared = sheet
            .columns
            .iter()
            .position(|column| column.declared == Declared::Label);
        let named = declared
            .or(find_column(&names, "class").ok())
            .filter(|&at| roles[at] == Role::Feature);
        let at = named.or(roles.iter().rposition(|&role| role == Role::Feature));
        roles[at.ok_or_else(|| Error::failed("no column is left to be the label"))?] = Role::Label;
    }
    if row_names && roles[0] == Role::Feature {
        roles[0] = Role::Carried;
        sheet.notes.push(format!(
            "the unnamed first column holds row names; it is kept as '{}', not as a feature",
            names[0]
        ));
    }
    if names.len() == 1 {
        let cause = format!(
            "the table has only the column '{}'; if it has more, name their --separator",
            names[0]
        );
        return Err(Error::failed(cause));
    }
    let is_text = |(role, column): (&Role, &TextColumn)| {
        *role != Role::Feature && (*role != Role::Carried || column.holds_ids())
    };
    let mut as_text: Vec<bool> = roles.iter().zip(&sheet.columns).map(is_text).collect();
    for name in &wanted.categorical {
        as_text[find_column(&names, name)?] = true;
    }
    let columns = sheet.typed(&as_text)?;
    let mut data = Dataset::new(roles.into_iter().zip(columns).collect(), sizes, None);
    data.positive = positive(&data, wanted.positive.as_deref())?;
    Ok(data)
}

/// The class asked for; else, of two classes, `1`, `true` or `yes`; else the rarer in training.
fn positive(data: &Dataset, wanted: Option<&str>) -> Result<Option<String>> {
    let classes = data.classes();
    if let Some(wanted) = wanted {
        let same_number = || {
            wanted
                .parse::<f64>()
                .ok()
                .and_then(|n| classes.iter().position(|c| c.parse() == Ok(n)))
        };
        let at = find_column(classes, wanted).ok().or_else(same_number);
        return at
            .map(|at| Some(classes[at].clone()))
            .ok_or_else(|| Error::unknown("class", wanted, classes));
    }
    let affirms = |class: &&String| {
        class.parse() == Ok(1.0) || ["true", "yes"].contains(&class.to_lowercase().as_str())
    };
    let counts = data.label().counts(&data.labelled_rows(Split::Train));
    Ok(match classes {
        [_] => classes.iter().find(affirms),
        [first, second] => classes
            .iter()
            .find(affirms)
            .or(Some(if counts[1] < counts[2] { first } else { second })),
        _ => None,
    }
    .cloned())
}

impl Sheet {
    pub fn names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.name.clone())
            .collect()
    }

    /// The columns, typed by their values unless `is_text` knows their names. Unknown ones keep their ids as text.
    pub fn typed_columns(&mut self, is_text: impl Fn(&str) -> Option<bool>) -> Result<Vec<Column>> {
        self.name_columns();
        let as_text =
            |column: &TextColumn| is_text(&column.name).unwrap_or_else(|| column.holds_ids());
        let as_text: Vec<bool> = self.columns.iter().map(as_text).collect();
        self.typed(&as_text)
    }

    /// Drops the empty columns that have no name and names the others. Tells whether the first holds row names.
    fn name_columns(&mut self) -> bool {
        self.columns
            .retain(|column| !column.name.is_empty() || !column.spellings.is_empty());
        let row_names = self
            .columns
            .first()
            .is_some_and(|column| column.name.is_empty());
        let taken = self.names();
        for (at, column) in self
            .columns
            .iter_mut()
            .enumerate()
            .filter(|(_, column)| column.name.is_empty())
        {
            column.name = format!("column{}", at + 1);
            while taken.contains(&column.name) {
                column.name.push('_');
            }
        }
        row_names
    }

    fn typed(&mut self, as_text: &[bool]) -> Result<Vec<Column>> {
        let may_be_numeric = |column: &TextColumn| {
            !matches!(column.declared, Declared::Categorical | Declared::Label)
        };
        let readings: Vec<Option<Reading>> = (self.columns.par_iter().zip(as_text))
            .map(|(column, &as_text)| {
                (!as_text && may_be_numeric(column))
                    .then(|| Reading::of(column.spellings.keys().map(AsRef::as_ref)))
            })
            .collect();
        let shown = |decimal| readings.contains(&Some(Reading::Only(decimal)));
        let convention =
            self.options()
                .decimal
                .or(match (shown(Decimal::Point), shown(Decimal::Comma)) {
                    (true, false) => Some(Decimal::Point),
                    (false, true) => Some(Decimal::Comma),
                    _ => None,
                });
        if shown(Decimal::Comma) && self.options().decimal.is_none() {
            self.notes
                .push("numbers are read with a decimal comma".to_string());
        }
        let mut decimals = Vec::new();
        for (at, reading) in readings.into_iter().enumerate() {
            decimals.push(match reading {
                None => None,
                Some(Reading::Text) => self.explain_text(at).map(|()| None)?,
                Some(Reading::Either) => Some(Decimal::Point),
                Some(Reading::Only(decimal)) => {
                    Some(decimal).filter(|&own| self.options().decimal.is_none_or(|d| d == own))
                }
                Some(Reading::Ambiguous) => Some(convention.map_or_else(|| self.settle(at), Ok)?),
            });
        }
        let merge = self.options().merge_spellings;
        let columns = std::mem::take(&mut self.columns)
            .into_par_iter()
            .zip(decimals);
        let (columns, notes): (Vec<Column>, Vec<_>) = columns
            .map(|(column, decimal)| finish(column, decimal, merge))
            .unzip();
        self.notes.extend(notes.into_iter().flatten());
        Ok(columns)
    }

    /// With no other evidence `1.234` is a fraction, and `1,234` is in doubt.
    fn settle(&self, at: usize) -> Result<Decimal> {
        let column = &self.columns[at];
        match column
            .spellings
            .iter()
            .filter(|(text, _)| text.contains(','))
            .min_by_key(|(_, (code, _))| code)
        {
            None => Ok(Decimal::Point),
            Some((text, &(_, place))) => {
                let (path, line) = self.locate(place);
                let advice = "add --decimal comma, or --decimal point if it parts thousands";
                Err(Error::at_line(
                    path,
                    line,
                    format!(
                        "the comma of '{text}' in '{}' is in doubt; {advice}",
                        column.name
                    ),
                ))
            }
        }
    }

    /// Names the cell that keeps a column of numbers from being numeric.
    fn explain_text(&mut self, at: usize) -> Result<()> {
        let column = &self.columns[at];
        let strays: Vec<_> = column
            .spellings
            .iter()
            .filter(|(text, _)| !is_number(text))
            .collect();
        let Some(&(text, &(_, place))) = strays.iter().min_by_key(|(_, (code, _))| code) else {
            let name = &column.name;
            self.notes.push(format!(
                "'{name}' mixes decimal points and commas, so it is categorical"
            ));
            return Ok(());
        };
        let (path, line) = self.locate(place);
        let cause = format!("'{}' in '{}' is not a number", text.trim(), column.name);
        let advice = format!("if it means missing, add --missing '{}'", text.trim());
        if column.declared == Declared::Numeric {
            return Err(Error::at_line(path, line, format!("{cause}; {advice}")));
        }
        let numbers = column.spellings.len() - strays.len();
        if numbers > strays.len() {
            let note = Error::at_line(
                path,
                line,
                format!("{cause}, so the column is categorical; {advice}"),
            );
            self.notes.push(note.to_string());
        }
        Ok(())
    }
}

/// The typed column, and what the user should know of it.
fn finish(
    column: TextColumn,
    decimal: Option<Decimal>,
    merge_spellings: bool,
) -> (Column, Option<String>) {
    let mut spellings = vec![""; column.spellings.len()];
    column
        .spellings
        .iter()
        .for_each(|(text, &(code, _))| spellings[code as usize - 1] = text);
    let (values, note) = match decimal {
        Some(decimal) => (
            Column::from_numbers(
                &column.name,
                spellings.iter().filter_map(|text| decimal.parse(text)),
            ),
            None,
        ),
        None => {
            let levels = spellings
                .iter()
                .map(|text| text.trim().replace("\r\n", "\n"))
                .collect();
            let (levels, note) = settled_levels(&column, levels, merge_spellings);
            (Column::from_levels(&column.name, levels), note)
        }
    };
    let map: Vec<u32> = std::iter::once(MISSING)
        .chain(values.codes.iter())
        .collect();
    (
        Column {
            codes: column.codes.mapped(&map),
            ..values
        },
        note,
    )
}

fn settled_levels(
    column: &TextColumn,
    levels: Vec<String>,
    merge: bool,
) -> (Vec<String>, Option<String>) {
    let name = &column.name;
    match date_readings(&levels).as_slice() {
        [] => {}
        [dates] => return (dates.clone(), None),
        _ => {
            let note = format!(
                "'{}' in '{name}' may have its day or its month first, so the dates stay as typed",
                levels[0]
            );
            return (levels, Some(note));
        }
    }
    // In a column of words, `The` beside `the` is no slip.
    if !merge && levels.len() > KEYWORDS {
        return (levels, None);
    }
    let mut counts = vec![0; levels.len() + 1];
    column
        .codes
        .iter()
        .for_each(|code| counts[code as usize] += 1);
    let merged: Vec<String> = commonest_twins(&levels, &counts[1..])
        .into_iter()
        .map(|at| levels[at].clone())
        .collect();
    let note = levels.iter().zip(&merged).find(|(own, twin)| own != twin).map(|(own, twin)| {
        format!("'{own}' and '{twin}' are two levels of '{name}'; if they are one, add --merge-spellings")
    });
    if merge {
        (merged, None)
    } else {
        (levels, note)
    }
}
