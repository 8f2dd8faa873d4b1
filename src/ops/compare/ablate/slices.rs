//! `ablate --by`: each variant's difference within each genre, corpus or value of a column, and whether those differ.

use super::spec::Ablate;
use crate::engine::results::evidence::Evidence;
use crate::engine::results::slices::{Slice, document_trait, in_ranges, slicing_column};
use crate::engine::{Lab, Run};
use crate::error::{Error, Result};
use crate::ops::compare::resampling::SLICE_REPS;
use crate::ops::compare::seeds::Resampled;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::tables::fit::spec::Fit;
use crate::stats::bootstrap::holm;
use crate::stats::welch::{Measured, heterogeneity};
use crate::store::tables::{AblationHeterogeneityRow, AblationSliceRow};
use crate::store::{RunRecord, ScoredSplit};
use crate::table::Split;

const MOST_SLICES: usize = 100;

/// Refuses what cannot be sliced by, before anything is trained.
pub fn check(lab: &Lab, ablate: &Ablate, by: &str) -> Result<()> {
    let on = ablate.resampling.split;
    let split = on.of_data().unwrap_or(Split::Train);
    let slices = if let Some(Resolve { corpora, .. }) = ablate.full.get() {
        let selection = corpora.selection(lab, split)?;
        let mut keys = match document_trait(by, !selection.sources().contains(&None))? {
            "genre" => Vec::from_iter(selection.documents().iter().map(|it| Some(it.genre_name()))),
            "corpus" => selection.sources(),
            _ => {
                return Err(Error::usage(
                    "one document has no interval; ablate --by genre or --by corpus",
                ));
            }
        };
        keys.sort_unstable();
        keys.dedup();
        keys.len()
    } else if let Some(Fit { training, .. }) = ablate.full.get() {
        let other = training
            .test_on
            .as_ref()
            .filter(|_| on == ScoredSplit::Test);
        let (data, name) = slicing_column(lab, other.unwrap_or(&training.data), by)?;
        let mut rows = data.labelled_rows(split);
        // Another table without a test split is scored whole.
        if rows.is_empty() {
            rows = (0..data.len() as u32).collect();
        }
        in_ranges(Slice::all_of(data.column(&name)?, &rows)).len()
    } else {
        return Ok(());
    };
    match slices {
        2..=MOST_SLICES => Ok(()),
        0 | 1 => Err(Error::failed(format!(
            "--by {by} has only one value in the {on} split, so there is nothing to compare; leave it out"
        ))),
        _ => Err(Error::failed(format!(
            "--by {by} has {slices} values, and the limit is {MOST_SLICES}; make a coarser column with `derive`"
        ))),
    }
}

/// Holm's correction over the p-values that there are.
fn corrected(p_values: &[f64]) -> Vec<f64> {
    let known = Vec::from_iter(p_values.iter().copied().filter(|p| !p.is_nan()));
    let mut known = holm(&known).into_iter();
    let next = |p: &f64| {
        if p.is_nan() {
            *p
        } else {
            known.next().unwrap_or(*p)
        }
    };
    p_values.iter().map(next).collect()
}

/// A variant within a slice.
struct Cell {
    units: usize,
    value: f64,
    difference: Measured,
}

/// `systems` are the runs of the full model and of each variant, and `evidence` is that of all those runs in turn.
pub fn emit(
    run: &Run,
    ablate: &Ablate,
    by: &str,
    systems: &[Vec<RunRecord>],
    evidence: &[Evidence],
) -> Result<()> {
    let how = &ablate.resampling;
    let (units, slices) = (
        evidence[0].units(how.unit)?,
        in_ranges(evidence[0].slices(run.lab, by)?.1),
    );
    let mut by_variant = Vec::from_iter(ablate.variants.iter().map(|_| Vec::new()));
    for slice in &slices {
        let units = slice.units(&units);
        let statistics = evidence
            .iter()
            .map(|evidence| evidence.statistic_over(&how.metric, &units));
        let statistics = statistics.collect::<Result<Vec<_>>>()?;
        let drawn = Resampled::all(
            systems,
            &statistics,
            (how.reps.min(SLICE_REPS), units.len()),
            run.seed,
        )?;
        for (cells, variant) in by_variant.iter_mut().zip(&drawn[1..]) {
            cells.push(Cell {
                units: units.len(),
                value: variant.estimate(),
                difference: variant.less(&drawn[0]),
            });
        }
    }
    let p_of_cells = Vec::from_iter(by_variant.iter().flatten().map(|cell| cell.difference.p()));
    let weighted = |cell: &Cell| (cell.difference, cell.units as f64);
    let test = |cells: &Vec<Cell>| heterogeneity(&Vec::from_iter(cells.iter().map(weighted)));
    let p_of_variants = Vec::from_iter(by_variant.iter().map(test));
    let [holm_of_cells, holm_of_variants] = [&p_of_cells, &p_of_variants].map(|p| corrected(p));
    for (at, (variant, cells)) in ablate.variants.iter().zip(by_variant).enumerate() {
        let (position, mode, name) = (at + 1, variant.mode.name(), &variant.name);
        for (place, (slice, cell)) in slices.iter().zip(cells).enumerate() {
            let (low, high) = cell.difference.interval(how.level);
            run.emit(AblationSliceRow {
                position,
                place,
                slice: slice.value.to_string(),
                mode: mode.to_string(),
                name: name.clone(),
                units: cell.units,
                value: cell.value,
                difference: cell.difference.value,
                low,
                high,
                p: p_of_cells[at * slices.len() + place],
                p_holm: holm_of_cells[at * slices.len() + place],
            });
        }
        run.emit(AblationHeterogeneityRow {
            position,
            mode: mode.to_string(),
            name: name.clone(),
            p: p_of_variants[at],
            p_holm: holm_of_variants[at],
        });
    }
    Ok(())
}
