//! Spells the codes of extracted features by their names, for people. What is stored keeps the codes.

use foldhash::HashMap;

use crate::coref::features::FeatureSet;
use crate::engine::steps::Step;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::coref::resolve::spec::Resolve;
use crate::store::tables::{RuleRow, TreeNodeRow};
use crate::store::{DataRef, RunRecord};

/// A code as a table holds it, and its name.
type Named = (String, &'static str);

/// By column. The default names nothing.
#[derive(Default)]
pub struct Legend(HashMap<String, Vec<Named>>);

/// What a condition asks of a value.
enum Test<'a> {
    Among(Vec<&'a str>),
    /// From the first number, and below the second.
    Within(f64, f64),
}

impl Test<'_> {
    fn admits(&self, code: &str) -> bool {
        match self {
            Self::Among(codes) => codes.contains(&code),
            Self::Within(low, high) => code.parse().is_ok_and(|code| (*low..*high).contains(&code)),
        }
    }
}

fn comparison<'a>(operator: &str, operand: &'a str) -> Option<Test<'a>> {
    Some(match operator {
        "=" => Test::Among(vec![operand]),
        "in" => Test::Among(
            operand
                .strip_prefix('{')?
                .strip_suffix('}')?
                .split(", ")
                .collect(),
        ),
        "<" => Test::Within(f64::MIN, operand.parse().ok()?),
        ">=" => Test::Within(operand.parse().ok()?, f64::MAX),
        _ => return None,
    })
}

/// Reads a tree's `gender < 1.5` as a column and a test.
fn read_branch(text: &str) -> Option<(&str, Test<'_>)> {
    let (column, rest) = text.split_once(' ')?;
    let (operator, operand) = rest.split_once(' ')?;
    Some((column, comparison(operator, operand)?))
}

/// Reads a rule's `(gender=1)` or `(0.5<=gender<2.5)`.
fn read_condition(text: &str) -> Option<(&str, Test<'_>)> {
    let text = text.strip_prefix('(')?.strip_suffix(')')?;
    if let Some((low, rest)) = text.split_once("<=") {
        let (column, high) = rest.split_once('<')?;
        return Some((column, Test::Within(low.parse().ok()?, high.parse().ok()?)));
    }
    [">=", "<", "="].into_iter().find_map(|operator| {
        let (column, operand) = text.split_once(operator)?;
        Some((column, comparison(operator, operand)?))
    })
}

impl Legend {
    fn of_set(set: FeatureSet) -> Self {
        let named = set
            .entries()
            .into_iter()
            .map(|entry| (entry.name, entry.values.names()));
        Self(named.filter(|(_, names)| !names.is_empty()).collect())
    }

    /// Only a table that descends from an `extract` has one. Another's columns may mean anything.
    pub fn of_data(lab: &Lab, data: &DataRef) -> Result<Self> {
        let extracted = lab
            .lineage(data)?
            .into_iter()
            .find_map(|made| match made.step {
                Step::Extract { extraction, .. } => Some(extraction.features),
                _ => None,
            });
        Ok(extracted.map(Self::of_set).unwrap_or_default())
    }

