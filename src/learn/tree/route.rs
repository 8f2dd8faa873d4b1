//! Sends many rows of the training table down a tree together, which is quicker than walking each.

use super::grow::{arrange, codes_below, parts};
use super::model::{Test, Tree};
use crate::table::inputs::Bound;
use crate::table::{Dataset, Feature, with_codes};

/// The label that `Tree::walk` gives each row.
pub fn labels(tree: &Tree, data: &Dataset, features: &[Feature], rows: &[u32]) -> Vec<u32> {
    let inputs = Vec::from_iter(features.iter().map(|&feature| Bound::native(feature, data)));
    let mut labels = vec![0; rows.len()];
    let mut items = Vec::from_iter((0u32..).zip(rows.iter().copied()));
    let mut spare = items.clone();
    let mut pending = vec![(&tree.nodes[0], &mut items[..])];
    while let Some((node, items)) = pending.pop() {
        let Some(branch) = &node.branch else {
            for &mut (at, _) in items {
                labels[at as usize] = node.label;
            }
            continue;
        };
        let feature = features[branch.input];
        let sizes = match branch.test {
            Test::Below(cut) if feature.level.is_none() => {
                let column = feature.source(data);
                let is_below = codes_below(column, cut);
                with_codes!(&column.codes, codes => {
                    arrange(items, &mut spare, |(_, row)| is_below(codes[row as usize].into()))
                })
            }
            _ => arrange(items, &mut spare, |(_, row)| branch.is_side_a(&inputs, row)),
        };
        let [a, b, unplaced] = parts(items, sizes);
        for &mut (at, row) in unplaced {
            labels[at as usize] = tree.walk(&inputs, row).0.label;
        }
        pending.extend(
            branch
                .children
                .map(|at| &tree.nodes[at])
                .into_iter()
                .zip([a, b]),
        );
    }
    labels
}
