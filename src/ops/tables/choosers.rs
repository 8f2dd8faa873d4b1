//! Recognises features that a stored run chose, when they come back by name or as the columns of another table.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::discover::spec::Discover;
use super::rank::Rank;
use super::reduct::spec::Reduct;
use super::select::spec::Select;
use crate::engine::exposure::{labels_seen, selected_on_test};
use crate::engine::steps::PairSource;
use crate::engine::{RunRef, Spec};
use crate::error::Result;
use crate::ops::workspace::Workspace;
use crate::store::tables::ColumnFactsRow;
use crate::store::{DataRef, RunRecord};
use crate::table::overlap;

/// Features that are not just the first that a run chose are still its, if a blind pick is this unlikely to match so.
const LUCK: f64 = 1e-4;

/// The column that a feature's name is, or is a level of.
fn column_of<'a>(feature: &str, columns: &HashSet<&'a str>) -> Option<&'a str> {
    let stems = feature.match_indices('.').map(|(dot, _)| &feature[..dot]);
    [feature]
        .into_iter()
        .chain(stems)
        .find_map(|name| columns.get(name).copied())
}

/// The chance that `picked` of `offered` things hold at least `hits` of `marked` ones: the hypergeometric tail.
fn chance_of_hits(offered: usize, marked: usize, picked: usize, hits: usize) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let ln_choose = |n: usize, k: usize| ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
    let exactly = |hits| {
        let ways = ln_choose(marked, hits) + ln_choose(offered - marked, picked - hits);
        libm::exp(ways - ln_choose(offered, picked))
    };
    (hits..=marked.min(picked)).map(exactly).sum()
}

/// Whether `picked` columns were taken from the `order` in which a run chose or ranked some of the `offered` ones.
fn follows(picked: &HashSet<&str>, order: &[&str], offered: usize, is_ranking: bool) -> bool {
    let places = (1..)
        .zip(order)
        .filter(|(_, column)| picked.contains(*column));
    let (hits, depth) = places.fold((0, 0), |(hits, _), (place, _)| (hits + 1, place));
    let is_enough = match is_ranking {
        true => hits == picked.len(),
        false => 2 * hits > picked.len(),
    };
    // A ranking holds every column, so most of a table may be its start by chance.
    let is_the_start = hits == picked.len() && depth == hits && !(is_ranking && 2 * hits > offered);
    is_enough
        && picked.len() < offered
        && (is_the_start || chance_of_hits(offered, depth, picked.len(), hits) <= LUCK)
}

/// The finished runs that chose the `picked` columns from a table for which `is_relevant` holds, oldest first.
fn choosers_of(
    workspace: &Workspace,
    picked: &HashSet<&str>,
    is_relevant: impl Fn(&DataRef) -> Result<bool>,
) -> Result<Vec<RunRecord>> {
    let mut found = Vec::new();
    if picked.is_empty() {
        return Ok(found);
    }
    for table in workspace.store().tables_chosen_from()? {
        let facts = workspace.store().facts::<ColumnFactsRow>(&table.hash)?;
        let columns = HashSet::from_iter(facts.iter().map(|column| column.name.as_str()));
        let shared = picked.intersection(&columns).count();
        if shared == columns.len() || 2 * shared <= picked.len() {
            continue;
        }
        let mut matching = Vec::new();
        for run in workspace.store().choosing_runs(&table.hash)? {
            if chose(workspace, &run, picked, &columns)? {
                matching.push(run);
            }
        }
        if !matching.is_empty() && is_relevant(&table)? {
            found.extend(matching);
        }
    }
    found.sort_by_key(|run| run.id);
    Ok(found)
}

