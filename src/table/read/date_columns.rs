//! Columns of dates: which reading they have, and whether one of them orders the rows in time.

use chrono::Datelike;

use super::notes::{Note, Topic};
use super::placeholders::is_placeholder;
use super::raw_column::Spelling;
use super::text_table::{Presence, TextColumn};
use super::{DateOrder, Decimal, TextTable};
use crate::error::Result;
use crate::table::dates::{self, Reading, has_short_year, is_coded};
use crate::table::{Column, MISSING};

const ORDERS: [DateOrder; 2] = [DateOrder::Dmy, DateOrder::Mdy];
/// A column is no dates if none of so many first values is one.
const VALUES_TRIED: usize = 4;
/// Fewer dates may be in order by chance, and fill no five folds.
const FEWEST_TIMES: usize = 6;
/// A column that lacks a date in more rows than one in so many is no time.
const ROWS_FOR_A_GAP: usize = 20;
/// Dates lie in runs if there are so many steps between them, of which at most one in so many turns back.
const FEWEST_STEPS: usize = 30;
const STEPS_FOR_A_TURN: usize = 5;

/// How far the rows are in the order of a column, rising or falling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sorting {
    /// Within each file.
    Total,
    /// As when each shop's days follow one another.
    InRuns,
}

impl Sorting {
    pub fn of(column: &Column, sizes: [usize; 3]) -> Option<Self> {
        let (mut codes, mut rises, mut falls) = (column.codes.iter(), 0, 0);
        for size in sizes {
            let present = Vec::from_iter(codes.by_ref().take(size).filter(|&code| code != MISSING));
            rises += present.windows(2).filter(|pair| pair[0] < pair[1]).count();
            falls += present.windows(2).filter(|pair| pair[0] > pair[1]).count();
        }
        let (steps, turns) = (rises + falls, rises.min(falls));
        match turns {
            _ if column.distinct() < FEWEST_TIMES => None,
            _ if column.codes.missing() * ROWS_FOR_A_GAP > column.len() => None,
            0 => Some(Self::Total),
            _ => {
                (steps >= FEWEST_STEPS && turns * STEPS_FOR_A_TURN <= steps).then_some(Self::InRuns)
            }
        }
    }
}

fn is_gap(cell: &Spelling) -> bool {
    is_placeholder(&cell.text) || cell.text.trim() == "NaT"
}

impl TextColumn {
    /// What each spelling means as a date, unless the column is plainly something else.
    ///
    /// Short years are those around `middle_year`, or else of the shortest stretch.
    fn readings(&self, middle_year: Option<i32>) -> Option<Vec<Option<Reading>>> {
        let mut first = self.values().take(VALUES_TRIED);
        first.find_map(|cell| Reading::of(&cell.text))?;
        let read = |(cell, presence): &(Spelling, Presence)| {
            presence.is_value().then(|| Reading::of(&cell.text))?
        };
        let mut readings = Vec::from_iter(self.spellings.iter().map(read));
        let cells = self.spellings.iter().zip(&mut readings);
        let short = Vec::from_iter(
            cells.filter(|((cell, _), reading)| reading.is_some() && has_short_year(&cell.text)),
        );
        if !short.is_empty() && self.holds_days_without_years() {
            return None;
        }
        let days = short
            .iter()
            .filter_map(|(_, reading)| ORDERS.iter().find_map(|&order| (**reading)?.days(order)));
        let middle_year = middle_year.unwrap_or_else(|| dates::middle_of_short_years(days));
        for ((cell, _), reading) in short {
            *reading = Reading::around(&cell.text, middle_year);
        }
        Some(readings)
    }

    /// Whether `Jan-05` is a day: the number mostly changes while the month stays.
    fn holds_days_without_years(&self) -> bool {
        let months = self.values().map(|cell| {
            let (month, day) = cell.text.trim().split_once('-')?;
            matches!(day.parse(), Ok(1..=31u8)).then_some(month)
        });
        months.collect::<Option<Vec<&str>>>().is_some_and(|months| {
            let runs = months.chunk_by(|one, other| one == other).count();
            runs > 1 && 2 * runs < months.len()
        })
    }

    fn dated(&self, readings: &[Option<Reading>], order: DateOrder) -> Column {
        let days = |reading: &Option<Reading>| reading.and_then(|reading| reading.days(order));
        let days = readings
            .iter()
            .map(|reading| days(reading).unwrap_or(f64::NAN));
        self.spread(Column {
            is_date: true,
            ..Column::from_numbers(&self.name, days)
        })
    }

    /// The order that a date such as `31/01/2024` shows.
    pub fn shown_order(&self) -> Option<DateOrder> {
        let twins = self
            .values()
            .map_while(|cell| match Reading::of(&cell.text)? {
                Reading::ByOrder(both) => Some(both),
                Reading::Sure(_) => None,
            });
        let telling = twins.into_iter().find(|both| both.contains(&None))?;
        Some(ORDERS[usize::from(telling[0].is_none())])
    }

    /// Its numbers, if they stand for dates.
    fn coded_dates(&self) -> Option<Column> {
        let date = |cell: &Spelling| {
            Decimal::Point
                .read(&cell.text, cell.form)
                .filter(|&number| is_coded(&self.name, number))
        };
        date(self.values().next()?)?;
        let spelt = self.spelt_out(None);
        let numbers = spelt
            .spellings
            .iter()
            .map(|(cell, _)| date(cell).unwrap_or(f64::NAN));
        Some(spelt.spread(Column::from_numbers(&self.name, numbers)))
    }
}

