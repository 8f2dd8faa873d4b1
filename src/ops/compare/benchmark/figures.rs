//! A benchmark's critical-difference diagram, and its scores against the features that they take.

use super::page::{Summary, summaries};
use super::spec::Benchmark;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::fonts::{fitted, text_width, widest};
use crate::render::charts::panels::{Panel, Panels, Point};
use crate::render::charts::picture::{Drawing, Picture};
use crate::render::charts::svg::{Canvas, INK, MARGIN, MUTED};
use crate::render::{deviation_bar, heading_of};
use crate::stats::over_datasets::critical_difference;
use crate::store::RunRecord;
use crate::store::tables::BenchmarkRankRow;

const AXIS_TOP: f64 = 48.0;
const BAR_GAP: f64 = 8.0;
const LABEL_GAP: f64 = 18.0;
const USUAL_AXIS: f64 = 340.0;
const SHORTEST_AXIS: f64 = 80.0;
const LONGEST_NAME: f64 = 200.0;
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
        y_title: metric,
        groups: vec![
            summaries(lab, run, benchmark)?
                .iter()
                .take(MOST_PANELS)
                .map(|row| panel(row, &benchmark.metric))
                .collect(),
        ],
        shared_scale: false,
    };
    figures.push(Figure::new("features", panels.draw()));
    Ok(figures)
}

fn panel(methods: &[Summary], metric: &str) -> Panel {
    let point = |summary: &Summary| {
        (summary.mean.is_finite() && summary.features.is_finite()).then(|| Point {
            x: summary.features,
            y: summary.mean,
            label: None,
            interval: summary
                .deviation
                .is_finite()
                .then(|| deviation_bar(metric, summary.mean, summary.deviation)),
        })
    };
    Panel {
        title: methods[0].dataset.clone(),
        x_title: "features".to_string(),
        steps: Vec::new(),
        counts: true,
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
    let (better, worse) = ranks.split_at(ranks.len().div_ceil(2));
    let label_within = |rank: &BenchmarkRankRow, room: f64| {
        format!("{} ({:.2})", fitted(&rank.method, room), rank.mean_rank)
    };
    let margins = |room: f64| {
        [better, worse]
            .map(|side| MARGIN + 12.0 + widest(side.iter().map(|rank| label_within(rank, room))))
    };
    let fits = |room: &f64| {
        width.is_none_or(|width| margins(*room).iter().sum::<f64>() + SHORTEST_AXIS <= width)
    };
    let mut rooms = (4..=20)
        .rev()
        .map(|step| LONGEST_NAME * f64::from(step) / 20.0);
    let room = rooms.find(fits).unwrap_or(LONGEST_NAME / 5.0);
    let (label, [left, margin]) = (
        |rank: &BenchmarkRankRow| label_within(rank, room),
        margins(room),
    );
    let length = width.map_or(USUAL_AXIS, |width| {
        (width - left - margin).max(SHORTEST_AXIS)
    });
    let (right, last) = (left + length, ranks.len() as f64);
    let place = |rank: f64| left + (rank - 1.0) / (last - 1.0) * length;

    let mut canvas = Canvas::default();
    let end = place(last.min(1.0 + difference));
    canvas.line(
        &[
            (left, 12.0),
            (left, 20.0),
            (left, 16.0),
            (end, 16.0),
            (end, 12.0),
            (end, 20.0),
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
    let middle = ((left + end) / 2.0).max(MARGIN + text_width(&caption) / 2.0);
    canvas.text(middle, 5.0, "middle", INK, &caption);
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
