//! The loss. Every case is a softmax over a contest of scores, summed over the right ones.
//!
//! With two classes a row, or a group of competing rows, contests with "none", whose score is 0.
//! With more, a row's classes contest with one another.

use rayon::prelude::*;

use super::bins::{Binner, Block};
use super::exponential::exponentiate;
use super::tree::Tree;
use crate::learn::Task;
use crate::simd::Simd;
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
    pub fn parts(&self, task: Task, rows: &[u32], binners: &[Binner], simd: Simd) -> Vec<Part> {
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
            .map(|ends| self.part(task, &rows[ends[0]..ends[1]], binners, simd))
            .collect()
    }

    fn part(&self, task: Task, rows: &[u32], binners: &[Binner], simd: Simd) -> Part {
        let outputs = self.base.len();
        let scored = &self.classes[self.classes.len() - outputs..];
        let gold = task.data.classes_of(rows);
        let sizes: Vec<usize> = match outputs {
            1 => groups(task, rows).map(<[u32]>::len).collect(),
            _ => vec![outputs; rows.len()],
        };
        let contests = sizes.into_iter().zip(0..);
        Part {
            simd,
            block: Block::new(binners, rows),
            outputs,
            contests: contests
                .flat_map(|(size, contest)| std::iter::repeat_n(contest, size))
                .collect(),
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
    simd: Simd,
    pub block: Block,
    /// The scores of a row, which lie together.
    pub outputs: usize,
    /// The contest of each score. A part has no more of them than a block has rows.
    contests: Vec<u16>,
    right: Vec<bool>,
    scores: Vec<f32>,
    /// The loss's gradient and curvature at each score.
    pub slopes: Vec<[f32; 2]>,
}

impl Part {
    pub fn add(&mut self, tree: &Tree, output: usize) {
        tree.add_to(
            self.simd,
            &self.block,
            &mut self.scores[output..],
            self.outputs,
        );
    }

    pub fn differentiate(&mut self) {
        let Weights {
            of_scores,
            all,
            rightly,
            ..
        } = self.weights();
        let scores = of_scores.iter().zip(&self.contests).zip(&self.right);
        for (slope, ((weight, &contest), &right)) in self.slopes.iter_mut().zip(scores) {
            let probability = weight / all[usize::from(contest)];
            // Where no score is right, the floor keeps this from dividing zero by zero.
            let wanted =
                weight * f32::from(right) / rightly[usize::from(contest)].max(f32::MIN_POSITIVE);
            *slope = [probability - wanted, probability * (1.0 - probability)];
        }
    }

    /// `None` if there are no rows.
    pub fn mean_loss(parts: &[Self]) -> Option<f64> {
        let sums: Vec<f64> = parts.par_iter().map(Self::loss).collect();
        let contests: usize = parts.iter().map(Self::contest_count).sum();
        (contests > 0).then(|| sums.iter().sum::<f64>() / contests as f64)
    }

    fn loss(&self) -> f64 {
        let Weights {
            none, all, rightly, ..
        } = self.weights();
        let mut loss = 0.0;
        for ((none, all), rightly) in none.into_iter().zip(all).zip(rightly) {
            let likelihood = if rightly > 0.0 { rightly } else { none } / all;
            loss -= f64::from(libm::logf(likelihood));
        }
        loss
    }

    fn contest_count(&self) -> usize {
        self.contests
            .last()
            .map_or(0, |&last| usize::from(last) + 1)
    }

    /// Each step is one pass over all scores, since the ends of small contests cannot be foreseen.
    fn weights(&self) -> Weights {
        let has_none = self.outputs == 1;
        let contests = || self.contests.iter().map(|&contest| usize::from(contest));
        let mut tops = vec![if has_none { 0.0 } else { f32::MIN }; self.contest_count()];
        for (&score, contest) in self.scores.iter().zip(contests()) {
            tops[contest] = score.max(tops[contest]);
        }
        let below_top = |(score, contest): (&f32, usize)| score - tops[contest];
        let mut of_scores: Vec<f32> = self.scores.iter().zip(contests()).map(below_top).collect();
        exponentiate(self.simd, &mut of_scores);

        let mut none = vec![0.0; tops.len()];
        if has_none {
            none.iter_mut()
                .zip(&tops)
                .for_each(|(none, top)| *none = -top);
            exponentiate(self.simd, &mut none);
        }
        let (mut all, mut rightly) = (none.clone(), vec![0.0; tops.len()]);
        for ((&weight, contest), &right) in of_scores.iter().zip(contests()).zip(&self.right) {
            all[contest] += weight;
            rightly[contest] += weight * f32::from(right);
        }
        Weights {
            of_scores,
            none,
            all,
            rightly,
        }
    }
}

/// The exponentials of the scores, each taken from the top of its contest.
struct Weights {
    of_scores: Vec<f32>,
    /// By contest: that of "none", the sum of all, and the sum of the right ones.
    none: Vec<f32>,
    all: Vec<f32>,
    rightly: Vec<f32>,
}
