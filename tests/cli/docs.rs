//! The manual says what the program does.

use std::path::{Path, PathBuf};

use crate::lab::{BINARY, Lab, repository};

fn page(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files(&repository("docs"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain(["README.md", "CONTRIBUTING.md", "data/models/README.md"].map(repository));
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each command that `help` lists, with its own help.
fn helps(lab: &Lab) -> Vec<(String, String)> {
    let overview = lab.ok("--help");
    let listed = overview.split("Flags:\n").next().unwrap().lines();
    let names = listed
        .filter(|line| line.starts_with("  ") && !line.starts_with("   "))
        .map(|line| line.split_whitespace().next().unwrap());
    let names = names
        .filter(|&name| name != "help")
        .chain(["study dusek", "study jia"]);
    names
        .map(|name| (name.to_string(), lab.ok(&format!("help {name}"))))
        .collect()
}

/// Runs the shell blocks of a page, and gives what they print.
#[cfg(unix)]
fn follow(lab: &Lab, text: &str) -> String {
    let script: String = text
        .split("```sh\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap())
        .collect();
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let output = lab
        .program("sh")
        .args(["-exc", &script])
        .env("PATH", path)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn the_tutorial_on_a_table_runs_as_written() {
    let lab = Lab::new();
    let printed = follow(&lab, &page("docs/tutorials/table.md"));
    assert_eq!(printed.matches("identical").count(), 2);
    assert!(lab.read("benchmark.tex").contains(r"\textbf{"));
    assert!(lab.read("systems.tex").contains("Selected"));
    let figure = std::fs::read(lab.path("ranks.pdf")).unwrap();
    assert!(figure.starts_with(b"%PDF"));
}

#[cfg(unix)]
#[test]
fn the_tutorial_on_a_corpus_runs_as_written() {
    let lab = Lab::new();
    let printed = follow(&lab, &page("docs/tutorials/corpus.md"));
    assert_eq!(printed.matches("identical").count(), 3);
    assert_eq!(lab.count("runs WHERE id = 2 AND kind = 'ablate'"), 1);
    assert!(lab.read("response.conllu").contains("Entity="));
}

#[cfg(all(unix, feature = "encoder"))]
#[test]
#[ignore = "it downloads roberta-base"]
fn the_tutorial_on_a_text_runs_as_written() {
    let (lab, text) = (Lab::new(), page("docs/tutorials/text.md"));
    let shown = text.split("```text\n").nth(1).unwrap().split("```").next();
    assert!(follow(&lab, &text).contains(shown.unwrap()));
    assert!(lab.read("named.txt").contains("the boy ran home"));
}

#[cfg(all(unix, feature = "encoder"))]
#[test]
fn the_tutorial_on_a_text_runs_with_a_tiny_resolver_for_the_built_in_ones() {
    let lab = Lab::new();
    crate::vectors::tiny_encoder::write(&lab.path("tiny"), "roberta", &["he", "she", "the"], 1);
    for line in [
        "demo --data-only",
        "embed demo --model tiny --layers 1 --as tiny",
        "resolve demo --vectors tiny --mentions spans --hide lemmas,pos,feats,syntax,speakers --trees 5 --train-fraction 0.2",
        "export last --out tiny.model",
    ] {
        lab.ok(&format!("--db training.db {line}"));
    }
    let text = page("docs/tutorials/text.md")
        .replace("apply english", "apply tiny.model")
        .replace("apply fiction", "apply tiny.model");
    follow(&lab, &text);
    let header = "document,entity,name,start,end,text";
    assert_eq!(lab.read("mentions.csv").lines().next(), Some(header));
}

#[test]
fn every_command_is_in_the_manual_and_has_an_example_that_parses() {
    let (lab, reference) = (Lab::new(), page("docs/reference.md"));
    for (name, help) in helps(&lab) {
        assert!(reference.contains(&format!("### {name}")), "{name}");
        let example = help
            .split("Example:\n")
            .nth(1)
            .unwrap_or_else(|| panic!("{name} has no example"))
            .lines()
            .next()
            .unwrap();
        // With a store that cannot be opened, a well-formed line fails with 1 and does no work.
        let output = lab
            .command(&format!("--db absent/x.db {example}"))
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{example}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

/// Whether the page has a heading to which GitHub gives this anchor.
fn has_anchor(text: &str, anchor: &str) -> bool {
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    headings
        .map(|line| String::from_iter(line.to_lowercase().chars().filter(is_kept)))
        .any(|heading| heading.trim().replace(' ', "-") == anchor)
}

#[test]
fn the_manuals_flags_and_links_exist() {
    let others = [
        "--release",
        "--path",
        "--locked",
        "--bench",
        "--depth",
        "--test",
        "--race",
        "--score-dev",
        "--require-trust",
        "--large",
        "--no-default-features",
    ];
    let known: String = helps(&Lab::new())
        .into_iter()
        .map(|(_, help)| help)
        .collect();
    for (path, text) in pages() {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
        for flag in words.filter(|word| {
            word.strip_prefix("--")
                .is_some_and(|name| name.starts_with(char::is_alphabetic))
        }) {
            assert!(
                known.contains(flag) || others.contains(&flag),
                "{flag} in {}",
                path.display()
            );
        }
        let links = text.split("](").skip(1);
        let links = links.map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.with_file_name(file),
            };
            assert!(
                target.exists()
                    && (anchor.is_empty()
                        || has_anchor(&std::fs::read_to_string(target).unwrap(), anchor)),
                "{link} in {}",
                path.display()
            );
        }
    }
}

#[test]
fn the_schema_page_lists_real_columns() {
    let (lab, text) = (Lab::with_pairs(), page("docs/schema.md"));
    let rows: Vec<Vec<&str>> = text
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    assert!(rows.len() > 20);
    for row in rows.iter().filter(|row| !row[1].contains("NAME")) {
        lab.ok(&format!(
            "sql 'SELECT \"{}\" FROM {}'",
            row[2].replace(", ", "\", \""),
            row[1].trim_matches('`')
        ));
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn imports_point_down_the_architecture_pages_table() {
    let page = page("docs/architecture.md");
    let table = page
        .split("| Module | Job |")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap();
    let layer = |module: &str| {
        table.lines().position(|row| {
            row.split(" | ")
                .next()
                .unwrap()
                .contains(&format!("`{module}`"))
        })
    };
    for path in files(&repository("src")) {
        let (text, inside) = (
            std::fs::read_to_string(&path).unwrap(),
            path.strip_prefix(repository("src")).unwrap(),
        );
        let module = Path::new(inside.iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        let Some(own) = layer(module) else { continue };
        for used in text.split("crate::").skip(1).map(|rest| {
            rest.split(|letter: char| !letter.is_alphabetic())
                .next()
                .unwrap()
        }) {
            assert!(
                layer(used).is_none_or(|other| other >= own),
                "{} uses {used}",
                path.display()
            );
        }
        assert!(
            module == "store" || !text.contains("rusqlite"),
            "{} touches the database",
            path.display()
        );
    }
}
