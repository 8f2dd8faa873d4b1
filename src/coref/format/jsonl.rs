//! JSON lines in the style of e2e-coref: one document an object, with inclusive token offsets.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Fault, Format, MAX_NESTING, Side, too_deep};
use crate::coref::text::Sentence;
use crate::coref::{Document, Mention, Span};

const PREDICTED: &str = "predicted_clusters";

type Object = Map<String, Value>;

pub fn read(content: &str, side: Side) -> Result<Vec<Document>, Fault> {
    let mut objects = serde_json::Deserializer::from_str(content).into_iter::<Value>();
    let mut documents = Vec::new();
    let (mut counted, mut line) = (0, 1);
    loop {
        let start = content.len() - content[objects.byte_offset()..].trim_start().len();
        line += content[counted..start].matches('\n').count();
        counted = start;
        let Some(object) = objects.next() else {
            return Ok(documents);
        };
        let items =
            match object.map_err(|cause| Fault(line, format!("this is not JSON: {cause}")))? {
                Value::Array(items) => items,
                item => vec![item],
            };
        for item in items {
            let Value::Object(object) = item else {
                return Err(Fault(line, "a document should be an object".into()));
            };
            let document = read_document(object, side).map_err(|cause| Fault(line, cause))?;
            if nesting(&document) > MAX_NESTING {
                return Err(too_deep(line));
            }
            documents.push(document);
        }
    }
}

/// The value of an optional key, which must look like `shape`.
fn get<'a, T: Deserialize<'a>>(
    object: &'a Object,
    key: &str,
    shape: &str,
) -> Result<Option<T>, String> {
    let value = object.get(key).filter(|value| !value.is_null());
    value
        .map(|value| {
            T::deserialize(value).map_err(|cause| format!("'{key}' should be {shape}: {cause}"))
        })
        .transpose()
}

/// The word of each token. Tokens are words, unless a `subtoken_map` says that they are pieces of words.
fn words_of_tokens(object: &Object, tokens: usize) -> Result<Vec<usize>, String> {
    let Some(map) = get::<Vec<usize>>(object, "subtoken_map", "a list of word numbers")? else {
        return Ok((0..tokens).collect());
    };
    let gradual = map
        .windows(2)
        .all(|pair| matches!(pair[1].checked_sub(pair[0]), Some(0 | 1)));
    if map.len() != tokens || !gradual || map.first().is_some_and(|&first| first > 0) {
        return Err(format!(
            "'subtoken_map' should number the words of all {tokens} tokens in order, from 0"
        ));
    }
    Ok(map)
}

/// A token, and what the lists beside `sentences` say of it.
struct Token<'a> {
    form: &'a str,
    sentence: usize,
    speaker: Option<&'a Value>,
    tag: &'a str,
}

fn tokens(object: &Object) -> Result<Vec<Token<'_>>, String> {
    let sentences: Vec<Vec<&str>> =
        get(object, "sentences", "lists of tokens")?.ok_or("the object has no key 'sentences'")?;
    let sentence_map: Vec<usize> =
        get(object, "sentence_map", "a list of sentence numbers")?.unwrap_or_default();
    let mut tokens = Vec::new();
    for (segment, forms) in sentences.into_iter().enumerate() {
        for (at, form) in forms.into_iter().enumerate() {
            let beside = |key: &str| object.get(key)?.get(segment)?.get(at);
            let sentence = sentence_map.get(tokens.len()).copied().unwrap_or(segment);
            let tag = beside("pos").and_then(Value::as_str).unwrap_or_default();
            tokens.push(Token {
                form,
                sentence,
                speaker: beside("speakers"),
                tag,
            });
        }
    }
    Ok(tokens)
}

fn is_padding(form: &str) -> bool {
    ["[CLS]", "[SEP]"].contains(&form)
}

