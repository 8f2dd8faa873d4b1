//! A text's mentions, with all that their features are computed from.

use foldhash::HashMap;

use super::candidates::NEAREST;
use super::meaning::{Meaning, pronoun_class};
use super::vectors::MentionVectors;
use super::word_set::WordSet;
use crate::coref::Span;
use crate::coref::dialogue::Dialogue;
use crate::coref::features::analysis::{
    Agreement, FIRST_PERSON, Knowledge, Lexicon, Profile, Symbol, Syntax, Word, participant,
};

/// The most words of a mention that are compared with those of another.
const COMPARED_WORDS: usize = 24;
/// How many of the mentions between two others are looked at.
pub const LOOKED_BETWEEN: usize = 30;
const QUOTATION_MARKS: [&str; 8] = ["\"", "“", "”", "„", "«", "»", "``", "''"];

/// Where a mention stands among those that share something with it.
#[derive(Clone, Copy, Default)]
pub struct Repetition {
    pub earlier: usize,
    pub later: usize,
    pub previous: Option<usize>,
    pub next: Option<usize>,
}

fn repetitions(keys: impl Iterator<Item = Symbol>) -> Vec<Repetition> {
    let mut latest: HashMap<Symbol, usize> = HashMap::default();
    let mut all: Vec<Repetition> = Vec::new();
    for (at, key) in keys.enumerate() {
        let previous = latest.insert(key, at);
        all.push(Repetition {
            earlier: previous.map_or(0, |previous| all[previous].earlier + 1),
            previous,
            ..Repetition::default()
        });
    }
    for at in (0..all.len()).rev() {
        if let Some(previous) = all[at].previous {
            all[previous].later = all[at].later + 1;
            all[previous].next = Some(at);
        }
    }
    all
}

fn lemma_set<'a>(words: impl Iterator<Item = &'a Word<'a>>) -> WordSet {
    WordSet::distinct(words.map(|word| word.lemma_symbol).take(COMPARED_WORDS))
}

fn trigrams(lemma: &str) -> WordSet {
    let letters = [' '].into_iter().chain(lemma.chars()).chain([' ']);
    let letters: Vec<u64> = letters.take(COMPARED_WORDS).map(u64::from).collect();
    // A character takes 21 bits, so three fit one symbol.
    let packed = |three: &[u64]| Symbol(three[0] << 42 | three[1] << 21 | three[2]);
    WordSet::with_repeats(letters.windows(3).map(packed))
}

fn is_content(word: &Word) -> bool {
    matches!(
        word.upos,
        "NOUN" | "PROPN" | "ADJ" | "NUM" | "VERB" | "X" | "SYM"
    )
}

/// Where a word stands in the talk.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub speaker: Option<Symbol>,
    pub addressee: Option<Symbol>,
    /// How many quotation marks the document has had so far.
    pub quotation_marks: usize,
    /// Whether a quotation of its paragraph is open.
    pub is_quoted: bool,
    pub paragraph: usize,
    /// How many times the speaker has changed.
    pub turn: usize,
}

/// One for each node.
fn settings(syntax: &Syntax) -> Vec<Setting> {
    let (mut settings, mut now, mut speaker) = (Vec::new(), Setting::default(), "");
    for sentence in syntax.text.sentences() {
        now.paragraph += usize::from(sentence.starts_paragraph);
        now.turn += usize::from(speaker != sentence.speaker);
        now.is_quoted &= !sentence.starts_paragraph;
        speaker = &sentence.speaker;
        now.speaker = participant(speaker);
        now.addressee = participant(&sentence.addressee);
        for word in &syntax.words[sentence.nodes.clone()] {
            if QUOTATION_MARKS.contains(&word.form.as_str()) {
                now.quotation_marks += 1;
                now.is_quoted = !now.is_quoted;
            }
            settings.push(now);
        }
    }
    settings
}

/// Puts guessed speakers where the file names none.
fn add_dialogue(settings: &mut [Setting], dialogue: &Dialogue) {
    let (mut utterances, mut turn) = (dialogue.utterances.iter().peekable(), 0);
    for (node, setting) in settings.iter_mut().enumerate() {
        utterances.next_if(|utterance| utterance.nodes.end <= node);
        let utterance = utterances.peek().filter(|next| next.nodes.start <= node);
        turn += usize::from(utterance.is_some_and(|it| it.nodes.start == node && it.starts_turn));
        [setting.speaker, setting.addressee] =
            utterance.map_or([Some(Dialogue::NARRATOR), None], |it| it.parties);
        (setting.is_quoted, setting.turn) = (utterance.is_some(), turn);
    }
}

/// The smallest span around each.
fn outer_spans(spans: &[Span]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let outer = |(at, span): (usize, &Span)| {
        open.retain(|&outer| spans[outer].last() >= span.first());
        let outer = open
            .iter()
            .copied()
            .rfind(|&outer| spans[outer].encloses(span));
        open.push(at);
        outer
    };
    spans.iter().enumerate().map(outer).collect()
}

/// Which of the mentions just before an anaphor agree with it. The lowest bit is for the closest.
#[derive(Clone, Copy, Default)]
pub struct Rivals {
    pub all: u32,
    pub subjects: u32,
}

