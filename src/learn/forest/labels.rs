//! The training rows' labels as a forest reads them, and the order that they give to a column's levels.

use super::model::Answers;
use super::tree::{Node, Tree};
use crate::learn::label_scale::LabelScale;
use crate::learn::{ClassWeight, Task};
use crate::table::RowWeights;

/// Enough for a direction that only has to order the levels.
const POWER_ITERATIONS: usize = 50;

pub enum Labels {
    Numbers {
        scale: LabelScale,
        standardised: Vec<f64>,
    },
    Classes {
        /// The dataset's classes that the rows have.
        present: Vec<u32>,
        /// Each row's place in `present`.
        of_row: Vec<u32>,
        /// What a row of each class in `present` weighs.
        weights: Vec<f64>,
    },
}

impl Labels {
    pub fn new(task: Task, class_weight: ClassWeight) -> Self {
        if task.data.is_regression() {
            let numbers = task.data.numbers_of(task.train);
            let scale = LabelScale::weighted(&numbers, &RowWeights::of(task.data, task.train));
            let standardised = numbers
                .iter()
                .map(|&number| scale.standardised(number))
                .collect();
            return Self::Numbers {
                scale,
                standardised,
            };
        }
        let (present, weights) = (task.classes(), class_weight.by_class(task.data, task.train));
        let place = |class: u32| present.partition_point(|&other| other < class) as u32;
        Self::Classes {
            of_row: task
                .data
                .classes_of(task.train)
                .into_iter()
                .map(place)
                .collect(),
            weights: present
                .iter()
                .map(|&class| weights[class as usize])
                .collect(),
            present,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers { standardised, .. } => standardised.len(),
            Self::Classes { of_row, .. } => of_row.len(),
        }
    }

    pub fn answers(&self, task: Task) -> Answers {
        match self {
            Self::Numbers { scale, .. } => Answers::Numbers(*scale),
            Self::Classes { present, .. } => Answers::Classes {
                present: present.clone(),
                positive: task.data.positive_class().map(|class| class as u32),
            },
        }
    }

    /// What a leaf's answer costs on one row: its squared error, or 1 for a wrong class.
    #[inline]
    pub fn loss(&self, row: usize, answer: u32) -> f64 {
        match self {
            Self::Numbers { standardised, .. } => {
                let error = f64::from(f32::from_bits(answer)) - standardised[row];
                error * error
            }
            Self::Classes { of_row, .. } => f64::from(of_row[row] != answer),
        }
    }

    /// Trees that have no feature. Together they answer with the mean, or with the classes' shares.
    pub fn bare_roots(&self, trees: usize, row_weights: &RowWeights) -> Vec<Tree> {
        let root = |answer: u32| Tree(vec![Node::leaf(answer)]);
        let Self::Classes {
            of_row, weights, ..
        } = self
        else {
            return Vec::from_iter((0..trees).map(|_| root(0f32.to_bits())));
        };
        let mut masses = vec![0.0; weights.len()];
        for (row, &class) in of_row.iter().enumerate() {
            masses[class as usize] += weights[class as usize] * row_weights.at(row);
        }
        // Votes are shared out as seats are. The first is not counted, so that the heaviest class leads however they round.
        let mut votes = vec![0.0; masses.len()];
        let next = |tree: usize| {
            let claim = |class: &usize| masses[*class] / (votes[*class] + 0.5);
            let classes = (0..masses.len()).rev();
            let winner = classes
                .max_by(|a, b| claim(a).total_cmp(&claim(b)))
                .unwrap_or(0);
            votes[winner] += f64::from(tree > 0);
            root(winner as u32)
        };
        (0..trees).map(next).collect()
    }

    /// Renumbers a column's bins from 1 up in the order of their labels. Gives the old place, from 0, of each new one.
    ///
    /// With `draws`, each row counts so many times.
    pub fn order_levels(
        &self,
        bins: &mut [u8],
        levels: usize,
        draws: Option<&[u32]>,
    ) -> Vec<usize> {
        let (sizes, means) = self.means_by_level(bins, levels, draws);
        let keys = principal_component(&sizes, &means);
        let mut order = Vec::from_iter(0..levels);
        order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let mut renumbered = [0; 256];
        for (new, &old) in order.iter().enumerate() {
            renumbered[old + 1] = new as u8 + 1;
        }
        bins.iter_mut()
            .for_each(|bin| *bin = renumbered[usize::from(*bin)]);
        order
    }

    /// Each level's rows, and its mean label or its share of each class.
    fn means_by_level(
        &self,
        bins: &[u8],
        levels: usize,
        draws: Option<&[u32]>,
    ) -> (Vec<f64>, Vec<Vec<f64>>) {
        let width = match self {
            Self::Numbers { .. } => 1,
            Self::Classes { present, .. } => present.len(),
        };
        let (mut sizes, mut means) = (vec![0.0; levels], vec![vec![0.0; width]; levels]);
        for (row, &bin) in bins.iter().enumerate().filter(|&(_, &bin)| bin > 0) {
            let level = usize::from(bin) - 1;
            let weight = draws.map_or(1.0, |draws| f64::from(draws[row]));
            sizes[level] += weight;
            match self {
                Self::Numbers { standardised, .. } => means[level][0] += weight * standardised[row],
                Self::Classes { of_row, .. } => means[level][of_row[row] as usize] += weight,
            }
        }
        for (means, size) in means.iter_mut().zip(&sizes) {
            means
                .iter_mut()
                .for_each(|mean| *mean /= f64::max(*size, 1.0));
        }
        (sizes, means)
    }
}

/// Each point's place along the direction in which the weighted points spread most.
fn principal_component(weights: &[f64], points: &[Vec<f64>]) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let combined = |points: &[Vec<f64>], factors: &[f64]| -> Vec<f64> {
        let axes = 0..points.first().map_or(0, Vec::len);
        axes.map(|axis| {
            points
                .iter()
                .zip(factors)
                .map(|(point, factor)| point[axis] * factor)
                .sum()
        })
        .collect()
    };
    let total: f64 = weights.iter().sum();
    let centre = combined(
        points,
        &Vec::from_iter(weights.iter().map(|weight| weight / total)),
    );
    let centred = |point: &Vec<f64>| {
        point
            .iter()
            .zip(&centre)
            .map(|(sum, centre)| sum - centre)
            .collect()
    };
    let points: Vec<Vec<f64>> = points.iter().map(centred).collect();

    // The start is uneven, since a symmetrical one could be a lesser component, which the iteration would never leave.
    let mut direction = Vec::from_iter((1..=centre.len()).map(|axis| (axis as f64).sqrt()));
    for _ in 0..POWER_ITERATIONS {
        let length = dot(&direction, &direction).sqrt().max(f64::MIN_POSITIVE);
        let pull = |(point, weight): (&Vec<f64>, &f64)| weight * (dot(point, &direction) / length);
        direction = combined(
            &points,
            &Vec::from_iter(points.iter().zip(weights).map(pull)),
        );
    }
    points.iter().map(|point| dot(point, &direction)).collect()
}
