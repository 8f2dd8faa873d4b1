//! `plot`: one of a run's figures, in a file.

use std::path::PathBuf;

use clap::Args;

use crate::engine::{Lab, Spec};
use crate::error::{Error, Result};
use crate::ops::coref::score::Score;
use crate::ops::flags::{ArgExt, RunName};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::figures_of_run;
use crate::ops::tables::explain;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::charts::picture::Layout;
use crate::render::charts::{Figure, FigureFormat};
use crate::store::RunRecord;

/// Write one of a run's figures as SVG, PDF or PNG
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  plot last --figure tree --out tree.svg")]
#[non_exhaustive]
pub struct PlotRequest {
    /// Any run that has a figure
    pub run: RunName,
    /// The picture; its ending gives the format
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Such as path, tree, roc, coefficients, ranks or chains
    #[arg(long, value_name = "NAME", usual("the run's main figure"))]
    pub figure: Option<String>,
    /// The document whose chains are drawn
    #[arg(long, value_name = "NAME", usual("the first"))]
    pub document: Option<String>,
    /// Of an explain run: draw how this feature's contribution depends on its value
    #[arg(long, value_name = "NAME", conflicts_with = "row")]
    pub feature: Option<String>,
    /// Of an explain run: draw the contributions in this row
    #[arg(long, value_name = "N")]
    pub row: Option<u32>,
    /// In place of the figure's own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// Leave the title out, for a figure that gets a caption
    #[arg(long, conflicts_with = "title")]
    pub no_title: bool,
    /// The width in print, with letters of 8 points: column (8cm), page (16.5cm), or such as 12cm or 3.3in
    #[arg(long)]
    pub width: Option<Width>,
}

requires!(PlotRequest {
    run: RunName,
    out: PathBuf
});

/// A width in print. It is parsed from `column`, `page`, or a length such as `12cm`.
#[derive(Debug, Clone, Copy)]
pub struct Width(f64);

impl std::str::FromStr for Width {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        millimetres(text).map(Self)
    }
}

fn millimetres(text: &str) -> Result<f64, &'static str> {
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

/// A figure that has been written.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plotted {
    /// The run's id.
    pub run: i64,
    /// The figure's name.
    pub figure: String,
    /// The names of all the run's figures, the main one first.
    pub figures: Vec<String>,
    /// Says so if its letters had to shrink.
    pub note: Option<String>,
}

impl Operation for PlotRequest {
    type Answer = Plotted;

    fn perform(&self, workspace: &Workspace) -> Result<Plotted> {
        let (format, run) = (FigureFormat::of_path(&self.out)?, workspace.run(&self.run)?);
        let output = workspace.output_for_runs(&self.out, &[run.id], &[])?;
        let figures = match explain::figures::chosen(
            &workspace.lab,
            &run,
            self.feature.as_deref(),
            self.row,
        )? {
            Some(figure) => vec![figure],
            None => with_chains(&workspace.lab, &run, self.document.as_deref())?,
        };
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
        let Figure { name, picture } =
            figure.ok_or_else(|| Error::unknown("figure", wanted, &names))?;
        let layout = Layout {
            title: self.title.as_deref().or(self.no_title.then_some("")),
            millimetres: self.width.map(|Width(millimetres)| millimetres),
        };
        output.write(format.bytes(picture.svg(layout))?)?;
        let note = picture.shrunk_letters(layout).map(|points| {
            format!("the figure was shrunk to fit, so its letters have {points:.1} points; a larger --width would keep 8")
        });
        Ok(Plotted {
            run: run.id,
            figure: name.clone(),
            figures: names,
            note,
        })
    }

    fn page(
        &self,
        Plotted {
            run,
            figure,
            figures,
            note,
        }: Plotted,
        _: &Context,
    ) -> Result<Page> {
        let mut page = Page::wrote(&self.out)
            .field("run", run)
            .field("figure", &figure);
        if self.figure.is_none() && figures.len() > 1 {
            page.title += &format!(
                " It shows '{figure}'; --figure also takes {}.",
                figures[1..].join(", ")
            );
        }
        page.warnings.extend(note);
        Ok(page.field("figures", figures))
    }
}

/// A run's figures with the text of one document, which leads unless the run has only scored another system's file.
fn with_chains(lab: &Lab, run: &RunRecord, document: Option<&str>) -> Result<Vec<Figure>> {
    let mut figures = figures_of_run(lab, run)?;
    let text = crate::ops::coref::text::figure::figure(lab, run, document);
    if document.is_some() || !Spec::of(run)?.is::<Score>() {
        figures.splice(0..0, text?);
    } else if !run.withheld {
        figures.extend(text?);
    }
    Ok(figures)
}
