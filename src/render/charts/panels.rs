//! Line charts side by side. Points' labels stand in rows below the axis, where they cannot collide.

use super::axis::Axis;
use super::fonts::{fitted, text_width, widest};
use super::frame::{Frame, TICK_LABELS, Y_TITLE};
use super::picture::{Drawing, Picture};
use super::svg::{Canvas, INK, LINE_HEIGHT, MARGIN, MUTED, colour};
use crate::store::tables::RankingRow;

const NARROWEST: f64 = 90.0;
/// A step has room for its marker, and for a label of three digits.
const NARROWEST_STEP: f64 = 21.0;
const USUAL_WIDTH: f64 = 220.0;
const USUAL_COLUMNS: usize = 4;
const GAP: f64 = 10.0;
const INSET: f64 = 8.0;
/// Error bars at one x stand so far apart.
const DODGE: f64 = 4.0;
/// Markers that would be closer than this are left out.
const MARKER_ROOM: f64 = 9.0;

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
    /// Whether x is a count or a rank.
    pub counts: bool,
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

    /// Where x is a number.
    pub(super) fn x_axis(&self, from: f64, to: f64) -> Axis {
        let xs = self.lines.iter().flatten().map(|point| point.x);
        match self.counts {
            true => Axis::of_counts(xs, from, to),
            false => Axis::enclosing(xs, from, to),
        }
    }

    /// Names of steps that are too wide for one row take turns in two.
    fn tick_rows(&self, width: f64) -> usize {
        1 + usize::from((widest(&self.steps) + 3.0) * self.steps.len() as f64 > width)
    }

    /// How far a point is moved aside, so that error bars at one x do not hide one another.
    fn dodge(&self, style: usize, point: &Point) -> f64 {
        let is_rival = |other: &Point| other.x == point.x && other.interval.is_some();
        let rivals = |lines: &[Vec<Point>]| {
            lines
                .iter()
                .filter(|line| line.iter().any(is_rival))
                .count() as f64
        };
        point.interval.map_or(0.0, |_| {
            let all = rivals(&self.lines);
            DODGE.min(2.0 * INSET / all) * (rivals(&self.lines[..style]) - (all - 1.0) / 2.0)
        })
    }

    /// Gives the height at which it ends. `is_first` in its row, it says what the rows of labels are.
    fn draw(&self, canvas: &mut Canvas, frame: Frame, y: &Axis, is_first: bool) -> f64 {
        let Frame { left, right, .. } = frame;
        let width = right - left;
        canvas.text(
            frame.middle(),
            frame.top - 9.0,
            "middle",
            INK,
            &fitted(&self.title, width),
        );
        let numeric = self.x_axis(left + 1.5 * INSET, right - 1.5 * INSET);
        let place = |x: f64| match self.steps.len() {
            0 => numeric.place(x),
            steps => left + width * (x + 0.5) / steps as f64,
        };
        let named = (0..)
            .zip(&self.steps)
            .map(|(at, step)| (place(f64::from(at)), step.clone()));
        let ticks = Vec::from_iter(named.chain(numeric.ticks().filter(|_| self.steps.is_empty())));
        let (mut at, tick_rows) = (frame.bottom + TICK_LABELS, self.tick_rows(width));
        for row in 0..tick_rows {
            canvas.label_row(
                at,
                MUTED,
                ticks.iter().skip(row).step_by(tick_rows).cloned(),
            );
            at += LINE_HEIGHT;
        }
        canvas.text(
            frame.middle(),
            at,
            "middle",
            INK,
            &fitted(&self.x_title, width),
        );
        for (style, line) in self.labelled() {
            at += LINE_HEIGHT;
            if is_first {
                canvas.text(left - 20.0, at, "end", MUTED, "n");
                canvas.marker(left - 12.0, at, style);
            }
            let label = |point: &Point| Some((place(point.x), point.label.clone()?));
            canvas.label_row(at, colour(style), line.iter().filter_map(label));
        }
        for (style, line) in self.lines.iter().enumerate() {
            let placed =
                |point: &Point| (place(point.x) + self.dodge(style, point), y.place(point.y));
            let points = Vec::from_iter(line.iter().map(placed));
            canvas.curve(&points, style);
            let has_markers = MARKER_ROOM * line.len() as f64 <= width;
            for (point, &(x, height)) in line.iter().zip(&points) {
                if let Some((low, high)) = point.interval {
                    canvas.error_bar(x, (y.place(low), y.place(high)), colour(style));
                }
                if has_markers {
                    canvas.marker(x, height, style);
                }
            }
        }
        at + LINE_HEIGHT
    }
}

