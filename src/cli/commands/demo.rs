//! `demo`: a first tour, on data that is built in.

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;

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
        let data = context.workspace.store_demo_data()?;
        if self.data_only {
            let title = "Stored the dataset demo_pairs and the corpus demo. Both are synthetic.";
            return Ok(Page::titled(title).field("dataset", data.pairs.name));
        }
        let tour = context.workspace.take_tour(&data)?;
        let (study, resolver) = (tour.study.id, tour.resolver.id);
        let mut page = context.page(tour.study)?;
        page.paragraph(format!(
            "That was `study dusek demo_pairs`, on {} synthetic pairs, so it says nothing about any language. \
             Its {} runs were then run again from {}, and came out identical.",
            data.rows,
            tour.study_runs,
            context.globals.store_path().display()
        ));
        page.paragraph(format!(
            "Run {resolver} was `resolve demo --system soon`. It linked the mentions of a synthetic, model-labelled \
             corpus, with a CoNLL score of {:.3} on its test documents; see `predictions {resolver} --errors`.",
            tour.conll
        ));
        page.paragraph("Next, type `coreflab` for a prompt, and try:");
        let next = [
            &format!("report {study} --out study.html"),
            "select demo_pairs --learner tree",
            "model last",
            "resolve demo",
            "query leaderboard",
            "help import",
        ];
        page.listing(next.map(|command| format!("  {command}")).join("\n"));
        Ok(page)
    }
}
