//! Direct speech, by its quotation marks.

use std::ops::Range;

use crate::coref::features::analysis::{Role, Syntax};

/// Fewer words than this are a title or a term, unless they end in punctuation or say "I" or "you".
const SHORTEST_CLAUSE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Facing {
    Opens,
    Closes,
    Either,
}

/// The nodes of each outermost quotation, with its marks. A text has double marks or single ones, whichever quote more.
pub fn quotations(syntax: &Syntax) -> Vec<Range<usize>> {
    let opens_low = syntax.words.iter().any(|word| word.form == "„");
    let double = |node: usize| match &*syntax.words[node].form {
        "“" if opens_low => Some(Facing::Either),
        "“" | "„" | "``" => Some(Facing::Opens),
        "”" | "''" => Some(Facing::Closes),
        "\"" | "«" | "»" => Some(Facing::Either),
        _ => None,
    };
    // Between a word and another, such a mark is an apostrophe.
    let single = |node: usize| match &*syntax.words[node].form {
        "‘" | "`" => Some(Facing::Opens),
        _ if node > 0 && !is_punctuation(syntax, node - 1) && !is_first(syntax, node) => {
            let is_mark = matches!(&*syntax.words[node].form, "'" | "’");
            (is_mark && is_punctuation(syntax, node + 1)).then_some(Facing::Closes)
        }
        "’" => Some(Facing::Closes),
        "'" => Some(Facing::Either),
        _ => None,
    };
    let [double, single] = [between(syntax, double), between(syntax, single)];
    match single.len() > double.len() {
        true => single,
        false => double,
    }
}

fn is_punctuation(syntax: &Syntax, node: usize) -> bool {
    let word = syntax.words.get(node);
    word.is_none_or(|word| !word.form.contains(char::is_alphanumeric))
}

fn is_first(syntax: &Syntax, node: usize) -> bool {
    syntax.text.sentences()[syntax.words[node].sentence]
        .nodes
        .start
        == node
}

/// A speech of several paragraphs opens each of them, and closes only the last. Any other ends with its paragraph.
fn between(syntax: &Syntax, facing: impl Fn(usize) -> Option<Facing>) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), None);
    for sentence in syntax.text.sentences() {
        let Range { start, end } = sentence.nodes;
        if sentence.starts_paragraph && facing(start).is_none() {
            found.extend(open.take().map(|first| first..start));
        }
        for node in start..end {
            let opens = match facing(node) {
                None => continue,
                Some(Facing::Either) => node + 1 < end && (node == start || open.is_none()),
                Some(known) => known == Facing::Opens,
            };
            match opens {
                true => open = open.or(Some(node)),
                false => found.extend(open.take().map(|first| first..node + 1)),
            }
        }
    }
    found.retain(|nodes| is_speech(syntax, nodes));
    found
}

fn is_speech(syntax: &Syntax, nodes: &Range<usize>) -> bool {
    let inner = nodes.start + 1..nodes.end - 1;
    !inner.is_empty()
        && (inner.len() >= SHORTEST_CLAUSE
            || is_punctuation(syntax, inner.end - 1)
            || syntax.words[inner]
                .iter()
                .any(|word| Role::of(word).is_some()))
}
