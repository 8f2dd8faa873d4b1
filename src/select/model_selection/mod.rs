//! Model selection, behind `--learner auto`: the learner, its settings and the features, all chosen in the same folds.
//!
//! Four learners are fitted on ever fewer features, which each fold finds for itself. Every mean of their answers is a
//! candidate. Candidates are compared by a smooth loss, row by row, since a count of errors on a few hundred rows would
//! choose among so many mostly by luck. A learner that trails sits out the smaller sizes, and is tried again on the chosen one.

mod candidates;
mod folds;
mod members;
mod screening;
mod settings;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use self::settings::ModelSelectionSettings;

use self::candidates::{Candidate, Candidates, Source};
use self::members::{Fitted, Importances, Variant};
use super::elimination::{in_order_of, most_important};
use super::hybrid::union;
use super::journal::Trail;
use super::scorer::in_column_order;
use super::{Choice, FOUND_NOTHING, Journal, Plan, Problem};
use crate::error::Result;
use crate::learn::blend::{Member, joint_importances};
use crate::rank::relief;
use crate::table::Feature;
use crate::table::partition::Fold;

/// Features of one source and size, and the members that were fitted on them.
struct Stage {
    source: Source,
    /// For each fold.
    sets: Vec<Vec<Feature>>,
    /// In the order of [`Member::ALL`].
    fitted: Vec<Fitted>,
    /// The members that go on to the next size. Their importances choose its features.
    contenders: Vec<Member>,
}

impl Stage {
    fn size(&self) -> usize {
        self.sets[0].len()
    }

    fn rankers(&self) -> impl Iterator<Item = &Fitted> {
        self.fitted.iter().filter(|fitted| {
            let member = fitted.variant.member;
            member.has_importances() && self.contenders.contains(&member)
        })
    }
}

/// The folds, and all that has been tried in them.
struct ModelSelection<'a> {
    problem: &'a Problem<'a>,
    settings: &'a ModelSelectionSettings,
    journal: &'a dyn Journal,
    /// The first has the best variant of every member. Those of the elimination follow it, by falling size.
    stages: Vec<Stage>,
    candidates: Candidates<'a>,
}

impl<'a> ModelSelection<'a> {
    /// Chooses each member's settings on the widest sets.
    fn start(
        problem: &'a Problem<'a>,
        settings: &'a ModelSelectionSettings,
        source: Source,
        sets: Vec<Vec<Feature>>,
        journal: &'a dyn Journal,
    ) -> Result<Self> {
        let mut selection = Self {
            problem,
            settings,
            journal,
            stages: Vec::new(),
            candidates: Candidates::new(problem, settings),
        };
        // A penalty that is tuned after screening, on the rows that screened, would be far too small.
        let shares_penalty = settings.shares_first_penalty || source == Source::Screening;
        let mut best = Vec::new();
        for member in Member::ALL {
            let mut tried: Vec<(f64, Fitted)> = Vec::new();
            for mut variant in Variant::all_of(member, problem, settings).0 {
                if shares_penalty {
                    variant = variant.for_sets(problem, &sets)?;
                }
                let fitted = selection.fit(variant, &sets)?;
                let loss = selection
                    .candidates
                    .add(source, sets[0].len(), &[&fitted])?;
                tried.push((loss, fitted));
            }
            let winner = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            best.extend(winner.map(|(_, fitted)| fitted));
        }
        selection.add_stage(source, sets, best)?;
        Ok(selection)
    }

    fn fit(&self, variant: Variant, sets: &[Vec<Feature>]) -> Result<Fitted> {
        self.journal.progress("trials", self.candidates.len(), None);
        variant.fit_in_folds(self.problem, sets)
    }

    fn best_variant(&self, member: Member) -> Variant {
        self.stages[0].fitted[member as usize].variant.untuned()
    }

    fn fit_all(&self, variants: Vec<Variant>, sets: &[Vec<Feature>]) -> Result<Vec<Fitted>> {
        let fit = |variant: Variant| self.fit(variant.for_sets(self.problem, sets)?, sets);
        variants.into_par_iter().map(fit).collect()
    }

    fn fit_members(&self, members: &[Member], sets: &[Vec<Feature>]) -> Result<Vec<Fitted>> {
        self.fit_all(
            members
                .iter()
                .map(|&member| self.best_variant(member))
                .collect(),
            sets,
        )
    }

    /// Tries every mean of the fitted members.
    fn add_stage(
        &mut self,
        source: Source,
        sets: Vec<Vec<Feature>>,
        fitted: Vec<Fitted>,
    ) -> Result<()> {
        let size = sets[0].len();
        self.candidates
            .add_means(source, size, &Vec::from_iter(&fitted))?;
        let members = Vec::from_iter(fitted.iter().map(|fitted| fitted.variant.member));
        self.stages.push(Stage {
            source,
            sets,
            fitted,
            contenders: self.candidates.contenders(size, &members),
        });
        Ok(())
    }

