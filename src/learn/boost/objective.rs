//! The loss. Every case is a softmax over a contest of scores, summed over the right ones.
//!
//! With two classes a row, or a group of competing rows, contests with "none", whose score is 0.
//! With more, a row's classes contest with one another.

use rayon::prelude::*;

use super::bins::{Binner, Block};
use super::tree::Tree;
use crate::learn::Task;
use crate::table::inputs::present_codes;
use crate::table::{MISSING, Role};

pub struct Objective {
    /// The training classes. Of two, the one that is scored comes last.
    pub classes: Vec<u32>,
    pub positive: Option<u32>,
    /// The starting value of each of a row's scores.
    pub base: Vec<f32>,
}

/// Runs of rows that compete. A row with no group stands alone.
fn groups<'a>(task: Task<'a>, rows: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    let column = task.data.with_role(Role::Group).filter(|_| task.competing);
    let group = move |row: u32| column.map_or(MISSING, |column| column.code(row as usize));
    rows.chunk_by(move |&a, &b| group(a) != MISSING && group(a) == group(b))
}

impl Objective {
    pub fn new(task: Task) -> Self {
        let (label, positive) = (
            task.data.label(),
            task.data.positive_class().map(|class| class as u32),
        );
        let (counts, rows) = (label.counts(task.train), task.train.len() as f64);
        let mut classes: Vec<u32> = present_codes(&counts).map(|code| code - 1).collect();
        if classes.len() != 2 {
            let base = classes
                .iter()
                .map(|&class| libm::log(f64::from(counts[class as usize + 1]) / rows) as f32);
            return Self {
                base: base.collect(),
                classes,
                positive,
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
            } += 1.0;
        }
        let mean_size = rows / (linked + unlinked - 1.0);
        Self {
            base: vec![libm::log(linked / unlinked / mean_size) as f32],
            classes,
            positive,
        }
    }

    /// Cuts `rows` into parts of whole groups. Rows of a class that training lacks are left out.
    pub fn parts(&self, task: Task, rows: &[u32], binners: &[Binner]) -> Vec<Part> {
        let label = task.data.label();
        let known = |row: &u32| self.classes.contains(&(label.code(*row as usize) - 1));
        let rows: Vec<u32> = rows.iter().copied().filter(known).collect();
        let mut ends = vec![0];
        groups(task, &rows).fold(0, |start, group| {
            let end = start + group.len();
            if end - ends[ends.len() - 1] >= Block::ROWS || end == rows.len() {
                ends.push(end);
            }
            end
        });
        ends.par_windows(2)
            .map(|ends| self.part(task, &rows[ends[0]..ends[1]], binners))
            .collect()
    }

    fn part(&self, task: Task, rows: &[u32], binners: &[Binner]) -> Part {
        let outputs = self.base.len();
        let scored = &self.classes[self.classes.len() - outputs..];
        let gold = task.data.classes_of(rows);
        Part {
            block: Block::new(binners, rows),
            outputs,
            contests: match outputs {
                1 => groups(task, rows).map(|group| group.len() as u32).collect(),
                _ => vec![outputs as u32; rows.len()],
            },
            right: gold
                .iter()
                .flat_map(|gold| scored.iter().map(move |class| class == gold))
                .collect(),
            scores: self.base.repeat(rows.len()),
            slopes: vec![[0.0; 2]; rows.len() * outputs],
        }
    }

    /// The predicted class and the score of a row.
    pub fn decide(&self, scores: &[f32]) -> (u32, f64) {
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
                .position(|&own| own == class)
                .map_or(0.0, |at| weight(&scores[at])),
            None => 1.0,
        };
        (
            self.classes[top],
            believed / scores.iter().map(weight).sum::<f64>(),
        )
    }
}

/// A block of labelled rows, and where boosting has got with them.
pub struct Part {
    pub block: Block,
    /// The scores of a row, which lie together.
    pub outputs: usize,
    /// The number of scores in each contest.
    contests: Vec<u32>,
    right: Vec<bool>,
    scores: Vec<f32>,
    /// The loss's gradient and curvature at each score.
    pub slopes: Vec<[f32; 2]>,
}

impl Part {
    pub fn add(&mut self, tree: &Tree, output: usize) {
        tree.add_to(&self.block, &mut self.scores[output..], self.outputs);
    }

    pub fn differentiate(&mut self) {
        self.for_each_contest(|_| ());
    }

    /// `None` if there are no rows.
    pub fn mean_loss(parts: &mut [Self]) -> Option<f64> {
        let loss = |part: &mut Self| {
            let mut sum = 0.0;
            part.for_each_contest(|likelihood| sum -= f64::from(libm::logf(likelihood)));
            sum
        };
        let sums: Vec<f64> = parts.par_iter_mut().map(loss).collect();
        let contests: usize = parts.iter().map(|part| part.contests.len()).sum();
        (contests > 0).then(|| sums.iter().sum::<f64>() / contests as f64)
    }

    /// Sets the slopes, and reports the probability of the right answers in each contest.
    fn for_each_contest(&mut self, mut report: impl FnMut(f32)) {
        // The floor keeps the right answers' weight above zero.
        let weight = |difference: f32| libm::expf(difference.max(-60.0));
        let (has_none, mut start) = (self.outputs == 1, 0);
        for &size in &self.contests {
            let range = start..start + size as usize;
            start = range.end;
            let (scores, right) = (&self.scores[range.clone()], &self.right[range.clone()]);
            let slopes = &mut self.slopes[range];
            let top = scores
                .iter()
                .fold(if has_none { 0.0 } else { f32::MIN }, |top, &score| {
                    score.max(top)
                });
            let none = if has_none { weight(-top) } else { 0.0 };
            let (mut all, mut rightly) = (none, 0.0);
            for ((slope, score), &right) in slopes.iter_mut().zip(scores).zip(right) {
                slope[0] = weight(score - top);
                all += slope[0];
                rightly += if right { slope[0] } else { 0.0 };
            }
            for (slope, &right) in slopes.iter_mut().zip(right) {
                let probability = slope[0] / all;
                *slope = [
                    probability - if right { slope[0] / rightly } else { 0.0 },
                    probability * (1.0 - probability),
                ];
            }
            report(if rightly > 0.0 { rightly } else { none } / all);
        }
    }
}
