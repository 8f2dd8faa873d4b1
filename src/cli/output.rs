//! Standard output and standard error.

use std::io::Write;

use anstyle::AnsiColor;

use super::pager::Paging;
use super::terminal::takes_colour;
use crate::error::{Error, Result};
use crate::render::format::{Style, printable, wrap};
use crate::render::{Block, Page, Stream};

/// Prints a page, and then gives its failure if it has one.
pub fn show(page: Page, style: &Style, row_limit: Option<usize>, paging: Paging) -> Result<()> {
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
    if let Some(Stream(write)) = &page.stream {
        let mut out = Printer::default();
        let written = write(&mut out);
        out.failure.map_or(written, printing_failed)?;
    }
    let text = style.render(&page);
    page.warnings.extend(style.note_on(&text));
    paging.print(&(page.drawing.unwrap_or_default() + &text))?;
    for warning in &page.warnings {
        note(warning, style.width);
    }
    page.failure.map_or(Ok(()), Err)
}

/// Standard output, which keeps the cause of a failure.
#[derive(Default)]
struct Printer {
    failure: Option<std::io::Error>,
}

impl Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let written = write_out(bytes).map(|()| bytes.len());
        written.map_err(|cause| self.failure.insert(cause).kind().into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn write_out(bytes: &[u8]) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}

/// A reader that has had enough, as `head` has, is no failure.
fn printing_failed(cause: std::io::Error) -> Result<()> {
    match cause.kind() {
        std::io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(Error::failed(format!("cannot print: {cause}"))),
    }
}

pub fn print(bytes: &[u8]) -> Result<()> {
    write_out(bytes).or_else(printing_failed)
}

pub fn note(text: &str, width: usize) {
    warn_under(AnsiColor::Yellow, &wrap(&format!("note: {text}"), width));
}

pub fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn complain(error: &Error) {
    warn_under(AnsiColor::Red, &format!("error: {error}"));
}

/// On a terminal, the label before the first colon has this colour.
fn warn_under(colour: AnsiColor, text: &str) {
    let style = colour.on_default().bold();
    match text.split_once(':') {
        Some((label, rest)) if takes_colour(&std::io::stderr()) => {
            let _ = writeln!(
                std::io::stderr(),
                "{style}{label}:{style:#}{}",
                printable(rest)
            );
        }
        _ => warn(text),
    }
}
