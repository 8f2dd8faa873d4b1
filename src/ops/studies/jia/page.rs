//! The tables of `study jia`, and a verdict on each of the paper's claims.

use super::spec::{GroupRuns, Jia, METRICS, Variant};
use crate::coref::features::SOON_FEATURES;
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::coref::resolve::spec::Resolve;
use crate::render::{Cell, Page, Table};
use crate::store::tables::{DifferenceRow, IntervalRow, ModelRow};
use crate::store::{RunRecord, row};
use crate::table::Split;

const SCORES: [&str; 6] = ["muc_p", "muc_r", "muc_f", "bcub_p", "bcub_r", "bcub_f"];

const NAMES: [(Variant, &str); 10] = [
    (Variant::AllFeatures, "System 1"),
    (Variant::Reduct, "System 2"),
    (Variant::Ablation, "ablation"),
    (Variant::WithoutDistance, "final"),
    (Variant::Discretised, "discretised"),
    (Variant::Certain, "certain rules"),
    (Variant::Soon, "Soon"),
    (Variant::Yang, "Yang"),
    (Variant::Zhang, "Zhang"),
    (Variant::Heads, "head match"),
];

const F: &[&str] = &["muc_f", "bcub_f"];

/// Each says that one system scores above another.
const CLAIMS: [(&str, Variant, Variant, &[&str]); 10] = [
    ("the reduct helps", Variant::Reduct, Variant::AllFeatures, F),
    (
        "alias, appositive help",
        Variant::AllFeatures,
        Variant::Ablation,
        F,
    ),
    (
        "dropping sentDist helps",
        Variant::WithoutDistance,
        Variant::Reduct,
        F,
    ),
    (
        "discretising is better",
        Variant::Discretised,
        Variant::WithoutDistance,
        F,
    ),
    (
        "final beats Soon",
        Variant::WithoutDistance,
        Variant::Soon,
        F,
    ),
    (
        "final beats Yang",
        Variant::WithoutDistance,
        Variant::Yang,
        F,
    ),
    (
        "final beats Zhang",
        Variant::WithoutDistance,
        Variant::Zhang,
        F,
    ),
    (
        "final beats head match",
        Variant::WithoutDistance,
        Variant::Heads,
        F,
    ),
    (
        "more precise than Yang",
        Variant::WithoutDistance,
        Variant::Yang,
        &["muc_p"],
    ),
    (
        "more precise than Zhang",
        Variant::WithoutDistance,
        Variant::Zhang,
        &["muc_p"],
    ),
];

/// One run's time is noisy, so "far faster" needs this ratio.
const FAR_FASTER: f64 = 3.0;

