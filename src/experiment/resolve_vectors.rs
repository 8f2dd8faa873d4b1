//! What `--vectors` changes in a resolver: its features, how it finds mentions, and what it can be applied to.

use super::command_line::CommandLine;
use super::resolve::{Mentions, Resolve};
use super::steps::PairSource;
use super::{Lab, Run};
use crate::coref::features::FeatureSet;
use crate::coref::format::plain::Conventions;
use crate::coref::{Document, Finding};
use crate::error::{Error, Result};
use crate::store::{DataRef, RunRecord};
use crate::table::Split;
use crate::vectors::Vectors;

/// Raised when the networks over vectors learn otherwise than before.
const NETWORKS_REVISION: u32 = 1;
const SAVED_CONVENTIONS: &str = "word conventions";

pub(super) fn describe_vectors(line: &mut CommandLine, vectors: &Option<DataRef>) {
    line.other_data("vectors", vectors);
    if vectors.is_some() {
        line.revisions.add("vector networks", NETWORKS_REVISION);
    }
}

fn lacking(vectors: &DataRef, document: &Document) -> Error {
    Error::failed(format!(
        "the vectors '{}' have none for the document '{}'; give `embed` or `import-vectors` every corpus that the run reads",
        vectors.name, document.id
    ))
}

/// Copies of the documents, with the vectors of their words.
pub(super) fn with_vectors(
    lab: &Lab,
    vectors: &DataRef,
    documents: &[&Document],
) -> Result<Vec<Document>> {
    let all = lab.load::<Vectors>(vectors)?;
    let copy = |document: &&Document| {
        document
            .with_vectors(&all)
            .ok_or_else(|| lacking(vectors, document))
    };
    documents.iter().map(copy).collect()
}

/// Refuses vectors that lack a document.
pub(super) fn check_covers(lab: &Lab, vectors: &DataRef, documents: &[&Document]) -> Result<()> {
    let all = lab.load::<Vectors>(vectors)?;
    let missed = documents
        .iter()
        .find(|document| all.of(&document.passage()).is_none());
    missed.map_or(Ok(()), |document| Err(lacking(vectors, document)))
}

impl Resolve {
    /// With the group `vectors`, if it has any.
    pub fn feature_set(&self) -> Option<FeatureSet> {
        self.features
            .map(|set| set.with_vectors_if(self.vectors.is_some()))
    }

    /// Whether a network over the vectors finds its mentions. `detect` does without, where that whole group is left out.
    pub fn finds_by_vectors(&self) -> bool {
        let uses_group = |set: FeatureSet| {
            self.choice()
                .of_set(set)
                .is_ok_and(|usage| usage.has_vectors())
        };
        match self.mentions {
            Mentions::Gold => false,
            Mentions::Detect => {
                self.vectors.is_some()
                    && self
                        .feature_set()
                        .filter(|&set| set != FeatureSet::Soon)
                        .is_none_or(uses_group)
            }
            Mentions::Spans => true,
        }
    }

    pub(super) fn finding(&self) -> Finding {
        let reads_trees = self.mentions == Mentions::Detect;
        match self.mention_above {
            None => Finding::Marked,
            Some(above) if self.finds_by_vectors() => Finding::ByVectors { above, reads_trees },
            Some(above) => Finding::InTrees { above },
        }
    }

    pub(super) fn check_vectors(&self, lab: &Lab) -> Result<()> {
        let is_rich = self.features == Some(FeatureSet::Rich);
        let fault = match &self.vectors {
            None if self.mentions != Mentions::Spans => return Ok(()),
            None => {
                "--mentions spans finds mentions from word vectors; make some with `embed`, and give --vectors"
            }
            Some(_) if self.pairs.is_some() => {
                "--vectors cannot go with --pairs; give them to `extract`, and the pairs will have their columns"
            }
            Some(_) if !is_rich && self.mentions == Mentions::Gold => {
                "on gold mentions, only the rich features read --vectors"
            }
            Some(vectors) => {
                let covers =
                    |split| check_covers(lab, vectors, &self.selection(lab, split)?.documents());
                return Split::ALL.into_iter().try_for_each(covers);
            }
        };
        Err(Error::usage(fault))
    }

    /// The vectors that it learnt from, by themselves or through its table of pairs.
    pub fn learnt_vectors(&self, lab: &Lab) -> Result<Option<DataRef>> {
        let Some(pairs) = &self.pairs else {
            return Ok(self.vectors.clone());
        };
        Ok(PairSource::find(lab, pairs)?.and_then(|source| source.extraction.vectors))
    }

    /// A resolver that needs no parse can be given plain text, which must then be cut as its corpus was.
    pub(super) fn save_conventions(&self, run: &Run, train: &[&Document]) {
        if self.mentions == Mentions::Spans {
            let texts = Vec::from_iter(train.iter().map(|document| &document.text));
            run.save_model(SAVED_CONVENTIONS, &Conventions::learn(&texts));
        }
    }
}

/// How the run `model` would have plain text cut into words.
pub fn saved_conventions(lab: &Lab, model: &RunRecord) -> Result<Conventions> {
    lab.saved_model(model, SAVED_CONVENTIONS)?.ok_or_else(|| {
        Error::failed(format!(
            "this is plain text, and run {} needs marked mentions or trees. For plain text, `embed` a corpus and train with\n  \
             resolve CORPUS --vectors NAME --mentions spans --hide lemmas,pos,feats,syntax,speakers",
            model.id
        ))
    })
}
