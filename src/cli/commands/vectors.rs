//! `embed` and `import-vectors`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;
use crate::report::views::vectors::summary;
use crate::vectors::Precision;
use crate::workspace::vectors::{EmbedRequest, ImportVectorsRequest};

/// Run a pretrained encoder over corpora, and store a vector for each word
#[derive(Args)]
#[command(
    after_help = "For other languages than English, use --model FacebookAI/xlm-roberta-base. After an interruption, the same command goes on.\n\n\
    Example:\n  embed gum --as roberta"
)]
pub struct Embed {
    /// Give every corpus that one run will train or test on
    #[arg(value_name = "CORPUS", required = true)]
    corpora: Vec<String>,
    /// The name of the vectors
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    /// A BERT, RoBERTa or XLM-R model: its Hugging Face id, or its folder [default: FacebookAI/roberta-base]
    #[arg(long, value_name = "ID|PATH")]
    model: Option<String>,
    /// Up to four layers to keep [default: the first, and those at 2/3 and 5/6 of the depth]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    layers: Vec<usize>,
    /// The arithmetic of the large products [default: int8]
    #[arg(long, ignore_case = true)]
    precision: Option<Precision>,
}

impl Embed {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        Ok(summary(&context.workspace.embed(EmbedRequest {
            corpora: self.corpora.clone(),
            name: self.name.clone(),
            model: self.model.clone(),
            layers: self.layers.clone(),
            precision: self.precision,
        })?))
    }
}

/// Store word vectors that another tool made
#[derive(Args)]
#[command(after_help = "Example:\n  import-vectors mine states.safetensors --corpus gum")]
pub struct ImportVectors {
    name: String,
    /// A safetensors file with a tensor for each document id, of words by dimensions
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The corpus whose words they are; repeat it for several
    #[arg(long = "corpus", value_name = "CORPUS", required = true)]
    corpora: Vec<String>,
}

impl ImportVectors {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        Ok(summary(&context.workspace.import_vectors(
            ImportVectorsRequest {
                corpora: self.corpora.clone(),
                name: self.name.clone(),
                file: self.file.clone(),
            },
        )?))
    }
}
