//! Takes the empty nodes out of a document, and puts predicted ones in.

use super::Zero;
use crate::coref::corpus::text::Field;
use crate::coref::features::analysis::Syntax;
use crate::coref::format::conllu::{MAX_EMPTY_NODES, lines_for};
use crate::coref::format::make_writable;
use crate::coref::{Document, Mention, Span, Text};
use crate::error::{Error, Result};

/// The document as a parser gives it, with no empty node and no DEPS. Its mentions that are not zeros stay.
pub fn without_zeros(document: &Document) -> Document {
    let (old, mut text) = (&document.text, document.text.emptied());
    for sentence in old.sentences() {
        for node in sentence
            .nodes
            .clone()
            .filter(|&node| !old.is_empty_node(node))
        {
            let (token, mut fields) = (old.nodes()[node], old.fields_of(node));
            fields[Field::Deps as usize] = "";
            text.push((token.word, 0), token.head, fields);
        }
        text.end_sentence(sentence.clone());
    }
    let (syntax, words) = (Syntax::new(old), Vec::from_iter(old.words()));
    let words_before = |node: usize| words.partition_point(|&word| word < node);
    let is_overt = |mention: &&Mention| !old.is_empty_node(syntax.head(&mention.span));
    let moved = |mention: &Mention| {
        let runs = mention
            .span
            .runs()
            .map(|(first, last)| words_before(first)..words_before(last + 1));
        let head = mention
            .head
            .and_then(|head| words.binary_search(&(head as usize)).ok());
        Mention {
            span: Span::union(
                runs.filter(|run| !run.is_empty())
                    .map(|run| (run.start, run.end - 1)),
            ),
            head: head.map(|head| head as u32),
            ..mention.clone()
        }
    };
    let mentions = document
        .mentions
        .iter()
        .filter(is_overt)
        .map(moved)
        .collect();
    rebuilt(document, text, mentions)
}

/// A document that has been through [`without_zeros`], with these zeros. Each is a mention, in an entity of its own.
pub fn with_zeros(document: &Document, zeros: &[Zero]) -> Document {
    with_zeros_in(document, zeros, &vec![None; zeros.len()])
}

/// The same, but a zero that is given an entity is in that one.
pub(super) fn with_zeros_in(
    document: &Document,
    zeros: &[Zero],
    entities: &[Option<u32>],
) -> Document {
    let (old, mut text) = (&document.text, document.text.emptied());
    // A document that states no head gets none, since a response states heads only where its key does.
    let states_heads = document.mentions.is_empty()
        || document
            .mentions
            .iter()
            .any(|mention| mention.head.is_some());
    let mut waiting = zeros.iter().zip(entities).peekable();
    let (mut mentions, mut places) = (Vec::new(), Vec::new());
    for sentence in old.sentences() {
        for word in sentence.nodes.clone() {
            let token = old.nodes()[word];
            while let Some((Zero { relation, look, .. }, entity)) =
                waiting.next_if(|(zero, _)| zero.parent == word)
            {
                let (node, deps) = (text.nodes().len(), format!("{}:{relation}", token.word));
                text.push_empty_node([
                    &look.form,
                    &look.lemma,
                    &look.upos,
                    "",
                    &look.feats,
                    "",
                    &deps,
                ]);
                let alone = u32::MAX - node as u32;
                mentions.push(Mention {
                    head: states_heads.then_some(node as u32),
                    ..Mention::new(Span::new(node, node), entity.unwrap_or(alone))
                });
            }
            places.push(text.nodes().len());
            text.push((token.word, 0), token.head, old.fields_of(word));
        }
        text.end_sentence(sentence.clone());
    }
    mentions.extend(document.mentions.iter().map(|mention| {
        Mention {
            span: Span::union(
                mention
                    .span
                    .runs()
                    .map(|(first, last)| (places[first], places[last])),
            ),
            head: mention.head.map(|head| places[head as usize] as u32),
            ..mention.clone()
        }
    }));
    let mut whole = rebuilt(document, text, mentions);
    make_writable(&mut whole.mentions);
    whole
}

fn rebuilt(document: &Document, text: Text, mentions: Vec<Mention>) -> Document {
    let mut rebuilt = Document {
        name: document.name.clone(),
        id: document.id.clone(),
        genre: document.genre.clone(),
        format: document.format,
        source: lines_for(&document.source, &text),
        entity_fields: document.entity_fields.clone(),
        text,
        mentions,
    };
    rebuilt.sort_mentions();
    rebuilt
}

/// Refuses stored zeros that were not predicted for this text, which their own bytes cannot show.
pub fn check_zeros(text: &Text, zeros: &[Zero]) -> Result<()> {
    let sentence = |zero: &Zero| text.nodes().get(zero.parent).map(|node| node.sentence);
    let mut sentences = zeros.chunk_by(|a, b| sentence(a) == sentence(b));
    let fit = zeros.is_sorted_by_key(|zero| zero.parent)
        && sentences.all(|zeros| sentence(&zeros[0]).is_some() && zeros.len() <= MAX_EMPTY_NODES);
    let damaged = || Error::damaged("the stored zeros do not fit their documents; run `doctor`");
    fit.then_some(()).ok_or_else(damaged)
}
