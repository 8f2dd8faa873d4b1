//! `ablate`: from a model and the names of groups to the spec of every variant.

use super::feature_groups::{ALL, Group, Member, groups_named, in_few_words};
use super::resolve::ResolveRequest;
use super::{Features, FitRequest, Recorded, Workspace};
use crate::coref::Layer;
use crate::coref::features::FeatureSet;
use crate::error::{Error, Result};
use crate::experiment::Spec;
use crate::experiment::ablate::{Ablate, Mode, Modes, Variant};
use crate::experiment::bootstrap::{Resampling, USUAL_LEVEL, USUAL_REPS};
use crate::experiment::evidence::Unit;
use crate::experiment::fit::Fit;
use crate::experiment::resolve::{Resolve, ScoredUpTo};
use crate::experiment::select::On;
use crate::experiment::sweep::push_new;
use crate::experiment::training::{TrainingData, USUAL_FOLDS};
use crate::stats::Metric;
use crate::store::ContentKind;
use crate::table::{Dataset, Feature, Split};

pub enum FullModel {
    Resolve(ResolveRequest),
    Fit(FitRequest),
}

/// What is left empty has its default.
pub struct AblateRequest {
    pub full: FullModel,
    pub groups: Vec<String>,
    pub layers: Vec<Layer>,
    pub mode: Option<Modes>,
    pub metric: Option<String>,
    pub on: Option<On>,
    pub unit: Option<Unit>,
    pub reps: Option<usize>,
    pub level: Option<f64>,
}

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
        self.mode.unwrap_or(Modes::Both)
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
                let own = foldhash::HashSet::from_iter(features);
                let stays = |feature: &String| own.contains(feature) == (mode == Mode::Only);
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
            full: Box::new(full),
            groups: self.group_words(),
            layers: self.distinct_layers(),
            mode: self.modes(),
            variants,
            resampling: Resampling {
                metric: self.metric.as_deref().unwrap_or(metric).to_lowercase(),
                split: on.name().to_string(),
                unit: self.unit.unwrap_or(unit),
                reps: self.reps.unwrap_or(USUAL_REPS),
                level: self.level.unwrap_or(USUAL_LEVEL),
            },
        }
    }
}

fn the_only<T>(specs: Vec<T>) -> Result<T> {
    let [only] = specs.try_into().map_err(|_| {
        Error::usage("an ablation varies the features of one model; give one learner, and one value for each setting")
    })?;
    Ok(only)
}

impl Workspace {
    pub(crate) fn kind_of(&self, name: &str) -> Result<ContentKind> {
        Ok(self.store().find_either(name)?.kind)
    }

    pub(crate) fn ablate(&self, request: &AblateRequest) -> Result<Recorded> {
        self.launch_one(match &request.full {
            FullModel::Resolve(full) => self.ablation_of_resolver(request, full.clone())?,
            FullModel::Fit(full) => self.ablation_of_fit(request, full.clone())?,
        })
    }

    fn ablation_of_fit(&self, request: &AblateRequest, mut asked: FitRequest) -> Result<Ablate> {
        let name = asked.training.dataset.clone();
        if !request.layers.is_empty() {
            return Err(Error::usage(format!(
                "--layers is for a corpus, and '{name}' is a dataset; use --groups"
            )));
        }
        asked.training.metric = request.metric.as_deref().map(Metric::named).transpose()?;
        let mut full = the_only(self.fits(&asked)?.0)?;
        let (on, unit) = self.comparison_of_fits(request, &full)?;
        if on == On::Cv {
            full.training.outer.get_or_insert(USUAL_FOLDS);
        }
        let rows = TrainingData::new(&self.lab, &full.training.data, full.training.one_hot)?;
        let members = members_of_table(&rows.data, &full.features_in(&rows)?);
        if asked.training.chosen_by.is_none() {
            // A group may be a run's choice too. One feature alone would be some run's first in most ablations.
            let groups = groups_named(&request.group_words(), &members)?;
            let mut sets = Vec::from_iter(groups.iter().map(|group| group.features.as_slice()));
            sets.retain(|features| features.len() > 1);
            for chooser in self
                .choosers(None, &full.training.data, &sets)?
                .unwrap_or_default()
            {
                push_new(full.training.chosen_by.get_or_insert_default(), &[chooser]);
            }
        }
        let variants = request.group_variants(&members, |mode, kept, removed| {
            let mut fit = full.clone();
            // A run that chose the features stays in the spec, since what it has seen is inherited.
            match mode == Mode::Only && fit.features_from.is_none() {
                true => (fit.features, fit.without) = (kept, Vec::new()),
                false => fit.without.extend(removed),
            }
            Ok(fit.into())
        })?;
        let metric = full.metric.name();
        Ok(request.spec(full.into(), variants, metric, on, unit))
    }

