//! The part of a model's `config.json` that the encoder needs.

use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};

/// Longer windows cost more for each word, and the models that were tried learnt no more.
const LONGEST_WINDOW: usize = 512;
const SHORTEST_WINDOW: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    Roberta,
    XlmRoberta,
    Camembert,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Positions {
    Absolute,
}

/// A model of another design is refused by these, before its other fields are missed.
#[derive(Deserialize)]
struct Design {
    #[serde(rename = "model_type")]
    _family: Family,
    #[serde(rename = "hidden_act")]
    _activation: Option<Activation>,
    #[serde(rename = "position_embedding_type")]
    _positions: Option<Positions>,
}

#[derive(Deserialize)]
pub struct Config {
    model_type: Family,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    pub layer_norm_eps: Option<f32>,
    pad_token_id: Option<u16>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = crate::text::read(path, None)?;
        let foreign = |cause: &dyn std::fmt::Display| {
            Error::in_file(
                path,
                format!(
                    "is not that of a BERT, RoBERTa or XLM-R encoder: {cause}. Run other models yourself, and use `import-vectors`"
                ),
            )
        };
        serde_json::from_str::<Design>(&text).map_err(|cause| foreign(&cause))?;
        let config: Self = serde_json::from_str(&text).map_err(|cause| foreign(&cause))?;
        let sizes = [
            config.hidden_size,
            config.intermediate_size,
            config.num_hidden_layers,
        ];
        let has_whole_heads = config.hidden_size.checked_rem(config.num_attention_heads) == Some(0);
        if sizes.contains(&0) || !has_whole_heads || config.window() < SHORTEST_WINDOW {
            return Err(foreign(&"its sizes do not fit one another"));
        }
        Ok(config)
    }

    /// RoBERTa's positions are numbered on from its padding token.
    pub fn first_position(&self) -> usize {
        match self.model_type {
            Family::Bert => 0,
            _ => usize::from(self.pad_token_id.unwrap_or(1)) + 1,
        }
    }

    /// The subwords that are read at once, with the two that mark the ends.
    pub fn window(&self) -> usize {
        let positions = self
            .max_position_embeddings
            .saturating_sub(self.first_position());
        positions.min(LONGEST_WINDOW)
    }
}
