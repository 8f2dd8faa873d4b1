//! The frame of a plot: its outline, its grid, and the labels and titles of its axes.

use super::axis::Axis;
use super::fonts::{fitted, text_width, wrapped};
use super::svg::{Canvas, INK, LINE_HEIGHT, MARGIN, MUTED, RULE};

/// From the bottom of a plot to the middle of its tick labels.
pub const TICK_LABELS: f64 = 10.0;
/// The room that the title of a y axis takes, with the margin.
pub const Y_TITLE: f64 = 22.0;

/// The edges of the area in which data are drawn.
#[derive(Clone, Copy)]
pub struct Frame {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn middle(self) -> f64 {
        (self.left + self.right) / 2.0
    }

    /// A line across at each tick, and the outline.
    pub fn y_grid(self, canvas: &mut Canvas, axis: &Axis) {
        let Self {
            left,
            top,
            right,
            bottom,
        } = self;
        for (y, _) in axis.ticks() {
            canvas.line(&[(left, y), (right, y)], RULE, 1.0, "none");
        }
        canvas.rectangle(left, top, right - left, bottom - top, "none", MUTED);
    }

    /// Of crowded ticks, every second has its label.
    pub fn y_labels(self, canvas: &mut Canvas, axis: &Axis) {
        let ticks = Vec::from_iter(axis.ticks());
        let is_crowded = ticks
            .windows(2)
            .any(|pair| (pair[0].0 - pair[1].0).abs() < LINE_HEIGHT);
        for (y, label) in ticks.into_iter().rev().step_by(1 + usize::from(is_crowded)) {
            canvas.text(self.left - 5.0, y, "end", MUTED, &label);
        }
    }

    /// It stands in the room that begins at `from`.
    pub fn y_title(self, canvas: &mut Canvas, from: f64, title: &str) {
        let title = fitted(title, self.bottom - self.top + LINE_HEIGHT);
        canvas.upright_text(
            from + Y_TITLE / 2.0,
            (self.top + self.bottom) / 2.0,
            "middle",
            &title,
        );
    }

    /// An upright line at each tick.
    pub fn x_grid(self, canvas: &mut Canvas, ticks: &[(f64, String)]) {
        for &(x, _) in ticks {
            canvas.line(&[(x, self.top), (x, self.bottom)], RULE, 1.0, "none");
        }
    }

    /// The labels of the ticks, which run from left to right, and below them a title that stays within the figure's
    /// `width`. Gives the height at which it ends.
    pub fn x_axis(
        self,
        canvas: &mut Canvas,
        ticks: Vec<(f64, String)>,
        title: &str,
        width: f64,
    ) -> f64 {
        // Lower than in a panel, to clear the label of a y tick in the corner.
        let mut y = self.bottom + TICK_LABELS + 2.0;
        canvas.label_row(y, MUTED, ticks.into_iter());
        y += 2.0;
        for line in wrapped(title, width - 2.0 * MARGIN, 2, text_width) {
            let half = MARGIN + text_width(&line) / 2.0;
            y += LINE_HEIGHT;
            canvas.text(
                self.middle().min(width - half).max(half),
                y,
                "middle",
                INK,
                &line,
            );
        }
        y + LINE_HEIGHT - 2.0
    }
}
