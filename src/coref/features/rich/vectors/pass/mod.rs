//! The way of a batch through the ranker's layers.
//!
//! A mention's vectors become a short code. A pair's hidden layer reads the product of the two codes, what each gives
//! for its role, the cosines, and all the flags that the other network reads.

mod backward;

use std::ops::Range;

use super::MentionVectors;
use super::batch::{Batch, Pair};
use super::pooling::{Attention, Pooled};
use super::type_guess::TypeGuess;
use crate::coref::features::rich::inputs::{Encoded, PAIR_INPUTS};
use crate::coref::features::similarity::Aspect;
use crate::matrix::{Matrix, add_products, add_scaled, dot};
use crate::neural::{Dense, Dropout, Parameter, Plan, Slot, Weights, rectify, softmax};
use crate::random::Random;
use crate::vectors::Shape;

/// The units of a mention's code, and of a hidden layer.
const CODE: usize = 192;
const HIDDEN: usize = 96;
/// The bands of each layer of the vectors.
const BANDS: usize = 4;

/// A mention's row of roles: what it adds to a hidden layer in each, and the code that it looks for.
const AS_ANAPHOR: Range<usize> = 0..HIDDEN;
const AS_CANDIDATE: Range<usize> = HIDDEN..2 * HIDDEN;
const AS_NEW: Range<usize> = 2 * HIDDEN..3 * HIDDEN;
const SOUGHT: Range<usize> = 3 * HIDDEN..3 * HIDDEN + CODE;

/// The rows of the output weights.
const LINK: usize = 0;
const NEW: usize = 1;

const INPUTS_DROPPED: Dropout = Dropout(0.3);
const CODE_DROPPED: Dropout = Dropout(0.25);
const FLAGS_DROPPED: Dropout = Dropout(0.35);
const HIDDEN_DROPPED: Dropout = Dropout(0.1);

/// These bring sums of many terms, and cosines, to about the size of the other inputs.
const SOUGHT_SCALE: f32 = 0.1;
const COSINE_SCALE: f32 = 6.0;
const DOUBT_SCALE: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Layers {
    pub shape: Shape,
    mention_inputs: usize,
    attention: Attention,
    code: Dense,
    roles: Dense,
    pair: Dense,
    /// A row for each flag of a pair, of an anaphor and of a candidate, and two for the doubt that each is a mention.
    flags: Slot,
    outputs: Slot,
    type_guess: TypeGuess,
}

impl Layers {
    pub fn new(shape: Shape, mention_inputs: usize) -> (Self, Plan) {
        let mut plan = Plan::default();
        let rows = |rows, spread, pace| Parameter {
            rows,
            columns: HIDDEN,
            spread,
            pace,
        };
        let layers = Self {
            shape,
            mention_inputs,
            attention: Attention::new(&mut plan, shape.width()),
            code: plan.dense(shape.width() + 3 * shape.size, CODE),
            roles: plan.dense(CODE, SOUGHT.end),
            pair: plan.dense(CODE + bands(shape).len() + Aspect::ALL.len(), HIDDEN),
            flags: plan.add(rows(PAIR_INPUTS + 2 * mention_inputs + 2, 0.03, 4.0)),
            outputs: plan.add(rows(2, 0.25, 1.0)),
            type_guess: TypeGuess::new(&mut plan, CODE),
        };
        (layers, plan)
    }
}

/// Two mentions' means are multiplied band by band, since a layer's first principal components tell other things
/// than its last. Each band comes with the scale of its product.
fn bands(shape: Shape) -> Vec<(Range<usize>, f32)> {
    let mut bands = Vec::new();
    for part in 0..shape.parts {
        let (first, mut start) = (shape.part(part).start, 0);
        for halvings in (0..BANDS).rev() {
            let end = shape.size >> halvings;
            let scale = COSINE_SCALE / (((end - start).max(1) * shape.size) as f32).sqrt();
            bands.push((first + start..first + end, scale));
            start = end;
        }
    }
    bands
}

/// All that the ranker reads of a text.
#[derive(Clone, Copy)]
pub struct RankerInput<'a> {
    pub flags: &'a Encoded,
    pub vectors: &'a MentionVectors<'a>,
    /// Whether each aspect's cosine is in use.
    pub cosines: [bool; Aspect::ALL.len()],
}

