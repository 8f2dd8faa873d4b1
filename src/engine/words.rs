//! How words and lists are typed, so that a shell and the prompt read them back as they were.

/// A word as a shell or the prompt would need it.
pub fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-.,/:+@%=".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_string()
    } else if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The words of a typed line. `None` while a quote is open or the line ends in a backslash.
pub fn split_words(text: &str) -> Option<Vec<String>> {
    let text = with_lines_joined(text);
    // On Windows a backslash is part of a path.
    if cfg!(windows) && !text.ends_with('\\') {
        return shlex::split(&text.replace('\\', "\\\\"));
    }
    shlex::split(&text)
}

fn join_quoting(items: &[String], special: &[char]) -> String {
    let spell = |item: &String| match item.contains(special) || item.starts_with('"') {
        true => format!("\"{}\"", item.replace('"', "\"\"")),
        false => item.clone(),
    };
    items.iter().map(spell).collect::<Vec<_>>().join(",")
}

/// A comma list is one record of CSV, so an item with a comma or a line break goes in double quotes.
pub fn join_list(items: &[String]) -> String {
    join_quoting(items, &[',', '\n', '\r'])
}

/// The same for `--names`, which tabs and semicolons also part.
pub fn join_names(items: &[String]) -> String {
    join_quoting(items, &[',', '\n', '\r', '\t', ';'])
}

/// A list as the table `params` holds it.
pub fn join_param(items: &[String]) -> String {
    join_quoting(items, &[','])
}

/// Drops each backslash that ends a line, with its line break, unless it stands in quotes.
fn with_lines_joined(text: &str) -> String {
    const CONTINUATION: &str = "\\\n";
    let mut joined = String::new();
    for piece in text.split(CONTINUATION) {
        let is_in_quotes = shlex::split(&joined).is_none();
        if is_in_quotes {
            joined += CONTINUATION;
        }
        joined += piece;
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::split_list;

    #[test]
    fn any_names_survive_a_list_and_a_shell() {
        let names = ["a,b", "\"c\"", "it's", "$x y", "pos.,", "two\nlines"].map(String::from);
        let typed = shlex::split(&quote(&join_list(&names))).unwrap();
        assert_eq!(split_list(&typed[0]), names);
    }
}
