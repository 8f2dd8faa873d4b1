//! The specs of the reducts of a table and of a corpus, their runs and their page.

use serde::{Deserialize, Serialize};

use crate::coref::Document;
use crate::coref::features::{self, FeatureSet, Revision};
use crate::engine::results::selection::{Selection, check_genres, nothing_to_learn};
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, limits};
use crate::error::Result;
use crate::ops::pages::scores::add_scores;
use crate::ops::tables::training::rows::TrainingData;
use crate::render::charts::Figure;
use crate::render::{Page, Table};
use crate::rough::{self, Discretize, Reducts, Wanted};
use crate::store::tables::ReductRow;
use crate::store::{DataRef, RunRecord, row};
use crate::table::{Dataset, Split};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Reduct {
    pub data: DataRef,
    /// Empty for all.
    pub features: Vec<String>,
    /// The run that chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features_from: Option<RunRef>,
    pub all: bool,
    /// Set with `all`.
    pub max_reducts: Option<usize>,
    pub johnson: bool,
    pub discretize: String,
    pub intervals: usize,
}

impl Experiment for Reduct {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.features("features", &self.features, &self.features_from);
        line.switch("all", self.all);
        line.value("max-reducts", &self.max_reducts);
        line.switch("johnson", self.johnson);
        line.value("discretize", &self.discretize);
        line.value("intervals", &self.intervals);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::REDUCTS.check("max-reducts", self.max_reducts)?;
        limits::INTERVALS.check("intervals", self.intervals)?;
        lab.check_chosen(&self.features, &self.features_from)?;
        TrainingData::new(lab, &self.data, false)?
            .with_classes("a reduct")?
            .features_or_all(&self.features)
            .map(drop)
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let rows = TrainingData::new(run.lab, &self.data, false)?;
        let mut features = rows.features_or_all(&self.features)?;
        features.sort_unstable();
        let wanted = match (self.all, self.johnson) {
            (true, _) => Wanted::All(self.max_reducts.unwrap_or(rough::DEFAULT_LIMIT)),
            (_, true) => Wanted::Johnson,
            _ => Wanted::Shortest,
        };
        run.announce("searching");
        let discretize = Discretize::named(&self.discretize, self.intervals);
        let found = rough::reducts(&rows.data, &rows.train, &features, discretize, wanted)?;
        emit_reducts(run, &rows.data, &found);
        Ok(())
    }

    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        first_reduct(lab, run)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_reducts(page, lab, run)
    }

    fn figures(&self, _: &Lab, _: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        Ok(Vec::new())
    }
}

/// The core and a shortest reduct of Jia's features, on Soon's training pairs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusReduct {
    pub data: DataRef,
    pub genres: Vec<String>,
}

impl CorpusReduct {
    fn training(&self, lab: &Lab) -> Result<Selection> {
        Ok(Selection::new(
            lab.corpus(&self.data)?,
            &[Split::Train],
            &self.genres,
        ))
    }
}

impl Experiment for CorpusReduct {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.list("genres", &self.genres);
        line.feature_set(FeatureSet::Soon, Revision::First);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        check_genres(&*lab.corpus(&self.data)?, &self.genres)?;
        match self.training(lab)?.has_links() {
            true => Ok(()),
            false => Err(nothing_to_learn(&self.data)),
        }
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::None
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (data, found) = shortest_reduct(&self.training(run.lab)?.documents())?;
        emit_reducts(run, &data, &found);
        Ok(())
    }

    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        first_reduct(lab, run)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_reducts(page, lab, run)
    }

    fn figures(&self, _: &Lab, _: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        Ok(Vec::new())
    }
}

/// Of Jia's features, with the table of Soon's pairs that it is found on.
pub fn shortest_reduct(train: &[&Document]) -> Result<(Dataset, Reducts)> {
    let data = features::training_pairs(train, FeatureSet::Soon)?;
    let (rows, features) = (data.labelled_rows(Split::Train), data.features());
    let found = rough::reducts(&data, &rows, &features, Discretize::None, Wanted::Shortest)?;
    Ok((data, found))
}

/// Stores the core as reduct 0, and the figures of the table.
fn emit_reducts(run: &Run, data: &Dataset, found: &Reducts) {
    for (reduct, set) in [&found.core].into_iter().chain(&found.reducts).enumerate() {
        for feature in set.iter().map(|feature| feature.name(data)) {
            run.emit(ReductRow { reduct, feature });
        }
    }
    run.metric(Split::Train, "positive_region_size", found.positive_region);
    run.metric(Split::Train, "dependency", found.dependency);
    run.metric(Split::Train, "distinct_rows", found.distinct_rows as f64);
    run.metric(Split::Train, "core_size", found.core.len() as f64);
    run.metric(Split::Train, "reducts", found.reducts.len() as f64);
    if found.cut_short {
        run.metric(Split::Train, "cut_short", 1.0);
    }
    found.remarks.iter().for_each(|remark| run.remark(remark));
}

fn first_reduct(lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
    let rows = lab.store.rows::<ReductRow>(run.id)?.into_iter();
    Ok(Some(
        rows.filter(|row| row.reduct == 1)
            .map(|row| row.feature)
            .collect(),
    ))
}

fn add_reducts(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    page.long_table(reducts(&lab.store.rows(run.id)?));
    add_scores(page, lab, run)
}

fn reducts(rows: &[ReductRow]) -> Table {
    let line = |set: &[ReductRow]| {
        let name = match set[0].reduct {
            0 => "core".to_string(),
            number => number.to_string(),
        };
        let features: Vec<String> = set.iter().map(|row| row.feature.clone()).collect();
        row![name, set.len(), features]
    };
    let table = Table::new(
        "reducts",
        "Core and reducts",
        &["reduct", "size", "features"],
    );
    table.with_rows(rows.chunk_by(|a, b| a.reduct == b.reduct).map(line))
}
