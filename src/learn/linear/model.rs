//! The coefficients as a saved model.

use std::collections::BTreeMap;

use serde_json::json;

use super::Solved;
use super::path::Point;
use super::response::Family;
use super::solver::Line;
use crate::error::Result;
use crate::learn::contract::retain_used;
use crate::learn::{Coefficient, Description, Model, PathPoint, Predictions};
use crate::table::inputs::{self, Bound, Input, InputKind, UNSEEN};
use crate::table::{Cell, Column, Dataset, Feature};

const INTERCEPT: &str = "(intercept)";
/// The path is kept for so many of the largest coefficients.
const TRACED: usize = 12;
/// Scores are kept within this, so that no value of a new table can make them infinite.
const LARGEST_SCORE: f64 = 1e100;

/// One regressor's part in one output.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub input: usize,
    /// For a categorical input, the level's number.
    pub level: Option<u32>,
    pub output: usize,
    /// A number is measured from this, its training mean.
    pub origin: f64,
    /// For one unit of the column, in units of the score.
    pub slope: f64,
    /// The same for one standard deviation.
    pub effect: f64,
}

pub struct LinearModel {
    pub inputs: Vec<Input>,
    pub family: Family,
    pub classes: Vec<String>,
    pub intercepts: Vec<f64>,
    /// In the order of their inputs.
    pub terms: Vec<Term>,
    pub lambda: f64,
    pub is_tuned: bool,
    pub has_converged: bool,
    /// The places among `terms` of those that are traced, and each penalty of the path with their effects there.
    pub traced: Vec<usize>,
    pub path: Vec<(f64, Vec<f64>)>,
}

impl LinearModel {
    pub(super) fn new(solved: &Solved, data: &Dataset, features: &[Feature]) -> Self {
        let Solved {
            solver,
            path,
            is_tuned,
        } = solved;
        let (design, lines) = (&solver.design, solver.lines());
        let inputs = Vec::from_iter(
            features
                .iter()
                .map(|&feature| Input::of(feature, data, &design.rows)),
        );
        let mut slopes = BTreeMap::new();
        for (output, line) in lines.iter().enumerate() {
            slopes.extend(
                line.slopes
                    .iter()
                    .map(|&(regressor, slope)| ((regressor, output), slope)),
            );
        }
        let term = |(&(at, output), &slope): (&(usize, usize), &f64)| {
            let regressor = &design.regressors[at];
            let input = features.partition_point(|&feature| feature < regressor.feature);
            let number_of = |code: u32| {
                let level = &regressor.feature.source(data).levels()[code as usize - 1];
                Some(inputs[input].levels().binary_search(level).ok()? as u32 + 1)
            };
            Term {
                input,
                level: regressor.level.and_then(number_of),
                output,
                origin: regressor.origin,
                slope: slope / regressor.unit,
                effect: slope * solver.deviations[at],
            }
        };
        let terms = Vec::from_iter(slopes.iter().map(term));

        let mut traced = Vec::from_iter(0..terms.len());
        traced.sort_by(|&a, &b| terms[b].effect.abs().total_cmp(&terms[a].effect.abs()));
        traced.truncate(TRACED);
        let keys = Vec::from_iter(slopes.into_keys());
        let effect = |point: &Point, (at, output): (usize, usize)| {
            let slopes = &point.lines[output].slopes;
            let found = slopes.binary_search_by_key(&at, |&(regressor, _)| regressor);
            found.map_or(0.0, |found| slopes[found].1 * solver.deviations[at])
        };
        let effects = |point: &Point| {
            (
                point.lambda,
                traced
                    .iter()
                    .map(|&term| effect(point, keys[term]))
                    .collect(),
            )
        };
        // A term is measured from its column's mean, though its regressor may not be.
        let intercept = |line: &Line| {
            let centres = line
                .slopes
                .iter()
                .map(|&(at, slope)| (slope, design.regressors[at].centre));
            let uncentred = centres.filter(|&(_, centre)| centre != 0.0);
            uncentred.fold(line.intercept, |sum, (slope, centre)| sum + slope * centre)
        };
        Self {
            family: design.response.family.clone(),
            classes: data.classes().to_vec(),
            intercepts: lines.iter().map(intercept).collect(),
            lambda: solver.lambda,
            is_tuned: *is_tuned,
            has_converged: solver.has_converged,
            path: path.iter().map(effects).collect(),
            inputs,
            terms,
            traced,
        }
    }

    /// Output by output, the score of each row.
    fn scores(&self, inputs: &[Bound], rows: &[u32]) -> Vec<Vec<f64>> {
        let mut scores = Vec::from_iter(
            self.intercepts
                .iter()
                .map(|&intercept| vec![intercept; rows.len()]),
        );
        for terms in self.terms.chunk_by(|a, b| a.input == b.input) {
            let (input, levels) = (
                &inputs[terms[0].input],
                self.inputs[terms[0].input].levels(),
            );
            for (output, scores) in scores.iter_mut().enumerate() {
                let of_output = terms.iter().filter(|term| term.output == output);
                let mut by_level = vec![0.0; levels.len() + 1];
                for term in of_output {
                    match term.level {
                        Some(level) => by_level[level as usize] = term.slope,
                        None => add_number(scores, input, rows, term),
                    }
                }
                for (score, &row) in scores.iter_mut().zip(rows).filter(|_| !levels.is_empty()) {
                    *score += by_level
                        .get(input.level(row as usize) as usize)
                        .unwrap_or(&0.0);
                }
            }
        }
        scores
    }

