//! A response read mention by mention: where each one was attached, and where it belongs.

use foldhash::HashMap;

use crate::coref::features::analysis::{Lexicon, Profile, Syntax};
use crate::coref::{Document, Mention, Span};

pub struct Decision<'a> {
    pub span: &'a Span,
    /// Its position in the response, unless it is a missed mention.
    pub position: Option<usize>,
    /// The mention of the key that it stands for.
    pub partner: Option<&'a Mention>,
    /// The closest earlier mention of its entity in the key, and in the response.
    pub gold: Option<&'a Span>,
    pub predicted: Option<&'a Span>,
    pub outcome: Outcome,
}

/// How a mention's link compares with the key's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Correct,
    /// It has an antecedent where the key has none.
    FalseLink,
    /// It has no antecedent where the key has one.
    MissedLink,
    /// Its antecedent is in another entity of the key.
    WrongLink,
    /// The key has an anaphor that the response lacks.
    MissedMention,
    /// There is no key to compare with.
    Unjudged,
}

impl Outcome {
    pub const VERDICTS: [Self; 5] = [
        Self::Correct,
        Self::FalseLink,
        Self::MissedLink,
        Self::WrongLink,
        Self::MissedMention,
    ];

    /// `None` where there is no verdict.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Correct => Some("correct"),
            Self::FalseLink => Some("false link"),
            Self::MissedLink => Some("missed link"),
            Self::WrongLink => Some("wrong link"),
            Self::MissedMention => Some("missed mention"),
            Self::Unjudged => None,
        }
    }

    pub fn is_mistake(self) -> bool {
        !matches!(self, Self::Correct | Self::Unjudged)
    }
}

/// Whether each of these documents has gold chains to judge a response by.
///
/// Marked mentions of which no two corefer are a key only among documents that have links.
/// On their own they are the input of a resolver that is given its mentions.
pub fn have_gold(documents: &[&Document]) -> Vec<bool> {
    let has_links = documents.iter().any(|document| document.has_links());
    documents
        .iter()
        .map(|document| has_links && !document.mentions.is_empty())
        .collect()
}

fn closest_antecedents(mentions: &[&Mention]) -> Vec<Option<usize>> {
    let mut latest = HashMap::default();
    mentions
        .iter()
        .enumerate()
        .map(|(at, mention)| latest.insert(mention.entity, at))
        .collect()
}

/// One for each mention of the response, and for each anaphor of the key that the response lacks, in order.
///
/// A mention that is not in the key stands for the key's mention with the same head in the tree, if there is one.
pub fn decisions<'a>(
    document: &'a Document,
    response: &'a [Mention],
    has_gold: bool,
) -> Vec<Decision<'a>> {
    let (key, syntax): (Vec<&Mention>, _) = (
        document.distinct_mentions().collect(),
        Syntax::new(&document.text),
    );
    let by_head: HashMap<usize, usize> = key
        .iter()
        .enumerate()
        .map(|(at, mention)| (syntax.head(&mention.span), at))
        .collect();
    let in_key = |span: &Span| {
        key.binary_search_by(|mention| mention.span.cmp(span))
            .ok()
            .or_else(|| by_head.get(&syntax.head(span)).copied())
    };
    let partners: Vec<Option<usize>> = response
        .iter()
        .map(|mention| in_key(&mention.span))
        .collect();
    let mut unfound = closest_antecedents(&key);
    let (gold, predicted) = (
        unfound.clone(),
        closest_antecedents(&response.iter().collect::<Vec<_>>()),
    );
    let entity = |at: usize| partners[at].map(|partner| key[partner].entity);
    let mut decisions = Vec::new();
    for (at, mention) in response.iter().enumerate() {
        let gold = partners[at].and_then(|partner| gold[partner]);
        partners[at]
            .into_iter()
            .for_each(|partner| unfound[partner] = None);
        let outcome = match (gold, predicted[at]) {
            _ if !has_gold => Outcome::Unjudged,
            (None, None) => Outcome::Correct,
            (None, Some(_)) => Outcome::FalseLink,
            (Some(_), None) => Outcome::MissedLink,
            (Some(_), Some(chosen)) if entity(chosen) == entity(at) => Outcome::Correct,
            (Some(_), Some(_)) => Outcome::WrongLink,
        };
        let (gold, predicted) = (
            gold.map(|at| &key[at].span),
            predicted[at].map(|at| &response[at].span),
        );
        decisions.push(Decision {
            span: &mention.span,
            position: Some(at),
            partner: partners[at].map(|partner| key[partner]),
            gold,
            predicted,
            outcome,
        });
    }
    for (mention, gold) in key
        .iter()
        .zip(unfound)
        .filter_map(|(mention, gold)| Some((mention, &key[gold?].span)))
    {
        decisions.push(Decision {
            span: &mention.span,
            position: None,
            partner: Some(mention),
            gold: Some(gold),
            predicted: None,
            outcome: Outcome::MissedMention,
        });
    }
    decisions.sort_by_key(|decision| decision.span);
    decisions
}

/// What a decision's mention is like.
#[derive(Debug, Clone, Copy)]
pub struct Traits {
    pub head: usize,
    /// As the feature `anaph_kind` has it.
    pub kind: &'static str,
    /// How many sentences back the key's antecedent is.
    pub distance: Option<usize>,
    /// How many mentions the key's entity has.
    pub size: Option<usize>,
}

/// The traits of each of a document's decisions.
pub fn traits(document: &Document, decisions: &[Decision]) -> Vec<Traits> {
    let syntax = Syntax::new(&document.text);
    let mut sizes = vec![0; document.entities()];
    for mention in document.distinct_mentions() {
        sizes[mention.entity as usize] += 1;
    }
    let sentence = |span: &Span| syntax.words[span.first()].sentence;
    let traits_of = |decision: &Decision| {
        let profile = Profile::new(&syntax, decision.span, Lexicon::blank());
        let partner = decision
            .partner
            .filter(|_| decision.outcome != Outcome::Unjudged);
        Traits {
            head: profile.head,
            kind: profile.kind_name(&syntax),
            distance: decision
                .gold
                .map(|gold| sentence(decision.span).abs_diff(sentence(gold))),
            size: partner.map(|partner| sizes[partner.entity as usize]),
        }
    };
    decisions.iter().map(traits_of).collect()
}
