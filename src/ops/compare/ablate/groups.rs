//! The groups of features that an ablation removes, from the words that name them.

use crate::coref::features::{FeatureSet, is_glob, matches_glob};
use crate::engine::limits::MOST_ABLATED_GROUPS;
use crate::error::{Error, Result};
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::workspace::Workspace;
use crate::table::{Dataset, Feature};

/// Stands for every group.
pub const ALL: &str = "all";

/// A feature that the full model reads.
pub struct Member {
    pub name: String,
    /// It differs from the name for one level of a column.
    pub column: String,
    /// Its declared group, or else its column.
    pub group: String,
}

#[derive(Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub features: Vec<String>,
}

impl Member {
    fn names(&self) -> [&String; 3] {
        [&self.name, &self.column, &self.group]
    }
}

/// One group for each word: a group, a feature, a glob, or `NAME=a+b`. The word `all` gives one for every group.
pub fn groups_named(words: &[String], members: &[Member]) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for word in words {
        for group in groups_of(word, members)? {
            match groups.iter().find(|known| known.name == group.name) {
                None => groups.push(group),
                Some(known) if *known == group => {}
                Some(_) => {
                    return Err(Error::usage(format!(
                        "two groups are named '{}'",
                        group.name
                    )));
                }
            }
        }
    }
    allow(groups.len())?;
    Ok(groups)
}

/// The same features, with a group's name in place of all its members.
pub fn in_few_words(members: &[Member], features: Vec<String>) -> Vec<String> {
    let (given, others): (Vec<&Member>, Vec<&Member>) = members
        .iter()
        .partition(|member| features.contains(&member.name));
    let mut words = Vec::new();
    for Member { name, group, .. } in given {
        // A user's column may have the name of a group, and then it is that column which the name means.
        let is_whole = others
            .iter()
            .all(|other| other.group != *group && other.column != *group);
        let word = if is_whole { group } else { name };
        if !words.contains(word) {
            words.push(word.clone());
        }
    }
    words
}

fn allow(groups: usize) -> Result<()> {
    if groups > MOST_ABLATED_GROUPS {
        return Err(Error::usage(format!(
            "an ablation takes up to {MOST_ABLATED_GROUPS} groups, and this has more; \
             join features with --groups 'gene_*,clinical=age+sex', or `select` first and give --features RUN"
        )));
    }
    Ok(())
}

fn groups_of(word: &str, members: &[Member]) -> Result<Vec<Group>> {
    let group = |name: &str, is_in: &[bool]| {
        let chosen = members.iter().zip(is_in).filter(|&(_, &is_in)| is_in);
        let features = chosen.map(|(member, _)| member.name.clone()).collect();
        vec![Group {
            name: name.to_string(),
            features,
        }]
    };
    let unknown = match matching(word, members) {
        Ok(is_in) => return Ok(group(word, &is_in)),
        Err(unknown) => unknown,
    };
    if word.eq_ignore_ascii_case(ALL) {
        return every_group(members);
    }
    let (name, parts) = word.split_once('=').ok_or(unknown)?;
    if name.trim().is_empty() {
        return Err(Error::usage(format!(
            "'{word}' needs a name before the =, as in size=height+weight"
        )));
    }
    let mut is_in = vec![false; members.len()];
    for part in parts.split('+') {
        for (is_in, is_in_part) in is_in.iter_mut().zip(matching(part.trim(), members)?) {
            *is_in |= is_in_part;
        }
    }
    Ok(group(name.trim(), &is_in))
}

/// In the order of their first features.
fn every_group(members: &[Member]) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for Member { name, group, .. } in members {
        match groups.iter_mut().find(|known| known.name == *group) {
            Some(known) => known.features.push(name.clone()),
            None => groups.push(Group {
                name: group.clone(),
                features: vec![name.clone()],
            }),
        }
        allow(groups.len())?;
    }
    Ok(groups)
}

/// Whether `word` names each member: exactly, or else in any letter case, or else as a glob.
fn matching(word: &str, members: &[Member]) -> Result<Vec<bool>> {
    let lower = word.to_lowercase();
    let tests: [&dyn Fn(&Member) -> bool; 3] = [
        &|member| member.names().iter().any(|name| *name == word),
        &|member| {
            member
                .names()
                .iter()
                .any(|name| name.to_lowercase() == lower)
        },
        &|member| is_glob(word) && matches_glob(word, &member.name),
    ];
    let mut answers = tests
        .into_iter()
        .map(|test| Vec::from_iter(members.iter().map(test)));
    answers.find(|is_in| is_in.contains(&true)).ok_or_else(|| {
        let mut known = Vec::from_iter(members.iter().flat_map(Member::names));
        known.sort_unstable();
        known.dedup();
        Error::unknown("group or feature of this model", word, known)
    })
}

/// The columns of extracted pairs have their set's groups.
pub fn members_of_table(data: &Dataset, features: &[Feature]) -> Vec<Member> {
    let declared = FeatureSet::of_table(data).map_or(Vec::new(), FeatureSet::entries);
    let member = |feature: &Feature| {
        let column = feature.source(data).name.as_str();
        let entry = declared.iter().find(|entry| entry.name == column);
        Member {
            name: feature.name(data),
            column: column.to_string(),
            group: entry.map_or(column, |entry| entry.group.name()).to_string(),
        }
    };
    features.iter().map(member).collect()
}

pub fn members_of_resolver(workspace: &Workspace, full: &Resolve) -> Result<Vec<Member>> {
    if let Some(pairs) = &full.pairs.table {
        let data = workspace.lab.dataset(pairs)?;
        return Ok(members_of_table(
            &data,
            &full.pairs.choice().of_table(&data)?,
        ));
    }
    let set = full
        .pairs
        .feature_set(&full.input)
        .ok_or_else(|| Error::usage("this system has no features to leave out; give --layers"))?;
    let usage = full.pairs.choice().of_set(set)?;
    let mut members = Vec::new();
    for (group, columns) in full.pairs.choice().groups(set) {
        for column in columns {
            let is_of_it = |name: &&String| name.split('.').next() == Some(&column);
            members.extend(usage.names().iter().filter(is_of_it).map(|name| Member {
                name: name.clone(),
                column: column.clone(),
                group: group.name().to_string(),
            }));
        }
    }
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(list: &str) -> Result<Vec<String>> {
        let members = [("a1", "near"), ("b", "b"), ("a2", "near"), ("x=y", "x=y")];
        let members = members.map(|(name, group)| Member {
            name: name.into(),
            column: name.into(),
            group: group.into(),
        });
        let groups = groups_named(&crate::text::split_list(list), &members)?;
        let spelt = |group: &Group| format!("{}: {}", group.name, group.features.join(" "));
        Ok(groups.iter().map(spelt).collect())
    }

    #[test]
    fn a_word_is_a_group_a_feature_a_glob_or_a_sum_of_them() {
        assert_eq!(named("all,b").unwrap(), ["near: a1 a2", "b: b", "x=y: x=y"]);
        assert_eq!(
            named("NEAR,a2,a?,mine=b+a1,x=y").unwrap(),
            [
                "NEAR: a1 a2",
                "a2: a2",
                "a?: a1 a2",
                "mine: a1 b",
                "x=y: x=y"
            ]
        );
    }

    #[test]
    fn an_unknown_or_repeated_name_is_refused() {
        let complaint = |list| named(list).unwrap_err().to_string();
        assert!(complaint("neer").contains("did you mean 'near'"));
        assert!(complaint("mine=b+c*").contains("'c*'"));
        assert!(complaint("b,b=a1").contains("two groups"));
    }
}
