//! The tables of `study jia`, and a verdict on each of the paper's claims.

use crate::coref::features::SOON_FEATURES;
use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::jia::{GroupRuns, Jia, METRICS, Setting};
use crate::experiment::resolve::Resolve;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{DIFFERENCES, INTERVALS, MODELS};
use crate::store::{RunRecord, row};

const SCORES: [&str; 6] = ["muc_p", "muc_r", "muc_f", "bcub_p", "bcub_r", "bcub_f"];

const NAMES: [(Setting, &str); 9] = [
    (Setting::AllFeatures, "System 1"),
    (Setting::Reduct, "System 2"),
    (Setting::Ablation, "ablation"),
    (Setting::Final, "final"),
    (Setting::Discretised, "discretised"),
    (Setting::Certain, "certain rules"),
    (Setting::Soon, "Soon"),
    (Setting::Yang, "Yang"),
    (Setting::Zhang, "Zhang"),
];

const F: &[&str] = &["muc_f", "bcub_f"];

/// Each says that one system scores above another.
const CLAIMS: [(&str, Setting, Setting, &[&str]); 9] = [
    ("the reduct helps", Setting::Reduct, Setting::AllFeatures, F),
    (
        "alias, appositive help",
        Setting::AllFeatures,
        Setting::Ablation,
        F,
    ),
    (
        "dropping sentDist helps",
        Setting::Final,
        Setting::Reduct,
        F,
    ),
    (
        "discretising is better",
        Setting::Discretised,
        Setting::Final,
        F,
    ),
    ("final beats Soon", Setting::Final, Setting::Soon, F),
    ("final beats Yang", Setting::Final, Setting::Yang, F),
    ("final beats Zhang", Setting::Final, Setting::Zhang, F),
    (
        "more precise than Yang",
        Setting::Final,
        Setting::Yang,
        &["muc_p"],
    ),
    (
        "more precise than Zhang",
        Setting::Final,
        Setting::Zhang,
        &["muc_p"],
    ),
];

/// One run's time is noisy, so "far faster" needs this ratio.
const FAR_FASTER: f64 = 3.0;

fn name(setting: Setting) -> &'static str {
    NAMES
        .iter()
        .find(|(own, _)| *own == setting)
        .map_or("", |(_, name)| name)
}

fn titled(title: &str, runs: &GroupRuns) -> String {
    if runs.group.genres.is_empty() {
        title.to_string()
    } else {
        format!("{title}: {}", runs.group.name)
    }
}

fn key(stem: &str, runs: &GroupRuns) -> String {
    if runs.group.genres.is_empty() {
        stem.to_string()
    } else {
        format!("{stem}_{}", runs.group.name)
    }
}

fn scores<'a>(
    lab: &Lab,
    (key, title, first): (&str, &str, &str),
    lines: impl IntoIterator<Item = (&'a str, &'a GroupRuns, Setting)>,
) -> Result<Table> {
    let mut table = Table::new(key, title, &[&[first][..], &SCORES, &["run"]].concat());
    for (label, run) in lines.into_iter().filter_map(|(label, runs, setting)| {
        Some((label, runs.systems[setting as usize].as_ref()?))
    }) {
        let values = SCORES
            .iter()
            .map(|name| lab.store.metric(run.id, "test", name).map(Cell::from));
        table.rows.push(
            [
                vec![label.into()],
                values.collect::<Result<_>>()?,
                vec![run.id.into()],
            ]
            .concat(),
        );
    }
    Ok(table)
}

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord, study: &Jia) -> Result<()> {
    let groups = study.runs(&lab.store.children(run.id)?)?;
    let by_group = |key: &str, title: &str, setting: Setting| {
        scores(
            lab,
            (key, title, "group"),
            groups
                .iter()
                .map(|runs| (runs.group.name.as_str(), runs, setting)),
        )
    };
    page.paragraph("Test split, gold mentions, exact match, no singletons. LEM2 learns majority rules unless a table says otherwise.");
    page.table(by_group(
        "table1",
        "Table 1. LEM2 on all 11 features (System 1)",
        Setting::AllFeatures,
    )?);
    page.table(by_group(
        "table2",
        "Table 2. LEM2 on a shortest reduct (System 2)",
        Setting::Reduct,
    )?);
    page.table(by_group(
        "table3",
        "Table 3. LEM2 on the reduct less sentDist (the final system)",
        Setting::Final,
    )?);
    for (runs, number) in groups.iter().zip(4..) {
        let lines = [Setting::Soon, Setting::Yang, Setting::Zhang, Setting::Final]
            .map(|setting| (name(setting), runs, setting));
        let title = titled(&format!("Table {number}. The four systems"), runs);
        page.table(scores(
            lab,
            (&format!("table{number}"), &title, "system"),
            lines,
        )?);
    }
    if study.genres.is_none() {
        page.paragraph(
            "The paper's Tables 5 and 6 repeat Table 4 for other sources of text; add --by-genre for those.",
        );
    }
    page.paragraph(
        "Yang's and Zhang's systems are reconstructions, and simpler than the originals.",
    );
    page.table(by_group(
        "ablation",
        "LEM2 without alias and appositive (the ablation)",
        Setting::Ablation,
    )?);
    page.table(by_group(
        "discretised",
        "LEM2 on the reduct, with sentDist discretised by MDL",
        Setting::Discretised,
    )?);
    page.table(by_group(
        "certain",
        "The final system with certain rules",
        Setting::Certain,
    )?);
    let mut reducts = Table::new(
        "redundant",
        "Features outside the reduct",
        &["group", "genres", "redundant", "dependency", "run"],
    );
    for (group, reduct) in groups
        .iter()
        .filter_map(|runs| Some((&runs.group, runs.reduct.as_ref()?)))
    {
        let (redundant, dependency) = (
            redundant(lab, reduct)?,
            lab.store.metric(reduct.id, "train", "dependency")?,
        );
        let genres = Some(group.genres.clone()).filter(|genres| !genres.is_empty());
        let redundant = if redundant.is_empty() {
            "none".to_string()
        } else {
            redundant.join(", ")
        };
        reducts
            .rows
            .push(row![&group.name, genres, redundant, dependency, reduct.id]);
    }
    page.table(reducts.without_empty_columns());
    for runs in &groups {
        page.table(intervals(lab, runs)?);
        page.table(claims(lab, runs)?);
    }
    page.paragraph(
        "A claim is borne out or contradicted where the 95% interval of the paired difference, by document, lies on one \
         side of zero; the intervals are not corrected for their number. Training times include making the pairs, and \
         \"far faster\" means three times.",
    );
    Ok(())
}

