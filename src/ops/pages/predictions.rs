//! The figures of a run's held-out predictions.

use super::split_name;
use crate::engine::Lab;
use crate::engine::results::outcomes::{LabelledOutcomes, Outcomes};
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::curves::{Curves, Series, Strokes};
use crate::stats::curves::{
    area_under_roc, average_precision, calibration, ladder, precision_recall, roc,
};
use crate::stats::{Scored, ScoredClasses};
use crate::store::{RunRecord, ScoredSplit};

/// Of more classes, only the commonest are drawn.
const MOST_CLASSES: usize = 8;
const MOST_DOTS: usize = 3000;
const CALIBRATION_BINS: usize = 10;

pub fn figures(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    for split in ScoredSplit::BEST_FIRST
        .into_iter()
        .filter(|_| !run.withheld)
    {
        let Some(outcomes) = Outcomes::load(lab, run, split)? else {
            continue;
        };
        let labelled = outcomes.labelled(&outcomes.labels(lab)?);
        let mut scope = split_name(lab, run, split)?.to_string();
        let contests = labelled
            .scored
            .classes()
            .map(ScoredClasses::contests)
            .unwrap_or_default();
        let classes = contests.len();
        if classes > MOST_CLASSES {
            scope += &format!(", for the {MOST_CLASSES} commonest of {classes} classes");
        }
        let titled = |(name, subject, curves): (&str, &str, Curves)| {
            let is_drawn = curves.series.iter().any(|series| !series.points.is_empty());
            is_drawn.then(|| {
                Figure::new(
                    name,
                    curves.titled(&format!("{caption}: {subject} on {scope}")),
                )
            })
        };
        let all = match &labelled.scored {
            Scored::Numbers(pairs, _) => {
                vec![("predicted", "predictions", of_numbers(&labelled, pairs))]
            }
            Scored::Classes(scored) => of_classes(&labelled, scored, contests),
        };
        return Ok(all.into_iter().filter_map(titled).collect());
    }
    Ok(Vec::new())
}

fn of_numbers(labelled: &LabelledOutcomes, pairs: &[(f64, f64)]) -> Curves {
    let step = pairs.len().div_ceil(MOST_DOTS).max(1);
    Curves {
        x_title: labelled.data.label().name.clone(),
        y_title: "predicted".to_string(),
        strokes: Strokes::Dots,
        has_diagonal: true,
        series: vec![Series {
            points: pairs.iter().copied().step_by(step).collect(),
            ..Series::default()
        }],
        ..Curves::default()
    }
}

fn of_classes(
    labelled: &LabelledOutcomes,
    scored: &ScoredClasses,
    mut contests: Vec<(u32, Vec<f64>)>,
) -> Vec<(&'static str, &'static str, Curves)> {
    let rows_of = |class: u32| scored.gold.iter().filter(|&&gold| gold == class).count();
    contests.sort_by_cached_key(|&(class, _)| std::cmp::Reverse(rows_of(class)));
    contests.truncate(MOST_CLASSES);

    let axes = |x_title: &str, y_title: &str, has_diagonal| Curves {
        x_title: x_title.to_string(),
        y_title: y_title.to_string(),
        y_span: vec![0.0, 1.0],
        has_diagonal,
        ..Curves::default()
    };
    let mut of_roc = axes("false positive rate", "true positive rate", true);
    let mut of_precision = axes("recall", "precision", false);
    let mut of_calibration = Curves {
        strokes: Strokes::Marked,
        ..axes("predicted probability", "observed share", true)
    };
    for (class, scores) in &contests {
        let (name, is_own) = (&labelled.classes[*class as usize], |row: usize| {
            scored.gold[row] == *class
        });
        let series = |name: String, points| Series {
            name,
            points,
            errors: Vec::new(),
        };
        let ladder = ladder(scores, is_own, &scored.weights);
        if let Some((points, area)) = roc(&ladder).zip(area_under_roc(&ladder)) {
            of_roc
                .series
                .push(series(format!("{name} (AUC {area:.3})"), points));
        }
        if let Some((points, area)) = precision_recall(&ladder).zip(average_precision(&ladder)) {
            of_precision
                .series
                .push(series(format!("{name} (AP {area:.3})"), points));
        }
        if scores.iter().all(|score| (0.0..=1.0).contains(score)) {
            of_calibration.series.push(series(
                name.clone(),
                calibration(scores, is_own, &scored.weights, CALIBRATION_BINS),
            ));
        }
    }
    vec![
        ("roc", "ROC", of_roc),
        ("precision-recall", "precision and recall", of_precision),
        ("calibration", "calibration", of_calibration),
    ]
}
