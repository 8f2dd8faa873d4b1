//! Reads the documents or the plain text that `apply` is given, and writes them with their chains.

use std::path::Path;

use super::documents::{ApplyDocuments, VectorSource, learnt_vectors, training_of};
use super::model::Model;
use super::{Applied, ApplyRequest, mention_rows};
use crate::coref::format::plain::{self, Places};
use crate::coref::format::{self, ReadOptions, load};
use crate::coref::substitution::substitute;
use crate::coref::{Corpus, Surface};
use crate::engine::results::chains::Chains;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::ops::answers::{Recorded, Written};
use crate::ops::coref::resolve::mentions::SAVED_CONVENTIONS;
use crate::ops::coref::resolve::responses::write_chains;
use crate::ops::coref::text::html;
use crate::ops::coref::vectors::host::StoreHost;
use crate::ops::workspace::Workspace;
use crate::store::RunRecord;
use crate::table::Split;
use crate::text;
use crate::vectors::{self, Vectors};

/// How the chains of plain text are written.
enum TextFormat {
    Conllu,
    Csv,
    Jsonl,
    Html,
    /// The text itself, with names in place of pronouns.
    Named,
}

impl TextFormat {
    fn of(output: &Output) -> Result<Self> {
        match crate::files::ending(output.path()).as_str() {
            "conllu" => Ok(Self::Conllu),
            "csv" => Ok(Self::Csv),
            "jsonl" | "json" | "jsonlines" => Ok(Self::Jsonl),
            "html" | "htm" => Ok(Self::Html),
            "txt" => Ok(Self::Named),
            _ => Err(Error::usage(
                "for plain text, the name of --out ends in .conllu, .csv, .html, .jsonl or .txt",
            )),
        }
    }
}

impl ApplyRequest {
    pub(crate) fn apply_to_documents(
        &self,
        workspace: &Workspace,
        model: &Model,
        output: Option<Output>,
    ) -> Result<Applied> {
        let reading = ReadOptions {
            encoding: self.reading.encoding.clone(),
            clusters_key: None,
        };
        let mut warnings = Vec::new();
        let texts = format::read_texts(&self.input, &reading, &mut warnings)?;
        if texts.is_empty() {
            let read = load::new_documents(&self.input, &reading)?;
            let run = self.resolve_corpus(workspace, model, read.corpus, reading)?;
            let written = output.map(|output| match TextFormat::of(&output) {
                Ok(TextFormat::Csv) => {
                    mention_rows::write(&chains_of(workspace, &run.run)?, &[], &output)
                }
                Ok(TextFormat::Html) => {
                    write_viewer(&chains_of(workspace, &run.run)?, &[], &output)
                }
                _ => write_chains(workspace, &run.run, Split::Test, &output),
            });
            let (written, run) = (written.transpose()?, run.with_notes(read.warnings));
            return Ok(Applied {
                run,
                written,
                is_plain_text: false,
            });
        }

        let conventions = model.saved(&workspace.lab, SAVED_CONVENTIONS)?.ok_or_else(|| {
            Error::failed(format!(
                "this is plain text, and {model} needs marked mentions or trees. For plain text, use `apply english FILE`, \
                 or `embed` a corpus and train with\n  \
                 resolve CORPUS --vectors NAME --mentions spans --hide lemmas,pos,feats,syntax,speakers"
            ))
        })?;
        let format = output.as_ref().map(TextFormat::of).transpose()?;
        if matches!(format, Some(TextFormat::Named)) && texts.len() > 1 {
            return Err(Error::usage(format!(
                "--out F.txt writes one text, and {} holds {}; apply the model to each file",
                self.input.display(),
                texts.len()
            )));
        }
        let first = texts[0].path.clone();
        let (corpus, places) = plain::corpus(texts, &conventions)?;
        let run = self.resolve_corpus(workspace, model, corpus, reading)?;
        let write = |(output, format): (Output, TextFormat)| match format {
            TextFormat::Conllu => write_chains(workspace, &run.run, Split::Test, &output),
            TextFormat::Csv => {
                mention_rows::write(&chains_of(workspace, &run.run)?, &places, &output)
            }
            TextFormat::Jsonl => write_places(&chains_of(workspace, &run.run)?, &places, &output),
            TextFormat::Html => write_viewer(&chains_of(workspace, &run.run)?, &places, &output),
            TextFormat::Named => {
                let chains = chains_of(workspace, &run.run)?;
                write_named(
                    &chains,
                    &places[0],
                    &first,
                    self.reading.encoding.as_deref(),
                    &output,
                )
            }
        };
        let written = output.zip(format).map(write).transpose()?;
        Ok(Applied {
            run: run.with_notes(warnings),
            written,
            is_plain_text: true,
        })
    }

