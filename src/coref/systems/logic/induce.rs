//! Inductive logic programming: Aleph's covering loop, with a beam search below each seed's bottom clause.

use foldhash::HashMap;
use rayon::prelude::*;

use super::clause::{Body, Clause, covers};
use super::literals::{Literals, OF_ANAPHOR, each};
use crate::error::Result;
use crate::interrupt;

const BEAM: usize = 10;
const MAX_TESTS: usize = 8;
const MIN_POSITIVES: u64 = 5;
pub const MAX_CLAUSES: usize = 200;
const MAX_FAILED_SEEDS: usize = 200;

/// Distinct examples in order of first appearance, each with its count. An example is the literals of each
/// mention of an entity.
#[derive(Default)]
pub struct Examples {
    literals: Vec<Literals>,
    /// Where each example's literals start and end, and its count.
    entries: Vec<(usize, usize, u64)>,
    places: HashMap<Vec<Literals>, usize>,
}

/// For each of a body's two masks and each literal: the examples still covered when it is added there.
type Refinements = [[u64; Literals::BITS as usize]; 2];

impl Examples {
    pub fn add(&mut self, mut entity: Vec<Literals>) {
        entity.sort_unstable();
        entity.dedup();
        let at = *self.places.entry(entity).or_insert_with_key(|entity| {
            self.entries
                .push((self.literals.len(), self.literals.len() + entity.len(), 0));
            self.literals.extend(entity);
            self.entries.len() - 1
        });
        self.entries[at].2 += 1;
    }

    fn iter(&self) -> impl Iterator<Item = (&[Literals], u64)> {
        self.entries
            .iter()
            .map(|&(start, end, count)| (&self.literals[start..end], count))
    }

    fn count(&self, body: Body) -> u64 {
        self.iter()
            .filter(|(entity, _)| covers(body, entity))
            .map(|(_, count)| count)
            .sum()
    }

    /// Counts every refinement of a body in one pass.
    fn refinements(&self, body: Body) -> Refinements {
        let mut counts = [[0; Literals::BITS as usize]; 2];
        for (entity, count) in self.iter() {
            if let Some(addable) = addable(body, entity) {
                (0..2).for_each(|mask| {
                    each(addable[mask]).for_each(|literal| counts[mask][literal] += count)
                });
            }
        }
        counts
    }
}

/// For each mask, the literals with which the body would still cover the entity. `None` if it does not now.
fn addable(body: Body, entity: &[Literals]) -> Option<Body> {
    let of = |mask: Literals| {
        Some(
            entity
                .iter()
                .filter(|&literals| literals & mask == mask)
                .fold(0, |all, literals| all | literals),
        )
        .filter(|&all| all != 0)
    };
    Some([of(body[0])?, of(body[1])?])
}

struct ClauseSearch<'a> {
    uncovered: Examples,
    negatives: &'a Examples,
    /// How many mentions a clause may speak of: 1 or 2.
    variables: usize,
    min_accuracy: f64,
    /// Seeds reach the same bodies again and again. Negatives are never removed, so their counts stay true.
    known_positives: HashMap<Body, Refinements>,
    known_negatives: HashMap<Body, Refinements>,
}

pub fn induce(
    positives: &Examples,
    negatives: &Examples,
    variables: usize,
    min_accuracy: f64,
) -> Result<Vec<Clause>> {
    let uncovered = Examples {
        literals: positives.literals.clone(),
        entries: positives.entries.clone(),
        ..Examples::default()
    };
    let mut search = ClauseSearch {
        uncovered,
        negatives,
        variables,
        min_accuracy,
        known_positives: HashMap::default(),
        known_negatives: HashMap::default(),
    };
    let (mut clauses, mut failed): (Vec<Clause>, usize) = (Vec::new(), 0);
    for (seed, _) in positives.iter() {
        if clauses.len() == MAX_CLAUSES || failed == MAX_FAILED_SEEDS {
            break;
        } else if clauses.iter().any(|clause| covers(clause.body, seed)) {
            continue;
        }
        interrupt::check()?;
        failed += 1;
        if let Some(clause) = search.best_clause(seed) {
            search
                .uncovered
                .entries
                .retain(|&(start, end, _)| !covers(clause.body, &positives.literals[start..end]));
            search.known_positives.clear();
            clauses.push(Clause {
                positives: positives.count(clause.body),
                ..clause
            });
            failed = 0;
        }
    }
    Ok(clauses)
}

