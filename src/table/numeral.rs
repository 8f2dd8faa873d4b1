//! Numbers to and from text, quickly and with the standard library's results.

use std::io::Write;

/// The most decimals for which a power of five fits in 63 bits.
const MOST_DECIMALS: usize = 27;
/// Up to here a power of ten is exact as a float.
const MOST_EXACT_POWER: usize = 22;
/// Any number of so many digits fits in 64 bits.
const MOST_DIGITS: usize = 19;
/// A whole number of more digits may be an id.
const MOST_WHOLE_DIGITS: usize = 15;
/// Digits below this are found again by rounding their number.
const ROUNDS_BACK: u64 = 1 << 50;
/// The digit 0 in each byte.
const ZEROS: u64 = 0x3030_3030_3030_3030;

const POWERS_OF_FIVE: [u64; MOST_DECIMALS + 1] = {
    let (mut powers, mut at) = ([1; MOST_DECIMALS + 1], 1);
    while at <= MOST_DECIMALS {
        powers[at] = 5 * powers[at - 1];
        at += 1;
    }
    powers
};

/// 2¹²⁶ over each power of five, when that is shifted to fill 64 bits.
const RECIPROCALS: [u64; MOST_DECIMALS + 1] = {
    let (mut reciprocals, mut at) = (POWERS_OF_FIVE, 0);
    while at <= MOST_DECIMALS {
        let five = POWERS_OF_FIVE[at];
        reciprocals[at] = ((1u128 << 126) / (five << five.leading_zeros()) as u128) as u64;
        at += 1;
    }
    reciprocals
};

pub(super) const POWERS_OF_TEN: [f64; MOST_DECIMALS + 1] = {
    let (mut powers, mut at) = ([1.0; MOST_DECIMALS + 1], 1);
    while at <= MOST_DECIMALS {
        powers[at] = POWERS_OF_FIVE[at] as f64 * (1u64 << at) as f64;
        at += 1;
    }
    powers
};

/// A number as programs write one, such as `-12.50`, `0,5` or `1.2e-05`: with no leading zero, plus sign or grouping.
#[derive(Debug, Clone, Copy)]
pub(super) struct Numeral {
    pub value: f64,
    /// Numerals of one shape differ in their digits alone, and no rule of the readers tells them apart.
    pub shape: u32,
    /// The digits without the decimal mark.
    digits: u64,
    /// The value is the digits over this power of ten.
    scale: i32,
}

/// Appends the digits from `at` on to `digits`, and gives their end.
#[inline(always)]
fn read_digits(text: &[u8], mut at: usize, digits: &mut u64) -> usize {
    while let Some(digit @ 0..=9) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        *digits = digits.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    at
}

/// The number that eight bytes spell, if all are digits.
#[inline(always)]
fn eight_digits(bytes: u64) -> Option<u64> {
    let digits = bytes.wrapping_sub(ZEROS);
    if (bytes.wrapping_add(0x4646_4646_4646_4646) | digits) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

#[inline(always)]
fn eight_at(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?))
}

/// `digits` followed by the last `count` of eight bytes, if those are digits.
#[inline(always)]
fn followed_by(digits: u64, bytes: u64, count: usize) -> Option<u64> {
    let kept = u64::MAX.unbounded_shl(64 - 8 * count as u32);
    let more = eight_digits(bytes & kept | ZEROS & !kept)?;
    Some(
        digits
            .wrapping_mul(POWERS_OF_FIVE[count] << count)
            .wrapping_add(more),
    )
}

/// `digits` followed by all from `at` on. The lengths of fractions vary, so a loop over them would be mispredicted.
#[inline(always)]
fn followed_by_rest(mut digits: u64, text: &[u8], at: usize) -> Option<u64> {
    let (rest, last) = (text.len() - at, eight_at(text, text.len().checked_sub(8)?)?);
    if rest > 8 {
        let first = Some(rest.saturating_sub(16)).filter(|&count| count <= 8)?;
        let second = rest - 8 - first;
        digits = followed_by(
            digits,
            eight_at(text, at)?.unbounded_shl(64 - 8 * first as u32),
            first,
        )?;
        digits = followed_by(
            digits,
            eight_at(text, at + first)? << (64 - 8 * second),
            second,
        )?;
    }
    followed_by(digits, last, rest.min(8))
}

