//! The frozen form of a dataset. Its postcard bytes are what a dataset's hash covers, so no table's bytes ever change.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Codes, Column, Dataset, Dictionary, Role, with_codes};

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
}

#[derive(Serialize, Deserialize)]
enum StoredCodes<'a> {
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
}

impl From<Role> for StoredRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Feature => Self::Feature,
            Role::Label => Self::Label,
            Role::Group => Self::Group,
            Role::Document => Self::Document,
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

impl<'a> From<&'a Column> for StoredColumn<'a> {
    fn from(column: &'a Column) -> Self {
        Self {
            name: &column.name,
            values: match &column.dictionary {
                Dictionary::Numbers(numbers) => StoredValues::Numbers(numbers.into()),
                Dictionary::Levels(levels) => StoredValues::Levels(levels.into()),
            },
            codes: match &column.codes {
                Codes::U8(codes) => StoredCodes::U8(codes),
                Codes::U16(codes) => StoredCodes::U16(codes.into()),
                Codes::U32(codes) => StoredCodes::U32(codes.into()),
            },
        }
    }
}

impl From<StoredColumn<'_>> for Column {
    fn from(column: StoredColumn) -> Self {
        Self {
            name: column.name.to_string(),
            dictionary: match column.values {
                StoredValues::Numbers(numbers) => Dictionary::Numbers(numbers.into_owned()),
                StoredValues::Levels(levels) => Dictionary::Levels(levels.into_owned()),
            },
            codes: match column.codes {
                StoredCodes::U8(codes) => Codes::U8(codes.to_vec()),
                StoredCodes::U16(codes) => Codes::U16(codes.into_owned()),
                StoredCodes::U32(codes) => Codes::U32(codes.into_owned()),
            },
        }
    }
}

impl Serialize for Dataset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let roles = self.roles.iter().map(|&role| role.into());
        let stored = StoredDataset {
            columns: self
                .columns
                .iter()
                .chain(&self.copies)
                .map(StoredColumn::from)
                .collect(),
            roles: roles
                .chain(self.copies.iter().map(|_| StoredRole::Copies))
                .collect(),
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
        match is_sound(&data) {
            true => Ok(data),
            false => Err(serde::de::Error::custom(
                "the parts of a dataset do not fit",
            )),
        }
    }
}

/// A store may come from anyone, and the kernels index by what they find here.
fn is_sound(data: &Dataset) -> bool {
    let rows = data
        .sizes
        .iter()
        .fold(0usize, |rows, &size| rows.saturating_add(size));
    let fits = |column: &Column| {
        let highest = with_codes!(&column.codes, codes => codes.iter().copied().max().map_or(0, |code| code as usize));
        let is_in_order = match &column.dictionary {
            Dictionary::Numbers(numbers) => {
                numbers.is_sorted() && numbers.iter().all(|number| number.is_finite())
            }
            Dictionary::Levels(levels) => levels.is_sorted(),
        };
        column.len() == rows && highest <= column.distinct() && is_in_order
    };
    let labels = data
        .roles
        .iter()
        .filter(|&&role| role == Role::Label)
        .count();
    labels == 1
        && data.roles.len() == data.columns.len()
        && data.columns.iter().chain(&data.copies).all(fits)
        && !(data.is_regression() && data.positive.is_some())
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
