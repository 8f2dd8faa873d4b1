//! The intervals of Jia's study, as forest plots.

use super::Figure;
use super::rows::{Marks, Row, chart};
use crate::report::{Cell, Page, Table};

/// Drawn from the study's own tables of intervals, one for each group of genres.
pub(super) fn figures(page: &Page, caption: &str) -> Vec<Figure> {
    let figure = |(metric, measure): (&str, &str)| {
        let tables = page
            .tables()
            .filter_map(|table| Some((table.key.strip_prefix("intervals")?, table)));
        let rows: Vec<Row> = tables
            .flat_map(|(group, table)| rows(table, group.trim_start_matches('_'), metric))
            .collect();
        let title = format!("{caption}: each system, with a 95% interval by document");
        (!rows.is_empty()).then(|| Figure::new(metric, chart(&title, measure, Marks::Points, rows)))
    };
    [("muc", "MUC F"), ("bcub", "B³ F")]
        .into_iter()
        .filter_map(figure)
        .collect()
}

fn rows(table: &Table, group: &str, metric: &str) -> Vec<Row> {
    let row = |cells: &Vec<Cell>| {
        let cell = |part: &str| {
            cells.get(
                table
                    .columns
                    .iter()
                    .position(|name| *name == format!("{metric}_{part}"))?,
            )
        };
        let (Cell::Text(system), &Cell::Score(score), &Cell::Score(low), &Cell::Score(high)) =
            (&cells[0], cell("f")?, cell("lo")?, cell("hi")?)
        else {
            return None;
        };
        let label = if group.is_empty() {
            system.clone()
        } else {
            format!("{group}: {system}")
        };
        Some(Row {
            interval: Some((low, high)),
            ..Row::new(label, score)
        })
    };
    table.rows.iter().filter_map(row).collect()
}
