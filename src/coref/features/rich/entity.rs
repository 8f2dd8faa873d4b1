//! The features that come from the first pass: its scores, and the entities that it builds.

use super::meaning::same_type;
use super::mention::{Discourse, Mention};
use super::pair::{SetRelation, shared};
use crate::coref::analysis::{Agreement, Symbol};
use crate::coref::features::{Columns, FeatureSink, SHARE_STEPS};

/// The most candidates that an anaphor keeps, and the most of one entity.
const KEPT: usize = 8;
const KEPT_OF_ONE_ENTITY: usize = 2;
/// A less probable candidate is dropped, unless it is the best.
const UNLIKELY: f32 = 0.004;
/// How many pronouns, and how many other mentions, stand for an entity.
const SAMPLE: usize = 6;
/// They are taken from so many of its latest mentions.
const SAMPLED_FROM: usize = 10 * SAMPLE;
/// The most later mentions that are remembered as linking to a mention.
const FOLLOWERS: usize = 2 * SAMPLE;
/// The most candidates whose probabilities are remembered.
const RANKED: usize = 3 * KEPT;
/// A mention joins an entity whose probability is above this share of that of a new entity.
const LINK_MARGIN: f32 = 0.7;

struct Ranking {
    /// Candidates with their probabilities, the most probable first.
    candidates: Vec<(usize, f32)>,
    new_entity: f32,
}

pub struct FirstPass {
    rankings: Vec<Ranking>,
    /// The first mention of each mention's entity.
    entities: Vec<usize>,
    /// By entity: its mentions.
    members: Vec<Vec<usize>>,
    /// By mention: the first few later ones that link to it, directly or not.
    followers: Vec<Vec<usize>>,
}

impl Ranking {
    fn mass(&self, entities: &[usize], entity: usize) -> f32 {
        self.candidates
            .iter()
            .filter(|(candidate, _)| entities[*candidate] == entity)
            .map(|(_, share)| share)
            .sum()
    }
}

/// The log odds, rounded to quarters, which keeps a column's values few.
fn log_odds(share: f32) -> f64 {
    let share = f64::from(share).clamp(1e-4, 1.0 - 1e-4);
    (4.0 * libm::log(share / (1.0 - share))).round() / 4.0
}

