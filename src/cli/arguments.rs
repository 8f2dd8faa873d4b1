//! Flags that several commands share.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use clap::{Arg, ArgMatches, Args, FromArgMatches};

use crate::error::{Error, Result};
use crate::experiment::flags::split_list;
use crate::experiment::sweep::MAX_CHILDREN;
use crate::learn::{Allowed, LEARNERS, LearnerSpec, Setting};
use crate::table::read::{Decimal, Quote, ReadOptions, Roles};

/// A parser of numbers from `low` to `high`.
pub fn within<T>(
    low: T,
    high: T,
) -> impl Fn(&str) -> Result<T, String> + Clone + Send + Sync + 'static
where
    T: FromStr + PartialOrd + Display + Copy + Send + Sync + 'static,
{
    move |text| {
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a number from {low} to {high}"))
    }
}

/// A comma list of names.
#[derive(Debug, Clone, Default)]
pub struct Names(pub Vec<String>);

impl FromStr for Names {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        Some(split_list(list))
            .filter(|names| !names.is_empty())
            .map(Self)
            .ok_or("expected names, as in a,b,c")
    }
}

pub fn names(list: &Option<Names>) -> Vec<String> {
    list.clone().unwrap_or_default().0
}

/// The shares of train, dev and test. Two numbers are train and test.
#[derive(Debug, Clone, Copy)]
pub struct Shares(pub [f64; 3]);

impl FromStr for Shares {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let share = |text: &str| {
            text.trim()
                .trim_end_matches('%')
                .parse()
                .ok()
                .filter(|n: &f64| (0.0..=100.0).contains(n))
        };
        let shares = match list
            .split([',', '/', ':'])
            .map(share)
            .collect::<Option<Vec<f64>>>()
            .as_deref()
        {
            Some(&[train, test]) => [train, 0.0, test],
            Some(&[train, dev, test]) => [train, dev, test],
            _ => [0.0; 3],
        };
        let total: f64 = shares.iter().sum();
        let is_whole = (total - 100.0).abs() < 1.5 || (total - 1.0).abs() < 0.015;
        (is_whole && shares[0] > 0.0)
            .then_some(Self(shares))
            .ok_or("expected the shares of train, dev and test, adding up to 100, as in 70,15,15")
    }
}

/// Refuses a grid that is too large, before it is built.
pub fn allow_sweep(sizes: &[usize]) -> Result<()> {
    match sizes
        .iter()
        .fold(1usize, |runs, &size| runs.saturating_mul(size.max(1)))
    {
        ..=MAX_CHILDREN => Ok(()),
        runs => Err(Error::usage(format!(
            "this sweep has {runs} runs, over the limit of {MAX_CHILDREN}; shorten its lists"
        ))),
    }
}

#[derive(Args, Debug, Clone)]
pub struct RoleFlags {
    /// The class that F is taken of [default: 1, true or yes, else the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Marks rows that belong together, such as one anaphor's candidates
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Marks a larger unit than the group
    #[arg(long, value_name = "COLUMN")]
    document: Option<String>,
}

impl RoleFlags {
    pub fn roles(&self) -> Roles {
        let Self {
            positive,
            group,
            document,
        } = self.clone();
        Roles {
            positive,
            group,
            document,
            ..Roles::default()
        }
    }
}

#[derive(Args, Debug, Clone)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadFlags {
    /// Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
    #[arg(long)]
    pub encoding: Option<String>,
    /// One character, or `tab` or `space` [default: found from the file]
    #[arg(long, visible_alias = "delimiter", value_name = "CHAR", value_parser = separator)]
    separator: Option<char>,
    /// The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
    #[arg(long, value_name = "CHAR|none")]
    quote: Option<Quote>,
    /// The decimal mark [default: found from the file]
    #[arg(long, ignore_case = true)]
    decimal: Option<Decimal>,
    /// Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
    #[arg(long, value_name = "A,B,…|FILE")]
    names: Option<String>,
    /// The line that holds the header [default: found from the file]
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    /// What means a missing value, besides an empty field, ? and NA
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    missing: Option<Names>,
    /// What means a missing value, in place of ? and NA; '' keeps both as values
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    missing_only: Option<String>,
    /// Read levels that differ only in letter case or a final period as the commonest of them
    #[arg(long)]
    merge_spellings: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok('\t'),
        b"space" => Ok(' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(char::from(byte)),
        _ => Err("expected one character, or tab or space"),
    }
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
        let (listed, names_file) = match self.names.as_deref() {
            Some(file) if !file.contains(',') || Path::new(file).is_file() => {
                ("", Some(file.into()))
            }
            list => (list.unwrap_or_default(), None),
        };
        ReadOptions {
            encoding: self.encoding.clone(),
            separator: self.separator,
            quote: self.quote,
            decimal: self.decimal,
            names: split_list(&listed.replace(['\t', ';'], ",")),
            names_file,
            header_line: self.header_line,
            missing: names(&self.missing),
            missing_only: self.missing_only.as_deref().map(split_list),
            merge_spellings: self.merge_spellings,
            worksheet: self.sheet.clone(),
        }
    }
}

