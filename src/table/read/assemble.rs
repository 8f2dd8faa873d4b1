//! Gives a table's columns their roles, which makes it a dataset.

use serde::{Deserialize, Serialize};

use super::raw_column::Declared;
use super::{DateOrder, Sorting, TextTable, Treatment};
use crate::error::{Error, Result, first_of};
use crate::table::screening::EVERY_FEATURE;
use crate::table::spelling::composed;
use crate::table::{Dataset, LabelType, Role, Split, TaskKind, find_column};

/// Given to `--time`, it says that the rows' order does not matter.
const NO_TIME: &str = "none";
const ANNOTATIONS_SHOWN: usize = 8;

/// A column of dates that the rows are sorted by.
pub struct SortedDates {
    pub column: usize,
    pub sorting: Sorting,
    /// What it is if it is not the time.
    pub role: Role,
}

/// Which column is what, by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Roles {
    pub label: Option<String>,
    /// A class, and no column.
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    pub ignore: Vec<String>,
    pub categorical: Vec<String>,
    /// Columns that are neither ids nor subjects, whatever they look like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feature: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskKind>,
    /// Ignored columns that must hold numbers, such as another tool's scores.
    #[serde(skip)]
    pub numeric: Vec<String>,
    /// Whether the ignored columns are read all the same, as another tool's answers are.
    #[serde(skip)]
    pub reads_ignored: bool,
}

impl Roles {
    fn label_in(&self, table: &TextTable) -> Result<usize> {
        let label = roles(table, self)?
            .iter()
            .position(|&role| role == Role::Label);
        Ok(label.expect("one column is the label"))
    }

    /// Makes the last of these columns that has no other role the label, unless one was named.
    pub fn take_label_from(&mut self, columns: &[String]) {
        let named = [&self.group, &self.document, &self.time, &self.weight]
            .into_iter()
            .flatten();
        let named = Vec::from_iter(named.chain(&self.ignore).chain(&self.feature));
        let is_free =
            |column: &&String| !named.iter().any(|name| name.eq_ignore_ascii_case(column));
        self.label = self.label.take().or(columns.iter().rfind(is_free).cloned());
    }

    /// Makes the dates that the rows are sorted by the time, unless the user has settled the matter.
    pub fn notice_time(
        &mut self,
        table: &TextTable,
        sizes: [usize; 3],
    ) -> Result<Option<SortedDates>> {
        if self.time.is_some()
            || table.options.dates == Some(DateOrder::Text)
            || self.feature.iter().any(|name| name == EVERY_FEATURE)
        {
            return Ok(None);
        }
        let (roles, names) = (roles(table, self)?, table.column_names());
        let declared = self.feature.iter().chain(&self.categorical);
        let declared =
            foldhash::HashSet::from_iter(declared.filter_map(|name| names.position(name)));
        let is_open = |at: &usize| {
            matches!(roles[*at], Role::Feature | Role::Carried) && !declared.contains(at)
        };
        let sorted = |at| {
            Some((
                table.sorting_by_dates(at, sizes)?,
                table.holds_periods(at),
                at,
            ))
        };
        let Some((sorting, _, column)) = (0..roles.len()).filter(is_open).filter_map(sorted).min()
        else {
            return Ok(None);
        };
        self.ignore
            .retain(|name| names.position(name) != Some(column));
        self.time = Some(table.columns[column].name.clone());
        let role = if column == 0 && table.has_row_names {
            Role::Carried
        } else {
            roles[column]
        };
        Ok(Some(SortedDates {
            column,
            sorting,
            role,
        }))
    }

    /// The label's type, if its file has types.
    pub fn label_type_in(&self, table: &TextTable) -> Result<Option<LabelType>> {
        let label = &table.columns[self.label_in(table)?];
        let texts = label.values().map(|cell| cell.text.to_string());
        let decomposed = texts.filter(|text| composed(text) != *text).collect();
        Ok(label.stored_as.clone().map(|stored| LabelType {
            decomposed,
            ..stored
        }))
    }

