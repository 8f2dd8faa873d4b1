//! Shows an answer that is longer than the screen in the user's pager.

use std::io::Write;
use std::process::{Command, Stdio};

use console::measure_text_width;

use super::output::{note, print};
use super::signals;
use super::terminal::{takes_colour, terminal_height, terminal_width};
use crate::engine::words::split_words;
use crate::error::Result;

const USUAL_PAGER: &str = "less";
/// Keep colours, leave the text on the screen, and quit at Ctrl-C. The user's own options follow, and so prevail.
const LESS_OPTIONS: &str = "-R -F -X -K -Ps?eThe end:Space for more., / to search, q to quit$";
/// The exit codes of a pager that could not do its work. `less` gives 2 for Ctrl-C.
const FAILURES: [i32; 3] = [1, 126, 127];

/// Only a single command at the prompt is paged, since a script must not stop to wait for a key.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Paging {
    Never,
    WhenLong,
}

impl Paging {
    pub fn print(self, text: &str) -> Result<()> {
        let is_paged = self == Self::WhenLong
            && takes_colour(&std::io::stdout())
            && is_long(text)
            && page(text);
        if is_paged {
            Ok(())
        } else {
            print(text.as_bytes())
        }
    }
}

/// Whether its start would scroll away, with the next prompt below it.
fn is_long(text: &str) -> bool {
    let (width, mut lines) = (terminal_width(), 0);
    terminal_height().is_some_and(|height| {
        text.lines().any(|line| {
            lines += measure_text_width(line).div_ceil(width).max(1);
            lines >= height
        })
    })
}

/// Whether a pager has shown it. An empty `PAGER` asks for none.
fn page(text: &str) -> bool {
    let chosen = std::env::var("PAGER").ok();
    let words = split_words(chosen.as_deref().unwrap_or(USUAL_PAGER)).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let options = format!(
        "{LESS_OPTIONS} {}",
        std::env::var("LESS").unwrap_or_default()
    );
    signals::leave_ctrl_c_to_the_pager();
    let started = Command::new(program)
        .args(arguments)
        .env("LESS", options)
        .stdin(Stdio::piped())
        .spawn();
    let ended = started.and_then(|mut pager| {
        if let Some(mut input) = pager.stdin.take() {
            // This fails when the reader quits before the end.
            let _ = input.write_all(text.as_bytes());
        }
        pager.wait()
    });
    if let (Err(cause), Some(_)) = (&ended, &chosen) {
        note(
            &format!("cannot start '{program}', which PAGER names: {cause}"),
            terminal_width(),
        );
    }
    ended.is_ok_and(|status| status.code().is_none_or(|code| !FAILURES.contains(&code)))
}
