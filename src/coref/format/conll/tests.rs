use std::path::Path;

use crate::coref::corpus::text::Field;
use crate::coref::format::{Side, parse, write};
use crate::coref::testing::{chains, read, try_read};
use crate::coref::{Document, Mention, Span};

/// One document, from lines in which `|` stands for a tab and `¦` for a bar.
fn file(lines: &[&str]) -> String {
    let body = lines.join("\n").replace('|', "\t").replace('¦', "|");
    format!("#begin document (d); part 000\n{body}\n\n#end document\n")
}

fn document(lines: &[&str]) -> Document {
    read(&file(lines)).remove(0)
}

fn words(document: &Document) -> String {
    let forms: Vec<&str> = document
        .text
        .words()
        .map(|word| document.text.form(word))
        .collect();
    forms.join("/")
}

fn spans(document: &Document) -> String {
    let named: Vec<String> = chains(document)
        .iter()
        .map(|(span, entity)| format!("{span}:{entity}"))
        .collect();
    named.join(" ")
}

fn warnings(content: &str) -> String {
    parse(Path::new("sample"), content, Side::Key)
        .unwrap()
        .warnings
        .join("\n")
}

#[test]
fn the_word_is_found_in_any_column() {
    let layouts = [
        "d|0|{n}|{word}|{tag}|{marks}",
        "Old mills|0|{n}|{word}|{tag}|{marks}",
        "#7|0|{n}|{word}|{tag}|{marks}",
        "d 0 {n} {word} {tag}|{marks}",
        "d|0|{n}|{word}   {tag}  {marks}",
        "d|0|{n}|{word}|{tag}|{marks}|",
        "{n}|{word}|lemma{n}|{tag}|_|_|{marks}",
        "{n} {word} {tag} {marks}",
        "{word}|{tag}|{marks}",
        "d|{n}|{word}|{tag}|{marks}",
        "d|0|4|{n}|{word}|{tag}|{marks}",
    ];
    let tokens = [
        ("Ada", "NNP", "(1)"),
        ("hurt", "VBD", "-"),
        ("herself", "PRP", "(1)"),
    ];
    for layout in layouts {
        let line = |(n, (word, tag, marks)): (usize, (&str, &str, &str))| {
            let line = layout
                .replace("{n}", &n.to_string())
                .replace("{word}", word);
            line.replace("{tag}", tag).replace("{marks}", marks)
        };
        let lines: Vec<String> = tokens.into_iter().enumerate().map(line).collect();
        let content = file(&lines.iter().map(String::as_str).collect::<Vec<_>>());
        let document = read(&content).remove(0);
        assert_eq!(words(&document), "Ada/hurt/herself", "{layout}");
        assert_eq!(document.text.get(2, Field::Xpos), "PRP", "{layout}");
        assert_eq!(spans(&document), "1:0 3:0", "{layout}");
        assert_eq!(
            write(&[(&document, &document.mentions)]),
            content.replace("(1)", "(0)")
        );
    }
}

#[test]
fn between_tabs_a_word_may_hold_a_space() {
    assert_eq!(
        words(&document(&["d|0|0|New York|NNP|(0)", "d|0|1|sleeps|VBZ|-"])),
        "New York/sleeps"
    );
}

#[test]
fn a_line_that_starts_with_a_hash_is_a_token_only_where_words_come_first() {
    let tagged = document(&[
        "# a comment",
        "Regatta|(0)",
        "#regatta|(0)",
        "#|-",
        "it|(0)",
    ]);
    assert_eq!(
        (words(&tagged).as_str(), spans(&tagged).as_str()),
        ("Regatta/#regatta/#/it", "1:0 2:0 4:0")
    );
    assert_eq!(
        words(&document(&["# sentence (1)", "0 Ada (1)", "1 rows -"])),
        "Ada/rows"
    );
}

#[test]
fn lettered_pieces_are_one_mention_and_are_written_back() {
    let craft = document(&[
        "red|(1a)",
        "and|-",
        "white|(1b",
        "cells|1b)¦(1a)",
        "or|-",
        "dots|(1b)",
        "they|(1)",
    ]);
    assert_eq!(spans(&craft), "1+4:0 3-4+6:0 7:0");
    assert_eq!(
        read(&write(&[(&craft, &craft.mentions)]))[0].mentions,
        craft.mentions
    );
}

#[test]
fn what_the_reference_scorer_passes_over_is_passed_over() {
    for (marks, expected, warns) in [
        (["(1) (2)", "-", "(1)"], "1:0 1:1 3:0", false),
        (["(1)¦-", "_¦(1+2)", "(1)|"], "1:0 3:0", false),
        (["(1)", "O", "(1)"], "1:0 3:0", true),
        (["(1-person", "*", "1),(2)"], "1-3:0 3:1", true),
    ] {
        let lines = [0, 1, 2].map(|at| format!("d|0|{at}|word|{}", marks[at]));
        let content = file(&lines.each_ref().map(String::as_str));
        assert_eq!(spans(&read(&content)[0]), expected);
        assert_eq!(
            warnings(&content).contains("only brackets with numbers"),
            warns,
            "{marks:?}"
        );
    }
    assert_eq!(spans(&document(&["(1", "1)", "-"])), "1-2:0");
    assert!(try_read(&file(&["a|(person", "b|-"])).is_err());
}

#[test]
fn a_line_that_lost_its_empty_last_column_keeps_its_word_and_can_be_marked() {
    let stripped = document(&["d|0|0|Ada|(1)", "d|0|1|rows", "d|0|2|home"]);
    assert_eq!(words(&stripped), "Ada/rows/home");
    let written = read(&write(&[(&stripped, &[Mention::new(Span::new(1, 1), 0)])])).remove(0);
    assert_eq!(
        (words(&written).as_str(), spans(&written).as_str()),
        ("Ada/rows/home", "2:0")
    );
}

#[test]
fn text_outside_documents_and_a_missing_end_draw_warnings() {
    let one = file(&["Ada|(1)"]);
    let content = format!(
        "Loading the model\n{one}null\n{}",
        one.replace("#end document\n", "")
    );
    assert_eq!(
        try_read(&content).unwrap(),
        try_read(&one.repeat(2)).unwrap()
    );
    let warnings = warnings(&content);
    assert!(
        warnings.contains("line 1: 2 line(s) outside") && warnings.contains("line 7: the document"),
        "{warnings}"
    );
}
