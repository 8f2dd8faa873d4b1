//! Exact searches for the sets that hit every cell of the discernibility matrix.
//!
//! Cells are found only as they are needed. A set that hits all known cells is checked against the table, and is either
//! confirmed or yields one more minimal cell.

use super::Bits;
use super::bits::members;
use super::conflicts::{Conflicts, Refiner};
use crate::error::Error;
use crate::interrupt;

/// The most steps in an exact search: some seconds.
pub const MAX_WORK: u64 = 4_000_000_000;

/// The steps that are charged for a call, and for a cell besides one for each of its words.
const WORK_OF_A_CALL: u64 = 100;
const WORK_OF_A_CELL: usize = 3;

pub enum Halt {
    /// The search reached its limit of steps or of reducts.
    Limit,
    Failed(Error),
}

pub struct ReductSearch<'a> {
    refiner: Refiner<'a>,
    max_work: u64,
    words: usize,
    /// The known cells that the core misses, one after another.
    cells: Vec<u64>,
    /// The core and the path.
    set: Bits,
    path: Vec<usize>,
    /// What the core leaves, and then each step of the path, as far as that has been needed.
    conflicts: Vec<Conflicts>,
}

fn meets(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

fn without<'a>(a: &'a [u64], b: &'a Bits) -> impl Iterator<Item = u64> + 'a {
    a.iter().zip(&b.0).map(|(a, b)| a & !b)
}

impl<'a> ReductSearch<'a> {
    /// `conflicts` are those that the core leaves.
    pub fn new(refiner: Refiner<'a>, core: &[usize], conflicts: Conflicts, max_work: u64) -> Self {
        let set = Bits::of(refiner.attributes().max(1), core.iter().copied());
        let max_work = refiner.work + max_work;
        Self {
            refiner,
            max_work,
            words: set.0.len(),
            cells: Vec::new(),
            set,
            path: Vec::new(),
            conflicts: vec![conflicts],
        }
    }

    fn known(&self) -> usize {
        self.cells.len() / self.words
    }

    fn cell(&self, at: usize) -> &[u64] {
        &self.cells[at * self.words..][..self.words]
    }

    fn empty_set(&self) -> Bits {
        Bits(vec![0; self.words])
    }

    fn spend(&mut self, cells: usize) -> Result<(), Halt> {
        interrupt::check().map_err(Halt::Failed)?;
        self.refiner.work += WORK_OF_A_CALL + (cells * (WORK_OF_A_CELL + self.words)) as u64;
        if self.refiner.work > self.max_work {
            Err(Halt::Limit)
        } else {
            Ok(())
        }
    }

    fn push(&mut self, attribute: usize) {
        self.set.insert(attribute);
        self.path.push(attribute);
    }

    fn pop(&mut self) {
        self.path
            .pop()
            .into_iter()
            .for_each(|attribute| self.set.remove(attribute));
        self.conflicts.truncate(self.path.len() + 1);
    }

    /// Whether the set keeps the positive region. If not, a cell that it misses becomes the last known one.
    fn confirm(&mut self) -> bool {
        for depth in self.conflicts.len() - 1..self.path.len() {
            self.conflicts.push(
                self.refiner
                    .refine(&self.conflicts[depth], self.path[depth]),
            );
        }
        let left = &self.conflicts[self.path.len()];
        if !left.is_empty() {
            self.cells
                .extend(self.refiner.minimal_cell(left, &self.set).0);
        }
        left.is_empty()
    }

    /// Adds every reduct to `found`, depth first, and halts rather than pass `limit`.
    ///
    /// On entry the set is a minimal one that hits the cells before `from`. Each such set has one parent, so none repeats.
    pub fn all(
        &mut self,
        from: usize,
        limit: usize,
        found: &mut Vec<Vec<usize>>,
    ) -> Result<(), Halt> {
        let missed = (from..self.known())
            .find(|&at| !meets(self.cell(at), &self.set.0))
            .unwrap_or(self.known());
        self.spend(2 * missed - from)?;
        if missed == self.known() && self.confirm() {
            if found.len() == limit {
                return Err(Halt::Limit);
            }
            found.push(self.set.iter().collect());
            return Ok(());
        }
        let choices = Bits(without(self.cell(missed), &self.spoilers(missed)).collect());
        for attribute in choices.iter() {
            self.push(attribute);
            self.all(missed + 1, limit, found)?;
            self.pop();
        }
        Ok(())
    }

    /// The attributes that would make a member of the path needless: those in all the cells that it alone hits.
    fn spoilers(&self, cells: usize) -> Bits {
        let mut common = vec![u64::MAX; self.path.len() * self.words];
        for cell in self.cells.chunks_exact(self.words).take(cells) {
            let hits = || cell.iter().zip(&self.set.0).map(|(cell, set)| cell & set);
            if hits().map(u64::count_ones).sum::<u32>() == 1 {
                let only = members(hits()).next();
                let depth = self
                    .path
                    .iter()
                    .position(|&attribute| Some(attribute) == only)
                    .expect("no cell meets the core");
                common[depth * self.words..]
                    .iter_mut()
                    .zip(cell)
                    .for_each(|(common, cell)| *common &= cell);
            }
        }
        let mut spoilers = self.empty_set();
        common
            .iter()
            .enumerate()
            .for_each(|(at, word)| spoilers.0[at % self.words] |= word);
        spoilers
    }

    /// Of the shortest reducts, the first in column order.
    pub fn shortest(&mut self) -> Result<Vec<usize>, Halt> {
        let (mut banned, mut size) = (self.empty_set(), 0);
        let mut best = loop {
            match self.complete(size, &banned, &[], 0)? {
                Some(found) => break found,
                None => size += 1,
            }
        };
        for attribute in 0..self.refiner.attributes() {
            if self.set.has(attribute) || self.path.len() == size {
                continue;
            }
            self.push(attribute);
            if !best.has(attribute) {
                if let Some(earlier) = self.complete(size - self.path.len(), &banned, &[], 0)? {
                    best = earlier;
                } else {
                    self.pop();
                    banned.insert(attribute);
                }
            }
        }
        Ok(best.iter().collect())
    }

    /// A set that keeps the positive region with at most `room` more attributes, none of them banned.
    ///
    /// Of the cells before `from`, the set can miss only those in `open`.
    fn complete(
        &mut self,
        room: usize,
        banned: &Bits,
        open: &[usize],
        from: usize,
    ) -> Result<Option<Bits>, Halt> {
        self.spend(2 * (open.len() + self.known() - from))?;
        let candidates = open.iter().copied().chain(from..self.known());
        let mut missed: Vec<usize> = candidates
            .filter(|&at| !meets(self.cell(at), &self.set.0))
            .collect();
        if missed.is_empty() {
            if self.confirm() {
                return Ok(Some(self.set.clone()));
            }
            missed.push(self.known() - 1);
        }
        let (mut banned, known) = (banned.clone(), self.known());
        for attribute in self.choices(room, &missed, &banned).iter() {
            self.push(attribute);
            let found = self.complete(room - 1, &banned, &missed, known)?;
            self.pop();
            if found.is_some() {
                return Ok(found);
            }
            banned.insert(attribute);
        }
        Ok(None)
    }

    /// The attributes to branch on: those of the smallest missed cell, or none if `room` cannot be enough.
    fn choices(&self, room: usize, missed: &[usize], banned: &Bits) -> Bits {
        let allowed = |at: usize| without(self.cell(at), banned);
        let smallest = missed
            .iter()
            .copied()
            .min_by_key(|&at| allowed(at).map(u64::count_ones).sum::<u32>());
        let mut choices = Bits(allowed(smallest.expect("a cell is missed")).collect());
        // Cells that share no attribute need one each.
        let (mut used, mut needed) = (choices.clone(), 1);
        for &at in missed {
            if needed > room {
                break;
            }
            if room == 1 {
                choices
                    .0
                    .iter_mut()
                    .zip(self.cell(at))
                    .for_each(|(choices, cell)| *choices &= cell);
            } else if !meets(self.cell(at), &used.0) {
                used.0
                    .iter_mut()
                    .zip(allowed(at))
                    .for_each(|(used, cell)| *used |= cell);
                needed += 1;
            }
        }
        if needed > room {
            self.empty_set()
        } else {
            choices
        }
    }
}
