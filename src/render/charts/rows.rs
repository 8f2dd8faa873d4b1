//! A chart with one labelled row for each item: bars, a forest plot, a search's rounds. Its labels cannot collide.

use std::collections::BTreeMap;

use super::axis::{Axis, number};
use super::fonts::{text_width, widest, wrapped};
use super::frame::Frame;
use super::picture::{Drawing, Picture};
use super::svg::{Canvas, INK, LINE_HEIGHT, MARGIN, MUTED, colour};

const ROW_HEIGHT: f64 = 17.0;
const SWARM_HEIGHT: f64 = 30.0;
/// Dots that lie within so much of one another are stacked.
const DOT_WIDTH: f64 = 2.5;
const KEY_HEIGHT: f64 = 18.0;
const PLOT_WIDTH: f64 = 420.0;
/// In a narrow figure the printed values give way, so that the plot keeps this much.
const NARROWEST_PLOT: f64 = 140.0;
const LONGEST_LABEL: f64 = 340.0;
/// A label that is too long for one line gets two.
const LABEL_LINES: usize = 2;
const GAP: f64 = 9.0;
const MOST_ROWS: usize = 60;

#[derive(Default)]
pub struct ChartRow {
    pub label: String,
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// Drawn as small ticks.
    pub others: Vec<f64>,
    /// Drawn as a swarm, each with its shade from 0 to 1.
    pub dots: Vec<(f64, Option<f64>)>,
    /// Makes the row a step of a waterfall, from here to the value.
    pub start: Option<f64>,
}

impl ChartRow {
    pub fn new(label: impl Into<String>, value: f64) -> Self {
        Self {
            label: label.into(),
            value: Some(value),
            ..Self::default()
        }
    }

    pub fn between(self, low: f64, high: f64) -> Self {
        let interval = Some((low, high));
        Self { interval, ..self }
    }

