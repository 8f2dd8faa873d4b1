//! Vectors that another tool made: a tensor for each document, with a row for each word.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::projection::SAMPLE_WORDS;
use super::tensor_file::TensorFile;
use super::{Passage, Projection, Vectors};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::matrix::Matrix;

const MOST_DIMENSIONS: usize = 8192;

/// With `known`, they are shortened as earlier vectors were. The same file gives the same bytes on any machine.
pub fn import(path: &Path, passages: &[Passage], known: Option<&Projection>) -> Result<Vectors> {
    let mut file = TensorFile::open(path)?;
    let dimensions = check_sides(&file, passages)?;
    let projection = match known {
        None => Projection::learn_wide(&[&[sample(&mut file, passages, dimensions)?]])?,
        Some(known) if (known.shape().parts, known.inputs()) == (1, dimensions) => known.clone(),
        Some(known) => {
            let learnt = known.inputs();
            return Err(file.fault(format!(
                "has {dimensions} dimensions, and the model learnt from {learnt}"
            )));
        }
    };
    let mut documents = BTreeMap::new();
    for passage in passages {
        interrupt::check()?;
        let bytes = projection.apply(&[file.matrix(passage.id)?]);
        documents.insert(passage.key(), Arc::new(ByteBuf::from(bytes)));
    }
    Ok(Vectors {
        encoding: None,
        projection,
        documents,
    })
}

/// Gives the dimensions that all the tensors have.
fn check_sides(file: &TensorFile, passages: &[Passage]) -> Result<usize> {
    let mut first = None;
    for Passage { id, words, .. } in passages {
        if !file.has(id) {
            let unknown = Error::unknown("tensor", id, file.names());
            return Err(file.fault(format!(
                "needs a tensor for each document, named by its id: {unknown}"
            )));
        }
        let (rows, columns) = file.sides(id)?;
        if rows != words.len() {
            return Err(file.fault(format!(
                "'{id}' has {rows} rows, and its document {} words; give one row for each word, \
                 and none for subwords, multiword tokens or empty nodes",
                words.len()
            )));
        }
        let dimensions = *first.get_or_insert(columns);
        if columns != dimensions {
            return Err(file.fault(format!(
                "'{id}' has {columns} dimensions, and the tensors before it {dimensions}"
            )));
        }
    }
    first
        .filter(|dimensions| (1..=MOST_DIMENSIONS).contains(dimensions))
        .ok_or_else(|| {
            file.fault(format!(
                "a vector may have 1 to {MOST_DIMENSIONS} dimensions"
            ))
        })
}

/// Words at even steps through the training documents.
fn sample(file: &mut TensorFile, passages: &[Passage], dimensions: usize) -> Result<Matrix> {
    let training = Vec::from_iter(passages.iter().filter(|passage| passage.is_training));
    let words: usize = training.iter().map(|passage| passage.words.len()).sum();
    let (step, mut cells) = (words.div_ceil(SAMPLE_WORDS).max(1), Vec::new());
    for passage in training {
        interrupt::check()?;
        let states = file.matrix(passage.id)?;
        cells.extend(
            (0..states.rows)
                .step_by(step)
                .flat_map(|word| states.row(word)),
        );
    }
    Ok(Matrix::of(cells.len() / dimensions, dimensions, cells))
}
