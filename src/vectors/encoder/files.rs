//! The files that make up a model, and how to tell them from a server's error page.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Config, hub};
use crate::error::{Error, Result};
use crate::vectors::Host;
use crate::vectors::tensor_file::TensorFile;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const VOCABULARY: &str = "vocab.txt";
pub const WEIGHTS: &str = "model.safetensors";

pub const HOW_TO_CONVERT: &str = "Load the model and its fast tokenizer in Python's transformers, write both to one folder \
    with save_pretrained, and give that folder. Or run the model yourself, and use `import-vectors`";

pub struct ModelFiles {
    pub config: PathBuf,
    pub tokenizer: TokenizerFiles,
    pub weights: PathBuf,
}

pub enum TokenizerFiles {
    Json(PathBuf),
    WordPiece {
        vocabulary: PathBuf,
        config: Option<PathBuf>,
    },
}

impl ModelFiles {
    /// `model` is a folder or a Hugging Face id.
    pub fn find(model: &str, host: &dyn Host) -> Result<Self> {
        let folder = match Path::new(model).is_dir() {
            true => model.into(),
            false => hub::snapshot(model, host)?,
        };
        Self::gather(model, |name| {
            Ok(Some(folder.join(name)).filter(|path| path.is_file()))
        })
    }

    /// Asks `get` for each file that the model needs, the large weights last. It answers `None` if there is no such file.
    pub fn gather<E: From<Error>>(
        model: &str,
        mut get: impl FnMut(&'static str) -> Result<Option<PathBuf>, E>,
    ) -> Result<Self, E> {
        let lacks =
            |name: &str| Error::failed(format!("'{model}' has no {name}. {HOW_TO_CONVERT}"));
        let config = get(CONFIG)?.ok_or_else(|| lacks(CONFIG))?;
        Config::read(&config)?;
        let tokenizer = match get(TOKENIZER)? {
            Some(path) => TokenizerFiles::Json(path),
            None => TokenizerFiles::WordPiece {
                config: get(TOKENIZER_CONFIG)?,
                vocabulary: get(VOCABULARY)?
                    .ok_or_else(|| lacks(&format!("{TOKENIZER} or {VOCABULARY}")))?,
            },
        };
        let weights = get(WEIGHTS)?.ok_or_else(|| lacks(WEIGHTS))?;
        Ok(Self {
            config,
            tokenizer,
            weights,
        })
    }

    pub fn weights_hash(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        let read = hasher.update_reader(crate::files::open(&self.weights)?);
        Ok(read
            .map_err(|cause| Error::in_file(&self.weights, cause))?
            .finalize()
            .to_string())
    }
}

/// Whether `path` has the format of the model's file `name`. It is quick enough for every use of a cached model.
pub fn has_format_of(name: &str, path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Tokenizer {
        #[serde(rename = "model")]
        _model: IgnoredAny,
    }
    #[derive(Deserialize)]
    struct Settings {
        /// Servers that report an error in JSON do so under one of these keys.
        #[serde(alias = "errors", alias = "message", alias = "detail")]
        error: Option<IgnoredAny>,
    }
    fn json<T: DeserializeOwned>(path: &Path) -> Option<T> {
        serde_json::from_str(&crate::text::read(path, None).ok()?).ok()
    }
    match name {
        WEIGHTS => TensorFile::open(path).is_ok(),
        TOKENIZER => json::<Tokenizer>(path).is_some(),
        VOCABULARY => crate::text::read(path, None).is_ok_and(|text| {
            text.lines().count() > 1 && !text.to_ascii_lowercase().contains("</html>")
        }),
        _ => json::<Settings>(path).is_some_and(|settings| settings.error.is_none()),
    }
}
