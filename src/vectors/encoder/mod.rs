//! Runs a frozen BERT, RoBERTa or XLM-R encoder over documents, window by window.

mod config;
mod files;
mod hub;
mod layer;
mod linear;
mod network;
mod subwords;
#[cfg(test)]
mod tests;
mod wordpiece;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde_bytes::ByteBuf;

use self::config::Config;
use self::files::ModelFiles;
use self::network::Network;
use self::subwords::{Subwords, Window};
use super::projection::SAMPLE_WORDS;
use super::{EncoderOptions, Encoding, Host, Passage, Projection, Vectors};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::matrix::{Matrix, add_scaled};

/// Each thread encodes this many windows between two saves.
const WINDOWS_IN_A_BATCH: usize = 4;
/// The part of a job that holds its projection. Its windows follow.
const PROJECTION_PART: usize = 0;
/// Any prose shows which of an encoder's dimensions are large. It never changes, so that new text is treated as old was.
const CALIBRATION: &str = "When the ferry finally left the harbour , Marta counted the 14 crates again . \
    She had promised her brother that none of them would be lost , and he had believed her . \
    The captain , an old man from the north , said that the weather would hold until Friday . \
    Why did nobody ask him how he knew ? I think that we were all too tired to care .";

/// Encodes the passages, and learns their projection from those of training.
pub fn embed(options: &EncoderOptions, passages: &[Passage], host: &dyn Host) -> Result<Vectors> {
    let files = ModelFiles::find(&options.model, host)?;
    Encoder::load(&files, files.weights_hash()?, options, host)?.encode(passages, None, host)
}

/// Encodes new passages as earlier ones were. `model` says where that encoder is now.
pub fn embed_like(
    earlier: &Encoding,
    projection: &Projection,
    model: &str,
    passages: &[Passage],
    host: &dyn Host,
) -> Result<Vectors> {
    let files = ModelFiles::find(model, host)?;
    let weights = files.weights_hash()?;
    if weights != earlier.weights {
        return Err(Error::failed(format!(
            "the weights of '{model}' ({weights:.12}) are not those that the run's vectors were made with ({:.12}); \
             give --encoder with a folder that has those, or embed and train again",
            earlier.weights
        )));
    }
    let encoder = Encoder::load(&files, weights, &earlier.options, host)?;
    let layers = encoder.encoding.options.layers.len();
    if (projection.shape().parts, projection.inputs()) != (layers, encoder.network.dimensions()) {
        return Err(Error::damaged(
            "the stored vectors do not fit their own encoder",
        ));
    }
    encoder.encode(passages, Some(projection), host)
}

struct Encoder {
    encoding: Encoding,
    subwords: Subwords,
    network: Network,
}

/// The first layer knows the word itself. Those a little below the top know most about what it refers to.
fn usual_layers(count: usize) -> Vec<usize> {
    [1, 2 * count / 3, 5 * count / 6]
        .map(|layer| layer.max(1))
        .to_vec()
}

impl Encoder {
    fn load(
        files: &ModelFiles,
        weights: String,
        options: &EncoderOptions,
        host: &dyn Host,
    ) -> Result<Self> {
        host.progress("loading the encoder", 0, 0);
        let (config, mut options) = (Config::read(&files.config)?, options.clone());
        let count = config.num_hidden_layers;
        if options.layers.is_empty() {
            options.layers = usual_layers(count);
        }
        options.layers.sort_unstable();
        options.layers.dedup();
        if options.layers.len() > 4
            || options
                .layers
                .iter()
                .any(|layer| !(1..=count).contains(layer))
        {
            return Err(Error::usage(format!(
                "--layers takes up to four of this model's layers, from 1 to {count}"
            )));
        }
        let subwords = Subwords::load(&files.tokenizer, &config)?;
        let prose = subwords.windows(&Vec::from_iter(CALIBRATION.split(' ')))?;
        let network = Network::load(&files.weights, &config, &options, &prose[0].ids)?;
        let encoding = Encoding { options, weights };
        Ok(Self {
            encoding,
            subwords,
            network,
        })
    }

    /// For each kept layer, a row for each of the window's own words: the mean of its subwords' states.
    fn states(&self, window: &Window) -> Result<Vec<Matrix>> {
        let of_words = |states: Matrix| {
            let mut means = Matrix::zeros(window.words.len(), states.columns);
            for (word, subwords) in window.words.iter().enumerate() {
                let share = 1.0 / subwords.len() as f32;
                subwords
                    .clone()
                    .for_each(|at| add_scaled(means.row_mut(word), share, states.row(at)));
            }
            means
        };
        Ok(self
            .network
            .states(&window.ids)?
            .into_iter()
            .map(of_words)
            .collect())
    }

