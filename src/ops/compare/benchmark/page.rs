//! A benchmark's table of methods by datasets, with its ranks and tests.

use std::collections::BTreeMap;

use super::spec::{Benchmark, FRIEDMAN, Finished, WILCOXON};
use crate::engine::Experiment;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::{Audience, Cell, Page, Printed, Table, heading_of};
use crate::stats::over_datasets::{
    Approximate, critical_difference, fewest_telling_datasets, shared_ranks,
};
use crate::stats::{deviation, mean};
use crate::store::tables::{
    BenchmarkRankRow, BenchmarkScoreRow, BenchmarkStabilityRow, BenchmarkTestRow,
};
use crate::store::{RunRecord, Status, row};

/// With more, a short page has no room for the numbers of features.
const DATASETS_WITH_FEATURES: usize = 2;

/// One method on one dataset. A figure that it lacks is NaN.
pub struct Summary {
    pub dataset: String,
    pub method: String,
    pub mean: f64,
    pub deviation: f64,
    pub features: f64,
    pub stability: f64,
    pub is_best: bool,
    pub failure: Option<String>,
}

/// For each dataset, one for each method.
pub fn summaries(lab: &Lab, run: &RunRecord, benchmark: &Benchmark) -> Result<Vec<Vec<Summary>>> {
    let mut scores: BTreeMap<(String, String), Vec<BenchmarkScoreRow>> = BTreeMap::new();
    for row in lab.store.rows::<BenchmarkScoreRow>(run.id)? {
        scores
            .entry((row.dataset.clone(), row.method.clone()))
            .or_default()
            .push(row);
    }
    let stabilities = lab.store.rows::<BenchmarkStabilityRow>(run.id)?.into_iter();
    let stabilities =
        BTreeMap::from_iter(stabilities.map(|row| ((row.dataset, row.method), row.stability)));
    let summary = |entry: &Finished| -> Result<Summary> {
        let key = (
            benchmark.data[entry.dataset].name.clone(),
            entry.method.name.clone(),
        );
        let folds = scores.get(&key).map_or(&[][..], Vec::as_slice);
        let values = Vec::from_iter(
            folds
                .iter()
                .map(|fold| fold.value)
                .filter(|value| !value.is_nan()),
        );
        let metric = &benchmark.metric;
        let undefined = match values.is_empty() {
            false => None,
            true if benchmark.is_biased_by_folds(lab, entry)? => Some(format!(
                "a fold lacks a class, so the mean of {metric} would be wrong; ask for fewer --outer folds"
            )),
            true => Some(format!("it has no {metric} on these rows")),
        };
        Ok(Summary {
            mean: mean(&values),
            deviation: deviation(&values),
            features: mean(&Vec::from_iter(
                folds
                    .iter()
                    .filter_map(|fold| Some(fold.n_features? as f64)),
            )),
            stability: stabilities.get(&key).copied().unwrap_or(f64::NAN),
            is_best: false,
            failure: entry.failure().map(String::from).or(undefined),
            dataset: key.0,
            method: key.1,
        })
    };
    let of_dataset = |entries: &[Finished]| {
        let mut row: Vec<Summary> = entries.iter().map(summary).collect::<Result<_>>()?;
        let scored = Vec::from_iter(row.iter_mut().filter(|summary| !summary.mean.is_nan()));
        let loss = |summary: &&mut Summary| Approximate::loss(&benchmark.metric, summary.mean);
        let ranks = shared_ranks(&Vec::from_iter(scored.iter().map(loss)));
        for (candidate, rank) in scored.into_iter().zip(&ranks) {
            candidate.is_best = ranks.iter().all(|other| rank <= other);
        }
        Ok(row)
    };
    let children = lab.store.children(run.id)?;
    benchmark
        .divide(&children)
        .chunk_by(|a, b| a.dataset == b.dataset)
        .map(of_dataset)
        .collect()
}

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, benchmark: &Benchmark) -> Result<()> {
    if run.status != Status::Done {
        let done = lab
            .store
            .children(run.id)?
            .iter()
            .filter(|child| child.status == Status::Done)
            .count();
        page.paragraph(format!(
            "{done} of its {} runs are finished.",
            benchmark.children(run.seed)?.jobs.len()
        ));
        return Ok(());
    }
    let (summaries, ranks) = (
        summaries(lab, run, benchmark)?,
        lab.store.rows::<BenchmarkRankRow>(run.id)?,
    );
    page.table(scores(benchmark, &summaries, &ranks));
    if !page.is_short || summaries.len() <= DATASETS_WITH_FEATURES {
        page.table(features(benchmark, &summaries));
    }
    page.table(for_programs(benchmark, &summaries));
    page.table(Table::of_stored("ranks", "", ranks.clone()).only_for(Audience::Programs));
    add_tests(page, benchmark, lab.store.rows(run.id)?, &ranks);
    let failure = |summary: &Summary| {
        Some(format!(
            "{} failed on {}: {}",
            summary.method,
            summary.dataset,
            summary.failure.as_ref()?
        ))
    };
    page.warn(summaries.iter().flatten().filter_map(failure).collect());
    Ok(())
}

