//! How the anaphor, and the mentions that follow it, fit the candidate's whole entity.

use crate::coref::features::analysis::{Agreement, Symbol};
use crate::coref::features::declaration::{Declared, Side, Subject};
use crate::coref::features::rich::first_pass::FirstPass;
use crate::coref::features::rich::meaning::same_type;
use crate::coref::features::rich::mention::InText;
use crate::coref::features::rich::word_set::SetRelation;
use crate::coref::features::values::SHARE_STEPS;
use crate::coref::features::{Group, Values};

/// How many pronouns, and how many other mentions, stand for an entity.
const SAMPLE: usize = 6;
/// They are taken from so many of its latest mentions.
const SAMPLED_FROM: usize = 10 * SAMPLE;

pub const ANAPHOR: Side = Side {
    prefix: "entity_",
    lead: "Anaphor and candidate's entity: ",
};
pub const FOLLOWERS: Side = Side {
    prefix: "followers_",
    lead: "Anaphor's followers and candidate's entity: ",
};

/// Each of some later mentions, with each of some that stand for an entity.
pub struct Fit<'a> {
    pub mentions: &'a [InText<'a>],
    pub later: &'a [usize],
    pub earlier: &'a [usize],
}

impl Subject for Fit<'static> {
    type Of<'a> = Fit<'a>;
}

type Feature = Declared<Fit<'static>>;

pub const FEATURES: &[Feature] = &[
    Feature::number(
        "number",
        Group::Agreement,
        "how often they agree in number",
        Values::Mean,
        |fit| fit.share(|later, earlier| agree(later.core.number, earlier.core.number)),
    ),
    Feature::number(
        "gender",
        Group::Agreement,
        "how often they agree in gender",
        Values::Mean,
        |fit| fit.share(|later, earlier| agree(later.core.gender, earlier.core.gender)),
    ),
    Feature::number(
        "person",
        Group::Agreement,
        "how often they agree in person",
        Values::Mean,
        |fit| fit.share(|later, earlier| agree(later.core.person, earlier.core.person)),
    ),
    Feature::number(
        "party",
        Group::Speakers,
        "how often they stand for the same participant",
        Values::Mean,
        |fit| fit.share(|later, earlier| stands_for(earlier, later.mention.party())),
    ),
    Feature::number(
        "speaker",
        Group::Speakers,
        "how often the entity is the later mention's speaker",
        Values::Mean,
        |fit| fit.share(|later, earlier| stands_for(earlier, later.mention.setting.speaker)),
    ),
    Feature::number(
        "addressee",
        Group::Speakers,
        "how often the entity is the later mention's addressee",
        Values::Mean,
        |fit| fit.share(|later, earlier| stands_for(earlier, later.mention.setting.addressee)),
    ),
    Feature::number(
        "participant",
        Group::Agreement,
        "how often the entity is in the first or second person",
        Values::Mean,
        |fit| fit.share(|_, earlier| Some(earlier.core.is_participant())),
    ),
    Feature::number(
        "named",
        Group::Names,
        "how often the entity is called by a name",
        Values::Mean,
        |fit| fit.share(|_, earlier| Some(is_name(earlier))),
    ),
    Feature::number(
        "words",
        Group::Strings,
        "the share of the later mention's content words that the earlier has",
        Values::Mean,
        |fit| {
            fit.mean(|later, earlier| {
                let (of_later, other) = (&later.mention.content, &earlier.mention.content);
                are_full(later, earlier)
                    .then(|| of_later.shared_with(other) as f32 / of_later.size().max(1) as f32)
            })
        },
    ),
    Feature::number(
        "type",
        Group::Semantics,
        "the chance that they have the same entity type",
        Values::Mean,
        |fit| {
            fit.mean(|later, earlier| Some(same_type(&later.meaning.types, &earlier.meaning.types)))
        },
    ),
    Feature::number(
        "pronoun",
        Group::Semantics,
        "how usual the one's pronoun is for the other's head",
        Values::Mean,
        |fit| {
            fit.mean(|later, earlier| {
                pronoun_share(later, earlier).or_else(|| pronoun_share(earlier, later))
            })
        },
    ),
    Feature::number(
        "head",
        Group::Strings,
        "how often they have the same head, pronouns apart",
        Values::Mean,
        |fit| {
            fit.share(|later, earlier| {
                are_full(later, earlier).then(|| later.core.same_head(earlier.core))
            })
        },
    ),
    Feature::number(
        "string",
        Group::Strings,
        "how often they have the same words, pronouns apart",
        Values::Mean,
        |fit| {
            fit.share(|later, earlier| {
                are_full(later, earlier).then(|| later.core.same_string(earlier.core))
            })
        },
    ),
    Feature::number(
        "modifier_clash",
        Group::Modification,
        "how often each has a modifier that the other lacks",
        Values::Mean,
        |fit| {
            fit.share(|later, earlier| {
                let (of_later, other) = (&later.mention.modifiers, &earlier.mention.modifiers);
                are_full(later, earlier).then(|| SetRelation::of(of_later, other).is_clash())
            })
        },
    ),
    Feature::number(
        "alias",
        Group::Names,
        "how often one name is an alias of the other",
        Values::Mean,
        |fit| {
            fit.share(|later, earlier| {
                (is_name(later) && is_name(earlier)).then(|| later.core.is_alias(earlier.core))
            })
        },
    ),
    Feature::flag(
        "too_close",
        Group::Syntax,
        "one of the entity's mentions encloses a later one, or has its parent",
        |fit| {
            fit.pairs().any(|(later, earlier)| {
                earlier.core.span.encloses(later.core.span)
                    || later.core.word.is_sibling_of(earlier.core.word)
            })
        },
    ),
];