fn name(variant: Variant) -> &'static str {
    NAMES
        .iter()
        .find(|(known, _)| *known == variant)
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
    lines: impl IntoIterator<Item = (&'a str, &'a GroupRuns, Variant)>,
) -> Result<Table> {
    let mut table = Table::new(key, title, &[&[first][..], &SCORES, &["run"]].concat());
    for (label, split, run) in lines
        .into_iter()
        .filter_map(|(label, runs, variant)| Some((label, runs.split, runs.system(variant)?)))
    {
        let values = SCORES
            .iter()
            .map(|name| lab.store.metric(run.id, split, name).map(Cell::from));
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

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, study: &Jia) -> Result<()> {
    let groups = study.runs(&lab.store.children(run.id)?)?;
    let scored = study.outer.map_or("Test split".to_string(), |folds| {
        format!("{folds} folds of the training documents")
    });
    let threshold = study.threshold.map_or(String::new(), |threshold| {
        format!(" at a threshold of {threshold}")
    });
    let setting = format!(
        "{scored}, gold mentions, exact match, no singletons. LEM2 learns majority rules{threshold}"
    );
    if page.is_short {
        let mut verdicts = verdicts(lab, &groups)?;
        verdicts.title += &format!(". {setting}");
        page.table(verdicts);
        page.suggest(
            format!("show {} --table 4", run.id),
            "the four systems' scores",
        );
        return Ok(());
    }
    let by_group = |key: &str, title: &str, variant: Variant| {
        scores(
            lab,
            (key, title, "group"),
            groups
                .iter()
                .map(|runs| (runs.group.name.as_str(), runs, variant)),
        )
    };
    page.paragraph(format!("{setting}, unless a table says otherwise."));
    page.table(by_group(
        "table1",
        "Table 1. LEM2 on all 11 features (System 1)",
        Variant::AllFeatures,
    )?);
    page.table(by_group(
        "table2",
        "Table 2. LEM2 on a shortest reduct (System 2)",
        Variant::Reduct,
    )?);
    page.table(by_group(
        "table3",
        "Table 3. LEM2 on the reduct less sentDist (the final system)",
        Variant::WithoutDistance,
    )?);
    for (runs, number) in groups.iter().zip(4..) {
        let lines = [
            Variant::Soon,
            Variant::Yang,
            Variant::Zhang,
            Variant::WithoutDistance,
        ]
        .map(|variant| (name(variant), runs, variant));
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
        Variant::Ablation,
    )?);
    page.table(by_group(
        "discretised",
        "LEM2 on the reduct, with sentDist discretised by MDL",
        Variant::Discretised,
    )?);
    page.table(by_group(
        "certain",
        "The final system with certain rules",
        Variant::Certain,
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
            lab.store.metric(reduct.id, Split::Train, "dependency")?,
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

/// Each claim with its verdict in each group. One by two metrics stands where neither contradicts the other.
fn verdicts(lab: &Lab, groups: &[GroupRuns]) -> Result<Table> {
    let mut table = Table::new(
        "verdicts",
        "The paper's claims, by the 95% intervals of MUC and B³",
        &["claim"],
    );
    for runs in groups {
        let claims = claims(lab, runs)?.rows;
        for (at, lines) in claims.chunk_by(|a, b| a[0] == b[0]).enumerate() {
            let has = |verdict: &str| {
                lines
                    .iter()
                    .any(|line| line.last() == Some(&verdict.into()))
            };
            let verdict = match [true, false].map(|is_for| has(verdict(is_for, !is_for))) {
                [true, true] => "mixed".into(),
                [false, false] => lines[0][lines[0].len() - 1].clone(),
                [is_for, is_against] => verdict(is_for, is_against).into(),
            };
            if at == table.rows.len() {
                table.rows.push(vec![lines[0][0].clone()]);
            }
            table.rows[at].resize(table.columns.len(), Cell::Empty);
            table.rows[at].push(verdict);
        }
        table.add_users_columns([runs.group.name.clone()]);
    }
    let width = table.columns.len();
    table
        .rows
        .iter_mut()
        .for_each(|line| line.resize(width, Cell::Empty));
    Ok(table)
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
    for SystemIntervals {
        name,
        run,
        muc,
        bcub,
    } in system_intervals(lab, runs)?
    {
        let size = lab
            .store
            .row::<ModelRow>(Resolve::with_model(lab, run)?.id)?
            .map(|model| model.size);
        let seconds = Resolve::training_seconds(lab, run)?;
        let seconds = seconds.map(|seconds| Cell::Amount((seconds * 100.0).round() / 100.0));
        table.rows.push(row![
            name,
            muc.estimate,
            muc.low,
            muc.high,
            bcub.estimate,
            bcub.low,
            bcub.high,
            size,
            seconds
        ]);
    }
    Ok(table)
}

/// One system's two F scores, with their intervals.
pub struct SystemIntervals<'a> {
    pub name: &'static str,
    pub run: &'a RunRecord,
    pub muc: IntervalRow,
    pub bcub: IntervalRow,
}

/// It is empty until the group's systems have been compared.
pub fn system_intervals<'a>(lab: &Lab, runs: &'a GroupRuns) -> Result<Vec<SystemIntervals<'a>>> {
    let [Some(muc), Some(bcub), ..] = &runs.comparisons[..] else {
        return Ok(Vec::new());
    };
    let (muc, bcub) = (
        lab.store.rows::<IntervalRow>(muc.id)?,
        lab.store.rows::<IntervalRow>(bcub.id)?,
    );
    let system = |(variant, name): (Variant, &'static str)| {
        Some(SystemIntervals {
            name,
            run: runs.system(variant)?,
            muc: muc.get(variant as usize)?.clone(),
            bcub: bcub.get(variant as usize)?.clone(),
        })
    };
    Ok(NAMES.into_iter().filter_map(system).collect())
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
            let (better, worse) = (better as usize, worse as usize);
            let places = (better.min(worse), better.max(worse));
            let differences = lab.store.rows::<DifferenceRow>(compare.id)?;
            let Some(pair) = differences
                .iter()
                .find(|row| (row.first, row.second) == places)
            else {
                continue;
            };
            // A stored difference is the later system's score less the earlier one's.
            let [gain, low, high] = match better > worse {
                true => [pair.difference, pair.low, pair.high],
                false => [0.0 - pair.difference, 0.0 - pair.high, 0.0 - pair.low],
            };
            // Where the reduct has every feature, two of the systems are one.
            let verdict = match [low, high] == [0.0; 2] {
                true => "no difference",
                false => verdict(low > 0.0, high < 0.0),
            };
            table
                .rows
                .push(row![claim, metric, gain, low, high, verdict]);
        }
    }
    let seconds = |variant: Variant| {
        runs.system(variant)
            .map_or(Ok(None), |run| Resolve::training_seconds(lab, run))
    };
    if let Some((jia, zhang)) = seconds(Variant::WithoutDistance)?.zip(seconds(Variant::Zhang)?) {
        table.rows.push(without_interval(
            "far faster than Zhang",
            verdict(zhang > FAR_FASTER * jia, jia > FAR_FASTER * zhang),
        ));
    }
    Ok(table)
}
