//! A command's answer, before it has a format.

use std::sync::Arc;

use super::format::{Style, cut};
use crate::error::{Error, Result, first_warnings};
use crate::stats::Metric;
use crate::store::{Rows, ScoredSplit, TableRow, Value};
use crate::table::write::Sink;

/// How many rows of a long table a short page shows.
const FIRST_ROWS: usize = 10;
/// With less room than this, a column is not cut, and takes several lines.
const SHORTEST_CUT: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    Integer(i64),
    /// From 0 to 1, or a difference of such: `--percent` applies. This is what an `f64` converts to.
    Score(f64),
    /// Any other number.
    Amount(f64),
    /// Two scores.
    Interval(f64, f64),
    /// An array in JSON, and joined by commas elsewhere.
    List(Vec<String>),
    /// For people: a number as a paper prints it.
    Result(Box<Printed>),
}

/// A number with its doubt and its marks.
#[derive(Debug, Clone, PartialEq)]
pub struct Printed {
    /// What it is of, where the column does not say.
    pub unit: String,
    pub value: Cell,
    pub deviation: Cell,
    pub interval: Option<[Cell; 2]>,
    /// It is set in bold or, in plain text, gets a star.
    pub is_best: bool,
    /// It gets a dagger.
    pub is_significant: bool,
}

impl Printed {
    pub fn of(value: Cell) -> Self {
        Self {
            unit: String::new(),
            value,
            deviation: Cell::Empty,
            interval: None,
            is_best: false,
            is_significant: false,
        }
    }
}

impl From<Printed> for Cell {
    fn from(printed: Printed) -> Self {
        Self::Result(Box::new(printed))
    }
}

/// Who gets a table. A page may say one thing in two ways.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Audience {
    #[default]
    All,
    People,
    Programs,
}

impl Cell {
    /// A value of the metric with this name, or a difference of such.
    pub fn of_metric(metric: &str, value: impl Into<Option<f64>>) -> Self {
        let is_unbounded =
            |metric: Metric| metric.has_the_labels_unit() || metric == Metric::LogLoss;
        match value.into().filter(|value| !value.is_nan()) {
            Some(value) if Metric::find(metric).is_some_and(is_unbounded) => Self::Amount(value),
            value => value.into(),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Integer(_)
                | Self::Score(_)
                | Self::Amount(_)
                | Self::Interval(..)
                | Self::Result(_)
        )
    }
}

impl From<f64> for Cell {
    fn from(score: f64) -> Self {
        if score.is_nan() {
            Self::Empty
        } else {
            Self::Score(score)
        }
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::Integer(number) => Self::Integer(number),
            Value::Real(number) => Self::Amount(number),
            Value::Text(text) => Self::Text(text),
        }
    }
}

macro_rules! through_value {
    ($($source:ty),*) => {$(
        impl From<$source> for Cell {
            fn from(source: $source) -> Self {
                Value::from(source).into()
            }
        }
    )*};
}
through_value!(
    ScoredSplit,
    i32,
    i64,
    u32,
    u64,
    usize,
    String,
    &String,
    &str,
    crate::table::Cell<'_>
);

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        value.clone().into()
    }
}

