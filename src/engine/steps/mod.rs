//! The steps that make data. Each version of a content stores its own.

pub mod expressions;
mod extraction;
mod format_1;
mod lags;
mod lineage;
mod recipe;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::command_line::{CommandLine, Shape};
use super::lab::Lab;
use super::words::quote;
use crate::coref::{self, Corpus};
use crate::error::Result;
use crate::store::{
    Content, DataRef, Evaluation, NewVersion, Origin, PackedBlob, with_integer_division,
};
use crate::table::join::{JoinOptions, join};
use crate::table::read::DateOrder;
use crate::table::{self, Dataset};
use crate::vectors::EncoderOptions;

pub use extraction::Extraction;
pub use lineage::{Made, PairSource};
pub use recipe::{Definition, Recipe};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Step {
    /// The data that are built in.
    Demo,
    Import {
        options: Box<table::import::ImportOptions>,
        seed: u64,
        /// The reader's revision.
        reader: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label_type: Option<table::LabelType>,
        /// That of its dates, by which new rows are read too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        date_order: Option<DateOrder>,
    },
    ImportCorpus {
        options: coref::format::load::ImportOptions,
        seed: u64,
        reader: u32,
    },
    Derive(Derive),
    Subset(Subset),
    Extract {
        source: String,
        extraction: Extraction,
        seed: u64,
        /// The feature set's revision.
        features: u32,
    },
    Embed {
        /// The first is its source.
        corpora: Vec<String>,
        options: EncoderOptions,
    },
    ImportVectors {
        corpora: Vec<String>,
        file: PathBuf,
    },
    /// A step of format 1 that read files. Only its words were stored.
    #[serde(skip)]
    Typed {
        source: Option<String>,
        words: Vec<String>,
    },
}

/// How a step's SQL expressions are evaluated.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Expressions {
    /// In revision 1, `/` meant what `//` does now. [`Step::upgraded`] rewrites such a step.
    revision: u32,
    seed: u64,
}

impl Expressions {
    const REVISION: u32 = 2;

    pub fn new(seed: u64) -> Self {
        Self {
            revision: Self::REVISION,
            seed,
        }
    }

    /// `is_stored` says that the step was read from a store.
    fn evaluation(self, is_stored: bool) -> Evaluation {
        Evaluation {
            seed: self.seed,
            is_stored,
        }
    }

    /// Writes the seed only if it matters to these expressions.
    fn describe(self, expressions: &[String], line: &mut CommandLine) {
        line.value("seed", &Self::may_draw(expressions).then_some(self.seed));
    }

