//! Splits, folds and blocks of rows that are ordered in time.
//!
//! Rows of one time stay together. A group goes where its first row falls, and no model learns from its rows past a cut.
//! In a panel that would leave few rows, so there time alone divides them.

use super::partition::Fold;
use super::{Column, Dataset, MISSING, Role, Split};

/// Rows are resampled in as many blocks as each has times, and in at least so many.
pub const FEWEST_BLOCKS: usize = 10;
/// Held-out rows may share this much with the training period, as when two files part in the middle of a day.
const TOLERATED_OVERLAP: f64 = 0.05;

/// For each of `rows`, the rank of the time at which its unit starts among them.
fn starts(time: &Column, unit: Option<&Column>, rows: &[u32]) -> Vec<u32> {
    let unit_of = |row: u32| unit.map_or(MISSING, |unit| unit.code(row as usize));
    let mut firsts = vec![u32::MAX; unit.map_or(0, Column::distinct) + 1];
    for &row in rows {
        let first = &mut firsts[unit_of(row) as usize];
        *first = time.code(row as usize).min(*first);
    }
    let start = |&row: &u32| match unit_of(row) {
        MISSING => time.code(row as usize),
        unit => firsts[unit as usize],
    };
    rows.iter().map(start).collect()
}

impl Dataset {
    /// Whether the values of `unit` last through time: most rows of the later half have one that began in the earlier.
    pub fn is_panel_of(&self, unit: &Column) -> bool {
        let Some(time) = self.with_role(Role::Time).filter(|time| time.len() > 0) else {
            return false;
        };
        let mut ranks = Vec::from_iter(time.codes.iter());
        let middle = (*ranks.select_nth_unstable(self.len() / 2).1).max(2);
        let starts = starts(time, Some(unit), &Vec::from_iter(0..self.len() as u32));
        let later = time
            .codes
            .iter()
            .zip(starts)
            .filter(|&(rank, _)| rank >= middle);
        later
            .map(|(_, start)| if start < middle { 1i64 } else { -1 })
            .sum::<i64>()
            > 0
    }

    /// The largest unit, if time alone divides its rows.
    pub fn panel(&self) -> Option<&Column> {
        self.unit().filter(|unit| self.is_panel_of(unit))
    }

    /// The last time of the `seen` rows, if many `rows` of the table `scored` are not later than that.
    pub fn time_seen_beyond(&self, seen: &[u32], scored: &Self, rows: &[u32]) -> Option<String> {
        let (time, theirs) = (self.with_role(Role::Time)?, scored.with_role(Role::Time)?);
        let last = self.time_ranks(seen)?.into_iter().max()?;
        let is_early =
            |rank: &u32| theirs.numbers()[*rank as usize - 1] <= time.numbers()[last as usize - 1];
        let early = scored
            .time_ranks(rows)?
            .into_iter()
            .filter(is_early)
            .count();
        (time.is_date == theirs.is_date && early as f64 > TOLERATED_OVERLAP * rows.len() as f64)
            .then(|| time.text(last))
    }

    /// Says so if a held-out split does not follow the splits before it.
    pub fn overlap_in_time(&self, split: Split) -> Option<String> {
        let name = &self.with_role(Role::Time)?.name;
        let earlier = Split::ALL.into_iter().filter(|&earlier| earlier < split);
        let seen = Vec::from_iter(earlier.flat_map(|earlier| self.labelled_rows(earlier)));
        let last = self.time_seen_beyond(&seen, self, &self.labelled_rows(split))?;
        Some(format!(
            "the {} rows give no estimate, since many are not later than the rows before them, whose '{name}' goes up to {last}; \
             import all rows as one file with --split, or with --time none if their order does not matter",
            split.name()
        ))
    }
}

/// Some rows of a table that has a time, from the earliest on.
pub struct Timeline<'a> {
    time: &'a Column,
    /// The rank at which each row's unit starts, and the row.
    rows: Vec<(u32, u32)>,
    /// The places in `rows` at which another start comes.
    edges: Vec<usize>,
}

impl<'a> Timeline<'a> {
    pub fn new(data: &'a Dataset, rows: &[u32]) -> Option<Self> {
        let time = data.with_role(Role::Time)?;
        let mut units = [Role::Document, Role::Group]
            .into_iter()
            .filter_map(|role| data.with_role(role));
        let unit = units.find(|unit| !data.is_panel_of(unit));
        let mut rows = Vec::from_iter(
            starts(time, unit, rows)
                .into_iter()
                .zip(rows.iter().copied()),
        );
        rows.sort_unstable();
        let edges = (1..rows.len())
            .filter(|&at| rows[at - 1].0 < rows[at].0)
            .collect();
        Some(Self { time, rows, edges })
    }

    /// At how many different times its units start. It cannot be cut into more parts.
    pub fn times(&self) -> usize {
        self.edges.len() + 1
    }

    /// Consecutive stretches of nearly these shares. Only a share of 0, or a lack of times, gives an empty one.
    fn stretches(&self, shares: &[f64]) -> Vec<&[(u32, u32)]> {
        let total: f64 = shares.iter().sum();
        let mut to_come = shares.iter().filter(|&&share| share > 0.0).count();
        let (mut start, mut free, mut reached) = (0, &self.edges[..], 0.0);
        let stretch = |&share: &f64| {
            if share <= 0.0 {
                return &self.rows[..0];
            }
            to_come -= 1;
            reached += share / total * self.rows.len() as f64;
            let mut end = self.rows.len();
            if to_come > 0 && !free.is_empty() {
                let open = &free[..free.len().saturating_sub(to_come - 1).max(1)];
                let above = open
                    .partition_point(|&edge| (edge as f64) < reached)
                    .min(open.len() - 1);
                let is_below_nearer =
                    above > 0 && reached - (open[above - 1] as f64) < open[above] as f64 - reached;
                let nearest = above - usize::from(is_below_nearer);
                (end, free) = (free[nearest], &free[nearest + 1..]);
            }
            &self.rows[std::mem::replace(&mut start, end)..end]
        };
        shares.iter().map(stretch).collect()
    }

