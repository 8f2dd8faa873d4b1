//! The tokenizer of a BERT that has only `vocab.txt`, as transformers converts it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::files::{HOW_TO_CONVERT, TOKENIZER};
use crate::error::{Error, Result};

/// The classes of transformers that are `BertTokenizer` under any name.
const CLASSES: [&str; 4] = ["Bert", "DistilBert", "Electra", "MobileBert"];

/// `tokenizer_config.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenizerConfig {
    tokenizer_class: Option<String>,
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
    cls_token: Option<Token>,
    sep_token: Option<Token>,
    unk_token: Option<Token>,
    added_tokens_decoder: BTreeMap<u32, Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Token {
    Plain(String),
    Added { content: String },
}

impl TokenizerConfig {
    fn read(path: &Path) -> Result<Self> {
        let config: Self =
            serde_json::from_str(&crate::text::read(path, None)?).map_err(|cause| {
                Error::in_file(path, format!("is not a tokenizer's settings: {cause}"))
            })?;
        let class = config.tokenizer_class.as_deref().unwrap_or("Bert");
        if !CLASSES.contains(&class.trim_end_matches("Fast").trim_end_matches("Tokenizer")) {
            let cause = format!("names {class}, which needs a {TOKENIZER}. {HOW_TO_CONVERT}");
            return Err(Error::in_file(path, cause));
        }
        Ok(config)
    }
}

/// What the model's `tokenizer.json` would hold.
pub fn tokenizer_json(vocabulary: &Path, config: Option<&Path>) -> Result<Value> {
    let config = config.map(TokenizerConfig::read).transpose()?;
    let config = config.unwrap_or_default();
    let text = crate::text::read(vocabulary, None)?;
    let ids = Map::from_iter(
        text.lines()
            .map(String::from)
            .zip((0..).map(|id: u32| id.into())),
    );
    let special = |given: Option<Token>, usual: &str| {
        let token = match given {
            Some(Token::Plain(content) | Token::Added { content }) => content,
            None => usual.into(),
        };
        let id = ids.get(&token).cloned().ok_or_else(|| {
            let cause =
                format!("has no {token}, so it is not a BERT's vocabulary. {HOW_TO_CONVERT}");
            Error::in_file(vocabulary, cause)
        })?;
        Ok::<_, Error>((token, id))
    };
    let cls = special(config.cls_token, "[CLS]")?;
    let sep = special(config.sep_token, "[SEP]")?;
    let (unknown, _) = special(config.unk_token, "[UNK]")?;
    let added = config
        .added_tokens_decoder
        .into_iter()
        .map(|(id, mut token)| {
            token.insert("id".into(), id.into());
            token
        });
    Ok(json!({
        "version": "1.0",
        "added_tokens": Vec::from_iter(added),
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "strip_accents": config.strip_accents,
            "lowercase": config.do_lower_case.unwrap_or(true),
            "handle_chinese_chars": config.tokenize_chinese_chars.unwrap_or(true),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": cls, "sep": sep },
        "model": {
            "type": "WordPiece", "unk_token": unknown, "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": ids,
        },
    }))
}
