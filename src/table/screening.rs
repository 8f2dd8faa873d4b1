//! What `import` does to a table unasked, so that no model can score by memory: ids, subjects and copies.

use super::identifiers::{Naming, ids_of_units};
use super::read::{SortedDates, Sorting};
use super::subjects::{self, SubjectSign, Subjects};
use super::{Column, Dataset, Identifier, Role, Sign, Split, copies, identifiers};
use crate::error::{Error, Result, first_of};

/// Given to `--feature`, it declares every column a feature and every row its own.
pub const EVERY_FEATURE: &str = "*";
const NAMES_SHOWN: usize = 8;

/// The columns that `--feature` declares to be neither ids nor subjects.
#[derive(Debug, Clone, Default)]
pub struct Declarations {
    pub is_total: bool,
    columns: Vec<usize>,
}

impl Declarations {
    pub fn new(data: &Dataset, names: &[String]) -> Result<Self> {
        let mut declared = Self::default();
        let index = std::cell::LazyCell::new(|| data.column_names());
        for name in names {
            match name == EVERY_FEATURE {
                true => declared.is_total = true,
                false => declared.columns.push(index.find(name)?),
            }
        }
        declared.columns.sort_unstable();
        Ok(declared)
    }

    /// These, and also the columns that `names` has.
    pub(super) fn and(&self, data: &Dataset, names: &[String]) -> Result<Self> {
        let mut both = Self::new(data, names)?;
        both.is_total = self.is_total;
        both.columns.extend(&self.columns);
        both.columns.sort_unstable();
        Ok(both)
    }

    pub fn has(&self, column: usize) -> bool {
        self.is_total || self.columns.binary_search(&column).is_ok()
    }

    /// Refuses a column that was also given another role.
    pub(super) fn check(&self, data: &Dataset) -> Result<()> {
        let has_other_role =
            |&&at: &&usize| !matches!(data.roles[at], Role::Feature | Role::Carried);
        match self.columns.iter().find(has_other_role) {
            Some(&at) => Err(Error::usage(format!(
                "'{}' is the label, the group, the document, the time or the weight, so it cannot be a --feature",
                data.columns[at].name
            ))),
            None => Ok(()),
        }
    }
}

/// Leaves out ids, makes repeated subjects the group, and marks copies. Gives a note for each of these that it did.
///
/// The `kept` columns stay features.
pub(super) fn screen(data: &mut Dataset, kept: &Declarations) -> Vec<String> {
    let mut left_out = leave_out(data, kept, identifiers(data));
    let looks_for_units = data.unit().is_none() && !kept.is_total;
    let unit_note = looks_for_units.then(|| find_units(data, kept, &mut left_out));
    left_out.extend(leave_out(data, kept, as_ids(ids_of_units(data))));
    left_out.sort_unstable_by_key(|id| id.column);
    let notes = [left_out_note(data, &left_out), unit_note.flatten()];
    notes.into_iter().flatten().collect()
}

/// The same for a table whose time is the sorted `dates`, which no one asked for. They yield to groups where those are
/// the surer unit.
pub(super) fn screen_series(
    data: &mut Dataset,
    kept: &Declarations,
    dates: &SortedDates,
) -> Vec<String> {
    // Whole groups were asked for, and the time would divide them.
    if data.panel().is_none() {
        let (roles, width) = (data.roles.clone(), data.columns.len());
        let notes = screen(data, kept);
        let is_fixed =
            |subjects: &Subjects| subjects.sign == SubjectSign::Unit && subjects.fixes_label;
        let yields = data.panel().is_some()
            && (dates.sorting == Sorting::InRuns
                || Subjects::find(data, kept).iter().any(is_fixed));
        if !yields {
            let note = format!(
                "the rows are in the order of the dates in '{}', so it is the time, and a model is scored on later rows \
                 than it learns from; if their order does not matter, add --time none",
                data.columns[dates.column].name
            );
            return [vec![note], notes].concat();
        }
        data.roles = roles;
        data.columns.truncate(width);
    }
    data.roles.set(dates.column, dates.role);
    screen(data, kept)
}

fn as_ids(columns: impl IntoIterator<Item = usize>) -> Vec<Identifier> {
    let sign = Sign::Id;
    Vec::from_iter(
        columns
            .into_iter()
            .map(|column| Identifier { column, sign }),
    )
}