/// A flag of a mention: the row of the flag's weights, and the cells of the mention's roles that it is added to.
struct Flag {
    row: usize,
    first_cell: usize,
    weight: f32,
}

/// The values of every layer, for one batch.
pub struct Pass<'a> {
    layers: &'a Layers,
    weights: &'a Weights,
    text: RankerInput<'a>,
    batch: &'a Batch,
    bands: Vec<(Range<usize>, f32)>,
    /// By mention.
    pooled: Vec<Pooled<'a>>,
    inputs: Matrix,
    codes: Matrix,
    roles: Matrix,
    flags: Vec<Flag>,
    /// By pair.
    pair_inputs: Matrix,
    hidden: Matrix,
    /// By anaphor.
    new_hidden: Matrix,
}

impl<'a> Pass<'a> {
    /// Only training has a `random`.
    #[inline(always)]
    pub fn forward(
        layers: &'a Layers,
        weights: &'a Weights,
        text: RankerInput<'a>,
        batch: &'a Batch,
        mut random: Option<&mut Random>,
    ) -> Self {
        let mut pass = Self {
            layers,
            weights,
            text,
            batch,
            bands: bands(layers.shape),
            pooled: Vec::new(),
            inputs: Matrix::default(),
            codes: Matrix::default(),
            roles: Matrix::default(),
            flags: Vec::new(),
            pair_inputs: Matrix::default(),
            hidden: Matrix::default(),
            new_hidden: Matrix::default(),
        };
        pass.read_words();
        INPUTS_DROPPED.apply(&mut pass.inputs.cells, &mut random);
        pass.codes = layers.code.apply(weights, &pass.inputs);
        rectify(&mut pass.codes.cells);
        CODE_DROPPED.apply(&mut pass.codes.cells, &mut random);
        pass.roles = layers.roles.apply(weights, &pass.codes);
        pass.add_mention_flags(&mut random);
        pass.compare_mentions();
        pass.sum_hidden_layers();
        for hidden in [&mut pass.hidden, &mut pass.new_hidden] {
            rectify(&mut hidden.cells);
            HIDDEN_DROPPED.apply(&mut hidden.cells, &mut random);
        }
        pass
    }

    /// A mention is its learnt mean, the top layer of its first and of its last word, and the plain mean of the lowest.
    #[inline(always)]
    fn read_words(&mut self) {
        let (shape, vectors) = (self.layers.shape, self.text.vectors);
        let mut cells = Vec::new();
        for &mention in &self.batch.mentions {
            let pooled =
                self.layers
                    .attention
                    .pool(self.weights, &vectors.nodes, &vectors.words, mention);
            let (words, mut lowest) = (&pooled.vectors, vec![0.0; shape.size]);
            for word in 0..words.rows {
                add_scaled(&mut lowest, (words.rows as f32).recip(), words.row(word));
            }
            let [first, last] = [0, words.rows - 1].map(|word| &words.row(word)[shape.top()]);
            for part in [&pooled.mean, first, last, &lowest] {
                cells.extend_from_slice(part);
            }
            self.pooled.push(pooled);
        }
        self.inputs = Matrix::of(self.pooled.len(), shape.width() + 3 * shape.size, cells);
    }

    #[inline(always)]
    fn add_mention_flags(&mut self, random: &mut Option<&mut Random>) {
        let mut list = |flags: &[u16], first_row: usize, first_cell: usize| {
            let mut weights = vec![1.0; flags.len()];
            FLAGS_DROPPED.apply(&mut weights, random);
            let kept = flags
                .iter()
                .zip(weights)
                .filter(|(_, weight)| *weight > 0.0);
            self.flags.extend(kept.map(|(&flag, weight)| Flag {
                row: first_row + flag as usize,
                first_cell,
                weight,
            }));
        };
        let (text, mentions) = (self.text.flags, &self.batch.mentions);
        for &(at, _) in &self.batch.anaphors {
            list(
                text.anaphors.get(mentions[at]),
                PAIR_INPUTS,
                at * SOUGHT.end + AS_ANAPHOR.start,
            );
        }
        for (at, &mention) in mentions.iter().enumerate() {
            let first_row = PAIR_INPUTS + self.layers.mention_inputs;
            list(
                text.candidates.get(mention),
                first_row,
                at * SOUGHT.end + AS_CANDIDATE.start,
            );
        }
        self.list_doubts();
        for flag in &self.flags {
            let cells = &mut self.roles.cells[flag.first_cell..][..HIDDEN];
            add_scaled(
                cells,
                flag.weight,
                self.weights[self.layers.flags].row(flag.row),
            );
        }
    }

