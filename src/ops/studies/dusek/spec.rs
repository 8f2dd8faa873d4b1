//! The spec of Dušek's study, and its run.

use serde::{Deserialize, Serialize};

use crate::engine::results::evidence::Unit;
use crate::engine::shared_flags::is_default;
use crate::engine::values::Bins;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec, limits};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::ops::compare::bootstrap::Bootstrap;
use crate::ops::compare::paired::Compare;
use crate::ops::compare::resampling::Resampling;
use crate::ops::tables::fit::spec::Fit;
use crate::ops::tables::select::spec::{On, Select};
use crate::ops::tables::training::rows::TrainingData;
use crate::ops::tables::training::spec::Training;
use crate::rank::Method;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::select::Strategy;
use crate::stats::Metric;
use crate::store::{DataRef, RunRecord, ScoredSplit, Status};
use crate::table::Split;
use crate::text::split_list;

/// The paper's greedy pool, its grids, and the start set of its kNN.
pub const POOL: &str = "gen_agree,num_agree,lemma_agree,app_in_coord,sibl,akt_agree,subj_agree,sent_dist,clause_dist,\
                        cand_ord,cand_tfa,coll,cand_freq";
pub const K: [usize; 6] = [1, 3, 5, 7, 9, 10];
pub const CP: [f64; 5] = [0.05, 0.01, 0.005, 0.001, 0.0005];
pub const REPEATS: usize = 5;
pub const START: &str = "clause_dist,cand_ord";
const ONE_HOT_DEPTH: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dusek {
    pub data: DataRef,
    /// One pass of the study for each.
    pub on: Vec<On>,
    pub k: Vec<usize>,
    pub cp: Vec<f64>,
    pub repeats: usize,
    pub pool: Vec<String>,
    pub start: Vec<String>,
    /// Whether each learner's best search is tested against its fits on all features.
    #[serde(
        default,
        rename = "tests-selection",
        skip_serializing_if = "is_default"
    )]
    pub tests_selection: bool,
}

/// One finished search of the study.
pub struct StudySearch {
    pub run: RunRecord,
    pub spec: Select,
    pub selection_score: f64,
    pub test_f: f64,
}

impl StudySearch {
    pub fn all(lab: &Lab, children: &[RunRecord]) -> Result<Vec<Self>> {
        let mut trials = Vec::new();
        for run in children.iter().filter(|run| run.status == Status::Done) {
            if let Some(spec) = Spec::of(run)?.get::<Select>().cloned() {
                let metric = |split: On, name| {
                    lab.store
                        .metric(run.id, split, name)
                        .map(|value| value.unwrap_or(0.0))
                };
                let (selection_score, test_f) =
                    (metric(spec.on, "selection_score")?, metric(On::Test, "f1")?);
                trials.push(Self {
                    run: run.clone(),
                    spec,
                    selection_score,
                    test_f,
                });
            }
        }
        Ok(trials)
    }

    pub fn learner(&self) -> &str {
        self.spec.training.learner.name()
    }

    /// What "best" goes by: the test F as in the paper, or else the selection score, which has not seen the test split.
    pub fn merit(&self) -> f64 {
        if self.spec.on == On::Test {
            self.test_f
        } else {
            self.selection_score
        }
    }

    /// Its learner's best fit on all features, by the same protocol. Those have no folds, so there it has its own setting.
    fn rival<'a>(&self, lab: &Lab, children: &'a [RunRecord]) -> Result<Option<&'a RunRecord>> {
        let mut best: Option<(f64, &RunRecord)> = None;
        for run in children {
            let spec = Spec::of(run)?;
            let Some(Fit { training, .. }) = spec.get() else {
                continue;
            };
            let has_own_setting = f64::from(training.learner == self.spec.training.learner);
            let merit = lab
                .store
                .metric(run.id, self.spec.on, "f1")?
                .unwrap_or(has_own_setting);
            if training.learner.name() == self.learner() && best.is_none_or(|best| merit > best.0) {
                best = Some((merit, run));
            }
        }
        Ok(best.map(|best| best.1))
    }

    /// The first of the best.
    pub fn best<'a>(trials: impl Iterator<Item = &'a Self>) -> Option<&'a Self> {
        trials.reduce(|best, next| {
            if next.merit() > best.merit() {
                next
            } else {
                best
            }
        })
    }
}

impl Dusek {
    pub fn as_in_paper(data: DataRef, on: Vec<On>) -> Self {
        Self {
            data,
            on,
            k: K.to_vec(),
            cp: CP.to_vec(),
            repeats: REPEATS,
            pool: split_list(POOL),
            start: split_list(START),
            tests_selection: true,
        }
    }

    fn check_size(&self) -> Result<()> {
        const SEARCHES_FOR_EACH_K: usize = 4;
        const SEARCHES_FOR_EACH_CP: usize = 6;
        let searches = SEARCHES_FOR_EACH_K * self.k.len() + SEARCHES_FOR_EACH_CP * self.cp.len();
        limits::allow_sweep(&[self.on.len(), searches])
    }

    fn trainings(&self, learner: &str, one_hot: bool) -> Result<Vec<Training>> {
        let settings: Vec<Vec<(&str, String)>> = match learner {
            "knn" => self
                .k
                .iter()
                .map(|k| vec![("k", k.to_string()), ("repeats", self.repeats.to_string())])
                .collect(),
            _ => self
                .cp
                .iter()
                .map(|cp| vec![("cp", cp.to_string())])
                .collect(),
        };
        let training = |given: &Vec<(&str, String)>| {
            Ok(Training {
                one_hot,
                ..Training::new(self.data.clone(), LearnerSpec::new(learner, given)?)
            })
        };
        settings.iter().map(training).collect()
    }

