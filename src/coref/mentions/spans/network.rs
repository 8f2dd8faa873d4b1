//! The span finder's network. Each word is read in its sentence, and gives what it would add as a span's first word
//! and as its last. A span's score is a hidden layer over both and its cues, plus a product of the two.

use std::ops::Range;

use super::cues;
use super::recurrence::{self, UNITS};
use super::stretch::{Candidate, Stretch};
use crate::matrix::{Matrix, add_scaled, dot};
use crate::neural::{Dense, Dropout, Parameter, Plan, Slot, Weights, rectify};
use crate::random::Random;
use crate::vectors::Shape;

const RECURRENT_LAYERS: usize = 2;
const HIDDEN: usize = 96;
const KEY: usize = 32;

/// A word's row of ends.
const AS_FIRST: Range<usize> = 0..HIDDEN;
const AS_LAST: Range<usize> = HIDDEN..2 * HIDDEN;
const FIRST_KEY: Range<usize> = 2 * HIDDEN..2 * HIDDEN + KEY;
const LAST_KEY: Range<usize> = 2 * HIDDEN + KEY..2 * HIDDEN + 2 * KEY;

const KEY_SCALE: f32 = 0.25;
/// The log odds that a span starts with, since few are mentions.
const PRIOR: f32 = -3.5;
/// A span with a smaller derivative is left out of backpropagation.
const LEAST_DERIVATIVE: f32 = 3e-4;

const INPUTS_DROPPED: Dropout = Dropout(0.25);
const UNITS_DROPPED: Dropout = Dropout(0.1);

#[derive(Clone, Copy)]
pub struct Layers {
    width: usize,
    word: Dense,
    word_cues: Slot,
    recurrent: [Dense; RECURRENT_LAYERS],
    ends: Dense,
    span_cues: Slot,
    output: Slot,
}

impl Layers {
    pub fn new(shape: Shape) -> (Self, Plan) {
        let mut plan = Plan::default();
        let table = |columns| Parameter {
            rows: cues::ROWS,
            columns,
            spread: 0.02,
            pace: 2.0,
        };
        let layers = Self {
            width: shape.width(),
            word: plan.dense(shape.width(), UNITS),
            word_cues: plan.add(table(UNITS)),
            recurrent: [(); RECURRENT_LAYERS].map(|()| plan.dense(UNITS, 2 * UNITS)),
            ends: plan.dense(UNITS, LAST_KEY.end),
            span_cues: plan.add(table(HIDDEN)),
            output: plan.add(Parameter {
                rows: 1,
                columns: HIDDEN,
                spread: 0.25,
                pace: 1.0,
            }),
        };
        (layers, plan)
    }
}

/// What a recurrent layer was given, and what it made of it.
struct Recurred {
    inputs: Matrix,
    sums: Matrix,
    states: Matrix,
}

/// The values of every layer for some stretches, with a row for each node.
pub struct Pass<'a> {
    layers: &'a Layers,
    weights: &'a Weights,
    batch: &'a [&'a Stretch<'a>],
    /// The rows of each stretch.
    rows: Vec<Range<usize>>,
    inputs: Matrix,
    recurred: Vec<Recurred>,
    units: Matrix,
    ends: Matrix,
}

fn probability(score: f32) -> f32 {
    (1.0 + libm::expf(-score)).recip()
}

impl<'a> Pass<'a> {
    /// Only training has a `random`.
    #[inline(always)]
    pub fn forward(
        layers: &'a Layers,
        weights: &'a Weights,
        batch: &'a [&'a Stretch<'a>],
        mut random: Option<&mut Random>,
    ) -> Self {
        let mut inputs = Matrix::zeros(
            batch.iter().map(|stretch| stretch.nodes.len()).sum(),
            layers.width,
        );
        let mut rows: Vec<Range<usize>> = Vec::new();
        for stretch in batch {
            let first = rows.last().map_or(0, |before| before.end);
            for (row, node) in (first..).zip(stretch.nodes.clone()) {
                stretch.vectors.add_to(node, 1.0, inputs.row_mut(row));
            }
            rows.push(first..first + stretch.nodes.len());
        }
        INPUTS_DROPPED.apply(&mut inputs.cells, &mut random);
        let mut units = layers.word.apply(weights, &inputs);
        for (row, cues) in batch.iter().flat_map(|stretch| &stretch.words).enumerate() {
            for &cue in cues.iter().flatten() {
                add_scaled(
                    units.row_mut(row),
                    1.0,
                    weights[layers.word_cues].row(cue.into()),
                );
            }
        }
        rectify(&mut units.cells);
        UNITS_DROPPED.apply(&mut units.cells, &mut random);

        let mut recurred = Vec::new();
        for layer in layers.recurrent {
            let (inputs, sums) = (units.clone(), layer.apply(weights, &units));
            let states = recurrence::states(&sums, &rows);
            add_scaled(&mut units.cells, 1.0, &states.cells);
            rectify(&mut units.cells);
            UNITS_DROPPED.apply(&mut units.cells, &mut random);
            recurred.push(Recurred {
                inputs,
                sums,
                states,
            });
        }
        let ends = layers.ends.apply(weights, &units);
        Self {
            layers,
            weights,
            batch,
            rows,
            inputs,
            recurred,
            units,
            ends,
        }
    }

