//! Shapes and text on a white ground. Meaning is carried by shape and line style, and colour only repeats it.

use maud::{Markup, PreEscaped, html};

use super::fonts::{fitted, text_width};
use crate::render::format::printable;

pub const FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 14.0;
/// At the left and right of a figure.
pub const MARGIN: f64 = 6.0;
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
        self.add(html! { text x=(at(x)) y=(at(y + 0.35 * FONT_SIZE)) text-anchor=(anchor) fill=(colour) { (shortened(text, 400)) } });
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

    /// Text that runs upward.
    pub fn upright_text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        let mut turned = Self::default();
        turned.text(0.0, 0.0, anchor, INK, text);
        self.add(html! { g transform={ "translate(" (at(x)) " " (at(y)) ") rotate(-90)" } { (PreEscaped(turned.0)) } });
    }

    /// Names each series from the top left on, in as many rows as `width` needs. Gives the height that it took.
    pub fn legend<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a String>,
        width: f64,
        has_markers: bool,
    ) -> f64 {
        let (mut x, mut y) = (MARGIN, 6.0);
        for (style, name) in names.into_iter().enumerate() {
            let name = fitted(name, width - 33.0 - 2.0 * MARGIN);
            if x > MARGIN && x + 33.0 + text_width(&name) > width - MARGIN {
                (x, y) = (MARGIN, y + LINE_HEIGHT + 1.0);
            }
            self.curve(&[(x, y), (x + 28.0, y)], style);
            if has_markers {
                self.marker(x + 14.0, y, style);
            }
            self.text(x + 33.0, y, "start", INK, &name);
            x += 45.0 + text_width(&name);
        }
        y + 12.0
    }

    /// Labels from left to right. If they would touch, only every second or third is drawn, and so on.
    pub fn label_row(&mut self, y: f64, colour: &str, labels: impl Iterator<Item = (f64, String)>) {
        let labels = Vec::from_iter(labels);
        // Zero keeps its label.
        let zero = labels
            .iter()
            .position(|(_, label)| label.parse() == Ok(0.0));
        let every = |step: usize| {
            Vec::from_iter(labels.iter().skip(zero.unwrap_or(0) % step).step_by(step))
        };
        let are_apart = |pair: &[&(f64, String)]| {
            pair[1].0 - pair[0].0 >= (text_width(&pair[0].1) + text_width(&pair[1].1)) / 2.0 + 3.0
        };
        let shown = (1..=labels.len())
            .map(every)
            .find(|shown| shown.windows(2).all(are_apart));
        for (x, label) in shown.unwrap_or_default() {
            self.text(*x, y, "middle", colour, label);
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
