//! Model selection, behind `--learner auto`: the learner, its settings and the features, all chosen in the same folds.
//!
//! Four learners are fitted on ever fewer features, which each fold finds for itself. Every mean of their answers is a
//! candidate. Candidates are compared by a smooth loss, row by row, since a count of errors on a few hundred rows would
//! choose among so many mostly by luck.

mod candidates;
mod folds;
mod members;
mod settings;

use rayon::prelude::*;

pub use self::settings::ModelSelectionSettings;

use self::candidates::{Candidate, Candidates, Source};
use self::members::{Fitted, Setup, Variant};
use super::elimination::{in_order_of, most_important};
use super::hybrid::union;
use super::journal::Trail;
use super::scorer::in_column_order;
use super::{Choice, FOUND_NOTHING, Journal, Plan, Problem};
use crate::error::Result;
use crate::learn::blend::{Member, joint_importances};
use crate::rank::relief;
use crate::table::Feature;

/// The folds, and all that has been tried in them.
struct ModelSelection<'a> {
    problem: &'a Problem<'a>,
    settings: &'a ModelSelectionSettings,
    journal: &'a dyn Journal,
    /// The best settings of each member, once they are known.
    setup: Setup,
    candidates: Candidates<'a>,
}

impl<'a> ModelSelection<'a> {
    /// Chooses each member's settings on all the features. Also gives each member's models with those.
    fn start(
        problem: &'a Problem<'a>,
        settings: &'a ModelSelectionSettings,
        offered: &[Feature],
        journal: &'a dyn Journal,
    ) -> Result<(Self, Vec<Fitted>)> {
        let mut selection = Self {
            problem,
            settings,
            journal,
            setup: Setup::default(),
            candidates: Candidates::new(problem, settings),
        };
        let (sets, mut best) = (vec![offered.to_vec(); problem.folds.len()], Vec::new());
        for member in Member::ALL {
            let mut tried: Vec<(f64, Fitted)> = Vec::new();
            for variant in Variant::all_of(member, problem, settings) {
                let fitted = selection.fit(variant, &sets)?;
                tried.push((
                    selection
                        .candidates
                        .add(Source::All, offered.len(), &[&fitted])?,
                    fitted,
                ));
            }
            let winner = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            best.extend(winner.map(|(_, fitted)| fitted));
        }
        selection.setup = Setup::of_fitted(&best);
        selection
            .candidates
            .add_means(Source::All, offered.len(), &best, 2)?;
        Ok((selection, best))
    }

    fn fit(&self, variant: Variant, sets: &[Vec<Feature>]) -> Result<Fitted> {
        self.journal.progress("trials", self.candidates.len(), None);
        variant.fit_in_folds(self.problem, sets)
    }

    /// Fits some members on each fold's own set, and tries every mean of them.
    fn try_sets(
        &mut self,
        source: Source,
        members: &[Member],
        sets: &[Vec<Feature>],
    ) -> Result<Vec<Fitted>> {
        let fit =
            |&member: &Member| self.fit(self.setup.of(member).for_sets(self.problem, sets)?, sets);
        let fitted: Vec<Fitted> = members.par_iter().map(fit).collect::<Result<_>>()?;
        self.candidates
            .add_means(source, sets[0].len(), &fitted, 1)?;
        Ok(fitted)
    }

    /// Drops the features that the members lean on least, for as long as that may help. Gives each size that it tried,
    /// with the variants that were fitted at that size.
    fn eliminate(
        &mut self,
        offered: &[Feature],
        mut fitted: Vec<Fitted>,
        top: usize,
    ) -> Result<Vec<(usize, Setup)>> {
        let (problem, settings) = (self.problem, self.settings);
        let (mut sets, mut sizes) = (vec![offered.to_vec(); problem.folds.len()], Vec::new());
        let (mut size, mut worse_in_a_row) = (offered.len(), 0);
        while size > problem.kept.len().max(1) && (worse_in_a_row < settings.patience || size > top)
        {
            let share = if size > settings.wide_features {
                settings.wide_kept_share
            } else {
                settings.kept_share
            };
            let smaller = (size as f64 * share) as usize;
            size = if smaller < top && top < size {
                top
            } else {
                smaller
            }
            .max(problem.kept.len())
            .max(1);
            for (fold, set) in sets.iter_mut().enumerate() {
                let named =
                    joint_importances(fitted.iter().map(|member| member.models[fold].as_ref()));
                *set = narrowed(problem, set, named, size);
            }
            fitted = self.try_sets(Source::Elimination, &Member::ALL, &sets)?;
            worse_in_a_row = if self.candidates.is_clearly_worse(size) {
                worse_in_a_row + 1
            } else {
                0
            };
            sizes.push((size, Setup::of_fitted(&fitted)));
        }
        Ok(sizes)
    }

    fn try_relief(&mut self, offered: &[Feature]) -> Result<()> {
        let (problem, settings) = (self.problem, self.settings);
        let sizes = settings
            .relief_sizes
            .iter()
            .copied()
            .filter(|&size| problem.kept.len() < size && size <= offered.len() / 2);
        let sizes = Vec::from_iter(sizes);
        if sizes.is_empty() {
            return Ok(());
        }
        let rankings = problem
            .folds
            .iter()
            .map(|fold| relief_ranking(problem, &fold.train, offered));
        let rankings: Vec<Vec<Feature>> = rankings.collect::<Result<_>>()?;
        for size in sizes {
            let sets = Vec::from_iter(rankings.iter().map(|ranking| ranking[..size].to_vec()));
            self.try_sets(Source::Relief, &settings.relief_members, &sets)?;
        }
        Ok(())
    }

