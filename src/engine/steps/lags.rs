//! The one way in which an expression may read the label: `lag(LABEL, N) OVER ([PARTITION BY …] ORDER BY TIME)`.
//!
//! SQLite never sees the label. Each such call is computed here, and becomes a column.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::store::{Token, tokens};
use crate::table::{Codes, Column, Dataset, MISSING, Role};

const LAG_PREFIX: &str = "_earlier_label_";
/// The share of a lag's values that may come from the row's own group, where a group keeps one label.
const TOLERATED_WITHIN_A_UNIT: f64 = 0.02;

/// A call of `lag` on the label.
pub struct Lag<'a> {
    steps: usize,
    /// The expressions after `PARTITION BY`.
    pub partition: Option<&'a str>,
    name: String,
}

/// The place of the first token that is `wanted` and in no inner parentheses, up to the one that closes the list.
fn find_in_list(tokens: &[Token], wanted: &str) -> Option<usize> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        let is_end = depth == 0 && (token.is(wanted) || token.is(")"));
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        is_end
    });
    end.filter(|&at| tokens[at].is(wanted))
}

/// What follows these words.
fn after<'a, 'b>(tokens: &'a [Token<'b>], words: &[&str]) -> Option<&'a [Token<'b>]> {
    let (head, rest) = tokens.split_at_checked(words.len())?;
    head.iter()
        .zip(words)
        .all(|(token, word)| token.is(word))
        .then_some(rest)
}

fn after_name<'a, 'b>(tokens: &'a [Token<'b>], name: &str) -> Option<&'a [Token<'b>]> {
    tokens
        .split_first()
        .filter(|(first, _)| first.names(name))
        .map(|(_, rest)| rest)
}

/// For the inside of a window that rises by the time: what comes before its `ORDER BY`, and after that clause.
fn ordered_by<'a, 'b>(window: &'a [Token<'b>], time: &str) -> Option<[&'a [Token<'b>]; 2]> {
    let (head, clause) = window.split_at(find_in_list(window, "order")?);
    let key = after(clause, &["order", "by"])?;
    let in_days = || after(after_name(after(key, &["julianday", "("])?, time)?, &[")"]);
    let rest = in_days().or_else(|| after_name(key, time))?;
    Some([head, after(rest, &["asc"]).unwrap_or(rest)])
}

impl<'a> Lag<'a> {
    /// The call at the start of `tokens`, if it has the allowed form, and its bytes in `expression`.
    fn parse(
        expression: &'a str,
        tokens: &[Token],
        data: &Dataset,
    ) -> Option<(Self, Range<usize>)> {
        let mut rest = after_name(after(tokens, &["lag", "("])?, &data.label().name)?;
        let mut steps = 1;
        if let Some([number, others @ ..]) = after(rest, &[","]) {
            (steps, rest) = (number.text.parse().ok().filter(|&steps| steps > 0)?, others);
        }
        let window = after(rest, &[")", "over", "("])?;
        let [head, tail] = ordered_by(window, &data.with_role(Role::Time)?.name)?;
        let partition = match head {
            [] => None,
            _ => Some(
                &expression[after(head, &["partition", "by"])?.first()?.start..head.last()?.end()],
            ),
        };
        let bytes = tokens[0].start..tail.first().filter(|token| token.is(")"))?.end();
        let name = format!("{LAG_PREFIX}{}_", bytes.start);
        Some((
            Self {
                steps,
                partition,
                name,
            },
            bytes,
        ))
    }

    /// For each row, the one so many times earlier in its partition. Of several rows at that time, it is the last.
    pub fn sources(&self, data: &Dataset, partitions: Option<&Column>) -> Vec<Option<usize>> {
        let rows = Vec::from_iter(0..data.len() as u32);
        let partition = |row: usize| partitions.map_or(MISSING, |all| all.code(row));
        let ranks = data
            .time_ranks(&rows)
            .expect("a lag is ordered by the time");
        let mut placed =
            Vec::from_iter((0..data.len()).map(|row| (partition(row), ranks[row], row)));
        placed.sort_unstable();
        let mut sources = vec![None; data.len()];
        for series in placed.chunk_by(|a, b| a.0 == b.0) {
            let times = || series.chunk_by(|a, b| a.1 == b.1);
            for (earlier, later) in times().zip(times().skip(self.steps)) {
                let source = earlier.last().map(|&(.., row)| row);
                later.iter().for_each(|&(.., row)| sources[row] = source);
            }
        }
        sources
    }

    /// The label of each row's source.
    pub fn column(&self, label: &Column, sources: &[Option<usize>]) -> Column {
        let code = |source: &Option<usize>| source.map_or(MISSING, |row| label.code(row));
        Column {
            name: self.name.clone(),
            codes: Codes::collect(label.distinct() as u32, sources.iter().map(code)),
            ..label.clone()
        }
    }
}

