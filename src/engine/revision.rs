//! The revision of each part that a run uses, and the corrections that raised them.

use std::fmt;

/// A wrong result that a part gave before `revision`.
#[derive(Debug, PartialEq)]
pub struct Correction {
    pub part: &'static str,
    pub revision: u32,
    /// The only outputs, or tables of outputs, that it can change.
    /// A difference in any other is never put down to it.
    pub outputs: &'static [&'static str],
    pub what: &'static str,
}

/// For a correction of training or of a search, from which all else in a run follows.
const EVERY_OUTPUT: &[&str] = &["*"];

const AREAS_OVER_FOLDS: &str = "where folds lack a class, AUC is not taken of their pooled scores, and PR-AUC leaves out no fold";

/// Each raised revision of a run's part has an entry here.
const CORRECTIONS: &[Correction] = &[
    Correction {
        part: "select",
        revision: 2,
        outputs: &["metrics.stability"],
        what: "the stability index counts the features that could be chosen, and not all columns",
    },
    Correction {
        part: "scorer",
        revision: 2,
        outputs: &["metrics", "doc_metrics"],
        what: "a CoNLL-U mention counts in each entity that has it, and words that are cut differently are \
               compared by their characters",
    },
    Correction {
        part: "scorer",
        revision: 3,
        outputs: &["metrics", "doc_metrics"],
        what: "words and names are the same whether their accents are composed or decomposed",
    },
    Correction {
        part: "corpus formats",
        revision: 2,
        outputs: &[
            "artifacts.chains.dev",
            "artifacts.chains.test",
            "metrics",
            "doc_metrics",
        ],
        what: "a predicted mention with a gap never crosses another of its entity",
    },
    Correction {
        part: "rich features",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "a feature that is left out is read nowhere, and the first pass has four folds, each with a lexicon \
               built without it",
    },
    Correction {
        part: "rich resolver",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "quotations are given their speakers, and people with conflicting names or genders are kept apart",
    },
    Correction {
        part: "span finder",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "its networks are trained for longer and rounded, and a doubtful mention that is linked to nothing is dropped",
    },
    Correction {
        part: "soon features",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "--link entity keeps speakers apart only if the features that tell them are in use",
    },
    Correction {
        part: "class matching",
        revision: 2,
        outputs: &["metrics", "artifacts.predictions.test"],
        what: "under --test-on, the class 1.0 of one dataset is the class 1 of the other",
    },
    Correction {
        part: "python",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "an estimator gets classes in their own type or as 0 to n - 1, a pipeline's first step decides on a \
               frame, and one-against-one margins are no class scores",
    },
    Correction {
        part: "pipeline features",
        revision: 2,
        outputs: &[
            "models",
            "selected",
            "saved_models",
            "frequencies",
            "metrics.stability",
            "benchmark_scores",
            "benchmark_stability",
        ],
        what: "a pipeline has only the features that reach its last step",
    },
    exact_cuts("tree", &["tree_nodes"]),
    exact_cuts("c45", &["tree_nodes"]),
    exact_cuts("lem2", &["rules"]),
    Correction {
        part: "class counts",
        revision: 2,
        outputs: &["saved_models", "artifacts"],
        what: "a tree of many classes keeps each class's share of its nodes, and so gives probabilities",
    },
    Correction {
        part: "linear",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "each step of the solver lowers the objective, where rare classes made it diverge, and the zeros of a \
               large sparse table are left out of its sums",
    },
    Correction {
        part: "boost",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "a rare code such as -999 has a bin of its own",
    },
    Correction {
        part: "forest",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "a rare code such as -999 has a bin of its own",
    },
    Correction {
        part: "selected features",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "a linear model's penalty is not tuned on the rows that chose its features, and a feature that the \
               final model does not use is not selected",
    },
    Correction {
        part: "importance",
        revision: 2,
        outputs: &["importances"],
        what: "without a dev split it is measured in folds, and not on the rows that the model learnt from",
    },
    Correction {
        part: "areas",
        revision: 2,
        outputs: &[
            "metrics.auc",
            "metrics.pr_auc",
            "replicates",
            "interval_values",
            "difference_values",
            "ablation_values",
        ],
        what: AREAS_OVER_FOLDS,
    },
    Correction {
        part: "search by area",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: AREAS_OVER_FOLDS,
    },
    Correction {
        part: "evaluate",
        revision: 2,
        outputs: &["metrics", "artifacts.predictions.test"],
        what: "scores that are no probabilities are not cut at 0.5",
    },
    Correction {
        part: "benchmark",
        revision: 2,
        outputs: &["benchmark_scores", "benchmark_ranks", "benchmark_tests"],
        what: "scores tie within round-off in any unit, and no mean is taken over folds that lack a class",
    },
    Correction {
        part: "boruta",
        revision: 2,
        outputs: EVERY_OUTPUT,
        what: "its forests draw and shuffle whole groups, and order many levels by each tree's own rows",
    },
];

