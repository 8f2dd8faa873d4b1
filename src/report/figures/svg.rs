//! Shapes and text on a white ground. Meaning is carried by shape and line style, and colour only repeats it.

use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use crate::report::format::printable;

pub const FONT_SIZE: f64 = 12.0;
pub const INK: &str = "#1a1a1a";
pub const MUTED: &str = "#6b6b6b";
pub const RULE: &str = "#dcdcdc";
/// Okabe and Ito's, which stay apart under colour blindness.
pub const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
pub const DASHES: [&str; 4] = ["none", "6 3", "2 3", "8 3 2 3"];

/// Generous, since the viewer picks the font.
pub fn text_width(text: &str) -> f64 {
    let wide = text
        .chars()
        .filter(|letter| letter.is_uppercase() || "mw@%".contains(*letter))
        .count();
    (0.6 * text.width() as f64 + 0.3 * wide as f64) * FONT_SIZE
}

pub fn shortened(text: &str, letters: usize) -> String {
    let text = printable(text).replace(['\n', '\u{fffe}', '\u{ffff}'], " ");
    if text.chars().count() <= letters {
        text
    } else {
        text.chars().take(letters - 1).chain(['…']).collect()
    }
}

fn at(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}

#[derive(Default)]
pub struct Canvas(String);

impl Canvas {
    pub fn add(&mut self, shape: Markup) {
        self.0 += &shape.0;
        self.0.push('\n');
    }

    /// `y` is the middle of the letters; `anchor` is start, middle or end.
    pub fn text(&mut self, x: f64, y: f64, anchor: &str, colour: &str, text: &str) {
        self.add(html! { text x=(at(x)) y=(at(y + 0.35 * FONT_SIZE)) text-anchor=(anchor) fill=(colour) { (shortened(text, 200)) } });
    }

    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, width: f64, dash: &str) {
        let points: Vec<String> = points
            .iter()
            .map(|&(x, y)| format!("{},{}", at(x), at(y)))
            .collect();
        self.add(html! { polyline points=(points.join(" ")) fill="none" stroke=(colour) stroke-width=(width) stroke-dasharray=(dash) {} });
    }

    pub fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, fill: &str, stroke: &str) {
        self.add(html! { rect x=(at(x)) y=(at(y)) width=(at(width)) height=(at(height)) rx="2" fill=(fill) stroke=(stroke) {} });
    }

    /// A filled circle, a hollow square, a filled triangle or a hollow diamond.
    pub fn marker(&mut self, x: f64, y: f64, style: usize) {
        let (x, y, colour) = (at(x), at(y), COLOURS[style % 4]);
        let outline = [
            "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
            "m-3.5-3.5h7v7h-7z",
            "m0-4.5l4.5 8h-9z",
            "m0-5l5 5l-5 5l-5-5z",
        ][style % 4];
        let fill = if style.is_multiple_of(2) {
            colour
        } else {
            "white"
        };
        self.add(html! { path d={ "M" (x) " " (y) (outline) } fill=(fill) stroke=(colour) stroke-width="1.4" {} });
    }

    /// The drawing below its title, which is wrapped to the drawing's width.
    pub fn finish(self, title: &str, width: f64, height: f64) -> String {
        let width = width.max(360.0).ceil();
        let title = shortened(title, 400);
        let lines =
            crate::report::format::wrap(&title, ((width - 24.0) / (0.64 * FONT_SIZE)) as usize);
        let mut heading = Self::default();
        lines.lines().enumerate().for_each(|(row, line)| {
            heading.text(12.0, 16.0 + 17.0 * row as f64, "start", INK, line)
        });
        let top = 16.0 + 17.0 * lines.lines().count() as f64;
        let height = (top + height).ceil();
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family="Helvetica, Arial, sans-serif" font-size=(FONT_SIZE) {
                title { (title) }
                rect width="100%" height="100%" fill="white" {}
                g font-weight="bold" { (PreEscaped(heading.0)) }
                g transform={ "translate(0 " (top) ")" } { (PreEscaped(self.0)) }
            }
        };
        svg.0
    }
}

/// Maps values to a stretch of the page, and has round ticks that enclose them.
pub struct Axis {
    low: f64,
    step: f64,
    steps: usize,
    from: f64,
    to: f64,
}

impl Axis {
    pub fn enclosing(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), v| {
                (low.min(v), high.max(v))
            });
        let (low, high) = match high - low {
            ..0.0 => (0.0, 1.0),
            0.0..1e-9 => ((low - 0.05).max(low.min(0.0)), high + 0.05),
            _ => (low, high),
        };
        let power = libm::pow(10.0, libm::floor(libm::log10((high - low) / 5.0)));
        let step = [1.0, 2.0, 5.0]
            .map(|times| times * power)
            .into_iter()
            .find(|step| high - low <= 5.0 * step)
            .unwrap_or(10.0 * power);
        let low = (low / step + 1e-9).floor() * step;
        Self {
            low,
            step,
            steps: (((high - low) / step - 1e-9).ceil() as usize).max(1),
            from,
            to,
        }
    }

    pub fn place(&self, value: f64) -> f64 {
        self.from + (value - self.low) / (self.step * self.steps as f64) * (self.to - self.from)
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let digits = (-libm::floor(libm::log10(self.step) + 1e-9)).max(0.0) as usize;
        let values = (0..=self.steps)
            .map(|tick| ((self.low / self.step).round() + tick as f64) * self.step + 0.0);
        values.map(move |value| (self.place(value), format!("{value:.digits$}")))
    }
}
