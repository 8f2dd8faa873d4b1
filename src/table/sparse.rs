//! Codes of which most are the same, as the zeros of a word's counts are.

use std::sync::OnceLock;

use super::{Codes, Column};
use crate::error::{Error, Result};

/// Each row has the common code, unless it is listed. A listed row may have it too.
#[derive(Debug, Clone)]
pub struct Sparse {
    len: usize,
    common: u32,
    /// Ascending.
    rows: Vec<u32>,
    /// The code of each of those rows. They are dense, and wide enough for the common code.
    entries: Codes,
    dense: OnceLock<Codes>,
}

impl From<Sparse> for Codes {
    fn from(sparse: Sparse) -> Self {
        Self::Sparse(Box::new(sparse))
    }
}

impl Sparse {
    pub(super) fn new(len: usize, common: u32, rows: Vec<u32>, entries: Codes) -> Self {
        Self {
            len,
            common,
            rows,
            entries,
            dense: OnceLock::new(),
        }
    }

    /// Whether its parts fit one another.
    pub(super) fn is_sound(&self) -> bool {
        self.rows.len() == self.entries.len()
            && self.common <= self.entries.ceiling()
            && ascending_prefix(&self.rows) == self.rows.len()
            && self
                .rows
                .last()
                .is_none_or(|&row| (row as usize) < self.len)
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub fn common(&self) -> u32 {
        self.common
    }

    pub(super) fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub(super) fn entries(&self) -> &Codes {
        &self.entries
    }

    /// Each listed row, with its code.
    pub fn listed(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.rows.iter().copied().zip(self.entries.iter())
    }

    pub(super) fn unlisted(&self) -> usize {
        self.len - self.rows.len()
    }

    pub(super) fn entry_of(&self, row: usize) -> Option<usize> {
        self.rows.binary_search(&(row as u32)).ok()
    }

    #[inline(never)]
    pub(super) fn get(&self, row: usize) -> u32 {
        if let Some(dense) = self.dense.get() {
            return dense.get(row);
        }
        let entry = self.entry_of(row);
        entry.map_or(self.common, |entry| self.entries.get(entry))
    }

    pub(super) fn dense(&self) -> &Codes {
        self.dense.get_or_init(|| self.to_dense())
    }

    pub(super) fn to_dense(&self) -> Codes {
        fn spread<T: Copy>(sparse: &Sparse, common: T, entries: &[T]) -> Vec<T> {
            let mut codes = vec![common; sparse.len];
            for (&row, &code) in sparse.rows.iter().zip(entries) {
                codes[row as usize] = code;
            }
            codes
        }
        match &self.entries {
            Codes::U8(entries) => Codes::U8(spread(self, self.common as u8, entries)),
            Codes::U16(entries) => Codes::U16(spread(self, self.common as u16, entries)),
            Codes::U32(entries) => Codes::U32(spread(self, self.common, entries)),
            Codes::Sparse(_) => unreachable!("the entries are dense"),
        }
    }

    /// The same rows with other codes.
    pub(super) fn with_codes(&self, common: u32, entries: Codes) -> Codes {
        Self::new(self.len, common, self.rows.clone(), entries).into()
    }

    pub(super) fn push(&mut self, code: u32) {
        self.dense.take();
        self.rows.push(self.len as u32);
        self.entries.push(code);
        self.len += 1;
    }

    pub(super) fn skip_to(&mut self, len: usize, code: u32) {
        if code != self.common {
            (self.len..len).for_each(|_| self.push(code));
        }
        self.dense.take();
        self.len = len;
    }

    /// Within each ascending run of `rows`, the shorter list is looked up in the longer.
    pub fn select(&self, rows: &[u32]) -> Self {
        let (mut positions, mut entries, mut start) = (Vec::new(), Vec::new(), 0);
        while start < rows.len() {
            let run = &rows[start..][..ascending_prefix(&rows[start..])];
            let mut take = |position: usize, entry: usize| {
                positions.push((start + position) as u32);
                entries.push(entry as u32);
            };
            let first = self.rows.partition_point(|&row| row < run[0]);
            let within =
                &self.rows[first..self.rows.partition_point(|&row| row <= run[run.len() - 1])];
            if run.len() < within.len() {
                for (position, &row) in run.iter().enumerate() {
                    self.entry_of(row as usize)
                        .inspect(|&entry| take(position, entry));
                }
            } else {
                for (entry, row) in (first..).zip(within) {
                    let found = run.binary_search(row).ok();
                    found.inspect(|&position| take(position, entry));
                }
            }
            start += run.len();
        }
        let entries = self.entries.select(&entries);
        Self::new(rows.len(), self.common, positions, entries)
    }
}

/// How many of the first `rows` are strictly ascending.
fn ascending_prefix(rows: &[u32]) -> usize {
    // A block is judged without a branch, which vectorises.
    const BLOCK: usize = 256;
    let rises = |block: &[u32]| {
        let pairs = block.iter().zip(&block[1..]);
        pairs.fold(true, |rises, (a, b)| rises & (a < b))
    };
    let mut length = rows.len().min(1);
    while rows
        .get(length - length.min(1)..length + BLOCK)
        .is_some_and(rises)
    {
        length += BLOCK;
    }
    while length < rows.len() && rows[length - 1] < rows[length] {
        length += 1;
    }
    length
}

/// Refuses `work` that needs the sparse ones among `columns` dense, and `extra` bytes for each of their cells, if that
/// is more memory than there is. `advice` names what would do without.
pub fn allow_dense<'a>(
    columns: impl Iterator<Item = &'a Column>,
    extra: usize,
    work: &str,
    advice: &str,
) -> Result<()> {
    let sparse = columns.filter_map(|column| column.codes.as_sparse());
    let bytes = |sparse: &Sparse| {
        sparse.len as u64 * (extra as u64 + u64::from(sparse.entries.ceiling().count_ones() / 8))
    };
    let refusal = |shortage| {
        Error::failed(format!(
            "{work} makes this sparse table dense, which {shortage}; {advice}"
        ))
    };
    crate::ram::shortage(sparse.map(bytes).sum())
        .map(refusal)
        .map_or(Ok(()), Err)
}

