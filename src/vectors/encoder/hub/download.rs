//! Brings the files of one commit into the cache, and lets none in unchecked.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Duration;

use ureq::Body;
use ureq::http::Method;

use super::cache::{Cache, has_hash, sha256};
use super::client::{Client, Failure, Metadata};
use crate::error::{Error, Result};
use crate::vectors::encoder::files::{CONFIG, ModelFiles, TOKENIZER, WEIGHTS, has_format_of};

const MEGABYTE: u64 = 1_000_000;
/// The pause before each further attempt.
const BACKOFF: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(2)];

pub enum Event {
    Notice(String),
    Megabytes { done: u64, of: u64 },
}

pub struct Download {
    pub model: String,
    pub cache: Cache,
    pub client: Client,
    /// The download stops once nobody listens.
    pub events: Sender<Event>,
}

impl Download {
    /// Gives the model's snapshot.
    pub fn run(&self) -> Result<PathBuf> {
        let mut pauses = BACKOFF.into_iter();
        loop {
            match (self.attempt(), pauses.next()) {
                (Ok(snapshot), _) => return Ok(snapshot),
                (Err(Failure::Local(error)), _) => return Err(error),
                (Err(Failure::Transient(_)), Some(pause)) => std::thread::sleep(pause),
                (Err(Failure::Transient(cause) | Failure::Permanent(cause)), _) => {
                    return Err(unavailable(&self.model, &cause));
                }
            }
        }
    }

    fn attempt(&self) -> Result<PathBuf, Failure> {
        let (mut commit, mut files) = (None, Vec::new());
        ModelFiles::gather(&self.model, |name| match self.fetch(name, &mut commit)? {
            Some(hash) => {
                let blob = self.cache.blob(&hash);
                files.push((name, hash));
                Ok(Some(blob))
            }
            None if name == CONFIG => Err(Failure::Permanent(format!(
                "the server has no such model, or it has no {CONFIG}"
            ))),
            None => Ok(None),
        })?;
        // Where a mirror names no commit, the files name their snapshot.
        let commit = commit.unwrap_or_else(|| {
            let hashes = String::from_iter(files.iter().map(|(_, hash)| hash.as_str()));
            format!("{:.40}", blake3::hash(hashes.as_bytes()).to_hex().as_str())
        });
        Ok(self.cache.publish(&commit, &files)?)
    }

    /// The hash of the file's blob, or `None` if there is no such file. The first answer to name a commit fixes it.
    fn fetch(&self, name: &str, commit: &mut Option<String>) -> Result<Option<String>, Failure> {
        let mut request = |method| -> Result<_, Failure> {
            let revision = commit.as_deref().unwrap_or("main");
            let path = format!("{}/resolve/{revision}/{name}", self.model);
            let answer = self.client.request(method, &path)?;
            if let Some((
                Metadata {
                    commit: Some(named),
                    ..
                },
                _,
            )) = &answer
                && commit.get_or_insert_with(|| named.clone()) != named
            {
                return Err(Failure::Transient(format!(
                    "the server gave {name} from another commit"
                )));
            }
            Ok(answer)
        };
        let Some((promised, _)) = request(Method::HEAD)? else {
            return Ok(None);
        };
        let _lock = self
            .cache
            .lock(promised.hash.as_deref().unwrap_or(name), || {
                let _ = self.send(Event::Notice(format!(
                    "waiting for another download of {name}"
                )));
            });
        if let Some(hash) = &promised.hash
            && check(name, &self.cache.blob(hash), &promised).is_ok()
        {
            return Ok(promised.hash);
        }
        let Some((given, body)) = request(Method::GET)? else {
            return Ok(None);
        };
        let (metadata, draft) = (promised.or(given), self.cache.draft()?);
        self.receive(name, body, metadata.size, &draft.path())?;
        check(name, &draft.path(), &metadata)?;
        let hash = metadata.hash.map_or_else(|| sha256(&draft.path()), Ok)?;
        let moved = draft.move_to(&self.cache.blob(&hash));
        moved.map_err(|cause| self.cache.unwritable(cause))?;
        Ok(Some(hash))
    }

    #[allow(clippy::disallowed_methods)]
    fn receive(
        &self,
        name: &str,
        body: Body,
        size: Option<u64>,
        path: &Path,
    ) -> Result<(), Failure> {
        let of = size.unwrap_or(0) / MEGABYTE;
        if of > 0 {
            let (model, cache) = (
                &self.model,
                crate::files::folder_of(&self.cache.folder).display(),
            );
            self.send(Event::Notice(format!(
                "downloading {name} of {model}, {of} MB, to {cache}"
            )))?;
        }
        let unwritable = |cause| self.cache.unwritable(cause);
        let mut file = File::create(path).map_err(unwritable)?;
        // One byte too many is enough to fail the check.
        let mut body = body
            .into_reader()
            .take(size.unwrap_or(u64::MAX).saturating_add(1));
        let (mut buffer, mut bytes, mut done) = (vec![0; 1 << 16], 0, 0);
        while let count @ 1.. = body.read(&mut buffer).map_err(ureq::Error::from)? {
            file.write_all(&buffer[..count]).map_err(unwritable)?;
            bytes += count as u64;
            if bytes / MEGABYTE > done {
                done = bytes / MEGABYTE;
                self.send(Event::Megabytes { done, of })?;
            }
        }
        Ok(file.sync_all().map_err(unwritable)?)
    }

    fn send(&self, event: Event) -> Result<()> {
        self.events.send(event).map_err(|_| Error::Interrupted)
    }
}

fn check(name: &str, path: &Path, metadata: &Metadata) -> Result<(), Failure> {
    let size = path.metadata().map_or(0, |file| file.len());
    let fault = if metadata.size.is_some_and(|promised| promised != size) {
        "has another length than the server promised"
    } else if metadata
        .hash
        .as_ref()
        .is_some_and(|hash| !has_hash(path, hash))
    {
        "has another hash than the server promised"
    } else if !has_format_of(name, path) {
        "is cut short, or is an error page"
    } else {
        return Ok(());
    };
    Err(Failure::Transient(format!(
        "the {name} that arrived {fault}"
    )))
}

pub fn unavailable(model: &str, cause: &str) -> Error {
    Error::failed(format!(
        "cannot download '{model}': {cause}\nCheck the name. Without a network, copy {CONFIG}, {TOKENIZER} and {WEIGHTS} \
         from https://huggingface.co/{model}/tree/main into a folder, and give that folder as --model"
    ))
}
