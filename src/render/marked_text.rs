//! A document with its predicted chains bracketed, numbered and coloured, and its mistakes marked.

use std::collections::BTreeMap;

use super::charts::svg::shortened;
use crate::coref::score::decisions::decisions;
use crate::coref::score::{Answer, Overlay};
use crate::coref::{Document, Mention};

const CHAINS_LEGEND: &str = "Brackets with one number are one predicted chain.";
const MISTAKES_LEGEND: &str = "✗ marks a wrong link, and ? a missed link or mention, each with the antecedent that the key has.";
const LONGEST_WORD: usize = 60;
const LONGEST_ANTECEDENT: usize = 24;
/// Dark enough to read as text on white.
const CHAIN_COLOURS: [&str; 7] = [
    "#0060a0", "#00704f", "#8a3f8f", "#8a5a00", "#4545c0", "#56680f", "#00707a",
];
/// A terminal's own colour for each, which suits its background.
const TERMINAL_COLOURS: [u8; CHAIN_COLOURS.len()] = [94, 32, 35, 33, 36, 31, 95];
const MISTAKE_COLOUR: &str = "#b3200e";

#[derive(Debug, Clone)]
pub struct Piece {
    pub text: String,
    /// `None` outside any chain.
    pub colour: Option<&'static str>,
    pub is_mistake: bool,
}

impl Piece {
    /// The number that selects its colour in a terminal.
    pub fn terminal_colour(&self) -> Option<u8> {
        let at = CHAIN_COLOURS
            .iter()
            .position(|&known| Some(known) == self.colour)?;
        Some(TERMINAL_COLOURS[at])
    }
}

/// One line for each sentence, with each piece as `spelt` gives it.
pub fn lines(sentences: &[Vec<Word>], spelt: impl Fn(&Piece) -> String) -> String {
    let word = |pieces: &Word| String::from_iter(pieces.iter().map(&spelt));
    let line = |words: &Vec<Word>| Vec::from_iter(words.iter().map(word)).join(" ");
    Vec::from_iter(sentences.iter().map(line)).join("\n")
}

/// The entities of several mentions, which take the colours in turn as they first appear.
fn chain_colours(mentions: &[Mention]) -> BTreeMap<u32, &'static str> {
    let (mut sizes, mut colours) = (BTreeMap::<u32, usize>::new(), BTreeMap::new());
    mentions
        .iter()
        .for_each(|mention| *sizes.entry(mention.entity).or_default() += 1);
    for mention in mentions.iter().filter(|mention| sizes[&mention.entity] > 1) {
        let next = CHAIN_COLOURS[(colours.len() + 1) % CHAIN_COLOURS.len()];
        colours.entry(mention.entity).or_insert(next);
    }
    colours
}

/// A word with the brackets and marks that cling to it.
pub type Word = Vec<Piece>;

/// Explains the marks that these documents can have.
pub fn legend<'a>(mut documents: impl Iterator<Item = &'a Document>) -> String {
    if documents.any(Document::has_links) {
        format!("{CHAINS_LEGEND} {MISTAKES_LEGEND}")
    } else {
        CHAINS_LEGEND.to_string()
    }
}

/// Its sentences. Mistakes are marked only where the document has gold chains.
pub fn mark(answer: &Answer) -> Vec<Vec<Word>> {
    let overlay = Overlay::of(answer);
    let (document, response) = (&*overlay.document, &overlay.response);
    let text = &document.text;
    let mut mistakes = decisions(document, response, document.has_links());
    mistakes.retain(|decision| decision.outcome.is_mistake());
    let mut marks: BTreeMap<_, Piece> = BTreeMap::new();
    for mistake in &mistakes {
        let antecedent = mistake.gold.map_or("none".to_string(), |span| {
            shortened(&text.join(span.nodes()), LONGEST_ANTECEDENT)
        });
        let sign = if mistake.predicted.is_some() {
            '✗'
        } else {
            '?'
        };
        marks.insert(
            mistake.span,
            Piece {
                text: format!("{sign}({antecedent})"),
                colour: Some(MISTAKE_COLOUR),
                is_mistake: true,
            },
        );
    }
    let chains = chain_colours(response);
    let mut bracketed: BTreeMap<_, Option<u32>> = marks.keys().map(|&span| (span, None)).collect();
    for mention in response {
        if chains.contains_key(&mention.entity) {
            bracketed.insert(&mention.span, Some(mention.entity));
        }
    }
    let nodes = text.nodes().len();
    let (mut opening, mut closing, mut colours) = (
        vec![Word::new(); nodes],
        vec![Word::new(); nodes],
        vec![None; nodes],
    );
    // Outer mentions come first, so an inner one opens later, closes sooner, and colours its own words.
    for (span, entity) in bracketed {
        let colour = entity.map(|entity| chains[&entity]);
        let piece = |text: String| Piece {
            text,
            colour,
            is_mistake: false,
        };
        opening[span.first()].push(piece("[".to_string()));
        let close = piece(format!(
            "]{}",
            entity.map_or(String::new(), |entity| (entity + 1).to_string())
        ));
        closing[span.last()].splice(0..0, [close].into_iter().chain(marks.remove(span)));
        span.nodes()
            .for_each(|node| colours[node] = colour.or(colours[node]));
    }
    let word = |node: usize| {
        let form = if text.is_empty_node(node) {
            "∅".to_string()
        } else {
            shortened(text.form(node), LONGEST_WORD)
        };
        [
            opening[node].clone(),
            vec![Piece {
                text: form,
                colour: colours[node],
                is_mistake: false,
            }],
            closing[node].clone(),
        ]
        .concat()
    };
    let sentences = text.sentences().iter();
    sentences
        .map(|sentence| sentence.nodes.clone().map(word).collect())
        .collect()
}
