//! Splits on other features that imitate a node's own, and stand in for it where its feature is missing.

use std::cmp::Reverse;

use super::by_code::{Cell, SumsByCode, add, cells_of, total};
use super::grow::Split;
use super::model::{Branch, Surrogate, Test};
use crate::table::inputs::Bound;
use crate::table::{Dataset, Feature, Multiplicities};

/// The places in a cell of the rows that the split sends left and right. The third is of those that miss its feature.
const LEFT: usize = 0;
const RIGHT: usize = 1;
/// Of the rows that a surrogate is judged on, so many must lie on each side of its cut, or agree and disagree with it.
const FEWEST_ROWS: u32 = 2;

/// The rows that go left, go right, and miss the split's feature. Each comes with how many rows it stands for.
pub type Sides = [Vec<(u32, u32)>; 3];

pub struct SurrogateFinder<'a> {
    data: &'a Dataset,
    features: &'a [Feature],
    inputs: Vec<Bound<'a>>,
    most: usize,
    /// The size of [`FEWEST_ROWS`].
    least: f64,
    by_code: SumsByCode<3>,
}

fn sizes(sides: &Sides) -> [u32; 2] {
    [LEFT, RIGHT].map(|side| sides[side].iter().map(|&(_, size)| size).sum())
}

impl<'a> SurrogateFinder<'a> {
    pub fn new(
        data: &'a Dataset,
        features: &'a [Feature],
        most: usize,
        multiplicities: &Multiplicities,
    ) -> Self {
        let native = |&feature: &Feature| Bound::native(feature, data);
        Self {
            data,
            features,
            inputs: features.iter().map(native).collect(),
            most,
            least: multiplicities.of_rows(FEWEST_ROWS).into(),
            by_code: SumsByCode::default(),
        }
    }

    /// The best first.
    pub fn find(&mut self, split: &Split, sides: &Sides) -> Vec<Surrogate> {
        let mut rows = Vec::new();
        for (side, members) in sides.iter().enumerate() {
            let counted =
                |size: u32| std::array::from_fn(|place| f64::from(size * u32::from(place == side)));
            rows.extend(members.iter().map(|&(row, size)| (row, counted(size))));
        }
        let [left, right] = sizes(sides);
        let (mut found, mut indexes) = (Vec::new(), 0..);
        for run in self.features.chunk_by(|a, b| a.column == b.column) {
            let column = run[0].source(self.data);
            let of_column = self.by_code.of(column, &rows);
            let all = total(of_column);
            for (&feature, input) in run.iter().zip(&mut indexes) {
                let cells = cells_of(of_column, all, feature.level);
                let imitation = match column.is_numeric() || feature.level.is_some() {
                    true => best_cut(&cells, self.least).map(|(agreement, at, below_is_left)| {
                        let test =
                            Test::between_codes(feature, column, cells[at - 1].0, cells[at].0);
                        (agreement, test, below_is_left)
                    }),
                    false => directions(&cells, self.least)
                        .map(|(agreement, test)| (agreement, test, true)),
                };
                if let Some((agreement, test, a_is_left)) = imitation
                    && input != split.feature
                    && agreement as u32 > left.max(right)
                {
                    let is_flipped = a_is_left != split.a_is_left;
                    found.push((
                        agreement as u32,
                        Surrogate {
                            input,
                            test,
                            is_flipped,
                        },
                    ));
                }
            }
        }
        found.sort_by_key(|&(agreement, _)| Reverse(agreement));
        let best = found.into_iter().take(self.most);
        best.map(|(_, surrogate)| surrogate).collect()
    }

    /// Tells whether a training row goes left. One that no test places joins the larger side, or neither of equal ones.
    pub fn router(
        &self,
        split: &Split,
        branch: &Branch,
        sides: &Sides,
    ) -> impl Fn(u32) -> Option<bool> {
        let [left, right] = sizes(sides);
        move |row| match branch.is_side_a(&self.inputs, row) {
            Some(is_side_a) => Some(is_side_a == split.a_is_left),
            None => (left != right).then_some(left > right),
        }
    }
}

/// The rows that agree, the number of cells below the cut, and whether those go left.
fn best_cut(cells: &[Cell<3>], least: f64) -> Option<(f64, usize, bool)> {
    let (all, mut below, mut best) = (total(cells), [0.0; 3], None);
    for (count, cell) in (1..).zip(cells) {
        add(&mut below, cell.1);
        let above = [all[LEFT] - below[LEFT], all[RIGHT] - below[RIGHT]];
        if (below[LEFT] + below[RIGHT]).min(above[LEFT] + above[RIGHT]) < least {
            continue;
        }
        for (agreement, below_is_left) in [
            (below[RIGHT] + above[LEFT], false),
            (below[LEFT] + above[RIGHT], true),
        ] {
            if best.is_none_or(|(highest, _, _)| agreement > highest) {
                best = Some((agreement, count, below_is_left));
            }
        }
    }
    best
}

/// The rows that agree, and a test whose side A is the left. As in rpart, a perfect copy of the split is dropped.
fn directions(cells: &[Cell<3>], least: f64) -> Option<(f64, Test)> {
    let all = total(cells);
    let agreement: f64 = cells
        .iter()
        .map(|(_, rows)| rows[LEFT].max(rows[RIGHT]))
        .sum();
    if agreement.min(all[LEFT] + all[RIGHT] - agreement) < least {
        return None;
    }
    let direction = |&(code, rows): &Cell<3>| {
        let deciding = if rows[LEFT] == rows[RIGHT] { all } else { rows };
        (rows[LEFT] + rows[RIGHT] > 0.0).then_some((code, deciding[LEFT] > deciding[RIGHT]))
    };
    Some((agreement, Test::levels(cells.iter().filter_map(direction))))
}
