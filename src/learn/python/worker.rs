//! One Python process, and the messages that go to and from it.
//!
//! A message is a number of parts, each with its length before it. Numbers are little-endian, and have 64 bits.

use std::ffi::OsString;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::watchdog::Watchdog;
use crate::error::{Error, Result};
use crate::interrupt;

const SCRIPT: &str = include_str!("worker.py");
/// Runs the script without the working folder on the path, where a `copy.py` would hide Python's own.
const START: &str = "import os, sys; \
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.getcwd()]; \
    exec(sys.argv.pop())";
/// It names the interpreter. Without it, that is the one beside this program, or else the one on the path.
const VARIABLE: &str = "COREFLAB_PYTHON";
const PYTHON: &str = if cfg!(windows) {
    "python.exe"
} else {
    "python3"
};
/// Each process gets one thread, so that they do not crowd one another and their sums have one order.
const THREAD_VARIABLES: [&str; 4] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
];
const POLL: Duration = Duration::from_millis(50);

pub type Message = Vec<Vec<u8>>;

pub struct Worker {
    process: Child,
    _watchdog: Watchdog,
    requests: Sender<Message>,
    replies: Receiver<Message>,
    /// The keys of the arrays that it holds, and their bytes in all.
    pub held: foldhash::HashSet<String>,
    pub held_bytes: usize,
}

fn interpreter() -> OsString {
    let beside =
        || Some(std::env::current_exe().ok()?.with_file_name(PYTHON)).filter(|path| path.is_file());
    let named = std::env::var_os(VARIABLE).filter(|name| !name.is_empty());
    named
        .or_else(|| beside().map(Into::into))
        .unwrap_or_else(|| PYTHON.into())
}

fn write_message(out: &mut impl Write, message: &Message) -> io::Result<()> {
    out.write_all(&(message.len() as u64).to_le_bytes())?;
    for part in message {
        out.write_all(&(part.len() as u64).to_le_bytes())?;
        out.write_all(part)?;
    }
    out.flush()
}

fn read_number(input: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_message(input: &mut impl Read) -> io::Result<Message> {
    let mut message = Message::new();
    for _ in 0..read_number(input)? {
        let (length, mut part) = (read_number(input)?, Vec::new());
        if input.take(length).read_to_end(&mut part)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        message.push(part);
    }
    Ok(message)
}

impl Worker {
    pub fn start() -> Result<Self> {
        let python = interpreter();
        let unstarted = |cause: io::Error| {
            let advice = format!("install Python, or set {VARIABLE} to its path");
            Error::in_file(
                python.as_ref(),
                format!("cannot start it ({cause}); {advice}"),
            )
        };
        let mut command = Command::new(&python);
        command
            .args(["-c", START, SCRIPT])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
            .envs(THREAD_VARIABLES.map(|name| (name, "1")))
            .env("PYTHONHASHSEED", "0")
            .env_remove(interrupt::LIFELINE);
        let watchdog = Watchdog::over(&mut command).map_err(unstarted)?;
        let mut process = command.spawn().map_err(unstarted)?;
        // What it prints is passed on, so that none of its children keeps our caller's pipe open.
        let mut printed = process.stderr.take().expect("it is piped");
        let pass_on = move || -> io::Result<()> {
            // `io::copy` would hold the lock on standard error while it waits.
            let mut buffer = [0; 4096];
            while let length @ 1.. = printed.read(&mut buffer)? {
                let _ = io::stderr().write_all(&buffer[..length]);
            }
            Ok(())
        };
        let (input, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .expect("both are piped");
        let ((requests, to_send), (to_receive, replies)) = (mpsc::channel(), mpsc::channel());
        // The pipes have a thread of their own, so that waiting for a reply can end without one.
        let converse = move || -> io::Result<()> {
            let (mut input, mut output) = (BufWriter::new(input), BufReader::new(output));
            for request in to_send {
                write_message(&mut input, &request)?;
                let _ = to_receive.send(read_message(&mut output)?);
            }
            Ok(())
        };
        let worker = Self {
            process,
            _watchdog: watchdog,
            requests,
            replies,
            held: Default::default(),
            held_bytes: 0,
        };
        std::thread::Builder::new()
            .spawn(converse)
            .map_err(unstarted)?;
        std::thread::Builder::new()
            .spawn(pass_on)
            .map_err(unstarted)?;
        Ok(worker)
    }

    pub fn ask(&mut self, request: Message, patience: Duration) -> Result<Message> {
        let (started, _) = (Instant::now(), self.requests.send(request));
        loop {
            let reply = self.replies.recv_timeout(POLL);
            interrupt::check()?;
            match reply {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(self.death()),
                // A child that it forked may keep the pipe open.
                Err(_) if matches!(self.process.try_wait(), Ok(Some(_))) => {
                    return Err(self.death());
                }
                Err(RecvTimeoutError::Timeout) if started.elapsed() < patience => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Error::Transient(format!(
                        "the estimator gave no answer in {} s, and was stopped; `resume` tries again, or raise --timeout",
                        patience.as_secs()
                    )));
                }
            }
        }
    }

    fn death(&mut self) -> Error {
        // Its pipes close a moment before it ends.
        std::thread::sleep(POLL);
        let status = self
            .process
            .try_wait()
            .ok()
            .flatten()
            .map_or(String::new(), |status| format!(" ({status})"));
        Error::Transient(format!(
            "the estimator's Python process ended{status}; if it ran out of memory, lower --threads, and `resume` the run"
        ))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
