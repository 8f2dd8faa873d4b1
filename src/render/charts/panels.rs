//! Line charts side by side. Points' labels stand in rows below the axis, where they cannot collide.

use super::frame::{Frame, X_TITLE};
use super::picture::{Drawing, Picture};
use super::svg::{Axis, Canvas, INK, MUTED, colour, shortened, text_width};
use crate::store::tables::RankingRow;

const LEFT: f64 = 56.0;
const RIGHT: f64 = 16.0;
const NARROWEST: f64 = 150.0;
const PLOT_HEIGHT: f64 = 170.0;
const PANEL_HEIGHT: f64 = PLOT_HEIGHT + 74.0;
const LABEL_ROW: f64 = 16.0;
const INSET: f64 = 12.0;
const MOST_MARKERS: usize = 30;
const PANELS_IN_A_ROW: usize = 3;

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

    pub(super) fn ys(&self) -> impl Iterator<Item = f64> {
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

pub fn in_rows(panels: Vec<Panel>) -> Vec<Vec<Panel>> {
    let mut panels = panels.into_iter();
    let next_row = || {
        Some(Vec::from_iter(panels.by_ref().take(PANELS_IN_A_ROW))).filter(|row| !row.is_empty())
    };
    std::iter::from_fn(next_row).collect()
}

impl Panels {
    pub fn draw(self) -> Picture {
        Picture::of(&self.title.clone(), self, Self::drawing)
    }

    /// A row that has too many panels for the `room` is folded.
    fn drawing(&self, room: Option<f64>) -> Drawing {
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
        let most = room.map_or(usize::MAX, |room| {
            ((room - RIGHT) / (LEFT + needed.max(NARROWEST))) as usize
        });
        let rows = Vec::from_iter(
            self.rows
                .iter()
                .flat_map(|panels| panels.chunks(most.max(1))),
        );
        let columns = rows.iter().map(|panels| panels.len()).max().unwrap_or(1);
        let usual = needed.max(if columns == 1 { 480.0 } else { 220.0 });
        let width = room.map_or(usual, |room| (room - RIGHT) / columns as f64 - LEFT);
        let (mut canvas, whole_width) =
            (Canvas::default(), (width + LEFT) * columns as f64 + RIGHT);
        let top = if self.legend.len() > 1 {
            canvas.legend(&self.legend, whole_width, true)
        } else {
            0.0
        };
        let all = || self.rows.iter().flatten();
        let height = PANEL_HEIGHT
            + LABEL_ROW
                * all()
                    .map(|panel| panel.labelled().count())
                    .max()
                    .unwrap_or(0) as f64;
        for (row, panels) in rows.iter().enumerate() {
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
        Drawing {
            canvas,
            width: whole_width,
            height: top + height * rows.len() as f64 - 4.0,
        }
    }
}

fn draw_panel(canvas: &mut Canvas, panel: &Panel, (left, top): (f64, f64), width: f64, y: &Axis) {
    let bottom = top + PLOT_HEIGHT;
    let frame = Frame {
        left,
        top,
        right: left + width,
        bottom,
    };
    canvas.text(
        frame.middle(),
        top - 11.0,
        "middle",
        INK,
        &shortened(&panel.title, (width / 6.6) as usize),
    );
    frame.y_axis(canvas, y);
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
    frame.x_axis(canvas, ticks, &panel.x_title, frame.middle());
    for (row, (style, line)) in panel.labelled().enumerate() {
        let at = bottom + X_TITLE + LABEL_ROW * (row + 1) as f64;
        canvas.text(left - 22.0, at, "end", MUTED, "n");
        canvas.marker(left - 13.0, at, style);
        let labels = line
            .iter()
            .filter_map(|point| Some((place(point.x), point.label.clone()?)));
        canvas.label_row(at, colour(style), labels);
    }
    for (style, line) in panel.lines.iter().enumerate() {
        let points: Vec<(f64, f64)> = line
            .iter()
            .map(|point| (place(point.x), y.place(point.y)))
            .collect();
        canvas.curve(&points, style);
        for (point, &(x, at)) in line
            .iter()
            .zip(&points)
            .filter(|_| line.len() <= MOST_MARKERS)
        {
            if let Some((low, high)) = point.interval {
                canvas.error_bar(x, (y.place(low), y.place(high)), colour(style));
            }
            canvas.marker(x, at, style);
        }
    }
}

pub fn ranking_panel(title: &str, ranking: &[RankingRow]) -> Panel {
    let line = (1..)
        .zip(ranking.iter().map(|row| row.score))
        .map(|(rank, y)| Point {
            x: f64::from(rank),
            y,
            ..Point::default()
        })
        .collect();
    Panel {
        title: title.to_string(),
        x_title: "rank".to_string(),
        steps: Vec::new(),
        lines: vec![line],
    }
}
