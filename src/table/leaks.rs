//! Features that alone nearly give the label. Only the table's owner can know whether one is a leak.

use super::association::{Agreement, Association};
use super::read::first_few;
use super::{Column, Dataset, MISSING, Split};

/// For two equal classes, this is a rule that is right in 95% of the rows. For a number, it is about the rank R².
const STRENGTH_FOR_CLASSES: f64 = 0.8;
const STRENGTH_FOR_NUMBERS: f64 = 0.9;
/// Among many thousands of columns of noise, none comes so far.
const STANDARD_ERRORS: f64 = 4.0;
/// Among many classes, a column that gives one is named if that has this share of the rows, and so many.
const LARGE_CLASS: f64 = 0.15;
const FEWEST_IN_A_CLASS: f64 = 15.0;

/// A note for each such one among `columns`, judged on the training rows.
pub fn leak_notes<'a>(data: &Dataset, columns: impl Iterator<Item = &'a Column>) -> Vec<String> {
    let association = Association::new(data, data.range(Split::Train)).across(data.unit());
    let least = match data.is_regression() {
        true => STRENGTH_FOR_NUMBERS,
        false => STRENGTH_FOR_CLASSES,
    };
    let gives_label = |agreement: Agreement| agreement.reaches(least, STANDARD_ERRORS);
    let train = std::cell::LazyCell::new(|| data.labelled_rows(Split::Train));
    let leak = |column: &Column| {
        let what = match gives_label(association.of_values(column)) {
            false if data.classes().len() > 2 => {
                let class = class_of_gaps(data, &train, column)?;
                format!(
                    "whether '{}' is empty nearly gives the class '{class}'",
                    column.name
                )
            }
            false => return None,
            true if gives_label(association.of_emptiness(column)) => {
                format!("whether '{}' is empty nearly gives the label", column.name)
            }
            true => format!("'{}' alone nearly gives the label", column.name),
        };
        let typed = column.as_typed();
        Some(format!(
            "{what}; if that is known only afterwards, it is a leak: import with --ignore {typed}"
        ))
    };
    first_few(columns.filter_map(leak))
}

/// A large class whose rows are nearly just those in which the column is empty, or just those in which it is not.
fn class_of_gaps<'a>(data: &'a Dataset, rows: &[u32], column: &Column) -> Option<&'a String> {
    if column.codes.missing() == 0 {
        return None;
    }
    let empty = Vec::from_iter(
        rows.iter()
            .copied()
            .filter(|&row| column.code(row as usize) == MISSING),
    );
    let (all, gaps) = (rows.len() as f64, empty.len() as f64);
    let is_told = |&(_, (size, with_gap)): &(&String, (u32, u32))| {
        let (size, with_gap) = (f64::from(size), f64::from(with_gap));
        let spread = (size * (all - size) * gaps * (all - gaps)).sqrt();
        let correlation = (with_gap * all - size * gaps) / spread;
        size >= LARGE_CLASS * all
            && size >= FEWEST_IN_A_CLASS
            && correlation * correlation >= STRENGTH_FOR_CLASSES
    };
    if empty.is_empty() {
        return None;
    }
    let counts = data
        .label()
        .counts(rows)
        .into_iter()
        .zip(data.label().counts(&empty));
    let found = data.classes().iter().zip(counts.skip(1)).find(is_told);
    found.map(|(class, _)| class)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::table::Role;

    fn named(features: Vec<Column>, label: Column) -> Vec<String> {
        let rows = label.len();
        let columns = features
            .iter()
            .map(|column| (Role::Feature, column.clone()));
        let columns = columns.chain([(Role::Label, label)]).collect();
        let notes = leak_notes(&Dataset::new(columns, [rows, 0, 0], None), features.iter());
        let start = |note: &String| note.split(" nearly").next().unwrap().to_string();
        notes.iter().map(start).collect()
    }

    #[test]
    fn a_column_that_gives_the_class_or_whose_gaps_do_is_named_and_a_sorted_file_misleads_nothing()
    {
        let mut random = Random::new(1, "test", 0);
        let is_saved = |row: u32| row < 120;
        let mut numbers = |name, of: &dyn Fn(u32, f64) -> f64| {
            Column::from_numbers(name, (0..300).map(|row| of(row, random.unit())))
        };
        let features = vec![
            numbers("boat", &|row, u| {
                if is_saved(row) && u < 0.97 {
                    u
                } else {
                    f64::NAN
                }
            }),
            numbers("refund", &|row, u| u + f64::from(is_saved(row))),
            numbers("useful", &|row, u| u + 0.4 * f64::from(is_saved(row))),
            numbers("flag", &|_, u| u.round()),
            numbers("constant", &|_, _| 1.0),
        ];
        let label = Column::from_levels("class", (0..300).map(|row| is_saved(row).to_string()));
        assert_eq!(
            named(features, label),
            ["whether 'boat' is empty", "'refund' alone"]
        );
    }

    #[test]
    fn gaps_that_give_one_class_of_several_are_named() {
        let filled = |row: u32| {
            if row % 4 == 2 {
                f64::from(row)
            } else {
                f64::NAN
            }
        };
        let features = vec![Column::from_numbers("operated", (0..200).map(filled))];
        let label = Column::from_levels("class", (0..200).map(|row| (row % 4).to_string()));
        assert_eq!(named(features, label), ["whether 'operated' is empty"]);
    }

    #[test]
    fn a_rescaled_numeric_label_is_named() {
        let price = |row: u32| f64::from(row * 37 % 200);
        let features = vec![
            Column::from_numbers("tax", (0..200).map(|row| price(row).sqrt())),
            Column::from_numbers("rooms", (0..200).map(|row| f64::from(row % 7))),
        ];
        let label = Column::from_numbers("price", (0..200).map(price));
        assert_eq!(named(features, label), ["'tax' alone"]);
    }
}
