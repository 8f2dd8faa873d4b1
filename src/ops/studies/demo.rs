//! `demo`: a first tour, on data that are built in.

use std::path::Path;

use clap::Args;

use super::dusek::page::add_answer;
use super::dusek::spec::Dusek;
use crate::engine::steps::Step;
use crate::error::{Error, Result};
use crate::ops::answers::Recorded;
use crate::ops::coref::resolve::linker::System;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::data::stored::Imported;
use crate::ops::operation::{Context, Operation};
use crate::ops::tables::select::spec::On;
use crate::ops::workspace::{DEFAULT_SEED, Workspace};
use crate::render::Page;
use crate::store::{Blob, Content, DataRef};
use crate::table::Split;
use crate::table::import::{ImportOptions, import_bytes};
use crate::table::read::Roles;

const PAIRS: &[u8] = include_bytes!("../../../data/synthetic-pairs.csv");

/// Take a first tour: a question, its answer and the proof, on small synthetic data
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  demo")]
#[non_exhaustive]
pub struct DemoRequest {
    /// Only store the data, as the dataset `demo_pairs` and the corpus `demo`
    #[arg(long)]
    pub data_only: bool,
}

/// What `demo` has stored.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tour {
    /// The table of pairs.
    pub pairs: Imported,
    /// The corpus.
    pub corpus: DataRef,
    /// Dušek's study, which has been reproduced, and a resolver. `None` under `data_only`.
    pub runs: Option<(Recorded, Recorded)>,
}

impl Operation for DemoRequest {
    type Answer = Tour;

    fn perform(&self, workspace: &Workspace) -> Result<Tour> {
        workspace.seed()?;
        let group = Some("anaph_id".to_string());
        let options = ImportOptions {
            split: Some([60.0, 20.0, 20.0]),
            roles: Roles {
                group,
                ..Roles::default()
            },
            ..ImportOptions::default()
        };
        let data = import_bytes(
            Path::new("synthetic-pairs.csv"),
            PAIRS,
            &options,
            DEFAULT_SEED,
        )?
        .data;
        let pairs = Imported::new(put_demo(workspace, "demo_pairs", &data)?, data, Vec::new());
        let corpus = put_demo(workspace, "demo", &crate::coref::corpus::demo::corpus()?)?;
        let mut runs = None;
        if !self.data_only {
            let study = workspace
                .launch_one(Dusek::as_in_paper(pairs.source(), vec![On::Test, On::Dev]))?;
            workspace.lab.fresh().reproduce(&study.run)?.or_fail()?;
            runs = Some((
                study,
                workspace.launch_one(Resolve::preset(corpus.clone(), System::Soon)?)?,
            ));
        }
        Ok(Tour {
            pairs,
            corpus,
            runs,
        })
    }

    fn page(&self, tour: Tour, context: &Context) -> Result<Page> {
        let Some((study, resolver)) = tour.runs else {
            let title = "Stored the dataset demo_pairs and the corpus demo. Both are synthetic.";
            return Ok(Page::titled(title).field("dataset", tour.pairs.name));
        };
        if context.style.is_for_programs() {
            return context.page(study);
        }
        let (store, data) = (&context.lab().store, &tour.pairs.data);
        let mut page = Page::titled(format!(
            "Which of {} features find a pronoun's antecedent? The data are {} synthetic pairs of a pronoun and a \
             candidate, so the answer says nothing about any language.",
            data.features().len(),
            data.len()
        ));
        add_answer(&mut page, context.lab(), &study.run)?;
        page.paragraph(format!(
            "Proof: all {} runs are in {}, and came out identical when they were run again. \
             Run {} links whole documents, with a CoNLL score of {:.3}.",
            store.children(study.id)?.len(),
            context.store_name.display(),
            resolver.id,
            store
                .metric(resolver.id, Split::Test, "conll_f")?
                .unwrap_or_default()
        ));
        let next = [
            (format!("show {} --all", study.id), "the whole study"),
            (
                "select demo_pairs".to_string(),
                "let coreflab choose the learner",
            ),
            ("help import".to_string(), "bring your own table"),
        ];
        page.paragraph("Next, type:");
        page.listing(
            next.map(|(command, why)| format!("  coreflab {command:34}# {why}"))
                .join("\n"),
        );
        Ok(page)
    }
}

/// A user's own data of the same name are never replaced.
fn put_demo<T: Content>(workspace: &Workspace, name: &str, content: &T) -> Result<DataRef> {
    if let Ok(taken) = workspace.store().find::<T>(name)
        && taken.hash != Blob::of(content).hash
        && workspace
            .lab
            .lineage(&taken)?
            .last()
            .is_some_and(|made| !matches!(made.step, Step::Demo))
    {
        return Err(Error::failed(format!(
            "this store has its own {} '{name}'; take the tour in another, with --db demo.db",
            T::TAG
        )));
    }
    workspace.lab.put(name, content, &Step::Demo, None)
}
