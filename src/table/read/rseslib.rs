//! Rseslib's tables: a `\beginheader` block with one attribute a line, then rows parted by spaces or commas.

use std::path::Path;

use super::Sheet;
use super::sheet::Declared;
use crate::error::{Error, Result};

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect()
}

pub(super) fn recognises(text: &str) -> bool {
    content_lines(text).take(3).any(|(_, line)| line.eq_ignore_ascii_case("\\beginheader"))
}

pub(super) fn read(path: &Path, text: &str, sheet: &mut Sheet) -> Result<()> {
    let mut lines = content_lines(text).skip_while(|(_, line)| !line.eq_ignore_ascii_case("\\beginheader")).skip(1);
    let (mut header, mut missing) = (Vec::new(), Vec::new());
    let end = loop {
        let (number, line) = lines.next().ok_or_else(|| Error::in_file(path, "has no \\endheader line"))?;
        let fields = words(line);
        let Some((&name, rest)) = fields.split_first() else { continue };
        if name.eq_ignore_ascii_case("\\endheader") {
            break number;
        } else if name.trim_end_matches([':', '=']).eq_ignore_ascii_case("missing_value") {
            missing.extend(rest.iter().copied().filter(|word| !matches!(*word, "=" | ":")));
            continue;
        }
        let says = |word: &str| rest.iter().any(|field| field.eq_ignore_ascii_case(word));
        let kinds = [
            ("decision", Declared::Label),
            ("skip", Declared::Skipped),
            ("text", Declared::Skipped),
            ("numeric", Declared::Numeric),
            ("nominal", Declared::Categorical),
        ];
        let cause = || format!("'{name}' needs a kind, as in 'conditional, numeric' or 'decision, nominal'");
        let declared =
            kinds.iter().find(|(word, _)| says(word)).ok_or_else(|| Error::at_line(path, number, cause()))?;
        header.push((name.trim_end_matches(':').to_string(), declared.1));
    };
    let width = header.len();
    sheet.begin(path, end, header)?;
    for (number, line) in lines {
        let cells = words(line);
        if cells.len() != width {
            let cause = format!("has {} values, but {width} attributes are declared", cells.len());
            return Err(Error::at_line(path, number, cause));
        }
        sheet.push(number, cells.into_iter().map(|cell| if missing.contains(&cell) { "?" } else { cell }))?;
    }
    Ok(())
}
