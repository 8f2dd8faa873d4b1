//! Which features tell something about the label that the others do not, with a false discovery rate.
//!
//! Each cluster of near-duplicates gets a test of conditional independence after double selection: what its own predictors
//! leave of it is compared with what the label's predictors leave of the label. Weighted Benjamini–Hochberg gives the
//! q-values. Nothing is drawn at random. `docs/methods/discover.md` has the method.

mod basis;
mod clusters;
mod conditional;
mod design;
mod fdr;
mod label_model;
mod layout;
mod prior;
mod regression;
mod sampling;
#[cfg(test)]
mod tests;
mod vector;

use rayon::prelude::*;

pub use fdr::Verdict;

use crate::error::{Error, Result};
use crate::table::{Dataset, Feature};
use basis::Basis;
use clusters::Similarities;
use conditional::Cluster;
use design::Design;
use label_model::LabelModel;
use layout::Layout;
use sampling::Sampling;

/// Raised when a result changes.
pub const REVISION: u32 = 1;

/// The most rows times features squared, which is what finding the near-duplicates costs.
const MOST_WORK: f64 = 1e13;
/// Numbers get fewer bends where all terms together would have more cells than this.
const PLENTY_OF_CELLS: usize = 300_000_000;
const MOST_BENDS: usize = 12;
const FEWEST_ROWS: usize = 20;
/// A rarer class is not tested against the rest.
const FEWEST_ROWS_OF_CLASS: u32 = 5;
/// In a wide table, the neighbours of so many of a cluster's members may be its controls.
const MEMBERS_HEARD: usize = 4;

/// A cluster of near-duplicates, and its test.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// The most central comes first.
    pub features: Vec<Feature>,
    /// `None` if it is constant, names a series, or the other features all but determine it.
    pub verdict: Option<Verdict>,
}

impl Finding {
    pub fn is_discovered(&self, fdr: f64) -> bool {
        self.verdict.is_some_and(|verdict| verdict.q <= fdr)
    }
}

/// What to say where nothing is discovered.
pub fn none_discovered(fdr: f64) -> String {
    format!("no feature can be shown to matter at a false discovery rate of {fdr}")
}

/// Clusters of features that are nearly the same on these rows, as places in `features`. Each feature is in one.
pub fn near_duplicates(
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
) -> Result<Vec<Vec<usize>>> {
    Ok(Similarities::new(data, rows, features)?.clusters())
}

