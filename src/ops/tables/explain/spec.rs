//! The spec of an explanation, and its run.

use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::contributions::{Contributions, OTHERS};
use super::subject::Subject;
use crate::discover::near_duplicates;
use crate::engine::words::join_list;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, limits};
use crate::error::{Error, Result};
use crate::ops::pages::figures::Figures;
use crate::ops::runs::predictions::rows::row_number;
use crate::random::Random;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::shapley::background::Sample;
use crate::shapley::effects::{Direction, importances};
use crate::shapley::{Explainer, Player};
use crate::store::records::ContributionsRecord;
use crate::store::tables::EffectRow;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::{Column, Feature, Split, partition};

/// For each background row, so many training rows are candidates.
const CANDIDATES: usize = 20;
/// So many rows are explained together. With the usual background, a column's codes then fit a byte.
const ROWS_AT_ONCE: usize = 128;
/// Stand-ins are sought in at most so many rows, and among all columns while their pairs times the rows are few enough.
const COMPARED_ROWS: usize = 5000;
const MOST_PRODUCTS: usize = 100_000_000_000;
const MOST_VALUES: usize = 100_000_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Explain {
    pub of: RunRef,
    pub split: ScoredSplit,
    /// The one row that is explained, by its number within the split.
    pub row: Option<usize>,
    /// Or else the most rows that are.
    pub rows: Option<usize>,
    pub background: usize,
    pub permutations: usize,
    pub top: usize,
}

impl Experiment for Explain {
    fn describe(&self, line: &mut CommandLine) {
        line.run_operands("of", std::slice::from_ref(&self.of));
        line.value("split", &self.split);
        line.value("row", &self.row);
        line.value("rows", &self.rows);
        line.value("background", &self.background);
        line.value("permutations", &self.permutations);
        line.value("top", &self.top);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::TOP.check("rows", self.rows)?;
        limits::BACKGROUND.check("background", self.background)?;
        limits::SHUFFLES.check("permutations", self.permutations)?;
        limits::EXPLAINED_FEATURES.check("top", self.top)?;
        let subject = self.subject(lab)?;
        let rows = self.explained_rows(&subject, 0)?.len();
        let values = rows * subject.classes.len().max(1) * subject.given.len().min(self.top);
        if values > MOST_VALUES {
            return Err(Error::failed(format!(
                "these rows have {values} contributions, over the limit of {MOST_VALUES}; lower --rows or --top"
            )));
        }
        subject.stacker().map(drop)
    }

    /// It reads no label, and inherits what the model has seen.
    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let subject = self.subject(run.lab)?;
        let rows = self.explained_rows(&subject, run.seed)?;
        if self.row.is_none() && rows.len() < subject.rows.len() {
            run.remark(format!(
                "a random {} of the {} {} rows are explained; --rows all takes all",
                rows.len(),
                subject.rows.len(),
                self.split
            ));
        }
        let contributions = self.contributions(run, &subject, rows)?;
        if self.row.is_none() {
            emit_effects(run, &subject, &contributions)?;
        }
        contributions.save(run);
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        super::figures::figures(Figures::of(lab, run, caption))
    }
}

impl Explain {
    fn subject(&self, lab: &Lab) -> Result<Subject> {
        Subject::of(lab, &lab.record(&self.of)?, Some(self.split))
    }

    /// Ascending.
    fn explained_rows(&self, subject: &Subject, seed: u64) -> Result<Vec<u32>> {
        let number = |&row: &u32| row_number(&subject.data, row) as usize;
        let mut rows = subject.rows.clone();
        if let Some(wanted) = self.row {
            let absent = || {
                let [first, last] = [rows.first(), rows.last()].map(|row| row.map_or(0, number));
                Error::failed(format!(
                    "the model has no {} row {wanted}; its {} rows have numbers from {first} to {last}",
                    self.split,
                    rows.len()
                ))
            };
            return Ok(vec![
                *rows
                    .iter()
                    .find(|row| number(row) == wanted)
                    .ok_or_else(absent)?,
            ]);
        }
        Random::new(seed, "explained rows", 0).shuffle(&mut rows);
        rows.truncate(self.rows.unwrap_or(usize::MAX));
        rows.sort_unstable();
        Ok(rows)
    }

    fn background(&self, subject: &Subject, seed: u64) -> Result<Sample> {
        let (data, train) = (&subject.training.data, &subject.training.train);
        let mut random = Random::new(seed, "background", 0);
        let candidates = Sample::drawn(
            train,
            data.weights_of(train),
            CANDIDATES * self.background,
            &mut random,
        );
        let columns = Vec::from_iter(Feature::sources(&subject.used, data));
        let narrowed = Vec::from_iter(columns.iter().map(|column| column.take(&candidates.rows)));
        let predictions =
            subject.predict(&narrowed, &Vec::from_iter(0..candidates.rows.len() as u32))?;
        Ok(candidates.thinned(&columns, &predictions, self.background))
    }

