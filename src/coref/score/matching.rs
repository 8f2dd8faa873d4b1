//! Decides which response mention stands for which key mention.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::assignment::{best_pairing, weight};
use super::{Matching, Rules, Singletons};
use crate::coref::text::Field;
use crate::coref::{Format, Mention, Text};

/// Sentence, word and empty node: what names a node on both sides, whose empty nodes may differ.
type NodeId = [u32; 3];

struct Item<'a> {
    nodes: Vec<NodeId>,
    head: NodeId,
    /// The DEPS of a zero's head.
    zero: Option<&'a str>,
    entity: usize,
}

/// One side's mentions as they are scored.
pub struct Side<'a> {
    items: Vec<Item<'a>>,
    pub entity_sizes: Vec<usize>,
    /// The first node of each mention that was left out as a repeat.
    pub repeats: Vec<usize>,
}

impl<'a> Side<'a> {
    /// The mentions are in the order of span and entity, so a repeated span stays in the entity that appears first.
    pub fn new(format: Format, text: &'a Text, mentions: &[Mention], rules: Rules) -> Self {
        let id = |node: usize| {
            [
                text.nodes()[node].sentence,
                text.nodes()[node].word,
                text.nodes()[node].empty,
            ]
        };
        let head = |mention: &Mention| {
            mention
                .head
                .map_or(mention.span.first(), |head| head as usize)
        };
        let (mut items, mut repeats) = (Vec::new(), Vec::new());
        for same_span in mentions.chunk_by(|a, b| a.span == b.span) {
            for (at, mention) in same_span.iter().enumerate() {
                let is_same = |earlier: &Mention| {
                    rules.matching != Matching::Head || head(earlier) == head(mention)
                };
                if same_span[..at].iter().any(is_same) {
                    repeats.push(mention.span.first());
                    continue;
                }
                let nodes = match format {
                    Format::Conllu => mention.span.nodes().map(id).collect(),
                    // Tokens are counted through the document, wherever its sentences end.
                    _ => vec![
                        [0, mention.span.first() as u32, 0],
                        [0, mention.span.last() as u32, 0],
                    ],
                };
                let zero = text
                    .is_empty_node(head(mention))
                    .then(|| text.get(head(mention), Field::Deps));
                items.push(Item {
                    nodes,
                    head: id(head(mention)),
                    zero,
                    entity: mention.entity as usize,
                });
            }
        }
        let mut sizes = vec![0; items.iter().map(|item| item.entity + 1).max().unwrap_or(0)];
        items.iter().for_each(|item| sizes[item.entity] += 1);
        let least = if rules.singletons == Singletons::Keep {
            1
        } else {
            2
        };
        items.retain(|item| sizes[item.entity] >= least);
        let kept: Vec<usize> = (0..sizes.len())
            .filter(|&entity| sizes[entity] >= least)
            .collect();
        items
            .iter_mut()
            .for_each(|item| item.entity = kept.partition_point(|&entity| entity < item.entity));
        items.sort_by_key(|item| {
            (
                item.nodes[0],
                item.nodes[item.nodes.len() - 1],
                item.nodes.len(),
            )
        });
        Self {
            items,
            entity_sizes: kept.iter().map(|&entity| sizes[entity]).collect(),
            repeats,
        }
    }
}

/// The key entity and the response entity of each pair of matched mentions.
pub fn match_mentions(key: &Side, response: &Side, matching: Matching) -> Vec<[usize; 2]> {
    let mut sentences: BTreeMap<u32, [Vec<&Item>; 2]> = BTreeMap::new();
    for (side, items) in [&key.items, &response.items].into_iter().enumerate() {
        items
            .iter()
            .for_each(|item| sentences.entry(item.nodes[0][0]).or_default()[side].push(item));
    }
    let mut matches = Vec::new();
    for [key, response] in sentences.into_values() {
        let mut free = Free { key, response };
        free.pair_best(free.zero_edges(), &mut matches);
        free.pair(free.identical(matching), &mut matches);
        if matching != Matching::Exact {
            free.pair_best(free.overlap_edges(matching), &mut matches);
        }
    }
    matches
}

