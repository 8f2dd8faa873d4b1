//! `report` and `plot`.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::report::format::{Format, Style};
use crate::report::{Page, figures, html};

fn expect_extension(path: &Path, wanted: &str, others: &[&str]) -> Result<()> {
    match path
        .extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
    {
        Some(extension) if others.contains(&extension.as_str()) => Err(Error::usage(format!(
            "this command writes {}, not .{extension}; end the name in .{wanted}",
            wanted.to_uppercase()
        ))),
        _ => Ok(()),
    }
}

/// Write one self-contained HTML page for a run, sweep or study
#[derive(Args)]
#[command(after_help = "Example:\n  report last --out report.html")]
pub struct Report {
    run: String,
    /// The page
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Report {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        expect_extension(&self.out, "html", &["pdf", "md", "tex", "docx", "svg"])?;
        let (run, output) = (
            context.workspace.run(&self.run)?,
            Output::new(&self.out, &[])?,
        );
        let style = Style {
            format: Format::Table,
            ..context.style
        };
        output.write(html::report(context.workspace, &run, &style)?)?;
        Ok(Page::wrote(&self.out).field("run", run.id))
    }
}

/// Write one of a run's figures as SVG
#[derive(Args)]
#[command(after_help = "Example:\n  plot last --figure tree --out tree.svg")]
pub struct Plot {
    run: String,
    /// The picture
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Such as path, tree, grid, rankings, intervals or chains [default: the run's main figure]
    #[arg(long, value_name = "NAME")]
    figure: Option<String>,
    /// The document whose chains are drawn [default: the first]
    #[arg(long, value_name = "NAME")]
    document: Option<String>,
}

impl Plot {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        expect_extension(
            &self.out,
            "svg",
            &["pdf", "png", "jpg", "jpeg", "eps", "html"],
        )?;
        let (run, output) = (
            context.workspace.run(&self.run)?,
            Output::new(&self.out, &[])?,
        );
        let figures = figures::with_chains(context.lab(), &run, self.document.as_deref())?;
        let names: Vec<String> = figures.iter().map(|figure| figure.name.clone()).collect();
        let none = || {
            Error::failed(format!(
                "run {} ({}) has no figure; see `show {0}`",
                run.id, run.kind
            ))
        };
        let wanted = self
            .figure
            .as_ref()
            .unwrap_or(names.first().ok_or_else(none)?);
        let figure = figures
            .iter()
            .find(|figure| figure.name.eq_ignore_ascii_case(wanted));
        let figure = figure.ok_or_else(|| Error::unknown("figure", wanted, &names))?;
        output.write(figure.picture.svg(figures::Layout::default()))?;
        let mut page = Page::wrote(&self.out)
            .field("run", run.id)
            .field("figure", &figure.name)
            .field("figures", names.clone());
        if self.figure.is_none() && names.len() > 1 {
            page.title += &format!(
                " It shows '{}'; --figure also takes {}.",
                figure.name,
                names[1..].join(", ")
            );
        }
        Ok(page)
    }
}
