//! Text that stays text in LaTeX.

use crate::render::format::printable;

pub const BREAK: &str = r"\allowbreak{}";
const LONGEST_WHOLE_WORD: usize = 30;

/// Needs no package: Latin letters with accents pass, and what pdfLaTeX cannot set is shown by its code point.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        match letter {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', letter]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '"' => escaped += r#"\texttt{"}"#,
            // After `\\` or a rule, these would start an option.
            '[' | ']' | '*' | '`' => escaped.extend(['{', letter, '}']),
            '-' if escaped.ends_with('-') => escaped += "{}-",
            '\n' | '\u{a0}' => escaped.push(' '),
            '≥' => escaped += r"$\geq$",
            '≤' => escaped += r"$\leq$",
            '≠' => escaped += r"$\neq$",
            '∈' => escaped += r"$\in$",
            '∉' => escaped += r"$\notin$",
            '∧' => escaped += r"$\wedge$",
            '→' => escaped += r"$\rightarrow$",
            '←' => escaped += r"$\leftarrow$",
            '†' => escaped += r"$\dagger$",
            'α' => escaped += r"$\alpha$",
            'λ' => escaped += r"$\lambda$",
            'Δ' => escaped += r"$\Delta$",
            '×' | '✗' => escaped += r"$\times$",
            '∅' => escaped += r"$\emptyset$",
            '²' => escaped += r"\textsuperscript{2}",
            '³' => escaped += r"\textsuperscript{3}",
            'χ' => escaped += r"$\chi$",
            '−' => escaped += "$-$",
            '─' => escaped.push('-'),
            '│' | '├' | '└' => escaped += r"\textbar{}",
            ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' | '±' | '°' | '§' | '·' => {
                escaped.push(letter)
            }
            'À'..='ž' if !"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(letter) => {
                escaped.push(letter)
            }
            _ => {
                escaped += &format!(
                    r"\ifdefined\Umathchar {letter}\else{{[U+{:04X}]}}\allowbreak\fi{{}}",
                    letter as u32
                )
            }
        }
    }
    escaped
}

/// Lets a line end inside a long list, path or name.
pub fn breakable(latex: &str) -> String {
    let word = |word: &str| match word.len() > LONGEST_WHOLE_WORD {
        true => Vec::from_iter(word.split_inclusive([',', '/', '_', '&'])).join(BREAK),
        false => word.to_string(),
    };
    Vec::from_iter(latex.split(' ').map(word)).join(" ")
}
