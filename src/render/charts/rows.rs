//! A chart with one labelled row for each item: bars, a forest plot, a search's rounds. Its labels cannot collide.

use std::collections::BTreeMap;

use super::frame::{FOOT, Frame};
use super::picture::{Drawing, Picture};
use super::svg::{Axis, Canvas, FONT_SIZE, INK, MUTED, colour, shortened, text_width};

const ROW_HEIGHT: f64 = 20.0;
const SWARM_HEIGHT: f64 = 30.0;
/// Dots that lie within so much of one another are stacked.
const DOT_WIDTH: f64 = 2.5;
const KEY_HEIGHT: f64 = 18.0;
const PLOT_WIDTH: f64 = 420.0;
/// In a narrow figure the printed values give way, so that the plot keeps this much.
const NARROWEST_PLOT: f64 = 170.0;
const LONGEST_LABEL: usize = 56;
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
        if let Some((start, end)) = self.start.zip(self.value) {
            return format!("{:+.digits$}", end - start);
        }
        let interval = self.interval.map_or(String::new(), |(low, high)| {
            format!(" [{low:.digits$}, {high:.digits$}]")
        });
        self.value
            .map_or(String::new(), |value| format!("{value:.digits$}{interval}"))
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

fn widest(texts: &[String]) -> f64 {
    texts
        .iter()
        .map(|text| text_width(text))
        .fold(0.0, f64::max)
}

/// Three decimals, and more or fewer for values far from 1.
pub(super) fn decimals(rows: &[ChartRow]) -> usize {
    let largest = rows
        .iter()
        .flat_map(ChartRow::values)
        .map(f64::abs)
        .fold(0.0, f64::max);
    match largest {
        0.0 | 0.01..10.0 => 3,
        _ => (3.0 - libm::log10(largest)).clamp(0.0, 12.0).ceil() as usize,
    }
}

fn draw(measure: &str, marks: Marks, rows: &[ChartRow], width: Option<f64>) -> Drawing {
    let letters = width.map_or(LONGEST_LABEL, |width| {
        ((0.42 * width / (0.6 * FONT_SIZE)) as usize).min(LONGEST_LABEL)
    });
    let labels = Vec::from_iter(rows.iter().map(|row| shortened(&row.label, letters)));
    let (left, digits) = (26.0 + widest(&labels), decimals(rows));
    let mut figures = Vec::from_iter(rows.iter().map(|row| row.figures(digits)));
    let room = |figures: &[String]| {
        width.map_or(PLOT_WIDTH, |width| width - left - 28.0 - widest(figures))
    };
    if room(&figures) < NARROWEST_PLOT {
        figures.fill(String::new());
    }
    let plot_width = room(&figures).max(NARROWEST_PLOT / 2.0);
    let has_zero = matches!(marks, Marks::Bars | Marks::Differences);
    let values = rows.iter().flat_map(ChartRow::values);
    let axis = Axis::enclosing(
        values.chain(has_zero.then_some(0.0)),
        left,
        left + plot_width,
    );
    let dots = || rows.iter().flat_map(|row| &row.dots);
    let row_height = dots().next().map_or(ROW_HEIGHT, |_| SWARM_HEIGHT);
    let (mut canvas, bottom) = (Canvas::default(), row_height * rows.len() as f64);
    let middle = |at: usize| row_height * (at as f64 + 0.5);
    let frame = Frame {
        left,
        top: 0.0,
        right: left + plot_width,
        bottom,
    };
    let ticks = Vec::from_iter(axis.ticks());
    frame.x_grid(&mut canvas, &ticks);
    let width = left + plot_width + 28.0 + widest(&figures);
    let title_at = frame
        .middle()
        .min(width - text_width(measure) / 2.0)
        .max(width / 2.0);
    frame.x_axis(&mut canvas, ticks, &shortened(measure, 60), title_at);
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
        canvas.text(left - 12.0, y, "end", INK, label);
        canvas.text(left + plot_width + 16.0, y, "start", INK, &figures[at]);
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
            canvas.line(&[(from, y - row_height), (from, y)], MUTED, 1.0, "none");
            let fill = colour(usize::from(to < from));
            canvas.rectangle(from.min(to), y - 6.0, (to - from).abs(), 12.0, fill, "none");
            continue;
        }
        if let Some((low, high)) = row
            .interval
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
        match (
            row.value
                .filter(|value| value.is_finite())
                .map(|value| axis.place(value)),
            axis.place(0.0),
        ) {
            (Some(x), zero) if marks == Marks::Bars => canvas.rectangle(
                x.min(zero),
                y - 6.0,
                (x - zero).abs(),
                12.0,
                colour(0),
                "none",
            ),
            (Some(x), _) => canvas.marker(x, y, 0),
            (None, _) => {}
        }
    }
    let mut height = bottom + FOOT;
    if dots().any(|(_, shade)| shade.is_some()) {
        draw_key(&mut canvas, title_at, height + 2.0);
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