    /// Drops the features that the members lean on least, for as long as that may help.
    fn eliminate(&mut self, top: usize) -> Result<()> {
        let (problem, settings) = (self.problem, self.settings);
        let (mut size, mut worse_in_a_row) = (self.stages[0].size(), 0);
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
            let last = &self.stages[self.stages.len() - 1];
            let narrow = |(fold, set): (usize, &Vec<Feature>)| {
                let importances = last
                    .rankers()
                    .filter_map(|fitted| fitted.importances[fold].clone());
                narrowed(problem, set, importances, size)
            };
            let sets = Vec::from_iter(last.sets.iter().enumerate().map(narrow));
            let fitted = self.fit_members(&last.contenders, &sets)?;
            self.add_stage(Source::Elimination, sets, fitted)?;
            worse_in_a_row = if self.candidates.is_clearly_worse(size) {
                worse_in_a_row + 1
            } else {
                0
            };
        }
        Ok(())
    }

    fn try_relief(&mut self) -> Result<()> {
        let (problem, settings, first) = (self.problem, self.settings, &self.stages[0]);
        let sizes = settings
            .relief_sizes
            .iter()
            .copied()
            .filter(|&size| problem.kept.len() < size && size <= first.size() / 2);
        let sizes = Vec::from_iter(sizes);
        let mut members = settings.relief_members.clone();
        members.retain(|member| first.contenders.contains(member));
        if sizes.is_empty() {
            return Ok(());
        }
        let rankings = problem.folds.iter().zip(&first.sets);
        let rankings = rankings.map(|(fold, set)| relief_ranking(problem, &fold.train, set));
        let rankings: Vec<Vec<Feature>> = rankings.collect::<Result<_>>()?;
        for size in sizes {
            let sets = Vec::from_iter(rankings.iter().map(|ranking| ranking[..size].to_vec()));
            let fitted = self.fit_members(&members, &sets)?;
            self.add_stage(Source::Relief, sets, fitted)?;
        }
        Ok(())
    }

    /// Chooses the features, tries on them the members that sat out and the variants that waited, and chooses again.
    fn choose(&mut self, top: usize) -> Result<usize> {
        let chosen = self.candidates.choose(top);
        let &Candidate { source, size, .. } = self.candidates.get(chosen);
        let is_chosen = |stage: &&Stage| (stage.source, stage.size()) == (source, size);
        let Some(stage) = self.stages.iter().find(is_chosen) else {
            return Ok(chosen);
        };
        let members = match source {
            Source::Relief => &self.settings.relief_members[..],
            _ => &Member::ALL,
        };
        let sat_out = |member: &Member| {
            stage
                .fitted
                .iter()
                .all(|fitted| fitted.variant.member != *member)
        };
        let absent = Vec::from_iter(members.iter().copied().filter(sat_out));
        let readmitted = self.fit_members(&absent, &stage.sets)?;
        let waiting = members
            .iter()
            .flat_map(|&member| Variant::all_of(member, self.problem, self.settings).1);
        let deferred = self.fit_all(waiting.collect(), &stage.sets)?;

        let mut all = Vec::from_iter(stage.fitted.iter().chain(&readmitted));
        all.sort_by_key(|fitted| fitted.variant.member);
        self.candidates.add_means(source, size, &all)?;
        for late in &deferred {
            let replaced =
                all.iter().map(
                    |&fitted| match fitted.variant.member == late.variant.member {
                        true => late,
                        false => fitted,
                    },
                );
            self.candidates
                .add_means(source, size, &Vec::from_iter(replaced))?;
        }
        Ok(self.candidates.choose(top))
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
            self.best_variant(Member::Linear),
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
    fn find_features(&self, chosen: &Candidate, offered: &[Feature]) -> Result<Vec<Feature>> {
        let (problem, score_at) = (self.problem, |size| self.candidates.score_at(size));
        let mut set = screened(problem, self.settings, problem.train, offered)?;
        let mut trail = Trail::start(problem, self.journal, &set, score_at(set.len()));
        match chosen.source {
            Source::Relief => {
                set = relief_ranking(problem, problem.train, &set)?[..chosen.size].to_vec()
            }
            Source::Constant => set.clear(),
            Source::All | Source::Screening => (),
            Source::Elimination => {
                let steps = self.stages.iter().zip(&self.stages[1..]);
                for (stage, next) in steps.take_while(|(stage, _)| stage.size() > chosen.size) {
                    let (task, features) = (problem.task(problem.train), in_column_order(&set));
                    let rankers = Vec::from_iter(stage.rankers()).into_par_iter();
                    let importances = rankers
                        .map(|fitted| Ok(fitted.variant.fit(task, &features)?.importances()));
                    let importances: Vec<_> = importances.collect::<Result<_>>()?;
                    set = narrowed(
                        problem,
                        &set,
                        importances.into_iter().flatten(),
                        next.size(),
                    );
                    trail.move_to(&set, score_at(next.size()), true);
                }
            }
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

fn screened(
    problem: &Problem,
    settings: &ModelSelectionSettings,
    rows: &[u32],
    offered: &[Feature],
) -> Result<Vec<Feature>> {
    match settings.screening {
        Some(screening) => screening.apply(problem, rows, offered),
        None => Ok(offered.to_vec()),
    }
}

fn narrowed(
    problem: &Problem,
    set: &[Feature],
    of_models: impl Iterator<Item = Importances>,
    size: usize,
) -> Vec<Feature> {
    let named = joint_importances(of_models);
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
    let screen = |fold: &Fold| screened(&problem, settings, &fold.train, &offered);
    let sets: Vec<Vec<Feature>> = problem.folds.iter().map(screen).collect::<Result<_>>()?;
    let source = match sets[0].len() < offered.len() {
        true => Source::Screening,
        false => Source::All,
    };
    let mut selection = ModelSelection::start(&problem, settings, source, sets, journal)?;
    selection.eliminate(plan.top)?;
    selection.try_relief()?;
    let chosen = selection.choose(plan.top)?;
    let (chosen, remark) = selection.against_constant(chosen)?;
    let features = selection.find_features(selection.candidates.get(chosen), &offered)?;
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
    let sets = vec![features.to_vec(); problem.folds.len()];
    let mut selection = ModelSelection::start(&problem, settings, Source::All, sets, journal)?;
    let chosen = selection.choose(usize::MAX)?;
    selection.choice(chosen, features.to_vec())
}
