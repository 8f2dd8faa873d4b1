//! The frame of a plot: its outline, its grid, and the labels and titles of its axes.

use super::svg::{Axis, Canvas, INK, MUTED, RULE};

/// From the bottom of a plot to the middle of its tick labels, and of its axis title.
const TICK_LABELS: f64 = 11.0;
pub const X_TITLE: f64 = 29.0;
/// The room that both take.
pub const FOOT: f64 = 44.0;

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

    /// A line across at each tick with its label, and the outline.
    pub fn y_axis(self, canvas: &mut Canvas, axis: &Axis) {
        let Self {
            left,
            top,
            right,
            bottom,
        } = self;
        for (y, label) in axis.ticks() {
            canvas.line(&[(left, y), (right, y)], RULE, 1.0, "none");
            canvas.text(left - 6.0, y, "end", MUTED, &label);
        }
        canvas.rectangle(left, top, right - left, bottom - top, "none", MUTED);
    }

    /// An upright line at each tick.
    pub fn x_grid(self, canvas: &mut Canvas, ticks: &[(f64, String)]) {
        for &(x, _) in ticks {
            canvas.line(&[(x, self.top), (x, self.bottom)], RULE, 1.0, "none");
        }
    }

    /// The labels of the ticks, which run from left to right, and below them a title that is centred at `title_at`.
    pub fn x_axis(
        self,
        canvas: &mut Canvas,
        ticks: Vec<(f64, String)>,
        title: &str,
        title_at: f64,
    ) {
        canvas.label_row(self.bottom + TICK_LABELS, MUTED, ticks.into_iter());
        canvas.text(title_at, self.bottom + X_TITLE, "middle", INK, title);
    }
}
