//! Curves in Braille dots, of which a character has two across and four down.

use anstyle::Style;
use drawille::Canvas;

use super::InCharacters;
use super::sheet::{BLANK, FAINT, Glyph, PLAIN, Sheet, colour, width_of};
use crate::render::charts::axis::Axis;
use crate::render::charts::curves::{Curves, Strokes};
use crate::render::charts::panels::{Panel, Panels};

/// Between the lowest tick and the highest. With these, one plot fits a screen of 24 lines.
const LINES: usize = 12;
const LINES_OF_A_PANEL: usize = 8;
/// The columns that are kept free for the last label of the x axis.
const RIGHT_MARGIN: usize = 3;
/// There are seven, and six colours, so that many series all differ.
const MARKERS: [char; 7] = ['●', '□', '▲', '◇', '■', '○', '▼'];
const MOST_MARKERS: usize = 12;

fn marker(series: usize) -> Glyph {
    (MARKERS[series % MARKERS.len()], colour(series))
}

impl InCharacters for Curves {
    fn write(&self, sheet: &mut Sheet) {
        let names = self.series.iter().map(|series| series.name.as_str());
        sheet.legend(names.enumerate().map(|(at, name)| (marker(at), name)));
        let mut plot = Plot::new(&self.ys(), LINES, sheet.width);
        let (x, right, top, bottom) = (
            self.abscissa(0.0, plot.right()),
            plot.right(),
            1.0,
            plot.bottom(),
        );
        if self.has_diagonal {
            let along = (0..=24).map(|step| f64::from(step) / 24.0);
            let dots = along.map(|share| (share * right, bottom + share * (top - bottom)));
            plot.stroke(&Vec::from_iter(dots), false, FAINT);
        }
        if let Some(chosen) = self.chosen {
            plot.upright(x.place(chosen), (top, bottom), ('┊', PLAIN));
        }
        // The first series is the main one, so it is drawn over the others.
        for (at, series) in self.series.iter().enumerate().rev() {
            let points = Vec::from_iter(
                series
                    .points
                    .iter()
                    .map(|point| (x.place(point.0), plot.y.place(point.1))),
            );
            let bars = series.points.iter().zip(&series.errors);
            for (&(across, y), error) in bars.step_by(points.len().div_ceil(MOST_MARKERS).max(1)) {
                plot.error_bar(x.place(across), self.error_bar(y, *error).into(), at);
            }
            plot.stroke(&points, self.strokes != Strokes::Dots, colour(at));
            match self.strokes {
                Strokes::Marked => plot.mark(&points, at),
                Strokes::Named => plot.mark(points.last().copied().as_slice(), at),
                Strokes::Lines if self.series.len() > 1 && !sheet.has_colour => {
                    plot.mark(&points, at)
                }
                _ => {}
            }
        }
        plot.write(sheet, &self.y_title, x.ticks(), &self.x_title);
    }
}

/// The panels stand one below the other.
impl InCharacters for Panels {
    fn write(&self, sheet: &mut Sheet) {
        if self.legend.len() > 1 {
            sheet.legend(
                self.legend
                    .iter()
                    .enumerate()
                    .map(|(at, name)| (marker(at), name.as_str())),
            );
        }
        let panels = Vec::from_iter(self.groups.iter().flatten());
        let lines = if panels.len() > 1 {
            LINES_OF_A_PANEL
        } else {
            LINES
        };
        let all_ys = Vec::from_iter(panels.iter().flat_map(|panel| panel.ys()));
        for (at, panel) in panels.iter().enumerate() {
            if at > 0 {
                sheet.end_line();
            }
            let own_ys = Vec::from_iter(panel.ys());
            let ys = if self.shared_scale { &all_ys } else { &own_ys };
            write_panel(
                panel,
                &self.y_title,
                Plot::new(ys, lines, sheet.width),
                sheet,
            );
        }
    }
}

fn write_panel(panel: &Panel, y_title: &str, mut plot: Plot, sheet: &mut Sheet) {
    let (right, steps) = (plot.right(), panel.steps.len());
    let numeric = panel.x_axis(0.0, right);
    let place = |x: f64| match steps {
        0 => numeric.place(x),
        _ => right * (x + 0.5) / steps as f64,
    };
    for (at, line) in panel.lines.iter().enumerate().rev() {
        let points = Vec::from_iter(
            line.iter()
                .map(|point| (place(point.x), plot.y.place(point.y))),
        );
        for point in line {
            if let Some(interval) = point.interval {
                plot.error_bar(place(point.x), interval, at);
            }
        }
        plot.stroke(&points, true, colour(at));
        plot.mark(&points, at);
    }
    let ticks = match steps {
        0 => Vec::from_iter(numeric.ticks()),
        _ => Vec::from_iter(
            (0..)
                .map(|at| place(f64::from(at)))
                .zip(panel.steps.clone()),
        ),
    };
    let titles = [&panel.title, y_title]
        .into_iter()
        .filter(|title| !title.is_empty());
    plot.write(
        sheet,
        &Vec::from_iter(titles).join(": "),
        ticks,
        &panel.x_title,
    );
    for (at, line) in panel.lines.iter().enumerate() {
        let labels = line
            .iter()
            .filter_map(|point| Some((column_of(place(point.x)), point.label.clone()?)));
        let labels = Vec::from_iter(labels);
        if !labels.is_empty() {
            sheet.text(0, &format!("n {}", marker(at).0), colour(at));
            sheet.labels(plot.left, &labels, colour(at));
        }
    }
}

