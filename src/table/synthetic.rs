//! Seeded synthetic tables for tests and benchmarks.

use super::{Column, ColumnBuilder, Dataset, Role};
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Shape {
    /// Training rows. A test split of a third as many follows them.
    pub rows: usize,
    pub columns: usize,
    /// With 0, the label is a number.
    pub classes: usize,
    /// The columns' numbers of values, taken in turn.
    pub widths: &'static [usize],
    /// Of every two columns, how many are numeric.
    pub numeric: usize,
    /// The share of missing cells.
    pub missing: f64,
    /// The share of labels that are drawn at random. The rest follow from the first three columns.
    pub noise: f64,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            rows: 300,
            columns: 6,
            classes: 2,
            widths: &[3, 2, 6, 40, 4],
            numeric: 1,
            missing: 0.03,
            noise: 0.3,
        }
    }
}

pub fn table(seed: u64, shape: Shape) -> Dataset {
    let mut random = Random::new(seed, "synthetic table", 0);
    let sizes = [shape.rows, 0, shape.rows / 3];
    let mut signal = vec![0; sizes.iter().sum()];
    let mut columns = Vec::new();
    for (at, &width) in shape.widths.iter().cycle().take(shape.columns).enumerate() {
        let (name, numeric) = (format!("x{at}"), at % 2 + shape.numeric >= 2);
        let mut builder = if numeric {
            ColumnBuilder::numeric(&name)
        } else {
            ColumnBuilder::categorical(&name)
        };
        for signal in &mut signal {
            let value = random.below(width);
            *signal += if at < 3 { value * 3 / width } else { 0 };
            match (random.unit() < shape.missing, numeric) {
                (true, _) => builder.push_missing(),
                (false, true) => builder.push_number(value as f64),
                (false, false) => builder.push_level(&format!("v{value}")),
            }
        }
        columns.push((Role::Feature, builder.finish()));
    }
    if shape.classes == 0 {
        let noisy = |&signal: &usize| signal as f64 + shape.noise * random.unit();
        columns.push((
            Role::Label,
            Column::from_numbers("y", signal.iter().map(noisy)),
        ));
        return Dataset::new(columns, sizes, None);
    }
    let labels = signal.iter().map(|signal| {
        let class = if random.unit() < shape.noise {
            random.below(shape.classes)
        } else {
            signal / 2 % shape.classes
        };
        class.to_string()
    });
    columns.push((Role::Label, Column::from_levels("class", labels)));
    Dataset::new(
        columns,
        sizes,
        (shape.classes == 2).then(|| "1".to_string()),
    )
}

/// The table with a weight for each row.
#[cfg(test)]
pub fn weighted(data: &Dataset, weight: impl Fn(usize) -> f64) -> Dataset {
    let mut data = data.clone();
    data.columns
        .push(Column::from_numbers("weight", (0..data.len()).map(weight)));
    data.roles.push(Role::Weight);
    data
}

/// The table with weights from 0 to 4, and the table that has each row so many times.
#[cfg(test)]
pub fn weighted_and_repeated(data: &Dataset) -> [Dataset; 2] {
    let times = |row: usize| row * row % 7;
    let [train, dev, test] = super::Split::ALL.map(|split| {
        let copies = |row: u32| std::iter::repeat_n(row, times(row as usize));
        Vec::from_iter(data.range(split).flat_map(copies))
    });
    [
        weighted(data, |row| times(row) as f64),
        data.take([&train, &dev, &test]),
    ]
}

/// A table of categorical columns from lines such as `"a,x,yes"`, each with its number of copies. The label is last.
#[cfg(test)]
pub fn spelt(header: &str, lines: &[(&str, usize)]) -> Dataset {
    let rows: Vec<Vec<&str>> = lines
        .iter()
        .flat_map(|&(line, copies)| std::iter::repeat_n(line.split(',').collect(), copies))
        .collect();
    let names: Vec<&str> = header.split(',').collect();
    let columns = names.iter().enumerate().map(|(at, name)| {
        let role = if at + 1 == names.len() {
            Role::Label
        } else {
            Role::Feature
        };
        (
            role,
            Column::from_levels(name, rows.iter().map(|row| row[at])),
        )
    });
    let mut data = Dataset::new(columns.collect(), [rows.len(), 0, 0], None);
    data.positive = data.label().code_of("yes").map(|_| "yes".to_string());
    data
}
