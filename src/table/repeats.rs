//! What repeats in a table, and so lets a model score from memory. It is found once, for any held-out rows.

use std::sync::OnceLock;

use super::overlap::{Overlap, count_prints};
use super::{Column, Dataset, Declarations, MISSING, Subjects, copies};

/// Held-out rows are largely training ones if those have copies too, and so large a share of all held-out rows, or of
/// a class's, are among them.
const LARGE_SHARE: f64 = 0.25;
const LARGE_SHARE_OF_A_CLASS: f64 = 0.5;
const FEWEST_IN_A_CLASS: u32 = 5;

/// Each method takes the table that this was made for.
pub struct Repeats {
    pub subjects: Vec<Subjects>,
    /// If not, equal training rows are taken to be alike by chance.
    may_have_copies: bool,
    prints: OnceLock<Vec<u64>>,
    /// In a table that has none marked.
    copies: OnceLock<Option<Column>>,
}

impl Repeats {
    pub fn new(data: &Dataset, declared: &Declarations) -> Self {
        Self {
            subjects: Subjects::find(data, declared),
            may_have_copies: !declared.is_total,
            prints: OnceLock::new(),
            copies: OnceLock::new(),
        }
    }

    /// The surest subjects whose labels a model could recall on the `held_out` rows.
    pub fn recalled(&self, data: &Dataset, train: &[u32], held_out: &[u32]) -> Option<&Subjects> {
        let mut subjects = self.subjects.iter();
        subjects.find(|subjects| subjects.are_recalled(data, train, held_out))
    }

    /// Whether the `held_out` rows are largely the `train` rows again.
    pub fn are_largely_copies(&self, data: &Dataset, train: &[u32], held_out: &[u32]) -> bool {
        if train.is_empty() || held_out.is_empty() {
            return false;
        }
        let prints = self.prints.get_or_init(|| copies::fingerprints(data));
        let print = |row: &u32| prints[*row as usize];
        let times_seen = count_prints(train.iter().map(print));
        let overlap = Overlap::of(&times_seen, &Vec::from_iter(held_out.iter().map(print)));
        if overlap.is_large() || overlap.is_none() || !self.may_have_copies {
            return overlap.is_large();
        }
        let are_many = |is_copy: &dyn Fn(&u32) -> bool| {
            let (found, label) = (
                Vec::from_iter(held_out.iter().copied().filter(is_copy)),
                data.label(),
            );
            let is_large = |(found, all): (u32, u32)| {
                all >= FEWEST_IN_A_CLASS
                    && f64::from(found) > LARGE_SHARE_OF_A_CLASS * f64::from(all)
            };
            let mut classes = label.counts(&found).into_iter().zip(label.counts(held_out));
            found.len() as f64 > LARGE_SHARE * held_out.len() as f64
                || (!label.is_numeric() && classes.any(is_large))
        };
        let cross = |copies: &Column| {
            let trained = copies.counts(train);
            are_many(&|&row| {
                let code = copies.code(row as usize);
                code != MISSING && trained[code as usize] > 0
            })
        };
        match &data.copies {
            Some(copies) => cross(copies),
            None => {
                are_many(&|row| times_seen.contains_key(&print(row)))
                    && (self.copies.get_or_init(|| copies::find(data)).as_ref()).is_some_and(cross)
            }
        }
    }
}
