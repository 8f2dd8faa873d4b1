//! What differs between runs, and whether it is more than chance.

use super::Compare;
use super::disagreements::{PLACE_COLUMNS, Rivals, disagreements};
use crate::engine::{Lab, Spec};
use crate::error::{Result, first_items};
use crate::ops::answers::Difference;
use crate::ops::compare::resampling::intervals;
use crate::ops::compare::seeds::seeded_runs_of_each;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::pages::if_selected_on_test;
use crate::ops::pages::labels::labels;
use crate::ops::pages::without_pickles;
use crate::ops::sweep::grid::Grid;
use crate::ops::tables::fit::spec::Fit;
use crate::ops::tables::select::spec::Select;
use crate::render::{Audience, Cell, Page, Table, is_headline, percent};
use crate::stats::mean;
use crate::store::tables::{MetricRow, TunedRow};
use crate::store::{RunRecord, ScoredSplit, row};

const DISAGREEMENTS_SHOWN: usize = 6;
const FEATURES_SHOWN: usize = 20;

/// A name, and a cell for each run.
type Line = (String, Vec<Cell>);

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, compare: &Compare) -> Result<()> {
    let (runs, split) = (lab.store.inputs(run.id)?, compare.resampling.split);
    let (mut names, mut given_names) = (Vec::new(), Vec::new());
    for run in &runs {
        let mark = if_selected_on_test(lab, run, " (selected on test)")?;
        names.push(format!("run {}{mark}", run.id));
        let name = lab.store.name_of(run.id)?.map(|name| format!("{name}, "));
        given_names.push(format!("{}run {}{mark}", name.unwrap_or_default(), run.id));
    }
    let side_by_side = |key, title: &str, first: &str, lines: Vec<Line>| {
        let mut table = Table::new(key, title, &[first]);
        table.columns.extend(names.iter().cloned());
        table.with_rows(
            lines
                .into_iter()
                .map(|(name, cells)| [row![name], cells].concat()),
        )
    };
    let for_people = |mut table: Table| {
        table.columns.truncate(1);
        table.add_users_columns(given_names.clone());
        without_pickles(table).only_for(Audience::People)
    };
    if page.is_short {
        page.long_table(with_names(lab, paired_differences(lab, run, compare)?, 2)?);
        let mut scores = intervals(lab, run)?.without(&["metric", "level", "reps", "size", "unit"]);
        let how = &compare.resampling;
        let has_seeds = runs.iter().any(|run| run.kind == "sweep");
        scores.title = format!(
            "{} on {split}, with {}% intervals over {}s{}",
            how.metric,
            percent(how.level),
            how.unit.name(),
            if has_seeds { " and seeds" } else { "" }
        );
        scores.columns.push("what".to_string());
        let systems = seeded_runs_of_each(lab, &runs)?.into_iter();
        let firsts = Vec::from_iter(systems.filter_map(|seeded| seeded.into_iter().next()));
        for (line, label) in scores.rows.iter_mut().zip(labels(lab, &firsts)?) {
            line.push(label.into());
        }
        page.long_table(scores);
        if !has_seeds && Spec::of(&runs[0])?.scores().rules().is_some() {
            page.suggest(
                format!("predictions {}", run.id),
                "the mentions on which they disagree",
            );
        }
        return Ok(());
    }
    let (settings, title) = (settings(lab, &runs)?, "Settings that differ");
    page.table(
        side_by_side("spec", title, "setting", settings.clone()).only_for(Audience::Programs),
    );
    page.table(
        side_by_side(
            "features",
            "Selected features",
            "chosen by",
            features(lab, &runs)?,
        )
        .only_for(Audience::Programs),
    );
    let mut in_brief = Vec::from_iter(settings.into_iter().map(without_shared_items));
    // A fit's list is told with the other sets of features.
    in_brief.retain(|(flag, _)| {
        !flag.starts_with("features") || runs.iter().all(|run| run.kind != "fit")
    });
    page.table(for_people(side_by_side("spec", title, "setting", in_brief)));
    let differences = feature_differences(lab, &runs)?;
    let title = "How the features differ";
    page.table(for_people(side_by_side(
        "features",
        title,
        "features",
        differences,
    )));
    let title = format!("Scores on {split}");
    let scores = side_by_side("metrics", &title, "metric", scores(lab, &runs, split)?);
    page.table(for_people(scores.clone()));
    page.table(scores.only_for(Audience::Programs));
    for (table, ids) in [
        (intervals(lab, run)?, 1),
        (paired_differences(lab, run, compare)?, 2),
    ] {
        page.table(with_names(lab, table.clone(), ids)?.only_for(Audience::People));
        page.table(table.only_for(Audience::Programs));
    }
    // A bundle without data has no text to show.
    if runs.iter().all(|compared| !compared.withheld) {
        add_disagreements(page, lab, run)?;
    }
    Ok(())
}

