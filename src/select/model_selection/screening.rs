//! Univariate screening, which leaves the learners only the likeliest features of a wide table.

use foldhash::HashSet;

use super::settings::Screening;
use crate::error::Result;
use crate::rank::{Method, rank};
use crate::select::Problem;
use crate::select::scorer::in_column_order;
use crate::table::Feature;

impl Screening {
    /// How many features it leaves, the kept ones among them.
    fn size(self, problem: &Problem) -> usize {
        problem.kept.len()
            + self
                .features
                .max(problem.train.len() / self.rows_per_feature)
    }

    /// The features that lead on `rows`, in column order. A fold passes its training rows, so that nothing leaks.
    ///
    /// Two rankings take turns. Correlation has the most power against a shift, and mutual information sees any shape.
    pub(super) fn apply(
        self,
        problem: &Problem,
        rows: &[u32],
        offered: &[Feature],
    ) -> Result<Vec<Feature>> {
        let (data, size) = (problem.data, self.size(problem));
        if offered.len() <= size {
            return Ok(offered.to_vec());
        }
        let correlation = (data.classes().len() <= 2).then_some(Method::Cor);
        let ranking = |method| {
            rank(
                data,
                rows,
                offered,
                method,
                Some(self.bins),
                size,
                problem.seed,
            )
        };
        let rankings = correlation.into_iter().chain([Method::Mi]).map(ranking);
        let rankings: Vec<_> = rankings.collect::<Result<_>>()?;
        let in_turn =
            (0..size).flat_map(|place| rankings.iter().map(move |ranking| ranking[place].0));
        let mut seen = HashSet::default();
        let leading = problem
            .kept
            .iter()
            .copied()
            .chain(in_turn)
            .filter(|&feature| seen.insert(feature));
        Ok(in_column_order(&Vec::from_iter(leading.take(size))))
    }
}
