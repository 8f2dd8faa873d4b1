//! The first frozen form of a dataset. Its postcard bytes are what a dataset's hash covers, so no table's bytes ever change.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Codes, Column, Dataset, Dictionary, Role, with_codes};
use crate::error;

/// About how many cells one thread turns into bytes at once.
const CELLS_HASHED_AT_ONCE: usize = 1 << 17;

#[derive(Serialize, Deserialize)]
struct StoredDataset<'a> {
    #[serde(borrow)]
    columns: Vec<StoredColumn<'a>>,
    roles: Vec<StoredRole>,
    sizes: [usize; 3],
    positive: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredColumn<'a> {
    name: &'a str,
    values: StoredValues<'a>,
    codes: StoredCodes<'a>,
}

#[derive(Serialize, Deserialize)]
enum StoredValues<'a> {
    Numbers(Cow<'a, [f64]>),
    Levels(Cow<'a, [String]>),
    Dates(Cow<'a, [f64]>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum StoredCodes<'a> {
    U8(#[serde(with = "serde_bytes", borrow)] &'a [u8]),
    U16(Cow<'a, [u16]>),
    U32(Cow<'a, [u32]>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum StoredRole {
    Feature,
    Label,
    Group,
    Document,
    Carried,
    /// Of a last column that holds [`Dataset::copies`].
    Copies,
    Time,
    Weight,
}

impl From<Role> for StoredRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Feature => Self::Feature,
            Role::Label => Self::Label,
            Role::Group => Self::Group,
            Role::Document => Self::Document,
            Role::Time => Self::Time,
            Role::Weight => Self::Weight,
            Role::Carried => Self::Carried,
        }
    }
}

impl From<StoredRole> for Role {
    fn from(role: StoredRole) -> Self {
        match role {
            StoredRole::Feature => Self::Feature,
            StoredRole::Label => Self::Label,
            StoredRole::Group => Self::Group,
            StoredRole::Document => Self::Document,
            StoredRole::Time => Self::Time,
            StoredRole::Weight => Self::Weight,
            StoredRole::Carried | StoredRole::Copies => Self::Carried,
        }
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredRole::from(*self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredRole::deserialize(deserializer).map(Self::from)
    }
}

impl<'a> From<&'a Codes> for StoredCodes<'a> {
    fn from(codes: &'a Codes) -> Self {
        match codes {
            Codes::U8(codes) => Self::U8(codes),
            Codes::U16(codes) => Self::U16(codes.into()),
            Codes::U32(codes) => Self::U32(codes.into()),
            Codes::Sparse(_) => codes.dense().into(),
        }
    }
}

impl From<StoredCodes<'_>> for Codes {
    fn from(codes: StoredCodes) -> Self {
        match codes {
            StoredCodes::U8(codes) => Self::U8(codes.to_vec()),
            StoredCodes::U16(codes) => Self::U16(codes.into_owned()),
            StoredCodes::U32(codes) => Self::U32(codes.into_owned()),
        }
    }
}

impl<'a> From<&'a Column> for StoredColumn<'a> {
    fn from(column: &'a Column) -> Self {
        Self {
            name: &column.name,
            values: match &column.dictionary {
                Dictionary::Numbers(days) if column.is_date => StoredValues::Dates(days.into()),
                Dictionary::Numbers(numbers) => StoredValues::Numbers(numbers.into()),
                Dictionary::Levels(levels) => StoredValues::Levels(levels.into()),
            },
            codes: (&column.codes).into(),
        }
    }
}

impl From<StoredColumn<'_>> for Column {
    fn from(column: StoredColumn) -> Self {
        Self {
            name: column.name.to_string(),
            is_date: matches!(column.values, StoredValues::Dates(_)),
            dictionary: match column.values {
                StoredValues::Numbers(numbers) | StoredValues::Dates(numbers) => {
                    Dictionary::Numbers(numbers.into_owned())
                }
                StoredValues::Levels(levels) => Dictionary::Levels(levels.into_owned()),
            },
            codes: column.codes.into(),
        }
    }
}

