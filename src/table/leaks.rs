//! Features that alone nearly give the label. Only the table's owner can know whether one is a leak.

use super::association::{Agreement, Association};
use super::read::first_few;
use super::{Column, Dataset, Split};

/// For two equal classes, this is a rule that is right in 95% of the rows. For a number, it is about the rank R².
const STRENGTH_FOR_CLASSES: f64 = 0.8;
const STRENGTH_FOR_NUMBERS: f64 = 0.9;
/// Among many thousands of columns of noise, none comes so far.
const STANDARD_ERRORS: f64 = 4.0;

/// A note for each such one among `columns`, judged on the training rows.
pub fn leak_notes<'a>(data: &Dataset, columns: impl Iterator<Item = &'a Column>) -> Vec<String> {
    let association = Association::new(data, data.range(Split::Train));
    let least = match data.is_regression() {
        true => STRENGTH_FOR_NUMBERS,
        false => STRENGTH_FOR_CLASSES,
    };
    let gives_label = |agreement: Agreement| agreement.reaches(least, STANDARD_ERRORS);
    let note = |column: &Column| {
        let what = match gives_label(association.of_emptiness(column)) {
            true => format!("whether '{}' is empty", column.name),
            false => format!("'{}' alone", column.name),
        };
        format!(
            "{what} nearly gives the label; if that is known only afterwards, it is a leak: import with --ignore {}",
            column.as_typed()
        )
    };
    let leaks = columns.filter(|column| gives_label(association.of_values(column)));
    first_few(leaks.map(note))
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