impl FirstPass {
    /// From the network's pairs and its probabilities for each anaphor.
    pub fn new(
        pairs: &[(u32, u32)],
        probabilities: Vec<Vec<f32>>,
        voices: &[Option<Symbol>],
    ) -> Self {
        let mentions = probabilities.len();
        let mut candidates = pairs.iter().map(|pair| pair.1 as usize);
        let mut pass = Self {
            rankings: Vec::new(),
            entities: Vec::new(),
            members: vec![Vec::new(); mentions],
            followers: vec![Vec::new(); mentions],
        };
        let (mut antecedents, mut entity_voices) = (Vec::new(), voices.to_vec());
        for (anaphor, mut shares) in probabilities.into_iter().enumerate() {
            let new_entity = shares.pop().unwrap_or(1.0);
            let mut ranked: Vec<(usize, f32)> = shares
                .into_iter()
                .zip(&mut candidates)
                .map(|(share, at)| (at, share))
                .collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.truncate(RANKED);
            let ranking = Ranking {
                candidates: ranked,
                new_entity,
            };
            let fits = |&&(at, _): &&(usize, f32)| {
                voices[anaphor]
                    .zip(entity_voices[pass.entities[at]])
                    .is_none_or(|(own, its)| own == its)
            };
            let masses = ranking
                .candidates
                .iter()
                .filter(fits)
                .map(|&(at, _)| (at, ranking.mass(&pass.entities, pass.entities[at])));
            let best = masses
                .rev()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|best| best.1 > LINK_MARGIN * new_entity)
                .map(|best| best.0);
            let entity = best.map_or(anaphor, |antecedent| pass.entities[antecedent]);
            entity_voices[entity] = entity_voices[entity].or(voices[anaphor]);
            pass.entities.push(entity);
            pass.members[entity].push(anaphor);
            pass.rankings.push(ranking);
            antecedents.push(best);
            for earlier in
                std::iter::successors(best, |&earlier| antecedents[earlier]).take(FOLLOWERS)
            {
                if pass.followers[earlier].len() < FOLLOWERS {
                    pass.followers[earlier].push(anaphor);
                }
            }
        }
        pass
    }

    /// The pairs that go on to the learner.
    pub fn likely_pairs(&self) -> Vec<(u32, u32)> {
        let mut pairs = Vec::new();
        for (anaphor, ranking) in self.rankings.iter().enumerate() {
            let mut kept: Vec<usize> = Vec::new();
            for &(candidate, share) in &ranking.candidates {
                let alike = kept
                    .iter()
                    .filter(|&&other| self.entities[other] == self.entities[candidate])
                    .count();
                if kept.is_empty()
                    || share >= UNLIKELY && kept.len() < KEPT && alike < KEPT_OF_ONE_ENTITY
                {
                    kept.push(candidate);
                }
            }
            kept.sort_unstable();
            pairs.extend(
                kept.into_iter()
                    .rev()
                    .map(|candidate| (anaphor as u32, candidate as u32)),
            );
        }
        pairs
    }

    pub fn describe_mention(&self, mention: usize, row: &mut Columns) {
        row.number("new_odds", log_odds(self.rankings[mention].new_entity));
        row.count("followers", self.followers[mention].len());
    }

    pub fn describe_pair(
        &self,
        discourse: &Discourse,
        anaphor: usize,
        candidate: usize,
        row: &mut Columns,
    ) {
        let (ranking, entity) = (&self.rankings[anaphor], self.entities[candidate]);
        let rank = ranking
            .candidates
            .iter()
            .position(|own| own.0 == candidate)
            .unwrap_or(0);
        let (share, mass) = (
            ranking.candidates[rank].1,
            ranking.mass(&self.entities, entity),
        );
        let members = &self.members[entity];
        let members = &members[..members.partition_point(|&member| member < anaphor)];
        let followers = &self.followers[anaphor];
        let support = followers
            .iter()
            .flat_map(|&follower| &self.rankings[follower].candidates);
        let support =
            support.filter(|(other, _)| *other < anaphor && self.entities[*other] == entity);
        row.count("first_rank", rank);
        row.number("first_odds", log_odds(share));
        row.number(
            "first_margin",
            log_odds(share / (share + ranking.new_entity).max(1e-9)),
        );
        row.number("entity_odds", log_odds(mass));
        row.number(
            "entity_margin",
            log_odds(mass / (mass + ranking.new_entity).max(1e-9)),
        );
        row.number(
            "follower_odds",
            log_odds(support.map(|(_, share)| share).sum::<f32>() / followers.len().max(1) as f32),
        );
        row.count("entity_size", members.len());
        row.count(
            "entity_dist",
            anaphor - members.last().unwrap_or(&candidate),
        );
        row.count("entity_age", anaphor - entity);
        let inner = |outer: usize| {
            let inside = (outer + 1..self.entities.len())
                .take(SAMPLE)
                .filter(|&at| discourse.mentions[at].outer == Some(outer));
            let mut entities: Vec<Symbol> =
                inside.map(|at| Symbol(self.entities[at] as u64)).collect();
            entities.sort_unstable();
            entities.dedup();
            entities
        };
        let outer = |inner: usize| {
            discourse.mentions[inner]
                .outer
                .map(|outer| Symbol(self.entities[outer] as u64))
        };
        row.count(
            "inner_entities",
            SetRelation::of(&inner(anaphor), &inner(candidate)) as usize,
        );
        row.count(
            "outer_entities",
            SetRelation::of(outer(anaphor).as_slice(), outer(candidate).as_slice()) as usize,
        );
        let sample = |pronominal: bool| {
            let latest = members
                .iter()
                .rev()
                .take(SAMPLED_FROM)
                .map(|&member| &discourse.mentions[member]);
            latest
                .filter(move |member| member.core.is_pronominal() == pronominal)
                .take(SAMPLE)
        };
        let earlier: Vec<&Mention> = sample(true).chain(sample(false)).collect();
        let later: Vec<&Mention> = followers
            .iter()
            .map(|&follower| &discourse.mentions[follower])
            .collect();
        compare("entity", &[&discourse.mentions[anaphor]], &earlier, row);
        compare("followers", &later, &earlier, row);
    }
}

