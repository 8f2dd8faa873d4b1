//! A document as running text, spaced as its file tells or else as is usual.

use std::ops::Range;

use super::format::plain::Places;
use super::{Document, Format, Span, Text};

const EMPTY_NODE: &str = "∅";

pub struct Surface {
    pub text: String,
    /// The bytes of each node, in ascending order.
    pub nodes: Vec<Range<usize>>,
}

impl Surface {
    /// A document that marks no paragraphs has a line for each sentence.
    pub fn of(document: &Document) -> Self {
        let text = &document.text;
        let joins = match document.format {
            Format::Conllu => stated_joins(&document.source),
            Format::Jsonl if let Some(surface) = Self::in_json(document) => return surface,
            _ => Vec::new(),
        };
        // A file with no such mark at all does not record its spaces.
        let mut joins = joins.contains(&true).then(|| joins.into_iter());
        let mut later = text.sentences().iter().skip(1);
        let has_paragraphs = later.any(|sentence| sentence.starts_paragraph);
        let (mut written, mut nodes, mut is_joined) = (String::new(), Vec::new(), false);
        for sentence in text.sentences() {
            for node in sentence.nodes.clone() {
                written.push_str(match node == sentence.nodes.start {
                    _ if node == 0 => "",
                    true if !has_paragraphs => "\n",
                    true if sentence.starts_paragraph => "\n\n",
                    _ if is_joined => "",
                    _ => " ",
                });
                let start = written.len();
                if text.is_empty_node(node) {
                    written.push_str(EMPTY_NODE);
                } else {
                    written.push_str(text.form(node));
                    is_joined = match &mut joins {
                        Some(joins) => joins.next().unwrap_or_default(),
                        None => is_usually_joined(text, node),
                    };
                }
                nodes.push(start..written.len());
            }
        }
        Self {
            text: written,
            nodes,
        }
    }

    /// The plain text from which `text` was cut, exactly.
    pub fn of_plain(places: &Places, text: &Text) -> Self {
        let written = String::from_iter(places.letters());
        let starts = written.char_indices().map(|(byte, _)| byte);
        let bytes = Vec::from_iter(starts.chain([written.len()]));
        let place = |node| places.of(&Span::new(node, node));
        let nodes = (0..text.nodes().len()).map(place);
        Self {
            nodes: Vec::from_iter(nodes.map(|place| bytes[place.start]..bytes[place.end])),
            text: written,
        }
    }

    /// The string `text` of a line of JSON, if it has one that holds just the document's words.
    fn in_json(document: &Document) -> Option<Self> {
        let line: serde_json::Value = serde_json::from_str(&document.source).ok()?;
        let (text, mut nodes) = (line.get("text")?.as_str()?, Vec::new());
        let mut rest = text;
        for node in 0..document.text.nodes().len() {
            let form = document.text.form(node);
            rest = rest.trim_start().strip_prefix(form)?;
            let end = text.len() - rest.len();
            nodes.push(end - form.len()..end);
        }
        let text = text.to_string();
        Some(Self { text, nodes })
    }

    /// Some nodes in ascending order, with one space wherever the text has any between them.
    pub fn spelling(&self, nodes: &[usize]) -> String {
        let (mut spelling, mut end) = (String::new(), None);
        for place in nodes.iter().map(|&node| &self.nodes[node]) {
            if end.is_some_and(|end| self.text[end..place.start].contains(char::is_whitespace)) {
                spelling.push(' ');
            }
            spelling.push_str(&self.text[place.clone()]);
            end = Some(place.end);
        }
        spelling
    }
}

/// For each word of CoNLL-U, whether the next follows with no space. A token such as `du` is spelt as its words are.
fn stated_joins(source: &str) -> Vec<bool> {
    let mut joins = Vec::new();
    // What is left to spell of a multiword token, and whether the next token is joined to it.
    let mut token = ("", false);
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        let [id, form, .., misc] = Vec::from_iter(line.split('\t'))[..] else {
            continue;
        };
        let is_joined = misc.split('|').any(|item| item == "SpaceAfter=No");
        if id.contains('-') {
            token = (form, is_joined);
        } else if !id.contains('.') {
            let rest = token.0.strip_prefix(form);
            joins.push(rest.map_or(is_joined, |rest| !rest.is_empty() || token.1));
            token.0 = rest.unwrap_or_default();
        }
    }
    joins
}

fn is_usually_joined(text: &Text, node: usize) -> bool {
    const OPENING: [&str; 9] = ["(", "[", "“", "‘", "-", "l'", "l’", "d'", "d’"];
    const CLOSING: [&str; 11] = [",", ".", ";", ":", "!", "?", ")", "]", "”", "’", "-"];
    const CLITICS: [&str; 7] = ["'s", "'d", "'ll", "'re", "'ve", "'m", "n't"];
    let clings =
        |form: &str| CLOSING.contains(&form) || CLITICS.contains(&&*form.replace('’', "'"));
    OPENING.contains(&text.form(node))
        || node + 1 < text.nodes().len() && clings(text.form(node + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coref::testing::{conllu, plain_document, read};

    #[test]
    fn conllu_gives_its_spaces_and_paragraphs() {
        let document = &read(&conllu(
            "1-2 Ann's _ _ _ _ _ _ _ SpaceAfter=No
             1 Ann _ _ _ _ _ _ _ _
             2 's _ _ _ _ _ _ _ _
             3 ! _ _ _ _ _ _ _ _

             1 AT _ _ _ _ _ _ _ SpaceAfter=No
             2 &T _ _ _ _ _ _ _ _
             2.1 it _ _ _ _ _ _ _ _

             # newpar
             1-2 du _ _ _ _ _ _ _ _
             1 de _ _ _ _ _ _ _ _
             2 le _ _ _ _ _ _ _ _",
        ))[0];
        let surface = Surface::of(document);
        assert_eq!(surface.text, "Ann's! AT&T ∅\n\nde le");
        assert_eq!(surface.spelling(&[3, 4, 6]), "AT&T de");
    }

    #[test]
    fn json_gives_its_own_text_and_bare_words_get_the_usual_spaces() {
        let line = r#"{"text": " Zoë  can't\n\ngo. ", "char_clusters": [[[1, 4]]]}"#;
        let surface = Surface::of(&read(line)[0]);
        assert_eq!(surface.text, " Zoë  can't\n\ngo. ");
        assert_eq!(&surface.text[surface.nodes[0].clone()], "Zoë");
        let bare = plain_document("Ann 's well - made loaf , is n't it ?");
        assert_eq!(Surface::of(&bare).text, "Ann's well-made loaf, isn't it?");
    }
}
