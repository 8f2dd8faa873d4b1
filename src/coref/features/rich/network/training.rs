//! Trains the first pass's network, by AdaGrad with dropout.

use std::ops::Range;

use super::{Network, Output, Vector, WIDTH, dot, softmax};
use crate::coref::features::rich::encode::{Encoded, PAIR_INPUTS};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::{Simd, vectorised};

const EPOCHS: usize = 10;
const RATE: f32 = 0.06;
/// Where AdaGrad's sums start, which bounds a row's first steps.
const FIRST_SQUARE: f32 = 0.3;
/// A mention's inputs are many and rare, so they learn at this share of the rate, or the network would memorise.
const MENTION_RATE: f32 = 0.3;
/// Dropout, in 256ths: of a mention's inputs, and of the hidden units.
const INPUTS_DROPPED: u8 = 88;
const UNITS_DROPPED: u8 = 104;
/// Neighbouring anaphors share most candidates, so they are learnt together.
const BLOCK: usize = 12;
/// A pair whose gradient is smaller is not worth an update.
const NEGLIGIBLE: f32 = 0.002;

/// Weights start at random within this much of zero: those of the inputs, and those of the outputs.
const FIRST_INPUT_WEIGHT: f32 = 0.03;
const FIRST_OUTPUT_WEIGHT: f32 = 0.3;

/// Rounds a weight to its upper 16 bits, which halves the size of a stored network.
fn shortened(weight: f32) -> f32 {
    f32::from_bits((weight.to_bits() + 0x8000) & 0xffff_0000)
}

vectorised! {
    /// AdaGrad with one sum of squares for each row.
    fn descend(rows: &mut [Vector], squares: &mut [f32], inputs: &[u16], gradient: &Vector, rate: f32) {
        let square = dot(gradient, gradient) / WIDTH as f32;
        for &input in inputs {
            squares[input as usize] += square;
            let step = rate / squares[input as usize].sqrt();
            rows[input as usize].iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= step * slope);
        }
    }
}

fn add_scaled(to: &mut Vector, other: &Vector, scale: f32) {
    to.iter_mut()
        .zip(other)
        .for_each(|(own, other)| *own += scale * other);
}

impl Network {
    /// Maximises the probability of each mention's true antecedents together. A text comes with its entities.
    pub fn learn(
        texts: &[(&Encoded, &[u32])],
        mention_inputs: usize,
        mut random: Random,
    ) -> Result<Self> {
        let mut network = Self {
            mention_inputs,
            weights: Vec::new(),
        };
        let outputs = network.output_row(Output::Link);
        let scale = |at: usize| {
            if at / WIDTH < outputs {
                FIRST_INPUT_WEIGHT
            } else {
                FIRST_OUTPUT_WEIGHT
            }
        };
        network.weights = (0..(outputs + Output::COUNT) * WIDTH)
            .map(|at| (2.0 * random.unit() as f32 - 1.0) * scale(at))
            .collect();
        let mut blocks = Vec::new();
        for (at, (text, _)) in texts.iter().enumerate() {
            let mentions = text.mentions.len();
            blocks.extend(
                (0..mentions)
                    .step_by(BLOCK)
                    .map(|first| (at, first..mentions.min(first + BLOCK))),
            );
        }
        let longest = texts
            .iter()
            .map(|(text, _)| text.mentions.len())
            .max()
            .unwrap_or(0);
        let mut trainer = Trainer {
            simd: Simd::chosen()?,
            squares: vec![FIRST_SQUARE; outputs + Output::COUNT],
            network,
            random,
            rate: 0.0,
            candidates: vec![[0.0; WIDTH]; longest],
            gradients: vec![[0.0; WIDTH]; longest],
        };
        for epoch in 0..EPOCHS {
            trainer.random.shuffle(&mut blocks);
            for (done, (text, anaphors)) in blocks.iter().enumerate() {
                interrupt::check()?;
                trainer.rate = RATE
                    * (1.0 - (epoch * blocks.len() + done) as f32 / (EPOCHS * blocks.len()) as f32);
                trainer.learn_block(texts[*text].0, texts[*text].1, anaphors.clone());
            }
        }
        // A row that training never reached is only noise, and zeros take no room in a store.
        let rows = trainer
            .network
            .weights
            .as_chunks_mut::<WIDTH>()
            .0
            .iter_mut()
            .zip(&trainer.squares)
            .take(outputs);
        rows.filter(|(_, square)| **square == FIRST_SQUARE)
            .for_each(|(row, _)| row.fill(0.0));
        // Nothing is dropped after training, so what was dropped must weigh less.
        for (rows, dropped) in [
            (PAIR_INPUTS..outputs, INPUTS_DROPPED),
            (outputs..outputs + 2, UNITS_DROPPED),
        ] {
            let weights = &mut trainer.network.weights[rows.start * WIDTH..rows.end * WIDTH];
            weights
                .iter_mut()
                .for_each(|weight| *weight *= 1.0 - f32::from(dropped) / 256.0);
        }
        trainer
            .network
            .weights
            .iter_mut()
            .for_each(|weight| *weight = shortened(*weight));
        Ok(trainer.network)
    }
}

