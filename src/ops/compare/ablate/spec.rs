//! The spec of an ablation, and its run.

use serde::{Deserialize, Serialize};

use super::slices;
use crate::coref::Layer;
use crate::engine::results::evidence::Evidence;
use crate::engine::{Children, CommandLine, Experiment, Job, Lab, Run, Scores, Spec, limits};
use crate::error::{Error, Result};
use crate::ops::compare::resampling::Resampling;
use crate::ops::workspace::or_default;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::tables::AblationRow;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

/// Which variants are made of each group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Modes {
    /// Leave the group out: what does it add to the rest?
    Without,
    /// Keep the group alone: what does it know by itself?
    Only,
    /// One run of each kind
    Both,
}

/// How a variant differs from the full model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Without,
    Hide,
    Only,
}

impl Modes {
    pub(crate) fn each(self) -> &'static [Mode] {
        match self {
            Self::Without => &[Mode::Without],
            Self::Only => &[Mode::Only],
            Self::Both => &[Mode::Without, Mode::Only],
        }
    }
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Without => "without",
            Self::Only => "only",
            Self::Hide => "hide",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Variant {
    pub mode: Mode,
    /// Of the group or the layer.
    pub name: String,
    pub spec: Spec,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ablate {
    /// A fit or a resolve.
    pub full: Spec,
    /// As they are typed.
    pub groups: Vec<String>,
    pub layers: Vec<Layer>,
    pub mode: Modes,
    pub variants: Vec<Variant>,
    pub resampling: Resampling,
    /// What the scored rows or documents are sliced by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// Where there are several, all its models are trained with each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seeds: Vec<u64>,
}

impl Ablate {
    /// What its intervals cover, in words.
    pub fn resampled(&self) -> String {
        let unit = self.resampling.unit.name();
        match self.seeds.len() {
            0 => format!("{unit}s"),
            seeds => format!("{unit}s and {seeds} seeds"),
        }
    }
}

impl Experiment for Ablate {
    fn describe(&self, line: &mut CommandLine) {
        let full = &self.full;
        line.revisions.add(self.full.words(), full.revision());
        full.describe(line);
        // These two are given once, for the children and for their comparison.
        line.flags
            .retain(|flag| !["metric", "on"].contains(&flag.name));
        line.list("groups", &self.groups);
        line.list("layers", &self.layers);
        line.value("mode", &self.mode);
        line.value("metric", &self.resampling.metric);
        line.value("on", &self.resampling.split);
        line.texts("by", &self.by);
        line.value("unit", &self.resampling.unit);
        line.value("reps", &self.resampling.reps);
        line.value("level", &self.resampling.level);
        if !self.seeds.is_empty() {
            line.list("seed", &self.seeds);
        }
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.full.labels_used()
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::allow_sweep(&[self.variants.len(), self.seeds.len()])?;
        self.resampling.check_limits()?;
        let metrics = match self.full.scores() {
            Scores::Rows(_) => Evidence::row_metrics(),
            Scores::Chains { .. } => Evidence::chain_metrics(),
            _ => return Err(Error::usage("an ablation is of a fit or a resolve")),
        };
        if !metrics.contains(&self.resampling.metric) {
            return Err(Error::unknown("metric", &self.resampling.metric, metrics));
        }
        self.full.check(lab)?;
        if let Some(by) = &self.by {
            slices::check(lab, self, by)?;
        }
        for Variant { mode, name, spec } in &self.variants {
            let mode = mode.name();
            let named = |cause| {
                Error::failed(format!(
                    "the variant '{mode} {name}' cannot be run: {cause}"
                ))
            };
            spec.check(lab).map_err(named)?;
        }
        Ok(())
    }

    /// For each seed: the full model, and then each variant.
    fn children(&self, seed: u64) -> Result<Children> {
        let of_seed = |seed: u64| {
            let variants = self.variants.iter().map(|variant| &variant.spec);
            let specs = [&self.full].into_iter().chain(variants);
            specs.map(move |spec| Job::new(spec.clone(), seed))
        };
        Ok(Children::parts(
            or_default(&self.seeds, seed).into_iter().flat_map(of_seed),
        ))
    }

    fn scores(&self) -> Scores {
        Scores::OfChildren(Some(self.resampling.split))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (children, models) = (run.children()?, self.variants.len() + 1);
        let of_model = |first| {
            children
                .iter()
                .skip(first)
                .step_by(models)
                .cloned()
                .collect()
        };
        let systems: Vec<Vec<RunRecord>> = (0..models).map(of_model).collect();
        let evidence = self
            .resampling
            .paired_evidence(run.lab, &systems.concat())?;
        let statistics = self.resampling.statistics(&evidence)?;
        let drawn = self
            .resampling
            .draw(run, &systems, &statistics, statistics[0].units.len())?;
        let against_full = Vec::from_iter((1..models).map(|position| (0, position)));
        let tests = self.resampling.test(run, &drawn, &against_full);
        let full = drawn[0].estimate();
        for (position, (variant, test)) in (1..).zip(self.variants.iter().zip(tests)) {
            let value = drawn[position].estimate();
            run.emit(AblationRow {
                position,
                mode: variant.mode.name().to_string(),
                name: variant.name.clone(),
                metric: self.resampling.metric.clone(),
                value,
                difference: value - full,
                low: test.low,
                high: test.high,
                p: test.p,
                p_holm: test.p_holm,
            });
        }
        let emit_slices = |by: &String| slices::emit(run, self, by, &systems, &evidence);
        self.by.as_ref().map_or(Ok(()), emit_slices)
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        super::page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        super::figures::figures(lab, run, self, caption)
    }

    fn subject(&self) -> Option<String> {
        self.full.subject()
    }

    /// The variants would repeat the full model's remarks, each in slightly other words.
    fn remarking_children(&self) -> usize {
        1
    }
}
