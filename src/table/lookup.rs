//! Finds columns and features by the names that users type.

use foldhash::{HashMap, HashSet};

use super::spelling::composed;
use super::{Dataset, Feature, Split};
use crate::error::{Error, Result};

/// A list of names, prepared for many look-ups.
pub struct NameIndex<'a> {
    names: Vec<&'a str>,
    exact: HashMap<&'a str, usize>,
    /// By the name in lower case. It is `None` where several names share that.
    caseless: HashMap<String, Option<usize>>,
}

fn caseless(name: &str) -> String {
    composed(name).to_lowercase()
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut index = Self {
            names: names.into_iter().collect(),
            exact: HashMap::default(),
            caseless: HashMap::default(),
        };
        for (at, name) in index.names.iter().enumerate() {
            index.exact.entry(name).or_insert(at);
            let alike = index.caseless.entry(caseless(name));
            alike.and_modify(|only| *only = None).or_insert(Some(at));
        }
        index
    }

    /// The position of `name`, or else of the only name that differs from it in letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.exact.get(name).copied();
        exact.or_else(|| *self.caseless.get(&caseless(name))?)
    }

    /// As `position`, with an error that suggests the nearest column.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.position(name)
            .ok_or_else(|| Error::unknown("column", name, &self.names))
    }

    pub fn has_exactly(&self, name: &str) -> bool {
        self.exact.contains_key(name)
    }

    /// Whether any name is `name`, in whatever letter case.
    pub fn has(&self, name: &str) -> bool {
        self.caseless.contains_key(&caseless(name))
    }
}

/// One look-up, as by [`NameIndex::find`].
pub fn find_column<S: AsRef<str>>(names: &[S], name: &str) -> Result<usize> {
    NameIndex::new(names.iter().map(AsRef::as_ref)).find(name)
}

impl Dataset {
    pub fn column_names(&self) -> NameIndex<'_> {
        NameIndex::new(self.columns.iter().map(|column| column.name.as_str()))
    }

    /// The named features in the order given, each once. `colour.red` names the indicator of a level.
    pub fn features_named(&self, names: &[String]) -> Result<Vec<Feature>> {
        let whole = self.features();
        let index = NameIndex::new(
            whole
                .iter()
                .map(|feature| feature.source(self).name.as_str()),
        );
        let exact = |name: &str| index.exact.get(name).map(|&at| whole[at]);
        let indicator = |name: &str| {
            name.match_indices('.').find_map(|(dot, _)| {
                let feature = exact(&name[..dot])?;
                let level = Some(feature.source(self).code_of(&name[dot + 1..])?);
                Some(Feature { level, ..feature })
            })
        };
        let (mut features, mut seen) = (Vec::new(), HashSet::default());
        for name in names {
            let feature = exact(name)
                .or_else(|| indicator(name))
                .or_else(|| index.position(name).map(|at| whole[at]))
                .ok_or_else(|| self.no_such_feature(name))?;
            if seen.insert(feature) {
                features.push(feature);
            }
        }
        Ok(features)
    }

    fn no_such_feature(&self, name: &str) -> Error {
        if self.column(name).is_ok() {
            return Error::failed(format!(
                "'{name}' is the label, a group or an ignored column, and not a feature"
            ));
        }
        let mut known = self.features();
        if name.contains('.') {
            known = Feature::one_hot(&known, self, &self.labelled_rows(Split::Train));
        }
        let names = known.iter().map(|feature| feature.name(self));
        Error::unknown("feature", name, names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Column, Role};

    #[test]
    fn letter_case_is_forgiven_unless_it_tells_two_names_apart() {
        let index = NameIndex::new(["ab", "AB", "Caf\u{e9}"]);
        let found = ["AB", "Ab", "cafe\u{301}"].map(|name| index.position(name));
        assert_eq!(found, [Some(1), None, Some(2)]);
        assert!(index.has("Ab"));
    }

    #[test]
    fn features_are_found_whole_or_by_level_and_the_label_is_none() {
        let colour = Column::from_levels("colour", ["blue", "red"]);
        let label = Column::from_levels("class", ["a", "b"]);
        let columns = vec![(Role::Feature, colour), (Role::Label, label)];
        let data = Dataset::new(columns, [2, 0, 0], None);
        let named = |list: &str| data.features_named(&crate::text::split_list(list));
        let levels = named("colour.red,Colour,colour").unwrap();
        let levels: Vec<_> = levels.iter().map(|feature| feature.level).collect();
        assert_eq!(levels, [Some(2), None]);
        let complaint = |list| named(list).unwrap_err().to_string();
        assert!(complaint("class").contains("not a feature"));
        assert!(complaint("colour.rde").contains("did you mean 'colour.red'"));
    }
}
