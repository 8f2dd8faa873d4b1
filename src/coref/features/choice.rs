//! From the words of `--use` and `--without` to features.

use std::collections::BTreeSet;

use super::declaration::Side;
use super::{FeatureSet, Group, Source, named, own};
use crate::coref::Attribute;
use crate::error::{Error, Result};
use crate::table::{Dataset, Feature};

/// Each word is a feature, a group or a glob. One of `used` may also be a level, as in `anaph_kind.name`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Choice<'a> {
    /// Empty for all.
    pub used: &'a [String],
    pub without: &'a [String],
    /// They add the group `own` to a set.
    pub attributes: &'a [Attribute],
}

impl Choice<'_> {
    pub fn is_given(self) -> bool {
        !self.used.is_empty() || !self.without.is_empty()
    }

    /// All that it chooses among.
    pub fn groups(self, set: FeatureSet) -> Vec<(Group, Vec<String>)> {
        let own = Vec::from_iter(self.attributes.iter().flat_map(own::names));
        let mut groups = set.groups();
        groups.extend((!own.is_empty()).then_some((Group::Own, own)));
        groups
    }

    pub fn of_set(self, set: FeatureSet) -> Result<Usage> {
        let groups = self.groups(set);
        let names = groups.iter().flat_map(|group| group.1.clone()).collect();
        self.among(&Known { names, groups }).map(Usage::new)
    }

    /// In column order. A table has the groups of the set whose features it has.
    pub fn of_table(self, data: &Dataset) -> Result<Vec<Feature>> {
        if !self.is_given() {
            return Ok(data.features());
        }
        let known = Known {
            names: data
                .features()
                .iter()
                .map(|feature| feature.name(data))
                .collect(),
            groups: FeatureSet::of_table(data).map_or(Vec::new(), FeatureSet::groups),
        };
        named(data, &self.among(&known)?)
    }

    fn among(self, known: &Known) -> Result<Vec<String>> {
        let mut chosen: BTreeSet<&str> = BTreeSet::new();
        if self.used.is_empty() {
            chosen.extend(known.names.iter().map(String::as_str));
        }
        for word in self.used {
            match known.features(word) {
                Err(_) if known.column_of(word).is_some() => chosen.extend([word.as_str()]),
                features => chosen.extend(features?),
            }
        }
        for word in self.without {
            let left_out = known.features(word)?;
            chosen.retain(|name| {
                !known
                    .column_of(name)
                    .is_some_and(|column| left_out.contains(column))
            });
        }
        if chosen.is_empty() {
            return Err(Error::usage(
                "--without leaves no feature to learn from; leave out fewer",
            ));
        }
        Ok(chosen.into_iter().map(String::from).collect())
    }
}

struct Known {
    names: Vec<String>,
    groups: Vec<(Group, Vec<String>)>,
}

impl Known {
    fn name(&self, word: &str) -> Option<&str> {
        self.names
            .iter()
            .map(String::as_str)
            .find(|&name| name == word)
    }

    /// The feature that a word names, or of which it names a level.
    fn column_of(&self, word: &str) -> Option<&str> {
        let mut before_dots = word.match_indices('.').map(|(dot, _)| &word[..dot]);
        self.name(word)
            .or_else(|| before_dots.find_map(|start| self.name(start)))
    }

    /// A feature's own name comes first, since a user's column may be called anything.
    fn features(&self, word: &str) -> Result<BTreeSet<&str>> {
        if let Some(name) = self.name(word) {
            return Ok(BTreeSet::from([name]));
        }
        if let Some((_, members)) = self.groups.iter().find(|(group, _)| group.name() == word) {
            return Ok(members.iter().filter_map(|name| self.name(name)).collect());
        }
        let names = self.names.iter().map(String::as_str);
        if !is_glob(word) {
            let groups = self.groups.iter().map(|(group, _)| group.name());
            return Err(Error::unknown("feature", word, groups.chain(names)));
        }
        let matched: BTreeSet<&str> = names.filter(|name| matches_glob(word, name)).collect();
        if matched.is_empty() {
            return Err(Error::failed(format!(
                "no feature matches '{word}'; `features SET` and `describe DATASET` list the names"
            )));
        }
        Ok(matched)
    }
}

