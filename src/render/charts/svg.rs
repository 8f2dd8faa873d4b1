//! Shapes and text on a white ground. Meaning is carried by shape and line style, and colour only repeats it.

use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use crate::render::format::printable;

pub const FONT_SIZE: f64 = 12.0;
pub const INK: &str = "#1a1a1a";
pub const MUTED: &str = "#6b6b6b";
pub const RULE: &str = "#dcdcdc";
/// Okabe and Ito's, which stay apart under colour blindness.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1a1a1a", "#e69f00",
];
/// From viridis, whose order survives printing in grey.
const SHADES: [&str; 7] = [
    "#dde318", "#86d549", "#35b779", "#21918c", "#31688e", "#443983", "#440154",
];
const DASHES: [&str; 5] = ["none", "6 3", "2 3", "8 3 2 3", "12 3"];

/// Each series has a style, by its number. The lists differ in length, so that thirty series all differ.
pub fn colour(style: usize) -> &'static str {
    COLOURS[style % COLOURS.len()]
}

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

#[derive(Clone, Default)]
pub struct Canvas(pub String);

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

    /// The line of a series.
    pub fn curve(&mut self, points: &[(f64, f64)], style: usize) {
        self.line(points, colour(style), 1.6, DASHES[style % DASHES.len()]);
    }

    pub fn error_bar(&mut self, x: f64, (low, high): (f64, f64), colour: &str) {
        let ends = [
            (x - 3.0, low),
            (x + 3.0, low),
            (x, low),
            (x, high),
            (x - 3.0, high),
            (x + 3.0, high),
        ];
        self.line(&ends, colour, 1.0, "none");
    }

    /// Text that runs upward, centred on a point.
    pub fn upright_text(&mut self, x: f64, y: f64, text: &str) {
        let mut turned = Self::default();
        turned.text(0.0, 0.0, "middle", INK, text);
        self.add(html! { g transform={ "translate(" (at(x)) " " (at(y)) ") rotate(-90)" } { (PreEscaped(turned.0)) } });
    }

    /// Names each series from the top left on, in as many rows as `width` needs. Gives the height that it took.
    pub fn legend<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a String>,
        width: f64,
        has_markers: bool,
    ) -> f64 {
        let (mut x, mut y) = (14.0, 6.0);
        for (style, name) in names.into_iter().enumerate() {
            let name = shortened(name, ((width - 70.0) / (0.62 * FONT_SIZE)) as usize);
            if x > 14.0 && x + 42.0 + text_width(&name) > width {
                (x, y) = (14.0, y + 17.0);
            }
            self.curve(&[(x, y), (x + 36.0, y)], style);
            if has_markers {
                self.marker(x + 18.0, y, style);
            }
            self.text(x + 42.0, y, "start", INK, &name);
            x += 52.0 + text_width(&name);
        }
        y + 16.0
    }

    /// A label that would touch the one before it is left out.
    pub fn label_row(&mut self, y: f64, colour: &str, labels: impl Iterator<Item = (f64, String)>) {
        let mut free_from = f64::MIN;
        for (x, label) in labels {
            if x - text_width(&label) / 2.0 >= free_from {
                self.text(x, y, "middle", colour, &label);
                free_from = x + text_width(&label) / 2.0;
            }
        }
    }

    pub fn dot(&mut self, x: f64, y: f64) {
        self.add(
            html! { circle cx=(at(x)) cy=(at(y)) r="1.8" fill=(colour(0)) fill-opacity="0.5" {} },
        );
    }

    /// A dot from pale, at 0, to dark, at 1. One without a shade is grey.
    pub fn shaded_dot(&mut self, x: f64, y: f64, shade: Option<f64>) {
        let fill = shade.map_or("#9a9a9a", |shade| {
            SHADES[((shade * SHADES.len() as f64) as usize).min(SHADES.len() - 1)]
        });
        self.add(html! { circle cx=(at(x)) cy=(at(y)) r="1.8" fill=(fill) {} });
    }

    pub fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, fill: &str, stroke: &str) {
        self.add(html! { rect x=(at(x)) y=(at(y)) width=(at(width)) height=(at(height)) rx="2" fill=(fill) stroke=(stroke) {} });
    }

    /// A circle, a square, a triangle or a diamond, filled or hollow.
    pub fn marker(&mut self, x: f64, y: f64, style: usize) {
        let (x, y, colour) = (at(x), at(y), colour(style));
        let outline = [
            "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
            "m-3.5-3.5h7v7h-7z",
            "m0-4.5l4.5 8h-9z",
            "m0-5l5 5l-5 5l-5-5z",
        ][style % 4];
        let fill = if (style + style / 4).is_multiple_of(2) {
            colour
        } else {
            "white"
        };
        self.add(html! { path d={ "M" (x) " " (y) (outline) } fill=(fill) stroke=(colour) stroke-width="1.4" {} });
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
            spread if spread <= 1e-9 * high.abs() => {
                let margin = 0.05 * high.abs().max(1.0);
                ((low - margin).max(low.min(0.0)), high + margin)
            }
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
