//! The columns of the `vectors` group.

use super::MentionVectors;
use crate::coref::features::declaration::{Declared, Side, Subject, sides, spread};
use crate::coref::features::rich::entity::scores::log_odds;
use crate::coref::features::rich::first_pass::{FirstPass, Ranking};
use crate::coref::features::similarity::{self, Aspect, rounded};
use crate::coref::features::{Entry, Group, Usage, Values};
use crate::table::Column;

/// The most mentions of an entity that are compared with others.
const COMPARED_MEMBERS: usize = 8;

/// The ranker's own answer for one mention. It has none where it is left out.
struct Ranked<'a>(Option<&'a Ranking>);

impl Subject for Ranked<'static> {
    type Of<'a> = Ranked<'a>;
}

impl Ranked<'_> {
    fn odds(&self, share: impl Fn(&Ranking) -> f32) -> f64 {
        self.0.map_or(f64::NAN, |ranking| log_odds(share(ranking)))
    }
}

const OF_MENTION: &[Declared<Ranked>] = &[Declared::<Ranked>::number(
    "vector_new_odds",
    Group::Vectors,
    "the vector network's belief that it starts an entity",
    Values::LogOdds,
    |mention| mention.odds(|ranking| ranking.new_entity),
)];

/// A pair that the first pass hands on.
struct Kept<'a> {
    vectors: &'a MentionVectors<'a>,
    pass: &'a FirstPass,
    ranked: &'a Ranked<'a>,
    anaphor: usize,
    candidate: usize,
}

impl Subject for Kept<'static> {
    type Of<'a> = Kept<'a>;
}

impl Kept<'_> {
    fn entity_share(&self, ranking: &Ranking) -> f32 {
        ranking.mass(&self.pass.entities, self.pass.entities[self.candidate])
    }

    /// Between each of `later` and each of the latest mentions of the candidate's entity.
    fn cosines(&self, aspect: Aspect, later: &[usize]) -> Vec<f32> {
        let members = self
            .pass
            .members_before(self.pass.entities[self.candidate], self.anaphor);
        let latest = members.iter().rev().take(COMPARED_MEMBERS);
        let with_later = |&member| {
            later
                .iter()
                .map(move |&follower| self.vectors.directions.cosine(aspect, follower, member))
        };
        latest.flat_map(with_later).collect()
    }

    fn followers(&self) -> &[usize] {
        let all = &self.pass.followers[self.anaphor];
        &all[..all.len().min(COMPARED_MEMBERS)]
    }
}

fn mean(cosines: Vec<f32>) -> f64 {
    rounded(cosines.iter().sum::<f32>() / cosines.len() as f32)
}

fn highest(cosines: Vec<f32>) -> f64 {
    rounded(cosines.into_iter().fold(f32::NAN, f32::max))
}

type OfPair = Declared<Kept<'static>>;

const OF_PAIR: &[OfPair] = &[
    OfPair::number(
        "vector_odds",
        Group::Vectors,
        "The vector network's belief in the candidate",
        Values::LogOdds,
        |pair| pair.ranked.odds(|ranking| ranking.share(pair.candidate)),
    ),
    OfPair::number(
        "vector_entity_odds",
        Group::Vectors,
        "Its belief in all candidates of the candidate's entity",
        Values::LogOdds,
        |pair| pair.ranked.odds(|ranking| pair.entity_share(ranking)),
    ),
    OfPair::number(
        "vector_entity_margin",
        Group::Vectors,
        "That belief, against a new entity alone",
        Values::LogOdds,
        |pair| {
            pair.ranked
                .odds(|ranking| ranking.against_new(pair.entity_share(ranking)))
        },
    ),
    OfPair::number(
        "entity_context_cosine",
        Group::Vectors,
        "How alike the anaphor's head and those of the candidate's entity are in their contexts, on average",
        Values::Cosine,
        |pair| mean(pair.cosines(Aspect::HeadContext, &[pair.anaphor])),
    ),
    OfPair::number(
        "entity_word_cosine",
        Group::Vectors,
        "How alike the anaphor's words and those of that entity's most alike mention are",
        Values::Cosine,
        |pair| highest(pair.cosines(Aspect::SpanWords, &[pair.anaphor])),
    ),
    OfPair::number(
        "follower_context_cosine",
        Group::Vectors,
        "How alike the heads of the anaphor's followers and of that entity are in their contexts, on average",
        Values::Cosine,
        |pair| mean(pair.cosines(Aspect::HeadContext, pair.followers())),
    ),
];

pub fn entries() -> Vec<Entry> {
    let of_mentions = [Side::CANDIDATE, Side::ANAPHOR].map(|side| side.entries(OF_MENTION));
    [
        of_mentions.concat(),
        Side::PAIR.entries(similarity::FEATURES),
        Side::PAIR.entries(OF_PAIR),
    ]
    .concat()
}

/// `rankings` are the ranker's own, and empty without one.
pub fn describe(
    vectors: &MentionVectors,
    pass: &FirstPass,
    rankings: &[Ranking],
    pairs: &[(u32, u32)],
    usage: &Usage,
) -> Vec<Column> {
    let ranked = Vec::from_iter((0..pass.rankings.len()).map(|at| Ranked(rankings.get(at))));
    let mut columns = Vec::new();
    for (side, rows) in sides(pairs) {
        columns.extend(spread(side.columns(OF_MENTION, usage, &ranked), &rows));
    }
    columns.extend(Side::PAIR.columns(
        similarity::FEATURES,
        usage,
        &vectors.directions.compared(pairs),
    ));
    let kept = |&(anaphor, candidate): &(u32, u32)| {
        let (anaphor, candidate) = (anaphor as usize, candidate as usize);
        Kept {
            vectors,
            pass,
            ranked: &ranked[anaphor],
            anaphor,
            candidate,
        }
    };
    columns.extend(Side::PAIR.columns(OF_PAIR, usage, &Vec::from_iter(pairs.iter().map(kept))));
    columns
}
