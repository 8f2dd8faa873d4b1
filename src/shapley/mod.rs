//! Shapley values of any model, which is only asked for predictions.
//!
//! A feature that is absent from a coalition takes its value from a background row, so the values are interventional.
//! Each background row is a game of its own, among only the features in which it differs from the explained row. A game of
//! few players is solved exactly, and any other by permutations of its own, each walked from both ends. That is exact
//! for interactions of two features, and the errors of the games are independent, so their mean has little.

pub mod background;
mod coalitions;
pub mod effects;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::coalitions::{Coalitions, Scheme};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::table::Column;

/// The most rows, and cells, that the model is given at once.
const BATCH_ROWS: usize = 1 << 14;
const BATCH_CELLS: usize = 1 << 23;
/// For each permutation that is asked for, so many coalitions are worth trying to get exact values.
const EXACT_COALITIONS: usize = 32;

/// Gives the outputs of a model for these rows of these columns, row by row.
pub type Predict<'a> = dyn Fn(&[Column], &[u32]) -> Result<Vec<f64>> + Sync + 'a;

/// The places of the columns that enter a coalition together.
pub type Player = Vec<usize>;

pub struct Explainer<'a> {
    predict: &'a Predict<'a>,
    /// Dense. The background rows come first, and the explained ones follow.
    columns: Vec<Column>,
    /// The weight of each background row. They add up to 1.
    shares: &'a [f64],
    rows: usize,
    outputs: usize,
    /// The outputs for all rows of `columns`.
    predictions: Vec<f64>,
}

impl<'a> Explainer<'a> {
    /// `columns` have a row for each of `shares`, and then the `rows` to explain.
    pub fn new(
        predict: &'a Predict<'a>,
        columns: Vec<Column>,
        shares: &'a [f64],
        rows: usize,
    ) -> Result<Self> {
        let all = Vec::from_iter(0..(shares.len() + rows) as u32);
        let predictions = predict(&columns, &all)?;
        Ok(Self {
            outputs: predictions.len() / all.len(),
            predict,
            columns,
            shares,
            rows,
            predictions,
        })
    }

    /// For each row and each output: the base value, and then each player's contribution. They add up to the output.
    ///
    /// Each column is in one player. `random` gives the stream of an explained row, so its values depend on no other row.
    /// `advance` is told how many more rows are done.
    pub fn values(
        &self,
        players: &[Player],
        permutations: usize,
        random: impl Fn(usize) -> Random + Sync,
        advance: impl Fn(usize) + Sync,
    ) -> Result<Vec<f64>> {
        let width = 1 + players.len();
        let coalitions_of_row = 2 * width * permutations * self.shares.len();
        let rows_of_task = (self.batch_rows() / coalitions_of_row).max(1);
        let mut values = vec![0.0; self.rows * self.outputs * width];
        let base = self.base();
        let solve = |(task, values): (usize, &mut [f64])| {
            let first = task * rows_of_task;
            for (values, base) in values.chunks_mut(width).zip(base.iter().cycle()) {
                values[0] = *base;
            }
            let rows = first..self.rows.min(first + rows_of_task);
            let games = rows
                .clone()
                .flat_map(|row| self.games(players, row, permutations, random(row)));
            self.play(players, games, |game, player, output, gain| {
                let row = game.row - self.shares.len() - first;
                values[(row * self.outputs + output) * width + 1 + player] += gain;
            })
            .map(|()| advance(rows.len()))
        };
        let tasks = values.par_chunks_mut(rows_of_task * self.outputs * width);
        tasks.enumerate().with_max_len(1).try_for_each(solve)?;
        Ok(values)
    }

