//! The figures of an explanation: a summary, one feature's dependence, and one row.

use super::contributions::{Contributions, OTHERS};
use crate::engine::Lab;
use crate::error::{Error, Result};
use crate::ops::pages::caption_of_run;
use crate::ops::pages::figures::{Figures, bars};
use crate::render::charts::Figure;
use crate::render::charts::curves::{Curves, Series, Strokes};
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::format::amount;
use crate::shapley::effects::group_means;
use crate::store::RunRecord;
use crate::store::tables::EffectRow;
use crate::table::{Cell, Column, MISSING, find_column};

const SWARMS: usize = 15;
const DAYS_IN_A_YEAR: f64 = 365.2425;
const STEPS: usize = 12;
/// Of more rows, an even spread is drawn.
const MOST_DOTS: usize = 1000;

struct Drawer<'a> {
    contributions: Contributions,
    columns: Vec<Option<Column>>,
    weights: Vec<f64>,
    caption: &'a str,
}

pub fn figures(mut figures: Figures) -> Result<Vec<Figure>> {
    let effects = figures.rows::<EffectRow>()?;
    if let Some(drawer) = Drawer::of(figures.lab, figures.run, figures.caption)? {
        let features = &drawer.contributions.0.features;
        let place = |effect: &EffectRow| features.iter().position(|name| *name == effect.feature);
        let ranked = Vec::from_iter(effects.iter().filter_map(place));
        figures
            .list
            .extend((!ranked.is_empty()).then(|| drawer.summary(&ranked)));
        figures.list.extend(
            ranked
                .first()
                .and_then(|&feature| drawer.dependence(feature)),
        );
        figures.list.push(drawer.row(0));
    }
    let importances = bars(&effects, |effect| ChartRow {
        interval: effect.low.zip(effect.high),
        ..ChartRow::new(&effect.feature, effect.importance)
    });
    figures.add_chart(
        "importances",
        "importance",
        "mean absolute contribution",
        Marks::Bars,
        importances,
    );
    Ok(figures.list)
}

/// The figure of the feature or the row that was asked for, if either was.
pub fn chosen(
    lab: &Lab,
    run: &RunRecord,
    feature: Option<&str>,
    row: Option<u32>,
) -> Result<Option<Figure>> {
    if feature.is_none() && row.is_none() {
        return Ok(None);
    }
    let (id, caption) = (run.id, caption_of_run(lab, run)?);
    let Some(drawer) = Drawer::of(lab, run, &caption)? else {
        return Err(Error::failed(format!(
            "--feature and --row draw contributions, and run {id} ({}) has none; give an explain run",
            run.kind
        )));
    };
    let explained = &drawer.contributions.0;
    let figure = match feature {
        Some(name) => drawer
            .dependence(find_column(&explained.features, name)?)
            .ok_or(format!("'{name}' has no values to draw")),
        None => {
            let place = explained
                .numbers
                .iter()
                .position(|&number| Some(number) == row);
            let absent = format!("run {id} has not explained that row; `explain --row` does");
            place.map(|place| drawer.row(place)).ok_or(absent)
        }
    };
    figure.map(Some).map_err(Error::failed)
}

/// Where each row's value lies among all, from 0 to 1. Over two levels have no order.
fn quantiles(column: &Column) -> Vec<Option<f64>> {
    let mut sorted = Vec::from_iter(column.codes.iter().filter(|&code| code != MISSING));
    sorted.sort_unstable();
    let quantile = |code: u32| match column.distinct() {
        _ if code == MISSING => None,
        2 => Some(f64::from(code - 1)),
        _ if code as usize == column.distinct() && column.is_numeric() => Some(1.0),
        _ => column
            .is_numeric()
            .then(|| sorted.partition_point(|&other| other < code) as f64 / sorted.len() as f64),
    };
    column.codes.iter().map(quantile).collect()
}

impl<'a> Drawer<'a> {
    fn of(lab: &Lab, run: &RunRecord, caption: &'a str) -> Result<Option<Self>> {
        let Some(contributions) = Contributions::load(lab, run)? else {
            return Ok(None);
        };
        Ok(contributions.table(lab)?.map(|data| Self {
            columns: contributions.columns(&data),
            weights: contributions.weights(&data),
            contributions,
            caption,
        }))
    }