/// In its first `ids` columns, a run that has a name goes by it.
fn with_names(lab: &Lab, mut table: Table, ids: usize) -> Result<Table> {
    for cell in table.rows.iter_mut().flat_map(|row| &mut row[..ids]) {
        if let Cell::Integer(id) = *cell
            && let Some(name) = lab.store.name_of(id)?
        {
            *cell = name.into();
        }
    }
    Ok(table)
}

fn paired_differences(lab: &Lab, run: &RunRecord, compare: &Compare) -> Result<Table> {
    let columns = [
        "first",
        "second",
        "metric",
        "difference",
        "low",
        "high",
        "p",
        "p_holm",
    ];
    let mut table = Table::new(
        "differences",
        "Paired differences: the second run less the first",
        &columns,
    );
    for Difference {
        runs,
        difference,
        low,
        high,
        p,
        p_holm,
    } in Difference::all_of(lab, run)?
    {
        let (metric, p, p_holm) = (
            &compare.resampling.metric,
            Cell::Amount(p),
            Cell::Amount(p_holm),
        );
        table.rows.push(row![
            runs.0, runs.1, metric, difference, low, high, p, p_holm
        ]);
    }
    Ok(table.with_values_of(&compare.resampling.metric, &["difference", "low", "high"]))
}

fn add_disagreements(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let Some(rivals) = Rivals::of(lab, run)? else {
        return Ok(());
    };
    let links = rivals.links()?;
    let found = disagreements(&links);
    if found.is_empty() {
        page.paragraph("The runs get the same mentions right.");
        return Ok(());
    }
    let line = |(system, &id): (usize, &i64)| {
        let right = found
            .iter()
            .filter(|disagreement| disagreement.is_right(system))
            .count();
        row![id, right, found.len() - right]
    };
    let title = "Mentions that one run gets right and another wrong";
    let counts = Table::new("disagreements", title, &["of_run", "right", "wrong"]);
    page.table(counts.with_rows(rivals.runs.iter().enumerate().map(line)));

    let shown = found.len().min(DISAGREEMENTS_SHOWN);
    let spread = (0..shown).map(|at| (at * found.len() / shown) as u32);
    let title = format!(
        "{shown} of those {}; `predictions {}` lists them all",
        found.len(),
        run.id
    );
    let rows = rivals.listing(&found).rows(spread, &[])?;
    let sample = Table::of("disagreement_sample", title, rows);
    page.table(sample.keeping(|_, at| at >= PLACE_COLUMNS));
    Ok(())
}

