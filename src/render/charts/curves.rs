//! Curves over two numeric axes, such as an ROC curve or the paths of coefficients.

use super::axis::{Axis, scientific};
use super::fonts::{fitted, widest};
use super::frame::{Frame, Y_TITLE};
use super::picture::{Drawing, Picture};
use super::svg::{Canvas, INK, LINE_HEIGHT, MARGIN, MUTED, colour};

const USUAL_WIDTH: f64 = 480.0;
const TALLEST: f64 = 300.0;
/// The length of the line from a curve's end to its name.
const LEADER: f64 = 16.0;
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
    /// The least and the most that y can be, where error bars end.
    pub y_limits: Option<[f64; 2]>,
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
        let values = |digits: &[u8]| {
            let powers = low.floor() as i32..=high.ceil() as i32;
            let values = powers.flat_map(|power| {
                digits
                    .iter()
                    .filter_map(move |digit| format!("{digit}e{power}").parse().ok())
            });
            Vec::from_iter(values.filter(|&value: &f64| (low..=high).contains(&libm::log10(value))))
        };
        let digits: &[u8] = match high - low {
            2.8.. => &[1],
            0.9.. => &[1, 2, 5],
            _ => &[1, 2, 3, 4, 5, 6, 7, 8, 9],
        };
        let mut shown = values(digits);
        // Between two round values, a linear axis supplies the ticks.
        if shown.len() < 2 {
            let ends = [low, high].map(|power| libm::pow(10.0, power));
            let linear = Axis::enclosing(ends.into_iter(), 0.0, 1.0);
            let finer = linear
                .labels()
                .filter_map(|label| label.replace('−', "-").parse().ok());
            let is_whole = |value: &f64| ends[1] < 1.0 || value.fract() == 0.0;
            shown = finer
                .filter(|value| (ends[0]..=ends[1]).contains(value) && is_whole(value))
                .collect();
        }
        let are_plain = shown.iter().all(|value| (1e-4..1e6).contains(value));
        let label = |value: f64| match are_plain {
            true => value.to_string(),
            false => scientific(value),
        };
        shown
            .into_iter()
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

    pub(super) fn error_bar(&self, y: f64, error: f64) -> [f64; 2] {
        let [least, most] = self.y_limits.unwrap_or([f64::MIN, f64::MAX]);
        [y - error, y + error].map(|end| end.clamp(least, most))
    }

    pub(super) fn ys(&self) -> Vec<f64> {
        let mut ys = self.y_span.clone();
        for series in &self.series {
            for (at, &(_, y)) in series.points.iter().enumerate() {
                let error = series.errors.get(at).copied().unwrap_or(0.0);
                ys.push(y);
                ys.extend(self.error_bar(y, error));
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
        let named = names().filter(|_| self.strokes == Strokes::Named);
        let end_labels = Vec::from_iter(named.map(|name| fitted(name, 0.38 * width)));
        let overhang = widest(
            self.abscissa(0.0, 1.0)
                .ticks()
                .into_iter()
                .map(|tick| tick.1),
        ) / 2.0;
        let beyond = MARGIN
            + match end_labels.is_empty() {
                true => overhang,
                false => LEADER + 2.0 + widest(&end_labels),
            };
        let y_labels = widest(Axis::enclosing(self.ys().into_iter(), 0.0, 1.0).labels());
        let before = Y_TITLE + y_labels + 6.0;
        let across = width - before - beyond;
        // A plot with a diagonal is a square, in the middle of the figure.
        let (across, height) = match self.has_diagonal {
            true => (across.min(TALLEST), across.min(TALLEST)),
            false => (
                across,
                (0.6 * width)
                    .min(TALLEST)
                    .max(LINE_HEIGHT * end_labels.len() as f64),
            ),
        };
        let indent = (width - before - beyond - across) / 2.0;
        let (left, bottom) = (indent + before, top + height);
        let right = left + across;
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
        frame.y_grid(&mut canvas, &y);
        frame.y_labels(&mut canvas, &y);
        frame.y_title(&mut canvas, indent, &self.y_title);
        let height = frame.x_axis(&mut canvas, ticks, &self.x_title, width);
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
        self.name_ends(&mut canvas, &end_labels, frame, &y);
        Drawing {
            canvas,
            width,
            height,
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
                    self.error_bar(point.1, *error)
                        .map(|end| y.place(end))
                        .into(),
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
    fn name_ends(&self, canvas: &mut Canvas, names: &[String], frame: Frame, y: &Axis) {
        let end = |style: usize| Some((y.place(self.series[style].points.last()?.1), style));
        let mut ends = Vec::from_iter((0..names.len()).filter_map(end));
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Less the room of the names above it, a name must stand no higher than the one before.
        let slack = |at: usize| ends[at].0 - LINE_HEIGHT * at as f64;
        let lowest = frame.bottom - LINE_HEIGHT * (ends.len() as f64 - 1.0);
        for (at, &(place, style)) in ends.iter().enumerate() {
            let pushed_down = (0..=at).map(slack).fold(f64::MIN, f64::max);
            let pushed_up = (at..ends.len()).map(slack).fold(f64::MAX, f64::min);
            let between = ((pushed_down + pushed_up) / 2.0).min(lowest).max(frame.top);
            let (x, height) = (frame.right + LEADER, between + LINE_HEIGHT * at as f64);
            canvas.line(
                &[(frame.right, place), (x, height)],
                colour(style),
                1.0,
                "none",
            );
            canvas.text(x + 2.0, height, "start", INK, &names[style]);
        }
    }
}
