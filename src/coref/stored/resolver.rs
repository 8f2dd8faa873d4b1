//! A stored resolver. All of its lists have a fixed order, so one training always gives the same bytes.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Checked, require, stored_as};
use crate::coref::dialogue::Attributor;
use crate::coref::features::analysis::{Lexicon, Symbol};
use crate::coref::features::rich::{self, Fold, Network, Ranker, Vocabulary};
use crate::coref::features::{Extractor, FeatureSet, MAX_WINDOW, Usage};
use crate::coref::mentions::detect::Detector;
use crate::coref::mentions::finder::Finder;
use crate::coref::mentions::spans::SpanFinder;
use crate::coref::systems::logic::{Clause, EntityMention, Formula, MarkovLogic};
use crate::coref::systems::resolver::{Linker, PairLinker};
use crate::coref::{Link, Linking, PairClassifier, Resolver};
use crate::learn::load_model;
use crate::vectors::Shape;

#[derive(Serialize, Deserialize)]
struct StoredResolver {
    finder: StoredFinder,
    linker: StoredLinker,
    trained_on_trees: bool,
}

/// The first two have the bytes of an `Option`, which is what the first release stored.
#[derive(Serialize, Deserialize)]
enum StoredFinder {
    Marked,
    InTrees(Box<StoredDetector>),
    ByVectors(StoredSpanFinder),
    /// The last, with the least probability of a mention that is linked to no other.
    Pruning(StoredSpanFinder, f64),
}

#[derive(Serialize, Deserialize)]
struct StoredSpanFinder {
    shape: Shape,
    reads_trees: bool,
    threshold: f64,
    networks: Vec<ByteBuf>,
}

#[derive(Serialize, Deserialize)]
struct StoredDetector {
    tags: Vec<String>,
    lexicon: StoredLexicon,
    heads: StoredClassifier,
    edges: StoredClassifier,
    threshold: f64,
}

#[derive(Serialize, Deserialize)]
enum StoredLinker {
    Pairs(StoredPairLinker),
    Yang {
        lexicon: StoredLexicon,
        /// Each body with the positive and the negative examples that it covers.
        clauses: Vec<([u64; 2], u64, u64)>,
        window: usize,
    },
    Zhang {
        lexicon: StoredLexicon,
        /// Each body with its weight, and the pairs that it covers.
        formulas: Vec<(u64, f64, [u64; 2])>,
    },
    PairsOfPeople {
        pairs: StoredPairLinker,
        tells_people: bool,
        /// Each cue with its weights for the speaker and the addressee, ascending by cue.
        attributor: Option<Vec<(u64, [f32; 2])>>,
    },
    HeadMatch,
}

#[derive(Serialize, Deserialize)]
struct StoredPairLinker {
    extractor: StoredExtractor,
    classifier: StoredClassifier,
    link: StoredLink,
    above: Option<f64>,
}

#[derive(Serialize, Deserialize)]
enum StoredLink {
    Closest,
    Best,
    Entity,
    /// Without the rule about participants.
    EntityOfAnyone,
}

#[derive(Serialize, Deserialize)]
enum StoredExtractor {
    Soon {
        lexicon: StoredLexicon,
        window: usize,
    },
    /// Of the first revision, which read every feature. It is no longer written.
    Rich(StoredRich),
    /// With the names of the features in use.
    SecondRich(StoredRich, Vec<String>),
    /// The same, with the weights of each fold's ranker.
    RichWithRankers(StoredRich, Vec<String>, Vec<(Shape, ByteBuf)>),
}

#[derive(Serialize, Deserialize)]
struct StoredRich {
    lexicon: StoredLexicon,
    vocabulary: Vec<u64>,
    networks: Vec<StoredNetwork>,
}

