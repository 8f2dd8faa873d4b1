//! A figure before it has a title or a size, and its SVG once it has.

use std::rc::Rc;

use maud::{PreEscaped, html};

use super::fonts::{bold_width, wrapped};
use super::svg::{Canvas, FONT_SIZE, INK, MARGIN, shortened};
use super::terminal::InCharacters;

/// In print, the letters of a figure have 8 points.
const POINTS_IN_A_UNIT: f64 = 8.0 / FONT_SIZE;
const POINTS_IN_A_MILLIMETRE: f64 = 72.0 / 25.4;
const NARROWEST: f64 = 360.0;
/// Of the text on a page of A4 or Letter.
const TALLEST_MILLIMETRES: f64 = 240.0;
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

    /// Says so if it does not suit its width in print.
    pub fn misfit(&self, layout: Layout) -> Option<String> {
        let (room, millimetres) = (layout.units()?, layout.millimetres?);
        let Drawing { width, height, .. } = (self.draw)(Some(room));
        if width > room + 1.0 {
            let points = FONT_SIZE * POINTS_IN_A_UNIT * room / width;
            return Some(format!(
                "the figure was shrunk to fit, so its letters have {points:.1} points; a larger --width would keep 8"
            ));
        }
        let tall = millimetres * height / room;
        (tall > TALLEST_MILLIMETRES).then(|| {
            format!(
                "the figure is {:.0} cm tall, which is more than a page holds",
                tall / 10.0
            )
        })
    }

    /// The drawing below its title, which is wrapped to the drawing's width.
    pub fn svg(&self, layout: Layout) -> String {
        let Drawing {
            canvas,
            width,
            height,
        } = (self.draw)(layout.units());
        let drawn_width = width;
        let width = width.max(layout.units().unwrap_or(NARROWEST)).ceil();
        let title = shortened(layout.title.unwrap_or(&self.title), 400);
        let lines = wrapped(&title, width - 2.0 * MARGIN, usize::MAX, bold_width);
        let mut heading = Canvas::default();
        for (row, line) in lines.iter().enumerate() {
            heading.text(MARGIN, 12.0 + 15.0 * row as f64, "start", INK, line);
        }
        let top = match lines.len() {
            0 => 6.0,
            count => 12.0 + 15.0 * count as f64,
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
                g transform={ "translate(" (((width - drawn_width) / 2.0).floor()) " " (top) ")" } { (PreEscaped(canvas.0)) }
            }
        };
        svg.0
    }
}
