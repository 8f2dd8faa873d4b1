//! `resolve` and `study jia`.

use std::path::PathBuf;

use clap::Args;

use super::corpus::{MAX_WINDOW, ScoreFlags, write_response};
use crate::cli::arguments::{LearnerFlags, Names, allow_sweep, names, within};
use crate::cli::context::Context;
use crate::coref::features::{FeatureSet, is_sampled};
use crate::coref::score::Rules;
use crate::coref::{Corpus, Link};
use crate::error::{Error, Result};
use crate::experiment::jia;
use crate::experiment::resolve::{self, Mentions, ScoredUpTo, System, WINDOW};
use crate::learn::LearnerSpec;
use crate::report::{Page, views};
use crate::table::Split;

/// Chosen on GUM's train and dev documents, like the two thresholds. A small share of the columns keeps
/// the trees from leaning on the first pass's scores alone.
const RICH_BOOST: [(&str, &str); 6] = [
    ("trees", "2000"),
    ("rate", "0.04"),
    ("leaves", "63"),
    ("l2", "10"),
    ("column-share", "0.15"),
    ("patience", "0"),
];
const LINK_ABOVE: f64 = 0.38;
const MENTION_ABOVE: f64 = 0.5;

/// Train a resolver, and link and score the dev and test documents
#[derive(Args)]
#[command(
    after_help = "With no flags: rich features, boosting, gold mentions, exact matching, singletons dropped. On rich pairs, boost starts from --trees 2000 --rate 0.04 --leaves 63 \
                        --l2 10 --column-share 0.15 --patience 0.\n\n\
                        Example:\n  resolve gum --system soon --out response.conllu"
)]
pub struct Resolve {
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
    /// Only these features, or those of a select or reduct run
    #[arg(long = "use", value_name = "FEATURES")]
    used: Option<Names>,
    /// How a mention chooses [default: closest on Soon's pairs, else entity with boost and best without]
    #[arg(long, ignore_case = true)]
    link: Option<Link>,
    /// Link above this score [default: 0.38 where boost ranks, else as the learner classes]
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(0.0, 1.0))]
    link_above: Vec<f64>,
    /// For Soon's features and Yang's system: how many mentions back to look [default: 200]
    #[arg(long, value_name = "N", value_parser = within(1, MAX_WINDOW))]
    window: Option<usize>,
    /// For Yang's and Zhang's systems: the least training accuracy of a clause [default: 0.5]
    #[arg(long, value_name = "X", value_parser = within(0.0, 1.0))]
    min_accuracy: Option<f64>,
    /// Where the mentions come from
    #[arg(long, ignore_case = true, default_value = "gold")]
    mentions: Mentions,
    /// The least score of a detected mention [default: 0.5]
    #[arg(long, value_name = "X", value_parser = within(0.0, 1.0))]
    mention_above: Option<f64>,
    /// Train and score on these genres alone
    #[arg(long, value_name = "A,B,…")]
    genres: Option<Names>,
    /// With dev, the test split is left unscored
    #[arg(long, ignore_case = true, default_value = "test")]
    on: ScoredUpTo,
    /// Take the test documents from another corpus: its test split, or else all of it
    #[arg(long, value_name = "CORPUS")]
    test_on: Option<String>,
    /// Train on nested samples of the documents; a comma list makes a learning curve
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(0.000001, 1.0))]
    train_fraction: Vec<f64>,
    /// The test documents with the predicted coreference, in their own format
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    learner: LearnerFlags,
    #[command(flatten)]
    scoring: ScoreFlags,
}

/// The values of a sweep, or once the default.
fn or_default(values: &[f64], default: Option<f64>) -> Vec<Option<f64>> {
    if values.is_empty() {
        vec![default]
    } else {
        values.iter().copied().map(Some).collect()
    }
}