/// Gives those of `ids` that it left out. The `kept` columns and the last feature stay.
fn leave_out(data: &mut Dataset, kept: &Declarations, mut ids: Vec<Identifier>) -> Vec<Identifier> {
    ids.retain(|id| !kept.has(id.column) && data.roles[id.column] == Role::Feature);
    ids.truncate(data.features().len().saturating_sub(1));
    for id in &ids {
        data.roles.set(id.column, Role::Carried);
    }
    ids
}

/// Makes subjects the group or else marks copies, and gives a note if it did. Further ids go into `left_out`.
fn find_units(
    data: &mut Dataset,
    kept: &Declarations,
    left_out: &mut Vec<Identifier>,
) -> Option<String> {
    // Copies repeat every id, and make every column of many values look like subjects.
    // Those of one time stay together anyway.
    let copies = data
        .with_role(Role::Time)
        .is_none()
        .then(|| copies::find(data))
        .flatten();
    let originals = copies.as_ref().map(|copies| data.originals(copies));
    if let Some(originals) = &originals {
        left_out.extend(leave_out(data, kept, identifiers(originals)));
    }
    let judged = originals.as_ref().unwrap_or(data);
    let found = Subjects::find(judged, kept).into_iter();
    let groups = found.filter(|subjects| subjects.is_group(judged));
    let groups = Vec::from_iter(groups.map(|subjects| subjects.column));
    left_out.extend(leave_out(data, kept, as_ids(groups.iter().copied())));

    if let Some(&at) = groups.iter().find(|&&at| data.roles[at] == Role::Carried) {
        data.roles.set(at, Role::Group);
        left_out.retain(|id| id.column != at);
        return Some(group_note(data, &data.columns[at]));
    }
    if copies.is_some() {
        data.copies = copies;
        return data.copies.as_ref().map(copies_note);
    }
    let mut ids = left_out.iter().filter(|id| id.sign == Sign::Id);
    let group = ids.find_map(|id| subjects::of_prefixes(data, &data.columns[id.column]))?;
    let note = format!(
        "the starts of the ids name {} subjects that fix the label, so they are the group '{}', \
         and each subject is held out whole",
        group.distinct(),
        group.name
    );
    data.columns.push(group);
    data.roles.push(Role::Group);
    Some(note)
}

impl Dataset {
    /// Without the later copies of any row.
    pub(super) fn originals(&self, copies: &Column) -> Self {
        let rows = copies::originals(copies, 0..self.len() as u32);
        let within = |split| {
            Vec::from_iter(
                rows.iter()
                    .copied()
                    .filter(|row| self.range(split).contains(row)),
            )
        };
        let [train, dev, test] = Split::ALL.map(within);
        let copies = None;
        Self {
            copies,
            ..self.take([&train, &dev, &test])
        }
    }
}

fn left_out_note(data: &Dataset, left_out: &[Identifier]) -> Option<String> {
    let named = |id: &Identifier| {
        let name = &data.columns[id.column].name;
        let sign = match id.sign {
            Sign::Numbers if Naming::of(name).is_of_codes() => Sign::Id,
            sign => sign,
        };
        format!("'{name}' ({})", sign.reason())
    };
    let names = first_of(&Vec::from_iter(left_out.iter().map(named)), NAMES_SHOWN);
    let first = left_out.first()?.column;
    Some(format!(
        "left out, since a model could only memorise {}: {names}; --feature {} would keep {}",
        if left_out.len() == 1 { "it" } else { "them" },
        data.columns[first].as_typed(),
        if left_out.len() == 1 {
            "it"
        } else {
            "the first"
        },
    ))
}

fn group_note(data: &Dataset, column: &Column) -> String {
    format!(
        "'{}' names {} subjects with repeated rows, so it is the group{}; if it is a category, add --feature {}",
        column.name,
        column.distinct(),
        if data.is_panel_of(column) {
            ""
        } else {
            ", and each subject is held out whole"
        },
        column.as_typed()
    )
}

fn copies_note(copies: &Column) -> String {
    let later = copies.len() - copies::originals(copies, 0..copies.len() as u32).len();
    format!(
        "{later} rows are copies of others, so each stays with its original in --split and in every fold; \
         if they are alike by chance, add --feature '{EVERY_FEATURE}'"
    )
}
