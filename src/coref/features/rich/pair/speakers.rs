//! Who says two mentions, and to whom.

use super::{Feature, InText, Pair, Section, equality};
use crate::coref::features::Group;
use crate::coref::features::analysis::Agreement;

pub const SECTION: Section<Pair> = Section {
    features: FEATURES,
    words: &[],
};

const FEATURES: &[Feature] = &[
    Feature::code(
        "same_speaker",
        Group::Speakers,
        "Their speakers",
        Agreement::NAMES,
        |pair| pair.equality(|mention| mention.mention.setting.speaker),
    ),
    Feature::code(
        "answers_speaker",
        Group::Speakers,
        "The anaphor's addressee and the candidate's speaker",
        Agreement::NAMES,
        |pair| {
            equality(
                pair.anaphor.mention.setting.addressee,
                pair.candidate.mention.setting.speaker,
            )
        },
    ),
    Feature::code(
        "same_party",
        Group::Speakers,
        "The participants for whom two first- or second-person pronouns stand",
        Agreement::NAMES,
        |pair| pair.equality(|mention| mention.mention.party()),
    ),
    Feature::flag(
        "names_party",
        Group::Speakers,
        "One is the name of the participant for whom the other stands",
        |pair| {
            names_party(pair.candidate, pair.anaphor) || names_party(pair.anaphor, pair.candidate)
        },
    ),
    Feature::count(
        "turn_dist",
        Group::Speakers,
        "How often the speaker changes between them",
        |pair| pair.gap(|mention| mention.mention.setting.turn),
    ),
    Feature::count(
        "quotes_between",
        Group::Speakers,
        "How many quotation marks lie between them",
        |pair| pair.gap(|mention| mention.mention.setting.quotation_marks),
    ),
];

fn names_party(name: &InText, pronoun: &InText) -> bool {
    let is_named = |party| name.core.whole_name == party || name.core.name.contains(&party);
    pronoun.mention.party().is_some_and(is_named)
}
