//! The nodes that a mention covers.

use std::cmp::{Ordering, Reverse};
use std::fmt;

/// A set of a document's nodes, held as ascending runs with both ends included. It is never empty.
///
/// Spans are ordered by their start, and the longer comes first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Span(pub(in crate::coref) Vec<(u32, u32)>);

impl Span {
    pub fn new(first: usize, last: usize) -> Self {
        Self(vec![(first as u32, last as u32)])
    }

    /// The union of one or more runs.
    pub fn union(runs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut runs: Vec<(u32, u32)> = runs
            .into_iter()
            .map(|(first, last)| (first as u32, last as u32))
            .collect();
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let touches = next.0 <= run.1 + 1;
            if touches {
                run.1 = run.1.max(next.1);
            }
            touches
        });
        Self(runs)
    }

    pub fn first(&self) -> usize {
        self.0[0].0 as usize
    }

    pub fn last(&self) -> usize {
        self.0[self.0.len() - 1].1 as usize
    }

    pub fn runs(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + '_ {
        self.0
            .iter()
            .map(|&(first, last)| (first as usize, last as usize))
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.0
            .iter()
            .flat_map(|&(first, last)| first as usize..=last as usize)
    }

    pub fn size(&self) -> usize {
        self.runs().map(|(first, last)| last - first + 1).sum()
    }

    pub fn is_continuous(&self) -> bool {
        self.0.len() == 1
    }

    pub fn contains(&self, node: usize) -> bool {
        let before = self.0.partition_point(|&(first, _)| first as usize <= node);
        before > 0 && node <= self.0[before - 1].1 as usize
    }

    /// Whether `other` starts and ends within this span's extent.
    pub fn encloses(&self, other: &Self) -> bool {
        self.first() <= other.first() && other.last() <= self.last()
    }

    /// Whether the spans share a node, and each has one that the other lacks.
    pub fn crosses(&self, other: &Self) -> bool {
        let together = Self::union(self.runs().chain(other.runs())).size();
        together < self.size() + other.size() && together > self.size().max(other.size())
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.first(), Reverse(self.last()), &self.0).cmp(&(
            other.first(),
            Reverse(other.last()),
            &other.0,
        ))
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Positions from 1, as in `4-6+9`.
impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (first, last)) in self.runs().enumerate() {
            write!(out, "{}{}", if at > 0 { "+" } else { "" }, first + 1)?;
            if last > first {
                write!(out, "-{}", last + 1)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_touch_are_one_run() {
        let span = Span::union([(8, 8), (3, 4), (5, 5)]);
        assert_eq!(span.to_string(), "4-6+9");
        assert_eq!(
            (span.size(), span.contains(5), span.contains(6)),
            (4, true, false)
        );
    }
}
