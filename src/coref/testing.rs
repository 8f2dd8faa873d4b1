//! Small documents for the tests.

use std::path::Path;

use super::format::{self, Side};
use super::{Corpus, Document};
use crate::error::Result;

pub fn try_read(content: &str) -> Result<Vec<Document>> {
    Ok(format::parse(Path::new("sample"), content, Side::Response)?.documents)
}

pub fn read(content: &str) -> Vec<Document> {
    let corpus = Corpus::new([try_read(content).unwrap(), Vec::new(), Vec::new()]).unwrap();
    corpus.documents().map(|(_, document)| document.clone()).collect()
}

/// CoNLL-2012, from the last column of each token.
pub fn conll(marks: &[&str]) -> String {
    let tokens: String = marks.iter().enumerate().map(|(at, marks)| format!("d\t0\t{at}\tw{at}\t{marks}\n")).collect();
    format!("#begin document (d); part 000\n{tokens}\n#end document\n")
}

/// CoNLL-U, from lines whose columns have spaces between them.
pub fn conllu(lines: &str) -> String {
    let lines = lines.trim().lines().map(str::trim);
    let lines = lines.map(|line| if line.starts_with('#') { line.to_string() } else { line.replace(' ', "\t") } + "\n");
    format!("# newdoc id = d\n# global.Entity = eid-etype-head-other\n{}\n", lines.collect::<String>())
}

/// Each mention's span and entity.
pub fn chains(document: &Document) -> Vec<(String, u32)> {
    document.mentions.iter().map(|mention| (mention.span.to_string(), mention.entity)).collect()
}
