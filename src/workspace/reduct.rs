//! `reduct`, on a dataset or on a corpus.

use super::{Features, Recorded, Workspace};
use crate::coref::Corpus;
use crate::error::Result;
use crate::experiment::reduct::{CorpusReduct, Reduct};
use crate::rough::DEFAULT_LIMIT;
use crate::table::Dataset;

const NOT_DISCRETIZED: &str = "none";
const DEFAULT_INTERVALS: usize = 5;

pub struct ReductRequest {
    /// A dataset; or a corpus, for Jia's features on Soon's training pairs.
    pub data: String,
    pub all: bool,
    pub max_reducts: Option<usize>,
    pub johnson: bool,
    pub features: Features,
    pub discretize: Option<String>,
    pub intervals: Option<usize>,
    /// For a corpus. Empty for all.
    pub genres: Vec<String>,
}

impl Workspace {
    pub(crate) fn reduct(&self, request: ReductRequest) -> Result<Recorded> {
        let discretize = request
            .discretize
            .as_deref()
            .unwrap_or(NOT_DISCRETIZED)
            .to_lowercase();
        let suits_a_corpus = !request.all
            && !request.johnson
            && !request.features.is_given()
            && discretize == NOT_DISCRETIZED;
        let dataset = self.store().find::<Dataset>(&request.data);
        let corpus = self.store().find::<Corpus>(&request.data);
        if !request.genres.is_empty() || (suits_a_corpus && dataset.is_err() && corpus.is_ok()) {
            return self.launch_one(CorpusReduct {
                data: corpus?,
                genres: request.genres,
            });
        }
        let data = dataset?;
        let (features, features_from) =
            self.resolve_features(&request.features, Some(&*self.lab.dataset(&data)?))?;
        self.launch_one(Reduct {
            data,
            features,
            features_from,
            all: request.all,
            max_reducts: request
                .all
                .then(|| request.max_reducts.unwrap_or(DEFAULT_LIMIT)),
            johnson: request.johnson,
            discretize,
            intervals: request.intervals.unwrap_or(DEFAULT_INTERVALS),
        })
    }
}