#[derive(Default)]
pub struct Panels {
    pub title: String,
    pub y_title: String,
    pub legend: Vec<String>,
    /// Each group is a row. If one is too long for that, all the panels fill the rows in turn.
    pub groups: Vec<Vec<Panel>>,
    /// Whether all panels have one scale.
    pub shared_scale: bool,
}

impl Panels {
    pub fn draw(self) -> Picture {
        Picture::of(&self.title.clone(), self, Self::drawing)
    }

    fn all(&self) -> impl Iterator<Item = &Panel> {
        self.groups.iter().flatten()
    }

    fn y_axis(&self, panel: &Panel, from: f64, to: f64) -> Axis {
        let scaled = self
            .all()
            .filter(|other| self.shared_scale || std::ptr::eq(*other, panel));
        Axis::enclosing(scaled.flat_map(Panel::ys), from, to)
    }

    fn drawing(&self, room: Option<f64>) -> Drawing {
        let labels = |panel| widest(self.y_axis(panel, 0.0, 1.0).labels()) + 6.0;
        let labels = self.all().map(labels).fold(0.0, f64::max);
        let left = Y_TITLE + labels;
        let gap = GAP + if self.shared_scale { 0.0 } else { labels };
        let step_room = |panel: &Panel| {
            let step = panel.steps.iter().map(|step| text_width(step) / 2.0 + 3.0);
            step.fold(NARROWEST_STEP, f64::max) * panel.steps.len() as f64
        };
        let needed = self.all().map(step_room).fold(NARROWEST, f64::max);
        let across = room.map(|room| room - left - MARGIN + gap);
        let most = across.map_or(USUAL_COLUMNS, |across| (across / (needed + gap)) as usize);
        let longest = self.groups.iter().map(Vec::len).fold(1, usize::max);
        let columns = longest.div_ceil(longest.div_ceil(most.max(1)));
        let usual = if columns == 1 {
            2.0 * USUAL_WIDTH
        } else {
            USUAL_WIDTH
        };
        let width = across.map_or(needed.clamp(usual, 700.0), |across| {
            across / columns as f64 - gap
        });
        let whole_width = left + (width + gap) * columns as f64 - gap + MARGIN;
        let is_alone = self.all().count() == 1;
        let height = (0.64 * width).clamp(90.0, if is_alone { 220.0 } else { 150.0 });

        let (mut canvas, mut bottom) = (Canvas::default(), 0.0);
        if self.legend.len() > 1 {
            bottom = canvas.legend(&self.legend, whole_width, true);
        }
        let groups = match columns < longest {
            true => vec![Vec::from_iter(self.all())],
            false => self.groups.iter().map(Vec::from_iter).collect(),
        };
        for row in groups.iter().flat_map(|group| group.chunks(columns)) {
            let has_titles = row.iter().any(|panel| !panel.title.is_empty());
            let top = bottom + if has_titles { 18.0 } else { 2.0 };
            for (column, panel) in row.iter().enumerate() {
                let left = left + (width + gap) * column as f64;
                let frame = Frame {
                    left,
                    top,
                    right: left + width,
                    bottom: top + height,
                };
                let y = self.y_axis(panel, frame.bottom - INSET, top + INSET);
                frame.y_grid(&mut canvas, &y);
                if column == 0 {
                    frame.y_title(&mut canvas, 0.0, &self.y_title);
                }
                if column == 0 || !self.shared_scale {
                    frame.y_labels(&mut canvas, &y);
                }
                bottom = panel.draw(&mut canvas, frame, &y, column == 0).max(bottom);
            }
        }
        Drawing {
            canvas,
            width: whole_width,
            height: bottom,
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
        counts: true,
        lines: vec![line],
    }
}

/// The scores of several rankings, each on its own scale.
pub fn rankings(title: &str, panels: Vec<Panel>) -> Picture {
    let panels = Panels {
        title: title.to_string(),
        y_title: "score".to_string(),
        groups: vec![panels],
        ..Panels::default()
    };
    panels.draw()
}
