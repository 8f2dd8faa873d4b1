//! Repeats on new rows the steps that made a table's own columns.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expressions::{self, column_of, levels_of, split_definition};
use super::lags::{LaggedColumns, has_window_in_time};
use super::{Expressions, Step, Subset, format_1};
use crate::engine::lab::Lab;
use crate::error::{Error, Result};
use crate::store::{ContentKind, DataRef, ExpressionFault, tokens};
use crate::table::{Codes, Column, Dataset, MISSING, Role};

enum Instruction {
    Add(Definition),
    Keep(Subset),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    name: String,
    expression: String,
    expressions: Expressions,
}

/// The `derive --add` and `subset` steps since a table was imported or extracted, in order.
pub struct Recipe {
    instructions: Vec<Instruction>,
    product: Product,
}

/// The table that a recipe gave.
enum Product {
    Stored(DataRef),
    Outline(Arc<Dataset>),
}

/// What completing some rows has done.
#[derive(Default)]
pub struct Completion {
    computed: Vec<String>,
    /// For each column that could not be computed, the absent one that it rests on.
    lacking: BTreeMap<String, String>,
    /// For each column that reads earlier labels, the rows for which there are none.
    gaps: BTreeMap<String, usize>,
}

impl Recipe {
    pub fn of(lab: &Lab, data: &DataRef) -> Result<Self> {
        let mut instructions = Vec::new();
        for made in lab.lineage(data)? {
            let (definitions, expressions) = match made.step {
                _ if made.version.kind != ContentKind::Dataset => continue,
                Step::Subset(subset) => {
                    instructions.push(Instruction::Keep(subset));
                    continue;
                }
                Step::Derive(derive) => (derive.add, derive.expressions),
                Step::Typed { words, .. } => format_1::definitions(&words),
                _ => continue,
            };
            for definition in &definitions {
                let (name, expression) = split_definition(definition)?;
                instructions.push(Instruction::Add(Definition {
                    name: name.to_string(),
                    expression: expression.to_string(),
                    expressions,
                }));
            }
        }
        let product = Product::Stored(data.clone());
        Ok(Self {
            instructions,
            product,
        })
    }

    /// From the [`Self::definitions`] and the [`Self::outline`] of another.
    pub fn outlined(definitions: &[Definition], outline: Dataset) -> Self {
        Self {
            instructions: definitions.iter().cloned().map(Instruction::Add).collect(),
            product: Product::Outline(Arc::new(outline)),
        }
    }

    /// As little of its result as completes the `needed` columns: names and types, and only the rows that a lag reads.
    pub fn outline(&self, lab: &Lab, needed: &[String]) -> Result<Dataset> {
        let data = self.result(lab)?;
        let lagged = self.lagged(&data);
        let has_history = needed.iter().any(|name| lagged.has(name));
        let rows = Vec::from_iter(0..if has_history { data.len() as u32 } else { 0 });
        let lags = self
            .definitions()
            .filter(|definition| lagged.has(&definition.name));
        let tokens = Vec::from_iter(lags.flat_map(|definition| tokens(&definition.expression)));
        let outlined = |(column, &role): (&Column, &Role)| {
            let name = &column.name;
            if matches!(role, Role::Label | Role::Time) {
                Some((role, column.take(&rows)))
            } else if tokens.iter().any(|token| token.names(name)) {
                Some((Role::Carried, column.take(&rows)))
            } else {
                (self.defines(name) || self.may_read(name)).then(|| {
                    let codes = Codes::collect(0, rows.iter().map(|_| MISSING));
                    (
                        Role::Carried,
                        Column {
                            codes,
                            ..column.take(&[])
                        },
                    )
                })
            }
        };
        let columns = data.columns.iter().zip(&data.roles).filter_map(outlined);
        Ok(Dataset::new(columns.collect(), [rows.len(), 0, 0], None))
    }

    /// For a model that answers every row, whichever rows it learnt from.
    pub fn without_subsets(mut self) -> Self {
        self.instructions
            .retain(|instruction| matches!(instruction, Instruction::Add(_)));
        self
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.instructions
            .iter()
            .filter_map(|instruction| match instruction {
                Instruction::Add(definition) => Some(definition),
                Instruction::Keep(_) => None,
            })
    }

    pub fn defines(&self, column: &str) -> bool {
        self.definitions()
            .any(|definition| definition.name == column)
    }

    /// The table that these steps gave.
    pub fn result(&self, lab: &Lab) -> Result<Arc<Dataset>> {
        match &self.product {
            Product::Stored(data) => lab.dataset(data),
            Product::Outline(outline) => Ok(Arc::clone(outline)),
        }
    }

    /// Whether an expression may name this column.
    pub fn may_read(&self, column: &str) -> bool {
        let column = column.to_lowercase().replace('"', "\"\"");
        self.definitions()
            .any(|definition| definition.expression.to_lowercase().contains(&column))
    }

    /// Those of its columns that read earlier labels. `data` is its result.
    fn lagged(&self, data: &Dataset) -> LaggedColumns {
        let mut lagged = LaggedColumns::default();
        for definition in self.definitions() {
            // Each was admitted when it was made.
            let _ = lagged.admit(&definition.name, &definition.expression, data);
        }
        lagged
    }

