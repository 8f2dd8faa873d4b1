//! From a model and the names of groups to the spec of every variant.

use super::groups::{
    ALL, Group, Member, groups_named, in_few_words, members_of_resolver, members_of_table,
};
use super::spec::{Ablate, Mode, Modes, Variant};
use super::{AblateRequest, USUAL_MODES};
use crate::coref::Layer;
use crate::engine::Spec;
use crate::engine::results::evidence::Unit;
use crate::error::{Error, Result};
use crate::ops::compare::resampling::{Resampling, USUAL_LEVEL, USUAL_REPS};
use crate::ops::coref::resolve::ResolveRequest;
use crate::ops::coref::resolve::corpora::ScoredUpTo;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::sweep::push_new;
use crate::ops::tables::choosers::choosers;
use crate::ops::tables::features::Features;
use crate::ops::tables::fit::FitRequest;
use crate::ops::tables::fit::spec::Fit;
use crate::ops::tables::select::spec::On;
use crate::ops::tables::training::rows::TrainingData;
use crate::ops::tables::training::spec::USUAL_FOLDS;
use crate::ops::workspace::Workspace;
use crate::stats::Metric;
use crate::table::Split;

impl AblateRequest {
    fn group_words(&self) -> Vec<String> {
        match self.groups.is_empty() && self.layers.is_empty() {
            true => vec![ALL.to_string()],
            false => self.groups.clone(),
        }
    }

    fn distinct_layers(&self) -> Vec<Layer> {
        let mut layers = self.layers.clone();
        layers.sort_unstable();
        layers.dedup();
        layers
    }

    fn modes(&self) -> Modes {
        self.mode.unwrap_or(USUAL_MODES)
    }

    /// The variants of each group. `spec_of` is told which features stay, and which go.
    fn group_variants(
        &self,
        members: &[Member],
        spec_of: impl Fn(Mode, Vec<String>, Vec<String>) -> Result<Spec>,
    ) -> Result<Vec<Variant>> {
        let groups = groups_named(&self.group_words(), members)?;
        let mut variants = Vec::new();
        for &mode in self.modes().each() {
            for Group { name, features } in &groups {
                let in_group = foldhash::HashSet::from_iter(features);
                let stays = |feature: &String| in_group.contains(feature) == (mode == Mode::Only);
                let all = members.iter().map(|member| member.name.clone());
                let (kept, removed): (Vec<String>, Vec<String>) = all.partition(stays);
                if kept.is_empty() {
                    return Err(Error::usage(format!(
                        "'{name}' is all that the model reads, so nothing is left without it; name smaller --groups"
                    )));
                }
                let (name, spec) = (name.clone(), spec_of(mode, kept, removed)?);
                variants.push(Variant { mode, name, spec });
            }
        }
        Ok(variants)
    }

    fn spec(&self, full: Spec, variants: Vec<Variant>, metric: &str, on: On, unit: Unit) -> Ablate {
        Ablate {
            full,
            groups: self.group_words(),
            layers: self.distinct_layers(),
            mode: self.modes(),
            variants,
            resampling: Resampling {
                metric: Metric::stored_name(self.metric.as_deref().unwrap_or(metric)),
                split: on.into(),
                unit: self.unit.unwrap_or(unit),
                reps: self.reps.unwrap_or(USUAL_REPS),
                level: self.level.unwrap_or(USUAL_LEVEL),
            },
            by: self.by.clone(),
            seeds: Vec::new(),
        }
    }
}

fn the_only<T>(specs: Vec<T>) -> Result<T> {
    let [only] = specs.try_into().map_err(|_| {
        Error::usage("an ablation varies the features of one model; give one learner, and one value for each setting")
    })?;
    Ok(only)
}

