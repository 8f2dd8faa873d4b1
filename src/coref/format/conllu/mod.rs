//! Reads CoNLL-U with CorefUD's `Entity=` marks, or with Stanza's `coref_chains=`.

mod empty_nodes;
mod marks;
mod source;
pub(super) mod writer;

use foldhash::HashSet;

pub use empty_nodes::lines_for;
pub use source::{entity_ids, is_from_stanza, misc_columns, multiword_tokens};

use self::marks::{Layout, Marks};
use super::stanza_chains::{self, Chains};
use super::{Fault, Format, Side};
use crate::coref::Document;
use crate::coref::corpus::text::{Node, Sentence};

/// The scorer weighs each zero of a sentence against every other.
pub const MAX_EMPTY_NODES: usize = 1000;

const ENTITY: &str = "Entity=";

/// A comment's key and value; the value is empty if there is none.
pub fn comment(line: &str) -> Option<(&str, &str)> {
    let body = line.strip_prefix('#')?;
    let (key, value) = body.split_once('=').unwrap_or((body, ""));
    Some((key.trim(), value.trim()))
}

pub fn starts_document(key: &str) -> bool {
    key.split_whitespace().next() == Some("newdoc")
}

/// Whether the line is a comment that only CoNLL-U has.
pub fn is_telling_comment(line: &str) -> bool {
    comment(line)
        .is_some_and(|(key, _)| starts_document(key) || ["sent_id", "global.Entity"].contains(&key))
}

/// Whether the ID is that of a multiword token, which is surface text and never part of a mention.
pub fn is_range(id: &str) -> bool {
    id.split_once('-')
        .is_some_and(|(from, to)| from.parse::<u32>().is_ok() && to.parse::<u32>().is_ok())
}

/// The value of an attribute in a MISC column. `name` ends in `=`.
fn attribute<'a>(misc: &'a str, name: &str) -> Option<&'a str> {
    misc.split('|')
        .find_map(|attribute| attribute.strip_prefix(name))
}

/// The attribute's values on all the lines that have it.
fn attribute_values<'a>(content: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let nodes = content.lines().filter(|line| !line.starts_with('#'));
    nodes.filter_map(move |line| attribute(line.trim_ascii_end().rsplit_once('\t')?.1, name))
}

fn has_attribute(content: &str, name: &str) -> bool {
    content.contains(name) && attribute_values(content, name).next().is_some()
}

