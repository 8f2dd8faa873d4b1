//! The filter-wrapper hybrid behind `--search auto`: start wide, prune, and keep the smallest set that is not measurably
//! worse than the best.
//!
//! Forward searches stall on features that help only together. Here filters that see such features propose sets,
//! the learner picks one, and every later step judges a feature in the company of the others.

use rayon::prelude::*;

use super::{Choice, Journal, Move, Plan, Problem, Search, Trial, sequential};
use crate::error::Result;
use crate::learn::{Learner, LearnerSpec};
use crate::rank::{Method, rank, relief};
use crate::stats::{Metric, TALLY_WIDTH};
use crate::table::{Feature, Role};

/// The sizes of the starting sets that are taken from the top of each ranking.
const START_SIZES: [usize; 11] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, WIDEST_START];
const WIDEST_START: usize = 64;
/// The sizes of the sets on which settings are first compared.
const TUNING_SIZES: [usize; 2] = [4, 16];
/// The most turns of pruning, growing and choosing the settings.
const TURNS: usize = 2;
const BINS: usize = 10;
/// With fewer held-out rows than this, the best of hundreds of sets is best mostly by luck.
const ENOUGH_HELD_OUT: usize = 20_000;
const ADDED_FOLDS: usize = 5;

pub fn hybrid(
    given: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let widened = widened(given, &*learner.build())?;
    let problem = widened.as_ref().unwrap_or(given);
    let specs = if plan.tune {
        learner.variants(given.data)?
    } else {
        vec![learner.clone()]
    };
    let learners: Vec<Box<dyn Learner>> = specs.iter().map(LearnerSpec::build).collect();
    let contest = Screening {
        problem,
        specs: &specs,
        learners: &learners,
        journal,
    };
    let all_settings = || 0..learners.len();

    let rankings = rankings(problem, &plan.pool, journal)?;
    let starts = starting_sets(&plan.start, &rankings, &START_SIZES);
    let small_starts = starting_sets(&plan.start, &rankings, &TUNING_SIZES);
    let (tentative, _) = contest.best(all_settings(), &small_starts)?;
    let (_, start) = contest.best(tentative..tentative + 1, &starts)?;
    let (mut chosen, _) = contest.best(all_settings(), &starts[start..=start])?;

    let mut search = Search::start(problem, &*learners[chosen], starts[start].clone(), journal)?;
    let shortlist = starts
        .iter()
        .fold(Vec::new(), |all, start| union(&all, start));
    let plan = Plan {
        start: Vec::new(),
        pool: shortlist,
        ..plan.clone()
    };
    for _ in 0..TURNS {
        prune(&mut search, plan.top)?;
        let pruned = search.set().len();
        sequential::greedy(&mut search, &plan)?;
        let (better, _) = contest.best(all_settings(), &[search.set().to_vec()])?;
        if better == chosen && search.set().len() == pruned {
            break;
        }
        chosen = better;
        search.change_learner(&*learners[chosen])?;
    }
    let min_gain = match problem.judge {
        Some(_) => plan.min_gain,
        None => standard_error(problem, &*learners[chosen], search.set())?,
    };
    sequential::backward(&mut search, &Plan { min_gain, ..plan })?;
    Ok(Choice {
        features: search.set().to_vec(),
        learner: specs[chosen].clone(),
        cutoff: None,
        score: given.scorer(&*learners[chosen], search.set())?.score(search.set())?,
        remark: widened.is_some().then(|| {
            format!(
                "for steadier choices, each step's score pools the held-out split with {ADDED_FOLDS} folds of train"
            )
        }),
    })
}

/// Adds folds of the training rows to a single small held-out split, if the learner has a fast path to afford them.
fn widened<'a>(problem: &Problem<'a>, learner: &dyn Learner) -> Result<Option<Problem<'a>>> {
    let [only] = &problem.folds[..] else {
        return Ok(None);
    };
    let is_affordable = problem.is_counted()
        && only.held_out.len() < ENOUGH_HELD_OUT
        && learner
            .trials(problem.task(&only.train), &only.held_out, &[])?
            .is_some();
    if !is_affordable {
        return Ok(None);
    }
    let added = problem.added_folds(&only.train, ADDED_FOLDS);
    Ok((!added.is_empty()).then(|| Problem {
        folds: [problem.folds.clone(), added].concat(),
        ..*problem
    }))
}

