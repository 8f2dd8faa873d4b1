//! Curves over two numeric axes, such as an ROC curve or the paths of coefficients.

use super::frame::{FOOT, Frame};
use super::picture::{Drawing, Picture};
use super::svg::{Axis, Canvas, INK, MUTED, colour, shortened, text_width};

const USUAL_WIDTH: f64 = 480.0;
const TALLEST: f64 = 300.0;
const LABEL_HEIGHT: f64 = 14.0;
const LONGEST_END_LABEL: usize = 22;
const MOST_MARKERS: usize = 25;
/// A step of less than this on the page is not drawn.
const FINEST: f64 = 0.5;

#[derive(Default)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    /// Half the length of each point's error bar, or nothing.
    pub errors: Vec<f64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Strokes {
    #[default]
    Lines,
    /// Lines through markers.
    Marked,
    /// Lines with their names at the right end.
    Named,
    Dots,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    Logarithmic,
    /// Logarithmic, with the largest value on the left.
    Falling,
}

#[derive(Default)]
pub struct Curves {
    pub x_title: String,
    pub y_title: String,
    pub x_scale: Scale,
    pub strokes: Strokes,
    pub series: Vec<Series>,
    /// Whether both axes have one range, and a line shows where they are equal.
    pub has_diagonal: bool,
    /// An x at which a line stands.
    pub chosen: Option<f64>,
    /// Values that the y axis must reach.
    pub y_span: Vec<f64>,
}

/// The x axis, on either kind of scale.
pub(super) enum Abscissa {
    Linear(Axis),
    /// The lowest and highest power of ten, and their places.
    Logarithmic([f64; 2], [f64; 2]),
}

impl Abscissa {
    pub(super) fn place(&self, value: f64) -> f64 {
        match self {
            Self::Linear(axis) => axis.place(value),
            Self::Logarithmic([low, high], [from, to]) => {
                from + (libm::log10(value) - low) / (high - low) * (to - from)
            }
        }
    }

    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let [low, high] = match self {
            Self::Linear(axis) => return axis.ticks().collect(),
            Self::Logarithmic(powers, _) => *powers,
        };
        let digits: &[u8] = if high - low > 2.8 { &[1] } else { &[1, 2, 5] };
        let powers = low.floor() as i32..=high.ceil() as i32;
        let values = powers.flat_map(|power| {
            digits
                .iter()
                .filter_map(move |digit| format!("{digit}e{power}").parse().ok())
        });
        let shown = values.filter(|&value: &f64| (low..=high).contains(&libm::log10(value)));
        let label = |value: f64| {
            if value < 0.001 {
                format!("{value:e}")
            } else {
                value.to_string()
            }
        };
        shown
            .map(|value| (self.place(value), label(value)))
            .collect()
    }
}

impl Curves {
    pub fn titled(self, title: &str) -> Picture {
        Picture::of(title, self, |curves, width| {
            curves.draw(width.unwrap_or(USUAL_WIDTH))
        })
    }

