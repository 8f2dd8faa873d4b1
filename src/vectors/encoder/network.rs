//! An encoder's weights, and its pass from subwords to the states of the layers that are kept.

use std::path::Path;

use super::Config;
use super::layer::{Layer, Norm};
use super::linear::Linear;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::matrix::{Matrix, add_scaled};
use crate::vectors::tensor_file::TensorFile;
use crate::vectors::{EncoderOptions, Precision};

const USUAL_EPSILON: f32 = 1e-12;

pub struct Network {
    subwords: Matrix,
    /// From the first position on, each with the vector of the first segment added.
    positions: Matrix,
    norm: Norm,
    /// Up to the last one that is kept.
    layers: Vec<Layer>,
    kept: Vec<usize>,
}

/// The tensors of a model, by their names in a bare encoder.
pub(super) struct Weights {
    file: TensorFile,
    /// What a model with a head puts before those names.
    prefix: &'static str,
    epsilon: f32,
}

impl Weights {
    fn open(path: &Path, config: &Config) -> Result<Self> {
        let file = TensorFile::open(path)?;
        let fits = |prefix: &&str| file.has(&format!("{prefix}embeddings.word_embeddings.weight"));
        let prefix = ["bert.", "roberta."]
            .into_iter()
            .find(fits)
            .unwrap_or_default();
        let epsilon = config.layer_norm_eps.unwrap_or(USUAL_EPSILON);
        Ok(Self {
            file,
            prefix,
            epsilon,
        })
    }

    fn matrix(&mut self, name: &str, rows: Option<usize>, columns: usize) -> Result<Matrix> {
        let name = format!("{}{name}", self.prefix);
        let matrix = self.file.matrix(&name)?;
        if matrix.columns != columns || matrix.rows != rows.unwrap_or(matrix.rows.max(1)) {
            return Err(self.file.fault(format!(
                "the shape of '{name}' is not what config.json says"
            )));
        }
        Ok(matrix)
    }

    /// Several layers with one input are joined, so that they take one product.
    pub fn linear(
        &mut self,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<(Matrix, Vec<f32>)> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            weights.extend(
                self.matrix(&format!("{name}.weight"), Some(outputs), inputs)?
                    .cells,
            );
            bias.extend(
                self.matrix(&format!("{name}.bias"), Some(1), outputs)?
                    .cells,
            );
        }
        Ok((Matrix::of(bias.len(), inputs, weights), bias))
    }

    pub fn norm(&mut self, name: &str, size: usize) -> Result<Norm> {
        let has_old_names = self.file.has(&format!("{}{name}.gamma", self.prefix));
        let [scale, shift] = if has_old_names {
            ["gamma", "beta"]
        } else {
            ["weight", "bias"]
        };
        Ok(Norm {
            scale: self
                .matrix(&format!("{name}.{scale}"), Some(1), size)?
                .cells,
            shift: self
                .matrix(&format!("{name}.{shift}"), Some(1), size)?
                .cells,
            epsilon: self.epsilon,
        })
    }
}

impl Network {
    /// `prose` is a window on which 8-bit products are calibrated.
    pub fn load(
        path: &Path,
        config: &Config,
        options: &EncoderOptions,
        prose: &[u32],
    ) -> Result<Self> {
        let (mut weights, size) = (Weights::open(path, config)?, config.hidden_size);
        let mut table = |name: &str, rows| {
            weights.matrix(&format!("embeddings.{name}_embeddings.weight"), rows, size)
        };
        let subwords = table("word", Some(config.vocab_size))?;
        let all_positions = table("position", Some(config.max_position_embeddings))?;
        let segments = table("token_type", None)?;
        let mut positions = Matrix::zeros(config.window(), size);
        for at in 0..positions.rows {
            positions
                .row_mut(at)
                .copy_from_slice(all_positions.row(config.first_position() + at));
            add_scaled(positions.row_mut(at), 1.0, segments.row(0));
        }
        let mut network = Self {
            subwords,
            positions,
            norm: weights.norm("embeddings.LayerNorm", size)?,
            layers: Vec::new(),
            kept: options.layers.clone(),
        };
        let mut sample = network.embedded(prose)?;
        let build = |weights: Matrix, bias: Vec<f32>, inputs: &Matrix| match options.precision {
            Precision::Float => Linear::float(&weights, bias),
            Precision::Int8 => Linear::int8(weights, bias, inputs),
        };
        for at in 0..options.layers.last().copied().unwrap_or(0) {
            interrupt::check()?;
            network
                .layers
                .push(Layer::load(&mut weights, config, at, &mut sample, &build)?);
        }
        Ok(network)
    }

    pub fn dimensions(&self) -> usize {
        self.subwords.columns
    }

    fn embedded(&self, ids: &[u32]) -> Result<Matrix> {
        let mut states = Matrix::zeros(ids.len(), self.dimensions());
        for (at, &id) in ids.iter().enumerate() {
            if id as usize >= self.subwords.rows {
                return Err(Error::failed(
                    "the model's tokenizer.json has more subwords than its weights",
                ));
            }
            states
                .row_mut(at)
                .copy_from_slice(self.subwords.row(id as usize));
            add_scaled(states.row_mut(at), 1.0, self.positions.row(at));
        }
        self.norm.apply(&mut states);
        Ok(states)
    }

    /// For each kept layer, a row for each subword.
    pub fn states(&self, ids: &[u32]) -> Result<Vec<Matrix>> {
        let (mut states, mut kept) = (self.embedded(ids)?, Vec::new());
        for (number, layer) in (1..).zip(&self.layers) {
            interrupt::check()?;
            layer.apply(&mut states);
            if self.kept.contains(&number) {
                kept.push(states.clone());
            }
        }
        if kept
            .iter()
            .any(|state| !state.is_sound(state.rows, state.columns))
        {
            return Err(Error::failed(
                "the model's states overflow, so its weights must be damaged",
            ));
        }
        Ok(kept)
    }
}
