//! Forests on features and on shuffled copies of them, which show how important a feature can seem by chance.
//!
//! Importance is measured on out-of-bag rows, so nothing of those may reach a tree: neither other rows of their unit,
//! nor their labels through the order of a column's levels.

use rayon::prelude::*;

use super::bag::bootstrap;
use super::grow::grow;
use super::histogram::MAX_ROWS;
use super::tree::Tree;
use super::{Binned, Forest, KIND};
use crate::error::Result;
use crate::learn::{ClassWeight, LearnerSpec, Task};
use crate::random::Random;
use crate::table::{Feature, partition};

const FEWEST_SHADOWS: usize = 5;
/// So few levels are ordered once, by all rows, which tells next to nothing of any one. More are ordered for each tree.
const FEW_LEVELS: usize = 8;

pub struct ShadowForests {
    forest: Forest,
    binned: Binned,
    /// The rows of each group, document or block of time, which are drawn and shuffled together. Empty where each row stands alone.
    units: Vec<Vec<u32>>,
    seed: u64,
}

/// Importances, each as its mean over the trees divided by its standard error.
pub struct ShadowRound {
    pub of_features: Vec<f64>,
    pub of_best_shadow: f64,
}

impl ShadowForests {
    /// The forests have the settings of `learner` if it is a forest, and else only its weights.
    pub fn new(task: Task, features: &[Feature], learner: &LearnerSpec) -> Result<Self> {
        let forest = match learner.name() == KIND.name {
            true => Forest::new(learner),
            false => Forest::new(&LearnerSpec::defaults(KIND.name)?),
        };
        let mut units = partition::independent_units(task.data, task.train);
        if [1, task.train.len()].contains(&units.len()) {
            units.clear();
        }
        Ok(Self {
            forest,
            units,
            binned: Binned::new(task, features, ClassWeight::of(learner), FEW_LEVELS)?,
            seed: task.seed,
        })
    }

    /// Grows a forest on the features at these places, of which there is at least one, and on their shadows.
    pub fn round(&self, round: usize, places: &[usize]) -> Result<ShadowRound> {
        let Binned {
            binnings,
            columns,
            labels,
            bagger,
        } = &self.binned;
        let mut originals = places.to_vec();
        while originals.len() < FEWEST_SHADOWS {
            originals.extend_from_within(..);
        }
        let shadow = |(index, &place): (usize, &usize)| {
            self.shadow(place, self.stream("shadow", round, index))
        };
        let shadows: Vec<Vec<u8>> = originals.par_iter().enumerate().map(shadow).collect();
        let all = places.iter().map(|&place| &columns[place]).chain(&shadows);
        let all = Vec::from_iter(all.map(Vec::as_slice));
        let levels = places
            .iter()
            .chain(&originals)
            .map(|&place| binnings[place].input.levels().len());
        let unordered = Vec::from_iter(
            levels
                .enumerate()
                .filter(|&(_, levels)| levels > FEW_LEVELS),
        );

        let of_tree = |index: usize| {
            let mut random = self.stream("shadow tree", round, index);
            let draws = self.draw_rows(&mut random);
            let unseen =
                Vec::from_iter((0..draws.len() as u32).filter(|&row| draws[row as usize] == 0));
            let bag = bagger.bag(draws, &mut random);
            let order = |&(at, levels): &(usize, usize)| {
                let mut bins = all[at].to_vec();
                labels.order_levels(&mut bins, levels, Some(&bag.draws));
                (at, bins)
            };
            let (ordered, mut all) = (Vec::from_iter(unordered.iter().map(order)), all.clone());
            for (at, bins) in &ordered {
                all[*at] = bins;
            }
            let grown = grow(
                &all,
                labels,
                bag,
                (self.forest.tries)(all.len()),
                &mut random,
            )?;
            Ok(losses(&grown.tree, unseen, &all, &self.binned, &mut random))
        };
        let trees = (0..self.forest.trees).into_par_iter();
        let by_tree: Vec<Vec<(usize, f64)>> = trees.map(of_tree).collect::<Result<_>>()?;
        let mut of_features = z_scores(&by_tree, all.len());
        let of_shadows = of_features.split_off(places.len());
        Ok(ShadowRound {
            of_features,
            of_best_shadow: of_shadows.into_iter().fold(f64::NEG_INFINITY, f64::max),
        })
    }

