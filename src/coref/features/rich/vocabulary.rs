//! The values of mentions' features that are common enough for the network to learn from.

use foldhash::{HashMap, HashSet};

use crate::coref::features::analysis::Symbol;

const MAX_SIZE: usize = 20_000;
/// A symbol is kept if so many texts have it, or a quarter of them.
const ENOUGH_TEXTS: usize = 6;

pub struct Vocabulary {
    /// In order.
    symbols: Vec<Symbol>,
    numbers: HashMap<Symbol, u16>,
}

impl Vocabulary {
    /// `None` unless training could have made it.
    pub fn of_symbols(symbols: Vec<Symbol>) -> Option<Self> {
        (symbols.len() <= MAX_SIZE && symbols.is_sorted()).then(|| Self::new(symbols))
    }

    fn new(symbols: Vec<Symbol>) -> Self {
        let numbers = symbols.iter().copied().zip(0..).collect();
        Self { symbols, numbers }
    }

    pub fn learn(by_text: &[HashSet<Symbol>]) -> Self {
        let mut texts: HashMap<Symbol, usize> = HashMap::default();
        for &symbol in by_text.iter().flatten() {
            *texts.entry(symbol).or_default() += 1;
        }
        let least = by_text.len().div_ceil(4).min(ENOUGH_TEXTS);
        let mut kept: Vec<Symbol> = texts
            .keys()
            .copied()
            .filter(|symbol| texts[symbol] >= least)
            .collect();
        kept.sort_unstable_by_key(|symbol| (std::cmp::Reverse(texts[symbol]), *symbol));
        kept.truncate(MAX_SIZE);
        kept.sort_unstable();
        Self::new(kept)
    }

    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    pub fn size(&self) -> usize {
        self.symbols.len()
    }

    pub fn number(&self, symbol: Symbol) -> Option<u16> {
        self.numbers.get(&symbol).copied()
    }
}
