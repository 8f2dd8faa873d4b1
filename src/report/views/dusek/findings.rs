//! What a Dušek study has stored, arranged as the paper arranges it.

use crate::error::Result;
use crate::experiment::dusek::Trial;
use crate::experiment::select::On;
use crate::experiment::{Lab, Spec};
use crate::learn::LearnerSpec;
use crate::select::Strategy;
use crate::store::tables::{DIFFERENCES, INTERVALS, MODELS, RANKINGS};
use crate::store::{RunRecord, Status};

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

pub struct Search {
    pub trial: Trial,
    pub family: Family,
    pub method: String,
    /// The value of k or cp.
    pub setting: String,
    pub features: Vec<String>,
    pub size: i64,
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
    pub searches: Vec<Search>,
    /// The test F on all features, by family and setting.
    baselines: Vec<(Family, String, f64)>,
    /// By the run resampled, and whether it was drawn as in the paper.
    intervals: Vec<(i64, bool, Span)>,
    /// The best tree less the best kNN, and its p-value, by the kNN's run.
    differences: Vec<(i64, Span, f64)>,
}

impl Findings {
    pub fn of(lab: &Lab, study: &RunRecord, protocols: &[On]) -> Result<Self> {
        let children = lab.store.children(study.id)?;
        let (mut searches, mut baselines, mut intervals, mut differences) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for trial in Trial::all(lab, &children)? {
            let spec = &trial.spec;
            let family = Family::of(&spec.training.learner, spec.training.one_hot);
            let method = if spec.search == Strategy::Greedy {
                "greedy".into()
            } else {
                format!("{:?}", spec.by).to_lowercase()
            };
            let size = lab
                .store
                .rows(trial.run.id, MODELS)?
                .first()
                .map_or(0, |model| model.integer("n_features"));
            let features = if trial.run.withheld {
                Vec::new()
            } else {
                lab.features_of(&trial.run)?
            };
            let setting = spec.training.learner.text(family.setting());
            searches.push(Search {
                trial,
                family,
                method,
                setting,
                features,
                size,
            });
        }
        for child in children
            .iter()
            .filter(|child| child.status == Status::Done && child.kind != "select")
        {
            if let Spec::Fit(fit) = Spec::of(child)? {
                let family = Family::of(&fit.training.learner, fit.training.one_hot);
                let score = lab
                    .store
                    .metric(child.id, "test", "f1")?
                    .unwrap_or(f64::NAN);
                baselines.push((family, fit.training.learner.text(family.setting()), score));
            }
            let (inputs, rows) = (
                lab.store.inputs(child.id)?,
                lab.store.rows(child.id, INTERVALS)?,
            );
            let unit = rows.texts("unit").pop().unwrap_or_default();
            let span = |row: crate::store::Record, estimate| Span {
                estimate: row.number(estimate),
                low: row.number("low"),
                high: row.number("high"),
                unit: unit.clone(),
            };
            let spans = inputs
                .iter()
                .zip(rows.records())
                .map(|(of, row)| (of.id, child.kind == "bootstrap", span(row, "estimate")));
            intervals.extend(spans);
            let paired = lab.store.rows(child.id, DIFFERENCES)?;
            differences.extend(
                paired
                    .first()
                    .map(|row| (inputs[0].id, span(row, "difference"), row.number("p"))),
            );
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
    pub fn series(&self, on: On, family: Family, method: &str) -> Vec<&Search> {
        self.searches
            .iter()
            .filter(|s| s.trial.spec.on == on && s.family == family && s.method == method)
            .collect()
    }

    pub fn best_of(&self, on: On, family: Family, method: &str) -> Option<&Search> {
        self.best_where(on, |search| {
            search.family == family && search.method == method
        })
    }

    pub fn best_where(&self, on: On, wanted: impl Fn(&Search) -> bool) -> Option<&Search> {
        let among = self
            .searches
            .iter()
            .filter(|search| search.trial.spec.on == on && wanted(search));
        let best = Trial::best(among.map(|search| &search.trial))?;
        self.searches
            .iter()
            .find(|search| search.trial.run.id == best.run.id)
    }

    /// Of `knn` or `tree`, in either encoding.
    pub fn best(&self, on: On, learner: &str) -> Option<&Search> {
        self.best_where(on, |search| search.trial.learner() == learner)
    }

    pub fn baseline(&self, family: Family, setting: &str) -> Option<f64> {
        self.baselines
            .iter()
            .find(|(own, value, _)| *own == family && value == setting)
            .map(|found| found.2)
    }

    pub fn interval(&self, search: &Search, as_in_paper: bool) -> Option<&Span> {
        self.intervals
            .iter()
            .find(|(run, paper, _)| *run == search.trial.run.id && *paper == as_in_paper)
            .map(|found| &found.2)
    }

    pub fn difference(&self, on: On) -> Option<(&Span, f64)> {
        let knn = self.best(on, "knn")?.trial.run.id;
        self.differences
            .iter()
            .find(|found| found.0 == knn)
            .map(|(_, span, p)| (span, *p))
    }

    /// The ranking of one-hot features by one method.
    pub fn ranking(&self, lab: &Lab, method: &str) -> Result<Vec<(String, f64)>> {
        let Some(search) = self
            .searches
            .iter()
            .find(|s| s.family == Family::Knn && s.method == method)
        else {
            return Ok(Vec::new());
        };
        let rows = lab.store.rows(search.trial.run.id, RANKINGS)?;
        Ok(rows
            .records()
            .map(|row| (row.text("feature").to_string(), row.number("score")))
            .collect())
    }
}

pub fn protocol_name(on: On) -> String {
    format!(
        "selected on {}{}",
        on.name(),
        if on == On::Test { " (paper)" } else { "" }
    )
}