    /// The features that are listed, each with its places among the used columns. One that is not used has none.
    fn players(
        &self,
        run: &Run,
        subject: &Subject,
        sample: &Explainer,
    ) -> Result<(Vec<String>, Vec<Player>)> {
        let Subject { given, used, .. } = subject;
        let name = |feature: &Feature| feature.name(&subject.training.data);
        if given.len() <= self.top {
            let player = |feature| {
                (
                    name(feature),
                    Vec::from_iter(used.binary_search(feature).ok()),
                )
            };
            return Ok(given.iter().map(player).unzip());
        }
        run.announce("screening the features");
        let single = sample.most_influential(self.top)?;
        let others = Vec::from_iter((0..used.len()).filter(|at| single.binary_search(at).is_err()));
        if used.len() < given.len() {
            let (unused, all) = (given.len() - used.len(), given.len());
            run.remark(format!(
                "the model does not use {unused} of its {all} features, and they are not listed"
            ));
        }
        if !others.is_empty() {
            run.remark(format!(
                "the {} features that move the predictions most are explained singly, and the other {} as {OTHERS}; see --top",
                single.len(),
                others.len()
            ));
        }
        let others = (!others.is_empty()).then(|| (OTHERS.to_string(), others));
        Ok(single
            .iter()
            .map(|&at| (name(&used[at]), vec![at]))
            .chain(others)
            .unzip())
    }

    fn contributions(&self, run: &Run, subject: &Subject, rows: Vec<u32>) -> Result<Contributions> {
        run.announce("choosing the background");
        let (background, stacker) = (self.background(subject, run.seed)?, subject.stacker()?);
        let predict = |columns: &[Column], rows: &[u32]| subject.predict(columns, rows);
        let explainer = |rows: &[u32]| {
            let columns = stacker.stack(&background.rows, rows);
            Explainer::new(&predict, columns, &background.shares, rows.len())
        };
        let spread = rows
            .iter()
            .step_by(rows.len().div_ceil(ROWS_AT_ONCE).max(1));
        let sample = explainer(&Vec::from_iter(spread.copied()))?;
        let (features, players) = self.players(run, subject, &sample)?;

        let (mut values, done) = (Vec::new(), AtomicUsize::new(0));
        let advance = |more: usize| {
            let done = more + done.fetch_add(more, Ordering::Relaxed);
            run.progress("rows explained", done, Some(rows.len()));
        };
        advance(0);
        for part in rows.chunks(ROWS_AT_ONCE) {
            let random = |at: usize| Random::new(run.seed, "permutations", part[at].into());
            values.extend(explainer(part)?.values(&players, self.permutations, random, advance)?);
        }
        let classifier = &subject.classifier;
        let is_positive = |class| Some(class) == classifier.positive.as_ref();
        Ok(Contributions(ContributionsRecord {
            dataset_hash: subject.source.hash.clone(),
            numbers: rows
                .iter()
                .map(|&row| row_number(&subject.data, row))
                .collect(),
            predicted: subject.predicted_classes(&rows)?,
            rows,
            classes: classifier.classes.clone(),
            positive: classifier.classes.iter().position(is_positive),
            features,
            values,
        }))
    }
}

fn emit_effects(run: &Run, subject: &Subject, contributions: &Contributions) -> Result<()> {
    let (data, ContributionsRecord { rows, features, .. }) = (&subject.data, &contributions.0);
    let weights = contributions.weights(data);
    let sizes = Vec::from_iter((0..features.len()).map(|feature| contributions.sizes(feature)));
    let importances = importances(
        &sizes,
        &weights,
        &partition::independent_units(data, rows),
        run.seed,
    );
    let (columns, stand_ins) = (
        contributions.columns(data),
        stand_ins(run, subject, features)?,
    );

    let mut order = Vec::from_iter(0..features.len());
    order.sort_by(|&a, &b| importances[b].mean.total_cmp(&importances[a].mean));
    order.sort_by_key(|&feature| columns[feature].is_none());
    for (position, feature) in (1..).zip(order) {
        let output = contributions.main_output(feature, &weights);
        let values = contributions.of_feature(feature, output);
        let direction = columns[feature]
            .as_ref()
            .map(|column| Direction::of(column, &values, &weights));
        let (low, high) = importances[feature].interval.unzip();
        run.emit(EffectRow {
            position,
            feature: features[feature].clone(),
            importance: importances[feature].mean,
            low,
            high,
            direction: direction.unwrap_or(Direction::Mixed).name().to_string(),
            of_class: contributions.class(output).cloned(),
            stand_ins: Some(join_list(&stand_ins[feature])).filter(|list| !list.is_empty()),
        });
    }
    Ok(())
}

/// For each feature, its near-duplicates among all columns of the training table, whether the model has them or not.
fn stand_ins(run: &Run, subject: &Subject, listed: &[String]) -> Result<Vec<Vec<String>>> {
    run.announce("looking for stand-ins");
    let (data, train) = (&subject.training.data, &subject.training.train);
    let mut random = Random::new(run.seed, "stand-ins", 0);
    let rows = Sample::drawn(train, data.weights_of(train), COMPARED_ROWS, &mut random).rows;
    let places = HashMap::from_iter(listed.iter().zip(0..));
    let place = |feature: &Feature| places.get(&feature.source(data).name).copied();
    let mut features = data.features();
    if features.len().pow(2).saturating_mul(rows.len()) > MOST_PRODUCTS {
        features.retain(|feature| place(feature).is_some());
        run.remark("in so large a table, stand-ins are sought only among the listed features");
    }
    let mut stand_ins = vec![Vec::new(); listed.len()];
    for cluster in near_duplicates(data, &rows, &features)? {
        for &member in &cluster {
            if let Some::<usize>(at) = place(&features[member]) {
                let others = cluster.iter().filter(|&&other| other != member);
                stand_ins[at].extend(others.map(|&other| features[other].name(data)));
            }
        }
    }
    Ok(stand_ins)
}
