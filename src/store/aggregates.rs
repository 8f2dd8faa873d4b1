//! `stdev`, `median`, `quantile` and `corr`, which SQLite lacks. Like its own aggregates, they pass over NULL.

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};

use super::Value;
use crate::stats::{deviation, quantile};

fn fault(cause: &str) -> rusqlite::Error {
    rusqlite::Error::UserFunctionError(cause.into())
}

/// An argument, unless it is NULL.
fn number(call: &Context<'_>, argument: usize) -> rusqlite::Result<Option<f64>> {
    let number = match call.get::<Value>(argument)? {
        Value::Null => return Ok(None),
        Value::Text(text) => text.trim().parse().ok(),
        value => value.number(),
    };
    let is_text = || fault("corr, stdev, median and quantile need numbers, and got text");
    number.map(Some).ok_or_else(is_text)
}

/// Takes a group's numbers in order, and the second argument.
struct Summary(fn(&[f64], f64) -> f64);

#[derive(Default)]
struct Group {
    numbers: Vec<f64>,
    share: f64,
}

impl Aggregate<Group, Option<f64>> for Summary {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Group> {
        Ok(Group::default())
    }

    fn step(&self, call: &mut Context<'_>, group: &mut Group) -> rusqlite::Result<()> {
        if call.len() > 1 {
            let share = call
                .get::<Value>(1)?
                .number()
                .filter(|share| (0.0..=1.0).contains(share));
            group.share = share
                .ok_or_else(|| fault("a quantile is from 0 to 1, as in quantile(value, 0.9)"))?;
        }
        group.numbers.extend(number(call, 0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, group: Option<Group>) -> rusqlite::Result<Option<f64>> {
        let Group { mut numbers, share } = group.unwrap_or_default();
        numbers.sort_by(f64::total_cmp);
        let summary = (!numbers.is_empty()).then(|| self.0(&numbers, share));
        Ok(summary.filter(|summary| !summary.is_nan()))
    }
}

/// Pearson's correlation, which is NULL where either side is constant.
struct Correlation;

/// Welford's running sums, of the pairs less the first one, so that a large offset costs no digits.
#[derive(Default)]
struct Comoments {
    count: f64,
    first: Option<[f64; 2]>,
    means: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

impl Aggregate<Comoments, Option<f64>> for Correlation {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Comoments> {
        Ok(Comoments::default())
    }

    fn step(&self, call: &mut Context<'_>, sums: &mut Comoments) -> rusqlite::Result<()> {
        let (Some(x), Some(y)) = (number(call, 0)?, number(call, 1)?) else {
            return Ok(());
        };
        let first = *sums.first.get_or_insert([x, y]);
        let gaps = [x - first[0] - sums.means[0], y - first[1] - sums.means[1]];
        let weight = sums.count / (sums.count + 1.0);
        sums.count += 1.0;
        sums.products += weight * gaps[0] * gaps[1];
        for (side, gap) in gaps.into_iter().enumerate() {
            sums.means[side] += gap / sums.count;
            sums.squares[side] += weight * gap * gap;
        }
        Ok(())
    }

    fn finalize(
        &self,
        _: &mut Context<'_>,
        sums: Option<Comoments>,
    ) -> rusqlite::Result<Option<f64>> {
        let Comoments {
            squares: [x, y],
            products,
            ..
        } = sums.unwrap_or_default();
        // One root is exact for a straight line, and two cannot overflow.
        let scale = if (x * y).is_normal() {
            (x * y).sqrt()
        } else {
            x.sqrt() * y.sqrt()
        };
        Ok(scale
            .is_normal()
            .then(|| (products / scale).clamp(-1.0, 1.0)))
    }
}

pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_aggregate_function(
        "stdev",
        1,
        flags,
        Summary(|numbers, _| deviation(numbers)),
    )?;
    connection.create_aggregate_function(
        "median",
        1,
        flags,
        Summary(|numbers, _| quantile(numbers, 0.5)),
    )?;
    connection.create_aggregate_function("corr", 2, flags, Correlation)?;
    connection.create_aggregate_function("quantile", 2, flags, Summary(quantile))
}