    fn drawn_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let rows = self.weights.len();
        (0..rows).step_by(rows.div_ceil(MOST_DOTS))
    }

    fn summary(&self, ranked: &[usize]) -> Figure {
        let all = &self.contributions;
        let has_many_classes = all.0.classes.len() > 2 && all.0.positive.is_none();
        let swarm = |&feature: &usize| {
            let (name, output) = (
                &all.0.features[feature],
                all.main_output(feature, &self.weights),
            );
            let values = all.of_feature(feature, output);
            let shades = self.columns[feature]
                .as_ref()
                .map(quantiles)
                .unwrap_or_default();
            let dot = |row: usize| (values[row], shades.get(row).copied().flatten());
            let class = all.class(output).filter(|_| has_many_classes);
            ChartRow {
                label: class.map_or(name.clone(), |class| format!("{name} ({class})")),
                dots: self.drawn_rows().map(dot).collect(),
                ..ChartRow::default()
            }
        };
        let measure = match has_many_classes {
            true => "the probability of the class".to_string(),
            false => all.measure(all.main_output(0, &self.weights)),
        };
        let title = format!(
            "{}: each row's contributions, by the feature's value",
            self.caption
        );
        let swarms = ranked.iter().take(SWARMS).map(swarm).collect();
        Figure::new(
            "summary",
            chart(
                &title,
                &format!("contribution to {measure}"),
                Marks::Differences,
                swarms,
            ),
        )
    }

    fn dependence(&self, feature: usize) -> Option<Figure> {
        let (all, column) = (&self.contributions, self.columns[feature].as_ref()?);
        let output = all.main_output(feature, &self.weights);
        let (values, measure) = (all.of_feature(feature, output), all.measure(output));
        let title = format!(
            "{}: the contribution of {} to {measure}",
            self.caption, column.name
        );
        if column.is_numeric() {
            let point = |row: usize| match column.cell(row) {
                Cell::Number(days) if column.is_date => {
                    Some((1970.0 + days / DAYS_IN_A_YEAR, values[row]))
                }
                Cell::Number(number) => Some((number, values[row])),
                _ => None,
            };
            let points = self.drawn_rows().filter_map(point).collect();
            let curves = Curves {
                x_title: column.name.clone(),
                y_title: "contribution".to_string(),
                strokes: Strokes::Dots,
                series: vec![Series {
                    points,
                    ..Series::default()
                }],
                ..Curves::default()
            };
            return Some(Figure::new("dependence", curves.titled(&title)));
        }
        let code = |row| column.code(row) as usize;
        let means = group_means(
            column.distinct() + 1,
            |row| Some(code(row)),
            &values,
            &self.weights,
        );
        let level = |(level, mean): (usize, Option<f64>)| {
            let rows = self.drawn_rows().filter(|&row| code(row) == level);
            Some(ChartRow {
                dots: rows.map(|row| (values[row], None)).collect(),
                ..ChartRow::new(spelt(column, level as u32), mean?)
            })
        };
        let mut levels = Vec::from_iter(means.into_iter().enumerate().filter_map(level));
        levels.sort_by(|a, b| b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0)));
        Some(Figure::new(
            "dependence",
            chart(
                &title,
                "contribution, and its mean",
                Marks::Differences,
                levels,
            ),
        ))
    }

    fn row(&self, row: usize) -> Figure {
        let (all, output) = (&self.contributions, self.contributions.scored_output(row));
        let label = |feature: usize| match &self.columns[feature] {
            Some(column) => format!("{} = {}", column.name, spelt(column, column.code(row))),
            None => OTHERS.to_string(),
        };
        let mut parts = all.largest_first(row, output);
        let small = parts.split_off(if parts.len() > STEPS + 1 {
            STEPS
        } else {
            parts.len()
        });
        let rest = (
            format!("({} more)", small.len()),
            small.iter().map(|(_, value)| value).sum(),
        );
        let parts = parts
            .into_iter()
            .map(|(feature, value)| (label(feature), value));

        let mut reached = all.of_row(row, output)[0];
        let mut steps = vec![ChartRow::new("base", reached)];
        for (label, value) in parts.chain((!small.is_empty()).then_some(rest)) {
            let start = Some(reached);
            reached += value;
            steps.push(ChartRow {
                start,
                ..ChartRow::new(label, reached)
            });
        }
        steps.push(ChartRow::new("prediction", reached));
        let title = format!(
            "{}: from the base value to the prediction for row {}",
            self.caption, all.0.numbers[row]
        );
        let measure = format!("running total of {}", all.measure(output));
        Figure::new("row", chart(&title, &measure, Marks::Points, steps))
    }
}

fn spelt(column: &Column, code: u32) -> String {
    let text = column.text(code);
    match column.value(code) {
        Cell::Missing => "(missing)".to_string(),
        Cell::Number(number) if !column.is_date && text.len() > amount(number).len() => {
            amount(number)
        }
        _ => text,
    }
}
