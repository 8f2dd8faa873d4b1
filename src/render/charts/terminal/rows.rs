//! Rankings, intervals and a search's path in characters: a line for each row.

use anstyle::Style;

use super::InCharacters;
use super::sheet::{BLANK, FAINT, Glyph, PLAIN, Sheet, colour, width_of};
use crate::render::charts::axis::Axis;
use crate::render::charts::rows::{ChartRow, Marks, decimals};

/// The printed values give way, so that the plot keeps this many columns.
const NARROWEST_PLOT: usize = 18;
const GAP: usize = 2;
const EIGHTHS: [char; 8] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];
/// From a few of a swarm's dots to the most.
const DENSITIES: [char; 3] = ['·', '•', '●'];
/// For the dots of low, middling and high values of a feature, where there is no colour to tell them apart.
const SHADES: [char; 3] = ['-', '•', '+'];

impl InCharacters for (String, Marks, Vec<ChartRow>) {
    fn write(&self, sheet: &mut Sheet) {
        let (measure, marks, rows) = (&self.0, self.1, &self.2);
        let labels = rows.iter().map(|row| width_of(&row.label));
        let label_width = labels.max().unwrap_or(0).min(2 * sheet.width / 5);
        let left = label_width + GAP;
        let figures = fitting_figures(
            rows,
            sheet.width.saturating_sub(left + NARROWEST_PLOT + GAP),
        );
        let figures_width = figures
            .iter()
            .map(|text| width_of(text) + GAP)
            .max()
            .unwrap_or(0);
        let columns = left..sheet.width - figures_width;

        let has_zero = matches!(marks, Marks::Bars | Marks::Differences);
        let values = rows
            .iter()
            .flat_map(ChartRow::values)
            .chain(has_zero.then_some(0.0));
        let axis = Axis::enclosing(values, 0.0, (columns.len() - 1) as f64);
        let mut previous = None;
        for (at, row) in rows.iter().enumerate() {
            let mut line = Line {
                glyphs: vec![BLANK; columns.len()],
                axis: &axis,
            };
            if marks == Marks::Differences {
                line.mark(0.0, ('│', FAINT));
            }
            line.draw(row, marks, previous, sheet.has_colour);
            previous = row.value.filter(|_| marks == Marks::Path);
            sheet.text_before(label_width, &row.label, PLAIN);
            sheet.glyphs(left, &line.glyphs);
            if let Some(text) = figures.get(at) {
                sheet.text_before(sheet.width, text, PLAIN);
            }
            sheet.end_line();
        }
        let ticks = axis.ticks().map(|(x, label)| (x.round() as usize, label));
        sheet.x_axis(columns, &Vec::from_iter(ticks), measure);
        if rows
            .iter()
            .flat_map(|row| &row.dots)
            .any(|dot| dot.1.is_some())
        {
            let key = [
                (0.0, "low value"),
                (0.5, "middling or mixed"),
                (1.0, "high value"),
            ];
            sheet.legend(key.map(|(shade, name)| (shaded('●', shade, sheet.has_colour), name)));
        }
    }
}

/// Each row's value with its interval if they fit in `room`, else the value alone, else nothing.
fn fitting_figures(rows: &[ChartRow], room: usize) -> Vec<String> {
    let digits = decimals(rows);
    let whole = Vec::from_iter(rows.iter().map(|row| row.figures(digits)));
    let value = |text: &String| text.split(' ').next().unwrap_or_default().to_string();
    let short = Vec::from_iter(whole.iter().map(value));
    let fits = |figures: &Vec<String>| figures.iter().all(|text| width_of(text) <= room);
    [whole, short].into_iter().find(fits).unwrap_or_default()
}

fn shaded(dot: char, shade: f64, has_colour: bool) -> Glyph {
    let third = ((3.0 * shade) as usize).min(2);
    match has_colour {
        true => (dot, [colour(0), PLAIN, colour(1)][third]),
        false => (SHADES[third], PLAIN),
    }
}

struct Line<'a> {
    glyphs: Vec<Glyph>,
    axis: &'a Axis,
}

