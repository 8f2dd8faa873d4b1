//! The stored word vectors that a run reads.

use super::command_line::CommandLine;
use super::lab::Lab;
use crate::coref::Document;
use crate::error::{Error, Result};
use crate::store::DataRef;
use crate::vectors::Vectors;

/// Raised when the networks over vectors learn otherwise than before.
const NETWORKS_REVISION: u32 = 1;

pub fn describe_vectors(line: &mut CommandLine, vectors: &Option<DataRef>) {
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
pub fn with_vectors(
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
pub fn check_covers(lab: &Lab, vectors: &DataRef, documents: &[&Document]) -> Result<()> {
    let all = lab.load::<Vectors>(vectors)?;
    let missed = documents
        .iter()
        .find(|document| all.of(&document.passage()).is_none());
    missed.map_or(Ok(()), |document| Err(lacking(vectors, document)))
}
