//! Reads the words, sentences, speakers and tags of a JSON document.

use serde_json::Value;

use super::layout::Layout;
use super::offsets::{Clusters, Offsets};
use super::{Object, get, raw_text};
use crate::coref::Text;
use crate::coref::corpus::text::Sentence;

/// A token, and what the lists beside the tokens say of it.
#[derive(Clone, Copy)]
struct Token<'a> {
    form: &'a str,
    sentence: usize,
    speaker: Option<&'a Value>,
    tag: &'a str,
}

/// Raw text is cut into words at the ends of the spans of `clusters` too.
pub fn read(
    object: &Object,
    layout: Layout,
    clusters: &Clusters,
) -> Result<(Text, Offsets), String> {
    let whole_words = |tokens: &[Token]| text_of(tokens.iter().map(std::slice::from_ref));
    match layout {
        Layout::Sentences => of_subwords(object),
        Layout::Preco => {
            let mut tokens = in_sentences(object, "sentences")?;
            // A paragraph break holds no word, but counts as a sentence.
            let by_sentence = tokens.chunk_by(|a, b| a.sentence == b.sentence);
            let is_break =
                |sentence: &&[Token]| sentence.len() == 1 && sentence[0].form.trim().is_empty();
            tokens = by_sentence
                .filter(|sentence| !is_break(sentence))
                .flatten()
                .copied()
                .collect();
            let start = |sentence: usize| tokens.partition_point(|token| token.sentence < sentence);
            let count = object["sentences"].as_array().map_or(0, Vec::len);
            let sentences = (0..count).map(|at| start(at)..start(at + 1)).collect();
            Ok((whole_words(&tokens), Offsets::InSentences(sentences)))
        }
        Layout::Tokens => {
            let tokens = match object["tokens"].get(0) {
                Some(Value::Array(_)) => in_sentences(object, "tokens")?,
                _ => in_one_list(object, "tokens")?,
            };
            Ok((whole_words(&tokens), Offsets::of_words(tokens.len())))
        }
        Layout::WordLevel | Layout::SplitText => {
            let key = if layout == Layout::WordLevel {
                "cased_words"
            } else {
                "text"
            };
            let tokens = in_one_list(object, key)?;
            Ok((whole_words(&tokens), Offsets::Words(tokens.len())))
        }
        Layout::RawText => {
            let raw = object["text"].as_str().unwrap_or_default();
            let text = raw_text::cut(raw, clusters.iter().flatten().flatten().copied());
            let offsets = raw_text::offsets(raw, &text);
            Ok((text, offsets))
        }
    }
}

/// How spans count in an object from which `text` was read. `None` if it was not.
pub fn offsets_of(object: &Object, layout: Layout, text: &Text) -> Option<Offsets> {
    if layout == Layout::RawText {
        return Some(raw_text::offsets(object["text"].as_str()?, text));
    }
    let (again, offsets) = read(object, layout, &Clusters::new()).ok()?;
    (again.nodes().len() == text.nodes().len()).then_some(offsets)
}

fn in_sentences<'a>(object: &'a Object, key: &str) -> Result<Vec<Token<'a>>, String> {
    let sentences: Vec<Vec<&str>> = get(object, key, "lists of tokens")?.unwrap_or_default();
    let sentence_map: Vec<usize> =
        get(object, "sentence_map", "a list of sentence numbers")?.unwrap_or_default();
    let (tags, speakers) = (object.get("pos"), object.get("speakers"));
    let mut tokens = Vec::new();
    for (segment, forms) in sentences.into_iter().enumerate() {
        for (at, form) in forms.into_iter().enumerate() {
            let item = |lists: Option<&'a Value>| lists?.get(segment)?.get(at);
            tokens.push(Token {
                form,
                sentence: sentence_map.get(tokens.len()).copied().unwrap_or(segment),
                speaker: item(speakers),
                tag: item(tags).and_then(Value::as_str).unwrap_or_default(),
            });
        }
    }
    Ok(tokens)
}

/// Without `sent_id`, sentences end at their punctuation.
fn in_one_list<'a>(object: &'a Object, key: &str) -> Result<Vec<Token<'a>>, String> {
    let forms: Vec<&str> = get(object, key, "a list of words")?.unwrap_or_default();
    let (numbers, tags) = (object.get("sent_id"), object.get("pos"));
    let speakers = object.get("speaker").or(object.get("speakers"));
    let mut ended = 0;
    let mut tokens = Vec::new();
    for (at, form) in forms.into_iter().enumerate() {
        let item = |list: Option<&'a Value>| list?.get(at).filter(|item| !item.is_array());
        let number = item(numbers).and_then(Value::as_u64);
        tokens.push(Token {
            form,
            sentence: number.map_or(ended, |number| number as usize),
            speaker: item(speakers),
            tag: item(tags).and_then(Value::as_str).unwrap_or_default(),
        });
        ended += usize::from(Text::ends_sentence(form));
    }
    Ok(tokens)
}

/// Tokens are words, unless a `subtoken_map` says that they are pieces of words.
fn of_subwords(object: &Object) -> Result<(Text, Offsets), String> {
    let tokens = in_sentences(object, "sentences")?;
    let word_of: Vec<usize> = get(object, "subtoken_map", "a list of word numbers")?
        .unwrap_or_else(|| (0..tokens.len()).collect());
    let is_gradual = word_of
        .windows(2)
        .all(|pair| matches!(pair[1].checked_sub(pair[0]), Some(0 | 1)));
    if word_of.len() != tokens.len()
        || !is_gradual
        || word_of.first().is_some_and(|&first| first > 0)
    {
        return Err(format!(
            "'subtoken_map' should number the words of all {} tokens in order, from 0",
            tokens.len()
        ));
    }
    let mut rest = tokens.as_slice();
    let words = word_of
        .chunk_by(|a, b| a == b)
        .filter_map(|word| rest.split_off(..word.len()));
    let text = text_of(words);
    let is_padding = tokens.iter().map(Token::is_padding).collect();
    Ok((
        text,
        Offsets::Tokens {
            word_of,
            is_padding,
        },
    ))
}

impl Token<'_> {
    fn is_padding(&self) -> bool {
        ["[CLS]", "[SEP]"].contains(&self.form)
    }

    fn speaker_name(&self) -> String {
        let name = match self.speaker {
            Some(Value::String(name)) => name.clone(),
            Some(other) => other.to_string(),
            None => String::new(),
        };
        if ["-", "_", "null"].contains(&name.as_str()) {
            String::new()
        } else {
            name
        }
    }
}

/// Each word is one or more tokens.
fn text_of<'a>(words: impl Iterator<Item = &'a [Token<'a>]>) -> Text {
    let mut text = Text::default();
    let (mut sentence, mut number) = (Sentence::default(), 0);
    for pieces in words {
        let mut real = pieces.iter().filter(|piece| !piece.is_padding());
        let first = real.next().unwrap_or(&pieces[0]);
        if first.sentence != std::mem::replace(&mut number, first.sentence) {
            text.end_sentence(std::mem::take(&mut sentence));
        }
        sentence.speaker = first.speaker_name();
        let mut form = first.form.to_string();
        form.extend(real.map(|piece| piece.form.trim_start_matches("##")));
        text.push_word(&form, first.tag);
    }
    text.end_sentence(sentence);
    text
}
