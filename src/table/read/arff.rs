//! Weka's ARFF, with dense and sparse rows and their weights. In a string, only a bare `?` is missing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashSet;

use super::RawTable;
use super::raw_column::{Declared, Field, Form};
use super::raw_table::allow_sparse_size;
use crate::error::{Error, Result};

/// What parts two words.
const GAPS: [char; 3] = [' ', '\t', ','];
/// The column that the rows' weights become.
const WEIGHT_COLUMN: &str = "row_weight";

struct Attribute<'a> {
    name: String,
    declared: Declared,
    /// What a sparse row means by leaving the attribute out.
    absent: Field<'a>,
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

pub(super) fn read(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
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
    let mut header = Vec::from_iter(attributes.iter().map(|a| (a.name.clone(), a.declared)));
    let has_weight = |(_, line): (usize, &str)| {
        line.rfind('{').is_some_and(|at| at > 0)
            && row(line, &attributes)
                .is_ok_and(|cells| cells.last().is_some_and(|cell| cell.0 == attributes.len()))
    };
    let is_weighted = lines.clone().any(has_weight)
        || (table.columns.iter()).any(|column| column.declared == Declared::Weight);
    let unit_weight = is_weighted.then(|| Field::bare("1"));
    if let Some(weight) = &unit_weight {
        let mut name = WEIGHT_COLUMN.to_string();
        while header
            .iter()
            .any(|(taken, _)| taken.eq_ignore_ascii_case(&name))
        {
            name.push('_');
        }
        header.push((name, Declared::Weight));
        table.widen(&header, weight);
    }
    table.begin(path, data_line, header)?;
    allow_sparse_size(path, lines.clone().count(), attributes.len(), 0)?;
    let absent = |attribute: &Attribute| attribute.value(attribute.absent.clone().into_owned());
    let absent = Vec::from_iter(
        attributes
            .iter()
            .map(|attribute| absent(attribute).unwrap_or(Field::EMPTY))
            .chain(unit_weight),
    );
    for (number, line) in lines {
        let cells = row(line, &attributes).map_err(|cause| Error::at_line(path, number, cause))?;
        table.push_sparse_row(number, &cells, &absent)?;
    }
    table.end_sparse_rows(&absent)
}

fn attribute(declaration: &str) -> Result<Attribute<'_>, String> {
    let mut words = Words(declaration);
    let name = words.next()?.ok_or("@attribute needs a name and a type")?;
    let name = name.text.into_owned();
    if words.skip('{') {
        let levels = words.all()?;
        let absent = levels.first().cloned().unwrap_or(Field::EMPTY);
        return Ok(Attribute {
            name,
            declared: Declared::Categorical,
            absent,
            levels: Some(levels.into_iter().map(|level| level.text).collect()),
        });
    }
    let kind = words.next()?.unwrap_or(Field::EMPTY).text.to_lowercase();
    let (declared, absent) = match kind.split(['[', '%']).next().unwrap_or("") {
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
        absent: Field::bare(absent),
        levels: None,
    })
}

/// The cells that a row lists, each with its attribute's position. Its weight, as in `,{3}`, comes after the last.
fn row<'a>(line: &'a str, attributes: &[Attribute]) -> Result<Vec<(usize, Field<'a>)>, String> {
    let mut words = Words(line);
    let is_sparse = words.skip('{');
    let cells = words.all()?;
    if is_sparse && !words.skip('}') {
        return Err("a sparse row lacks its closing brace".to_string());
    }
    words.0 = words.0.trim_start_matches(GAPS);
    let mut weight = None;
    if words.skip('{') {
        let word = words.next()?.filter(|_| words.skip('}'));
        let word = word.ok_or("a row's weight is one number in braces, as in {3}")?;
        weight = Some(Ok((attributes.len(), Field::bare(word.text))));
    }
    if !is_sparse && cells.len() != attributes.len() {
        return Err(format!(
            "has {} values, but {} attributes are declared",
            cells.len(),
            attributes.len()
        ));
    }
    let listed = match is_sparse {
        true => indexed(&cells, attributes.len())?,
        false => cells.into_iter().enumerate().collect(),
    };
    let value = |(at, cell): (usize, Field<'a>)| Ok((at, attributes[at].value(cell)?));
    listed.into_iter().map(value).chain(weight).collect()
}

/// `entries` are indices and values in turn. Of two values for one index, the later holds.
fn indexed<'a>(entries: &[Field<'a>], width: usize) -> Result<Vec<(usize, Field<'a>)>, String> {
    let mut cells = BTreeMap::new();
    for entry in entries.chunks(2) {
        let index = &entry[0].text;
        let at = index.parse().ok().filter(|&at: &usize| at < width);
        let at = at.ok_or_else(|| format!("'{index}' is not an index below {width}"))?;
        let value = entry
            .get(1)
            .ok_or_else(|| format!("index {index} has no value"))?;
        cells.insert(at, value.clone());
    }
    Ok(cells.into_iter().collect())
}

impl Attribute<'_> {
    /// What a word of a row means in this attribute.
    fn value<'a>(&self, word: Field<'a>) -> Result<Field<'a>, String> {
        let is_undeclared = self
            .levels
            .as_ref()
            .is_some_and(|levels| !levels.contains(&*word.text));
        if word.text == "?" && (word.form == Form::Bare || is_undeclared) {
            return Ok(Field::EMPTY);
        }
        if is_undeclared {
            return Err(format!(
                "'{}' is not a declared level of '{}'; add it, or write ?",
                word.text, self.name
            ));
        }
        Ok(match self.declared {
            Declared::Numeric => Field::bare(word.text),
            _ => Field::new(word.text, Form::Level),
        })
    }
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

    fn all(&mut self) -> Result<Vec<Field<'a>>, String> {
        std::iter::from_fn(|| self.next().transpose()).collect()
    }

    fn next(&mut self) -> Result<Option<Field<'a>>, String> {
        self.0 = self.0.trim_start_matches(GAPS);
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
                Ok(Some(Field::new(word, Form::Quoted)))
            }
            Some(_) => {
                let word;
                (word, self.0) = self.0.split_at(
                    self.0
                        .find([' ', '\t', ',', '{', '}'])
                        .unwrap_or(self.0.len()),
                );
                Ok(Some(Field::bare(word)))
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
