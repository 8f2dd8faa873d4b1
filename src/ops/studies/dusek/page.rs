//! Dušek's Tables 2 to 7, the grid behind his Figure 2, and his conclusions.

use super::claims;
use super::findings::{Family, Finding, Findings, STALLED_BELOW, Span, protocol_name};
use super::spec::Dusek;
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::tables::select::spec::On;
use crate::render::{Cell, Page, Table};
use crate::store::{RunRecord, row};
use crate::table::Split;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, study: &Dusek) -> Result<()> {
    let findings = Findings::of(lab, run, &study.on)?;
    if page.is_short {
        page.table(gains(&findings).without(&["run", "all_run", "unit"]));
        add_stalled(page, &findings);
        if study.on.contains(&On::Test) {
            page.paragraph("Rows marked `test` follow the paper, which chooses on the test split, so they are too high.");
        }
        page.suggest(
            format!("show {} --table claims", run.id),
            "which of the paper's conclusions hold",
        );
        return Ok(());
    }
    let mut guide =
        "Every F is measured on the test split; `all` is F on all features.".to_string();
    if study.on.contains(&On::Test) {
        guide += " Rows marked `test` follow the paper, which chooses features and settings on that same split, so they are too high.";
    }
    for on in study.on.iter().filter(|&&on| on != On::Test) {
        guide += &format!(
            " Rows marked `{0}` choose everything on {0}, and are fair estimates.",
            on.name()
        );
    }
    page.paragraph(guide);
    page.table(rankings(lab, &findings)?);
    page.table(by_method(
        &findings,
        Family::Knn,
        "table3",
        "Table 3. The best kNN of each method",
    ));
    page.table(best(
        lab,
        &findings,
        "knn",
        "table4",
        "Table 4. The best kNN",
    )?);
    page.table(by_method(
        &findings,
        Family::Tree,
        "table5",
        "Table 5. The best tree of each method",
    ));
    page.table(best(
        lab,
        &findings,
        "tree",
        "table6",
        "Table 6. The best tree",
    )?);
    page.table(one_hot_trees(&findings));
    Family::ALL
        .into_iter()
        .for_each(|family| page.table(grid(&findings, family)));
    page.table(differences(&findings));
    page.table(gains(&findings));
    page.table(claims::table(lab, &findings, study)?);
    add_stalled(page, &findings);
    Ok(())
}

/// The paper's main claim.
fn gains(findings: &Findings) -> Table {
    let columns = [
        "learner", "on", "run", "features", "f1", "all_run", "all", "gain", "low", "high", "p",
        "unit",
    ];
    let title =
        "Test F of the best search and of all features, with a paired 90% interval of the gain";
    let mut table = Table::new("gains", title, &columns);
    for (learner, &on) in ["knn", "tree"]
        .into_iter()
        .flat_map(|learner| findings.protocols.iter().map(move |on| (learner, on)))
    {
        let Some(Finding { trial, size, .. }) = findings.best(on, learner) else {
            continue;
        };
        let mut line = row![learner, on.name(), trial.run.id, *size, trial.test_f];
        if let Some((
            all,
            Span {
                estimate,
                low,
                high,
                unit,
            },
            p,
        )) = findings.gain(on, learner)
        {
            line.extend::<Vec<Cell>>(row![
                all,
                trial.test_f - estimate,
                *estimate,
                *low,
                *high,
                Cell::Amount(p),
                unit
            ]);
        }
        line.resize(columns.len(), Cell::Empty);
        table.rows.push(line);
    }
    table.without_empty_columns()
}

fn add_stalled(page: &mut Page, findings: &Findings) {
    let count = |family: Family| {
        let searches = findings
            .searches
            .iter()
            .filter(|search| search.family == family);
        let stalled = searches
            .clone()
            .filter(|search| findings.has_stalled(search))
            .count();
        (stalled > 0).then(|| {
            format!(
                "{stalled} of {} {} searches",
                searches.count(),
                family.name()
            )
        })
    };
    let counts = Vec::from_iter(Family::ALL.into_iter().filter_map(count));
    if !counts.is_empty() {
        page.paragraph(format!(
            "Stalled: {}. Each stopped where no single feature helps, over {STALLED_BELOW} below the F of all features \
             with its setting, so it tells little of its method or its learner. `select` starts wide, and prunes.",
            counts.join(", ")
        ));
    }
}

