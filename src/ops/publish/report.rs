//! `report`: one self-contained web page for a run.

use std::path::{Path, PathBuf};

use clap::Args;
use maud::{PreEscaped, html};

use super::cite::Citation;
use crate::engine::results::chains::Chains;
use crate::engine::{Job, Lab};
use crate::error::{Error, Result};
use crate::ops::coref::text::html::documents;
use crate::ops::data::page::lineage;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::without_pickles;
use crate::ops::pages::{figures_of_run, metric_of, page_of_run, params};
use crate::ops::runs::model::StoredModel;
use crate::ops::workspace::Workspace;
use crate::render::charts::picture::Layout;
use crate::render::format::{Format, Style};
use crate::render::html::{block, table, web_page};
use crate::render::{Page, Table};
use crate::store::RunRecord;
use crate::store::tables::{ModelRow, StepRow};

const MOST_DOCUMENTS: usize = 50;

/// Write one self-contained HTML page for a run, sweep or study; a resolver's has a viewer of its chains and errors
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  report last --out report.html")]
pub struct ReportRequest {
    /// Any run
    pub run: RunName,
    /// The page
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// How its numbers are spelt.
    #[arg(skip)]
    style: Style,
}

requires!(ReportRequest {
    run: RunName,
    out: PathBuf
});

impl Operation for ReportRequest {
    /// The run's id.
    type Answer = i64;

    fn adapt(&mut self, context: &Context) {
        self.style = Style {
            format: Format::Table,
            ..context.style
        };
    }

    fn perform(&self, workspace: &Workspace) -> Result<i64> {
        expect_html(&self.out)?;
        let run = workspace.run(&self.run)?;
        let output = workspace.output_for_runs(&self.out, &[run.id], &[])?;
        output.write(report(&workspace.lab, &run, &self.style)?)?;
        Ok(run.id)
    }

    fn page(&self, run: i64, _: &Context) -> Result<Page> {
        Ok(Page::wrote(&self.out).field("run", run))
    }
}

fn expect_html(path: &Path) -> Result<()> {
    match crate::files::ending(path).as_str() {
        other @ ("pdf" | "md" | "tex" | "docx" | "svg") => Err(Error::usage(format!(
            "this command writes HTML, not .{other}; end the name in .html"
        ))),
        _ => Ok(()),
    }
}
fn report(lab: &Lab, run: &RunRecord, style: &Style) -> Result<String> {
    let page = page_of_run(lab, run)?.seen_by(style.audience());
    let mut title = page.title.lines();
    let heading = title.next().unwrap_or_default();
    let figures = figures_of_run(lab, run)?;
    // A bundle without data has no text to show.
    let chains = Chains::find_scored(lab, run)
        .or_else(|cause| if run.withheld { Ok(None) } else { Err(cause) })?;
    let errors = chains
        .as_ref()
        .map_or(Ok(Vec::new()), crate::ops::coref::errors::page::tables)?;
    let has_model = lab.store.row::<ModelRow>(run.id)?.is_some();
    let model = if has_model {
        StoredModel::of(lab, run.clone())?.page(lab, style)?.blocks
    } else {
        Vec::new()
    };
    let steps = Table::of_stored("steps", "", lab.store.rows::<StepRow>(run.id)?)
        .with_values_of(&metric_of(lab, run)?, &["score", "gain"]);
    let params = without_pickles(params(lab, run)?);
    let lineages = Job::of(run)?
        .command_line()
        .data
        .iter()
        .map(|data| lineage(lab, data))
        .collect::<Result<Vec<_>>>()?;
    let body = html! {
        @for line in title { p { (line) } }
        @for warning in &page.warnings { p.remark { "Note: " (warning) } }
        h2 { "Results" }
        @for part in &page.blocks { (block(part, style)) }
        @if !figures.is_empty() { h2 { "Figures" } }
        @for figure in &figures { figure { (PreEscaped(figure.picture.svg(Layout::default()))) } }
        @if let Some(chains) = &chains {
            @if !errors.is_empty() { h2 { "Errors in the " (chains.split.name()) " split" } }
            @for rows in &errors { (table(rows, style)) }
            h2 { "Chains in the " (chains.split.name()) " split" }
            (documents(chains, MOST_DOCUMENTS)?)
        }
        @if has_model {
            h2 { "Model" }
            @for part in &model { (block(part, style)) }
        }
        @if !steps.rows.is_empty() {
            details { summary { "All " (steps.rows.len()) " steps" } (table(&steps, style)) }
        }
        h2 { "Provenance" }
        p { "Started " (run.started_at) ". To verify it, in a store that holds it:" }
        pre { "coreflab reproduce " (run.uuid) }
        pre { (Citation::of(lab, run.clone())?) }
        @for lineage in lineages.iter().filter(|lineage| !lineage.rows.is_empty()) { (table(lineage, style)) }
        h2 { "Spec" }
        (table(&params, style))
    };
    Ok(web_page(heading, body, chains.is_some()))
}
