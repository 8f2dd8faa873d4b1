//! The conclusions of the paper's sections 8 and 9, each put to the study's own numbers.

use super::findings::{Family, Finding, Findings, protocol_name};
use super::spec::Dusek;
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::tables::select::spec::On;
use crate::render::{Cell, Table, p_value};
use crate::store::tables::ColumnFactsRow;

/// Figures closer than this print alike, and decide nothing.
const TIE: f64 = 0.0005;
const KEY_FEATURES: [&str; 4] = ["gen_agree", "num_agree", "cand_akt", "file_deepord_dist"];

struct Pass<'a> {
    findings: &'a Findings,
    on: On,
    columns: &'a [String],
}

type Check = fn(&Pass) -> Option<String>;

const CLAIMS: [(&str, Check); 15] = [
    ("Selected features beat all features, for kNN", |pass| {
        Some(pass.selection_helps("knn"))
    }),
    ("Selected features beat all features, for trees", |pass| {
        Some(pass.selection_helps("tree"))
    }),
    (
        "The best kNN and the best tree do not differ significantly",
        |pass| {
            let (span, p) = pass.findings.difference(pass.on)?;
            Some(verdict(span.low <= 0.0 && span.high >= 0.0, p_value(p)))
        },
    ),
    (
        "The best tree needs fewer features than the best kNN",
        |pass| {
            Some(lower(
                pass.best("tree")?.size as f64,
                pass.best("knn")?.size as f64,
                0,
            ))
        },
    ),
    (
        "The method matters more for trees than for kNN (range of F)",
        |pass| {
            Some(higher(
                pass.range_over_methods(Family::Tree)?,
                pass.range_over_methods(Family::Knn)?,
            ))
        },
    ),
    ("mRMR is the best method for trees", |pass| {
        let (claimed, others) = pass.against_others(Family::Tree, "mrmr", |method| {
            pass.best_f(Family::Tree, method)
        })?;
        Some(higher(claimed, others.into_iter().fold(f64::MIN, f64::max)))
    }),
    ("Mutual information is the worst method for trees", |pass| {
        let (claimed, others) = pass.against_others(Family::Tree, "mi", |method| {
            pass.best_f(Family::Tree, method)
        })?;
        Some(lower(
            claimed,
            others.into_iter().fold(f64::MAX, f64::min),
            3,
        ))
    }),
    ("mRMR gives kNN the fewest features (mean over k)", |pass| {
        let mean_size = |method: &str| {
            let series = pass.findings.series(pass.on, Family::Knn, method);
            (!series.is_empty()).then(|| {
                series.iter().map(|search| search.size as f64).sum::<f64>() / series.len() as f64
            })
        };
        let (claimed, others) = pass.against_others(Family::Knn, "mrmr", mean_size)?;
        Some(lower(
            claimed,
            others.into_iter().fold(f64::MAX, f64::min),
            1,
        ))
    }),
    ("mRMR is the steadiest over k (range of F)", |pass| {
        pass.mrmr_is_steadiest(Family::Knn)
    }),
    ("mRMR is the steadiest over cp (range of F)", |pass| {
        pass.mrmr_is_steadiest(Family::Tree)
    }),
    (
        "Both best models use gen_agree, num_agree, cand_akt and file_deepord_dist",
        |pass| {
            if KEY_FEATURES
                .iter()
                .any(|name| !pass.columns.iter().any(|column| column == name))
            {
                return Some("cannot say: the table lacks some".to_string());
            }
            let bests = [pass.best("knn")?, pass.best("tree")?];
            let shared: Vec<&str> = KEY_FEATURES
                .into_iter()
                .filter(|name| bests.iter().all(|best| uses(best, name)))
                .collect();
            Some(verdict(
                shared.len() == KEY_FEATURES.len(),
                format!(
                    "both use {}",
                    if shared.is_empty() {
                        "none".into()
                    } else {
                        shared.join(", ")
                    }
                ),
            ))
        },
    ),
    (
        "Both best models use topic-focus articulation (tfa)",
        |pass| {
            if !pass.columns.iter().any(|column| column.contains("tfa")) {
                return Some("cannot say: the table has none".to_string());
            }
            let users = [pass.best("knn")?, pass.best("tree")?]
                .into_iter()
                .filter(|best| uses(best, "tfa"))
                .count();
            Some(verdict(users == 2, format!("{users} of 2 do")))
        },
    ),
    (
        "Ranked search beats greedy search over the fixed pool",
        |pass| {
            let best_f = |greedy: bool| {
                pass.findings
                    .best_where(pass.on, |search| (search.method == "greedy") == greedy)
            };
            Some(higher(
                best_f(false)?.trial.test_f,
                best_f(true)?.trial.test_f,
            ))
        },
    ),
    (
        "Trees do better on categorical than on one-hot features",
        |pass| {
            let best_f = |family| {
                pass.findings
                    .best_where(pass.on, |search| search.family == family)
            };
            Some(higher(
                best_f(Family::Tree)?.trial.test_f,
                best_f(Family::OneHotTree)?.trial.test_f,
            ))
        },
    ),
    (
        "The method matters more than the learner (range of F)",
        |pass| {
            let by_method = pass
                .range_over_methods(Family::Tree)?
                .max(pass.range_over_methods(Family::Knn)?);
            Some(higher(
                by_method,
                (pass.best("tree")?.trial.test_f - pass.best("knn")?.trial.test_f).abs(),
            ))
        },
    ),
];