fn rankings(lab: &Lab, findings: &Findings) -> Result<Table> {
    let pairs = findings
        .ranking(lab, "cor")?
        .into_iter()
        .zip(findings.ranking(lab, "mi")?);
    let rows = (1..=10).zip(pairs).map(|(rank, (cor, mi))| {
        row![
            rank,
            cor.feature,
            cor.score,
            mi.feature,
            Cell::Amount(mi.score)
        ]
    });
    let title =
        "Table 2. The ten best one-hot features by |correlation| and by mutual information (nats)";
    Ok(Table::new("table2", title, &["rank", "by_cor", "cor", "by_mi", "mi"]).with_rows(rows))
}

fn by_method(findings: &Findings, family: Family, key: &str, title: &str) -> Table {
    let mut table = Table::new(
        key,
        title,
        &[
            "method",
            "on",
            "run",
            family.setting(),
            "f1",
            "n",
            "features",
        ],
    );
    for method in family.methods() {
        for best in findings
            .protocols
            .iter()
            .filter_map(|&on| findings.best_of(on, family, method))
        {
            let (trial, features) = (&best.trial, best.features.clone());
            table.rows.push(row![
                *method,
                trial.spec.on.name(),
                trial.run.id,
                &best.setting,
                trial.test_f,
                best.size,
                features
            ]);
        }
    }
    table
}

