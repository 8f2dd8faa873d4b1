//! The one way in which an expression may read the label: `lag(LABEL, N) OVER ([PARTITION BY …] ORDER BY TIME)`.
//!
//! SQLite never sees the label. Each such call is computed here, and becomes a column.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::store::{Token, Value, tokens};
use crate::table::{Column, Dataset, MISSING, Role};

const LAG_PREFIX: &str = "_earlier_label_";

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

    /// Each row's label so many times earlier in its partition. Of several rows at that time, the last gives it.
    pub fn column(&self, data: &Dataset, partitions: Option<Vec<Value>>) -> Column {
        let rows = Vec::from_iter(0..data.len() as u32);
        let partition = |row: usize| {
            partitions
                .as_ref()
                .and_then(|all| all[row].number())
                .unwrap_or(0.0) as u32
        };
        let ranks = data
            .time_ranks(&rows)
            .expect("a lag is ordered by the time");
        let mut placed =
            Vec::from_iter((0..data.len()).map(|row| (partition(row), ranks[row], row)));
        placed.sort_unstable();
        let (label, mut codes) = (data.label(), vec![MISSING; data.len()]);
        for series in placed.chunk_by(|a, b| a.0 == b.0) {
            let times = || series.chunk_by(|a, b| a.1 == b.1);
            for (earlier, later) in times().zip(times().skip(self.steps)) {
                let code = label.code(earlier[earlier.len() - 1].2);
                later.iter().for_each(|&(.., row)| codes[row] = code);
            }
        }
        Column {
            name: self.name.clone(),
            codes: crate::table::Codes::collect(label.distinct() as u32, codes.into_iter()),
            ..label.clone()
        }
    }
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
