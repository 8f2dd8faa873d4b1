//! What `import` does to a table unasked, so that no model can score by memory: ids, subjects and copies.

use super::identifiers::ids_of_units;
use super::subjects::{self, Subjects};
use super::{Column, Dataset, Role, Sign, Split, copies, identifiers};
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
                "'{}' is the label, the group or the document, so it cannot be a --feature",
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
    let mut left_out = Vec::new();
    let leave_out_ids = |data: &mut Dataset, ids: Vec<(usize, Sign)>, left_out: &mut Vec<_>| {
        let mut features = data.features().len();
        for (at, sign) in ids {
            if features > 1 && !kept.has(at) && data.roles[at] == Role::Feature {
                data.roles.set(at, Role::Carried);
                left_out.push((at, sign));
                features -= 1;
            }
        }
    };
    let ids_of = |data: &Dataset| {
        Vec::from_iter(identifiers(data).into_iter().map(|id| (id.column, id.sign)))
    };
    leave_out_ids(data, ids_of(data), &mut left_out);

    let mut notes = Vec::new();
    if data.unit().is_none() && !kept.is_total {
        // Copies repeat every id, and make every column of many values look like subjects.
        let copies = copies::find(data);
        let originals = copies.as_ref().map(|copies| data.originals(copies));
        leave_out_ids(
            data,
            originals.iter().flat_map(ids_of).collect(),
            &mut left_out,
        );
        let judged = originals.as_ref().unwrap_or(data);
        let mut subjects = Subjects::find(judged, kept);
        subjects.retain(|subjects| subjects.is_group(judged));
        leave_out_ids(
            data,
            subjects
                .iter()
                .map(|subjects| (subjects.column, Sign::Id))
                .collect(),
            &mut left_out,
        );
        match subjects
            .iter()
            .find(|subjects| data.roles[subjects.column] == Role::Carried)
        {
            Some(subjects) => {
                data.roles.set(subjects.column, Role::Group);
                left_out.retain(|&(at, _)| at != subjects.column);
                notes.push(group_note(&data.columns[subjects.column]));
            }
            None if copies.is_none() => {
                let mut ids = left_out.iter().filter(|(_, sign)| *sign == Sign::Id);
                if let Some(group) =
                    ids.find_map(|&(at, _)| subjects::of_prefixes(data, &data.columns[at]))
                {
                    notes.push(format!(
                        "the starts of the ids name {} subjects that fix the label, so they are the group '{}', \
                         and each subject is held out whole",
                        group.distinct(),
                        group.name
                    ));
                    data.columns.push(group);
                    data.roles.push(Role::Group);
                }
            }
            None => {
                notes.extend(copies.as_ref().map(copies_note));
                data.copies = copies;
            }
        }
    }
    let second_ids = ids_of_units(data).into_iter().map(|at| (at, Sign::Id));
    leave_out_ids(data, second_ids.collect(), &mut left_out);
    left_out.sort_unstable_by_key(|&(at, _)| at);
    notes.splice(0..0, left_out_note(data, &left_out));
    notes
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

fn left_out_note(data: &Dataset, left_out: &[(usize, Sign)]) -> Option<String> {
    let named =
        |&(at, sign): &(usize, Sign)| format!("'{}' ({})", data.columns[at].name, sign.reason());
    let names = first_of(&Vec::from_iter(left_out.iter().map(named)), NAMES_SHOWN);
    let (first, _) = left_out.first()?;
    Some(format!(
        "left out, since a model could only memorise {}: {names}; --feature {} would keep {}",
        if left_out.len() == 1 { "it" } else { "them" },
        data.columns[*first].as_typed(),
        if left_out.len() == 1 {
            "it"
        } else {
            "the first"
        },
    ))
}

fn group_note(column: &Column) -> String {
    format!(
        "'{}' names {} subjects with repeated rows, so it is the group, and each subject is held out whole; \
         if it is a category, add --feature {}",
        column.name,
        column.distinct(),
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