fn by_method(
    key: &str,
    title: String,
    benchmark: &Benchmark,
    summaries: &[Vec<Summary>],
    cell: impl Fn(&Summary) -> Cell,
) -> Table {
    let mut table = Table::new(key, title, &["Dataset"]).only_for(Audience::People);
    table.add_users_columns(benchmark.methods.iter().map(|method| method.name.clone()));
    let cell = |summary: &Summary| {
        summary
            .failure
            .as_ref()
            .map_or_else(|| cell(summary), |_| "failed".into())
    };
    table.with_rows(summaries.iter().map(|row| {
        row![&row[0].dataset]
            .into_iter()
            .chain(row.iter().map(&cell))
            .collect()
    }))
}

fn scores(benchmark: &Benchmark, summaries: &[Vec<Summary>], ranks: &[BenchmarkRankRow]) -> Table {
    let (metric, repeats) = (&benchmark.metric, benchmark.repeats);
    let over = match (benchmark.outer, repeats) {
        (Some(folds), 1) => format!(", as the mean and deviation over {folds} folds"),
        (Some(folds), _) => format!(", as the mean and deviation over {repeats} × {folds} folds"),
        (None, 1) => " on the test split".to_string(),
        (None, _) => format!(" on the test split, as the mean and deviation over {repeats} seeds"),
    };
    let title = format!(
        "{}{over}. The best of each row is marked",
        heading_of(metric)
    );
    let mut table = by_method("scores", title, benchmark, summaries, |summary| {
        Cell::from(Printed {
            deviation: Cell::of_metric(metric, summary.deviation),
            is_best: summary.is_best,
            ..Printed::of(Cell::of_metric(metric, summary.mean))
        })
    });
    let lowest = ranks
        .iter()
        .map(|rank| rank.mean_rank)
        .fold(f64::NAN, f64::min);
    let rank_of = |method: &String| {
        let rank = ranks.iter().find(|rank| rank.method == *method)?.mean_rank;
        Some(Printed {
            is_best: rank == lowest,
            ..Printed::of(format!("{rank:.2}").into())
        })
    };
    let cells = table.columns[1..]
        .iter()
        .map(|method| Cell::from(rank_of(method)));
    table.rows.extend(
        (summaries.len() > 1).then(|| row!["Mean rank"].into_iter().chain(cells).collect()),
    );
    table
}

fn features(benchmark: &Benchmark, summaries: &[Vec<Summary>]) -> Table {
    let has_stability = summaries
        .iter()
        .flatten()
        .any(|summary| !summary.stability.is_nan());
    let title = format!(
        "Features kept{}",
        if has_stability {
            ", and in brackets the stability of their choice"
        } else {
            ""
        }
    );
    by_method("features", title, benchmark, summaries, |summary| {
        let mut text = if summary.features.is_nan() {
            String::new()
        } else {
            ((10.0 * summary.features).round() / 10.0).to_string()
        };
        text.extend((!summary.stability.is_nan()).then(|| format!(" ({:.2})", summary.stability)));
        Printed::of(text.into()).into()
    })
}

