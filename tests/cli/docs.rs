//! The manual says what the program does.

use std::path::{Path, PathBuf};

use crate::lab::{BINARY, Lab, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let manual = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = manual
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([repository("README.md")]);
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
fn follow(lab: &Lab, page: &str) -> String {
    let text = std::fs::read_to_string(repository(page)).unwrap();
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
fn the_walk_to_a_papers_table_runs_as_written() {
    let lab = Lab::new();
    follow(&lab, "docs/paper.md");
    assert!(
        lab.read("benchmark.tex").contains(r"\textbf{")
            && lab.read("systems.tex").contains("Lasso")
    );
    assert!(
        std::fs::read(lab.path("ranks.pdf"))
            .unwrap()
            .starts_with(b"%PDF")
    );
}

#[cfg(unix)]
#[test]
fn the_tutorial_runs_as_written() {
    let lab = Lab::new();
    let printed = follow(&lab, "docs/tutorial.md");
    let kinds = [
        "1 resolve",
        "2 ablate",
        "11 extract",
        "12 select",
        "13 resolve",
        "14 compare",
        "15 ablate",
    ];
    assert_eq!(
        lab.column::<String>(
            "SELECT id || ' ' || kind FROM runs WHERE parent_id IS NULL ORDER BY id"
        ),
        kinds
    );
    assert_eq!(printed.matches("identical").count(), 7);
}

#[test]
fn every_command_is_in_the_manual_and_has_an_example_that_parses() {
    let (lab, manual) = (
        Lab::new(),
        std::fs::read_to_string(repository("docs/commands.md")).unwrap(),
    );
    for (name, help) in helps(&lab) {
        assert!(manual.contains(&format!("`{name}")), "{name}");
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

#[test]
fn the_manuals_flags_and_links_exist() {
    let others = [
        "--wait",
        "--array",
        "--sshlogin",
        "--workdir",
        "--release",
        "--path",
        "--locked",
        "--bench",
        "--depth",
        "--pairs",
        "--numeric",
        "--wide",
        "--praznik",
        "--boruta",
        "--test",
        "--race",
        "--seeds",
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
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(
                link.starts_with("http") || path.with_file_name(link).exists() || link.is_empty(),
                "{link} in {}",
                path.display()
            );
        }
    }
}

#[test]
fn the_schema_page_lists_real_columns() {
    let (lab, text) = (
        Lab::with_pairs(),
        std::fs::read_to_string(repository("docs/schema.md")).unwrap(),
    );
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

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn imports_point_down_the_architecture_pages_table() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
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
    for path in sources(&repository("src")) {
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
