//! What a Dušek study has stored, arranged as the paper arranges it.

use super::spec::StudySearch;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::ops::compare::bootstrap::Bootstrap;
use crate::ops::flags::name_of;
use crate::ops::tables::fit::spec::Fit;
use crate::ops::tables::select::spec::On;
use crate::select::Strategy;
use crate::store::tables::{DifferenceRow, IntervalRow, ModelRow, RankingRow};
use crate::store::{RunRecord, Status};
use crate::table::Split;

/// A search that ends so far below the F of all features has stalled.
pub const STALLED_BELOW: f64 = 0.03;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Knn,
    Tree,
    OneHotTree,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Knn, Self::Tree, Self::OneHotTree];

    pub fn name(self) -> &'static str {
        ["kNN", "tree", "one-hot tree"][self as usize]
    }

    pub fn setting(self) -> &'static str {
        if self == Self::Knn { "k" } else { "cp" }
    }

    pub fn methods(self) -> &'static [&'static str] {
        &["cor", "mi", "mrmr", "greedy"][usize::from(self != Self::Knn)..]
    }

    fn of(learner: &LearnerSpec, one_hot: bool) -> Self {
        match (learner.name(), one_hot) {
            ("knn", _) => Self::Knn,
            (_, false) => Self::Tree,
            (_, true) => Self::OneHotTree,
        }
    }
}

pub struct Finding {
    pub trial: StudySearch,
    pub family: Family,
    pub method: String,
    /// The value of k or cp.
    pub setting: String,
    pub features: Vec<String>,
    pub size: usize,
}

#[derive(Clone)]
pub struct Span {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub unit: String,
}

pub struct Findings {
    pub protocols: Vec<On>,
    pub searches: Vec<Finding>,
    /// The test F on all features, by family and setting.
    baselines: Vec<(Family, String, f64)>,
    /// By the run resampled, and whether it was drawn as in the paper.
    intervals: Vec<(i64, bool, Span)>,
    /// By two runs: the second less the first, and its p-value.
    differences: Vec<([i64; 2], Span, f64)>,
}

impl Findings {
    pub fn of(lab: &Lab, study: &RunRecord, protocols: &[On]) -> Result<Self> {
        let children = lab.store.children(study.id)?;
        let (mut searches, mut baselines, mut intervals, mut differences) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for trial in StudySearch::all(lab, &children)? {
            let spec = &trial.spec;
            let family = Family::of(&spec.training.learner, spec.training.one_hot);
            let method = if spec.search == Strategy::Greedy {
                "greedy".into()
            } else {
                name_of(&spec.by)
            };
            let size = lab
                .store
                .row::<ModelRow>(trial.run.id)?
                .map_or(0, |model| model.n_features);
            let features = if trial.run.withheld {
                Vec::new()
            } else {
                lab.features_of(&trial.run)?
            };
            let setting = spec.training.learner.text(family.setting());
            searches.push(Finding {
                trial,
                family,
                method,
                setting,
                features,
                size,
            });
        }
        for child in children.iter().filter(|child| child.status == Status::Done) {
            let spec = Spec::of(child)?;
            if let Some(fit) = spec.get::<Fit>() {
                let family = Family::of(&fit.training.learner, fit.training.one_hot);
                let score = lab
                    .store
                    .metric(child.id, Split::Test, "f1")?
                    .unwrap_or(f64::NAN);
                baselines.push((family, fit.training.learner.text(family.setting()), score));
            }
            let (inputs, rows) = (
                lab.store.inputs(child.id)?,
                lab.store.rows::<IntervalRow>(child.id)?,
            );
            for (of, row) in inputs.iter().zip(&rows) {
                let IntervalRow {
                    estimate,
                    low,
                    high,
                    unit,
                    ..
                } = row.clone();
                let is_as_in_paper = spec.is::<Bootstrap>();
                intervals.push((
                    of.id,
                    is_as_in_paper,
                    Span {
                        estimate,
                        low,
                        high,
                        unit,
                    },
                ));
            }
            let paired = lab.store.row::<DifferenceRow>(child.id)?;
            if let (Some(pair), [first, second], Some(interval)) =
                (paired, &inputs[..], rows.first())
            {
                let (estimate, unit) = (pair.difference, interval.unit.clone());
                differences.push((
                    [first.id, second.id],
                    Span {
                        estimate,
                        low: pair.low,
                        high: pair.high,
                        unit,
                    },
                    pair.p,
                ));
            }
        }
        Ok(Self {
            protocols: protocols.to_vec(),
            searches,
            baselines,
            intervals,
            differences,
        })
    }