    /// The children that need no other's result, the slowest first so that threads end together.
    fn independent(&self) -> Result<Vec<Spec>> {
        let mut specs = Vec::new();
        for (learner, one_hot) in [("knn", true), ("tree", true), ("tree", false)] {
            let is_knn = learner == "knn";
            let methods = [
                Some(Method::Cor),
                Some(Method::Mi),
                Some(Method::Mrmr),
                None,
            ];
            for (&on, &method) in self
                .on
                .iter()
                .flat_map(|on| methods[usize::from(!is_knn)..].iter().map(move |m| (on, m)))
            {
                for training in self.trainings(learner, one_hot)? {
                    specs.push(self.search(training, on, method, is_knn).into());
                }
            }
        }
        let baselines = [self.trainings("knn", true)?, self.trainings("tree", false)?]
            .concat()
            .into_iter();
        specs.extend(baselines.map(|training| {
            Fit {
                without: Vec::new(),
                training,
                features: Vec::new(),
                features_from: None,
                top: None,
                metric: Metric::F1,
            }
            .into()
        }));
        Ok(specs)
    }

    /// A ranked search by `method` or, with none, the greedy one.
    fn search(&self, training: Training, on: On, method: Option<Method>, is_knn: bool) -> Select {
        let start_top = match method {
            Some(Method::Cor | Method::Mi) if is_knn => Some(10),
            Some(_) => Some(1),
            None => (!is_knn).then_some(3),
        };
        Select {
            chains: None,
            selector: None,
            fdr: None,
            search: if method.is_some() {
                Strategy::Ranked
            } else {
                Strategy::Greedy
            },
            on,
            metric: Metric::F1,
            by: method.unwrap_or(Method::Mrmr),
            bins: Bins(None),
            start: if start_top.is_none() {
                self.start.clone()
            } else {
                Vec::new()
            },
            start_from: None,
            start_top,
            pool_from: None,
            keep: Vec::new(),
            keep_from: None,
            pool: if method.is_none() {
                self.pool.clone()
            } else {
                Vec::new()
            },
            top: (training.one_hot && method.is_some()).then_some(ONE_HOT_DEPTH),
            min_gain: 0.005,
            tune: false,
            resamples: None,
            training,
        }
    }
}

impl Experiment for Dusek {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.list("on", &self.on);
        line.list("k", &self.k);
        line.list("cp", &self.cp);
        line.value("repeats", &self.repeats);
        line.list("pool", &self.pool);
        line.list("start", &self.start);
    }

    /// With a fair pass beside the paper's, only the paper's own runs are marked.
    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::from_iter((self.on == [On::Test]).then_some((&self.data, Split::Test)))
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        self.check_size()?;
        limits::REPEATS.check("repeats", self.repeats)?;
        let rows = TrainingData::new(lab, &self.data, false)?;
        let (data, name) = (&rows.data, &self.data.name);
        if data.labelled_rows(Split::Test).is_empty() || data.classes().len() != 2 {
            let advice = "import it with --test FILE or --split 70,15,15";
            return Err(Error::failed(format!(
                "the study needs two classes and a test split, and '{name}' lacks one; {advice}"
            )));
        }
        let advice = "on a table without the paper's features, name your own with --pool a,b,… and --start a,b";
        let known = rows.features(&[self.pool.clone(), self.start.clone()].concat());
        known.map_err(|cause| Error::failed(format!("{cause}\n{advice}")))?;
        for &on in &self.on {
            self.trainings("knn", true)?
                .into_iter()
                .take(1)
                .try_for_each(|t| self.search(t, on, None, true).check(lab))?;
        }
        self.trainings("tree", false).map(drop)
    }

    fn children(&self, seed: u64) -> Result<Children> {
        self.check_size()?;
        let jobs = self
            .independent()?
            .into_iter()
            .map(|spec| Job::new(spec, seed));
        Ok(Children::parts(jobs).followed_up(true))
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let children = run.children()?;
        let trials = StudySearch::all(run.lab, &children)?;
        let mut intervals: Vec<Spec> = Vec::new();
        for &on in &self.on {
            let best = |learner| {
                StudySearch::best(
                    trials
                        .iter()
                        .filter(|trial| trial.spec.on == on && trial.learner() == learner),
                )
            };
            let Some((knn, tree)) = best("knn").zip(best("tree")) else {
                continue;
            };
            let full = Resampling {
                level: 0.9,
                ..Resampling::usual(run.lab, &knn.run, ScoredSplit::Test)?
            };
            for trial in [knn, tree] {
                let resampling = Resampling {
                    unit: Unit::Row,
                    reps: 1000,
                    ..full.clone()
                };
                intervals.push(
                    Bootstrap {
                        of: (&trial.run).into(),
                        resampling,
                        size: Some(300),
                    }
                    .into(),
                );
            }
            let mut pairs = vec![[&knn.run, &tree.run]];
            for trial in [knn, tree].into_iter().filter(|_| self.tests_selection) {
                pairs.extend(
                    trial
                        .rival(run.lab, &children)?
                        .map(|all| [all, &trial.run]),
                );
            }
            intervals.extend(pairs.into_iter().map(|pair| {
                let (runs, resampling) = (pair.map(Into::into).to_vec(), full.clone());
                Spec::from(Compare { runs, resampling })
            }));
        }
        let jobs = intervals.into_iter().map(|spec| Job::new(spec, run.seed));
        run.follow_ups(&Vec::from_iter(jobs)).map(drop)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        super::figures::figures(lab, run, self)
    }

    /// The study says in its own text what its runs would remark on.
    fn remarking_children(&self) -> usize {
        0
    }
}
