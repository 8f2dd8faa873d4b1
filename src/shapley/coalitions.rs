//! The coalitions of one game, the rows that stand for them, and what their predictions say of each player.

use super::Player;
use crate::table::{Codes, Column};

/// Which coalitions are predicted. The empty and the full one never are, since they are the two rows themselves.
#[derive(Clone, Copy)]
pub enum Scheme {
    /// In the order of the numbers whose bits they are.
    All,
    /// Each start of the order, and then the complement of each.
    Permutation,
    /// All players but one.
    LeaveOneOut,
}

#[derive(Clone)]
pub struct Coalitions {
    /// The row that a coalition's members take their values from.
    pub row: usize,
    /// The row that the others take theirs from.
    pub background: usize,
    pub weight: f64,
    /// The players in which the two rows differ.
    pub order: Vec<usize>,
    pub scheme: Scheme,
}

impl Coalitions {
    pub fn len(&self) -> usize {
        let players = self.order.len();
        match self.scheme {
            Scheme::All => (1usize << players).saturating_sub(2),
            Scheme::Permutation => 2 * players.saturating_sub(1),
            Scheme::LeaveOneOut => players,
        }
    }

    /// Adds a column's code in each coalition. `place` is that of its player in the order, if it has one.
    fn add_codes<T: Copy>(&self, source: &[T], place: Option<usize>, codes: &mut Vec<T>) {
        let (present, absent) = (source[self.row], source[self.background]);
        let (start, count) = (codes.len(), self.len());
        codes.resize(start + count, present);
        let (codes, Some(place)) = (&mut codes[start..], place) else {
            return;
        };
        match self.scheme {
            Scheme::All => (1..=count)
                .filter(|members| members >> place & 1 == 0)
                .for_each(|members| codes[members - 1] = absent),
            Scheme::Permutation => {
                codes[..place].fill(absent);
                codes[count / 2 + place..].fill(absent);
            }
            Scheme::LeaveOneOut => codes[place] = absent,
        }
    }

    /// Visits each player with its gain, given the worth of the empty, the full and each predicted coalition.
    pub fn each_gain(
        &self,
        [empty, full]: [f64; 2],
        worth: impl Fn(usize) -> f64,
        mut visit: impl FnMut(usize, f64),
    ) {
        let players = self.order.len();
        // The worth at a step of a walk of so many steps, whose predictions begin at `first`.
        let along = |[start, end]: [f64; 2], first: usize, steps: usize, step: usize| match step {
            0 => start,
            _ if step == steps => end,
            _ => worth(first + step - 1),
        };
        for (place, &player) in self.order.iter().enumerate() {
            let gain = match self.scheme {
                Scheme::All => {
                    let (everyone, bit) = ((1 << players) - 1, 1 << place);
                    let of = |members| along([empty, full], 0, everyone, members);
                    let others = (0..everyone).filter(|members| members & bit == 0);
                    others.fold(0.0, |sum, members: usize| {
                        let share = shapley_weight(players, members.count_ones() as usize);
                        sum + share * (of(members | bit) - of(members))
                    })
                }
                Scheme::Permutation => {
                    let joined = |step| along([empty, full], 0, players, step);
                    let left = |step| along([full, empty], players - 1, players, step);
                    ((joined(place + 1) - joined(place)) + (left(place) - left(place + 1))) / 2.0
                }
                Scheme::LeaveOneOut => full - worth(place),
            };
            visit(player, gain);
        }
    }
}

/// The chance that a given set of so many others comes before a player, and all the rest after it.
fn shapley_weight(players: usize, others: usize) -> f64 {
    let (mut numerator, mut denominator) = (1, players);
    for step in 1..=others {
        (numerator, denominator) = (numerator * step, denominator * (players - step));
    }
    numerator as f64 / denominator as f64
}

/// Gives `hybrids`, which are copies of `columns`, a row for each coalition. A column of no player is always present.
pub fn fill(hybrids: &mut [Column], columns: &[Column], players: &[Player], games: &[Coalitions]) {
    // Player by player, its place in each game. The last stands for no player.
    let mut places = vec![None; (players.len() + 1) * games.len()];
    for (at, game) in games.iter().enumerate() {
        for (place, player) in game.order.iter().enumerate() {
            places[player * games.len() + at] = Some(place);
        }
    }
    let mut owners = vec![players.len(); columns.len()];
    for (owner, player) in players.iter().enumerate() {
        player.iter().for_each(|&column| owners[column] = owner);
    }
    fn codes<T: Copy>(source: &[T], games: &[Coalitions], places: &[Option<usize>]) -> Vec<T> {
        let mut codes = Vec::with_capacity(games.iter().map(Coalitions::len).sum());
        for (game, &place) in games.iter().zip(places) {
            game.add_codes(source, place, &mut codes);
        }
        codes
    }
    for ((hybrid, column), owner) in hybrids.iter_mut().zip(columns).zip(owners) {
        let places = &places[owner * games.len()..];
        hybrid.codes = match column.codes.dense() {
            Codes::U8(source) => Codes::U8(codes(source, games, places)),
            Codes::U16(source) => Codes::U16(codes(source, games, places)),
            Codes::U32(source) => Codes::U32(codes(source, games, places)),
            Codes::Sparse(_) => unreachable!("dense codes are not sparse"),
        };
    }
}