impl Serialize for Dataset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredDataset {
            columns: self
                .columns
                .iter()
                .chain(&self.copies)
                .map(StoredColumn::from)
                .collect(),
            roles: self.stored_roles(),
            sizes: self.sizes,
            positive: self.positive.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Dataset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stored = StoredDataset::deserialize(deserializer)?;
        let has_copies = stored.roles.pop_if(|role| *role == StoredRole::Copies);
        let data = Self {
            copies: has_copies
                .and_then(|_| stored.columns.pop())
                .map(Column::from),
            columns: stored.columns.into_iter().map(Column::from).collect(),
            roles: Vec::from_iter(stored.roles.into_iter().map(Role::from)).into(),
            sizes: stored.sizes,
            positive: stored.positive,
        };
        let rows = data.sizes.into_iter().fold(0, usize::saturating_add);
        let mut columns = data.columns.iter().chain(&data.copies);
        match columns.all(|column| column.is_sound(rows)) && data.has_sound_roles() {
            true => Ok(data),
            false => Err(serde::de::Error::custom(
                "the parts of a dataset do not fit",
            )),
        }
    }
}

impl Column {
    /// A store may come from anyone, and the kernels index by what they find here.
    pub(super) fn is_sound(&self, rows: usize) -> bool {
        let highest = with_codes!(self.codes.entries(), codes => codes.iter().copied().fold(0, Ord::max) as usize);
        let is_in_order = match &self.dictionary {
            Dictionary::Numbers(numbers) => {
                let ends = numbers.first().into_iter().chain(numbers.last());
                numbers.is_sorted() && ends.copied().all(f64::is_finite)
            }
            Dictionary::Levels(levels) => levels.is_sorted(),
        };
        let is_listed_soundly = (self.codes.as_sparse())
            .is_none_or(|sparse| sparse.is_sound() && sparse.common() as usize <= self.distinct());
        self.len() == rows && highest <= self.distinct() && is_in_order && is_listed_soundly
    }

    /// Appends the bytes of its [`StoredColumn`], several times faster than serde gives them.
    fn write_stored(&self, out: &mut Vec<u8>) {
        append(&self.name, out);
        match &self.dictionary {
            Dictionary::Numbers(numbers) => {
                append(&(if self.is_date { 2u32 } else { 0 }, numbers.len()), out);
                out.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
            }
            Dictionary::Levels(levels) => append(&StoredValues::Levels(levels.into()), out),
        }
        match &*self.codes.to_dense() {
            Codes::U16(codes) => append_varints(1, codes, out),
            Codes::U32(codes) => append_varints(2, codes, out),
            bytes => append(&StoredCodes::from(bytes), out),
        }
    }
}

fn append(value: &impl Serialize, out: &mut Vec<u8>) {
    postcard::to_io(value, out).expect("a vector takes any bytes");
}

/// A variant of [`StoredCodes`]. Each code takes seven bits a byte, whose eighth says that more follow.
fn append_varints<T: Copy + Into<u64>>(variant: u32, codes: &[T], out: &mut Vec<u8>) {
    const BLOCK: usize = 512;
    /// By the position of a code's highest bit: its bytes, and their eighth bits.
    const LAYOUTS: [(usize, u64); 64] = {
        let (mut layouts, mut bit) = ([(0, 0); 64], 0);
        while bit < 32 {
            layouts[bit] = (bit / 7 + 1, 0x8080_8080 & ((1 << (bit / 7 * 8)) - 1));
            bit += 1;
        }
        layouts
    };
    append(&(variant, codes.len()), out);
    let mut room = [0; 5 * BLOCK + 8];
    for codes in codes.chunks(BLOCK) {
        let mut at = 0;
        for code in codes.iter().map(|&code| code.into()) {
            // Adding the bits from some place up to themselves moves them one further.
            let spread = [7, 15, 23, 31]
                .iter()
                .fold(code, |bits, place| bits + (bits & u64::MAX << place));
            let (length, marks) = LAYOUTS[(code | 1).ilog2() as usize];
            room[at..at + 8].copy_from_slice(&(spread | marks).to_le_bytes());
            at += length;
        }
        out.extend_from_slice(&room[..at]);
    }
}

impl Dataset {
    fn stored_roles(&self) -> Vec<StoredRole> {
        let roles = self.roles.iter().map(|&role| role.into());
        roles
            .chain(self.copies.iter().map(|_| StoredRole::Copies))
            .collect()
    }

