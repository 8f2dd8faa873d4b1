//! Markdown and LaTeX.

use super::Style;
use super::terminal::printable;
use crate::render::marked_text::lines;
use crate::render::page::{Block, Cell, Page, Table};

/// Text in a LaTeX column that is longer than this is set as a paragraph, so that the table stays on the page.
const LONGEST_LINE: usize = 36;

fn markdown_text(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let in_word = at > 0
            && letters[at - 1].is_alphanumeric()
            && letters
                .get(at + 1)
                .is_some_and(|next| next.is_alphanumeric());
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\n' => escaped.push(' '),
            '_' if in_word => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

fn markdown_cell(cell: &Cell, style: &Style) -> String {
    match cell {
        Cell::Result(printed) => style.result(
            printed,
            |cell| markdown_cell(cell, style),
            |value| format!("**{value}**"),
            "†",
        ),
        _ => markdown_text(&style.text(cell)),
    }
}

fn latex_cell(cell: &Cell, style: &Style) -> String {
    if let Cell::Result(printed) = cell {
        let bold = |value: &str| format!("\\textbf{{{value}}}");
        return style
            .result(printed, |cell| latex_cell(cell, style), bold, r"$^\dagger$")
            .replace('±', r"$\pm$");
    }
    match style.text(cell).strip_prefix('-') {
        Some(size) if cell.is_number() => format!("$-${size}"),
        _ => latex_text(&style.text(cell)),
    }
}

pub fn markdown(page: &Page, style: &Style) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let block = |block: &Block| match block {
        Block::Paragraph(text) => markdown_text(text) + "\n",
        Block::Marked(sentences) => {
            markdown_text(&lines(sentences, |piece| piece.text.clone())) + "\n"
        }
        Block::Listing(text) => {
            let fence = "`".repeat(
                text.split(|letter| letter != '`')
                    .map(str::len)
                    .max()
                    .unwrap_or(0)
                    .max(2)
                    + 1,
            );
            format!("{fence}\n{}\n{fence}\n", printable(text.trim_end()))
        }
        Block::Table(table) => {
            let title = if table.title.is_empty() {
                String::new()
            } else {
                format!("**{}**\n\n", markdown_text(&table.title))
            };
            let rule = (0..table.columns.len())
                .map(|at| if table.is_numeric(at) { "---:" } else { "---" }.to_string());
            let rows = table
                .rows
                .iter()
                .map(|row| line(row.iter().map(|cell| markdown_cell(cell, style)).collect()));
            let head = [
                title,
                line(
                    table
                        .columns
                        .iter()
                        .map(|name| markdown_text(name))
                        .collect(),
                ),
                line(rule.collect()),
            ];
            head.into_iter().chain(rows).collect()
        }
    };
    let title = page.title.lines().map(|line| markdown_text(line) + "\n");
    title
        .chain(page.blocks.iter().map(block))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Needs no package: Latin letters with accents pass, and what pdfLaTeX cannot set is shown by its code point.
fn latex_text(text: &str) -> String {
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

pub fn latex(page: &Page, style: &Style) -> String {
    let paragraph = |text: &str| format!("\\noindent {}\n", latex_text(text));
    let block = |block: &Block| match block {
        Block::Paragraph(text) => paragraph(text),
        Block::Marked(sentences) => paragraph(&lines(sentences, |piece| piece.text.clone())),
        Block::Listing(text) => {
            let line = |line: &str| {
                let indent = line.len() - line.trim_start_matches(' ').len();
                format!(
                    "\\mbox{{}}{}{}\\par\n",
                    "~".repeat(indent),
                    latex_text(&line[indent..])
                )
            };
            format!(
                "\\begin{{flushleft}}\\ttfamily\\small\n{}\\end{{flushleft}}\n",
                text.lines().map(line).collect::<String>()
            )
        }
        Block::Table(table) => tabular(table, style),
    };
    let title = page
        .title
        .lines()
        .map(|line| format!("% {}\n", printable(line)));
    title
        .chain(page.blocks.iter().map(block))
        .collect::<Vec<_>>()
        .join("\n")
}

fn tabular(table: &Table, style: &Style) -> String {
    let is_long = |at: usize| {
        table
            .rows
            .iter()
            .any(|row| style.text(&row[at]).chars().count() > LONGEST_LINE)
    };
    let long = (0..table.columns.len()).filter(|&at| is_long(at)).count();
    let column = |at: usize| match (table.is_numeric(at), is_long(at)) {
        (_, true) => format!(
            "p{{{:.2}\\linewidth}}",
            if long == 1 { 0.4 } else { 0.7 / long as f64 }
        ),
        (true, _) => "r".to_string(),
        _ => "l".to_string(),
    };
    let line = |cells: Vec<String>| {
        let line = cells.join(" & ");
        format!(
            "{}{line} \\\\\n",
            if line.starts_with('(') { "{}" } else { "" }
        )
    };
    let cell = |cell| latex_cell(cell, style);
    let comment: String = table
        .title
        .lines()
        .map(|line| format!("% {}\n", printable(line)))
        .collect();
    format!(
        "{comment}\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
        (0..table.columns.len()).map(column).collect::<String>(),
        line(table.columns.iter().map(|name| latex_text(name)).collect()),
        table
            .rows
            .iter()
            .map(|row| line(row.iter().map(cell).collect()))
            .collect::<String>()
    )
}
