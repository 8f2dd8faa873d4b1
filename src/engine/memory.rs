//! The ways in which a model could score on its own data's held-out part by memory, and the features that may leak.
//!
//! `import` prevents what it can. These checks cover given splits, derived tables, and what it could not decide.

use std::sync::Arc;

use super::exposure::Caveat;
use super::lab::Lab;
use super::run::Run;
use super::steps::Step;
use crate::coref::Document;
use crate::coref::corpus::leaks;
use crate::error::Result;
use crate::store::{DataRef, ScoredSplit};
use crate::table::{
    Dataset, Declarations, Feature, Identifier, Repeats, Split, Subjects, leak_notes,
};

const LEAKS_SHOWN: usize = 3;

/// What the import behind a table declared with `--feature`.
fn declarations(lab: &Lab, source: &DataRef) -> Result<Arc<Declarations>> {
    let data = lab.dataset(source)?;
    lab.once(&format!("{} {}", source.hash, source.name), || {
        Declarations::new(&data, &declared_names(lab, source)?)
    })
}

fn declared_names(lab: &Lab, source: &DataRef) -> Result<Vec<String>> {
    Ok(match lab.lineage(source)?.first().map(|made| &made.step) {
        Some(Step::Import { options, .. }) => options.roles.feature.clone(),
        _ => Vec::new(),
    })
}

/// Adds a caveat on `split` if its `held_out` rows are largely copies of `train`, or of its subjects.
///
/// `key` names the two sets of rows.
fn examine(
    run: &Run,
    split: ScoredSplit,
    source: &DataRef,
    key: &str,
    train: &[u32],
    held_out: &[u32],
) -> Result<()> {
    let (data, declared) = (run.lab.dataset(source)?, declarations(run.lab, source)?);
    let table = format!("{} {}", source.hash, source.name);
    let repeats = run
        .lab
        .once(&table, || Ok(Repeats::new(&data, &declared)))?;
    let finding = run.lab.once(&format!("memory {table} {key}"), || {
        if repeats.are_largely_copies(&data, train, held_out) {
            return Ok(Some((Caveat::Copies, None)));
        }
        let recalled = repeats.recalled(&data, train, held_out);
        Ok(recalled.map(|subjects| (Caveat::Subjects, Some(subjects.advice(&data)))))
    })?;
    if let Some((caveat, advice)) = &*finding {
        caveat.emit(run, split);
        advice.iter().for_each(|advice| run.remark(advice));
    }
    Ok(())
}

/// For the dev or test rows of the table that the run learnt from.
pub fn examine_split(run: &Run, source: &DataRef, split: Split) -> Result<()> {
    let data = run.lab.dataset(source)?;
    let [train, held_out] = [Split::Train, split].map(|split| data.labelled_rows(split));
    if let Some(advice) = data.overlap_in_time(split) {
        Caveat::Future.emit(run, split);
        run.remark(advice);
    }
    match run.is_recorded() && !held_out.is_empty() {
        true => examine(run, split.into(), source, split.name(), &train, &held_out),
        false => Ok(()),
    }
}

/// For `rows` in their outer `folds`. What crosses folds also crosses between the even and the odd ones.
pub fn examine_folds(run: &Run, source: &DataRef, rows: &[u32], folds: &[u16]) -> Result<()> {
    if !run.is_recorded() {
        return Ok(());
    }
    let [even, odd] = [0, 1].map(|parity| {
        let placed = rows
            .iter()
            .zip(folds)
            .filter(|&(_, fold)| fold % 2 == parity);
        Vec::from_iter(placed.map(|(&row, _)| row))
    });
    let key = blake3::hash(&Vec::from_iter(
        odd.iter().flat_map(|row| row.to_le_bytes()),
    ));
    examine(
        run,
        ScoredSplit::Cv,
        source,
        &format!("{key} {}", rows.len()),
        &even,
        &odd,
    )
}

/// For `rows` of another table than the one whose `seen` split a model learnt from.
pub fn examine_other_table(
    run: &Run,
    split: ScoredSplit,
    (source, seen): (&DataRef, Split),
    scored: &Dataset,
    rows: &[u32],
) -> Result<()> {
    let names = declared_names(run.lab, source)?;
    let data = run
        .lab
        .some_columns(source, Subjects::columns_read(&names))?;
    let declared = Declarations::new(&data, &names)?;
    let (subjects, train) = (Subjects::find(&data, &declared), data.labelled_rows(seen));
    if data.time_seen_beyond(&train, scored, rows).is_some() {
        Caveat::Future.emit(run, split);
    }
    let is_recalled = |subjects: &&Subjects| subjects.are_recalled_in(&data, &train, scored, rows);
    if let Some(subjects) = subjects.iter().find(is_recalled) {
        let name = &data.columns[subjects.column].name;
        run.remark(format!("the training rows have values of '{name}' that these rows have too, with the same labels"));
        Caveat::Subjects.emit(run, split);
    }
    Ok(())
}

/// Names those of a run's `features` that nearly give the label. A row counter that tells of it spoils every score.
pub fn examine_features(run: &Run, source: &DataRef, features: &[Feature]) -> Result<()> {
    if !run.is_recorded() {
        return Ok(());
    }
    let (data, declared) = (run.lab.dataset(source)?, declarations(run.lab, source)?);
    let mut columns = Vec::from_iter(features.iter().map(|feature| feature.column));
    columns.dedup();
    columns.retain(|&at| !declared.has(at));
    for note in leak_notes(&data, columns.iter().map(|&at| &data.columns[at])) {
        run.remark(note);
    }
    for identifier in columns.iter().filter_map(|&at| Identifier::of(&data, at)) {
        run.remark(identifier.advice(&data));
        if identifier.tells_row_order(&data) {
            for split in [ScoredSplit::Dev, ScoredSplit::Cv, ScoredSplit::Test] {
                Caveat::RowOrder.emit(run, split);
            }
        }
    }
    Ok(())
}

/// Names the `held_out` documents that repeat training ones, and adds a caveat on their `split` if they weigh.
pub fn examine_documents(run: &Run, split: Split, train: &[&Document], held_out: &[&Document]) {
    let found = leaks::leaks(train, held_out);
    for leak in found.iter().take(LEAKS_SHOWN) {
        run.remark(leak.to_string());
    }
    if leaks::are_large(&found, held_out) {
        Caveat::Copies.emit(run, split);
    }
}