impl TextTable {
    /// The order of day and month that was given, or that the table's dates agree on.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.options.dates.filter(|order| ORDERS.contains(order))
    }

    /// Whether the dates in the column at this place are weeks or longer.
    pub(super) fn holds_periods(&self, at: usize) -> bool {
        let first = self.columns[at].values().next();
        first.is_some_and(|cell| dates::is_period(&cell.text))
    }

    /// Whether the column at this place has dates with years of two digits.
    pub fn has_short_years(&self, at: usize) -> bool {
        let mut first = self.columns[at].values().take(VALUES_TRIED);
        first.any(|cell| has_short_year(&cell.text) && Reading::of(&cell.text).is_some())
    }

    /// Has those read as the years nearest to this one.
    pub fn read_years_near(&mut self, at: usize, year: i32) {
        self.middle_years
            .insert(self.columns[at].name.clone(), year);
    }

    /// How far the column at this place holds dates that the rows are sorted by. `sizes` are the rows of each split.
    pub(super) fn sorting_by_dates(&self, at: usize, sizes: [usize; 3]) -> Option<Sorting> {
        let column = &self.columns[at];
        let Some(readings) = column.readings(None) else {
            let coded = column.coded_dates()?;
            // A year that many rows share may well describe them, as a car's does.
            let is_plain = |sorting: &Sorting| {
                !coded.numbers().iter().any(|&number| dates::is_year(number))
                    || *sorting == Sorting::Total && coded.distinct() == coded.len()
            };
            return Sorting::of(&coded, sizes).filter(is_plain);
        };
        let has_twins = readings
            .iter()
            .any(|reading| matches!(reading, Some(Reading::ByOrder(_))));
        let orders = ORDERS[..1 + usize::from(has_twins)].iter();
        orders
            .filter_map(|&order| Sorting::of(&column.dated(&readings, order), sizes))
            .min()
    }

    /// The column as dates, if it holds such. What keeps it from that is a fault if they are `needed`, and else a note.
    pub(super) fn dates_in(
        &self,
        column: &TextColumn,
        is_needed: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Column>> {
        let Some(readings) = column.readings(self.middle_years.get(&column.name).copied()) else {
            return Ok(None);
        };
        let name = &column.name;
        let cells = column.spellings.iter().zip(&readings);
        let cells = cells.filter(|((cell, presence), _)| presence.is_value() && !is_gap(cell));
        let cells = Vec::from_iter(cells.map(|((cell, _), reading)| (cell, *reading)));
        let misfit = |order| {
            let is_misfit = |(_, reading): &(_, Option<Reading>)| {
                reading.and_then(|reading| reading.days(order)).is_none()
            };
            cells.iter().position(is_misfit)
        };
        let doubtful = cells.iter().find(
            |(_, reading)| matches!(reading, Some(Reading::ByOrder([one, other])) if one != other),
        );
        let order = match (
            ORDERS.map(misfit),
            doubtful.filter(|_| self.date_order().is_none()),
        ) {
            ([Some(one), Some(other)], _) => {
                let (cell, reading) = cells[one.max(other)];
                let word = cell.text.trim();
                let cause = match reading {
                    Some(_) => format!(
                        "'{word}' in '{name}' has its day and month in another order than the dates above; spell all alike"
                    ),
                    None => format!(
                        "'{word}' in '{name}' is no date; if it means missing, add --missing '{word}'"
                    ),
                };
                Err((cell, cause))
            }
            ([None, None], Some(&(cell, _))) => Err((
                cell,
                format!(
                    "'{}' in '{name}' may have its day or its month first; add --dates dmy or --dates mdy",
                    cell.text.trim()
                ),
            )),
            ([None, None], None) => Ok(self.date_order().unwrap_or(DateOrder::Dmy)),
            ([day_first, _], _) => Ok(ORDERS[usize::from(day_first.is_some())]),
        };
        let (cell, cause) = match order {
            Ok(order) => {
                let dated = column.dated(&readings, order);
                notes.extend(self.date_remarks(column, cells[0].0, dated.numbers()));
                return Ok(Some(dated));
            }
            Err(fault) => fault,
        };
        if is_needed {
            return Err(self.fault(cell.place, cause));
        }
        if 2 * readings.iter().flatten().count() > cells.len() {
            let remark = format!("{cause}. Until then, the column is categorical");
            notes.push((Topic::Dates, self.fault(cell.place, remark).to_string()));
        }
        Ok(None)
    }

    /// What was taken for granted in a column of dates, of which `first` is one.
    fn date_remarks(&self, column: &TextColumn, first: &Spelling, days: &[f64]) -> Vec<Note> {
        let [earliest, latest] = [days.first(), days.last()]
            .map(|days| days.map_or(0, |&days| dates::moment(days).year()));
        let short_year = format!(
            "has a short year, and the column is read as {earliest} to {latest}; if that is wrong, spell the years in full"
        );
        let is_finer = |cell: &&Spelling| {
            let fraction = cell.text.rsplit_once('.').map_or("", |(_, rest)| rest);
            let digits = fraction.bytes().take_while(u8::is_ascii_digit);
            digits.skip(6).any(|digit| digit != b'0')
        };
        let remarks = [
            (
                column.values().find(|cell| is_gap(cell)),
                "is read as missing",
            ),
            (
                Some(first).filter(|cell| has_short_year(&cell.text)),
                short_year.as_str(),
            ),
            (column.values().find(is_finer), "is kept to the microsecond"),
        ];
        let note = |(cell, remark): (Option<&Spelling>, &str)| {
            let remark = format!("'{}' in '{}' {remark}", cell?.text.trim(), column.name);
            Some((Topic::Dates, self.fault(cell?.place, remark).to_string()))
        };
        remarks.into_iter().filter_map(note).collect()
    }
}
