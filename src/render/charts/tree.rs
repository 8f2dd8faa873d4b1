//! A decision tree. It grows from left to right so that long conditions have room, and is an outline where that is too wide.

use std::collections::BTreeMap;

use super::fonts::{fitted, text_width, widest, wrapped};
use super::picture::{Drawing, Picture};
use super::svg::{Canvas, INK, LINE_HEIGHT, MARGIN, MUTED, shortened};
use crate::render::format::rounded;
use crate::store::tables::TreeNodeRow;

const MOST_LEVELS: usize = 6;
const MOST_ENDS: usize = 28;
/// The widths at which conditions are wrapped: the first with which the tree fits.
const CONDITION_WIDTHS: [f64; 4] = [160.0, 125.0, 110.0, 95.0];
const MOST_LINES: usize = 3;
/// A feature's name takes at most so many of them, which leaves room for what is asked of it.
const LINES_OF_A_NAME: f64 = 1.6;
const OPERATORS: [&str; 9] = [
    " not in {",
    " in {",
    " < ",
    " ≥ ",
    " ≤ ",
    " > ",
    " != ",
    " = ",
    " is ",
];
const GAP: f64 = 14.0;
const PADDING: f64 = 4.0;
const INDENT: f64 = 12.0;
const LEAF: &str = "#e3eef6";

/// A node as it is drawn.
#[derive(Default)]
struct Node {
    condition: String,
    summary: String,
    is_leaf: bool,
    children: Vec<Node>,
}

struct StoredTree<'a> {
    children: BTreeMap<usize, Vec<&'a TreeNodeRow>>,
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
    let stored = StoredTree {
        children,
        is_regression,
    };
    let cut_at = |depth| stored.cut(root, depth);
    let deeper = (2..MOST_LEVELS).map(cut_at);
    let tree = deeper.take_while(|tree| tree.ends() <= MOST_ENDS).last();
    let tree = tree.unwrap_or_else(|| cut_at(1));
    let title = match tree.is_whole() {
        true => format!("{title}. Leaves are shaded"),
        false => {
            format!("{title}. Leaves are shaded, and … marks a branch that is cut short")
        }
    };
    Some(Picture::new(&title, move |room| {
        let room = room.unwrap_or(f64::MAX);
        let mut boxed = CONDITION_WIDTHS
            .iter()
            .map(|&width| Boxes::of(&tree, width));
        let fitting = boxed.find(|drawing| drawing.width <= room);
        fitting.unwrap_or_else(|| outline(&tree, room))
    }))
}

/// With a threshold of seven significant digits at most, and so without the noise of floats.
fn condition(test: &str) -> String {
    let short = [(" < ", "<"), (" >= ", "≥"), (" <= ", "≤"), (" > ", ">")]
        .into_iter()
        .find_map(|(operator, sign)| {
            let (feature, threshold) = test.rsplit_once(operator)?;
            let short: f64 = format!("{:.6e}", threshold.parse::<f64>().ok()?)
                .parse()
                .ok()?;
            let threshold = match threshold.contains('.') {
                true => crate::table::Cell::Number(short).to_string(),
                false => threshold.to_string(),
            };
            Some(format!("{feature} {sign} {}", threshold.replace('-', "−")))
        });
    short.unwrap_or_else(|| test.to_string())
}

impl<'a> StoredTree<'a> {
    fn below(&self, node: &TreeNodeRow) -> &[&'a TreeNodeRow] {
        self.children.get(&node.node).map_or(&[], Vec::as_slice)
    }

    fn leaves(&self, node: &'a TreeNodeRow) -> usize {
        let (mut leaves, mut unvisited) = (0, vec![node]);
        while let Some(node) = unvisited.pop() {
            leaves += usize::from(self.below(node).is_empty());
            unvisited.extend(self.below(node));
        }
        leaves
    }

    /// A node at this depth stands for its whole subtree.
    fn cut(&self, node: &'a TreeNodeRow, depth: usize) -> Node {
        let below = self.below(node);
        let (rows, right) = (node.n, node.n.saturating_sub(node.errors));
        let summary = match below.is_empty() {
            true if self.is_regression => format!("→ {} ({rows} rows)", rounded(&node.prediction)),
            true => format!("→ {} ({right} of {rows})", shortened(&node.prediction, 14)),
            false if depth == 0 => format!("{rows} rows, {} leaves …", self.leaves(node)),
            false => format!("{rows} rows"),
        };
        let drawn = below.iter().take(if depth == 0 { 0 } else { MOST_ENDS });
        let mut children = Vec::from_iter(drawn.map(|child| self.cut(child, depth - 1)));
        if depth > 0 && below.len() > MOST_ENDS {
            children.push(Node {
                summary: format!("{} more …", below.len() - MOST_ENDS),
                ..Node::default()
            });
        }
        Node {
            condition: condition(node.test.as_deref().unwrap_or("all")),
            summary,
            is_leaf: below.is_empty(),
            children,
        }
    }
}

impl Node {
    fn ends(&self) -> usize {
        self.children.iter().map(Self::ends).sum::<usize>().max(1)
    }

    fn is_whole(&self) -> bool {
        self.is_leaf || !self.children.is_empty() && self.children.iter().all(Self::is_whole)
    }

    /// Each with its colour.
    fn lines(&self, room: f64) -> Vec<(String, &'static str)> {
        let summary = wrapped(&self.summary, room, MOST_LINES, text_width).into_iter();
        let summary = summary.map(|line| (line, self.summary_colour()));
        let condition = self.condition_lines(room).into_iter();
        condition.map(|line| (line, INK)).chain(summary).collect()
    }

