//! From scored pairs to entities.

use serde::{Deserialize, Serialize};

use crate::coref::features::analysis::Symbol;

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

/// The pairs are by anaphor, with the closest candidate first.
///
/// `voices` has the participant that each mention stands for, if any. `above` replaces the learner's own classes by a least score.
pub fn link(
    voices: &[Option<Symbol>],
    scored_pairs: &[ScoredPair],
    how: Link,
    above: Option<f64>,
) -> Links {
    let mut scores = vec![None; voices.len()];
    let mut entities: Vec<u32> = (0..voices.len() as u32).collect();
    let (mut odds, mut entity_voices) = (vec![0.0; voices.len()], voices.to_vec());
    for of_anaphor in scored_pairs.chunk_by(|a, b| a.anaphor == b.anaphor) {
        let voice = voices[of_anaphor[0].anaphor as usize];
        let entity = |pair: &ScoredPair| entities[pair.candidate as usize] as usize;
        let mut accepted = of_anaphor
            .iter()
            .filter(|pair| above.map_or(pair.positive, |least| pair.score > least));
        let chosen = match how {
            Link::Closest => accepted.next(),
            Link::Best => accepted.rev().max_by(|a, b| a.score.total_cmp(&b.score)),
            Link::Entity => {
                of_anaphor.iter().for_each(|pair| odds[entity(pair)] = 0.0);
                of_anaphor
                    .iter()
                    .for_each(|pair| odds[entity(pair)] += odds_of(pair.score));
                let fits = |pair: &&ScoredPair| {
                    voice
                        .zip(entity_voices[entity(pair)])
                        .is_none_or(|(voice, its)| voice == its)
                };
                let best = of_anaphor
                    .iter()
                    .filter(fits)
                    .rev()
                    .max_by(|a, b| odds[entity(a)].total_cmp(&odds[entity(b)]));
                best.filter(|best| odds[entity(best)] > odds_of(above.unwrap_or(0.5)))
            }
        };
        if let Some(chosen) = chosen {
            let joined = entity(chosen);
            entity_voices[joined] = entity_voices[joined].or(voice);
            entities[chosen.anaphor as usize] = joined as u32;
            let score = match how {
                Link::Closest | Link::Best => chosen.score,
                Link::Entity => odds[joined] / (1.0 + odds[joined]),
            };
            scores[chosen.anaphor as usize] = Some(score as f32);
        }
    }
    Links { entities, scores }
}

fn odds_of(score: f64) -> f64 {
    score / (1.0 - score).max(1e-12)
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let last = |how, above| link(&[None; 5], &scored_pairs, how, above).entities[4];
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
            link(&voices, &scored_pairs, Link::Entity, None).entities[4],
            2
        );

        // Two odds of 7 to 3 make 14 to 3.
        let scores = |how| link(&[None; 5], &scored_pairs, how, None).scores;
        assert_eq!(scores(Link::Best), [None, Some(0.9), None, None, Some(0.8)]);
        assert_eq!(scores(Link::Entity)[4], Some(14.0 / 17.0));
    }
}
