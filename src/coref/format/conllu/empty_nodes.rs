//! A document's lines, for a text that has its words and other empty nodes.

use super::is_range;
use crate::coref::Text;

const HEAD: usize = 6;
const DEPREL: usize = 7;
const DEPS: usize = 8;

/// The lines of `source`, with the empty nodes of `text` in place of its own.
///
/// A word's DEPS repeats its HEAD and DEPREL, since UD asks for a whole graph in a file that has any empty node.
pub fn lines_for(source: &str, text: &Text) -> String {
    let (mut lines, mut next) = (String::new(), 0);
    for line in source.lines() {
        let mut columns: Vec<&str> = line.split('\t').collect();
        if line.starts_with('#') || columns.len() <= DEPS {
            lines.extend([line, "\n"]);
            continue;
        }
        let is_token = is_range(columns[0]);
        let empty = columns[0]
            .split_once('.')
            .map(|(_, empty)| empty.parse::<u32>());
        if empty.is_some_and(|empty| empty != Ok(0)) {
            continue;
        }
        // An empty node that precedes a multiword token's first word precedes its line too.
        while text.nodes().get(next).is_some_and(|node| node.empty > 0) {
            lines.push_str(&line_of(text, next));
            next += 1;
        }
        next += usize::from(!is_token);
        let edge = [columns[HEAD], columns[DEPREL]];
        let deps = edge.join(":");
        columns[DEPS] = if edge.contains(&"_") { "_" } else { &deps };
        lines.extend([&columns.join("\t"), "\n"]);
    }
    lines
}

fn line_of(text: &Text, node: usize) -> String {
    let fields = text
        .fields_of(node)
        .map(|field| if field.is_empty() { "_" } else { field });
    let [form, lemma, upos, xpos, feats, _, deps] = fields;
    let (word, empty) = (text.nodes()[node].word, text.nodes()[node].empty);
    format!("{word}.{empty}\t{form}\t{lemma}\t{upos}\t{xpos}\t{feats}\t_\t_\t{deps}\t_\n")
}
