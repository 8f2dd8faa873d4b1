//! All that `--learner auto` has tried, and the rule that chooses among it.

use super::ModelSelectionSettings;
use super::members::{Fitted, Variant, learner};
use crate::error::Result;
use crate::learn::blend::{Member, Mixer};
use crate::learn::{ClassWeight, LearnerSpec};
use crate::select::{LearnerTrial, Problem};
use crate::stats::{Metric, Scored, best_cutoff, cutoff_for_f, weighted_standard_error};
use crate::table::RowWeights;

/// How each fold found its features.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    All,
    Screening,
    Elimination,
    Relief,
    /// It has none.
    Constant,
}

pub struct Candidate {
    pub source: Source,
    pub size: usize,
    variants: Vec<Variant>,
    pub learner: LearnerSpec,
    pub cutoff: Option<f64>,
    pub score: f64,
    loss: f64,
    /// Of each held-out row of each fold.
    losses: Vec<f32>,
}

impl Candidate {
    /// Whether it has fewer features than the learners were offered.
    fn selects(&self) -> bool {
        !matches!(self.source, Source::All | Source::Screening)
    }
}

pub struct Candidates<'a> {
    problem: &'a Problem<'a>,
    settings: &'a ModelSelectionSettings,
    class_weight: ClassWeight,
    /// For each fold.
    mixers: Vec<Mixer>,
    /// How often a row is held out, on average.
    repeats: f64,
    /// Of each held-out row of each fold.
    weights: RowWeights,
    all: Vec<Candidate>,
}

