//! Which rows belong together: groups, series, and blocks of time.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::table::{Column, Dataset, Role, partition};

/// Fewer groups or blocks give no variance that can be trusted.
const FEWEST_UNITS: usize = 15;
/// Blocks of time are shortened until there are so many.
const ENOUGH_BLOCKS: usize = 30;
/// Rows that lose their mean together are at least so many on average.
const FEWEST_CENTRED: usize = 4;
/// So many columns are tried, alone and in pairs, as the name of a series.
const MOST_KEYS: usize = 16;
/// A series has a row at a quarter of the times, on average.
const MOST_GAPS: usize = 4;

/// Sets of places among the rows.
pub type Partition = Vec<Vec<u32>>;

#[derive(Default)]
pub struct Layout {
    pub groups: Option<Partition>,
    /// Consecutive stretches of several times.
    pub blocks: Option<Partition>,
    /// Under a time, the rows that lose their mean together: a block, a single time, or a block of one of a few series.
    pub centred: Option<Partition>,
    /// Under a time, each row's predecessor in its series. A first row has itself.
    pub previous: Vec<u32>,
    /// The column that turned out to name the series. It is then no feature.
    pub key: Option<usize>,
}

impl Layout {
    pub fn new(data: &Dataset, rows: &[u32]) -> Result<Self> {
        let groups = data.unit().map(|unit| partition::units(Some(unit), rows));
        let time = data.with_role(Role::Time);
        let is_few = groups
            .as_ref()
            .is_some_and(|groups| groups.len() < FEWEST_UNITS);
        if let (Some(unit), true) = (data.unit(), is_few && data.panel().is_none()) {
            return Err(Error::failed(format!(
                "the training rows have only {} values of '{}', and `discover` needs at least {FEWEST_UNITS} independent groups; \
                 to ask about these groups alone, import the table with that column as a --feature",
                groups.map_or(0, |groups| groups.len()),
                unit.name
            )));
        }
        let Some(time) = time else {
            return Ok(Self {
                groups,
                ..Self::default()
            });
        };
        let times = divided(rows.len(), |at| time.code(rows[at] as usize));
        let key = series_key(data, rows, &times);
        let named_by = match key.is_empty() {
            true => Vec::from_iter(data.panel()),
            false => key.iter().map(|&column| &data.columns[column]).collect(),
        };
        let name = |at: usize| series_name(&named_by, rows[at]);
        let mut layout = Self {
            groups: groups.or_else(|| (!key.is_empty()).then(|| divided(rows.len(), name))),
            key: key.first().copied().filter(|_| key.len() == 1),
            previous: vec![0; rows.len()],
            ..Self::default()
        };
        let (mut latest, mut places) = (BTreeMap::new(), vec![0; rows.len()]);
        for (place, at_time) in times.iter().enumerate() {
            for &at in at_time {
                layout.previous[at as usize] = latest.insert(name(at as usize), at).unwrap_or(at);
                places[at as usize] = place;
            }
        }

        // A few series cannot stand for others, so each is compared only with itself at nearby times.
        let few = layout
            .groups
            .take_if(|groups| groups.len() < FEWEST_UNITS)
            .is_some();
        let shortest = match few {
            true => FEWEST_CENTRED,
            false => (FEWEST_CENTRED * times.len()).div_ceil(rows.len()),
        };
        let length = (2.0 * libm::cbrt(times.len() as f64)) as usize;
        let length = length.min(times.len() / ENOUGH_BLOCKS).max(shortest);
        if length > 1 && times.len().div_ceil(length) < FEWEST_UNITS {
            return Err(Error::failed(format!(
                "{} values of '{}' are too few to tell an effect from a shared drift: `discover` needs {}, or {FEWEST_UNITS} series; \
                 if the order does not matter, import the table with --time none",
                times.len(),
                time.name,
                FEWEST_UNITS * length
            )));
        }
        layout.blocks = (length > 1).then(|| divided(rows.len(), |at| places[at] / length));
        layout.centred = Some(divided(rows.len(), |at| {
            (places[at] / length, few.then(|| name(at)))
        }));
        Ok(layout)
    }
}

/// The places of so many rows by their keys, in the keys' order.
fn divided<K: Ord>(rows: usize, key: impl Fn(usize) -> K) -> Partition {
    let mut parts = BTreeMap::<K, Vec<u32>>::new();
    (0..rows).for_each(|at| parts.entry(key(at)).or_default().push(at as u32));
    parts.into_values().collect()
}

/// From at most two columns.
fn series_name(columns: &[&Column], row: u32) -> u64 {
    columns.iter().fold(0, |name, column| {
        name << 32 | u64::from(column.code(row as usize))
    })
}

/// The one or two columns that tell the rows of each time apart, and whose values recur through time, as a shop's name does.
fn series_key(data: &Dataset, rows: &[u32], times: &Partition) -> Vec<usize> {
    let most_series = MOST_GAPS * rows.len() / times.len();
    let may_name = |&at: &usize| {
        let column = &data.columns[at];
        !matches!(data.roles[at], Role::Label | Role::Time | Role::Weight)
            && (2..=most_series).contains(&column.distinct())
            && !column.has_fractions()
    };
    // A stray second row of one series and time does no harm.
    let tolerated = rows.len() / 50;
    let is_key = |key: &Vec<usize>| {
        let columns = Vec::from_iter(key.iter().map(|&at| &data.columns[at]));
        let count = |places: &[u32]| {
            let mut names = Vec::from_iter(
                places
                    .iter()
                    .map(|&at| series_name(&columns, rows[at as usize])),
            );
            names.sort_unstable();
            names.dedup();
            names.len()
        };
        let repeats = |sum: usize, at_time: &Vec<u32>| {
            Some(sum + at_time.len() - count(at_time)).filter(|&sum| sum <= tolerated)
        };
        times.iter().try_fold(0, repeats).is_some() && count(&times.concat()) <= most_series
    };
    // Where most times have one row, any column would pass.
    if 2 * rows.len() < 3 * times.len() {
        return Vec::new();
    }
    let columns = Vec::from_iter((0..data.columns.len()).filter(may_name).take(MOST_KEYS));
    let pairs = (0..columns.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let pairs = pairs.map(|pair| pair.map(|at| columns[at]).to_vec());
    columns
        .iter()
        .map(|&column| vec![column])
        .chain(pairs)
        .find(is_key)
        .unwrap_or_default()
}
