//! LEM2: a local covering of one concept by rules.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Bits, Matcher};
use crate::error::Result;
use crate::interrupt;

/// Rules, as lists of `matcher`'s pairs, that stay within `concept` and cover at least `share` of its rows.
///
/// `sizes` are the rows in each block.
pub fn cover(
    matcher: &Matcher,
    sizes: &[u32],
    concept: &Bits,
    share: f64,
) -> Result<Vec<Vec<u32>>> {
    let outside = Bits(
        matcher
            .everything
            .0
            .iter()
            .zip(&concept.0)
            .map(|(all, covered)| all & !covered)
            .collect(),
    );
    let total: u32 = concept.iter().map(|block| sizes[block]).sum();
    let mut covering = Covering {
        matcher,
        sizes,
        uncovered: concept.clone(),
        chosen: Vec::new(),
        goals: Vec::new(),
        scratch: vec![0; matcher.conditions.len()],
    };
    let (mut rules, mut covered) = (Vec::new(), 0);
    while f64::from(covered) < share * f64::from(total) {
        interrupt::check()?;
        let Some(mut rule) = covering.next_rule(&outside) else {
            break;
        };
        let mut at = 0;
        while at < rule.len() {
            let pair = rule.remove(at);
            if rule.is_empty() || matcher.any(&rule, &outside) {
                rule.insert(at, pair);
                at += 1;
            }
        }
        covered += covering.remove_matches(&rule);
        rules.push(rule);
    }
    Ok(without_needless_rules(matcher, concept, rules, sizes.len()))
}

fn without_needless_rules(
    matcher: &Matcher,
    concept: &Bits,
    mut rules: Vec<Vec<u32>>,
    blocks: usize,
) -> Vec<Vec<u32>> {
    let mut coverers = vec![0u32; blocks];
    rules
        .iter()
        .flat_map(|rule| matcher.matches(rule, concept))
        .for_each(|block| coverers[block] += 1);
    rules.retain(|rule| {
        let covered = matcher.matches(rule, concept);
        let needed = covered.iter().any(|&block| coverers[block] == 1);
        if !needed {
            covered.iter().for_each(|&block| coverers[block] -= 1);
        }
        needed
    });
    rules
}

/// The uncovered rows that meet the conditions chosen so far, counted by pair.
struct Goal {
    /// Ascending by pair.
    counts: Vec<(u32, u32)>,
    /// By a count that may be out of date, then the pair's rows in the whole table, then the position in `counts`.
    queue: BinaryHeap<(u32, Reverse<u32>, Reverse<u32>)>,
}

impl Goal {
    fn best(&mut self) -> Option<u32> {
        loop {
            let mut top = self.queue.peek_mut()?;
            let (pair, count) = self.counts[top.2.0 as usize];
            if count == top.0 {
                return Some(pair);
            }
            top.0 = count;
        }
    }
}

/// One rule mostly starts as the last one did, so the goals along the last rule are kept up to date and used again.
struct Covering<'a> {
    matcher: &'a Matcher,
    sizes: &'a [u32],
    uncovered: Bits,
    chosen: Vec<u32>,
    /// The goal before each of the chosen pairs.
    goals: Vec<Goal>,
    /// Zeros, by pair.
    scratch: Vec<u32>,
}

impl Covering<'_> {
    /// `None` only when there are no attributes.
    fn next_rule(&mut self, outside: &Bits) -> Option<Vec<u32>> {
        for depth in 0.. {
            if depth == self.goals.len() {
                let goal = self.goal(depth);
                self.goals.push(goal);
            }
            let best = self.goals[depth].best()?;
            // If the last rule chose this pair here too, the pairs so far are known to match outside the concept.
            if self.chosen.get(depth) != Some(&best) {
                self.chosen.truncate(depth);
                self.goals.truncate(depth + 1);
                self.chosen.push(best);
                if !self.matcher.any(&self.chosen, outside) {
                    break;
                }
            }
        }
        Some(self.chosen.clone())
    }

    fn goal(&mut self, depth: usize) -> Goal {
        let (chosen, mut pairs) = (&self.chosen[..depth], Vec::new());
        for block in self.matcher.matches(chosen, &self.uncovered) {
            for &pair in self.matcher.pairs_of(block) {
                if self.scratch[pair as usize] == 0 {
                    pairs.push(pair);
                }
                self.scratch[pair as usize] += self.sizes[block];
            }
        }
        chosen
            .iter()
            .for_each(|&pair| self.scratch[pair as usize] = 0);
        pairs.sort_unstable();
        let counts = pairs
            .into_iter()
            .map(|pair| (pair, std::mem::take(&mut self.scratch[pair as usize])));
        let counts: Vec<(u32, u32)> = counts.filter(|&(_, count)| count > 0).collect();
        let rows = &self.matcher.rows;
        let queue = counts
            .iter()
            .zip(0..)
            .map(|(&(pair, count), at)| (count, Reverse(rows[pair as usize]), Reverse(at)));
        Goal {
            queue: queue.collect(),
            counts,
        }
    }

    /// Marks a rule's blocks as covered, and returns how many rows were not covered before.
    fn remove_matches(&mut self, rule: &[u32]) -> u32 {
        let mut rows = 0;
        for block in self.matcher.matches(rule, &self.uncovered) {
            self.uncovered.remove(block);
            rows += self.sizes[block];
            let depth = self
                .chosen
                .iter()
                .take_while(|&&pair| self.matcher.has(block, pair))
                .count();
            for goal in self.goals.iter_mut().take(depth + 1) {
                for pair in self.matcher.pairs_of(block) {
                    if let Ok(at) = goal.counts.binary_search_by_key(pair, |count| count.0) {
                        goal.counts[at].1 -= self.sizes[block];
                    }
                }
            }
        }
        rows
    }
}
