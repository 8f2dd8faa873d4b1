//! Escapes text that a spreadsheet would run as a formula (CSV injection), with a leading apostrophe.

use std::borrow::Cow;

use super::read::is_number;

/// The text as a field of CSV. Apostrophes before a formula get one more, so that [`unescaped`] is the exact inverse.
pub fn escaped(text: &str) -> Cow<'_, str> {
    match is_formula(text.trim_start_matches('\'')) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

/// The text that [`escaped`] turns into this field, if that is another text.
pub fn unescaped(field: &str) -> Option<&str> {
    let text = field.strip_prefix('\'')?;
    is_formula(text.trim_start_matches('\'')).then_some(text)
}

/// Numbers, punctuation, and words such as `-LRB-` and `@user` compute nothing.
fn is_formula(text: &str) -> bool {
    let text = text.trim();
    let Some(rest) = text.strip_prefix(['=', '+', '-', '@']) else {
        return false;
    };
    if text.starts_with('=') {
        return !rest.is_empty();
    }
    let is_plain = is_number(text.trim_end_matches('%'))
        || !rest.contains(char::is_alphanumeric)
        || !text.starts_with('+') && is_word(rest);
    !is_plain
}

fn is_word(text: &str) -> bool {
    let is_operator =
        |c: char| c.is_whitespace() || c.is_ascii_punctuation() && !"-_.'".contains(c);
    let is_operand = |part: &str| is_number(part) || is_cell_reference(part);
    !text.contains(is_operator) && !text.split('-').any(is_operand)
}

/// Such as `A1` or `xfd12`.
fn is_cell_reference(text: &str) -> bool {
    let column = text.trim_end_matches(|c: char| c.is_ascii_digit());
    column.len() < text.len()
        && (1..=3).contains(&column.len())
        && column.bytes().all(|byte| byte.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_escaped_and_come_back() {
        let formulas =
            "=1+1 =A1 +cmd|x!A0 +A1 -2+3 -2-3 -A1 --1 @SUM(A1) -SUM(A1:A9) \t=1 '=1 ''@x(1)";
        for text in formulas.split(' ') {
            assert_eq!(escaped(text), format!("'{text}"));
            assert_eq!(unescaped(&escaped(text)), Some(text));
        }
    }

    #[test]
    fn tokens_and_numbers_are_left_alone() {
        let tokens = "- -- + = @ +/- -LRB- -NONE- -ing @user @user_12 'tis '' '-LRB- -3 +4 -1e-5 -0,5 -5% -inf a=b";
        for text in tokens.split(' ') {
            assert_eq!((&*escaped(text), unescaped(text)), (text, None));
        }
    }
}