/// As [`read_digits`], eight at a time.
#[inline(always)]
fn read_fraction(text: &[u8], mut at: usize, digits: &mut u64) -> usize {
    if let Some(all) = followed_by_rest(*digits, text, at) {
        *digits = all;
        return text.len();
    }
    while let Some(more) = eight_at(text, at).and_then(|bytes| followed_by(*digits, bytes, 8)) {
        (*digits, at) = (more, at + 8);
    }
    read_digits(text, at, digits)
}

/// The power that an ending such as `e-05` gives, and the bits that tell its spelling.
fn exponent(text: &[u8]) -> Option<(i32, u32)> {
    let (letter @ (b'e' | b'E'), rest) = text.split_first()? else {
        return None;
    };
    let sign = [b'+', b'-']
        .iter()
        .position(|sign| rest.first() == Some(sign));
    let (rest, mut power) = (&rest[usize::from(sign.is_some())..], 0);
    if !(1..=3).contains(&rest.len()) || read_digits(rest, 0, &mut power) < rest.len() {
        return None;
    }
    let spelling = (power as u32) << 5
        | (rest.len() as u32) << 3
        | sign.map_or(0, |sign| sign as u32 + 1) << 1
        | u32::from(*letter == b'E');
    Some((
        power as i32 * if sign == Some(1) { -1 } else { 1 },
        spelling,
    ))
}

/// The float that is nearest to `digits` over a power of ten, unless that power is extreme.
#[inline(always)]
fn quotient(digits: u64, scale: i32) -> Option<f64> {
    let power = scale.unsigned_abs() as usize;
    if digits < ROUNDS_BACK && power <= MOST_EXACT_POWER {
        // Both are exact, so there is only one rounding.
        let (digits, power) = (digits as i64 as f64, POWERS_OF_TEN[power]);
        return Some(if scale < 0 {
            digits * power
        } else {
            digits / power
        });
    }
    if scale < 0 || digits == 0 {
        return None;
    }
    let five = *POWERS_OF_FIVE.get(power)?;
    let (up, down) = (digits.leading_zeros(), five.leading_zeros());
    // This is short by less than 2 of a quotient of 62 or 63 bits, which is rounded at a multiple of 256.
    let mut whole = ((u128::from(digits << up) * u128::from(RECIPROCALS[power])) >> 64) as i64;
    if (whole.wrapping_add(2) & 255) <= 2 {
        // With a last bit that tells whether anything remains, the quotient rounds as the true one does.
        let (dividend, divisor) = (u128::from(digits << up) << 62, u128::from(five << down));
        whole = (dividend / divisor) as i64 | i64::from(dividend % divisor != 0);
    }
    let two = down as i32 - up as i32 - 62 - scale;
    Some(whole as f64 * f64::from_bits(((1023 + two) as u64) << 52))
}

/// The digits that a value has at a scale, give or take a few thousand.
#[inline(always)]
fn near_digits(value: f64, scale: i32) -> u64 {
    let power = POWERS_OF_TEN[scale.unsigned_abs() as usize];
    let scaled = if scale < 0 {
        value / power
    } else {
        value * power
    };
    (scaled.abs() + 0.5) as u64
}

