//! Sums over a node's rows for each code of a column.

use crate::table::{Column, with_codes};

/// A code that occurs, with its sums.
pub type Cell<const N: usize> = (u32, [f64; N]);

/// Codes as bits, which give them back in order sooner than a sort would.
#[derive(Default)]
pub struct CodeSet(Vec<u64>);

impl CodeSet {
    pub fn make_room(&mut self, width: usize) {
        self.0.resize(width.div_ceil(64), 0);
    }

    #[inline]
    pub fn insert(&mut self, code: u32) {
        self.0[code as usize / 64] |= 1 << (code % 64);
    }

    /// Visits the codes in ascending order, and empties the set.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(u32)) {
        for (word, first) in self.0.iter_mut().zip((0..).step_by(64)) {
            let mut bits = std::mem::take(word);
            while bits != 0 {
                visit(first + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
    }
}

/// Room that one column after another can use.
#[derive(Default)]
pub struct SumsByCode<const N: usize> {
    /// All zeros between calls.
    sums: Vec<[f64; N]>,
    present: CodeSet,
    cells: Vec<Cell<N>>,
}

pub fn add<const N: usize>(sums: &mut [f64; N], amounts: [f64; N]) {
    for (sum, amount) in sums.iter_mut().zip(amounts) {
        *sum += amount;
    }
}

pub fn total<const N: usize>(cells: &[Cell<N>]) -> [f64; N] {
    let mut total = [0.0; N];
    cells.iter().for_each(|cell| add(&mut total, cell.1));
    total
}

impl<const N: usize> SumsByCode<N> {
    /// The cells in the order of their codes.
    pub fn of(&mut self, column: &Column, rows: &[(u32, [f64; N])]) -> &[Cell<N>] {
        let width = column.distinct() + 1;
        self.sums.resize(self.sums.len().max(width), [0.0; N]);
        self.cells.clear();
        self.present.make_room(width);
        with_codes!(&column.codes, codes => for &(row, amounts) in rows {
            let code = u32::from(codes[row as usize]);
            self.present.insert(code);
            add(&mut self.sums[code as usize], amounts);
        });
        self.present.drain(|code| {
            let sums = std::mem::replace(&mut self.sums[code as usize], [0.0; N]);
            self.cells.push((code, sums));
        });
        &self.cells
    }
}

/// The cells of a feature: those of its column's values, or those of an indicator's 0 and 1 as the codes 1 and 2.
pub fn cells_of<const N: usize>(
    cells: &[Cell<N>],
    all: [f64; N],
    level: Option<u32>,
) -> Vec<Cell<N>> {
    let Some(level) = level else {
        return cells[usize::from(cells[0].0 == crate::table::MISSING)..].to_vec();
    };
    let Ok(at) = cells.binary_search_by_key(&level, |cell| cell.0) else {
        return Vec::new();
    };
    let ones = cells[at].1;
    vec![
        (1, std::array::from_fn(|place| all[place] - ones[place])),
        (2, ones),
    ]
}
