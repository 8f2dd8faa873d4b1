//! The spec of a resolver, which is a row of stages, and its run.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corpora::{Corpora, ScoredUpTo};
use super::input::{Input, Seen};
use super::linker::{Linker, System};
use super::mentions::{MentionStage, Mentions};
use super::pairs::{PairStage, WINDOW};
use super::zeros::{SAVED_PREDICTOR, ZeroStage, insert_zeros};
use crate::coref::features::{CONSTANT_FEATURES, FeatureSet, SOON_FEATURES};
use crate::coref::mentions::zeros::ZeroPredictor;
use crate::coref::score::Rules;
use crate::coref::{Document, Link, Resolver, Response, StoredPairs, unfamiliar_labels};
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::HeldOut;
use crate::engine::results::model_rows::emit_model;
use crate::engine::values::Part;
use crate::engine::vectors::describe_vectors;
use crate::engine::{
    Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec, exposure, memory,
};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::ops::coref::page::{add_chain_scores, add_rules};
use crate::ops::pages::figures::model_figures;
use crate::ops::pages::scores::add_tuned;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::records::SecondsRecord;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::Split;

pub const SAVED_RESOLVER: &str = "resolver";
const ALREADY_PRUNED: &str = "all features chose the rows of these rich pairs, so --use and --without only pick \
                              columns here; to leave a feature out of every pass, resolve without --pairs";
/// Of Jia's LEM2. It does best on GUM's dev split.
pub const JIA_THRESHOLD: f64 = 0.3;
/// Of a clause of Yang's or Zhang's system.
pub const MIN_ACCURACY: f64 = 0.5;
const FIRST_PASS_SAW_EVERYTHING: &str = "in revision 1 the first pass saw every feature and chose the candidates \
                                         by them, so this is no true ablation; for one, run its command again";

/// It is stored as one flat object, with the fields of all its parts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resolve {
    #[serde(flatten)]
    pub corpora: Corpora,
    #[serde(flatten)]
    pub input: Input,
    #[serde(flatten)]
    pub zeros: ZeroStage,
    #[serde(flatten)]
    pub mentions: MentionStage,
    #[serde(flatten)]
    pub pairs: PairStage,
    #[serde(flatten)]
    pub linker: Linker,
    #[serde(flatten)]
    pub rules: Rules,
}

impl Resolve {
    /// A published system, on gold mentions.
    pub fn preset(data: DataRef, system: System) -> Result<Self> {
        let learner = match system {
            System::Soon => Some(LearnerSpec::defaults("c45")?),
            System::Jia => Some(LearnerSpec::new(
                "lem2",
                &[("threshold", JIA_THRESHOLD.to_string())],
            )?),
            System::Yang | System::Zhang | System::Heads => None,
        };
        let is_jias = |name: &String| system == System::Jia && name != "sentDist";
        Ok(Self {
            corpora: Corpora::of(data),
            input: Input::default(),
            zeros: ZeroStage::default(),
            mentions: MentionStage::GOLD,
            pairs: PairStage {
                features: learner.as_ref().map(|_| FeatureSet::Soon),
                used: SOON_FEATURES
                    .map(String::from)
                    .into_iter()
                    .filter(is_jias)
                    .collect(),
                window: (learner.is_some() || system == System::Yang).then_some(WINDOW),
                ..PairStage::default()
            },
            linker: Linker {
                system: Some(system),
                link: learner.as_ref().map(|_| Link::Closest),
                above: None,
                min_accuracy: matches!(system, System::Yang | System::Zhang)
                    .then_some(MIN_ACCURACY),
                learner,
            },
            rules: Rules::EXACT,
        })
    }

    /// How long a run took to make its training pairs and learn from them, unless a bundle left that out.
    pub fn training_seconds(lab: &Lab, run: &RunRecord) -> Result<Option<f64>> {
        if run.withheld {
            return Ok(None);
        }
        let record = lab.saved_model(&Self::with_model(lab, run)?, SecondsRecord::TRAINING)?;
        Ok(record.map(|SecondsRecord(seconds)| seconds))
    }

