//! Small documents for the tests.

use std::path::Path;

use super::features::{Choice, FeatureSet, Pairing};
use super::format::{self, Side};
use super::{Corpus, Document, Finding, Link, Linking, Method, Resolver};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::random::Random;

pub fn try_read(content: &str) -> Result<Vec<Document>> {
    Ok(format::parse(Path::new("sample"), content, Side::Response)?.documents)
}

pub fn read(content: &str) -> Vec<Document> {
    let corpus = Corpus::new([try_read(content).unwrap(), Vec::new(), Vec::new()]).unwrap();
    corpus
        .documents()
        .map(|(_, document)| document.clone())
        .collect()
}

/// CoNLL-2012, from the last column of each token.
pub fn conll(marks: &[&str]) -> String {
    let tokens: String = marks
        .iter()
        .enumerate()
        .map(|(at, marks)| format!("d\t0\t{at}\tw{at}\t{marks}\n"))
        .collect();
    format!("#begin document (d); part 000\n{tokens}\n#end document\n")
}

/// CoNLL-U, from lines whose columns have spaces between them.
pub fn conllu(lines: &str) -> String {
    let lines = lines.trim().lines().map(str::trim);
    let lines = lines.map(|line| if line.starts_with('#') { line.to_string() } else { line.replace(' ', "\t") } + "\n");
    format!(
        "# newdoc id = d\n# global.Entity = eid-etype-head-other\n{}\n",
        lines.collect::<String>()
    )
}

/// The text with a few characters dropped or added, or cut short.
pub fn damaged(content: &str, random: &mut Random) -> String {
    const SPLINTERS: [&str; 16] = [
        "(",
        ")",
        "[",
        "/",
        "-",
        "|",
        "\t",
        "\n",
        " ",
        "#",
        "0",
        "9",
        ".",
        "a",
        "é",
        "4294967295",
    ];
    let mut letters: Vec<String> = content.chars().map(String::from).collect();
    for _ in 0..1 + random.below(4) {
        let at = random.below(letters.len());
        match random.below(8) {
            0 => letters.truncate(at + 1),
            1..4 => letters[at].clear(),
            _ => letters[at] += SPLINTERS[random.below(SPLINTERS.len())],
        }
    }
    letters.concat()
}

/// Each mention's span and entity.
pub fn chains(document: &Document) -> Vec<(String, u32)> {
    document
        .mentions
        .iter()
        .map(|mention| (mention.span.to_string(), mention.entity))
        .collect()
}

/// CoNLL-2012 with no syntax, from text such as `0:Mr_Ash saw 1:Elm .`, where a number names a mention's entity.
pub fn plain_document(text: &str) -> Document {
    let mut lines = String::new();
    for item in text.split(' ') {
        let (entity, words) = item.split_once(':').unwrap_or(("", item));
        let words: Vec<&str> = words.split('_').collect();
        for (at, word) in words.iter().enumerate() {
            let marks = match (at == 0, at + 1 == words.len()) {
                _ if entity.is_empty() => "-".to_string(),
                (true, true) => format!("({entity})"),
                (true, false) => format!("({entity}"),
                (false, true) => format!("{entity})"),
                (false, false) => "-".to_string(),
            };
            lines += &format!("0 {word} {marks}\n");
        }
    }
    read(&format!("#begin document\n{lines}#end document\n")).remove(0)
}

pub fn train(documents: &[Document], method: &Method, detect_above: Option<f64>) -> Resolver {
    Resolver::train(
        &documents.iter().collect::<Vec<_>>(),
        method,
        detect_above.map_or(Finding::Marked, |above| Finding::InTrees { above }),
        1,
        &mut Vec::new(),
    )
    .unwrap()
}

pub fn on_pairs(set: FeatureSet, learner: &LearnerSpec, link: Link) -> Method<'_> {
    Method::Pairs {
        pairing: Pairing::latest(set, 50),
        learner,
        choice: Choice::default(),
        linking: Linking { link, above: None },
    }
}

/// The entity of each mention of the response.
pub fn entities(resolver: &Resolver, document: &Document) -> Vec<u32> {
    resolver
        .resolve(document)
        .unwrap()
        .mentions
        .iter()
        .map(|mention| mention.entity)
        .collect()
}

/// The demo's training documents, with vectors that tell each word and the one before it.
pub fn demo_with_vectors() -> Vec<Document> {
    let corpus = crate::coref::corpus::demo::corpus().unwrap();
    let documents = corpus.split(crate::table::Split::Train);
    let vectors = crate::vectors::tests::by_spelling(&Vec::from_iter(
        documents.iter().map(Document::passage),
    ));
    documents
        .iter()
        .map(|document| document.with_vectors(&vectors).unwrap())
        .collect()
}
