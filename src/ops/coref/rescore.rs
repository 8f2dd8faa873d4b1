//! `score RUN`: a run's stored chains, scored by other rules.

use serde::{Deserialize, Serialize};

use super::page::{add_chain_scores, add_rules};
use crate::coref::score::{Heads, Rules};
use crate::engine::exposure::Caveat;
use crate::engine::results::chains::Chains;
use crate::engine::results::held_out::{HeldOut, NO_KEY};
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, Spec};
use crate::error::{Error, Result};
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::Split;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Rescore {
    pub of: RunRef,
    /// What that run read.
    pub data: Vec<DataRef>,
    #[serde(flatten)]
    pub rules: Rules,
    /// A test split that the run left unscored stays so.
    pub on_test: bool,
}

impl Rescore {
    /// The chains of each split that has a key to be scored by.
    fn scorable(&self, lab: &Lab) -> Result<Vec<Chains>> {
        let (source, mut all) = (lab.record(&self.of)?, Vec::new());
        for split in ScoredSplit::ALL {
            if split != ScoredSplit::Test || self.on_test {
                all.extend(self.chains(lab, &source, split)?);
            }
        }
        all.retain(|chains| chains.keys().iter().any(|key| key.has_links()));
        match all.is_empty() {
            true => Err(Error::failed(format!(
                "the documents of run {} {NO_KEY}",
                source.id
            ))),
            false => Ok(all),
        }
    }
}

impl Experiment for Rescore {
    fn describe(&self, line: &mut CommandLine) {
        line.run_operands("of", std::slice::from_ref(&self.of));
        line.data.clone_from(&self.data);
        line.scoring(self.rules);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        let source = lab.record(&self.of)?;
        let stored = Spec::of(&source)?.scores().rules();
        let reads_file = self.rules.heads_read() == Some(Heads::File);
        if reads_file && stored.is_some_and(|rules| rules.heads == Heads::Tree) {
            return Err(Error::failed(format!(
                "run {} stored the heads of the tree, and not those of the file; keep --heads tree, or train again",
                source.id
            )));
        }
        for chains in self.scorable(lab)? {
            chains
                .keys()
                .iter()
                .try_for_each(|key| self.rules.check(key.format))?;
        }
        Ok(())
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::Chains {
            rules: self.rules,
            on_test: self.on_test,
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        let source = run.lab.record(&self.of)?;
        run.repeat_remarks(&source)?;
        for (split, caveat) in Caveat::all_of(run.lab, &source)? {
            caveat.emit(run, split);
        }
        for chains in self.scorable(run.lab)? {
            let (answers, mut warnings) = (chains.answers()?, Vec::new());
            let counts = answers
                .iter()
                .map(|answer| answer.counts(self.rules, &mut warnings));
            let counts = Vec::from_iter(counts);
            HeldOut::new(chains.split, chains.selection())
                .emit_scores(run, &counts, self.rules, warnings);
        }
        Ok(())
    }

    fn chains(&self, lab: &Lab, _: &RunRecord, split: ScoredSplit) -> Result<Option<Chains>> {
        let chains = Chains::load(lab, &lab.record(&self.of)?, split)?;
        Ok(chains.map(|chains| chains.under(self.rules)))
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_chain_scores(page, lab, run)?;
        add_rules(page, lab, run, self.rules)
    }

    fn figures(&self, _: &Lab, _: &RunRecord, _: &str) -> Result<Vec<Figure>> {
        Ok(Vec::new())
    }
}