    /// The documents as its resolver reads them.
    pub fn seen<'a>(
        &self,
        lab: &Lab,
        documents: &[&'a Document],
        vectors: &Option<DataRef>,
    ) -> Result<Seen<'a>> {
        let attributes = self.pairs.attributes(&self.input)?;
        self.input
            .seen(lab, documents, vectors)?
            .reading(&attributes)
    }

    /// Learns each stage from the `train` documents, and stores what it has learnt. A fold stores only a description.
    fn train(
        &self,
        run: &Run,
        train: &[&Document],
        test: &[&Document],
    ) -> Result<(Option<ZeroPredictor>, Resolver)> {
        let Self { corpora, input, .. } = self;
        let seen = self.seen(run.lab, train, &input.vectors)?;
        let test = input.seen(run.lab, test, &None)?;
        let (zeros, with_zeros) = self.zeros.learn(&seen.documents(), run.seed)?.unzip();
        // The new nodes must lose the hidden layers too, and the others keep their vectors.
        let seen = match &with_zeros {
            Some(documents) => self.seen(run.lab, &Vec::from_iter(documents), &None)?,
            None => seen,
        };
        let (given, train) = (train, seen.documents());

        let pairs = &self.pairs.narrowed(&train)?;
        let (method, finding) = (
            self.linker.method(pairs, input),
            self.mentions.finding(input, pairs),
        );
        let (mut remarks, started) = (Vec::new(), std::time::Instant::now());
        let resolver = Resolver::train(&train, &method, finding, run.seed, &mut remarks)?;
        let seconds = SecondsRecord(started.elapsed().as_secs_f64());
        run.save_model(SecondsRecord::TRAINING, &seconds);
        // A hidden layer makes dozens of features constant on purpose.
        if !input.hide.is_empty() {
            remarks.retain(|remark| !remark.starts_with(CONSTANT_FEATURES));
        }
        remarks.extend(resolver.doubt(&test.documents()));
        if corpora.test_on.is_some() {
            remarks.extend(unfamiliar_labels(Some(&train), &test.documents()));
        }
        remarks.into_iter().for_each(|remark| run.remark(remark));
        let (name, width, description) = resolver.describe();
        emit_model(run, name, width, description);
        if corpora.trains_on_all() {
            self.mentions.save_conventions(run, given);
            zeros
                .iter()
                .for_each(|zeros| run.save_model(SAVED_PREDICTOR, zeros));
            run.save_model(SAVED_RESOLVER, &resolver);
        }
        Ok((zeros, resolver))
    }

    fn run_fold(&self, run: &Run, fold: Part) -> Result<()> {
        let [train, inside] = self.corpora.around(run.lab, fold, run.seed)?;
        let train = self.corpora.sampled(train.documents(), run.seed);
        run.metric(Split::Train, "documents", train.len() as f64);
        let (zeros, resolver) = self.train(run, &train, &inside.documents())?;
        self.resolve_held_out(run, zeros.as_ref(), &|_, document| {
            resolver.resolve(document)
        })
    }

    fn run_on_stored_pairs(
        &self,
        run: &Run,
        train: &[&Document],
        pairs: &DataRef,
        learner: &LearnerSpec,
    ) -> Result<()> {
        let data = run.lab.dataset(pairs)?;
        let stored = StoredPairs::new(&data)?;
        if FeatureSet::of_table(&data).map(FeatureSet::without_vectors) == Some(FeatureSet::Rich) {
            run.remark(ALREADY_PRUNED);
        }
        let training = self.linker.pair_training(&stored, train, learner, run.seed);
        let classifier = training.fit(&self.pairs.choice().of_table(&data)?)?;
        let (name, width, description) = classifier.describe();
        emit_model(run, name, width, description);
        self.resolve_held_out(run, None, &|split, document| {
            let split = split.of_data().unwrap_or(Split::Train);
            stored.resolve(split, document, &classifier, self.linker.linking())
        })
    }

    fn resolve_held_out(
        &self,
        run: &Run,
        zeros: Option<&ZeroPredictor>,
        resolve: &(dyn Fn(ScoredSplit, &Document) -> Result<Response> + Sync),
    ) -> Result<()> {
        let splits: &[ScoredSplit] = match self.corpora.hold_out {
            Some(_) => &[ScoredSplit::Cv],
            None => &[ScoredSplit::Dev, ScoredSplit::Test],
        };
        for &split in splits {
            let selection = self.corpora.answered(run.lab, split, run.seed)?;
            if selection.is_empty() {
                continue;
            }
            run.announce(&format!("resolving {}", split.name()));
            let mut held_out = HeldOut::new(split, &selection);
            exposure::examine_documents(
                run,
                split,
                &self.corpora.data,
                &held_out.keys,
                split
                    .of_data()
                    .is_none_or(|split| self.corpora.holds_out(split)),
            )?;
            insert_zeros(run, &self.input, zeros, &mut held_out)?;
            let seen = self.seen(run.lab, &held_out.inputs(), &self.input.vectors)?;
            let responses = seen
                .documents()
                .par_iter()
                .map(|document| resolve(split, document))
                .collect::<Result<_>>()?;
            let is_scored = split != ScoredSplit::Test || self.corpora.scores_test();
            held_out.emit_responses(run, responses, is_scored.then_some(self.rules));
        }
        Ok(())
    }
}

