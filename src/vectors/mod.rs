//! One short vector for each word, from a pretrained encoder or from any other tool.
//!
//! An encoder's floats differ between processors, so vectors are data. They are made once and stored, and all that is
//! computed from the stored bytes is exact. The structs here are their frozen form.

#[cfg_attr(not(feature = "encoder"), path = "no_encoder.rs")]
mod encoder;
mod import;
mod projection;
mod tensor_file;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use encoder::{embed, embed_like};
pub use import::import;
pub use projection::Projection;

use crate::error::{Error, Result};

/// The arithmetic of an encoder's large products.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// 32-bit floats, as the model was trained
    Float,
    /// 8-bit integers, which are faster
    Int8,
}

/// What `embed` is asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EncoderOptions {
    /// A Hugging Face id, or a folder.
    pub model: String,
    /// The layers whose outputs are kept, ascending from 1. Empty for the usual ones.
    pub layers: Vec<usize>,
    pub precision: Precision,
}

/// What made some vectors, and must make those of any new text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub options: EncoderOptions,
    /// The BLAKE3 of the file of weights.
    pub weights: String,
}

/// A document as an encoder sees it.
pub struct Passage<'a> {
    pub id: &'a str,
    pub words: Vec<&'a str>,
    /// Whether the projection may be learnt from it.
    pub is_training: bool,
}

impl Passage<'_> {
    /// Vectors are found by the words alone, so they serve any subset or other annotation of a corpus.
    fn key(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for word in &self.words {
            hasher.update(word.as_bytes()).update(&[0]);
        }
        hasher.finalize().to_string()
    }
}

/// Whoever waits for an encoder: it hears of progress, and keeps finished parts for after an interruption.
#[cfg_attr(not(feature = "encoder"), allow(dead_code))]
pub trait Host: Sync {
    /// A line that the user should see even where there is no progress bar.
    fn tell(&self, notice: &str);

    fn progress(&self, what: &str, done: usize, total: usize);

    /// `job` names all that the part depends on.
    fn recall(&self, job: &str, part: usize) -> Result<Option<Vec<u8>>>;

    fn keep(&self, job: &str, parts: &[(usize, Vec<u8>)]) -> Result<()>;
}

/// The vectors of some documents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Vectors {
    /// `None` for imported ones.
    pub encoding: Option<Encoding>,
    pub projection: Projection,
    /// By the key of their words: a signed byte for each word and dimension.
    documents: BTreeMap<String, Arc<ByteBuf>>,
}

impl Vectors {
    pub fn shape(&self) -> Shape {
        self.projection.shape()
    }

    pub fn is_sound(&self) -> bool {
        let has_whole_words =
            |bytes: &Arc<ByteBuf>| bytes.len().is_multiple_of(self.shape().width());
        self.projection.is_sound() && self.documents.values().all(has_whole_words)
    }

    pub fn documents(&self) -> usize {
        self.documents.len()
    }

    pub fn words(&self) -> usize {
        let bytes = self.documents.values().map(|bytes| bytes.len());
        bytes.sum::<usize>() / self.shape().width()
    }

    pub fn of(&self, passage: &Passage) -> Option<WordVectors> {
        let (bytes, shape) = (
            Arc::clone(self.documents.get(&passage.key())?),
            self.shape(),
        );
        (bytes.len() == passage.words.len() * shape.width()).then_some(WordVectors { bytes, shape })
    }

    /// The vectors of these passages alone, if it has them all.
    pub fn only(&self, passages: &[Passage]) -> Option<Self> {
        let vectors_of = |passage: &Passage| Some((passage.key(), self.of(passage)?.bytes));
        Some(Self {
            encoding: self.encoding.clone(),
            projection: self.projection.clone(),
            documents: passages.iter().map(vectors_of).collect::<Option<_>>()?,
        })
    }
}

/// A word's vector has a part for each layer that was kept, the lowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub parts: usize,
    /// The dimensions of one part.
    pub size: usize,
}

impl Shape {
    pub fn width(self) -> usize {
        self.parts * self.size
    }

    pub fn is_possible(self) -> bool {
        let width = self.parts.checked_mul(self.size);
        width.is_some_and(|width| (1..=projection::WIDEST).contains(&width))
    }

    /// Only a store that was edited can give a model vectors of another shape than it learnt from.
    pub fn check_is(self, learnt: Self) -> Result<()> {
        match self == learnt {
            true => Ok(()),
            false => Err(Error::damaged(
                "the vectors do not have the shape that the model learnt from",
            )),
        }
    }

    pub fn part(self, at: usize) -> Range<usize> {
        at * self.size..(at + 1) * self.size
    }

    pub fn lowest(self) -> Range<usize> {
        self.part(0)
    }

    pub fn top(self) -> Range<usize> {
        self.part(self.parts - 1)
    }

    /// All parts but the lowest, unless that is the only one.
    pub fn upper(self) -> Range<usize> {
        self.size.min(self.top().start)..self.width()
    }
}

/// The vectors of one document. Over the training words, each dimension has mean 0 and variance near 1.
#[derive(Debug, Clone, PartialEq)]
pub struct WordVectors {
    bytes: Arc<ByteBuf>,
    pub shape: Shape,
}

impl WordVectors {
    /// Adds `weight` times a word's vector to `sum`, which is as long as all its parts.
    #[inline(always)]
    pub fn add_to(&self, word: usize, weight: f32, sum: &mut [f32]) {
        let (width, factor) = (
            self.shape.width(),
            weight / projection::STEPS_IN_A_DEVIATION,
        );
        for (sum, &byte) in sum.iter_mut().zip(&self.bytes[word * width..][..width]) {
            *sum += factor * f32::from(byte.cast_signed());
        }
    }
}