impl From<Vec<String>> for Cell {
    fn from(items: Vec<String>) -> Self {
        Self::List(items)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

#[derive(Debug, Clone)]
pub struct Table {
    /// Its field in JSON, and its name for `--table`. A paper's Table 4 is `table4`.
    pub key: String,
    pub title: String,
    pub columns: Vec<String>,
    /// Those of the columns that a user named, such as classes. A paper's table spells them as they are.
    pub users_columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub audience: Audience,
}

impl Table {
    pub fn new(key: &str, title: impl Into<String>, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|name| name.to_string()).collect();
        Self {
            key: key.to_string(),
            title: title.into(),
            columns,
            users_columns: Vec::new(),
            rows: Vec::new(),
            audience: Audience::All,
        }
    }

    pub fn of(key: &str, title: impl Into<String>, rows: Rows) -> Self {
        let cells = rows
            .rows
            .into_iter()
            .map(|row| row.into_iter().map(Cell::from).collect());
        Self {
            key: key.to_string(),
            title: title.into(),
            columns: rows.columns,
            users_columns: Vec::new(),
            rows: cells.collect(),
            audience: Audience::All,
        }
    }

    /// A run's rows, under the names of their columns.
    pub fn of_stored<R: TableRow>(
        key: &str,
        title: impl Into<String>,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        Self::of(key, title, Rows::from_iter(rows))
    }

    pub fn with_rows(mut self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        self.rows.extend(rows);
        self
    }

    pub fn add_users_columns(&mut self, names: impl IntoIterator<Item = String>) {
        let first = self.columns.len();
        self.columns.extend(names);
        self.users_columns.extend_from_slice(&self.columns[first..]);
    }

    /// For a table whose every column a user named, such as a query's.
    pub fn named_by_user(mut self) -> Self {
        self.users_columns.clone_from(&self.columns);
        self
    }

    /// Its cells as plain values. A list or an interval becomes text.
    pub fn values(&self) -> Rows {
        let value = |cell: &Cell| match cell {
            Cell::Empty => Value::Null,
            &Cell::Integer(number) => Value::Integer(number),
            &(Cell::Score(number) | Cell::Amount(number)) => Value::Real(number),
            other => Value::Text(Style::default().text(other)),
        };
        let rows = self.rows.iter().map(|row| row.iter().map(value).collect());
        Rows {
            columns: self.columns.clone(),
            rows: rows.collect(),
        }
    }

    pub fn only_for(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// Whether a short page would gain by cutting it.
    pub fn is_long(&self) -> bool {
        self.rows.len() > FIRST_ROWS + 2
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].is_number())
    }

    /// Marks the numbers of these columns as scores.
    pub fn with_scores(self, columns: &[&str]) -> Self {
        self.with_values_of(Metric::F1.name(), columns)
    }

    /// Marks the numbers of these columns as values of a metric.
    pub fn with_values_of(mut self, metric: &str, columns: &[&str]) -> Self {
        for at in (0..self.columns.len()).filter(|&at| columns.contains(&self.columns[at].as_str()))
        {
            for row in &mut self.rows {
                if let Cell::Amount(number) | Cell::Score(number) = row[at] {
                    row[at] = Cell::of_metric(metric, number);
                }
            }
        }
        self
    }

    pub fn keeping(mut self, keep: impl Fn(&Self, usize) -> bool) -> Self {
        for at in (0..self.columns.len()).rev() {
            if !keep(&self, at) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|row| drop(row.remove(at)));
            }
        }
        self
    }

    pub fn without(self, columns: &[&str]) -> Self {
        self.keeping(|table, at| !columns.contains(&table.columns[at].as_str()))
    }

    /// Keeps each row on one line of a terminal, unless that would leave too little of the column.
    pub fn cut_last_column(&mut self, style: &Style) {
        let last = self.columns.len() - 1;
        if let Some(room @ SHORTEST_CUT..) = style.room_for(self, last) {
            for row in &mut self.rows {
                row[last] = cut(&style.text(&row[last]), room).into();
            }
        }
    }

    pub fn without_empty_columns(self) -> Self {
        self.keeping(|table, at| {
            table.rows.is_empty() || table.rows.iter().any(|row| row[at] != Cell::Empty)
        })
    }
}

#[derive(Debug, Clone)]
pub enum Block {
    Table(Table),
    Paragraph(String),
    /// Lines whose layout matters, such as a tree or a command.
    Listing(String),
    /// Sentences with their chains.
    Marked(Vec<Vec<super::marked_text::Word>>),
}

/// Writes a file's content piece by piece, so that it is never held whole.
#[derive(Clone)]
pub struct Stream(pub Arc<dyn Fn(Sink) -> Result<()> + Send + Sync>);

impl std::fmt::Debug for Stream {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Stream")
    }
}

