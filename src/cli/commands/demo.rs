//! `demo`: a first tour, on data that is built in.

use std::path::Path;

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::dusek::Dusek;
use crate::experiment::resolve::{Resolve, System};
use crate::experiment::select::On;
use crate::report::{Page, views};
use crate::store::{Blob, Content, DataRef, Lineage};
use crate::table::import::{ImportOptions, import_bytes};
use crate::table::read::Roles;

const PAIRS: &[u8] = include_bytes!("../../../data/synthetic-pairs.csv");

/// Take a first tour: a whole study and a resolver, on small synthetic data
#[derive(Args)]
#[command(after_help = "Example:\n  demo")]
pub struct Demo {
    /// Only store the data, as the dataset `demo_pairs` and the corpus `demo`
    #[arg(long)]
    data_only: bool,
}

impl Demo {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.seed()?;
        let options = ImportOptions {
            split: Some([60.0, 20.0, 20.0]),
            roles: Roles {
                group: Some("anaph_id".into()),
                ..Roles::default()
            },
            ..ImportOptions::default()
        };
        let data = import_bytes(Path::new("synthetic-pairs.csv"), PAIRS, &options, 1)?.data;
        let (rows, pairs) = (data.len(), put(context, "demo_pairs", &data)?);
        let corpus = put(context, "demo", &crate::coref::demo::corpus()?)?;
        if self.data_only {
            let title = "Stored the dataset demo_pairs and the corpus demo. Both are synthetic.";
            return Ok(Page::titled(title).field("dataset", pairs.name));
        }
        let study = context.launch([Dusek::as_in_paper(pairs, vec![On::Test, On::Dev])])?;
        context.lab.fresh().reproduce(&study)?;
        let mut page = views::of_run(&context.lab, &study)?;
        let (id, runs) = (study.id, context.store().children(study.id)?.len());
        page.paragraph(format!(
            "That was `study dusek demo_pairs`, on {rows} synthetic pairs, so it says nothing about any language. \
             Its {runs} runs were then run again from {}, and came out identical.",
            context.globals.store_path().display()
        ));
        let resolver = context.launch([Resolve::preset(corpus, System::Soon)?])?;
        let conll = context
            .store()
            .metric(resolver.id, "test", "conll_f")?
            .unwrap_or_default();
        page.paragraph(format!(
            "Run {0} was `resolve demo --system soon`. It linked the mentions of a synthetic, model-labelled corpus, \
             with a CoNLL score of {conll:.3} on its test documents; see `predictions {0} --errors`.",
            resolver.id
        ));
        page.paragraph("Next, type `coreflab` for a prompt, and try:");
        page.listing(format!(
            "  report {id} --out study.html\n  select demo_pairs --learner tree\n  model last\n  resolve demo\n  query leaderboard\n  help import"
        ));
        Ok(page)
    }
}

/// A user's own data of the same name are never replaced.
fn put<T: Content>(context: &Context, name: &str, content: &T) -> Result<DataRef> {
    const COMMAND: &str = "demo --data-only";
    if let Ok(taken) = context.store().find::<T>(name)
        && taken.hash != Blob::of(content).hash
        && context
            .store()
            .lineage(&taken)?
            .last()
            .is_some_and(|version| version.command != COMMAND)
    {
        return Err(Error::failed(format!(
            "this store has its own {} '{name}'; take the tour in another, with --db demo.db",
            T::KIND
        )));
    }
    context.store().put(
        name,
        content,
        Lineage {
            command: COMMAND,
            source: None,
        },
    )
}
