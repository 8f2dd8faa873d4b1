//! Tells the code of an SQL expression from its strings, quoted names and comments.

/// What opens a stretch that is not code, and what closes it. A doubled quote reads as two such stretches.
const ENCLOSURES: [(&str, &str); 6] = [
    ("'", "'"),
    ("\"", "\""),
    ("`", "`"),
    ("[", "]"),
    ("--", "\n"),
    ("/*", "*/"),
];

/// As in DuckDB, it drops the remainder of two whole numbers, which is what `/` does in SQLite.
const INTEGER_DIVISION: &str = "//";

/// The expression in pieces: each enclosed stretch whole, and each character of code alone, but for `//`.
fn pieces(mut sql: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = sql.chars().next()?;
        let length = match ENCLOSURES.iter().find(|(open, _)| sql.starts_with(open)) {
            Some((open, close)) => {
                let inside = sql[open.len()..].find(close);
                inside.map_or(sql.len(), |inside| open.len() + inside + close.len())
            }
            None if sql.starts_with(INTEGER_DIVISION) && !sql.starts_with("//*") => {
                INTEGER_DIVISION.len()
            }
            None => first.len_utf8(),
        };
        let piece;
        (piece, sql) = sql.split_at(length);
        Some(piece)
    })
}

/// A word, a number, a string, a quoted name or a sign.
#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is this keyword or sign.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// Whether it is this name, bare or quoted.
    pub fn names(&self, name: &str) -> bool {
        let Some(quoted) = self.text.strip_prefix(['"', '`', '[']) else {
            return self.is(name);
        };
        let inside = quoted.strip_suffix(['"', '`', ']']);
        inside.is_some_and(|inside| inside.replace("\"\"", "\"").eq_ignore_ascii_case(name))
    }
}

/// All but spaces and comments.
pub fn tokens(sql: &str) -> Vec<Token<'_>> {
    let is_word = |text: &str| {
        text.starts_with(|first: char| {
            first.is_ascii_alphanumeric() || first == '_' || !first.is_ascii()
        })
    };
    let (mut tokens, mut end) = (Vec::<Token>::new(), 0);
    for piece in pieces(sql) {
        let start = end;
        end += piece.len();
        let continues = |last: &&mut Token| {
            last.end() == start
                && (is_word(last.text) && is_word(piece)
                    || last.text.starts_with('"') && piece.starts_with('"'))
        };
        if let Some(last) = tokens.last_mut().filter(continues) {
            last.text = &sql[last.start..end];
        } else if !(piece.trim_ascii().is_empty()
            || piece.starts_with("--")
            || piece.starts_with("/*"))
        {
            tokens.push(Token { text: piece, start });
        }
    }
    tokens
}

/// Whether the column is a bare operand of arithmetic.
pub(super) fn computes_with(sql: &str, column: &str) -> bool {
    let tokens = tokens(sql);
    let is = |at: usize, signs: &[&str]| {
        tokens
            .get(at)
            .is_some_and(|token| signs.contains(&token.text))
    };
    let is_operator = |at| is(at, &["+", "-", "*", "/", "%", INTEGER_DIVISION]);
    (0..tokens.len()).any(|at| {
        tokens[at].names(column)
            && !is(at + 1, &["("])
            && (is_operator(at + 1) || is_operator(at.wrapping_sub(1)))
    })
}

/// `real` and `integer` take the places of `/` and `//`.
fn with_divisions(sql: &str, real: &str, integer: &str) -> String {
    let spelt = |piece| match piece {
        "/" => real,
        INTEGER_DIVISION => integer,
        other => other,
    };
    pieces(sql).map(spelt).collect()
}

/// The same length and the same syntax, for SQLite to find faults in.
pub(super) fn with_plain_division(sql: &str) -> String {
    with_divisions(sql, "/", "/ ")
}

/// SQLite divides two whole numbers as integers. `*` binds as `/` does, so a factor of 1.0 mends just that.
pub(super) fn with_real_division(sql: &str) -> String {
    with_divisions(sql, " * 1.0 / ", " / ")
}

/// Today's spelling of an expression in which `/` had SQLite's meaning.
pub fn with_integer_division(sql: &str) -> String {
    with_divisions(sql, INTEGER_DIVISION, INTEGER_DIVISION)
}

/// Whether the expression holds the string `'now'`, by which the date functions read the clock.
pub(super) fn names_now(sql: &str) -> bool {
    pieces(sql).any(|piece| piece.eq_ignore_ascii_case("'now'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slash_in_code_is_a_division() {
        let untouched = "'a/b' || \"km/h\" || [x/y] || 'it''s/' /* a/b */ -- c/d";
        assert_eq!(with_real_division(untouched), untouched);
        assert_eq!(with_real_division("\"km/h\"/2"), "\"km/h\" * 1.0 / 2");
        assert_eq!(
            with_real_division("a//2/b//*c*/d"),
            "a / 2 * 1.0 / b * 1.0 / /*c*/d"
        );
        assert_eq!(with_integer_division("a/2 || '/'"), "a//2 || '/'");
    }
}
