//! `demo`: a first tour, on data that are built in.

use std::path::Path;

use super::{DEFAULT_SEED, Recorded, Workspace};
use crate::error::{Error, Result};
use crate::experiment::dusek::Dusek;
use crate::experiment::resolve::{Resolve, System};
use crate::experiment::select::On;
use crate::experiment::steps::Step;
use crate::store::{Blob, Content, DataRef};
use crate::table::import::{ImportOptions, import_bytes};
use crate::table::read::Roles;

const PAIRS: &[u8] = include_bytes!("../../data/synthetic-pairs.csv");

pub struct DemoData {
    pub pairs: DataRef,
    pub rows: usize,
    pub features: usize,
    pub corpus: DataRef,
}

pub struct Tour {
    /// It has been reproduced.
    pub study: Recorded,
    pub study_runs: usize,
    pub resolver: Recorded,
    pub conll: f64,
}

impl Workspace {
    pub(crate) fn store_demo_data(&self) -> Result<DemoData> {
        self.seed()?;
        let group = Some("anaph_id".to_string());
        let options = ImportOptions {
            split: Some([60.0, 20.0, 20.0]),
            roles: Roles {
                group,
                ..Roles::default()
            },
            ..ImportOptions::default()
        };
        let data = import_bytes(
            Path::new("synthetic-pairs.csv"),
            PAIRS,
            &options,
            DEFAULT_SEED,
        )?
        .data;
        Ok(DemoData {
            pairs: self.put_demo("demo_pairs", &data)?,
            rows: data.len(),
            features: data.features().len(),
            corpus: self.put_demo("demo", &crate::coref::corpus::demo::corpus()?)?,
        })
    }

    /// A user's own data of the same name are never replaced.
    fn put_demo<T: Content>(&self, name: &str, content: &T) -> Result<DataRef> {
        if let Ok(taken) = self.store().find::<T>(name)
            && taken.hash != Blob::of(content).hash
            && self
                .lab
                .lineage(&taken)?
                .last()
                .is_some_and(|made| !matches!(made.step, Step::Demo))
        {
            return Err(Error::failed(format!(
                "this store has its own {} '{name}'; take the tour in another, with --db demo.db",
                T::TAG
            )));
        }
        self.lab.put(name, content, &Step::Demo, None)
    }

    pub(crate) fn take_tour(&self, data: &DemoData) -> Result<Tour> {
        let study = self.launch_one(Dusek::as_in_paper(
            data.pairs.clone(),
            vec![On::Test, On::Dev],
        ))?;
        self.lab.fresh().reproduce(&study.run)?.or_fail()?;
        let resolver = self.launch_one(Resolve::preset(data.corpus.clone(), System::Soon)?)?;
        Ok(Tour {
            study_runs: self.store().children(study.id)?.len(),
            conll: self
                .store()
                .metric(resolver.id, "test", "conll_f")?
                .unwrap_or_default(),
            study,
            resolver,
        })
    }
}
