//! The virtual table `chains`: every gold and predicted mention of the documents that a run resolved.

use std::sync::Arc;

use super::virtual_tables::{Blocks, names, wanted_runs};
use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::chains::{ARTIFACT_PREFIX, Chains};
use crate::store::{Block, Row, Value, VirtualTable, row};
use crate::table::Split;

pub(super) struct ChainsTable(pub Arc<Lab>);

fn rows(run: i64, chains: &Chains) -> Vec<Row> {
    let mut rows = Vec::new();
    for (document, response) in chains.documents() {
        for (side, mentions) in [
            ("gold", document.mentions.as_slice()),
            ("predicted", response),
        ] {
            rows.extend(mentions.iter().map(|mention| {
                let (span, split, genre) =
                    (&mention.span, chains.split.name(), document.genre_name());
                let (id, words) = (document.mention_id(span), document.text.join(span.nodes()));
                row![
                    run,
                    split,
                    &document.id,
                    genre,
                    side,
                    mention.entity + 1,
                    id,
                    span.first() + 1,
                    span.last() + 1,
                    words
                ]
            }));
        }
    }
    rows
}

impl VirtualTable for ChainsTable {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(&[
            "run_id", "split", "document", "genre", "side", "entity", "mention", "first", "last",
            "words",
        ]))
    }

    fn scan(&self, run: Option<Value>) -> Result<Blocks> {
        let lab = Arc::clone(&self.0);
        let parts = wanted_runs(&lab, ARTIFACT_PREFIX, run)?
            .into_iter()
            .flat_map(|id| Split::ALL.map(|split| (id, split)));
        let block = move |(id, split): (i64, Split)| {
            let rows = Chains::load(&lab, &lab.store.run(id)?, split)?
                .map_or(Vec::new(), |chains| rows(id, &chains));
            Ok(Block {
                rows: rows.len(),
                cell: Box::new(move |at, column| rows[at][column].clone()),
            })
        };
        Ok(Box::new(parts.map(block)))
    }
}