/// Refuses a lag that reads within partitions or groups that keep one label, and so gives a row its own.
pub fn check_is_not_own_label(
    data: &Dataset,
    partitions: Option<&Column>,
    sources: &[Option<usize>],
) -> Result<()> {
    let is_read_within = |unit: &Column| {
        let pairs = sources
            .iter()
            .enumerate()
            .filter_map(|(row, source)| Some((unit.code(row), unit.code((*source)?))));
        let within = pairs
            .clone()
            .filter(|&(own, earlier)| own != MISSING && own == earlier);
        within.count() as f64 > TOLERATED_WITHIN_A_UNIT * pairs.count() as f64
    };
    let units = [
        partitions,
        data.with_role(Role::Group),
        data.with_role(Role::Document),
    ];
    let mut units = units.into_iter().flatten();
    match units.find(|unit| is_read_within(unit) && data.keeps_label_within(unit)) {
        None => Ok(()),
        Some(unit) => Err(Error::failed(format!(
            "rows with one value of '{}' nearly always have one '{}', so this lag would give a row its own label; \
             lag a feature instead, or keep one row of each with `subset`",
            unit.name,
            data.label().name
        ))),
    }
}

/// Whether the `ORDER BY` of any window names the time.
pub fn has_window_in_time(expression: &str, time: &str) -> bool {
    let tokens = tokens(expression);
    let is_ordered = |at: usize| {
        let window = after(&tokens[at..], &["over", "("])?;
        let clause = &window[find_in_list(window, "order")?..find_in_list(window, ")")?];
        Some(clause.iter().any(|token| token.names(time)))
    };
    (0..tokens.len()).any(|at| is_ordered(at) == Some(true))
}

/// The expression with a column's name in place of each lag of the label, and those lags.
pub fn without_lags<'a>(expression: &'a str, data: &Dataset) -> (String, Vec<Lag<'a>>) {
    let (tokens, mut text, mut lags, mut copied) =
        (tokens(expression), String::new(), Vec::new(), 0);
    for at in 0..tokens.len() {
        if tokens[at].start >= copied
            && let Some((lag, bytes)) = Lag::parse(expression, &tokens[at..], data)
        {
            text += &format!("{} {} ", &expression[copied..bytes.start], lag.name);
            copied = bytes.end;
            lags.push(lag);
        }
    }
    (text + &expression[copied..], lags)
}

/// The columns that hold other rows' labels, or something computed from those.
#[derive(Default)]
pub struct LaggedColumns(Vec<String>);

impl LaggedColumns {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }

    /// Takes the next column of `data` that is derived. Refuses one that would carry a label back to an earlier row.
    pub fn admit(&mut self, name: &str, expression: &str, data: &Dataset) -> Result<()> {
        let Some(time) = data.with_role(Role::Time) else {
            return Ok(());
        };
        let (text, lags) = without_lags(expression, data);
        let tokens = tokens(&text);
        let is_read = |column: &String| tokens.iter().any(|token| token.names(column));
        if lags.is_empty() && !self.0.iter().any(is_read) {
            return Ok(());
        }
        self.0.push(name.to_string());
        match (0..tokens.len()).any(|at| may_look_ahead(&tokens[at..], &time.name)) {
            false => Ok(()),
            true => Err(Error::failed(format!(
                "'{name}' reads earlier labels, so it must not look at later rows, which hold its own row's label; \
                 end each window with ORDER BY {}, and use no subquery, lead or FOLLOWING",
                time.name
            ))),
        }
    }
}

/// Whether what starts here may read a later row.
fn may_look_ahead(tokens: &[Token], time: &str) -> bool {
    let is_any =
        |rest: &[Token], words: &[&str]| words.iter().any(|word| after(rest, &[word]).is_some());
    if let Some(arguments) = after(tokens, &["lag", "("]) {
        let steps = find_in_list(arguments, ",").map(|comma| &arguments[comma + 1..]);
        return steps.is_some_and(|steps| {
            !matches!(steps, [number, rest @ ..] if number.text.parse::<u32>().is_ok() && is_any(rest, &[",", ")"]))
        });
    }
    if let Some(window) = after(tokens, &["over", "("]) {
        let within_one_time =
            after(window, &["partition", "by"]).and_then(|keys| after_name(keys, time));
        let frame = ordered_by(window, time).map(|[_, frame]| frame);
        return !within_one_time.is_some_and(|rest| is_any(rest, &[")", ",", "order"]))
            && !frame.is_some_and(|frame| is_any(frame, &[")", ",", "rows", "range", "groups"]));
    }
    after(tokens, &["lead", "("]).is_some() || is_any(tokens, &["select", "following"])
}
