//! `apply` with a resolver: on the files of a corpus, or on plain text.

use super::apply::{Applied, ApplyRequest, Written};
use super::{Recorded, Workspace};
use crate::coref::Corpus;
use crate::coref::format::plain::{self, Places};
use crate::coref::format::{self, ReadOptions, load};
use crate::coref::score::Singletons;
use crate::error::{Error, Result};
use crate::experiment::apply_documents::{ApplyDocuments, VectorSource, training_of};
use crate::experiment::chains::Chains;
use crate::experiment::resolve_vectors::saved_conventions;
use crate::files::Output;
use crate::store::RunRecord;
use crate::table::Split;

/// How the chains of plain text are written.
enum TextFormat {
    Conllu,
    Jsonl,
    Html,
}

impl TextFormat {
    fn of(output: &Output) -> Result<Self> {
        match crate::files::ending(output.path()).as_str() {
            "conllu" => Ok(Self::Conllu),
            "jsonl" | "json" | "jsonlines" => Ok(Self::Jsonl),
            "html" | "htm" => Ok(Self::Html),
            _ => Err(Error::usage(
                "for plain text, the name of --out ends in .conllu, .jsonl or .html",
            )),
        }
    }
}

impl VectorSource {
    pub(super) fn check_is_unused(&self, model: &RunRecord) -> Result<()> {
        match *self == Self::default() {
            true => Ok(()),
            false => Err(Error::usage(format!(
                "run {} reads no vectors, so leave out --vectors and --encoder",
                model.id
            ))),
        }
    }
}

impl Workspace {
    pub(super) fn apply_to_documents(
        &self,
        request: &ApplyRequest,
        model: &RunRecord,
        output: Option<Output>,
    ) -> Result<(Recorded, Applied)> {
        let reading = ReadOptions {
            encoding: request.reading.encoding.clone(),
            clusters_key: None,
        };
        let mut warnings = Vec::new();
        let texts = format::read_texts(&request.input, &reading, &mut warnings)?;
        if texts.is_empty() {
            let read = load::new_documents(&request.input, &reading)?;
            let run = self.resolve_corpus(request, model, read.corpus, reading)?;
            let applied = match output {
                Some(output) => {
                    Applied::Written(self.write_chains(&run.run, Split::Test, &output)?)
                }
                None => Applied::Stored,
            };
            return Ok((run.with_notes(read.warnings), applied));
        }

        let conventions = saved_conventions(&self.lab, model)?;
        let format = output.as_ref().map(TextFormat::of).transpose()?;
        let (corpus, places) = plain::corpus(texts, &conventions)?;
        let run = self.resolve_corpus(request, model, corpus, reading)?;
        let applied = match output.zip(format) {
            None => Applied::PlainText,
            Some((output, TextFormat::Html)) => Applied::WebPage(output),
            Some((output, TextFormat::Jsonl)) => {
                Applied::Written(self.write_places(&run.run, &places, &output)?)
            }
            Some((output, TextFormat::Conllu)) => {
                Applied::Written(self.write_chains(&run.run, Split::Test, &output)?)
            }
        };
        Ok((run.with_notes(warnings), applied))
    }

    fn resolve_corpus(
        &self,
        request: &ApplyRequest,
        model: &RunRecord,
        corpus: Corpus,
        reading: ReadOptions,
    ) -> Result<Recorded> {
        let rules = request
            .rules
            .or(ApplyDocuments::rules_for(&self.lab, model, &corpus)?);
        rules.check(corpus.format())?;
        let vectors = match training_of(&self.lab, model)?.learnt_vectors(&self.lab)? {
            Some(learnt) => Some(self.vectors_like(&learnt, &corpus, &request.vectors)?),
            None => request.vectors.check_is_unused(model).map(|()| None)?,
        };
        let input = &request.input;
        self.launch_one(ApplyDocuments {
            model: model.into(),
            data: self.lab.offer(input, corpus)?,
            rules,
            reading,
            vectors: vectors
                .map(|content| self.lab.offer(input, content))
                .transpose()?,
            vector_source: request.vectors.clone(),
        })
    }

    /// Writes each text with its chains, as places in it.
    fn write_places(&self, run: &RunRecord, places: &[Places], output: &Output) -> Result<Written> {
        let none = || Error::failed(format!("run {} has no documents to write", run.id));
        let chains = Chains::load(&self.lab, run, Split::Test)?.ok_or_else(none)?;
        let least = if chains.rules.singletons == Singletons::Keep {
            1
        } else {
            2
        };
        let documents = chains.documents().into_iter().zip(places);
        let lines = documents
            .map(|((document, mentions), places)| places.json_line(document, mentions, least));
        output.write(String::from_iter(lines))?;
        Ok(Written::Documents {
            count: places.len(),
            split: Split::Test,
            path: output.path().into(),
        })
    }
}
