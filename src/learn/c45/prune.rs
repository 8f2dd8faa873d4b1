//! Error-based pruning: a leaf is charged the upper confidence limit of its error rate.

use foldhash::HashMap;

use super::model::Node;

/// Replaces each subtree by a leaf that is charged no more than its leaves, and drops the nodes that are cut off.
pub fn prune(mut nodes: Vec<Node>, confidence: f64, unit: u32) -> Vec<Node> {
    let mut limits: HashMap<(u64, u64), f64> = HashMap::default();
    let mut charges = vec![0.0; nodes.len()];
    for (at, node) in nodes.iter_mut().enumerate().rev() {
        let [errors, rows] = [node.errors, node.rows].map(|count| count as f64 / f64::from(unit));
        let limit = limits
            .entry((node.errors, node.rows))
            .or_insert_with(|| upper_limit(errors, rows, confidence));
        let as_leaf = node.rows as f64 * *limit;
        let as_subtree = node
            .children
            .iter()
            .map(|child| charges[child.1])
            .sum::<f64>();
        if node.test.is_none() || as_leaf <= as_subtree {
            (charges[at], node.test, node.children) = (as_leaf, None, Vec::new());
        } else {
            charges[at] = as_subtree;
        }
    }
    let mut kept = vec![nodes[0].clone()];
    let mut at = 0;
    while at < kept.len() {
        for child in 0..kept[at].children.len() {
            let place = kept.len();
            let old = std::mem::replace(&mut kept[at].children[child].1, place);
            kept.push(nodes[old].clone());
        }
        at += 1;
    }
    kept
}

/// The error rate at which so few errors have probability `confidence`. As in C4.5, part of an error is interpolated.
pub fn upper_limit(errors: f64, rows: f64, confidence: f64) -> f64 {
    let limit = |errors: f64| match errors < rows {
        true => bisect(errors as u64, rows, confidence),
        false => 1.0,
    };
    match (limit(errors.floor()), errors.fract()) {
        (below, 0.0) => below,
        (below, part) => below + part * (limit(errors.ceil()) - below),
    }
}

fn bisect(errors: u64, rows: f64, confidence: f64) -> f64 {
    let (mut low, mut high) = (errors as f64 / rows, 1.0);
    for _ in 0..50 {
        let rate = (low + high) / 2.0;
        if binomial_at_most(errors, rows, rate) > confidence {
            low = rate
        } else {
            high = rate
        }
    }
    (low + high) / 2.0
}

/// The rate is above `errors / rows`, so the terms shrink from the last one down.
fn binomial_at_most(errors: u64, rows: f64, rate: f64) -> f64 {
    let (k, n) = (errors as f64, rows);
    let ways = libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    let mut term = libm::exp(ways + k * libm::log(rate) + (n - k) * libm::log1p(-rate));
    let mut sum = term;
    for k in (1..=errors).rev() {
        term *= k as f64 / (n - k as f64 + 1.0) * (1.0 - rate) / rate;
        if term <= sum * 1e-17 {
            break;
        }
        sum += term;
    }
    sum
}
