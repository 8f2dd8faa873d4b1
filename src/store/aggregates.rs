//! `stdev`, `median` and `quantile`, which SQLite lacks. Like its own aggregates, they pass over NULL.

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};

use super::Value;
use crate::stats::{deviation, quantile};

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
        let fault = |cause: &str| rusqlite::Error::UserFunctionError(cause.into());
        if call.len() > 1 {
            let share = call
                .get::<Value>(1)?
                .number()
                .filter(|share| (0.0..=1.0).contains(share));
            group.share = share
                .ok_or_else(|| fault("a quantile is from 0 to 1, as in quantile(value, 0.9)"))?;
        }
        let number = match call.get::<Value>(0)? {
            Value::Null => return Ok(()),
            Value::Text(text) => text.trim().parse().ok(),
            value => value.number(),
        };
        group.numbers.push(
            number.ok_or_else(|| fault("stdev, median and quantile need numbers, and got text"))?,
        );
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, group: Option<Group>) -> rusqlite::Result<Option<f64>> {
        let Group { mut numbers, share } = group.unwrap_or_default();
        numbers.sort_by(f64::total_cmp);
        let summary = (!numbers.is_empty()).then(|| self.0(&numbers, share));
        Ok(summary.filter(|summary| !summary.is_nan()))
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
    connection.create_aggregate_function("quantile", 2, flags, Summary(quantile))
}