    pub fn of_run(lab: &Lab, run: &RunRecord) -> Result<Self> {
        let (set, table) = match Spec::of(run)?.get::<Resolve>() {
            Some(Resolve { pairs, .. }) => (pairs.features, pairs.table.clone()),
            None => (None, run.data.clone()),
        };
        match table {
            Some(table) => Self::of_data(lab, &table),
            None => Ok(set.map(Self::of_set).unwrap_or_default()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self, column: &str, code: &str) -> Option<&'static str> {
        let found = self.0.get(column)?.iter().find(|(known, _)| known == code);
        found.map(|&(_, name)| name)
    }

    /// The names of the values that pass all the tests, and of the others. `None` if none passes.
    fn divide(&self, column: &str, tests: &[Test]) -> Option<[Vec<&'static str>; 2]> {
        let mut sides = [Vec::new(), Vec::new()];
        for (code, name) in self.0.get(column)? {
            let fails = !tests.iter().all(|test| test.admits(code));
            sides[usize::from(fails)].push(*name);
        }
        (!sides[0].is_empty()).then_some(sides)
    }

    /// A run's tree. Each branch names the values that reach it, so two cuts in a row may leave just one.
    pub fn tree(lab: &Lab, run: &RunRecord) -> Result<Vec<TreeNodeRow>> {
        let nodes: Vec<TreeNodeRow> = lab.store.rows(run.id)?;
        if nodes.is_empty() {
            return Ok(nodes);
        }
        Ok(Self::of_run(lab, run)?.name_branches(nodes))
    }

    fn name_branches(&self, mut nodes: Vec<TreeNodeRow>) -> Vec<TreeNodeRow> {
        let by_number: HashMap<usize, &TreeNodeRow> =
            nodes.iter().map(|row| (row.node, row)).collect();
        // A parent comes before its children, so no edited store can make a circle.
        let parent = |node: usize| {
            by_number[&node]
                .parent
                .filter(|above| *above < node && by_number.contains_key(above))
        };
        let named = |node: &TreeNodeRow| {
            let (column, _) = read_branch(node.test.as_deref()?)?;
            if !self.0.contains_key(column) {
                return self.name_indicator(node.test.as_deref()?);
            }
            let path = std::iter::successors(Some(node.node), |&number| parent(number));
            let branches =
                path.filter_map(|number| read_branch(by_number[&number].test.as_deref()?));
            let tests: Vec<Test> = branches
                .filter(|branch| branch.0 == column)
                .map(|branch| branch.1)
                .collect();
            let [passed, failed] = self.divide(column, &tests)?;
            Some(match (&passed[..], &failed[..]) {
                ([name], _) => format!("{column} = {name}"),
                (_, [name]) => format!("{column} != {name}"),
                (_, [_, ..]) if failed.len() < passed.len() => {
                    format!("{column} not in {{{}}}", failed.join(", "))
                }
                _ => format!("{column} in {{{}}}", passed.join(", ")),
            })
        };
        let texts: Vec<Option<String>> = nodes.iter().map(named).collect();
        for (node, text) in nodes.iter_mut().zip(texts) {
            node.test = text.or(node.test.take());
        }
        nodes
    }

    /// Names the level in a one-hot `pair_pronoun.3 = 1`.
    fn name_indicator(&self, text: &str) -> Option<String> {
        let (column, rest) = text.split_once('.')?;
        let (code, rest) = rest.split_at(rest.find([' ', '='])?);
        Some(format!("{column}.{}{rest}", self.name(column, code)?))
    }

    /// A run's rules.
    pub fn rules(lab: &Lab, run: &RunRecord) -> Result<Vec<RuleRow>> {
        let mut rules: Vec<RuleRow> = lab.store.rows(run.id)?;
        if !rules.is_empty() {
            let legend = Self::of_run(lab, run)?;
            for rule in &mut rules {
                rule.conditions = legend.name_conditions(&rule.conditions);
            }
        }
        Ok(rules)
    }

    fn name_conditions(&self, conditions: &str) -> String {
        let named = |text: &str| {
            let (column, test) = read_condition(text)?;
            let Some([passed, _]) = self.divide(column, &[test]) else {
                return Some(format!(
                    "({}",
                    self.name_indicator(text.strip_prefix('(')?)?
                ));
            };
            Some(format!("({column}={})", passed.join("|")))
        };
        let texts = conditions
            .split('&')
            .map(|text| named(text).unwrap_or_else(|| text.to_string()));
        texts.collect::<Vec<_>>().join("&")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The branches of a tree in which each node is the child of the one before.
    fn path(set: FeatureSet, tests: &[&str]) -> Vec<String> {
        let node = |(test, node): (&&str, usize)| TreeNodeRow {
            node,
            parent: Some(node - 1),
            feature: None,
            test: Some(test.to_string()),
            n: 1,
            prediction: String::new(),
            errors: 0,
        };
        let nodes = Legend::of_set(set).name_branches(tests.iter().zip(1..).map(node).collect());
        nodes.into_iter().filter_map(|node| node.test).collect()
    }

    #[test]
    fn a_branch_names_the_values_that_reach_it() {
        let tests = [
            "cand_gender >= 1.5",
            "sent_dist < 1.5",
            "cand_gender < 2.5",
            "alias >= 0.5",
            "number_agree < 1.5",
        ];
        let named = [
            "cand_gender not in {unknown, masculine}",
            "sent_dist < 1.5",
            "cand_gender = feminine",
            "alias = yes",
            "number_agree != different",
        ];
        assert_eq!(path(FeatureSet::Rich, &tests), named);
        let tests = [
            "pair_pronoun in {1, 3}",
            "pair_definite.2 = 1",
            "gender is missing",
        ];
        let named = [
            "pair_pronoun in {anaphor, both}",
            "pair_definite.candidate = 1",
            "gender is missing",
        ];
        assert_eq!(path(FeatureSet::Soon, &tests), named);
    }

    #[test]
    fn a_rule_names_codes_and_intervals_of_them_and_leaves_the_rest() {
        let legend = Legend::of_set(FeatureSet::Rich);
        assert_eq!(
            legend.name_conditions(
                "(cand_gender=2)&(0.5<=anaph_number<2.5)&(alias>=0.5)&(sent_dist=2)&(encloses=?)"
            ),
            "(cand_gender=feminine)&(anaph_number=singular|plural)&(alias=yes)&(sent_dist=2)&(encloses=?)"
        );
    }
}