#[derive(Debug, Clone, Default)]
pub struct Page {
    /// For people. Programs get `fields` in its place.
    pub title: String,
    pub fields: Vec<(String, Cell)>,
    pub blocks: Vec<Block>,
    /// Whether it is a run's page for one screen, which has the answer and no details.
    pub is_short: bool,
    /// Commands, each with what it gives. They end a short page.
    pub next_steps: Vec<(String, &'static str)>,
    /// A file's content, which goes to standard output as it is.
    pub stream: Option<Stream>,
    /// A chart in characters, which is printed first, with its colours.
    pub drawing: Option<String>,
    /// For standard error.
    pub warnings: Vec<String>,
    /// Set where the answer is shown and the command has failed all the same.
    pub failure: Option<Error>,
}

impl Page {
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    pub fn wrote(path: &std::path::Path) -> Self {
        Self::titled(format!("Wrote {}.", path.display())).field("out", path.display().to_string())
    }

    /// One table and nothing else, which JSON gives as an array.
    pub fn list(table: Table) -> Self {
        Self {
            blocks: vec![Block::Table(table)],
            ..Self::default()
        }
    }

    pub fn field(mut self, name: &str, value: impl Into<Cell>) -> Self {
        self.fields.push((name.to_string(), value.into()));
        self
    }

    /// A table without rows is left out.
    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// A table that the short page leaves out.
    pub fn detail(&mut self, table: Table) {
        if !self.is_short {
            self.table(table);
        }
    }

    /// A table for the short page alone, which stands for details.
    pub fn summary(&mut self, table: Table) {
        if self.is_short {
            self.table(table);
        }
    }

    /// A table of which the short page has only the first rows.
    pub fn long_table(&mut self, mut table: Table) {
        let rows = table.rows.len();
        if self.is_short && table.is_long() {
            table.rows.truncate(FIRST_ROWS);
            table.title = match table.title.as_str() {
                "" => format!("The first {FIRST_ROWS} of {rows}"),
                title => format!("{title} (the first {FIRST_ROWS} of {rows})"),
            };
        }
        self.table(table);
    }

    /// Suggests a command on the short page, unless one has been suggested already.
    pub fn suggest(&mut self, command: String, purpose: &'static str) {
        if self.is_short && self.next_steps.is_empty() {
            self.next_steps.push((command, purpose));
        }
    }

    /// Adds the first few warnings, and counts the rest.
    pub fn warn(&mut self, warnings: Vec<String>) {
        self.warnings.extend(first_warnings(warnings));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub fn listing(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Listing(text.into()));
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.blocks.iter().filter_map(|block| {
            if let Block::Table(table) = block {
                Some(table)
            } else {
                None
            }
        })
    }

    /// Without the tables that are for the other audience.
    pub fn seen_by(mut self, audience: Audience) -> Self {
        let is_for_others = |table: &Table| ![Audience::All, audience].contains(&table.audience);
        self.blocks
            .retain(|block| !matches!(block, Block::Table(table) if is_for_others(table)));
        self
    }

    /// One table alone: by key, by its number in the paper, or else by its place on the page.
    pub fn only(self, wanted: &str) -> Result<Self> {
        let by_key = |key: &str| {
            self.tables()
                .find(|table| table.key.eq_ignore_ascii_case(key))
        };
        let is_numbered = self.tables().any(|table| table.key.starts_with("table"));
        let by_place = || {
            self.tables().nth(
                wanted
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|_| !is_numbered)?,
            )
        };
        let keys: Vec<&str> = self
            .tables()
            .map(|table| table.key.trim_start_matches("table"))
            .collect();
        let unknown = || {
            Error::failed(format!(
                "there is no table '{wanted}'; choose from {}",
                keys.join(", ")
            ))
        };
        let table = by_key(wanted)
            .or_else(|| by_key(&format!("table{wanted}")))
            .or_else(by_place)
            .ok_or_else(unknown)?;
        Ok(Self {
            warnings: self.warnings.clone(),
            ..Self::list(table.clone())
        })
    }
}
