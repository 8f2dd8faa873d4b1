//! The blocks that a set of attributes should tell apart and does not.
//!
//! This stands in for the discernibility matrix: a pair of blocks has a cell that the set misses exactly when the two
//! lie in one part and have different decisions. One more attribute costs one pass over what is left.

use super::{Bits, DecisionTable};
use crate::table::with_codes;

/// The steps that are charged for a refinement, and for each block in it.
const WORK_OF_A_CALL: u64 = 40;
const WORK_OF_A_BLOCK: u64 = 6;

/// Parts of blocks that agree on the attributes so far. Only parts with more than one decision are kept.
#[derive(Clone, Default)]
pub struct Conflicts {
    /// Each block with its decision, part by part.
    members: Vec<(u32, u32)>,
    ends: Vec<usize>,
}

impl Conflicts {
    /// For no attributes. Mixed blocks share the decision 0, which makes the reducts those of the positive region.
    pub fn new(table: &DecisionTable) -> Self {
        let member = |block: usize| {
            (
                block as u32,
                table.pure_class(block).map_or(0, |class| class + 1),
            )
        };
        let members: Vec<(u32, u32)> = (0..table.blocks.len()).map(member).collect();
        if members.iter().all(|member| member.1 == members[0].1) {
            return Self::default();
        }
        Self {
            ends: vec![members.len()],
            members,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn parts(&self) -> impl Iterator<Item = &[(u32, u32)]> {
        self.ends.iter().scan(0, |start, &end| {
            Some(&self.members[std::mem::replace(start, end)..end])
        })
    }

    /// The number of cells that are not hit yet.
    pub fn pairs(&self) -> u64 {
        let mut seen = vec![
            0;
            self.members
                .iter()
                .map(|member| member.1 as usize + 1)
                .max()
                .unwrap_or(0)
        ];
        let mut pairs = 0;
        for part in self.parts() {
            for (earlier, &(_, decision)) in (0..).zip(part) {
                pairs += earlier - seen[decision as usize];
                seen[decision as usize] += 1;
            }
            part.iter()
                .for_each(|&(_, decision)| seen[decision as usize] = 0);
        }
        pairs
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    size: u32,
    decision: u32,
    mixed: bool,
    next: u32,
}

pub struct Refiner<'a> {
    table: &'a DecisionTable,
    /// By value; all empty between parts.
    slots: Vec<Slot>,
    touched: Vec<usize>,
    /// Steps taken, in units of about a nanosecond. A limit on them gives the same answer on every machine.
    pub work: u64,
}

impl<'a> Refiner<'a> {
    pub fn new(table: &'a DecisionTable) -> Self {
        let widest = table.blocks.widths.iter().copied().max().unwrap_or(0);
        Self {
            table,
            slots: vec![Slot::default(); widest],
            touched: Vec::new(),
            work: 0,
        }
    }

    pub fn attributes(&self) -> usize {
        self.table.attributes.len()
    }

    pub fn refine(&mut self, conflicts: &Conflicts, attribute: usize) -> Conflicts {
        self.work += WORK_OF_A_CALL + WORK_OF_A_BLOCK * conflicts.members.len() as u64;
        let mut refined = Conflicts::default();
        with_codes!(&self.table.blocks.values[attribute], values => for part in conflicts.parts() {
            for &(block, decision) in part {
                let value = values[block as usize] as usize;
                let slot = &mut self.slots[value];
                if slot.size == 0 {
                    slot.decision = decision;
                    self.touched.push(value);
                }
                slot.size += 1;
                slot.mixed |= slot.decision != decision;
            }
            let mut end = refined.members.len();
            for &value in &self.touched {
                if self.slots[value].mixed {
                    self.slots[value].next = end as u32;
                    end += self.slots[value].size as usize;
                    refined.ends.push(end);
                }
            }
            refined.members.resize(end, (0, 0));
            for &member in part {
                let slot = &mut self.slots[values[member.0 as usize] as usize];
                if slot.mixed {
                    refined.members[slot.next as usize] = member;
                    slot.next += 1;
                }
            }
            self.touched.drain(..).for_each(|value| self.slots[value] = Slot::default());
        });
        refined
    }

    pub fn refine_all(
        &mut self,
        conflicts: &Conflicts,
        attributes: impl IntoIterator<Item = usize>,
    ) -> Conflicts {
        let mut left = conflicts.clone();
        for attribute in attributes {
            if left.is_empty() {
                break;
            }
            left = self.refine(&left, attribute);
        }
        left
    }

    /// A cell that `set` misses and that absorbs every cell within it, given the conflicts that `set` leaves.
    ///
    /// It is what remains when the set is grown as far as it can be without resolving them all.
    pub fn minimal_cell(&mut self, conflicts: &Conflicts, set: &Bits) -> Bits {
        let (mut left, mut cell) = (conflicts.clone(), Bits::of(self.attributes(), []));
        for attribute in (0..self.attributes()).filter(|&attribute| !set.has(attribute)) {
            match self.refine(&left, attribute) {
                refined if refined.is_empty() => cell.insert(attribute),
                refined => left = refined,
            }
        }
        cell
    }
}
