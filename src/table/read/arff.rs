//! Weka's ARFF, with dense and sparse rows. Strings and dates are categorical.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashSet;

use super::Sheet;
use super::sheet::Declared;
use crate::error::{Error, Result};

struct Attribute<'a> {
    name: String,
    declared: Declared,
    /// What a sparse row means by leaving the attribute out.
    absent: Cow<'a, str>,
    levels: Option<HashSet<Cow<'a, str>>>,
}

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.split_at_checked(keyword.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(keyword))
        .map(|(_, rest)| rest)
}

pub(super) fn recognises(text: &str) -> bool {
    let declares = |line: &str| {
        after_keyword(line, "@relation")
            .or(after_keyword(line, "@attribute"))
            .is_some()
    };
    content_lines(text).take(3).any(|(_, line)| declares(line))
}

pub(super) fn read(path: &Path, text: &str, sheet: &mut Sheet) -> Result<()> {
    let mut lines = content_lines(text);
    let mut attributes = Vec::new();
    let data_line = loop {
        let (number, line) = lines
            .next()
            .ok_or_else(|| Error::in_file(path, "has no @data line"))?;
        if after_keyword(line, "@data").is_some() {
            break number;
        } else if let Some(declaration) = after_keyword(line, "@attribute") {
            attributes
                .push(attribute(declaration).map_err(|cause| Error::at_line(path, number, cause))?);
        } else if !attributes.is_empty() {
            return Err(Error::at_line(path, number, "expected @attribute or @data"));
        }
    };
    sheet.begin(
        path,
        data_line,
        attributes
            .iter()
            .map(|a| (a.name.clone(), a.declared))
            .collect(),
    )?;
    sheet.allow(path, lines.clone().count())?;
    for (number, line) in lines {
        let cells = row(line, &attributes).map_err(|cause| Error::at_line(path, number, cause))?;
        sheet.push(number, cells.iter().map(AsRef::as_ref))?;
    }
    Ok(())
}

fn attribute(declaration: &str) -> Result<Attribute<'_>, String> {
    let mut words = Words(declaration);
    let name = words
        .next()?
        .ok_or("@attribute needs a name and a type")?
        .into_owned();
    if words.skip('{') {
        let levels = words.all()?;
        let absent = levels.first().cloned().unwrap_or_default();
        return Ok(Attribute {
            name,
            declared: Declared::Categorical,
            absent,
            levels: Some(levels.into_iter().collect()),
        });
    }
    let kind = words.next()?.unwrap_or_default().to_lowercase();
    let (declared, absent) = match kind.split('[').next().unwrap_or("") {
        "numeric" | "real" | "integer" => (Declared::Numeric, "0"),
        "string" | "date" => (Declared::Categorical, "?"),
        _ => {
            return Err(format!(
                "'{name}' has the type '{kind}'; use numeric, string, date or a {{list}} of levels"
            ));
        }
    };
    Ok(Attribute {
        name,
        declared,
        absent: absent.into(),
        levels: None,
    })
}

fn row<'a>(line: &'a str, attributes: &'a [Attribute]) -> Result<Vec<Cow<'a, str>>, String> {
    let mut words = Words(line);
    let sparse = words.skip('{');
    let mut cells = words.all()?;
    if sparse && !words.skip('}') {
        return Err("a sparse row lacks its closing brace".to_string());
    }
    if words
        .0
        .trim_start_matches([' ', '\t', ','])
        .starts_with('{')
    {
        return Err("rows with weights are not supported; remove the {weight}".to_string());
    }
    if sparse {
        let entries = std::mem::replace(
            &mut cells,
            attributes
                .iter()
                .map(|a| Cow::from(a.absent.as_ref()))
                .collect(),
        );
        for entry in entries.chunks(2) {
            let cell = entry[0]
                .parse()
                .ok()
                .and_then(|at: usize| cells.get_mut(at));
            let cell = cell.ok_or_else(|| {
                format!("'{}' is not an index below {}", entry[0], attributes.len())
            })?;
            *cell = entry
                .get(1)
                .ok_or_else(|| format!("index {} has no value", entry[0]))?
                .clone();
        }
    }
    if cells.len() != attributes.len() {
        return Err(format!(
            "has {} values, but {} attributes are declared",
            cells.len(),
            attributes.len()
        ));
    }
    for (cell, attribute) in cells.iter().zip(attributes) {
        if cell != "?"
            && attribute
                .levels
                .as_ref()
                .is_some_and(|levels| !levels.contains(cell.as_ref()))
        {
            return Err(format!(
                "'{cell}' is not a declared level of '{}'; add it, or write ?",
                attribute.name
            ));
        }
    }
    Ok(cells)
}

/// The rest of a line, read as words that commas or spaces part, up to a brace or a comment.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn skip(&mut self, mark: char) -> bool {
        self.0
            .trim_start()
            .strip_prefix(mark)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn all(&mut self) -> Result<Vec<Cow<'a, str>>, String> {
        std::iter::from_fn(|| self.next().transpose()).collect()
    }

    fn next(&mut self) -> Result<Option<Cow<'a, str>>, String> {
        self.0 = self.0.trim_start_matches([' ', '\t', ',']);
        let mut letters = self.0.chars();
        match letters.next() {
            None | Some('%' | '{' | '}') => Ok(None),
            Some(quote @ ('\'' | '"')) => {
                let mut word = String::new();
                loop {
                    match letters
                        .next()
                        .ok_or("a quote opens here and never closes")?
                    {
                        letter if letter == quote => break,
                        '\\' => word.extend(letters.next().map(unescaped)),
                        letter => word.push(letter),
                    }
                }
                self.0 = letters.as_str();
                Ok(Some(word.into()))
            }
            Some(_) => {
                let word;
                (word, self.0) = self.0.split_at(
                    self.0
                        .find([' ', '\t', ',', '{', '}'])
                        .unwrap_or(self.0.len()),
                );
                Ok(Some(word.into()))
            }
        }
    }
}

fn unescaped(letter: char) -> char {
    match letter {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        other => other,
    }
}