fn best(lab: &Lab, findings: &Findings, learner: &str, key: &str, title: &str) -> Result<Table> {
    let bests: Vec<&Finding> = findings
        .protocols
        .iter()
        .filter_map(|&on| findings.best(on, learner))
        .collect();
    let names: Vec<String> = bests
        .iter()
        .map(|best| protocol_name(best.trial.spec.on))
        .collect();
    let mut table = Table::new(
        key,
        title,
        &["figure"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
    let Some(first) = bests.first() else {
        return Ok(table);
    };
    let mut line = |name: &str, cell: &dyn Fn(&Finding) -> Result<Cell>| -> Result<()> {
        let cells = bests
            .iter()
            .map(|best| cell(best))
            .collect::<Result<Vec<_>>>()?;
        table.rows.push([vec![name.into()], cells].concat());
        Ok(())
    };
    line("run", &|best| Ok(best.trial.run.id.into()))?;
    line("method", &|best| {
        Ok(format!(
            "{}{}",
            best.method,
            if best.family == Family::OneHotTree {
                ", one-hot"
            } else {
                ""
            }
        )
        .into())
    })?;
    line(first.family.setting(), &|best| Ok((&best.setting).into()))?;
    line("features", &|best| Ok(best.size.into()))?;
    line("selection score", &|best| {
        Ok(best.trial.selection_score.into())
    })?;
    for name in ["f1", "accuracy", "precision", "recall"] {
        line(name, &|best| {
            Ok(lab
                .store
                .metric(best.trial.run.id, Split::Test, name)?
                .into())
        })?;
    }
    let ends = |span: Option<&Span>| {
        Ok(span.map_or(Cell::Empty, |span| Cell::Interval(span.low, span.high)))
    };
    line("90% CI, paper's 300 rows", &|best| {
        ends(findings.interval(best, true))
    })?;
    let unit = findings
        .interval(first, false)
        .map_or("unit", |span| &span.unit);
    line(&format!("90% CI, all {unit}s"), &|best| {
        ends(findings.interval(best, false))
    })?;
    for name in ["tp", "fp", "fn", "tn"] {
        line(name, &|best| {
            Ok(lab
                .store
                .metric(best.trial.run.id, Split::Test, name)?
                .map(|count| count as i64)
                .into())
        })?;
    }
    Ok(table)
}

fn one_hot_trees(findings: &Findings) -> Table {
    let columns = [
        "method", "on", "worst_cp", "worst_n", "worst_f1", "best_cp", "best_n", "best_f1",
    ];
    let mut table = Table::new(
        "table7",
        "Table 7. Trees on one-hot features: each method's worst and best",
        &columns,
    );
    for method in Family::OneHotTree.methods() {
        for &on in &findings.protocols {
            let series = findings.series(on, Family::OneHotTree, method).into_iter();
            let worst = series.min_by(|a, b| a.trial.merit().total_cmp(&b.trial.merit()));
            let Some((worst, best)) = worst.zip(findings.best_of(on, Family::OneHotTree, method))
            else {
                continue;
            };
            let figures =
                |search: &Finding| row![&search.setting, search.size, search.trial.test_f];
            table
                .rows
                .push([row![*method, on.name()], figures(worst), figures(best)].concat());
        }
    }
    table
}

fn grid(findings: &Findings, family: Family) -> Table {
    let key = format!(
        "grid_{}",
        family.name().to_lowercase().replace(['-', ' '], "_")
    );
    let title = format!(
        "Figure 2, {}: each method's F and number of features",
        family.name()
    );
    let mut table = Table::new(&key, title, &["on", family.setting()]);
    table.columns.extend(
        family
            .methods()
            .iter()
            .flat_map(|method| [method.to_string(), format!("n_{method}")]),
    );
    table.columns.push("all".to_string());
    for &on in &findings.protocols {
        let of_family: Vec<&Finding> = findings
            .searches
            .iter()
            .filter(|s| s.trial.spec.on == on && s.family == family)
            .collect();
        let firsts = of_family.iter().enumerate().filter(|(at, search)| {
            of_family[..*at]
                .iter()
                .all(|earlier| earlier.setting != search.setting)
        });
        for setting in firsts.map(|(_, search)| &search.setting) {
            let cells = family.methods().iter().flat_map(|method| {
                let search = of_family
                    .iter()
                    .find(|search| search.method == *method && search.setting == *setting);
                [
                    search.map(|search| search.trial.test_f).into(),
                    search.map(|search| search.size).into(),
                ]
            });
            let all = findings.baseline(family, setting).into();
            table.rows.push(
                [on.name().into(), setting.into()]
                    .into_iter()
                    .chain(cells)
                    .chain([all])
                    .collect(),
            );
        }
    }
    table.without_empty_columns()
}

fn differences(findings: &Findings) -> Table {
    let rows = findings.protocols.iter().filter_map(|&on| {
        let (span, p) = findings.difference(on)?;
        Some(row![
            on.name(),
            span.estimate,
            span.low,
            span.high,
            Cell::Amount(p),
            &span.unit
        ])
    });
    let title = "F of the best tree less F of the best kNN, with a paired 90% interval";
    Table::new(
        "difference",
        title,
        &["on", "difference", "low", "high", "p", "unit"],
    )
    .with_rows(rows)
}

/// The study's result in a few lines: the best kNN and the best tree, as chosen on dev.
pub fn add_answer(page: &mut Page, lab: &Lab, study: &RunRecord) -> Result<()> {
    let findings = Findings::of(lab, study, &[On::Test, On::Dev])?;
    let line = |learner: &str| {
        let best = findings.best(On::Dev, learner)?;
        let span = findings.interval(best, false)?;
        Some(row![
            learner,
            best.features.clone(),
            span.estimate,
            Cell::Interval(span.low, span.high)
        ])
    };
    let title = "Chosen on the dev split, and scored once on the test split";
    let table = Table::new(
        "answer",
        title,
        &["learner", "features", "F", "90% interval"],
    );
    page.table(table.with_rows(["knn", "tree"].into_iter().filter_map(line)));
    if let Some((_, p)) = findings.difference(On::Dev) {
        let verdict = if p < 0.05 {
            "differ by more than chance"
        } else {
            "do not differ by more than chance"
        };
        page.paragraph(format!(
            "The two {verdict} (p = {p:.2}, by a paired bootstrap)."
        ));
    }
    Ok(())
}
