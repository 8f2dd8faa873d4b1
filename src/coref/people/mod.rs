//! People's names and genders, by which linking keeps them apart.

mod cast;
mod english;
mod name;
#[cfg(test)]
mod tests;

pub use cast::Cast;
pub use english::{Gender, noun_gender};
pub use name::{Name, NameReader};
