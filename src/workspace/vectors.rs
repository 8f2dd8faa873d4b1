//! `embed` and `import-vectors`, and the vectors of the new documents that `apply` is given.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Workspace;
use crate::coref::Corpus;
use crate::error::{Error, Result};
use crate::experiment::Lab;
use crate::experiment::apply_documents::VectorSource;
use crate::experiment::steps::Step;
use crate::store::{DataRef, NewVersion};
use crate::table::Split;
use crate::vectors::{self, EncoderOptions, Host, Passage, Precision, Vectors};

const USUAL_MODEL: &str = "FacebookAI/roberta-base";
const USUAL_PRECISION: Precision = Precision::Int8;

/// What is left empty has its default.
pub struct EmbedRequest {
    pub corpora: Vec<String>,
    pub name: String,
    pub model: Option<String>,
    pub layers: Vec<usize>,
    pub precision: Option<Precision>,
}

pub struct ImportVectorsRequest {
    pub corpora: Vec<String>,
    pub name: String,
    pub file: PathBuf,
}

pub struct StoredVectors {
    pub data: DataRef,
    pub vectors: Arc<Vectors>,
}

/// Shows an encoder's progress, and keeps its parts in the store.
struct StoreHost<'a> {
    lab: &'a Lab,
    job: OnceLock<String>,
}

impl<'a> StoreHost<'a> {
    fn new(lab: &'a Lab) -> Self {
        Self {
            lab,
            job: OnceLock::new(),
        }
    }

    fn job(&self) -> &str {
        self.job.get().map_or("", String::as_str)
    }

    fn explain(&self, fault: Error) -> Error {
        if matches!(fault, Error::Interrupted) && self.job.get().is_some() {
            self.tell("what is encoded so far is kept, and the same command will go on from there");
        }
        fault
    }
}

impl Host for StoreHost<'_> {
    fn tell(&self, notice: &str) {
        self.lab.tell(notice);
    }

    fn progress(&self, what: &str, done: usize, total: usize) {
        self.lab.progress(what, done, (total > 0).then_some(total));
    }

    fn recall(&self, job: &str, part: usize) -> Result<Option<Vec<u8>>> {
        self.job.get_or_init(|| job.to_string());
        self.lab.store.encoder_part(job, part)
    }

    fn keep(&self, job: &str, parts: &[(usize, Vec<u8>)]) -> Result<()> {
        self.lab.store.keep_encoder_parts(job, parts)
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

impl Workspace {
    /// The first of them, and all their contents.
    fn corpora_named(&self, names: &[String]) -> Result<(DataRef, Vec<Arc<Corpus>>)> {
        let found = names.iter().map(|name| self.store().find::<Corpus>(name));
        let found: Vec<DataRef> = found.collect::<Result<_>>()?;
        let corpora = found
            .iter()
            .map(|data| self.lab.corpus(data))
            .collect::<Result<_>>()?;
        let first = found
            .into_iter()
            .next()
            .ok_or_else(|| Error::usage("name a corpus"))?;
        Ok((first, corpora))
    }

    pub(super) fn find_vectors(&self, name: &Option<String>) -> Result<Option<DataRef>> {
        name.as_ref()
            .map(|name| self.store().find::<Vectors>(name))
            .transpose()
    }

    pub(crate) fn embed(&self, request: EmbedRequest) -> Result<StoredVectors> {
        NewVersion::check_name(&request.name)?;
        let (source, corpora) = self.corpora_named(&request.corpora)?;
        let mut options = EncoderOptions {
            model: request.model.unwrap_or_else(|| USUAL_MODEL.to_string()),
            layers: request.layers,
            precision: request.precision.unwrap_or(USUAL_PRECISION),
        };
        let host = StoreHost::new(&self.lab);
        let vectors = vectors::embed(&options, &passages_of(&corpora), &host);
        let vectors = vectors.map_err(|fault| host.explain(fault))?;
        if let Some(encoding) = &vectors.encoding {
            options.clone_from(&encoding.options);
        }
        let step = Step::Embed {
            corpora: request.corpora,
            options,
        };
        let version = step.version_of(&request.name, &vectors, Some(&source))?;
        self.store().put_encoded(host.job(), &version)?;
        Ok(StoredVectors {
            data: version.data().clone(),
            vectors: Arc::new(vectors),
        })
    }

    pub(crate) fn import_vectors(&self, request: ImportVectorsRequest) -> Result<StoredVectors> {
        NewVersion::check_name(&request.name)?;
        let (source, corpora) = self.corpora_named(&request.corpora)?;
        self.lab.announce("reading vectors");
        let vectors = vectors::import(&request.file, &passages_of(&corpora), None)?;
        let step = Step::ImportVectors {
            corpora: request.corpora,
            file: request.file,
        };
        let data = self
            .lab
            .put(&request.name, &vectors, &step, Some(&source))?;
        Ok(StoredVectors {
            data,
            vectors: Arc::new(vectors),
        })
    }

    /// Vectors for `corpus` in the space of those that a model learnt from: from a file, from those, or from their encoder.
    pub(super) fn vectors_like(
        &self,
        learnt: &DataRef,
        corpus: &Corpus,
        VectorSource { file, encoder }: &VectorSource,
    ) -> Result<Vectors> {
        let earlier = self.lab.load::<Vectors>(learnt)?;
        let passages = Vec::from_iter(corpus.documents().map(|(_, document)| document.passage()));
        match (&earlier.encoding, file, earlier.only(&passages)) {
            (None, Some(file), _) => vectors::import(file, &passages, Some(&earlier.projection)),
            (Some(_), Some(_), _) => Err(Error::usage(
                "--vectors is for a run on imported vectors; this one embeds new text itself",
            )),
            (_, None, Some(known)) => Ok(known),
            (None, None, None) => Err(Error::failed(format!(
                "the run learnt from the imported vectors '{}'; make those of the new documents in the same way, \
                 and give them with --vectors FILE",
                learnt.name
            ))),
            (Some(encoding), None, None) => {
                let (host, model) = (
                    StoreHost::new(&self.lab),
                    encoder.as_ref().unwrap_or(&encoding.options.model),
                );
                let made =
                    vectors::embed_like(encoding, &earlier.projection, model, &passages, &host);
                let made = made.map_err(|fault| host.explain(fault))?;
                self.store().drop_encoder_parts(host.job())?;
                Ok(made)
            }
        }
    }
}
