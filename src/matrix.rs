//! Matrices of floats whose products have the same bits on every processor.
//!
//! Each cell is summed in the order of the inner index, and nothing is fused, so the width of a register changes nothing.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::simd::{Simd, vectorised};

/// The rows of the part of a product that stays in registers. Its columns fill two registers.
const TILE_ROWS: usize = 6;
/// How much of the inner index is done at once, so that the right side's part stays in the nearest cache.
const DEPTH: usize = 192;
const LANES: usize = 16;

/// Stored row by row. This is also its frozen form.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::of(rows, columns, vec![0.0; rows * columns])
    }

    pub fn of(rows: usize, columns: usize, cells: Vec<f32>) -> Self {
        assert_eq!(rows * columns, cells.len());
        Self {
            rows,
            columns,
            cells,
        }
    }

    /// Whether a stored matrix has these sides, and only finite cells.
    pub fn is_sound(&self, rows: usize, columns: usize) -> bool {
        (self.rows, self.columns) == (rows, columns)
            && rows.checked_mul(columns) == Some(self.cells.len())
            && self.cells.iter().all(|cell| cell.is_finite())
    }

    #[inline(always)]
    pub fn row(&self, at: usize) -> &[f32] {
        &self.cells[at * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, at: usize) -> &mut [f32] {
        &mut self.cells[at * self.columns..][..self.columns]
    }

    pub fn with_rows(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let (count, mut cells) = (rows.len(), Vec::with_capacity(rows.len() * self.columns));
        rows.for_each(|at| cells.extend_from_slice(self.row(at)));
        Self::of(count, self.columns, cells)
    }

    pub fn transposed(&self) -> Self {
        let mut cells = vec![0.0; self.cells.len()];
        for first in (0..self.rows).step_by(LANES) {
            let rows = first..self.rows.min(first + LANES);
            for column in 0..self.columns {
                for row in rows.clone() {
                    cells[column * self.rows + row] = self.cells[row * self.columns + column];
                }
            }
        }
        Self::of(self.columns, self.rows, cells)
    }

    pub fn times(&self, right: &Self) -> Self {
        let mut product = Self::zeros(self.rows, right.columns);
        product.add_product(self, right);
        product
    }

    pub fn add_product(&mut self, left: &Self, right: &Self) {
        assert_eq!(
            (left.rows, left.columns, right.columns),
            (self.rows, right.rows, self.columns)
        );
        add_product(Simd::in_force(), self, Left::rows_of(left), right);
    }

    /// Adds the transpose of `left` times `right`, as the gradient of a layer's weights needs.
    pub fn add_transposed_product(&mut self, left: &Self, right: &Self) {
        assert_eq!(
            (left.columns, left.rows, right.columns),
            (self.rows, right.rows, self.columns)
        );
        add_product(Simd::in_force(), self, Left::columns_of(left), right);
    }
}

/// A matrix or its transpose, as the left side of a product.
#[derive(Clone, Copy)]
struct Left<'a> {
    cells: &'a [f32],
    row_step: usize,
    inner_step: usize,
}

impl<'a> Left<'a> {
    fn rows_of(matrix: &'a Matrix) -> Self {
        Self {
            cells: &matrix.cells,
            row_step: matrix.columns,
            inner_step: 1,
        }
    }

    fn columns_of(matrix: &'a Matrix) -> Self {
        Self {
            cells: &matrix.cells,
            row_step: 1,
            inner_step: matrix.columns,
        }
    }

    /// Copies the first few of `rows`, from `first_inner` on, in the order in which a tile reads them.
    #[inline(always)]
    fn pack(self, rows: Range<usize>, first_inner: usize, packed: &mut [[f32; TILE_ROWS]]) {
        // The last row stands in for those beyond it, whose sums are dropped.
        let starts: [usize; TILE_ROWS] =
            std::array::from_fn(|at| (rows.start + at).min(rows.end - 1) * self.row_step);
        for (inner, packed) in (first_inner..).zip(packed) {
            for (cell, start) in packed.iter_mut().zip(starts) {
                *cell = self.cells[start + inner * self.inner_step];
            }
        }
    }
}

