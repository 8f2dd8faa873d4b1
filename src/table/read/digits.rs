//! The digits that a spelling has, and its number has not. They matter where a value is a name.

use super::Decimal;

/// A float holds any number of this many digits.
const SAFE_DIGITS: usize = 15;
/// No float needs more digits than this.
const MOST_DIGITS: usize = 17;

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits before and after the decimal mark, for a number with no exponent and no grouping.
fn whole_and_fraction(text: &str, decimal: Decimal) -> Option<(&str, &str)> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned
        .split_once(decimal.mark())
        .unwrap_or((unsigned, ""));
    (is_digits(whole) && (fraction.is_empty() || is_digits(fraction))).then_some((whole, fraction))
}

/// Whether `text` is digits alone, and has a leading zero or the length of an id.
pub(super) fn is_padded_or_long(text: &str) -> bool {
    is_digits(text) && (text.len() > SAFE_DIGITS || text.len() > 1 && text.starts_with('0'))
}

/// Whether `text` has leading zeros, or more digits than a float holds.
pub(super) fn loses_identity(text: &str, decimal: Decimal) -> bool {
    let Some((whole, fraction)) = whole_and_fraction(text, decimal) else {
        return false;
    };
    if whole.len() > 1 && whole.starts_with('0') {
        return true;
    }
    if text.len() <= SAFE_DIGITS {
        return false;
    }
    match fraction.trim_end_matches('0') {
        "" => whole
            .parse::<f64>()
            .is_ok_and(|number| number.to_string() != whole),
        fraction => format!("{whole}{fraction}").trim_start_matches('0').len() > MOST_DIGITS,
    }
}

/// Whether a number would also drop the last zero of `1.10`, the sign of `+420`, or the letter of `12E3`.
///
/// `1.0` and `1e-05` lose nothing, since programs write floats so.
pub(super) fn loses_digits(text: &str, decimal: Decimal) -> bool {
    if let Some((before, after)) = text.split_once(['e', 'E']) {
        return is_digits(before) && is_digits(after);
    }
    let ends_in_zero = whole_and_fraction(text, decimal)
        .is_some_and(|(_, fraction)| fraction.len() > 1 && fraction.ends_with('0'));
    ends_in_zero || text.starts_with('+') || loses_identity(text, decimal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_lose_digits_and_measurements_do_not() {
        let losses = |text| [loses_identity, loses_digits].map(|loses| loses(text, Decimal::Point));
        for text in ["007", "-01.5", "9007199254740993", "0.12345678901234567891"] {
            assert_eq!(losses(text), [true, true], "{text}");
        }
        for text in ["1.10", "+420", "12E3"] {
            assert_eq!(losses(text), [false, true], "{text}");
        }
        for text in [
            "0",
            "0.5",
            "1.0",
            "100",
            "1e-05",
            "0.30000000000000004",
            "9007199254740992",
        ] {
            assert_eq!(losses(text), [false, false], "{text}");
        }
    }
}
