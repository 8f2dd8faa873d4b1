//! `score`.

use std::path::PathBuf;

use clap::Args;

use super::score_flags::ScoreFlags;
use crate::cli::context::Context;
use crate::coref::format::ReadOptions;
use crate::coref::format::load::ScoreOptions;
use crate::error::Result;
use crate::report::Page;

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
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.score(&ScoreOptions {
            key: self.key.clone(),
            response: self.response.clone(),
            reading: ReadOptions {
                encoding: self.encoding.clone(),
                clusters_key: self.clusters_key.clone(),
            },
            rules: self.scoring.choices(),
        })?)
    }
}
