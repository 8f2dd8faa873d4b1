//! Works out which columns of a document hold the word, its tag and its speaker.
//!
//! CoNLL-2012 has a name and two numbers before the word. SemEval has one number, and some files have nothing.

use super::tokens::Token;

const WORD: usize = 3;
const TAG: usize = 4;
/// The word and its tag are looked for in these first columns.
const SEARCHED: usize = 8;

pub struct Columns {
    word: usize,
    tag: Option<usize>,
    speaker: Option<usize>,
}

impl Columns {
    pub const SPEAKER: usize = 9;

    const CONLL_2012: Self = Self {
        word: WORD,
        tag: Some(TAG),
        speaker: Some(Self::SPEAKER),
    };

    pub fn of(tokens: &[Token]) -> Self {
        let column = |at: usize| -> Vec<&str> {
            let cells = tokens.iter().filter_map(|token| token.cells.get(at));
            cells.copied().collect()
        };
        let follows_numbers = are_numbers(&column(WORD - 1)) && !column(WORD).is_empty();
        if follows_numbers && (tokens.len() < 3 || !are_numbers(&column(WORD))) {
            return Self::CONLL_2012;
        }
        let may_be_words = |at: &usize| {
            let cells = column(*at);
            let is_name = is_steady(&cells) && (*at == 0 || cells.len() > 1);
            !is_name && !are_ids(&cells) && !are_tags(&cells)
        };
        match (0..SEARCHED).find(may_be_words) {
            None | Some(WORD) => Self::CONLL_2012,
            Some(word) => Self {
                word,
                tag: (word + 1..SEARCHED).find(|&at| are_tags(&column(at))),
                speaker: None,
            },
        }
    }

    /// A line that is too short for the word's column has its word last.
    pub fn word_position(&self, token: &Token) -> usize {
        self.word.min(token.cells.len().saturating_sub(1))
    }

    /// `_` in a file of brackets alone.
    pub fn word<'a>(&self, token: &Token<'a>) -> &'a str {
        token.cells.get(self.word_position(token)).unwrap_or(&"_")
    }

    pub fn tag<'a>(&self, token: &Token<'a>) -> Option<&'a str> {
        known(token, self.tag?)
    }

    pub fn speaker<'a>(&self, token: &Token<'a>) -> Option<&'a str> {
        known(token, self.speaker?)
    }
}

fn is_placeholder(cell: &str) -> bool {
    ["-", "_", "*"].contains(&cell)
}

fn known<'a>(token: &Token<'a>, column: usize) -> Option<&'a str> {
    let cell = token.cells.get(column).copied();
    cell.filter(|cell| !is_placeholder(cell))
}

fn are_numbers(cells: &[&str]) -> bool {
    let is_number = |cell: &&str| cell.bytes().all(|byte| byte.is_ascii_digit());
    !cells.is_empty() && cells.iter().all(is_number)
}

/// Numbers, names such as `t12`, or nothing at all.
fn are_ids(cells: &[&str]) -> bool {
    let is_id =
        |cell: &&str| is_placeholder(cell) || cell.bytes().any(|byte| byte.is_ascii_digit());
    cells.iter().all(is_id)
}

/// Words hardly ever repeat from line to line, and the name of a document or a sentence nearly always does.
fn is_steady(cells: &[&str]) -> bool {
    let changes = cells.windows(2).filter(|pair| pair[0] != pair[1]).count();
    4 * changes < cells.len()
}

/// Parts of speech are in capitals, but for those of punctuation.
fn are_tags(cells: &[&str]) -> bool {
    let is_capitalised = |cell: &&&str| cell.starts_with(|first: char| first.is_ascii_uppercase());
    let has_lower_case = cells.iter().any(|cell| cell.contains(char::is_lowercase));
    !has_lower_case && 2 * cells.iter().filter(is_capitalised).count() > cells.len()
}
