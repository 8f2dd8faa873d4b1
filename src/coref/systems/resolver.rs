//! A trained system, from a text to its entities.

use super::entity_linking::Constraints;
use super::link::{Link, Links, ScoredPair, link};
use super::logic::{EntityMention, MarkovLogic};
use super::pair_classifier::PairClassifier;
use crate::coref::corpus::example::Example;
use crate::coref::dialogue::Attributor;
use crate::coref::features::analysis::{Syntax, voices};
use crate::coref::features::{
    Choice, Extractor, Pairing, Pairs, constant_features, is_sampled, named, own, training_table,
};
use crate::coref::mentions::finder::{Finder, Finding, Found};
use crate::coref::people::Cast;
use crate::coref::{Document, Format, Response, Text, score};
use crate::error::{Error, Result};
use crate::learn::{Description, LearnerSpec};
use crate::neural::Weights;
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
        pairing: Pairing,
        learner: &'a LearnerSpec,
        choice: Choice<'a>,
        linking: Linking,
    },
    Yang {
        window: usize,
        min_accuracy: f64,
    },
    Zhang {
        min_accuracy: f64,
    },
    HeadMatch,
}

/// Links by what a learner says of pairs.
pub(in crate::coref) struct PairLinker {
    pub extractor: Extractor,
    pub classifier: PairClassifier,
    pub linking: Linking,
    /// Whether `Link::Entity` keeps the participants of a conversation apart.
    pub tells_participants: bool,
    /// Whether it keeps people apart by their names and genders.
    pub tells_people: bool,
    pub attributor: Option<Attributor>,
}

pub(in crate::coref) enum Linker {
    Pairs(Box<PairLinker>),
    Yang(EntityMention),
    Zhang(MarkovLogic),
    HeadMatch,
}

pub struct Resolver {
    pub(in crate::coref) finder: Finder,
    pub(in crate::coref) linker: Linker,
    pub(in crate::coref) trained_on_trees: bool,
}

impl Resolver {
    pub fn train(
        documents: &[&Document],
        method: &Method,
        finding: Finding,
        seed: u64,
        remarks: &mut Vec<String>,
    ) -> Result<Self> {
        let examples = documents.iter().map(|document| Example::new(document));
        let examples = Vec::from_iter(examples);
        remarks.extend(own::leak_remarks(&examples));
        let (finder, mut examples) = Finder::learn(finding, examples, seed)?;
        let linker = match *method {
            Method::Pairs {
                pairing,
                learner,
                choice,
                linking,
            } => {
                let chosen = choice.of_set(pairing.set)?;
                let attributes = pairing.set.attributes_quotations(&chosen);
                let attributor = attributes
                    .then(|| Attributor::learn_and_attribute(&mut examples))
                    .transpose()?;
                let (extractor, pairs) = Extractor::learn(pairing, &chosen, &examples, seed)?;
                let data = training_table(&examples, pairs)?;
                let features = named(&data, chosen.names())?;
                remarks.extend(constant_features(&data, &features));
                let classifier =
                    PairClassifier::fit(learner, &data, &features, linking.ranks(&data), seed)?;
                Linker::Pairs(Box::new(PairLinker {
                    extractor,
                    classifier,
                    linking,
                    tells_participants: pairing.set.tells_participants(&chosen),
                    tells_people: pairing.set.tells_people(&chosen),
                    attributor,
                }))
            }
            Method::Yang {
                window,
                min_accuracy,
            } => Linker::Yang(EntityMention::learn(&examples, window, min_accuracy)?),
            Method::Zhang { min_accuracy } => {
                Linker::Zhang(MarkovLogic::learn(&examples, min_accuracy)?)
            }
            Method::HeadMatch => Linker::HeadMatch,
        };
        let mut resolver = Self {
            finder,
            linker,
            trained_on_trees: documents.iter().any(|document| document.text.has_trees()),
        };
        resolver.quantise();
        Ok(resolver)
    }