    /// Whether any of them may call `random()`.
    pub fn may_draw(expressions: &[String]) -> bool {
        expressions
            .iter()
            .any(|text| text.to_lowercase().contains("random"))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Derive {
    pub source: String,
    pub join: Option<Box<JoinOptions>>,
    /// Each is `name=expression`.
    pub add: Vec<String>,
    pub expressions: Expressions,
}

impl Derive {
    /// The new dataset, and notes for the user.
    pub fn apply(&self, source: &Dataset, is_stored: bool) -> Result<(Dataset, Vec<String>)> {
        let mut data = source.clone();
        let notes = self
            .join
            .as_ref()
            .map(|options| join(&mut data, options))
            .transpose()?;
        for definition in &self.add {
            expressions::add_feature(
                &mut data,
                definition,
                self.expressions.evaluation(is_stored),
            )?;
        }
        Ok((data, notes.unwrap_or_default()))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subset {
    pub source: String,
    pub condition: String,
    pub expressions: Expressions,
}

impl Subset {
    pub fn of_dataset(&self, source: &Dataset, is_stored: bool) -> Result<Dataset> {
        expressions::subset(
            source,
            &self.condition,
            self.expressions.evaluation(is_stored),
        )
    }

    pub fn of_corpus(&self, source: &Corpus, is_stored: bool) -> Result<Corpus> {
        expressions::corpus_subset(
            source,
            &self.condition,
            self.expressions.evaluation(is_stored),
        )
    }
}

fn describe_split(line: &mut CommandLine, split: Option<[f64; 3]>, seed: u64) {
    if let Some(shares) = split {
        line.list("split", &shares.map(|share| share.to_string()));
        line.value("seed", &seed);
    }
}

impl Step {
    /// The same step, with its expressions as they are written today.
    fn upgraded(mut self) -> Self {
        let (texts, expressions) = match &mut self {
            Self::Derive(derive) => (derive.add.as_mut_slice(), &mut derive.expressions),
            Self::Subset(subset) => (
                std::slice::from_mut(&mut subset.condition),
                &mut subset.expressions,
            ),
            _ => return self,
        };
        if std::mem::replace(&mut expressions.revision, Expressions::REVISION) == 1 {
            texts
                .iter_mut()
                .for_each(|text| *text = with_integer_division(text));
        }
        self
    }

    /// The name that its source had.
    fn source(&self) -> Option<&str> {
        match self {
            Self::Demo | Self::Import { .. } | Self::ImportCorpus { .. } => None,
            Self::Derive(Derive { source, .. }) | Self::Subset(Subset { source, .. }) => {
                Some(source)
            }
            Self::Extract { source, .. } => Some(source),
            Self::Embed { corpora, .. } | Self::ImportVectors { corpora, .. } => {
                corpora.first().map(String::as_str)
            }
            Self::Typed { source, .. } => source.as_deref(),
        }
    }

    /// The files and folders that it read, as they were typed.
    fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Import { options, .. } => {
                let files = [
                    &options.train,
                    &options.dev,
                    &options.test,
                    &options.labels,
                    &options.reading.names_file,
                ];
                files.into_iter().flatten().cloned().collect()
            }
            Self::ImportCorpus { options, .. } => {
                [&options.train[..], &options.dev, &options.test].concat()
            }
            Self::Derive(Derive {
                join: Some(join), ..
            }) => [&join.file]
                .into_iter()
                .chain(&join.reading.names_file)
                .cloned()
                .collect(),
            Self::ImportVectors { file, .. } => vec![file.clone()],
            Self::Typed { words, .. } => format_1::paths(words),
            Self::Demo
            | Self::Derive(_)
            | Self::Subset(_)
            | Self::Extract { .. }
            | Self::Embed { .. } => Vec::new(),
        }
    }

    /// The line that makes the content again, under `name`.
    pub fn command(&self, name: &str) -> String {
        let start = |words, operand| {
            let mut line = CommandLine::new(words);
            line.operand("name", operand);
            line
        };
        let named = [name.to_string()];
        let mut line;
        match self {
            Self::Demo => return "demo --data-only".to_string(),
            Self::Typed { words, .. } => {
                return Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
            }
            Self::Import { options, seed, .. } => {
                line = start("import", name);
                let is_alone = options.dev.is_none() && options.test.is_none();
                let shape = if is_alone {
                    Shape::Operand
                } else {
                    Shape::Repeated
                };
                line.paths("train", shape, &options.train);
                line.paths("dev", Shape::Repeated, &options.dev);
                line.paths("test", Shape::Repeated, &options.test);
                line.paths("labels", Shape::Repeated, &options.labels);
                line.texts("label", &options.roles.label);
                line.value("task", &options.roles.task);
                line.texts("positive", &options.roles.positive);
                line.texts("group", &options.roles.group);
                line.texts("document", &options.roles.document);
                line.texts("time", &options.roles.time);
                line.texts("weight", &options.roles.weight);
                line.list("ignore", &options.roles.ignore);
                line.list("categorical", &options.roles.categorical);
                line.list("feature", &options.roles.feature);
                line.table_reading(&options.reading);
                describe_split(&mut line, options.split, *seed);
            }
            Self::ImportCorpus { options, seed, .. } => {
                line = start("import-corpus", name);
                let is_alone = options.dev.is_empty() && options.test.is_empty();
                let shape = if is_alone {
                    Shape::Operand
                } else {
                    Shape::Words
                };
                line.paths("train", shape, &options.train);
                line.paths("dev", Shape::Words, &options.dev);
                line.paths("test", Shape::Words, &options.test);
                line.corpus_reading(&options.reading);
                describe_split(&mut line, options.split, *seed);
            }
            Self::Derive(derive) => {
                line = start("derive", &derive.source);
                line.texts("as", &named);
                if let Some(join) = &derive.join {
                    line.paths("join", Shape::Repeated, [&join.file]);
                    line.list("key", &join.keys);
                    line.table_reading(&join.reading);
                }
                line.texts("add", &derive.add);
                derive.expressions.describe(&derive.add, &mut line);
            }
            Self::Subset(subset) => {
                line = start("subset", &subset.source);
                let condition = std::slice::from_ref(&subset.condition);
                line.texts("where", condition);
                line.texts("as", &named);
                subset.expressions.describe(condition, &mut line);
            }
            Self::Extract {
                source,
                extraction,
                seed,
                ..
            } => {
                line = start("extract", source);
                extraction.describe(&mut line);
                line.texts("as", &named);
                line.value("seed", seed);
            }
            Self::Embed { corpora, options } => {
                line = CommandLine::new("embed");
                corpora
                    .iter()
                    .for_each(|corpus| line.operand("corpus", corpus));
                line.texts("model", [&options.model]);
                line.list("layers", &options.layers);
                line.value("precision", &options.precision);
                line.texts("as", &named);
            }
            Self::ImportVectors { corpora, file } => {
                line = start("import-vectors", name);
                line.paths("file", Shape::Operand, [file]);
                line.texts("corpus", corpora);
            }
        }
        line.command()
    }

    /// What this step has made, ready to be stored under `name`.
    pub fn version_of(
        &self,
        name: &str,
        content: &impl Content,
        source: Option<&DataRef>,
    ) -> Result<NewVersion> {
        self.version_from(name, content, content.pack()?, source)
    }

    /// The same for a content that is `packed` already.
    pub fn version_from(
        &self,
        name: &str,
        content: &impl Content,
        packed: PackedBlob,
        source: Option<&DataRef>,
    ) -> Result<NewVersion> {
        let origin = Origin {
            // JSON cannot hold a path that is not UTF-8. Such a step is kept as its command alone.
            step: serde_json::to_string(self).ok(),
            command: self.command(name),
            source_hash: source.map(|source| source.hash.clone()),
        };
        Ok(NewVersion::new(name, content, packed, origin)?.read_from(&self.paths()))
    }
}

impl Lab {
    /// The line that makes a version again. An import that had other defaults may need the flags that say so.
    pub fn command_for_today(&self, made: &Made) -> Result<String> {
        let (mut step, source) = (made.step.clone(), &made.version.data);
        let data = || {
            self.store
                .has_blob(&source.hash)?
                .then(|| self.dataset(source))
                .transpose()
        };
        match &mut step {
            Step::Import {
                options, reader, ..
            } if *reader < table::read::REVISION => {
                options.ask_for(data()?.as_deref(), *reader);
            }
            Step::Derive(Derive {
                join: Some(join), ..
            }) => {
                let has_only_text = |data: Arc<Dataset>| {
                    data.may_have_dates_as_text()
                        && !data.columns.iter().any(|column| column.is_date)
                };
                if data()?.is_some_and(has_only_text) {
                    join.reading.dates = Some(DateOrder::Text);
                }
            }
            _ => {}
        }
        Ok(step.command(&source.name))
    }

    /// Makes what `step` has made the current version of `name`.
    pub fn put(
        &self,
        name: &str,
        content: &impl Content,
        step: &Step,
        source: Option<&DataRef>,
    ) -> Result<DataRef> {
        let version = step.version_of(name, content, source)?;
        self.store.put(&version)?;
        Ok(version.data().clone())
    }
}
