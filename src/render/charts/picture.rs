//! A figure before it has a title or a size, and its SVG once it has.

use std::rc::Rc;

use maud::{PreEscaped, html};

use super::svg::{Canvas, FONT_SIZE, INK, shortened};
use super::terminal::InCharacters;
use crate::render::format::wrap;

/// In print, the letters of a figure have 8 points.
const POINTS_IN_A_UNIT: f64 = 8.0 / FONT_SIZE;
const POINTS_IN_A_MILLIMETRE: f64 = 72.0 / 25.4;
const NARROWEST: f64 = 360.0;
pub const FONT_FAMILIES: &str = "Helvetica, Arial, sans-serif";

#[derive(Clone)]
pub struct Drawing {
    pub canvas: Canvas,
    pub width: f64,
    pub height: f64,
}

pub struct Picture {
    pub title: String,
    /// It is given the width to fill, if there is one.
    draw: Box<dyn Fn(Option<f64>) -> Drawing>,
    /// The same chart, if it has a form in characters.
    pub(super) in_characters: Option<Rc<dyn InCharacters>>,
}

#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    /// In place of the picture's own. An empty one is left out.
    pub title: Option<&'a str>,
    /// In print. Without one, the picture takes what it needs.
    pub millimetres: Option<f64>,
}

impl Layout<'_> {
    fn units(self) -> Option<f64> {
        Some(self.millimetres? * POINTS_IN_A_MILLIMETRE / POINTS_IN_A_UNIT)
    }
}

impl Canvas {
    /// A picture that has one shape at any width.
    pub fn finish(self, title: &str, width: f64, height: f64) -> Picture {
        let drawing = Drawing {
            canvas: self,
            width,
            height,
        };
        Picture::new(title, move |_| drawing.clone())
    }
}

impl Picture {
    pub fn new(title: &str, draw: impl Fn(Option<f64>) -> Drawing + 'static) -> Self {
        Self {
            title: title.to_string(),
            draw: Box::new(draw),
            in_characters: None,
        }
    }

    /// Of a chart that can also be drawn in characters.
    pub(super) fn of<C: InCharacters + 'static>(
        title: &str,
        chart: C,
        draw: impl Fn(&C, Option<f64>) -> Drawing + 'static,
    ) -> Self {
        let chart = Rc::new(chart);
        Self {
            in_characters: Some(chart.clone()),
            ..Self::new(title, move |width| draw(&chart, width))
        }
    }

    /// The size of its letters in points, where it is shrunk to fit a width.
    pub fn shrunk_letters(&self, layout: Layout) -> Option<f64> {
        let room = layout.units()?;
        let needed = (self.draw)(Some(room)).width;
        (needed > room + 1.0).then(|| FONT_SIZE * POINTS_IN_A_UNIT * room / needed)
    }

    /// The drawing below its title, which is wrapped to the drawing's width.
    pub fn svg(&self, layout: Layout) -> String {
        let Drawing {
            canvas,
            width,
            height,
        } = (self.draw)(layout.units());
        let width = width.max(layout.units().unwrap_or(NARROWEST)).ceil();
        let title = shortened(layout.title.unwrap_or(&self.title), 400);
        let lines = wrap(&title, ((width - 24.0) / (0.6 * FONT_SIZE)) as usize);
        let mut heading = Canvas::default();
        for (row, line) in lines.lines().enumerate() {
            heading.text(12.0, 16.0 + 17.0 * row as f64, "start", INK, line);
        }
        let top = match lines.lines().count() {
            0 => 6.0,
            count => 16.0 + 17.0 * count as f64,
        };
        let height = (top + height).ceil();
        let printed = |units: f64| match layout.millimetres {
            Some(millimetres) => format!("{:.2}mm", millimetres * units / width),
            None => units.to_string(),
        };
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(printed(width)) height=(printed(height))
                viewBox={ "0 0 " (width) " " (height) } font-family=(FONT_FAMILIES) font-size=(FONT_SIZE) {
                @if !title.is_empty() { title { (title) } }
                rect width="100%" height="100%" fill="white" {}
                g font-weight="bold" { (PreEscaped(heading.0)) }
                g transform={ "translate(0 " (top) ")" } { (PreEscaped(canvas.0)) }
            }
        };
        svg.0
    }
}
