//! Standard output and standard error.

use std::io::Write;

use crate::error::{Error, Result};
use crate::render::format::{Style, printable, wrap};
use crate::render::{Block, Page};

/// Prints a page, and then gives its failure if it has one.
pub fn show(page: Page, style: &Style, row_limit: Option<usize>) -> Result<()> {
    let mut page = page.seen_by(style.audience());
    for block in &mut page.blocks {
        if let (Block::Table(table), Some(limit)) = (block, row_limit)
            && table.rows.len() > limit
        {
            let (rows, left_out) = (table.rows.len(), table.rows.len() - limit);
            page.warnings.push(format!(
                "{left_out} of {rows} rows of {} are left out; add --limit 0 for all",
                table.key
            ));
            table.rows.truncate(limit);
        }
    }
    print(&page.bytes)?;
    print(style.render(&page).as_bytes())?;
    for warning in &page.warnings {
        note(warning, style.width);
    }
    page.failure.map_or(Ok(()), Err)
}

/// A reader that has had enough, as `head` has, is no failure.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn note(text: &str, width: usize) {
    warn(&wrap(&format!("note: {text}"), width));
}

pub fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn complain(error: &Error) {
    warn(&format!("error: {error}"));
}

pub fn terminal_width() -> usize {
    let stated = || std::env::var("COLUMNS").ok()?.parse().ok();
    terminal_size::terminal_size_of(std::io::stdout())
        .map(|(width, _)| width.0)
        .or_else(stated)
        .map_or(80, usize::from)
        .clamp(30, 1000)
}
