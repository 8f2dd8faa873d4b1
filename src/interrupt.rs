//! The stop flag that Ctrl-C raises and long loops poll.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

static RAISED: AtomicBool = AtomicBool::new(false);

/// Raises the flag, and tells whether it was up already.
pub fn raise() -> bool {
    RAISED.swap(true, Ordering::Relaxed)
}

pub fn clear() {
    RAISED.store(false, Ordering::Relaxed);
}

pub fn raised() -> bool {
    RAISED.load(Ordering::Relaxed)
}

pub fn check() -> Result<()> {
    if raised() {
        Err(Error::Interrupted)
    } else {
        Ok(())
    }
}
