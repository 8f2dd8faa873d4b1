//! A chart with one labelled row for each item: bars, a forest plot, a search's rounds. Its labels cannot collide.

use super::svg::{Axis, COLOURS, Canvas, INK, MUTED, RULE, shortened, text_width};

const ROW_HEIGHT: f64 = 20.0;
const PLOT_WIDTH: f64 = 420.0;
const LONGEST_LABEL: usize = 56;
const MOST_ROWS: usize = 60;

#[derive(Default)]
pub struct ChartRow {
    pub label: String,
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// Drawn as small ticks.
    pub others: Vec<f64>,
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

    fn figures(&self) -> String {
        let interval = self.interval.map_or(String::new(), |(low, high)| {
            format!(" [{low:.3}, {high:.3}]")
        });
        self.value
            .map_or(String::new(), |value| format!("{value:.3}{interval}"))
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

pub fn chart(title: &str, measure: &str, marks: Marks, mut rows: Vec<ChartRow>) -> String {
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
    let labels: Vec<String> = rows
        .iter()
        .map(|row| shortened(&row.label, LONGEST_LABEL))
        .collect();
    let left = 26.0
        + labels
            .iter()
            .map(|label| text_width(label))
            .fold(0.0, f64::max);
    let has_zero = matches!(marks, Marks::Bars | Marks::Differences);
    let values = rows.iter().flat_map(|row| {
        row.others
            .iter()
            .copied()
            .chain(row.value)
            .chain(row.interval.into_iter().flat_map(<[f64; 2]>::from))
    });
    let axis = Axis::enclosing(
        values.chain(has_zero.then_some(0.0)),
        left,
        left + PLOT_WIDTH,
    );
    let (mut canvas, bottom) = (Canvas::default(), ROW_HEIGHT * rows.len() as f64);
    let middle = |at: usize| ROW_HEIGHT * (at as f64 + 0.5);
    for (x, label) in axis.ticks() {
        canvas.line(&[(x, 0.0), (x, bottom)], RULE, 1.0, "none");
        canvas.text(x, bottom + 11.0, "middle", MUTED, &label);
    }
    canvas.text(
        left + PLOT_WIDTH / 2.0,
        bottom + 29.0,
        "middle",
        INK,
        &shortened(measure, 60),
    );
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
        canvas.line(&points, COLOURS[0], 1.4, "none");
    }
    for (at, (row, label)) in rows.iter().zip(&labels).enumerate() {
        let y = middle(at);
        canvas.text(left - 12.0, y, "end", INK, label);
        canvas.text(left + PLOT_WIDTH + 16.0, y, "start", INK, &row.figures());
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
                COLOURS[0],
                "none",
            ),
            (Some(x), _) => canvas.marker(x, y, 0),
            (None, _) => {}
        }
    }
    let figures = rows
        .iter()
        .map(|row| text_width(&row.figures()))
        .fold(0.0, f64::max);
    canvas.finish(title, left + PLOT_WIDTH + 28.0 + figures, bottom + 44.0)
}
