//! `study dusek` and `study jia`.

use super::{Recorded, Workspace};
use crate::coref::Corpus;
use crate::error::Result;
use crate::experiment::dusek::Dusek;
use crate::experiment::jia::Jia;
use crate::experiment::select::On;
use crate::table::Dataset;

/// What is not given is as in the paper.
pub struct DusekRequest {
    pub dataset: String,
    /// The default is the paper's test, and beside it dev or cv.
    pub on: Vec<On>,
    pub pool: Option<Vec<String>>,
    pub start: Option<Vec<String>>,
    pub k: Option<Vec<usize>>,
    pub cp: Option<Vec<f64>>,
    pub repeats: Option<usize>,
}

pub struct JiaRequest {
    pub corpus: String,
    /// Whether the study is repeated for the usual groups of genres.
    pub by_genre: bool,
    /// Groups of the user's own, as in `written=news,bio;spoken=vlog`.
    pub genres: Option<String>,
}

impl Workspace {
    pub(crate) fn study_dusek(&self, request: DusekRequest) -> Result<Recorded> {
        let data = self.store().find::<Dataset>(&request.dataset)?;
        let in_order = [On::Test, On::Dev, On::Cv].into_iter();
        let on = match request.on.is_empty() {
            true => vec![On::Test, On::honest(&*self.lab.dataset(&data)?)],
            false => in_order.filter(|on| request.on.contains(on)).collect(),
        };
        let paper = Dusek::as_in_paper(data, on);
        self.launch_one(Dusek {
            k: request.k.unwrap_or(paper.k),
            cp: request.cp.unwrap_or(paper.cp),
            repeats: request.repeats.unwrap_or(paper.repeats),
            pool: request.pool.unwrap_or(paper.pool),
            start: request.start.unwrap_or(paper.start),
            ..paper
        })
    }

    pub(crate) fn study_jia(&self, request: JiaRequest) -> Result<Recorded> {
        let data = self.store().find::<Corpus>(&request.corpus)?;
        let genres = match request.genres {
            None if request.by_genre => Some(Jia::usual_genres(&*self.lab.corpus(&data)?)?),
            own => own,
        };
        self.launch_one(Jia { data, genres })
    }
}
