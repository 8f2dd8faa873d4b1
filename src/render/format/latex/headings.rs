//! The names of columns, as a paper heads them.

use super::text::escaped;
use crate::render::heading_of;

/// In LaTeX. Any other name is put together from its words.
const HEADINGS: [(&str, &str); 32] = [
    ("of_run", "Run"),
    ("uuid", "UUID"),
    ("n", "$n$"),
    ("k", "$k$"),
    ("p", "$p$"),
    ("q", "$q$"),
    ("p_holm", "$p$ (Holm)"),
    ("p (Holm)", "$p$ (Holm)"),
    ("lambda", r"$\lambda$"),
    ("alpha", r"$\alpha$"),
    ("cp", "cp"),
    ("f", "F1"),
    ("tp", "TP"),
    ("fp", "FP"),
    ("fn", "FN"),
    ("tn", "TN"),
    ("cv", "CV"),
    ("mi", "MI"),
    ("mrmr", "mRMR"),
    ("rfe", "RFE"),
    ("on", "Selected on"),
    ("by", "Ranking"),
    ("n_features", "Features"),
    ("reps", "Resamples"),
    ("deviation", "SD"),
    ("standard_error", "SE"),
    ("stand_ins", "Stand-ins"),
    ("anaph_context", "Anaphor in context"),
    ("cand_context", "Candidate in context"),
    ("n_train", "Train rows"),
    ("n_dev", "Dev rows"),
    ("n_test", "Test rows"),
];

/// The heading of a name or a word that has one of its own.
fn known(name: &str) -> Option<String> {
    let listed = HEADINGS.iter().find(|(known, _)| *known == name);
    let of_metric = || Some(heading_of(name)).filter(|heading| heading != name);
    listed
        .map(|(_, heading)| heading.to_string())
        .or_else(|| Some(escaped(&of_metric()?)))
}

pub fn heading(name: &str) -> String {
    // A column of F stands beside those of precision and recall, or it would not be told from the measure.
    if let Some(measure) = name
        .strip_suffix("_f")
        .filter(|&measure| measure != "conll")
        && let Some(measure) = known(measure)
    {
        return format!("{measure} F1");
    }
    if let Some(heading) = known(name) {
        return heading;
    }
    if let Some(counted) = name.strip_prefix("n_") {
        return format!("$n$ ({})", words(counted));
    }
    let mut text = words(name);
    if let Some(initial) = text.get_mut(..1).filter(|_| !name.starts_with("mrmr")) {
        initial.make_ascii_uppercase();
    }
    text
}

/// The longest ending that has a heading takes it, as in `test_pr_auc`.
fn words(name: &str) -> String {
    let word = |word: &str| {
        let is_plain = ["on", "by"].contains(&word);
        known(word).filter(|_| !is_plain)
    };
    word(name).unwrap_or_else(|| match name.split_once(['_', ' ']) {
        Some((first, rest)) => format!("{} {}", words(first), words(rest)),
        None => escaped(name),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_headed_by_its_words() {
        for (name, expected) in [
            ("of_run", "Run"),
            ("test_pr_auc", "Test PR AUC"),
            ("cv_f1", "CV F1"),
            ("bcub_f", r"B\textsuperscript{3} F1"),
            ("conll_gain", "CoNLL gain"),
            ("n_mrmr", "$n$ (mRMR)"),
            ("by_mi", "By MI"),
            ("selected on dev", "Selected on dev"),
            ("95% interval", r"95\% interval"),
        ] {
            assert_eq!(heading(name), expected);
        }
    }
}
