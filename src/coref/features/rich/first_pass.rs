//! The first pass's answer: each mention's likely candidates, and the entities that follow from them.

use crate::coref::features::analysis::Symbol;

/// The most candidates that an anaphor keeps, and the most of one entity.
const KEPT: usize = 8;
const KEPT_OF_ONE_ENTITY: usize = 2;
/// A less probable candidate is dropped, unless it is the best.
const UNLIKELY: f32 = 0.004;
/// The most later mentions that are remembered as linking to a mention.
const FOLLOWERS: usize = 12;
/// The most candidates whose probabilities are remembered.
const RANKED: usize = 3 * KEPT;
/// A mention joins an entity whose probability is above this share of that of a new entity.
const LINK_MARGIN: f32 = 0.7;

pub struct Ranking {
    /// Candidates with their probabilities, the most probable first.
    pub candidates: Vec<(usize, f32)>,
    pub new_entity: f32,
}

pub struct FirstPass {
    pub rankings: Vec<Ranking>,
    /// The first mention of each mention's entity.
    pub entities: Vec<usize>,
    /// By entity: its mentions.
    members: Vec<Vec<usize>>,
    /// By mention: the first few later ones that link to it, directly or not.
    pub followers: Vec<Vec<usize>>,
}

impl Ranking {
    /// From the candidates of a network's pairs, and its probabilities for each anaphor.
    pub fn all(candidates: &[u32], probabilities: Vec<Vec<f32>>) -> Vec<Self> {
        let mut candidates = candidates.iter().map(|&at| at as usize);
        let ranking = |mut shares: Vec<f32>| {
            let new_entity = shares.pop().unwrap_or(1.0);
            let with_places = shares.into_iter().zip(&mut candidates);
            let mut ranked = Vec::from_iter(with_places.map(|(share, at)| (at, share)));
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.truncate(RANKED);
            Self {
                candidates: ranked,
                new_entity,
            }
        };
        probabilities.into_iter().map(ranking).collect()
    }

    pub fn share(&self, candidate: usize) -> f32 {
        let found = self.candidates.iter().find(|ranked| ranked.0 == candidate);
        found.map_or(0.0, |ranked| ranked.1)
    }

    /// A probability, if the only other choice were a new entity.
    pub fn against_new(&self, share: f32) -> f32 {
        share / (share + self.new_entity).max(1e-9)
    }

    pub fn mass(&self, entities: &[usize], entity: usize) -> f32 {
        self.candidates
            .iter()
            .filter(|(candidate, _)| entities[*candidate] == entity)
            .map(|(_, share)| share)
            .sum()
    }
}

impl FirstPass {
    pub fn new(rankings: Vec<Ranking>, voices: &[Option<Symbol>]) -> Self {
        let mentions = rankings.len();
        let mut pass = Self {
            rankings: Vec::new(),
            entities: Vec::new(),
            members: vec![Vec::new(); mentions],
            followers: vec![Vec::new(); mentions],
        };
        let (mut antecedents, mut entity_voices) = (Vec::new(), voices.to_vec());
        for (anaphor, ranking) in rankings.into_iter().enumerate() {
            let fits = |&&(at, _): &&(usize, f32)| {
                voices[anaphor]
                    .zip(entity_voices[pass.entities[at]])
                    .is_none_or(|(voice, its)| voice == its)
            };
            let masses = ranking
                .candidates
                .iter()
                .filter(fits)
                .map(|&(at, _)| (at, ranking.mass(&pass.entities, pass.entities[at])));
            let best = masses
                .rev()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|best| best.1 > LINK_MARGIN * ranking.new_entity)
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

    pub fn members_before(&self, entity: usize, anaphor: usize) -> &[usize] {
        let members = &self.members[entity];
        &members[..members.partition_point(|&member| member < anaphor)]
    }
}