    /// A span that may be no mention should be slower to link, and to be linked to.
    fn list_doubts(&mut self) {
        let first_row = PAIR_INPUTS + 2 * self.layers.mention_inputs;
        for (at, &mention) in self.batch.mentions.iter().enumerate() {
            let Some(certainty) = self.text.vectors.certainties.get(mention) else {
                return;
            };
            for (row, role) in (first_row..).zip([AS_ANAPHOR, AS_CANDIDATE]) {
                self.flags.push(Flag {
                    row,
                    first_cell: at * SOUGHT.end + role.start,
                    weight: DOUBT_SCALE * (1.0 - certainty),
                });
            }
        }
    }

    #[inline(always)]
    fn compare_mentions(&mut self) {
        let (shape, mentions) = (self.layers.shape, &self.batch.mentions);
        self.pair_inputs = Matrix::zeros(
            self.batch.pairs.len(),
            CODE + bands(shape).len() + Aspect::ALL.len(),
        );
        for (
            at,
            &Pair {
                anaphor, candidate, ..
            },
        ) in self.batch.pairs.iter().enumerate()
        {
            let (codes, rest) = self.pair_inputs.row_mut(at).split_at_mut(CODE);
            let (means, cosines) = rest.split_at_mut(self.bands.len());
            add_products(codes, self.codes.row(anaphor), self.codes.row(candidate));
            for ((band, scale), cell) in self.bands.iter().zip(means) {
                let [of_anaphor, other] =
                    [anaphor, candidate].map(|at| &self.pooled[at].mean[band.clone()]);
                *cell = scale * dot(of_anaphor, other);
            }
            for aspect in Aspect::ALL
                .into_iter()
                .filter(|&aspect| self.text.cosines[aspect as usize])
            {
                let cosine = self.text.vectors.directions.cosine(
                    aspect,
                    mentions[anaphor],
                    mentions[candidate],
                );
                cosines[aspect as usize] = COSINE_SCALE * cosine;
            }
        }
    }

    #[inline(always)]
    fn sum_hidden_layers(&mut self) {
        let flag_weights = &self.weights[self.layers.flags];
        self.hidden = self.layers.pair.apply(self.weights, &self.pair_inputs);
        for (at, pair) in self.batch.pairs.iter().enumerate() {
            // A sum of fixed length stays in registers.
            let mut sum = [0.0; HIDDEN];
            for &flag in self.text.flags.pair_inputs.get(pair.at) {
                add_scaled(&mut sum, 1.0, &flag_weights.row(flag as usize)[..HIDDEN]);
            }
            add_scaled(&mut sum, 1.0, &self.roles.row(pair.anaphor)[AS_ANAPHOR]);
            add_scaled(&mut sum, 1.0, &self.roles.row(pair.candidate)[AS_CANDIDATE]);
            add_scaled(self.hidden.row_mut(at), 1.0, &sum);
        }
        self.new_hidden = Matrix::zeros(self.batch.anaphors.len(), HIDDEN);
        for (at, (anaphor, _)) in self.batch.anaphors.iter().enumerate() {
            for role in [AS_ANAPHOR, AS_NEW] {
                add_scaled(
                    self.new_hidden.row_mut(at),
                    1.0,
                    &self.roles.row(*anaphor)[role],
                );
            }
        }
    }

    /// For each anaphor: the probability of each candidate, and then of a new entity.
    #[inline(always)]
    pub fn probabilities(&self) -> Vec<Vec<f32>> {
        let (outputs, mut all) = (&self.weights[self.layers.outputs], Vec::new());
        for (at, (anaphor, pairs)) in self.batch.anaphors.iter().enumerate() {
            let (sought, mut scores) = (&self.roles.row(*anaphor)[SOUGHT], Vec::new());
            for pair in pairs.clone() {
                let fit = dot(sought, self.codes.row(self.batch.pairs[pair].candidate));
                scores.push(dot(self.hidden.row(pair), outputs.row(LINK)) + SOUGHT_SCALE * fit);
            }
            scores.push(dot(self.new_hidden.row(at), outputs.row(NEW)));
            softmax(&mut scores);
            all.push(scores);
        }
        all
    }
}
