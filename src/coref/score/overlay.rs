//! A response laid over its key's text, so that the two can be read together.
//!
//! A response may cut the words differently, and may have empty nodes of its own. Those that stand for none of the
//! key's are added to the text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::matching::match_mentions;
use super::places::{Place, Places};
use super::{Answer, Rules, Singletons};
use crate::coref::corpus::text::Sentence;
use crate::coref::{Document, Mention, Span, Text};

pub struct Overlay<'a> {
    /// The key, with any empty nodes that only the response has.
    pub document: Cow<'a, Document>,
    /// In the order of their spans.
    pub response: Vec<Mention>,
    /// Where each of those stands among the response's own mentions.
    pub origins: Vec<usize>,
    response_text: &'a Text,
    /// Where each node of the key is now.
    key_nodes: Vec<usize>,
    /// The first and the last node that each node of the response takes up.
    response_nodes: Vec<(usize, usize)>,
}

/// The response's own empty nodes, by the key's sentence and the node that they go before.
type Additions = BTreeMap<(usize, usize), Vec<usize>>;

impl<'a> Overlay<'a> {
    pub fn of(answer: &Answer<'a>) -> Self {
        let (key, text) = (answer.key, answer.response.text);
        let mut counterparts = word_counterparts(answer);
        for (node, own) in empty_counterparts(answer) {
            counterparts[node] = Some((own, own));
        }
        let mut overlay = Self {
            document: Cow::Borrowed(key),
            response: Vec::new(),
            origins: (0..answer.response.mentions.len()).collect(),
            response_text: text,
            key_nodes: (0..key.text.nodes().len()).collect(),
            response_nodes: vec![(0, 0); text.nodes().len()],
        };
        let additions = additions(&key.text, text, &counterparts);
        if !additions.is_empty() {
            overlay.add_nodes(key, &additions);
        }
        for (node, counterpart) in counterparts.into_iter().enumerate() {
            if let Some((first, last)) = counterpart {
                overlay.response_nodes[node] = (overlay.key_nodes[first], overlay.key_nodes[last]);
            }
        }
        overlay.add_response(answer.response.mentions);
        overlay
    }

    fn add_nodes(&mut self, key: &Document, additions: &Additions) {
        let mut text = Text::default();
        for (number, sentence) in key.text.sentences().iter().enumerate() {
            for node in sentence.nodes.start..=sentence.nodes.end {
                for &added in additions.get(&(number, node)).into_iter().flatten() {
                    let at = text.nodes().len();
                    self.response_nodes[added] = (at, at);
                    text.push_empty_node(self.response_text.fields_of(added));
                }
                if node < sentence.nodes.end {
                    self.key_nodes[node] = text.nodes().len();
                    let token = key.text.nodes()[node];
                    text.push(
                        (token.word, token.empty),
                        token.head,
                        key.text.fields_of(node),
                    );
                }
            }
            text.end_sentence(Sentence::clone(sentence));
        }
        let moved = |mention: &Mention| Mention::new(self.key_span(&mention.span), mention.entity);
        let mentions = key.mentions.iter().map(moved).collect();
        self.document = Cow::Owned(Document {
            text,
            mentions,
            ..key.clone()
        });
    }

    fn add_response(&mut self, mentions: &[Mention]) {
        let spans: Vec<Span> = mentions
            .iter()
            .map(|mention| self.response_span(&mention.span))
            .collect();
        self.origins.sort_by_key(|&at| &spans[at]);
        let moved = |&at: &usize| Mention::new(spans[at].clone(), mentions[at].entity);
        self.response = self.origins.iter().map(moved).collect();
    }

    /// A span of the key's own text, in this one.
    pub fn key_span(&self, span: &Span) -> Span {
        let moved = |(first, last): (usize, usize)| (self.key_nodes[first], self.key_nodes[last]);
        Span::union(span.runs().map(moved))
    }

    /// A span of the response's own text, in this one. The key's empty nodes leave no gap between its words.
    pub fn response_span(&self, span: &Span) -> Span {
        let words = span.runs().filter_map(|(first, last)| {
            let mut words = (first..=last).filter(|&node| !self.response_text.is_empty_node(node));
            let first = words.next()?;
            let last = words.next_back().unwrap_or(first);
            Some((self.response_nodes[first].0, self.response_nodes[last].1))
        });
        let empty_nodes = span
            .nodes()
            .filter(|&node| self.response_text.is_empty_node(node));
        Span::union(words.chain(empty_nodes.map(|node| self.response_nodes[node])))
    }

    /// The span's nodes as the key numbers them, if the key has any of them.
    fn in_key(&self, span: &Span) -> Option<Span> {
        let runs = span.runs().filter_map(|(first, last)| {
            let (start, end) = (
                self.key_nodes_before(first),
                self.key_nodes_before(last + 1),
            );
            (start < end).then(|| (start, end - 1))
        });
        let runs: Vec<(usize, usize)> = runs.collect();
        (!runs.is_empty()).then(|| Span::union(runs))
    }

