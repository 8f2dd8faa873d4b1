//! How alike the feature sets chosen on different samples are.

/// Nogueira, Sechidis and Brown's index: 1 for equal sets, about 0 for sets drawn at random.
///
/// `times_chosen` counts, for each feature ever chosen, the sets that hold it. Sets that are all empty or all
/// full have no index.
pub fn stability_index(times_chosen: &[usize], sets: usize, features: usize) -> Option<f64> {
    let (sets, features) = (sets as f64, features as f64);
    let shares = || times_chosen.iter().map(|&times| times as f64 / sets);
    let variance =
        shares().map(|share| share * (1.0 - share)).sum::<f64>() * sets / (sets - 1.0) / features;
    let density = shares().sum::<f64>() / features;
    Some(1.0 - variance / (density * (1.0 - density))).filter(|index| index.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_sets_score_one_and_disjoint_halves_score_minus_one() {
        assert_eq!(stability_index(&[4, 4], 4, 10), Some(1.0));
        assert_eq!(stability_index(&[1, 1, 1, 1], 2, 4), Some(-1.0));
        assert_eq!(stability_index(&[], 3, 4), None);
    }
}