/// The mentions that stand for the candidate's entity, as it was before the anaphor.
pub fn sample(
    mentions: &[InText],
    pass: &FirstPass,
    (anaphor, candidate): (u32, u32),
) -> Vec<usize> {
    let members = pass.members_before(pass.entities[candidate as usize], anaphor as usize);
    let latest = |pronominal: bool| {
        let members = members.iter().copied().rev().take(SAMPLED_FROM);
        members
            .filter(move |&at| mentions[at].core.is_pronominal() == pronominal)
            .take(SAMPLE)
    };
    latest(true).chain(latest(false)).collect()
}

impl<'a> Fit<'a> {
    fn pairs(&self) -> impl Iterator<Item = (&'a InText<'a>, &'a InText<'a>)> {
        let Self {
            mentions,
            later,
            earlier,
        } = *self;
        later.iter().flat_map(move |&follower| {
            earlier
                .iter()
                .map(move |&other| (&mentions[follower], &mentions[other]))
        })
    }

    /// Over the pairs that can tell. It is not a number if none can.
    fn mean(&self, value: impl Fn(&InText, &InText) -> Option<f32>) -> f64 {
        let values = self
            .pairs()
            .filter_map(|(later, earlier)| value(later, earlier));
        let (sum, count) =
            values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        f64::from((SHARE_STEPS * sum / count).round() / SHARE_STEPS)
    }

    fn share(&self, holds: impl Fn(&InText, &InText) -> Option<bool>) -> f64 {
        self.mean(|later, earlier| holds(later, earlier).map(f32::from))
    }
}

fn agree(first: u8, other: u8) -> Option<bool> {
    match Agreement::between(first, other) {
        Agreement::Unknown => None,
        known => Some(known == Agreement::Yes),
    }
}

fn stands_for(pronoun: &InText, participant: Option<Symbol>) -> Option<bool> {
    Some(participant? == pronoun.mention.party()?)
}

fn is_name(mention: &InText) -> bool {
    !mention.core.name.is_empty()
}

fn are_full(mention: &InText, other: &InText) -> bool {
    !mention.core.is_pronominal() && !other.core.is_pronominal()
}

/// The share of the pronouns that refer to the other's head in training which are of this one's class.
fn pronoun_share(pronoun: &InText, other: &InText) -> Option<f32> {
    let (class, votes) = (pronoun.mention.pronoun_class?, other.meaning.pronouns);
    let all: u32 = votes.iter().sum();
    (all > 0).then(|| votes[class] as f32 / all as f32)
}
