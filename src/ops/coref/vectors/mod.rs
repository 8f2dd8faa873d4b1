//! `embed` and `import-vectors`: word vectors for corpora.

pub mod host;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::coref::Corpus;
use crate::engine::steps::Step;
use crate::error::{Error, Result};
use crate::ops::flags::{ArgExt, name_of};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::{DataRef, NewVersion};
use crate::table::Split;
use crate::vectors::{self, EncoderOptions, Passage, Precision, Vectors};
use host::StoreHost;

const USUAL_MODEL: &str = "FacebookAI/roberta-base";

const USUAL_PRECISION: Precision = Precision::Int8;

/// Run a pretrained encoder over corpora, and store a vector for each word
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "For other languages than English, use --model FacebookAI/xlm-roberta-base. After an interruption, the same command goes on.\n\n\
                        Example:\n  embed gum --as roberta"
)]
#[non_exhaustive]
pub struct EmbedRequest {
    /// Give every corpus that one run will train or test on
    #[arg(value_name = "CORPUS", required = true)]
    pub corpora: Vec<String>,
    /// The name of the vectors
    #[arg(long = "as", value_name = "NAME")]
    pub name: String,
    /// A BERT, RoBERTa or XLM-R model: its Hugging Face id, or its folder
    #[arg(long, value_name = "ID|PATH", usual(USUAL_MODEL))]
    pub model: Option<String>,
    /// Up to four layers to keep
    #[arg(
        long,
        value_name = "N",
        value_delimiter = ',',
        usual("the first, and those at 2/3 and 5/6 of the depth")
    )]
    pub layers: Vec<usize>,
    /// The arithmetic of the large products
    #[arg(long, ignore_case = true, usual(name_of(&USUAL_PRECISION)))]
    pub precision: Option<Precision>,
}

requires!(EmbedRequest { corpora: Vec<String>, name: String });

/// Store word vectors that another tool made
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  import-vectors mine states.safetensors --corpus gum")]
#[non_exhaustive]
pub struct ImportVectorsRequest {
    /// The name of the vectors
    pub name: String,
    /// A safetensors file with a tensor for each document id, of words by dimensions
    #[arg(value_name = "FILE")]
    pub file: PathBuf,
    /// The corpus whose words they are; repeat it for several
    #[arg(long = "corpus", value_name = "CORPUS", required = true)]
    pub corpora: Vec<String>,
}

requires!(ImportVectorsRequest { name: String, file: PathBuf, corpora: Vec<String> });

/// Word vectors that have been stored.
#[derive(Debug, Clone)]
pub struct StoredVectors {
    /// Their name and hash.
    pub data: DataRef,
    /// How many documents they cover.
    pub documents: usize,
    /// How many words those have.
    pub words: usize,
    /// The bytes of each vector.
    pub dimensions: usize,
    /// The encoder's options, and the hash of its weights.
    encoding: Option<(EncoderOptions, String)>,
}

impl Operation for EmbedRequest {
    type Answer = StoredVectors;

    fn perform(&self, workspace: &Workspace) -> Result<StoredVectors> {
        NewVersion::check_name(&self.name)?;
        let (source, corpora) = corpora_named(workspace, &self.corpora)?;
        let mut options = EncoderOptions {
            model: self.model.as_deref().unwrap_or(USUAL_MODEL).to_string(),
            layers: self.layers.clone(),
            precision: self.precision.unwrap_or(USUAL_PRECISION),
        };
        let host = StoreHost::new(&workspace.lab);
        let vectors = vectors::embed(&options, &passages_of(&corpora), &host);
        let vectors = vectors.map_err(|fault| host.explain(fault))?;
        if let Some(encoding) = &vectors.encoding {
            options.clone_from(&encoding.options);
        }
        let step = Step::Embed {
            corpora: self.corpora.clone(),
            options,
        };
        let version = step.version_of(&self.name, &vectors, Some(&source))?;
        workspace.store().put_encoded(host.job(), &version)?;
        Ok(StoredVectors::new(version.data().clone(), vectors))
    }

    fn page(&self, vectors: StoredVectors, _: &Context) -> Result<Page> {
        Ok(vectors.page())
    }
}

impl Operation for ImportVectorsRequest {
    type Answer = StoredVectors;

    fn perform(&self, workspace: &Workspace) -> Result<StoredVectors> {
        NewVersion::check_name(&self.name)?;
        let (source, corpora) = corpora_named(workspace, &self.corpora)?;
        workspace.lab.announce("reading vectors");
        let vectors = vectors::import(&self.file, &passages_of(&corpora), None)?;
        let step = Step::ImportVectors {
            corpora: self.corpora.clone(),
            file: self.file.clone(),
        };
        let data = workspace
            .lab
            .put(&self.name, &vectors, &step, Some(&source))?;
        Ok(StoredVectors::new(data, vectors))
    }

    fn page(&self, vectors: StoredVectors, _: &Context) -> Result<Page> {
        Ok(vectors.page())
    }
}

impl StoredVectors {
    fn new(data: DataRef, vectors: Vectors) -> Self {
        Self {
            data,
            documents: vectors.documents(),
            words: vectors.words(),
            dimensions: vectors.shape().width(),
            encoding: vectors
                .encoding
                .map(|encoding| (encoding.options, encoding.weights)),
        }
    }

    fn page(self) -> Page {
        let Self {
            data: DataRef { name, hash },
            documents,
            words,
            dimensions,
            encoding,
        } = self;
        let origin = encoding
            .as_ref()
            .map_or("Imported".to_string(), |(options, weights)| {
                let layers = Vec::from_iter(options.layers.iter().map(usize::to_string)).join(", ");
                format!(
                    "From layers {layers} of {} (weights {weights:.12})",
                    options.model
                )
            });
        let title = format!(
            "Vectors {name} ({hash:.12}): {words} words of {documents} documents, {dimensions} bytes each\n{origin}. \
             Use them with `resolve CORPUS --vectors {name}`."
        );
        let (options, weights) = encoding.unzip();
        let page = Page::titled(title)
            .field("name", name)
            .field("hash", hash)
            .field("documents", documents);
        page.field("words", words)
            .field("dimensions", dimensions)
            .field("model", options.map(|options| options.model))
            .field("weights", weights)
    }
}

/// Where no corpus has training documents, all of them count as such.
fn passages_of(corpora: &[Arc<Corpus>]) -> Vec<Passage<'_>> {
    let has_training = corpora
        .iter()
        .any(|corpus| !corpus.split(Split::Train).is_empty());
    let documents = corpora.iter().flat_map(|corpus| corpus.documents());
    let passages = documents.map(|(split, document)| Passage {
        is_training: split == Split::Train || !has_training,
        ..document.passage()
    });
    passages.collect()
}

/// The first of them, and all their contents.
fn corpora_named(workspace: &Workspace, names: &[String]) -> Result<(DataRef, Vec<Arc<Corpus>>)> {
    let found = names
        .iter()
        .map(|name| workspace.store().find::<Corpus>(name));
    let found: Vec<DataRef> = found.collect::<Result<_>>()?;
    let corpora = found
        .iter()
        .map(|data| workspace.lab.corpus(data))
        .collect::<Result<_>>()?;
    let first = found
        .into_iter()
        .next()
        .ok_or_else(|| Error::usage("name a corpus"))?;
    Ok((first, corpora))
}

pub fn find_vectors(workspace: &Workspace, name: &Option<String>) -> Result<Option<DataRef>> {
    name.as_ref()
        .map(|name| workspace.store().find::<Vectors>(name))
        .transpose()
}
