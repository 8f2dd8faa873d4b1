//! `predictions` and `steps`: what a run did, row by row.

use super::Workspace;
use super::disagreements::{Rivals, disagreements};
use super::export::rows_of;
use super::links::{Links, Listing};
use super::prediction_rows::{CONTEXT, Field, PredictionRows, probability_columns};
use crate::error::{Error, Result};
use crate::experiment::Spec;
use crate::experiment::chains::Chains;
use crate::experiment::outcomes::Outcomes;
use crate::experiment::steps::expressions::rows_where;
use crate::store::tables::StepRow;
use crate::store::{Division, Evaluation, Rows, RunRecord};
use crate::table::{Column, Split};

pub struct PredictionsRequest {
    pub run: i64,
    /// The default is test, else cv, dev or train.
    pub split: Option<String>,
    pub only_errors: bool,
    /// SQL over the listed columns and those of the dataset.
    pub condition: Option<String>,
    pub extra_columns: Vec<String>,
    /// Whether each class gets a column.
    pub with_probabilities: bool,
    /// Whether pairs that are shown in context go without their group, to save room.
    pub is_brief: bool,
    /// Whether mentions go without the columns that describe them, to fit a narrow terminal.
    pub is_narrow: bool,
}

pub struct Predictions {
    pub run: RunRecord,
    pub rows: Rows,
    pub notes: Vec<String>,
}

impl Workspace {
    pub(crate) fn predictions(&self, request: &PredictionsRequest) -> Result<Predictions> {
        let run = self.finished(request.run)?;
        let (rows, notes) = match self.mentions_of(&run, request.split.as_deref())? {
            Some(listing) => self.listed_mentions(request, listing)?,
            None => (self.predicted_rows(request, &run)?, Vec::new()),
        };
        Ok(Predictions { run, rows, notes })
    }

    /// The links of a run that has chains, or the mentions on which compared runs disagree.
    fn mentions_of(&self, run: &RunRecord, split: Option<&str>) -> Result<Option<Listing>> {
        if let Some(rivals) = Rivals::of(&self.lab, run)? {
            if split.is_some() {
                let fault =
                    "a comparison has only the split that it compared; give --split to `compare`";
                return Err(Error::usage(fault));
            }
            return Ok(Some(rivals.listing(&disagreements(&rivals.links()?))));
        }
        let named = |name: &str| Split::ALL.into_iter().find(|split| split.name() == name);
        let chains = match split.map(named) {
            None => Chains::find(&self.lab, run)?,
            Some(Some(split)) => Chains::load(&self.lab, run, split)?,
            Some(None) => None,
        };
        chains
            .map(|chains| Ok(Links::of(&chains)?.listing()))
            .transpose()
    }

    /// The positions among `count` that the request's condition keeps.
    fn kept(
        &self,
        request: &PredictionsRequest,
        columns: impl FnOnce() -> Vec<Column>,
        count: usize,
    ) -> Result<Vec<u32>> {
        let Some(condition) = &request.condition else {
            return Ok((0..count as u32).collect());
        };
        let evaluation = Evaluation {
            division: Division::Real,
            seed: self.seed_if(false)?,
            is_stored: false,
        };
        rows_where(condition, &Vec::from_iter(&columns()), count, evaluation)
    }

    fn listed_mentions(
        &self,
        request: &PredictionsRequest,
        mut listing: Listing,
    ) -> Result<(Rows, Vec<String>)> {
        let mut notes = Vec::from_iter(listing.note.take());
        if request.is_narrow {
            let left_out = listing.narrow().join(",");
            if !left_out.is_empty() && request.extra_columns.is_empty() {
                notes.push(format!(
                    "there is no room for all columns; add --columns {left_out} for the rest"
                ));
            }
        }
        let mut kept = self.kept(
            request,
            || listing.columns.clone(),
            listing.is_mistake.len(),
        )?;
        kept.retain(|&row| !request.only_errors || listing.is_mistake[row as usize]);
        Ok((
            listing.rows(kept.into_iter(), &request.extra_columns)?,
            notes,
        ))
    }

    fn predicted_rows(&self, request: &PredictionsRequest, run: &RunRecord) -> Result<Rows> {
        let (_, outcomes) = Outcomes::find(&self.lab, run, request.split.as_deref())?;
        let listing = PredictionRows::new(&self.lab, outcomes)?;
        let mut kept = self.kept(request, || listing.as_columns(), listing.rows.len())?;
        kept.retain(|&at| !request.only_errors || listing.is_error(at as usize));

        let extra = request
            .extra_columns
            .iter()
            .map(|name| listing.data.column(name));
        let mut extra: Vec<&Column> = extra.collect::<Result<_>>()?;
        let context: Vec<&Column> = CONTEXT
            .iter()
            .filter_map(|name| listing.data.column(name).ok())
            .collect();
        let mut fields = listing.fields();
        if request.is_brief && !context.is_empty() {
            fields.retain(|&field| field != Field::Group);
        }
        extra.extend(context);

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
        if request.with_probabilities {
            let probabilities = probability_columns(&listing.outcomes)?;
            let probabilities = rows_of(&Vec::from_iter(&probabilities), kept.iter().copied());
            rows.columns.extend(probabilities.columns);
            for (row, probabilities) in rows.rows.iter_mut().zip(probabilities.rows) {
                row.extend(probabilities);
            }
        }
        Ok(rows)
    }

    /// Every candidate that a search tried, or only those that it took.
    pub(crate) fn steps(&self, run: &RunRecord, only_accepted: bool) -> Result<Vec<StepRow>> {
        if !matches!(Spec::of(run)?, Spec::Select(_)) {
            let advice = match self.store().children(run.id)?.is_empty() {
                true => "--kind select".to_string(),
                false => format!("--parent {}", run.id),
            };
            return Err(Error::failed(format!(
                "run {} ({}) is no search; find one with `runs {advice}`",
                run.id, run.kind
            )));
        }
        let mut steps = self.store().rows::<StepRow>(run.id)?;
        steps.retain(|step| step.accepted || !only_accepted);
        Ok(steps)
    }
}