pub(super) fn read(
    content: &str,
    side: Side,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Document>, Fault> {
    // Stanza leaves the gold marks of its input beside its own.
    let reads_stanza = has_attribute(content, stanza_chains::ATTRIBUTE)
        && (side == Side::Response || !has_attribute(content, ENTITY));
    let mut reader = Reader {
        documents: Vec::new(),
        document: Document::new(Format::Conllu, ""),
        sentence: Sentence::default(),
        empty_nodes: 0,
        layout: None,
        marks: Marks::default(),
        stanza: reads_stanza.then(Chains::default),
        last_node_line: 0,
        earlier_entities: HashSet::default(),
        warnings,
    };
    for (line, number) in content.lines().zip(1..) {
        reader.line(line.trim_ascii(), number)?;
    }
    reader.end_sentence()?;
    reader.end_document();
    Ok(reader.documents)
}

struct Reader<'a> {
    documents: Vec<Document>,
    document: Document,
    sentence: Sentence,
    empty_nodes: usize,
    layout: Option<Layout<'a>>,
    marks: Marks<'a>,
    /// Set if Stanza's chains are read in place of `marks`.
    stanza: Option<Chains>,
    last_node_line: usize,
    earlier_entities: HashSet<&'a str>,
    warnings: &'a mut Vec<Fault>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str, number: usize) -> Result<(), Fault> {
        if line.is_empty() {
            return self.end_sentence();
        }
        match comment(line) {
            Some((key, value)) => self.comment(key, value, number)?,
            None => self.node(line, number)?,
        }
        self.document.source.extend([line, "\n"]);
        Ok(())
    }

    fn comment(&mut self, key: &str, value: &'a str, number: usize) -> Result<(), Fault> {
        // Files that are joined end to end may lack the blank line between them.
        if starts_document(key) || key == "sent_id" {
            self.end_sentence()?;
        }
        // Stanza writes no `newdoc`, but numbers each document's sentences from 0.
        let restarts = self.stanza.is_some() && (key, value) == ("sent_id", "0");
        if restarts && !self.document.text.nodes().is_empty() {
            let source = &mut self.document.source;
            let own_comments = source.split_off(source.rfind("\n\n").map_or(0, |gap| gap + 2));
            self.end_document();
            self.document.source = own_comments;
        }
        match key {
            _ if starts_document(key) => {
                self.end_document();
                let comments_before = std::mem::take(&mut self.document.source);
                self.document = Document {
                    source: comments_before,
                    ..Document::new(Format::Conllu, value)
                };
            }
            "global.Entity" => {
                self.layout = Some(Layout::new(value).map_err(|cause| Fault(number, cause))?)
            }
            "meta::genre" | "genre" => self.document.genre = value.to_string(),
            "sent_id" => self.sentence.id = value.to_string(),
            "speaker" | "speaker_id" => self.sentence.speaker = value.to_string(),
            "addressee" => self.sentence.addressee = value.to_string(),
            "newpar" | "newpar id" => self.sentence.starts_paragraph = true,
            _ => {}
        }
        Ok(())
    }

    fn node(&mut self, line: &'a str, number: usize) -> Result<(), Fault> {
        let mut columns = [""; 10];
        let mut found = 0;
        for column in line.split('\t') {
            columns[found.min(9)] = column;
            found += 1;
        }
        if found != 10 {
            return Err(Fault(
                number,
                format!("CoNLL-U has ten columns with tabs between them, and this has {found}"),
            ));
        }
        let form = columns[1];
        let [id, _, lemma, upos, xpos, feats, head, deprel, deps, misc] =
            columns.map(|column| if column == "_" { "" } else { column });
        let marks = attribute(misc, ENTITY);
        if is_range(id) {
            let misplaced = "a multiword token cannot be part of a mention; mark its words";
            return marks.map_or(Ok(()), |_| Err(Fault(number, misplaced.into())));
        }
        let id = self.next_id(id).map_err(|cause| Fault(number, cause))?;
        self.last_node_line = number;
        if let Some(chains) = &mut self.stanza {
            stanza_chains::entries(attribute(misc, stanza_chains::ATTRIBUTE).unwrap_or_default())
                .and_then(|entries| chains.read(entries, self.document.text.nodes().len()))
                .map_err(|cause| Fault(number, cause))?;
        } else if let Some(marks) = marks {
            let undeclared = "'Entity=' needs a comment before it such as '# global.Entity = eid-etype-head-other'";
            let layout = self
                .layout
                .as_ref()
                .ok_or_else(|| Fault(number, undeclared.into()))?;
            self.marks
                .read(marks, layout, self.document.text.nodes().len(), number)?;
        }
        self.document.text.push(
            id,
            head.parse().unwrap_or(0),
            [form, lemma, upos, xpos, feats, deprel, deps],
        );
        Ok(())
    }

    /// Parses an ID, which must come after that of the node before.
    fn next_id(&mut self, text: &str) -> Result<(u32, u32), String> {
        let (word, empty) = text.split_once('.').unwrap_or((text, "0"));
        let (Ok(word), Ok(empty)) = (word.parse::<u32>(), empty.parse::<u32>()) else {
            return Err(format!("'{text}' is not an ID such as 5, 5.1 or 5-6"));
        };
        let nodes = &self.document.text.nodes()[self.document.text.open_sentence()];
        let before = nodes.last().map_or((0, 0), |node| (node.word, node.empty));
        if !Node::may_follow(before, (word, empty)) {
            let expected = before.0 + 1;
            return Err(format!(
                "word {expected} should be here, not {text}; is a line missing, or a blank line astray?"
            ));
        }
        self.empty_nodes += usize::from(empty > 0);
        if self.empty_nodes > MAX_EMPTY_NODES {
            return Err(format!(
                "the sentence has more than {MAX_EMPTY_NODES} empty nodes, which is the limit"
            ));
        }
        Ok((word, empty))
    }

    fn end_sentence(&mut self) -> Result<(), Fault> {
        if !self.document.text.open_sentence().is_empty() {
            if let Some(chains) = &mut self.stanza {
                let mentions = chains
                    .end_sentence()
                    .map_err(|cause| Fault(self.last_node_line, cause))?;
                self.document.mentions.extend(mentions);
            }
            self.marks
                .end_sentence(&mut self.document.mentions, self.warnings)?;
            self.document
                .text
                .end_sentence(std::mem::take(&mut self.sentence));
            self.document.source.push('\n');
            self.empty_nodes = 0;
        }
        Ok(())
    }

    fn end_document(&mut self) {
        if self.document.text.nodes().is_empty() {
            return;
        }
        self.stanza = self.stanza.take().map(|_| Chains::default());
        let entities = std::mem::take(&mut self.marks).into_entities();
        if let Some(layout) = &self.layout {
            self.document.entity_fields = layout.fields.to_string();
            if layout.ids_span_the_file {
                let shared = entities
                    .into_iter()
                    .filter(|(_, id)| !self.earlier_entities.insert(id))
                    .min();
                self.warnings.extend(shared.map(|(line, id)| {
                    Fault(line, format!("entity {id} is also in an earlier document; each document keeps its own part"))
                }));
            }
        }
        self.documents.push(std::mem::replace(
            &mut self.document,
            Document::new(Format::Conllu, ""),
        ));
    }
}
