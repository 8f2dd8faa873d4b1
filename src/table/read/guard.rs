//! Turns a panic inside another crate's parser into an error, since damaged bytes must never crash a session.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use crate::error::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// The error for a file of a known `format` that cannot be parsed.
pub(super) fn damaged(path: &Path, format: &str, cause: impl std::fmt::Display) -> Error {
    let cause =
        format!("is not {format} that can be read: {cause}; it may be damaged or cut short");
    Error::in_file(path, cause)
}

/// Runs `parse`, whose half-made results the caller drops if it fails.
pub(super) fn guarded<T>(
    path: &Path,
    format: &str,
    parse: impl FnOnce() -> Result<T>,
) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |details| {
            if !IS_GUARDED.get() {
                report(details);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(damaged(path, format, "its parts contradict each other")))
}
