//! The steps of training, by AdaGrad with dropout.

use std::ops::Range;

use super::row::{Row, WIDTH};
use super::{Choices, Network, Output, forward, softmax};
use crate::coref::features::rich::inputs::Encoded;
use crate::error::Result;
use crate::random::Random;
use crate::simd::{Simd, vectorised};

/// Where AdaGrad's sums start, which bounds a row's first steps.
const FIRST_SQUARE: f32 = 0.3;
/// A mention's inputs are many and rare, so they learn at this share of the rate, or the network would memorise.
const MENTION_RATE: f32 = 0.3;
/// Dropout, in 256ths: of a mention's inputs, and of the hidden units.
pub const INPUTS_DROPPED: u8 = 88;
pub const UNITS_DROPPED: u8 = 104;
/// A pair whose gradient is smaller is not worth an update.
const NEGLIGIBLE: f32 = 0.002;

/// A text with its answers.
pub struct EncodedExample<'a> {
    text: &'a Encoded,
    entities: &'a [u32],
    /// By pair: how many more epochs it sits out.
    rests: Vec<u8>,
}

impl<'a> EncodedExample<'a> {
    pub fn new(text: &'a Encoded, entities: &'a [u32]) -> Self {
        let rests = vec![0; text.pair_candidates.len()];
        Self {
            text,
            entities,
            rests,
        }
    }

    /// Lists those of an anaphor's pairs that take part in this epoch.
    fn wake(&mut self, anaphor: usize, awake: &mut Vec<u32>) {
        let pairs = self.text.pairs_of(anaphor);
        let mut count = awake.len();
        awake.resize(count + pairs.len(), 0);
        for (rest, pair) in self.rests[pairs.clone()].iter_mut().zip(pairs) {
            awake[count] = pair as u32;
            count += usize::from(*rest == 0);
            *rest = rest.saturating_sub(1);
        }
        awake.truncate(count);
    }

    fn candidate(&self, pair: u32) -> usize {
        self.text.pair_candidates[pair as usize] as usize
    }
}

/// A network with AdaGrad's state: one sum of squares for each row.
struct Descent {
    network: Network,
    squares: Vec<f32>,
    rate: f32,
}

impl Descent {
    #[inline(always)]
    fn step(&mut self, first_row: usize, inputs: &[u16], gradient: &Row, rate: f32) {
        let square = gradient.dot(gradient) / WIDTH as f32;
        let (rows, squares) = (
            &mut self.network.rows[first_row..],
            &mut self.squares[first_row..],
        );
        for &input in inputs {
            squares[input as usize] += square;
            rows[input as usize].add_scaled(gradient, -rate / squares[input as usize].sqrt());
        }
    }

    #[inline(always)]
    fn step_output(&mut self, output: Output, gradient: &Row) {
        self.step(self.network.output_row(output), &[0], gradient, self.rate);
    }
}

vectorised! {
    fn step_mention(descent: &mut Descent, first_row: usize, inputs: &[u16], gradient: &Row) {
        if *gradient != Row::ZERO {
            descent.step(first_row, inputs, gradient, descent.rate * MENTION_RATE);
        }
    }
}

vectorised! {
    /// Steps the rows of the pairs and the outputs. It adds to the candidates' gradients, and gives the anaphor's.
    fn backward(descent: &mut Descent, text: &Encoded, pairs: &[u32], hidden: &[Row], errors: &[f32], of_candidates: &mut [Row]) -> Row {
        let (mut of_anaphor, mut of_outputs) = (Row::ZERO, [Row::ZERO; 2]);
        for (at, (units, &error)) in hidden.iter().zip(errors).enumerate() {
            if error.abs() < NEGLIGIBLE {
                continue;
            }
            let output = if at < pairs.len() { Output::Link } else { Output::New };
            let gradient = descent.network.output(output).scaled(error).gated(units);
            of_outputs[output as usize].add_scaled(units, error);
            of_anaphor.add(&gradient);
            match pairs.get(at) {
                Some(&pair) => {
                    of_candidates[text.pair_candidates[pair as usize] as usize].add(&gradient);
                    descent.step(0, text.pair_inputs.get(pair as usize), &gradient, descent.rate);
                }
                None => descent.step_output(Output::NewBias, &gradient),
            }
        }
        descent.step_output(Output::Link, &of_outputs[Output::Link as usize]);
        descent.step_output(Output::New, &of_outputs[Output::New as usize]);
        of_anaphor
    }
}

pub struct Trainer {
    simd: Simd,
    descent: Descent,
    pub random: Random,
    rest_below: &'static [f32],
    /// By mention: its sum as a candidate, and the gradient of that sum.
    candidates: Vec<Row>,
    gradients: Vec<Row>,
    choices: Choices,
}

impl Trainer {
    /// `mentions` is the most that a text has.
    pub fn new(
        network: Network,
        random: Random,
        mentions: usize,
        rest_below: &'static [f32],
    ) -> Result<Self> {
        let squares = vec![FIRST_SQUARE; network.rows.len()];
        Ok(Self {
            simd: Simd::chosen()?,
            descent: Descent {
                network,
                squares,
                rate: 0.0,
            },
            random,
            rest_below,
            candidates: vec![Row::ZERO; mentions],
            gradients: vec![Row::ZERO; mentions],
            choices: Choices::default(),
        })
    }

