//! A benchmark's critical-difference diagram, and its scores against the features that they take.

use super::page::{Summary, summaries};
use super::spec::Benchmark;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::panels::{Panel, Panels, Point, in_rows};
use crate::render::charts::picture::{Drawing, Picture};
use crate::render::charts::svg::{Canvas, INK, MUTED, shortened, text_width};
use crate::render::heading_of;
use crate::stats::over_datasets::critical_difference;
use crate::store::RunRecord;
use crate::store::tables::BenchmarkRankRow;

const AXIS_TOP: f64 = 46.0;
const BAR_GAP: f64 = 8.0;
const LABEL_GAP: f64 = 18.0;
const USUAL_AXIS: f64 = 340.0;
const SHORTEST_AXIS: f64 = 120.0;
const LONGEST_NAME: usize = 30;
const MOST_PANELS: usize = 30;

pub fn figures(lab: &Lab, run: &RunRecord, benchmark: &Benchmark) -> Result<Vec<Figure>> {
    let mut ranks = lab.store.rows::<BenchmarkRankRow>(run.id)?;
    ranks.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
    let Some(datasets) = ranks.first().map(|rank| rank.datasets) else {
        return Ok(Vec::new());
    };
    let name = lab
        .store
        .name_of(run.id)?
        .map_or(String::new(), |name| format!("{name}: "));
    let metric = heading_of(&benchmark.metric);
    let mut figures = Vec::new();
    if ranks.len() > 1 {
        let title = format!(
            "{name}Mean ranks by {metric} on {datasets} datasets. A bar joins methods that do not differ at the 5% level"
        );
        let difference = critical_difference(ranks.len(), datasets);
        figures.push(Figure::new(
            "ranks",
            Picture::new(&title, move |width| diagram(&ranks, difference, width)),
        ));
    }
    let panels = Panels {
        title: format!("{name}{metric} against the features kept; a bar is one deviation"),
        legend: benchmark
            .methods
            .iter()
            .map(|method| method.name.clone())
            .collect(),
        rows: in_rows(
            summaries(lab, run, benchmark)?
                .iter()
                .take(MOST_PANELS)
                .map(|row| panel(row))
                .collect(),
        ),
        shared_scale: false,
    };
    figures.push(Figure::new("features", panels.draw()));
    Ok(figures)
}

fn panel(methods: &[Summary]) -> Panel {
    let point = |summary: &Summary| {
        (summary.mean.is_finite() && summary.features.is_finite()).then(|| Point {
            x: summary.features,
            y: summary.mean,
            label: None,
            interval: summary.deviation.is_finite().then_some((
                summary.mean - summary.deviation,
                summary.mean + summary.deviation,
            )),
        })
    };
    Panel {
        title: methods[0].dataset.clone(),
        x_title: "features".to_string(),
        steps: Vec::new(),
        lines: methods
            .iter()
            .map(|summary| Vec::from_iter(point(summary)))
            .collect(),
    }
}

/// The first and last mean rank of each longest run of methods that lie within the critical difference.
fn cliques(ranks: &[f64], difference: f64) -> Vec<(f64, f64)> {
    let (mut cliques, mut covered) = (Vec::new(), 0);
    for (first, &low) in ranks.iter().enumerate() {
        let last = ranks.partition_point(|&rank| rank - low <= difference) - 1;
        if last > first.max(covered) {
            cliques.push((low, ranks[last]));
            covered = last;
        }
    }
    cliques
}

/// The best come first, and lie on the left.
fn diagram(ranks: &[BenchmarkRankRow], difference: f64, width: Option<f64>) -> Drawing {
    let label = |rank: &BenchmarkRankRow| {
        format!(
            "{} ({:.2})",
            shortened(&rank.method, LONGEST_NAME),
            rank.mean_rank
        )
    };
    let (better, worse) = ranks.split_at(ranks.len().div_ceil(2));
    let [left, margin] = [better, worse].map(|side| {
        26.0 + side
            .iter()
            .map(|rank| text_width(&label(rank)))
            .fold(0.0, f64::max)
    });
    let length = width.map_or(USUAL_AXIS, |width| {
        (width - left - margin).max(SHORTEST_AXIS)
    });
    let (right, last) = (left + length, ranks.len() as f64);
    let place = |rank: f64| left + (rank - 1.0) / (last - 1.0) * length;

    let mut canvas = Canvas::default();
    let end = place(last.min(1.0 + difference));
    canvas.line(
        &[
            (left, 9.0),
            (left, 17.0),
            (left, 13.0),
            (end, 13.0),
            (end, 9.0),
            (end, 17.0),
        ],
        INK,
        1.2,
        "none",
    );
    let caption = format!(
        "CD = {difference:.2}{}",
        if 1.0 + difference > last {
            ", longer than the axis"
        } else {
            ""
        }
    );
    canvas.text((left + end) / 2.0, 4.0, "middle", INK, &caption);
    canvas.line(&[(left, AXIS_TOP), (right, AXIS_TOP)], INK, 1.2, "none");
    let ticks = (1..=ranks.len()).map(|rank| (place(rank as f64), rank.to_string()));
    for (x, _) in ticks.clone() {
        canvas.line(&[(x, AXIS_TOP - 5.0), (x, AXIS_TOP)], INK, 1.2, "none");
    }
    canvas.label_row(AXIS_TOP - 14.0, INK, ticks);

    let cliques = cliques(
        &Vec::from_iter(ranks.iter().map(|rank| rank.mean_rank)),
        difference,
    );
    let labels_top = AXIS_TOP + BAR_GAP * cliques.len() as f64 + LABEL_GAP;
    let mut name = |row: usize, rank: &BenchmarkRankRow, edge: f64, outward: f64, anchor: &str| {
        let (x, y) = (place(rank.mean_rank), labels_top + LABEL_GAP * row as f64);
        canvas.line(
            &[(x, AXIS_TOP), (x, y), (edge + 8.0 * outward, y)],
            MUTED,
            1.0,
            "none",
        );
        canvas.text(edge + 12.0 * outward, y, anchor, INK, &label(rank));
    };
    better
        .iter()
        .enumerate()
        .for_each(|(row, rank)| name(row, rank, left, -1.0, "end"));
    worse
        .iter()
        .rev()
        .enumerate()
        .for_each(|(row, rank)| name(row, rank, right, 1.0, "start"));
    for (row, (low, high)) in (1..).zip(cliques) {
        let y = AXIS_TOP + BAR_GAP * f64::from(row);
        canvas.line(
            &[(place(low) - 3.0, y), (place(high) + 3.0, y)],
            INK,
            3.5,
            "none",
        );
    }
    Drawing {
        canvas,
        width: right + margin,
        height: labels_top + LABEL_GAP * better.len() as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_joins_each_longest_run_of_methods_that_do_not_differ() {
        assert_eq!(
            cliques(&[1.0, 1.5, 2.0, 2.8, 5.0], 1.0),
            [(1.0, 2.0), (2.0, 2.8)]
        );
        assert!(cliques(&[1.0, 3.0], 1.0).is_empty());
    }
}