    fn encode(
        &self,
        passages: &[Passage],
        known: Option<&Projection>,
        host: &dyn Host,
    ) -> Result<Vectors> {
        let windows = passages
            .par_iter()
            .map(|passage| self.subwords.windows(&passage.words));
        let windows: Vec<Vec<Window>> = windows.collect::<Result<_>>()?;
        let keys = Vec::from_iter(
            passages
                .iter()
                .map(|passage| (passage.key(), passage.is_training)),
        );
        let described =
            postcard::to_stdvec(&(&self.encoding, &keys, known)).map_err(Error::failed)?;
        let mut job = Job {
            encoder: self,
            host,
            name: blake3::hash(&described).to_string(),
            windows: windows.iter().flatten().collect(),
            done: BTreeMap::new(),
        };
        let projection = match known {
            Some(known) => known.clone(),
            None => {
                let of_passages = passages.iter().zip(&windows);
                let is_training = of_passages
                    .flat_map(|(passage, windows)| vec![passage.is_training; windows.len()]);
                job.projection(&Vec::from_iter(is_training))?
            }
        };
        job.finish(&projection)?;

        let mut parts = job.done.into_values();
        let mut documents = BTreeMap::new();
        for ((key, _), windows) in keys.into_iter().zip(&windows) {
            let bytes = Vec::from_iter(parts.by_ref().take(windows.len())).concat();
            documents.insert(key, Arc::new(ByteBuf::from(bytes)));
        }
        let encoding = Some(self.encoding.clone());
        Ok(Vectors {
            encoding,
            projection,
            documents,
        })
    }
}

/// The windows of one command, and the bytes of those that are finished.
struct Job<'a> {
    encoder: &'a Encoder,
    host: &'a dyn Host,
    name: String,
    windows: Vec<&'a Window>,
    done: BTreeMap<usize, Vec<u8>>,
}

impl Job<'_> {
    fn batches<'b>(&self, places: &'b [usize]) -> std::slice::Chunks<'b, usize> {
        places.chunks(WINDOWS_IN_A_BATCH * rayon::current_num_threads())
    }

    fn states(&self, places: &[usize], finished: usize) -> Result<Vec<Vec<Matrix>>> {
        self.host
            .progress("windows of text", finished, self.windows.len());
        places
            .par_iter()
            .map(|&at| self.encoder.states(self.windows[at]))
            .collect()
    }

    /// Learns it from windows at even steps through the training text, which are then finished too.
    fn projection(&mut self, is_training: &[bool]) -> Result<Projection> {
        let recalled = self.host.recall(&self.name, PROJECTION_PART)?;
        let recalled = recalled.and_then(|bytes| postcard::from_bytes::<Projection>(&bytes).ok());
        let fits = |candidate: &Projection| {
            let layers = self.encoder.encoding.options.layers.len();
            candidate.is_sound()
                && (candidate.shape().parts, candidate.inputs())
                    == (layers, self.encoder.network.dimensions())
        };
        if let Some(projection) = recalled.filter(fits) {
            return Ok(projection);
        }
        let training = Vec::from_iter((0..self.windows.len()).filter(|&at| is_training[at]));
        let words: usize = training
            .iter()
            .map(|&at| self.windows[at].words.len())
            .sum();
        if words == 0 {
            return Err(Error::failed("the training documents have no words"));
        }
        let sample = Vec::from_iter(training.into_iter().step_by(words.div_ceil(SAMPLE_WORDS)));
        let mut states = Vec::new();
        for batch in self.batches(&sample) {
            states.extend(self.states(batch, states.len())?);
        }
        let projection = Projection::learn(&Vec::from_iter(states.iter().map(Vec::as_slice)))?;
        let bytes = postcard::to_stdvec(&projection).map_err(Error::failed)?;
        self.host.keep(&self.name, &[(PROJECTION_PART, bytes)])?;
        self.keep(&sample, &states, &projection)?;
        Ok(projection)
    }

    fn keep(
        &mut self,
        places: &[usize],
        states: &[Vec<Matrix>],
        projection: &Projection,
    ) -> Result<()> {
        let part = |(&at, states): (&usize, &Vec<Matrix>)| (at + 1, projection.apply(states));
        let parts: Vec<(usize, Vec<u8>)> = places.par_iter().zip(states).map(part).collect();
        self.host.keep(&self.name, &parts)?;
        self.done
            .extend(parts.into_iter().map(|(part, bytes)| (part - 1, bytes)));
        Ok(())
    }

    fn finish(&mut self, projection: &Projection) -> Result<()> {
        let (mut left, sampled) = (Vec::new(), self.done.len());
        for (at, window) in self.windows.iter().enumerate() {
            if self.done.contains_key(&at) {
                continue;
            }
            let size = window.words.len() * projection.shape().width();
            match self
                .host
                .recall(&self.name, at + 1)?
                .filter(|bytes| bytes.len() == size)
            {
                Some(bytes) => drop(self.done.insert(at, bytes)),
                None => left.push(at),
            }
        }
        if self.done.len() > sampled {
            let (done, all) = (self.done.len(), self.windows.len());
            self.host.tell(&format!(
                "going on from an earlier attempt, which finished {done} of {all} windows"
            ));
        }
        for batch in self.batches(&left) {
            interrupt::check()?;
            let states = self.states(batch, self.done.len())?;
            self.keep(batch, &states, projection)?;
        }
        Ok(())
    }
}
