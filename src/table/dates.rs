//! Dates and date-times as numbers: days since 1970-01-01 in UTC, to the microsecond.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};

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
/// A month, after which its first day is put.
const MONTH_FORMS: [&str; 6] = ["%B %Y", "%B-%Y", "%B/%Y", "%b-%y", "%Y %B", "%Y-%B"];

/// A short year that stands alone is within fifty years of this one.
const USUAL_MIDDLE_YEAR: i32 = 2000;

const PERIOD_WORDS: [&str; 7] = [
    "month",
    "period",
    "quarter",
    "week",
    "yearmonth",
    "ym",
    "yyyymm",
];
const YEAR_WORDS: [&str; 2] = ["year", "yr"];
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
        Self::around(text, USUAL_MIDDLE_YEAR)
    }

    /// A short year is one of the hundred that start fifty before `middle_year`.
    pub fn around(text: &str, middle_year: i32) -> Option<Self> {
        let (text, read) = (text.trim(), |text: &str, form: &str| {
            read(text, form, middle_year)
        });
        if !(6..=60).contains(&text.len()) || !text.contains(|letter: char| letter.is_ascii_digit())
        {
            return None;
        }
        let by_order = |forms: &[&str; 2]| {
            let both = forms.map(|form| read(text, form));
            (both != [None; 2]).then_some(Self::ByOrder(both))
        };
        // This must have all its digits, or `1.2.10` would be a date.
        let short_year = || {
            read(text, "%d.%m.%y")
                .filter(|_| text.find('.') == Some(2) && text.rfind('.') == Some(5))
        };
        let sure = SURE_FORMS.iter().find_map(|form| read(text, form));
        sure.map(Self::Sure)
            .or_else(|| TWIN_FORMS.iter().find_map(by_order))
            .or_else(|| {
                short_year()
                    .or_else(|| period(text, middle_year))
                    .map(Self::Sure)
            })
    }

    pub fn days(self, order: DateOrder) -> Option<f64> {
        match self {
            Self::Sure(days) => Some(days),
            Self::ByOrder(both) => both[usize::from(order == DateOrder::Mdy)],
        }
    }
}

/// A date in this form, which a time of day and a zone may follow.
fn read(text: &str, form: &str, middle_year: i32) -> Option<f64> {
    let (mut date, rest) = NaiveDate::parse_and_remainder(text, form).ok()?;
    if form.contains("%y") {
        let earliest = middle_year - 50;
        date = date.with_year(earliest + (date.year() - earliest).rem_euclid(100))?;
    }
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

/// The first day of a half-year, a quarter, a month or a week.
fn period(text: &str, middle_year: i32) -> Option<f64> {
    let named = |form: &&str| read(&format!("{text}|1"), &format!("{form}|%d"), middle_year);
    numbered_period(text)
        .map(|date| days(date.into()))
        .or_else(|| MONTH_FORMS.iter().find_map(named))
}

/// Such as `1970Q1`, `Q1 1970`, `2018-W01`, `2024M01`, `2024-01` or `01/2024`.
fn numbered_period(text: &str) -> Option<NaiveDate> {
    const MARKS: [char; 5] = ['-', ' ', '/', '_', ':'];
    let number = |digits: &str| {
        let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse::<u32>().ok().filter(|_| is_plain)
    };
    let year_of = |digits| Some(number(digits).filter(|&year| year >= 1000)? as i32);
    let (year, rest) = match text.split_at_checked(4) {
        Some((digits, rest)) if year_of(digits).is_some() => (year_of(digits)?, rest),
        _ => {
            let (rest, digits) = text.split_at_checked(text.len().checked_sub(4)?)?;
            (year_of(digits)?, rest)
        }
    };
    let month = |month: u32| NaiveDate::from_ymd_opt(year, month, 1);
    let part = rest.trim_matches(MARKS);
    // A bare month must have both digits and a mark, or `2020-1` and `202001` would be dates.
    if let Some(bare) = number(part) {
        return month(bare)
            .filter(|_| part.len() == 2 && rest.len() == 3 && rest.contains(['-', '/']));
    }
    let (unit, count) = part.split_at_checked(1)?;
    // Any four digits and a letter may be a code.
    let count = number(count).filter(|_| (1600..2200).contains(&year))?;
    match (unit, count) {
        ("H" | "h", 1..=2) => month(6 * count - 5),
        ("Q" | "q", 1..=4) => month(3 * count - 2),
        ("M" | "m", _) => month(count),
        // Calendars other than ISO's have a week 0, or a week 53 in any year.
        ("W" | "w", 0..=53) => {
            let first = NaiveDate::from_isoywd_opt(year, 1, Weekday::Mon)?;
            Some(first + TimeDelta::weeks(i64::from(count) - 1))
        }
        _ => None,
    }
}

/// Whether a date's year has only two digits.
pub(super) fn has_short_year(date: &str) -> bool {
    let before_the_minutes = date.split(':').next().unwrap_or(date);
    let mut runs = before_the_minutes.split(|letter: char| !letter.is_ascii_digit());
    runs.all(|run| run.len() < 4)
}

/// The middle of the shortest stretch of years that end as those of these dates do.
///
/// It starts in the 1900s, unless it can lie within 2000 to 2049.
pub(super) fn middle_of_short_years(dates: impl Iterator<Item = f64>) -> i32 {
    let endings = BTreeSet::from_iter(dates.map(|days| moment(days).year() % 100));
    let stretch = |&first: &i32| {
        let before = endings.range(..first).next_back().map(|last| last + 100);
        (first, before.or(endings.last().copied()).unwrap_or(first))
    };
    // Of equally short ones, that which starts nearest to 1930.
    let shortest = endings
        .iter()
        .map(stretch)
        .min_by_key(|&(first, last)| (last - first, first.abs_diff(30)));
    shortest.map_or(USUAL_MIDDLE_YEAR, |(first, last)| {
        (first + last + 1) / 2 + if last < 50 { 2000 } else { 1900 }
    })
}

/// The year midway between the first and the last of these ascending dates.
pub(super) fn middle_year(dates: &[f64]) -> Option<i32> {
    Some((moment(*dates.first()?).year() + moment(*dates.last()?).year() + 1) / 2)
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

fn has_word(name: &str, words: &[&str]) -> bool {
    words_of(name)
        .iter()
        .any(|word| words.contains(&word.as_str()))
}

/// Whether a column's name is such as `date` or `month`.
pub(super) fn names_a_time(name: &str) -> bool {
    has_word(name, &DATE_WORDS) || has_word(name, &PERIOD_WORDS)
}

/// Whether a number in a column of this name is a date: 20240131 or, if the name says so, 202401, 2024, or a
/// spreadsheet's or Unix's count.
pub(super) fn is_coded(name: &str, number: f64) -> bool {
    let is_any = |words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word));
    is_compact(number)
        || COUNTS.iter().any(|counts| counts.contains(&number)) && has_word(name, &DATE_WORDS)
        || is_month(number) && names_a_time(name)
        || is_year(number) && (is_any(&YEAR_WORDS) || is_any(&["date"]))
}

