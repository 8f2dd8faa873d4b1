//! Chooses each quotation's speaker and addressee among mentions, by a log-linear model of their cues.
//!
//! It learns from coreference alone: the speaker is the entity of a quotation's "I", and the addressee that of its "you".

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::scene::{Candidate, Quotation, Scene, cue};
use crate::coref::features::analysis::{Role, Symbol};
use crate::error::Result;
use crate::interrupt;
use crate::neural::softmax;

/// The probabilities above which a guess is passed on, and above which it is binding.
const GUESS_ABOVE: f32 = 0.35;
const SURE_ABOVE: f32 = 0.7;
const EPOCHS: usize = 8;
/// AdaGrad's rate, and the sum of squared gradients that it starts with.
const RATE: f32 = 0.4;
const FIRST_SQUARES: f32 = 2.0;
/// How many quotations away the other party of a conversation is sought.
const REACH: usize = 6;

/// The conventions of written dialogue, as weights for the speaker and the addressee. Training starts from them, and
/// they stand where a corpus cannot teach better: LitBank marks no paragraphs, and news has few conversations.
const CONVENTIONS: &[(&[&str], [f32; 2])] = &[
    (&["nobody"], [1.0, 1.0]),
    (&["tag", "speaks"], [7.0, -3.0]),
    (&["tag", "subject"], [4.0, -1.0]),
    (&["tag", "indirect object"], [-1.0, 4.0]),
    (&["tag", "object"], [0.0, 2.0]),
    (&["same paragraph", "speaks"], [5.0, -2.0]),
    (&["same paragraph", "subject"], [3.5, -1.0]),
    (&["same paragraph", "indirect object"], [-1.0, 3.0]),
    (&["next sentence", "speaks"], [1.5, 0.0]),
    (&["other paragraph"], [-1.0, -0.5]),
    (&["beyond a quotation"], [-1.5, -1.0]),
    (&["far"], [-1.0, -1.0]),
    (&["possessive"], [-1.0, -1.0]),
    (&["description"], [-1.5, -1.5]),
    (&["nested"], [-1.0, -1.0]),
    (&["spoke last", "same paragraph"], [7.0, -3.0]),
    (&["spoke last", "same sentence"], [6.0, -3.0]),
    (&["spoke last", "reply"], [-3.0, 4.0]),
    (&["spoke before that", "reply"], [4.0, -1.0]),
    (&["spoke before that", "after a tag"], [1.5, 1.0]),
    (&["spoke before that", "after narration"], [1.5, 0.0]),
    (&["is called"], [-4.0, 5.0]),
    (&["was called", "reply"], [3.0, -1.0]),
    (&["is the speaker"], [0.0, -6.0]),
    (&["other party before", "reply"], [0.0, 2.0]),
    (&["other party before", "after narration"], [0.0, 1.5]),
    (&["other party before", "same paragraph"], [0.0, 3.0]),
    (&["other party before", "same sentence"], [0.0, 3.0]),
    (&["other party after", "reply"], [0.0, 3.5]),
];

/// The mention that stands for a quotation's speaker or addressee.
#[derive(Clone, Copy)]
pub struct Attribution {
    pub mention: usize,
    pub probability: f32,
}

impl Attribution {
    pub fn is_sure(&self) -> bool {
        self.probability > SURE_ABOVE
    }
}

/// By quotation and role.
pub type Attributions = Vec<[Option<Attribution>; 2]>;

pub struct Attributor {
    /// By cue and role.
    pub weights: HashMap<Symbol, [f32; 2]>,
}

/// One choice as it was made. The last probability is that of nobody, whose cues come last too.
struct Choice<'a> {
    quotation: &'a Quotation,
    role: Role,
    candidates: &'a [Candidate],
    probabilities: &'a [f32],
}

const NOBODY: usize = usize::MAX;

impl Attributor {
    /// Each scene comes with the entities of its mentions. A choice is learnt after the model's own earlier ones.
    pub fn learn(scenes: &[(&Scene, &[u32])]) -> Result<Self> {
        let weights = CONVENTIONS
            .iter()
            .map(|&(parts, weights)| (cue(parts), weights));
        let mut model = Self {
            weights: weights.collect(),
        };
        let mut squares: HashMap<(Symbol, usize), f32> = HashMap::default();
        for &(scene, entities) in std::iter::repeat_n(scenes, EPOCHS).flatten() {
            interrupt::check()?;
            let mut gradient = BTreeMap::new();
            model.choose_all(scene, |choice| choice.add_gradient(entities, &mut gradient));
            for ((cue, role), derivative) in gradient {
                let square = squares.entry((cue, role)).or_insert(FIRST_SQUARES);
                *square += derivative * derivative;
                model.weights.entry(cue).or_default()[role] -= RATE * derivative / square.sqrt();
            }
        }
        Ok(model)
    }

    pub fn attribute(&self, scene: &Scene) -> Attributions {
        self.choose_all(scene, |_| ())
    }

    /// All speakers come first, since the one who answers is a cue to the addressee.
    fn choose_all(&self, scene: &Scene, mut observe: impl FnMut(Choice)) -> Attributions {
        let mut chosen: Attributions = vec![[None; 2]; scene.quotations.len()];
        for role in Role::BOTH {
            for (at, quotation) in scene.quotations.iter().enumerate() {
                let candidates = candidates(scene, &chosen, at, role);
                let weight = |cue: &Symbol| {
                    self.weights
                        .get(cue)
                        .map_or(0.0, |both| both[role as usize])
                };
                let score = |candidate: &Candidate| candidate.cues.iter().map(weight).sum();
                let mut probabilities = Vec::from_iter(candidates.iter().map(score));
                softmax(&mut probabilities);
                let choice = Choice {
                    quotation,
                    role,
                    candidates: &candidates,
                    probabilities: &probabilities,
                };
                chosen[at][role as usize] = choice.best(&scene.keys);
                observe(choice);
            }
        }
        chosen
    }
}