    /// The `chosen` candidate, or the constant model if no candidate is measurably better. Also gives a remark on that.
    fn against_constant(&mut self, chosen: usize) -> Result<(usize, Option<String>)> {
        let Some((needed, certain)) = self
            .settings
            .signal_errors
            .filter(|_| self.problem.kept.is_empty())
        else {
            return Ok((chosen, None));
        };
        let (best, constant) = (
            self.candidates.best(|_| true).unwrap_or(chosen),
            self.candidates.len(),
        );
        let fitted = self.fit(
            self.setup.of(Member::Linear),
            &vec![Vec::new(); self.problem.folds.len()],
        )?;
        self.candidates.add(Source::Constant, 0, &[&fitted])?;
        Ok(if self.candidates.is_within(needed, constant, best) {
            (
                constant,
                Some(format!(
                    "{FOUND_NOTHING}: no set of features predicts measurably better than the constant model"
                )),
            )
        } else if self.candidates.is_within(certain, constant, best) {
            (chosen, Some("the best of many trials gains little on the constant model, so these features may be chance".to_string()))
        } else {
            (chosen, None)
        })
    }

    /// Does on all training rows what each fold did to find its features for the chosen candidate.
    fn find_features(
        &self,
        chosen: &Candidate,
        offered: &[Feature],
        sizes: &[(usize, Setup)],
    ) -> Result<Vec<Feature>> {
        let (problem, score_at) = (self.problem, |size| self.candidates.score_at(size));
        let mut trail = Trail::start(problem, self.journal, offered, score_at(offered.len()));
        let mut set = match chosen.source {
            Source::Relief => {
                relief_ranking(problem, problem.train, offered)?[..chosen.size].to_vec()
            }
            Source::Constant => Vec::new(),
            Source::All | Source::Elimination => offered.to_vec(),
        };
        let on_the_way = |(size, _): &&(usize, Setup)| {
            chosen.source == Source::Elimination && *size >= chosen.size
        };
        let mut setup = &self.setup;
        for &(size, ref next) in sizes.iter().filter(on_the_way) {
            let fit = |variant: &Variant| {
                variant.fit(problem.task(problem.train), &in_column_order(&set))
            };
            let models: Vec<_> = setup.0.par_iter().map(fit).collect::<Result<_>>()?;
            set = narrowed(
                problem,
                &set,
                joint_importances(models.iter().map(AsRef::as_ref)),
                size,
            );
            trail.move_to(&set, score_at(size), true);
            setup = next;
        }
        trail.move_to(&set, chosen.score, true);
        Ok(set)
    }

    fn choice(&self, chosen: usize, features: Vec<Feature>) -> Result<Choice> {
        self.journal
            .record_learner_trials(self.candidates.trials(chosen));
        let chosen = self.candidates.get(chosen);
        Ok(Choice {
            cutoff: chosen.cutoff,
            ..Choice::new(features, &chosen.learner, chosen.score)
        })
    }
}

fn narrowed(
    problem: &Problem,
    set: &[Feature],
    named: Option<Vec<(String, f64)>>,
    size: usize,
) -> Vec<Feature> {
    most_important(
        problem,
        set,
        &in_order_of(problem, set, named.unwrap_or_default()),
        size,
    )
}

/// The kept features come first.
fn relief_ranking(problem: &Problem, rows: &[u32], offered: &[Feature]) -> Result<Vec<Feature>> {
    Ok(union(
        problem.kept,
        &relief(problem.data, rows, offered, problem.seed)?,
    ))
}

/// Chooses the learner, its settings and the features.
pub(super) fn select_learner_and_features(
    given: &Problem,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let (settings, offered) = (&plan.model_selection, plan.offered());
    let train = folds::affordable(given, settings, given.train);
    let problem = folds::steady(given, settings, &train);
    let (mut selection, fitted) = ModelSelection::start(&problem, settings, &offered, journal)?;
    let sizes = selection.eliminate(&offered, fitted, plan.top)?;
    selection.try_relief(&offered)?;
    let chosen = selection.candidates.choose(plan.top);
    let (chosen, remark) = selection.against_constant(chosen)?;
    let features = selection.find_features(selection.candidates.get(chosen), &offered, &sizes)?;
    Ok(Choice {
        remark,
        ..selection.choice(chosen, features)?
    })
}

/// Chooses the learner and its settings for the given features.
pub fn select_learner(
    given: &Problem,
    settings: &ModelSelectionSettings,
    features: &[Feature],
    journal: &dyn Journal,
) -> Result<Choice> {
    let train = folds::affordable(given, settings, given.train);
    let problem = folds::steady(given, settings, &train);
    let (selection, _) = ModelSelection::start(&problem, settings, features, journal)?;
    selection.choice(selection.candidates.choose(usize::MAX), features.to_vec())
}
