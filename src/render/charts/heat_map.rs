//! A grid of signed differences, each printed in a cell whose colour repeats it.

use maud::html;

use super::axis::number;
use super::fonts::{bold_width, fitted, text_width, widest, wrapped};
use super::picture::{Drawing, Picture};
use super::svg::{Canvas, FONT_SIZE, INK, LINE_HEIGHT, MARGIN, MUTED};

const CELL_HEIGHT: f64 = 19.0;
const WIDEST_CELL: f64 = 52.0;
/// The size of the cells' digits beside other letters, where the columns are many.
const SMALL: f64 = 0.8;
const LONGEST_LABEL: f64 = 170.0;
/// ColorBrewer's red and blue, which stay apart under colour blindness.
const LOSS: [f64; 3] = [178.0, 24.0, 43.0];
const GAIN: [f64; 3] = [33.0, 102.0, 172.0];
const ZERO: f64 = 247.0;
const KEY_STEPS: i32 = 4;
const KEY_STEP: f64 = 9.0;

#[derive(Debug, Clone, Copy)]
pub struct HeatCell {
    pub value: f64,
    /// Its interval excludes 0.
    pub marked: bool,
}

pub(super) struct HeatMap {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    cells: Vec<Vec<Option<HeatCell>>>,
    /// The size that has the darkest colour.
    largest: f64,
}

/// `cells` holds a list for each row. Columns that do not fit the width go on in a grid below.
pub fn heat_map(
    title: &str,
    rows: &[String],
    columns: &[String],
    cells: &[Vec<Option<HeatCell>>],
) -> Picture {
    let sizes = cells
        .iter()
        .flatten()
        .flatten()
        .map(|cell| cell.value.abs());
    let map = HeatMap {
        rows: rows.to_vec(),
        columns: columns.to_vec(),
        cells: cells.to_vec(),
        largest: sizes.filter(|size| size.is_finite()).fold(1e-3, f64::max),
    };
    Picture::of(title, map, HeatMap::draw)
}