fn column_of(x: f64) -> usize {
    x.round() as usize / 2
}

fn line_of(y: f64) -> usize {
    y.round() as usize / 4
}

fn is_braille(letter: char) -> bool {
    ('\u{2800}'..='\u{28ff}').contains(&letter)
}

/// The area of a plot. Its points are counted in dots from the top left.
struct Plot {
    glyphs: Vec<Vec<Glyph>>,
    y: Axis,
    /// The sheet's column at which it starts.
    left: usize,
}

impl Plot {
    /// It has about `lines` lines: so many that each tick falls on one.
    fn new(ys: &[f64], lines: usize, width: usize) -> Self {
        let axis = |bottom| Axis::enclosing(ys.iter().copied(), bottom, 1.0);
        let labels = Vec::from_iter(axis(0.0).labels().map(|label| width_of(&label)));
        let steps = labels.len().max(2) - 1;
        let lines = steps * (lines / steps).max(2);
        let left = (labels.into_iter().max().unwrap_or(0) + 2).min(width / 2);
        Self {
            glyphs: vec![vec![BLANK; width - left - RIGHT_MARGIN]; lines + 1],
            y: axis((4 * lines + 1) as f64),
            left,
        }
    }

    fn right(&self) -> f64 {
        (2 * self.glyphs[0].len() - 1) as f64
    }

    fn bottom(&self) -> f64 {
        (4 * self.glyphs.len() - 3) as f64
    }

    /// Those that are finite, moved inside the plot.
    fn dots(&self, points: &[(f64, f64)]) -> Vec<(f64, f64)> {
        let finite = points
            .iter()
            .filter(|(x, y)| x.is_finite() && y.is_finite());
        let inside = finite.map(|(x, y)| (x.clamp(0.0, self.right()), y.clamp(0.0, self.bottom())));
        inside.collect()
    }

    /// Dots that share a character with earlier ones keep those, and lend them their colour.
    fn stroke(&mut self, points: &[(f64, f64)], is_joined: bool, style: Style) {
        let dots = Vec::from_iter(
            self.dots(points)
                .into_iter()
                .map(|(x, y)| (x.round() as u32, y.round() as u32)),
        );
        let mut canvas = Canvas::new(0, 0);
        for (at, &(x, y)) in dots.iter().enumerate() {
            let (from_x, from_y) = dots[at.saturating_sub(usize::from(is_joined))];
            canvas.line(from_x, from_y, x, y);
        }
        for (line, drawn) in self.glyphs.iter_mut().zip(canvas.rows()) {
            for (glyph, new) in line.iter_mut().zip(drawn.chars()) {
                if is_braille(new) && !MARKERS.contains(&glyph.0) {
                    let old = if is_braille(glyph.0) { glyph.0 } else { new };
                    *glyph = (
                        char::from_u32(u32::from(old) | u32::from(new)).unwrap_or(new),
                        style,
                    );
                }
            }
        }
    }

    fn mark(&mut self, points: &[(f64, f64)], series: usize) {
        let step = points.len().div_ceil(MOST_MARKERS).max(1);
        for (x, y) in self.dots(points).into_iter().step_by(step) {
            self.glyphs[line_of(y)][column_of(x)] = marker(series);
        }
    }

    /// It goes behind whatever is there.
    fn upright(&mut self, x: f64, (top, bottom): (f64, f64), glyph: Glyph) {
        if let [(x, top), (_, bottom)] = self.dots(&[(x, top), (x, bottom)])[..] {
            for line in line_of(top)..=line_of(bottom) {
                let place = &mut self.glyphs[line][column_of(x)];
                *place = if *place == BLANK { glyph } else { *place };
            }
        }
    }

    fn error_bar(&mut self, x: f64, (low, high): (f64, f64), series: usize) {
        self.upright(
            x,
            (self.y.place(high), self.y.place(low)),
            ('│', colour(series).dimmed()),
        );
    }

    fn write(&self, sheet: &mut Sheet, y_title: &str, x_ticks: Vec<(f64, String)>, x_title: &str) {
        if !y_title.is_empty() {
            sheet.text(0, y_title, PLAIN);
            sheet.end_line();
        }
        for (at, line) in self.glyphs.iter().enumerate() {
            let tick = self.y.ticks().find(|tick| line_of(tick.0) == at);
            if let Some((_, label)) = &tick {
                sheet.text_before(self.left - 2, label, PLAIN);
            }
            sheet.text(self.left - 1, if tick.is_some() { "┤" } else { "│" }, FAINT);
            sheet.glyphs(self.left, line);
            sheet.end_line();
        }
        let mut ticks = Vec::from_iter(x_ticks.into_iter().map(|(x, label)| (column_of(x), label)));
        ticks.sort();
        sheet.text(self.left - 1, "└", FAINT);
        sheet.x_axis(self.left..self.left + self.glyphs[0].len(), &ticks, x_title);
    }
}
