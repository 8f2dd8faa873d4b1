//! Collects the points that are as near to a query as its k-th neighbour.

use std::collections::BinaryHeap;

/// Squared distances within this factor of the k-th count as tied with it.
const TOLERANCE: f64 = 1.0 + 1e-4;

pub struct Nearest<'a> {
    /// In the unit of the weights.
    k: u64,
    unit: u32,
    /// The multiplicity of each point.
    weights: &'a [u32],
    /// The fewest points that hold k rows, by the bits of their distances, which sort as the distances do.
    closest: BinaryHeap<(u64, u32)>,
    rows: u64,
    found: Vec<(f64, u32)>,
    /// No point beyond this can vote.
    pub limit: f64,
}

impl<'a> Nearest<'a> {
    pub fn new(k: usize, weights: &'a [u32], unit: u32) -> Self {
        Self {
            k: (k as u64).saturating_mul(unit.into()),
            unit,
            weights,
            closest: BinaryHeap::new(),
            rows: 0,
            found: Vec::new(),
            limit: f64::INFINITY,
        }
    }

    pub fn k(&self) -> usize {
        (self.k / u64::from(self.unit)) as usize
    }

    pub fn clear(&mut self) {
        self.closest.clear();
        self.found.clear();
        (self.rows, self.limit) = (0, f64::INFINITY);
    }

    #[inline]
    pub fn offer(&mut self, distance: f64, point: u32) {
        if distance > self.limit {
            return;
        }
        self.found.push((distance, point));
        if self.rows >= self.k
            && self
                .closest
                .peek()
                .is_some_and(|farthest| distance.to_bits() >= farthest.0)
        {
            return;
        }
        let weight = self.weights[point as usize];
        self.closest.push((distance.to_bits(), weight));
        self.rows += u64::from(weight);
        while let Some(&(farthest, weight)) = self.closest.peek().filter(|_| self.rows >= self.k) {
            if self.rows - u64::from(weight) < self.k {
                self.limit = f64::from_bits(farthest) * TOLERANCE;
                break;
            }
            self.rows -= u64::from(weight);
            self.closest.pop();
        }
    }

    /// Each neighbour with its squared distance, in no set order.
    pub fn neighbours(&mut self) -> &mut [(f64, u32)] {
        self.found.retain(|&(distance, _)| distance <= self.limit);
        &mut self.found
    }
}