impl Experiment for Resolve {
    /// The order of the flags is that of the stored commands.
    fn describe(&self, line: &mut CommandLine) {
        let Self {
            corpora,
            input,
            zeros,
            mentions,
            pairs,
            linker,
            rules,
        } = self;
        corpora.describe(line);
        line.list("genres", &corpora.genres);
        line.value("system", &linker.system);
        line.value("features", &pairs.features);
        line.other_data("pairs", &pairs.table);
        describe_vectors(line, &input.vectors);
        if let Some(learner) = &linker.learner {
            line.learner(learner);
        }
        line.list(
            "misc",
            &Vec::from_iter(pairs.misc.iter().map(|attribute| &attribute.name)),
        );
        line.features("use", &pairs.used, &pairs.use_from);
        line.list("without", &pairs.without);
        if pairs.reduct {
            line.switch("reduct", true);
        }
        line.list("hide", &input.hide);
        line.value("link", &linker.link);
        line.value("link-above", &linker.above);
        line.value("window", &pairs.window);
        line.value("min-accuracy", &linker.min_accuracy);
        line.value("mentions", &mentions.source);
        line.value("mention-above", &mentions.above);
        zeros.describe(line);
        if mentions.reads_trees() || zeros.predicts() {
            line.revisions.add_latest("boost");
        }
        line.scoring(*rules);
        line.corpus_formats();
        line.value("on", &corpora.on);
        line.value("outer", &corpora.outer);
        line.value("hold-out", &corpora.hold_out);
        corpora.describe_tested(line);
        line.value("train-fraction", &corpora.train_fraction);
        if let Some(set) = pairs.features {
            line.feature_set(set, pairs.current_revision(linker.link));
        }
        if pairs.features == Some(FeatureSet::Rich) {
            line.revisions.add_latest("rich resolver");
        }
        if mentions.finds_by_vectors(input, pairs) {
            line.revisions.add_latest("span finder");
        }
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::from_iter(
            self.corpora
                .learnt_from()
                .into_iter()
                .map(|data| (data, Split::Train)),
        )
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        let Self {
            corpora,
            input,
            zeros,
            mentions,
            pairs,
            linker,
            rules,
        } = self;
        linker.check()?;
        pairs.check(lab, corpora, input)?;
        if zeros.predicts() && pairs.table.is_some() {
            return Err(Error::usage(
                "--pairs holds the given zeros, so it cannot go with --zeros predict",
            ));
        }
        if input.vectors.is_some()
            && pairs.features != Some(FeatureSet::Rich)
            && mentions.source == Mentions::Gold
        {
            return Err(Error::usage(
                "on gold mentions, only the rich features read --vectors",
            ));
        }
        corpora.check(lab)?;
        corpora.check_each(lab, |document| rules.check(document.format))?;
        mentions.check(lab, corpora, input)?;
        zeros.check(lab, corpora, input)?;
        input.check(lab, corpora)?;
        pairs.check_table(lab, corpora)
    }

    fn children(&self, seed: u64) -> Result<Children> {
        let of = self.corpora.outer.unwrap_or(0);
        let fold = |index| Job::new(self.as_fold(Part { index, of }), seed);
        Ok(Children::repeats((1..=of).map(fold)))
    }

    fn scores(&self) -> Scores {
        Scores::Chains {
            rules: self.rules,
            on_test: self.corpora.scores_test(),
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        if let Some(fold) = self.corpora.hold_out {
            return self.run_fold(run, fold);
        }
        if self.corpora.outer.is_some() {
            self.pool_folds(run, &run.children()?)?;
        }
        if self.corpora.on == Some(ScoredUpTo::Cv) {
            return Ok(());
        }
        let [train, dev, test] = Split::ALL.map(|split| self.corpora.selection(run.lab, split));
        let (train, dev, test) = (train?, dev?, test?);
        let train = self.corpora.sampled(train.documents(), run.seed);
        run.metric(Split::Train, "documents", train.len() as f64);
        if dev.is_empty() && test.is_empty() && self.corpora.outer.is_none() {
            run.remark("there is no dev or test document to score; add --outer 5, or import the corpus with --split 70,15,15");
        }
        for (split, held_out) in [(Split::Dev, &dev), (Split::Test, &test)] {
            memory::examine_documents(run, split, &train, &held_out.documents());
        }
        self.corpora.remark_on_idle(run)?;
        run.announce("training");
        if let Some((table, learner)) = self.pairs.table.as_ref().zip(self.learner()) {
            return self.run_on_stored_pairs(run, &train, table, learner);
        }
        let (zeros, resolver) = self.train(run, &train, &test.documents())?;
        self.resolve_held_out(run, zeros.as_ref(), &|_, document| {
            resolver.resolve(document)
        })
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_tuned(page, lab, run)?;
        add_chain_scores(page, lab, run)?;
        if self.pairs.first_pass_saw_everything() {
            page.warnings.push(FIRST_PASS_SAW_EVERYTHING.to_string());
        }
        add_rules(page, lab, run, self.rules)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        model_figures(lab, run, caption)
    }

    fn learner(&self) -> Option<&LearnerSpec> {
        self.linker.learner.as_ref()
    }

    fn in_fold(&self, fold: Option<Part>) -> Option<Spec> {
        Some(
            fold.map_or_else(|| self.clone(), |fold| self.as_fold(fold))
                .into(),
        )
    }

    fn chains(&self, lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Option<Chains>> {
        let selection = || self.corpora.answered(lab, split, run.seed);
        Chains::stored(
            lab,
            run,
            split,
            self.rules,
            self.zeros.predicts(),
            selection,
        )
    }

    fn subject(&self) -> Option<String> {
        (!self.corpora.more_data.is_empty()).then(|| self.corpora.names())
    }

    /// The folds would repeat its own remarks, in slightly other words.
    fn remarking_children(&self) -> usize {
        0
    }
}
