//! The mentions that some of the compared systems get right, and others wrong.

use foldhash::HashMap;

use super::Compare;
use crate::coref::score::decisions::Outcome;
use crate::engine::results::chains::Chains;
use crate::engine::steps::expressions::column_of;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::coref::links::{Link, Links, Listing};
use crate::store::{RunRecord, Value};
use crate::table::Column;

/// A listing starts with so many columns that say only where a mention is.
pub const PLACE_COLUMNS: usize = 2;

/// The chains of the runs that a `compare` run has compared.
pub struct Rivals {
    pub runs: Vec<i64>,
    chains: Vec<Chains>,
}

/// A mention, and what each system did with it.
pub struct Disagreement<'a> {
    /// The link of a system that gets it wrong.
    mention: &'a Link<'a>,
    /// A system has none if it rightly leaves out a mention that is no anaphor.
    links: Vec<Option<&'a Link<'a>>>,
}

impl Disagreement<'_> {
    pub fn is_right(&self, system: usize) -> bool {
        self.links[system].is_none_or(|link| !link.outcome.is_mistake())
    }

    fn verdict(&self, system: usize) -> String {
        let Some(link) = self.links[system] else {
            return "correct: no mention".to_string();
        };
        let outcome = link.outcome.name().unwrap_or_default();
        match link.outcome {
            Outcome::MissedLink | Outcome::MissedMention => outcome.to_string(),
            _ => format!("{outcome}: {}", link.predicted),
        }
    }
}

impl Rivals {
    /// `None` unless the run has compared chains.
    pub fn of(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        let spec = Spec::of(run)?;
        let Some(split) = spec
            .get::<Compare>()
            .map(|compare| compare.resampling.split)
        else {
            return Ok(None);
        };
        let runs = lab.store.inputs(run.id)?;
        let chains = runs.iter().map(|run| Chains::load(lab, run, split));
        let chains: Option<Vec<Chains>> = chains.collect::<Result<_>>()?;
        let runs = runs.iter().map(|run| run.id).collect();
        Ok(chains.map(|chains| Self { runs, chains }))
    }

    pub fn links(&self) -> Result<Vec<Links<'_>>> {
        self.chains.iter().map(Links::of).collect()
    }

    pub fn listing(&self, disagreements: &[Disagreement]) -> Listing {
        let of_each =
            |value: &dyn Fn(&Disagreement) -> Value| disagreements.iter().map(value).collect();
        let column = |name: &str, value: fn(&Link) -> Value| {
            column_of(name, of_each(&|disagreement| value(disagreement.mention)))
        };
        let mut columns = vec![
            Column::from_numbers("row", (1..=disagreements.len()).map(|row| row as f64)),
            column("document", |link| (&link.document.id).into()),
            column("anaph_context", |link| (&link.context).into()),
            column("gold", |link| link.gold.as_ref().into()),
        ];
        for (system, run) in self.runs.iter().enumerate() {
            let verdicts = of_each(&|disagreement| disagreement.verdict(system).into());
            // A run may be given twice, and two columns cannot share a name.
            if !self.runs[..system].contains(run) {
                columns.push(column_of(&format!("run_{run}"), verdicts));
            }
        }
        let shown = columns.len();
        columns.extend([
            column("head", |link| (&link.head).into()),
            column("kind", |link| link.traits.kind.into()),
            column("distance", |link| link.traits.distance.into()),
            column("size", |link| link.traits.size.into()),
            column("genre", |link| link.document.genre_name().into()),
            column("corpus", |link| link.corpus.into()),
            column("anaph_mention", |link| identity(link).into()),
            column("anaph_words", |link| (&link.words).into()),
        ]);
        Listing {
            columns,
            shown,
            essential: shown,
            is_mistake: vec![true; disagreements.len()],
            note: None,
        }
    }
}

/// Two systems' mentions are the same one if they stand for the same mention of the key.
fn identity<'a>(link: &'a Link) -> &'a str {
    link.id_in_key.as_ref().unwrap_or(&link.id)
}

/// In the order of the documents' ids, and then of the text.
pub fn disagreements<'a>(systems: &'a [Links]) -> Vec<Disagreement<'a>> {
    let mut by_mention: HashMap<&str, Vec<Option<&Link>>> = HashMap::default();
    for (system, of_system) in systems.iter().enumerate() {
        for link in &of_system.links {
            let links = by_mention
                .entry(identity(link))
                .or_insert_with(|| vec![None; systems.len()]);
            // Of several mentions that stand for one, the first mistake decides.
            if links[system].is_none_or(|known| !known.outcome.is_mistake()) {
                links[system] = Some(link);
            }
        }
    }
    let disagreement = |links: Vec<Option<&'a Link>>| {
        let mention = links
            .iter()
            .flatten()
            .copied()
            .find(|link| link.outcome.is_mistake())?;
        let found = Disagreement { mention, links };
        (0..systems.len())
            .any(|system| found.is_right(system))
            .then_some(found)
    };
    let mut found: Vec<Disagreement> = by_mention.into_values().filter_map(disagreement).collect();
    found.sort_by_key(|Disagreement { mention, .. }| {
        (&mention.document.id, mention.start, identity(mention))
    });
    found
}
