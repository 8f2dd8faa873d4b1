//! `predictions`: what a run answered, row by row.

pub mod rows;

use std::collections::BTreeSet;

use clap::Args;

use crate::engine::results::chains::Chains;
use crate::engine::results::outcomes::Outcomes;
use crate::engine::steps::expressions::rows_where;
use crate::error::{Error, Result};
use crate::ops::compare::paired::disagreements::{Rivals, disagreements};
use crate::ops::coref::links::{Links, Listing};
use crate::ops::data::export::rows_of;
use crate::ops::flags::{ArgExt, Names, RunName, names};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::marked_list;
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::{Evaluation, Rows, RunRecord, ScoredSplit};
use crate::table::{Column, Role};
use rows::{CONTEXT, Field, PredictionRows, probability_columns};

/// List a run's predictions in file order; pairs and mentions are shown in context
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  predictions last --errors --where \"genre = 'news' AND score > 0.8\""
)]
pub struct PredictionsRequest {
    /// For a comparison of chains, the mentions that only some of its runs get right are listed
    pub run: RunName,
    /// The rows or documents
    #[arg(long, usual("test, else cv, dev or train"))]
    pub split: Option<ScoredSplit>,
    /// Only the mistakes
    #[arg(long)]
    pub errors: bool,
    /// SQL over gold, predicted, score and any column of the dataset
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// Further columns of the dataset to show
    #[arg(long, value_name = "COLUMNS", value_parser = names, optional())]
    pub columns: Names,
    /// Add a column for each class, with its probability
    #[arg(long)]
    pub probabilities: bool,
    /// Whether pairs that are shown in context go without their group, to save room.
    #[arg(skip)]
    is_brief: bool,
    /// Whether mentions go without the columns that describe them, to fit a narrow terminal.
    #[arg(skip)]
    is_narrow: bool,
}

requires!(PredictionsRequest { run: RunName });

/// A run's steps or predictions.
#[derive(Debug, Clone)]
pub struct RunRows {
    /// One for each step, row or mention.
    pub rows: Rows,
    /// What a reader should know.
    pub notes: Vec<String>,
    pub(super) run: RunRecord,
}

impl Operation for PredictionsRequest {
    type Answer = RunRows;

    fn adapt(&mut self, Context { style, .. }: &Context) {
        (self.is_brief, self.is_narrow) = (!style.is_for_programs(), style.is_narrow());
    }

    fn perform(&self, workspace: &Workspace) -> Result<RunRows> {
        let run = workspace.finished(&self.run)?;
        let (rows, notes) = match mentions_of(workspace, &run, self.split)? {
            Some(listing) => self.listed_mentions(workspace, listing)?,
            None => (self.predicted_rows(workspace, &run)?, Vec::new()),
        };
        Ok(RunRows { run, rows, notes })
    }

    fn page(&self, predictions: RunRows, context: &Context) -> Result<Page> {
        let mut table = Table::of("predictions", "", predictions.rows).with_scores(&["score"]);
        let is_users = |name: &&String| self.columns.contains(name) || name.starts_with("p_");
        table.users_columns = table.columns.iter().filter(is_users).cloned().collect();
        let mut page = marked_list(context.lab(), &predictions.run, table)?;
        page.warnings.extend(predictions.notes);
        Ok(page)
    }
}

impl PredictionsRequest {
    /// The positions among `count` that the request's condition keeps.
    fn kept(
        &self,
        workspace: &Workspace,
        columns: impl FnOnce() -> Result<Vec<Column>>,
        count: usize,
    ) -> Result<Vec<u32>> {
        let Some(condition) = &self.condition else {
            return Ok((0..count as u32).collect());
        };
        let evaluation = Evaluation {
            seed: workspace.seed_if(false)?,
            is_stored: false,
        };
        rows_where(condition, &Vec::from_iter(&columns()?), count, evaluation)
    }