#[derive(Serialize, Deserialize)]
struct StoredNetwork {
    mention_inputs: usize,
    /// The upper two bytes of each weight, which is all that training leaves in them, the lower one first.
    weights: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLexicon {
    types: Vec<String>,
    /// Each fact with its votes, ascending by fact.
    documents: Vec<(u64, u32)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredClassifier {
    learner: String,
    is_positive: Vec<bool>,
    columns: Vec<String>,
    model: ByteBuf,
}

stored_as!(Resolver, StoredResolver);

impl StoredResolver {
    fn of(resolver: &Resolver) -> Self {
        Self {
            finder: StoredFinder::of(&resolver.finder),
            linker: StoredLinker::of(&resolver.linker),
            trained_on_trees: resolver.trained_on_trees,
        }
    }

    fn restored(self) -> Checked<Resolver> {
        Ok(Resolver {
            finder: self.finder.restored()?,
            linker: self.linker.restored()?,
            trained_on_trees: self.trained_on_trees,
        })
    }
}

impl StoredFinder {
    fn of(finder: &Finder) -> Self {
        match finder {
            Finder::Marked => Self::Marked,
            Finder::InTrees(detector) => Self::InTrees(Box::new(StoredDetector::of(detector))),
            Finder::ByVectors(finder) => {
                Self::Pruning(StoredSpanFinder::of(finder), finder.alone_above)
            }
        }
    }

    fn restored(self) -> Checked<Finder> {
        Ok(match self {
            Self::Marked => Finder::Marked,
            Self::InTrees(detector) => Finder::InTrees(Box::new(detector.restored()?)),
            Self::ByVectors(finder) => Finder::ByVectors(finder.restored(0.0)?),
            Self::Pruning(finder, alone_above) => Finder::ByVectors(finder.restored(alone_above)?),
        })
    }
}

impl StoredSpanFinder {
    fn of(finder: &SpanFinder) -> Self {
        let networks = finder.networks.iter();
        Self {
            shape: finder.shape,
            reads_trees: finder.reads_trees,
            threshold: finder.threshold,
            networks: networks.map(|network| network.to_bytes().into()).collect(),
        }
    }

    fn restored(self, alone_above: f64) -> Checked<SpanFinder> {
        let networks = Vec::from_iter(self.networks.iter().map(|network| network.as_slice()));
        let finder = SpanFinder::of_bytes(self.shape, self.reads_trees, self.threshold, &networks);
        let mut finder = finder.ok_or("its networks for mentions are impossible")?;
        finder.alone_above = alone_above;
        Ok(finder)
    }
}

impl StoredDetector {
    fn of(detector: &Detector) -> Self {
        Self {
            tags: detector.tags.iter().cloned().collect(),
            lexicon: StoredLexicon::of(&detector.lexicon),
            heads: StoredClassifier::of(&detector.heads),
            edges: StoredClassifier::of(&detector.edges),
            threshold: detector.threshold,
        }
    }

    fn restored(self) -> Checked<Detector> {
        Ok(Detector {
            tags: self.tags.into_iter().collect(),
            lexicon: self.lexicon.restored()?,
            heads: self.heads.restored()?,
            edges: self.edges.restored()?,
            threshold: self.threshold,
        })
    }
}

impl StoredLinker {
    fn of(linker: &Linker) -> Self {
        match linker {
            Linker::Pairs(linker) if !linker.tells_people && linker.attributor.is_none() => {
                Self::Pairs(StoredPairLinker::of(linker))
            }
            Linker::Pairs(linker) => Self::PairsOfPeople {
                pairs: StoredPairLinker::of(linker),
                tells_people: linker.tells_people,
                attributor: linker.attributor.as_ref().map(|attributor| {
                    let weights = attributor.weights.iter();
                    let mut weights = Vec::from_iter(weights.map(|(cue, &both)| (cue.0, both)));
                    weights.sort_unstable_by_key(|entry| entry.0);
                    weights
                }),
            },
            Linker::HeadMatch => Self::HeadMatch,
            Linker::Yang(model) => Self::Yang {
                lexicon: StoredLexicon::of(&model.lexicon),
                clauses: model
                    .clauses
                    .iter()
                    .map(|clause| (clause.body, clause.positives, clause.negatives))
                    .collect(),
                window: model.window,
            },
            Linker::Zhang(model) => Self::Zhang {
                lexicon: StoredLexicon::of(&model.lexicon),
                formulas: model
                    .formulas
                    .iter()
                    .map(|formula| (formula.body, formula.weight, formula.pairs))
                    .collect(),
            },
        }
    }

    fn restored(self) -> Checked<Linker> {
        match self {
            Self::Pairs(pairs) => pairs.restored(false, None),
            Self::HeadMatch => Ok(Linker::HeadMatch),
            Self::PairsOfPeople {
                pairs,
                tells_people,
                attributor,
            } => {
                let weights = attributor.iter().flatten().flat_map(|entry| entry.1);
                require(
                    weights.map(f32::abs).all(|weight| weight < 1e6),
                    "its weights for speakers are impossible",
                )?;
                let attributor = attributor.map(|weights| Attributor {
                    weights: weights
                        .into_iter()
                        .map(|(cue, both)| (Symbol(cue), both))
                        .collect(),
                });
                pairs.restored(tells_people, attributor)
            }
            Self::Yang {
                lexicon,
                clauses,
                window,
            } => {
                let clause = |(body, positives, negatives)| Clause {
                    body,
                    positives,
                    negatives,
                };
                let clauses = clauses.into_iter().map(clause).collect();
                let model = EntityMention {
                    lexicon: lexicon.restored()?,
                    clauses,
                    window,
                };
                require(
                    model.is_learnable() && window <= MAX_WINDOW,
                    "its clauses are impossible",
                )?;
                Ok(Linker::Yang(model))
            }
            Self::Zhang { lexicon, formulas } => {
                let formula = |(body, weight, pairs)| Formula {
                    body,
                    weight,
                    pairs,
                };
                let formulas = formulas.into_iter().map(formula).collect();
                let model = MarkovLogic {
                    lexicon: lexicon.restored()?,
                    formulas,
                };
                require(model.is_learnable(), "its formulas are impossible")?;
                Ok(Linker::Zhang(model))
            }
        }
    }
}

impl StoredPairLinker {
    fn of(linker: &PairLinker) -> Self {
        Self {
            extractor: StoredExtractor::of(&linker.extractor),
            classifier: StoredClassifier::of(&linker.classifier),
            link: match linker.linking.link {
                Link::Closest => StoredLink::Closest,
                Link::Best => StoredLink::Best,
                Link::Entity if linker.tells_participants => StoredLink::Entity,
                Link::Entity => StoredLink::EntityOfAnyone,
            },
            above: linker.linking.above,
        }
    }

    fn restored(self, tells_people: bool, attributor: Option<Attributor>) -> Checked<Linker> {
        let link = match self.link {
            StoredLink::Closest => Link::Closest,
            StoredLink::Best => Link::Best,
            StoredLink::Entity | StoredLink::EntityOfAnyone => Link::Entity,
        };
        Ok(Linker::Pairs(Box::new(PairLinker {
            extractor: self.extractor.restored()?,
            classifier: self.classifier.restored()?,
            linking: Linking {
                link,
                above: self.above,
            },
            tells_participants: matches!(self.link, StoredLink::Entity),
            tells_people,
            attributor,
        })))
    }
}

impl StoredExtractor {
    fn of(extractor: &Extractor) -> Self {
        match extractor {
            Extractor::Soon { lexicon, window } => Self::Soon {
                lexicon: StoredLexicon::of(lexicon),
                window: *window,
            },
            Extractor::Rich(rich) => {
                let (stored, used) = (StoredRich::of(rich), rich.usage.names().to_vec());
                let rankers = rich.folds.iter().filter_map(|fold| fold.ranker.as_ref());
                let rankers = Vec::from_iter(
                    rankers.map(|ranker| (ranker.shape(), ranker.weights.to_bytes().into())),
                );
                match rankers.is_empty() {
                    true => Self::SecondRich(stored, used),
                    false => Self::RichWithRankers(stored, used, rankers),
                }
            }
        }
    }

    fn restored(self) -> Checked<Extractor> {
        match self {
            Self::Soon { lexicon, window } => {
                require(window <= MAX_WINDOW, "its window is too wide")?;
                Ok(Extractor::Soon {
                    lexicon: lexicon.restored()?,
                    window,
                })
            }
            Self::Rich(rich) => rich.restored(Usage::all(FeatureSet::Rich), &[]),
            Self::SecondRich(rich, used) => rich.restored(Usage::new(used), &[]),
            Self::RichWithRankers(rich, used, rankers) => rich.restored(Usage::new(used), &rankers),
        }
    }
}

impl StoredRich {
    fn of(rich: &rich::Extractor) -> Self {
        Self {
            lexicon: StoredLexicon::of(&rich.lexicon),
            vocabulary: rich
                .vocabulary
                .symbols()
                .iter()
                .map(|symbol| symbol.0)
                .collect(),
            networks: rich
                .folds
                .iter()
                .map(|fold| StoredNetwork::of(&fold.network))
                .collect(),
        }
    }

    fn restored(self, usage: Usage, rankers: &[(Shape, ByteBuf)]) -> Checked<Extractor> {
        const MISFIT: &str = "its networks do not fit their inputs";
        let symbols = self.vocabulary.into_iter().map(Symbol).collect();
        let fold = |(at, network): (usize, &StoredNetwork)| {
            let network = network.restored()?;
            let ranker = match rankers.get(at) {
                Some((shape, bytes)) => {
                    Some(Ranker::of_bytes(*shape, network.mention_inputs, bytes)?)
                }
                None => None,
            };
            Some(Fold { network, ranker })
        };
        let folds = self.networks.iter().enumerate().map(fold);
        let extractor = rich::Extractor {
            usage,
            lexicon: self.lexicon.restored()?,
            vocabulary: Vocabulary::of_symbols(symbols).ok_or(MISFIT)?,
            folds: folds.collect::<Option<_>>().ok_or(MISFIT)?,
        };
        require(extractor.is_learnable(), MISFIT)?;
        Ok(Extractor::Rich(extractor))
    }
}

impl StoredNetwork {
    fn of(network: &Network) -> Self {
        let halves = network
            .weights()
            .flat_map(|weight| ((weight.to_bits() >> 16) as u16).to_le_bytes());
        Self {
            mention_inputs: network.mention_inputs,
            weights: ByteBuf::from(halves.collect::<Vec<u8>>()),
        }
    }

    fn restored(&self) -> Option<Network> {
        let weight = |&half: &[u8; 2]| f32::from_bits(u32::from(u16::from_le_bytes(half)) << 16);
        let weights: Vec<f32> = self.weights.as_chunks().0.iter().map(weight).collect();
        Network::of_weights(self.mention_inputs, &weights)
    }
}

impl StoredLexicon {
    pub fn of(lexicon: &Lexicon) -> Self {
        let facts = lexicon.documents.iter();
        let mut documents: Vec<(u64, u32)> = facts.map(|(fact, &votes)| (fact.0, votes)).collect();
        documents.sort_unstable();
        Self {
            types: lexicon.types.clone(),
            documents,
        }
    }

    pub fn restored(self) -> Checked<Lexicon> {
        let documents = self
            .documents
            .into_iter()
            .map(|(fact, votes)| (Symbol(fact), votes));
        let lexicon = Lexicon {
            types: self.types,
            documents: documents.collect(),
        };
        require(lexicon.is_learnable(), "its lexicon is impossible")?;
        Ok(lexicon)
    }
}

impl StoredClassifier {
    pub fn of(classifier: &PairClassifier) -> Self {
        Self {
            learner: classifier.learner.clone(),
            is_positive: classifier.is_positive.clone(),
            columns: classifier.columns.clone(),
            model: ByteBuf::from(classifier.model.to_bytes()),
        }
    }

    pub fn restored(self) -> Checked<PairClassifier> {
        let model = load_model(&self.learner, &self.model, self.is_positive.len());
        Ok(PairClassifier {
            model: model.map_err(|_| "its learner's model cannot be read")?,
            learner: self.learner,
            is_positive: self.is_positive,
            columns: self.columns,
        })
    }
}