fn read_document(object: Object, side: Side) -> Result<Document, String> {
    let mut document = Document::new(
        Format::Jsonl,
        get(&object, "doc_key", "a string")?.unwrap_or_default(),
    );
    if let Some(genre) = object.get("genre").and_then(Value::as_str) {
        document.genre = genre.to_string();
    }
    let tokens = tokens(&object)?;
    let word_of = words_of_tokens(&object, tokens.len())?;
    let (mut sentence, mut number, mut start) = (Sentence::default(), 0, 0);
    for word in word_of.chunk_by(|a, b| a == b) {
        let pieces = &tokens[start..start + word.len()];
        start += word.len();
        let first = pieces
            .iter()
            .find(|piece| !is_padding(piece.form))
            .unwrap_or(&pieces[0]);
        if first.sentence != std::mem::replace(&mut number, first.sentence) {
            document.text.end_sentence(std::mem::take(&mut sentence));
        }
        let speaker = first.speaker.map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_string)
        });
        sentence.speaker = speaker
            .filter(|speaker| !["-", "_", "null"].contains(&speaker.as_str()))
            .unwrap_or_default();
        let rest = pieces
            .iter()
            .filter(|piece| !is_padding(piece.form))
            .skip(1);
        let form: String = [first.form]
            .into_iter()
            .chain(rest.map(|piece| piece.form.trim_start_matches("##")))
            .collect();
        document.text.push_word(&form, first.tag);
    }
    document.text.end_sentence(sentence);
    let key = if side == Side::Response && object.contains_key(PREDICTED) {
        PREDICTED
    } else {
        "clusters"
    };
    let clusters = get(&object, key, "lists of [start, end]")?.unwrap_or_default();
    document.mentions =
        mentions(clusters, &word_of).map_err(|cause| format!("in '{key}', {cause}"))?;
    document.source = Value::Object(object).to_string() + "\n";
    Ok(document)
}

fn mentions(
    mut clusters: Vec<Vec<(usize, usize)>>,
    word_of: &[usize],
) -> Result<Vec<Mention>, String> {
    clusters.retain(|cluster| !cluster.is_empty());
    // The order in which the entities would appear in CoNLL-2012, whose rules score this format.
    clusters.sort_by_cached_key(|cluster| {
        cluster
            .iter()
            .map(|&(start, end)| (start, start != end))
            .min()
    });
    let spans = clusters
        .iter()
        .zip(0..)
        .flat_map(|(cluster, entity)| cluster.iter().map(move |span| (span, entity)));
    let mentions = spans.map(|(&(start, end), entity)| match word_of.get(end) {
        Some(&last) if start <= end => Ok(Mention::new(Span::new(word_of[start], last), entity)),
        _ => Err(format!(
            "[{start}, {end}] is not a span of the {} tokens; offsets count from 0 and include the end",
            word_of.len()
        )),
    });
    mentions.collect()
}

/// The most mentions that cover one word.
fn nesting(document: &Document) -> usize {
    let mut changes = vec![0isize; document.text.nodes().len() + 1];
    for mention in &document.mentions {
        changes[mention.span.first()] += 1;
        changes[mention.span.last() + 1] -= 1;
    }
    let depths = changes.iter().scan(0, |depth, change| {
        *depth += change;
        Some(*depth as usize)
    });
    depths.max().unwrap_or(0)
}

/// The mentions go to `predicted_clusters`, beside any gold `clusters`.
pub fn write(document: &Document, mentions: &[Mention], out: &mut String) {
    const READ_BEFORE: &str = "the document was read from this object";
    let mut object: Object = serde_json::from_str(&document.source).expect(READ_BEFORE);
    let tokens = tokens(&object).expect(READ_BEFORE);
    let word_of = words_of_tokens(&object, tokens.len()).expect(READ_BEFORE);
    let pieces = |word: usize| {
        word_of.partition_point(|&of| of < word)..word_of.partition_point(|&of| of <= word)
    };
    let is_real = |token: &usize| !is_padding(tokens[*token].form);
    let mut clusters: Vec<Vec<[usize; 2]>> = Vec::new();
    for Mention { span, entity, .. } in mentions {
        let (first, last) = (pieces(span.first()), pieces(span.last()));
        let offsets = [
            first.clone().find(is_real).unwrap_or(first.start),
            last.clone().rfind(is_real).unwrap_or(last.start),
        ];
        clusters.resize(clusters.len().max(*entity as usize + 1), Vec::new());
        clusters[*entity as usize].push(offsets);
    }
    object.insert(PREDICTED.to_string(), serde_json::json!(clusters));
    out.extend([Value::Object(object).to_string().as_str(), "\n"]);
}