fn for_programs(benchmark: &Benchmark, summaries: &[Vec<Summary>]) -> Table {
    let columns = [
        "dataset",
        "method",
        "mean",
        "deviation",
        "n_features",
        "stability",
        "best",
        "failure",
    ];
    let line = |summary: &Summary| {
        let [mean, deviation] = [summary.mean, summary.deviation]
            .map(|value| Cell::of_metric(&benchmark.metric, value));
        let [features, stability] = [summary.features, summary.stability]
            .map(|value| (!value.is_nan()).then_some(Cell::Amount(value)));
        row![
            &summary.dataset,
            &summary.method,
            mean,
            deviation,
            features,
            stability,
            usize::from(summary.is_best),
            summary.failure.as_ref()
        ]
    };
    Table::new("scores", "", &columns)
        .with_rows(summaries.iter().flatten().map(line))
        .only_for(Audience::Programs)
}

fn add_tests(
    page: &mut Page,
    benchmark: &Benchmark,
    tests: Vec<BenchmarkTestRow>,
    ranks: &[BenchmarkRankRow],
) {
    let datasets = ranks.first().map_or(0, |rank| rank.datasets);
    if datasets < benchmark.data.len() {
        page.paragraph(format!(
            "Ranks and tests leave out {} dataset(s) on which a method failed.",
            benchmark.data.len() - datasets
        ));
    }
    page.table(
        Table::of_stored("tests", "", tests.clone())
            .keeping(|_, at| at > 0)
            .only_for(Audience::Programs),
    );
    let Some(friedman) = tests
        .iter()
        .find(|test| test.test == FRIEDMAN)
        .filter(|_| datasets > 1)
    else {
        return;
    };
    page.paragraph(format!(
        "Friedman's test over {datasets} datasets: χ² = {:.2}, {}. Mean ranks that are over {:.2} apart differ at the 5% level (Nemenyi).",
        friedman.statistic,
        crate::render::p_value(friedman.p),
        critical_difference(ranks.len(), datasets)
    ));
    let line = |test: &BenchmarkTestRow| {
        let [statistic, p] = [test.statistic, test.p].map(Cell::Amount);
        row![
            test.method_a.as_ref(),
            test.method_b.as_ref(),
            statistic,
            p,
            test.p_holm.map(Cell::Amount)
        ]
    };
    let table = Table::new(
        "tests",
        "Wilcoxon's signed-rank tests, with Holm's correction",
        &["Method", "Against", "W", "p", "p (Holm)"],
    );
    page.detail(
        table
            .with_rows(tests.iter().filter(|test| test.test == WILCOXON).map(line))
            .only_for(Audience::People),
    );
    let made = tests.iter().filter(|test| test.test == WILCOXON).count();
    page.warn(Vec::from_iter(unreachable_significance(
        datasets,
        made,
        ranks.len(),
    )));
}

/// Says so if not even a method that wins on every dataset could differ from another.
fn unreachable_significance(datasets: usize, tests: usize, methods: usize) -> Option<String> {
    let needed = fewest_telling_datasets(tests);
    if datasets >= needed {
        return None;
    }
    let corrected = match tests {
        0 | 1 => String::new(),
        _ => format!(" after Holm's correction for {tests} tests"),
    };
    let with_control = fewest_telling_datasets(methods.saturating_sub(1));
    let advice = match with_control < needed {
        true => format!(
            ", or {with_control} with --against METHOD, which tests the others against that one alone"
        ),
        false => String::new(),
    };
    Some(format!(
        "on {datasets} datasets, Wilcoxon's test cannot reach p < 0.05{corrected}; that takes {needed} datasets{advice}"
    ))
}
