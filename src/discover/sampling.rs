//! How the rows depend on one another, through groups and time, and how much each weighs.

use super::layout::Layout;
use super::vector::{dot, normalized, product, project_out};
use crate::error::Result;
use crate::table::Dataset;

/// Whitening takes a correlation to be at most this, so that groups which differ still count.
const MOST_CORRELATION: f64 = 0.9;
const MOST_AUTOCORRELATION: f64 = 0.95;

/// Sets of rows that are taken to be independent of one another.
struct Units {
    of_row: Vec<u32>,
    sizes: Vec<f64>,
    /// The sum of each one's weights.
    weights: Vec<f64>,
}

impl Units {
    /// From the places of each unit's rows, and the roots of all rows' weights.
    fn new(units: &[Vec<u32>], roots: &[f32]) -> Self {
        let mut of_row = vec![0; roots.len()];
        for (unit, rows) in (0..).zip(units) {
            rows.iter().for_each(|&row| of_row[row as usize] = unit);
        }
        let sizes = units.iter().map(|rows| rows.len() as f64).collect();
        let mut units = Self {
            of_row,
            sizes,
            weights: Vec::new(),
        };
        units.weights = units.sums(&product(roots, roots));
        units
    }

    fn len(&self) -> usize {
        self.sizes.len()
    }

    fn sums(&self, column: &[f32]) -> Vec<f64> {
        let mut sums = vec![0.0; self.len()];
        for (&unit, &cell) in self.of_row.iter().zip(column) {
            sums[unit as usize] += f64::from(cell);
        }
        sums
    }

    /// Takes from each unit a share of its weighted mean, which depends on its size. The column is scaled by `roots`.
    fn subtract_means(&self, column: &mut [f32], roots: &[f32], share: impl Fn(f64) -> f64) {
        let mut means = self.sums(&product(column, roots));
        for ((mean, weight), &size) in means.iter_mut().zip(&self.weights).zip(&self.sizes) {
            *mean *= share(size) / weight.max(f64::MIN_POSITIVE);
        }
        for ((cell, &unit), root) in column.iter_mut().zip(&self.of_row).zip(roots) {
            *cell -= means[unit as usize] as f32 * root;
        }
    }
}

/// How a unit column's rows hang together.
#[derive(Debug, Clone, Copy)]
pub struct Dependence {
    /// The share of its square that lies between groups.
    pub between: f64,
    autocorrelation: f64,
}

/// The degrees of freedom that controls have taken, of the rows and of the groups.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spent {
    pub rows: f64,
    pub groups: f64,
}

/// Its first fields are those of a [`Layout`].
#[derive(Default)]
pub struct Sampling {
    pub rows: usize,
    groups: Option<Units>,
    blocks: Option<Units>,
    centred: Option<Units>,
    previous: Vec<u32>,
    /// The root of each row's weight, where the mean weight is 1.
    roots: Vec<f32>,
    /// Kish's design effect of the weights.
    unevenness: f64,
    /// Of the label's residuals: within a group, and with the previous row.
    correlation: f64,
    autocorrelation: f64,
    /// What whitening makes of a constant, as a unit column.
    constant: Option<Vec<f32>>,
}

