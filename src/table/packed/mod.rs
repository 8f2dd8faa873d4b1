//! The second frozen form of a dataset: an outline, and parts of a few columns that are each read alone.
//!
//! It is smaller and quicker than the first, and keeps sparse columns sparse. The hash is still that of the first.

mod bits;
mod column;

use std::borrow::Cow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::column::PackedColumn;
use super::{Codes, Column, Dataset, Role};
use crate::error::{Error, Result};

/// A part is closed once it holds so many cells.
const CELLS_IN_A_PART: usize = if cfg!(test) { 1 << 9 } else { 1 << 17 };
/// What a column costs beside its cells.
const CELLS_OF_OVERHEAD: usize = 64;
/// A part is padded until it unpacks to at most this many times its size, so that a false one cannot fill the memory.
const GREATEST_RATIO: usize = 1000;

/// What is known of a column before it is read.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub role: Role,
    /// As SQL sees it, for which dates are text.
    pub is_numeric: bool,
    pub has_fractions: bool,
}

impl Heading {
    pub fn of(column: &Column, role: Role) -> Self {
        Self {
            name: column.name.clone(),
            role,
            is_numeric: column.is_numeric() && !column.is_date,
            has_fractions: column.has_fractions(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Outline {
    headings: Vec<Heading>,
    /// Whether the last column is [`Dataset::copies`].
    has_copies: bool,
    sizes: [usize; 3],
    positive: Option<String>,
    /// How many columns each part has, and how many bytes.
    parts: Vec<(usize, usize)>,
}

/// The front of a part, behind its checksum. The bits follow, and then any padding.
#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    plain_size: usize,
    #[serde(with = "serde_bytes")]
    compressed: &'a [u8],
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum().to_le_bytes()
}

fn sealed(content: &impl Serialize, bits: &[u8]) -> Result<Vec<u8>> {
    let plain = postcard::to_stdvec(content).map_err(Error::failed)?;
    let frame = Frame {
        plain_size: plain.len(),
        compressed: &zstd::bulk::compress(&plain, 1).map_err(Error::failed)?,
    };
    let mut part = postcard::to_extend(&frame, vec![0; 4]).map_err(Error::failed)?;
    part.extend_from_slice(bits);
    part.resize(part.len().max(plain.len().div_ceil(GREATEST_RATIO)), 0);
    let sum = checksum(&part[4..]);
    part[..4].copy_from_slice(&sum);
    Ok(part)
}

/// A part's plain bytes, and its bits.
fn opened(part: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (_, rest) = (part.split_first_chunk()).filter(|(sum, rest)| **sum == checksum(rest))?;
    let (frame, bits): (Frame, _) = postcard::take_from_bytes(rest).ok()?;
    if frame.plain_size.div_ceil(GREATEST_RATIO) > part.len() {
        return None;
    }
    let (mut plain, mut decoder) = (Vec::new(), zstd::bulk::Decompressor::new().ok()?);
    plain.try_reserve_exact(frame.plain_size).ok()?;
    decoder
        .decompress_to_buffer(frame.compressed, &mut plain)
        .ok()?;
    Some((plain, bits))
}

/// Hands the bytes of each part to `keep`, and gives those of the outline.
pub fn pack(data: &Dataset, mut keep: impl FnMut(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    let roles = data.roles.iter().chain([&Role::Carried]);
    let columns = Vec::from_iter(data.columns.iter().chain(&data.copies).zip(roles.copied()));
    let (mut groups, mut start, mut cells) = (Vec::new(), 0, 0);
    for (end, (column, _)) in (1..).zip(&columns) {
        cells += column.codes.entries().len() + CELLS_OF_OVERHEAD;
        if cells >= CELLS_IN_A_PART || end == columns.len() {
            groups.push(&columns[start..end]);
            (start, cells) = (end, 0);
        }
    }
    let pack_group = |(bits, group): (&mut Vec<u8>, &&[(&Column, Role)])| {
        bits.clear();
        // A dense label ties the number of rows to the bytes that are stored.
        let codes: Vec<Cow<Codes>> =
            Vec::from_iter(group.iter().map(|(column, role)| match role {
                Role::Label => column.codes.to_dense(),
                _ => Cow::Borrowed(&column.codes),
            }));
        let packed = (group.iter().zip(&codes))
            .map(|((column, _), codes)| PackedColumn::new(column, codes, bits));
        sealed(&Vec::from_iter(packed), bits)
    };
    let (mut bits, mut parts) = (vec![Vec::new(); rayon::current_num_threads()], Vec::new());
    for wave in groups.chunks(bits.len()) {
        crate::interrupt::check()?;
        let packed: Vec<Vec<u8>> = bits
            .par_iter_mut()
            .zip(wave)
            .map(pack_group)
            .collect::<Result<_>>()?;
        for (group, part) in wave.iter().zip(packed) {
            keep(&part)?;
            parts.push((group.len(), part.len()));
        }
    }
    let outline = Outline {
        headings: columns
            .iter()
            .map(|&(column, role)| Heading::of(column, role))
            .collect(),
        has_copies: data.copies.is_some(),
        sizes: data.sizes,
        positive: data.positive.clone(),
        parts,
    };
    sealed(&outline, &[])
}

impl Outline {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let outline: Self = postcard::from_bytes(&opened(bytes)?.0).ok()?;
        let mut counts = outline.parts.iter().map(|&(columns, _)| columns);
        (counts.try_fold(0, usize::checked_add)? == outline.headings.len()).then_some(outline)
    }

    /// Those of the dataset's columns.
    pub fn into_headings(mut self) -> Vec<Heading> {
        self.headings.pop_if(|_| self.has_copies);
        self.headings
    }

    /// The bytes of each part.
    pub fn part_sizes(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|&(_, bytes)| bytes)
    }

    /// For each part, whether each of its columns is `wanted`, or is the label or a unit.
    pub fn choose(&self, wanted: impl Fn(usize, &Heading) -> bool) -> Vec<Vec<bool>> {
        let mut chosen = self.headings.iter().enumerate().map(|(at, heading)| {
            !matches!(heading.role, Role::Feature | Role::Carried)
                || self.has_copies && at + 1 == self.headings.len()
                || wanted(at, heading)
        });
        let parts = self.parts.iter();
        parts
            .map(|&(columns, _)| chosen.by_ref().take(columns).collect())
            .collect()
    }

    /// The dataset of the `chosen` columns. A part that has none of them is not looked at. `None` for damaged bytes.
    pub fn unpack(&self, parts: Vec<Cow<[u8]>>, chosen: &[Vec<bool>]) -> Option<Dataset> {
        let rows = self.sizes.into_iter().try_fold(0, usize::checked_add)?;
        let mut rest = &self.headings[..];
        let headings = chosen.iter().map(|chosen| rest.split_off(..chosen.len()));
        let headings: Vec<&[Heading]> = headings.collect::<Option<_>>()?;
        let unpack = |part: Cow<[u8]>, headings: &[Heading], chosen: &[bool]| {
            let mut columns = Vec::new();
            if !chosen.contains(&true) {
                return Some(columns);
            }
            let (plain, mut bits) = opened(&part)?;
            let packed: Vec<PackedColumn> = postcard::from_bytes(&plain).ok()?;
            let mut packed = packed.into_iter();
            for (heading, &is_chosen) in headings.iter().zip(chosen) {
                let column = packed.next()?.unpack(&heading.name, rows, &mut bits)?;
                if Heading::of(&column, heading.role) != *heading {
                    return None;
                }
                columns.extend(is_chosen.then_some((heading.role, column)));
            }
            Some(columns)
        };
        let parts = parts.into_par_iter().zip(headings).zip(chosen);
        let parts = parts.map(|((part, headings), chosen)| unpack(part, headings, chosen));
        let columns: Vec<_> = parts.collect::<Option<_>>()?;
        let mut columns = Vec::from_iter(columns.into_iter().flatten());
        let copies = columns
            .pop_if(|_| self.has_copies)
            .map(|(_, copies)| copies);
        let data = Dataset {
            copies,
            ..Dataset::new(columns, self.sizes, self.positive.clone())
        };
        (data.has_sound_roles() && data.label().codes.as_sparse().is_none()).then_some(data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::table::synthetic::{self, Shape};

    fn sample(seed: u64, rows: usize) -> Dataset {
        let widths = &[3, 100_000, 1, 300];
        let mut data = synthetic::table(
            seed,
            Shape {
                rows,
                widths,
                ..Shape::default()
            },
        );
        if seed % 2 == 1 {
            data = data.with_sparse_features();
            data.copies = Some(data.columns[1].clone());
        }
        let mut random = Random::new(seed, "numbers", 0);
        let draws: [fn(f64) -> f64; 4] = [
            |unit| unit - 0.5,
            |unit| (unit * 2e6 - 1e6).round() / 1e4,
            |unit| if unit < 0.1 { -1e14 } else { 0.001 },
            |_| f64::NAN,
        ];
        for (at, draw) in draws.into_iter().enumerate() {
            let numbers = Vec::from_iter((0..data.len()).map(|_| draw(random.unit())));
            data.columns
                .push(Column::from_numbers(&format!("n{at}"), numbers));
            data.roles.push(Role::Feature);
        }
        data
    }

    fn packed(data: &Dataset) -> (Vec<u8>, Vec<Vec<u8>>) {
        let mut parts = Vec::new();
        let outline = pack(data, |part| {
            parts.push(part.to_vec());
            Ok(())
        });
        (outline.unwrap(), parts)
    }

    fn unpacked(
        outline: &[u8],
        parts: &[Vec<u8>],
        wanted: fn(usize, &Heading) -> bool,
    ) -> Option<Dataset> {
        let outline = Outline::read(outline)?;
        outline.unpack(
            parts.iter().map(Cow::from).collect(),
            &outline.choose(wanted),
        )
    }

    #[test]
    fn a_table_comes_back_whole_and_has_the_hash_of_its_first_form() {
        for (seed, rows) in (0..).zip([0, 3, 90, 900, 60_000, 5000]) {
            let data = sample(seed, rows);
            let (outline, parts) = packed(&data);
            let read = unpacked(&outline, &parts, |_, _| true).unwrap();
            assert!(read == data);
            assert_eq!(read.columns[0].codes.as_sparse().is_some(), seed % 2 == 1);
            let flat = postcard::to_stdvec(&data).unwrap();
            assert_eq!(
                read.hash(),
                Ok((blake3::hash(&flat).to_string(), flat.len()))
            );
        }
    }

    #[test]
    fn one_column_is_read_without_the_others() {
        let data = sample(0, 900);
        let (outline, mut parts) = packed(&data);
        parts[0].clear();
        let read = unpacked(&outline, &parts, |_, heading| heading.name == "n1").unwrap();
        assert_eq!(
            read.columns,
            [data.label().clone(), data.column("n1").unwrap().clone()]
        );
        assert!(unpacked(&outline, &parts, |_, _| true).is_none());
    }

    #[test]
    fn a_forged_part_gives_nothing_or_a_dataset_whose_cells_can_be_read() {
        let ((outline, parts), mut refused) = (packed(&sample(1, 30)), 0);
        for case in 0..1500 {
            let mut random = Random::new(1, "damage", case);
            let mut forged = [std::slice::from_ref(&outline), &parts].concat();
            let part = &mut forged[random.below(1 + parts.len())];
            let at = 4 + random.below(part.len() - 4);
            part[at] ^= 1 << random.below(8);
            let sum = checksum(&part[4..]);
            part[..4].copy_from_slice(&sum);
            let Some(data) = unpacked(&forged[0], &forged[1..], |_, _| true) else {
                refused += 1;
                continue;
            };
            for column in &data.columns {
                let cells = Vec::from_iter((0..data.len()).map(|row| column.cell(row)));
                assert_eq!(cells.len(), column.codes.dense().len());
            }
        }
        assert!(refused > 200, "{refused}");
    }

    /// A released form never changes, so these are the bytes that every later version must read.
    #[test]
    fn the_bytes_of_a_column_are_frozen() {
        let (column, mut bits) = (
            Column::from_numbers("x", [0.25, -0.5, f64::NAN]),
            Vec::new(),
        );
        let packed = PackedColumn::new(&column, &column.codes, &mut bits);
        let minus_fifty = [&[0xce][..], &[0xff; 8], &[1]].concat();
        let expected = [&[0, 2, 1, 2][..], &minus_fifty, &[0, 0, 0, 3, 2, 1, 0]].concat();
        assert_eq!(postcard::to_stdvec(&packed).unwrap(), expected);
        assert_eq!(bits, [7, 0x80, 0x25]);
    }
}
