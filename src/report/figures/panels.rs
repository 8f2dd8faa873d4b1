//! Line charts side by side. Points' labels stand in rows below the axis, where they cannot collide.

use super::svg::{Axis, COLOURS, Canvas, DASHES, INK, MUTED, RULE, shortened, text_width};

const LEFT: f64 = 56.0;
const PLOT_HEIGHT: f64 = 170.0;
const PANEL_HEIGHT: f64 = PLOT_HEIGHT + 74.0;
const LABEL_ROW: f64 = 16.0;
const INSET: f64 = 12.0;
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
    /// The lines that have labels, with their styles.
    fn labelled(&self) -> impl Iterator<Item = (usize, &Vec<Point>)> {
        self.lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.iter().any(|point| point.label.is_some()))
    }

    fn ys(&self) -> impl Iterator<Item = f64> {
        self.lines.iter().flatten().flat_map(|point| {
            [point.y]
                .into_iter()
                .chain(point.interval.into_iter().flat_map(<[f64; 2]>::from))
        })
    }
}

pub struct Panels {
    pub title: String,
    pub legend: Vec<String>,
    pub rows: Vec<Vec<Panel>>,
    /// Whether all panels have one scale.
    pub shared_scale: bool,
}

impl Panels {
    pub fn draw(&self) -> String {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(1);
        let step_room = |panel: &Panel| {
            panel
                .steps
                .iter()
                .map(|step| text_width(step) + 6.0)
                .fold(0.0, f64::max)
                * panel.steps.len() as f64
        };
        let needed = self
            .rows
            .iter()
            .flatten()
            .map(step_room)
            .fold(0.0, f64::max)
            .min(700.0);
        let width = needed.max(if columns == 1 { 480.0 } else { 220.0 });
        let (mut canvas, mut x) = (Canvas::default(), 14.0);
        for (style, name) in self
            .legend
            .iter()
            .enumerate()
            .filter(|_| self.legend.len() > 1)
        {
            canvas.line(
                &[(x, 6.0), (x + 36.0, 6.0)],
                COLOURS[style % 4],
                1.6,
                DASHES[style % 4],
            );
            canvas.marker(x + 18.0, 6.0, style);
            canvas.text(x + 42.0, 6.0, "start", INK, name);
            x += 58.0 + text_width(name);
        }
        let top = if self.legend.len() > 1 { 24.0 } else { 0.0 };
        let all = || self.rows.iter().flatten();
        let height = PANEL_HEIGHT
            + LABEL_ROW
                * all()
                    .map(|panel| panel.labelled().count())
                    .max()
                    .unwrap_or(0) as f64;
        for (row, panels) in self.rows.iter().enumerate() {
            for (column, panel) in panels.iter().enumerate() {
                let (left, top) = (
                    LEFT + (width + LEFT) * column as f64,
                    top + height * row as f64 + 22.0,
                );
                let scaled = all().filter(|other| self.shared_scale || std::ptr::eq(*other, panel));
                let y = Axis::enclosing(
                    scaled.flat_map(Panel::ys),
                    top + PLOT_HEIGHT - INSET,
                    top + INSET,
                );
                draw_panel(&mut canvas, panel, (left, top), width, &y);
            }
        }
        let size = (
            x.max((width + LEFT) * columns as f64 + 16.0),
            top + height * self.rows.len() as f64 - 4.0,
        );
        canvas.finish(&self.title, size.0, size.1)
    }
}

fn draw_panel(canvas: &mut Canvas, panel: &Panel, (left, top): (f64, f64), width: f64, y: &Axis) {
    let bottom = top + PLOT_HEIGHT;
    canvas.text(
        left + width / 2.0,
        top - 11.0,
        "middle",
        INK,
        &shortened(&panel.title, (width / 6.6) as usize),
    );
    canvas.text(
        left + width / 2.0,
        bottom + 29.0,
        "middle",
        INK,
        &panel.x_title,
    );
    for (place, label) in y.ticks() {
        canvas.line(&[(left, place), (left + width, place)], RULE, 1.0, "none");
        canvas.text(left - 6.0, place, "end", MUTED, &label);
    }
    canvas.rectangle(left, top, width, PLOT_HEIGHT, "none", MUTED);
    let numeric = Axis::enclosing(
        panel.lines.iter().flatten().map(|point| point.x),
        left + INSET,
        left + width - INSET,
    );
    let place = |x: f64| {
        if panel.steps.is_empty() {
            numeric.place(x)
        } else {
            left + width * (x + 0.5) / panel.steps.len() as f64
        }
    };
    let named = panel
        .steps
        .iter()
        .enumerate()
        .map(|(at, step)| (place(at as f64), step.clone()));
    let ticks: Vec<(f64, String)> = if panel.steps.is_empty() {
        numeric.ticks().collect()
    } else {
        named.collect()
    };
    label_row(canvas, bottom + 11.0, MUTED, ticks.into_iter());
    for (row, (style, line)) in panel.labelled().enumerate() {
        let at = bottom + 29.0 + LABEL_ROW * (row + 1) as f64;
        canvas.text(left - 22.0, at, "end", MUTED, "n");
        canvas.marker(left - 13.0, at, style);
        let labels = line
            .iter()
            .filter_map(|point| Some((place(point.x), point.label.clone()?)));
        label_row(canvas, at, COLOURS[style % 4], labels);
    }
    for (style, line) in panel.lines.iter().enumerate() {
        let points: Vec<(f64, f64)> = line
            .iter()
            .map(|point| (place(point.x), y.place(point.y)))
            .collect();
        canvas.line(&points, COLOURS[style % 4], 1.6, DASHES[style % 4]);
        for (point, &(x, at)) in line
            .iter()
            .zip(&points)
            .filter(|_| line.len() <= MOST_MARKERS)
        {
            if let Some((low, high)) = point
                .interval
                .map(|(low, high)| (y.place(low), y.place(high)))
            {
                canvas.line(
                    &[
                        (x - 4.0, low),
                        (x + 4.0, low),
                        (x, low),
                        (x, high),
                        (x - 4.0, high),
                        (x + 4.0, high),
                    ],
                    INK,
                    1.0,
                    "none",
                );
            }
            canvas.marker(x, at, style);
        }
    }
}

/// A label that would touch the one before it is left out.
fn label_row(
    canvas: &mut Canvas,
    y: f64,
    colour: &str,
    labels: impl Iterator<Item = (f64, String)>,
) {
    let mut free_from = f64::MIN;
    for (x, label) in labels {
        if x - text_width(&label) / 2.0 >= free_from {
            canvas.text(x, y, "middle", colour, &label);
            free_from = x + text_width(&label) / 2.0;
        }
    }
}