    fn unseen_remark(&self, inputs: &[Bound], rows: &[u32]) -> Option<String> {
        let is_categorical =
            |(input, _): &(&Input, &Bound)| matches!(input.kind, InputKind::Levels(_));
        let categorical = Vec::from_iter(self.inputs.iter().zip(inputs).filter(is_categorical));
        let has_unseen = |&&row: &&u32| {
            categorical
                .iter()
                .any(|(_, input)| input.level(row as usize) == UNSEEN)
        };
        let (count, all) = (rows.iter().filter(has_unseen).count(), rows.len());
        (count > 0).then(|| {
            format!("{count} of {all} rows had an unseen level, which adds nothing to their score")
        })
    }

    /// `value` is in units of the score.
    fn coefficient(&self, output: usize, feature: String, value: f64) -> Coefficient {
        let class = self.family.class_of(output);
        Coefficient {
            class: class.map(|class| self.classes[class as usize].clone()),
            feature,
            value: value * self.family.unit(),
        }
    }

    fn name(&self, term: &Term) -> String {
        let input = &self.inputs[term.input];
        match term.level {
            Some(level) => format!("{}.{}", input.column, input.levels()[level as usize - 1]),
            None => input.name(),
        }
    }

    fn coefficients(&self) -> Vec<Coefficient> {
        let mut intercepts = self.intercepts.clone();
        for term in &self.terms {
            intercepts[term.output] -= term.slope * term.origin;
        }
        let shift = match &self.family {
            Family::Number(scale) => scale.mean / scale.unit,
            // A softmax is the same whatever is added to all its scores, so the intercepts are made to add up to 0.
            _ if intercepts.len() > 1 => -crate::stats::mean(&intercepts),
            _ => 0.0,
        };
        let mut all = Vec::new();
        for (output, intercept) in intercepts.into_iter().enumerate() {
            all.push(self.coefficient(output, INTERCEPT.to_string(), intercept + shift));
            let of_output = self.terms.iter().filter(|term| term.output == output);
            all.extend(of_output.map(|term| self.coefficient(output, self.name(term), term.slope)));
        }
        all
    }

    fn path_points(&self) -> Vec<PathPoint> {
        let mut points = Vec::new();
        for (at, term) in self
            .traced
            .iter()
            .map(|&term| &self.terms[term])
            .enumerate()
        {
            points.extend(self.path.iter().map(|(lambda, effects)| PathPoint {
                lambda: *lambda,
                coefficient: self.coefficient(term.output, self.name(term), effects[at]),
            }));
        }
        points
    }
}

/// A missing number is its training mean, and so adds nothing.
fn add_number(scores: &mut [f64], input: &Bound, rows: &[u32], term: &Term) {
    let codes = input.codes.to_dense();
    for (score, &row) in scores.iter_mut().zip(rows) {
        let part = term.slope * (input.number_of(codes.get(row as usize)) - term.origin);
        *score += if part.is_nan() {
            0.0
        } else {
            part.clamp(-LARGEST_SCORE, LARGEST_SCORE)
        };
    }
}

impl Model for LinearModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(&self.inputs, columns)?;
        let scores = self.scores(&inputs, rows);
        Ok(Predictions {
            remarks: Vec::from_iter(self.unseen_remark(&inputs, rows)),
            ..self
                .family
                .predictions(rows.len(), |output, row| scores[output][row])
        })
    }

    fn describe(&self) -> Description {
        let used = self.terms.chunk_by(|a, b| a.input == b.input).count();
        let remark = if !self.has_converged {
            Some(
                "the coefficients were still moving when the solver stopped; try a larger --lambda",
            )
        } else if self.terms.is_empty() && !self.inputs.is_empty() {
            Some("no feature has a coefficient at this penalty, so all rows get one answer")
        } else {
            None
        };
        let lambda = Cell::Number(self.lambda).to_string();
        Description {
            size: self.terms.len(),
            summary: json!({ "lambda": self.lambda, "coefficients": self.terms.len(), "features_used": used }),
            coefficients: self.coefficients(),
            path: self.path_points(),
            tuned: Vec::from_iter(self.is_tuned.then_some(("lambda", lambda))),
            remarks: Vec::from_iter(remark.map(String::from)),
            ..Description::default()
        }
    }

    fn importances(&self) -> Option<Vec<(String, f64)>> {
        let mut squares = vec![0.0; self.inputs.len()];
        for term in &self.terms {
            squares[term.input] += term.effect * term.effect;
        }
        Some(self.inputs.iter().map(Input::name).zip(squares).collect())
    }

    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        let places = retain_used(&mut self.inputs, self.terms.iter().map(|term| term.input));
        for term in &mut self.terms {
            term.input = places[term.input];
        }
        Some(self.inputs.iter().map(Input::name).collect())
    }

    fn classes_needed(&self) -> usize {
        self.family.classes_needed()
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
