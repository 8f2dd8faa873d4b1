//! Who says each quotation and to whom, in a text that does not name its speakers.

mod attributor;
mod english;
mod quotations;
mod scene;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

pub use self::attributor::{Attribution, Attributor};

use self::scene::{NARRATOR, Scene};
use super::Span;
use super::corpus::example::Example;
use super::features::analysis::{Lexicon, Profile, Role, Symbol, Syntax};
use crate::error::Result;

/// A training document's speakers are chosen by a model that learnt from the other folds.
const FOLDS: usize = 4;

/// One quotation, with its parties by role.
pub struct Utterance {
    pub nodes: Range<usize>,
    pub parties: [Option<Symbol>; 2],
    /// Whether its speaker is another than the last quotation's.
    pub starts_turn: bool,
}

/// What ties a pronoun of the first or second person to the rest of its quotation.
#[derive(Clone, Copy, Default)]
pub struct Tie {
    /// The mention that it stands for.
    pub anchor: Option<Attribution>,
    /// For a "you": a mention of its speaker, who is someone else.
    pub speaker: Option<usize>,
}

impl Tie {
    /// Whether the pronoun surely goes with a later anchor, as in `“I am tired,” said Tom`. No pair of the two is scored.
    pub fn is_bound_to_later(self, pronoun: usize) -> bool {
        self.anchor
            .is_some_and(|anchor| anchor.mention > pronoun && anchor.is_sure())
    }
}

pub struct Dialogue {
    pub utterances: Vec<Utterance>,
    /// By mention: the party for whom it is the anchor.
    pub anchors: Vec<Option<Symbol>>,
    /// By mention. Only a quoted singular "I" or "you" is tied to anything.
    pub ties: Vec<Tie>,
}

impl Dialogue {
    /// Who speaks outside the quotations.
    pub const NARRATOR: Symbol = NARRATOR;

    pub fn is_quoted(&self, node: usize) -> bool {
        let begun = self.utterances.partition_point(|it| it.nodes.start <= node);
        begun > 0 && node < self.utterances[begun - 1].nodes.end
    }
}

/// `None` for a text that names its speakers, or quotes nobody.
fn scene_of(syntax: &Syntax, spans: &[Span]) -> Option<Scene> {
    let sentences = syntax.text.sentences();
    let names_none = sentences.iter().all(|sentence| sentence.speaker.is_empty());
    let scene = names_none.then(|| Scene::new(syntax, spans));
    scene.filter(|scene| !scene.quotations.is_empty())
}

impl Attributor {
    /// Learns from the examples, and gives each its dialogue.
    pub fn learn_and_attribute(examples: &mut [Example]) -> Result<Self> {
        let syntaxes: Vec<Syntax> = examples.par_iter().map(|it| Syntax::new(it.text)).collect();
        let texts = syntaxes.par_iter().zip(&*examples);
        let scenes: Vec<Option<Scene>> = texts
            .map(|(syntax, it)| scene_of(syntax, &it.spans))
            .collect();
        // The last model holds nothing out.
        let learn = |fold: usize| {
            let all = scenes.iter().zip(&*examples).enumerate();
            let others = all.filter(|(at, _)| at % FOLDS != fold);
            let labelled =
                others.filter_map(|(_, (scene, it))| Some((scene.as_ref()?, &it.entities[..])));
            Self::learn(&Vec::from_iter(labelled))
        };
        let mut models: Vec<Self> = (0..FOLDS + 1)
            .into_par_iter()
            .map(learn)
            .collect::<Result<_>>()?;
        for (at, example) in examples.iter_mut().enumerate() {
            let attribute =
                |scene| models[at % FOLDS].dialogue_of(scene, &syntaxes[at], &example.spans);
            example.dialogue = scenes[at].as_ref().map(attribute);
        }
        Ok(models.swap_remove(FOLDS))
    }

    pub fn dialogue(&self, syntax: &Syntax, spans: &[Span]) -> Option<Dialogue> {
        scene_of(syntax, spans).map(|scene| self.dialogue_of(&scene, syntax, spans))
    }

    fn dialogue_of(&self, scene: &Scene, syntax: &Syntax, spans: &[Span]) -> Dialogue {
        // A named party is spelt as a file would spell its speaker.
        let party = |mention: usize| match scene.kinds[mention] {
            _ if scene.keys[mention] == NARRATOR => NARRATOR,
            "name" => Profile::new(syntax, &spans[mention], Lexicon::blank()).whole_name,
            _ => Symbol(mention as u64).and_text("party"),
        };
        let mut dialogue = Dialogue {
            utterances: Vec::new(),
            anchors: vec![None; spans.len()],
            ties: vec![Tie::default(); spans.len()],
        };
        for (quotation, chosen) in scene.quotations.iter().zip(self.attribute(scene)) {
            let parties = chosen.map(|anchor| Some(party(anchor?.mention)));
            let speaker = chosen[0].filter(Attribution::is_sure).map(|it| it.mention);
            let speakers = [None, speaker.or(quotation.pronouns[0].first().copied())];
            for role in Role::BOTH.map(|role| role as usize) {
                if let Some(anchor) = chosen[role] {
                    dialogue.anchors[anchor.mention] = parties[role];
                }
                for &pronoun in &quotation.pronouns[role] {
                    dialogue.ties[pronoun] = Tie {
                        anchor: chosen[role].filter(|anchor| anchor.mention != pronoun),
                        speaker: speakers[role],
                    };
                }
            }
            let last = dialogue.utterances.last().and_then(|last| last.parties[0]);
            dialogue.utterances.push(Utterance {
                nodes: quotation.nodes.clone(),
                parties,
                starts_turn: last.is_none() || last != parties[0],
            });
        }
        dialogue
    }
}
