//! The partition with the highest sum of weights inside its clusters (correlation clustering), found greedily.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::error::Result;
use crate::interrupt;

/// For each item, its weight with each neighbour.
type Graph = Vec<BTreeMap<usize, i64>>;

/// Names each item's cluster. Edges are (item, item, weight), and other pairs weigh nothing.
pub fn best_partition(items: usize, edges: &[(usize, usize, i64)]) -> Result<Vec<u32>> {
    let mut graph: Graph = vec![BTreeMap::new(); items];
    for &(a, b, weight) in edges {
        graph[a].insert(b, weight);
        graph[b].insert(a, weight);
    }
    let mut clusters = merge(graph.clone())?;
    let mut unused = items;
    loop {
        interrupt::check()?;
        let mut moved = false;
        for item in 0..items {
            let mut pulls: BTreeMap<usize, i64> = BTreeMap::from([(unused, 0)]);
            graph[item]
                .iter()
                .for_each(|(&other, weight)| *pulls.entry(clusters[other]).or_default() += weight);
            let held = pulls.get(&clusters[item]).copied().unwrap_or(0);
            if let Some((&cluster, _)) = pulls
                .iter()
                .rev()
                .max_by_key(|(_, pull)| **pull)
                .filter(|(_, pull)| **pull > held)
            {
                clusters[item] = cluster;
                unused += usize::from(cluster == unused);
                moved = true;
            }
        }
        if !moved {
            return Ok(clusters.into_iter().map(|cluster| cluster as u32).collect());
        }
    }
}

/// From singletons, joins the two clusters with the largest positive sum between them; of equals, the earliest.
fn merge(mut between: Graph) -> Result<Vec<usize>> {
    let entry =
        |a: usize, b: usize, sum: i64| (sum > 0).then_some((sum, Reverse((a.min(b), a.max(b)))));
    let edges = between.iter().enumerate().flat_map(|(a, row)| {
        row.range(a..)
            .filter_map(move |(&b, &sum)| entry(a, b, sum))
    });
    let mut queue: BinaryHeap<_> = edges.collect();
    let mut clusters: Vec<usize> = (0..between.len()).collect();
    while let Some((sum, Reverse((kept, joined)))) = queue.pop() {
        if between[kept].get(&joined) != Some(&sum) {
            continue;
        }
        interrupt::check()?;
        clusters[joined] = kept;
        for (other, weight) in std::mem::take(&mut between[joined]) {
            between[other].remove(&joined);
            if other != kept {
                let sum = between[kept].get(&other).unwrap_or(&0) + weight;
                between[kept].insert(other, sum);
                between[other].insert(kept, sum);
                queue.extend(entry(kept, other, sum));
            }
        }
    }
    (0..clusters.len()).for_each(|item| clusters[item] = clusters[clusters[item]]);
    Ok(clusters)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn total(clusters: &[u32], edges: &[(usize, usize, i64)]) -> i64 {
        edges
            .iter()
            .filter(|edge| clusters[edge.0] == clusters[edge.1])
            .map(|edge| edge.2)
            .sum()
    }

    fn by_trying_all(start: &mut Vec<u32>, items: usize, edges: &[(usize, usize, i64)]) -> i64 {
        if start.len() == items {
            return total(start, edges);
        }
        let choices = 0..=start.iter().max().map_or(0, |last| last + 1);
        let totals = choices.map(|cluster| {
            start.push(cluster);
            let best = by_trying_all(start, items, edges);
            start.pop();
            best
        });
        totals.max().unwrap()
    }

    #[test]
    fn a_strong_clash_breaks_a_chain_of_positive_pairs() {
        assert_eq!(
            best_partition(3, &[(0, 1, 2), (1, 2, 1), (0, 2, -4)]).unwrap(),
            [0, 0, 2]
        );
    }

    #[test]
    fn the_search_mostly_finds_the_best_partition_and_no_single_move_improves_it() {
        let mut optimal = 0;
        for case in 0..200 {
            let (mut random, items) = (Random::new(1, "partition", case), 2 + case as usize % 7);
            let pairs = (0..items).flat_map(|a| (0..a).map(move |b| (a, b)));
            let edges: Vec<_> = pairs
                .map(|(a, b)| (a, b, random.below(20) as i64 - 12))
                .collect();
            let found = best_partition(items, &edges).unwrap();
            optimal +=
                usize::from(total(&found, &edges) == by_trying_all(&mut Vec::new(), items, &edges));
            for (item, &cluster) in (0..items)
                .flat_map(|item| found.iter().chain(&[u32::MAX]).map(move |to| (item, to)))
            {
                let mut moved = found.clone();
                moved[item] = cluster;
                assert!(total(&moved, &edges) <= total(&found, &edges));
            }
        }
        assert!(optimal >= 180, "{optimal}");
    }
}
