//! The words of a query, for completion, colours and hints.

use super::names::{List, Names};
use crate::store::Token;

/// Those of SQLite's keywords that a query can have.
const KEYWORDS: &str = "ALL AND AS ASC BETWEEN BY CASE CAST COLLATE CROSS CURRENT DESC DISTINCT ELSE END ESCAPE EXCEPT \
    EXISTS EXPLAIN FILTER FOLLOWING FROM FULL GLOB GROUP HAVING IN INNER INTERSECT IS JOIN LEFT LIKE LIMIT NATURAL NOT NULL \
    NULLS OFFSET ON OR ORDER OUTER OVER PARTITION PRAGMA PRECEDING RECURSIVE RIGHT SELECT THEN UNBOUNDED UNION USING VALUES \
    WHEN WHERE WINDOW WITH";

/// Our own functions and the usual ones of SQLite, each with its arguments.
const FUNCTIONS: [(&str, &str); 34] = [
    ("abs", "x"),
    ("avg", "x"),
    ("ceil", "x"),
    ("coalesce", "x, y, …"),
    ("corr", "x, y"),
    ("count", "x or *"),
    ("date", "time, modifier, …"),
    ("exp", "x"),
    ("floor", "x"),
    ("format", "format, x, …"),
    ("group_concat", "x, separator"),
    ("ifnull", "x, otherwise"),
    ("iif", "condition, then, otherwise"),
    ("instr", "text, part"),
    ("json_extract", "json, path"),
    ("lag", "x, rows, otherwise"),
    ("lead", "x, rows, otherwise"),
    ("length", "text"),
    ("ln", "x"),
    ("log10", "x"),
    ("log2", "x"),
    ("lower", "text"),
    ("max", "x"),
    ("median", "x"),
    ("min", "x"),
    ("nullif", "x, y"),
    ("pow", "x, power"),
    ("quantile", "x, share from 0 to 1"),
    ("replace", "text, old, new"),
    ("round", "x, digits"),
    ("sqrt", "x"),
    ("stdev", "x"),
    ("substr", "text, start, length"),
    ("sum", "x"),
];

pub fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.split(' ')
}

pub fn functions() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|(name, _)| *name)
}

pub fn arguments_of(function: &Token) -> Option<&'static str> {
    FUNCTIONS
        .iter()
        .find(|(name, _)| function.is(name))
        .map(|(_, arguments)| *arguments)
}

pub fn is_part_of_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether a table's name comes after this.
pub fn introduces_a_table(token: &Token) -> bool {
    token.is("FROM") || token.is("JOIN")
}

/// A name without its quotes.
pub fn name<'a>(token: &Token<'a>) -> &'a str {
    token.text.trim_matches(['"', '`', '[', ']'])
}

/// The columns of the tables that a query names or, until it names one, of all tables.
pub fn columns(tokens: &[Token], names: &Names) -> Vec<List> {
    let tables = tokens
        .iter()
        .map(name)
        .filter(|name| names.has(&List::Tables, name));
    let has_from = tokens.iter().any(introduces_a_table);
    let lists = Vec::from_iter(tables.map(|table| List::Columns(Some(table.to_string()))));
    if has_from && !lists.is_empty() {
        lists
    } else {
        vec![List::Columns(None)]
    }
}
