//! `demo`: a first tour, on data that is built in.

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::{Page, views};

/// Take a first tour: a question, its answer and the proof, on small synthetic data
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
        if context.style.is_for_programs() {
            return context.page(tour.study);
        }
        let (study, resolver) = (tour.study.id, tour.resolver.id);
        let mut page = Page::titled(format!(
            "Which of {} features find a pronoun's antecedent? The data are {} synthetic pairs of a pronoun and a \
             candidate, so the answer says nothing about any language.",
            data.features, data.rows
        ));
        views::dusek::add_answer(&mut page, context.lab(), &tour.study.run)?;
        page.paragraph(format!(
            "Proof: all {} runs are in {}, and came out identical when they were run again. \
             Run {resolver} links whole documents, with a CoNLL score of {:.3}.",
            tour.study_runs,
            context.globals.store_path().display(),
            tour.conll
        ));
        let next = [
            (format!("show {study}"), "the whole study"),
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