/// How the mentions `later` fit the mentions `earlier`.
fn compare(name: &str, later: &[&Mention], earlier: &[&Mention], row: &mut Columns) {
    let pairs = || {
        later
            .iter()
            .flat_map(|j| earlier.iter().map(move |i| (*j, *i)))
    };
    let full = || pairs().filter(|(j, i)| !j.core.is_pronominal() && !i.core.is_pronominal());
    // Missing where no pair can tell.
    let mut mean = |feature: &str, values: &mut dyn Iterator<Item = f32>| {
        let (sum, count) =
            values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        row.number(
            &format!("{name}_{feature}"),
            f64::from((SHARE_STEPS * sum / count).round() / SHARE_STEPS),
        );
    };
    let agrees = |a: u8, b: u8| {
        Some(Agreement::between(a, b))
            .filter(|own| *own != Agreement::Unknown)
            .map(|own| f32::from(own == Agreement::Yes))
    };
    let named = pairs().filter(|(j, i)| !j.core.name.is_empty() && !i.core.name.is_empty());
    let fits = |pronoun: &Mention, other: &Mention| {
        let (class, votes) = (pronoun.pronoun_class?, other.meaning.pronouns);
        Some(votes.iter().sum::<u32>())
            .filter(|&all| all > 0)
            .map(|all| votes[class] as f32 / all as f32)
    };
    let is_close = |j: &Mention, i: &Mention| {
        i.core.span.encloses(j.core.span)
            || j.core.word.parent.is_some() && j.core.word.parent == i.core.word.parent
    };
    mean(
        "number",
        &mut pairs().filter_map(|(j, i)| agrees(j.core.number, i.core.number)),
    );
    mean(
        "gender",
        &mut pairs().filter_map(|(j, i)| agrees(j.core.gender, i.core.gender)),
    );
    mean(
        "person",
        &mut pairs().filter_map(|(j, i)| agrees(j.core.person, i.core.person)),
    );
    mean(
        "party",
        &mut pairs().filter_map(|(j, i)| Some(f32::from(j.party()? == i.party()?))),
    );
    mean(
        "speaker",
        &mut pairs().filter_map(|(j, i)| Some(f32::from(j.speaker? == i.party()?))),
    );
    mean(
        "addressee",
        &mut pairs().filter_map(|(j, i)| Some(f32::from(j.addressee? == i.party()?))),
    );
    mean(
        "participant",
        &mut pairs().map(|(_, i)| f32::from(i.core.is_participant())),
    );
    mean(
        "named",
        &mut pairs().map(|(_, i)| f32::from(!i.core.name.is_empty())),
    );
    mean(
        "words",
        &mut full()
            .map(|(j, i)| shared(&j.content, &i.content) as f32 / j.content.len().max(1) as f32),
    );
    mean(
        "type",
        &mut pairs().map(|(j, i)| same_type(&j.meaning.types, &i.meaning.types)),
    );
    mean(
        "pronoun",
        &mut pairs().filter_map(|(j, i)| fits(j, i).or_else(|| fits(i, j))),
    );
    mean(
        "head",
        &mut full().map(|(j, i)| f32::from(j.core.same_head(&i.core))),
    );
    mean(
        "string",
        &mut full().map(|(j, i)| f32::from(j.core.same_string(&i.core))),
    );
    mean(
        "modifier_clash",
        &mut full().map(|(j, i)| f32::from(SetRelation::of(&j.modifiers, &i.modifiers).is_clash())),
    );
    mean(
        "alias",
        &mut named.map(|(j, i)| f32::from(j.core.is_alias(&i.core))),
    );
    row.flag(
        &format!("{name}_too_close"),
        pairs().any(|(j, i)| is_close(j, i)),
    );
}
