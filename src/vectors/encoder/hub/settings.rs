//! The environment variables that Python's `huggingface_hub` reads.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Error, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A longer timeout could overflow the clock.
const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;

/// The first of these variables that is set and not empty.
pub fn variable(names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.find(|value| !value.trim().is_empty())
}

fn is_on(name: &str) -> bool {
    let value = variable(&[name]).unwrap_or_default();
    ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())
}

fn expand_tilde(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

fn path(name: &str) -> Option<PathBuf> {
    let given = std::env::var_os(name).filter(|value| !value.is_empty());
    given.map(|value| expand_tilde(value.into()))
}

fn home() -> PathBuf {
    path("HF_HOME").unwrap_or_else(|| {
        let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| expand_tilde("~/.cache".into()));
        caches.join("huggingface")
    })
}

pub fn cache() -> PathBuf {
    let given = path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE"));
    given.unwrap_or_else(|| home().join("hub"))
}

pub fn is_offline() -> bool {
    is_on("HF_HUB_OFFLINE")
}

pub fn endpoint() -> String {
    let endpoint = variable(&["HF_ENDPOINT"]).unwrap_or("https://huggingface.co".into());
    endpoint.trim().trim_end_matches('/').into()
}

pub fn token() -> Option<String> {
    if is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let token = variable(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).or_else(|| {
        let file = path("HF_TOKEN_PATH").unwrap_or_else(|| home().join("token"));
        crate::text::read(&file, None).ok()
    })?;
    Some(token.trim().to_string()).filter(|token| !token.is_empty())
}

/// How long the server may be silent, by the variable `name`.
pub fn timeout(name: &str) -> Result<Duration> {
    let Some(given) = variable(&[name]) else {
        return Ok(DEFAULT_TIMEOUT);
    };
    let seconds = given
        .trim()
        .parse()
        .ok()
        .filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT_SECONDS)))
        .ok_or_else(|| {
            Error::usage(format!(
                "{name} is '{given}'; give a number of seconds above 0"
            ))
        })
}
