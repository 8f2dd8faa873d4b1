//! Columns that name subjects with several rows each. A model that has met a subject recalls its label.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::association::Association;
use super::identifiers::{Naming, has_no_gap};
use super::packed::Heading;
use super::spelling::meaning;
use super::{
    Cell, Column, Dataset, Declarations, Identifier, MISSING, NameIndex, Role, Sign, Split,
};

/// Fewer subjects than this fill no split and five folds.
const FEWEST_SUBJECTS: usize = 8;
/// A mere category seldom has so many values. One with hardly more than the label has classes is a code for them.
const MANY_VALUES: usize = 20;
const FEWEST_FOR_A_CLASS: f64 = 1.5;
/// The intraclass correlation at which an id fixes the label, and its standard errors above 0.
const OF_AN_ID: (f64, f64) = (0.3, 3.0);
/// The same for any other column, of which a wide table has thousands.
const OF_UNNAMED: (f64, f64) = (0.7, 4.0);
/// Under a time, a subject's past is fair evidence of its future. Only a class or a number that stays is recalled.
const OF_A_LASTING_CLASS: (f64, f64) = (0.9, 4.0);
const OF_A_LASTING_NUMBER: (f64, f64) = (0.9999, 4.0);
/// A lag reads the label itself, so less evidence refuses one.
const OF_A_LAGGED_LABEL: (f64, f64) = (OF_A_LASTING_CLASS.0, 2.0);
/// Where adjacent numbers agree more than this, the label is a smooth function of a measurement.
const SMOOTH: f64 = 0.5;
/// The share of rows that must repeat a value of their own split, and of held-out rows that must have a trained one.
const REPEATING: f64 = 0.05;
const SHARED: f64 = 0.1;

/// A column that may name subjects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subjects {
    pub sign: SubjectSign,
    /// How many there are.
    count: usize,
    /// An index into the dataset's columns.
    pub column: usize,
    pub(super) fixes_label: bool,
}

/// The surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubjectSign {
    /// It is the dataset's group or document.
    Unit,
    /// It has a name such as `patient`.
    Named,
    /// It is some id, and fixes the label.
    Id,
    /// It fixes the label, and may be a true category.
    Unnamed,
}

impl Subjects {
    /// All such columns but the `declared` ones, the surest and largest subjects first.
    pub fn find(data: &Dataset, declared: &Declarations) -> Vec<Self> {
        if let Some(copies) = &data.copies {
            // Copies would make any column of many values look like subjects.
            return Self::find(&data.originals(copies), declared);
        }
        let association = std::cell::LazyCell::new(|| Association::new(data, 0..data.len() as u32));
        let examine = |at: usize| {
            let column = &data.columns[at];
            let sign = possible_sign(data, at).filter(|_| !declared.has(at))?;
            let agreements = association.of_repeats(column);
            let is_timed = data.with_role(Role::Time).is_some();
            let (least, standard_errors) = match sign {
                _ if is_timed && data.is_regression() => OF_A_LASTING_NUMBER,
                _ if is_timed => OF_A_LASTING_CLASS,
                SubjectSign::Unnamed => OF_UNNAMED,
                _ => OF_AN_ID,
            };
            let fixes_label = agreements.within.reaches(least, standard_errors);
            let is_measurement = || {
                sign == SubjectSign::Unnamed
                    && column.is_numeric()
                    && agreements.adjacent.strength() > SMOOTH
                    && !(has_no_gap(column.numbers()) && is_in_blocks(data, column))
            };
            let is_found = sign == SubjectSign::Named || (fixes_label && !is_measurement());
            is_found.then_some(Self {
                sign,
                count: column.distinct(),
                column: at,
                fixes_label,
            })
        };
        let mut found = Vec::from_iter((0..data.columns.len()).filter_map(examine));
        found.sort_unstable();
        found
    }

    /// The columns that [`Self::find`] needs, given the `declared` names. Fractions name no one.
    pub fn columns_read(declared: &[String]) -> impl Fn(usize, &Heading) -> bool {
        let declared = NameIndex::new(declared.iter().map(String::as_str));
        // The first column keeps its place, since that makes a count more suspect.
        move |at, heading| at == 0 || !heading.has_fractions || declared.has(&heading.name)
    }