/// The pool ranked by ReliefF and by JMI, on the training rows.
///
/// ReliefF sees interactions of any order but is noisy. JMI is steady but sees only pairs.
fn rankings(
    problem: &Problem,
    pool: &[Feature],
    journal: &dyn Journal,
) -> Result<[Vec<Feature>; 2]> {
    let mut rows: Vec<u32> = problem
        .folds
        .iter()
        .flat_map(|fold| fold.train.iter().copied())
        .collect();
    rows.sort_unstable();
    rows.dedup();
    let joint = rank(
        problem.data,
        &rows,
        pool,
        Method::Jmi,
        Some(BINS),
        WIDEST_START,
        problem.seed,
    )?;
    let rankings = [
        relief(problem.data, &rows, pool, problem.seed)?,
        joint.into_iter().map(|(feature, _)| feature).collect(),
    ];
    for (method, ranking) in ["relieff", "jmi"].into_iter().zip(&rankings) {
        let used = &ranking[..WIDEST_START.min(ranking.len())];
        journal.record_ranking(method, problem.names(used));
    }
    Ok(rankings)
}

/// For each size and ranking, the user's own features and that many from the top. Repeated sets are left out.
fn starting_sets(
    given: &[Feature],
    rankings: &[Vec<Feature>],
    sizes: &[usize],
) -> Vec<Vec<Feature>> {
    let mut sets: Vec<Vec<Feature>> = Vec::new();
    for &size in sizes {
        for set in rankings
            .iter()
            .map(|ranking| union(given, &ranking[..size.min(ranking.len())]))
        {
            if !sets.iter().any(|known| {
                known.len() == set.len() && set.iter().all(|feature| known.contains(feature))
            }) {
                sets.push(set);
            }
        }
    }
    sets
}

pub(super) fn union(first: &[Feature], second: &[Feature]) -> Vec<Feature> {
    first
        .iter()
        .chain(second.iter().filter(|feature| !first.contains(feature)))
        .copied()
        .collect()
}

/// Compares sets of features under the settings that the search may choose.
struct Screening<'a> {
    problem: &'a Problem<'a>,
    specs: &'a [LearnerSpec],
    /// One for each of `specs`.
    learners: &'a [Box<dyn Learner>],
    journal: &'a dyn Journal,
}

impl Screening<'_> {
    /// The positions of the learner and the set that score best together; of equals, the first.
    fn best(
        &self,
        learners: std::ops::Range<usize>,
        sets: &[Vec<Feature>],
    ) -> Result<(usize, usize)> {
        let with_each_set = |learner| (0..sets.len()).map(move |set| (learner, set));
        let pairs: Vec<(usize, usize)> = learners.flat_map(with_each_set).collect();
        if let [only] = pairs[..] {
            return Ok(only);
        }
        let score = |&(learner, set): &(usize, usize)| {
            let scorer = self.problem.scorer(&*self.learners[learner], &sets[set])?;
            scorer.score(&sets[set])
        };
        let scores: Vec<f64> = pairs.par_iter().map(score).collect::<Result<_>>()?;
        let last_first = (0..pairs.len()).rev();
        let best = last_first
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
            .unwrap_or(0);

        let trial = |(at, &(learner, set)): (usize, &(usize, usize))| Trial {
            settings: tuned_settings(&self.specs[learner]),
            features: self.problem.names(&sets[set]),
            score: scores[at],
            is_chosen: at == best,
        };
        self.journal
            .record_trials(pairs.iter().enumerate().map(trial).collect());
        Ok(pairs[best])
    }
}

fn tuned_settings(spec: &LearnerSpec) -> String {
    let tuned = spec.kind().tuned.iter();
    let settings: Vec<String> = tuned
        .map(|(flag, _)| format!("{flag} {}", spec.text(flag)))
        .collect();
    settings.join(", ")
}

/// Removes features for as long as that costs nothing, or there are more than `top`.
///
/// A round scores every removal and makes the best. The next best third are then tried again one by one,
/// so that a round can remove many features.
fn prune(search: &mut Search, top: usize) -> Result<()> {
    while search.set().len() > 1 {
        let (mut tried, before) = (
            search.try_until(&search.removals(), |_| false)?,
            search.score(),
        );
        tried.sort_by(|a, b| b.step.score.total_cmp(&a.step.score));
        let runners_up = tried
            .iter()
            .skip(1)
            .take(tried.len() / 3)
            .filter(|tried| tried.step.score >= before);
        let moves: Vec<Move> = runners_up.map(|tried| tried.change).collect();
        let mut next = tried
            .into_iter()
            .next()
            .filter(|best| best.step.score >= before || search.set().len() > top);
        if next.is_none() {
            return search.end_round();
        }
        let mut left = &moves[..];
        while let Some(removal) = next {
            search.accept(removal)?;
            let floor = search.score();
            let mut tried = search.try_until(left, |score| score >= floor)?;
            left = &left[tried.len()..];
            next = tried.pop().filter(|last| last.step.score >= floor);
        }
    }
    Ok(())
}