impl<'a> Candidates<'a> {
    pub fn new(problem: &'a Problem<'a>, settings: &'a ModelSelectionSettings) -> Self {
        let class_weight = match (problem.metric, problem.data.positive_class()) {
            (Metric::BalancedAccuracy, _) | (Metric::Recall, None) => ClassWeight::Balanced,
            _ => ClassWeight::None,
        };
        let folds = || problem.folds.iter();
        let held_out = || folds().flat_map(|fold| &fold.held_out);
        Self {
            problem,
            settings,
            class_weight,
            mixers: folds()
                .map(|fold| Mixer::new(problem.task(&fold.train), class_weight))
                .collect(),
            repeats: held_out().count() as f64
                / foldhash::HashSet::from_iter(held_out()).len() as f64,
            weights: RowWeights::of(problem.data, &Vec::from_iter(held_out().copied())),
            all: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, place: usize) -> &Candidate {
        &self.all[place]
    }

    /// Tries the mean of these members, and gives its loss.
    pub fn add(&mut self, source: Source, size: usize, members: &[&Fitted]) -> Result<f64> {
        let problem = self.problem;
        let mix = |(fold, mixer): (usize, &Mixer)| {
            let parts = Vec::from_iter(members.iter().map(|member| &member.predictions[fold]));
            mixer.mix(&parts, problem.folds[fold].held_out.len())
        };
        let predictions = self
            .mixers
            .iter()
            .enumerate()
            .map(mix)
            .collect::<Result<_>>()?;
        let mut scored = Scored::pooled(&problem.scored(predictions));
        let (losses, cutoff) = (
            self.losses(&scored),
            apply_cutoff(&mut scored, problem.metric),
        );
        let variants = Vec::from_iter(members.iter().map(|member| &member.variant));
        let loss = self.weights.mean(&losses);
        self.all.push(Candidate {
            source,
            size,
            variants: variants.iter().copied().cloned().collect(),
            learner: learner(&variants, self.class_weight, problem, size)?,
            cutoff,
            score: problem.merit(&scored)?,
            loss,
            // As shares of their mean, they fit single precision whatever the label's unit is.
            losses: losses
                .iter()
                .map(|of_row| (of_row / loss.max(f64::MIN_POSITIVE)) as f32)
                .collect(),
        });
        Ok(loss)
    }

    /// Tries every mean of these members that has not been tried with the same source and size.
    pub fn add_means(&mut self, source: Source, size: usize, members: &[&Fitted]) -> Result<()> {
        let mut subsets = Vec::from_iter(1..1u32 << members.len());
        subsets.sort_by_key(|bits| bits.count_ones());
        for bits in subsets {
            let taken = (0..members.len()).filter(|at| bits >> at & 1 == 1);
            let taken = Vec::from_iter(taken.map(|at| members[at]));
            let variants = || taken.iter().map(|fitted| &fitted.variant);
            let is_same = |known: &Candidate| {
                (known.source, known.size) == (source, size) && known.variants.iter().eq(variants())
            };
            if !self.all.iter().any(is_same) {
                self.add(source, size, &taken)?;
            }
        }
        Ok(())
    }

    /// Each row's squared error, or its absolute error for `mae`. A row weighs as the metric weighs its class.
    fn losses(&self, scored: &Scored) -> Vec<f64> {
        let problem = self.problem;
        match scored {
            Scored::Numbers(pairs, _) => {
                let errors = pairs
                    .iter()
                    .map(|(gold, predicted)| (predicted - gold).abs());
                errors
                    .map(|error| {
                        if problem.metric == Metric::Mae {
                            error
                        } else {
                            error * error
                        }
                    })
                    .collect()
            }
            Scored::Classes(of_classes) => {
                let weights = self.class_weight.by_class(problem.data, problem.train);
                let loss = |row: usize| match problem.metric {
                    Metric::LogLoss => of_classes.surprise(row),
                    _ => weights[of_classes.gold[row] as usize] * of_classes.squared_error(row),
                };
                (0..of_classes.gold.len()).map(loss).collect()
            }
        }
    }

    /// The place of the lowest loss among those that are allowed, and of equals the first.
    pub fn best(&self, is_allowed: impl Fn(&Candidate) -> bool) -> Option<usize> {
        let allowed = (0..self.len()).filter(|&at| is_allowed(&self.all[at]));
        allowed.min_by(|&a, &b| self.all[a].loss.total_cmp(&self.all[b].loss))
    }

    fn error_of_difference(&self, a: &Candidate, b: &Candidate) -> f64 {
        let pairs = a.losses.iter().zip(&b.losses);
        let differences = pairs.map(|(&x, &y)| f64::from(x) * a.loss - f64::from(y) * b.loss);
        weighted_standard_error(&Vec::from_iter(differences), &self.weights) * self.repeats.sqrt()
    }

    /// Whether one candidate costs at most so many standard errors beside a better one.
    pub fn is_within(&self, errors: f64, trial: usize, best: usize) -> bool {
        let (trial, best) = (&self.all[trial], &self.all[best]);
        trial.loss - best.loss <= errors * self.error_of_difference(trial, best)
    }

    pub fn is_clearly_worse(&self, size: usize) -> bool {
        let pair = self
            .best(|candidate| candidate.size == size)
            .zip(self.best(|_| true));
        pair.is_some_and(|(at, best)| !self.is_within(self.settings.stopping_errors, at, best))
    }

    /// Those of `members` that are still worth fitting on fewer features than `size`.
    ///
    /// kNN always is, since it gains most when noise leaves. So is the best of those that can rank the features.
    pub fn contenders(&self, size: usize, members: &[Member]) -> Vec<Member> {
        let Some(errors) = self.settings.trailing_errors else {
            return members.to_vec();
        };
        let best_with = |is_wanted: &dyn Fn(Member) -> bool| {
            self.best(|candidate| {
                candidate.size == size
                    && candidate
                        .variants
                        .iter()
                        .any(|variant| is_wanted(variant.member))
            })
        };
        let (best, best_ranking) = (best_with(&|_| true), best_with(&Member::has_importances));
        let contends = |&member: &Member| {
            let best_of_member = best_with(&|other| other == member);
            let is_close = best_of_member
                .zip(best)
                .is_some_and(|(best_of_member, best)| self.is_within(errors, best_of_member, best));
            is_close || best_of_member == best_ranking || member == Member::Knn
        };
        members.iter().copied().filter(contends).collect()
    }

    /// The score of the best candidate of a size on the way of the elimination.
    pub fn score_at(&self, size: usize) -> f64 {
        let best =
            self.best(|candidate| candidate.size == size && candidate.source != Source::Relief);
        best.map_or(f64::NAN, |best| self.all[best].score)
    }

    /// The best candidate of the smallest size that costs little. It has at most `top` features, if any has so few.
    pub fn choose(&self, top: usize) -> usize {
        let mut sizes = Vec::from_iter(self.all.iter().map(|candidate| candidate.size));
        sizes.sort_unstable();
        sizes.dedup();
        let top = top.max(sizes[0]);
        let best = self.best(|candidate| candidate.size <= top).unwrap_or(0);
        let of_each_size = sizes
            .into_iter()
            .filter_map(|size| self.best(|candidate| candidate.size == size));
        let cheap = of_each_size
            .into_iter()
            .find(|&at| self.is_within(self.settings.smaller_set_errors, at, best));
        let chosen = cheap.unwrap_or(best);
        if self.all[chosen].selects() {
            return chosen;
        }
        let selecting = self.best(Candidate::selects);
        selecting
            .filter(|&at| self.is_within(self.settings.any_selection_errors, at, best))
            .unwrap_or(chosen)
    }

    pub fn trials(&self, chosen: usize) -> Vec<LearnerTrial> {
        let best = &self.all[self.best(|_| true).unwrap_or(chosen)];
        let trial = |(at, candidate): (usize, &Candidate)| LearnerTrial {
            search: ["none", "screening", "rfe", "relieff", "constant"][candidate.source as usize],
            learner: candidate.learner.typed(),
            features: candidate.size,
            score: candidate.score,
            loss: candidate.loss,
            standard_error: self.error_of_difference(candidate, best),
            is_chosen: at == chosen,
        };
        self.all.iter().enumerate().map(trial).collect()
    }
}

/// For two classes and a metric that peaks away from one half, finds the cutoff and answers by it.
fn apply_cutoff(scored: &mut Scored, metric: Metric) -> Option<f64> {
    let Scored::Classes(of_classes) = scored else {
        return None;
    };
    let positive = of_classes.positive.filter(|_| of_classes.classes == 2)? as u32;

    let cutoff = match metric {
        Metric::F1 => cutoff_for_f(of_classes)?,
        Metric::Mcc => best_cutoff(of_classes, metric),
        _ => return None,
    };
    let class = |&score: &f64| {
        if score > cutoff {
            positive
        } else {
            1 - positive
        }
    };
    of_classes.predicted = of_classes.scores.iter().map(class).collect();
    Some(cutoff)
}
