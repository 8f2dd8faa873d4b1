//! The built-in font, and text that is measured and fitted by it. Helvetica and Arial, which an SVG asks for, have its widths.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use super::svg::{FONT_SIZE, shortened};

pub const FAMILY: &str = "Liberation Sans";
/// Regular and bold.
pub static FILES: [&[u8]; 2] = [
    include_bytes!("../../../data/fonts/LiberationSans-Regular.ttf"),
    include_bytes!("../../../data/fonts/LiberationSans-Bold.ttf"),
];
static FACES: LazyLock<[Option<Face>; 2]> =
    LazyLock::new(|| FILES.map(|file| Face::parse(file, 0).ok()));
/// A line with a letter that the font lacks may be set wholly in another, which may be so much wider.
const FALLBACK_STRETCH: f64 = 1.2;
const MOST_LETTERS: usize = 400;

/// In ems.
fn advance(letter: char, is_bold: bool) -> Option<f64> {
    let face = FACES[usize::from(is_bold)].as_ref()?;
    let units = face.glyph_hor_advance(face.glyph_index(letter)?)?;
    Some(f64::from(units) / f64::from(face.units_per_em()))
}

pub fn is_built_in(letter: char) -> bool {
    letter.is_ascii() || advance(letter, false).is_some()
}

fn width(text: &str, is_bold: bool) -> f64 {
    let guess = |letter: char| [0.0, 0.7, 0.9][letter.width().unwrap_or(0).min(2)];
    let ems = |letter| advance(letter, is_bold).unwrap_or_else(|| guess(letter));
    let stretch = match text.chars().all(is_built_in) {
        true => 1.0,
        false => FALLBACK_STRETCH,
    };
    FONT_SIZE * stretch * text.chars().map(ems).sum::<f64>()
}

pub fn text_width(text: &str) -> f64 {
    width(text, false)
}

pub fn bold_width(text: &str) -> f64 {
    width(text, true)
}

pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    let widths = texts.into_iter().map(|text| text_width(text.as_ref()));
    widths.fold(0.0, f64::max)
}

/// On one line. What is too long loses its middle, since names that begin alike differ at their ends.
pub fn fitted(text: &str, room: f64) -> String {
    wrapped(text, room, 1, text_width).concat()
}

/// Lines that are no wider than `room` by the `measure`. The last that is allowed loses its middle.
pub fn wrapped(text: &str, room: f64, most_lines: usize, measure: fn(&str) -> f64) -> Vec<String> {
    let text = shortened(text, MOST_LETTERS);
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while measure(rest) > room && lines.len() + 1 < most_lines {
        let ends = Vec::from_iter(
            rest.grapheme_indices(true)
                .map(|(at, letter)| at + letter.len()),
        );
        let fitting = ends.partition_point(|&end| measure(rest[..end].trim_end()) <= room);
        let Some(&most) = ends.get(fitting.saturating_sub(1)) else {
            break;
        };
        let after = |marks: &[char]| Some(rest[..most].rfind(marks)? + 1);
        let end = after(&[' ']).filter(|&end| 3 * end > most);
        let end = end.or(after(&[' ', '_', '-', '/'])).unwrap_or(most);
        lines.push(rest[..end].trim_end().to_string());
        rest = rest[end..].trim_start();
    }
    let letters = Vec::from_iter(rest.graphemes(true));
    let elided = |kept: usize| {
        let tail = letters.len() - 2 * kept / 5;
        let head = kept - 2 * kept / 5;
        format!("{}…{}", letters[..head].concat(), letters[tail..].concat())
    };
    if measure(rest) > room {
        let counts = Vec::from_iter(1..letters.len());
        lines.push(elided(
            counts.partition_point(|&kept| measure(&elided(kept)) <= room),
        ));
    } else if !rest.is_empty() {
        lines.push(rest.to_string());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_are_those_of_helvetica() {
        let thousandths = |width: f64| (1000.0 * width / FONT_SIZE).round();
        assert_eq!(thousandths(text_width("W")), 944.0);
        assert_eq!(thousandths(text_width("i")), 222.0);
        assert_eq!(thousandths(bold_width("i")), 278.0);
    }

    #[test]
    fn long_text_is_wrapped_and_keeps_both_its_ends() {
        let lines = |text, most| wrapped(text, 10.0, most, |text| text.chars().count() as f64);
        assert_eq!(lines("one two three four", 2), ["one two", "three four"]);
        assert_eq!(lines("a_long_name_1", 2), ["a_long_", "name_1"]);
        assert_eq!(lines("a_long_name_1", 1), ["a_long…e_1"]);
        assert_eq!(lines("ééééééééééée", 3), ["éééééééééé", "ée"]);
        assert!(lines("", 2).is_empty());
        assert_eq!(fitted("no room", -1.0), "…");
    }
}