    fn xs(&self) -> impl Iterator<Item = f64> {
        self.series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point.0)
    }

    pub(super) fn ys(&self) -> Vec<f64> {
        let mut ys = self.y_span.clone();
        for series in &self.series {
            for (at, &(_, y)) in series.points.iter().enumerate() {
                let error = series.errors.get(at).copied().unwrap_or(0.0);
                ys.extend([y, y - error, y + error]);
            }
        }
        ys.extend(self.xs().filter(|_| self.has_diagonal));
        ys
    }

    pub(super) fn abscissa(&self, left: f64, right: f64) -> Abscissa {
        let powers = || {
            self.xs()
                .chain(self.chosen)
                .map(libm::log10)
                .filter(|power| power.is_finite())
        };
        let (low, high) = (
            powers().reduce(f64::min).unwrap_or(0.0),
            powers().reduce(f64::max).unwrap_or(0.0),
        );
        let margin = 0.02 * (high - low) + 0.01;
        match self.x_scale {
            Scale::Linear if self.has_diagonal => {
                Abscissa::Linear(Axis::enclosing(self.ys().into_iter(), left, right))
            }
            Scale::Linear => Abscissa::Linear(Axis::enclosing(self.xs(), left, right)),
            Scale::Logarithmic => {
                Abscissa::Logarithmic([low - margin, high + margin], [left, right])
            }
            Scale::Falling => Abscissa::Logarithmic([low - margin, high + margin], [right, left]),
        }
    }

    fn draw(&self, width: f64) -> Drawing {
        let mut canvas = Canvas::default();
        let names = || self.series.iter().map(|series| &series.name);
        let has_legend = self.strokes != Strokes::Named && names().any(|name| !name.is_empty());
        let top = 8.0
            + if has_legend {
                canvas.legend(names(), width, self.strokes == Strokes::Marked)
            } else {
                0.0
            };
        let end_label = |name: &String| 14.0 + text_width(&shortened(name, LONGEST_END_LABEL));
        let right = width
            - names()
                .filter(|_| self.strokes == Strokes::Named)
                .map(end_label)
                .fold(22.0, f64::max);
        let tick_widths = Axis::enclosing(self.ys().into_iter(), 0.0, 1.0)
            .ticks()
            .map(|(_, label)| text_width(&label))
            .fold(0.0, f64::max);
        let left = 34.0 + tick_widths;
        let height = if self.has_diagonal {
            right - left
        } else {
            0.6 * width
        };
        let bottom = top + height.min(TALLEST);
        let (x, y) = (
            self.abscissa(left, right),
            Axis::enclosing(self.ys().into_iter(), bottom, top),
        );

        let frame = Frame {
            left,
            top,
            right,
            bottom,
        };
        let mut ticks = x.ticks();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        frame.x_grid(&mut canvas, &ticks);
        frame.y_axis(&mut canvas, &y);
        frame.x_axis(&mut canvas, ticks, &self.x_title, frame.middle());
        canvas.upright_text(14.0, (top + bottom) / 2.0, &shortened(&self.y_title, 40));
        if self.has_diagonal {
            canvas.line(&[(left, bottom), (right, top)], MUTED, 1.0, "3 3");
        }
        if let Some(place) = self
            .chosen
            .map(|value| x.place(value))
            .filter(|place| place.is_finite())
        {
            canvas.line(&[(place, top), (place, bottom)], INK, 1.0, "4 3");
        }
        for (style, series) in self.series.iter().enumerate() {
            self.draw_series(&mut canvas, series, style, &x, &y);
        }
        if self.strokes == Strokes::Named {
            self.name_ends(&mut canvas, right, bottom, &y);
        }
        Drawing {
            canvas,
            width,
            height: bottom + FOOT,
        }
    }

    fn draw_series(
        &self,
        canvas: &mut Canvas,
        series: &Series,
        style: usize,
        x: &Abscissa,
        y: &Axis,
    ) {
        let mut placed = Vec::from_iter(
            series
                .points
                .iter()
                .map(|point| (x.place(point.0), y.place(point.1))),
        );
        let step = placed.len().div_ceil(MOST_MARKERS).max(1);
        for ((point, error), &(across, _)) in series
            .points
            .iter()
            .zip(&series.errors)
            .zip(&placed)
            .step_by(step)
        {
            if error.is_finite() && across.is_finite() {
                canvas.error_bar(
                    across,
                    (y.place(point.1 - error), y.place(point.1 + error)),
                    colour(style),
                );
            }
        }
        placed.retain(|point| point.0.is_finite() && point.1.is_finite());
        let marked = Vec::from_iter(
            placed
                .iter()
                .copied()
                .step_by(step)
                .filter(|_| self.strokes == Strokes::Marked),
        );
        placed.dedup_by(|next, last| (next.0 - last.0).abs().max((next.1 - last.1).abs()) < FINEST);
        match self.strokes {
            Strokes::Dots => placed.iter().for_each(|&(x, y)| canvas.dot(x, y)),
            _ => canvas.curve(&placed, style),
        }
        marked
            .into_iter()
            .for_each(|(x, y)| canvas.marker(x, y, style));
    }

    /// Each name stands as near to its curve's end as the others allow.
    fn name_ends(&self, canvas: &mut Canvas, right: f64, bottom: f64, y: &Axis) {
        let end =
            |(style, series): (usize, &Series)| Some((y.place(series.points.last()?.1), style));
        let mut ends = Vec::from_iter(self.series.iter().enumerate().filter_map(end));
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut free_from = f64::MIN;
        for (at, &(place, style)) in ends.iter().enumerate() {
            let lowest = bottom - LABEL_HEIGHT * (ends.len() - 1 - at) as f64;
            let height = place.min(lowest).max(free_from);
            canvas.line(
                &[(right, place), (right + 9.0, height)],
                colour(style),
                1.0,
                "none",
            );
            canvas.text(
                right + 11.0,
                height,
                "start",
                INK,
                &shortened(&self.series[style].name, LONGEST_END_LABEL),
            );
            free_from = height + LABEL_HEIGHT;
        }
    }
}
