//! The one-to-one pairing of greatest total weight, on sparse edges.
//!
//! This is the Hungarian method by shortest augmenting paths. A search leaves the edges around its row only when
//! it must, so the entities of a long document never meet in a dense matrix.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Divisible by every number up to 40, so that equal sums of small fractions stay equal.
const SCALE: i128 = 5_342_931_457_063_200;

/// A fraction as an integer weight.
pub fn weight(numerator: usize, denominator: usize) -> i128 {
    SCALE * numerator as i128 / denominator.max(1) as i128
}

/// For each row, its edges as (column, weight). Returns the column of each row that is paired.
pub fn best_pairing(edges: &[Vec<(usize, i128)>], columns: usize) -> Vec<Option<usize>> {
    // FeatureSink r has a column of its own, `columns + r`, which stands for no partner.
    let all = columns + edges.len();
    let (mut row_price, mut column_price) = (vec![0i128; edges.len()], vec![0i128; all]);
    let (mut column_of, mut row_of) = (vec![usize::MAX; edges.len()], vec![None; all]);
    let (mut distance, mut reached_from) = (vec![i128::MAX; all], vec![0; all]);
    for start in 0..edges.len() {
        let (mut queue, mut touched, mut settled) = (BinaryHeap::new(), Vec::new(), Vec::new());
        let (mut row, mut length) = (start, 0);
        let end = loop {
            for &(column, weight) in edges[row].iter().chain([&(columns + row, 0)]) {
                let through = length - weight - row_price[row] - column_price[column];
                if through < distance[column] {
                    (distance[column], reached_from[column]) = (through, row);
                    touched.push(column);
                    queue.push(Reverse((through, row_of[column].is_some(), column)));
                }
            }
            let Reverse((nearest, _, column)) = std::iter::from_fn(|| queue.pop())
                .find(|&Reverse((found, _, column))| found == distance[column])
                .expect("the row's own column is free");
            length = nearest;
            let Some(owner) = row_of[column] else {
                break column;
            };
            settled.push((owner, column));
            row = owner;
        };
        row_price[start] += length;
        for (row, column) in settled {
            row_price[row] += length - distance[column];
            column_price[column] -= length - distance[column];
        }
        let mut column = end;
        while column != usize::MAX {
            row_of[column] = Some(reached_from[column]);
            column = std::mem::replace(&mut column_of[reached_from[column]], column);
        }
        touched
            .into_iter()
            .for_each(|column| distance[column] = i128::MAX);
    }
    column_of
        .into_iter()
        .map(|column| (column < columns).then_some(column))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn by_trying_all(edges: &[Vec<(usize, i128)>], used: u32) -> i128 {
        let Some((row, rest)) = edges.split_first() else {
            return 0;
        };
        let free = row.iter().filter(|(column, _)| used >> column & 1 == 0);
        let paired = free.map(|(column, weight)| weight + by_trying_all(rest, used | 1 << column));
        paired.fold(by_trying_all(rest, used), i128::max)
    }

    #[test]
    fn the_total_is_that_of_trying_every_pairing() {
        for case in 0..500 {
            let mut random = Random::new(1, "pairing", case);
            let (rows, columns) = (random.below(7), random.below(7));
            let mut row = || {
                (0..columns)
                    .map(|at| (at, random.below(9) as i128 - 3))
                    .filter(|edge| edge.1 > 0)
                    .collect()
            };
            let edges: Vec<Vec<(usize, i128)>> = (0..rows).map(|_| row()).collect();
            let pairing = best_pairing(&edges, columns);
            let chosen = edges
                .iter()
                .zip(&pairing)
                .filter_map(|(row, &at)| row.iter().find(|edge| Some(edge.0) == at));
            let (used, total) = chosen.fold((0u32, 0), |(used, total), edge| {
                (used | 1 << edge.0, total + edge.1)
            });
            assert_eq!(used.count_ones() as usize, pairing.iter().flatten().count());
            assert_eq!(total, by_trying_all(&edges, 0));
        }
    }
}
