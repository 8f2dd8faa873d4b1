//! Finds the response mentions that are mentions of the key with the wrong edges.

use std::hash::Hash;

use foldhash::HashMap;

use crate::coref::features::analysis::Syntax;
use crate::coref::score::{KEY, RESPONSE};
use crate::coref::{Span, Text};

/// Gives partners to key mentions that lack one, first by their trimmed words and then by their heads.
///
/// The result is the ranks of those that it has paired, in order.
pub fn pair_wrong_spans(
    syntax: &Syntax,
    spans: &[Vec<Span>; 2],
    partners: &mut [Option<usize>],
) -> Vec<[usize; 2]> {
    let mut paired = pair_by(spans, partners, |span| trimmed(syntax.text, span));
    paired.extend(pair_by(spans, partners, |span| syntax.head(span)));
    paired.sort_unstable();
    paired
}

/// Pairs two free mentions if they, and no other free ones, have the same `identity`.
fn pair_by<T: Hash + Eq>(
    spans: &[Vec<Span>; 2],
    partners: &mut [Option<usize>],
    identity: impl Fn(&Span) -> T,
) -> Vec<[usize; 2]> {
    let mut is_free = spans.each_ref().map(|side| vec![true; side.len()]);
    for (key, partner) in partners.iter().enumerate() {
        if let Some(response) = *partner {
            is_free[KEY][key] = false;
            is_free[RESPONSE][response] = false;
        }
    }
    let mut alike: HashMap<T, [Vec<usize>; 2]> = HashMap::default();
    for side in [KEY, RESPONSE] {
        for at in (0..spans[side].len()).filter(|&at| is_free[side][at]) {
            alike.entry(identity(&spans[side][at])).or_default()[side].push(at);
        }
    }
    let mut paired = Vec::new();
    for [key, response] in alike.values() {
        if let (&[key], &[response]) = (key.as_slice(), response.as_slice()) {
            partners[key] = Some(response);
            paired.push([key, response]);
        }
    }
    paired
}

/// The nodes, less an opening `the`, a closing `'s` and marks at either end. One always stays.
fn trimmed(text: &Text, span: &Span) -> Vec<usize> {
    let is_trimmed = |node: usize, word: &str| {
        let form = text.form(node);
        let is_mark = form.parse::<char>().is_ok_and(|sign| !sign.is_alphabetic());
        !text.is_empty_node(node) && (is_mark || form == word)
    };
    let nodes: Vec<usize> = span.nodes().collect();
    let (mut first, mut last) = (0, nodes.len() - 1);
    while first < last && is_trimmed(nodes[first], "the") {
        first += 1;
    }
    while first < last && is_trimmed(nodes[last], "'s") {
        last -= 1;
    }
    nodes[first..=last].to_vec()
}
