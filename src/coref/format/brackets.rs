//! The bracket notation that CoNLL-U and CoNLL-2012 share.

use std::cmp::Reverse;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bracket {
    Both,
    Open,
    Close,
}

/// Splits marks such as `3)(1|(2)` into brackets and their labels. `None` if something else is there.
pub fn split(marks: &str) -> Option<Vec<(Bracket, &str)>> {
    let mut items = Vec::new();
    let mut rest = marks.trim_start_matches('|');
    while !rest.is_empty() {
        let opens = rest.starts_with('(');
        let body = &rest[usize::from(opens)..];
        let (label, after) = body.split_at(body.find(['(', ')', '|']).unwrap_or(body.len()));
        let closes = after.starts_with(')');
        let bracket = match (opens, closes) {
            _ if label.is_empty() => return None,
            (true, true) => Bracket::Both,
            (true, false) => Bracket::Open,
            (false, true) => Bracket::Close,
            (false, false) => return None,
        };
        items.push((bracket, label));
        rest = after[usize::from(closes)..].trim_start_matches('|');
    }
    Some(items)
}

/// A run of nodes to be bracketed, with the label of each end.
pub struct Run {
    pub first: usize,
    pub last: usize,
    pub opening: String,
    pub closing: String,
}

/// Each node's marks, with outer runs opened first and closed last.
pub fn join(nodes: usize, mut runs: Vec<Run>, separator: &str) -> Vec<String> {
    runs.sort_by_key(|run| (run.first, Reverse(run.last)));
    let (mut opened, mut closed) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for run in &runs {
        opened[run.first].push(format!(
            "({}{}",
            run.opening,
            if run.first == run.last { ")" } else { "" }
        ));
    }
    for run in runs.iter().rev().filter(|run| run.first < run.last) {
        closed[run.last].push(format!("{})", run.closing));
    }
    let marks = opened.into_iter().zip(closed).map(|(opened, closed)| {
        // Without a separator, an end after an open start would read as part of its label.
        let stays_open = opened.first().is_some_and(|mark| !mark.ends_with(')'));
        if stays_open {
            [closed, opened]
        } else {
            [opened, closed]
        }
        .concat()
        .join(separator)
    });
    marks.collect()
}
