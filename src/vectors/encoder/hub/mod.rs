//! A model by its Hugging Face id: from the cache, or by downloading it there.
//!
//! All of a model's files come from one commit of `main`. Each is checked against the server's length and hash, and for its
//! format, before it enters the cache. A broken connection, a failed check and the statuses 408, 429 and 5xx get two more
//! attempts, from the first byte. A cached file that is truncated or is an error page is fetched again. If the cached `main`
//! lacks a file and the download fails, the newest complete snapshot is used, with a notice.

mod cache;
mod client;
mod download;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use self::cache::Cache;
use self::client::Client;
use self::download::{Download, Event, unavailable};
use super::files::{ModelFiles, has_format_of};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::vectors::Host;

/// The folder with the model's files. A cached model is taken as it is, so that it neither needs the network twice nor
/// changes unasked.
pub fn snapshot(model: &str, host: &dyn Host) -> Result<PathBuf> {
    if !is_id(model) {
        return Err(Error::failed(format!(
            "'{model}' is neither a folder nor a Hugging Face id such as FacebookAI/roberta-base"
        )));
    }
    let cache = Cache::new(&settings::cache(), model);
    let fault = match cache.main_snapshot().map(|main| whole(model, &main)) {
        Some(Ok(main)) => return Ok(main),
        Some(Err(damage @ Error::File { .. })) => damage.to_string(),
        _ => format!("{} does not hold all its files", cache.folder.display()),
    };
    let downloaded = match settings::is_offline() {
        true => Err(unavailable(
            model,
            &format!("HF_HUB_OFFLINE is set, and {fault}"),
        )),
        false => download(model, &cache, host),
    };
    // Another program may have moved `refs/main` to a commit of which it fetched only a part.
    downloaded.or_else(|error| {
        interrupt::check()?;
        let earlier = cache
            .snapshots()
            .iter()
            .find_map(|snapshot| whole(model, snapshot).ok());
        let earlier = earlier.ok_or(error)?;
        host.tell(&format!(
            "the latest {model} is not to be had; using {}",
            earlier.display()
        ));
        Ok(earlier)
    })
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

/// The snapshot, unless a file of it is missing or damaged.
fn whole(model: &str, snapshot: &Path) -> Result<PathBuf> {
    ModelFiles::gather(model, |name| match snapshot.join(name) {
        path if path.symlink_metadata().is_err() => Ok(None),
        path if has_format_of(name, &path) => Ok(Some(path)),
        path => Err(Error::in_file(
            &path,
            "is damaged; the next download replaces it",
        )),
    })?;
    Ok(snapshot.into())
}

/// Sockets and locks block, so the download has a thread that an interruption can leave behind.
fn download(model: &str, cache: &Cache, host: &dyn Host) -> Result<PathBuf> {
    let (events, received) = mpsc::channel();
    let download = Download {
        model: model.into(),
        cache: cache.clone(),
        client: Client::from_env()?,
        events,
    };
    let worker = std::thread::spawn(move || download.run());
    loop {
        interrupt::check()?;
        match received.recv_timeout(Duration::from_millis(100)) {
            Ok(Event::Notice(notice)) => host.tell(&notice),
            Ok(Event::Megabytes { done, of }) => host.progress("MB", done as usize, of as usize),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        }
    }
}
