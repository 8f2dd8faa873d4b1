//! Cuts a text that comes as one string into words and sentences. Places in it count code points.

use foldhash::HashSet;

use super::offsets::{Clusters, Offsets};
use super::{Object, get};
use crate::coref::Text;
use crate::coref::corpus::text::Sentence;

fn is_punctuation(letter: char) -> bool {
    letter.is_ascii_punctuation()
        || "¡«·»¿".contains(letter)
        || matches!(letter, '\u{2010}'..='\u{2027}' | '\u{3001}'..='\u{3003}' | '\u{3008}'..='\u{3011}')
        || "！（），：；？".contains(letter)
}

/// Words end at white space, at punctuation and at `cuts`. Sentences end at their punctuation and at blank lines.
pub fn cut(raw: &str, cuts: impl Iterator<Item = usize>) -> Text {
    let cuts: HashSet<usize> = cuts.collect();
    let mut text = Text::default();
    let mut word = String::new();
    let (mut line_ends, mut follows_stop) = (0, false);
    for (at, letter) in raw.chars().chain([' ']).enumerate() {
        let parts_words = letter.is_whitespace() || is_punctuation(letter) || cuts.contains(&at);
        if !word.is_empty() && (parts_words || word.starts_with(is_punctuation)) {
            text.push_word(&word, "");
            // A closing quotation mark may stand between a stop and the space after it.
            follows_stop =
                Text::ends_sentence(&word) || follows_stop && word.starts_with(is_punctuation);
            word.clear();
        }
        if !letter.is_whitespace() {
            word.push(letter);
            line_ends = 0;
            continue;
        }
        line_ends += usize::from(letter == '\n');
        if std::mem::take(&mut follows_stop) || line_ends > 1 {
            text.end_sentence(Sentence::default());
        }
    }
    text.end_sentence(Sentence::default());
    text
}

/// Where each word of `text` lies in the string from which it was cut.
pub fn offsets(raw: &str, text: &Text) -> Offsets {
    let length = raw.chars().count();
    let mut places = raw
        .chars()
        .zip(0..)
        .filter(|(letter, _)| !letter.is_whitespace())
        .map(|(_, at)| at);
    let mut place = |node: usize| {
        let letters = text.form(node).chars().count();
        let start = places.by_ref().take(letters).min().unwrap_or(length);
        start..start + letters
    };
    let words = (0..text.nodes().len()).map(&mut place).collect();
    Offsets::Characters { words, length }
}

/// Holds the spans to fastcoref's copy of their words, which shows a text that was changed after they were counted.
pub fn check_strings(object: &Object, clusters: &Clusters) -> Result<(), String> {
    const KEY: &str = "clusters_strings";
    let (Ok(Some(strings)), Some(raw)) = (
        get::<Vec<Vec<&str>>>(object, KEY, "strings"),
        object["text"].as_str(),
    ) else {
        return Ok(());
    };
    // Strings of another shape are those of other chains.
    if !strings
        .iter()
        .map(Vec::len)
        .eq(clusters.iter().map(Vec::len))
    {
        return Ok(());
    }
    let letters: Vec<char> = raw.chars().collect();
    for (span, expected) in clusters.iter().flatten().zip(strings.into_iter().flatten()) {
        let [start, end] = span[..] else { continue };
        let found = String::from_iter(letters.get(start..end).unwrap_or_default());
        if found.trim() != expected.trim() {
            return Err(format!(
                "{span:?} is '{found}' in the text, and '{expected}' in '{KEY}'; was the text changed after it was resolved?"
            ));
        }
    }
    Ok(())
}
