//! A tiny encoder with seeded random weights, in the files that `save_pretrained` writes.
// The files lie in a folder of the test's own.
#![allow(clippy::disallowed_methods)]

use std::collections::BTreeSet;
use std::path::Path;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Map, Value, json};

const SIZE: usize = 32;
const WIDE: usize = 64;
const LAYERS: usize = 3;
/// So few that a demo document needs several windows.
const POSITIONS: usize = 66;
const MARKS: [&str; 4] = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"];

/// A name, a shape and the cells.
pub type Tensor = (String, Vec<usize>, Vec<f32>);

pub fn write_tensors(path: &Path, tensors: &[Tensor]) {
    let as_bytes =
        |(_, _, cells): &Tensor| cells.iter().flat_map(|cell| cell.to_le_bytes()).collect();
    let bytes: Vec<Vec<u8>> = tensors.iter().map(as_bytes).collect();
    let views = tensors.iter().zip(&bytes).map(|((name, shape, _), bytes)| {
        (
            name,
            TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap(),
        )
    });
    safetensors::serialize_to_file(views, None, path).unwrap();
}

/// `family` is a `model_type`. Any other word than `words` is cut into letters.
pub fn write(folder: &Path, family: &str, words: &[&str], seed: u64) {
    let letters = ('!'..='~').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    let known = BTreeSet::from_iter(letters.chain(words.iter().map(|word| word.to_string())));
    let subwords = Vec::from_iter(MARKS.map(String::from).into_iter().chain(known));
    let config = json!({
        "model_type": family, "hidden_act": "gelu", "layer_norm_eps": 1e-5, "pad_token_id": 1, "type_vocab_size": 2,
        "hidden_size": SIZE, "intermediate_size": WIDE, "num_attention_heads": 4, "num_hidden_layers": LAYERS,
        "max_position_embeddings": POSITIONS, "vocab_size": subwords.len(),
    });
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("config.json"), config.to_string()).unwrap();
    std::fs::write(
        folder.join("tokenizer.json"),
        tokenizer(&subwords).to_string(),
    )
    .unwrap();
    write_tensors(
        &folder.join("model.safetensors"),
        &weights(subwords.len(), seed),
    );
}

fn tokenizer(subwords: &[String]) -> Value {
    let numbered = subwords.iter().cloned().zip((0..).map(|id| json!(id)));
    json!({
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2] },
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": Map::from_iter(numbered),
        },
    })
}

fn weights(subwords: usize, seed: u64) -> Vec<Tensor> {
    let (mut random, mut tensors) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    let mut add = |name: String, shape: &[usize], middle: f32, spread: f32| {
        let mut draw = || middle + spread * (random.next_u32() as f32 / u32::MAX as f32 - 0.5);
        let cells = (0..shape.iter().product()).map(|_: usize| draw()).collect();
        tensors.push((name, shape.to_vec(), cells));
    };
    let tables = [
        ("word", subwords, 2.0),
        ("position", POSITIONS, 0.3),
        ("token_type", 2, 0.3),
    ];
    for (table, rows, spread) in tables {
        add(
            format!("embeddings.{table}_embeddings.weight"),
            &[rows, SIZE],
            0.0,
            spread,
        );
    }
    let mut norms = vec!["embeddings".to_string()];
    for layer in (0..LAYERS).map(|at| format!("encoder.layer.{at}")) {
        let products = [
            ("attention.self.query", SIZE, SIZE),
            ("attention.self.key", SIZE, SIZE),
            ("attention.self.value", SIZE, SIZE),
            ("attention.output.dense", SIZE, SIZE),
            ("intermediate.dense", WIDE, SIZE),
            ("output.dense", SIZE, WIDE),
        ];
        for (part, outputs, inputs) in products {
            add(
                format!("{layer}.{part}.weight"),
                &[outputs, inputs],
                0.0,
                0.6,
            );
            add(format!("{layer}.{part}.bias"), &[outputs], 0.0, 0.4);
        }
        norms.extend([
            format!("{layer}.attention.output"),
            format!("{layer}.output"),
        ]);
    }
    for norm in norms {
        add(format!("{norm}.LayerNorm.weight"), &[SIZE], 1.0, 0.5);
        add(format!("{norm}.LayerNorm.bias"), &[SIZE], 0.0, 0.4);
    }
    tensors
}
