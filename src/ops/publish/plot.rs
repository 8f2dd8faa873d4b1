//! `plot`: one of a run's figures, in a file or in the terminal.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use crate::engine::{Lab, Spec};
use crate::error::{Error, Result};
use crate::ops::coref::score::Score;
use crate::ops::flags::{ArgExt, RunName};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::figures_of_run;
use crate::ops::tables::explain;
use crate::ops::workspace::Workspace;
use crate::render::charts::picture::Layout;
use crate::render::charts::terminal::{Drawn, Screen};
use crate::render::charts::{Figure, FigureFormat};
use crate::render::{Page, Stream};
use crate::store::RunRecord;

/// Draw one of a run's figures in the terminal, or write it as SVG, PDF or PNG
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  plot last\n  plot last --figure tree --out tree.svg")]
#[non_exhaustive]
pub struct PlotRequest {
    /// Any run that has a figure
    pub run: RunName,
    /// The picture; its ending gives the format
    #[arg(long, value_name = "FILE", usual("the terminal"))]
    pub out: Option<PathBuf>,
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
    #[arg(skip)]
    screen: Option<Screen>,
}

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
    /// Says so if it does not suit its width, or has letters that no font has.
    pub note: Option<String>,
    drawn: Option<Drawn>,
}

impl Plotted {
    fn of(run: &RunRecord, figures: &[Figure], place: usize) -> Self {
        Self {
            run: run.id,
            figure: figures[place].name.clone(),
            figures: figures.iter().map(|figure| figure.name.clone()).collect(),
            note: None,
            drawn: None,
        }
    }
}

impl Operation for PlotRequest {
    type Answer = Plotted;

    fn adapt(&mut self, context: &Context) {
        self.screen = context.screen;
    }

    fn perform(&self, workspace: &Workspace) -> Result<Plotted> {
        match (&self.out, self.screen) {
            (Some(out), _) => self.write(workspace, out),
            (None, Some(screen)) => self.draw(workspace, screen),
            (None, None) => Err(Error::usage(
                "--out FILE is required, since a figure is drawn only in a terminal and in the table format",
            )),
        }
    }

    fn page(&self, plotted: Plotted, _: &Context) -> Result<Page> {
        let Plotted {
            run,
            figure,
            figures,
            note,
            drawn,
        } = plotted;
        let others = Vec::from_iter(figures.iter().filter(|other| **other != figure).cloned());
        let others = (self.figure.is_none() && !others.is_empty()).then(|| others.join(", "));
        let mut page = self.out.as_deref().map(Page::wrote).unwrap_or_default();
        if let Some(others) = others {
            let choice = format!(
                "{} It shows '{figure}'; --figure also takes {others}.",
                page.title
            );
            page.title = choice.trim_start().to_string();
        }
        match drawn {
            Some(Drawn::Characters(text)) => page.drawing = Some(text),
            Some(Drawn::Image(escapes)) => {
                page.stream = Some(Stream(Arc::new(move |sink| {
                    sink.write_all(escapes.as_bytes()).map_err(Error::failed)
                })));
            }
            None => {}
        }
        page.warnings.extend(note);
        Ok(page
            .field("run", run)
            .field("figure", &figure)
            .field("figures", figures))
    }
}

impl PlotRequest {
    /// With the default of every other field.
    pub fn new(run: impl Into<RunName>, out: impl Into<PathBuf>) -> Self {
        Self {
            run: run.into(),
            out: Some(out.into()),
            ..Self::default()
        }
    }

    fn layout(&self) -> Layout<'_> {
        Layout {
            title: self.title.as_deref().or(self.no_title.then_some("")),
            millimetres: self.width.map(|Width(millimetres)| millimetres),
        }
    }

    /// The run's figures, and the place among them of the one that is asked for.
    fn figures(&self, lab: &Lab, run: &RunRecord) -> Result<(Vec<Figure>, usize)> {
        let figures = match explain::figures::chosen(lab, run, self.feature.as_deref(), self.row)? {
            Some(figure) => vec![figure],
            None => with_chains(lab, run, self.document.as_deref())?,
        };
        let names = || figures.iter().map(|figure| &figure.name);
        let none = || {
            Error::failed(format!(
                "run {} ({}) has no figure; see `show {0}`",
                run.id, run.kind
            ))
        };
        let wanted = self
            .figure
            .as_ref()
            .unwrap_or(names().next().ok_or_else(none)?);
        let place = names().position(|name| name.eq_ignore_ascii_case(wanted));
        let place = place.ok_or_else(|| Error::unknown("figure", wanted, names()))?;
        Ok((figures, place))
    }

    fn write(&self, workspace: &Workspace, out: &Path) -> Result<Plotted> {
        let (format, run) = (FigureFormat::of_path(out)?, workspace.run(&self.run)?);
        let output = workspace.output_for_runs(out, &[run.id], &[])?;
        let (figures, place) = self.figures(&workspace.lab, &run)?;
        let (picture, layout) = (&figures[place].picture, self.layout());
        let svg = picture.svg(layout);
        let notes = [picture.misfit(layout), format.missing_letters(&svg)];
        let note = notes
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}. Also, {b}"));
        output.write(format.bytes(svg)?)?;
        Ok(Plotted {
            note,
            ..Plotted::of(&run, &figures, place)
        })
    }

    /// A main figure that has no form in characters gives way to the first one that has.
    fn draw(&self, workspace: &Workspace, screen: Screen) -> Result<Plotted> {
        let run = workspace.run(&self.run)?;
        let (figures, wanted) = self.figures(&workspace.lab, &run)?;
        let is_named = self.figure.is_some() || self.document.is_some();
        let last = if is_named { wanted } else { figures.len() - 1 };
        let advice = || without_characters(&figures[wanted].name, &run);
        for place in wanted..=last {
            if let Some(drawn) = screen.draw(&figures[place].picture, self.layout())? {
                return Ok(Plotted {
                    drawn: Some(drawn),
                    note: (place != wanted).then(advice),
                    ..Plotted::of(&run, &figures, place)
                });
            }
        }
        Err(Error::failed(advice()))
    }
}

/// Says where else to see a figure that cannot be drawn in characters.
fn without_characters(figure: &str, run: &RunRecord) -> String {
    let (is_study, run) = (run.kind == "study", run.id);
    let as_text = match figure {
        _ if is_study && figure.starts_with("tree") => {
            format!("`runs --parent {run}` lists the runs whose trees `model` prints")
        }
        "tree" => format!("`model {run}` prints the tree"),
        "chains" => format!("`predictions {run}` lists the mentions in context"),
        _ => format!("`show {run}` has its numbers"),
    };
    format!(
        "'{figure}' needs a terminal that shows images. {as_text}, and `plot {run} --figure {figure} --out {figure}.pdf` writes the figure"
    )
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
