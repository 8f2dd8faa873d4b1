//! Finds a model's files: in a folder, in Hugging Face's cache, or by downloading them to that cache.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFResult, split_id};

use crate::error::{Error, Result};
use crate::interrupt;
use crate::vectors::Host;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const MEGABYTE: u64 = 1_000_000;

pub struct ModelFiles {
    pub config: PathBuf,
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

impl ModelFiles {
    pub fn find(model: &str, host: &dyn Host) -> Result<Self> {
        let folder = Path::new(model);
        let find = |name: &'static str| match folder.is_dir() {
            true => in_folder(folder, name),
            false => from_hub(model, name, host),
        };
        let config = find(CONFIG)?;
        // A model of another design is refused before its weights are fetched.
        super::Config::read(&config)?;
        Ok(Self {
            config,
            tokenizer: find(TOKENIZER)?,
            weights: find(WEIGHTS)?,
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

fn in_folder(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    if !path.is_file() {
        return Err(Error::in_file(
            folder,
            format!(
                "has no {name}; a model's folder has {CONFIG}, {TOKENIZER} and {WEIGHTS}, as save_pretrained writes them"
            ),
        ));
    }
    Ok(path)
}

fn is_id(model: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && name
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    model.split('/').count() <= 2 && model.split('/').all(is_name)
}

fn is_offline() -> bool {
    let value = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
    ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())
}

enum Event {
    Fetched { bytes: u64, of: u64 },
    Ended(HFResult<PathBuf>),
}

struct Reporter(Sender<Event>);

impl ProgressHandler for Reporter {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else {
            return;
        };
        let (bytes, of) = match event {
            DownloadEvent::Start { total_bytes, .. } => (0, *total_bytes),
            DownloadEvent::Progress { files } if !files.is_empty() => {
                (files[0].bytes_completed, files[0].total_bytes)
            }
            DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            } => (*bytes_completed, *total_bytes),
            _ => return,
        };
        let _ = self.0.send(Event::Fetched { bytes, of });
    }
}

/// A cached file is taken as it is, so that a model neither needs the network twice nor changes unasked.
fn fetch(model: &str, name: &str, reporter: Reporter) -> HFResult<PathBuf> {
    let (owner, repository) = split_id(model);
    let repository = HFClientSync::new()?.model(owner, repository);
    let file = || repository.download_file().filename(name);
    match file().local_files_only(true).send() {
        Err(_) if !is_offline() => file().progress(reporter).send(),
        cached => cached,
    }
}

fn from_hub(model: &str, name: &'static str, host: &dyn Host) -> Result<PathBuf> {
    if !is_id(model) {
        return Err(Error::failed(format!(
            "'{model}' is neither a folder nor a Hugging Face id such as FacebookAI/roberta-base"
        )));
    }
    let (sender, events) = mpsc::channel();
    let id = model.to_string();
    // The library cannot be stopped, so it works on a thread that an interruption can leave behind.
    std::thread::spawn(move || {
        let ended = fetch(&id, name, Reporter(sender.clone()));
        let _ = sender.send(Event::Ended(ended));
    });
    let mut is_told = false;
    loop {
        interrupt::check()?;
        match events.recv_timeout(Duration::from_millis(100)) {
            Ok(Event::Fetched { bytes, of }) if of >= MEGABYTE => {
                if !std::mem::replace(&mut is_told, true) {
                    let (size, cache) = (of / MEGABYTE, hf_hub::resolve_cache_dir());
                    host.tell(&format!(
                        "downloading {name} of {model}, {size} MB, to {}",
                        cache.display()
                    ));
                }
                host.progress("MB", (bytes / MEGABYTE) as usize, (of / MEGABYTE) as usize);
            }
            Ok(Event::Fetched { .. }) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Event::Ended(ended)) => {
                return ended.map_err(|cause| unfetched(model, name, &cause));
            }
            Err(cause) => return Err(unfetched(model, name, &cause)),
        }
    }
}

fn unfetched(model: &str, name: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::failed(format!(
        "cannot get {name} of '{model}': {cause}\nCheck the name. Without a network, copy {CONFIG}, {TOKENIZER} and {WEIGHTS} \
         from https://huggingface.co/{model}/tree/main into a folder, and give that folder as --model"
    ))
}
