//! The page of an explanation: each feature's effect, or the parts of one prediction.

use super::contributions::{BASE, Contributions};
use super::spec::Explain;
use crate::engine::Lab;
use crate::error::{Result, first_of};
use crate::render::format::amount;
use crate::render::{Audience, Cell, Page, Table, percent};
use crate::shapley::effects::{LEVEL, group_means};
use crate::store::tables::EffectRow;
use crate::store::{RunRecord, ScoredSplit, row};
use crate::table::{Column, Dataset};
use crate::text::split_list;

const STAND_INS_SHOWN: usize = 3;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, explain: &Explain) -> Result<()> {
    let contributions = Contributions::load(lab, run)?;
    let data = contributions
        .as_ref()
        .map(|contributions| contributions.table(lab));
    let data = data.transpose()?.flatten();
    let (model, split) = (lab.record(&explain.of)?.id, explain.split);
    page.fields
        .push(("explained_run".to_string(), model.into()));
    page.fields.push(("split".to_string(), split.into()));
    page.suggest(format!("plot {}", run.id), "the same as a figure");
    match (explain.row, &contributions) {
        (Some(row), Some(contributions)) => add_row(
            page,
            &format!("{split} row {row} of run {model}"),
            contributions,
            data.as_deref(),
        ),
        (Some(_), None) => {}
        (None, _) => {
            let rows = format!(
                "{} {split} rows of run {model}",
                explain.rows.unwrap_or_default()
            );
            add_effects(
                page,
                &rows,
                lab.store.rows(run.id)?,
                contributions.as_ref().zip(data.as_deref()),
            );
            if contributions.is_some_and(|all| all.0.features.is_empty()) {
                page.paragraph(format!(
                    "The model of run {model} uses no feature, so all rows get one answer."
                ));
            } else if split == ScoredSplit::Train {
                page.paragraph("The model has learnt from these rows, so what it has only memorised counts too.");
            }
        }
    }
    Ok(())
}

fn add_row(page: &mut Page, which: &str, contributions: &Contributions, data: Option<&Dataset>) {
    let output = contributions.scored_output(0);
    let values = contributions.of_row(0, output);
    let total: f64 = values.iter().sum();
    let columns = data
        .map(|data| contributions.columns(data))
        .unwrap_or_default();
    let line = |(feature, contribution): (usize, f64)| {
        let value = columns
            .get(feature)
            .and_then(Option::as_ref)
            .map(|column| column.text(column.code(0)));
        row![
            &contributions.0.features[feature],
            value,
            Cell::Amount(contribution)
        ]
    };
    let predicted = contributions.predicted(0);
    let verdict = predicted.map_or(String::new(), |class| {
        format!(", which is predicted as '{class}',")
    });
    let title = format!(
        "In {which}{verdict} {} is {}. These add up to it",
        contributions.measure(output),
        amount(total)
    );
    let table = Table::new("parts", title, &["feature", "value", "contribution"]);
    let base = row![BASE, Cell::Empty, Cell::Amount(values[0])];
    page.long_table(
        table
            .with_rows([base])
            .with_rows(contributions.largest_first(0, output).into_iter().map(line)),
    );
    page.fields.push((
        "predicted".to_string(),
        predicted.map_or(Cell::Amount(total), Cell::from),
    ));
    page.fields
        .extend(predicted.map(|_| ("probability".to_string(), total.into())));
}

/// The levels that have the highest and the lowest mean contribution.
fn extreme_levels(column: &Column, values: &[f64], weights: &[f64]) -> Option<(String, String)> {
    let level = |row| {
        (column.code(row) as usize)
            .checked_sub(1)
            .filter(|_| !column.is_numeric())
    };
    let means = group_means(column.levels().len(), level, values, weights)
        .into_iter()
        .zip(column.levels());
    let mut means = Vec::from_iter(means.filter_map(|(mean, level)| Some((mean?, level))));
    means.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (lowest, highest) = (means.first()?, means.last()?);
    (lowest.0 < highest.0).then(|| (highest.1.clone(), lowest.1.clone()))
}

fn add_effects(
    page: &mut Page,
    rows: &str,
    effects: Vec<EffectRow>,
    source: Option<(&Contributions, &Dataset)>,
) {
    let source = source.map(|(all, data)| (all, all.columns(data), all.weights(data)));
    let levels = |name: &String| {
        let (all, columns, weights) = source.as_ref()?;
        let feature = all.0.features.iter().position(|other| other == name)?;
        let values = all.of_feature(feature, all.main_output(feature, weights));
        extreme_levels(columns[feature].as_ref()?, &values, weights)
    };
    let class = effects.first().and_then(|effect| effect.of_class.as_ref());
    let has_one_class = effects
        .iter()
        .all(|effect| effect.of_class.as_ref() == class);
    let has_many_classes = source
        .as_ref()
        .is_some_and(|(all, ..)| all.0.classes.len() > 2);
    let line = |effect: &EffectRow| {
        let direction = match (levels(&effect.feature), effect.direction.as_str()) {
            _ if effect.importance == 0.0 => None,
            (Some((highest, lowest)), _) => Some(format!("{highest} up, {lowest} down")),
            (None, direction) => Some(direction.to_string()),
        };
        let stand_ins = effect
            .stand_ins
            .as_deref()
            .map(|list| first_of(&split_list(list), STAND_INS_SHOWN));
        row![
            &effect.feature,
            Cell::Amount(effect.importance),
            effect.low.map(Cell::Amount),
            effect.high.map(Cell::Amount),
            direction,
            effect
                .of_class
                .as_ref()
                .filter(|_| has_many_classes || !has_one_class),
            stand_ins
        ]
    };
    let measure = match class {
        None => "the prediction".to_string(),
        Some(class) if has_one_class && !has_many_classes => {
            format!("the probability of '{class}'")
        }
        Some(_) => "probability between classes".to_string(),
    };
    let title = format!(
        "How far each feature moves {measure}, on average in {rows}, with a {}% interval",
        percent(LEVEL)
    );
    let columns = [
        "feature",
        "importance",
        "low",
        "high",
        "direction",
        "of_class",
        "stand_ins",
    ];
    let table = Table::new("effects", title, &columns).with_rows(effects.iter().map(line));
    let left_out: &[&str] = if page.is_short { &["stand_ins"] } else { &[] };
    page.long_table(
        table
            .without(left_out)
            .without_empty_columns()
            .only_for(Audience::People),
    );
    let with_stand_ins = effects.iter().filter(|effect| effect.stand_ins.is_some());
    if let count @ 1.. = with_stand_ins.count()
        && page.is_short
    {
        page.paragraph(format!(
            "{count} of the features have stand-ins, which could take their place; see --all."
        ));
    }
    page.table(Table::of_stored("effects", "", effects.clone()).only_for(Audience::Programs));
}
