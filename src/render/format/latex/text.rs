//! Text that stays text in LaTeX.

use crate::render::format::printable;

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
            'χ' => escaped += r"$\chi$",
            '−' => escaped += "$-$",
            '─' => escaped.push('-'),
            '│' | '├' | '└' => escaped += r"\textbar{}",
            ' '..='~'
            | '–'
            | '—'
            | '‘'
            | '’'
            | '“'
            | '”'
            | '…'
            | '²'
            | '³'
            | '±'
            | '°'
            | '§'
            | '·' => escaped.push(letter),
            'À'..='ž' if !"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(letter) => {
                escaped.push(letter)
            }
            _ => {
                escaped += &format!(
                    r"\ifdefined\Umathchar {letter}\else{{[U+{:04X}]}}\fi{{}}",
                    letter as u32
                )
            }
        }
    }
    escaped
}

/// Lets a line end inside a list or a path.
pub fn breakable(latex: &str) -> String {
    let mut text = String::new();
    for part in latex.split_inclusive([',', '/']) {
        if !text.is_empty() && !part.starts_with(' ') {
            text += r"\allowbreak{}";
        }
        text += part;
    }
    text
}
