//! The spec of Jia's study, and its run.

use serde::{Deserialize, Serialize};

use crate::coref::Corpus;
use crate::coref::features::SOON_FEATURES;
use crate::engine::results::evidence::Unit;
use crate::engine::results::selection::{Selection, check_genres};
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::ops::compare::paired::Compare;
use crate::ops::compare::resampling::Resampling;
use crate::ops::coref::resolve::corpora::{Corpora, ScoredUpTo};
use crate::ops::coref::resolve::linker::System;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::tables::reduct::spec::CorpusReduct;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord, ScoredSplit, Status};
use crate::table::Split;

/// GUM's genres in three groups, as ACE has three sources.
const USUAL_GROUPS: &str = "expository=academic,bio,news,textbook,voyage;personal=essay,fiction,letter,speech,whow;\
                            spoken=conversation,court,interview,podcast,vlog";
const MAX_GROUPS: usize = 30;

/// What is compared between the systems.
pub const METRICS: [&str; 3] = ["muc_f", "bcub_f", "muc_p"];

/// The systems of one group, in the order in which they are run and compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Yang,
    Zhang,
    Soon,
    AllFeatures,
    Ablation,
    Reduct,
    WithoutDistance,
    Discretised,
    Certain,
    Heads,
}

impl Variant {
    const INDEPENDENT: [Self; 5] = [
        Self::Yang,
        Self::Zhang,
        Self::Soon,
        Self::AllFeatures,
        Self::Ablation,
    ];
    const LATER: [Self; 5] = [
        Self::Reduct,
        Self::WithoutDistance,
        Self::Discretised,
        Self::Certain,
        Self::Heads,
    ];
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Jia {
    pub data: DataRef,
    /// As typed: `written=news,bio;spoken=vlog`. `None` for the whole corpus as one group.
    pub genres: Option<String>,
    /// Where the systems are compared. The test split, if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<ScoredSplit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outer: Option<usize>,
    /// Of majority rules. LEM2's own, if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// Whether the head-match baseline is among its systems.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_baseline: bool,
}

pub struct Group {
    pub name: String,
    pub genres: Vec<String>,
}

/// The finished children of one group.
pub struct GroupRuns {
    pub group: Group,
    pub reduct: Option<RunRecord>,
    /// By [`Variant`].
    pub systems: Vec<Option<RunRecord>>,
    /// Where they are compared.
    pub split: ScoredSplit,
    /// By [`METRICS`].
    pub comparisons: Vec<Option<RunRecord>>,
}

impl GroupRuns {
    pub fn system(&self, variant: Variant) -> Option<&RunRecord> {
        self.systems.get(variant as usize)?.as_ref()
    }
}

fn parse_groups(text: &str) -> Result<Vec<Group>> {
    let groups = text
        .split(';')
        .filter(|group| !group.trim().is_empty())
        .map(|group| {
            let (name, genres) = group.split_once('=').unwrap_or((group, group));
            let genres = genres
                .split(',')
                .map(str::trim)
                .filter(|genre| !genre.is_empty())
                .map(String::from);
            Group {
                name: name.trim().to_string(),
                genres: genres.collect(),
            }
        });
    let groups: Vec<Group> = groups.collect();
    if !(1..=MAX_GROUPS).contains(&groups.len())
        || groups.iter().any(|group| group.genres.is_empty())
    {
        return Err(Error::usage(format!(
            "--genres takes 1 to {MAX_GROUPS} groups, as in 'written=news,bio;spoken=vlog'"
        )));
    }
    Ok(groups)
}

impl Jia {
    /// GUM's genres in the usual groups; those of any other corpus each alone.
    pub fn usual_genres(corpus: &Corpus) -> Result<String> {
        let (found, mut groups) = (corpus.genres(), parse_groups(USUAL_GROUPS)?);
        if found.len() < 2 {
            return Err(Error::failed(
                "--by-genre needs documents of two genres or more, marked by '# meta::genre = …'",
            ));
        }
        groups
            .iter_mut()
            .for_each(|group| group.genres.retain(|genre| found.contains(&genre.as_str())));
        groups.retain(|group| !group.genres.is_empty());
        if groups.iter().map(|group| group.genres.len()).sum::<usize>() < found.len() {
            return Ok(found.join(";"));
        }
        Ok(groups
            .iter()
            .map(|group| format!("{}={}", group.name, group.genres.join(",")))
            .collect::<Vec<_>>()
            .join(";"))
    }

