//! A probability for each class of each row.

/// A learner that can do without them keeps none where there would be more than this.
const MOST_CELLS: usize = 50_000_000;

/// Row by row. It has no cells where the probabilities are not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Probabilities {
    /// The classes of a row. Any higher class has probability 0.
    pub width: usize,
    pub cells: Vec<f64>,
}

impl Probabilities {
    /// Zeros, or nothing if they would take too much memory.
    pub fn zeros(rows: usize, width: usize) -> Self {
        match rows.saturating_mul(width) {
            cells @ ..=MOST_CELLS => Self {
                width,
                cells: vec![0.0; cells],
            },
            _ => Self::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Does nothing where none are kept.
    #[inline]
    pub fn set(&mut self, row: usize, class: usize, probability: f64) {
        if class < self.width {
            self.cells[row * self.width + class] = probability;
        }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.cells.chunks(self.width.max(1))
    }

    /// The probability of one class in each row.
    pub fn column(&self, class: usize) -> Vec<f64> {
        let of_row = |row: &[f64]| row.get(class).copied().unwrap_or(0.0);
        self.rows().map(of_row).collect()
    }

    pub fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        Self {
            width: self.width,
            cells: rows.flat_map(|row| self.row(row)).copied().collect(),
        }
    }

    /// The same among `width` classes, of which `renumber` says where each of the present ones lies.
    pub fn renumbered(&self, width: usize, renumber: impl Fn(usize) -> usize) -> Self {
        let mut cells = vec![0.0; self.rows().count() * width];
        for (new, old) in cells.chunks_mut(width.max(1)).zip(self.rows()) {
            for (class, &probability) in old.iter().enumerate() {
                new[renumber(class)] = probability;
            }
        }
        Self { width, cells }
    }

    /// The rows of several parts in turn, or nothing if any part lacks them.
    pub fn joined<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        if parts.clone().any(Self::is_empty) {
            return Self::default();
        }
        let width = parts.clone().map(|part| part.width).max().unwrap_or(0);
        let cells = parts.flat_map(|part| part.renumbered(width, |class| class).cells);
        Self {
            width,
            cells: cells.collect(),
        }
    }
}
