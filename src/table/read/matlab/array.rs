//! One variable of a MATLAB file. Parsing checks every size and index, so reading its cells cannot fail.

use super::element::{ByteOrder, Element, Elements, Fault, Kind, Numbers};

// The classes of arrays, by the numbers that the format gives them.
const CELL: usize = 1;
const CHARACTERS: usize = 4;
const SPARSE: usize = 5;
const FIRST_NUMERIC: usize = 6;
const LAST_NUMERIC: usize = 15;
const OPAQUE: usize = 17;

const CLASS_BITS: usize = 0xff;
const LOGICAL_FLAG: usize = 0x200;
const COMPLEX_FLAG: usize = 0x800;

const WRONG_SIZE: Fault = "a matrix does not have the size that it states";

pub(super) struct Array<'a> {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    /// Column after column.
    Dense(Numbers<'a>),
    Sparse(SparseMatrix<'a>),
    /// The rows of a matrix of characters, or the cells of a cell array.
    Texts(Vec<String>),
    /// What it is instead, for a message.
    Unsupported(&'static str),
}

/// The entries that are not zero, column after column.
pub(super) struct SparseMatrix<'a> {
    /// The first entry of each column, and then the number of entries.
    pub column_starts: Vec<usize>,
    /// For each entry. They rise within a column.
    pub rows: Vec<usize>,
    pub values: Numbers<'a>,
}

impl<'a> Array<'a> {
    pub fn parse(bytes: &'a [u8], order: ByteOrder) -> Result<Self, Fault> {
        Self::parse_at(bytes, order, false)
    }

    /// Cells within cells are not followed, so nesting cannot exhaust the stack.
    fn parse_at(bytes: &'a [u8], order: ByteOrder, is_in_cell: bool) -> Result<Self, Fault> {
        let mut parts = Elements::new(bytes, order);
        let flags = *parts
            .next()?
            .numbers()?
            .unsigned()
            .first()
            .ok_or(WRONG_SIZE)?;
        let class = flags & CLASS_BITS;
        // An object such as a table states no size.
        let sizes = match class {
            OPAQUE => vec![0, 0],
            _ => parts.next()?.numbers()?.unsigned(),
        };
        let name = String::from_utf8_lossy(parts.next()?.bytes).into_owned();
        let [rows, columns, ref further @ ..] = sizes[..] else {
            return Err(WRONG_SIZE);
        };
        let cells = rows.checked_mul(columns).ok_or(WRONG_SIZE)?;
        let content = match class {
            _ if further.iter().any(|&size| size != 1) => {
                Content::Unsupported("of more than two dimensions")
            }
            _ if flags & COMPLEX_FLAG != 0 => Content::Unsupported("complex"),
            FIRST_NUMERIC..=LAST_NUMERIC => {
                let numbers =
                    Some(parts.next()?.numbers()?).filter(|numbers| numbers.len() == cells);
                Content::Dense(numbers.ok_or(WRONG_SIZE)?)
            }
            SPARSE => Content::Sparse(sparse(
                &mut parts,
                rows,
                columns,
                flags & LOGICAL_FLAG != 0,
            )?),
            CHARACTERS if cells == 0 => Content::Texts(Vec::new()),
            CHARACTERS => character_rows(parts.next()?, rows, cells)?,
            CELL if !is_in_cell => cell_texts(&mut parts, cells, order)?,
            _ => Content::Unsupported("a structure or an object"),
        };
        Ok(Self {
            name,
            rows,
            columns,
            content,
        })
    }
}

fn sparse<'a>(
    parts: &mut Elements<'a>,
    height: usize,
    width: usize,
    is_logical: bool,
) -> Result<SparseMatrix<'a>, Fault> {
    let rows = parts.next()?.numbers()?.unsigned();
    let column_starts = parts.next()?.numbers()?.unsigned();
    let entries = *column_starts.last().ok_or(WRONG_SIZE)?;
    let stored = parts.next()?;
    let values = match stored.numbers()? {
        values if is_logical && values.len() < entries => stored.as_bytes(),
        values => values,
    };
    let is_whole = column_starts.len() - 1 == width && entries <= rows.len().min(values.len());
    let is_sound = |ends: &[usize]| {
        let column = rows.get(ends[0]..ends[1]);
        column.is_some_and(|rows| {
            rows.is_sorted_by(|a, b| a < b) && rows.iter().all(|&row| row < height)
        })
    };
    if !is_whole || !column_starts.windows(2).all(is_sound) {
        return Err("the indices of a sparse matrix are out of order or range");
    }
    Ok(SparseMatrix {
        column_starts,
        rows,
        values,
    })
}

fn character_rows(element: Element, rows: usize, cells: usize) -> Result<Content<'static>, Fault> {
    let letter = |code: usize| char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
    let letters: Vec<char> = match element.kind {
        Kind::UTF8 => String::from_utf8_lossy(element.bytes).chars().collect(),
        _ => element
            .numbers()?
            .unsigned()
            .into_iter()
            .map(letter)
            .collect(),
    };
    if letters.len() != cells {
        return Ok(Content::Unsupported(
            "text of another length than it states",
        ));
    }
    let row = |first: usize| letters[first..].iter().step_by(rows).collect();
    Ok(Content::Texts((0..rows).map(row).collect()))
}

fn cell_texts(
    parts: &mut Elements,
    cells: usize,
    order: ByteOrder,
) -> Result<Content<'static>, Fault> {
    let mut texts = Vec::new();
    for _ in 0..cells {
        let bytes = parts.next()?.bytes;
        if bytes.is_empty() {
            texts.push(String::new());
            continue;
        }
        texts.push(match Array::parse_at(bytes, order, true)?.content {
            Content::Texts(mut inner) if inner.len() <= 1 => inner.pop().unwrap_or_default(),
            Content::Dense(numbers) if numbers.len() == 0 => String::new(),
            Content::Dense(numbers) if numbers.len() == 1 => numbers.field(0).text.into_owned(),
            _ => {
                return Ok(Content::Unsupported(
                    "a cell array of more than single words or numbers",
                ));
            }
        });
    }
    Ok(Content::Texts(texts))
}