impl Choice<'_> {
    /// Mentions with the same words count together. If nobody is likelier, the quotation's own pronoun stands for the party.
    fn best(&self, keys: &[Symbol]) -> Option<Attribution> {
        let all = || {
            self.candidates
                .iter()
                .map(|it| it.mention)
                .zip(self.probabilities)
        };
        let together = |mention: usize| {
            let alike = all().filter(|&(other, _)| keys.get(other) == keys.get(mention));
            alike.map(|(_, share)| share).sum::<f32>()
        };
        let ranked = all().map(|(mention, &share)| (mention, (together(mention), share)));
        let (mention, (probability, _)) =
            ranked.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        match mention != NOBODY && probability > GUESS_ABOVE {
            true => Some(Attribution {
                mention,
                probability,
            }),
            false => Some(Attribution {
                mention: *self.quotation.pronouns[self.role as usize].first()?,
                probability: 1.0,
            }),
        }
    }

    /// That of minus the log probability of all right candidates together, where a pronoun tells which they are.
    fn add_gradient(&self, entities: &[u32], gradient: &mut BTreeMap<(Symbol, usize), f32>) {
        let Some(&pronoun) = self.quotation.pronouns[self.role as usize].first() else {
            return;
        };
        let is_right = |it: &Candidate| entities.get(it.mention) == Some(&entities[pronoun]);
        let mut right = Vec::from_iter(self.candidates.iter().map(is_right));
        right[self.candidates.len() - 1] = !right.contains(&true);
        let shares = || self.probabilities.iter().zip(&right);
        let together: f32 = shares().filter(|it| *it.1).map(|it| it.0).sum();
        for (candidate, (share, &is_right)) in self.candidates.iter().zip(shares()) {
            let derivative = share - f32::from(is_right) * share / together.max(f32::MIN_POSITIVE);
            for &cue in &candidate.cues {
                *gradient.entry((cue, self.role as usize)).or_default() += derivative;
            }
        }
    }
}

/// The mentions nearby and the parties of the quotations around, with what the choices so far say of each. Nobody is last.
fn candidates(scene: &Scene, chosen: &Attributions, at: usize, role: Role) -> Vec<Candidate> {
    let (quotation, keys) = (&scene.quotations[at], &scene.keys);
    let transition = quotation.transition;
    let speaker = |at: usize| chosen[at][Role::Speaker as usize].map(|it| it.mention);
    let earlier = || (at.saturating_sub(REACH)..at).rev();
    let other_than = |mention: Option<usize>| {
        move |other: usize| {
            let its = speaker(other)
                .filter(|&its| mention.is_none_or(|mention| keys[its] != keys[mention]));
            Some((other, its?))
        }
    };
    let mut parties: Vec<(usize, Symbol)> = Vec::new();
    let mut add =
        |mention: Option<usize>, parts: &[&str]| parties.extend(mention.map(|it| (it, cue(parts))));
    for &called in &quotation.vocatives {
        add(Some(called), &["is called"]);
        add(Some(called), &["is called", scene.kinds[called]]);
    }
    if let Some(last) = at.checked_sub(1) {
        add(speaker(last), &["spoke last", transition]);
        let before_that = earlier().skip(1).find_map(other_than(speaker(last)));
        add(
            before_that.map(|it| it.1),
            &["spoke before that", transition],
        );
        add(
            chosen[last][Role::Addressee as usize].map(|it| it.mention),
            &["was addressed", transition],
        );
        for &called in &scene.quotations[last].vocatives {
            add(Some(called), &["was called", transition]);
        }
    }
    if let Some(next) = scene.quotations.get(at + 1) {
        for &called in &next.vocatives {
            add(Some(called), &["is called next", next.transition]);
        }
    }
    if role == Role::Addressee {
        add(speaker(at), &["is the speaker"]);
        let before = earlier().find_map(other_than(speaker(at)));
        add(before.map(|it| it.1), &["other party before", transition]);
        if let Some((next, mention)) = (at + 1..chosen.len())
            .take(REACH)
            .find_map(other_than(speaker(at)))
        {
            add(
                Some(mention),
                &["other party after", scene.quotations[next].transition],
            );
        }
    }

    let mut candidates = quotation.nearby.clone();
    for &(mention, _) in &parties {
        if candidates.iter().all(|known| known.mention != mention) {
            let cues = vec![cue(&["elsewhere", scene.kinds[mention]])];
            candidates.push(Candidate { mention, cues });
        }
    }
    for Candidate { mention, cues } in &mut candidates {
        let alike = parties
            .iter()
            .filter(|party| keys[party.0] == keys[*mention]);
        // Another "he" may be another man.
        let is_sure = scene.kinds[*mention] == "name" || keys[*mention] == super::scene::NARRATOR;
        cues.extend(
            alike.map(|&(party, cue)| match party == *mention || is_sure {
                true => cue,
                false => cue.and_text("alike"),
            }),
        );
    }
    candidates.push(Candidate {
        mention: NOBODY,
        cues: vec![cue(&["nobody"]), cue(&["nobody", transition])],
    });
    candidates
}