    /// An input's row that training never reached is only noise, and zeros take no room in a store.
    pub fn into_network(self) -> Network {
        let Descent {
            mut network,
            squares,
            ..
        } = self.descent;
        let inputs = network.output_row(Output::Link);
        for (row, square) in network.rows[..inputs].iter_mut().zip(squares) {
            if square == FIRST_SQUARE {
                *row = Row::ZERO;
            }
        }
        network
    }

    /// Adds to `kept` the inputs that escape dropout, which keeps the network from leaning on single words.
    fn thin(&mut self, inputs: &[u16], kept: &mut Vec<u16>) -> Range<usize> {
        let (first, mut end) = (kept.len(), kept.len());
        kept.resize(first + inputs.len(), 0);
        for eight in inputs.chunks(8) {
            for (&input, draw) in eight.iter().zip(self.random.next_u64().to_le_bytes()) {
                kept[end] = input;
                end += usize::from(draw >= INPUTS_DROPPED);
            }
        }
        kept.truncate(end);
        first..end
    }

    /// A dropped unit gets the lowest possible sum, so that it stays off for every candidate.
    fn drop_units(&mut self, sum: &mut Row) {
        let draws = [(); WIDTH / 8].map(|()| self.random.next_u64().to_le_bytes());
        for (unit, &draw) in sum.0.iter_mut().zip(draws.as_flattened()) {
            *unit = if draw < UNITS_DROPPED {
                f32::MIN
            } else {
                *unit
            };
        }
    }

    pub fn learn_block(&mut self, example: &mut EncodedExample, anaphors: Range<usize>, rate: f32) {
        self.descent.rate = rate;
        let (mut awake, mut ends) = (Vec::new(), vec![0]);
        for anaphor in anaphors.clone() {
            example.wake(anaphor, &mut awake);
            ends.push(awake.len());
        }
        let mut involved: Vec<usize> = awake.iter().map(|&pair| example.candidate(pair)).collect();
        involved.sort_unstable();
        involved.dedup();

        let first_row = self.descent.network.candidate_rows();
        let (mut inputs, mut places) = (Vec::new(), Vec::new());
        for &candidate in &involved {
            let place = self.thin(example.text.candidates.get(candidate), &mut inputs);
            self.candidates[candidate] =
                self.descent
                    .network
                    .sum(self.simd, first_row, &inputs[place.clone()]);
            places.push(place);
        }
        for (anaphor, ends) in anaphors.zip(ends.windows(2)) {
            let pairs = &awake[ends[0]..ends[1]];
            if pairs.len() == example.text.pairs_of(anaphor).len() || !pairs.is_empty() {
                self.learn_anaphor(example, anaphor, pairs);
            }
        }
        for (candidate, place) in involved.into_iter().zip(places) {
            step_mention(
                self.simd,
                &mut self.descent,
                first_row,
                &inputs[place],
                &self.gradients[candidate],
            );
            self.gradients[candidate] = Row::ZERO;
        }
    }

    fn learn_anaphor(&mut self, example: &mut EncodedExample, anaphor: usize, pairs: &[u32]) {
        let (simd, text, first_row) =
            (self.simd, example.text, self.descent.network.anaphor_rows());
        let mut inputs = Vec::new();
        self.thin(text.anaphors.get(anaphor), &mut inputs);
        let mut anaphor_sum = self.descent.network.sum(simd, first_row, &inputs);
        self.drop_units(&mut anaphor_sum);
        forward(
            simd,
            &self.descent.network,
            text,
            &anaphor_sum,
            &self.candidates,
            pairs,
            &mut self.choices,
        );

        let Choices { hidden, scores } = &mut self.choices;
        let mut errors = true_shares(example, anaphor, pairs, scores);
        softmax(scores);
        for ((&pair, believed), wanted) in pairs.iter().zip(scores.iter()).zip(&errors) {
            let limits = self
                .rest_below
                .iter()
                .filter(|&&limit| believed.max(*wanted) < limit);
            example.rests[pair as usize] = limits.count() as u8;
        }
        for (error, believed) in errors.iter_mut().zip(scores.iter()) {
            *error = believed - *error;
        }
        let gradient = backward(
            simd,
            &mut self.descent,
            text,
            pairs,
            hidden,
            &errors,
            &mut self.gradients,
        );
        step_mention(simd, &mut self.descent, first_row, &inputs, &gradient);
    }
}

/// The probabilities that the choices would have if only the right ones could be made.
fn true_shares(
    example: &EncodedExample,
    anaphor: usize,
    pairs: &[u32],
    scores: &[f32],
) -> Vec<f32> {
    let corefers =
        |at: &usize| example.entities[example.candidate(pairs[*at])] == example.entities[anaphor];
    let mut right: Vec<usize> = (0..pairs.len()).filter(corefers).collect();
    if right.is_empty() {
        right.push(pairs.len());
    }
    let mut among_right: Vec<f32> = right.iter().map(|&at| scores[at]).collect();
    softmax(&mut among_right);
    let mut shares = vec![0.0; scores.len()];
    right
        .into_iter()
        .zip(among_right)
        .for_each(|(at, share)| shares[at] = share);
    shares
}
