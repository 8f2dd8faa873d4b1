//! `errors`: what a run's chains get wrong, by type or by the sort of mention.

pub mod page;

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use rayon::prelude::*;

use super::links::{Link, Links};
use crate::coref::score::decisions::Outcome;
use crate::coref::score::errors::{ErrorType, Errors, classify};
use crate::engine::Spec;
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::is_averaged;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::ops::compare::resampling::USUAL_SPLIT;
use crate::ops::flags::{ArgExt, RunName};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::{RunRecord, ScoredSplit};

/// Count the errors in a run's chains by type, with what each type costs in CoNLL
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  errors last --by kind")]
#[non_exhaustive]
pub struct ErrorsRequest {
    /// A resolve, apply or score run
    pub run: RunName,
    /// Count the outcomes of the mentions' links instead, for each value of this
    #[arg(long, ignore_case = true)]
    pub by: Option<Grouping>,
    /// The documents
    #[arg(long, ignore_case = true, usual(USUAL_SPLIT))]
    pub split: Option<ScoredSplit>,
}

requires!(ErrorsRequest { run: RunName });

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

/// What a run's chains get wrong.
#[derive(Debug, Clone)]
pub struct ErrorAnalysis {
    /// The documents that were examined.
    pub split: ScoredSplit,
    /// Each type of error, unless the request has a grouping.
    pub types: Vec<TypeCount>,
    /// The outcomes of the links, if it has one.
    pub breakdown: Option<Breakdown>,
    run: RunRecord,
}

/// The errors of one of Kummerfeld and Klein's types.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TypeCount {
    /// The type.
    pub name: &'static str,
    /// Its definition.
    pub meaning: &'static str,
    /// How many there are.
    pub count: usize,
    /// What the CoNLL score would gain if they alone were fixed.
    pub conll_gain: f64,
}

/// The outcomes of links, for each value of a grouping.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Breakdown {
    /// The grouping.
    pub by: Grouping,
    /// The names of the outcomes, such as `correct`.
    pub outcomes: Vec<&'static str>,
    /// Each value, with its mentions of each outcome.
    pub groups: Vec<(String, [usize; 5])>,
    /// Says why some mentions are left out.
    pub note: Option<String>,
}

impl Operation for ErrorsRequest {
    type Answer = ErrorAnalysis;

    fn perform(&self, workspace: &Workspace) -> Result<ErrorAnalysis> {
        let run = workspace.finished(&self.run)?;
        let chains = judged_chains(workspace, &run, self.split)?;
        if self.by == Some(Grouping::Corpus) && chains.sources().contains(&None) {
            return Err(Error::failed(format!(
                "run {} has one corpus; try --by genre or --by document",
                run.id
            )));
        }
        let (types, breakdown) = match self.by {
            None => (error_types(&chains)?, None),
            Some(by) => (Vec::new(), Some(by.breakdown(&Links::of(&chains)?))),
        };
        Ok(ErrorAnalysis {
            split: chains.split,
            types,
            breakdown,
            run,
        })
    }

    fn page(&self, analysis: ErrorAnalysis, context: &Context) -> Result<Page> {
        page::page(context.lab(), analysis, &context.style)
    }
}

/// Chains that have a key to be judged by.
fn judged_chains(
    workspace: &Workspace,
    run: &RunRecord,
    split: Option<ScoredSplit>,
) -> Result<Chains> {
    let (id, spec) = (run.id, Spec::of(run)?);
    if spec.scores().rules().is_none() {
        let advice = match spec.can_be_sharded()? {
            true => format!("give one of its runs, from `runs --parent {id}`"),
            false => format!("for the rows of a table, see `predictions {id} --errors`"),
        };
        return Err(Error::failed(format!(
            "run {id} ({}) has no chains, as resolve, score and apply on documents have; {advice}",
            run.kind
        )));
    }
    let chains = Chains::wanted(&workspace.lab, run, split, Chains::find_scored)?;
    if !chains.keys().iter().any(|key| key.has_links()) {
        return Err(Error::failed(format!(
            "the {} documents of run {id} mark no coreference, so no error can be told; \
             `predictions {id}` lists its links",
            chains.split.name()
        )));
    }
    Ok(chains)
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
        let part = source.filter(|_| is_averaged(chains.split));
        for (total, of_document) in corpora.entry(part).or_default().iter_mut().zip(errors) {
            total.add(of_document);
        }
    }
    let total = |(at, error): (usize, ErrorType)| {
        let gains = corpora.values().map(|errors| errors[at].conll_gain());
        TypeCount {
            name: error.name(),
            meaning: error.meaning(),
            count: corpora.values().map(|errors| errors[at].count).sum(),
            conll_gain: gains.sum::<f64>() / corpora.len() as f64,
        }
    };
    Ok(ErrorType::ALL.into_iter().enumerate().map(total).collect())
}

impl Grouping {
    pub(crate) fn name(self) -> &'static str {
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
    pub(crate) fn breakdown(self, links: &Links) -> Breakdown {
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
            outcomes: Outcome::VERDICTS
                .into_iter()
                .filter_map(Outcome::name)
                .collect(),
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