    /// The task that was asked for, or else the one that the label shows.
    pub fn task_in(&self, table: &TextTable) -> Result<TaskKind> {
        let label = self.label_in(table)?;
        let names = table.column_names();
        let is_categorical = |name: &String| names.position(name) == Some(label);
        match self.task {
            Some(TaskKind::Regression) if self.positive.is_some() => Err(Error::usage(
                "regression has no classes; leave out --positive or --task",
            )),
            Some(task) => Ok(task),
            None if self.positive.is_some() || self.categorical.iter().any(is_categorical) => {
                Ok(TaskKind::Classification)
            }
            None => Ok(table.default_task(label)),
        }
    }
}

/// Makes a dataset of the table, whose rows are those of train, dev and test in turn. Also gives the notes.
pub fn assemble(
    table: TextTable,
    sizes: [usize; 3],
    wanted: &Roles,
) -> Result<(Dataset, Vec<String>)> {
    assemble_with(table, sizes, wanted, |_| Ok(Vec::new()))
}

/// The same, where `revise` may give columns other roles, and says so. They are then read as that role's would be.
pub fn assemble_with(
    mut table: TextTable,
    sizes: [usize; 3],
    wanted: &Roles,
    revise: impl FnOnce(&mut Dataset) -> Result<Vec<String>>,
) -> Result<(Dataset, Vec<String>)> {
    let mut roles = roles(&table, wanted)?;
    let first = &table.columns[0].name;
    if roles.len() == 1 {
        return Err(Error::failed(format!(
            "the table has only the column '{first}'; if it has more, name their --separator"
        )));
    }
    if table.has_row_names && roles[0] == Role::Feature && !wanted.feature.contains(first) {
        roles[0] = Role::Carried;
        table.notes.push(format!(
            "the unnamed first column holds row names; it is kept as '{first}', not as a feature"
        ));
    }
    let annotations = table.columns.iter().zip(&roles);
    let annotations = annotations.filter(|(column, role)| {
        (column.declared, **role) == (Declared::Annotation, Role::Carried)
    });
    let annotations = Vec::from_iter(annotations.map(|(column, _)| format!("'{}'", column.name)));
    if !annotations.is_empty() {
        table.notes.push(format!(
            "what else describes the samples may give their labels away, so it is kept, and is a feature only with --feature: {}",
            first_of(&annotations, ANNOTATIONS_SHOWN)
        ));
    }
    let task = wanted.task_in(&table)?;
    let treatment = |role: &Role| match role {
        Role::Feature => Treatment::Feature,
        Role::Label if task == TaskKind::Regression => Treatment::Number,
        Role::Label => Treatment::Class,
        Role::Group | Role::Document => Treatment::Level,
        Role::Time => Treatment::NumberOrDate,
        Role::Weight => Treatment::Number,
        Role::Carried => Treatment::Carried,
    };
    let mut treatments: Vec<Treatment> = roles.iter().map(treatment).collect();
    let names = table.column_names();
    for name in &wanted.categorical {
        let at = names.find(name)?;
        match roles[at] {
            Role::Label => {}
            Role::Time | Role::Weight => {
                return Err(Error::usage(format!(
                    "'{name}' is the time or the weight, so it cannot be --categorical"
                )));
            }
            _ => treatments[at] = Treatment::Level,
        }
    }
    for name in &wanted.numeric {
        treatments[names.find(name)?] = Treatment::Number;
    }
    let mut typing = table.type_columns(&treatments)?;
    for at in (0..roles.len()).filter(|&at| roles[at] == Role::Carried && !wanted.reads_ignored) {
        typing.ignore(at);
    }
    let columns = std::mem::take(&mut typing.columns);
    let mut data = Dataset::new(roles.iter().copied().zip(columns).collect(), sizes, None);
    if let Some(at) = data.roles.first_with(Role::Weight) {
        table.check_weights(at, &data.columns[at])?;
    }
    let revisions = revise(&mut data)?;
    for at in (0..roles.len()).filter(|&at| data.roles[at] != roles[at]) {
        data.columns[at] = table.retyped(
            &mut typing,
            at,
            &data.columns[at],
            treatment(&data.roles[at]),
        )?;
    }
    if let Some(at) = data.roles.first_with(Role::Time) {
        table.check_times(at, &data.columns[at])?;
    }
    let notes = [table.into_notes(typing), revisions].concat();
    data.positive = match &wanted.positive {
        Some(wanted) => Some(find_class(data.classes(), wanted)?),
        None => default_positive(&data).cloned(),
    };
    Ok((data, notes))
}