/// Whether these numbers may be months such as 202401 or, by their column's name, years.
pub(super) fn may_be_periods(name: &str, numbers: &[f64]) -> bool {
    let are_all = |is: fn(f64) -> bool| numbers.iter().all(|&number| is(number));
    are_all(is_month) || are_all(is_year) && (has_word(name, &YEAR_WORDS) || names_a_time(name))
}

/// Whether a date is spelt as a week or something longer.
pub(super) fn is_period(date: &str) -> bool {
    match date.trim().parse() {
        Ok(number) => is_month(number) || is_year(number),
        Err(_) => period(date.trim(), USUAL_MIDDLE_YEAR).is_some(),
    }
}

pub(super) fn is_year(number: f64) -> bool {
    number.fract() == 0.0 && (1000.0..=2100.0).contains(&number)
}

fn is_month(number: f64) -> bool {
    number.fract() == 0.0 && is_compact(100.0 * number + 1.0)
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
        let periods = "2024-07|July 2024|Jul-24|Jul-2024|2024 Jul|07/2024|2024M07|2024Q3|2024-Q3|Q3 2024|2024q3|2024H2|2024-W27";
        for period in periods.split('|') {
            let first_day = respelt(period, DateOrder::Dmy);
            assert_eq!(first_day.as_deref(), Some("2024-07-01"), "{period}");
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
            "2024Q5",
            "202401",
            "2020-1",
            "4711M2",
        ] {
            assert_eq!(Reading::of(other), None, "{other}");
        }
    }

    #[test]
    fn short_years_span_the_shortest_stretch() {
        for years in [
            [1949, 1953, 1968],
            [1960, 1969, 1976],
            [1965, 1999, 2024],
            [2000, 2016, 2031],
        ] {
            let texts = years.map(|year| format!("01-Jan-{:02}", year % 100));
            let days = |text, middle| {
                Reading::around(text, middle)
                    .unwrap()
                    .days(DateOrder::Dmy)
                    .unwrap()
            };
            let middle = middle_of_short_years(
                texts
                    .iter()
                    .map(|text| days(text.as_str(), USUAL_MIDDLE_YEAR)),
            );
            assert_eq!(
                texts
                    .each_ref()
                    .map(|text| moment(days(text.as_str(), middle)).year()),
                years
            );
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