    /// Whether a careful statistician would make it the group without asking.
    pub fn is_group(&self, data: &Dataset) -> bool {
        let column = &data.columns[self.column];
        let repeats = |split| -> u32 {
            let counts = column.counts(&Vec::from_iter(data.range(split)));
            counts[1..]
                .iter()
                .map(|count| count.saturating_sub(1))
                .sum()
        };
        let repeats: u32 = Split::ALL.into_iter().map(repeats).sum();
        self.sign != SubjectSign::Unnamed
            && self.count
                >= if self.fixes_label {
                    FEWEST_SUBJECTS
                } else {
                    MANY_VALUES
                }
            && f64::from(repeats) >= REPEATING * data.len() as f64
    }

    /// Whether folds would divide subjects whose label is fixed.
    pub fn is_in_doubt(&self, data: &Dataset) -> bool {
        self.fixes_label && data.unit().is_none() && self.count < data.sizes[0]
    }

    /// Whether a model could score on the `held_out` rows by recalling the labels of subjects in `train`.
    pub fn are_recalled(&self, data: &Dataset, train: &[u32], held_out: &[u32]) -> bool {
        let column = &data.columns[self.column];
        let trained = column.counts(train);
        let codes = held_out.iter().map(|&row| column.code(row as usize));
        let shared = codes.filter(|&code| code != MISSING && trained[code as usize] > 0);
        self.fixes_label && shared.count() as f64 > SHARED * held_out.len() as f64
    }

    /// The same for `rows` of `another` table. Its ids may be its own, so shared ones must also share their labels.
    pub fn are_recalled_in(
        &self,
        data: &Dataset,
        train: &[u32],
        another: &Dataset,
        rows: &[u32],
    ) -> bool {
        let column = &data.columns[self.column];
        let Ok(theirs) = another.column(&column.name) else {
            return false;
        };
        let subject = |column: &Column, row: u32| {
            meaning(&column.cell(row as usize).to_string()).into_owned()
        };
        let trained = HashMap::from_iter(train.iter().map(|&row| (subject(column, row), row)));
        let (mut shared, mut pairs) = (0, BTreeMap::new());
        for &row in rows
            .iter()
            .filter(|&&row| theirs.code(row as usize) != MISSING)
        {
            if let Some(&earlier) = trained.get(&subject(theirs, row)) {
                shared += 1;
                pairs.insert(earlier, row);
            }
        }
        if f64::from(shared) <= SHARED * rows.len() as f64
            || data.is_regression() != another.is_regression()
        {
            return false;
        }
        // One row of each subject from each table, so that every pair spans the two.
        let (earlier, later): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
        let label = Column::concat(&[&data.label().take(&earlier), &another.label().take(&later)]);
        let subjects = Column::from_numbers(
            "",
            earlier.iter().chain(&earlier).map(|&row| f64::from(row)),
        );
        let both = Dataset::new(vec![(Role::Label, label)], [subjects.len(), 0, 0], None);
        let agreements = Association::new(&both, 0..both.len() as u32).of_repeats(&subjects);
        agreements.within.reaches(OF_AN_ID.0, OF_AN_ID.1)
    }

    /// Why held-out rows of these subjects give no estimate, and what settles it.
    pub fn advice(&self, data: &Dataset) -> String {
        let column = &data.columns[self.column];
        let (name, typed) = (&column.name, column.as_typed());
        let start = format!("rows with one value of '{name}' mostly have one label");
        match self.sign {
            _ if data.is_panel_of(column) => format!(
                "{start} at all times, which a model would only recall, so there is no estimate until you import with \
                 --time none --group {typed} to hold out whole subjects"
            ),
            SubjectSign::Unit => format!(
                "{start}, and the same values stand in training and held-out rows, so there is no estimate; \
                 import all rows as one file, with --split"
            ),
            _ => format!(
                "{start}, as a subject's do, so there is no estimate until you import with --group {typed} \
                 to hold out whole subjects, or with --feature {typed} if it is a category"
            ),
        }
    }
}

impl Dataset {
    /// Whether the rows of one value of `unit` nearly always have the very same label.
    pub fn keeps_label_within(&self, unit: &Column) -> bool {
        let agreements = Association::exact(self, 0..self.len() as u32).of_repeats(unit);
        let (least, standard_errors) = OF_A_LAGGED_LABEL;
        agreements.within.reaches(least, standard_errors)
    }
}