impl Numeral {
    /// One space may come first, as it does after a comma.
    #[inline(always)]
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.as_bytes();
        let is_indented = *text.first()? == b' ';
        let is_negative = *text.get(usize::from(is_indented))? == b'-';
        let (start, mut digits) = (usize::from(is_indented) + usize::from(is_negative), 0);
        let mut end = read_digits(text, start, &mut digits);
        let (whole, whole_digits) = (digits, end - start);
        if !(1..=MOST_WHOLE_DIGITS).contains(&whole_digits)
            || whole_digits > 1 && text[start] == b'0'
        {
            return None;
        }
        let (mut decimals, mut has_comma) = (0, false);
        if let Some(&mark @ (b'.' | b',')) = text.get(end) {
            let first = end + 1;
            end = read_fraction(text, first, &mut digits);
            (decimals, has_comma) = (end - first, mark == b',');
            let zeros = || {
                text[first..end]
                    .iter()
                    .take_while(|&&byte| byte == b'0')
                    .count()
            };
            let is_too_long = whole_digits + decimals > MOST_DIGITS
                && (whole > 0 || decimals - zeros() > MOST_DIGITS || decimals > MOST_DECIMALS);
            if decimals == 0 || is_too_long {
                return None;
            }
        }
        let (power, ending) = match end == text.len() {
            true => (0, 0),
            false => exponent(&text[end..])?,
        };
        let scale = decimals as i32 - power;
        let size = quotient(digits, scale)?;
        let traits = [
            is_indented,
            is_negative,
            has_comma,
            // The mark may part thousands.
            (decimals == 3) & (1..1000).contains(&whole),
            // A number would drop the last digit, or the 18th.
            digits % 10 == 0,
            (digits >= 10u64.pow(18)) & (digits % 100 != 0),
            digits >= 10u64.pow(17),
        ];
        let shape = ending << 5 | decimals as u32;
        Some(Self {
            value: f64::from_bits(size.to_bits() | u64::from(is_negative) << 63),
            shape: traits
                .iter()
                .fold(shape, |bits, &has| bits << 1 | u32::from(has)),
            digits,
            scale,
        })
    }

    /// What a [`Template`] needs besides the value, if the digits are more than a float holds.
    #[inline(always)]
    pub fn residual(self) -> Option<i16> {
        let residual = || {
            self.digits
                .wrapping_sub(near_digits(self.value, self.scale)) as i16
        };
        (self.digits >= ROUNDS_BACK).then(residual)
    }
}

/// Writes the numerals of one shape again.
#[derive(Debug, Clone)]
pub struct Template {
    /// What stands before the digits, from the lowest byte up.
    prefix: u64,
    prefix_length: usize,
    suffix: Vec<u8>,
    mark: u8,
    decimals: usize,
    scale: i32,
}

impl Template {
    /// `None` unless the example is a [`Numeral`].
    pub fn like(example: &str) -> Option<Self> {
        let scale = Numeral::parse(example)?.scale;
        let (prefix, rest) = example.split_at(example.find(|sign: char| sign.is_ascii_digit())?);
        let (digits, suffix) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
        Some(Self {
            prefix: prefix
                .bytes()
                .rfold(0, |bytes, byte| bytes << 8 | u64::from(byte)),
            prefix_length: prefix.len(),
            suffix: suffix.into(),
            mark: if digits.contains(',') { b',' } else { b'.' },
            decimals: digits
                .split_once(['.', ','])
                .map_or(0, |(_, fraction)| fraction.len()),
            scale,
        })
    }

    pub fn quoted(mut self) -> Self {
        self.prefix = self.prefix << 8 | u64::from(b'"');
        self.prefix_length += 1;
        self.suffix.push(b'"');
        self
    }

    #[inline]
    pub fn write(&self, value: f64, residual: i16, out: &mut Vec<u8>) {
        let digits = near_digits(value, self.scale).wrapping_add_signed(residual.into());
        let (whole, fraction) = match POWERS_OF_FIVE[self.decimals].checked_mul(1 << self.decimals)
        {
            Some(unit) => (digits / unit, digits % unit),
            None => (0, digits),
        };
        append_first(self.prefix, self.prefix_length, out);
        append_whole(whole, out);
        if self.decimals > 0 {
            out.push(self.mark);
            append_digits(fraction, self.decimals, out);
        }
        if !self.suffix.is_empty() {
            out.extend_from_slice(&self.suffix);
        }
    }
}

/// The eight digits of a number below 10⁸.
#[inline(always)]
fn spelt(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (pairs - 10 * tens) << 8 | ZEROS
}