fn settings(lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Line>> {
    let mut lines: Vec<Line> = Vec::new();
    if runs.iter().any(|run| run.kind != runs[0].kind) {
        lines.push((
            "command".into(),
            runs.iter().map(|run| (&run.kind).into()).collect(),
        ));
    }
    let grid = Grid::of(lab, runs.to_vec())?;
    for (at, flag) in grid.flags.iter().enumerate() {
        let values = grid
            .points
            .iter()
            .map(|point| point.settings[at].replace(',', ", ").into());
        lines.push((flag.clone(), values.collect()));
    }
    let mut tuned = Vec::new();
    for run in runs {
        let tuned_rows = lab.store.rows::<TunedRow>(run.id)?;
        let chosen: Vec<String> = tuned_rows
            .iter()
            .map(|row| format!("{} {}", row.name, row.value))
            .collect();
        tuned.push(Cell::from((!chosen.is_empty()).then_some(chosen)));
    }
    if tuned.iter().any(|cell| *cell != Cell::Empty) {
        lines.push(("chosen by the run".into(), tuned));
    }
    Ok(lines)
}

pub fn features(lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Line>> {
    let of_run = |run: &RunRecord| {
        if run.withheld {
            Ok(Vec::new())
        } else {
            lab.features_of(run)
        }
    };
    let chosen: Vec<Vec<String>> = runs.iter().map(of_run).collect::<Result<_>>()?;
    // A resolver stores no list, and would seem to lack every feature of a search by chains.
    let is_resolver = |run| Spec::of(run).is_ok_and(|spec| spec.is::<Resolve>());
    if chosen.iter().all(Vec::is_empty) || runs.iter().any(is_resolver) {
        return Ok(Vec::new());
    }
    let is_shared = |feature: &String| chosen.iter().all(|set| set.contains(feature));
    let part = |set: &Vec<String>| set.iter().cloned().partition::<Vec<String>, _>(is_shared);
    let (shared, unshared) = chosen
        .iter()
        .map(part)
        .map(|(shared, rest)| (Cell::List(shared), Cell::List(rest)))
        .unzip();
    Ok(vec![("all".into(), shared), ("not all".into(), unshared)])
}

/// What each set has that not all have, and how many they all share.
fn differences_of(sets: &[Vec<String>]) -> (Vec<Cell>, usize) {
    let members = Vec::from_iter(sets.iter().map(foldhash::HashSet::from_iter));
    let is_shared = |item: &&String| members.iter().all(|set| set.contains(item));
    let unshared = |set: &Vec<String>| {
        let unshared = Vec::from_iter(set.iter().filter(|item| !is_shared(item)).cloned());
        let unshared = first_items(unshared, FEATURES_SHOWN, "");
        if unshared.is_empty() {
            "(none)".into()
        } else {
            Cell::List(unshared)
        }
    };
    (
        sets.iter().map(unshared).collect(),
        sets[0].iter().filter(is_shared).count(),
    )
}

/// A setting whose values are lists keeps only what the lists do not share.
fn without_shared_items((flag, cells): Line) -> Line {
    let items = |cell: &Cell| match cell {
        Cell::Text(text) => Some(Vec::from_iter(text.split(", ").map(String::from))),
        _ => None,
    };
    match cells
        .iter()
        .map(items)
        .collect::<Option<Vec<_>>>()
        .map(|lists| differences_of(&lists))
    {
        Some((unshared, shared @ 1..)) => (format!("{flag}, beyond {shared} shared"), unshared),
        _ => (flag, cells),
    }
}

/// For runs on tables: the features that each model reads.
fn feature_differences(lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Line>> {
    let mut sets = Vec::new();
    for run in runs {
        let spec = Spec::of(run)?;
        sets.push(match spec.get::<Fit>() {
            None if spec.is::<Select>() && !run.withheld => lab.features_of(run)?,
            Some(fit) if !run.withheld => {
                let rows = fit.training.rows(lab, run.seed)?;
                fit.features_in(&rows)?
                    .iter()
                    .map(|feature| feature.name(&rows.data))
                    .collect()
            }
            _ => return Ok(Vec::new()),
        });
    }
    let (unshared, shared) = differences_of(&sets);
    if sets.iter().all(|set| set.len() == shared) {
        return Ok(Vec::new());
    }
    let sizes = sets
        .iter()
        .map(|set| format!("{}, of which {shared} shared", set.len()).into());
    Ok(vec![
        ("number".into(), sizes.collect()),
        ("not shared".into(), unshared),
    ])
}

fn scores(lab: &Lab, runs: &[RunRecord], split: ScoredSplit) -> Result<Vec<Line>> {
    let of_system = |runs: Vec<RunRecord>| runs.iter().map(|run| lab.store.rows(run.id)).collect();
    let metrics = seeded_runs_of_each(lab, runs)?.into_iter().map(of_system);
    let metrics: Vec<Vec<Vec<MetricRow>>> = metrics.collect::<Result<_>>()?;
    let of_first = metrics.iter().flatten().take(1).flatten();
    let shown = of_first.filter(|metric| metric.split == split.name() && is_headline(&metric.name));
    let line = |metric: &MetricRow| {
        let values = metrics.iter().map(|of_seeds| {
            let value = |metrics: &Vec<MetricRow>| MetricRow::find(metrics, split, &metric.name);
            let values: Option<Vec<f64>> = of_seeds.iter().map(value).collect();
            Cell::of_metric(&metric.name, values.as_deref().map(mean))
        });
        (metric.name.clone(), values.collect())
    };
    Ok(shown.map(line).collect())
}
