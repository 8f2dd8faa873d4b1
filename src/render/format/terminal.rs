//! Tables for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, Width, presets};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Style;
use crate::render::marked_text::{Piece, lines};
use crate::render::page::{Block, Cell, Page, Table};

const GAP: usize = 2;
/// A word longer than this, such as a hash, may be broken to make a table fit.
const LONGEST_WHOLE_WORD: usize = 24;

/// Spells out the characters that a terminal would obey instead of showing.
pub fn printable(text: &str) -> String {
    let is_command = |letter: char| {
        (letter.is_control() && letter != '\n')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|letter| {
        if is_command(letter) {
            shown.extend(letter.escape_default())
        } else {
            shown.push(letter)
        }
    });
    shown
}

/// Breaks lines at spaces. An indented line, such as a command, stays whole.
pub fn wrap(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let wrapped = |line: &str| match line.starts_with(' ') {
        true => line.to_string(),
        false => textwrap::fill(line, &options),
    };
    text.lines().map(wrapped).collect::<Vec<_>>().join("\n")
}

/// On one line of at most this width, with an ellipsis for what is left out.
pub fn cut(text: &str, width: usize) -> String {
    let text = printable(text).replace('\n', " ");
    if text.width() <= width {
        return text;
    }
    let mut used = 0;
    let kept = text.graphemes(true).take_while(|letter| {
        used += letter.width();
        used < width
    });
    kept.chain((width > 0).then_some("…")).collect()
}

pub fn render(page: &Page, style: &Style) -> String {
    let prose = |text: &str| wrap(&printable(text), style.width);
    let block = |block: &Block| match block {
        Block::Table(table) if table.title.is_empty() => grid(table, style),
        Block::Table(table) => format!("{}\n{}", prose(&table.title), grid(table, style)),
        Block::Paragraph(text) => prose(text),
        Block::Listing(text) => printable(text.trim_end()),
        Block::Marked(sentences) => wrap(
            &lines(sentences, |piece| coloured(piece, style)),
            style.width,
        ),
    };
    let parts = [prose(&page.title)]
        .into_iter()
        .chain(page.blocks.iter().map(block))
        .chain([next_steps(page)]);
    parts
        .filter(|part| !part.is_empty())
        .map(|part| part + "\n")
        .collect::<Vec<_>>()
        .join("\n")
}

/// As lines that can be pasted.
fn next_steps(page: &Page) -> String {
    let steps = page.next_steps.iter();
    let Some(width) = steps.clone().map(|(command, _)| command.len()).max() else {
        return String::new();
    };
    let lines = steps.map(|(command, purpose)| format!("\n  {command:width$}  # {purpose}"));
    printable(&format!("Next:{}", String::from_iter(lines)))
}

fn coloured(piece: &Piece, style: &Style) -> String {
    let text = printable(&piece.text);
    match piece.terminal_colour().filter(|_| style.colour) {
        Some(colour) => format!("\x1b[{colour}m{text}\x1b[0m"),
        None => text,
    }
}

