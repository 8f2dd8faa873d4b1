//! A linear axis, and numbers as a figure spells them.

/// A hyphen becomes a minus, and a number that rounds to zero has no sign.
pub fn number(value: f64, decimals: usize) -> String {
    crate::render::format::fixed(value, decimals).replace('-', "−")
}

/// A round value, with an exponent in place of many zeros.
pub fn scientific(value: f64) -> String {
    let rounded: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    match rounded {
        0.0 => "0".to_string(),
        _ => format!("{rounded:e}").replace('-', "−"),
    }
}

/// Maps values to a stretch of the page, and has round ticks that enclose them.
pub struct Axis {
    low: f64,
    step: f64,
    steps: usize,
    /// A tick below this is moved up to it.
    least: f64,
    from: f64,
    to: f64,
}

impl Axis {
    pub fn enclosing(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values
            .filter(|value| value.is_finite())
            .fold((f64::MAX, f64::MIN), |(low, high), v| {
                (low.min(v), high.max(v))
            });
        let (low, high) = match high - low {
            ..0.0 => (0.0, 1.0),
            // The room around a lone value crosses neither 0 nor 1, which bound most scores.
            spread if spread <= 1e-9 * high.abs() => {
                let margin = 0.05 * high.abs().max(1.0);
                let floor = if low < 0.0 { f64::MIN } else { 0.0 };
                let ceiling = if low > 1.0 { f64::MAX } else { 1.0 };
                ((low - margin).max(floor), (high + margin).min(ceiling))
            }
            _ => (low, high),
        };
        let power = libm::pow(10.0, libm::floor(libm::log10((high - low) / 5.0)));
        let step = [1.0, 2.0, 5.0]
            .map(|times| times * power)
            .into_iter()
            .find(|step| high - low <= 5.0 * step)
            .unwrap_or(10.0 * power);
        let low = (low / step + 1e-9).floor() * step;
        Self {
            low,
            step,
            steps: (((high - low) / step - 1e-9).ceil() as usize).max(1),
            least: f64::MIN,
            from,
            to,
        }
    }

    /// For counts and ranks, which have no ticks between whole numbers, nor one at 0 if they start at 1.
    pub fn of_counts(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let values = Vec::from_iter(values);
        let least = values.iter().copied().fold(1.0, f64::min).floor();
        let axis = Self::enclosing(values.into_iter(), from, to);
        if axis.step >= 1.0 {
            return Self { least, ..axis };
        }
        let low = (axis.low + 1e-9).floor();
        let high = (axis.low + axis.step * axis.steps as f64 - 1e-9).ceil();
        Self {
            low,
            step: 1.0,
            steps: ((high - low) as usize).max(1),
            ..axis
        }
    }

    pub fn place(&self, value: f64) -> f64 {
        self.from + (value - self.low) / (self.step * self.steps as f64) * (self.to - self.from)
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-libm::floor(libm::log10(self.step) + 1e-9)).max(0.0) as usize;
        let value = |tick: usize| ((self.low / self.step).round() + tick as f64) * self.step;
        let largest = value(0).abs().max(value(self.steps).abs());
        let label = move |value| match (1e-3..1e6).contains(&largest) {
            true => number(value, decimals),
            false => scientific(value),
        };
        let values = (0..=self.steps)
            .map(value)
            .map(|value| value.max(self.least));
        values.map(move |value| (self.place(value), label(value)))
    }

    pub fn labels(&self) -> impl Iterator<Item = String> {
        self.ticks().map(|(_, label)| label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> String {
        Vec::from_iter(Axis::enclosing(values.iter().copied(), 0.0, 1.0).labels()).join(" ")
    }

    #[test]
    fn a_perfect_score_ends_its_axis() {
        assert!(labels(&[1.0, 1.0]).ends_with("0.98 1.00"));
        assert!(labels(&[0.98]).ends_with("1.00"));
        assert!(labels(&[0.0]).starts_with("0.00"));
    }

    #[test]
    fn labels_are_short_and_counts_are_whole() {
        assert_eq!(labels(&[-2e7, 2e7]), "−2e7 −1e7 0 1e7 2e7");
        assert_eq!(labels(&[0.0, 3.1e-5]), "0 1e−5 2e−5 3e−5 4e−5");
        let counts = Axis::of_counts([1.0, 2.5].into_iter(), 0.0, 1.0);
        assert_eq!(Vec::from_iter(counts.labels()), ["1", "2", "3"]);
        let ranks = Axis::of_counts([1.0, 15.0].into_iter(), 0.0, 1.0);
        assert_eq!(Vec::from_iter(ranks.labels()), ["1", "5", "10", "15"]);
    }
}
