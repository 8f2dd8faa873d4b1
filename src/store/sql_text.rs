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

/// The expression in pieces: each enclosed stretch whole, and each character of code alone.
fn pieces(mut sql: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = sql.chars().next()?;
        let length = match ENCLOSURES.iter().find(|(open, _)| sql.starts_with(open)) {
            Some((open, close)) => {
                let inside = sql[open.len()..].find(close);
                inside.map_or(sql.len(), |inside| open.len() + inside + close.len())
            }
            None => first.len_utf8(),
        };
        let piece;
        (piece, sql) = sql.split_at(length);
        Some(piece)
    })
}

/// Whether the expression divides.
pub(super) fn has_division(sql: &str) -> bool {
    pieces(sql).any(|piece| piece == "/")
}

/// SQLite divides two whole numbers as integers. `*` binds as `/` does, so a factor of 1.0 mends just that.
pub(super) fn with_real_division(sql: &str) -> String {
    let mend = |piece| if piece == "/" { " * 1.0 / " } else { piece };
    pieces(sql).map(mend).collect()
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
    }
}