    fn key_nodes_before(&self, node: usize) -> usize {
        self.key_nodes.partition_point(|&key_node| key_node < node)
    }

    /// The span's ends among the key's nodes, from 1. An added node has the place of the key's node before it.
    pub fn ends(&self, span: &Span) -> [usize; 2] {
        match self.in_key(span) {
            Some(span) => [span.first() + 1, span.last() + 1],
            None => [self.key_nodes_before(span.first()); 2],
        }
    }

    /// The id that the key would give the mention. The first node that is added after its twelfth is `12.1`.
    pub fn mention_id(&self, span: &Span) -> String {
        if let Some(span) = self.in_key(span) {
            return self.document.mention_id(&span);
        }
        let before = self.key_nodes_before(span.first());
        let first_added = self.key_nodes[..before].last().map_or(0, |node| node + 1);
        format!(
            "{}#{before}.{}",
            self.document.id,
            span.first() - first_added + 1
        )
    }
}

/// For each word of the response, the first and the last of the key's words that it takes up.
fn word_counterparts(answer: &Answer) -> Vec<Option<(usize, usize)>> {
    let text = answer.response.text;
    let key_words: Vec<usize> = answer.key.text.words().collect();
    // A response that is paired by its name may be longer than its key.
    let key_word = |at: usize| key_words.get(at).or(key_words.last()).copied().unwrap_or(0);
    let mut counterparts = vec![None; text.nodes().len()];
    for (at, node) in text.words().enumerate() {
        let (first, last) = match &answer.places {
            [Places::Counted(key), Places::Counted(response)] => {
                let extent = &response[node];
                let first = key_words.partition_point(|&word| key[word].end <= extent.start);
                let end = key_words.partition_point(|&word| key[word].start < extent.end);
                (first, end.saturating_sub(1).max(first))
            }
            _ => (at, at),
        };
        counterparts[node] = Some((key_word(first), key_word(last)));
    }
    counterparts
}

fn empty_nodes(text: &Text) -> impl Iterator<Item = usize> {
    (0..text.nodes().len()).filter(|&node| text.is_empty_node(node))
}

/// Each empty node of the response that stands for one of the key's, with that one.
///
/// Zeros pair as the scorer pairs them, and the others by their IDs.
fn empty_counterparts(answer: &Answer) -> Vec<(usize, usize)> {
    let texts = [&answer.key.text, answer.response.text];
    if texts[0] == texts[1] {
        return empty_nodes(texts[0]).map(|node| (node, node)).collect();
    }
    let [mut key, mut response]: [HashMap<Place, usize>; 2] = texts.map(|text| {
        let placed = |node| (Places::of_node(text, node), node);
        empty_nodes(text).map(placed).collect()
    });
    let rules = Rules {
        singletons: Singletons::Keep,
        ..Rules::EXACT
    };
    let [of_key, other] = answer.sides(rules);
    let zeros = match_mentions(&of_key, &other, rules.matching).into_iter();
    let zeros = zeros.map(|pair| pair.map(|mention| mention.head));
    let namesakes = empty_nodes(texts[0]).map(|node| [Places::of_node(texts[0], node); 2]);
    let pair = |[first, other]: [Place; 2]| {
        let counterpart = *key.get(&first)?;
        let node = response.remove(&other)?;
        key.remove(&first);
        Some((node, counterpart))
    };
    zeros.chain(namesakes).filter_map(pair).collect()
}

/// An empty node without a counterpart goes after its word, and after the key's empty nodes there.
fn additions(key: &Text, response: &Text, counterparts: &[Option<(usize, usize)>]) -> Additions {
    let mut additions = Additions::new();
    let words: Vec<usize> = response.words().collect();
    let word_ends = |at: usize| {
        words
            .get(at)
            .and_then(|&word| counterparts[word])
            .unwrap_or_default()
    };
    for node in empty_nodes(response).filter(|&node| counterparts[node].is_none()) {
        let next_word = words.partition_point(|&word| word < node);
        let starts_sentence = response.nodes()[node].word == 0;
        let (neighbour, earliest) = match starts_sentence {
            true => (word_ends(next_word).0, word_ends(next_word).0),
            false => (word_ends(next_word - 1).1, word_ends(next_word - 1).1 + 1),
        };
        let sentence = key.nodes()[neighbour].sentence as usize;
        let end = key.sentences()[sentence].nodes.end;
        let before = (earliest..end)
            .find(|&candidate| !key.is_empty_node(candidate))
            .unwrap_or(end);
        additions.entry((sentence, before)).or_default().push(node);
    }
    additions
}
