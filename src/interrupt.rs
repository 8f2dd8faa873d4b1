//! The stop flag that Ctrl-C or a caller raises, and that long loops poll.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// A caller that sets this variable holds the program's standard input open for as long as it lives.
pub const LIFELINE: &str = "COREFLAB_EXIT_ON_EOF";

/// Whether the last signal was a hangup or SIGTERM, and not Ctrl-C.
pub static TERMINATED: AtomicBool = AtomicBool::new(false);

/// Stops the operations of the workspaces that hold it. Clones share one flag, so any thread can raise it.
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

thread_local! {
    /// Each operation has threads of its own, so the kernels need not be handed its token.
    static WATCHED: OnceCell<CancelToken> = const { OnceCell::new() };
}

impl CancelToken {
    /// Asks the work to stop soon. A run keeps its steps, and can be resumed under a new token.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn watch_on_this_thread(&self) {
        WATCHED.with(|watched| drop(watched.set(self.clone())));
    }

    pub(crate) fn of_this_thread() -> Self {
        WATCHED.with(|watched| watched.get().cloned().unwrap_or_default())
    }
}

pub fn was_terminated() -> bool {
    TERMINATED.load(Ordering::Relaxed)
}

pub fn raised() -> bool {
    WATCHED.with(|watched| watched.get().is_some_and(CancelToken::is_cancelled))
}

pub fn check() -> Result<()> {
    match raised() {
        true => Err(Error::Interrupted),
        false => Ok(()),
    }
}
