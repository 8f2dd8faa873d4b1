//! The forms in which a store keeps corpora, responses and resolvers.
//!
//! These types never change, since their postcard bytes are in released stores and a corpus's bytes are its hash.
//! The working types convert to and from them, and are free to change. A store may come from a stranger, so
//! decoding checks all that the working types take for granted.

mod corpus;
mod mention;
mod resolver;
#[cfg(test)]
mod tests;
mod zeros;

pub use mention::check_responses;

/// What is wrong with a stored value.
type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Makes a working type serialise as its stored form, which has `of` and `restored`.
macro_rules! stored_as {
    ($working:ty, $stored:ident) => {
        impl serde::Serialize for $working {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $stored::of(self).serialize(to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $working {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let stored = $stored::deserialize(from)?;
                stored.restored().map_err(serde::de::Error::custom)
            }
        }
    };
}
use stored_as;
