//! Names the places in a text in terms that a key and its response share.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::coref::format::conllu;
use crate::coref::{Document, Format, Span, Text};

/// A sentence, a word and an empty node; or 0, a count from the start of the document and an empty node.
pub type Place = [u32; 3];

pub enum Places {
    /// CoNLL-U's own numbers, which hold even where the two sides have other empty nodes.
    Nodes,
    /// The words or characters that each node takes up, wherever the sentences end.
    Counted(Vec<Range<u32>>),
}

impl Places {
    /// As the format's reference scorer has them.
    pub fn of(format: Format, text: &Text) -> Self {
        match format {
            Format::Conllu => Self::Nodes,
            Format::Conll | Format::Jsonl => Self::words(text),
        }
    }

    pub fn words(text: &Text) -> Self {
        let mut words = 0;
        let extent = |node: usize| {
            let start = words;
            words += u32::from(!text.is_empty_node(node));
            start..words
        };
        Self::Counted((0..text.nodes().len()).map(extent).collect())
    }

    pub fn of_node(text: &Text, node: usize) -> Place {
        let node = text.nodes()[node];
        [node.sentence, node.word, node.empty]
    }

    /// What identifies a mention: all of its nodes, or else the two ends of each of its pieces.
    pub fn of_span(&self, text: &Text, span: &Span) -> Vec<Place> {
        let Self::Counted(extents) = self else {
            return span.nodes().map(|node| Self::of_node(text, node)).collect();
        };
        let pieces = span
            .runs()
            .map(|(first, last)| extents[first].start..extents[last].end);
        let mut ends: Vec<Place> = Vec::new();
        for piece in pieces.filter(|piece| !piece.is_empty()) {
            if ends.pop_if(|end| end[1] == piece.start).is_none() {
                ends.push([0, piece.start, 0]);
            }
            ends.push([0, piece.end, 0]);
        }
        if ends.is_empty() {
            // Empty nodes take up no room, so their own numbers tell them apart.
            let place = |node: usize| [0, extents[node].start, text.nodes()[node].empty];
            return vec![place(span.first()), place(span.last())];
        }
        ends
    }
}

/// A text's characters, decomposed and without its white space, and those that each node takes up.
struct Spelling {
    letters: Vec<char>,
    extents: Vec<Range<u32>>,
}

impl Spelling {
    /// With `surface`, a multiword token is spelt as it is written, and each of its words takes up all of it.
    fn of(document: &Document, surface: bool) -> Self {
        let text = &document.text;
        let tokens = if surface {
            conllu::multiword_tokens(document)
        } else {
            Vec::new()
        };
        let mut tokens = tokens.into_iter().peekable();
        let (mut letters, mut extents) = (Vec::new(), Vec::new());
        let (mut word, mut spelt_words, mut start) = (0, 0, 0);
        for node in 0..text.nodes().len() {
            if text.is_empty_node(node) {
                extents.push(letters.len() as u32..letters.len() as u32);
                continue;
            }
            if word >= spelt_words {
                let token = tokens.next_if(|(words, _)| *words.start() <= word);
                let (words, form) = token.unwrap_or((word..=word, text.form(node)));
                start = letters.len() as u32;
                letters.extend(
                    unescaped(form)
                        .nfd()
                        .filter(|letter| !letter.is_whitespace()),
                );
                spelt_words = words.end() + 1;
            }
            extents.push(start..letters.len() as u32);
            word += 1;
        }
        Self { letters, extents }
    }

    fn node_at(&self, letter: usize) -> Option<usize> {
        self.extents
            .iter()
            .position(|extent| extent.end as usize > letter)
    }
}

/// Treebanks and OntoNotes write some punctuation in their own way.
fn unescaped(form: &str) -> &str {
    match form {
        "-LRB-" => "(",
        "-RRB-" => ")",
        "-LSB-" => "[",
        "-RSB-" => "]",
        "-LCB-" => "{",
        "-RCB-" => "}",
        "``" | "''" => "\"",
        "/." | "/?" | "/-" => &form[1..],
        _ => form,
    }
}

/// Places that count characters, or else where the two texts first differ.
pub fn by_characters(sides: [&Document; 2]) -> Result<[Places; 2], String> {
    let mut furthest = (0, String::new());
    for surface in [false, true] {
        let [key, response] = sides.map(|side| Spelling::of(side, surface));
        if key.letters == response.letters {
            return Ok([key, response].map(|side| Places::Counted(side.extents)));
        }
        let pairs = key.letters.iter().zip(&response.letters);
        let shared = pairs.take_while(|(first, other)| first == other).count();
        if shared >= furthest.0 {
            let nodes = [key.node_at(shared), response.node_at(shared)];
            furthest = (shared, parting(sides.map(|side| &side.text), nodes));
        }
    }
    Err(furthest.1)
}

/// Describes the nodes at which a key and a response part. A side that has ended has none.
pub fn parting(texts: [&Text; 2], nodes: [Option<usize>; 2]) -> String {
    let [key, response] =
        [0, 1].map(|side| nodes[side].map_or("its end".into(), |node| texts[side].place(node)));
    format!("the key has {key} where the response has {response}")
}