fn add_product(simd: Simd, sum: &mut Matrix, left: Left, right: &Matrix) {
    vectorised! {
        fn in_narrow_tiles(sum: &mut Matrix, left: Left, right: &Matrix) {
            add_tiles::<16>(sum, left, right);
        }
    }
    vectorised! {
        fn in_wide_tiles(sum: &mut Matrix, left: Left, right: &Matrix) {
            add_tiles::<32>(sum, left, right);
        }
    }
    match simd.has_wide_registers() {
        true => in_wide_tiles(simd, sum, left, right),
        false => in_narrow_tiles(simd, sum, left, right),
    }
}

#[inline(always)]
fn add_tiles<const COLUMNS: usize>(sum: &mut Matrix, left: Left, right: &Matrix) {
    let tiles = sum.rows.div_ceil(TILE_ROWS);
    let mut lefts = vec![[0.0; TILE_ROWS]; tiles * DEPTH.min(right.rows)];
    let mut rights = [[0.0; COLUMNS]; DEPTH];
    for first_inner in (0..right.rows).step_by(DEPTH) {
        let inner = first_inner..right.rows.min(first_inner + DEPTH);
        let lefts = &mut lefts[..tiles * inner.len()];
        for (tile, packed) in lefts.chunks_exact_mut(inner.len()).enumerate() {
            left.pack(tile * TILE_ROWS..sum.rows, first_inner, packed);
        }
        for first_column in (0..sum.columns).step_by(COLUMNS) {
            let width = COLUMNS.min(sum.columns - first_column);
            for (packed, at) in rights.iter_mut().zip(inner.clone()) {
                let cells = &right.row(at)[first_column..];
                match cells.first_chunk() {
                    Some(whole) => *packed = *whole,
                    None => packed[..width].copy_from_slice(cells),
                }
            }
            for (tile, lefts) in lefts.chunks_exact(inner.len()).enumerate() {
                let products = tile_product(lefts, &rights);
                for (row, product) in (tile * TILE_ROWS..sum.rows).zip(&products) {
                    let cells = &mut sum.row_mut(row)[first_column..];
                    match cells.first_chunk_mut::<COLUMNS>() {
                        Some(whole) => add_scaled(whole, 1.0, product),
                        None => add_scaled(cells, 1.0, product),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tile_product<const COLUMNS: usize>(
    lefts: &[[f32; TILE_ROWS]],
    rights: &[[f32; COLUMNS]],
) -> [[f32; COLUMNS]; TILE_ROWS] {
    // The compiler keeps separate arrays in registers, and not the rows of one.
    let [mut a, mut b, mut c, mut d, mut e, mut f] = [[0.0; COLUMNS]; TILE_ROWS];
    for (left, right) in lefts.iter().zip(rights) {
        add_scaled(&mut a, left[0], right);
        add_scaled(&mut b, left[1], right);
        add_scaled(&mut c, left[2], right);
        add_scaled(&mut d, left[3], right);
        add_scaled(&mut e, left[4], right);
        add_scaled(&mut f, left[5], right);
    }
    [a, b, c, d, e, f]
}

/// Summed in sixteen lanes and then across them, whatever the processor has.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for at in 0..LANES {
            lanes[at] += a[at] * b[at];
        }
    }
    for width in [8, 4, 2, 1] {
        for at in 0..width {
            lanes[at] += lanes[at + width];
        }
    }
    let rest = a_rest.iter().zip(b_rest);
    rest.fold(lanes[0], |sum, (a, b)| sum + a * b)
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[inline(always)]
pub fn add_products(sum: &mut [f32], a: &[f32], b: &[f32]) {
    for ((sum, a), b) in sum.iter_mut().zip(a).zip(b) {
        *sum += a * b;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn products_are_right_and_the_same_at_every_level() {
        let mut random = Random::new(1, "matrix", 0);
        for _ in 0..30 {
            let [rows, inner, columns] = [11, 450, 70].map(|most| random.below(most));
            let mut draw = |rows, columns| {
                let cells = (0..rows * columns).map(|_| random.unit() as f32 - 0.5);
                Matrix::of(rows, columns, cells.collect())
            };
            let (left, right) = (draw(rows, inner), draw(inner, columns));
            let (product, right_columns) = (left.times(&right), right.transposed());
            for (at, cell) in product.cells.iter().enumerate() {
                let plain = dot(left.row(at / columns), right_columns.row(at % columns));
                assert!((cell - plain).abs() < 1e-4);
            }
            for level in Simd::available() {
                let mut again = Matrix::zeros(rows, columns);
                add_product(
                    level,
                    &mut again,
                    Left::columns_of(&left.transposed()),
                    &right,
                );
                assert_eq!(again, product);
            }
        }
    }
}
