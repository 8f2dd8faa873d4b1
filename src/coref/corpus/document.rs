//! A text with its mentions and entities.

use crate::coref::{Format, Span, Text};
use crate::vectors::{Passage, Vectors};

#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    pub span: Span,
    /// Entities are numbered from 0 in the order in which they first appear in the document.
    pub entity: u32,
    /// The head that the file states, if it does. Only the scorer reads it.
    pub head: Option<u32>,
    /// The entity type that the file states, or nothing. Only the training lexicon reads it.
    pub entity_type: String,
}

impl Mention {
    pub fn new(span: Span, entity: u32) -> Self {
        Self {
            span,
            entity,
            head: None,
            entity_type: String::new(),
        }
    }

    /// The most mentions that reach over one node. A mention reaches over its gaps too.
    pub fn nesting(mentions: &[Self]) -> usize {
        let changes = |Self { span, .. }: &Self| [(span.first(), 1), (span.last() + 1, -1)];
        let mut changes: Vec<(usize, isize)> = mentions.iter().flat_map(changes).collect();
        changes.sort_unstable();
        let (mut depth, mut deepest) = (0, 0);
        for (_, change) in changes {
            depth += change;
            deepest = deepest.max(depth);
        }
        deepest as usize
    }
}

/// A resolver is handed `text` and `spans()`, and never the document, so it cannot see the answers.
#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    /// As in the file: it may be empty, or repeat.
    pub name: String,
    /// The name, made unique in the corpus.
    pub id: String,
    /// Empty if the file gives none.
    pub genre: String,
    pub format: Format,
    pub text: Text,
    /// In the order of their spans. A span that the file repeats is repeated here.
    pub mentions: Vec<Mention>,
    /// The document's lines, from which the writers work.
    pub(in crate::coref) source: String,
    /// CoNLL-U only: the value of the `global.Entity` comment in force.
    pub(in crate::coref) entity_fields: String,
}

impl Document {
    pub(in crate::coref) fn new(format: Format, name: &str) -> Self {
        Self {
            name: name.to_string(),
            id: String::new(),
            genre: genre_in_name(name).unwrap_or_default().to_string(),
            format,
            text: Text::default(),
            mentions: Vec::new(),
            source: String::new(),
            entity_fields: String::new(),
        }
    }

    /// The order of `mentions`, which the order of a file's brackets must not decide.
    pub(in crate::coref) fn sort_mentions(&mut self) {
        self.mentions
            .sort_by(|a, b| (&a.span, a.entity).cmp(&(&b.span, b.entity)));
    }

    /// One mention for each span, in order: that of the entity that appears first.
    pub fn distinct_mentions(&self) -> impl Iterator<Item = &Mention> {
        self.mentions
            .chunk_by(|a, b| a.span == b.span)
            .map(|repeats| &repeats[0])
    }

    /// The gold mentions without their answers.
    pub fn spans(&self) -> Vec<Span> {
        self.distinct_mentions()
            .map(|mention| mention.span.clone())
            .collect()
    }

    /// The same text and spans, with each mention in an entity of its own.
    pub fn without_links(&self) -> Self {
        let alone = |(span, entity)| Mention::new(span, entity);
        Self {
            mentions: self.spans().into_iter().zip(0..).map(alone).collect(),
            ..self.clone()
        }
    }

    pub fn entities(&self) -> usize {
        self.mentions
            .iter()
            .map(|mention| mention.entity as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// Whether any two mentions corefer, so that there is something to score against.
    pub fn has_links(&self) -> bool {
        self.entities() < self.mentions.len()
    }

    pub fn passage(&self) -> Passage<'_> {
        Passage {
            id: &self.id,
            words: self.text.words().map(|node| self.text.form(node)).collect(),
            is_training: false,
        }
    }

    /// The document with a vector for each word, if `vectors` has those of its words.
    pub fn with_vectors(&self, vectors: &Vectors) -> Option<Self> {
        let of_words = vectors.of(&self.passage())?;
        let mut document = self.clone();
        document.text.vectors = Some(of_words);
        Some(document)
    }

    pub fn genre_name(&self) -> &str {
        if self.genre.is_empty() {
            "unknown"
        } else {
            &self.genre
        }
    }

    /// Names a mention in datasets and exports, as in `news_1#4-6`.
    pub fn mention_id(&self, span: &Span) -> String {
        format!("{}#{span}", self.id)
    }
}

/// GUM's names are `GUM_genre_title`; those of OntoNotes begin with a two-letter folder.
fn genre_in_name(name: &str) -> Option<&str> {
    let name = name.trim_start_matches('(');
    match name
        .strip_prefix("GUM_")
        .or_else(|| name.strip_prefix("GENTLE_"))
    {
        Some(rest) => rest.split_once('_').map(|(genre, _)| genre),
        None => name
            .split_once('/')
            .map(|(folder, _)| folder)
            .filter(|folder| ONTONOTES_GENRES.contains(folder)),
    }
}

const ONTONOTES_GENRES: [&str; 7] = ["bc", "bn", "mz", "nw", "pt", "tc", "wb"];
