//! What the span finder knows besides the vectors. Each cue picks a row of weights, by its hash.

use std::ops::Range;

use crate::coref::features::analysis::{Symbol, Syntax};

/// The rows that the cues of words share, and those of spans.
pub const ROWS: usize = 2048;

pub type Cues = [Option<u16>; 4];

fn row(name: &str, symbol: Symbol) -> Option<u16> {
    Some((symbol.and_text(name).0 % ROWS as u64) as u16)
}

fn numbers(values: &[usize]) -> Symbol {
    Symbol::sequence(values.iter().map(|&value| Symbol(value as u64))).unwrap_or_default()
}

/// With one for each of the user's attributes.
pub fn of_word(syntax: &Syntax, node: usize, reads_trees: bool) -> Vec<Option<u16>> {
    let attributes = syntax.text.attributes.iter();
    let own = attributes.map(|attribute| row(&attribute.name, attribute.of_word(node)?.symbol()));
    of_form_and_tree(syntax, node, reads_trees)
        .into_iter()
        .chain(own)
        .collect()
}

fn of_form_and_tree(syntax: &Syntax, node: usize, reads_trees: bool) -> Cues {
    let (text, word) = (syntax.text, &syntax.words[node]);
    let sentence = &text.sentences()[word.sentence].nodes;
    let looks = [
        text.is_empty_node(node),
        text.form(node).starts_with(char::is_uppercase),
        node == sentence.start,
        node + 1 == sentence.end,
    ];
    let looks = row("looks", numbers(&looks.map(usize::from)));
    if !reads_trees {
        return [looks, None, None, None];
    }
    let parent_follows = usize::from(word.parent > Some(node));
    [
        looks,
        row("tags", Symbol::of(word.upos).and_text(word.xpos)),
        row("relation", numbers(&[parent_follows]).and_text(word.deprel)),
        row(
            "parent",
            Symbol::of(word.relation)
                .and_text(syntax.parent(node).map_or("", |parent| parent.upos)),
        ),
    ]
}

pub fn of_span(syntax: &Syntax, nodes: Range<usize>, reads_trees: bool) -> Cues {
    let width = row("width", numbers(&[nodes.len()]));
    if !reads_trees {
        return [width, None, None, None];
    }
    let words = || nodes.clone().map(|node| (node, &syntax.words[node]));
    let hangs_outside =
        |parent: Option<usize>| parent.is_none_or(|parent| !nodes.contains(&parent));
    let mut tops = words().filter(|(_, word)| word.upos != "PUNCT" && hangs_outside(word.parent));
    let Some((top, head)) = tops.next() else {
        return [width, row("punctuation", Symbol::default()), None, None];
    };
    if let Some((_, second)) = tops.next() {
        let pieces = numbers(&[usize::from(tops.next().is_some())]);
        return [
            width,
            row("pieces", pieces.and_text(second.relation)),
            None,
            None,
        ];
    }
    let is_left_out =
        |&child: &usize| !nodes.contains(&child) && syntax.words[child].upos != "PUNCT";
    let outermost = |children: &[usize]| {
        [children.first(), children.last()]
            .into_iter()
            .flatten()
            .any(is_left_out)
    };
    let is_torn = words().any(|(node, word)| node != top && outermost(&word.children));
    let whole = numbers(&[usize::from(is_torn)]);

    // The head's nearest children on either side of the span show where it was cut from its subtree.
    let [before, after] =
        [nodes.start, nodes.end].map(|edge| head.children.partition_point(|&child| child < edge));
    let relation = |at: Option<usize>| {
        at.and_then(|at| head.children.get(at))
            .map_or("", |&child| syntax.words[child].deprel)
    };
    let is_last_child = usize::from(after + 1 >= head.children.len());
    [
        row("head", whole.and_text(head.upos).and_text(head.relation)),
        row(
            "cut before",
            whole.and_text(relation(before.checked_sub(1))),
        ),
        row(
            "cut after",
            whole
                .and_text(relation(Some(after)))
                .and(numbers(&[is_last_child])),
        ),
        row(
            "last child",
            whole.and_text(relation(
                after.checked_sub(1).filter(|&last| last >= before),
            )),
        ),
    ]
}