fn score(clause: &Clause) -> i64 {
    clause.positives as i64 - clause.negatives as i64
}

impl ClauseSearch<'_> {
    /// The acceptable clause with the highest P − N that covers the seed; of equals, the shortest.
    fn best_clause(&mut self, seed: &[Literals]) -> Option<Clause> {
        let (mut beam, mut best): (Vec<Body>, Option<Clause>) = (vec![[0, 0]], None);
        for _ in 0..MAX_TESTS {
            for (known, examples) in [
                (&mut self.known_positives, &self.uncovered),
                (&mut self.known_negatives, self.negatives),
            ] {
                let unknown = beam.par_iter().filter(|body| !known.contains_key(*body));
                let counted: Vec<_> = unknown
                    .map(|&body| (body, examples.refinements(body)))
                    .collect();
                known.extend(counted);
            }
            let mut next: Vec<Clause> = beam
                .iter()
                .flat_map(|&body| self.refine(body, seed))
                .collect();
            let acceptable = next
                .iter()
                .filter(|clause| clause.accuracy() >= self.min_accuracy)
                .copied();
            best = best.into_iter().chain(acceptable).rev().max_by_key(score);
            // A longer clause scores at most the positives of this one, so it is dropped unless they beat the best.
            next.retain(|clause| {
                clause.negatives > 0
                    && best.is_none_or(|best| clause.positives as i64 > score(&best))
            });
            // Short clauses all cover many negatives, so a beam ordered by P − N would prefer those that cover least.
            let promise = |clause: &Clause| clause.accuracy() * (clause.positives as f64).sqrt();
            next.sort_by(|a, b| promise(b).total_cmp(&promise(a)).then(a.body.cmp(&b.body)));
            next.dedup_by_key(|clause| (clause.positives, clause.negatives));
            beam = next.iter().take(BEAM).map(|clause| clause.body).collect();
        }
        best
    }

    /// The bodies with one more literal of the seed's bottom clause.
    fn refine(&self, body: Body, seed: &[Literals]) -> Vec<Clause> {
        let addable = addable(body, seed).unwrap_or_default();
        let (positives, negatives) = (&self.known_positives[&body], &self.known_negatives[&body]);
        let mut refined = Vec::new();
        for mask in 0..self.variables {
            let of_anaphor = if mask == 0 {
                (body[0] | body[1]) & OF_ANAPHOR
            } else {
                OF_ANAPHOR
            };
            for literal in each(addable[mask] & !body[mask] & !of_anaphor) {
                let mut body = body;
                body[mask] |= 1 << literal;
                body.sort_unstable_by(|a, b| b.cmp(a));
                refined.push(Clause {
                    body,
                    positives: positives[mask][literal],
                    negatives: negatives[mask][literal],
                });
            }
        }
        refined.retain(|clause| clause.positives >= MIN_POSITIVES);
        refined
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn one_pass_counts_what_each_refinement_covers() {
        let (mut random, mut examples) = (Random::new(1, "refinements", 0), Examples::default());
        for _ in 0..300 {
            examples.add(
                (0..1 + random.below(3))
                    .map(|_| 1 + random.below(63) as Literals)
                    .collect(),
            );
        }
        for body in [[0, 0], [5, 0], [12, 3]] {
            for (mask, literal) in
                (0..2).flat_map(|mask| (0..6).map(move |literal| (mask, literal)))
            {
                let mut refined = body;
                refined[mask] |= 1 << literal;
                assert_eq!(
                    examples.refinements(body)[mask][literal],
                    examples.count(refined)
                );
            }
        }
    }
}
