//! Quotation marks, as CSV, plain TSV and R use them.

use super::*;
use crate::random::Random;
use crate::table::read::Quote;

const TOKENS: [&str; 10] = [
    "\"", "He", "\"hi\"", "5\"", "a b", "x,y", ",", "\\", "\"\"", "it",
];

fn with_quote(text: &str, quote: Quote) -> Result<Dataset> {
    let options = ReadOptions {
        quote: Some(quote),
        ..ReadOptions::default()
    };
    read_with(&[text.as_bytes()], options)
}

/// A table of words, each with itself as its lemma.
fn token_table(words: &[&str], separator: char, spell: fn(&str) -> String) -> String {
    let line = |fields: [String; 4]| fields.join(&separator.to_string()) + "\n";
    let rows = words.iter().enumerate().map(|(at, word)| {
        line([
            spell(word),
            spell(word),
            at.to_string(),
            (at % 2).to_string(),
        ])
    });
    line(["word", "lemma", "position", "class"].map(spell)) + &rows.collect::<String>()
}

#[test]
fn any_tokens_come_back_from_plain_tsv_quoted_tsv_csv_and_r() {
    let as_r: fn(&str) -> String = |word| format!("\"{}\"", word.replace('"', "\\\""));
    let doubled: fn(&str) -> String = |word| format!("\"{}\"", word.replace('"', "\"\""));
    let where_needed: fn(&str) -> String = |word| match word.contains(['"', ',']) {
        true => format!("\"{}\"", word.replace('"', "\"\"")),
        false => word.to_string(),
    };
    let writers = [
        ('\t', str::to_string as fn(&str) -> String),
        ('\t', where_needed),
        ('\t', doubled),
        ('\t', as_r),
        (' ', as_r),
        (',', as_r),
        (',', where_needed),
    ];
    let mut random = Random::new(1, "tokens", 0);
    for _ in 0..200 {
        let mut words: Vec<&str> = (0..3 + random.below(8))
            .map(|_| TOKENS[random.below(TOKENS.len())])
            .collect();
        words.push("\"");
        random.shuffle(&mut words);
        for (separator, spell) in writers {
            let text = token_table(&words, separator, spell);
            let data = read(&text).unwrap_or_else(|fault| panic!("{fault}\n{text}"));
            assert_eq!(cells(&data, "word"), words, "{text}");
            assert_eq!(cells(&data, "lemma"), words, "{text}");
        }
    }
}

#[test]
fn a_quoted_field_may_hold_line_breaks_and_the_separator() {
    for separator in ["\t", ",", ";"] {
        let text = "text|x|class\n\"one\r\ntwo\"|1|a\n\"b|c\"|2|b\nd|3|a\n".replace('|', separator);
        let expected = ["one\ntwo", &format!("b{separator}c"), "d"];
        assert_eq!(cells(&read(&text).unwrap(), "text"), expected);
        assert_eq!(notes(&text), "");
    }
}

#[test]
fn a_lone_quote_in_csv_swallows_no_row() {
    let text = "word,x,class\nHe,1,a\n\",2,b\nhi,3,a\n\",4,b\n";
    assert_eq!(
        cells(&read(text).unwrap(), "word"),
        ["He", "\"", "hi", "\""]
    );
    assert!(notes(text).contains("line 3: quotation marks are read as text"));
}

#[test]
fn quotes_that_could_be_read_either_way_get_a_note_and_obey_the_flag() {
    let text = "word\tclass\n\"hi\"\ta\nit\tb\n";
    assert_eq!(cells(&read(text).unwrap(), "word"), ["hi", "it"]);
    assert!(notes(text).contains("--quote none"));
    assert_eq!(
        cells(&with_quote(text, Quote::None).unwrap(), "word"),
        ["\"hi\"", "it"]
    );
    let joined = "x,word\n1,\"a\n2,b\"\n3,c\n";
    assert!(notes(joined).contains("line 2: a quote opens here and joins lines"));
}

#[test]
fn another_mark_may_enclose_fields() {
    let data = with_quote(
        "word,class\n'a, b',x\n'it''s',y\n\"c,x\n",
        Quote::Mark(b'\''),
    )
    .unwrap();
    assert_eq!(cells(&data, "word"), ["a, b", "it's", "\"c"]);
}

#[test]
fn text_after_a_closing_quote_keeps_its_marks() {
    let text = "text,class\n\"Hi\" she said,a\n \"b, c\" ,b\n";
    assert_eq!(
        cells(&read(text).unwrap(), "text"),
        ["\"Hi\" she said", "b, c"]
    );
}

#[test]
fn a_quote_left_open_is_refused_at_its_own_line() {
    let text = "\"text\",\"class\"\n\"a\",\"x\"\n\"b\",\"y\n\"c\",\"x\"\n";
    assert!(
        complaint(text).contains("line 3: a quote opens"),
        "{}",
        complaint(text)
    );
}