    /// Every span, with the rows of its first and its last word.
    #[inline(always)]
    fn spans(&self) -> impl Iterator<Item = (&Candidate, [usize; 2])> {
        self.batch
            .iter()
            .zip(&self.rows)
            .flat_map(|(stretch, rows)| {
                let rows_of = |span: &Candidate| {
                    [span.first, span.last].map(|node| rows.start + usize::from(node))
                };
                stretch.spans.iter().map(move |span| (span, rows_of(span)))
            })
    }

    /// A span's hidden layer, and its log odds.
    #[inline(always)]
    fn score(&self, span: &Candidate, [first, last]: [usize; 2]) -> ([f32; HIDDEN], f32) {
        let (first, last, mut hidden) = (self.ends.row(first), self.ends.row(last), [0.0; HIDDEN]);
        add_scaled(&mut hidden, 1.0, &first[AS_FIRST]);
        add_scaled(&mut hidden, 1.0, &last[AS_LAST]);
        for &cue in span.cues.iter().flatten() {
            add_scaled(
                &mut hidden,
                1.0,
                &self.weights[self.layers.span_cues].row(cue.into())[..HIDDEN],
            );
        }
        rectify(&mut hidden);
        let fit = KEY_SCALE * dot(&first[FIRST_KEY], &last[LAST_KEY]);
        (
            hidden,
            PRIOR + fit + dot(&hidden, &self.weights[self.layers.output].cells[..HIDDEN]),
        )
    }

    #[inline(always)]
    pub fn probabilities(&self) -> Vec<f32> {
        let mut all = Vec::new();
        for (span, rows) in self.spans() {
            all.push(probability(self.score(span, rows).1));
        }
        all
    }

    /// Adds the gradient of the log loss of all spans, and gives that loss.
    #[inline(always)]
    pub fn backward(&self, gradient: &mut Weights) -> f32 {
        let (layers, weights) = (self.layers, self.weights);
        let (of_ends, loss) = self.back_through_spans(gradient);
        layers.ends.add_gradient(gradient, &self.units, &of_ends);
        let mut gradients = layers.ends.input_gradients(weights, &of_ends, UNITS);
        UNITS_DROPPED.pass_back(&mut gradients.cells, &self.units.cells);
        for (layer, recurred) in layers.recurrent.iter().zip(&self.recurred).rev() {
            let of_sums =
                recurrence::sum_gradients(&recurred.sums, &recurred.states, &gradients, &self.rows);
            layer.add_gradient(gradient, &recurred.inputs, &of_sums);
            add_scaled(
                &mut gradients.cells,
                1.0,
                &layer.input_gradients(weights, &of_sums, UNITS).cells,
            );
            UNITS_DROPPED.pass_back(&mut gradients.cells, &recurred.inputs.cells);
        }
        layers.word.add_gradient(gradient, &self.inputs, &gradients);
        for (row, cues) in self
            .batch
            .iter()
            .flat_map(|stretch| &stretch.words)
            .enumerate()
        {
            for &cue in cues.iter().flatten() {
                add_scaled(
                    gradient[layers.word_cues].row_mut(cue.into()),
                    1.0,
                    gradients.row(row),
                );
            }
        }
        loss
    }

    /// Gives the gradients with respect to the ends, and the loss.
    #[inline(always)]
    fn back_through_spans(&self, gradient: &mut Weights) -> (Matrix, f32) {
        let (mut gradients, mut loss) = (Matrix::zeros(self.ends.rows, LAST_KEY.end), 0.0);
        for (span, [first, last]) in self.spans() {
            let (hidden, score) = self.score(span, [first, last]);
            let derivative = probability(score) - f32::from(span.is_mention);
            if derivative.abs() < LEAST_DERIVATIVE {
                continue;
            }
            loss -= libm::log1pf(-derivative.abs());
            add_scaled(&mut gradient[self.layers.output].cells, derivative, &hidden);
            let mut of_hidden = [0.0; HIDDEN];
            add_scaled(
                &mut of_hidden,
                derivative,
                &self.weights[self.layers.output].cells,
            );
            Dropout(0.0).pass_back(&mut of_hidden, &hidden);
            for &cue in span.cues.iter().flatten() {
                add_scaled(
                    gradient[self.layers.span_cues].row_mut(cue.into()),
                    1.0,
                    &of_hidden,
                );
            }
            add_scaled(&mut gradients.row_mut(first)[AS_FIRST], 1.0, &of_hidden);
            add_scaled(&mut gradients.row_mut(last)[AS_LAST], 1.0, &of_hidden);
            add_scaled(
                &mut gradients.row_mut(first)[FIRST_KEY],
                KEY_SCALE * derivative,
                &self.ends.row(last)[LAST_KEY],
            );
            add_scaled(
                &mut gradients.row_mut(last)[LAST_KEY],
                KEY_SCALE * derivative,
                &self.ends.row(first)[FIRST_KEY],
            );
        }
        (gradients, loss)
    }
}
