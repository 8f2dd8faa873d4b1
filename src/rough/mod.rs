//! Rough sets: decision tables, their reducts, and LEM2 rules. All of it works on distinct rows.

mod attribute;
mod bits;
mod conflicts;
mod covering;
mod exact;
mod matcher;
mod reducts;
mod table;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "bench"))]
pub mod textbook;

pub use attribute::{Attribute, Discretize, nominal_remark};
pub use bits::Bits;
pub use covering::cover;
pub use matcher::{Condition, Matcher};
pub use reducts::{DEFAULT_LIMIT, Reducts, Wanted, reducts};
pub use table::{Blocks, DecisionTable};