/// Tests each of `features` given the others, on labelled `rows`. The surest finding comes first.
pub fn discover(
    data: &Dataset,
    rows: &[u32],
    features: &[Feature],
    progress: &dyn Fn(usize, usize),
) -> Result<Vec<Finding>> {
    let rows = &match data.weights_of(rows) {
        Some(weights) => rows
            .iter()
            .zip(weights)
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(&row, _)| row)
            .collect(),
        None => rows.to_vec(),
    };
    if rows.len() < FEWEST_ROWS {
        return Err(Error::failed(format!(
            "`discover` needs at least {FEWEST_ROWS} labelled training rows, and there are {}",
            rows.len()
        )));
    }
    let layout = Layout::new(data, rows)?;
    let (keys, features): (Vec<Feature>, Vec<Feature>) = features
        .iter()
        .partition(|feature| Some(feature.column) == layout.key);
    let mut sampling = Sampling::new(data, rows, layout);
    let classes = tested_classes(data, rows)?;
    let bends = bends_within_limits(rows.len(), features.len())?;
    let similarities = Similarities::new(data, rows, &features)?;
    let (clusters, neighbours) = (similarities.clusters(), similarities.into_neighbours());
    let mut owned = Vec::from_iter(features.iter().map(|&feature| (feature, 0)));
    for (id, members) in clusters.iter().enumerate() {
        members.iter().for_each(|&member| owned[member].1 = id);
    }

    let label = |basis: &Basis, class| basis.of_column(data.label(), class).columns.swap_remove(0);
    sampling.learn_dependence(|sampling| {
        let rough = Basis::new(data, rows, 1);
        let mut design = Design::new(&rough, &owned, sampling)?;
        Ok(LabelModel::fit(&mut design, label(&rough, classes[0]))?.residuals(&design))
    })?;
    let basis = Basis::new(data, rows, bends);
    let mut design = Design::new(&basis, &owned, &sampling)?;
    let mut evidence = vec![Vec::new(); clusters.len()];
    for (done, &class) in classes.iter().enumerate() {
        progress(done, classes.len());
        let model = LabelModel::fit(&mut design, label(&basis, class))?;
        let test = |(id, (members, evidence)): (usize, (&Vec<usize>, &mut Vec<_>))| {
            let heard = members.iter().take(MEMBERS_HEARD);
            let neighbours =
                Vec::from_iter(heard.flat_map(|&member| neighbours[member].iter().copied()));
            evidence.extend(
                Cluster {
                    id,
                    members,
                    neighbours,
                }
                .test(&design, &model),
            );
            crate::interrupt::check()
        };
        clusters
            .par_iter()
            .zip(&mut evidence)
            .enumerate()
            .try_for_each(test)?;
    }

    let finding = |(members, verdict): (&Vec<usize>, _)| Finding {
        features: members.iter().map(|&member| features[member]).collect(),
        verdict,
    };
    let mut findings = Vec::from_iter(clusters.iter().zip(fdr::verdicts(&evidence)).map(finding));
    findings.extend(keys.into_iter().map(|key| Finding {
        features: vec![key],
        verdict: None,
    }));
    let key = |finding: &Finding| {
        finding
            .verdict
            .map_or([2.0; 2], |verdict| [verdict.q, verdict.p])
    };
    findings.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("a p-value is a number"));
    Ok(findings)
}

/// The codes of the classes that are each tested against the rest, the commonest first. A number is tested as `None`.
fn tested_classes(data: &Dataset, rows: &[u32]) -> Result<Vec<Option<u32>>> {
    let (label, counts) = (data.label(), data.label().counts(rows));
    let mut codes =
        Vec::from_iter((1..counts.len() as u32).filter(|&code| counts[code as usize] > 0));
    codes.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
    if rows.len() as u32 - counts[codes[0] as usize] < FEWEST_ROWS_OF_CLASS {
        return Err(Error::failed(format!(
            "the label '{}' has one value in all but a few training rows; `discover` needs at least {FEWEST_ROWS_OF_CLASS} others",
            label.name
        )));
    }
    let positive = data.positive_class().map(|class| class as u32 + 1);
    Ok(match codes[..] {
        _ if label.is_numeric() => vec![None],
        [_, rarer] => vec![positive.filter(|code| codes.contains(code)).or(Some(rarer))],
        [commonest, ..] => {
            codes
                .retain(|&code| code == commonest || counts[code as usize] >= FEWEST_ROWS_OF_CLASS);
            codes.into_iter().map(Some).collect()
        }
        [] => unreachable!("there are rows"),
    })
}

/// How many bends a number gets. A larger table shows smaller faults in a curve, so they grow as the cube root of the rows.
fn bends_within_limits(rows: usize, features: usize) -> Result<usize> {
    let advice =
        "name fewer with --features, chosen without the label, or take a `subset` of the rows";
    if rows as f64 * (features as f64).powi(2) > MOST_WORK {
        return Err(Error::failed(format!(
            "{rows} rows times the square of {features} features passes the limit of {MOST_WORK:e} for `discover`; {advice}"
        )));
    }
    let cells = (rows * features).max(1);
    let bends = (0.7 * libm::cbrt(rows as f64)) as usize;
    let bends = bends
        .min(MOST_BENDS)
        .min((PLENTY_OF_CELLS / cells).saturating_sub(3))
        .max(1);
    // Beside its bends, a number has its main effect twice, and its unranked self.
    match crate::ram::shortage((cells * (bends + 3) * size_of::<f32>()) as u64) {
        Some(shortage) => Err(Error::failed(format!(
            "`discover` on {features} features {shortage}; {advice}"
        ))),
        None => Ok(bends),
    }
}