/// Appends the lowest `count` of eight bytes. A copy of one length needs no call and no branch.
#[inline(always)]
fn append_first(bytes: u64, count: usize, out: &mut Vec<u8>) {
    let end = out.len() + count;
    out.extend_from_slice(&bytes.to_le_bytes());
    out.truncate(end);
}

/// Appends a number of at most `count` digits, with zeros before it.
#[inline(always)]
fn append_digits(number: u64, count: usize, out: &mut Vec<u8>) {
    const EIGHT: u64 = 100_000_000;
    let mut append = |group: u64, place: usize| {
        let count = (count - 8 * place).min(8);
        append_first(spelt(group) >> (64 - 8 * count), count, out);
    };
    if count > 24 {
        append(0, 3);
    }
    if count > 16 {
        append(number / EIGHT / EIGHT, 2);
    }
    if count > 8 {
        append(number / EIGHT % EIGHT, 1);
    }
    append(number % EIGHT, 0);
}

#[inline(always)]
fn append_whole(number: u64, out: &mut Vec<u8>) {
    match number {
        0..10 => out.push(b'0' + number as u8),
        _ => append_digits(number, number.ilog10() as usize + 1, out),
    }
}

/// The nearest whole number to a number times a power of ten, if that is below [`ROUNDS_BACK`].
#[inline]
pub(super) fn digits_of(number: f64, decimals: u8) -> f64 {
    // A sum with this has no bits left for a fraction.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    number * POWERS_OF_TEN[decimals as usize] + ROUNDER - ROUNDER
}

/// The fewest decimals that spell all of these ascending numbers.
pub(super) fn decimals_of(numbers: &[f64]) -> Option<u8> {
    let fits = |number: f64, decimals: u8| {
        let digits = digits_of(number, decimals);
        digits.abs() < ROUNDS_BACK as f64
            && (digits / POWERS_OF_TEN[decimals as usize]).to_bits() == number.to_bits()
    };
    let mut decimals = 0;
    for &number in numbers {
        decimals = (decimals..=MOST_WHOLE_DIGITS as u8).find(|&decimals| fits(number, decimals))?;
    }
    // More decimals spell an earlier number too, unless its digits grow too many.
    fits(*numbers.first()?, decimals).then_some(decimals)
}

/// As [`write_shortest`], for one of the numbers that [`decimals_of`] gave at most eight decimals for.
#[inline]
pub(super) fn write_decimal(number: f64, decimals: u8, out: &mut Vec<u8>) {
    let (size, decimals) = (number.abs(), usize::from(decimals));
    let (digits, whole) = (
        digits_of(size, decimals as u8) as i64 as u64,
        size as i64 as u64,
    );
    let fraction = digits - whole * (POWERS_OF_FIVE[decimals] << decimals);
    let fraction = spelt(fraction * (POWERS_OF_FIVE[8 - decimals] << (8 - decimals)));
    let length = 8 - (fraction ^ ZEROS).leading_zeros() as usize / 8;
    append_first(b'-'.into(), usize::from(number < 0.0), out);
    append_whole(whole, out);
    append_first(b'.'.into(), length.min(1), out);
    append_first(fraction, length, out);
}

/// Whether `shortest`, from `zmij`, is spelt as by `Display`, but for a final `.0`.
///
/// It is not if it has an exponent, or if the number lies midway between two such spellings.
#[inline]
fn is_as_displayed(number: f64, shortest: &str) -> bool {
    let bits = number.to_bits();
    let binary_places =
        1075 - (bits >> 52 & 0x7ff) as i32 - (bits | 1 << 52).trailing_zeros() as i32;
    let is_midway = || {
        let decimals = shortest
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len());
        binary_places == decimals as i32 + 1
    };
    (1e-4..1e7).contains(&number.abs()) && (binary_places > 24 || !is_midway())
}

/// Appends what `Display` gives: the fewest digits that read back as the number, with no exponent.
#[inline]
pub(super) fn write_shortest(number: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(number);
    let point_zero = if number as i64 as f64 == number {
        ".0".len()
    } else {
        0
    };
    match is_as_displayed(number, shortest) {
        true => out.extend_from_slice(&shortest.as_bytes()[..shortest.len() - point_zero]),
        false => write!(out, "{number}").expect("a vector takes any bytes"),
    }
}

