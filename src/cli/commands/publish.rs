//! `report` and `plot`.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::report::figures::{FigureFormat, Layout};
use crate::report::format::{Format, Style};
use crate::report::{Page, figures, html};

fn expect_html(path: &Path) -> Result<()> {
    match crate::files::ending(path).as_str() {
        other @ ("pdf" | "md" | "tex" | "docx" | "svg") => Err(Error::usage(format!(
            "this command writes HTML, not .{other}; end the name in .html"
        ))),
        _ => Ok(()),
    }
}

/// In millimetres.
fn width(text: &str) -> Result<f64, &'static str> {
    let text = text.to_lowercase();
    let units = [("mm", 1.0), ("cm", 10.0), ("in", 25.4), ("pt", 25.4 / 72.0)];
    let measured = |(unit, size): (&str, f64)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size)
    };
    let millimetres = match text.as_str() {
        "column" => Some(80.0),
        "page" => Some(165.0),
        _ => units.into_iter().find_map(measured),
    };
    let allowed = millimetres.filter(|width| (50.0..=1000.0).contains(width));
    allowed.ok_or("expected column, page, or from 5cm to 100cm in mm, cm, in or pt")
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
        expect_html(&self.out)?;
        let run = context.workspace.run(&self.run)?;
        let output = context
            .workspace
            .output_for_runs(&self.out, &[run.id], &[])?;
        let style = Style {
            format: Format::Table,
            ..context.style
        };
        output.write(html::report(context.workspace, &run, &style)?)?;
        Ok(Page::wrote(&self.out).field("run", run.id))
    }
}

/// Write one of a run's figures as SVG, PDF or PNG
#[derive(Args)]
#[command(after_help = "Example:\n  plot last --figure tree --out tree.svg")]
pub struct Plot {
    run: String,
    /// The picture; its ending gives the format
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Such as path, tree, roc, coefficients, ranks or chains [default: the run's main figure]
    #[arg(long, value_name = "NAME")]
    figure: Option<String>,
    /// The document whose chains are drawn [default: the first]
    #[arg(long, value_name = "NAME")]
    document: Option<String>,
    /// In place of the figure's own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Leave the title out, for a figure that gets a caption
    #[arg(long, conflicts_with = "title")]
    no_title: bool,
    /// The width in print, with letters of 8 points: column (8cm), page (16.5cm), or such as 12cm or 3.3in
    #[arg(long, value_parser = width)]
    width: Option<f64>,
}

impl Plot {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let format = FigureFormat::of_path(&self.out)?;
        let run = context.workspace.run(&self.run)?;
        let output = context
            .workspace
            .output_for_runs(&self.out, &[run.id], &[])?;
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
        let layout = Layout {
            title: self.title.as_deref().or(self.no_title.then_some("")),
            millimetres: self.width,
        };
        output.write(format.bytes(figure.picture.svg(layout))?)?;
        let mut page = Page::wrote(&self.out)
            .field("run", run.id)
            .field("figure", &figure.name)
            .field("figures", names.clone());
        page.warnings.extend(figure.picture.shrunk_letters(layout).map(|points| {
            format!("the figure was shrunk to fit, so its letters have {points:.1} points; a larger --width would keep 8")
        }));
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