/// What the column's role, name and values allow, before the label is looked at.
fn possible_sign(data: &Dataset, at: usize) -> Option<SubjectSign> {
    let (column, role) = (&data.columns[at], data.roles[at]);
    if !matches!(role, Role::Feature | Role::Carried) {
        let is_unit = data.unit().is_some_and(|unit| std::ptr::eq(unit, column));
        return is_unit.then_some(SubjectSign::Unit);
    }
    if column.distinct() < 3 || column.has_fractions() {
        return None;
    }
    let is_many = has_many_values(data, column);
    let naming = Naming::of(&column.name);
    if naming == Naming::Subject {
        return Some(SubjectSign::Named);
    }
    if column.distinct() < FEWEST_SUBJECTS {
        return None;
    }
    match Identifier::of(data, at).map(|identifier| identifier.sign) {
        // A count that starts again in each file names no one.
        Some(Sign::CountsRows) => None,
        _ if naming == Naming::BareId => Some(SubjectSign::Named),
        Some(Sign::Id | Sign::FreeText) => Some(SubjectSign::Id),
        _ if naming == Naming::Id && is_many => Some(SubjectSign::Id),
        _ if !is_many || data.unit().is_some() => None,
        // An ignored column may be a leak that the user has found. Those of subjects come in blocks.
        _ => (role == Role::Feature || is_in_blocks(data, column)).then_some(SubjectSign::Unnamed),
    }
}

fn has_many_values(data: &Dataset, column: &Column) -> bool {
    column.distinct() >= MANY_VALUES
        && column.distinct() as f64 >= FEWEST_FOR_A_CLASS * data.classes().len() as f64
}

/// The subjects that ids such as `P12_3` start with, if those fix the label.
pub(super) fn of_prefixes(data: &Dataset, ids: &Column) -> Option<Column> {
    let prefix = |row| match ids.cell(row) {
        Cell::Level(id) => id
            .rsplit_once(['_', '-', '.', '/'])
            .map(|(prefix, _)| prefix),
        _ => None,
    };
    let prefixes: Vec<&str> = (0..ids.len()).map(prefix).collect::<Option<_>>()?;
    let column = Column::from_levels(&format!("{}_subject", ids.name), prefixes);
    let fixes_label = || {
        let agreements = Association::new(data, 0..data.len() as u32).of_repeats(&column);
        agreements.within.reaches(OF_UNNAMED.0, OF_UNNAMED.1)
    };
    (has_many_values(data, &column) && !data.column_names().has(&column.name) && fixes_label())
        .then_some(column)
}

/// Whether the rows of each value lie together, within each split.
fn is_in_blocks(data: &Dataset, column: &Column) -> bool {
    Split::ALL.into_iter().all(|split| {
        let (mut is_met, mut latest) = (vec![false; column.distinct() + 1], MISSING);
        let mut codes = data.range(split).map(|row| column.code(row as usize));
        codes.all(|code| {
            std::mem::replace(&mut latest, code) == code
                || !std::mem::replace(&mut is_met[code as usize], true)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Sixty subjects with six rows each, in no order.
    fn signs(name: &str, label_of: impl Fn(u32, u32) -> bool) -> Vec<(SubjectSign, bool)> {
        let mut rows = Vec::from_iter(0..360u32);
        Random::new(1, "test", 0).shuffle(&mut rows);
        let subject = Column::from_numbers(name, rows.iter().map(|row| f64::from(row / 6)));
        let labels = rows.iter().map(|row| label_of(row / 6, *row).to_string());
        let columns = vec![
            (Role::Feature, subject),
            (Role::Label, Column::from_levels("class", labels)),
        ];
        let data = Dataset::new(columns, [360, 0, 0], None);
        let found = Subjects::find(&data, &Declarations::default());
        Vec::from_iter(
            found
                .iter()
                .map(|subjects| (subjects.sign, subjects.is_group(&data))),
        )
    }

    #[test]
    fn subjects_are_told_from_categories_and_measurements_by_name_and_by_label() {
        let coin = |index: u32| Random::new(2, "test", index.into()).below(2) == 0;
        let (fixed, free) = (|subject, _| coin(subject), |_, row| coin(row));
        assert_eq!(signs("Patient No", free), [(SubjectSign::Named, true)]);
        assert_eq!(signs("store_id", fixed), [(SubjectSign::Id, true)]);
        assert_eq!(signs("store_id", free), []);
        assert_eq!(signs("who", fixed), [(SubjectSign::Unnamed, false)]);
        assert_eq!(signs("patient_age", |age, _| age > 40), []);
    }
}