    /// The places, ascending, of the `top` columns whose replacement moves the outputs most.
    ///
    /// Columns are tried in groups, of which the weaker half is dropped, so the cost grows with the logarithm of their number.
    pub fn most_influential(&self, top: usize) -> Result<Vec<usize>> {
        let mut left = Vec::from_iter(0..self.columns.len());
        while left.len() > top {
            let count = left.len().min(2 * top);
            let group = |first| Vec::from_iter(left[first..].iter().step_by(count).copied());
            let groups = Vec::from_iter((0..count).map(group));
            let game = |pair: usize| {
                let row = self.shares.len() + pair % self.rows;
                self.game(&groups, row, pair % self.shares.len(), Scheme::LeaveOneOut)
            };
            let mut moved = vec![0.0; count];
            let games = (0..self.shares.len().max(self.rows)).map(game);
            self.play(&groups, games, |_, group, _, gain| {
                moved[group] += gain.abs()
            })?;
            let mut order = Vec::from_iter(0..count);
            order.sort_by(|&a, &b| moved[b].total_cmp(&moved[a]));
            left = Vec::from_iter(order[..top].iter().flat_map(|&at| &groups[at]).copied());
            left.sort_unstable();
        }
        Ok(left)
    }

    fn prediction(&self, row: usize) -> &[f64] {
        &self.predictions[row * self.outputs..][..self.outputs]
    }

    fn base(&self) -> Vec<f64> {
        let mean = |output: usize| {
            let shares = self.shares.iter().enumerate();
            shares.fold(0.0, |sum, (row, share)| {
                sum + share * self.prediction(row)[output]
            })
        };
        (0..self.outputs).map(mean).collect()
    }

    fn batch_rows(&self) -> usize {
        (BATCH_CELLS / (self.columns.len() + 8 * self.outputs)).clamp(1, BATCH_ROWS)
    }

    fn game(&self, players: &[Player], row: usize, other: usize, scheme: Scheme) -> Coalitions {
        let differs = |&at: &usize| self.columns[at].code(row) != self.columns[at].code(other);
        let differing = (0..players.len()).filter(|&player| players[player].iter().any(differs));
        Coalitions {
            row,
            background: other,
            weight: self.shares[other],
            order: differing.collect(),
            scheme,
        }
    }

    /// All that is played for one explained row.
    fn games(
        &self,
        players: &[Player],
        row: usize,
        permutations: usize,
        mut random: Random,
    ) -> impl Iterator<Item = Coalitions> {
        (0..self.shares.len()).flat_map(move |other| {
            let mut game = self.game(players, self.shares.len() + row, other, Scheme::All);
            if game.order.len() <= (EXACT_COALITIONS * permutations).ilog2() as usize {
                return vec![game];
            }
            (game.scheme, game.weight) = (Scheme::Permutation, game.weight / permutations as f64);
            let shuffled = |_| {
                random.shuffle(&mut game.order);
                game.clone()
            };
            (0..permutations).map(shuffled).collect()
        })
    }

    /// Predicts the coalitions in batches. `credit` gets a game, a player, an output, and the player's weighted gain.
    fn play(
        &self,
        players: &[Player],
        games: impl Iterator<Item = Coalitions>,
        mut credit: impl FnMut(&Coalitions, usize, usize, f64),
    ) -> Result<()> {
        let (mut games, mut hybrids) = (games.peekable(), self.columns.clone());
        while games.peek().is_some() {
            interrupt::check()?;
            let (mut batch, mut rows) = (Vec::new(), 0);
            while rows.max(batch.len()) < self.batch_rows()
                && let Some(game) = games.next()
            {
                rows += game.len();
                batch.push(game);
            }
            coalitions::fill(&mut hybrids, &self.columns, players, &batch);
            let predictions = match rows {
                0 => Vec::new(),
                _ => (self.predict)(&hybrids, &Vec::from_iter(0..rows as u32))?,
            };
            let mut first = 0;
            for game in &batch {
                for output in 0..self.outputs {
                    let ends = [game.background, game.row].map(|row| self.prediction(row)[output]);
                    let worth = |at: usize| predictions[(first + at) * self.outputs + output];
                    game.each_gain(ends, worth, |player, gain| {
                        credit(game, player, output, game.weight * gain)
                    });
                }
                first += game.len();
            }
        }
        Ok(())
    }
}
