//! From scored pairs to entities.

use serde::{Deserialize, Serialize};

use super::entity_linking::{self, Constraints};

/// How a mention chooses among its candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// The closest candidate that is classed as coreferent
    Closest,
    /// The one of those with the highest score; of equals, the closest
    Best,
    /// The entity whose candidates have the highest sum of odds, if that beats a new entity; never another speaker's
    Entity,
}

#[derive(Debug, Clone, Copy)]
pub struct ScoredPair {
    pub anaphor: u32,
    pub candidate: u32,
    pub positive: bool,
    pub score: f64,
}

impl ScoredPair {
    pub fn new((anaphor, candidate): (u32, u32), (positive, score): (bool, f64)) -> Self {
        Self {
            anaphor,
            candidate,
            positive,
            score,
        }
    }
}

/// What linking has decided, by mention.
pub struct Links {
    /// Each entity is named by its first mention.
    pub entities: Vec<u32>,
    /// The score that was compared with the threshold, where the mention was linked and there is one.
    pub scores: Vec<Option<f32>>,
}

impl Links {
    pub fn unscored(entities: Vec<u32>) -> Self {
        let scores = vec![None; entities.len()];
        Self { entities, scores }
    }
}

/// The pairs are by anaphor, with the closest candidate first. `above` replaces the learner's own classes by a least score.
pub fn link(
    constraints: Constraints,
    scored_pairs: &[ScoredPair],
    how: Link,
    above: Option<f64>,
) -> Links {
    if how == Link::Entity {
        return entity_linking::link(constraints, scored_pairs, above.unwrap_or(0.5));
    }
    let mut links = Links::unscored((0..constraints.voices.len() as u32).collect());
    for of_anaphor in scored_pairs.chunk_by(|a, b| a.anaphor == b.anaphor) {
        let mut accepted = of_anaphor
            .iter()
            .filter(|pair| above.map_or(pair.positive, |least| pair.score > least));
        let chosen = match how {
            Link::Closest => accepted.next(),
            _ => accepted.rev().max_by(|a, b| a.score.total_cmp(&b.score)),
        };
        if let Some(chosen) = chosen {
            links.entities[chosen.anaphor as usize] = links.entities[chosen.candidate as usize];
            links.scores[chosen.anaphor as usize] = Some(chosen.score as f32);
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::features::analysis::Symbol;

    #[test]
    fn the_three_ways_choose_differently() {
        // Mentions 0 and 1 are one entity. The last mention has a close, a strong, and two fair candidates.
        let scored = [
            (1, 0, 0.9),
            (4, 3, 0.6),
            (4, 2, 0.8),
            (4, 1, 0.7),
            (4, 0, 0.7),
        ];
        let scored_pairs = scored.map(|(anaphor, candidate, score)| ScoredPair {
            anaphor,
            candidate,
            positive: true,
            score,
        });
        let last = |how, above| {
            link(
                Constraints::of_voices(&[None; 5]),
                &scored_pairs,
                how,
                above,
            )
            .entities[4]
        };
        assert_eq!(
            [Link::Closest, Link::Best, Link::Entity].map(|how| last(how, None)),
            [3, 2, 0]
        );
        assert_eq!(
            [Link::Closest, Link::Best, Link::Entity].map(|how| last(how, Some(0.85))),
            [4, 4, 4]
        );
        let voices = [None, Some(Symbol(1)), None, None, Some(Symbol(2))];
        assert_eq!(
            link(
                Constraints::of_voices(&voices),
                &scored_pairs,
                Link::Entity,
                None
            )
            .entities[4],
            2
        );

        // Two odds of 7 to 3 make 14 to 3.
        let scores =
            |how| link(Constraints::of_voices(&[None; 5]), &scored_pairs, how, None).scores;
        assert_eq!(scores(Link::Best), [None, Some(0.9), None, None, Some(0.8)]);
        assert_eq!(scores(Link::Entity)[4], Some(14.0 / 17.0));
    }
}
