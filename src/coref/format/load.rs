//! From a user's files to checked corpora: an import, a key with its response, or new documents to resolve.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Parsed, ReadOptions, Side};
use crate::coref::corpus::leaks::leaks;
use crate::coref::score::{self, Counts, Heads, Matching, RuleChoices, Rules};
use crate::coref::{Corpus, Document, format};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::table::Split;

/// A corpus, and what the user should know about its files.
pub struct Loaded {
    pub corpus: Corpus,
    pub warnings: Vec<String>,
}

/// The files and folders of a corpus, and how to read them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    pub train: Vec<PathBuf>,
    pub dev: Vec<PathBuf>,
    pub test: Vec<PathBuf>,
    /// The shares of train, dev and test into which all the documents are dealt.
    pub split: Option<[f64; 3]>,
    pub reading: ReadOptions,
}

/// The seed matters only with `split`.
pub fn import(options: &ImportOptions, seed: u64) -> Result<Loaded> {
    let mut splits: [Vec<Document>; 3] = Default::default();
    let mut warnings = Vec::new();
    let mut unread_keys = None;
    for (documents, paths) in splits
        .iter_mut()
        .zip([&options.train, &options.dev, &options.test])
    {
        let parsed = format::read_paths(paths, Side::Key, &options.reading)?;
        unread_keys = unread_keys.or(parsed.unread_keys());
        *documents = parsed.documents;
        warnings.extend(parsed.warnings);
    }
    let mut corpus = Corpus::new(splits)?;
    if let Some(shares) = options.split {
        corpus = corpus.divided(shares, &mut Random::new(seed, "split", 0))?;
    }
    let [train, dev, test] = Split::ALL.map(|split| corpus.split(split).iter().collect::<Vec<_>>());
    warnings.extend(
        leaks(&train, &[dev, test].concat())
            .iter()
            .map(ToString::to_string),
    );
    if corpus
        .documents()
        .all(|(_, document)| document.mentions.is_empty())
    {
        warnings.push(match unread_keys {
            Some(keys) => format!(
                "no document marks a mention; to read those under {keys}, add --clusters-key"
            ),
            None => "no document marks a mention, by Entity=, by its last column or by 'clusters'"
                .into(),
        });
    }
    Ok(Loaded { corpus, warnings })
}

/// The documents of a file or a folder, as the test split of a corpus.
pub fn new_documents(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    as_test_split(format::read_paths(&[path.into()], Side::Key, options)?)
}

fn as_test_split(parsed: Parsed) -> Result<Loaded> {
    Ok(Loaded {
        corpus: Corpus::new([Vec::new(), Vec::new(), parsed.documents])?,
        warnings: parsed.warnings,
    })
}

/// A key and a response, and how to read and score them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoreOptions {
    pub key: PathBuf,
    pub response: PathBuf,
    /// Its `clusters_key` is for the response alone.
    pub reading: ReadOptions,
    pub rules: RuleChoices,
}

/// Two corpora of test documents that can be scored against each other under `rules`.
pub struct KeyAndResponse {
    pub key: Corpus,
    pub response: Corpus,
    pub rules: Rules,
    /// The files of the key, each with how many documents it has.
    pub files: Vec<(PathBuf, usize)>,
    pub warnings: Vec<String>,
}

pub fn key_and_response(options: &ScoreOptions) -> Result<KeyAndResponse> {
    let for_key = ReadOptions {
        clusters_key: None,
        ..options.reading.clone()
    };
    let (key, response) = rayon::join(
        || format::read_paths(std::slice::from_ref(&options.key), Side::Key, &for_key),
        || {
            format::read_paths(
                std::slice::from_ref(&options.response),
                Side::Response,
                &options.reading,
            )
        },
    );
    let (mut key, response) = (key?, response?);
    if let Some(keys) = key
        .unread_keys()
        .filter(|_| has_no_mentions(&key.documents))
    {
        key.warnings.push(format!(
            "the key has what look like chains under {keys}; rename the gold ones 'clusters'"
        ));
    }
    let doubtful_key = response.doubtful_key().map(String::from);
    let (unread_keys, files) = (response.unread_keys(), key.files.clone());
    let (key, response) = (as_test_split(key)?, as_test_split(response)?);
    let sides = [&key, &response].map(|side| side.corpus.split(Split::Test));
    let rules = rules_for(sides, options.rules)?;
    let mut warnings = [key.warnings.as_slice(), &response.warnings].concat();
    warnings.extend(missing_heads(sides, rules));
    let doubt = doubt_of_answer(sides, doubtful_key, unread_keys);
    warnings.extend(doubt.map_err(|cause| Error::in_file(&options.response, cause))?);
    Ok(KeyAndResponse {
        key: key.corpus,
        response: response.corpus,
        rules,
        files,
        warnings,
    })
}

fn has_no_mentions(documents: &[Document]) -> bool {
    documents
        .iter()
        .all(|document| document.mentions.is_empty())
}

/// The key's format sets the defaults, but matching is exact where the two sides have other nodes.
fn rules_for([key, response]: [&[Document]; 2], chosen: RuleChoices) -> Result<Rules> {
    let pairings = score::align(key, response, &mut Vec::new())?;
    let mut default = Rules::of(key[0].format);
    if key[0].format != response[0].format || !pairings.iter().all(score::Pairing::shares_nodes) {
        default.matching = Matching::Exact;
    }
    let rules = chosen.or(default);
    score::check_matching(&pairings, rules)?;
    Ok(rules)
}

/// Head matching then compares the key's heads with the first words of the response's mentions.
fn missing_heads(sides: [&[Document]; 2], rules: Rules) -> Option<String> {
    let [key, response] = sides.map(|side| side.iter().flat_map(|document| &document.mentions));
    let mut key_heads =
        key.filter_map(|mention| Some((mention.head? as usize, mention.span.first())));
    let mut longer = response
        .filter(|mention| mention.span.size() > 1)
        .peekable();
    let is_misled = (rules.matching, rules.heads) == (Matching::Head, Heads::File)
        && key_heads.any(|(head, first)| head != first)
        && longer.peek().is_some()
        && longer.all(|mention| mention.head.is_none());
    is_misled.then(|| "the response states no heads, so first words stand for them; try --heads tree or --match exact".into())
}

/// Guards against scoring the gold chains that a JSON response keeps, in place of an answer under an unknown key.
///
/// The result is a warning where that may have happened, and an error where it has.
fn doubt_of_answer(
    [key, response]: [&[Document]; 2],
    doubtful_key: Option<String>,
    unread_keys: Option<String>,
) -> Result<Option<String>, String> {
    const ADVICE: &str = "name the answer's key with --clusters-key";
    let is_perfect = || {
        let counts =
            score::score_all(key, response, Rules::EXACT, &mut Vec::new()).unwrap_or_default();
        counts.iter().sum::<Counts>().metric("muc_f") == Some(1.0)
    };
    match (doubtful_key, unread_keys) {
        (Some(read), Some(others)) if is_perfect() => Err(format!(
            "its '{read}' are the same as the key's, and it also has chains under {others}; {ADVICE}"
        )),
        (Some(read), Some(others)) => Ok(Some(format!(
            "the response is read from '{read}', and also has chains under {others}; if that is wrong, {ADVICE}"
        ))),
        (Some(read), None) if is_perfect() => Ok(Some(format!(
            "the response's '{read}' are the same as the key's; if they are its gold chains, {ADVICE}"
        ))),
        (None, Some(others)) if has_no_mentions(response) => Ok(Some(format!(
            "the response's chains under {others} are not read; if they are the answer, {ADVICE}"
        ))),
        _ => Ok(None),
    }
}
