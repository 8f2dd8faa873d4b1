//! `Link::Entity`: each mention joins the likeliest entity that it does not contradict.
//!
//! An entity gathers what its mentions say of it. A person's name stands for one entity throughout a text, and two
//! named entities merge only where one's name is first used. So a wrong link misplaces a mention, and not a person.

use super::link::{Links, ScoredPair};
use crate::coref::dialogue::{Dialogue, Tie};
use crate::coref::features::analysis::Symbol;
use crate::coref::people::{Cast, Gender};

/// The most names of an entity that another's are held against.
const NAMES_KEPT: usize = 24;
/// The odds of a link that only a conflict can prevent.
const CERTAIN: f64 = 1e15;
const SUREST_ANCHOR: f64 = 0.999;

/// What is known of a text's mentions, besides their scores.
#[derive(Clone, Copy)]
pub struct Constraints<'a> {
    /// By mention: the participant that it stands for, where the file says so.
    pub voices: &'a [Option<Symbol>],
    pub dialogue: Option<&'a Dialogue>,
    pub cast: Option<&'a Cast>,
}

impl<'a> Constraints<'a> {
    pub fn of_voices(voices: &'a [Option<Symbol>]) -> Self {
        Self {
            voices,
            dialogue: None,
            cast: None,
        }
    }
}

#[derive(Clone, Default)]
struct Gathered {
    voice: Option<Symbol>,
    gender: Option<Gender>,
    narrates: bool,
    is_third_person: bool,
    /// Places in the cast: of its fixed names, and of the others.
    names: Vec<usize>,
    loose_names: Vec<usize>,
}

/// Disjoint sets of mentions. Each is known by its first.
struct Entities<'a> {
    cast: Option<&'a Cast>,
    parents: Vec<usize>,
    gathered: Vec<Gathered>,
    scores: Vec<Option<f32>>,
    /// By mention: the name that it is the first to use.
    new_names: Vec<Option<usize>>,
    /// By entity: its odds for the mention that is being linked.
    odds: Vec<f64>,
}

fn odds_of(score: f64) -> f64 {
    score / (1.0 - score).max(1e-12)
}

impl<'a> Entities<'a> {
    fn new(Constraints { voices, cast, .. }: Constraints<'a>) -> Self {
        let alone = |(at, &voice): (usize, _)| Gathered {
            voice,
            gender: cast.and_then(|cast| cast.genders[at]),
            narrates: cast.is_some_and(|cast| cast.narrates[at]),
            ..Gathered::default()
        };
        let mut entities = Self {
            cast,
            parents: (0..voices.len()).collect(),
            gathered: voices.iter().enumerate().map(alone).collect(),
            scores: vec![None; voices.len()],
            new_names: vec![None; voices.len()],
            odds: vec![0.0; voices.len()],
        };
        for (place, appellation) in cast
            .iter()
            .flat_map(|cast| cast.appellations.iter().enumerate())
        {
            if !appellation.is_fixed {
                for &mention in &appellation.mentions {
                    entities.gathered[mention].loose_names.push(place);
                }
                continue;
            }
            let first = appellation.mentions[0];
            entities.new_names[first] = Some(place);
            entities.gathered[first] = Gathered {
                gender: appellation.gender,
                is_third_person: appellation.is_third_person,
                names: vec![place],
                ..Gathered::default()
            };
            for &later in &appellation.mentions[1..] {
                entities.merge(first, later, 1.0);
            }
        }
        entities
    }

    fn of(&mut self, mut mention: usize) -> usize {
        while self.parents[mention] != mention {
            self.parents[mention] = self.parents[self.parents[mention]];
            mention = self.parents[mention];
        }
        mention
    }

    fn merge(&mut self, a: usize, b: usize, score: f64) {
        let (first, later) = (a.min(b), a.max(b));
        if first != later {
            (self.parents[later], self.scores[later]) = (first, Some(score as f32));
            let added = std::mem::take(&mut self.gathered[later]);
            let entity = &mut self.gathered[first];
            entity.voice = entity.voice.or(added.voice);
            entity.gender = entity.gender.or(added.gender);
            entity.narrates |= added.narrates;
            entity.is_third_person |= added.is_third_person;
            entity.names.extend(added.names);
            entity.names.truncate(NAMES_KEPT);
            for name in added.loose_names {
                if !entity.loose_names.contains(&name) && entity.loose_names.len() < NAMES_KEPT {
                    entity.loose_names.push(name);
                }
            }
        }
    }

