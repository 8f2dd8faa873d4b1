//! The loss. For classes it is a softmax over a contest of scores, summed over the right ones.
//!
//! With two classes a row, or a group of competing rows, contests with "none", whose score is 0.
//! With more, a row's classes contest with one another. In regression it is the squared error of the standardised label.

use rayon::prelude::*;

use super::chunk::Chunk;
use crate::learn::bins::{Binner, Block};
use crate::learn::label_scale::LabelScale;
use crate::learn::{ClassWeight, Task};
use crate::simd::Simd;
use crate::table::inputs::present_codes;
use crate::table::{MISSING, Multiplicities, Role, RowWeights};

pub struct Objective {
    /// The training classes. Of two, the one that is scored comes last. In regression there are none.
    pub classes: Vec<u32>,
    pub positive: Option<u32>,
    /// The starting value of each of a row's scores.
    pub base: Vec<f32>,
    pub label_scale: Option<LabelScale>,
    /// By class, in training. It is empty where all weigh the same.
    pub class_weights: Vec<f64>,
}

/// Runs of rows that compete. A row with no group stands alone.
fn groups<'a>(task: Task<'a>, rows: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    let column = task.data.with_role(Role::Group).filter(|_| task.competing);
    let group = move |row: u32| column.map_or(MISSING, |column| column.code(row as usize));
    rows.chunk_by(move |&a, &b| group(a) != MISSING && group(a) == group(b))
}

/// Competing rows share one loss, so they have no weights of their own.
fn multiplicities(task: Task, rows: &[u32]) -> Multiplicities {
    match task.competing {
        true => Multiplicities::default(),
        false => Multiplicities::new(task.data, rows),
    }
}

impl Objective {
    pub fn new(task: Task, class_weight: ClassWeight) -> Self {
        if task.data.is_regression() {
            return Self {
                classes: Vec::new(),
                positive: None,
                base: vec![0.0],
                label_scale: Some(LabelScale::weighted(
                    &task.data.numbers_of(task.train),
                    &RowWeights::of(task.data, task.train),
                )),
                class_weights: Vec::new(),
            };
        }
        let mut objective = Self::of_classes(task);
        // Competing rows share one loss, which cannot be divided among their classes.
        if class_weight == ClassWeight::Balanced && !task.competing {
            objective.class_weights = class_weight.by_class(task.data, task.train);
            objective.base.fill(0.0);
        }
        objective
    }

    fn of_classes(task: Task) -> Self {
        let (label, positive) = (
            task.data.label(),
            task.data.positive_class().map(|class| class as u32),
        );
        let weights = multiplicities(task, task.train);
        let (counts, rows) = (
            weights.counts(label, task.train),
            weights.in_rows(weights.total(task.train)),
        );
        let mut classes: Vec<u32> = present_codes(&counts).map(|code| code - 1).collect();
        if classes.len() != 2 {
            let base = classes
                .iter()
                .map(|&class| libm::log(weights.in_rows(counts[class as usize + 1]) / rows) as f32);
            return Self {
                base: base.collect(),
                classes,
                positive,
                label_scale: None,
                class_weights: Vec::new(),
            };
        }
        classes.sort_by_key(|&class| Some(class) == positive);
        let (mut linked, mut unlinked) = (0.5, 0.5);
        for group in groups(task, task.train) {
            let has_right_row = group
                .iter()
                .any(|&row| label.code(row as usize) == classes[1] + 1);
            *if has_right_row {
                &mut linked
            } else {
                &mut unlinked
            } += weights.in_rows(weights.of(group[0]));
        }
        let mean_size = rows / (linked + unlinked - 1.0);
        Self {
            base: vec![libm::log(linked / unlinked / mean_size) as f32],
            classes,
            positive,
            label_scale: None,
            class_weights: Vec::new(),
        }
    }

    /// Cuts `rows` into chunks of whole groups. Rows of a class that training lacks are left out.
    pub fn chunks(&self, task: Task, rows: &[u32], binners: &[Binner], simd: Simd) -> Vec<Chunk> {
        let label = task.data.label();
        let known = |row: &u32| {
            self.label_scale.is_some() || self.classes.contains(&(label.code(*row as usize) - 1))
        };
        let rows: Vec<u32> = rows.iter().copied().filter(known).collect();
        let (weights, mut ends) = (multiplicities(task, &rows), vec![0]);
        groups(task, &rows).fold(0, |start, group| {
            let end = start + group.len();
            if end - ends[ends.len() - 1] >= Block::ROWS || end == rows.len() {
                ends.push(end);
            }
            end
        });
        let lists = Vec::from_iter(ends.windows(2).map(|ends| &rows[ends[0]..ends[1]]));
        let blocks = Block::of_each(binners, &lists).into_par_iter().zip(lists);
        blocks
            .map(|(block, rows)| self.chunk(task, rows, &weights, block, simd))
            .collect()
    }

    fn chunk(
        &self,
        task: Task,
        rows: &[u32],
        weights: &Multiplicities,
        block: Block,
        simd: Simd,
    ) -> Chunk {
        let outputs = self.base.len();
        let scored = &self.classes[self.classes.len().saturating_sub(outputs)..];
        let gold = task.data.classes_of(rows);
        let weight = |(&row, &class): (&u32, &u32)| {
            let of_class = self.class_weights.get(class as usize).unwrap_or(&1.0);
            (of_class * weights.in_rows(weights.of(row))) as f32
        };
        let standardised = |scale: LabelScale| {
            let labels = task.data.numbers_of(rows).into_iter();
            labels
                .map(|label| scale.standardised(label) as f32)
                .collect()
        };
        let sizes: Vec<usize> = match outputs {
            1 => groups(task, rows).map(<[u32]>::len).collect(),
            _ => vec![outputs; rows.len()],
        };
        let contests = sizes.into_iter().zip(0..);
        Chunk {
            simd,
            block,
            outputs,
            contests: contests
                .flat_map(|(size, contest)| std::iter::repeat_n(contest, size))
                .collect(),
            right: gold
                .iter()
                .flat_map(|gold| scored.iter().map(move |class| class == gold))
                .collect(),
            labels: self.label_scale.map_or(Vec::new(), standardised),
            row_weights: match weights.is_empty() && self.class_weights.is_empty() {
                true => Vec::new(),
                false => rows.iter().zip(&gold).map(weight).collect(),
            },
            weight: (!weights.is_empty()).then(|| weights.in_rows(weights.total(rows))),
            scores: self.base.repeat(rows.len()),
            gradients: vec![[0.0; 2]; rows.len() * outputs],
        }
    }

    /// The predicted class and the score of a row. `probabilities` gets the probability of each class, if it has room.
    pub fn decide(&self, scores: &[f32], probabilities: &mut [f64]) -> (u32, f64) {
        let scores = if self.classes.len() == 2 {
            &[0.0, scores[0]]
        } else {
            scores
        };
        let top = (0..scores.len())
            .rev()
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
            .unwrap_or(0);
        let weight = |score: &f32| libm::exp(f64::from(score - scores[top]));
        let believed = match self.positive {
            Some(class) => self
                .classes
                .iter()
                .position(|&known| known == class)
                .map_or(0.0, |at| weight(&scores[at])),
            None => 1.0,
        };
        let all: f64 = scores.iter().map(weight).sum();
        for (&class, score) in self.classes.iter().zip(scores) {
            if let Some(probability) = probabilities.get_mut(class as usize) {
                *probability = weight(score) / all;
            }
        }
        (self.classes[top], believed / all)
    }
}