pub fn is_glob(word: &str) -> bool {
    word.contains(['*', '?'])
}

/// `*` stands for any characters, and `?` for one.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    let letters: Vec<char> = name.chars().collect();
    // For each length: whether the glob so far matches the start of the name that is so long.
    let mut reached = vec![false; letters.len() + 1];
    reached[0] = true;
    for symbol in glob.chars() {
        if symbol == '*' {
            (1..reached.len()).for_each(|length| reached[length] |= reached[length - 1]);
            continue;
        }
        for (at, &letter) in letters.iter().enumerate().rev() {
            reached[at + 1] = reached[at] && (symbol == '?' || symbol == letter);
        }
        reached[0] = false;
    }
    reached[letters.len()]
}

/// The features of a set that are in use, and the single levels that are.
#[derive(Debug, Clone, PartialEq)]
pub struct Usage(Vec<String>);

impl Usage {
    pub fn new(mut names: Vec<String>) -> Self {
        names.sort_unstable();
        names.dedup();
        Self(names)
    }

    pub fn all(set: FeatureSet) -> Self {
        Self::new(set.names())
    }

    /// In byte order.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// Whether the whole feature is in use.
    pub(super) fn has(&self, feature: &str) -> bool {
        self.0
            .binary_search_by(|name| name.as_str().cmp(feature))
            .is_ok()
    }

    pub(super) fn levels(&self, feature: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(move |name| name.strip_prefix(feature)?.strip_prefix('.'))
    }

    pub(super) fn has_column(&self, feature: &str) -> bool {
        self.has(feature) || self.levels(feature).next().is_some()
    }

    pub fn has_vectors(&self) -> bool {
        super::rich::vector_entries()
            .iter()
            .any(|entry| self.has(&entry.name))
    }

    pub fn allows(&self, source: Source) -> bool {
        self.allows_on(Side::PAIR, source)
    }

    pub(super) fn allows_on(&self, side: Side, source: Source) -> bool {
        let is_used = |feature: &&str| self.has(&feature.replace("*_", side.prefix));
        source.features.iter().all(is_used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::split_list;

    fn chosen(used: &str, without: &str) -> Result<String> {
        let (used, without) = (&split_list(used), &split_list(without));
        let usage = Choice {
            used,
            without,
            attributes: &[],
        }
        .of_set(FeatureSet::Soon)?;
        Ok(usage.names().join(" "))
    }

    #[test]
    fn names_groups_globs_and_levels_add_up_in_any_order() {
        let expected = "alias gender.1 pair_definite pair_demonstrative properName";
        assert_eq!(
            chosen("names,pair_de*,gender.1,alias", "").unwrap(),
            expected
        );
        assert_eq!(chosen("gender.1,pair_d?*,names", "").unwrap(), expected);
        assert_eq!(
            chosen("names,gender.1", "agreement,alias").unwrap(),
            "properName"
        );
    }

    #[test]
    fn leaving_a_group_out_is_using_the_others() {
        let groups = FeatureSet::Soon.groups();
        for (left_out, _) in &groups {
            let others = groups.iter().filter(|(group, _)| group != left_out);
            let others = Vec::from_iter(others.map(|(group, _)| group.name())).join(",");
            assert_eq!(
                chosen("", left_out.name()).unwrap(),
                chosen(&others, "").unwrap()
            );
        }
    }

    #[test]
    fn a_word_that_names_nothing_is_refused_and_so_is_an_empty_choice() {
        let complaint = |used, without| chosen(used, without).unwrap_err().to_string();
        assert!(complaint("agrement", "").contains("did you mean 'agreement'"));
        assert!(complaint("", "x*").contains("no feature matches 'x*'"));
        assert!(complaint("", "*").contains("leaves no feature"));
    }

    #[test]
    fn a_glob_matches_the_whole_name() {
        let cases = [
            ("*", ""),
            ("a*", "a"),
            ("*_d?st", "sent_dist"),
            ("a*b*c", "abbcbc"),
            ("?", "é"),
        ];
        assert!(cases.iter().all(|(glob, name)| matches_glob(glob, name)));
        let cases = [("a", "ab"), ("*a", "ab"), ("?", ""), ("b*", "ab")];
        assert!(!cases.iter().any(|(glob, name)| matches_glob(glob, name)));
    }
}
