//! Reads a step of store format 1, which kept only the command as it was typed.
//!
//! This grammar is frozen. It must not follow today's command line.

use std::path::PathBuf;

use super::extraction::Extraction;
use super::{Derive, Expressions, Step, Subset};
use crate::coref::features::Revision;
use crate::store::{ContentKind, Version, with_integer_division};

const SWITCHES: [&str; 4] = [
    "percent",
    "merge-spellings",
    "data-only",
    "integer-division",
];
const DEFAULT_SEED: u64 = 1;
const DEFAULT_WINDOW: usize = 200;

#[derive(Default)]
struct Typed<'a> {
    /// The command, and then its words without a flag.
    operands: Vec<&'a str>,
    flags: Vec<(&'a str, &'a str)>,
}

impl<'a> Typed<'a> {
    fn of(words: &'a [String]) -> Option<Self> {
        let (mut typed, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            match word.strip_prefix("--") {
                None => typed.operands.push(word),
                Some("") => typed.operands.extend(words.by_ref().map(String::as_str)),
                Some(flag) if SWITCHES.contains(&flag) => {}
                Some(flag) => typed.flags.push(match flag.split_once('=') {
                    Some(joined) => joined,
                    None => (flag, words.next()?),
                }),
            }
        }
        Some(typed)
    }

    fn all(&self, name: &str) -> Vec<String> {
        let given = self.flags.iter().filter(|(flag, _)| *flag == name);
        given.map(|(_, value)| value.to_string()).collect()
    }

    fn last(&self, name: &str) -> Option<String> {
        self.all(name).pop()
    }
}

/// Each `--add` among the words of a step, and how it was evaluated.
pub fn definitions(words: &[String]) -> (Vec<String>, Expressions) {
    let definitions = Typed::of(words).unwrap_or_default().all("add");
    (definitions, Expressions::new(DEFAULT_SEED))
}

/// The files and folders among the words of a step.
pub fn paths(words: &[String]) -> Vec<PathBuf> {
    let typed = Typed::of(words).unwrap_or_default();
    let of_flags = ["train", "dev", "test", "join", "names"].map(|flag| typed.all(flag));
    let operands = typed.operands.iter().skip(2).map(PathBuf::from);
    operands
        .chain(of_flags.iter().flatten().map(PathBuf::from))
        .collect()
}

/// `None` unless the version's command is one that makes just that version.
pub fn step_of(version: &Version) -> Option<Step> {
    let mut words = shlex::split(&version.origin.command)?;
    let typed = Typed::of(&words)?;
    let name = version.data.name.as_str();
    let seed = typed
        .last("seed")
        .map_or(Some(DEFAULT_SEED), |seed| seed.parse().ok())?;
    let expressions = Expressions { revision: 1, seed };
    if typed.last("db").is_some() {
        return None;
    }
    let is_named = typed.last("as").as_deref() == Some(name);
    Some(match (version.kind, typed.operands.as_slice()) {
        (_, ["demo"]) => Step::Demo,
        (ContentKind::Dataset, ["import", rest @ ..])
        | (ContentKind::Corpus, ["import-corpus", rest @ ..])
            if rest.contains(&name) =>
        {
            Step::Typed {
                source: None,
                words,
            }
        }
        (ContentKind::Dataset, ["derive", source]) if is_named && typed.last("join").is_some() => {
            let source = Some(source.to_string());
            for at in 1..words.len() {
                if words[at - 1] == "--add" || words[at].starts_with("--add=") {
                    let (name, expression) = words[at].split_once('=')?;
                    words[at] = format!("{name}={}", with_integer_division(expression));
                }
            }
            Step::Typed { source, words }
        }
        (ContentKind::Dataset, ["derive", source]) if is_named => Step::Derive(Derive {
            source: source.to_string(),
            join: None,
            add: typed.all("add"),
            expressions,
        }),
        (_, ["subset", source]) if is_named => Step::Subset(Subset {
            source: source.to_string(),
            condition: typed.last("where")?,
            expressions,
        }),
        (ContentKind::Dataset, ["extract", source]) if is_named => {
            let features = clap::ValueEnum::from_str(&typed.last("features")?, true).ok()?;
            let window = typed
                .last("window")
                .map_or(Some(DEFAULT_WINDOW), |text| text.trim().parse().ok())?;
            Step::Extract {
                source: source.to_string(),
                extraction: Extraction::new(features, Revision::First, window),
                seed,
                features: 1,
            }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(command: &str) -> Option<String> {
        let version = Version::for_test("d", command);
        step_of(&version).map(|step| step.upgraded().command("d"))
    }

    #[test]
    fn an_old_division_is_printed_with_the_operator_that_keeps_it() {
        let command = printed("--percent derive t --add=r=a/b --as d").unwrap();
        assert_eq!(command, "derive t --as d --add r=a//b");
        let command = printed("derive t --as d --join a/j.csv --key k --add=r=a/b --add s=a/2");
        assert_eq!(
            command.unwrap(),
            "derive t --as d --join a/j.csv --key k --add=r=a//b --add s=a//2"
        );
        let command = printed("subset t --where \"unit = 'km/h'\" --as d").unwrap();
        assert_eq!(command, "subset t --where \"unit = 'km/h'\" --as d");
    }

    #[test]
    fn a_command_that_does_something_else_is_no_step() {
        let others = [
            "export t --out x",
            "import other t.csv",
            "import d t.csv --db x.db",
            "derive t --as e --add a=1",
        ];
        assert_eq!(others.map(printed), [None, None, None, None]);
        assert_eq!(
            printed("import d t.csv\nexport t").unwrap().lines().count(),
            1
        );
    }
}
