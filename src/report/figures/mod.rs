//! The figures of a run.

mod ablation;
mod benchmark;
mod chains;
mod curves;
mod dusek;
mod export;
mod jia;
mod panels;
mod picture;
mod predictions;
mod results;
mod rows;
mod selection;
mod svg;
mod sweep;
mod tree;

pub use export::FigureFormat;
use panels::{Panel, Point};
pub use picture::Layout;
use picture::Picture;

use super::views;
use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::store::RunRecord;
use crate::store::tables::RankingRow;
pub(super) use svg::shortened;

pub struct Figure {
    pub name: String,
    pub picture: Picture,
}

impl Figure {
    fn new(name: &str, picture: Picture) -> Self {
        Self {
            name: name.to_string(),
            picture,
        }
    }
}

/// The main figure comes first. The text with its chains is apart, since a report sets it as HTML.
pub fn of_run(lab: &Lab, run: &RunRecord) -> Result<Vec<Figure>> {
    let mark = views::if_selected_on_test(lab, run, " (selected on test)")?;
    let caption = format!("{}{mark}", super::labels::caption(lab, run)?);
    match Spec::of(run)? {
        Spec::Dusek(study) => dusek::figures(lab, run, &study),
        Spec::Jia(study) => jia::figures(lab, run, &study, &caption),
        Spec::Ablate(ablate) => ablation::figures(lab, run, &ablate, &caption),
        Spec::Benchmark(benchmark) => benchmark::figures(lab, run, &benchmark),
        Spec::Sweep(_) => sweep::figures(lab, run, &caption),
        spec => results::figures(lab, run, &spec, &caption),
    }
}

/// The same with the text of one document, which leads unless the run has only scored another system's file.
pub fn with_chains(lab: &Lab, run: &RunRecord, document: Option<&str>) -> Result<Vec<Figure>> {
    let mut figures = of_run(lab, run)?;
    let text = chains::figure(lab, run, document);
    if document.is_some() || !matches!(Spec::of(run)?, Spec::Score(_)) {
        figures.splice(0..0, text?);
    } else if !run.withheld {
        figures.extend(text?);
    }
    Ok(figures)
}

fn ranking_panel(title: &str, ranking: &[RankingRow]) -> Panel {
    let line = (1..)
        .zip(ranking.iter().map(|row| row.score))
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