impl Resolve {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        self.check_flags()?;
        let specs = self.specs(context)?;
        if let Some(path) = &self.out {
            context.check_output(path)?;
            if specs.len() > 1 || context.seed().is_err() {
                return Err(Error::usage(
                    "--out takes one run, not a sweep; use `apply RUN` on the one that you choose",
                ));
            } else if specs[0].selection(&context.lab, Split::Test)?.is_empty() {
                return Err(Error::failed(
                    "--out writes the test documents, and there are none; import with --test or --split",
                ));
            }
        }
        let run = context.launch(specs)?;
        let mut page = views::of_run(&context.lab, &run)?;
        self.out
            .iter()
            .try_for_each(|path| write_response(context, &run, path, &mut page))?;
        Ok(page)
    }

    fn is_logical(&self) -> bool {
        matches!(self.system, Some(System::Yang | System::Zhang))
    }

    fn features(&self) -> Option<FeatureSet> {
        let usual = if self.system.is_some() {
            FeatureSet::Soon
        } else {
            FeatureSet::Rich
        };
        (self.pairs.is_none() && !self.is_logical()).then(|| self.features.unwrap_or(usual))
    }

    fn has_window(&self) -> bool {
        self.features() == Some(FeatureSet::Soon) || self.system == Some(System::Yang)
    }

    /// Refuses a flag that would have no effect.
    fn check_flags(&self) -> Result<()> {
        let of_pairs = self.features.is_some()
            || self.pairs.is_some()
            || self.used.is_some()
            || self.link.is_some()
            || !self.link_above.is_empty()
            || !self.learner.learners.is_empty()
            || !self.learner.settings.is_empty();
        let detects = self.mentions == Mentions::Detect;
        let faults = [
            (
                self.is_logical() && of_pairs,
                "Yang's and Zhang's systems have their own features, learner and linking",
            ),
            (
                !self.is_logical() && self.min_accuracy.is_some(),
                "--min-accuracy is for --system yang or zhang",
            ),
            (
                !self.has_window() && self.window.is_some(),
                "--window is for --features soon or --system yang",
            ),
            (
                !detects && self.mention_above.is_some(),
                "--mention-above is for --mentions detect",
            ),
            (
                detects && self.pairs.is_some(),
                "--pairs holds gold mentions, so it cannot go with --mentions detect",
            ),
        ];
        faults
            .iter()
            .find(|(holds, _)| *holds)
            .map_or(Ok(()), |(_, fault)| Err(Error::usage(fault)))
    }

    /// Each learner, with the preset's settings where the flags give none.
    fn learners(
        &self,
        preset: Option<&LearnerSpec>,
        sampled: bool,
    ) -> Result<Vec<Option<LearnerSpec>>> {
        if self.is_logical() {
            return Ok(vec![None]);
        }
        let usual = match preset {
            Some(preset) if self.system.is_some() || sampled => preset.clone(),
            _ => LearnerSpec::new("boost", &RICH_BOOST)?,
        };
        let is_given = |flag: &str| {
            self.learner
                .settings
                .iter()
                .any(|(given, _)| *given == flag)
        };
        let specs = self.learner.specs(usual.name())?.into_iter().map(|spec| {
            let left = spec
                .kind()
                .settings
                .iter()
                .filter(|setting| spec.name() == usual.name() && !is_given(setting.name));
            left.clone()
                .try_fold(spec.clone(), |spec, setting| {
                    spec.with(setting.name, &usual.text(setting.name))
                })
                .map(Some)
        });
        specs.collect()
    }

    fn specs(&self, context: &Context) -> Result<Vec<resolve::Resolve>> {
        let corpus = |name: &String| context.store().find::<Corpus>(name);
        let preset =
            resolve::Resolve::preset(corpus(&self.corpus)?, self.system.unwrap_or(System::Soon))?;
        let pairs = self
            .pairs
            .as_deref()
            .map(|name| context.dataset(name))
            .transpose()?;
        let table = pairs
            .as_ref()
            .map(|pairs| context.lab.dataset(pairs))
            .transpose()?;
        let sampled = table
            .as_ref()
            .map_or(self.features() == Some(FeatureSet::Soon), |table| {
                is_sampled(table)
            });
        let learners = self.learners(preset.learner.as_ref(), sampled)?;
        allow_sweep(&[
            learners.len(),
            self.link_above.len(),
            self.train_fraction.len(),
        ])?;
        let used = context.feature_names(&self.used, |name| {
            table
                .as_ref()
                .is_some_and(|table| table.column(name).is_ok())
        })?;
        let common = resolve::Resolve {
            genres: names(&self.genres),
            system: self.system,
            features: self.features(),
            pairs,
            used: if used.is_empty() && self.features() == Some(FeatureSet::Soon) {
                preset.used.clone()
            } else {
                used
            },
            window: self.has_window().then(|| self.window.unwrap_or(WINDOW)),
            min_accuracy: self.min_accuracy.or(preset.min_accuracy),
            mentions: self.mentions,
            mention_above: (self.mentions == Mentions::Detect)
                .then(|| self.mention_above.unwrap_or(MENTION_ABOVE)),
            rules: self.scoring.rules(Rules::EXACT),
            on: Some(self.on).filter(|&on| on == ScoredUpTo::Dev),
            test_on: self.test_on.as_ref().map(corpus).transpose()?,
            ..preset
        };
        let mut specs = Vec::new();
        for learner in learners {
            let ranks = !sampled
                && learner
                    .as_ref()
                    .is_some_and(|learner| learner.name() == "boost");
            let usual = if sampled {
                Link::Closest
            } else if ranks {
                Link::Entity
            } else {
                Link::Best
            };
            let link = learner.as_ref().map(|_| self.link.unwrap_or(usual));
            for link_above in or_default(
                &self.link_above,
                (ranks && link != Some(Link::Closest)).then_some(LINK_ABOVE),
            ) {
                specs.extend(or_default(&self.train_fraction, None).into_iter().map(
                    |train_fraction| resolve::Resolve {
                        learner: learner.clone(),
                        link,
                        link_above,
                        train_fraction,
                        ..common.clone()
                    },
                ));
            }
        }
        Ok(specs)
    }
}

/// Jia's rough-set resolver, beside Soon's, Yang's and Zhang's systems
#[derive(Args)]
#[command(after_help = "Example:\n  study jia gum --by-genre")]
pub(super) struct Jia {
    corpus: String,
    /// Repeat the study for groups of genres: three groups for GUM's, else one for each genre
    #[arg(long)]
    by_genre: bool,
    /// Groups of your own, which imply --by-genre
    #[arg(long, value_name = "NAME=A,B;NAME=C")]
    genres: Option<Names>,
}

impl Jia {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let data = context.store().find::<Corpus>(&self.corpus)?;
        let genres = match &self.genres {
            Some(Names(parts)) => Some(parts.join(",")),
            None if self.by_genre => Some(jia::Jia::usual_genres(&*context.lab.load(&data)?)?),
            None => None,
        };
        context.record([jia::Jia { data, genres }])
    }
}
