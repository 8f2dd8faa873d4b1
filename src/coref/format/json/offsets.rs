//! Converts between the numbers in a JSON span and the words that it covers.

use std::ops::Range;

use super::{Object, get};
use crate::coref::{Mention, Span};

/// For each chain, the numbers of each of its spans.
pub type Clusters = Vec<Vec<Vec<usize>>>;

pub fn clusters(object: &Object, key: &str, shape: &str) -> Result<Clusters, String> {
    let given: Vec<Vec<Option<Vec<Option<f64>>>>> = get(object, key, shape)?.unwrap_or_default();
    let offset = |number: Option<f64>| {
        let whole = number.filter(|number| number.fract() == 0.0 && *number >= 0.0);
        whole
            .map(|number| number as usize)
            .ok_or_else(|| format!("'{key}' should be {shape}, in whole numbers from 0"))
    };
    let cluster = |spans: Vec<Option<Vec<Option<f64>>>>| {
        // fastcoref writes null for a span that it cannot place in the text.
        let placed = spans
            .into_iter()
            .flatten()
            .filter(|span| span != &[None, None]);
        placed
            .map(|span| span.into_iter().map(offset).collect())
            .collect()
    };
    given.into_iter().map(cluster).collect()
}

/// What a layout's spans count.
pub enum Offsets {
    /// `[start, end]` in tokens, which may be pieces of words or padding.
    Tokens {
        word_of: Vec<usize>,
        is_padding: Vec<bool>,
    },
    /// `[start, end)` in this many words.
    Words(usize),
    /// `[sentence, start, end)`, with the words of each sentence.
    InSentences(Vec<Range<usize>>),
    /// `[start, end)` in a text of `length` characters, with those of each word.
    Characters {
        words: Vec<Range<usize>>,
        length: usize,
    },
}

impl Offsets {
    /// Tokens that are whole words.
    pub fn of_words(count: usize) -> Self {
        Self::Tokens {
            word_of: (0..count).collect(),
            is_padding: vec![false; count],
        }
    }

    pub fn mentions(&self, clusters: &Clusters) -> Result<Vec<Mention>, String> {
        let mut chains = Vec::new();
        for cluster in clusters.iter().filter(|cluster| !cluster.is_empty()) {
            let ends = |span: &Vec<usize>| self.ends(span).ok_or_else(|| self.misfit(span));
            chains.push(cluster.iter().map(ends).collect::<Result<Vec<_>, _>>()?);
        }
        // The order in which the entities would appear in CoNLL-2012, whose rules score this format.
        chains.sort_by_cached_key(|chain| {
            chain
                .iter()
                .map(|&(first, last)| (first, first != last))
                .min()
        });
        let word = |at: usize| match self {
            Self::Tokens { word_of, .. } => word_of[at],
            _ => at,
        };
        let mut mentions = Vec::new();
        for (chain, entity) in chains.iter().zip(0..) {
            let spans = chain
                .iter()
                .map(|&(first, last)| Span::new(word(first), word(last)));
            mentions.extend(spans.map(|span| Mention::new(span, entity)));
        }
        Ok(mentions)
    }

    /// The first and the last token or word of a span, if it covers any and lies in the text.
    fn ends(&self, span: &[usize]) -> Option<(usize, usize)> {
        let covered = match (self, span) {
            (Self::Tokens { word_of, .. }, &[start, end]) if end < word_of.len() => start..end + 1,
            (Self::Words(count), &[start, end]) if end <= *count => start..end,
            (Self::InSentences(sentences), &[sentence, start, end]) => {
                let words = sentences.get(sentence).filter(|words| end <= words.len())?;
                words.start + start.min(end)..words.start + end
            }
            (Self::Characters { words, length }, &[start, end])
                if start < end && end <= *length =>
            {
                words.partition_point(|word| word.end <= start)
                    ..words.partition_point(|word| word.start < end)
            }
            _ => return None,
        };
        (!covered.is_empty()).then(|| (covered.start, covered.end - 1))
    }

    fn misfit(&self, span: &[usize]) -> String {
        let (of_what, end) = match self {
            Self::Tokens { word_of, .. } => (format!("the {} tokens", word_of.len()), "include"),
            Self::Words(count) => (format!("the {count} words"), "leave out"),
            Self::InSentences(all) => (
                format!("words in one of the {} sentences", all.len()),
                "leave out",
            ),
            Self::Characters { length, .. } => {
                (format!("words in the {length} characters"), "leave out")
            }
        };
        format!("{span:?} is not a span of {of_what}; offsets count from 0 and {end} the end")
    }

    pub fn clusters(&self, mentions: &[Mention]) -> Clusters {
        let mut clusters = Clusters::new();
        for Mention { span, entity, .. } in mentions {
            let entity = *entity as usize;
            clusters.resize(clusters.len().max(entity + 1), Vec::new());
            clusters[entity].push(self.numbers(span.first(), span.last()));
        }
        clusters
    }

    fn numbers(&self, first: usize, last: usize) -> Vec<usize> {
        match self {
            Self::Tokens {
                word_of,
                is_padding,
            } => {
                let pieces = |word: usize| {
                    word_of.partition_point(|&of| of < word)
                        ..word_of.partition_point(|&of| of <= word)
                };
                let is_real = |token: &usize| !is_padding[*token];
                let start = pieces(first).find(is_real).unwrap_or(pieces(first).start);
                let end = pieces(last).rfind(is_real).unwrap_or(pieces(last).start);
                vec![start, end]
            }
            Self::Words(_) => vec![first, last + 1],
            Self::InSentences(sentences) => {
                let sentence = sentences.partition_point(|words| words.end <= first);
                let words = &sentences[sentence];
                vec![
                    sentence,
                    first - words.start,
                    words.end.min(last + 1) - words.start,
                ]
            }
            Self::Characters { words, .. } => vec![words[first].start, words[last].end],
        }
    }
}