const fn exact_cuts(learner: &'static str, outputs: &'static [&'static str]) -> Correction {
    Correction {
        part: learner,
        revision: 2,
        outputs,
        what: "a cut is printed exactly as it is applied, and not to twelve digits",
    }
}

impl Correction {
    pub fn changes(&self, output: &str) -> bool {
        let table = output.split('.').next().unwrap_or(output);
        self.outputs == EVERY_OUTPUT
            || self.outputs.contains(&output)
            || self.outputs.contains(&table)
    }
}

impl fmt::Display for Correction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}: {}", self.part, self.revision, self.what)
    }
}

/// It is stored as it is printed, such as `select 2, tree 1`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Revisions(Vec<(String, u32)>);

impl Revisions {
    pub fn parse(text: &str) -> Self {
        let part = |entry: &str| {
            let (part, revision) = entry.rsplit_once(' ')?;
            Some((part.to_string(), revision.parse().ok()?))
        };
        Self(text.split(", ").filter_map(part).collect())
    }

    pub fn add(&mut self, part: &str, revision: u32) {
        if self.0.iter().all(|(known, _)| known != part) {
            self.0.push((part.to_string(), revision));
        }
    }

    /// Adds a part at the revision of its latest correction.
    pub fn add_latest(&mut self, part: &str) {
        let of_part = CORRECTIONS.iter().filter(|entry| entry.part == part);
        self.add(part, of_part.map(|entry| entry.revision).max().unwrap_or(1));
    }

    pub fn add_all(&mut self, other: &Self) {
        for (part, revision) in &other.0 {
            self.add(part, *revision);
        }
    }

    /// Format 1 named only some parts. The others had their first revision.
    fn of(&self, part: &str) -> u32 {
        let found = self.0.iter().find(|(known, _)| known == part);
        found.map_or(1, |&(_, revision)| revision)
    }

    pub fn is_ahead_of(&self, today: &Self) -> bool {
        self.0
            .iter()
            .any(|(part, revision)| *revision > today.of(part))
    }

    /// What has been corrected between these revisions and today's.
    pub fn corrections_up_to(&self, today: &Self) -> Vec<&'static Correction> {
        let is_since = |correction: &&Correction| {
            self.of(correction.part) < correction.revision
                && correction.revision <= today.of(correction.part)
        };
        CORRECTIONS.iter().filter(is_since).collect()
    }
}

impl fmt::Display for Revisions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self
            .0
            .iter()
            .map(|(part, revision)| format!("{part} {revision}"));
        out.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::LEARNERS;

    #[test]
    fn a_correction_applies_only_to_older_runs_of_its_own_part() {
        let count = |then, today| {
            Revisions::parse(then)
                .corrections_up_to(&Revisions::parse(today))
                .len()
        };
        assert_eq!(count("select 1, knn 1", "select 2, knn 1"), 1);
        assert_eq!(count("select 2, knn 1", "select 2, knn 1"), 0);
        assert_eq!(count("fit 0, knn 1", "fit 1, knn 1"), 0);
    }

    #[test]
    fn every_raised_revision_of_a_learner_is_explained() {
        for kind in LEARNERS {
            let entries = CORRECTIONS.iter().filter(|entry| entry.part == kind.name);
            assert_eq!(entries.count() as u32 + 1, kind.revision, "{}", kind.name);
        }
    }
}
