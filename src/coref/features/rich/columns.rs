//! The rich table: its columns in their order, and their values for one text.

use super::entity::fit::{self, Fit};
use super::entity::scores::{self, Kept, Ranked};
use super::first_pass::FirstPass;
use super::mention::{self, InText};
use super::pair::{self, Pair};
use super::{candidates, section};
use crate::coref::features::declaration::{Side, sides, spread};
use crate::coref::features::{Entry, Pairs, Source, Stage, Usage};

pub fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for side in [Side::CANDIDATE, Side::ANAPHOR] {
        entries.extend(side.entries(section::features(mention::SECTIONS)));
        entries.extend(side.entries(scores::OF_MENTION));
    }
    entries.extend(Side::PAIR.entries(section::features(pair::SECTIONS)));
    entries.extend(Side::PAIR.entries(scores::OF_PAIR));
    for side in [fit::ANAPHOR, fit::FOLLOWERS] {
        entries.extend(side.entries(fit::FEATURES));
    }
    entries
}

pub fn sources() -> Vec<(Stage, Source)> {
    let searches = candidates::sources().map(|source| (Stage::Candidates, source));
    let words = section::sources(mention::SECTIONS).chain(section::sources(pair::SECTIONS));
    searches
        .chain(words.map(|source| (Stage::FirstPass, source)))
        .collect()
}

/// The pairs that the first pass hands on, with the features in use.
pub fn describe(mentions: &[InText], pass: &FirstPass, usage: &Usage) -> Pairs {
    let (pairs, mut columns) = (pass.likely_pairs(), Vec::new());
    let ranked: Vec<Ranked> = (0..mentions.len())
        .map(|mention| Ranked { pass, mention })
        .collect();
    for (side, rows) in sides(&pairs) {
        let mut described = side.columns(section::features(mention::SECTIONS), usage, mentions);
        described.extend(side.columns(scores::OF_MENTION, usage, &ranked));
        columns.extend(spread(described, &rows));
    }

    let plain: Vec<Pair> = pairs
        .iter()
        .map(|&pair| Pair::new(mentions, pair))
        .collect();
    columns.extend(Side::PAIR.columns(section::features(pair::SECTIONS), usage, &plain));
    let kept: Vec<Kept> = pairs
        .iter()
        .map(|&pair| Kept::new(mentions, pass, pair))
        .collect();
    columns.extend(Side::PAIR.columns(scores::OF_PAIR, usage, &kept));

    let samples: Vec<Vec<usize>> = pairs
        .iter()
        .map(|&pair| fit::sample(mentions, pass, pair))
        .collect();
    let alone: Vec<Vec<usize>> = (0..mentions.len()).map(|anaphor| vec![anaphor]).collect();
    for (side, later) in [(fit::ANAPHOR, &alone), (fit::FOLLOWERS, &pass.followers)] {
        let rows = pairs.iter().zip(&samples);
        let fits = rows.map(|(&(anaphor, _), earlier)| Fit {
            mentions,
            later: &later[anaphor as usize],
            earlier,
        });
        columns.extend(side.columns(fit::FEATURES, usage, &fits.collect::<Vec<_>>()));
    }
    Pairs { pairs, columns }
}