    fn listed_mentions(
        &self,
        workspace: &Workspace,
        mut listing: Listing,
    ) -> Result<(Rows, Vec<String>)> {
        let mut notes = Vec::from_iter(listing.note.take());
        if self.is_narrow {
            let left_out = listing.narrow().join(",");
            if !left_out.is_empty() && self.columns.is_empty() {
                notes.push(format!(
                    "there is no room for all columns; add --columns {left_out} for the rest"
                ));
            }
        }
        let mut kept = self.kept(
            workspace,
            || Ok(listing.columns.clone()),
            listing.is_mistake.len(),
        )?;
        kept.retain(|&row| !self.errors || listing.is_mistake[row as usize]);
        Ok((listing.rows(kept.into_iter(), &self.columns)?, notes))
    }

    fn predicted_rows(&self, workspace: &Workspace, run: &RunRecord) -> Result<Rows> {
        let (_, outcomes) = Outcomes::find(&workspace.lab, run, self.split)?;
        let listing = PredictionRows::new(&workspace.lab, outcomes)?;
        let mut kept = self.kept(
            workspace,
            || listing.as_columns(&workspace.lab),
            listing.rows.len(),
        )?;
        kept.retain(|&at| !self.errors || listing.is_error(at as usize));

        let table = listing.outcomes.table();
        let is_shown =
            |name: &String| self.columns.contains(name) || CONTEXT.contains(&name.as_str());
        let mut data = workspace
            .lab
            .some_columns(&table, |_, heading| is_shown(&heading.name))?;
        let mut fields = listing.fields();
        let is_field = |name: &str| fields.iter().any(|field| field.name() == name);
        // A feature may have a field's name, and is then another column.
        let is_repeated = |name: &str| {
            let role = |at: usize| data.roles[at];
            let role = data.column_names().position(name).map(role);
            is_field(name) && !matches!(role, Some(Role::Feature | Role::Carried))
        };
        let asked = Vec::from_iter(self.columns.iter().filter(|name| !is_repeated(name)));
        if asked.iter().any(|name| data.column(name).is_err()) {
            // The fault then suggests the nearest of all columns.
            data = workspace.lab.dataset(&table)?;
        }
        let extra = asked.iter().map(|name| data.column(name));
        let mut extra: Vec<&Column> = extra.collect::<Result<_>>()?;
        let context: Vec<&Column> = CONTEXT
            .iter()
            .filter_map(|name| data.column(name).ok())
            .collect();
        let is_group_asked = self.columns.iter().any(|name| name == Field::Group.name());
        if self.is_brief && !context.is_empty() && !is_group_asked {
            fields.retain(|&field| field != Field::Group);
        }
        extra.extend(context);
        let mut seen = BTreeSet::new();
        extra.retain(|column| seen.insert(column.name.clone()));

        let mut rows = rows_of(&extra, kept.iter().map(|&at| listing.rows[at as usize]));
        rows.columns
            .splice(0..0, fields.iter().map(|field| field.name().to_string()));
        for (row, &at) in rows.rows.iter_mut().zip(&kept) {
            row.splice(
                0..0,
                fields
                    .iter()
                    .map(|&field| listing.value(at as usize, field)),
            );
        }
        if self.probabilities {
            let probabilities = probability_columns(&listing.outcomes)?;
            let probabilities = rows_of(&Vec::from_iter(&probabilities), kept.iter().copied());
            rows.columns.extend(probabilities.columns);
            for (row, probabilities) in rows.rows.iter_mut().zip(probabilities.rows) {
                row.extend(probabilities);
            }
        }
        Ok(rows)
    }
}

/// The links of a run that has chains, or the mentions on which compared runs disagree.
fn mentions_of(
    workspace: &Workspace,
    run: &RunRecord,
    split: Option<ScoredSplit>,
) -> Result<Option<Listing>> {
    if let Some(rivals) = Rivals::of(&workspace.lab, run)? {
        if split.is_some() {
            let fault =
                "a comparison has only the split that it compared; give --split to `compare`";
            return Err(Error::usage(fault));
        }
        return Ok(Some(rivals.listing(&disagreements(&rivals.links()?))));
    }
    let chains = match split {
        None => Chains::find(&workspace.lab, run)?,
        Some(split) => Chains::load(&workspace.lab, run, split)?,
    };
    chains
        .map(|chains| Ok(Links::of(&chains)?.listing()))
        .transpose()
}
