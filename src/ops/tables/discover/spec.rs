//! The spec of `discover`, and its run.

use serde::{Deserialize, Serialize};

use crate::discover::{Finding, REVISION, discover, none_discovered};
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, limits, memory};
use crate::error::{Error, Result, first_of};
use crate::ops::pages::figures::Figures;
use crate::ops::tables::select::spec::{emit_selected, stored_selected};
use crate::ops::tables::training::rows::TrainingData;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::tables::DiscoveryRow;
use crate::store::{DataRef, RunRecord};
use crate::table::{Dataset, Feature, Role, Split};

const UNTESTED_NAMED: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Discover {
    pub data: DataRef,
    pub fdr: f64,
    /// Empty for all.
    pub features: Vec<String>,
    /// The run that chose them, on other rows.
    pub features_from: Option<RunRef>,
    pub without: Vec<String>,
    /// Whether the user has said that no run chose the features.
    pub unchosen: bool,
}

impl Discover {
    /// In column order.
    fn tested(&self, rows: &TrainingData) -> Result<Vec<Feature>> {
        let (mut features, without) = (
            rows.features_or_all(&self.features)?,
            rows.features(&self.without)?,
        );
        let without = foldhash::HashSet::from_iter(without);
        features.retain(|feature| !without.contains(feature));
        features.sort_unstable();
        match features.is_empty() {
            true => Err(Error::usage("no feature is left to test")),
            false => Ok(features),
        }
    }
}

impl Experiment for Discover {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.value("fdr", &self.fdr);
        line.features("features", &self.features, &self.features_from);
        line.features("without", &self.without, &None);
        line.value("chosen-by", &self.unchosen.then_some("none"));
    }

    fn revision(&self) -> u32 {
        REVISION
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::FDR.check("fdr", self.fdr)?;
        lab.check_chosen(&self.features, &self.features_from)?;
        self.tested(&TrainingData::new(lab, &self.data, false)?)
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
        let progress = |done, total| run.progress("classes", done, Some(total));
        run.announce("testing");
        let findings = discover(&rows.data, &rows.train, &self.tested(&rows)?, &progress)?;
        emit_findings(run, &rows.data, &findings, self.fdr);
        let found = findings
            .iter()
            .filter(|finding| finding.is_discovered(self.fdr));
        let mut features =
            Vec::from_iter(found.flat_map(|finding| finding.features.iter().copied()));
        emit_selected(run, &rows.data, &features);
        if features.is_empty() {
            run.remark(none_discovered(self.fdr));
        }
        features.sort_unstable();
        memory::examine_features(run, &self.data, &features)
    }

    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        stored_selected(lab, run).map(Some)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        let mut figures = Figures::of(lab, run, caption);
        figures.add_discoveries(self.fdr)?;
        Ok(figures.list)
    }
}

/// Stores every cluster's test, and names the features that it cannot do justice to.
pub fn emit_findings(run: &Run, data: &Dataset, findings: &[Finding], fdr: f64) {
    let members = (1..).zip(findings).flat_map(|(cluster, finding)| {
        finding
            .features
            .iter()
            .map(move |feature| (cluster, finding, feature))
    });
    let mut untested = Vec::new();
    for (position, (cluster, finding, feature)) in (1..).zip(members) {
        let (feature, verdict) = (feature.name(data), finding.verdict);
        let is_hidden = verdict.is_none_or(|verdict| verdict.is_masked && verdict.q > fdr);
        untested.extend(is_hidden.then(|| feature.clone()));
        run.emit(DiscoveryRow {
            position,
            cluster,
            feature,
            effect: verdict.map(|verdict| verdict.effect.name().to_string()),
            p: verdict.map(|verdict| verdict.p),
            q: verdict.map(|verdict| verdict.q),
            discovered: finding.is_discovered(fdr),
        });
    }
    if !untested.is_empty() {
        let or_time = if data.with_role(Role::Time).is_some() {
            ", only tells the time or the series,"
        } else {
            ""
        };
        run.remark(format!(
            "these cannot be singled out, since each is constant{or_time} or follows from other features, wholly or in part, as a \
             total or a shared gap does: {}; where several follow from one another, leave one out with --without",
            first_of(&untested, UNTESTED_NAMED)
        ));
    }
}
