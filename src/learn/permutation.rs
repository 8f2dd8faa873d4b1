//! Permutation importance: the merit that a model loses when one of its columns is shuffled.

use crate::error::Result;
use crate::table::Column;

/// For each of the `shuffled` columns, the loss in each repeat.
///
/// `order` is given a column's place in `shuffled` and the repeat, and gives the rows in their new order.
pub fn permutation_losses(
    mut columns: Vec<Column>,
    shuffled: &[usize],
    repeats: usize,
    mut order: impl FnMut(usize, usize) -> Vec<u32>,
    merit: impl Fn(&[Column]) -> Result<f64>,
) -> Result<Vec<Vec<f64>>> {
    let (intact, mut losses) = (merit(&columns)?, vec![Vec::new(); shuffled.len()]);
    for (place, &at) in shuffled.iter().enumerate() {
        for repeat in 0..repeats {
            crate::interrupt::check()?;
            let permuted = columns[at].take(&order(place, repeat));
            let original = std::mem::replace(&mut columns[at], permuted);
            losses[place].push(intact - merit(&columns)?);
            columns[at] = original;
        }
    }
    Ok(losses)
}
