//! What the first pass thinks of a mention, and of a candidate and its entity.

use crate::coref::features::analysis::Symbol;
use crate::coref::features::declaration::{Declared, Subject};
use crate::coref::features::rich::first_pass::{FirstPass, Ranking};
use crate::coref::features::rich::mention::InText;
use crate::coref::features::rich::word_set::{SetRelation, WordSet};
use crate::coref::features::{Group, Values};

/// How many of the mentions after one are looked at, to find those inside it.
const INNER_MENTIONS: usize = 6;

pub struct Ranked<'a> {
    pub pass: &'a FirstPass,
    pub mention: usize,
}

impl Subject for Ranked<'static> {
    type Of<'a> = Ranked<'a>;
}

type OfMention = Declared<Ranked<'static>>;

pub const OF_MENTION: &[OfMention] = &[
    OfMention::number(
        "new_odds",
        Group::FirstPass,
        "the first pass's belief that it starts an entity",
        Values::LogOdds,
        |mention| log_odds(mention.pass.rankings[mention.mention].new_entity),
    ),
    OfMention::count(
        "followers",
        Group::FirstPass,
        "how many later mentions the first pass links to it, directly or not, up to 12",
        |mention| mention.pass.followers[mention.mention].len(),
    ),
];

/// A pair that the first pass hands on.
pub struct Kept<'a> {
    mentions: &'a [InText<'a>],
    pass: &'a FirstPass,
    anaphor: usize,
    ranking: &'a Ranking,
    /// The candidate's place in that ranking.
    rank: usize,
    /// The first mention of the candidate's entity.
    entity: usize,
}

impl Subject for Kept<'static> {
    type Of<'a> = Kept<'a>;
}

type OfPair = Declared<Kept<'static>>;

pub const OF_PAIR: &[OfPair] = &[
    OfPair::count(
        "first_rank",
        Group::FirstPass,
        "How many candidates the first pass prefers to this one",
        |pair| pair.rank,
    ),
    OfPair::number(
        "first_odds",
        Group::FirstPass,
        "The first pass's belief in the candidate",
        Values::LogOdds,
        |pair| log_odds(pair.share()),
    ),
    OfPair::number(
        "first_margin",
        Group::FirstPass,
        "That belief, against a new entity alone",
        Values::LogOdds,
        |pair| pair.margin(pair.share()),
    ),
    OfPair::number(
        "entity_odds",
        Group::FirstPass,
        "Its belief in all candidates of the candidate's entity",
        Values::LogOdds,
        |pair| log_odds(pair.entity_share()),
    ),
    OfPair::number(
        "entity_margin",
        Group::FirstPass,
        "The belief in that entity, against a new entity alone",
        Values::LogOdds,
        |pair| pair.margin(pair.entity_share()),
    ),
    OfPair::number(
        "follower_odds",
        Group::FirstPass,
        "The mean belief in that entity among the anaphor's followers",
        Values::LogOdds,
        |pair| log_odds(pair.followers_share()),
    ),
    OfPair::count(
        "entity_size",
        Group::FirstPass,
        "How many mentions the candidate's entity has before the anaphor",
        |pair| pair.members().len(),
    ),
    OfPair::count(
        "entity_dist",
        Group::Distance,
        "How many mentions back the candidate's entity was last mentioned",
        |pair| pair.anaphor - pair.members().last().unwrap_or(&pair.candidate()),
    ),
    OfPair::count(
        "entity_age",
        Group::Distance,
        "How many mentions back the candidate's entity began",
        |pair| pair.anaphor - pair.entity,
    ),
    OfPair::code(
        "inner_entities",
        Group::Modification,
        "The entities of the mentions just inside each",
        SetRelation::NAMES,
        |pair| pair.relation(Kept::inner_entities),
    ),
    OfPair::code(
        "outer_entities",
        Group::Modification,
        "The entity of the mention around each",
        SetRelation::NAMES,
        |pair| pair.relation(Kept::outer_entity),
    ),
];

/// The log odds, rounded to quarters, which keeps a column's values few.
pub fn log_odds(share: f32) -> f64 {
    let share = f64::from(share).clamp(1e-4, 1.0 - 1e-4);
    (4.0 * libm::log(share / (1.0 - share))).round() / 4.0
}

impl<'a> Kept<'a> {
    pub fn new(
        mentions: &'a [InText<'a>],
        pass: &'a FirstPass,
        (anaphor, candidate): (u32, u32),
    ) -> Self {
        let (anaphor, candidate) = (anaphor as usize, candidate as usize);
        let ranking = &pass.rankings[anaphor];
        let rank = ranking
            .candidates
            .iter()
            .position(|ranked| ranked.0 == candidate);
        Self {
            mentions,
            pass,
            anaphor,
            ranking,
            rank: rank.unwrap_or(0),
            entity: pass.entities[candidate],
        }
    }

    fn candidate(&self) -> usize {
        self.ranking.candidates[self.rank].0
    }

    fn share(&self) -> f32 {
        self.ranking.candidates[self.rank].1
    }

    fn entity_share(&self) -> f32 {
        self.ranking.mass(&self.pass.entities, self.entity)
    }

    fn margin(&self, share: f32) -> f64 {
        log_odds(self.ranking.against_new(share))
    }

    fn members(&self) -> &'a [usize] {
        self.pass.members_before(self.entity, self.anaphor)
    }

    fn followers_share(&self) -> f32 {
        let (pass, followers) = (self.pass, &self.pass.followers[self.anaphor]);
        let candidates = followers
            .iter()
            .flat_map(|&follower| &pass.rankings[follower].candidates);
        let support = candidates
            .filter(|&&(other, _)| other < self.anaphor && pass.entities[other] == self.entity);
        support.map(|(_, share)| share).sum::<f32>() / followers.len().max(1) as f32
    }

    fn relation(&self, entities: fn(&Self, usize) -> WordSet) -> usize {
        SetRelation::of(
            &entities(self, self.anaphor),
            &entities(self, self.candidate()),
        ) as usize
    }

    fn entities_of(&self, mentions: impl Iterator<Item = usize>) -> WordSet {
        WordSet::distinct(mentions.map(|at| Symbol(self.pass.entities[at] as u64)))
    }

    fn inner_entities(&self, outer: usize) -> WordSet {
        let after = (outer + 1..self.mentions.len()).take(INNER_MENTIONS);
        self.entities_of(after.filter(|&at| self.mentions[at].mention.outer == Some(outer)))
    }

    fn outer_entity(&self, inner: usize) -> WordSet {
        self.entities_of(self.mentions[inner].mention.outer.into_iter())
    }
}