    fn condition_lines(&self, room: f64) -> Vec<String> {
        let lines = |text: &str, most| wrapped(text, room, most, text_width);
        let whole = lines(&self.condition, MOST_LINES + 1);
        if whole.len() <= MOST_LINES {
            return whole;
        }
        let end = OPERATORS
            .iter()
            .find_map(|operator| self.condition.rfind(operator));
        let (name, test) = self.condition.split_at(end.unwrap_or(self.condition.len()));
        lines(&(fitted(name, LINES_OF_A_NAME * room) + test), MOST_LINES)
    }

    fn summary_colour(&self) -> &'static str {
        if self.is_leaf { INK } else { MUTED }
    }
}

struct Boxes {
    condition_width: f64,
    /// The left edge of each depth, and of one more.
    lefts: Vec<f64>,
    canvas: Canvas,
    bottom: f64,
}

impl Boxes {
    fn of(tree: &Node, condition_width: f64) -> Drawing {
        let (mut lefts, mut right, mut level) = (vec![MARGIN], MARGIN, vec![tree]);
        while !level.is_empty() {
            let lines = level.iter().flat_map(|node| node.lines(condition_width));
            right += widest(lines.map(|(line, _)| line)) + 2.0 * PADDING + GAP;
            lefts.push(right);
            level = level.iter().flat_map(|node| &node.children).collect();
        }
        let mut boxes = Self {
            condition_width,
            lefts,
            canvas: Canvas::default(),
            bottom: 0.0,
        };
        boxes.subtree(tree, 0);
        Drawing {
            canvas: boxes.canvas,
            width: right - GAP + MARGIN,
            height: boxes.bottom + 2.0,
        }
    }

    /// Gives the height of its root's middle.
    fn subtree(&mut self, node: &Node, depth: usize) -> f64 {
        let lines = node.lines(self.condition_width);
        let (left, right) = (self.lefts[depth], self.lefts[depth + 1] - GAP);
        let (top, height) = (self.bottom, LINE_HEIGHT * lines.len() as f64 + PADDING);
        let middles = Vec::from_iter(
            node.children
                .iter()
                .map(|child| self.subtree(child, depth + 1)),
        );
        let ends = middles.first().zip(middles.last());
        let centre = ends.map_or(top, |(first, last)| (first + last) / 2.0);
        let middle = centre.max(top + height / 2.0);
        self.bottom = self.bottom.max(middle + height / 2.0 + 5.0);
        for child in middles {
            let bend = right + GAP / 2.0;
            let edge = [
                (right, middle),
                (bend, middle),
                (bend, child),
                (right + GAP, child),
            ];
            self.canvas.line(&edge, MUTED, 1.0, "none");
        }
        let (top, fill) = (
            middle - height / 2.0,
            if node.is_leaf { LEAF } else { "white" },
        );
        self.canvas
            .rectangle(left, top, right - left, height, fill, MUTED);
        for (at, (line, colour)) in lines.iter().enumerate() {
            let y = top + PADDING / 2.0 + LINE_HEIGHT * (at as f64 + 0.5);
            self.canvas.text(left + PADDING, y, "start", colour, line);
        }
        middle
    }
}

fn outline(tree: &Node, width: f64) -> Drawing {
    let mut canvas = Canvas::default();
    let height = outline_subtree(&mut canvas, tree, (MARGIN, 0.0), width - MARGIN) + 6.0;
    Drawing {
        canvas,
        width,
        height,
    }
}

/// A condition on the left and its summary on the right, with the children indented below. Gives the height at which it ends.
fn outline_subtree(canvas: &mut Canvas, node: &Node, (left, top): (f64, f64), right: f64) -> f64 {
    let room = right - left - 2.0 * PADDING;
    let mut lines = node.condition_lines(room);
    let taken = text_width(&node.summary) + GAP;
    if lines
        .last()
        .is_none_or(|last| text_width(last) + taken > room)
    {
        lines.push(String::new());
    }
    let mut bottom = top + LINE_HEIGHT * lines.len() as f64 + 2.0;
    if node.is_leaf {
        canvas.rectangle(left, top, right - left, bottom - top - 1.5, LEAF, "none");
    }
    let middle = |line: usize| top + LINE_HEIGHT * (line as f64 + 0.5);
    for (at, line) in lines.iter().enumerate() {
        canvas.text(left + PADDING, middle(at), "start", INK, line);
    }
    let last = middle(lines.len() - 1);
    canvas.text(
        right - PADDING,
        last,
        "end",
        node.summary_colour(),
        &node.summary,
    );
    let (stem, start) = (left + INDENT / 2.0, bottom - 2.0);
    for child in &node.children {
        let y = bottom + LINE_HEIGHT / 2.0;
        canvas.line(
            &[(stem, start), (stem, y), (left + INDENT, y)],
            MUTED,
            1.0,
            "none",
        );
        bottom = outline_subtree(canvas, child, (left + INDENT, bottom), right);
    }
    bottom
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_its_middle_and_never_the_sign() {
        let name = "a very long column name that says how satisfied the customer was in 2023";
        let node = Node {
            condition: condition(&format!("{name} >= -0.411")),
            ..Node::default()
        };
        for room in CONDITION_WIDTHS {
            let shown = node.condition_lines(room).join(" ");
            assert!(shown.ends_with("2023 ≥ −0.411"), "{shown}");
        }
    }

    #[test]
    fn a_threshold_loses_the_noise_of_floats_and_nothing_else_changes() {
        assert_eq!(condition("vflt >= 380.33000000000004"), "vflt ≥ 380.33");
        assert_eq!(condition("id < 123456789"), "id < 123456789");
        assert_eq!(condition("day < 2020-01-05"), "day < 2020-01-05");
    }
}
