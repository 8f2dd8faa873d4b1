//! `study jia`: the reduct, the LEM2 systems and the three other systems of Jia et al., with paired intervals.

mod figures;
mod page;
pub mod spec;

use clap::Args;

use crate::coref::Corpus;
use crate::engine::limits;
use crate::error::{Error, Result};
use crate::ops::coref::resolve::spec::JIA_THRESHOLD;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::operation::requires;
use crate::ops::tables::training::spec::USUAL_FOLDS;
use crate::ops::workspace::Workspace;
use crate::store::ScoredSplit;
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
    /// Where the systems are compared: on the test split, or in folds of the training documents
    #[arg(long, ignore_case = true, value_parser = ["test", "cv"], usual("cv with genres or --outer, and else test"))]
    pub on: Option<String>,
    /// How many folds
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS), usual(format!("{USUAL_FOLDS}, or as many as the smallest group can fill")))]
    pub outer: Option<usize>,
    /// That of every LEM2 system with majority rules
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE), usual(format!("{JIA_THRESHOLD}, as in resolve --system jia")))]
    pub threshold: Option<f64>,
}

requires!(JiaRequest { corpus: String });

impl JiaRequest {
    pub(super) fn spec(&self, workspace: &Workspace) -> Result<Jia> {
        let data = workspace.store().find::<Corpus>(&self.corpus)?;
        let genres = match (!self.genres.is_empty()).then(|| self.genres.join(",")) {
            None if self.by_genre => Some(Jia::usual_genres(&*workspace.lab.corpus(&data)?)?),
            given => given,
        };
        let usual = if genres.is_some() || self.outer.is_some() {
            ScoredSplit::Cv
        } else {
            ScoredSplit::Test
        };
        let on = self
            .on
            .as_ref()
            .map_or(Some(usual), |on| ScoredSplit::named(&on.to_lowercase()));
        let mut study = Jia {
            data,
            genres,
            on,
            outer: self.outer,
            threshold: Some(self.threshold.unwrap_or(JIA_THRESHOLD)),
            has_baseline: true,
        };
        match (on, self.outer) {
            (Some(ScoredSplit::Cv), None) => {
                study.outer = Some(study.most_folds(&workspace.lab)?.clamp(2, USUAL_FOLDS))
            }
            (Some(ScoredSplit::Cv), _) | (Some(ScoredSplit::Test), None) => {}
            _ => {
                return Err(Error::usage(
                    "the study is --on test, or --on cv with its --outer folds",
                ));
            }
        }
        Ok(study)
    }
}
