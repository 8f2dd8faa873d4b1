//! Rows collapsed to their distinct patterns of values.

use foldhash::HashMap;

use super::{Codes, Dataset, Feature, with_codes};

const UNUSED: u32 = u32::MAX;

/// A partition of some rows. Patterns are numbered by first appearance, whatever the order of refinement.
#[derive(Debug, Clone, PartialEq)]
pub struct Patterns<'a> {
    rows: &'a [u32],
    ids: Vec<u32>,
    firsts: Vec<u32>,
}

impl<'a> Patterns<'a> {
    /// All the rows in one pattern.
    pub fn new(rows: &'a [u32]) -> Self {
        Self {
            rows,
            ids: vec![0; rows.len()],
            firsts: rows.first().copied().into_iter().collect(),
        }
    }

    pub fn of(data: &Dataset, rows: &'a [u32], features: &[Feature]) -> Self {
        Self::new(rows).refined_by_all(data, features)
    }

    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    /// The pattern of each of the rows, by position.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The first row of each pattern, which stands for it.
    pub fn firsts(&self) -> &[u32] {
        &self.firsts
    }

    /// The number of rows in each pattern.
    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.len()];
        self.ids.iter().for_each(|&id| sizes[id as usize] += 1);
        sizes
    }

    pub fn refined_by_all(&self, data: &Dataset, features: &[Feature]) -> Self {
        let mut refined: Option<Self> = None;
        for run in features.chunk_by(|a, b| a.column == b.column) {
            let (current, column) = (refined.as_ref().unwrap_or(self), run[0].source(data));
            if current.len() == self.rows.len() {
                break;
            }
            refined = Some(
                match run
                    .iter()
                    .map(|feature| feature.level)
                    .collect::<Option<Vec<u32>>>()
                {
                    None => current.refined(&column.codes, column.distinct() + 1, |code| code),
                    Some(levels) => {
                        let mut by_code = vec![0; column.distinct() + 1];
                        levels
                            .iter()
                            .zip(1..)
                            .for_each(|(&level, number)| by_code[level as usize] = number);
                        current.refined(&column.codes, levels.len() + 1, |code| {
                            by_code[code as usize]
                        })
                    }
                },
            );
        }
        refined.unwrap_or_else(|| self.clone())
    }

    /// Splits each pattern by `value` of a column's codes, which is below `width`.
    pub fn refined(&self, codes: &Codes, width: usize, value: impl Fn(u32) -> u32) -> Self {
        with_codes!(codes, codes => self.refined_by(width, |row| value(u32::from(codes[row as usize]))))
    }

    fn refined_by(&self, width: usize, value: impl Fn(u32) -> u32) -> Self {
        let (mut ids, mut firsts) = (self.ids.clone(), Vec::with_capacity(self.len()));
        if self.len().saturating_mul(width) <= 8 * self.rows.len() {
            let mut slots = vec![UNUSED; self.len() * width];
            for (id, &row) in ids.iter_mut().zip(self.rows) {
                *id = number(
                    &mut slots[*id as usize * width + value(row) as usize],
                    row,
                    &mut firsts,
                );
            }
        } else {
            // Most patterns are small by now and hold one value, which then needs no hashing.
            let mut leading: Vec<(u32, u32)> = self
                .firsts
                .iter()
                .map(|&row| (value(row), UNUSED))
                .collect();
            let mut others: HashMap<(u32, u32), u32> = HashMap::default();
            for (id, &row) in ids.iter_mut().zip(self.rows) {
                let ((first, slot), code) = (&mut leading[*id as usize], value(row));
                let slot = if *first == code {
                    slot
                } else {
                    others.entry((*id, code)).or_insert(UNUSED)
                };
                *id = number(slot, row, &mut firsts);
            }
        }
        Self {
            rows: self.rows,
            ids,
            firsts,
        }
    }
}

/// The pattern in `slot`, which `row` starts if there is none yet.
#[inline]
fn number(slot: &mut u32, row: u32, firsts: &mut Vec<u32>) -> u32 {
    if *slot == UNUSED {
        *slot = firsts.len() as u32;
        firsts.push(row);
    }
    *slot
}

impl Feature {
    /// Those of `features` by which the patterns of `base`, a sorted list, still have to be refined.
    pub fn beyond(features: &[Self], base: &[Self]) -> Vec<Self> {
        features
            .iter()
            .copied()
            .filter(|feature| base.binary_search(feature).is_err())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::synthetic::{self, Shape};

    #[test]
    fn rows_share_a_pattern_exactly_when_their_values_agree() {
        for seed in 0..20 {
            let data = synthetic::table(
                seed,
                Shape {
                    rows: 120,
                    columns: 1 + seed as usize % 6,
                    ..Shape::default()
                },
            );
            let rows: Vec<u32> = (0..120).filter(|row| row % 7 != 0).collect();
            let mut features = data.features();
            if seed % 2 == 0 {
                features = Feature::one_hot(&features, &data, &rows)
                    .into_iter()
                    .step_by(2)
                    .collect();
            }
            let mut seen: Vec<Vec<u32>> = Vec::new();
            let plain = rows.iter().map(|&row| {
                let read = |feature: &Feature| {
                    let code = feature.source(&data).code(row as usize);
                    feature.level.map_or(code, |level| u32::from(code == level))
                };
                let values: Vec<u32> = features.iter().map(read).collect();
                seen.iter()
                    .position(|known| *known == values)
                    .unwrap_or_else(|| {
                        seen.push(values);
                        seen.len() - 1
                    }) as u32
            });
            assert_eq!(
                Patterns::of(&data, &rows, &features).ids(),
                plain.collect::<Vec<_>>()
            );
        }
    }
}