impl Line<'_> {
    fn column(&self, value: f64) -> Option<usize> {
        let place = self.axis.place(value).round();
        (!place.is_nan()).then(|| (place as usize).min(self.glyphs.len() - 1))
    }

    fn mark(&mut self, value: f64, glyph: Glyph) {
        if let Some(column) = self.column(value) {
            self.glyphs[column] = glyph;
        }
    }

    fn fill(&mut self, from: f64, to: f64, glyph: Glyph) {
        if let Some((from, to)) = self.column(from).zip(self.column(to)) {
            self.glyphs[from.min(to)..=from.max(to)].fill(glyph);
        }
    }

    fn draw(&mut self, row: &ChartRow, marks: Marks, previous: Option<f64>, has_colour: bool) {
        self.swarm(&row.dots, has_colour);
        for &other in &row.others {
            self.mark(other, ('|', FAINT));
        }
        let value = row.value.filter(|value| value.is_finite());
        if let Some((from, to)) = previous.zip(value) {
            self.fill(from, to, ('─', colour(0)));
            self.mark(from, (if from < to { '╰' } else { '╯' }, colour(0)));
        }
        if let Some((low, high)) = row.interval {
            self.fill(low, high, ('─', PLAIN));
            self.mark(low, ('├', PLAIN));
            self.mark(high, ('┤', PLAIN));
            if marks == Marks::Differences && low < 0.0 && high > 0.0 {
                self.mark(0.0, ('┼', PLAIN));
            }
        }
        match (row.start, value) {
            (_, None) => {}
            (Some(from), Some(to)) if self.column(from) == self.column(to) => {
                self.mark(to, ('│', PLAIN))
            }
            (Some(from), Some(to)) if to < from => self.fill(from, to, ('▒', colour(1))),
            (Some(from), Some(to)) => self.fill(from, to, ('█', colour(0))),
            (None, Some(value)) if marks == Marks::Bars => self.bar(value, colour(0)),
            (None, Some(value)) => self.mark(value, ('●', colour(0))),
        }
    }

    /// It starts at the left edge of zero's column. Unicode has eighths of a block only for a bar that runs to the right.
    fn bar(&mut self, value: f64, style: Style) {
        let zero = self.column(0.0).unwrap_or(0);
        let length = (self.axis.place(value) - self.axis.place(0.0)).abs();
        if value < 0.0 {
            for (at, glyph) in self.glyphs[..zero].iter_mut().rev().enumerate() {
                match length - at as f64 {
                    0.75.. => *glyph = ('█', style),
                    0.25.. => *glyph = ('▐', style),
                    _ if at == 0 => *glyph = ('▕', style),
                    _ => break,
                }
            }
            return;
        }
        let eighths = ((8.0 * length).round() as usize).max(1);
        for (at, glyph) in self.glyphs[zero..]
            .iter_mut()
            .take(eighths.div_ceil(8))
            .enumerate()
        {
            *glyph = (EIGHTHS[(eighths - 8 * at).min(8) - 1], style);
        }
    }

    /// The dots of a column become one, which is larger where they are many and has their mean shade.
    fn swarm(&mut self, dots: &[(f64, Option<f64>)], has_colour: bool) {
        let mut stacks = vec![Vec::new(); self.glyphs.len()];
        for &(value, shade) in dots {
            if let Some(column) = self.column(value) {
                stacks[column].push(shade);
            }
        }
        let tallest = stacks.iter().map(Vec::len).max().unwrap_or(0);
        for (glyph, stack) in self
            .glyphs
            .iter_mut()
            .zip(stacks)
            .filter(|(_, stack)| !stack.is_empty())
        {
            let density = (stack.len() as f64 / tallest as f64).sqrt();
            let dot = DENSITIES[((3.0 * density) as usize).min(2)];
            let shades = Vec::from_iter(stack.into_iter().flatten());
            *glyph = match shades.len() {
                0 => (dot, PLAIN),
                count => shaded(dot, shades.iter().sum::<f64>() / count as f64, has_colour),
            };
        }
    }
}