impl Sampling {
    pub fn new(data: &Dataset, rows: &[u32], layout: Layout) -> Self {
        let weights = relative_weights(data, rows);
        let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt() as f32));
        let units =
            |partition: Option<Vec<_>>| partition.map(|partition| Units::new(&partition, &roots));
        let mut sampling = Self {
            rows: rows.len(),
            groups: units(layout.groups),
            blocks: units(layout.blocks),
            centred: units(layout.centred),
            previous: layout.previous,
            unevenness: weights.iter().map(|weight| weight * weight).sum::<f64>()
                / rows.len() as f64,
            roots,
            ..Self::default()
        };
        sampling.whiten_constant();
        sampling
    }

    /// Estimates the correlations from the `residuals` of models, in rounds as Cochrane and Orcutt do.
    pub fn learn_dependence(
        &mut self,
        residuals: impl Fn(&Self) -> Result<Vec<f32>>,
    ) -> Result<()> {
        if let Some(means) = self.centred.as_ref().map(Units::len) {
            for _ in 0..2 {
                let residuals = residuals(self)?;
                let left = self.dependence(&residuals).autocorrelation
                    / dot(&residuals, &residuals).max(1e-12);
                // Taking out the blocks' means lowers an autocorrelation by about this much, as Kendall found for a short series.
                let bias = (1.0 + 3.0 * left) * means as f64 / self.rows as f64;
                self.autocorrelation =
                    (self.autocorrelation + left + bias).clamp(0.0, 2.0 * MOST_AUTOCORRELATION);
                self.whiten_constant();
            }
        }
        if let Some(groups) = &self.groups {
            let residuals = residuals(self)?;
            let (sums, squares) = (
                groups.sums(&residuals),
                groups.sums(&product(&residuals, &residuals)),
            );
            let (mut shared, mut whole) = (0.0, f64::MIN_POSITIVE);
            for (at, &size) in groups
                .sizes
                .iter()
                .enumerate()
                .filter(|(_, size)| **size > 1.0)
            {
                shared += (sums[at] * sums[at] - squares[at]) / (size - 1.0);
                whole += squares[at];
            }
            self.correlation = (shared / whole).clamp(0.0, MOST_CORRELATION);
            self.whiten_constant();
        }
        Ok(())
    }

    fn whiten_constant(&mut self) {
        self.constant = None;
        self.constant = self.whitened(vec![1.0; self.rows]);
    }

    /// Whether whitening does nothing to a centred unit column.
    pub fn is_plain(&self) -> bool {
        self.centred.is_none() && self.correlation == 0.0 && self.unevenness == 1.0
    }

    /// A unit column on which least squares is generalised least squares. `None` if nothing is left of it.
    ///
    /// A row loses what its predecessor explains, and a block of time its mean, which makes the blocks even of a random walk
    /// independent. A group loses the share of its mean that a random effect explains.
    pub fn whitened(&self, mut column: Vec<f32>) -> Option<Vec<f32>> {
        // A series as smooth as a moving average's is differenced twice.
        let factors = [
            self.autocorrelation.min(MOST_AUTOCORRELATION),
            self.autocorrelation - MOST_AUTOCORRELATION,
        ];
        for factor in factors.into_iter().filter(|&factor| factor > 0.0) {
            let (factor, first) = (factor as f32, (1.0 - factor * factor).sqrt() as f32);
            let change = |(at, &before): (usize, &u32)| match before as usize {
                before if before == at => first * column[at],
                before => column[at] - factor * column[before],
            };
            column = self.previous.iter().enumerate().map(change).collect();
        }
        column
            .iter_mut()
            .zip(&self.roots)
            .for_each(|(cell, root)| *cell *= root);
        let before = dot(&column, &column);
        if let Some(centred) = &self.centred {
            centred.subtract_means(&mut column, &self.roots, |_| 1.0);
        }
        if let Some(groups) = self.groups.as_ref().filter(|_| self.correlation > 0.0) {
            let own = 1.0 - self.correlation;
            groups.subtract_means(&mut column, &self.roots, |size| {
                1.0 - (own / (own + size * self.correlation)).sqrt()
            });
        }
        self.constant
            .iter()
            .for_each(|constant| project_out(&mut column, constant));
        // Of a column that is constant within large groups, little is left, and yet far more than round-off.
        normalized(column, 1e-4 * before)
    }

    /// The number of groups, or of rows if there are none.
    pub fn independent(&self) -> f64 {
        self.groups.as_ref().map_or(self.rows, Units::len) as f64
    }

    /// The rows that are left once the means are taken out.
    pub fn freedom(&self) -> f64 {
        (self.rows - self.centred.as_ref().map_or(1, Units::len)) as f64
    }

    pub fn dependence(&self, column: &[f32]) -> Dependence {
        let between = self.groups.as_ref().map_or(1.0, |groups| {
            let sums = groups.sums(column).into_iter().zip(&groups.sizes);
            sums.map(|(sum, size)| sum * sum / size).sum()
        });
        let pairs = self
            .previous
            .iter()
            .map(|&before| before as usize)
            .enumerate()
            .filter(|(at, before)| at != before);
        let autocorrelation = pairs
            .map(|(at, before)| f64::from(column[at] * column[before]))
            .sum();
        Dependence {
            between,
            autocorrelation,
        }
    }

    /// How much more the product of two unrelated columns varies than it would on independent rows of equal weight: by the
    /// factors of Kish, and of Moulton or Bartlett.
    pub fn design_effect(&self, a: Dependence, b: Dependence) -> f64 {
        let (rows, groups) = (self.rows as f64, self.independent());
        let within = (1.0 - a.between) * (1.0 - b.between) / (rows - groups).max(1.0);
        let serial = (a.autocorrelation * b.autocorrelation).clamp(0.0, MOST_AUTOCORRELATION);
        self.unevenness
            * (rows * (a.between * b.between / groups + within))
                .max((1.0 + serial) / (1.0 - serial))
    }

    /// The product of two columns from which controls have been taken out, as a normal deviate.
    ///
    /// It is the smallest under several variances: the usual one, which guards rare classes, and the sandwich estimates, which
    /// guard uneven noise, groups and time. Adjacent blocks of time may be correlated.
    pub fn z(&self, a: &[f32], b: &[f32], spent: Spent) -> f64 {
        let (products, sum) = (product(a, b), dot(a, b));
        // A squared t on few degrees of freedom is brought to the normal's scale.
        let squared_z = |squares: f64, units: usize, freedom: f64| {
            let spread = (squares * units as f64 - sum * sum).max(1e-30);
            freedom.max(1.0) * libm::log1p(sum * sum / spread)
        };
        let freedom = self.freedom() - spent.rows;
        let usual = squared_z(dot(a, a) * dot(b, b) / self.rows as f64, self.rows, freedom);
        let by_groups = match &self.groups {
            Some(groups) => {
                let squares = groups.sums(&products).iter().map(|sum| sum * sum).sum();
                squared_z(
                    squares,
                    groups.len(),
                    self.independent() - 1.0 - spent.groups,
                )
            }
            None => squared_z(dot(&products, &products), self.rows, freedom),
        };
        let by_blocks = self.blocks.iter().map(|blocks| {
            let (sums, mean) = (blocks.sums(&products), sum / blocks.len() as f64);
            let adjacent: f64 = sums
                .windows(2)
                .map(|pair| (pair[0] - mean) * (pair[1] - mean))
                .sum();
            let squares = sums.iter().map(|sum| sum * sum).sum::<f64>() + 2.0 * adjacent.max(0.0);
            squared_z(
                squares,
                blocks.len(),
                (blocks.len() - 1) as f64 * freedom / self.freedom(),
            )
        });
        by_blocks
            .fold(usual.min(by_groups), f64::min)
            .sqrt()
            .copysign(sum)
    }
}

/// With a mean of 1 in each class. Odds ratios do not depend on the classes' shares, and a light class would otherwise tell nothing.
fn relative_weights(data: &Dataset, rows: &[u32]) -> Vec<f64> {
    let label = data.label();
    let class = |row: u32| {
        if label.is_numeric() {
            0
        } else {
            label.code(row as usize) as usize
        }
    };
    let weights = data
        .weights_of(rows)
        .unwrap_or_else(|| vec![1.0; rows.len()]);
    let mut sums = vec![(0.0, 0.0); 1 + label.levels().len()];
    for (&row, weight) in rows.iter().zip(&weights) {
        let (count, sum) = &mut sums[class(row)];
        (*count, *sum) = (*count + 1.0, *sum + weight);
    }
    let relative = |(&row, weight): (&u32, f64)| weight * sums[class(row)].0 / sums[class(row)].1;
    rows.iter().zip(weights).map(relative).collect()
}