    fn link(&mut self, anaphor: usize, pairs: &[ScoredPair], tie: Tie, least_odds: f64) {
        let (own, new_name) = (self.of(anaphor), self.new_names[anaphor]);
        let speaker = tie.speaker.map(|speaker| self.of(speaker));
        let mut choices = Vec::from_iter(
            pairs
                .iter()
                .map(|pair| (pair.candidate as usize, odds_of(pair.score))),
        );
        if let Some(anchor) = tie.anchor {
            match tie.is_bound_to_later(anaphor) {
                true => choices.push((anchor.mention, CERTAIN)),
                false => choices.push((
                    anchor.mention,
                    odds_of(f64::from(anchor.probability).min(SUREST_ANCHOR)),
                )),
            }
        }
        for (candidate, _) in &mut choices {
            *candidate = self.of(*candidate);
            self.odds[*candidate] = 0.0;
        }
        choices
            .iter()
            .for_each(|&(entity, odds)| self.odds[entity] += odds);
        // A name that has been used before may stay where it is.
        let may_stay = new_name.is_none() && !self.gathered[own].names.is_empty();
        let is_open = |&entity: &usize| match entity == own {
            true => may_stay,
            false => Some(entity) != speaker && self.may_merge(own, entity, new_name.is_some()),
        };
        let open = choices.iter().map(|choice| choice.0).filter(is_open);
        let best = open
            .rev()
            .max_by(|&a, &b| self.odds[a].total_cmp(&self.odds[b]));
        if let Some(best) = best.filter(|&best| self.odds[best] > least_odds) {
            self.merge(own, best, self.odds[best] / (1.0 + self.odds[best]));
        }
        if let Some((name, cast)) = new_name.zip(self.cast) {
            self.join_variants(cast, name, anaphor);
        }
    }

    /// `is_new_name` is for a mention with which a name is first used.
    fn may_merge(&self, a: usize, b: usize, is_new_name: bool) -> bool {
        fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        let (one, other) = (&self.gathered[a], &self.gathered[b]);
        let conflict = |ones: &[usize], others: &[usize]| {
            let clashes = |cast: &Cast, name: usize| {
                others
                    .iter()
                    .any(|&its| its != name && cast.conflict(name, its))
            };
            self.cast
                .is_some_and(|cast| ones.iter().any(|&name| clashes(cast, name)))
        };
        // A town or a firm may have names that share nothing.
        let is_person = one.gender.or(other.gender).is_some();
        let loosely_conflict = || {
            conflict(&one.loose_names, &other.loose_names)
                || conflict(&one.loose_names, &other.names)
                || conflict(&one.names, &other.loose_names)
        };
        let is_one_nameless = one.names.is_empty() || other.names.is_empty();
        agree(one.voice, other.voice)
            && agree(one.gender, other.gender)
            && !(one.narrates && other.is_third_person || other.narrates && one.is_third_person)
            && (is_one_nameless || is_new_name && !conflict(&one.names, &other.names))
            && !(is_person && loosely_conflict())
    }

    /// A new name that no link has placed joins the commonest of its earlier variants. It also joins those that can
    /// be nobody else's, so that `Emma Woodhouse` unites `Emma` and `Miss Woodhouse`.
    fn join_variants(&mut self, cast: &Cast, name: usize, mention: usize) {
        for variant in cast.variants(name) {
            let first = cast.appellations[variant].mentions[0];
            let (own, other) = (self.of(mention), self.of(first));
            let is_placed = self.gathered[own].names.len() > 1;
            if first < mention
                && own != other
                && !(is_placed && (cast.is_ambiguous(variant) || cast.is_ambiguous(name)))
                && self.may_merge(own, other, true)
            {
                self.merge(own, other, 1.0);
            }
        }
    }
}

/// The pairs are by anaphor, with the closest candidate first. A link needs a score above `above`.
pub fn link(constraints: Constraints, scored_pairs: &[ScoredPair], above: f64) -> Links {
    let (mut entities, mentions) = (Entities::new(constraints), constraints.voices.len());
    let mut pairs_of: Vec<&[ScoredPair]> = vec![&[]; mentions];
    for pairs in scored_pairs.chunk_by(|a, b| a.anaphor == b.anaphor) {
        pairs_of[pairs[0].anaphor as usize] = pairs;
    }
    let tie = |mention: usize| {
        constraints
            .dialogue
            .map_or(Tie::default(), |it| it.ties[mention])
    };
    // A "you" waits until it is known who says it.
    let mut order = Vec::from_iter(0..mentions);
    order.sort_by_key(|&at| {
        tie(at)
            .speaker
            .filter(|&speaker| speaker > at)
            .map_or((at, 0), |speaker| (speaker, 1))
    });
    for anaphor in order {
        entities.link(anaphor, pairs_of[anaphor], tie(anaphor), odds_of(above));
    }
    Links {
        entities: (0..mentions)
            .map(|mention| entities.of(mention) as u32)
            .collect(),
        scores: entities.scores,
    }
}
