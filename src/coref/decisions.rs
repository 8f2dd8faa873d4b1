//! A response read mention by mention: where each one was attached, and where it belongs.

use foldhash::HashMap;

use super::analysis::Syntax;
use super::{Document, Mention, Span};

pub struct Decision<'a> {
    pub span: &'a Span,
    /// The closest earlier mention of its entity in the key, and in the response.
    pub gold: Option<&'a Span>,
    pub predicted: Option<&'a Span>,
    pub outcome: &'static str,
}

pub const CORRECT: &str = "correct";

fn closest_antecedents(mentions: &[&Mention]) -> Vec<Option<usize>> {
    let mut latest = HashMap::default();
    mentions
        .iter()
        .enumerate()
        .map(|(at, mention)| latest.insert(mention.entity, at))
        .collect()
}

/// One for each mention of the response, and for each anaphor of the key that the response lacks, in order.
///
/// A mention that is not in the key stands for the key's mention with the same head in the tree, if there is one.
pub fn decisions<'a>(document: &'a Document, response: &'a [Mention]) -> Vec<Decision<'a>> {
    let (key, syntax): (Vec<&Mention>, _) = (
        document.distinct_mentions().collect(),
        Syntax::new(&document.text),
    );
    let by_head: HashMap<usize, usize> = key
        .iter()
        .enumerate()
        .map(|(at, own)| (syntax.head(&own.span), at))
        .collect();
    let in_key = |span: &Span| {
        key.binary_search_by(|own| own.span.cmp(span))
            .ok()
            .or_else(|| by_head.get(&syntax.head(span)).copied())
    };
    let partners: Vec<Option<usize>> = response
        .iter()
        .map(|mention| in_key(&mention.span))
        .collect();
    let mut unfound = closest_antecedents(&key);
    let (gold, predicted) = (
        unfound.clone(),
        closest_antecedents(&response.iter().collect::<Vec<_>>()),
    );
    let entity = |at: usize| partners[at].map(|partner| key[partner].entity);
    let mut decisions = Vec::new();
    for (at, mention) in response.iter().enumerate() {
        let gold = partners[at].and_then(|partner| gold[partner]);
        partners[at]
            .into_iter()
            .for_each(|partner| unfound[partner] = None);
        let outcome = match (gold, predicted[at]) {
            (None, None) => CORRECT,
            (None, Some(_)) => "false link",
            (Some(_), None) => "missed link",
            (Some(_), Some(chosen)) if entity(chosen) == entity(at) => CORRECT,
            (Some(_), Some(_)) => "wrong link",
        };
        let (gold, predicted) = (
            gold.map(|at| &key[at].span),
            predicted[at].map(|at| &response[at].span),
        );
        decisions.push(Decision {
            span: &mention.span,
            gold,
            predicted,
            outcome,
        });
    }
    for (mention, gold) in key
        .iter()
        .zip(unfound)
        .filter_map(|(mention, gold)| Some((mention, &key[gold?].span)))
    {
        decisions.push(Decision {
            span: &mention.span,
            gold: Some(gold),
            predicted: None,
            outcome: "missed mention",
        });
    }
    decisions.sort_by_key(|decision| decision.span);
    decisions
}
