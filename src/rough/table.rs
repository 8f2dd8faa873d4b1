//! Rows collapsed into blocks that no attribute tells apart.

use super::{Attribute, Discretize};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::table::inputs;
use crate::table::{Codes, Column, Dataset, Feature, Multiplicities, Patterns};

/// The most distinct rows times attributes.
const MAX_CELLS: usize = 100_000_000;

pub struct Blocks {
    /// For each attribute, each block's value.
    pub values: Vec<Codes>,
    /// For each attribute, one more than its largest value.
    pub widths: Vec<usize>,
    /// The rows in each block.
    pub sizes: Vec<u32>,
}

impl Blocks {
    /// The blocks of some rows of any table, and which block each row is in.
    pub fn new<'a, 'c>(
        attributes: &[Attribute],
        columns: impl IntoIterator<Item = &'c Column>,
        rows: &'a [u32],
    ) -> Result<(Self, Patterns<'a>)> {
        let inputs = inputs::bind(attributes.iter().map(|attribute| &attribute.input), columns)?;
        let by_code = |at: usize| -> Vec<u32> {
            (0..=inputs[at].distinct as u32)
                .map(|code| attributes[at].value(&inputs[at], code))
                .collect()
        };
        let widths: Vec<usize> = attributes.iter().map(Attribute::width).collect();
        let mut patterns = Patterns::new(rows);
        for (at, input) in inputs.iter().enumerate() {
            interrupt::check()?;
            if patterns.len() < rows.len() {
                let values = by_code(at);
                patterns = patterns.refined(input.codes, widths[at], |code| values[code as usize]);
            }
            if patterns.len() * attributes.len() > MAX_CELLS {
                return Err(Error::failed(format!(
                    "{} attributes and {} or more distinct rows pass the limit of {MAX_CELLS} cells for rough sets; \
                     name fewer with --features, or leave out --one-hot",
                    attributes.len(),
                    patterns.len()
                )));
            }
        }
        let column = |at: usize| {
            let (values, codes) = (by_code(at), inputs[at].codes);
            let of_patterns = patterns
                .firsts()
                .iter()
                .map(|&row| values[codes.get(row as usize) as usize]);
            Codes::collect(widths[at] as u32, of_patterns)
        };
        Ok((
            Self {
                values: (0..attributes.len()).map(column).collect(),
                sizes: patterns.sizes(),
                widths,
            },
            patterns,
        ))
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }
}

pub struct DecisionTable {
    pub attributes: Vec<Attribute>,
    pub blocks: Blocks,
    /// For each block, the classes that occur in it and their rows.
    pub classes: Vec<Vec<(u32, u32)>>,
    /// All its numbers of rows are sums of these.
    pub multiplicities: Multiplicities,
}

impl DecisionTable {
    /// `rows` are labelled.
    pub fn new(
        data: &Dataset,
        rows: &[u32],
        features: &[Feature],
        discretize: Discretize,
    ) -> Result<Self> {
        let multiplicities = Multiplicities::new(data, rows);
        let attributes: Vec<_> = features
            .iter()
            .map(|&feature| Attribute::new(feature, data, rows, &multiplicities, discretize))
            .collect();
        let (mut blocks, patterns) =
            Blocks::new(&attributes, Feature::sources(features, data), rows)?;
        blocks.sizes = multiplicities.sizes(&patterns, rows);
        let mut classes = vec![Vec::<(u32, u32)>::new(); blocks.len()];
        for ((&block, class), &row) in patterns.ids().iter().zip(data.classes_of(rows)).zip(rows) {
            let of_block = &mut classes[block as usize];
            match of_block.iter_mut().find(|cell| cell.0 == class) {
                Some(cell) => cell.1 += multiplicities.of(row),
                None => of_block.push((class, multiplicities.of(row))),
            }
        }
        Ok(Self {
            attributes,
            blocks,
            classes,
            multiplicities,
        })
    }

    /// The class of a block whose rows all have one.
    pub fn pure_class(&self, block: usize) -> Option<u32> {
        (self.classes[block].len() == 1).then(|| self.classes[block][0].0)
    }

    pub fn rows_of(&self, block: usize, class: u32) -> u32 {
        self.classes[block]
            .iter()
            .find(|cell| cell.0 == class)
            .map_or(0, |cell| cell.1)
    }

    /// The number of rows in pure blocks.
    pub fn positive_region(&self) -> u32 {
        let pure = (0..self.blocks.len()).filter(|&block| self.pure_class(block).is_some());
        pure.map(|block| self.blocks.sizes[block]).sum()
    }
}