struct Trainer {
    simd: Simd,
    network: Network,
    squares: Vec<f32>,
    random: Random,
    rate: f32,
    /// By mention: its sum as a candidate, and the gradient of that sum.
    candidates: Vec<Vector>,
    gradients: Vec<Vector>,
}

impl Trainer {
    fn descend(&mut self, first_row: usize, inputs: &[u16], gradient: &Vector) {
        let is_mention = (PAIR_INPUTS..self.network.output_row(Output::Link)).contains(&first_row);
        let rows = &mut self.network.weights.as_chunks_mut().0[first_row..];
        descend(
            self.simd,
            rows,
            &mut self.squares[first_row..],
            inputs,
            gradient,
            self.rate * if is_mention { MENTION_RATE } else { 1.0 },
        );
    }

    /// Drops some of a mention's inputs, so that the network does not lean on single words.
    fn thinned(&mut self, inputs: &[u16]) -> Vec<u16> {
        let mut kept = Vec::with_capacity(inputs.len());
        for eight in inputs.chunks(8) {
            let draws = self.random.next_u64().to_le_bytes();
            kept.extend(
                eight
                    .iter()
                    .zip(draws)
                    .filter(|(_, draw)| *draw >= INPUTS_DROPPED)
                    .map(|(input, _)| input),
            );
        }
        kept
    }

    fn learn_block(&mut self, text: &Encoded, entities: &[u32], anaphors: Range<usize>) {
        let pairs = anaphors.clone().flat_map(|anaphor| text.pairs_of(anaphor));
        let mut involved: Vec<usize> = pairs.map(|pair| text.pairs[pair].1 as usize).collect();
        involved.sort_unstable();
        involved.dedup();
        let inputs: Vec<Vec<u16>> = involved
            .iter()
            .map(|&candidate| self.thinned(&text.mentions[candidate]))
            .collect();
        for (&candidate, inputs) in involved.iter().zip(&inputs) {
            self.candidates[candidate] =
                self.network
                    .sum(self.simd, self.network.candidate_rows(), inputs);
        }
        anaphors.for_each(|anaphor| self.learn_anaphor(text, entities, anaphor));
        for (&candidate, inputs) in involved.iter().zip(&inputs) {
            let gradient = std::mem::replace(&mut self.gradients[candidate], [0.0; WIDTH]);
            if gradient != [0.0; WIDTH] {
                self.descend(self.network.candidate_rows(), inputs, &gradient);
            }
        }
    }

    fn learn_anaphor(&mut self, text: &Encoded, entities: &[u32], anaphor: usize) {
        let inputs = self.thinned(&text.mentions[anaphor]);
        let mut own = self
            .network
            .sum(self.simd, self.network.anaphor_rows(), &inputs);
        // A dropped unit gets the lowest possible sum, so that it stays off for every candidate.
        for eight in own.chunks_mut(8) {
            let draws = self.random.next_u64().to_le_bytes();
            eight
                .iter_mut()
                .zip(draws)
                .filter(|(_, draw)| *draw < UNITS_DROPPED)
                .for_each(|(unit, _)| *unit = f32::MIN);
        }
        let (hidden, mut believed) =
            self.network
                .forward(self.simd, text, anaphor, &own, &self.candidates);
        let pairs = text.pairs_of(anaphor);
        let mut right: Vec<bool> = pairs
            .clone()
            .map(|pair| entities[text.pairs[pair].1 as usize] == entities[anaphor])
            .collect();
        right.push(!right.contains(&true));
        let mut wanted: Vec<f32> = believed
            .iter()
            .zip(right)
            .map(|(&score, right)| if right { score } else { f32::MIN })
            .collect();
        softmax(&mut believed);
        softmax(&mut wanted);
        let (mut own_gradient, mut output_gradients) = ([0.0; WIDTH], [[0.0; WIDTH]; 2]);
        for (at, units) in hidden.iter().enumerate() {
            let error = believed[at] - wanted[at];
            if error.abs() < NEGLIGIBLE {
                continue;
            }
            let output = if at < pairs.len() {
                Output::Link
            } else {
                Output::New
            };
            let weights = &self.network.rows()[self.network.output_row(output)];
            let gradient = std::array::from_fn(|unit| {
                if units[unit] > 0.0 {
                    error * weights[unit]
                } else {
                    0.0
                }
            });
            add_scaled(&mut output_gradients[output as usize], units, error);
            add_scaled(&mut own_gradient, &gradient, 1.0);
            if at < pairs.len() {
                add_scaled(
                    &mut self.gradients[text.pairs[pairs.start + at].1 as usize],
                    &gradient,
                    1.0,
                );
                self.descend(0, text.pair_inputs(pairs.start + at), &gradient);
            } else {
                self.descend(self.network.output_row(Output::NewBias), &[0], &gradient);
            }
        }
        self.descend(self.network.anaphor_rows(), &inputs, &own_gradient);
        for output in [Output::Link, Output::New] {
            self.descend(
                self.network.output_row(output),
                &[0],
                &output_gradients[output as usize],
            );
        }
    }
}
