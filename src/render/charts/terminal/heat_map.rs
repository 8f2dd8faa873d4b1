//! A heat map in characters: its numbers, in the colour of their sign.

use super::InCharacters;
use super::sheet::{FAINT, PLAIN, Sheet, colour, fitted, width_of};
use crate::render::charts::heat_map::HeatMap;

const LONGEST_HEADING: usize = 12;
/// A space before a cell, and the place of its star.
const PADDING: usize = 2;

impl InCharacters for HeatMap {
    /// Columns that do not fit the width go on in a grid below.
    fn write(&self, sheet: &mut Sheet) {
        let labels = self.rows.iter().map(|label| width_of(label));
        let left = labels.max().unwrap_or(0).min(sheet.width / 3);
        let heading = |column: usize| fitted(&self.columns[column], LONGEST_HEADING);
        let mut grids: Vec<Vec<(usize, usize)>> = Vec::new();
        let mut edge = sheet.width;
        for column in 0..self.columns.len() {
            let cells = (0..self.rows.len()).filter_map(|row| self.cell(row, column));
            let widths = cells.map(|cell| width_of(&self.spelt(cell.value)));
            let width = widths.fold(width_of(&heading(column)), usize::max) + PADDING;
            if edge + width > sheet.width {
                grids.push(Vec::new());
                edge = left;
            }
            edge += width;
            if let Some(grid) = grids.last_mut() {
                grid.push((column, edge - 1));
            }
        }
        for grid in grids {
            for &(column, end) in &grid {
                sheet.text_before(end, &heading(column), PLAIN);
            }
            sheet.end_line();
            for (row, label) in self.rows.iter().enumerate() {
                sheet.text_before(left, label, PLAIN);
                for &(column, end) in &grid {
                    let Some(cell) = self.cell(row, column) else {
                        continue;
                    };
                    let sign = colour(usize::from(cell.value < 0.0));
                    let (style, star) = if cell.marked {
                        (sign.bold(), "*")
                    } else {
                        (sign, "")
                    };
                    sheet.text_before(end, &self.spelt(cell.value), style);
                    sheet.text(end, star, style);
                }
                sheet.end_line();
            }
        }
        let unit = if self.is_in_points() {
            "Difference × 100."
        } else {
            ""
        };
        sheet.legend([
            (('*', FAINT), "The interval excludes 0."),
            ((' ', FAINT), unit),
        ]);
    }
}

#[cfg(test)]
mod tests {
    use crate::render::charts::heat_map::{HeatCell, heat_map};
    use crate::render::charts::terminal::{Drawn, Screen};

    #[test]
    fn columns_that_do_not_fit_go_on_below() {
        let cell = |value, marked| Some(HeatCell { value, marked });
        let cells = [vec![cell(-0.12, true), None, cell(0.004, false)]];
        let columns = ["interview", "fiction", "academic"].map(String::from);
        let picture = heat_map("Cost", &["gender".to_string()], &columns, &cells);
        let screen = Screen {
            width: 30,
            height: 24,
            colour: false,
            images: None,
        };
        let Ok(Some(Drawn::Characters(text))) = screen.draw(&picture, Default::default()) else {
            panic!("it has no form in characters");
        };
        let lines = Vec::from_iter(text.lines().take(5));
        assert_eq!(
            lines,
            [
                "Cost",
                "       interview  fiction",
                "gender       −12*",
                "       academic",
                "gender      0.4"
            ]
        );
    }
}
