//! Sums over a node's rows for each code of a column, in time that follows the rows and not the column's values.

use crate::table::{Column, with_codes};

/// A code that occurs, with its sums.
pub type Cell<const N: usize> = (u32, [f64; N]);

/// Room that one column after another can use.
#[derive(Default)]
pub struct SumsByCode<const N: usize> {
    /// All zeros between calls.
    sums: Vec<[f64; N]>,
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
    /// The cells in the order of their codes. Each row must have a count above zero among its amounts.
    pub fn of(&mut self, column: &Column, rows: &[(u32, [f64; N])]) -> &[Cell<N>] {
        let width = column.distinct() + 1;
        self.sums.resize(self.sums.len().max(width), [0.0; N]);
        self.cells.clear();
        let are_few = rows.len() < width / 4;
        with_codes!(&column.codes, codes => for &(row, amounts) in rows {
            let code = u32::from(codes[row as usize]);
            let sums = &mut self.sums[code as usize];
            if are_few && *sums == [0.0; N] {
                self.cells.push((code, *sums));
            }
            add(sums, amounts);
        });
        if are_few {
            self.cells.sort_unstable_by_key(|cell| cell.0);
        } else {
            let all = (0..).zip(self.sums[..width].iter().copied());
            self.cells.extend(all.filter(|cell| cell.1 != [0.0; N]));
        }
        for (code, sums) in &mut self.cells {
            *sums = std::mem::replace(&mut self.sums[*code as usize], [0.0; N]);
        }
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