    fn stream(&self, purpose: &str, round: usize, index: usize) -> Random {
        Random::new(self.seed, purpose, (round as u64) << 32 | index as u64)
    }

    /// How often each row is in a tree's bag.
    fn draw_rows(&self, random: &mut Random) -> Vec<u32> {
        let rows = self.binned.labels.len();
        if self.units.is_empty() {
            return bootstrap(rows, random);
        }
        // Units of uneven sizes may bring more draws than there are rows, and a histogram counts only so many.
        let (mut draws, most) = (vec![0; rows], (MAX_ROWS / rows) as u32);
        for (unit, times) in self.units.iter().zip(bootstrap(self.units.len(), random)) {
            unit.iter()
                .for_each(|&row| draws[row as usize] = times.min(most));
        }
        draws
    }

    fn shadow(&self, place: usize, mut random: Random) -> Vec<u8> {
        let original = &self.binned.columns[place];
        let mut bins = original.clone();
        if self.units.is_empty() {
            random.shuffle(&mut bins);
        }
        // Each unit gets the values of another, so that a shadow varies as little within units as its feature does.
        let mut donors = self.units.clone();
        random.shuffle(&mut donors);
        for (unit, mut donor) in self.units.iter().zip(donors) {
            random.shuffle(&mut donor);
            for (&row, &source) in unit.iter().zip(donor.iter().cycle()) {
                bins[row as usize] = original[source as usize];
            }
        }
        // Ordering the levels by their labels flatters a column, so a shadow must have that help too.
        let levels = self.binned.binnings[place].input.levels().len();
        if (1..=FEW_LEVELS).contains(&levels) {
            self.binned
                .labels
                .order_levels(&mut bins, levels, self.binned.bagger.multiplicities());
        }
        bins
    }
}

/// For each feature whose shuffling changes anything, the mean loss that it adds on the rows that the tree did not draw.
///
/// A row is walked again only from the first test of each feature on its own path.
fn losses(
    tree: &Tree,
    mut unseen: Vec<u32>,
    columns: &[&[u8]],
    Binned { labels, bagger, .. }: &Binned,
    random: &mut Random,
) -> Vec<(usize, f64)> {
    let weight = |&row: &u32| {
        bagger
            .multiplicities()
            .map_or(1.0, |all| f64::from(all[row as usize]))
    };
    if unseen.is_empty() {
        return Vec::new();
    }
    // In a random order, each turn of the circle of rows is a random exchange of their values.
    random.shuffle(&mut unseen);
    let turns = Vec::from_iter(columns.iter().map(|_| random.below(unseen.len())));
    let donors = unseen.repeat(2);

    let (mut sums, mut last_visitor) = (vec![0.0; columns.len()], vec![usize::MAX; columns.len()]);
    let mut path = Vec::new();
    for (at, &row) in unseen.iter().enumerate() {
        let own_bin = |feature: u32| columns[feature as usize][row as usize];
        let mut place = 0;
        path.clear();
        while tree.0[place].is_fork() {
            let node = tree.0[place];
            if std::mem::replace(&mut last_visitor[node.operand as usize], at) != at {
                path.push((place, node.operand));
            }
            place = node.child(own_bin(node.operand));
        }
        let intact = labels.loss(row as usize, tree.0[place].operand);
        for &(place, shuffled) in &path {
            let donor = donors[at + turns[shuffled as usize]];
            let bin = |feature: u32| {
                columns[feature as usize][if feature == shuffled { donor } else { row } as usize]
            };
            sums[shuffled as usize] +=
                weight(&row) * (labels.loss(row as usize, tree.walk(place, bin)) - intact);
        }
    }
    let total: f64 = unseen.iter().map(weight).sum();
    let changed = sums.into_iter().enumerate().filter(|&(_, sum)| sum != 0.0);
    changed
        .map(|(feature, sum)| (feature, sum / total))
        .collect()
}

fn z_scores(by_tree: &[Vec<(usize, f64)>], features: usize) -> Vec<f64> {
    let (trees, mut moments) = (by_tree.len() as f64, vec![(0.0, 0.0); features]);
    for &(feature, loss) in by_tree.iter().flatten() {
        moments[feature].0 += loss / trees;
        moments[feature].1 += loss * loss / trees;
    }
    let z_score = |(mean, mean_square): (f64, f64)| match mean_square - mean * mean {
        variance if variance > 0.0 => mean / (variance / trees).sqrt(),
        _ => 0.0,
    };
    moments.into_iter().map(z_score).collect()
}