/// `columns` are the features of the run's table.
fn chose(
    workspace: &Workspace,
    run: &RunRecord,
    picked: &HashSet<&str>,
    columns: &HashSet<&str>,
) -> Result<bool> {
    let chosen = workspace.lab.features_of(run)?;
    let columns_of = |names: &[String]| -> Vec<&str> {
        let named = names.iter().filter_map(|name| column_of(name, columns));
        named.collect()
    };
    let mut order = columns_of(&chosen);
    if !order.iter().any(|column| picked.contains(column)) {
        return Ok(false);
    }
    // What a run was told to keep, or was never offered, is not its choice.
    let Ok(spec) = Spec::of(run) else {
        return Ok(false);
    };
    let (pool, given) = match (spec.get::<Select>(), spec.get::<Reduct>()) {
        (Some(select), _) if HashSet::from_iter(columns_of(&select.start)) == *picked => {
            return Ok(false);
        }
        (Some(select), _) => select.offered_and_given(),
        (_, Some(reduct)) => (reduct.features.clone(), Vec::new()),
        _ if spec.is::<Rank>() => Default::default(),
        _ => match spec.get::<Discover>() {
            Some(discover) => (discover.features.clone(), Vec::new()),
            None => return Ok(false),
        },
    };
    let mut offered = match pool.is_empty() {
        true => columns.clone(),
        false => HashSet::from_iter(columns_of(&pool).into_iter().chain(order.iter().copied())),
    };
    for column in columns_of(&given) {
        offered.remove(column);
    }
    let mut is_met = HashSet::default();
    order.retain(|column| offered.contains(column) && is_met.insert(*column));
    let picked = HashSet::from_iter(
        offered
            .iter()
            .copied()
            .filter(|column| picked.contains(column)),
    );
    Ok(follows(&picked, &order, offered.len(), spec.is::<Rank>()))
}

/// Of the runs that chose just these features from pairs of the `corpus`, the one that has seen the most.
pub fn chooser_among_pairs(
    workspace: &Workspace,
    corpus: &DataRef,
    names: &[String],
) -> Result<Option<RunRecord>> {
    let picked = HashSet::from_iter(names.iter().map(String::as_str));
    let is_of_corpus = |table: &DataRef| {
        Ok(PairSource::find(&workspace.lab, table)?
            .is_some_and(|source| source.corpus.hash == corpus.hash))
    };
    let mut best = None;
    for run in choosers_of(workspace, &picked, is_of_corpus)? {
        let chosen = workspace.lab.features_of(&run)?;
        let reach = (
            selected_on_test(&workspace.lab, &run)?,
            labels_seen(&workspace.lab, &run)?.len(),
        );
        let is_exact = HashSet::from_iter(chosen.iter().map(String::as_str)) == picked;
        if is_exact && best.as_ref().is_none_or(|(widest, _)| reach > *widest) {
            best = Some((reach, run));
        }
    }
    Ok(best.map(|(_, run)| run))
}

/// The runs that `--chosen-by` names or, if it is not `given`, those that chose any of these `sets` of features.
///
/// An empty set means all of `source`. Of runs that have seen the same labels, the oldest is enough.
pub fn choosers(
    workspace: &Workspace,
    given: Option<&[String]>,
    source: &DataRef,
    sets: &[&[String]],
) -> Result<Option<Vec<RunRef>>> {
    if let Some(given) = given {
        let named = |reference: &String| Ok(RunRef::from(&workspace.finished(reference.as_str())?));
        return given.iter().map(named).collect::<Result<_>>().map(Some);
    }
    let (mut runs, mut seen) = (Vec::new(), BTreeSet::new());
    let data = workspace.lab.dataset(source)?;
    let has_these_rows = |table: &DataRef| {
        Ok(table.hash == source.hash
            || (workspace.store().has_blob(&table.hash)?
                && overlap::share_rows(&*workspace.lab.dataset(table)?, &data)))
    };
    for names in sets {
        // A wrong name is left for the spec's check.
        let features = match names.is_empty() {
            true => data.features(),
            false => data.features_named(names).unwrap_or_default(),
        };
        let picked = features
            .iter()
            .map(|feature| feature.source(&data).name.as_str());
        for run in choosers_of(workspace, &picked.collect(), has_these_rows)? {
            let known = seen.len();
            seen.extend(labels_seen(&workspace.lab, &run)?);
            runs.extend((seen.len() > known).then(|| RunRef::from(&run)));
        }
    }
    Ok((!runs.is_empty()).then_some(runs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_recognised_whole_cut_short_or_added_to_and_a_chance_match_is_not() {
        let follows = |picked: &str, offered, is_ranking| {
            follows(
                &picked.split(' ').collect(),
                &["a", "b", "c", "d", "e"],
                offered,
                is_ranking,
            )
        };
        assert!(follows("e d c b a", 6, false) && follows("b a", 6, true));
        assert!(follows("b d e", 500, false) && follows("a b c d e age sex", 500, false));
        assert!(
            !follows("b d e", 10, false)
                && !follows("a x y", 500, false)
                && !follows("c", 500, true)
        );
        assert!(!follows("a b c d e", 5, false) && !follows("a b c d e", 6, true));
    }
}
