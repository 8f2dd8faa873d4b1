//! A trained system, from a text to its entities.

use super::analysis::{Syntax, voices};
use super::detect::Detector;
use super::example::Example;
use super::features::{
    Extractor, FeatureSet, Pairs, constant_features, is_sampled, named, training_table,
};
use super::link::{Link, ScoredPair, link};
use super::logic::{EntityMention, MarkovLogic};
use super::pair_classifier::PairClassifier;
use super::{Document, Format, Mention, Span, Text, format, score};
use crate::error::{Error, Result};
use crate::learn::{Description, LearnerSpec};
use crate::table::Dataset;

/// How to choose among the candidates that a learner has scored.
#[derive(Debug, Clone, Copy)]
pub struct Linking {
    pub link: Link,
    pub above: Option<f64>,
}

impl Linking {
    /// Whether a learner should rank each anaphor's candidates against "none", and not judge each pair alone.
    pub fn ranks(self, training: &Dataset) -> bool {
        self.link != Link::Closest && !is_sampled(training)
    }
}

/// What to train.
pub enum Method<'a> {
    Pairs {
        set: FeatureSet,
        window: usize,
        learner: &'a LearnerSpec,
        /// The names of the features to use, or none for all.
        used: &'a [String],
        linking: Linking,
    },
    Yang {
        window: usize,
        min_accuracy: f64,
    },
    Zhang {
        min_accuracy: f64,
    },
}

pub(super) enum Linker {
    Pairs(Box<Extractor>, PairClassifier, Linking),
    Yang(EntityMention),
    Zhang(MarkovLogic),
}

pub struct Resolver {
    /// Without one, the mentions are the spans that a document marks.
    pub(super) detector: Option<Detector>,
    pub(super) linker: Linker,
    pub(super) trained_on_trees: bool,
}

impl Resolver {
    /// `detect_above` is the least score of a mention, if mentions are to be detected.
    pub fn train(
        documents: &[&Document],
        method: &Method,
        detect_above: Option<f64>,
        seed: u64,
        remarks: &mut Vec<String>,
    ) -> Result<Self> {
        let mut examples: Vec<Example> = documents
            .iter()
            .map(|document| Example::new(document))
            .collect();
        let detector = detect_above
            .map(|threshold| Detector::learn(&examples, threshold, seed))
            .transpose()?;
        if let Some(detector) = &detector {
            examples = detector.with_detected_mentions(&examples)?;
        }
        let linker = match *method {
            Method::Pairs {
                set,
                window,
                learner,
                used,
                linking,
            } => {
                let (extractor, pairs) = Extractor::learn(set, window, &examples, seed)?;
                let data = training_table(&examples, pairs)?;
                let features = named(&data, used)?;
                remarks.extend(constant_features(&data, &features));
                let classifier =
                    PairClassifier::fit(learner, &data, &features, linking.ranks(&data), seed)?;
                Linker::Pairs(Box::new(extractor), classifier, linking)
            }
            Method::Yang {
                window,
                min_accuracy,
            } => Linker::Yang(EntityMention::learn(&examples, window, min_accuracy)?),
            Method::Zhang { min_accuracy } => {
                Linker::Zhang(MarkovLogic::learn(&examples, min_accuracy)?)
            }
        };
        Ok(Self {
            detector,
            linker,
            trained_on_trees: documents.iter().any(|document| document.text.has_trees()),
        })
    }

    /// Refuses a document in which no mention could be detected.
    pub fn check_trees(document: &Document) -> Result<()> {
        let text = &document.text;
        if text.has_trees()
            || document.format == Format::Conllu
                && text.sentences().iter().all(|own| own.nodes.len() < 2)
        {
            return Ok(());
        }
        Err(Error::failed(format!(
            "mentions are detected in dependency trees, and '{}' has none; parse it into CoNLL-U with UDPipe or Stanza",
            document.id
        )))
    }

    /// Why the scores on these documents may be poor.
    pub fn doubt(&self, documents: &[&Document]) -> Option<String> {
        let has_trees = documents.iter().any(|document| document.text.has_trees());
        let (trained, these) = if has_trees {
            ("without", "have them")
        } else {
            ("with", "have none")
        };
        (has_trees != self.trained_on_trees && !documents.is_empty())
            .then(|| format!("the model was trained on text {trained} dependency trees, and these documents {these}"))
    }

    /// The response to a document, ready to be scored or written.
    pub fn resolve(&self, document: &Document) -> Result<Vec<Mention>> {
        let Some(detector) = &self.detector else {
            return Ok(with_own_spans(
                document,
                &self.entities(&document.text, &document.spans())?,
            ));
        };
        let spans = detector.detect(&document.text)?;
        let entities = self.entities(&document.text, &spans)?;
        let mut mentions: Vec<Mention> = spans
            .into_iter()
            .zip(entities)
            .map(|(span, entity)| Mention::new(span, entity))
            .collect();
        format::make_writable(&mut mentions);
        // The reference scorer takes the first word for the head where a key states none, so the response must too.
        let key_lacks_heads =
            !document.mentions.is_empty() && document.mentions.iter().all(|own| own.head.is_none());
        Ok(if document.format == Format::Conllu && !key_lacks_heads {
            score::with_tree_heads(&document.text, &mentions)
        } else {
            mentions
        })
    }

    /// The entity of each span. Nothing but the text and the spans reaches a model.
    fn entities(&self, text: &Text, spans: &[Span]) -> Result<Vec<u32>> {
        match &self.linker {
            Linker::Pairs(extractor, classifier, linking) => {
                let Pairs { pairs, columns } = extractor.pairs(text, spans)?;
                let answers = classifier.classify(&columns, pairs.len())?;
                let scored_pairs = pairs
                    .into_iter()
                    .zip(answers)
                    .map(|(pair, answer)| ScoredPair::new(pair, answer));
                Ok(link(
                    &voices(&Syntax::new(text), spans),
                    &scored_pairs.collect::<Vec<_>>(),
                    linking.link,
                    linking.above,
                ))
            }
            Linker::Yang(model) => model.resolve(text, spans),
            Linker::Zhang(model) => model.resolve(text, spans),
        }
    }

    /// The learner's name, how many features it reads, and the model.
    pub fn describe(&self) -> (&str, usize, Description) {
        match &self.linker {
            Linker::Pairs(_, classifier, _) => classifier.describe(),
            Linker::Yang(model) => ("ilp", super::logic::PREDICATES, model.describe()),
            Linker::Zhang(model) => ("mln", super::logic::PREDICATES, model.describe()),
        }
    }
}

/// The document's distinct mentions in the given entities. Each keeps its head, which is part of what names it.
pub fn with_own_spans(document: &Document, entities: &[u32]) -> Vec<Mention> {
    let placed = document.distinct_mentions().zip(entities);
    let mut mentions: Vec<Mention> = placed
        .map(|(own, &entity)| Mention {
            head: own.head,
            ..Mention::new(own.span.clone(), entity)
        })
        .collect();
    format::make_writable(&mut mentions);
    mentions
}
