//! A number for each hidden unit, and the arithmetic on such rows. All sums run in a fixed order.

pub const WIDTH: usize = 64;

/// It starts on a cache line, so that no vector load spans two.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for unit in 0..WIDTH {
            self.0[unit] += other.0[unit];
        }
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f32) {
        for unit in 0..WIDTH {
            self.0[unit] += scale * other.0[unit];
        }
    }

    /// With the rows that `inputs` select added to it.
    #[inline(always)]
    pub fn plus_rows(mut self, rows: &[Self], inputs: &[u16]) -> Self {
        for &input in inputs {
            self.add(&rows[input as usize]);
        }
        self
    }

    /// Each unit keeps its value where `gate` is positive, and is zero elsewhere.
    #[inline(always)]
    pub fn gated(mut self, gate: &Self) -> Self {
        for unit in 0..WIDTH {
            self.0[unit] = if gate.0[unit] > 0.0 {
                self.0[unit]
            } else {
                0.0
            };
        }
        self
    }

    #[inline(always)]
    pub fn scaled(mut self, scale: f32) -> Self {
        for unit in 0..WIDTH {
            self.0[unit] *= scale;
        }
        self
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        let mut lanes = [0.0; 8];
        for (cell, other) in self
            .0
            .as_chunks::<8>()
            .0
            .iter()
            .zip(other.0.as_chunks::<8>().0)
        {
            for lane in 0..8 {
                lanes[lane] += cell[lane] * other[lane];
            }
        }
        lanes.iter().sum()
    }
}
