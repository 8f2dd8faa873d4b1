//! Line charts side by side. A panel has few lines, so that each point can carry a label.

use super::svg::{Axis, COLOURS, Canvas, DASHES, INK, MUTED, RULE, shortened, text_width};

const LEFT: f64 = 56.0;
const PLOT_HEIGHT: f64 = 170.0;
const PANEL_HEIGHT: f64 = PLOT_HEIGHT + 82.0;
/// Room inside a panel for the labels of its highest and lowest points.
const INSET: f64 = 20.0;
const MOST_MARKERS: usize = 30;

#[derive(Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub label: Option<String>,
    pub interval: Option<(f64, f64)>,
}

#[derive(Default)]
pub struct Panel {
    pub title: String,
    pub x_title: String,
    /// Names for x = 0, 1, 2…; with none, x is a number.
    pub steps: Vec<String>,
    /// One line for each entry of the legend.
    pub lines: Vec<Vec<Point>>,
}

impl Panel {
    fn ys(&self) -> impl Iterator<Item = f64> {
        self.lines
            .iter()
            .flatten()
            .flat_map(|point| [point.y].into_iter().chain(point.interval.into_iter().flat_map(<[f64; 2]>::from)))
    }
}

pub struct Panels {
    pub title: String,
    pub legend: Vec<String>,
    pub rows: Vec<Vec<Panel>>,
    /// Whether the panels of a row have one scale.
    pub shared_scale: bool,
}

impl Panels {
    pub fn draw(&self) -> String {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(1);
        let step_room = |panel: &Panel| {
            panel.steps.iter().map(|step| text_width(step) + 6.0).fold(0.0, f64::max) * panel.steps.len() as f64
        };
        let needed = self.rows.iter().flatten().map(step_room).fold(0.0, f64::max).min(700.0);
        let width = needed.max(if columns == 1 { 480.0 } else { 220.0 });
        let (mut canvas, mut x) = (Canvas::default(), 14.0);
        for (style, name) in self.legend.iter().enumerate().filter(|_| self.legend.len() > 1) {
            canvas.line(&[(x, 6.0), (x + 36.0, 6.0)], COLOURS[style % 4], 1.6, DASHES[style % 4]);
            canvas.marker(x + 18.0, 6.0, style);
            canvas.text(x + 42.0, 6.0, "start", INK, name);
            x += 58.0 + text_width(name);
        }
        let top = if self.legend.len() > 1 { 24.0 } else { 0.0 };
        for (row, panels) in self.rows.iter().enumerate() {
            for (column, panel) in panels.iter().enumerate() {
                let (left, top) = (LEFT + (width + LEFT) * column as f64, top + PANEL_HEIGHT * row as f64 + 22.0);
                let scaled = if self.shared_scale { panels } else { std::slice::from_ref(panel) };
                let y = Axis::enclosing(scaled.iter().flat_map(Panel::ys), top + PLOT_HEIGHT - INSET, top + INSET);
                draw_panel(&mut canvas, panel, (left, top), width, &y);
            }
        }
        canvas.finish(
            &self.title,
            x.max((width + LEFT) * columns as f64 + 16.0),
            top + PANEL_HEIGHT * self.rows.len() as f64 - 12.0,
        )
    }
}

fn draw_panel(canvas: &mut Canvas, panel: &Panel, (left, top): (f64, f64), width: f64, y: &Axis) {
    let bottom = top + PLOT_HEIGHT;
    canvas.text(left + width / 2.0, top - 11.0, "middle", INK, &shortened(&panel.title, (width / 6.6) as usize));
    canvas.text(left + width / 2.0, bottom + 29.0, "middle", INK, &panel.x_title);
    for (place, label) in y.ticks() {
        canvas.line(&[(left, place), (left + width, place)], RULE, 1.0, "none");
        canvas.text(left - 6.0, place, "end", MUTED, &label);
    }
    canvas.rectangle(left, top, width, PLOT_HEIGHT, "none", MUTED);
    let numeric =
        Axis::enclosing(panel.lines.iter().flatten().map(|point| point.x), left + INSET, left + width - INSET);
    let place = |x: f64| {
        if panel.steps.is_empty() { numeric.place(x) } else { left + width * (x + 0.5) / panel.steps.len() as f64 }
    };
    let named = panel.steps.iter().enumerate().map(|(at, step)| (place(at as f64), step.clone()));
    let ticks: Vec<(f64, String)> = if panel.steps.is_empty() { numeric.ticks().collect() } else { named.collect() };
    let mut free_from = f64::MIN;
    for (x, label) in ticks {
        if x - text_width(&label) / 2.0 >= free_from {
            canvas.text(x, bottom + 11.0, "middle", MUTED, &label);
            free_from = x + text_width(&label) / 2.0;
        }
    }
    for (style, line) in panel.lines.iter().enumerate() {
        let points: Vec<(f64, f64)> = line.iter().map(|point| (place(point.x), y.place(point.y))).collect();
        canvas.line(&points, COLOURS[style % 4], 1.6, DASHES[style % 4]);
        for (point, &(x, at)) in line.iter().zip(&points).filter(|_| line.len() <= MOST_MARKERS) {
            if let Some((low, high)) = point.interval.map(|(low, high)| (y.place(low), y.place(high))) {
                canvas.line(
                    &[(x - 4.0, low), (x + 4.0, low), (x, low), (x, high), (x - 4.0, high), (x + 4.0, high)],
                    INK,
                    1.0,
                    "none",
                );
            }
            canvas.marker(x, at, style);
        }
    }
    for (style, line) in panel.lines.iter().enumerate().filter(|(_, line)| line.len() <= MOST_MARKERS) {
        for (point, label) in line.iter().filter_map(|point| Some((point, point.label.as_ref()?))) {
            // Of two labelled points at one x, the higher is labelled above and the lower below.
            let is_above = |(other_style, other): (usize, &Point)| {
                other.label.is_some() && other.x == point.x && (other.y, style) > (point.y, other_style)
            };
            let is_lower =
                panel.lines.iter().enumerate().any(|(other, line)| line.iter().any(|point| is_above((other, point))));
            let (low, high) = point.interval.unwrap_or((point.y, point.y));
            let at = if is_lower { y.place(low) + 13.0 } else { y.place(high) - 13.0 };
            canvas.rectangle(
                place(point.x) - text_width(label) / 2.0,
                at - 6.0,
                text_width(label),
                12.0,
                "white",
                "none",
            );
            canvas.text(place(point.x), at, "middle", COLOURS[style % 4], label);
        }
    }
}
