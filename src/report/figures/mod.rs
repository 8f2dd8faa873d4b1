//! The figures of a run, as SVG.

pub mod chains;
mod dusek;
mod jia;
mod panels;
mod rows;
mod svg;
mod sweep;
mod tree;

use panels::{Panel, Panels, Point};
use rows::{Marks, Row, chart};
pub(super) use svg::shortened;

use super::views::{self, Grid};
use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::store::tables::{
    DIFFERENCES, FREQUENCIES, IMPORTANCES, INTERVALS, METRICS, PARAMS, RANKINGS, RULES, STEPS,
    TREE_NODES,
};
use crate::store::{Record, Rows, RunRecord};

const BARS: usize = 25;

pub struct Figure {
    pub name: String,
    pub svg: String,
}

impl Figure {
    fn new(name: &str, svg: String) -> Self {
        Self {
            name: name.to_string(),
            svg,
        }
    }
}

/// The main figure comes first. The text with its chains is apart, since a report sets it as HTML.
pub fn of_run(lab: &Lab, run: &RunRecord) -> Result<Vec<Figure>> {
    let mark = if views::selected_on_test(lab, run)? {
        " (selected on test)"
    } else {
        ""
    };
    let caption = format!("Run {}{mark}", run.id);
    match Spec::of(run)? {
        Spec::Dusek(study) => dusek::figures(lab, run, &study),
        Spec::Jia(_) => Ok(jia::figures(&views::of_run(lab, run)?, &caption)),
        Spec::Sweep(_) => sweep::figures(lab, run, &caption),
        _ => of_results(lab, run, &caption),
    }
}

fn of_results(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    let stored = |table| lab.store.rows(run.id, table);
    let param = |name| {
        lab.store
            .named(run.id, PARAMS, name)
            .map(Option::unwrap_or_default)
    };
    let mut figures = Vec::new();
    let mut add = |name: &str, title: &str, measure: &str, marks: Marks, rows: Vec<Row>| {
        figures.extend((!rows.is_empty()).then(|| {
            Figure::new(
                name,
                chart(&format!("{caption}: {title}"), measure, marks, rows),
            )
        }));
    };
    let bars = |rows: &Rows, label: &str, value: &dyn Fn(Record) -> f64| -> Vec<Row> {
        rows.records()
            .take(BARS)
            .map(|row| Row::new(row.text(label), value(row)))
            .collect()
    };
    let measure = format!("{} on {}", param("metric")?, param("on")?);
    add(
        "path",
        "the search, round by round. Dots are accepted steps; ticks are rejected candidates",
        &measure,
        Marks::Path,
        rounds(&stored(STEPS)?),
    );
    let ranking = stored(RANKINGS)?;
    add(
        "ranking",
        "the top of the ranking",
        &param("by")?,
        Marks::Bars,
        bars(&ranking, "feature", &|row| row.number("score")),
    );
    let (level, metric) = (
        100.0 * param("level")?.parse::<f64>().unwrap_or(0.0),
        param("metric")?,
    );
    let level = (100.0 * level).round() / 100.0;
    add(
        "intervals",
        &format!("{level}% bootstrap intervals"),
        &metric,
        Marks::Points,
        interval_rows(lab, run)?,
    );
    let inputs = lab.store.inputs(run.id)?;
    let differences = stored(DIFFERENCES)?;
    let differences = differences.records().map(|pair| {
        let [first, second] =
            ["first", "second"].map(|side| inputs[pair.integer(side) as usize].id);
        Row {
            interval: Some((pair.number("low"), pair.number("high"))),
            ..Row::new(
                format!("run {second} − run {first}"),
                pair.number("difference"),
            )
        }
    });
    add(
        "differences",
        &format!("paired differences, with {level}% intervals"),
        &metric,
        Marks::Differences,
        differences.collect(),
    );
    let shares = bars(&stored(FREQUENCIES)?, "feature", &|row| {
        row.number("chosen") / row.number("samples")
    });
    add(
        "frequencies",
        "how often each feature was chosen",
        "share of samples",
        Marks::Bars,
        shares,
    );
    add(
        "importances",
        "permutation importance",
        &format!("{metric} lost"),
        Marks::Bars,
        bars(&stored(IMPORTANCES)?, "feature", &|row| row.number("loss")),
    );
    let metrics = stored(METRICS)?;
    let scores = ["train", "dev", "cv", "test"]
        .into_iter()
        .flat_map(|split| {
            let own = metrics.records().filter(move |row| {
                row.text("split") == split && views::is_headline(row.text("name"))
            });
            own.map(move |row| {
                Row::new(format!("{split} {}", row.text("name")), row.number("value"))
            })
        });
    add("scores", "scores", "score", Marks::Bars, scores.collect());
    add(
        "rules",
        "the first rules",
        "confidence",
        Marks::Bars,
        bars(&stored(RULES)?, "conditions", &|row| {
            row.number("confidence")
        }),
    );
    if ranking.len() > BARS {
        let panel = ranking_panel(
            &param("by")?,
            ranking.records().map(|row| row.number("score")),
        );
        let curve = Panels {
            title: format!("{caption}: scores in rank order"),
            legend: Vec::new(),
            rows: vec![vec![panel]],
            shared_scale: false,
        };
        figures.push(Figure::new("curve", curve.draw()));
    }
    if let Some(svg) = tree::draw(&format!("{caption}: the tree"), &stored(TREE_NODES)?) {
        figures.insert(
            usize::from(run.kind == "select").min(figures.len()),
            Figure::new("tree", svg),
        );
    }
    Ok(figures)
}

