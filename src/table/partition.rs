//! Seeded splits, folds and samples. Each keeps the dataset's largest unit whole, and follows its time if it has one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Column, Dataset, FEWEST_BLOCKS, MISSING, Role, Timeline};
use crate::error::{Error, Result};
use crate::random::Random;

/// In regression, the label is cut into this many stretches, and each part gets its share of each.
const STRATA_OF_NUMBERS: usize = 10;

/// The positions in `rows` of each unit's rows, in order of first appearance. A row with no unit stands alone.
pub fn units(unit: Option<&Column>, rows: &[u32]) -> Vec<Vec<u32>> {
    let mut units: Vec<Vec<u32>> = Vec::new();
    let mut seen = vec![usize::MAX; unit.map_or(0, Column::distinct) + 1];
    for (at, &row) in rows.iter().enumerate() {
        let code = unit.map_or(MISSING, |unit| unit.code(row as usize)) as usize;
        if code == MISSING as usize || seen[code] == usize::MAX {
            seen[code] = units.len();
            units.push(Vec::new());
        }
        units[seen[code]].push(at as u32);
    }
    units
}

/// As `units`, for groups, whose names need only be distinct within a document.
pub fn groups(data: &Dataset, rows: &[u32]) -> Vec<Vec<u32>> {
    let (Some(group), Some(document)) =
        (data.with_role(Role::Group), data.with_role(Role::Document))
    else {
        return units(data.with_role(Role::Group), rows);
    };
    let mut groups = Vec::new();
    for mut group in units(Some(group), rows) {
        let document_of = |at: &u32| document.code(rows[*at as usize] as usize);
        group.sort_by_key(document_of);
        groups.extend(
            group
                .chunk_by(|a, b| document_of(a) == document_of(b))
                .map(<[u32]>::to_vec),
        );
    }
    groups
}

/// The units of `rows`, shuffled within strata. A unit's stratum is the rarest class that it holds.
fn strata(data: &Dataset, rows: &[u32], random: &mut Random) -> Vec<Vec<Vec<u32>>> {
    let label = data.label_as_classes(rows, STRATA_OF_NUMBERS);
    let counts = label.counts(rows);
    let mut strata: BTreeMap<(u32, u32), Vec<Vec<u32>>> = BTreeMap::new();
    for mut unit in units(data.unit(), rows) {
        unit.iter_mut().for_each(|at| *at = rows[*at as usize]);
        let rarest = unit
            .iter()
            .map(|&row| label.code(row as usize))
            .map(|code| (counts[code as usize], code))
            .min();
        // Classes of one row share a stratum, or numbered classes would be dealt in sorted order.
        let stratum = rarest.filter(|&(count, _)| count > 1).unwrap_or_default();
        strata.entry(stratum).or_default().push(unit);
    }
    strata
        .values_mut()
        .for_each(|stratum| random.shuffle(stratum));
    strata.into_values().collect()
}

/// Rows of one single time have no order.
fn in_time<'a>(data: &'a Dataset, rows: &[u32]) -> Option<Timeline<'a>> {
    Timeline::new(data, rows).filter(|timeline| timeline.times() > 1)
}

/// As `units`, for the blocks of time in which ascending `rows` are resampled, if they have a time.
pub fn blocks(data: &Dataset, rows: &[u32]) -> Option<Vec<Vec<u32>>> {
    let mut blocks = Timeline::new(data, rows)?.blocks();
    for row in blocks.iter_mut().flatten() {
        *row = rows.partition_point(|other| other < row) as u32;
    }
    Some(blocks)
}

/// Whether `rows` have enough different times to be resampled in blocks.
pub fn fill_blocks(data: &Dataset, rows: &[u32]) -> bool {
    Timeline::new(data, rows).is_some_and(|timeline| timeline.times() >= FEWEST_BLOCKS)
}

/// As `units`, for what may be drawn independently: blocks of time, or else the largest unit.
pub fn independent_units(data: &Dataset, rows: &[u32]) -> Vec<Vec<u32>> {
    let blocks = blocks(data, rows).filter(|blocks| blocks.len() >= FEWEST_BLOCKS);
    blocks.unwrap_or_else(|| units(data.unit(), rows))
}

/// Deals `rows` into parts of the given shares, stratified by class or else one after another in time. Each is ascending.
pub fn deal(data: &Dataset, rows: &[u32], shares: &[f64], random: &mut Random) -> Vec<Vec<u32>> {
    if let Some(timeline) = in_time(data, rows) {
        return timeline.deal(shares);
    }
    let total: f64 = shares.iter().sum();
    let mut parts = vec![Vec::new(); shares.len()];
    let mut dealt = 0;
    for unit in strata(data, rows, random).into_iter().flatten() {
        dealt += unit.len();
        let owed = |part: usize| shares[part] / total * dealt as f64 - parts[part].len() as f64;
        let open = (0..shares.len()).rev().filter(|&part| shares[part] > 0.0);
        let neediest = open
            .max_by(|&a, &b| owed(a).total_cmp(&owed(b)))
            .unwrap_or(0);
        parts[neediest].extend(unit);
    }
    parts.iter_mut().for_each(|part| part.sort_unstable());
    parts
}

/// Rows to train on, and rows to score.
#[derive(Debug, Clone)]
pub struct Fold {
    pub train: Vec<u32>,
    pub held_out: Vec<u32>,
}

/// As `folds`, but never fewer than `count`.
pub fn outer_folds(
    data: &Dataset,
    rows: &[u32],
    count: usize,
    random: &mut Random,
) -> Result<Vec<Fold>> {
    match Timeline::new(data, rows).map(|timeline| timeline.times()) {
        Some(times) if times <= count => Err(Error::failed(format!(
            "{times} different training times do not fill {count} folds and a stretch before them; \
             ask for fewer folds, or import with --time none"
        ))),
        _ => folds(data, rows, count, random),
    }
}

