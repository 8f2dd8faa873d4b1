//! Permutation importance: the score that is lost when one column is shuffled.

use super::final_fit::FinalFit;
use super::{Classifier, Run};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::stats::{deviation, mean};
use crate::store::tables::ImportanceRow;
use crate::table::{Column, Split};

/// Measured on dev or else on train, never on test, since a ranking of features invites choices.
pub(super) fn emit(
    run: &Run,
    fitted: &FinalFit,
    classifier: &Classifier,
    repeats: usize,
) -> Result<()> {
    let (split, rows) = match fitted.rows.data.labelled_rows(Split::Dev) {
        dev if dev.is_empty() => (Split::Train, fitted.rows.train.clone()),
        dev => (Split::Dev, dev),
    };
    let data = fitted.rows.data.take([&rows, &[], &[]]);
    let all = Vec::from_iter(0..rows.len() as u32);
    let merit = |columns: &[Column]| -> Result<f64> {
        crate::interrupt::check()?;
        let scored = classifier
            .decide(&data, columns, &all)?
            .scored(&fitted.rows.data, &rows);
        let undefined = || {
            let (split, cause) = (split.name(), scored.why_undefined(fitted.metric));
            Error::failed(format!("importance is measured on {split}, where {cause}"))
        };
        Ok(fitted
            .metric
            .merit(scored.value(fitted.metric).ok_or_else(undefined)?))
    };
    let mut columns = data.columns.clone();
    let intact = merit(&columns)?;
    let mut used: Vec<usize> = fitted
        .features
        .iter()
        .map(|feature| feature.column)
        .collect();
    used.dedup();
    let mut losses = Vec::new();
    for (done, &at) in used.iter().enumerate() {
        run.progress("columns shuffled", done, Some(used.len()));
        let mut drops = Vec::new();
        for repeat in 0..repeats {
            let mut order = all.clone();
            Random::new(run.seed, "importance", repeat as u64).shuffle(&mut order);
            columns[at] = data.columns[at].take(&order);
            drops.push(intact - merit(&columns)?);
        }
        columns[at] = data.columns[at].clone();
        losses.push((&data.columns[at].name, mean(&drops), deviation(&drops)));
    }
    losses.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (position, (name, loss, deviation)) in (1usize..).zip(losses) {
        let (feature, split) = (name.clone(), split.name().to_string());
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