/// The double that is spelt as this single is, so that 0.1 stays 0.1.
pub(super) fn widened(number: f32) -> f64 {
    let (exact, mut buffer) = (f64::from(number), zmij::Buffer::new());
    if exact.abs() < 1e7 && f64::from(number as i32) == exact {
        return exact;
    }
    let shortest = buffer.format(number);
    match Numeral::parse(shortest).filter(|_| is_as_displayed(exact, shortest)) {
        Some(numeral) => numeral.value,
        None => number.to_string().parse().unwrap_or(exact),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn any_numeral(random: &mut Random) -> String {
        let mut digits = |most: usize| -> String {
            let length = 1 + random.below(most);
            let digit = |_| char::from(b"0001234567899"[random.below(13)]);
            (0..length).map(digit).collect()
        };
        let (whole, long, fraction, power) = (digits(2), digits(16), digits(22), digits(2));
        let mut any = |choices: &[String]| choices[random.below(choices.len())].clone();
        let none = String::new;
        [
            any(&[none(), none(), "-".into(), " -".into(), " ".into()]),
            any(&["0".into(), whole, long]),
            any(&[none(), format!(".{fraction}"), format!(",{fraction}")]),
            any(&[
                none(),
                none(),
                format!("e-{power}"),
                format!("E+{power}"),
                format!("e{power}"),
            ]),
        ]
        .concat()
    }

    #[test]
    fn a_numeral_has_the_standard_value_and_any_of_its_shape_writes_it_again() {
        let (mut random, mut parsed) = (Random::new(1, "numerals", 0), 0);
        let mut templates = foldhash::HashMap::default();
        for _ in 0..200_000 {
            let text = any_numeral(&mut random);
            let Some(numeral) = Numeral::parse(&text) else {
                continue;
            };
            let plain: f64 = text.trim().replace(',', ".").parse().unwrap();
            assert_eq!(numeral.value.to_bits(), plain.to_bits(), "{text}");
            let template = templates
                .entry(numeral.shape)
                .or_insert_with(|| Template::like(&text).unwrap());
            let mut written = Vec::new();
            template.write(
                numeral.value + 0.0,
                numeral.residual().unwrap_or(0),
                &mut written,
            );
            assert_eq!(String::from_utf8(written).unwrap(), text);
            parsed += 1;
        }
        assert!(parsed > 80_000, "{parsed}");
    }

    #[test]
    fn numbers_of_few_decimals_are_written_as_they_are_displayed() {
        let mut random = Random::new(1, "decimals", 0);
        for _ in 0..50_000 {
            let digits = (random.next_u64() >> (15 + random.below(49))) as f64 - 40.0;
            let (most, mut written) = (random.below(9), Vec::new());
            let number = digits / POWERS_OF_TEN[most];
            assert!(decimals_of(&[number]).unwrap() <= most as u8);
            write_decimal(number, most as u8, &mut written);
            assert_eq!(String::from_utf8(written).unwrap(), number.to_string());
        }
    }

    #[test]
    fn other_spellings_are_no_numerals() {
        for text in "|-|+1|01|1.|.5|1e|1e+|1.5 |1.2.3|1,234.5|0.1234567x|1e999|nan|½".split('|') {
            assert!(Numeral::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn the_shortest_digits_are_those_of_the_standard_library() {
        let mut random = Random::new(1, "floats", 0);
        for _ in 0..200_000 {
            // Few binary places make ties between two spellings.
            let bits = random.next_u64() >> (11 + random.below(50));
            let number = (bits as f64 - 99.0) / (1u64 << random.below(64)) as f64;
            let mut written = Vec::new();
            write_shortest(number, &mut written);
            assert_eq!(String::from_utf8(written).unwrap(), number.to_string());
            let single = number as f32;
            assert_eq!(widened(single).to_string(), single.to_string());
        }
    }
}
