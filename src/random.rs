//! All of the program's randomness: one ChaCha stream per (seed, purpose, index).
//!
//! Draws are made from the raw stream, because `rand`'s distributions change between versions.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Random(ChaCha8Rng);

/// `None` for the few words that would make some numbers likelier than others.
#[inline]
fn scaled(word: u64, bound: usize) -> Option<usize> {
    let bound = bound as u64;
    let product = u128::from(word) * u128::from(bound);
    let low = product as u64;
    (low >= bound || low >= bound.wrapping_neg() % bound).then_some((product >> 64) as usize)
}

impl Random {
    /// `index` names a task (a replicate, a fold), never a thread.
    pub fn new(seed: u64, purpose: &str, index: u64) -> Self {
        let key = blake3::Hasher::new()
            .update(&seed.to_le_bytes())
            .update(purpose.as_bytes())
            .finalize();
        let mut stream = ChaCha8Rng::from_seed(*key.as_bytes());
        stream.set_stream(index);
        Self(stream)
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on `0..bound`, by Lemire's multiplication with rejection. `bound` is positive.
    pub fn below(&mut self, bound: usize) -> usize {
        loop {
            if let Some(draw) = scaled(self.next_u64(), bound) {
                return draw;
            }
        }
    }

    /// Visits what so many calls of [`Self::below`] would give, in less time.
    pub fn each_below(&mut self, bound: usize, mut count: usize, mut visit: impl FnMut(usize)) {
        let mut words = [[0; 8]; 256];
        while count > 0 {
            let words = &mut words[..count.min(256)];
            self.fill(words.as_flattened_mut());
            for draw in words
                .iter()
                .filter_map(|&word| scaled(u64::from_le_bytes(word), bound))
            {
                visit(draw);
                count -= 1;
            }
        }
    }

    /// Uniform on [0, 1).
    pub fn unit(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_in_bulk_are_those_made_one_by_one() {
        let [mut bulk, mut single] = [(); 2].map(|()| Random::new(1, "draws", 0));
        // The last bound rejects nearly half of all words.
        for (bound, count) in [(1, 3), (7, 0), (40_000, 700), (usize::MAX / 2 + 2, 300)] {
            let mut draws = Vec::new();
            bulk.each_below(bound, count, |draw| draws.push(draw));
            assert_eq!(
                draws,
                Vec::from_iter((0..count).map(|_| single.below(bound)))
            );
        }
        assert_eq!(bulk.next_u64(), single.next_u64());
    }
}