/// How far the set's score would vary by chance on other rows. A smaller loss is no reason to keep a feature.
///
/// A share of rows is treated as a proportion p of n rows, whose standard error is √(p(1 − p) / n).
/// Here n is the metric's own denominator, such as the gold positives for recall. A sum of weights is no such n, so a
/// weighted table goes by the spread of its folds.
fn standard_error(problem: &Problem, learner: &dyn Learner, set: &[Feature]) -> Result<f64> {
    let is_share = matches!(
        problem.metric,
        Metric::Accuracy | Metric::Precision | Metric::Recall | Metric::F1
    );
    if !is_share || problem.data.with_role(Role::Weight).is_some() {
        return Ok(problem.standard_error(&problem.scorer(learner, set)?.scored(set)?));
    }
    let (tally, positive) = (
        &problem.scorer(learner, set)?.tallies(set)?[0],
        problem.data.positive_class(),
    );
    let rows: f64 = match (
        problem.metric,
        positive.map(|class| &tally[TALLY_WIDTH * class..]),
    ) {
        (Metric::Recall, Some([_, gold, ..])) => *gold,
        (Metric::Precision, Some([_, _, predicted, ..])) => *predicted,
        (Metric::F1, Some([_, gold, predicted, ..])) => gold + predicted,
        _ => tally.chunks(TALLY_WIDTH).map(|class| class[1]).sum(),
    };
    let score = problem.metric.of(tally, positive);
    Ok((score * (1.0 - score) / rows.max(1.0)).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::select::{ModelSelectionSettings, Step, Strategy, select};
    use crate::table::partition::Fold;
    use crate::table::{Column, Dataset, Split};

    struct Unrecorded;

    impl Journal for Unrecorded {
        fn record(&self, _: &Step) {}

        fn end_round(&self) -> Result<()> {
            Ok(())
        }

        fn recall(&self, _: usize) -> Option<f64> {
            None
        }
    }

    const RELEVANT: [usize; 3] = [4, 11, 17];

    /// The class is the parity of three of twenty-four flags, wrong one time in twenty. No one or two of them tell anything.
    fn parity() -> Dataset {
        let mut random = Random::new(3, "parity", 0);
        let flags: Vec<Vec<usize>> = (0..24)
            .map(|_| (0..1200).map(|_| random.below(2)).collect())
            .collect();
        let sum = |row: usize| RELEVANT.iter().map(|&at| flags[at][row]).sum::<usize>();
        let labels =
            (0..1200).map(|row| ["0", "1"][(sum(row) + usize::from(random.below(20) == 0)) % 2]);
        let column = |at: usize| {
            Column::from_numbers(&format!("x{at}"), flags[at].iter().map(|&flag| flag as f64))
        };
        let features = (0..flags.len()).map(|at| (Role::Feature, column(at)));
        let columns = features.chain([(Role::Label, Column::from_levels("class", labels))]);
        Dataset::new(columns.collect(), [800, 400, 0], Some("1".into()))
    }

    fn search(data: &Dataset, strategy: Strategy, learner: &str, top: usize) -> Choice {
        let fold = Fold {
            train: data.labelled_rows(Split::Train),
            held_out: data.labelled_rows(Split::Dev),
        };
        let problem = Problem {
            data,
            train: &data.labelled_rows(Split::Train),
            kept: &[],
            folds: vec![fold],
            metric: Metric::Accuracy,
            seed: 1,
            judge: None,
        };
        let plan = Plan {
            start: Vec::new(),
            pool: data.features(),
            top,
            min_gain: 0.005,
            tune: true,
            model_selection: ModelSelectionSettings::current(),
            fdr: 0.1,
            selector: None,
        };
        select(
            strategy,
            &problem,
            &LearnerSpec::defaults(learner).unwrap(),
            &plan,
            &Unrecorded,
        )
        .unwrap()
    }

    #[test]
    fn features_that_help_only_together_are_found_where_greedy_search_stalls() {
        let data = parity();
        for learner in ["tree", "knn", "lem2"] {
            let mut choice = search(&data, Strategy::Auto, learner, usize::MAX);
            choice.features.sort_unstable();
            assert_eq!(choice.features, RELEVANT.map(Feature::whole), "{learner}");
            assert!(
                choice.score > 0.9
                    && search(&data, Strategy::Greedy, learner, usize::MAX).score < 0.7
            );
        }
    }

    #[test]
    fn the_result_keeps_within_top() {
        assert!(search(&parity(), Strategy::Auto, "tree", 2).features.len() <= 2);
    }
}