impl AblateRequest {
    pub(super) fn ablation_of_fit(
        &self,
        workspace: &Workspace,
        mut asked: FitRequest,
    ) -> Result<Ablate> {
        let name = asked.training.dataset.clone();
        if !self.layers.is_empty() {
            return Err(Error::usage(format!(
                "--layers is for a corpus, and '{name}' is a dataset; use --groups"
            )));
        }
        let metric = self.metric.as_deref().map(Metric::named).transpose()?;
        asked.training.metric = metric.or(asked.training.metric);
        let mut full = the_only(asked.fits(workspace)?.0)?;
        let (on, unit) = self.comparison_of_fits(workspace, &full)?;
        if on == On::Cv {
            full.training.outer.get_or_insert(USUAL_FOLDS);
        }
        let rows = TrainingData::new(&workspace.lab, &full.training.data, full.training.one_hot)?;
        let members = members_of_table(&rows.data, &full.features_in(&rows)?);
        if asked.training.chosen_by.is_none() {
            // A group may be a run's choice too. One feature alone would be some run's first in most ablations.
            let groups = groups_named(&self.group_words(), &members)?;
            let mut sets = Vec::from_iter(groups.iter().map(|group| group.features.as_slice()));
            sets.retain(|features| features.len() > 1);
            for chooser in
                choosers(workspace, None, &full.training.data, &sets)?.unwrap_or_default()
            {
                push_new(full.training.chosen_by.get_or_insert_default(), &[chooser]);
            }
        }
        let variants = self.group_variants(&members, |mode, kept, removed| {
            let mut fit = full.clone();
            // A run that chose the features stays in the spec, since what it has seen is inherited.
            match mode == Mode::Only && fit.features_from.is_none() {
                true => (fit.features, fit.without) = (kept, Vec::new()),
                false => fit.without.extend(removed),
            }
            Ok(fit.into())
        })?;
        let metric = full.metric.name();
        Ok(self.spec(full.into(), variants, metric, on, unit))
    }

    /// The split on which fits are compared, and its largest unit.
    fn comparison_of_fits(&self, workspace: &Workspace, full: &Fit) -> Result<(On, Unit)> {
        let training = &full.training;
        let data = workspace.lab.dataset(&training.data)?;
        let has = |split| !data.labelled_rows(split).is_empty();
        let has_test = has(Split::Test) || training.test_on.is_some();
        let on = self.on.unwrap_or(if has_test { On::Test } else { On::Cv });
        let scored = match (on, &training.test_on) {
            (On::Test, Some(other)) => workspace.lab.dataset(other)?,
            _ if on.split().is_none_or(has) => data.clone(),
            _ => {
                let (name, split) = (&training.data.name, on.name());
                return Err(Error::failed(format!(
                    "'{name}' has no labelled {split} rows; use --on cv"
                )));
            }
        };
        let unit = Unit::largest_of(
            &scored,
            &scored.labelled_rows(on.split().unwrap_or(Split::Train)),
        );
        self.unit.map_or(Ok(()), |asked| asked.check_in(&scored))?;
        Ok((on, unit))
    }

    pub(super) fn ablation_of_resolver(
        &self,
        workspace: &Workspace,
        mut asked: ResolveRequest,
    ) -> Result<Ablate> {
        if self.unit.is_some_and(|unit| unit != Unit::Document) {
            return Err(Error::usage("resolvers are compared by whole documents"));
        }
        let resolver = |asked: &ResolveRequest| the_only(asked.resolvers(workspace)?.0);
        let on = self.comparison_of_resolvers(workspace, &resolver(&asked)?)?;
        match on {
            On::Cv => asked.on = Some(ScoredUpTo::Cv),
            On::Dev if self.on.is_some() => asked.on = Some(ScoredUpTo::Dev),
            On::Dev | On::Test => {}
        }
        let full = resolver(&asked)?;
        let members = match self.group_words().is_empty() {
            true => Vec::new(),
            false => members_of_resolver(workspace, &full)?,
        };
        let mut variants = self.group_variants(&members, |mode, kept, removed| {
            let mut variant = asked.clone();
            match mode == Mode::Only && !full.pairs.choice().is_given() {
                true => variant.used = Features::Named(in_few_words(&members, kept)),
                false => variant.without.extend(in_few_words(&members, removed)),
            }
            Ok(resolver(&variant)?.into())
        })?;
        for layer in self.distinct_layers() {
            let mut variant = asked.clone();
            variant.hide.push(layer);
            variants.push(Variant {
                mode: Mode::Hide,
                name: layer.name().to_string(),
                spec: resolver(&variant)?.into(),
            });
        }
        Ok(self.spec(full.into(), variants, "conll_f", on, Unit::Document))
    }

    fn comparison_of_resolvers(&self, workspace: &Workspace, full: &Resolve) -> Result<On> {
        if self
            .on
            .map_or(full.corpora.outer.is_some(), |on| on == On::Cv)
        {
            return Ok(On::Cv);
        }
        for (on, split) in [(On::Test, Split::Test), (On::Dev, Split::Dev)] {
            let is_scored = on == On::Dev || full.corpora.scores_test();
            if is_scored
                && self.on.is_none_or(|asked| asked == on)
                && full.corpora.selection(&workspace.lab, split)?.has_links()
            {
                return Ok(on);
            }
        }
        let Some(split) = self.on.map(On::name) else {
            return Ok(On::Cv);
        };
        Err(Error::failed(format!(
            "'{}' has no {split} documents with coreference to compare on; use --on cv, or import it with --split 70,15,15",
            full.corpora.data.name
        )))
    }
}