impl Rivals {
    fn of(anaphor: &Profile, earlier: &[Profile]) -> Self {
        let agrees = |a: u8, b: u8| Agreement::between(a, b) != Agreement::No;
        let mut rivals = Self::default();
        for (place, other) in earlier.iter().rev().take(LOOKED_BETWEEN).enumerate() {
            let is_rival = agrees(anaphor.number, other.number)
                && agrees(anaphor.gender, other.gender)
                && anaphor.is_participant() == other.is_participant();
            rivals.all |= u32::from(is_rival) << place;
            rivals.subjects |= u32::from(is_rival && other.word.relation == "nsubj") << place;
        }
        rivals
    }
}

pub struct Mention<'a> {
    pub core: Profile<'a>,
    pub pronoun_class: Option<usize>,
    /// Every form, in order.
    pub exact: Option<Symbol>,
    /// The lemmas of the content words, of those that modify the head directly, and of proper nouns and numbers.
    pub content: WordSet,
    pub modifiers: WordSet,
    pub proper: WordSet,
    pub numbers: WordSet,
    /// The three-letter sequences of the head's lemma.
    pub trigrams: WordSet,
    pub possessor: Option<&'a Word<'a>>,
    pub setting: Setting,
    /// The speaker or addressee of a quotation that it was taken for.
    pub anchor: Option<Symbol>,
    pub same_head: Repetition,
    pub same_string: Repetition,
    pub rivals: Rivals,
    /// The smallest mention around it.
    pub outer: Option<usize>,
}

impl Mention<'_> {
    /// The participant that it stands for, where those are known.
    pub fn party(&self) -> Option<Symbol> {
        match self.core.person {
            _ if !self.core.is_participant() => self.anchor,
            FIRST_PERSON => self.setting.speaker,
            _ => self.setting.addressee,
        }
    }
}

/// What a text says by itself.
pub struct Discourse<'a> {
    pub syntax: &'a Syntax<'a>,
    pub mentions: Vec<Mention<'a>>,
    /// The lemmas of each sentence's nouns and verbs.
    pub topics: Vec<WordSet>,
    pub vectors: Option<MentionVectors<'a>>,
    pub dialogue: Option<&'a Dialogue>,
}

impl<'a> Discourse<'a> {
    pub fn new(
        syntax: &'a Syntax<'a>,
        spans: &'a [Span],
        certainties: &[f32],
        dialogue: Option<&'a Dialogue>,
    ) -> Self {
        let profiles = Profile::all(syntax, spans, Lexicon::blank());
        let heads = repetitions(profiles.iter().map(|core| core.word.lemma_symbol));
        let strings = repetitions(
            profiles
                .iter()
                .map(|core| core.string.unwrap_or(core.word.form_symbol)),
        );
        let rivals: Vec<Rivals> = (0..spans.len())
            .map(|at| Rivals::of(&profiles[at], &profiles[..at]))
            .collect();
        let (mut settings, outer) = (settings(syntax), outer_spans(spans));
        if let Some(dialogue) = dialogue {
            add_dialogue(&mut settings, dialogue);
        }
        let mention = |(at, core): (usize, Profile<'a>)| {
            let words = || core.span.nodes().map(|node| &syntax.words[node]);
            let is_possessor =
                |child: &&Word| child.deprel.ends_with("poss") || child.has("Poss", "Yes");
            Mention {
                pronoun_class: pronoun_class(&core),
                exact: Symbol::sequence(words().map(|word| word.form_symbol)),
                content: lemma_set(words().filter(|word| is_content(word))),
                modifiers: lemma_set(
                    words().filter(|word| is_content(word) && word.parent == Some(core.head)),
                ),
                proper: lemma_set(words().filter(|word| word.upos == "PROPN")),
                numbers: lemma_set(
                    words().filter(|word| word.upos == "NUM" || word.has("NumType", "Ord")),
                ),
                trigrams: trigrams(&core.word.lemma),
                possessor: syntax.children(core.head).find(is_possessor),
                setting: settings[core.head],
                anchor: dialogue.and_then(|dialogue| dialogue.anchors[at]),
                same_head: heads[at],
                same_string: strings[at],
                rivals: rivals[at],
                outer: outer[at],
                core,
            }
        };
        let topics = syntax.text.sentences().iter().map(|sentence| {
            let words = syntax.words[sentence.nodes.clone()].iter();
            lemma_set(words.filter(|word| word.is_noun() || word.upos == "VERB"))
        });
        Self {
            syntax,
            mentions: profiles.into_iter().enumerate().map(mention).collect(),
            topics: topics.collect(),
            vectors: MentionVectors::new(syntax, spans, certainties, NEAREST),
            dialogue,
        }
    }
}

/// A discourse in the light of one lexicon.
pub struct Interpretation<'a> {
    pub discourse: &'a Discourse<'a>,
    pub knowledge: Knowledge<'a>,
    /// One for each mention.
    pub meanings: Vec<Meaning>,
}

impl<'a> Interpretation<'a> {
    pub fn new(discourse: &'a Discourse<'a>, knowledge: Knowledge<'a>) -> Self {
        let meaning = |mention: &Mention| Meaning::new(discourse.syntax, &mention.core, knowledge);
        Self {
            discourse,
            knowledge,
            meanings: discourse.mentions.iter().map(meaning).collect(),
        }
    }
}