/// For a share of the largest size, from −1 to 1.
fn shade(share: f64) -> String {
    let [red, green, blue] = (if share < 0.0 { LOSS } else { GAIN })
        .map(|darkest| (ZERO + share.abs() * (darkest - ZERO)).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl HeatMap {
    /// Differences of a score are printed in points, which are shorter.
    pub(super) fn is_in_points(&self) -> bool {
        self.largest <= 1.0
    }

    pub(super) fn spelt(&self, value: f64) -> String {
        let value = if self.is_in_points() {
            100.0 * value
        } else {
            value
        };
        number(value, usize::from(value.abs() < 9.95))
    }

    pub(super) fn cell(&self, row: usize, column: usize) -> Option<HeatCell> {
        (*self.cells.get(row)?.get(column)?).filter(|cell| cell.value.is_finite())
    }

    fn draw(&self, room: Option<f64>) -> Drawing {
        let longest = room.map_or(LONGEST_LABEL, |room| (0.3 * room).min(LONGEST_LABEL));
        let cells = self.cells.iter().flatten().flatten();
        let digits = cells.map(|cell| bold_width(&self.spelt(cell.value)));
        let digits = digits.fold(FONT_SIZE, f64::max);
        let (narrowest, count) = (SMALL * digits + 4.0, self.columns.len().max(1));
        // Labels give up a third of their room, if the grid then stays in one piece.
        let spare = room.map(|room| room - 2.0 * MARGIN - 6.0 - narrowest * count as f64 - 1.0);
        let longest = spare
            .filter(|&spare| spare > 0.66 * longest)
            .map_or(longest, |spare| spare.min(longest));
        let labels = Vec::from_iter(self.rows.iter().map(|row| fitted(row, longest)));
        let left = MARGIN + 6.0 + widest(&labels);
        let across = room.map_or(f64::MAX, |room| room - left - MARGIN);
        let grids = count.div_ceil(((across / narrowest) as usize).max(1));
        let in_a_grid = count.div_ceil(grids);
        let roomy = room.map_or(digits + 12.0, |_| WIDEST_CELL.max(digits + 12.0));
        let cell_width = (across / in_a_grid as f64).min(roomy);
        let size = FONT_SIZE * ((cell_width - 4.0) / digits).min(1.0);

        let (mut canvas, mut top) = (Canvas::default(), 0.0);
        for (grid, columns) in self.columns.chunks(in_a_grid).enumerate() {
            top += draw_headings(&mut canvas, columns, (left, top), cell_width);
            for (row, label) in labels.iter().enumerate() {
                canvas.text(left - 6.0, top + CELL_HEIGHT / 2.0, "end", INK, label);
                for at in 0..columns.len() {
                    if let Some(cell) = self.cell(row, grid * in_a_grid + at) {
                        let corner = (left + cell_width * at as f64, top);
                        self.draw_cell(&mut canvas, cell, corner, cell_width, size);
                    }
                }
                top += CELL_HEIGHT;
            }
            top += 10.0;
        }
        let width = (left + cell_width * in_a_grid as f64 + MARGIN).max(room.unwrap_or(460.0));
        let height = self.draw_key(&mut canvas, top + 6.0, width);
        Drawing {
            canvas,
            width,
            height,
        }
    }

    fn draw_cell(
        &self,
        canvas: &mut Canvas,
        cell: HeatCell,
        (x, y): (f64, f64),
        width: f64,
        size: f64,
    ) {
        let share = cell.value / self.largest;
        let outline = if cell.marked { INK } else { "none" };
        canvas.rectangle(
            x + 0.8,
            y + 0.8,
            width - 1.6,
            CELL_HEIGHT - 1.6,
            &shade(share),
            outline,
        );
        canvas.add(html! {
            text x=(format!("{:.1}", x + width / 2.0)) y=(format!("{:.1}", y + CELL_HEIGHT / 2.0 + 0.35 * size))
                text-anchor="middle" font-size=(format!("{size:.1}")) font-weight=[cell.marked.then_some("bold")]
                fill=(if share.abs() > 0.72 { "white" } else { INK }) { (self.spelt(cell.value)) }
        });
    }

    /// Gives the height at which it ends.
    fn draw_key(&self, canvas: &mut Canvas, mut y: f64, width: f64) -> f64 {
        let [low, high] = [-self.largest, self.largest].map(|end| self.spelt(end));
        canvas.text(MARGIN, y, "start", MUTED, &low);
        let mut x = MARGIN + text_width(&low) + 4.0;
        for step in -KEY_STEPS..=KEY_STEPS {
            let fill = shade(f64::from(step) / f64::from(KEY_STEPS));
            canvas.rectangle(x, y - 5.0, KEY_STEP, 10.0, &fill, "none");
            x += KEY_STEP;
        }
        canvas.text(x + 4.0, y, "start", MUTED, &high);
        x += text_width(&high) + 18.0;
        let unit = if self.is_in_points() {
            "Difference × 100. "
        } else {
            ""
        };
        let key = format!("{unit}Bold and boxed: the interval excludes 0");
        for line in wrapped(&key, width - MARGIN - x, 4, text_width) {
            canvas.text(x, y, "start", MUTED, &line);
            y += LINE_HEIGHT;
        }
        y
    }
}

/// Level if all fit their columns, and else running upward. Gives the height that they took.
fn draw_headings(
    canvas: &mut Canvas,
    columns: &[String],
    (left, top): (f64, f64),
    width: f64,
) -> f64 {
    let names = Vec::from_iter(columns.iter().map(|name| fitted(name, LONGEST_LABEL)));
    let is_level = widest(&names) + 4.0 <= width;
    let height = if is_level {
        LINE_HEIGHT
    } else {
        widest(&names)
    } + 5.0;
    for (at, name) in names.iter().enumerate() {
        let x = left + width * (at as f64 + 0.5);
        match is_level {
            true => canvas.text(x, top + LINE_HEIGHT / 2.0, "middle", INK, name),
            false => canvas.upright_text(x, top + height - 4.0, "start", name),
        }
    }
    height
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::charts::picture::Layout;

    #[test]
    fn twelve_rows_by_twenty_four_columns_are_one_grid_at_page_width() {
        let names = |stem: &str, count| Vec::from_iter((0..count).map(|at| format!("{stem} {at}")));
        let cell = |at: i32| HeatCell {
            value: f64::from(at - 12) * 0.0103,
            marked: at == 3,
        };
        let mut cells = vec![Vec::from_iter((0..24).map(|at| Some(cell(at)))); 12];
        cells[0][0] = None;
        let picture = heat_map(
            "",
            &names("without agreement", 12),
            &names("<corpus>", 24),
            &cells,
        );
        let svg = |millimetres| {
            picture.svg(Layout {
                millimetres: Some(millimetres),
                ..Layout::default()
            })
        };
        let page = svg(165.0);
        assert_eq!(page.matches(">without agreement 11<").count(), 1);
        assert_eq!(
            page.matches(r##"font-weight="bold" fill="white">−9.3<"##)
                .count(),
            12
        );
        assert_eq!(page.matches(r##"fill="white">−12<"##).count(), 11);
        assert!(page.contains("&lt;corpus&gt; 23"));
        assert_eq!(svg(80.0).matches(">−9.3<").count(), 12);
    }
}