    /// The split on which fits are compared, and its largest unit.
    fn comparison_of_fits(&self, request: &AblateRequest, full: &Fit) -> Result<(On, Unit)> {
        let training = &full.training;
        let data = self.lab.dataset(&training.data)?;
        let has = |split| !data.labelled_rows(split).is_empty();
        let has_test = has(Split::Test) || training.test_on.is_some();
        let on = request
            .on
            .unwrap_or(if has_test { On::Test } else { On::Cv });
        let scored = match (on, &training.test_on) {
            (On::Test, Some(other)) => self.lab.dataset(other)?,
            _ if on == On::Cv
                || has(if on == On::Dev {
                    Split::Dev
                } else {
                    Split::Test
                }) =>
            {
                data.clone()
            }
            _ => {
                let (name, split) = (&training.data.name, on.name());
                return Err(Error::failed(format!(
                    "'{name}' has no labelled {split} rows; use --on cv"
                )));
            }
        };
        let unit = Unit::largest_of(&scored);
        request
            .unit
            .map_or(Ok(()), |asked| asked.check_in(&scored))?;
        Ok((on, unit))
    }

    fn ablation_of_resolver(
        &self,
        request: &AblateRequest,
        mut asked: ResolveRequest,
    ) -> Result<Ablate> {
        if request.on == Some(On::Cv) || request.unit.is_some_and(|unit| unit != Unit::Document) {
            return Err(Error::usage(
                "resolvers are compared by whole documents, --on dev or --on test",
            ));
        }
        asked.on = (request.on == Some(On::Dev)).then_some(ScoredUpTo::Dev);
        let resolver = |asked: &ResolveRequest| {
            asked.check()?;
            the_only(self.resolvers(asked)?.0)
        };
        let full = resolver(&asked)?;
        let on = self.comparison_of_resolvers(request, &full)?;
        let members = match request.group_words().is_empty() {
            true => Vec::new(),
            false => self.members_of_resolver(&full)?,
        };
        let mut variants = request.group_variants(&members, |mode, kept, removed| {
            let mut variant = asked.clone();
            match mode == Mode::Only && !full.choice().is_given() {
                true => variant.used = Features::Named(in_few_words(&members, kept)),
                false => variant.without.extend(in_few_words(&members, removed)),
            }
            Ok(resolver(&variant)?.into())
        })?;
        for layer in request.distinct_layers() {
            let mut variant = asked.clone();
            variant.hide.push(layer);
            variants.push(Variant {
                mode: Mode::Hide,
                name: layer.name().to_string(),
                spec: resolver(&variant)?.into(),
            });
        }
        Ok(request.spec(full.into(), variants, "conll_f", on, Unit::Document))
    }

    fn comparison_of_resolvers(&self, request: &AblateRequest, full: &Resolve) -> Result<On> {
        for (on, split) in [(On::Test, Split::Test), (On::Dev, Split::Dev)] {
            if request.on.is_none_or(|asked| asked == on)
                && full.selection(&self.lab, split)?.has_links()
            {
                return Ok(on);
            }
        }
        let split = request.on.map_or("dev or test", On::name);
        Err(Error::failed(format!(
            "'{}' has no {split} documents with coreference to compare on; import it with --split 70,15,15",
            full.data.name
        )))
    }

    fn members_of_resolver(&self, full: &Resolve) -> Result<Vec<Member>> {
        if let Some(pairs) = &full.pairs {
            let data = self.lab.dataset(pairs)?;
            return Ok(members_of_table(&data, &full.choice().of_table(&data)?));
        }
        let set = full.feature_set().ok_or_else(|| {
            Error::usage("Yang's and Zhang's systems have no features to leave out; give --layers")
        })?;
        let usage = full.choice().of_set(set)?;
        let mut members = Vec::new();
        for (group, columns) in set.groups() {
            for column in columns {
                let is_of_it = |name: &&String| name.split('.').next() == Some(&column);
                members.extend(usage.names().iter().filter(is_of_it).map(|name| Member {
                    name: name.clone(),
                    column: column.clone(),
                    group: group.name().to_string(),
                }));
            }
        }
        Ok(members)
    }
}

/// The columns of extracted pairs have their set's groups.
fn members_of_table(data: &Dataset, features: &[Feature]) -> Vec<Member> {
    let declared = FeatureSet::of_table(data).map_or(Vec::new(), FeatureSet::entries);
    let member = |feature: &Feature| {
        let column = feature.source(data).name.as_str();
        let entry = declared.iter().find(|entry| entry.name == column);
        Member {
            name: feature.name(data),
            column: column.to_string(),
            group: entry.map_or(column, |entry| entry.group.name()).to_string(),
        }
    };
    features.iter().map(member).collect()
}
