//! The core and the reducts that keep the positive region.

use std::ops::Range;

use rayon::prelude::*;

use super::conflicts::{Conflicts, Refiner};
use super::exact::{Halt, MAX_WORK, ReductSearch};
use super::{DecisionTable, Discretize, nominal_remark};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::table::{Dataset, Feature};

/// The usual limit on a list of all reducts.
pub const DEFAULT_LIMIT: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Shortest,
    /// All reducts, or this many of them.
    All(usize),
    /// One reduct, quickly, that need not be the shortest.
    Johnson,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reducts {
    pub distinct_rows: usize,
    /// In rows.
    pub positive_region: f64,
    /// Its share of all rows.
    pub dependency: f64,
    pub core: Vec<Feature>,
    /// At least one. Shortest first, then in column order.
    pub reducts: Vec<Vec<Feature>>,
    /// Whether a list of all reducts stopped at a limit.
    pub cut_short: bool,
    pub remarks: Vec<String>,
}

/// `rows` are labelled, and `features` are in column order.
pub fn reducts(
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
    discretize: Discretize,
    wanted: Wanted,
) -> Result<Reducts> {
    reducts_within(MAX_WORK, data, rows, features, discretize, wanted)
}

pub(super) fn reducts_within(
    max_work: u64,
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
    discretize: Discretize,
    wanted: Wanted,
) -> Result<Reducts> {
    let table = DecisionTable::new(data, rows, features, discretize)?;
    let (mut refiner, all, mut core) = (Refiner::new(&table), Conflicts::new(&table), Vec::new());
    find_core(&mut refiner, &all, 0..features.len(), &mut core)?;
    let left = refiner.refine_all(&all, core.iter().copied());
    let (mut search, mut found) = (
        ReductSearch::new(refiner, &core, left, max_work),
        Vec::new(),
    );
    let outcome = match wanted {
        Wanted::Shortest => search.shortest().map(|reduct| found.push(reduct)),
        Wanted::All(limit) => search.all(0, limit, &mut found),
        Wanted::Johnson => johnson(&table, &all)
            .map(|reduct| found.push(reduct))
            .map_err(Halt::Failed),
    };
    let cut_short = match outcome {
        Err(Halt::Failed(cause)) => return Err(cause),
        Err(Halt::Limit) if found.is_empty() => {
            return Err(Error::failed(format!(
                "the exact search over {} attributes and {} distinct rows stopped at its limit of {max_work} steps; \
                 --johnson finds one reduct quickly, though perhaps not the shortest, or name fewer with --features",
                features.len(),
                table.blocks.len()
            )));
        }
        outcome => outcome.is_err(),
    };
    found.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
    let named = |attributes: &Vec<usize>| attributes.iter().map(|&at| features[at]).collect();
    let mut reducts = Reducts {
        distinct_rows: table.blocks.len(),
        positive_region: table.multiplicities.in_rows(table.positive_region()),
        dependency: f64::from(table.positive_region())
            / f64::from(table.multiplicities.total(rows)),
        core: named(&core),
        reducts: found.iter().map(named).collect(),
        cut_short,
        remarks: Vec::from_iter(nominal_remark(features, data, discretize)),
    };
    reducts.remarks.extend(reducts.caveat(wanted));
    Ok(reducts)
}

impl Reducts {
    fn caveat(&self, wanted: Wanted) -> Option<String> {
        let listed = self.reducts.len();
        Some(match wanted {
            _ if self.positive_region == 0.0 => {
                "the positive region is empty: every row has an equal one of another class, so the only reduct is \
                 the empty set; add features that tell such rows apart"
                    .to_string()
            }
            _ if self.reducts[0].is_empty() => "all rows are of one class, so the only reduct is the empty set".into(),
            Wanted::Johnson => "found by Johnson's heuristic: this is a reduct, but a shorter one may exist".into(),
            Wanted::All(limit) if self.cut_short && listed == limit => {
                format!(
                    "the list is cut short at {limit} reducts, which need not be the shortest; raise --max-reducts for more"
                )
            }
            _ if self.cut_short => format!(
                "the list is cut short after {listed} reducts, at the search's limit of steps; \
                 name fewer attributes with --features"
            ),
            _ => return None,
        })
    }
}

/// Adds those of `attributes` that the rest cannot replace. `conflicts` are what all attributes outside the range leave.
fn find_core(
    refiner: &mut Refiner,
    conflicts: &Conflicts,
    attributes: Range<usize>,
    core: &mut Vec<usize>,
) -> Result<()> {
    interrupt::check()?;
    match attributes.len() {
        _ if conflicts.is_empty() => (),
        0 | 1 => core.extend(attributes),
        length => {
            let middle = attributes.start + length / 2;
            let (first, second) = (attributes.start..middle, middle..attributes.end);
            for (one, other) in [(first.clone(), second.clone()), (second, first)] {
                let left = refiner.refine_all(conflicts, other);
                find_core(refiner, &left, one, core)?;
            }
        }
    }
    Ok(())
}

/// Takes the attribute in most cells not yet hit until none is left, then drops needless ones, the last chosen first.
fn johnson(table: &DecisionTable, all: &Conflicts) -> Result<Vec<usize>> {
    let (mut refiner, mut chosen, mut before) =
        (Refiner::new(table), Vec::new(), vec![all.clone()]);
    while let Some(left) = before.last().filter(|left| !left.is_empty()) {
        interrupt::check()?;
        let remaining =
            |refiner: &mut Refiner, attribute| (refiner.refine(left, attribute).pairs(), attribute);
        let attributes = (0..table.attributes.len()).into_par_iter();
        let (_, best) = attributes
            .map_init(|| Refiner::new(table), remaining)
            .min()
            .expect("blocks differ somewhere");
        chosen.push(best);
        before.push(refiner.refine(left, best));
    }
    let mut kept: Vec<usize> = Vec::new();
    for (&attribute, left) in chosen.iter().zip(&before).rev() {
        interrupt::check()?;
        if !refiner.refine_all(left, kept.iter().copied()).is_empty() {
            kept.push(attribute);
        }
    }
    kept.sort_unstable();
    Ok(kept)
}