/// One role for each column, with exactly one label.
fn roles(table: &TextTable, wanted: &Roles) -> Result<Vec<Role>> {
    let names = table.column_names();
    let declarations = || table.columns.iter().map(|column| column.declared);
    let role = |declared| match declared {
        Declared::Skipped | Declared::Weight | Declared::Annotation => Role::Carried,
        _ => Role::Feature,
    };
    let mut roles: Vec<Role> = declarations().map(role).collect();
    for at in wanted
        .feature
        .iter()
        .filter_map(|name| names.position(name))
    {
        if table.columns[at].declared == Declared::Annotation {
            roles[at] = Role::Feature;
        }
    }
    let time = wanted
        .time
        .clone()
        .filter(|name| !name.eq_ignore_ascii_case(NO_TIME));
    let assignments = [
        (wanted.label.as_slice(), Role::Label),
        (wanted.group.as_slice(), Role::Group),
        (wanted.document.as_slice(), Role::Document),
        (time.as_slice(), Role::Time),
        (wanted.weight.as_slice(), Role::Weight),
        (wanted.ignore.as_slice(), Role::Carried),
    ];
    for (listed, role) in assignments {
        for name in listed {
            let earlier = std::mem::replace(&mut roles[names.find(name)?], role);
            if !matches!(earlier, Role::Feature | Role::Carried) {
                return Err(Error::usage(format!(
                    "'{name}' cannot have two of the roles label, group, document, time, weight and ignored"
                )));
            }
        }
    }
    let weight = declarations().position(|declared| declared == Declared::Weight);
    if let Some(at) = weight.filter(|&at| wanted.weight.is_none() && roles[at] == Role::Carried)
        && !(wanted.ignore.iter()).any(|name| names.position(name) == Some(at))
    {
        roles[at] = Role::Weight;
    }
    if wanted.label.is_none() {
        let declared = declarations().position(|declared| declared == Declared::Label);
        let named = declared.or(names.position("class"));
        let last = roles.iter().rposition(|&role| role == Role::Feature);
        let named = named.filter(|&at| roles[at] == Role::Feature);
        if named.is_none() && table.is_transposed {
            return Err(Error::failed(
                "the samples have no labels; give a file of their names and labels to --labels, or name a row with --label",
            ));
        }
        let at = named.or(last);
        roles[at.ok_or_else(|| Error::failed("no column is left to be the label"))?] = Role::Label;
    }
    Ok(roles)
}

/// The class that the user means by `wanted`, which may differ in letter case or in the spelling of a number.
pub fn find_class(classes: &[String], wanted: &str) -> Result<String> {
    let same_number = || {
        let number: f64 = wanted.parse().ok()?;
        classes.iter().position(|class| class.parse() == Ok(number))
    };
    match find_column(classes, wanted).ok().or_else(same_number) {
        Some(at) => Ok(classes[at].clone()),
        None => Err(Error::unknown("class", wanted, classes)),
    }
}

/// Of two classes, `1`, `true` or `yes`; else the rarer in training.
fn default_positive(data: &Dataset) -> Option<&String> {
    let affirms = |class: &&String| {
        class.parse() == Ok(1.0) || ["true", "yes"].contains(&class.to_lowercase().as_str())
    };
    match data.classes() {
        [only] => Some(only).filter(affirms),
        both @ [first, second] => {
            let (rows, mut totals) = (data.labelled_rows(Split::Train), [0.0; 2]);
            let weights = data.weights_of(&rows);
            for (at, class) in data.classes_of(&rows).into_iter().enumerate() {
                totals[class as usize] += weights.as_ref().map_or(1.0, |weights| weights[at]);
            }
            let rarer = if totals[0] < totals[1] { first } else { second };
            both.iter().find(affirms).or(Some(rarer))
        }
        _ => None,
    }
}
