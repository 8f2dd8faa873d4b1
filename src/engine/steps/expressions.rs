//! A user's own columns and slices, written as SQL expressions.

use super::lags::{check_is_not_own_label, without_lags};
use crate::coref::{Corpus, Document};
use crate::error::{Error, Result};
use crate::store::{Evaluation, ExpressionFault, Value};
use crate::table::{Column, ColumnBuilder, Dataset, Role, Split};

/// Numeric if every value present is a number.
pub fn column_of(name: &str, values: Vec<Value>) -> Column {
    if values.iter().all(|value| value.text().is_none()) {
        let numbers = values
            .iter()
            .map(|value| value.number().unwrap_or(f64::NAN));
        return Column::from_numbers(name, numbers);
    }
    levels_of(name, &values)
}

/// A categorical column, in which an empty text is missing.
pub fn levels_of(name: &str, values: &[Value]) -> Column {
    let mut builder = ColumnBuilder::categorical(name);
    for text in values.iter().map(Value::to_string) {
        match text.is_empty() {
            true => builder.push_missing(),
            false => builder.push_level(&text),
        }
    }
    builder.finish()
}

/// The positions of the rows for which `condition` holds.
pub fn rows_where(
    condition: &str,
    columns: &[&Column],
    rows: usize,
    evaluation: Evaluation,
) -> Result<Vec<u32>> {
    let verdicts = evaluation.values(condition, "where", columns, rows);
    let verdicts = verdicts.map_err(|fault| fault.among(columns))?;
    if verdicts.iter().any(|verdict| verdict.text().is_some()) {
        return Err(Error::failed(format!(
            "'{condition}' gives text, not true or false; compare it, as in genre = 'news'"
        )));
    }
    let holds = |verdict: &Value| verdict.number().is_some_and(|number| number != 0.0);
    Ok((0..rows as u32)
        .filter(|&row| holds(&verdicts[row as usize]))
        .collect())
}

fn is_feature_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    !name.is_empty() && name.chars().all(is_allowed)
}

/// The two sides of `name=expression`.
pub fn split_definition(definition: &str) -> Result<(&str, &str)> {
    match definition.split_once('=') {
        Some((name, expression)) if is_feature_name(name.trim()) => Ok((name.trim(), expression)),
        _ => Err(Error::usage(format!(
            "--add takes name=expression, as in 'near=sent_dist < 2', not '{definition}'"
        ))),
    }
}

/// What a feature may be computed from.
fn all_but_the_label(data: &Dataset) -> Vec<&Column> {
    let label = &data.label().name;
    let columns = data.columns.iter();
    columns.filter(|column| column.name != *label).collect()
}

/// The value of the feature `name` in each row.
pub(super) fn feature_values(
    data: &Dataset,
    name: &str,
    expression: &str,
    evaluation: Evaluation,
) -> Result<Vec<Value>, ExpressionFault> {
    let visible = all_but_the_label(data);
    let (expression, lags) = without_lags(expression, data);
    let mut lagged = Vec::new();
    for lag in lags {
        let numbered = |keys: &str| {
            let ranking = format!("dense_rank() OVER (ORDER BY {keys})");
            let ranks = evaluation.values(&ranking, name, &visible, data.len());
            ranks.map(|ranks| column_of(keys, ranks))
        };
        let partitions = lag.partition.map(numbered).transpose()?;
        let sources = lag.sources(data, partitions.as_ref());
        if !evaluation.is_stored {
            check_is_not_own_label(data, partitions.as_ref(), &sources)
                .map_err(ExpressionFault::Other)?;
        }
        lagged.push(lag.column(data.label(), &sources));
    }
    let visible = Vec::from_iter(visible.into_iter().chain(&lagged));
    evaluation.values(&expression, name, &visible, data.len())
}

/// Adds the feature `name=expression`.
pub fn add_feature(data: &mut Dataset, definition: &str, evaluation: Evaluation) -> Result<()> {
    let (name, expression) = split_definition(definition)?;
    if data
        .columns
        .iter()
        .any(|taken| taken.name.eq_ignore_ascii_case(name))
    {
        return Err(Error::failed(format!(
            "there is already a column '{name}'; give the new one another name"
        )));
    }
    let label = &data.label().name;
    let visible = all_but_the_label(data);
    let advice = match data.with_role(Role::Time) {
        Some(time) => format!(
            ", except as lag({label}, N) OVER ([PARTITION BY …] ORDER BY {}), where N is 1 or more",
            time.name
        ),
        None => String::new(),
    };
    let explain = |fault| match fault {
        ExpressionFault::UnknownColumn {
            name: unknown,
            place,
        } if unknown.eq_ignore_ascii_case(label) => Error::failed(format!(
            "in '{name}': {place}\n'{label}' is the label, which a feature must not see{advice}"
        )),
        other => match other.among(&visible) {
            Error::Interrupted => Error::Interrupted,
            cause => Error::failed(format!("in '{name}': {cause}")),
        },
    };
    let values = feature_values(data, name, expression, evaluation).map_err(explain)?;
    data.columns.push(column_of(name, values));
    data.roles.push(Role::Feature);
    Ok(())
}

/// The rows for which `condition` holds, each in its split. It also sees `split`, `document` and `group`.
pub fn subset(data: &Dataset, condition: &str, evaluation: Evaluation) -> Result<Dataset> {
    let splits = Split::ALL.into_iter();
    let splits = splits.flat_map(|split| data.range(split).map(move |_| split.name()));
    let mut extra = vec![Column::from_levels("split", splits)];
    for (name, role) in [("document", Role::Document), ("group", Role::Group)] {
        extra.extend(data.with_role(role).map(|column| Column {
            name: name.to_string(),
            ..column.clone()
        }));
    }
    extra.retain(|column| data.column(&column.name).is_err());
    let visible: Vec<&Column> = data.columns.iter().chain(&extra).collect();
    let kept = rows_where(condition, &visible, data.len(), evaluation)?;
    if kept.is_empty() {
        return Err(Error::failed(format!(
            "no row satisfies '{condition}'; `describe` shows each column's values"
        )));
    }
    let kept_in = |split| {
        Vec::from_iter(
            kept.iter()
                .copied()
                .filter(|row| data.range(split).contains(row)),
        )
    };
    let [train, dev, test] = Split::ALL.map(kept_in);
    let subset = data.take([&train, &dev, &test]);
    subset.check_total_weights()?;
    Ok(subset)
}

/// The documents for which `condition` holds, each in its split.
pub fn corpus_subset(corpus: &Corpus, condition: &str, evaluation: Evaluation) -> Result<Corpus> {
    let documents: Vec<_> = corpus.documents().collect();
    let column = |name: &str, value: &dyn Fn(Split, &Document) -> Value| {
        let values = documents
            .iter()
            .map(|&(split, document)| value(split, document));
        column_of(name, values.collect())
    };
    let genre = column("genre", &|_, document| document.genre.clone().into());
    let columns = [
        &column("document", &|_, document| (&document.id).into()),
        &genre,
        &column("split", &|split, _| split.name().into()),
        &column("words", &|_, document| document.text.words().count().into()),
        &column("mentions", &|_, document| document.mentions.len().into()),
    ];
    let kept = rows_where(condition, &columns, documents.len(), evaluation)?;
    if kept.is_empty() {
        let genres = genre.levels().join(", ");
        return Err(Error::failed(format!(
            "no document satisfies '{condition}'; the genres are: {genres}"
        )));
    }
    let mut positions = 0..;
    corpus.filter(|_, _| {
        positions
            .next()
            .is_some_and(|at| kept.binary_search(&at).is_ok())
    })
}
