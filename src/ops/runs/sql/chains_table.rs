//! The virtual tables `chains` and `entities`, of the documents that a run resolved or scored.

use std::sync::Arc;

use super::virtual_tables::names;
use super::virtual_tables::{Blocks, wanted_runs};
use crate::coref::Mention;
use crate::coref::score::Overlay;
use crate::engine::results::chains::{ARTIFACT_PREFIX, Chains};
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::coref::score::Score;
use crate::store::{Block, Row, RunRecord, ScoredSplit, Value, VirtualTable, row};

pub struct ChainsTable {
    lab: Arc<Lab>,
    columns: &'static [&'static str],
    rows: fn(i64, &Chains) -> Result<Vec<Row>>,
}

impl ChainsTable {
    /// Every gold and predicted mention.
    pub fn of_mentions(lab: &Arc<Lab>) -> Self {
        Self {
            lab: Arc::clone(lab),
            columns: &[
                "run_id", "split", "document", "genre", "side", "entity", "mention", "first",
                "last", "words",
            ],
            rows: mention_rows,
        }
    }

    /// Every predicted entity.
    pub fn of_entities(lab: &Arc<Lab>) -> Self {
        Self {
            lab: Arc::clone(lab),
            columns: &[
                "run_id", "split", "document", "entity", "name", "aliases", "count",
            ],
            rows: entity_rows,
        }
    }
}

fn entity_rows(run: i64, chains: &Chains) -> Result<Vec<Row>> {
    let (mut rows, split) = (Vec::new(), chains.split.name());
    for answer in chains.answers()? {
        let Overlay {
            document, response, ..
        } = &Overlay::of(&answer);
        for entity in chains.entities(document, response) {
            let aliases = serde_json::json!(entity.aliases).to_string();
            rows.push(row![
                run,
                split,
                &document.id,
                entity.number,
                entity.name,
                aliases,
                entity.mentions.len()
            ]);
        }
    }
    Ok(rows)
}

fn mention_rows(run: i64, chains: &Chains) -> Result<Vec<Row>> {
    let (mut rows, split) = (Vec::new(), chains.split.name());
    for answer in chains.answers()? {
        let overlay = Overlay::of(&answer);
        let document = &overlay.document;
        for (side, mentions) in [
            ("gold", &document.mentions),
            ("predicted", &overlay.response),
        ] {
            rows.extend(mentions.iter().map(|Mention { span, entity, .. }| {
                let (id, [first, last]) = (overlay.mention_id(span), overlay.ends(span));
                let (genre, words) = (document.genre_name(), document.text.join(span.nodes()));
                row![
                    run,
                    split,
                    &document.id,
                    genre,
                    side,
                    entity + 1,
                    id,
                    first,
                    last,
                    words
                ]
            }));
        }
    }
    Ok(rows)
}

/// The runs that have chains, or the one that a query asks for.
fn runs(lab: &Lab, wanted: Option<Value>) -> Result<Vec<i64>> {
    let takes_all = wanted.as_ref().and_then(Value::number).is_none();
    let mut runs = wanted_runs(lab, ARTIFACT_PREFIX, wanted)?;
    if takes_all {
        // A `score` run has its chains in its two files, which a bundle may have left out.
        let is_scoring =
            |run: &RunRecord| !run.withheld && Spec::of(run).is_ok_and(|spec| spec.is::<Score>());
        runs.extend(
            lab.store
                .all_runs()?
                .into_iter()
                .filter(is_scoring)
                .map(|run| run.id),
        );
        runs.sort_unstable();
    }
    Ok(runs)
}

impl VirtualTable for ChainsTable {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(self.columns))
    }

    fn scan(&self, run: Option<Value>) -> Result<Blocks> {
        let (lab, rows) = (Arc::clone(&self.lab), self.rows);
        let parts = runs(&lab, run)?
            .into_iter()
            .flat_map(|id| ScoredSplit::ALL.map(|split| (id, split)));
        let block = move |(id, split): (i64, ScoredSplit)| {
            let rows = Chains::load(&lab, &lab.store.run(id)?, split)?
                .map_or(Ok(Vec::new()), |chains| rows(id, &chains))?;
            Ok(Block {
                rows: rows.len(),
                cell: Box::new(move |at, column| rows[at][column].clone()),
            })
        };
        Ok(Box::new(parts.map(block)))
    }
}
