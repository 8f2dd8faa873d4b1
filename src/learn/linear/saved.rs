//! The frozen form in which a store keeps a linear model.

use serde::{Deserialize, Serialize};

use super::model::{LinearModel, Term};
use super::response::Family;
use crate::error::Result;
use crate::learn::saving::{SavedInput, from_bytes, is_moderate, require, to_bytes};
use crate::table::inputs::Input;

#[derive(Serialize, Deserialize)]
struct SavedModel {
    inputs: Vec<SavedInput>,
    family: Family,
    classes: Vec<String>,
    intercepts: Vec<f64>,
    terms: Vec<SavedTerm>,
    lambda: f64,
    is_tuned: bool,
    has_converged: bool,
    traced: Vec<usize>,
    path: Vec<(f64, Vec<f64>)>,
}

/// The input, level, output, origin, slope and effect.
#[derive(Serialize, Deserialize)]
struct SavedTerm(usize, Option<u32>, usize, f64, f64, f64);

pub fn save(model: &LinearModel) -> Vec<u8> {
    let term = |term: &Term| {
        SavedTerm(
            term.input,
            term.level,
            term.output,
            term.origin,
            term.slope,
            term.effect,
        )
    };
    to_bytes(&SavedModel {
        inputs: model.inputs.iter().map(SavedInput::from).collect(),
        family: model.family.clone(),
        classes: model.classes.clone(),
        intercepts: model.intercepts.clone(),
        terms: model.terms.iter().map(term).collect(),
        lambda: model.lambda,
        is_tuned: model.is_tuned,
        has_converged: model.has_converged,
        traced: model.traced.clone(),
        path: model.path.clone(),
    })
}

pub fn load(bytes: &[u8]) -> Result<LinearModel> {
    let saved: SavedModel = from_bytes(bytes)?;
    let term = |SavedTerm(input, level, output, origin, slope, effect)| Term {
        input,
        level,
        output,
        origin,
        slope,
        effect,
    };
    let model = LinearModel {
        inputs: saved.inputs.into_iter().map(Input::from).collect(),
        family: saved.family,
        classes: saved.classes,
        intercepts: saved.intercepts,
        terms: saved.terms.into_iter().map(term).collect(),
        lambda: saved.lambda,
        is_tuned: saved.is_tuned,
        has_converged: saved.has_converged,
        traced: saved.traced,
        path: saved.path,
    };
    let has_answers = match &model.family {
        Family::Number(scale) => scale.is_sound(),
        Family::Classes { .. } => {
            (1..=model.classes.len()).contains(&model.family.classes_needed())
        }
    };
    require(has_answers, "it has no answers")?;
    let has_intercepts = model.intercepts.len() == model.family.outputs()
        && model.intercepts.iter().copied().all(is_moderate);
    require(has_intercepts, "its intercepts do not fit its classes")?;
    let is_known = |term: &Term| {
        let has_level =
            |input: &Input, level: u32| (1..=input.levels().len()).contains(&(level as usize));
        let reads = |input: &Input| {
            term.level
                .is_none_or(|level| has_level(input, level) && is_moderate(term.slope))
        };
        model.inputs.get(term.input).is_some_and(reads) && term.output < model.intercepts.len()
    };
    require(
        model.terms.iter().all(is_known),
        "a coefficient has no known feature",
    )?;
    let is_traced = model.traced.iter().all(|&term| term < model.terms.len())
        && model
            .path
            .iter()
            .all(|(_, effects)| effects.len() == model.traced.len());
    require(is_traced, "its path does not fit its coefficients")?;
    Ok(model)
}
