//! What differs between runs, and whether it is more than chance.

use super::Grid;
use crate::error::Result;
use crate::experiment::Lab;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{DIFFERENCES, METRICS, PARAMS, TUNED};
use crate::store::{RunRecord, row};

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let runs = lab.store.inputs(run.id)?;
    let mut names = Vec::new();
    for run in &runs {
        let mark = if super::selected_on_test(lab, run)? {
            " (selected on test)"
        } else {
            ""
        };
        names.push(format!("run {}{mark}", run.id));
    }
    let table = |key, title: &str, first: &str| {
        Table::new(
            key,
            title,
            &[first]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
    };
    let line = |name: &str, cells: Vec<Cell>| [vec![name.into()], cells].concat();

    let grid = Grid::of(lab, runs.clone())?;
    let setting = |at: usize| {
        grid.points
            .iter()
            .map(|point| point.settings[at].replace(',', ", ").into())
            .collect()
    };
    let settings = grid
        .flags
        .iter()
        .enumerate()
        .map(|(at, flag)| line(flag, setting(at)));
    let mut spec = table("spec", "Settings that differ", "setting").with_rows(settings);
    if runs.iter().any(|run| run.kind != runs[0].kind) {
        spec.rows.insert(
            0,
            line(
                "command",
                runs.iter().map(|run| (&run.kind).into()).collect(),
            ),
        );
    }
    let tuned = runs.iter().map(|run| {
        let settings = lab.store.rows(run.id, TUNED)?;
        let chosen: Vec<String> = settings
            .records()
            .map(|row| format!("{} {}", row.text("name"), row.text("value")))
            .collect();
        Ok(Some(chosen).filter(|chosen| !chosen.is_empty()).into())
    });
    let tuned = tuned.collect::<Result<Vec<Cell>>>()?;
    spec.rows.extend(
        tuned
            .iter()
            .any(|cell| *cell != Cell::Empty)
            .then(|| line("chosen by the run", tuned)),
    );
    page.table(spec);

    let mut chosen = Vec::new();
    for run in &runs {
        chosen.push(if run.withheld {
            Vec::new()
        } else {
            lab.features_of(run)?
        });
    }
    if chosen.iter().any(|set| !set.is_empty()) {
        let is_shared = |feature: &&String| chosen.iter().all(|set| set.contains(feature));
        let part = |name: &str, shared: bool| {
            let sets = chosen.iter().map(|set| {
                set.iter()
                    .filter(|feature| is_shared(feature) == shared)
                    .cloned()
                    .collect::<Vec<_>>()
            });
            line(name, sets.map(Cell::from).collect())
        };
        page.table(
            table("features", "Selected features", "chosen by")
                .with_rows([part("all", true), part("not all", false)]),
        );
    }

    let split = lab
        .store
        .named(run.id, PARAMS, "split")?
        .unwrap_or_default();
    let mut metrics = table("metrics", &format!("Scores on {split}"), "metric");
    let stored = lab.store.rows(runs[0].id, METRICS)?;
    for name in stored
        .records()
        .filter(|m| m.text("split") == split)
        .map(|m| m.text("name"))
        .filter(|name| super::is_headline(name))
    {
        let values = runs
            .iter()
            .map(|run| lab.store.metric(run.id, &split, name).map(Cell::from));
        metrics
            .rows
            .push(line(name, values.collect::<Result<_>>()?));
    }
    page.table(metrics);
    page.table(super::results::intervals(lab, run)?);

    let differences = lab.store.rows(run.id, DIFFERENCES)?;
    let rows = differences.records().map(|pair| {
        let [first, second] = ["first", "second"].map(|side| runs[pair.integer(side) as usize].id);
        let [difference, low, high] =
            ["difference", "low", "high"].map(|column| pair.number(column));
        row![
            first,
            second,
            pair.get("metric"),
            difference,
            low,
            high,
            pair.get("p"),
            pair.get("p_holm")
        ]
    });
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
    page.table(
        Table::new(
            "differences",
            "Paired differences: the second run less the first",
            &columns,
        )
        .with_rows(rows),
    );
    Ok(())
}
