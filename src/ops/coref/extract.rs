//! `extract`: a dataset of mention pairs, made from a corpus.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::resolve::pairs::WINDOW;
use super::vectors::find_vectors;
use crate::coref::features::{self, FeatureSet, Revision};
use crate::coref::{Corpus, Document};
use crate::engine::results::selection::nothing_to_learn;
use crate::engine::steps::{Extraction, Step};
use crate::engine::vectors::check_covers;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores, limits};
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::data::page::dataset_page;
use crate::ops::data::stored::Imported;
use crate::ops::flags::{ArgExt, within};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::scores::add_scores;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::records::HashRecord;
use crate::store::{DataRef, NewVersion, RunRecord};
use crate::table::Split;

/// Make a dataset of mention pairs from a corpus
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  extract gum --features pronoun --as pairs")]
#[non_exhaustive]
pub struct ExtractRequest {
    /// The corpus's name
    pub corpus: String,
    /// The pairs and their features
    #[arg(long, ignore_case = true)]
    pub features: FeatureSet,
    /// For pronoun and rich: add the columns of these word vectors (see `embed`)
    #[arg(long, value_name = "NAME")]
    pub vectors: Option<String>,
    /// The new dataset's name
    #[arg(long = "as", value_name = "NAME")]
    pub name: String,
    /// For soon: how many mentions back the dev and test pairs reach
    #[arg(long, value_name = "N", value_parser = within(limits::WINDOW), usual(WINDOW))]
    pub window: Option<usize>,
}

impl ExtractRequest {
    /// With the default of every other field.
    pub fn new(corpus: &str, features: FeatureSet, name: &str) -> Self {
        let (corpus, name) = (corpus.to_string(), name.to_string());
        Self {
            corpus,
            features,
            vectors: None,
            name,
            window: None,
        }
    }
}

/// A table of pairs, and the run that made it.
#[derive(Debug, Clone)]
pub struct Extracted {
    /// The run.
    pub run: Recorded,
    /// The table.
    pub dataset: Imported,
    window: Option<usize>,
}

impl Operation for ExtractRequest {
    type Answer = Extracted;

    fn perform(&self, workspace: &Workspace) -> Result<Extracted> {
        let data = workspace.store().find::<Corpus>(&self.corpus)?;
        if self.window.is_some() && self.features != FeatureSet::Soon {
            let fault =
                "--window is for --features soon; the other sets choose their own candidates";
            return Err(Error::usage(fault));
        }
        workspace.seed()?;
        if self.vectors.is_some() && self.features == FeatureSet::Soon {
            return Err(Error::usage("--vectors is for --features pronoun or rich"));
        }
        let extraction = Extraction {
            vectors: find_vectors(workspace, &self.vectors)?,
            ..Extraction::new(
                self.features,
                Revision::LATEST,
                self.window.unwrap_or(WINDOW),
            )
        };
        let spec = Extract {
            data,
            extraction,
            name: self.name.clone(),
        };
        let run = workspace.launch_one(spec.clone())?;
        let made = spec.made(&workspace.lab, &run.run)?;
        let made =
            made.ok_or_else(|| Error::damaged(format!("run {} has lost its dataset", run.id)))?;
        let dataset = Imported::load(&workspace.lab, made)?;
        Ok(Extracted {
            run,
            dataset,
            window: spec.extraction.window,
        })
    }

    fn page(&self, extracted: Extracted, context: &Context) -> Result<Page> {
        let mut page = context.page(extracted.run)?;
        page.blocks = dataset_page(&extracted.dataset).blocks;
        let reach = extracted.window.map_or(String::new(), |window| {
            format!(" Training pairs follow Soon's rule; the others reach {window} mentions back.")
        });
        page.paragraph(format!("Stored as '{}'.{reach}", self.name));
        Ok(page)
    }
}

const DATASET_HASH: &str = "dataset_hash";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extract {
    pub data: DataRef,
    #[serde(flatten)]
    pub extraction: Extraction,
    #[serde(rename = "as")]
    pub name: String,
}

impl Extract {
    /// The dataset that a finished run made.
    pub fn made(&self, lab: &Lab, run: &RunRecord) -> Result<Option<DataRef>> {
        let name = self.name.clone();
        let hash = lab.artifact(run, DATASET_HASH)?;
        Ok(hash.map(|HashRecord(hash)| DataRef { name, hash }))
    }
}

impl Experiment for Extract {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        self.extraction.describe(line);
        line.texts("as", [&self.name]);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        NewVersion::check_name(&self.name)?;
        limits::WINDOW.check("window", self.extraction.window)?;
        let corpus = lab.corpus(&self.data)?;
        let has_links = corpus.split(Split::Train).iter().any(Document::has_links);
        if self.extraction.features != FeatureSet::Pronoun && !has_links {
            return Err(nothing_to_learn(&self.data));
        }
        let documents = Vec::from_iter(corpus.documents().map(|(_, document)| document));
        let vectors = self.extraction.vectors.as_ref();
        vectors.map_or(Ok(()), |vectors| check_covers(lab, vectors, &documents))
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        run.announce("extracting");
        let data = self
            .extraction
            .pairs(run.lab, &*run.lab.corpus(&self.data)?, run.seed)?;
        for split in Split::ALL
            .into_iter()
            .filter(|&split| !data.range(split).is_empty())
        {
            let counts = data.label().counts(&data.labelled_rows(split));
            let positive = data.positive_class().map_or(0, |class| counts[class + 1]);
            run.metric(split, "pairs", data.range(split).len() as f64);
            run.metric(split, "positive_pairs", positive.into());
        }
        if let Some(remark) = features::constant_features(&data, &data.features()) {
            run.remark(remark);
        }
        let step = Step::Extract {
            source: self.data.name.clone(),
            extraction: self.extraction.clone(),
            seed: run.seed,
            features: self.extraction.revision.into(),
        };
        let version = step.version_of(&self.name, &data, Some(&self.data))?;
        let hash = version.data().hash.clone();
        run.artifact(DATASET_HASH, &HashRecord(hash.clone()));
        run.publish(version);
        // The summary that follows need not read it back.
        run.lab.once(&hash, || Ok(data)).map(drop)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_scores(page, lab, run)
    }

    fn figures(&self, _: &Lab, _: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        Ok(Vec::new())
    }
}
