//! Dušek's three figures, and the intervals of his best models.

use super::findings::{Family, Findings, protocol_name};
use super::spec::Dusek;
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::pages::legend::Legend;
use crate::render::charts::panels::{Panel, Panels, Point, ranking_panel, rankings};
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::charts::{Figure, tree};
use crate::store::RunRecord;

pub fn figures(lab: &Lab, run: &RunRecord, study: &Dusek) -> Result<Vec<Figure>> {
    let findings = Findings::of(lab, run, &study.on)?;
    let curves = ["cor", "mi", "mrmr"]
        .into_iter()
        .map(|method| Ok(ranking_panel(method, &findings.ranking(lab, method)?)));
    let title = "Figure 1. Scores of the one-hot features, in rank order";
    let curves = rankings(title, curves.collect::<Result<_>>()?);
    let mut figures = vec![
        Figure::new("grid", grid(&findings, study).draw()),
        Figure::new("rankings", curves),
    ];
    for &on in study.on.iter().rev() {
        let Some(best) = findings.best(on, "tree") else {
            continue;
        };
        let name = if figures.len() == 2 {
            "tree".to_string()
        } else {
            format!("tree-{}", on.name())
        };
        let title = format!(
            "Figure 3. The best tree {}, run {}",
            protocol_name(on),
            best.trial.run.id
        );
        figures.extend(
            tree::draw(&title, &Legend::tree(lab, &best.trial.run)?, false)
                .map(|svg| Figure::new(&name, svg)),
        );
    }
    let mut rows = Vec::new();
    for best in study
        .on
        .iter()
        .flat_map(|&on| ["knn", "tree"].map(|learner| findings.best(on, learner)))
        .flatten()
    {
        for (as_in_paper, span) in [true, false]
            .into_iter()
            .filter_map(|paper| Some((paper, findings.interval(best, paper)?)))
        {
            let drawn = if as_in_paper {
                "paper's 300 rows".to_string()
            } else {
                format!("all {}s", span.unit)
            };
            let label = format!(
                "{} selected on {}: {drawn}",
                best.family.name(),
                best.trial.spec.on.name()
            );
            rows.push(ChartRow::new(label, span.estimate).between(span.low, span.high));
        }
    }
    if !rows.is_empty() {
        figures.push(Figure::new(
            "intervals",
            chart(
                "The best models, with 90% intervals",
                "test F",
                Marks::Points,
                rows,
            ),
        ));
    }
    Ok(figures)
}

fn grid(findings: &Findings, study: &Dusek) -> Panels {
    let panel = |family: Family, method: &str| {
        let settings: Vec<f64> = if family == Family::Knn {
            study.k.iter().map(|&k| k as f64).collect()
        } else {
            study.cp.clone()
        };
        let x = |setting: &str| {
            settings
                .iter()
                .position(|&value| setting.parse() == Ok(value))
                .unwrap_or(0) as f64
        };
        let line = |&on: &_| -> Vec<Point> {
            let series = findings.series(on, family, method).into_iter();
            series
                .map(|s| Point {
                    x: x(&s.setting),
                    y: s.trial.test_f,
                    label: Some(s.size.to_string()),
                    interval: None,
                })
                .collect()
        };
        let steps: Vec<String> = settings.iter().map(f64::to_string).collect();
        let all = steps.iter().filter_map(|step| {
            Some(Point {
                x: x(step),
                y: findings.baseline(family, step)?,
                ..Point::default()
            })
        });
        let lines = study.on.iter().map(line).chain([all.collect()]).collect();
        Panel {
            title: format!("{}, {method}", family.name()),
            x_title: family.setting().to_string(),
            steps,
            counts: false,
            lines,
        }
    };
    Panels {
        title: "Figure 2. Test F against k and cp; n is the number of features selected"
            .to_string(),
        legend: study
            .on
            .iter()
            .map(|&on| protocol_name(on))
            .chain(["all features".to_string()])
            .collect(),
        y_title: "test F".to_string(),
        groups: Family::ALL
            .iter()
            .map(|&family| {
                family
                    .methods()
                    .iter()
                    .map(|method| panel(family, method))
                    .collect()
            })
            .collect(),
        shared_scale: true,
    }
}
