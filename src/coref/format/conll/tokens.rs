//! Finds the lines of a document that are tokens, and cuts each into its cells and its brackets.

use std::ops::Range;

use super::columns::Columns;
use super::{Line, directive, marks};

pub struct Token<'a> {
    pub line: &'a str,
    pub number: usize,
    /// The columns before the brackets.
    pub cells: Vec<&'a str>,
    /// Where the brackets are. A line that stops before their column has none.
    pub marks_at: Option<Range<usize>>,
}

impl<'a> Token<'a> {
    pub fn marks(&self) -> &'a str {
        self.marks_at.clone().map_or("", |at| &self.line[at])
    }
}

/// A line that starts with `#` is a comment, unless it is shaped like a token and its first column may start so.
pub fn of<'a>(body: &[Line<'a>]) -> Vec<Token<'a>> {
    let starts_with_hash = |line: &str| line.trim_start().starts_with('#');
    let is_plain = |line: &str| !line.trim().is_empty() && !starts_with_hash(line);
    let lines_where = |keep: &dyn Fn(&str) -> bool| -> Vec<Line<'a>> {
        body.iter().copied().filter(|line| keep(line.0)).collect()
    };
    let plain = cut(&lines_where(&is_plain));
    let is_hash_token = |line: &str| {
        starts_with_hash(line)
            && directive(line, "begin")
                .or(directive(line, "end"))
                .is_none()
            && is_shaped_like(line, plain.first())
    };
    if !body.iter().any(|line| is_hash_token(line.0)) {
        return plain;
    }
    let word_is_first = |token: &Token| Columns::of(&plain).word_position(token) == 0;
    if !plain.first().is_none_or(word_is_first) {
        return plain;
    }
    cut(&lines_where(&|line| is_plain(line) || is_hash_token(line)))
}

fn is_shaped_like(line: &str, token: Option<&Token>) -> bool {
    let marks = last_column(line);
    let has_same_columns = token.is_none_or(|token| match token.line.contains('\t') {
        true => line.contains('\t'),
        false => width(line) == width(token.line),
    });
    marks.start > 0 && marks::is_well_formed(&line[marks]) && has_same_columns
}

fn width(line: &str) -> usize {
    line.split_ascii_whitespace().count()
}

/// It is empty if the line ends in a tab. After a tab it may hold spaces between its brackets.
fn last_column(line: &str) -> Range<usize> {
    let line = line.trim_end_matches(' ');
    let after = |gap: Option<usize>| gap.map_or(0, |gap| gap + 1);
    let last_word = after(line.rfind(['\t', ' ']));
    let last_cell = line[after(line.rfind('\t'))..].trim_start_matches(' ');
    let is_spaced_brackets = last_cell.len() > line.len() - last_word
        && line.contains('\t')
        && last_cell
            .split_ascii_whitespace()
            .all(marks::has_only_brackets);
    if is_spaced_brackets {
        line.len() - last_cell.len()..line.len()
    } else {
        last_word..line.len()
    }
}

fn cut<'a>(lines: &[Line<'a>]) -> Vec<Token<'a>> {
    let token = |(&(line, number), marks_at): (&Line<'a>, Option<Range<usize>>)| Token {
        line,
        number,
        cells: Vec::new(),
        marks_at,
    };
    let mut tokens: Vec<Token> = lines.iter().zip(marks_of(lines)).map(token).collect();
    let by_tabs = is_parted_by_tabs(&tokens);
    for token in &mut tokens {
        token.cells = if by_tabs {
            tab_cells(token).collect()
        } else {
            before_marks(token).split_ascii_whitespace().collect()
        };
    }
    tokens
}

/// Where each line's brackets are. Editors add tabs to the ends of lines, and strip them.
fn marks_of(lines: &[Line]) -> Vec<Option<Range<usize>>> {
    let last_filled = |line: &str| last_column(line.trim_ascii_end());
    let is_filled = |line: &&str| {
        let marks = &line[last_column(line)];
        !marks.is_empty() && !marks::is_other_text(marks)
    };
    let texts = || lines.iter().map(|line| line.0);
    let least_width = texts().filter(is_filled).map(width).min();
    let last_cells = || texts().map(|line| &line[last_filled(line)]);
    let all_have_spare_tabs = least_width.is_none()
        && last_cells().all(marks::is_well_formed)
        && last_cells().any(|cell| cell.contains('('));
    let is_full = |line: &str| least_width.is_some_and(|least| width(line) >= least);
    let marks_in = |line: &str| {
        let last = last_column(line);
        if last.is_empty() {
            let filled = last_filled(line);
            let has_spare_tab =
                is_full(line) && marks::has_numbered_brackets(&line[filled.clone()]);
            return Some(if all_have_spare_tabs || has_spare_tab {
                filled
            } else {
                last
            });
        }
        let stops_short = marks::is_other_text(&line[last.clone()]) && !is_full(line);
        (!stops_short).then_some(last)
    };
    texts().map(marks_in).collect()
}

fn before_marks<'a>(token: &Token<'a>) -> &'a str {
    let end = token
        .marks_at
        .as_ref()
        .map_or(token.line.len(), |at| at.start);
    token.line[..end].trim_ascii()
}

/// Tabs that only align the columns make no empty cells.
fn tab_cells<'a>(token: &Token<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let cells = before_marks(token).split('\t').map(str::trim_ascii);
    cells.filter(|cell| !cell.is_empty())
}

/// Whether spaces belong to the cells, as in a name of two words, and do not part further columns.
fn is_parted_by_tabs(tokens: &[Token]) -> bool {
    let has_space = |token: &Token| before_marks(token).contains(' ');
    if !tokens.iter().all(|token| token.line.contains('\t')) || !tokens.iter().any(has_space) {
        return false;
    }
    // A column of several columns has spaces on every line, and unlike a name it varies.
    let first: Vec<&str> = tab_cells(&tokens[0]).collect();
    let mut always_spaced = vec![true; first.len()];
    let mut varies: Vec<bool> = (0..first.len())
        .map(|at| tokens.len() == 1 && (at > 0 || first.len() < 3))
        .collect();
    for token in tokens {
        for (at, cell) in tab_cells(token).take(first.len()).enumerate() {
            always_spaced[at] &= cell.contains(' ');
            varies[at] |= cell != first[at];
        }
    }
    let speaker = Columns::SPEAKER;
    !(0..first.len()).any(|at| at != speaker && always_spaced[at] && varies[at])
}
