//! What each group of features and each layer is worth.

use super::spec::{Ablate, Mode};
use crate::engine::Lab;
use crate::error::Result;
use crate::render::{Cell, Page, Table, percent};
use crate::store::tables::{AblationRow, ModelRow};
use crate::store::{RunRecord, Status, row};

/// A variant with its result.
pub struct Finding {
    pub mode: Mode,
    pub result: AblationRow,
}

/// By mode, and within one the most important first: the largest loss, or the best score alone.
pub fn findings(lab: &Lab, run: &RunRecord, ablate: &Ablate) -> Result<Vec<Finding>> {
    let results = lab.store.rows::<AblationRow>(run.id)?;
    let modes = ablate.variants.iter().map(|variant| variant.mode);
    let finding = |(mode, result)| Finding { mode, result };
    let mut findings = Vec::from_iter(modes.zip(results).map(finding));
    let place = |Finding { mode, result }: &Finding| match mode {
        Mode::Only => -result.difference,
        Mode::Without | Mode::Hide => result.difference,
    };
    findings.sort_by(|a, b| a.mode.cmp(&b.mode).then(place(a).total_cmp(&place(b))));
    Ok(findings)
}

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, ablate: &Ablate) -> Result<()> {
    let (children, findings) = (lab.store.children(run.id)?, findings(lab, run, ablate)?);
    let Some((full, first)) = children.first().zip(findings.first()) else {
        let done = children.iter().filter(|child| child.status == Status::Done);
        let (done, all) = (done.count(), ablate.variants.len() + 1);
        page.paragraph(format!("{done} of its {all} runs are finished."));
        return Ok(());
    };
    let how = &ablate.resampling;
    let width = |run: &RunRecord| -> Result<Option<usize>> {
        let model = lab.store.row::<ModelRow>(run.id)?;
        Ok(model.map(|model| model.n_features))
    };
    let full_value = first.result.value - first.result.difference;
    let table = Table::new(
        "full",
        "The full model",
        &["of_run", "n_features", "split", "metric", "value"],
    );
    page.table(table.with_rows([row![
        full.id,
        width(full)?,
        how.split,
        &how.metric,
        full_value
    ]]));

    let percent = percent(how.level);
    let title = format!(
        "Each variant less the full model, with {percent}% paired intervals over {}s",
        how.unit.name()
    );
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
    page.table(table.without_empty_columns());
    if let Some(verdict) = verdict(&findings, how.level) {
        page.paragraph(verdict);
    }
    Ok(())
}

/// Names what the model cannot do without, and warns against reading the rest as useless.
fn verdict(findings: &[Finding], level: f64) -> Option<String> {
    let removals = Vec::from_iter(findings.iter().filter(|finding| finding.mode != Mode::Only));
    if removals.is_empty() {
        return None;
    }
    let alpha = (1e4 * (1.0 - level)).round() / 1e4;
    let is_needed =
        |finding: &&&Finding| finding.result.difference < 0.0 && finding.result.p_holm < alpha;
    let name = |finding: &&Finding| match finding.mode {
        Mode::Hide => format!("the layer {}", finding.result.name),
        Mode::Without | Mode::Only => finding.result.name.clone(),
    };
    let needed = Vec::from_iter(removals.iter().filter(is_needed).map(name));
    let found = match needed.is_empty() {
        true => format!("No removal lowers the score by more than chance (p_holm < {alpha})."),
        false => format!(
            "The score falls by more than chance (p_holm < {alpha}) without: {}.",
            needed.join(", ")
        ),
    };
    let caution = match needed.len() < removals.len() {
        true => " What costs nothing to remove may still tell much, if the rest tell it too.",
        false => "",
    };
    Some(found + caution)
}
