//! The frozen form in which a store keeps the training patterns of nearest neighbours.

use serde::{Deserialize, Serialize};

use super::Knn;
use super::model::KnnModel;
use super::points::{Axis, Scale};
use super::vote::Voters;
use crate::error::Result;
use crate::learn::saving::{
    SavedInput, from_bytes_with_unit, is_moderate, require, to_bytes_with_unit,
};
use crate::table::inputs::{Input, InputKind};
use crate::table::{Codes, Column, Dictionary};

#[derive(Serialize, Deserialize)]
struct SavedModel {
    k: usize,
    inverse_square: bool,
    scale: SavedScale,
    repeats: usize,
    seed: u64,
    axes: Vec<SavedAxis>,
    columns: Vec<SavedColumn>,
    classes: Vec<u32>,
    weights: Vec<u32>,
    positive: Option<u32>,
}

#[derive(Serialize, Deserialize)]
enum SavedScale {
    None,
    Range,
    Z,
}

#[derive(Serialize, Deserialize)]
struct SavedAxis {
    input: SavedInput,
    whole: bool,
    range: f64,
    mean: f64,
    divisor: f64,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    name: String,
    values: SavedValues,
    codes: SavedCodes,
}

#[derive(Serialize, Deserialize)]
enum SavedValues {
    Numbers(Vec<f64>),
    Levels(Vec<String>),
}

#[derive(Serialize, Deserialize)]
enum SavedCodes {
    U8(#[serde(with = "serde_bytes")] Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

pub fn save(model: &KnnModel) -> Vec<u8> {
    let axis = |axis: &Axis| SavedAxis {
        input: (&axis.input).into(),
        whole: axis.whole,
        range: axis.range,
        mean: axis.mean,
        divisor: axis.divisor,
    };
    let saved = SavedModel {
        k: model.knn.k,
        inverse_square: model.knn.inverse_square,
        scale: match model.knn.scale {
            Scale::None => SavedScale::None,
            Scale::Range => SavedScale::Range,
            Scale::Z => SavedScale::Z,
        },
        repeats: model.knn.repeats,
        seed: model.seed,
        axes: model.axes.iter().map(axis).collect(),
        columns: model.columns.iter().map(save_column).collect(),
        classes: model.voters.classes.clone(),
        weights: model.voters.weights.clone(),
        positive: model.voters.positive,
    };
    to_bytes_with_unit(&saved, &model.voters.numbers, model.voters.unit)
}

fn save_column(column: &Column) -> SavedColumn {
    SavedColumn {
        name: column.name.clone(),
        values: match &column.dictionary {
            Dictionary::Numbers(numbers) => SavedValues::Numbers(numbers.clone()),
            Dictionary::Levels(levels) => SavedValues::Levels(levels.clone()),
        },
        codes: match column.codes.to_dense().into_owned() {
            Codes::U8(codes) => SavedCodes::U8(codes),
            Codes::U16(codes) => SavedCodes::U16(codes),
            Codes::U32(codes) => SavedCodes::U32(codes),
            Codes::Sparse(_) => unreachable!("dense codes are not sparse"),
        },
    }
}

pub fn load(bytes: &[u8]) -> Result<KnnModel> {
    let (saved, numbers, unit): (SavedModel, Vec<f64>, _) = from_bytes_with_unit(bytes)?;
    let voters = saved.weights.len();
    let are_labels =
        [0, voters].contains(&numbers.len()) && numbers.iter().copied().all(is_moderate);
    require(are_labels, "its training rows lack their labels")?;
    let can_vote =
        saved.k > 0 && voters > 0 && saved.classes.len() == voters && !saved.weights.contains(&0);
    require(can_vote, "its training rows cannot vote")?;
    let names = saved.columns.iter().map(|column| &column.name);
    let axes: Vec<Axis> = saved
        .axes
        .into_iter()
        .map(load_axis)
        .collect::<Result<_>>()?;
    require(
        names.eq(axes.iter().map(|axis| &axis.input.column)),
        "its columns are not those of its features",
    )?;
    let columns = saved
        .columns
        .into_iter()
        .map(|column| load_column(column, voters));
    let scale = match saved.scale {
        SavedScale::None => Scale::None,
        SavedScale::Range => Scale::Range,
        SavedScale::Z => Scale::Z,
    };
    Ok(KnnModel {
        knn: Knn {
            k: saved.k,
            inverse_square: saved.inverse_square,
            scale,
            repeats: saved.repeats,
        },
        seed: saved.seed,
        axes,
        columns: columns.collect::<Result<_>>()?,
        voters: Voters {
            classes: saved.classes,
            weights: saved.weights,
            unit,
            positive: saved.positive,
            numbers,
        },
    })
}

fn load_axis(saved: SavedAxis) -> Result<Axis> {
    let SavedAxis {
        whole,
        range,
        mean,
        divisor,
        ..
    } = saved;
    let input = Input::from(saved.input);
    let is_scaled = [range, mean, divisor]
        .iter()
        .all(|number| number.is_finite())
        && divisor > 0.0;
    require(
        is_scaled && !matches!(input.kind, InputKind::Indicator(_)),
        "a feature has no scale",
    )?;
    Ok(Axis {
        input,
        whole,
        range,
        mean,
        divisor,
    })
}

fn load_column(saved: SavedColumn, rows: usize) -> Result<Column> {
    let column = Column {
        is_date: false,
        name: saved.name,
        dictionary: match saved.values {
            SavedValues::Numbers(numbers) => Dictionary::Numbers(numbers),
            SavedValues::Levels(levels) => Dictionary::Levels(levels),
        },
        codes: match saved.codes {
            SavedCodes::U8(codes) => Codes::U8(codes),
            SavedCodes::U16(codes) => Codes::U16(codes),
            SavedCodes::U32(codes) => Codes::U32(codes),
        },
    };
    let numbers = column.numbers();
    let are_in_order = numbers.iter().all(|number| number.is_finite())
        && numbers.is_sorted()
        && column.levels().is_sorted();
    require(are_in_order, "a column's values are out of order")?;
    let has_each_row = column.len() == rows
        && column
            .codes
            .iter()
            .all(|code| code as usize <= column.distinct());
    require(has_each_row, "a column lacks the value of a row")?;
    Ok(column)
}