    pub(super) fn figures(&self, digits: usize) -> String {
        let spelt = |value| number(value, digits);
        if let Some((start, end)) = self.start.zip(self.value) {
            return format!(
                "{}{}",
                if end > start { "+" } else { "" },
                spelt(end - start)
            );
        }
        let interval = self.interval.map_or(String::new(), |(low, high)| {
            format!(" [{}, {}]", spelt(low), spelt(high))
        });
        self.value
            .map_or(String::new(), |value| spelt(value) + &interval)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = f64> {
        let ends = self.interval.into_iter().flat_map(<[f64; 2]>::from);
        let dots = self.dots.iter().map(|&(value, _)| value);
        let others = self.others.iter().copied().chain(dots).chain(self.start);
        others.chain(self.value).chain(ends)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marks {
    Bars,
    Points,
    /// Points joined from row to row.
    Path,
    /// Points, with a line at zero.
    Differences,
}

pub fn chart(title: &str, measure: &str, marks: Marks, mut rows: Vec<ChartRow>) -> Picture {
    if rows.len() > MOST_ROWS {
        let hidden = if marks == Marks::Path {
            MOST_ROWS / 2..rows.len() - MOST_ROWS / 2
        } else {
            MOST_ROWS..rows.len()
        };
        let label = format!("({} more)", hidden.len());
        rows.splice(
            hidden,
            [ChartRow {
                label,
                ..ChartRow::default()
            }],
        );
    }
    let chart = (measure.to_string(), marks, rows);
    Picture::of(title, chart, |(measure, marks, rows), width| {
        draw(measure, *marks, rows, width)
    })
}

/// Three decimals, more or fewer for values far from 1, and none for counts.
pub(super) fn decimals(rows: &[ChartRow]) -> usize {
    let largest = rows
        .iter()
        .flat_map(ChartRow::values)
        .map(f64::abs)
        .fold(0.0, f64::max);
    let are_counts = rows
        .iter()
        .flat_map(ChartRow::values)
        .all(|value| value.fract() == 0.0);
    match largest {
        2.0.. if are_counts => 0,
        0.0 | 0.01..10.0 => 3,
        _ => (3.0 - libm::log10(largest)).clamp(0.0, 12.0).ceil() as usize,
    }
}

fn draw(measure: &str, marks: Marks, rows: &[ChartRow], width: Option<f64>) -> Drawing {
    let longest = width.map_or(LONGEST_LABEL, |width| (0.5 * width).min(LONGEST_LABEL));
    let label = |row: &ChartRow| wrapped(&row.label, longest, LABEL_LINES, text_width);
    let labels = Vec::from_iter(rows.iter().map(label));
    let has_zero = matches!(marks, Marks::Bars | Marks::Differences);
    let values = || {
        rows.iter()
            .flat_map(ChartRow::values)
            .chain(has_zero.then_some(0.0))
    };
    let overhang = widest(Axis::enclosing(values(), 0.0, 1.0).labels()) / 2.0;
    let left = MARGIN + (widest(labels.iter().flatten()) + GAP).max(overhang);
    let digits = decimals(rows);
    let mut figures = Vec::from_iter(rows.iter().map(|row| row.figures(digits)));
    let beyond = |figures: &[String]| MARGIN + (widest(figures) + GAP).max(overhang);
    let room =
        |figures: &[String]| width.map_or(PLOT_WIDTH, |width| width - left - beyond(figures));
    if room(&figures) < NARROWEST_PLOT {
        figures.fill(String::new());
    }
    let right = left + room(&figures).max(NARROWEST_PLOT / 2.0);
    let (axis, width) = (
        Axis::enclosing(values(), left, right),
        right + beyond(&figures),
    );
    let dots = || rows.iter().flat_map(|row| &row.dots);
    let least_height = dots().next().map_or(ROW_HEIGHT, |_| SWARM_HEIGHT);
    let (mut canvas, mut middles, mut bottom) = (Canvas::default(), Vec::new(), 0.0);
    for lines in &labels {
        let height = least_height.max(LINE_HEIGHT * lines.len() as f64 + 3.0);
        middles.push(bottom + height / 2.0);
        bottom += height;
    }
    let middle = |at: usize| middles[at];
    let frame = Frame {
        left,
        top: 0.0,
        right,
        bottom,
    };
    let ticks = Vec::from_iter(axis.ticks());
    frame.x_grid(&mut canvas, &ticks);
    let mut height = frame.x_axis(&mut canvas, ticks, measure, width);
    if has_zero {
        canvas.line(
            &[(axis.place(0.0), 0.0), (axis.place(0.0), bottom)],
            INK,
            1.0,
            "none",
        );
    }
    if marks == Marks::Path {
        let points: Vec<_> = rows
            .iter()
            .enumerate()
            .filter_map(|(at, row)| Some((axis.place(row.value?), middle(at))))
            .collect();
        canvas.line(&points, colour(0), 1.4, "none");
    }
    for (at, (row, label)) in rows.iter().zip(&labels).enumerate() {
        let y = middle(at);
        for (line, text) in label.iter().enumerate() {
            let shift = (LINE_HEIGHT - 1.0) * (line as f64 - (label.len() - 1) as f64 / 2.0);
            canvas.text(left - GAP, y + shift, "end", INK, text);
        }
        canvas.text(width - MARGIN, y, "end", INK, &figures[at]);
        draw_swarm(&mut canvas, &row.dots, &axis, y);
        let mut ticks: Vec<i64> = row
            .others
            .iter()
            .map(|&value| axis.place(value).round() as i64)
            .collect();
        ticks.sort_unstable();
        ticks.dedup();
        ticks.into_iter().for_each(|x| {
            canvas.line(
                &[(x as f64, y - 4.0), (x as f64, y + 4.0)],
                MUTED,
                1.0,
                "none",
            )
        });
        if let Some((from, to)) = row.start.zip(row.value) {
            let (from, to) = (axis.place(from), axis.place(to));
            canvas.line(
                &[(from, middle(at.saturating_sub(1))), (from, y)],
                MUTED,
                1.0,
                "none",
            );
            let fill = colour(usize::from(to < from));
            canvas.rectangle(from.min(to), y - 6.0, (to - from).abs(), 12.0, fill, "none");
            continue;
        }
        let x = row
            .value
            .filter(|value| value.is_finite())
            .map(|value| axis.place(value));
        if let Some(x) = x.filter(|_| marks == Marks::Bars) {
            let zero = axis.place(0.0);
            canvas.rectangle(
                x.min(zero),
                y - 6.0,
                (x - zero).abs(),
                12.0,
                colour(0),
                "none",
            );
        }
        if let Some((low, high)) = row
            .interval
            .filter(|(low, high)| low.is_finite() && high.is_finite())
            .map(|(low, high)| (axis.place(low), axis.place(high)))
        {
            canvas.line(
                &[
                    (low, y - 4.0),
                    (low, y + 4.0),
                    (low, y),
                    (high, y),
                    (high, y - 4.0),
                    (high, y + 4.0),
                ],
                INK,
                1.2,
                "none",
            );
        }
        if let Some(x) = x.filter(|_| marks != Marks::Bars) {
            canvas.marker(x, y, 0);
        }
    }
    if dots().any(|(_, shade)| shade.is_some()) {
        draw_key(
            &mut canvas,
            frame.middle().min(width - 90.0 - MARGIN),
            height + 4.0,
        );
        height += KEY_HEIGHT;
    }
    Drawing {
        canvas,
        width,
        height,
    }
}

/// Dots that would hide one another go above and below in turn, so the swarm's outline is their density.
fn draw_swarm(canvas: &mut Canvas, dots: &[(f64, Option<f64>)], axis: &Axis, y: f64) {
    let mut stacks: BTreeMap<i64, Vec<(f64, Option<f64>)>> = BTreeMap::new();
    for &(value, shade) in dots.iter().filter(|(value, _)| value.is_finite()) {
        let x = axis.place(value);
        stacks
            .entry((x / DOT_WIDTH) as i64)
            .or_default()
            .push((x, shade));
    }
    let tallest = stacks.values().map(Vec::len).max().unwrap_or(1);
    let step = ((SWARM_HEIGHT - 7.0) / tallest as f64).min(DOT_WIDTH);
    for stack in stacks.into_values() {
        for (at, (x, shade)) in stack.into_iter().enumerate() {
            let side = if at % 2 == 0 { step } else { -step };
            canvas.shaded_dot(x, y + side * at.div_ceil(2) as f64, shade);
        }
    }
}

fn draw_key(canvas: &mut Canvas, middle: f64, y: f64) {
    canvas.text(middle - 30.0, y, "end", MUTED, "low value");
    for step in 0..=16 {
        let shade = f64::from(step) / 16.0;
        canvas.shaded_dot(middle + 48.0 * (shade - 0.5), y, Some(shade));
    }
    canvas.text(middle + 30.0, y, "start", MUTED, "high value");
}