fn redundant(lab: &Lab, reduct: &RunRecord) -> Result<Vec<String>> {
    let kept = lab.features_of(reduct)?;
    Ok(SOON_FEATURES
        .map(String::from)
        .into_iter()
        .filter(|feature| !kept.contains(feature))
        .collect())
}

fn intervals(lab: &Lab, runs: &GroupRuns) -> Result<Table> {
    let columns = [
        "system", "muc_f", "muc_lo", "muc_hi", "bcub_f", "bcub_lo", "bcub_hi", "size", "seconds",
    ];
    let mut table = Table::new(
        &key("intervals", runs),
        titled("95% intervals by document, and training times", runs),
        &columns,
    );
    let stored = runs.comparisons[..2]
        .iter()
        .flatten()
        .map(|compare| lab.store.rows(compare.id, INTERVALS));
    let stored = stored.collect::<Result<Vec<_>>>()?;
    for (setting, name) in NAMES.into_iter().filter(|_| stored.len() == 2) {
        let Some(run) = &runs.systems[setting as usize] else {
            continue;
        };
        let own = stored
            .iter()
            .filter_map(|rows| rows.records().nth(setting as usize));
        let ends = own.flat_map(|interval| {
            ["estimate", "low", "high"].map(|column| Cell::from(interval.number(column)))
        });
        let size = lab
            .store
            .rows(run.id, MODELS)?
            .first()
            .map(|model| model.integer("size"));
        let seconds = Resolve::training_seconds(lab, run)?
            .map(|seconds| Cell::Amount((seconds * 100.0).round() / 100.0));
        table.rows.push(
            [name.into()]
                .into_iter()
                .chain(ends)
                .chain([size.into(), seconds.into()])
                .collect(),
        );
    }
    Ok(table)
}

fn verdict(is_for: bool, is_against: bool) -> &'static str {
    match (is_for, is_against) {
        (true, _) => "borne out",
        (_, true) => "contradicted",
        _ => "cannot decide",
    }
}

fn claims(lab: &Lab, runs: &GroupRuns) -> Result<Table> {
    let columns = ["claim", "metric", "gain", "low", "high", "verdict"];
    let mut table = Table::new(
        &key("claims", runs),
        titled("The paper's claims", runs),
        &columns,
    );
    let without_interval = |claim: &str, verdict: &str| {
        [
            vec![claim.into()],
            vec![Cell::Empty; 4],
            vec![verdict.into()],
        ]
        .concat()
    };
    if let Some(reduct) = &runs.reduct {
        let has_some = !redundant(lab, reduct)?.is_empty();
        table.rows.push(without_interval(
            "a feature is redundant",
            if has_some { "borne out" } else { "not here" },
        ));
    }
    for (claim, better, worse, metrics) in CLAIMS {
        let compared = METRICS
            .iter()
            .zip(&runs.comparisons)
            .filter(|(metric, _)| metrics.contains(metric));
        for (&metric, compare) in
            compared.filter_map(|(metric, compare)| Some((metric, compare.as_ref()?)))
        {
            let (differences, (better, worse)) = (
                lab.store.rows(compare.id, DIFFERENCES)?,
                (better as i64, worse as i64),
            );
            let places = (better.min(worse), better.max(worse));
            let Some(pair) = differences
                .records()
                .find(|own| (own.integer("first"), own.integer("second")) == places)
            else {
                continue;
            };
            let [gain, low, high] =
                match ["difference", "low", "high"].map(|column| pair.number(column)) {
                    stored if better > worse => stored,
                    [gain, low, high] => [0.0 - gain, 0.0 - high, 0.0 - low],
                };
            table.rows.push(row![
                claim,
                metric,
                gain,
                low,
                high,
                verdict(low > 0.0, high < 0.0)
            ]);
        }
    }
    let seconds = |setting: Setting| {
        runs.systems[setting as usize]
            .as_ref()
            .map_or(Ok(None), |run| Resolve::training_seconds(lab, run))
    };
    if let Some((own, zhang)) = seconds(Setting::Final)?.zip(seconds(Setting::Zhang)?) {
        table.rows.push(without_interval(
            "far faster than Zhang",
            verdict(zhang > FAR_FASTER * own, own > FAR_FASTER * zhang),
        ));
    }
    Ok(table)
}