fn grid(table: &Table, style: &Style) -> String {
    let header: Vec<String> = table.columns.iter().map(|name| printable(name)).collect();
    let rows: Vec<Vec<String>> = table
        .rows
        .iter()
        .map(|row| {
            row.iter()
                .map(|cell| printable(&style.text(cell)))
                .collect()
        })
        .collect();
    let is_result = |cell: &Cell| matches!(cell, Cell::Result(_));
    // A result would be hard to read if its parts were broken over lines.
    if table.rows.iter().flatten().any(is_result)
        && let Some(parts) = stacked(table, style)
    {
        return parts;
    }
    let Some(widths) = fitting_widths(&header, &rows, style.width) else {
        let parts = stacked(table, style).filter(|_| rows.len() > 1);
        return parts.unwrap_or_else(|| records(&header, &rows, style.width));
    };
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    grid.set_content_arrangement(ContentArrangement::Disabled)
        .set_header(header)
        .add_rows(rows);
    for (at, column) in grid.column_iter_mut().enumerate() {
        let gap = if at == 0 { 0 } else { GAP as u16 };
        column
            .set_padding((gap, 0))
            .set_constraint(ColumnConstraint::Absolute(Width::Fixed(
                widths[at] as u16 + gap,
            )));
        if table.is_numeric(at) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.trim_fmt()
}

pub fn width_with_gap(table: &Table, column: usize, style: &Style) -> usize {
    let texts = table.rows.iter().map(|row| style.text(&row[column]));
    let widths = texts.map(|text| text.width());
    widths.fold(table.columns[column].width(), usize::max) + GAP
}

/// A table of numbers that is too wide, as parts one below the other. Each part repeats the columns that name the rows.
fn stacked(table: &Table, style: &Style) -> Option<String> {
    let count = table.columns.len();
    let width = |at: usize| width_with_gap(table, at, style);
    if (1..count).filter(|&at| table.is_numeric(at)).count() <= count / 2 {
        return None;
    }
    let names_width = |names: usize| (0..names).map(width).sum::<usize>();
    let fits = |&names: &usize| {
        count > names + 1
            && (1..names).all(|at| !table.is_numeric(at))
            && (names..count).all(|at| names_width(names) + width(at) <= style.width)
    };
    let names = [2, 1].into_iter().find(fits)?;
    let (mut parts, mut first) = (Vec::new(), names);
    while first < count {
        let mut used = names_width(names);
        let taken = (first..count).take_while(|&at| {
            used += width(at);
            used <= style.width + GAP
        });
        let part = first..first + taken.count();
        first = part.end;
        parts.push(
            table
                .clone()
                .keeping(|_, at| at < names || part.contains(&at)),
        );
    }
    let drawn = parts.iter().map(|part| grid(part, style));
    (parts.len() > 1).then(|| Vec::from_iter(drawn).join("\n\n"))
}

/// Narrows the widest columns first, down to their longest word. `None` if the table still does not fit.
fn fitting_widths(header: &[String], rows: &[Vec<String>], width: usize) -> Option<Vec<usize>> {
    let room = width.checked_sub(GAP * header.len().saturating_sub(1))?;
    let longest = |at: usize, separators: &[char]| {
        let texts = rows.iter().map(|row| &row[at]).chain([&header[at]]);
        texts
            .flat_map(|text| text.split(separators))
            .map(str::width)
            .max()
            .unwrap_or(0)
            .max(1)
    };
    let mut widths: Vec<usize> = (0..header.len())
        .map(|at| longest(at, &['\n']).min(room))
        .collect();
    let floors: Vec<usize> = (0..header.len())
        .map(|at| longest(at, &['\n', ' ']).min(LONGEST_WHOLE_WORD))
        .collect();
    while widths.iter().sum::<usize>() > room {
        let widest = (0..widths.len())
            .filter(|&at| widths[at] > floors[at])
            .max_by_key(|&at| widths[at] - floors[at])?;
        widths[widest] -= 1;
    }
    Some(widths)
}

/// One field a line, for a table with too many columns.
fn records(header: &[String], rows: &[Vec<String>], width: usize) -> String {
    let indent = header.iter().map(|name| name.width()).max().unwrap_or(0) + GAP;
    let field = |(name, value): (&String, &String)| {
        let value =
            wrap(value, width.saturating_sub(indent)).replace('\n', &format!("\n{:indent$}", ""));
        format!("{name}{}{value}", " ".repeat(indent - name.width()))
            .trim_end()
            .to_string()
    };
    let record = |row: &Vec<String>| {
        header
            .iter()
            .zip(row)
            .map(field)
            .collect::<Vec<_>>()
            .join("\n")
    };
    if rows.is_empty() {
        wrap(&header.join(", "), width)
    } else {
        rows.iter().map(record).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::row;

    #[test]
    fn each_part_of_a_wide_table_names_its_rows() {
        let table = Table::new(
            "",
            "",
            &["mode", "name", "difference", "standard_error", "p_holm"],
        );
        let table =
            table.with_rows(["form", "roles"].map(|name| row!["without", name, 0.1, 0.2, 0.3]));
        let drawn = grid(
            &table,
            &Style {
                width: 46,
                ..Style::default()
            },
        );
        assert!(drawn.ends_with("without  roles   0.300"), "{drawn}");
    }
}
