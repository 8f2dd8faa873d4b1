//! A sweep's scores against the setting that it varies, such as a learning curve.

use super::panels::{Panel, Panels, Point};
use super::rows::{ChartRow, Marks, chart};
use super::{Figure, ranking_panel};
use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::report::views::Grid;
use crate::store::RunRecord;

const MOST_PANELS: usize = 12;
const PANELS_IN_A_ROW: usize = 3;

fn in_rows(panels: Vec<Panel>) -> Vec<Vec<Panel>> {
    let mut panels = panels.into_iter().peekable();
    std::iter::from_fn(|| {
        panels
            .peek()
            .is_some()
            .then(|| panels.by_ref().take(PANELS_IN_A_ROW).collect())
    })
    .collect()
}

pub(super) fn figures(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    let grid = Grid::of_sweep(lab, run)?;
    let settings = |values: &[String], skipped: Option<usize>| {
        let kept = grid
            .flags
            .iter()
            .zip(values)
            .enumerate()
            .filter(|(at, (_, value))| Some(*at) != skipped && !value.is_empty());
        kept.map(|(_, (flag, value))| format!("{flag} {value}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let Some(measure) = grid.points.iter().find_map(|point| point.main_score()) else {
        let mut panels = Vec::new();
        for point in grid
            .points
            .iter()
            .filter(|point| matches!(point.spec, Spec::Rank(_)))
            .take(MOST_PANELS)
        {
            let ranking = lab.store.rows(point.run.id)?;
            panels.push(ranking_panel(&settings(&point.settings, None), &ranking));
        }
        let curves = Panels {
            title: format!("{caption}: scores in rank order"),
            legend: Vec::new(),
            rows: in_rows(panels),
            shared_scale: false,
        };
        return Ok(Vec::from_iter(
            (!curves.rows.is_empty()).then(|| Figure::new("rankings", curves.draw())),
        ));
    };
    let measure = format!("{} {}", measure.split, measure.name);
    let scored = || {
        grid.points
            .iter()
            .filter_map(|point| Some((point, point.main_score()?.value)))
    };
    let is_numeric = |at: &usize| {
        grid.flags[*at] != "seed"
            && grid
                .points
                .iter()
                .all(|point| point.settings[*at].parse::<f64>().is_ok())
    };
    let fraction = grid.flags.iter().position(|flag| flag == "train-fraction");
    let mut panels: Vec<Panel> = Vec::new();
    if let Some(along) = fraction.or((0..grid.flags.len()).find(is_numeric)) {
        for (point, score) in scored() {
            let (title, step) = (
                settings(&point.settings, Some(along)),
                &point.settings[along],
            );
            let at = panels
                .iter()
                .position(|panel| panel.title == title)
                .unwrap_or_else(|| {
                    panels.push(Panel {
                        title,
                        x_title: grid.flags[along].clone(),
                        lines: vec![Vec::new()],
                        steps: Vec::new(),
                    });
                    panels.len() - 1
                });
            let x = if fraction.is_some() {
                step.parse().unwrap_or(1.0)
            } else {
                panels[at].steps.len() as f64
            };
            panels[at]
                .steps
                .extend(fraction.is_none().then(|| step.clone()));
            let label = point
                .features
                .filter(|_| matches!(point.spec, Spec::Select(_)))
                .map(|size| size.to_string());
            panels[at].lines[0].push(Point {
                x,
                y: score,
                label,
                interval: point.ends(),
            });
            panels[at].lines[0].sort_by(|a, b| a.x.total_cmp(&b.x));
        }
    }
    if (1..=MOST_PANELS).contains(&panels.len()) {
        let mut title = format!("{caption}: {measure}");
        title.extend(
            scored()
                .any(|(point, _)| point.interval.is_some())
                .then_some(", with 95% intervals"),
        );
        title.extend(
            scored()
                .any(|(point, _)| matches!(point.spec, Spec::Select(_)))
                .then_some("; n is the number of features selected"),
        );
        let name = if fraction.is_some() {
            "learning-curve"
        } else {
            "sweep"
        };
        return Ok(vec![Figure::new(
            name,
            Panels {
                title,
                legend: Vec::new(),
                rows: in_rows(panels),
                shared_scale: true,
            }
            .draw(),
        )]);
    }
    let rows = scored().map(|(point, score)| ChartRow {
        interval: point.ends(),
        ..ChartRow::new(settings(&point.settings, None), score)
    });
    Ok(vec![Figure::new(
        "sweep",
        chart(caption, &measure, Marks::Points, rows.collect()),
    )])
}
