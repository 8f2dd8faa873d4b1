//! The course of a network's training: its first weights, its epochs, and what is kept of it.

use super::row::{Row, WIDTH};
use super::trainer::{EncodedExample, INPUTS_DROPPED, Trainer, UNITS_DROPPED};
use super::{Network, Output};
use crate::coref::features::rich::inputs::{Encoded, PAIR_INPUTS};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;

/// Neighbouring anaphors share most candidates, so they are learnt together.
const BLOCK: usize = 12;

/// Weights start at random within this much of zero: those of the inputs, and those of the outputs.
const FIRST_INPUT_WEIGHT: f32 = 0.03;
const FIRST_OUTPUT_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    /// That of the first step. It falls evenly to zero.
    pub rate: f32,
    /// A pair sits out one epoch for each of these that its probability is below. Most are soon plainly wrong.
    pub rest_below: &'static [f32],
}

/// Rounds a weight to its upper 16 bits, which halves the size of a stored network.
fn shortened(weight: f32) -> f32 {
    f32::from_bits((weight.to_bits() + 0x8000) & 0xffff_0000)
}

impl Network {
    /// Maximises the probability of each mention's true antecedents together. A text comes with its entities.
    pub fn learn(
        texts: &[(&Encoded, &[u32])],
        mention_inputs: usize,
        schedule: Schedule,
        mut random: Random,
    ) -> Result<Self> {
        let network = Self::random(mention_inputs, &mut random);
        let mut examples: Vec<EncodedExample> = texts
            .iter()
            .map(|&(text, entities)| EncodedExample::new(text, entities))
            .collect();
        let mut blocks = Vec::new();
        for (at, (text, _)) in texts.iter().enumerate() {
            let firsts = (0..text.mentions()).step_by(BLOCK);
            blocks.extend(firsts.map(|first| (at, first..text.mentions().min(first + BLOCK))));
        }
        let longest = texts.iter().map(|(text, _)| text.mentions()).max();
        let mut trainer = Trainer::new(network, random, longest.unwrap_or(0), schedule.rest_below)?;
        let steps = schedule.epochs * blocks.len();
        for epoch in 0..schedule.epochs {
            trainer.random.shuffle(&mut blocks);
            for (step, (text, anaphors)) in (epoch * blocks.len()..).zip(&blocks) {
                interrupt::check()?;
                let rate = schedule.rate * (1.0 - step as f32 / steps as f32);
                trainer.learn_block(&mut examples[*text], anaphors.clone(), rate);
            }
        }
        Ok(trainer.into_network().finished())
    }

    fn random(mention_inputs: usize, random: &mut Random) -> Self {
        let mut network = Self {
            mention_inputs,
            rows: Vec::new(),
        };
        let inputs = network.output_row(Output::Link);
        for (rows, scale) in [
            (inputs, FIRST_INPUT_WEIGHT),
            (Output::COUNT, FIRST_OUTPUT_WEIGHT),
        ] {
            let mut draw = |()| (2.0 * random.unit() as f32 - 1.0) * scale;
            network
                .rows
                .extend((0..rows).map(|_| Row([(); WIDTH].map(&mut draw))));
        }
        network
    }

    /// Nothing is dropped after training, so what was dropped must weigh less.
    fn finished(mut self) -> Self {
        let of_mentions = PAIR_INPUTS..self.output_row(Output::Link);
        let of_units = self.output_row(Output::Link)..self.output_row(Output::NewBias);
        for (rows, dropped) in [(of_mentions, INPUTS_DROPPED), (of_units, UNITS_DROPPED)] {
            for row in &mut self.rows[rows] {
                *row = row.scaled(1.0 - f32::from(dropped) / 256.0);
            }
        }
        self.rows
            .iter_mut()
            .for_each(|row| row.0 = row.0.map(shortened));
        self
    }
}