    /// For a dataset whose columns are sound.
    pub(super) fn has_sound_roles(&self) -> bool {
        let labels = self.roles.iter().filter(|&&role| role == Role::Label);
        let is_complete = |time: &Column| time.is_numeric() && time.codes.missing() == 0;
        labels.count() == 1
            && self.roles.len() == self.columns.len()
            && self.with_role(Role::Time).is_none_or(is_complete)
            && (self.with_role(Role::Weight)).is_none_or(|all| all.first_bad_weight().is_none())
            && !(self.is_regression() && self.positive.is_some())
    }

    /// The hash and the number of its postcard bytes, of which only a few columns' are held at a time.
    pub fn hash(&self) -> error::Result<(String, usize)> {
        let columns = Vec::from_iter(self.columns.iter().chain(&self.copies));
        let groups = Vec::from_iter(columns.chunks(1 + CELLS_HASHED_AT_ONCE / (1 + self.len())));
        let (mut hasher, mut bytes) = (blake3::Hasher::new(), Vec::new());
        append(&columns.len(), &mut bytes);
        hasher.update(&bytes);
        let mut buffers = vec![Vec::new(); rayon::current_num_threads()];
        for wave in groups.chunks(buffers.len()) {
            crate::interrupt::check()?;
            buffers.par_iter_mut().zip(wave).for_each(|(bytes, group)| {
                bytes.clear();
                group.iter().for_each(|column| column.write_stored(bytes));
            });
            for bytes in &buffers[..wave.len()] {
                hasher.update(bytes);
            }
        }
        bytes.clear();
        append(
            &(self.stored_roles(), self.sizes, &self.positive),
            &mut bytes,
        );
        hasher.update(&bytes);
        Ok((hasher.finalize().to_string(), hasher.count() as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn sample() -> Dataset {
        let columns = vec![
            (Role::Feature, Column::from_numbers("x", [2.0, f64::NAN])),
            (Role::Label, Column::from_levels("y", ["b", "a"])),
        ];
        Dataset::new(columns, [1, 0, 1], Some("b".into()))
    }

    #[test]
    fn the_bytes_are_those_of_format_1() {
        let x = [&[1, b'x', 0, 1][..], &2f64.to_le_bytes(), &[0, 2, 1, 0]].concat();
        let y = [1, b'y', 1, 2, 1, b'a', 1, b'b', 0, 2, 2, 1];
        let rest = [2, 0, 1, 1, 0, 1, 1, 1, b'b'];
        let bytes = [&[2][..], &x, &y, &rest].concat();
        assert_eq!(postcard::to_stdvec(&sample()).unwrap(), bytes);
        assert_eq!(postcard::from_bytes::<Dataset>(&bytes).unwrap(), sample());
    }

    #[test]
    fn a_stored_weight_is_a_number_that_is_not_negative() {
        let is_read = |weights: Column| {
            let mut data = sample();
            data.columns.push(weights);
            data.roles.push(Role::Weight);
            postcard::from_bytes::<Dataset>(&postcard::to_stdvec(&data).unwrap()).is_ok()
        };
        let found = [0.0, -1.0, f64::NAN, 1e300].map(|odd| Column::from_numbers("w", [2.5, odd]));
        assert_eq!(found.map(is_read), [true, false, false, false]);
        assert!(!is_read(Column::from_levels("w", ["1", "2"])));
    }

    #[test]
    fn codes_of_every_length_have_the_bytes_that_postcard_gives() {
        let codes = Vec::from_iter(
            (0..32)
                .flat_map(|bit| [1 << bit, u32::MAX >> bit])
                .chain([0]),
        );
        let mut bytes = Vec::new();
        append_varints(2, &codes, &mut bytes);
        assert_eq!(
            bytes,
            postcard::to_stdvec(&StoredCodes::U32(codes.into())).unwrap()
        );
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_dataset_whose_cells_can_be_read() {
        let (whole, mut refused) = (postcard::to_stdvec(&sample()).unwrap(), 0);
        for case in 0..2000 {
            let (mut random, mut bytes) = (Random::new(1, "damage", case), whole.clone());
            bytes[random.below(whole.len())] = random.below(6) as u8;
            let Ok(data) = postcard::from_bytes::<Dataset>(&bytes) else {
                refused += 1;
                continue;
            };
            for column in &data.columns {
                assert_eq!(
                    (0..data.len())
                        .map(|row| column.cell(row))
                        .collect::<Vec<_>>()
                        .len(),
                    column.len()
                );
            }
        }
        assert!(refused > 500, "{refused}");
    }
}