    /// Makes its networks small enough to hand on.
    fn quantise(&mut self) {
        if let Finder::ByVectors(finder) = &mut self.finder {
            finder.networks.iter_mut().for_each(Weights::quantise);
        }
        if let Linker::Pairs(linker) = &mut self.linker
            && let Extractor::Rich(extractor) = &mut linker.extractor
        {
            for fold in &mut extractor.folds {
                fold.network.quantise();
                fold.ranker
                    .iter_mut()
                    .for_each(|ranker| ranker.weights.quantise());
            }
        }
    }

    /// Refuses a document in which no mention could be detected.
    pub fn check_trees(document: &Document) -> Result<()> {
        let text = &document.text;
        if text.has_trees()
            || document.format == Format::Conllu
                && text
                    .sentences()
                    .iter()
                    .all(|sentence| sentence.nodes.len() < 2)
        {
            return Ok(());
        }
        Err(Error::failed(format!(
            "mentions are detected in dependency trees, and '{}' has none; parse it into CoNLL-U with UDPipe or Stanza, \
             or train with --mentions spans and --vectors",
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
    pub fn resolve(&self, document: &Document) -> Result<Response> {
        let Some(found) = self.finder.find(&document.text)? else {
            let links = self.links(&document.text, &document.spans().into())?;
            return Ok(Response::with_own_spans(document, links));
        };
        let links = self.links(&document.text, &found)?;
        let (found, links) = self.finder.without_doubtful(found, links);
        let mut response = Response::new(found.spans.into_iter().map(|span| (span, None)), links);
        // The reference scorer takes the first word for the head where a key states none, so the response must too.
        let key_lacks_heads = !document.mentions.is_empty()
            && document
                .mentions
                .iter()
                .all(|mention| mention.head.is_none());
        if document.format == Format::Conllu && !key_lacks_heads {
            response.mentions = score::with_tree_heads(&document.text, &response.mentions);
        }
        Ok(response)
    }

    /// Nothing but the text and the spans reaches a model.
    fn links(&self, text: &Text, found: &Found) -> Result<Links> {
        let spans = &found.spans;
        match &self.linker {
            Linker::Pairs(linker) => linker.links(text, found),
            Linker::Yang(model) => model.resolve(text, spans).map(Links::unscored),
            Linker::Zhang(model) => model.resolve(text, spans).map(Links::unscored),
            Linker::HeadMatch => Ok(super::head_match::links(text, spans)),
        }
    }

    /// The learner's name, how many features it reads, and the model.
    pub fn describe(&self) -> (&str, usize, Description) {
        match &self.linker {
            Linker::Pairs(linker) => linker.classifier.describe(),
            Linker::Yang(model) => ("ilp", super::logic::PREDICATES, model.describe()),
            Linker::Zhang(model) => ("mln", super::logic::PREDICATES, model.describe()),
            Linker::HeadMatch => ("heads", 1, super::head_match::describe()),
        }
    }
}

impl PairLinker {
    fn links(&self, text: &Text, Found { spans, certainties }: &Found) -> Result<Links> {
        let syntax = Syntax::new(text);
        let dialogue = self
            .attributor
            .as_ref()
            .and_then(|model| model.dialogue(&syntax, spans));
        let dialogue = dialogue.as_ref();
        let Pairs { pairs, columns } =
            self.extractor
                .pairs(&syntax, spans, certainties, dialogue)?;
        let answers = self.classifier.classify(&columns, pairs.len())?;
        let scored = pairs.into_iter().zip(answers);
        let scored: Vec<ScoredPair> = scored
            .map(|(pair, answer)| ScoredPair::new(pair, answer))
            .collect();
        let voices = match self.tells_participants {
            true => voices(&syntax, spans),
            false => vec![None; spans.len()],
        };
        let cast = self
            .tells_people
            .then(|| Cast::new(&syntax, spans, dialogue, &scored));
        Ok(link(
            Constraints {
                voices: &voices,
                dialogue,
                cast: cast.as_ref(),
            },
            &scored,
            self.linking.link,
            self.linking.above,
        ))
    }
}