/// One sentence's mentions that have no partner yet.
struct Free<'a> {
    key: Vec<&'a Item<'a>>,
    response: Vec<&'a Item<'a>>,
}

type Edges = Vec<Vec<(usize, i128)>>;

impl<'a> Free<'a> {
    fn pair(&mut self, partners: Vec<Option<usize>>, matches: &mut Vec<[usize; 2]>) {
        let mut response: Vec<Option<&Item>> = self.response.drain(..).map(Some).collect();
        let mut partners = partners.into_iter();
        self.key.retain(|key| {
            let partner = partners.next().flatten().and_then(|at| response[at].take());
            matches.extend(partner.map(|partner| [key.entity, partner.entity]));
            partner.is_none()
        });
        self.response = response.into_iter().flatten().collect();
    }

    /// Of the heaviest pairings, takes that with the earliest mentions, and of those the one most in order.
    fn pair_best(&mut self, mut edges: Edges, matches: &mut Vec<[usize; 2]>) {
        if edges.iter().all(Vec::is_empty) {
            return;
        }
        for (key, edges) in edges.iter_mut().enumerate() {
            for (response, weight) in edges {
                let disorder = key.abs_diff(*response).min(1000).pow(2) as i128;
                *weight = (*weight << 56) - (((key + *response) as i128) << 28) - disorder;
            }
        }
        self.pair(best_pairing(&edges, self.response.len()), matches);
    }

    fn zero_edges(&self) -> Edges {
        let attachments = |item: &&'a Item| {
            let links: BTreeSet<(&str, &str)> = item
                .zero?
                .split('|')
                .filter_map(|link| link.split_once(':'))
                .collect();
            let parents: BTreeSet<&str> = links.iter().map(|link| link.0).collect();
            Some((links, parents))
        };
        let zeros: Vec<_> = self
            .response
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((at, attachments(item)?)))
            .collect();
        let edges = self.key.iter().map(attachments).map(|key| {
            let Some(key) = key else { return Vec::new() };
            let weights = zeros
                .iter()
                .map(|(at, other)| (*at, 10 * dice(&key.0, &other.0) + dice(&key.1, &other.1)));
            weights.filter(|edge| edge.1 > 0).collect()
        });
        edges.collect()
    }

    fn identical(&self, matching: Matching) -> Vec<Option<usize>> {
        let identity = |item: &&'a Item| {
            (
                item.nodes.as_slice(),
                (matching == Matching::Head).then_some(item.head),
            )
        };
        let places: HashMap<_, usize> = self.response.iter().map(identity).zip(0..).collect();
        self.key
            .iter()
            .map(|item| places.get(&identity(item)).copied())
            .collect()
    }

    fn overlap_edges(&self, matching: Matching) -> Edges {
        let mut by_head: HashMap<NodeId, Vec<usize>> = HashMap::default();
        self.key
            .iter()
            .enumerate()
            .for_each(|(at, key)| by_head.entry(key.head).or_default().push(at));
        let mut edges = vec![Vec::new(); self.key.len()];
        for (at, response) in self.response.iter().enumerate() {
            let heads = if matching == Matching::Head {
                std::slice::from_ref(&response.head)
            } else {
                &response.nodes
            };
            for &key in heads.iter().filter_map(|head| by_head.get(head)).flatten() {
                let nodes = &self.key[key].nodes;
                let shared = response
                    .nodes
                    .iter()
                    .filter(|node| nodes.binary_search(node).is_ok())
                    .count();
                if matching == Matching::Head || shared == response.nodes.len() {
                    edges[key].push((at, weight(shared, nodes.len())));
                }
            }
        }
        edges
    }
}

fn dice<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>) -> i128 {
    weight(2 * a.intersection(b).count(), a.len() + b.len())
}
