//! What each group of features and each layer is worth.

use super::spec::{Ablate, Mode};
use crate::engine::{Experiment, Lab};
use crate::error::Result;
use crate::ops::coref::resolve::spec::Resolve;
use crate::render::{Cell, Page, Table, percent};
use crate::stats::Metric;
use crate::store::tables::{AblationHeterogeneityRow, AblationRow, AblationSliceRow, ModelRow};
use crate::store::{RunRecord, Status, row};

/// A variant with its result.
pub struct Finding {
    pub mode: Mode,
    pub result: AblationRow,
    /// Under `--by`: its result in each slice, and the test of whether those differ.
    pub slices: Vec<AblationSliceRow>,
    heterogeneity: Option<AblationHeterogeneityRow>,
    /// Whether a lower score is better.
    is_loss: bool,
}

impl Finding {
    pub fn label(&self) -> String {
        format!("{} {}", self.result.mode, self.result.name)
    }

    /// The slice in which the group matters most, of those that have an interval.
    fn extreme(&self) -> Option<&AblationSliceRow> {
        let measured = self.slices.iter().filter(|slice| !slice.low.is_nan());
        measured.min_by(|a, b| self.rank(a.difference).total_cmp(&self.rank(b.difference)))
    }

    /// The lowest is the most important: the most harmful removal, or the best group alone.
    fn rank(&self, difference: f64) -> f64 {
        match (self.mode == Mode::Only) == self.is_loss {
            true => difference,
            false => -difference,
        }
    }
}

/// By mode, and within one the most important first.
pub fn findings(lab: &Lab, run: &RunRecord, ablate: &Ablate) -> Result<Vec<Finding>> {
    let (results, slices) = (
        lab.store.rows::<AblationRow>(run.id)?,
        lab.store.rows::<AblationSliceRow>(run.id)?,
    );
    let mut slices = slices.chunk_by(|a, b| a.position == b.position);
    let mut tests = lab.store.rows(run.id)?.into_iter();
    let modes = ablate.variants.iter().map(|variant| variant.mode);
    let is_loss = Metric::find(&ablate.resampling.metric).is_some_and(Metric::is_loss);
    let finding = |(mode, result)| Finding {
        mode,
        result,
        slices: slices.next().unwrap_or_default().to_vec(),
        heterogeneity: tests.next(),
        is_loss,
    };
    let mut findings = Vec::from_iter(modes.zip(results).map(finding));
    let place = |finding: &Finding| finding.rank(finding.result.difference);
    findings.sort_by(|a, b| a.mode.cmp(&b.mode).then(place(a).total_cmp(&place(b))));
    Ok(findings)
}

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, ablate: &Ablate) -> Result<()> {
    let (children, findings) = (lab.store.children(run.id)?, findings(lab, run, ablate)?);
    let Some((full, first)) = children.first().zip(findings.first()) else {
        let done = children.iter().filter(|child| child.status == Status::Done);
        let (done, all) = (done.count(), ablate.children(run.seed)?.jobs.len());
        page.paragraph(format!("{done} of its {all} runs are finished."));
        return Ok(());
    };
    let how = &ablate.resampling;
    let width = |run: &RunRecord| -> Result<Option<usize>> {
        let model = lab
            .store
            .row::<ModelRow>(Resolve::with_model(lab, run)?.id)?;
        Ok(model.map(|model| model.n_features))
    };
    let full_value = first.result.value - first.result.difference;
    let table = Table::new(
        "full",
        "The full model",
        &["of_run", "n_features", "split", "metric", "value"],
    );
    page.detail(table.with_rows([row![
        full.id,
        width(full)?,
        how.split,
        &how.metric,
        full_value
    ]]));

    let (percent, units) = (percent(how.level), ablate.resampled());
    let title =
        format!("Each variant less the full model, with {percent}% paired intervals over {units}");
    let columns = [
        "mode",
        "name",
        "of_run",
        "n_features",
        "value",
        "difference",
        "low",
        "high",
        "p_holm",
    ];
    let mut table = Table::new("ablations", title, &columns);
    for Finding { result, .. } in &findings {
        let child = children
            .iter()
            .find(|child| child.position == result.position);
        table.rows.push(row![
            &result.mode,
            &result.name,
            child.map(|child| child.id),
            child.map(width).transpose()?.flatten(),
            result.value,
            result.difference,
            result.low,
            result.high,
            Cell::Amount(result.p_holm)
        ]);
    }
    let table = table.without_empty_columns();
    page.detail(table.clone());
    let alpha = (1e4 * (1.0 - how.level)).round() / 1e4;
    if page.is_short {
        let mut brief = table.without(&["of_run", "n_features", "value"]);
        brief.title = format!(
            "Change from the full model's {} of {full_value:.3} on {}, with {percent}% intervals over {units}",
            how.metric, how.split
        );
        for (line, finding) in brief.rows.iter_mut().zip(&findings) {
            line.pop();
            line.push(brief_p(finding.result.p_holm));
        }
        if findings.iter().all(|finding| finding.mode == first.mode) {
            brief = brief.without(&["mode"]);
            brief.columns[0] = first.mode.name().to_string();
        }
        if ablate.by.is_some() {
            brief
                .columns
                .extend(["p_differs", "most_in"].map(String::from));
            for (line, finding) in brief.rows.iter_mut().zip(&findings) {
                let p_holm = finding.heterogeneity.as_ref().map(|test| test.p_holm);
                let extreme = finding
                    .extreme()
                    .filter(|_| p_holm.is_some_and(|p| p < alpha));
                line.extend::<Vec<Cell>>(row![
                    p_holm.map(brief_p),
                    extreme.map(|slice| &slice.slice)
                ]);
            }
        }
        page.long_table(brief.without_empty_columns());
    }
    if let Some(verdict) = verdict(&findings, alpha) {
        page.paragraph(verdict);
    }
    if let Some(by) = &ablate.by {
        add_slices(page, &findings, by, alpha);
        page.suggest(format!("plot {}", run.id), "the heat map");
    }
    Ok(())
}