    fn groups(&self) -> Result<Vec<Group>> {
        self.genres.as_deref().map_or_else(
            || {
                Ok(vec![Group {
                    name: "all".into(),
                    genres: Vec::new(),
                }])
            },
            parse_groups,
        )
    }

    pub fn split(&self) -> ScoredSplit {
        self.on.unwrap_or(ScoredSplit::Test)
    }

    /// The systems of the second batch: those that wait for the reduct, and the baseline.
    fn later_variants(&self) -> &'static [Variant] {
        &Variant::LATER[..Variant::LATER.len() - usize::from(!self.has_baseline)]
    }

    fn corpora(&self, group: &Group) -> Corpora {
        Corpora {
            genres: group.genres.clone(),
            outer: self.outer,
            on: self.outer.map(|_| ScoredUpTo::Cv),
            ..Corpora::of(self.data.clone())
        }
    }

    /// How many folds its smallest group can fill.
    pub fn most_folds(&self, lab: &Lab) -> Result<usize> {
        let fewer = |most: usize, group: &Group| Ok(most.min(self.corpora(group).most_folds(lab)?));
        self.groups()?.iter().try_fold(usize::MAX, fewer)
    }

    /// In folds, `reduct` is not read: each fold finds its own.
    fn system(&self, group: &Group, variant: Variant, reduct: &[String]) -> Result<Resolve> {
        let preset = |system| {
            let mut spec = Resolve::preset(self.data.clone(), system)?;
            spec.corpora = self.corpora(group);
            Ok(spec)
        };
        let less = |features: &[String], dropped: &[&str]| {
            features
                .iter()
                .filter(|feature| !dropped.contains(&feature.as_str()))
                .cloned()
                .collect::<Vec<_>>()
        };
        let all = SOON_FEATURES.map(String::from);
        let reduct = if self.outer.is_some() { &all } else { reduct };
        // No features would mean all of them.
        let without_distance = [reduct, &all]
            .map(|features| less(features, &["sentDist"]))
            .into_iter()
            .find(|features| !features.is_empty());
        let (used, flags): (Vec<String>, &[(&str, &str)]) = match variant {
            Variant::Yang => return preset(System::Yang),
            Variant::Zhang => return preset(System::Zhang),
            Variant::Soon => return preset(System::Soon),
            Variant::Heads => return preset(System::Heads),
            Variant::AllFeatures => (Vec::new(), &[]),
            Variant::Ablation => (less(&all, &["alias", "appositive"]), &[]),
            Variant::Reduct => (reduct.to_vec(), &[]),
            Variant::WithoutDistance => (without_distance.unwrap_or_default(), &[]),
            Variant::Discretised => (reduct.to_vec(), &[("discretize", "mdl")]),
            Variant::Certain => (
                without_distance.unwrap_or_default(),
                &[("rules", "certain")],
            ),
        };
        let mut spec = preset(System::Jia)?;
        (spec.linker.system, spec.pairs.used) = (None, used);
        spec.pairs.reduct = self.outer.is_some() && Variant::LATER.contains(&variant);
        let mut settings =
            Vec::from_iter(flags.iter().map(|&(flag, value)| (flag, value.to_string())));
        let threshold = self.threshold.filter(|_| variant != Variant::Certain);
        settings.extend(threshold.map(|threshold| ("threshold", threshold.to_string())));
        spec.linker.learner = Some(LearnerSpec::new("lem2", &settings)?);
        Ok(spec)
    }

