//! A progress bar on standard error, drawn only on a terminal and only for work that takes a while.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use super::output::{note, warn};
use super::terminal::terminal_width;
use crate::engine::Progress;

const QUIET_START: Duration = Duration::from_millis(300);

/// With the value `json`, progress goes to standard error as lines of JSON, for a program that draws its own bar.
const VARIABLE: &str = "COREFLAB_PROGRESS";
const JSON_INTERVAL: Duration = Duration::from_millis(200);

pub struct ProgressLine {
    bar: Option<ProgressBar>,
    /// When the last line of JSON was written, if those are wanted.
    last_json: Option<Mutex<Instant>>,
}

impl ProgressLine {
    pub fn new() -> Self {
        let started = Instant::now();
        let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let (done, total, seconds) = (
                state.pos(),
                state.len().unwrap_or(0),
                started.elapsed().as_secs(),
            );
            let filled = (30 * done).checked_div(total).unwrap_or(0).min(30) as usize;
            let _ = match (done, total) {
                _ if started.elapsed() < QUIET_START => Ok(()),
                (0, 0) => write!(out, "{seconds} s"),
                (_, 0) => write!(out, "{seconds} s  {done}"),
                _ => write!(
                    out,
                    "{seconds} s  [{:-<30}] {done}/{total}",
                    "#".repeat(filled)
                ),
            };
        };
        let style =
            ProgressStyle::with_template("{line} {msg}").map(|style| style.with_key("line", line));
        let bar = |style| {
            ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()).with_style(style)
        };
        let wants_json = std::env::var(VARIABLE).is_ok_and(|form| form == "json");
        Self {
            bar: style
                .ok()
                .filter(|_| std::io::stderr().is_terminal() && !wants_json)
                .map(bar),
            last_json: wants_json.then(|| Mutex::new(started)),
        }
    }

    pub fn clear(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    pub fn show(&self, progress: Progress) {
        if progress.is_notice {
            let tell = || note(progress.what, terminal_width());
            return self.bar.as_ref().map_or_else(tell, |bar| bar.suspend(tell));
        }
        if let Some(Ok(mut last)) = self.last_json.as_ref().map(Mutex::try_lock)
            && last.elapsed() >= JSON_INTERVAL
        {
            let Progress {
                what, done, total, ..
            } = progress;
            warn(
                &serde_json::json!({ "progress": what, "done": done, "total": total }).to_string(),
            );
            *last = Instant::now();
        }
        let Some(bar) = &self.bar else { return };
        if bar.length().is_none() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar.set_length(progress.total.unwrap_or(0) as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.what.to_string());
    }
}
