//! The rows that one tree learns from. A row is drawn as one, and then counts by its weight.

use super::histogram::MAX_ROWS;
use crate::learn::Task;
use crate::random::Random;
use crate::table::Multiplicities;

/// Counts that add up to more than this are scaled down, since a histogram shares its bits between draws and labels.
const LARGEST_BAG_OF_COUNTS: u64 = 1 << 20;

pub struct Bag {
    /// How often each row counts.
    pub draws: Vec<u32>,
    /// The sum of draws that a histogram leaves room for.
    pub size: usize,
}

/// How often each of so many items is drawn, in as many draws with replacement.
pub fn bootstrap(items: usize, random: &mut Random) -> Vec<u32> {
    let mut draws = vec![0; items];
    for _ in 0..items {
        draws[random.below(items)] += 1;
    }
    draws
}

pub struct Bagger {
    /// Of each training row, or nothing.
    multiplicities: Vec<u32>,
    unit: u32,
}

impl Bagger {
    pub fn new(task: Task) -> Self {
        let multiplicities = Multiplicities::new(task.data, task.train);
        Self {
            multiplicities: multiplicities.by_position(task.train),
            unit: multiplicities.unit,
        }
    }

    /// `None` if the rows have no weights.
    pub fn multiplicities(&self) -> Option<&[u32]> {
        Some(&self.multiplicities[..]).filter(|all| !all.is_empty())
    }

    /// Multiplies each row's `draws` by its weight.
    ///
    /// Parts of a row are rounded by systematic sampling, so a light row is left out of most bags. That is what moves
    /// the votes of trees whose leaves are pure.
    pub fn bag(&self, mut draws: Vec<u32>, random: &mut Random) -> Bag {
        let rows = draws.len();
        let Some(multiplicities) = self.multiplicities() else {
            return Bag { draws, size: rows };
        };
        let mass_of = |draws: u32, multiplicity: u32| u64::from(draws) * u64::from(multiplicity);
        let masses = draws.iter().zip(multiplicities);
        let mass: u64 = masses.map(|(&draws, &of_row)| mass_of(draws, of_row)).sum();
        let size = match self.unit {
            1 => mass.min(LARGEST_BAG_OF_COUNTS.max(rows as u64)),
            _ => rows as u64,
        };
        debug_assert!(size <= MAX_ROWS as u64);
        let mut credit = random.below(mass as usize) as u64;
        for (draws, &of_row) in draws.iter_mut().zip(multiplicities) {
            credit += mass_of(*draws, of_row) * size;
            (*draws, credit) = ((credit / mass) as u32, credit % mass);
        }
        Bag {
            draws,
            size: size as usize,
        }
    }
}