pub fn table(lab: &Lab, findings: &Findings, study: &Dusek) -> Result<Table> {
    let facts = lab.store.facts::<ColumnFactsRow>(&study.data.hash)?;
    let columns: Vec<String> = facts.into_iter().map(|column| column.name).collect();
    let title = "Do the paper's conclusions hold here? The first three are tests; the others compare single figures.";
    let mut table = Table::new("claims", title, &["claim"]);
    table
        .columns
        .extend(findings.protocols.iter().map(|&on| protocol_name(on)));
    for (claim, check) in CLAIMS {
        let verdicts = findings.protocols.iter().map(|&on| {
            check(&Pass {
                findings,
                on,
                columns: &columns,
            })
        });
        let cells = verdicts
            .map(|verdict| Cell::Text(verdict.unwrap_or_else(|| "runs are missing".to_string())));
        table
            .rows
            .push([claim.into()].into_iter().chain(cells).collect());
    }
    Ok(table)
}

fn verdict(holds: bool, evidence: String) -> String {
    format!("{}: {evidence}", if holds { "yes" } else { "no" })
}

fn compared(claimed: f64, other: f64, holds: bool, digits: usize) -> String {
    let evidence = format!("{claimed:.digits$} vs {other:.digits$}");
    if (claimed - other).abs() < TIE {
        format!("tie: {evidence}")
    } else {
        verdict(holds, evidence)
    }
}

fn higher(claimed: f64, other: f64) -> String {
    compared(claimed, other, claimed > other, 3)
}

fn lower(claimed: f64, other: f64, digits: usize) -> String {
    compared(claimed, other, claimed < other, digits)
}

fn range(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    Some(values.clone().reduce(f64::max)? - values.reduce(f64::min)?)
}

fn uses(search: &Finding, name: &str) -> bool {
    search.features.iter().any(|feature| feature.contains(name))
}

impl Pass<'_> {
    fn best(&self, learner: &str) -> Option<&Finding> {
        self.findings.best(self.on, learner)
    }

    fn selection_helps(&self, learner: &str) -> String {
        let Some((_, span, p)) = self.findings.gain(self.on, learner) else {
            return "not tested".to_string();
        };
        let evidence = format!("{:+.3}, {}", span.estimate, p_value(p));
        match span.low <= 0.0 && span.high >= 0.0 {
            true => format!("cannot decide: {evidence}"),
            false => verdict(span.estimate > 0.0, evidence),
        }
    }

    fn best_f(&self, family: Family, method: &str) -> Option<f64> {
        self.findings
            .best_of(self.on, family, method)
            .map(|best| best.trial.test_f)
    }

    fn range_over_methods(&self, family: Family) -> Option<f64> {
        let scores: Option<Vec<f64>> = family
            .methods()
            .iter()
            .map(|method| self.best_f(family, method))
            .collect();
        range(scores?.into_iter())
    }

    fn against_others(
        &self,
        family: Family,
        claimed: &str,
        figure: impl Fn(&str) -> Option<f64>,
    ) -> Option<(f64, Vec<f64>)> {
        let others = family
            .methods()
            .iter()
            .filter(|&&method| method != claimed)
            .map(|method| figure(method));
        Some((figure(claimed)?, others.collect::<Option<_>>()?))
    }

    fn mrmr_is_steadiest(&self, family: Family) -> Option<String> {
        let spread = |method: &str| {
            range(
                self.findings
                    .series(self.on, family, method)
                    .iter()
                    .map(|search| search.trial.test_f),
            )
        };
        let (claimed, others) = self.against_others(family, "mrmr", spread)?;
        Some(lower(
            claimed,
            others.into_iter().fold(f64::MAX, f64::min),
            3,
        ))
    }
}