#[cfg(test)]
impl super::Dataset {
    /// The same table, in which each feature is held as sparse around its commonest code.
    pub fn with_sparse_features(mut self) -> Self {
        for feature in self.features() {
            let column = &mut self.columns[feature.column];
            let counts = column.codes.counts(column.distinct());
            let common = (0..counts.len()).max_by_key(|&code| counts[code]);
            let common = common.unwrap_or(0) as u32;
            let rows = (0..column.len() as u32).filter(|&row| column.code(row as usize) != common);
            let rows = Vec::from_iter(rows);
            let entries = column.codes.select(&rows);
            column.codes = Sparse::new(column.len(), common, rows, entries).into();
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Random;
    use crate::table::synthetic::{self, Shape};
    use crate::table::{Codes, Dataset};

    #[test]
    fn sparse_codes_answer_as_dense_ones_do_and_stay_sparse() {
        for seed in 0..10 {
            let shape = Shape {
                rows: 900,
                widths: &[2, 3, 400, 1],
                ..Shape::default()
            };
            let dense = synthetic::table(seed, shape);
            let sparse = dense.clone().with_sparse_features();
            let mut random = Random::new(seed, "rows", 0);
            let mut rows = Vec::from_iter((0..1200).filter(|_| random.below(9) > 0));
            rows.extend((0..seed * 30).map(|_| random.below(1200) as u32));
            for (dense, sparse) in dense.columns.iter().zip(&sparse.columns).take(6) {
                assert_eq!(sparse.counts(&rows), dense.counts(&rows));
                assert_eq!(sparse.codes.missing(), dense.codes.missing());
                let taken = sparse.take(&rows);
                assert!(taken.codes.as_sparse().is_some() && taken == dense.take(&rows));
                assert_eq!(sparse.codes.dense(), &dense.codes);
            }
        }
    }

    #[test]
    fn work_that_would_not_fit_in_memory_says_what_it_needs() {
        let mut data = synthetic::table(1, Shape::default());
        let allowed =
            |data: &Dataset| super::allow_dense(data.columns.iter(), 1 << 20, "this", "do not");
        assert!(allowed(&data).is_ok());
        data.columns[0].codes = Codes::default();
        data.columns[0].codes.skip_to(1 << 30, 1);
        let refusal = allowed(&data).unwrap_err().to_string();
        assert!(
            refusal.contains("needs 1125901.0 GB of memory"),
            "{refusal}"
        );
    }
}
