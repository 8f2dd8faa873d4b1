//! `resolve`.

use std::path::PathBuf;

use clap::Args;

use super::score_flags::ScoreFlags;
use crate::cli::arguments::{Names, features, names, within};
use crate::cli::context::Context;
use crate::cli::learner_flags::LearnerFlags;
use crate::coref::features::FeatureSet;
use crate::coref::{Layer, Link};
use crate::error::Result;
use crate::experiment::limits;
use crate::experiment::resolve::{Mentions, ScoredUpTo, System};
use crate::experiment::resolve_zeros::Zeros;
use crate::report::Page;
use crate::report::views;
use crate::workspace::resolve::ResolveRequest;

/// Train a resolver, and link and score the dev and test documents
#[derive(Args)]
#[command(
    after_help = "With no flags: rich features, boosting, gold mentions, exact matching, singletons dropped. On rich pairs, boost starts from --trees 2000 --rate 0.04 --leaves 63 \
                        --l2 10 --column-share 0.15 --patience 0.\n\n\
                        Example:\n  resolve gum --system soon --out response.conllu"
)]
pub struct Resolve {
    /// With a comma list, one resolver learns from them all and is tested on each
    corpus: String,
    /// A published system; other flags change its parts
    #[arg(long, ignore_case = true)]
    system: Option<System>,
    /// The pairs and their features [default: rich]
    #[arg(long, ignore_case = true)]
    features: Option<FeatureSet>,
    /// Train and link on a dataset extracted from this corpus, which may have columns of your own
    #[arg(long, value_name = "DATASET", conflicts_with_all = ["features", "test_on", "window"])]
    pairs: Option<String>,
    /// Word vectors from `embed` or `import-vectors`, which add the feature group `vectors`
    #[arg(long, value_name = "NAME")]
    vectors: Option<String>,
    /// Only these features, groups or globs (see `features`), or those of a select or reduct run
    #[arg(long = "use", value_name = "FEATURES")]
    used: Option<Names>,
    /// All but these features, groups or globs
    #[arg(long, value_name = "FEATURES")]
    without: Option<Names>,
    /// Blank these layers of the input before anything reads it, in training and in apply
    #[arg(long, value_name = "LAYERS", value_delimiter = ',', ignore_case = true)]
    hide: Vec<Layer>,
    /// How a mention chooses [default: closest on Soon's pairs, else entity with boost and best without]
    #[arg(long, ignore_case = true)]
    link: Option<Link>,
    /// Link above this score [default: 0.38 where boost ranks, else as the learner classes]
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(limits::SCORE))]
    link_above: Vec<f64>,
    /// For Soon's features and Yang's system: how many mentions back to look [default: 200]
    #[arg(long, value_name = "N", value_parser = within(limits::WINDOW))]
    window: Option<usize>,
    /// For Yang's and Zhang's systems: the least training accuracy of a clause [default: 0.5]
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE))]
    min_accuracy: Option<f64>,
    /// Where the mentions come from [default: gold]
    #[arg(long, ignore_case = true)]
    mentions: Option<Mentions>,
    /// The least score of a detected mention [default: 0.5, or 0.2 with vectors or --zeros predict]
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE))]
    mention_above: Option<f64>,
    /// Where the empty nodes of dropped pronouns come from [default: given]
    #[arg(long, ignore_case = true)]
    zeros: Option<Zeros>,
    /// The least score of a predicted zero [default: 0.2]
    #[arg(long, value_name = "X", value_parser = within(limits::SCORE))]
    zero_above: Option<f64>,
    /// Train and score on these genres alone
    #[arg(long, value_name = "A,B,…")]
    genres: Option<Names>,
    /// With dev, the test split is left unscored [default: test]
    #[arg(long, ignore_case = true)]
    on: Option<ScoredUpTo>,
    /// Take the test documents from another corpus: its test split, or else all of it. With a comma list, the score is their mean
    #[arg(long, value_name = "CORPUS")]
    test_on: Option<String>,
    /// Train on nested samples of the documents; a comma list makes a learning curve
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(limits::TRAIN_FRACTION))]
    train_fraction: Vec<f64>,
    /// The test documents with the predicted coreference, in their own format
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The same for the dev documents
    #[arg(long, value_name = "FILE")]
    dev_out: Option<PathBuf>,
    #[command(flatten)]
    learner: LearnerFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

impl Resolve {
    pub(super) fn request(&self) -> ResolveRequest {
        ResolveRequest {
            corpus: self.corpus.clone(),
            system: self.system,
            features: self.features,
            pairs: self.pairs.clone(),
            vectors: self.vectors.clone(),
            used: features(&self.used),
            without: names(&self.without),
            hide: self.hide.clone(),
            learners: self.learner.0.clone(),
            link: self.link,
            link_above: self.link_above.clone(),
            window: self.window,
            min_accuracy: self.min_accuracy,
            mentions: self.mentions,
            mention_above: self.mention_above,
            zeros: self.zeros,
            zero_above: self.zero_above,
            genres: names(&self.genres),
            on: self.on,
            test_on: self.test_on.clone(),
            train_fractions: self.train_fraction.clone(),
            rules: self.scoring.choices(),
            out: self.out.clone(),
            dev_out: self.dev_out.clone(),
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (run, written) = context.workspace.resolve(&self.request())?;
        let mut page = context.page(run)?;
        for written in &written {
            page.paragraph(views::written(written));
        }
        Ok(page)
    }
}