    /// One method's searches, in the order of their settings.
    pub fn series(&self, on: On, family: Family, method: &str) -> Vec<&Finding> {
        self.searches
            .iter()
            .filter(|s| s.trial.spec.on == on && s.family == family && s.method == method)
            .collect()
    }

    pub fn best_of(&self, on: On, family: Family, method: &str) -> Option<&Finding> {
        self.best_where(on, |search| {
            search.family == family && search.method == method
        })
    }

    pub fn best_where(&self, on: On, wanted: impl Fn(&Finding) -> bool) -> Option<&Finding> {
        let among = self
            .searches
            .iter()
            .filter(|search| search.trial.spec.on == on && wanted(search));
        let best = StudySearch::best(among.map(|search| &search.trial))?;
        self.searches
            .iter()
            .find(|search| search.trial.run.id == best.run.id)
    }

    /// Of `knn` or `tree`, in either encoding.
    pub fn best(&self, on: On, learner: &str) -> Option<&Finding> {
        self.best_where(on, |search| search.trial.learner() == learner)
    }

    pub fn baseline(&self, family: Family, setting: &str) -> Option<f64> {
        self.baselines
            .iter()
            .find(|(known, value, _)| *known == family && value == setting)
            .map(|found| found.2)
    }

    pub fn interval(&self, search: &Finding, as_in_paper: bool) -> Option<&Span> {
        self.intervals
            .iter()
            .find(|(run, paper, _)| *run == search.trial.run.id && *paper == as_in_paper)
            .map(|found| &found.2)
    }

    pub fn difference(&self, on: On) -> Option<(&Span, f64)> {
        let knn = self.best(on, "knn")?.trial.run.id;
        self.differences
            .iter()
            .find(|found| found.0[0] == knn)
            .map(|(_, span, p)| (span, *p))
    }

    /// A learner's best search less its best fit on all features: that fit's run, the difference and its p-value.
    pub fn gain(&self, on: On, learner: &str) -> Option<(i64, &Span, f64)> {
        let (best, knn) = (self.best(on, learner)?, self.best(on, "knn")?);
        let is_gain =
            |[first, second]: [i64; 2]| second == best.trial.run.id && first != knn.trial.run.id;
        let (runs, span, p) = self.differences.iter().find(|found| is_gain(found.0))?;
        Some((runs[0], span, *p))
    }

    /// Whether it stopped where no single feature helps, well short of what all features score with its setting.
    pub fn has_stalled(&self, search: &Finding) -> bool {
        let family = if search.family == Family::Knn {
            Family::Knn
        } else {
            Family::Tree
        };
        let all = self.baseline(family, &search.setting);
        all.is_some_and(|all| search.trial.test_f < all - STALLED_BELOW)
    }

    /// The ranking of one-hot features by one method.
    pub fn ranking(&self, lab: &Lab, method: &str) -> Result<Vec<RankingRow>> {
        let Some(search) = self
            .searches
            .iter()
            .find(|s| s.family == Family::Knn && s.method == method)
        else {
            return Ok(Vec::new());
        };
        lab.store.rows(search.trial.run.id)
    }
}

pub fn protocol_name(on: On) -> String {
    format!(
        "selected on {}{}",
        on.name(),
        if on == On::Test { " (paper)" } else { "" }
    )
}
