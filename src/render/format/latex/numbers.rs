//! Numbers as a paper rounds them. `--digits` overrules this.

use super::text::escaped;
use crate::render::format::{Style, fixed};
use crate::render::page::Cell;

const USUAL_DECIMALS: usize = 3;
/// A size outside these gets a power of ten.
const PLAIN_SIZES: std::ops::Range<f64> = 1e-4..1e9;

#[derive(Clone, Copy)]
pub enum Rounding {
    /// For a column of unlike things: each number has its own decimals.
    Each,
    /// The decimals that suit the column's largest number.
    Column(usize),
    /// A p-value or a q-value.
    Probability,
}

/// Those of a cell's numbers that are no scores, and so may have any size.
fn amounts(cell: &Cell) -> Vec<f64> {
    match cell {
        &Cell::Amount(number) if number.is_finite() => vec![number],
        Cell::Result(printed) => {
            let ends = printed.interval.iter().flatten();
            let parts = [&printed.value, &printed.deviation].into_iter().chain(ends);
            parts.flat_map(amounts).collect()
        }
        _ => Vec::new(),
    }
}

fn decimals_for(size: f64, significant: f64) -> usize {
    (significant - 1.0 - libm::floor(libm::log10(size))).clamp(0.0, 20.0) as usize
}

/// The largest gets four significant digits, or three below 1. Round numbers get no more than they have.
fn decimals(numbers: &[f64]) -> usize {
    let largest = numbers
        .iter()
        .map(|number| number.abs())
        .fold(0.0, f64::max);
    let most = decimals_for(largest, if largest < 1.0 { 3.0 } else { 4.0 });
    let is_exact = |decimals: &usize| {
        numbers
            .iter()
            .all(|&number| fixed(number, *decimals).parse() == Ok(number))
    };
    (0..most).find(is_exact).unwrap_or(most)
}

impl Rounding {
    pub fn shared_by<'a>(cells: impl Iterator<Item = &'a Cell>) -> Self {
        let numbers = Vec::from_iter(cells.flat_map(amounts));
        let largest = numbers
            .iter()
            .map(|number| number.abs())
            .fold(0.0, f64::max);
        match PLAIN_SIZES.contains(&largest) {
            true => Self::Column(decimals(&numbers)),
            false => Self::Each,
        }
    }

    /// A cell in LaTeX.
    pub fn spelt(self, cell: &Cell, style: &Style) -> String {
        match (cell, self) {
            (Cell::Result(printed), _) => {
                let shared = match self {
                    Self::Each => Self::shared_by([cell].into_iter()),
                    _ => self,
                };
                let bold = |value: &str| format!("\\textbf{{{value}}}");
                let text = style.result(
                    printed,
                    |part| shared.spelt(part, style),
                    bold,
                    r"$^\dagger$",
                );
                text.trim_start().replace('±', r"$\pm$")
            }
            (&Cell::Interval(low, high), _) => {
                let [low, high] = [low, high].map(|end| self.spelt(&end.into(), style));
                format!("[{low}, {high}]")
            }
            (&(Cell::Amount(p) | Cell::Score(p)), Self::Probability) => {
                let decimals = style.digits.unwrap_or(USUAL_DECIMALS).max(1);
                let least = libm::pow(10.0, -(decimals as f64));
                match p < least {
                    true => format!("$<${}", fixed(least, decimals)),
                    false => fixed(p, decimals),
                }
            }
            (&Cell::Amount(number), _) if style.digits.is_none() && number.is_finite() => {
                self.amount(number)
            }
            _ if cell.is_number() => signed(&style.text(cell)),
            _ => escaped(&style.text(cell)),
        }
    }

    pub fn amount(self, number: f64) -> String {
        let size = number.abs();
        let decimals = match self {
            // A small number among large ones keeps two digits, as far as the usual decimals go.
            Self::Column(shared) => {
                let own = decimals_for(size, 2.0).min(decimals(&[number]));
                shared.max(own.min(USUAL_DECIMALS))
            }
            _ if size == 0.0 || PLAIN_SIZES.contains(&size) => decimals(&[number]),
            _ => {
                let power = format!("{number:.2e}").replace('e', r"\times10^{");
                return format!("${power}}}$");
            }
        };
        signed(&fixed(number, decimals))
    }
}

fn signed(number: &str) -> String {
    number.replacen('-', "$-$", 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(numbers: &[f64], rounding: Option<Rounding>) -> String {
        let cells = Vec::from_iter(numbers.iter().copied().map(Cell::Amount));
        let rounding = rounding.unwrap_or(Rounding::shared_by(cells.iter()));
        Vec::from_iter(
            cells
                .iter()
                .map(|cell| rounding.spelt(cell, &Style::default())),
        )
        .join(" ")
    }

    #[test]
    fn a_column_shares_its_decimals() {
        assert_eq!(
            spelt(&[0.22153, -0.051, 0.0019], None),
            "0.222 $-$0.051 0.002"
        );
        assert_eq!(spelt(&[21.081, 5.5], None), "21.08 5.50");
        assert_eq!(spelt(&[12345.678, 0.612], None), "12346 0.61");
        assert_eq!(spelt(&[0.95, 0.9], None), "0.95 0.90");
        assert_eq!(spelt(&[-1.234e-9, 0.0], None), r"$-1.23\times10^{-9}$ 0");
    }

    #[test]
    fn a_p_value_has_three_decimals_and_is_never_zero() {
        let values = [0.0009999, 0.001, 0.05239, 1.0];
        assert_eq!(
            spelt(&values, Some(Rounding::Probability)),
            "$<$0.001 0.001 0.052 1.000"
        );
    }
}