    fn resolve_corpus(
        &self,
        workspace: &Workspace,
        model: &Model,
        corpus: Corpus,
        reading: ReadOptions,
    ) -> Result<Recorded> {
        let rules = self
            .rules
            .or(ApplyDocuments::rules_for(&workspace.lab, model, &corpus)?);
        rules.check(corpus.format())?;
        let (training, source) = (training_of(&workspace.lab, model)?, self.vector_source());
        let vectors = match learnt_vectors(&workspace.lab, model, &training)? {
            Some(learnt) => Some(vectors_like(workspace, &learnt, &corpus, &source)?),
            None => source.check_is_unused(model).map(|()| None)?,
        };
        let input = &self.input;
        workspace.launch_one(ApplyDocuments {
            model: model.reference(),
            data: workspace.lab.offer(input, corpus)?,
            rules,
            reading,
            vectors: vectors
                .map(|content| workspace.lab.offer(input, content))
                .transpose()?,
            vector_source: source,
        })
    }
}

fn chains_of(workspace: &Workspace, run: &RunRecord) -> Result<Chains> {
    let none = || Error::failed(format!("run {} has no documents to write", run.id));
    Chains::load(&workspace.lab, run, Split::Test)?.ok_or_else(none)
}

/// Writes each text with its chains, as places in it.
fn write_places(chains: &Chains, places: &[Places], output: &Output) -> Result<Written> {
    let documents = chains.documents().into_iter().zip(places);
    let lines = documents.map(|((document, mentions), places)| {
        places.json_line(document, &chains.entities(document, mentions))
    });
    output.write(String::from_iter(lines))?;
    Ok(Written::texts(places.len(), output))
}

fn write_viewer(chains: &Chains, places: &[Places], output: &Output) -> Result<Written> {
    output.write(html::page(chains, places)?)?;
    Ok(Written::texts(chains.keys().len(), output))
}

/// Writes the one text with names in place of its pronouns, encoded as its `source` is.
fn write_named(
    chains: &Chains,
    places: &Places,
    source: &Path,
    encoding: Option<&str>,
    output: &Output,
) -> Result<Written> {
    let (document, mentions) = chains.documents()[0];
    let surface = Surface::of_plain(places, &document.text);
    let named = substitute(document, &surface, mentions, chains.link_scores(0));
    output.write(text::encode_like(source, &named.text, encoding)?)?;
    Ok(Written::names(named.replaced, named.pronouns, output))
}

/// Vectors for `corpus` in the space of those that a model learnt from: from a file, from those, or from their encoder.
fn vectors_like(
    workspace: &Workspace,
    earlier: &Vectors,
    corpus: &Corpus,
    VectorSource { file, encoder }: &VectorSource,
) -> Result<Vectors> {
    let passages = Vec::from_iter(corpus.documents().map(|(_, document)| document.passage()));
    match (&earlier.encoding, file, earlier.only(&passages)) {
        (None, Some(file), _) => vectors::import(file, &passages, Some(&earlier.projection)),
        (Some(_), Some(_), _) => Err(Error::usage(
            "--vectors is for a run on imported vectors; this one embeds new text itself",
        )),
        (_, None, Some(known)) => Ok(known),
        (None, None, None) => Err(Error::failed(
            "the model learnt from imported vectors; make those of the new documents in the same way, \
             and give them with --vectors FILE",
        )),
        (Some(encoding), None, None) => {
            let (host, model) = (
                StoreHost::new(&workspace.lab),
                encoder.as_ref().unwrap_or(&encoding.options.model),
            );
            let made = vectors::embed_like(encoding, &earlier.projection, model, &passages, &host);
            let made = made.map_err(|fault| host.explain(fault))?;
            workspace.store().drop_encoder_parts(host.job())?;
            Ok(made)
        }
    }
}
