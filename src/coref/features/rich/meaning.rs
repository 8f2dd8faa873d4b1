//! What the training documents suggest about a mention: its entity type, and the pronouns that refer to it.

use foldhash::{HashMap, HashSet};

use crate::coref::corpus::example::Example;
use crate::coref::features::analysis::{
    COMMON, FEMININE, Kind, Knowledge, Lexicon, MASCULINE, NEUTER, Profile, Symbol, Syntax,
};

/// Third-person pronouns fall into masculine, feminine, either of those, neuter, and plural.
pub const PRONOUN_CLASSES: [&str; 5] = ["masc", "fem", "common", "neut", "plural"];

/// A third-person pronoun's place in [`PRONOUN_CLASSES`].
pub fn pronoun_class(mention: &Profile) -> Option<usize> {
    if mention.kind != Kind::Pronoun || mention.is_participant() {
        return None;
    }
    let class = match mention.gender {
        _ if mention.is_plural() => "plural",
        MASCULINE => "masc",
        FEMININE => "fem",
        COMMON => "common",
        NEUTER => "neut",
        _ => return None,
    };
    PRONOUN_CLASSES.iter().position(|known| *known == class)
}

/// Things that hint at a type, besides the head's lemma: its ending, its role, its preposition, the words of a name.
fn cues(syntax: &Syntax, mention: &Profile) -> Vec<Symbol> {
    let word = mention.word;
    let role = syntax
        .parent(mention.head)
        .map(|parent| parent.lemma_symbol.and_text(word.deprel));
    let preposition = syntax
        .child(mention.head, "case")
        .map(|case| case.lemma_symbol.and_text(word.upos));
    let name = mention.name.iter().map(|part| part.and_text("in a name"));
    [Symbol::of(ending(&word.lemma)).and_text(word.upos)]
        .into_iter()
        .chain(role)
        .chain(preposition)
        .chain(name)
        .collect()
}

pub fn ending(word: &str) -> &str {
    word.char_indices()
        .rev()
        .nth(2)
        .map_or(word, |(at, _)| &word[at..])
}

/// The fact that mentions with these heads corefer.
pub fn synonyms(a: &Profile, b: &Profile) -> Symbol {
    let (a, b) = (a.word.lemma_symbol, b.word.lemma_symbol);
    a.min(b).and(a.max(b)).and_text("corefer")
}

/// The fact that a head like this, at its first or at a repeated use, refers back or does not.
fn habit(mention: &Profile, occasion: &str, refers_back: bool) -> Symbol {
    let manner = u64::from(mention.definite || mention.demonstrative) * 2 + u64::from(refers_back);
    mention
        .word
        .lemma_symbol
        .and_text(occasion)
        .and(Symbol(manner))
}

pub fn facts(example: &Example) -> HashSet<Symbol> {
    const EARLIER_HEADS: usize = 20;
    let syntax = Syntax::new(example.text);
    let mentions = Profile::all(&syntax, &example.spans, Lexicon::blank());
    let mut pronouns: HashSet<(u32, usize)> = HashSet::default();
    pronouns.extend(
        mentions
            .iter()
            .zip(&example.entities)
            .filter_map(|(mention, &entity)| Some((entity, pronoun_class(mention)?))),
    );
    let mut heads: HashMap<u32, Vec<&Profile>> = HashMap::default();
    let (mut facts, mut latest) = (HashSet::default(), HashMap::default());
    let antecedents = example.antecedents();
    for (((mention, &entity), name), antecedent) in mentions
        .iter()
        .zip(&example.entities)
        .zip(&example.types)
        .zip(antecedents)
    {
        let lemma = mention.word.lemma_symbol;
        facts.insert(lemma);
        facts.insert(match latest.insert(lemma, entity) {
            Some(before) => habit(mention, "repeated", before == entity),
            None => habit(mention, "first", antecedent.is_some()),
        });
        if !name.is_empty() {
            facts.extend(
                cues(&syntax, mention)
                    .into_iter()
                    .chain([lemma])
                    .map(|cue| cue.and_text(name)),
            );
        }
        if mention.is_pronominal() {
            continue;
        }
        for (_, class) in PRONOUN_CLASSES
            .iter()
            .enumerate()
            .filter(|(at, _)| pronouns.contains(&(entity, *at)))
        {
            facts.extend(
                mention
                    .name
                    .iter()
                    .chain([&lemma])
                    .map(|word| word.and_text("pronoun").and_text(class)),
            );
        }
        let earlier = heads.entry(entity).or_default();
        if earlier.len() < EARLIER_HEADS && !earlier.iter().any(|other| other.same_head(mention)) {
            facts.extend(earlier.iter().map(|other| synonyms(mention, other)));
            earlier.push(mention);
        }
    }
    facts
}

/// Added to the votes for a type, so that one missing vote does not rule it out.
const CUE_SMOOTHING: f64 = 0.5;
const LEMMA_SMOOTHING: f64 = 0.1;
/// How often an unknown head refers back on each occasion, and how many votes that guess is worth.
const USUAL_HABITS: [(&str, f32); 2] = [("first", 0.15), ("repeated", 0.5)];
const USUAL_VOTES: f32 = 2.0;

pub struct Meaning {
    /// A probability for each of the lexicon's types.
    pub types: Vec<f32>,
    pub likeliest: Option<usize>,
    /// The documents in which each class of pronoun refers to this head.
    pub pronouns: [u32; PRONOUN_CLASSES.len()],
    /// The documents in which the lemma heads a mention.
    pub familiarity: u32,
    /// How often such a head refers back: at its first use, and to its last use when it is repeated.
    pub habits: [f32; 2],
}

impl Meaning {
    /// Naive Bayes, in which the lemma counts twice as much as each other cue.
    pub fn new(syntax: &Syntax, mention: &Profile, knowledge: Knowledge) -> Self {
        let (lemma, cues) = (mention.word.lemma_symbol, cues(syntax, mention));
        let votes = |cue: Symbol, name: &str| f64::from(knowledge.votes(cue.and_text(name)));
        let weight = |name: &String| {
            cues.iter()
                .map(|&cue| (votes(cue, name) + CUE_SMOOTHING).sqrt())
                .product::<f64>()
                * (votes(lemma, name) + LEMMA_SMOOTHING)
        };
        let weights: Vec<f64> = knowledge.types().iter().map(weight).collect();
        let total: f64 = weights.iter().sum();
        let referred_to_as = |class: &str| {
            let words = mention.name.iter().chain([&lemma]);
            words
                .map(|word| knowledge.votes(word.and_text("pronoun").and_text(class)))
                .max()
                .unwrap_or(0)
        };
        Self {
            types: weights
                .iter()
                .map(|weight| (weight / total) as f32)
                .collect(),
            likeliest: (0..weights.len())
                .rev()
                .max_by(|&a, &b| weights[a].total_cmp(&weights[b])),
            pronouns: PRONOUN_CLASSES.map(referred_to_as),
            familiarity: knowledge.votes(lemma),
            habits: USUAL_HABITS.map(|(occasion, usual)| {
                let [yes, no] = [true, false]
                    .map(|back| knowledge.votes(habit(mention, occasion, back)) as f32);
                (yes + USUAL_VOTES * usual) / (yes + no + USUAL_VOTES)
            }),
        }
    }

    pub fn type_symbol(&self) -> Symbol {
        Symbol(self.likeliest.unwrap_or(0) as u64)
    }
}

/// The chance that two draws give the same type.
pub fn same_type(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