    /// Sorts the children by their positions, which follow the three batches of `run`.
    pub fn runs(&self, children: &[RunRecord]) -> Result<Vec<GroupRuns>> {
        let groups = self.groups()?;
        let sizes = [
            1 + Variant::INDEPENDENT.len(),
            self.later_variants().len(),
            METRICS.len(),
        ];
        let count = groups.len();
        let batch = |batch: usize, group: usize| {
            let first = count * sizes[..batch].iter().sum::<usize>() + group * sizes[batch];
            let done = |position| {
                children
                    .iter()
                    .find(|run| run.position == position && run.status == Status::Done)
            };
            (first..first + sizes[batch]).map(move |position| done(position).cloned())
        };
        let runs = groups.into_iter().enumerate().map(|(at, group)| GroupRuns {
            group,
            reduct: batch(0, at).next().flatten(),
            systems: batch(0, at).skip(1).chain(batch(1, at)).collect(),
            split: self.split(),
            comparisons: batch(2, at).collect(),
        });
        Ok(runs.collect())
    }
}

impl Experiment for Jia {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.texts("genres", &self.genres);
        line.value("on", &self.on);
        line.value("outer", &self.outer);
        line.value("threshold", &self.threshold);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        for group in self.groups()? {
            check_genres(&*lab.load(&self.data)?, &group.genres)?;
            for split in [Some(Split::Train), self.split().of_data()]
                .into_iter()
                .flatten()
            {
                let selection = Selection::new(lab.load(&self.data)?, &[split], &group.genres);
                if !selection.has_links() {
                    return Err(Error::failed(format!(
                        "the study needs {} documents that mark coreference, and the group '{}' of '{}' has none; \
                         import with --split 70,15,15, or join genres with --genres",
                        split.name(),
                        group.name,
                        self.data.name
                    )));
                }
            }
            let too_few = |cause| {
                Error::failed(format!(
                    "in the group '{}': {cause}, or join genres with --genres",
                    group.name
                ))
            };
            self.corpora(&group).check_folds(lab).map_err(too_few)?;
        }
        Ok(())
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, seed: u64) -> Result<Children> {
        let mut specs: Vec<Spec> = Vec::new();
        for group in self.groups()? {
            specs.push(
                CorpusReduct {
                    data: self.data.clone(),
                    genres: group.genres.clone(),
                }
                .into(),
            );
            for variant in Variant::INDEPENDENT {
                specs.push(self.system(&group, variant, &[])?.into());
            }
        }
        let jobs = specs.into_iter().map(|spec| Job::new(spec, seed));
        Ok(Children::parts(jobs).followed_up(true))
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let launch = |specs: Vec<Spec>| {
            run.follow_ups(&Vec::from_iter(
                specs.into_iter().map(|spec| Job::new(spec, run.seed)),
            ))
        };
        let (mut children, mut specs) = (run.children()?, Vec::new());
        for GroupRuns { group, reduct, .. } in self.runs(&children)? {
            let reduct = reduct.map_or(Ok(Vec::new()), |reduct| run.lab.features_of(&reduct))?;
            for &variant in self.later_variants() {
                specs.push(self.system(&group, variant, &reduct)?.into());
            }
        }
        children.extend(launch(std::mem::take(&mut specs))?);
        for GroupRuns { systems, .. } in self.runs(&children)? {
            specs.extend(METRICS.map(|metric| {
                let resampling = Resampling {
                    metric: metric.into(),
                    split: self.split(),
                    unit: Unit::Document,
                    reps: 10_000,
                    level: 0.95,
                };
                Compare {
                    runs: systems.iter().flatten().map(Into::into).collect(),
                    resampling,
                }
                .into()
            }));
        }
        launch(specs).map(drop)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        super::figures::figures(lab, run, self, caption)
    }
}