    /// Refuses further definitions by which a row of `data`, its result, would see its own or a later label.
    pub fn admit(&self, definitions: &[String], data: &Dataset) -> Result<()> {
        let mut lagged = self.lagged(data);
        definitions.iter().try_for_each(|definition| {
            let (name, expression) = split_definition(definition)?;
            lagged.admit(name, expression, data)
        })
    }

    /// Repeats the steps on `rows`. A column that they already have is kept as it is.
    pub fn complete(&self, lab: &Lab, rows: &mut Dataset) -> Result<Completion> {
        let (trained, mut completion) = (self.result(lab)?, Completion::default());
        let lagged = self.lagged(&trained);
        for instruction in &self.instructions {
            match instruction {
                Instruction::Keep(subset) => *rows = subset.of_dataset(rows, true)?,
                Instruction::Add(definition) if rows.column_names().has(&definition.name) => {}
                Instruction::Add(definition) => {
                    completion.add(definition, &trained, rows, lagged.has(&definition.name))?
                }
            }
        }
        Ok(completion)
    }
}

/// The rows of `trained` that are earlier than all new `rows`, and then those, with what `expression` may read of them.
fn with_history(trained: &Dataset, rows: &Dataset, expression: &str) -> Result<Dataset> {
    let time = trained
        .with_role(Role::Time)
        .expect("a lag is ordered by the time");
    let new_time = rows
        .with_role(Role::Time)
        .filter(|new| new.is_date == time.is_date);
    let Some(&start) = new_time.and_then(|time| time.numbers().first()) else {
        return Err(Error::failed(format!(
            "the model reads earlier rows, so each new row needs its time in '{}', of the kind that it had in training",
            time.name
        )));
    };
    let last = time.numbers().partition_point(|&earlier| earlier < start) as u32;
    let earlier =
        Vec::from_iter((0..trained.len() as u32).filter(|&row| time.code(row as usize) <= last));
    let tokens = tokens(expression);
    let extended = |(column, &role): (&Column, &Role)| {
        let is_read = matches!(role, Role::Label | Role::Time)
            || tokens.iter().any(|token| token.names(&column.name));
        let old = is_read.then(|| trained.column(&column.name).ok())??;
        (old.is_numeric() == column.is_numeric())
            .then(|| (role, Column::concat(&[&old.take(&earlier), column])))
    };
    let columns = rows.columns.iter().zip(&rows.roles).filter_map(extended);
    Ok(Dataset::new(
        columns.collect(),
        [earlier.len() + rows.len(), 0, 0],
        None,
    ))
}

impl Completion {
    fn add(
        &mut self,
        definition: &Definition,
        trained: &Dataset,
        rows: &mut Dataset,
        is_lagged: bool,
    ) -> Result<()> {
        let (name, evaluation) = (&definition.name, definition.expressions.evaluation(true));
        let is_in_time = trained.with_role(Role::Time).is_some_and(|time| {
            rows.column_names().has(&time.name)
                && has_window_in_time(&definition.expression, &time.name)
        });
        let series = (is_lagged || is_in_time)
            .then(|| with_history(trained, rows, &definition.expression))
            .transpose()?;
        let visible = series.as_ref().unwrap_or(rows);
        let values =
            match expressions::feature_values(visible, name, &definition.expression, evaluation) {
                Ok(mut values) => values.split_off(visible.len() - rows.len()),
                Err(ExpressionFault::Other(error)) => return Err(error),
                Err(ExpressionFault::UnknownColumn { name: absent, .. }) => {
                    let first_absent = self.lacking.get(&absent).cloned().unwrap_or(absent);
                    self.lacking.insert(name.clone(), first_absent);
                    return Ok(());
                }
            };
        // A few rows may give only the numbers of a column that also had words.
        rows.columns.push(match trained.column(name)?.is_numeric() {
            true => column_of(name, values),
            false => levels_of(name, &values),
        });
        rows.roles.push(Role::Feature);
        let gaps = rows.column(name)?.codes.missing();
        if is_lagged && gaps > 0 {
            self.gaps.insert(name.clone(), gaps);
        }
        self.computed.push(name.clone());
        Ok(())
    }

    /// Says which of the `needed` columns were computed.
    pub fn note(&self, needed: &[String]) -> Option<String> {
        let is_needed = |name: &&String| needed.contains(name);
        let named = |name: &String| match self.gaps.get(name) {
            Some(rows) => format!("{name} (missing in {rows} rows, which lack the earlier label)"),
            None => name.clone(),
        };
        let names = Vec::from_iter(self.computed.iter().filter(is_needed).map(named));
        (!names.is_empty()).then(|| format!("computed as in `derive --add`: {}", names.join(", ")))
    }

    /// Fails unless `rows` now have each of the `needed` columns. `advice` says how to supply one.
    pub fn require(&self, rows: &Dataset, needed: &[String], advice: &str) -> Result<()> {
        let names = rows.column_names();
        let Some(absent) = needed.iter().find(|name| !names.has(name)) else {
            return Ok(());
        };
        Err(Error::failed(match self.lacking.get(absent) {
            Some(source) => {
                format!("the model needs '{absent}', which is computed from '{source}'; {advice}")
            }
            None => format!("the model needs '{absent}'; {advice}"),
        }))
    }
}