/// `--learner` and every learner's settings, as [`LEARNERS`] declares them. Each takes a comma list.
#[derive(Debug, Clone, Default)]
pub struct LearnerFlags {
    pub learners: Vec<String>,
    pub settings: Vec<(&'static str, Vec<String>)>,
}

/// Each setting once, though several learners may have it.
fn all_settings() -> Vec<&'static Setting> {
    let mut settings: Vec<&Setting> = Vec::new();
    for setting in LEARNERS.iter().flat_map(|kind| kind.settings) {
        if settings.iter().all(|known| known.name != setting.name) {
            settings.push(setting);
        }
    }
    settings
}

impl LearnerFlags {
    /// Every combination. With no `--learner` it is `default`, or else the first that has the settings given.
    pub fn specs(&self, default: &str) -> Result<Vec<LearnerSpec>> {
        let sizes = self.settings.iter().map(|(_, values)| values.len());
        allow_sweep(&sizes.chain([self.learners.len()]).collect::<Vec<_>>())?;
        let has = |learner: &str, flag: &str| {
            LEARNERS.iter().any(|kind| {
                kind.name == learner && kind.settings.iter().any(|setting| setting.name == flag)
            })
        };
        let mut known = [default]
            .into_iter()
            .chain(LEARNERS.iter().map(|kind| kind.name));
        let implied = known
            .find(|learner| self.settings.iter().all(|(flag, _)| has(learner, flag)))
            .unwrap_or(default);
        let learners = if self.learners.is_empty() {
            vec![implied.to_string()]
        } else {
            self.learners.clone()
        };
        let mut all = Vec::new();
        for learner in &learners {
            let mut specs = vec![LearnerSpec::defaults(learner)?];
            // Among several learners, a setting goes to those that have it.
            let is_for_others =
                |flag| !has(learner, flag) && learners.iter().any(|other| has(other, flag));
            for (flag, values) in self
                .settings
                .iter()
                .filter(|(flag, _)| !is_for_others(flag))
            {
                let varied = specs.iter().flat_map(|spec| {
                    values
                        .iter()
                        .map(|value| spec.clone().with(flag, value.trim()))
                });
                specs = varied.collect::<Result<_>>()?;
            }
            all.extend(specs);
        }
        Ok(all)
    }
}

impl FromArgMatches for LearnerFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |flag: &str| {
            matches
                .get_many::<String>(flag)
                .map(|values| values.cloned().collect::<Vec<_>>())
        };
        Ok(Self {
            learners: values("learner")
                .unwrap_or_default()
                .iter()
                .map(|name| name.to_lowercase())
                .collect(),
            settings: all_settings()
                .iter()
                .filter_map(|setting| Some((setting.name, values(setting.name)?)))
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for LearnerFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = |name: &'static str| {
            Arg::new(name)
                .long(name)
                .value_delimiter(',')
                .ignore_case(true)
                .help_heading("Learner")
        };
        let names: Vec<&str> = LEARNERS.iter().map(|kind| kind.name).collect();
        let learner = flag("learner")
            .value_name("NAME")
            .value_parser(names)
            .help("A comma list here or in a setting makes a sweep");
        let settings = all_settings().into_iter().map(|setting| {
            let owners = LEARNERS.iter().filter_map(|kind| {
                Some((
                    kind.name,
                    kind.settings.iter().find(|own| own.name == setting.name)?,
                ))
            });
            let help: Vec<String> = owners
                .map(|(name, own)| format!("{name}: {} [default: {}]", own.help, own.default))
                .collect();
            match setting.allowed {
                Allowed::Choice(choices) if help.len() == 1 => flag(setting.name)
                    .value_parser(choices.to_vec())
                    .value_name("NAME"),
                _ => flag(setting.name)
                    .value_name("N")
                    .allow_negative_numbers(true),
            }
            .help(help.join("; "))
        });
        command.arg(learner).args(settings)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}
