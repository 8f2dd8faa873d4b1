//! `apply`.

use std::path::PathBuf;

use clap::Args;

use super::corpus::{self, ScoreFlags};
use super::datasets::as_csv;
use crate::cli::arguments::ReadFlags;
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::outcomes::Outcomes;
use crate::experiment::{Classifier, apply};
use crate::report::{Page, views};
use crate::store::RunRecord;
use crate::table::read::{Sheet, find_column};
use crate::table::{Column, ColumnBuilder, Dataset, Role};

/// Use a stored model on a new table or new documents; gold answers there are scored
#[derive(Args)]
#[command(after_help = "Example:\n  apply last new.csv --out predicted.csv")]
pub struct Apply {
    /// A fit, select or resolve run
    run: String,
    #[arg(value_name = "PATH")]
    input: PathBuf,
    /// The input again, with the predictions added
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

impl Apply {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.seed()?;
        self.out
            .iter()
            .try_for_each(|path| context.check_output(path))?;
        let model = context.finished_run(&self.run)?;
        if model.kind == "resolve" {
            let flags = (self.reading.encoding.as_deref(), &self.scoring);
            return corpus::apply(context, &model, &self.input, flags, self.out.as_deref());
        }
        self.to_table(context, &model)
    }

    fn to_table(&self, context: &Context, model: &RunRecord) -> Result<Page> {
        let classifier = Classifier::of(&context.lab, model)?;
        let mut sheet = Sheet::new(self.reading.options()?);
        let rows = sheet.read(&self.input)?;
        let was_text = |name: &str| {
            classifier
                .columns
                .iter()
                .find(|(own, ..)| own.eq_ignore_ascii_case(name))
                .map(|(.., numeric)| !numeric)
        };
        let columns = sheet.typed_columns(was_text)?;
        let given = columns.len();
        let data = as_trained(&classifier, columns, rows).map_err(|cause| {
            Error::in_file(
                &self.input,
                [cause.to_string()]
                    .into_iter()
                    .chain(sheet.notes.clone())
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        })?;
        let source = context.store().put_unnamed(&self.input, &data)?;
        let run = context.launch([apply::Apply {
            model: model.into(),
            data: source,
        }])?;
        let mut page = views::of_run(&context.lab, &run)?;
        page.warnings.extend(sheet.notes);
        let Some(path) = &self.out else {
            page.paragraph(format!("See `predictions {}`, or add --out FILE.", run.id));
            return Ok(page);
        };
        let (_, outcomes) = Outcomes::find(&context.lab, &run, None)?;
        let free = |name: &str| {
            (0..)
                .map(|n| format!("{name}{}", "_".repeat(n)))
                .find(|name| data.column(name).is_err())
                .unwrap_or_default()
        };
        let predicted = Column::from_levels(
            &free("predicted"),
            outcomes
                .predicted
                .iter()
                .map(|&class| &outcomes.classes[class as usize]),
        );
        let score = Column::from_numbers(&free("score"), outcomes.scores);
        let columns: Vec<&Column> = data.columns[..given]
            .iter()
            .chain([&predicted, &score])
            .collect();
        context.write_file(path, as_csv(&columns, 0..rows as u32)?)?;
        page.paragraph(format!("Wrote {rows} rows to {}.", path.display()));
        Ok(page)
    }
}

/// Gives the new columns the names and roles that they had in training. A table without the label gets an empty one.
fn as_trained(classifier: &Classifier, mut columns: Vec<Column>, rows: usize) -> Result<Dataset> {
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut roles = vec![Role::Carried; columns.len()];
    for (name, role, numeric) in &classifier.columns {
        match (find_column(&names, name), role) {
            (Ok(at), _) if *numeric && !columns[at].is_numeric() => {
                return Err(Error::failed(format!(
                    "'{name}' held numbers in training, and holds text here"
                )));
            }
            (Ok(at), _) => (columns[at].name, roles[at]) = (name.clone(), *role),
            (Err(cause), Role::Feature) => {
                return Err(Error::failed(format!(
                    "the model needs '{name}', and there is {cause}"
                )));
            }
            (Err(_), Role::Label) => {
                let mut label = ColumnBuilder::categorical(name);
                (0..rows).for_each(|_| label.push_missing());
                columns.push(label.finish());
                roles.push(Role::Label);
            }
            (Err(_), _) => {}
        }
    }
    Ok(Dataset::new(
        roles.into_iter().zip(columns).collect(),
        [0, 0, rows],
        classifier.positive.clone(),
    ))
}
