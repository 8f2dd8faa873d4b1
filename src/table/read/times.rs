//! One spelling for the times that binary formats store as numbers.

use chrono::TimeDelta;

pub(super) use crate::table::dates::spelt as moment;

/// Such as `03:00:00` or `-36:30:00.25`. A time of day is the duration since midnight.
pub(super) fn duration(length: TimeDelta) -> String {
    let sign = if length < TimeDelta::zero() { "-" } else { "" };
    let (seconds, nanoseconds) = (length.abs().num_seconds(), length.abs().subsec_nanos());
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let text = format!("{sign}{hours:02}:{minutes:02}:{seconds:02}.{nanoseconds:09}");
    text.trim_end_matches('0').trim_end_matches('.').to_string()
}
