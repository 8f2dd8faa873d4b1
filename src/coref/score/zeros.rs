//! The CorefUD scorer's `zero` score: how many zero anaphors are linked into their own entity.
//!
//! A key's zero anaphor is correct if its partner shares an entity with the partner of an earlier mention of its own. It is
//! wrong, for precision and recall, if its partner is an anaphor in any other entity, and missed if its partner is absent or
//! starts an entity. A response's zero anaphor that is the partner of none of these is spurious.

use foldhash::HashSet;

use super::matching::Match;
use super::overlap::{KEY, RESPONSE};
use super::side::{ScoredMention, ScoredSide};

/// The rank of each entity's first mention.
fn first_mentions(side: &ScoredSide) -> Vec<usize> {
    let mut firsts = vec![0; side.entity_sizes.len()];
    for mention in side.mentions.iter().rev() {
        for &entity in &mention.entities {
            firsts[entity] = mention.rank;
        }
    }
    firsts
}

/// The numerator and denominator of recall, and then those of precision.
pub fn zero_fractions(sides: [&ScoredSide; 2], matches: &[Match]) -> [(f64, f64); 2] {
    let firsts = sides.map(first_mentions);
    let mut partners = vec![None; sides[KEY].mentions.len()];
    for pair in matches {
        partners[pair[KEY].rank] = Some(pair[RESPONSE]);
    }
    let starts_entity = |partner: &ScoredMention| {
        let is_first = |&entity: &usize| firsts[RESPONSE][entity] == partner.rank;
        partner.entities.iter().any(is_first)
    };

    let [mut right, mut wrong, mut missed] = [0.0; 3];
    let mut is_answer = vec![false; sides[RESPONSE].mentions.len()];
    // Each key entity, with the response entities that its mentions so far are in.
    let mut reached: HashSet<[usize; 2]> = HashSet::default();
    for (mention, partner) in sides[KEY].mentions.iter().zip(partners) {
        for &entity in &mention.entities {
            let is_reached =
                partner.is_some_and(|mention| !reached.insert([entity, mention.last_entity()]));
            if mention.zero.is_none() || firsts[KEY][entity] == mention.rank {
                continue;
            }
            match partner.filter(|partner| !starts_entity(partner)) {
                None => missed += 1.0,
                Some(_) if is_reached => right += 1.0,
                Some(_) => wrong += 1.0,
            }
            if let Some(partner) = partner {
                is_answer[partner.rank] = true;
            }
        }
    }
    let is_spurious = |mention: &&ScoredMention| {
        let is_anaphor = firsts[RESPONSE][mention.last_entity()] != mention.rank;
        mention.zero.is_some() && is_anaphor && !is_answer[mention.rank]
    };
    let spurious = sides[RESPONSE].mentions.iter().filter(is_spurious).count() as f64;
    [missed, spurious].map(|unpaired| (right, right + wrong + unpaired))
}