/// Under a time, the earliest rows are in no fold's held-out part, and few times give fewer folds.
pub fn folds(data: &Dataset, rows: &[u32], count: usize, random: &mut Random) -> Result<Vec<Fold>> {
    if let Some(timeline) = in_time(data, rows) {
        return Ok(timeline.folds(count));
    }
    let parts = deal(data, rows, &vec![1.0; count], random);
    if parts.iter().any(Vec::is_empty) {
        let unit = match data.unit() {
            None => "rows".to_string(),
            Some(_) if data.copies.is_some() => "rows, not counting copies,".to_string(),
            Some(unit) => format!("values of '{}'", unit.name),
        };
        let found = units(data.unit(), rows).len();
        return Err(Error::failed(format!(
            "{found} training {unit} do not fill {count} folds; ask for fewer folds"
        )));
    }
    let fold = |held_out: Vec<u32>| Fold {
        train: rows
            .iter()
            .copied()
            .filter(|row| held_out.binary_search(row).is_err())
            .collect(),
        held_out,
    };
    Ok(parts.into_iter().map(fold).collect())
}

/// A stratified share of the units of `rows`, at least one. With one stream, a smaller share lies within a larger.
pub fn sample(data: &Dataset, rows: &[u32], share: f64, random: &mut Random) -> Vec<u32> {
    let mut queue: Vec<(f64, Vec<u32>)> = Vec::new();
    for stratum in strata(data, rows, random) {
        let size = stratum.len() as f64;
        queue.extend(
            stratum
                .into_iter()
                .enumerate()
                .map(|(at, unit)| ((at as f64 + 0.5) / size, unit)),
        );
    }
    queue.sort_by(|a, b| a.0.total_cmp(&b.0));
    let wanted = ((queue.len() as f64 * share).round() as usize).max(1);
    let mut taken: Vec<u32> = queue
        .into_iter()
        .take(wanted)
        .flat_map(|(_, unit)| unit)
        .collect();
    taken.sort_unstable();
    taken
}

/// Half of `rows`, to see how far a result depends on them. Neighbours in time tell the same, so they go together.
pub fn half(data: &Dataset, rows: &[u32], random: &mut Random) -> Vec<u32> {
    let Some(timeline) =
        Timeline::new(data, rows).filter(|timeline| timeline.times() >= FEWEST_BLOCKS)
    else {
        return sample(data, rows, 0.5, random);
    };
    let mut blocks = timeline.blocks();
    random.shuffle(&mut blocks);
    let mut taken = blocks[..blocks.len() / 2].concat();
    taken.sort_unstable();
    taken
}

impl Dataset {
    /// The given rows of train, dev and test as a dataset of their own.
    pub fn take(&self, parts: [&[u32]; 3]) -> Self {
        self.with_rows(parts, self.columns.par_iter().map(Cow::Borrowed))
    }

    /// The same, freeing each column as it goes.
    pub fn into_rows(mut self, parts: [&[u32]; 3]) -> Self {
        let columns = std::mem::take(&mut self.columns);
        self.with_rows(parts, columns.into_par_iter().map(Cow::Owned))
    }

    fn with_rows<'a>(
        &self,
        parts: [&[u32]; 3],
        columns: impl ParallelIterator<Item = Cow<'a, Column>>,
    ) -> Self {
        let rows = parts.concat();
        Self {
            columns: columns.map(|column| column.take(&rows)).collect(),
            roles: self.roles.clone(),
            sizes: parts.map(<[u32]>::len),
            positive: self.positive.clone(),
            copies: self
                .copies
                .as_ref()
                .map(|copies| super::copies::take(copies, &rows)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(group_size: Option<usize>) -> (Dataset, Vec<u32>) {
        let label = Column::from_levels(
            "class",
            (0..600).map(|row| if row % 10 == 0 { "rare" } else { "common" }),
        );
        let group = group_size
            .map(|size| Column::from_levels("g", (0..600).map(|row| (row / size).to_string())));
        let columns = [(Role::Label, label)]
            .into_iter()
            .chain(group.map(|group| (Role::Group, group)))
            .collect();
        (Dataset::new(columns, [600, 0, 0], None), (0..600).collect())
    }

    #[test]
    fn a_split_has_the_shares_of_each_class() {
        let (data, rows) = table(None);
        let parts = deal(
            &data,
            &rows,
            &[70.0, 15.0, 15.0],
            &mut Random::new(1, "test", 0),
        );
        let counts: Vec<Vec<u32>> = parts.iter().map(|part| data.label().counts(part)).collect();
        assert_eq!(counts, [[0, 378, 42], [0, 81, 9], [0, 81, 9]]);
    }

    #[test]
    fn folds_keep_groups_whole_and_score_each_row_once() {
        let (data, rows) = table(Some(7));
        let folds = folds(&data, &rows, 5, &mut Random::new(2, "test", 0)).unwrap();
        for fold in &folds {
            assert!(
                fold.held_out
                    .iter()
                    .all(|held| fold.train.iter().all(|row| row / 7 != held / 7))
            );
        }
        let mut scored: Vec<u32> = folds.into_iter().flat_map(|fold| fold.held_out).collect();
        scored.sort_unstable();
        assert_eq!(scored, rows);
    }

    #[test]
    fn samples_are_nested() {
        let (data, rows) = table(Some(6));
        let [small, large] =
            [0.2, 0.5].map(|share| sample(&data, &rows, share, &mut Random::new(3, "test", 0)));
        assert_eq!((small.len(), large.len()), (120, 300));
        assert!(small.iter().all(|row| large.contains(row)));
    }
}
