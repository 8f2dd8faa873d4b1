//! `import-corpus`, `extract` and `score`, and what `apply` and `predictions` do with documents.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::arguments::{Shares, within};
use crate::cli::context::Context;
use crate::coref::Corpus;
use crate::coref::features::FeatureSet;
use crate::coref::format::{self, ReadOptions};
use crate::coref::load::{self, ImportOptions, Loaded, ScoreOptions};
use crate::coref::score::{Heads, Matching, RuleChoices, Rules, Singletons};
use crate::error::{Error, Result};
use crate::experiment::chains::Chains;
use crate::experiment::derive::rows_where;
use crate::experiment::documents::{self, ApplyDocuments};
use crate::experiment::resolve::WINDOW;
use crate::report::views::chains::{LINK_COLUMNS_SHOWN, Links, links};
use crate::report::{Page, Table, views};
use crate::store::{DataRef, RunRecord};
use crate::table::{Column, Split};

pub(super) const MAX_WINDOW: usize = 2000;

/// Store documents: CorefUD CoNLL-U, CoNLL-2012 or JSON, from files or folders
#[derive(Args)]
#[command(
    after_help = "Example:\n  import-corpus gum --train gum/train --dev gum/dev --test gum/test"
)]
pub struct ImportCorpus {
    name: String,
    /// All documents, for training unless --split divides them
    #[arg(value_name = "PATH", conflicts_with = "train", required_unless_present_any = ["train", "dev", "test"])]
    paths: Vec<PathBuf>,
    /// The training documents
    #[arg(long, value_name = "PATH", num_args = 1..)]
    train: Vec<PathBuf>,
    /// The documents that choices are made on
    #[arg(long, value_name = "PATH", num_args = 1..)]
    dev: Vec<PathBuf>,
    /// The documents of the final score
    #[arg(long, value_name = "PATH", num_args = 1..)]
    test: Vec<PathBuf>,
    /// Divide the documents by seed, in equal shares of each genre
    #[arg(long, value_name = "70,15,15", conflicts_with_all = ["dev", "test"])]
    split: Option<Shares>,
    /// Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
    #[arg(long)]
    encoding: Option<String>,
    /// In JSON, the key of the chains [default: that of the file's layout]
    #[arg(long, value_name = "KEY")]
    clusters_key: Option<String>,
}

