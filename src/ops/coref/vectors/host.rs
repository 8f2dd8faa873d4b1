//! What the encoder is given to report to, and to keep its parts in.

use std::sync::OnceLock;

use crate::engine::Lab;
use crate::error::{Error, Result};
use crate::vectors::Host;

/// Shows an encoder's progress, and keeps its parts in the store.
pub struct StoreHost<'a> {
    lab: &'a Lab,
    job: OnceLock<String>,
}

impl<'a> StoreHost<'a> {
    pub fn new(lab: &'a Lab) -> Self {
        Self {
            lab,
            job: OnceLock::new(),
        }
    }

    pub fn job(&self) -> &str {
        self.job.get().map_or("", String::as_str)
    }

    pub fn explain(&self, fault: Error) -> Error {
        if matches!(fault, Error::Interrupted) && self.job.get().is_some() {
            self.tell("what is encoded so far is kept, and the same command will go on from there");
        }
        fault
    }
}

impl Host for StoreHost<'_> {
    fn tell(&self, notice: &str) {
        self.lab.tell(notice);
    }

    fn progress(&self, what: &str, done: usize, total: usize) {
        self.lab.progress(what, done, (total > 0).then_some(total));
    }

    fn recall(&self, job: &str, part: usize) -> Result<Option<Vec<u8>>> {
        self.job.get_or_init(|| job.to_string());
        self.lab.store.encoder_part(job, part)
    }

    fn keep(&self, job: &str, parts: &[(usize, Vec<u8>)]) -> Result<()> {
        self.lab.store.keep_encoder_parts(job, parts)
    }
}
