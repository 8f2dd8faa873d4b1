//! A stored corpus. It holds no name of its own and no path, so its bytes depend on the content alone.

use std::borrow::Cow;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::mention::{StoredMention, check_mentions};
use super::{Checked, require, stored_as};
use crate::coref::corpus::text::{Node, Sentence};
use crate::coref::format::conllu::MAX_EMPTY_NODES;
use crate::coref::{Corpus, Document, Format, Text};

/// Form, lemma, UPOS, XPOS, FEATS, DEPREL and DEPS.
const FIELDS_OF_A_NODE: usize = 7;

/// Train, dev and test.
#[derive(Serialize, Deserialize)]
struct StoredCorpus<'a>([Vec<StoredDocument<'a>>; 3]);

#[derive(Serialize, Deserialize)]
struct StoredDocument<'a> {
    name: Cow<'a, str>,
    id: Cow<'a, str>,
    genre: Cow<'a, str>,
    format: StoredFormat,
    text: StoredText<'a>,
    mentions: Vec<StoredMention<'a>>,
    source: Cow<'a, str>,
    entity_fields: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
enum StoredFormat {
    Conllu,
    Conll,
    Jsonl,
}

#[derive(Serialize, Deserialize)]
struct StoredText<'a> {
    /// Each node's sentence, word, empty node and head.
    nodes: Vec<[u32; 4]>,
    sentences: Vec<StoredSentence<'a>>,
    /// Every field of every node, end to end, and where each ends.
    fields: Cow<'a, str>,
    ends: Cow<'a, [u32]>,
}

#[derive(Serialize, Deserialize)]
struct StoredSentence<'a> {
    start: usize,
    end: usize,
    id: Cow<'a, str>,
    speaker: Cow<'a, str>,
    addressee: Cow<'a, str>,
    starts_paragraph: bool,
}

stored_as!(Corpus, StoredCorpus);

impl<'a> StoredCorpus<'a> {
    fn of(corpus: &'a Corpus) -> Self {
        Self(
            corpus
                .splits
                .each_ref()
                .map(|split| split.iter().map(StoredDocument::of).collect()),
        )
    }

    fn restored(self) -> Checked<Corpus> {
        let restored =
            |split: Vec<StoredDocument>| split.into_iter().map(StoredDocument::restored).collect();
        let [train, dev, test]: [Checked<Vec<Document>>; 3] = self.0.map(restored);
        let splits = [train?, dev?, test?];
        let documents = || splits.iter().flatten();
        let format = documents().next().ok_or("a corpus has no document")?.format;
        require(
            documents().all(|document| document.format == format),
            "a corpus has two formats",
        )?;
        let mut ids = HashSet::default();
        let are_named =
            documents().all(|document| !document.id.is_empty() && ids.insert(document.id.as_str()));
        require(are_named, "documents lack ids of their own")?;
        Ok(Corpus { splits })
    }
}

impl<'a> StoredDocument<'a> {
    fn of(document: &'a Document) -> Self {
        Self {
            name: Cow::Borrowed(&document.name),
            id: Cow::Borrowed(&document.id),
            genre: Cow::Borrowed(&document.genre),
            format: match document.format {
                Format::Conllu => StoredFormat::Conllu,
                Format::Conll => StoredFormat::Conll,
                Format::Jsonl => StoredFormat::Jsonl,
            },
            text: StoredText::of(&document.text),
            mentions: document.mentions.iter().map(StoredMention::of).collect(),
            source: Cow::Borrowed(&document.source),
            entity_fields: Cow::Borrowed(&document.entity_fields),
        }
    }

    fn restored(self) -> Checked<Document> {
        let document = Document {
            name: self.name.into_owned(),
            id: self.id.into_owned(),
            genre: self.genre.into_owned(),
            format: match self.format {
                StoredFormat::Conllu => Format::Conllu,
                StoredFormat::Conll => Format::Conll,
                StoredFormat::Jsonl => Format::Jsonl,
            },
            text: self.text.restored()?,
            mentions: self
                .mentions
                .into_iter()
                .map(StoredMention::restored)
                .collect::<Checked<_>>()?,
            source: self.source.into_owned(),
            entity_fields: self.entity_fields.into_owned(),
        };
        check_mentions(&document.mentions, &document.text)?;
        Ok(document)
    }
}

impl<'a> StoredText<'a> {
    fn of(text: &'a Text) -> Self {
        let sentence = |sentence: &'a Sentence| StoredSentence {
            start: sentence.nodes.start,
            end: sentence.nodes.end,
            id: Cow::Borrowed(&sentence.id),
            speaker: Cow::Borrowed(&sentence.speaker),
            addressee: Cow::Borrowed(&sentence.addressee),
            starts_paragraph: sentence.starts_paragraph,
        };
        Self {
            nodes: text
                .nodes
                .iter()
                .map(|node| [node.sentence, node.word, node.empty, node.head])
                .collect(),
            sentences: text.sentences.iter().map(sentence).collect(),
            fields: Cow::Borrowed(&text.fields),
            ends: Cow::Borrowed(&text.ends),
        }
    }

    fn restored(self) -> Checked<Text> {
        let are_cut = self.ends.len() == FIELDS_OF_A_NODE * self.nodes.len()
            && self.ends.is_sorted()
            && self
                .ends
                .iter()
                .all(|&end| self.fields.is_char_boundary(end as usize));
        require(are_cut, "a text's fields are not those of its words")?;
        let node = |[sentence, word, empty, head]: [u32; 4]| Node {
            sentence,
            word,
            empty,
            head,
        };
        let sentence = |stored: StoredSentence| Sentence {
            nodes: stored.start..stored.end,
            id: stored.id.into_owned(),
            speaker: stored.speaker.into_owned(),
            addressee: stored.addressee.into_owned(),
            starts_paragraph: stored.starts_paragraph,
        };
        let text = Text {
            vectors: None,
            attributes: Vec::new(),
            nodes: self.nodes.into_iter().map(node).collect(),
            sentences: self.sentences.into_iter().map(sentence).collect(),
            fields: self.fields.into_owned(),
            ends: self.ends.into_owned(),
        };
        check_sentences(&text)?;
        Ok(text)
    }
}

fn check_sentences(text: &Text) -> Checked {
    const UNCOVERED: &str = "a text's sentences do not cover its words";
    let mut covered = 0;
    for (sentence, number) in text.sentences.iter().zip(0..) {
        let nodes = text.nodes.get(sentence.nodes.clone()).ok_or(UNCOVERED)?;
        require(
            sentence.nodes.start == covered && !nodes.is_empty(),
            UNCOVERED,
        )?;
        covered = sentence.nodes.end;
        let mut before = (0, 0);
        for node in nodes {
            let id = (node.word, node.empty);
            require(
                node.sentence == number && Node::may_follow(before, id),
                "a text's words are out of order",
            )?;
            before = id;
        }
        let empty_nodes = nodes.iter().filter(|node| node.empty > 0).count();
        require(
            empty_nodes <= MAX_EMPTY_NODES,
            "a sentence has too many empty nodes",
        )?;
    }
    require(covered == text.nodes.len(), UNCOVERED)
}