fn ranking_panel(title: &str, scores: impl Iterator<Item = f64>) -> Panel {
    let line = (1..)
        .zip(scores)
        .map(|(rank, y)| Point {
            x: f64::from(rank),
            y,
            ..Point::default()
        })
        .collect();
    Panel {
        title: title.to_string(),
        x_title: "rank".to_string(),
        steps: Vec::new(),
        lines: vec![line],
    }
}

fn rounds(steps: &Rows) -> Vec<Row> {
    let steps: Vec<Record> = steps.records().collect();
    let round = |steps: &[Record]| {
        let (accepted, rejected): (Vec<Record>, Vec<Record>) =
            steps.iter().partition(|step| step.integer("accepted") == 1);
        let label = accepted
            .last()
            .map_or("(none accepted)".to_string(), |step| {
                match (step.text("action"), step.text("feature")) {
                    ("add", feature) => format!("+ {feature}"),
                    ("remove", feature) => format!("− {feature}"),
                    (action, "") => action.to_string(),
                    (action, features) if features.contains(',') => {
                        format!("{action}: {} features", features.split(',').count())
                    }
                    (action, feature) => format!("{action}: {feature}"),
                }
            });
        let others = rejected.iter().map(|step| step.number("score")).collect();
        Row {
            label,
            value: accepted.last().map(|step| step.number("score")),
            interval: None,
            others,
        }
    };
    steps
        .chunk_by(|a, b| a.get("round") == b.get("round"))
        .map(round)
        .collect()
}

/// Each is labelled with the settings that tell its run from the others.
fn interval_rows(lab: &Lab, run: &RunRecord) -> Result<Vec<Row>> {
    let (intervals, grid) = (
        lab.store.rows(run.id, INTERVALS)?,
        Grid::of(lab, lab.store.inputs(run.id)?)?,
    );
    let row = |(row, point): (Record, &views::Point)| {
        let telling = grid
            .flags
            .iter()
            .zip(&point.settings)
            .filter(|(flag, value)| {
                !value.is_empty()
                    && (grid.flags.len() <= 2
                        || ["data", "learner", "search", "system"].contains(&flag.as_str()))
            });
        let label = telling.fold(format!("run {}", point.run.id), |label, (flag, value)| {
            format!("{label}, {flag} {value}")
        });
        Row {
            interval: Some((row.number("low"), row.number("high"))),
            ..Row::new(label, row.number("estimate"))
        }
    };
    Ok(intervals.records().zip(&grid.points).map(row).collect())
}
