//! The group `own`: the features that are made of a user's attributes of words.

use super::Usage;
use super::analysis::{Agreement, Symbol, Syntax};
use super::declaration::{Side, sides};
use super::values::UNDEFINED;
use crate::coref::corpus::attribute::{Attribute, Value, WordValues};
use crate::coref::corpus::example::Example;
use crate::table::{Column, ColumnBuilder};

/// With the two sides of a pair, these stand before `misc_` and an attribute's name.
pub(super) const AGREE: &str = "agree_";
pub(super) const DIFFERENCE: &str = "diff_";
const STEM: &str = "misc_";

fn name(prefix: &str, attribute: &str) -> String {
    format!("{prefix}{STEM}{attribute}")
}

/// In the order of their columns.
pub fn names(attribute: &Attribute) -> Vec<String> {
    let prefixes = [Side::CANDIDATE.prefix, Side::ANAPHOR.prefix, AGREE].into_iter();
    let prefixes = prefixes.chain(attribute.cuts.as_ref().map(|_| DIFFERENCE));
    prefixes
        .map(|prefix| name(prefix, &attribute.name))
        .collect()
}

impl Usage {
    /// Whether any feature of the attribute is in use. Mentions are found by those that are.
    pub fn reads(&self, attribute: &Attribute) -> bool {
        names(attribute).iter().any(|name| self.has_column(name))
    }

    /// The attributes whose feature with this prefix is in use.
    pub(super) fn attributes(&self, prefix: &str) -> Vec<String> {
        let attribute = |name: &String| Some(name.strip_prefix(prefix)?.strip_prefix(STEM)?.into());
        self.names().iter().filter_map(attribute).collect()
    }
}

impl WordValues {
    pub fn of_word(&self, node: usize) -> Option<&Value> {
        self.values.get(node)?.as_ref()
    }

    /// That of a mention's head or, if it has none, of another word of the same name or fixed expression.
    pub fn of_head(&self, syntax: &Syntax, head: usize) -> Option<&Value> {
        let is_joined = |&&child: &&usize| {
            matches!(syntax.words[child].relation, "flat" | "fixed" | "goeswith")
        };
        let mut joined = syntax.words[head].children.iter().filter(is_joined);
        self.of_word(head)
            .or_else(|| joined.find_map(|&child| self.of_word(child)))
    }

    /// A column of some of its values, under its name after `prefix`.
    pub fn column<'a>(
        &self,
        prefix: &str,
        values: impl Iterator<Item = Option<&'a Value>>,
    ) -> Column {
        let name = name(prefix, &self.name);
        if self.is_numeric {
            return Column::from_numbers(&name, values.map(number));
        }
        let level = |value: Option<&'a Value>| match value {
            Some(Value::Level(level)) => level.as_str(),
            _ => UNDEFINED,
        };
        levels(&name, values.map(level))
    }
}

fn number(value: Option<&Value>) -> f64 {
    match value {
        Some(&Value::Number(number, _)) => number,
        _ => f64::NAN,
    }
}

fn levels<'a>(name: &str, levels: impl Iterator<Item = &'a str>) -> Column {
    let mut column = ColumnBuilder::categorical(name);
    levels.for_each(|level| column.push_level(level));
    column.finish()
}

impl Value {
    /// As a network reads it.
    pub fn symbol(&self) -> Symbol {
        match self {
            Self::Level(level) => Symbol::of(level),
            Self::Number(_, range) => Symbol(*range as u64),
        }
    }

    /// It is the same only for equal values.
    pub(super) fn key(&self) -> Symbol {
        match self {
            Self::Number(number, _) => Symbol(number.to_bits()),
            level => level.symbol(),
        }
    }
}

pub(super) fn value_of<'a>(syntax: &'a Syntax, attribute: &str, head: usize) -> Option<&'a Value> {
    let mut attributes = syntax.text.attributes.iter();
    attributes
        .find(|read| read.name == attribute)?
        .of_head(syntax, head)
}

/// The columns of all the attributes that the text has been given. `heads` are those of its mentions.
pub(super) fn columns(
    syntax: &Syntax,
    heads: impl Iterator<Item = usize> + Clone,
    pairs: &[(u32, u32)],
) -> Vec<Column> {
    let mut columns = Vec::new();
    for attribute in &syntax.text.attributes {
        let values = Vec::from_iter(heads.clone().map(|head| attribute.of_head(syntax, head)));
        for (side, rows) in sides(pairs) {
            columns.push(
                attribute
                    .column(side.prefix, values.iter().copied())
                    .take(&rows),
            );
        }
        let both = pairs
            .iter()
            .map(|&(anaphor, candidate)| (values[anaphor as usize], values[candidate as usize]));
        let agreement = |(anaphor, candidate): (Option<&Value>, Option<&Value>)| {
            let known = anaphor
                .zip(candidate)
                .map(|(one, other)| Agreement::of(one == other));
            Agreement::NAMES[known.unwrap_or(Agreement::Unknown) as usize]
        };
        columns.push(levels(
            &name(AGREE, &attribute.name),
            both.clone().map(agreement),
        ));
        if attribute.is_numeric {
            let differences = both.map(|(anaphor, candidate)| number(anaphor) - number(candidate));
            columns.push(Column::from_numbers(
                &name(DIFFERENCE, &attribute.name),
                differences,
            ));
        }
    }
    columns
}

/// Names the attributes that all but tell the entities apart, as one that was made from the answers would.
pub fn leak_remarks(examples: &[Example]) -> Vec<String> {
    const LEAST_REPEATS: usize = 50;
    let attributes = examples
        .first()
        .map_or(&[][..], |first| &first.text.attributes);
    // For each: the mentions that repeat an earlier one's value, and those of them that corefer with the closest such.
    let (mut counts, mut anaphors) = (vec![[0; 2]; attributes.len()], 0);
    for example in examples.iter().filter(|_| !attributes.is_empty()) {
        let syntax = Syntax::new(example.text);
        anaphors += example.antecedents().iter().flatten().count();
        for (attribute, [repeats, right]) in example.text.attributes.iter().zip(&mut counts) {
            let mut latest = foldhash::HashMap::default();
            for (span, entity) in example.spans.iter().zip(&example.entities) {
                let value = attribute.of_head(&syntax, syntax.head(span));
                if let Some(earlier) = value.and_then(|value| latest.insert(value.key(), entity)) {
                    *repeats += 1;
                    *right += usize::from(earlier == entity);
                }
            }
        }
    }
    let remark = |(attribute, [repeats, right]): (&WordValues, [usize; 2])| {
        (repeats >= LEAST_REPEATS && 10 * right >= 9 * repeats && 5 * right >= anaphors).then(|| {
            format!(
                "'{}' nearly gives the answers: {right} of the {repeats} mentions that repeat a value corefer by it. \
                 If it was made from the coreference marks, the scores are too high",
                attribute.name
            )
        })
    };
    attributes.iter().zip(counts).filter_map(remark).collect()
}
