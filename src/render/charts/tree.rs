//! A decision tree, growing from left to right so that long conditions have room.

use std::collections::BTreeMap;

use super::picture::Picture;
use super::svg::{Canvas, INK, MUTED, shortened, text_width};
use crate::render::format::{rounded, wrap};
use crate::store::tables::TreeNodeRow;

const MOST_LEVELS: usize = 6;
const MOST_ENDS: usize = 28;
const LETTERS: usize = 24;
const MOST_LINES: usize = 3;
const LINE_HEIGHT: f64 = 15.0;
const GAP: f64 = 26.0;

struct Drawing<'a> {
    children: BTreeMap<usize, Vec<&'a TreeNodeRow>>,
    /// Nodes at this depth stand for their whole subtree.
    depth: usize,
    /// The left edge of each depth, and of one more.
    lefts: Vec<f64>,
    canvas: Canvas,
    bottom: f64,
    is_regression: bool,
}

pub fn draw(title: &str, nodes: &[TreeNodeRow], is_regression: bool) -> Option<Picture> {
    let mut children: BTreeMap<usize, Vec<&TreeNodeRow>> = BTreeMap::new();
    for node in nodes {
        // A parent comes before its children, so no edited store can make a circle.
        let parent = node.parent.unwrap_or(0);
        if parent < node.node {
            children.entry(parent).or_default().push(node);
        }
    }
    let root = *children.get(&0)?.first()?;
    let mut drawing = Drawing {
        children,
        depth: 0,
        lefts: vec![12.0],
        canvas: Canvas::default(),
        bottom: 0.0,
        is_regression,
    };
    let (mut levels, mut ends) = (vec![vec![root]], 1);
    while levels.len() < MOST_LEVELS {
        let last = &levels[levels.len() - 1];
        let next: Vec<&TreeNodeRow> = last.iter().flat_map(|&node| drawing.below(node)).collect();
        ends += next.len()
            - last
                .iter()
                .filter(|&&node| !drawing.below(node).is_empty())
                .count();
        if next.is_empty() || (ends > MOST_ENDS && levels.len() > 1) {
            break;
        }
        levels.push(next);
    }
    drawing.depth = levels.len() - 1;
    for (depth, level) in levels.iter().enumerate() {
        let widest = level
            .iter()
            .flat_map(|&node| drawing.lines(node, depth))
            .map(|line| text_width(&line))
            .fold(0.0, f64::max);
        drawing
            .lefts
            .push(drawing.lefts[depth] + widest + 10.0 + GAP);
    }
    drawing.node(root, 0);
    let is_cut = levels[drawing.depth]
        .iter()
        .any(|&node| !drawing.below(node).is_empty());
    let title = format!(
        "{title}. Leaves are shaded{}",
        if is_cut {
            "; `model` prints the branches that are cut short"
        } else {
            ""
        }
    );
    Some(drawing.canvas.finish(
        &title,
        drawing.lefts[levels.len()] - GAP + 12.0,
        drawing.bottom + 6.0,
    ))
}

impl<'a> Drawing<'a> {
    fn below(&self, node: &TreeNodeRow) -> Vec<&'a TreeNodeRow> {
        self.children.get(&node.node).cloned().unwrap_or_default()
    }

    fn leaves(&self, node: &TreeNodeRow) -> usize {
        let (mut leaves, mut unvisited) = (0, vec![node]);
        while let Some(node) = unvisited.pop() {
            let below = self.below(node);
            leaves += usize::from(below.is_empty());
            unvisited.extend(below);
        }
        leaves
    }

    fn lines(&self, node: &TreeNodeRow, depth: usize) -> Vec<String> {
        let condition = wrap(node.test.as_deref().unwrap_or("all"), LETTERS);
        let mut lines: Vec<String> = condition
            .lines()
            .take(MOST_LINES)
            .map(|line| shortened(line, LETTERS + 6))
            .collect();
        if condition.lines().count() > MOST_LINES {
            lines[MOST_LINES - 1] += " …";
        }
        let (rows, right) = (node.n, node.n.saturating_sub(node.errors));
        lines.push(match self.below(node).is_empty() {
            true if self.is_regression => format!("→ {} ({rows} rows)", rounded(&node.prediction)),
            true => format!("→ {} ({right} of {rows})", shortened(&node.prediction, 14)),
            false if depth == self.depth => format!("{rows} rows, {} leaves …", self.leaves(node)),
            false => format!("{rows} rows"),
        });
        lines
    }

    /// Draws a subtree, and gives the height of its root's middle.
    fn node(&mut self, node: &TreeNodeRow, depth: usize) -> f64 {
        let lines = self.lines(node, depth);
        let (left, right) = (self.lefts[depth], self.lefts[depth + 1] - GAP);
        let height = LINE_HEIGHT * lines.len() as f64 + 8.0;
        let (top, below) = (self.bottom, self.below(node));
        let drawn = if depth < self.depth {
            below.as_slice()
        } else {
            &[]
        };
        let middles: Vec<f64> = drawn
            .iter()
            .map(|&child| self.node(child, depth + 1))
            .collect();
        let centre = middles
            .first()
            .zip(middles.last())
            .map_or(top, |(first, last)| (first + last) / 2.0);
        let middle = centre.max(top + height / 2.0);
        self.bottom = self.bottom.max(middle + height / 2.0 + 8.0);
        for child in middles {
            self.canvas.line(
                &[
                    (right, middle),
                    (right + GAP / 2.0, middle),
                    (right + GAP / 2.0, child),
                    (right + GAP, child),
                ],
                MUTED,
                1.0,
                "none",
            );
        }
        self.canvas.rectangle(
            left,
            middle - height / 2.0,
            right - left,
            height,
            if below.is_empty() { "#e3eef6" } else { "white" },
            MUTED,
        );
        for (at, line) in lines.iter().enumerate() {
            let colour = if at + 1 == lines.len() && !below.is_empty() {
                MUTED
            } else {
                INK
            };
            self.canvas.text(
                left + 6.0,
                middle - height / 2.0 + 4.0 + LINE_HEIGHT * (at as f64 + 0.5),
                "start",
                colour,
                line,
            );
        }
        middle
    }
}
