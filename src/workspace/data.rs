//! Making data from data, and telling what is stored: `derive`, `subset`, `extract`, `describe` and `datasets`.

use super::{Imported, Recorded, Workspace};
use crate::coref::Corpus;
use crate::coref::features::{FeatureSet, Revision};
use crate::error::{Error, Result};
use crate::experiment::extract::{Extract, Extraction};
use crate::experiment::resolve::WINDOW;
use crate::experiment::steps::{Derive, Expressions, Step, Subset};
use crate::store::tables::{ColumnFactsRow, DatasetFactsRow};
use crate::store::{ContentKind, DataRef, Division, Rows};
use crate::table::join::JoinOptions;
use crate::table::{Dataset, LabelType, ValueType};

pub struct DeriveRequest {
    pub source: String,
    pub name: String,
    pub join: Option<JoinOptions>,
    /// Each is `name=expression`.
    pub add: Vec<String>,
    pub integer_division: bool,
}

pub struct Derived {
    pub dataset: Imported,
    /// How many of its columns the source had.
    pub old_columns: usize,
}

pub struct SubsetRequest {
    /// A dataset, or else a corpus.
    pub source: String,
    pub name: String,
    pub condition: String,
    pub integer_division: bool,
}

pub struct ExtractRequest {
    pub corpus: String,
    pub name: String,
    pub features: FeatureSet,
    pub window: Option<usize>,
    pub vectors: Option<String>,
}

pub struct Extracted {
    pub run: Recorded,
    pub dataset: Imported,
    pub window: Option<usize>,
}

pub enum Stored {
    /// With the type of its label.
    Dataset(Imported, LabelType),
    Corpus(DataRef),
}

impl Stored {
    /// Without a `label`, its type is the one that its values spell.
    fn table(dataset: Imported, label: Option<LabelType>) -> Self {
        let label = label.unwrap_or_else(|| ValueType::of(dataset.data.label()).into());
        Self::Dataset(dataset, label)
    }
}

impl Workspace {
    fn expressions(&self, texts: &[String], integer_division: bool) -> Result<Expressions> {
        let division = if integer_division {
            Division::Integer
        } else {
            Division::Real
        };
        Ok(Expressions::new(
            division,
            self.seed_if(Expressions::may_draw(texts))?,
        ))
    }

    pub(crate) fn derive(&self, request: DeriveRequest) -> Result<Derived> {
        let source = self.store().find::<Dataset>(&request.source)?;
        let derive = Derive {
            source: request.source,
            join: request.join.map(Box::new),
            expressions: self.expressions(&request.add, request.integer_division)?,
            add: request.add,
        };
        let old = self.lab.dataset(&source)?;
        let (data, mut notes) = derive.apply(&old, false)?;
        let old_columns = old.columns.len();
        for column in data.columns[old_columns..]
            .iter()
            .filter(|column| column.distinct() < 2)
        {
            notes.push(format!(
                "'{}' has the same value in every row that has one",
                column.name
            ));
        }
        let made = self
            .lab
            .put(&request.name, &data, &Step::Derive(derive), Some(&source))?;
        let dataset = Imported::new(made, data, notes);
        Ok(Derived {
            dataset,
            old_columns,
        })
    }

    pub(crate) fn subset(&self, request: SubsetRequest) -> Result<Stored> {
        let found = self.store().find_either(&request.source)?;
        let subset = Subset {
            source: request.source,
            expressions: self.expressions(
                std::slice::from_ref(&request.condition),
                request.integer_division,
            )?,
            condition: request.condition,
        };
        let (step, source) = (Step::Subset(subset.clone()), &found.data);
        Ok(match found.kind {
            ContentKind::Dataset => {
                let data = subset.of_dataset(&*self.lab.dataset(source)?, false)?;
                let made = self.lab.put(&request.name, &data, &step, Some(source))?;
                let label = self.lab.imported_label_type(&made);
                Stored::table(Imported::new(made, data, Vec::new()), label)
            }
            _ => {
                let corpus = subset.of_corpus(&*self.lab.corpus(source)?, false)?;
                Stored::Corpus(self.lab.put(&request.name, &corpus, &step, Some(source))?)
            }
        })
    }

    pub(crate) fn extract(&self, request: ExtractRequest) -> Result<Extracted> {
        let data = self.store().find::<Corpus>(&request.corpus)?;
        if request.window.is_some() && request.features != FeatureSet::Soon {
            let fault =
                "--window is for --features soon; the other sets choose their own candidates";
            return Err(Error::usage(fault));
        }
        self.seed()?;
        if request.vectors.is_some() && request.features == FeatureSet::Soon {
            return Err(Error::usage("--vectors is for --features pronoun or rich"));
        }
        let extraction = Extraction {
            vectors: self.find_vectors(&request.vectors)?,
            ..Extraction::new(
                request.features,
                Revision::LATEST,
                request.window.unwrap_or(WINDOW),
            )
        };
        let spec = Extract {
            data,
            extraction,
            name: request.name,
        };
        let run = self.launch_one(spec.clone())?;
        let made = spec.made(&self.lab, &run.run)?;
        let made =
            made.ok_or_else(|| Error::damaged(format!("run {} has lost its dataset", run.id)))?;
        let dataset = self.loaded(made)?;
        Ok(Extracted {
            run,
            dataset,
            window: spec.extraction.window,
        })
    }

    fn loaded(&self, source: DataRef) -> Result<Imported> {
        let data = self.lab.dataset(&source)?;
        Ok(Imported::new(source, data, Vec::new()))
    }

    /// A dataset wins where a corpus has the same name.
    /// The dataset or corpus of this name, or else the table of the run that it refers to, as that run had it.
    pub(crate) fn stored(&self, name: &str) -> Result<Stored> {
        let (data, label) = match self.store().find_either(name) {
            Ok(found) if found.kind != ContentKind::Dataset => {
                return Ok(Stored::Corpus(found.data));
            }
            Ok(found) => (
                found.data.clone(),
                self.lab.imported_label_type(&found.data),
            ),
            Err(unknown) => {
                let run = self.run(name).map_err(|_| unknown.clone())?;
                let data = run.data.clone().ok_or(unknown.clone())?;
                if self
                    .store()
                    .facts::<DatasetFactsRow>(&data.hash)?
                    .is_empty()
                {
                    return Err(Error::failed(format!(
                        "run {} ({}) is not on a stored table; give a name",
                        run.id, run.kind
                    )));
                }
                (data, self.lab.label_type_of(&run))
            }
        };
        Ok(Stored::table(self.loaded(data)?, label))
    }

    pub(crate) fn datasets(&self) -> Result<Rows> {
        self.store().list_datasets()
    }

    pub(crate) fn corpora(&self) -> Result<Rows> {
        self.store().list_corpora()
    }

    pub(crate) fn vectors(&self) -> Result<Rows> {
        self.store().list_vectors()
    }

    pub(crate) fn names(&self, kind: ContentKind) -> Result<Vec<String>> {
        self.store().names(kind)
    }

    /// The names of a dataset's features, found without loading it.
    pub(crate) fn feature_names(&self, dataset: &str) -> Result<Vec<String>> {
        let data = self.store().find::<Dataset>(dataset)?;
        let columns = self.store().facts::<ColumnFactsRow>(&data.hash)?;
        Ok(columns.into_iter().map(|column| column.name).collect())
    }
}
