//! Ends a worker, and every process that it has started, when coreflab ends or has no more use for it.
//!
//! A killed program runs no code, but its pipes close. So a small shell leads the worker's process group, and waits
//! for the end of a pipe. A thread of the worker could not do that while the estimator holds Python's global lock.

use std::io;
use std::process::{Child, Command};

/// The pause lets joblib's resource tracker, which ignores SIGTERM, remove its temporary files.
#[cfg(unix)]
const SCRIPT: &str = "trap '' TERM; read -r line; kill -TERM 0; sleep 1; kill -KILL 0";

pub struct Watchdog(Option<Child>);

impl Watchdog {
    /// Watches the process that `command` will start.
    #[cfg(unix)]
    pub fn over(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(shell.id() as i32);
        Ok(Self(Some(shell)))
    }

    #[cfg(not(unix))]
    pub fn over(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(mut shell) = self.0.take() {
            drop(shell.stdin.take());
            let _ = std::thread::Builder::new().spawn(move || shell.wait());
        }
    }
}
