//! Dates and date-times as numbers: days since 1970-01-01 in UTC, to the microsecond.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::identifiers::words_of;
use super::read::DateOrder;

const MICROSECONDS_IN_A_DAY: f64 = 86_400e6;

/// The forms that have one reading. A month's name may be long or short, and a space may be absent.
const SURE_FORMS: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d. %m. %Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%d-%b-%y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %d %B %Y",
    "%A, %B %d, %Y",
    "%Y年%m月%d日",
];
/// With the day first, and with the month first.
const TWIN_FORMS: [[&str; 2]; 3] = [
    ["%d/%m/%Y", "%m/%d/%Y"],
    ["%d-%m-%Y", "%m-%d-%Y"],
    ["%d/%m/%y", "%m/%d/%y"],
];
const CLOCK_FORMS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

const DATE_WORDS: [&str; 5] = ["date", "datetime", "day", "time", "timestamp"];
/// From about 1980 to 2060: a spreadsheet's days, and Unix's seconds and milliseconds.
const COUNTS: [Range<f64>; 3] = [29e3..59e3, 3e8..3e9, 3e11..3e12];

/// What a text means as a date.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Sure(f64),
    /// With the day first, and with the month first. At least one is a date.
    ByOrder([Option<f64>; 2]),
}

impl Reading {
    pub fn of(text: &str) -> Option<Self> {
        let text = text.trim();
        if !(6..=60).contains(&text.len()) || !text.contains(|letter: char| letter.is_ascii_digit())
        {
            return None;
        }
        let by_order = |forms: &[&str; 2]| {
            let both = forms.map(|form| read(text, form));
            (both != [None; 2]).then_some(Self::ByOrder(both))
        };
        // These two must have all their digits, or `1.2.10` and `2020-1` would be dates.
        let short_year = || {
            read(text, "%d.%m.%y")
                .filter(|_| text.find('.') == Some(2) && text.rfind('.') == Some(5))
        };
        let month = || match text.len() {
            7 if text.contains('-') => read(&format!("{text}-01"), "%Y-%m-%d"),
            _ => read(&format!("1 {text}"), "%d %B %Y"),
        };
        let sure = SURE_FORMS.iter().find_map(|form| read(text, form));
        sure.map(Self::Sure)
            .or_else(|| TWIN_FORMS.iter().find_map(by_order))
            .or_else(|| short_year().or_else(month).map(Self::Sure))
    }

    pub fn days(self, order: DateOrder) -> Option<f64> {
        match self {
            Self::Sure(days) => Some(days),
            Self::ByOrder(both) => both[usize::from(order == DateOrder::Mdy)],
        }
    }
}

/// A date in this form, which a time of day and a zone may follow.
fn read(text: &str, form: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, form).ok()?;
    if !(1000..=9999).contains(&date.year()) {
        return None;
    }
    if rest.is_empty() {
        return Some(days(date.into()));
    }
    let clock = rest.strip_prefix(['T', ' ', ',', ':'])?.trim_start();
    let parse = |form: &&str| NaiveTime::parse_and_remainder(clock, form).ok();
    let (time, zone) = CLOCK_FORMS.iter().find_map(parse)?;
    Some(days(date.and_time(time) - offset(zone.trim())?))
}

/// Such as `Z`, `+01`, `-0330` or `+05:30`.
fn offset(zone: &str) -> Option<TimeDelta> {
    if ["", "Z", "UTC", "GMT"].contains(&zone) {
        return Some(TimeDelta::zero());
    }
    let digits = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let number = i64::from(digits.parse::<u16>().ok()?);
    let minutes = match digits.len() {
        2 => 60 * number,
        4 => 60 * (number / 100) + number % 100,
        _ => return None,
    };
    Some(TimeDelta::minutes(if zone.starts_with('-') {
        -minutes
    } else {
        minutes
    }))
}

fn days(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_micros() as f64 / MICROSECONDS_IN_A_DAY
}

/// The roundest moment that has this number. Centuries from 1970, a number does not tell every microsecond apart.
pub(super) fn moment(number: f64) -> NaiveDateTime {
    let rounded = |step: i64| {
        let steps = (number * (MICROSECONDS_IN_A_DAY / step as f64)).round() as i64;
        let moment = DateTime::from_timestamp_micros(steps.saturating_mul(step));
        moment.unwrap_or_default().naive_utc()
    };
    let mut round = [1_000_000, 1000].into_iter().map(rounded);
    round
        .find(|&moment| days(moment) == number)
        .unwrap_or_else(|| rounded(1))
}

/// As in ISO 8601: a date alone if the time is midnight.
pub(super) fn spelt(moment: NaiveDateTime) -> String {
    match moment.time() == NaiveTime::MIN {
        true => moment.date().to_string(),
        false => moment.to_string(),
    }
}

/// Whether a number in a column of this name is a date: 20240131 or, if the name says so, a spreadsheet's or Unix's count.
pub(super) fn is_coded(name: &str, number: f64) -> bool {
    let is_named = || {
        words_of(name)
            .iter()
            .any(|word| DATE_WORDS.contains(&word.as_str()))
    };
    is_compact(number) || COUNTS.iter().any(|counts| counts.contains(&number)) && is_named()
}

fn is_compact(number: f64) -> bool {
    let digits = number as u32;
    f64::from(digits) == number
        && (1900_0000..2100_0000).contains(&digits)
        && NaiveDate::from_ymd_opt(digits as i32 / 10_000, digits / 100 % 100, digits % 100)
            .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respelt(text: &str, order: DateOrder) -> Option<String> {
        Some(spelt(moment(Reading::of(text)?.days(order)?)))
    }

    #[test]
    fn the_usual_spellings_are_one_date() {
        let spellings = "2024-01-31|2024/1/31|31.1.2024|31.01.24|31/01/2024|31/1/24|31-01-2024|31 Jan 2024|31JAN2024|\
                         31-Jan-24|January 31, 2024|Wed, 31 Jan 2024|2024年1月31日|2024-01-31T00:00:00Z|\
                         2024-01-31 05:30:00+05:30|2024-01-30 23:00 -01|31/01/2024 12:00 AM";
        for text in spellings.split('|') {
            let days = Reading::of(text).and_then(|reading| reading.days(DateOrder::Dmy));
            assert_eq!(days, Some(19753.0), "{text}");
        }
        assert_eq!(
            respelt("1/2/2024 3:04:05 PM", DateOrder::Mdy).unwrap(),
            "2024-01-02 15:04:05"
        );
        for month in ["2024-03", "March 2024"] {
            assert_eq!(respelt(month, DateOrder::Dmy).unwrap(), "2024-03-01");
        }
        for other in [
            "1.2.10",
            "2024-13-01",
            "10-11-12",
            "20240131",
            "2024-01-31x",
            "12:30:00",
            "1/2/3",
            "May 12",
        ] {
            assert_eq!(Reading::of(other), None, "{other}");
        }
    }

    #[test]
    fn a_moment_is_spelt_as_it_was_read() {
        let moments = [
            "1000-01-01",
            "1969-12-31 23:59:59.999999",
            "2031-07-09 08:01:02.000003",
            "9999-12-31 23:59:59.999",
        ];
        for text in moments {
            assert_eq!(respelt(text, DateOrder::Dmy).unwrap(), text);
        }
    }
}
