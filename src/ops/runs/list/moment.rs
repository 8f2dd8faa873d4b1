//! The days and ages that `--since` and `--until` take.

use std::str::FromStr;

use chrono::{Days, NaiveDate, SecondsFormat, TimeDelta, Utc};

use crate::error::Result;

/// A day or a time. It is parsed from a date such as `2026-03-01`, from `yesterday`, or from an age such as `2h`.
#[derive(Debug, Clone)]
pub struct Moment(pub(super) String);

impl FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        date(text).map(Self)
    }
}

/// The time that lies so far back, as in `90m`, `2h`, `3 days` or `1w`.
fn time_ago(age: &str) -> Option<String> {
    let (count, unit) = age.split_at(age.find(|letter: char| letter.is_alphabetic())?);
    let units = [
        ("seconds", 1),
        ("minutes", 60),
        ("hours", 3600),
        ("days", 86_400),
        ("weeks", 604_800),
    ];
    let (_, seconds) = units
        .into_iter()
        .find(|(name, _)| name.starts_with(&unit.to_lowercase()))?;
    let span = TimeDelta::try_seconds(i64::from(count.trim().parse::<u16>().ok()?) * seconds)?;
    Some(
        Utc::now()
            .checked_sub_signed(span)?
            .to_rfc3339_opts(SecondsFormat::Secs, true),
    )
}

fn date(text: &str) -> Result<String, &'static str> {
    if let Some(time) = time_ago(text.trim()) {
        return Ok(time);
    }
    let today = Utc::now().date_naive();
    let spellings = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d %B %Y",
        "%B %d, %Y",
        "%B %d %Y",
    ];
    let day = match text.to_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.checked_sub_days(Days::new(1)),
        _ => spellings
            .iter()
            .find_map(|spelling| NaiveDate::parse_from_str(text.trim(), spelling).ok()),
    };
    day.map(|day| day.to_string())
        .filter(|day| day.as_str() > "1000")
        .ok_or("expected year-month-day, as in 2026-03-01, or an age such as 2h or 3d")
}
