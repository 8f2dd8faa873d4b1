//! The regressors' weighted covariances, with which a sweep needs no pass over the rows.
//!
//! This is glmnet's "covariance" method. For classes the weights change with the scores, and the matrix serves for as long
//! as it predicts the curvature along each step.

use super::design::Design;
use super::kernels::LANES;
use crate::error::Result;
use crate::interrupt;
use crate::matrix::{Matrix, add_scaled};
use crate::simd::widely;

/// After so many rows, the sums move on to double precision.
const ROWS_IN_A_BLOCK: usize = 768;
/// The share of a regressor's mean square that single precision can tell from a constant one's variance.
pub const LEAST_VARIANCE: f64 = 1e-6;

pub struct Gram {
    /// By regressor, its weighted mean.
    pub means: Vec<f64>,
    /// The weighted sums of products about those means.
    pub products: Matrix,
}

impl Gram {
    /// About as many moves of a coordinate over the rows take as long as making the matrix. `None` if the matrices of all
    /// outputs would be large beside the design.
    pub fn cost(design: &Design) -> Option<usize> {
        let count = design.regressors.len();
        let cells: usize = design.regressors.iter().map(|at| at.values.len()).sum();
        let outputs = design.response.family.outputs();
        let dense = (0..count).filter(|&at| is_dense(design, at)).count();
        (2 * outputs * count * count <= cells).then(|| 4 * count + dense * dense / 6)
    }

    pub fn new(design: &Design, weights: &[f32]) -> Result<Self> {
        let count = design.regressors.len();
        let (dense, sparse): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&at| is_dense(design, at));
        let sums = sums_of_products(design, &dense, &sparse, weights)?;
        // In the sums, the constant comes first, then the dense regressors, and then the sparse.
        let mut order = vec![0; count];
        for (position, &at) in (1..).zip(dense.iter().chain(&sparse)) {
            order[at] = position;
        }
        let sum = |a: usize, b: usize| sums[a.max(b) * (count + 1) + a.min(b)];
        let means = Vec::from_iter(order.iter().map(|&at| sum(at, 0) / sum(0, 0)));
        let mut products = Matrix::zeros(count, count);
        for (at, &a) in order.iter().enumerate() {
            for (product, &b) in products.row_mut(at).iter_mut().zip(&order) {
                let floor = if a == b {
                    LEAST_VARIANCE * sum(a, a)
                } else {
                    0.0
                };
                *product = (sum(a, b) - means[at] * sum(b, 0) + floor) as f32;
            }
        }
        Ok(Self { means, products })
    }
}

fn is_dense(design: &Design, regressor: usize) -> bool {
    design.regressors[regressor].values.len() == design.places
}

/// A square, of which the lower triangle is filled.
fn sums_of_products(
    design: &Design,
    dense: &[usize],
    sparse: &[usize],
    weights: &[f32],
) -> Result<Vec<f64>> {
    let (size, first_sparse) = (design.regressors.len() + 1, dense.len() + 1);
    let (mut sums, width) = (
        vec![0.0; size * size],
        first_sparse.next_multiple_of(LANES / 2),
    );
    // Each row of a block is scaled by the root of its weight.
    let mut block = Matrix::zeros(ROWS_IN_A_BLOCK, width);
    let mut nonzeros = vec![Vec::new(); ROWS_IN_A_BLOCK];
    for (first, weights) in (0..)
        .step_by(ROWS_IN_A_BLOCK)
        .zip(weights.chunks(ROWS_IN_A_BLOCK))
    {
        interrupt::check()?;
        let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
        let places = first..first + roots.len();
        block.cells[roots.len() * width..].fill(0.0);
        for (row, &root) in roots.iter().enumerate() {
            block.cells[row * width] = root;
        }
        for (column, &at) in (1..).zip(dense) {
            design.regressors[at]
                .values
                .visit(places.clone(), |row, value| {
                    block.cells[row * width + column] = roots[row] * value;
                });
        }
        for (position, &at) in (first_sparse..).zip(sparse) {
            design.regressors[at]
                .values
                .visit(places.clone(), |row, value| {
                    if roots[row] > 0.0 {
                        nonzeros[row].push((position, roots[row] * value));
                    }
                });
        }
        let mut of_dense = Matrix::zeros(width, width);
        of_dense.add_transposed_product(&block, &block);
        let mut of_sparse = Matrix::zeros(sparse.len(), width);
        widely(
            #[inline(always)]
            || {
                for (row, nonzeros) in nonzeros.iter_mut().enumerate() {
                    for (before, &(a, value)) in nonzeros.iter().enumerate() {
                        let sums_with_dense = &mut of_sparse.cells[(a - first_sparse) * width..];
                        add_scaled(sums_with_dense, value, block.row(row));
                        for &(b, other) in &nonzeros[..=before] {
                            sums[a * size + b] += f64::from(value * other);
                        }
                    }
                    nonzeros.clear();
                }
            },
        );
        let of_block = of_dense.cells.chunks(width).take(first_sparse);
        for (sums, of_block) in sums
            .chunks_mut(size)
            .zip(of_block.chain(of_sparse.cells.chunks(width)))
        {
            for (sum, &part) in sums[..first_sparse].iter_mut().zip(of_block) {
                *sum += f64::from(part);
            }
        }
    }
    Ok(sums)
}
