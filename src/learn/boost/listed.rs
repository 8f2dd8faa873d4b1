//! The sparse columns of a sample. A histogram counts their listed bins, and finds the common ones by subtraction.
//!
//! Gradients are integers, so the sums are exactly those that dense columns give.

use super::chunk::Chunk;
use super::histogram::Line;
use super::sample::{LANES, Packed, Panel, SampledColumn};

const NOT_TAKEN: u32 = u32::MAX;

#[derive(Default)]
pub struct Listed {
    /// Each panel of sparse columns, with their common bins.
    panels: Vec<(usize, [u8; LANES])>,
    /// For each row of the sample, the cells of a histogram that its listed bins fall in.
    cells: Vec<Vec<u32>>,
}

/// The common bins of a panel's columns, if it is full and all are sparse.
pub fn common_bins(chunks: &[Chunk], columns: &[SampledColumn]) -> Option<[u8; LANES]> {
    let (block, mut common) = (&chunks.first()?.block, [0; LANES]);
    for (lane, common) in common.iter_mut().enumerate() {
        *common = block.listed(columns.get(lane)?.index)?.0;
    }
    Some(common)
}

impl Listed {
    /// `taken` has the sample's rows in each chunk.
    pub fn new<'a>(
        chunks: &[Chunk],
        taken: impl Iterator<Item = &'a [u32]>,
        columns: &[SampledColumn],
        panels: &[Panel],
    ) -> Self {
        let sparse = |(at, columns)| Some((at, common_bins(chunks, columns)?));
        let mut listed = Self {
            panels: columns
                .chunks(LANES)
                .enumerate()
                .filter_map(sparse)
                .collect(),
            cells: Vec::new(),
        };
        if listed.panels.is_empty() {
            return listed;
        }
        for (chunk, taken) in chunks.iter().zip(taken) {
            let mut sampled = vec![NOT_TAKEN; chunk.block.rows];
            for &row in taken {
                sampled[row as usize] = listed.cells.len() as u32;
                listed.cells.push(Vec::new());
            }
            for place in listed
                .panels
                .iter()
                .flat_map(|&(at, _)| at * LANES..(at + 1) * LANES)
            {
                let first = panels[place / LANES].lines.start * LANES + place % LANES;
                let (_, bins) = chunk.block.listed(columns[place].index).unwrap_or_default();
                for &(row, bin) in bins {
                    if let Some(cells) = listed.cells.get_mut(sampled[row as usize] as usize) {
                        cells.push((first + usize::from(bin) * LANES) as u32);
                    }
                }
            }
        }
        listed
    }

    pub fn columns(&self) -> usize {
        self.panels.len() * LANES
    }

    /// Fills the sparse panels' lines with the `gradients` of `rows`.
    pub fn count(
        &self,
        histogram: &mut [Line],
        panels: &[Panel],
        rows: &[u32],
        gradients: &[Packed],
    ) {
        if self.panels.is_empty() {
            return;
        }
        let sums = histogram.as_flattened_mut();
        for (&row, gradient_pair) in rows.iter().zip(gradients) {
            for &cell in &self.cells[row as usize] {
                sums[cell as usize] += gradient_pair;
            }
        }
        let total: Packed = gradients.iter().sum();
        for &(at, common) in &self.panels {
            let lines = &mut histogram[panels[at].lines.clone()];
            let less =
                |rest: Line, line: &Line| std::array::from_fn(|lane| rest[lane] - line[lane]);
            for (lane, rest) in lines
                .iter()
                .fold([total; LANES], less)
                .into_iter()
                .enumerate()
            {
                lines[usize::from(common[lane])][lane] += rest;
            }
        }
    }

    /// Gives a row's bin in the column at this place, if that is in a sparse panel.
    pub fn bins<'a>(
        &'a self,
        panels: &'a [Panel],
        place: usize,
    ) -> Option<impl Fn(u32) -> u8 + 'a> {
        let (at, lane) = (place / LANES, place % LANES);
        let found = self.panels.binary_search_by_key(&at, |&(panel, _)| panel);
        let (common, lines) = (self.panels[found.ok()?].1[lane], &panels[at].lines);
        Some(move |row: u32| {
            let mut cells = self.cells[row as usize].iter().map(|&cell| cell as usize);
            let listed_cell =
                cells.find(|cell| lines.contains(&(cell / LANES)) && cell % LANES == lane);
            listed_cell.map_or(common, |cell| (cell / LANES - lines.start) as u8)
        })
    }
}
