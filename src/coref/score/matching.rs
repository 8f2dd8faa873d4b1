//! Decides which response mention stands for which key mention.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Matching;
use super::assignment::{best_pairing, weight};
use super::places::Place;
use super::side::{ScoredMention, ScoredSide};

/// A key mention, and the response mention that stands for it.
pub type Match<'a> = [&'a ScoredMention<'a>; 2];

/// A zero's relation to its parent counts this many times as much as the parent alone.
const RELATION_WEIGHT: i128 = 10;

/// A weight is shifted past two tie-breakers, each of which has this many bits.
const TIE_BITS: u32 = 28;
/// Keeps the square of a distance between ranks within those bits.
const MOST_DISORDER: usize = 1000;

pub fn match_mentions<'a>(
    key: &'a ScoredSide,
    response: &'a ScoredSide,
    matching: Matching,
) -> Vec<Match<'a>> {
    let mut sentences: BTreeMap<u32, [Vec<&ScoredMention>; 2]> = BTreeMap::new();
    for (side, entities) in [key, response].into_iter().enumerate() {
        for mention in &entities.mentions {
            let [sentence, ..] = mention.places[0];
            sentences.entry(sentence).or_default()[side].push(mention);
        }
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
    key: Vec<&'a ScoredMention<'a>>,
    response: Vec<&'a ScoredMention<'a>>,
}

type Edges = Vec<Vec<(usize, i128)>>;

impl<'a> Free<'a> {
    fn pair(&mut self, partners: Vec<Option<usize>>, matches: &mut Vec<Match<'a>>) {
        let mut response: Vec<Option<&ScoredMention>> = self.response.drain(..).map(Some).collect();
        let mut partners = partners.into_iter();
        self.key.retain(|key| {
            let partner = partners.next().flatten().and_then(|at| response[at].take());
            matches.extend(partner.map(|partner| [*key, partner]));
            partner.is_none()
        });
        self.response = response.into_iter().flatten().collect();
    }

    /// Of the heaviest pairings, takes that with the earliest mentions, and of those the one most in order.
    fn pair_best(&mut self, mut edges: Edges, matches: &mut Vec<Match<'a>>) {
        if edges.iter().all(Vec::is_empty) {
            return;
        }
        for (key, edges) in edges.iter_mut().enumerate() {
            for (response, weight) in edges {
                let disorder = key.abs_diff(*response).min(MOST_DISORDER).pow(2) as i128;
                let lateness = (key + *response) as i128;
                *weight = (*weight << (2 * TIE_BITS)) - (lateness << TIE_BITS) - disorder;
            }
        }
        self.pair(best_pairing(&edges, self.response.len()), matches);
    }

    fn zero_edges(&self) -> Edges {
        let attachments = |item: &&'a ScoredMention| {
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
            let weights = zeros.iter().map(|(at, other)| {
                (
                    *at,
                    RELATION_WEIGHT * dice(&key.0, &other.0) + dice(&key.1, &other.1),
                )
            });
            weights.filter(|edge| edge.1 > 0).collect()
        });
        edges.collect()
    }

    fn identical(&self, matching: Matching) -> Vec<Option<usize>> {
        let identity = |item: &&'a ScoredMention| {
            (
                item.places.as_slice(),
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
        let mut by_head: HashMap<Place, Vec<usize>> = HashMap::default();
        self.key
            .iter()
            .enumerate()
            .for_each(|(at, key)| by_head.entry(key.head).or_default().push(at));
        let mut edges = vec![Vec::new(); self.key.len()];
        for (at, response) in self.response.iter().enumerate() {
            let heads = if matching == Matching::Head {
                std::slice::from_ref(&response.head)
            } else {
                &response.places
            };
            for &key in heads.iter().filter_map(|head| by_head.get(head)).flatten() {
                let nodes = &self.key[key].places;
                let shared = response
                    .places
                    .iter()
                    .filter(|node| nodes.binary_search(node).is_ok())
                    .count();
                if matching == Matching::Head || shared == response.places.len() {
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