    /// Those of `placed` whose own time is before the rank `end`, ascending.
    fn before(&self, placed: &[(u32, u32)], end: u32) -> Vec<u32> {
        let rows = placed.iter().map(|&(_, row)| row);
        let mut rows = Vec::from_iter(rows.filter(|&row| self.time.code(row as usize) < end));
        rows.sort_unstable();
        rows
    }

    /// Parts of the given shares, each wholly before the next. A group's rows that reach into a later part are in none.
    pub fn deal(&self, shares: &[f64]) -> Vec<Vec<u32>> {
        let stretches = self.stretches(shares);
        let part = |at: usize| {
            let next = stretches[at + 1..].iter().find_map(|later| later.first());
            self.before(stretches[at], next.map_or(u32::MAX, |&(start, _)| start))
        };
        (0..shares.len()).map(part).collect()
    }

    /// Up to `count` folds, each of which learns from all earlier rows. So the first stretch is never held out.
    pub fn folds(&self, count: usize) -> Vec<Fold> {
        let stretches = self.stretches(&vec![1.0; self.times().min(count + 1)]);
        let fold = |held_out: &&[(u32, u32)]| Fold {
            train: self.before(&self.rows, held_out[0].0),
            held_out: self.before(held_out, u32::MAX),
        };
        stretches[1..].iter().map(fold).collect()
    }

    /// Stretches that are long enough to be nearly independent, as in the method of batch means. Each is ascending.
    pub fn blocks(&self) -> Vec<Vec<u32>> {
        let count = self.times().isqrt().max(FEWEST_BLOCKS).min(self.times());
        let stretches = self.stretches(&vec![1.0; count]).into_iter();
        stretches
            .map(|block| self.before(block, u32::MAX))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::table::partition;

    /// 600 rows in no order. The functions give the time and the group of the row that is so many from the earliest.
    fn table(time: fn(u32) -> u32, group: fn(u32) -> u32) -> (Dataset, Vec<u32>) {
        let mut places = Vec::from_iter(0..600);
        Random::new(1, "test", 0).shuffle(&mut places);
        let column = |of: fn(u32) -> u32| {
            Column::from_numbers("c", places.iter().map(|&place| f64::from(of(place))))
        };
        let columns = vec![
            (Role::Label, column(|place| place)),
            (Role::Time, column(time)),
            (Role::Group, column(group)),
        ];
        (Dataset::new(columns, [600, 0, 0], None), (0..600).collect())
    }

    fn is_before(data: &Dataset, earlier: &[u32], later: &[u32]) -> bool {
        let ranks = |rows| data.time_ranks(rows).unwrap().into_iter();
        ranks(earlier).max().unwrap() < ranks(later).min().unwrap()
    }

    fn share_a_group(data: &Dataset, one: &[u32], other: &[u32]) -> bool {
        let [one, other] = [one, other].map(|rows| data.unit().unwrap().counts(rows));
        one.iter().zip(other).any(|(&one, other)| one * other > 0)
    }

    #[test]
    fn folds_and_splits_keep_the_order_the_ties_and_groups_that_overlap() {
        // Each group has ten rows, which lie among those of three others.
        let (data, rows) = table(
            |place| place / 7,
            |place| (place + place % 4 * 10) / 40 * 4 + place % 4,
        );
        let random = &mut Random::new(1, "test", 0);
        let folds = partition::folds(&data, &rows, 5, random).unwrap();
        let parts = partition::deal(&data, &rows, &[60.0, 20.0, 20.0], random);
        let of_folds = folds.iter().map(|fold| (&fold.train, &fold.held_out));
        for (earlier, later) in of_folds.chain([(&parts[0], &parts[1]), (&parts[1], &parts[2])]) {
            assert!(is_before(&data, earlier, later) && !share_a_group(&data, earlier, later));
            assert!((70..=130).contains(&later.len()), "{}", later.len());
        }
        assert_eq!(folds.len(), 5);
    }

    #[test]
    fn time_alone_divides_a_panel_and_loses_no_row() {
        let (data, rows) = table(|place| place / 20, |place| place % 20);
        assert!(data.panel().is_some());
        let parts = Timeline::new(&data, &rows)
            .unwrap()
            .deal(&[70.0, 0.0, 30.0]);
        assert_eq!(Vec::from_iter(parts.iter().map(Vec::len)), [420, 0, 180]);
        assert!(is_before(&data, &parts[0], &parts[2]));
    }

    #[test]
    fn few_and_uneven_times_give_fewer_inner_folds_and_no_outer_ones() {
        let (data, rows) = table(|place| place.saturating_sub(596), |place| place);
        let random = &mut Random::new(1, "test", 0);
        let folds = partition::folds(&data, &rows, 5, random).unwrap();
        assert_eq!(
            Vec::from_iter(folds.iter().map(|fold| fold.train.len())),
            [597, 598, 599]
        );
        assert!(partition::outer_folds(&data, &rows, 4, random).is_err());
    }

    #[test]
    fn blocks_follow_one_another_and_hold_every_row() {
        let (data, rows) = table(|place| place, |place| place);
        let blocks = Timeline::new(&data, &rows).unwrap().blocks();
        assert_eq!((blocks.len(), blocks.concat().len()), (24, 600));
        assert!(
            blocks
                .windows(2)
                .all(|pair| is_before(&data, &pair[0], &pair[1]))
        );
    }
}