impl ImportCorpus {
    fn options(&self) -> ImportOptions {
        ImportOptions {
            train: [self.paths.as_slice(), &self.train].concat(),
            dev: self.dev.clone(),
            test: self.test.clone(),
            split: self.split.as_ref().map(|shares| shares.0),
            reading: ReadOptions {
                encoding: self.encoding.clone(),
                clusters_key: self.clusters_key.clone(),
            },
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.lab.watcher.progress("reading", 0, 0);
        let seed = if self.split.is_some() {
            context.seed()?
        } else {
            0
        };
        let Loaded { corpus, warnings } = load::import(&self.options(), seed)?;
        let source = context
            .store()
            .put(&self.name, &corpus, context.lineage(None))?;
        let mut page = views::dataset::corpus_summary(context.store(), &source)?;
        page.paragraph(format!(
            "{}; genres: {}.",
            corpus.format(),
            corpus.genres().join(", ")
        ));
        page.warn(warnings);
        Ok(page)
    }
}

/// Make a dataset of mention pairs from a corpus
#[derive(Args)]
#[command(after_help = "Example:\n  extract gum --features pronoun --as pairs")]
pub struct Extract {
    corpus: String,
    /// The pairs and their features
    #[arg(long, ignore_case = true)]
    features: FeatureSet,
    /// The new dataset's name
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    /// For soon: how many mentions back the dev and test pairs reach [default: 200]
    #[arg(long, value_name = "N", value_parser = within(1, MAX_WINDOW))]
    window: Option<usize>,
}

impl Extract {
    pub(super) fn spec(&self, data: DataRef) -> Result<documents::Extract> {
        let is_soon = self.features == FeatureSet::Soon;
        if self.window.is_some() && !is_soon {
            return Err(Error::usage(
                "--window is for --features soon; the other sets choose their own candidates",
            ));
        }
        let window = is_soon.then(|| self.window.unwrap_or(WINDOW));
        Ok(documents::Extract {
            data,
            features: self.features,
            window,
            name: self.name.clone(),
        })
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        let spec = self.spec(context.store().find::<Corpus>(&self.corpus)?)?;
        let window = spec.window;
        let seed = context.seed()?;
        let mut page = context.record([spec.clone()])?;
        let dataset = spec.dataset(&context.lab, seed)?;
        let source =
            context
                .store()
                .put(&self.name, &*dataset, context.lineage(Some(&spec.data)))?;
        page.blocks = views::dataset::summary(&source, &dataset).blocks;
        page.paragraph(match window {
            Some(window) => format!(
                "Stored as '{}'. Training pairs follow Soon's rule; the others reach {window} mentions back.",
                self.name
            ),
            None => format!("Stored as '{}'.", self.name),
        });
        Ok(page)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scoring chains")]
pub(super) struct ScoreFlags {
    /// When a response mention counts as a key mention
    #[arg(long = "match", ignore_case = true)]
    matching: Option<Matching>,
    /// What becomes of entities with one mention, on both sides
    #[arg(long, ignore_case = true)]
    singletons: Option<Singletons>,
    /// Where heads come from [default: file]
    #[arg(long, ignore_case = true)]
    heads: Option<Heads>,
}

impl ScoreFlags {
    fn choices(&self) -> RuleChoices {
        RuleChoices {
            matching: self.matching,
            singletons: self.singletons,
            heads: self.heads,
        }
    }

    pub fn rules(&self, default: Rules) -> Rules {
        self.choices().or(default)
    }
}

/// Score a response against a key: MUC, B³, CEAF, BLANC, LEA and the CoNLL mean
#[derive(Args)]
#[command(
    after_help = "The defaults are those of the key's reference scorer: for CoNLL-U, head matching with \
                        singletons dropped; otherwise exact matching with singletons kept. The response may have \
                        another format, such as the JSON of fastcoref, Maverick, wl-coref or Stanza; matching is then exact.\n\n\
                        Example:\n  score key.conllu response.conllu --match exact"
)]
pub struct Score {
    /// The gold documents
    #[arg(value_name = "PATH")]
    key: PathBuf,
    /// The same documents, with a system's coreference
    #[arg(value_name = "PATH")]
    response: PathBuf,
    /// Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
    #[arg(long)]
    encoding: Option<String>,
    /// In a JSON response, the key of the answer [default: that of the file's layout]
    #[arg(long, value_name = "KEY")]
    clusters_key: Option<String>,
    #[command(flatten)]
    scoring: ScoreFlags,
}

impl Score {
    fn options(&self) -> ScoreOptions {
        ScoreOptions {
            key: self.key.clone(),
            response: self.response.clone(),
            reading: ReadOptions {
                encoding: self.encoding.clone(),
                clusters_key: self.clusters_key.clone(),
            },
            rules: self.scoring.choices(),
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.seed()?;
        let read = load::key_and_response(&self.options())?;
        let mut page = context.record([documents::Score {
            key: context.store().put_unnamed(&self.key, &read.key)?,
            response: context
                .store()
                .put_unnamed(&self.response, &read.response)?,
            rules: read.rules,
        }])?;
        page.warn(read.warnings);
        Ok(page)
    }
}

pub(super) fn write_response(
    context: &Context,
    run: &RunRecord,
    path: &Path,
    page: &mut Page,
) -> Result<()> {
    let Some(chains) = Chains::find(&context.lab, run)? else {
        return Ok(());
    };
    let documents = chains.documents();
    context.write_file(path, format::write(&documents))?;
    page.paragraph(format!(
        "Wrote {} {} document(s) to {}.",
        documents.len(),
        chains.split.name(),
        path.display()
    ));
    Ok(())
}

pub(super) fn apply(
    context: &Context,
    model: &RunRecord,
    input: &Path,
    (encoding, scoring): (Option<&str>, &ScoreFlags),
    out: Option<&Path>,
) -> Result<Page> {
    let reading = ReadOptions {
        encoding: encoding.map(String::from),
        clusters_key: None,
    };
    let Loaded { corpus, warnings } = load::new_documents(input, &reading)?;
    let rules = scoring.rules(ApplyDocuments::rules_for(model, &corpus)?);
    rules.check(corpus.format())?;
    let data = context.store().put_unnamed(input, &corpus)?;
    let run = context.launch([ApplyDocuments {
        model: model.into(),
        data,
        rules,
    }])?;
    let mut page = views::of_run(&context.lab, &run)?;
    page.warn(warnings);
    match out {
        Some(path) => write_response(context, &run, path, &mut page)?,
        None => page.paragraph(format!("See `predictions {}`, or add --out FILE.", run.id)),
    }
    Ok(page)
}

/// Each mention's link, or `None` if the run has no chains in the split.
pub(super) fn predictions(
    context: &Context,
    run: &RunRecord,
    split: Option<&str>,
    (errors, condition): (bool, Option<&str>),
    extra: &[String],
) -> Result<Option<Page>> {
    let chains = match Split::ALL.into_iter().find(|own| Some(own.name()) == split) {
        Some(split) => Chains::load(&context.lab, run, split)?,
        None if split.is_none() => Chains::find(&context.lab, run)?,
        None => None,
    };
    let Some(Links {
        columns,
        is_mistake,
        note,
    }) = chains.as_ref().map(links)
    else {
        return Ok(None);
    };
    let named = |name: &str| {
        let unknown = || Error::unknown("column", name, columns.iter().map(|column| &column.name));
        columns
            .iter()
            .find(|column| column.name == name)
            .ok_or_else(unknown)
    };
    let count = is_mistake.len();
    let mut rows = match condition {
        Some(condition) => rows_where(condition, &columns.iter().collect::<Vec<_>>(), count)?,
        None => (0..count as u32).collect(),
    };
    rows.retain(|&row| !errors || is_mistake[row as usize]);
    let shown = columns[..LINK_COLUMNS_SHOWN]
        .iter()
        .map(Ok)
        .chain(extra.iter().map(|name| named(name)));
    let shown: Vec<&Column> = shown.collect::<Result<_>>()?;
    let names: Vec<&str> = shown.iter().map(|column| column.name.as_str()).collect();
    let rows = rows.iter().map(|&row| {
        shown
            .iter()
            .map(|column| column.cell(row as usize).into())
            .collect()
    });
    let mut page = Page::list(Table::new("predictions", "", &names).with_rows(rows));
    page.warnings.extend(note);
    Ok(Some(page))
}
