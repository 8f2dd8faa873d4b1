//! `errors`: what a run's chains get wrong, by type or by the sort of mention.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Workspace;
use super::links::{Link, Links};
use crate::coref::score::decisions::Outcome;
use crate::coref::score::errors::{ErrorType, Errors, classify};
use crate::error::{Error, Result};
use crate::experiment::Spec;
use crate::experiment::chains::{Chains, rules_of};
use crate::experiment::held_out::is_averaged;
use crate::interrupt;
use crate::store::RunRecord;
use crate::table::Split;

/// What mentions are grouped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    /// Zero, pronoun, name, noun and so on
    Kind,
    /// Sentences back to the key's antecedent
    Distance,
    /// Mentions in the key's entity
    Size,
    /// The document's genre
    Genre,
    /// The document
    Document,
    /// The document's corpus, in a run that has several
    Corpus,
}

pub struct ErrorsRequest {
    pub run: i64,
    /// The default is test, or else dev if the run has no test score.
    pub split: Option<Split>,
    /// Without one, the errors are counted by type.
    pub by: Option<Grouping>,
}

pub struct ErrorsFound {
    pub run: RunRecord,
    pub split: Split,
    pub analysis: Analysis,
}

pub enum Analysis {
    Types(Vec<TypeCount>),
    Groups(Breakdown),
}

pub struct TypeCount {
    pub error: ErrorType,
    pub count: usize,
    pub conll_gain: f64,
}

pub struct Breakdown {
    pub by: Grouping,
    /// Each value, with its mentions of each of [`Outcome::VERDICTS`].
    pub groups: Vec<(String, [usize; 5])>,
    /// Says why some mentions are left out.
    pub note: Option<String>,
}

impl Workspace {
    pub(crate) fn errors(&self, request: &ErrorsRequest) -> Result<ErrorsFound> {
        let run = self.finished(request.run)?;
        let chains = self.judged_chains(&run, request.split)?;
        if request.by == Some(Grouping::Corpus) && chains.sources().contains(&None) {
            return Err(Error::failed(format!(
                "run {} has one corpus; try --by genre or --by document",
                run.id
            )));
        }
        let analysis = match request.by {
            None => Analysis::Types(error_types(&chains)?),
            Some(by) => Analysis::Groups(by.breakdown(&Links::of(&chains)?)),
        };
        Ok(ErrorsFound {
            run,
            split: chains.split,
            analysis,
        })
    }

    /// Chains that have a key to be judged by.
    fn judged_chains(&self, run: &RunRecord, split: Option<Split>) -> Result<Chains> {
        let (id, spec) = (run.id, Spec::of(run)?);
        if rules_of(&spec).is_none() {
            let advice = match spec.can_be_sharded() {
                true => format!("give one of its runs, from `runs --parent {id}`"),
                false => format!("for the rows of a table, see `predictions {id} --errors`"),
            };
            return Err(Error::failed(format!(
                "run {id} ({}) has no chains, as resolve, score and apply on documents have; {advice}",
                run.kind
            )));
        }
        let chains = match split {
            Some(split) => Chains::load(&self.lab, run, split)?,
            None => Chains::find_scored(&self.lab, run)?,
        };
        let which = split.map_or("dev or test", Split::name);
        let chains = chains.ok_or_else(|| {
            Error::failed(format!(
                "run {id} has no {which} chains; see `show {id}` for what it has"
            ))
        })?;
        if !chains.keys().iter().any(|key| key.has_links()) {
            return Err(Error::failed(format!(
                "the {} documents of run {id} mark no coreference, so no error can be told; \
                 `predictions {id}` lists its links",
                chains.split.name()
            )));
        }
        Ok(chains)
    }
}

/// Where the run's score is a mean over corpora, so is each gain.
pub fn error_types(chains: &Chains) -> Result<Vec<TypeCount>> {
    let answers = chains.answers()?;
    let of_documents = answers.par_iter().map(|answer| {
        interrupt::check()?;
        Ok(classify(answer, chains.rules))
    });
    let of_documents: Vec<[Errors; 7]> = of_documents.collect::<Result<_>>()?;
    let sources = chains.sources();
    let linked = answers
        .iter()
        .zip(&sources)
        .filter(|(answer, _)| answer.key.has_links());
    let scored: BTreeSet<Option<&str>> = linked.map(|(_, source)| *source).collect();
    let mut corpora: BTreeMap<Option<&str>, [Errors; 7]> = BTreeMap::new();
    for (source, errors) in sources
        .iter()
        .zip(&of_documents)
        .filter(|(source, _)| scored.contains(source))
    {
        let part = source.filter(|_| is_averaged(chains.split.name()));
        for (total, own) in corpora.entry(part).or_default().iter_mut().zip(errors) {
            total.add(own);
        }
    }
    let total = |(at, error): (usize, ErrorType)| {
        let gains = corpora.values().map(|errors| errors[at].conll_gain());
        TypeCount {
            error,
            count: corpora.values().map(|errors| errors[at].count).sum(),
            conll_gain: gains.sum::<f64>() / corpora.len() as f64,
        }
    };
    Ok(ErrorType::ALL.into_iter().enumerate().map(total).collect())
}

impl Grouping {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kind => "kind",
            Self::Distance => "distance",
            Self::Size => "size",
            Self::Genre => "genre",
            Self::Document => "document",
            Self::Corpus => "corpus",
        }
    }

    fn value<'a>(self, link: &Link<'a>) -> &'a str {
        match self {
            Self::Kind => link.traits.kind,
            Self::Distance => band(link.traits.distance),
            Self::Size => band(link.traits.size),
            Self::Genre => link.document.genre_name(),
            Self::Document => &link.document.id,
            Self::Corpus => link.corpus.unwrap_or_default(),
        }
    }

    /// The groups are in the order of their names.
    pub fn breakdown(self, links: &Links) -> Breakdown {
        let mut groups: BTreeMap<&str, [usize; 5]> = BTreeMap::new();
        for link in &links.links {
            if let Some(verdict) = Outcome::VERDICTS
                .iter()
                .position(|&outcome| outcome == link.outcome)
            {
                groups.entry(self.value(link)).or_default()[verdict] += 1;
            }
        }
        let groups = groups
            .into_iter()
            .map(|(value, counts)| (value.to_string(), counts));
        Breakdown {
            by: self,
            groups: groups.collect(),
            note: links.note.clone(),
        }
    }
}

fn band(count: Option<usize>) -> &'static str {
    match count {
        Some(0) => "0",
        Some(1) => "1",
        Some(2) => "2",
        Some(3..=5) => "3-5",
        Some(_) => "6+",
        None => "none",
    }
}
