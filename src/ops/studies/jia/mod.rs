//! `study jia`: the reduct, the LEM2 systems and the three other systems of Jia et al., with paired intervals.

mod figures;
mod page;
pub mod spec;

use clap::Args;

use crate::coref::Corpus;
use crate::error::Result;
use crate::ops::flags::{ArgExt, Names, names};
use crate::ops::operation::requires;
use crate::ops::workspace::Workspace;
use spec::Jia;

/// Jia's rough-set resolver, beside Soon's, Yang's and Zhang's systems
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  study jia gum --by-genre")]
#[non_exhaustive]
pub struct JiaRequest {
    /// The corpus's name
    pub corpus: String,
    /// Repeat the study for groups of genres: three groups for GUM's, else one for each genre
    #[arg(long)]
    pub by_genre: bool,
    /// Groups of your own, which imply --by-genre
    #[arg(long, value_name = "NAME=A,B;NAME=C", value_parser = names, optional())]
    pub genres: Names,
}

requires!(JiaRequest { corpus: String });

impl JiaRequest {
    pub(super) fn spec(&self, workspace: &Workspace) -> Result<Jia> {
        let data = workspace.store().find::<Corpus>(&self.corpus)?;
        let genres = match (!self.genres.is_empty()).then(|| self.genres.join(",")) {
            None if self.by_genre => Some(Jia::usual_genres(&*workspace.lab.corpus(&data)?)?),
            given => given,
        };
        Ok(Jia { data, genres })
    }
}
