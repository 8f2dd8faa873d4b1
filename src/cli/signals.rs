//! Ctrl-C, and a scheduler's SIGTERM, which looks the same.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::interrupt;

static WORKING: AtomicBool = AtomicBool::new(false);

/// The first signal asks a command to stop. A second, or one between commands, ends the process.
pub fn listen() {
    // This fails only if a program that embeds us has its own handler, which then decides.
    let _ = ctrlc::set_handler(|| {
        if !WORKING.load(Ordering::SeqCst) || interrupt::raise() {
            std::process::exit(1);
        }
    });
}

pub fn while_working<T>(work: impl FnOnce() -> T) -> T {
    interrupt::clear();
    WORKING.store(true, Ordering::SeqCst);
    let outcome = work();
    WORKING.store(false, Ordering::SeqCst);
    outcome
}