fn brief_p(p: f64) -> Cell {
    match p < 0.001 {
        true => "<0.001".into(),
        false => Cell::Amount((1000.0 * p).round() / 1000.0),
    }
}

fn add_slices(page: &mut Page, findings: &[Finding], by: &str, alpha: f64) {
    let columns = [
        "mode",
        "name",
        "slice",
        "units",
        "value",
        "difference",
        "low",
        "high",
        "p_holm",
    ];
    let line = |cell: &AblationSliceRow| {
        let p_holm = Cell::Amount(cell.p_holm);
        row![
            &cell.mode,
            &cell.name,
            &cell.slice,
            cell.units,
            cell.value,
            cell.difference,
            cell.low,
            cell.high,
            p_holm
        ]
    };
    let cells = findings.iter().flat_map(|finding| &finding.slices);
    page.detail(
        Table::new("slices", format!("Within each {by}"), &columns).with_rows(cells.map(line)),
    );

    let tested = findings
        .iter()
        .filter_map(|finding| Some((finding, finding.heterogeneity.as_ref()?)));
    let line = |(_, test): (_, &AblationHeterogeneityRow)| {
        row![
            &test.mode,
            &test.name,
            Cell::Amount(test.p),
            Cell::Amount(test.p_holm)
        ]
    };
    let title = format!("Does the difference depend on the {by}?");
    let table = Table::new("heterogeneity", title, &["mode", "name", "p", "p_holm"]);
    page.detail(table.with_rows(tested.clone().map(line)));
    let differing = tested.clone().filter(|(_, test)| test.p_holm < alpha);
    let differing = Vec::from_iter(differing.map(|(finding, _)| finding.label()));
    page.paragraph(match differing.is_empty() {
        _ if tested.clone().all(|(_, test)| test.p.is_nan()) => {
            format!("Whether a change depends on the {by} cannot be tested: too few slices have a score, and two units to resample.")
        }
        true => format!("No change can be shown to depend on the {by}."),
        false => format!("The change depends on the {by}, by more than chance: {}.", differing.join(", ")),
    });
}

/// Names what the model cannot do without, and warns against reading the rest as useless.
fn verdict(findings: &[Finding], alpha: f64) -> Option<String> {
    let removals = Vec::from_iter(findings.iter().filter(|finding| finding.mode != Mode::Only));
    let (worsens, gets_worse) = match removals.first()?.is_loss {
        true => ("raises the error", "error rises"),
        false => ("lowers the score", "score falls"),
    };
    let is_needed = |finding: &&&Finding| {
        finding.rank(finding.result.difference) < 0.0 && finding.result.p_holm < alpha
    };
    let name = |finding: &&Finding| match finding.mode {
        Mode::Hide => format!("the layer {}", finding.result.name),
        Mode::Without | Mode::Only => finding.result.name.clone(),
    };
    let needed = Vec::from_iter(removals.iter().filter(is_needed).map(name));
    let found = match needed.is_empty() {
        true => format!("No removal {worsens} by more than chance (p_holm < {alpha})."),
        false => format!(
            "The {gets_worse} by more than chance (p_holm < {alpha}) without: {}.",
            needed.join(", ")
        ),
    };
    let caution = match needed.len() < removals.len() {
        true => " What costs nothing to remove may still tell much, if the rest tell it too.",
        false => "",
    };
    Some(found + caution)
}
