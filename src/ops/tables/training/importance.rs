//! Permutation importance: the score that is lost on held-out rows when one column is shuffled.

use rayon::prelude::*;

use super::classifier::Classifier;
use super::final_fit::FinalFit;
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::learn::Task;
use crate::random::Random;
use crate::stats::{Scored, deviation, mean};
use crate::store::ScoredSplit;
use crate::store::tables::ImportanceRow;
use crate::table::{Column, Split};

/// Measured on dev or else in folds of train, never on test, since a ranking of features invites choices.
pub fn emit(run: &Run, fitted: &FinalFit, classifier: &Classifier, repeats: usize) -> Result<()> {
    let (data, train) = (&*fitted.rows.data, &fitted.rows.train);
    let dev = data.labelled_rows(Split::Dev);
    if !dev.is_empty() {
        let scorers = [(classifier, dev.as_slice())];
        return measure(run, fitted, ScoredSplit::Dev, &dev, &scorers, repeats);
    }
    // A table with too few rows or groups gets as many folds as it can fill.
    let folds = |count| fitted.rows.folds(count, run.seed);
    let most = (3..=fitted.training.folds)
        .rev()
        .find_map(|count| folds(count).ok());
    let folds = most.map_or_else(|| folds(2), Ok)?;
    let mut classifiers = Vec::new();
    for (done, fold) in folds.iter().enumerate() {
        run.progress("folds for importance", done, Some(folds.len()));
        let task = Task {
            kept: fitted.kept,
            ..Task::new(data, &fold.train, run.seed)
        };
        let model = fitted.learner.build().fit(task, &fitted.features)?;
        classifiers.push(fitted.classifier(model, classifier.cutoff));
    }
    let held_out = folds.iter().map(|fold| fold.held_out.as_slice());
    let scorers = Vec::from_iter(classifiers.iter().zip(held_out));
    measure(run, fitted, ScoredSplit::Cv, train, &scorers, repeats)
}

/// Each classifier scores its own part of `rows`. A column is shuffled among them all, since a part may be one row or group.
fn measure(
    run: &Run,
    fitted: &FinalFit,
    split: ScoredSplit,
    rows: &[u32],
    scorers: &[(&Classifier, &[u32])],
    repeats: usize,
) -> Result<()> {
    let data = fitted.rows.data.take([rows, &[], &[]]);
    let place = |row: &u32| rows.partition_point(|other| other < row) as u32;
    let places = Vec::from_iter(
        scorers
            .iter()
            .map(|(_, part)| Vec::from_iter(part.iter().map(place))),
    );
    let merit = |columns: &[Column]| -> Result<f64> {
        let score = |((classifier, part), places): (&(&Classifier, &[u32]), &Vec<u32>)| {
            Ok(classifier
                .decide(&data, columns, places)?
                .scored(&fitted.rows.data, part))
        };
        let parts: Vec<Scored> = scorers
            .par_iter()
            .zip(&places)
            .map(score)
            .collect::<Result<_>>()?;
        let scored = Scored::pooled(&parts);
        let undefined = || {
            let cause = scored.why_undefined(fitted.metric);
            Error::failed(format!("importance is measured on {split}, where {cause}"))
        };
        Ok(fitted
            .metric
            .merit(scored.value(fitted.metric).ok_or_else(undefined)?))
    };

    let mut used: Vec<usize> = fitted
        .features
        .iter()
        .map(|feature| feature.column)
        .collect();
    used.dedup();
    let order = |done: usize, repeat: usize| {
        run.progress("columns shuffled", done, Some(used.len()));
        let mut order = Vec::from_iter(0..rows.len() as u32);
        Random::new(run.seed, "importance", repeat as u64).shuffle(&mut order);
        order
    };
    let drops =
        crate::learn::permutation_losses(data.columns.clone(), &used, repeats, order, merit)?;
    let summary =
        |(&at, drops): (&usize, &Vec<f64>)| (&data.columns[at].name, mean(drops), deviation(drops));
    let mut losses = Vec::from_iter(used.iter().zip(&drops).map(summary));
    losses.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (position, (name, loss, deviation)) in (1usize..).zip(losses) {
        let (feature, split) = (name.clone(), split.to_string());
        run.emit(ImportanceRow {
            position,
            feature,
            split,
            loss,
            deviation,
        });
    }
    Ok(())
}
