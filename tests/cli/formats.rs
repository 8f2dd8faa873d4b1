//! Users' text stays text.

use crate::lab::Lab;

const NAMES: [&str; 5] = ["<script>", "=1+1", "a_b%", "x|y", "\u{1b}[31m"];

fn hostile() -> (Lab, String) {
    let lab = Lab::new();
    let text = format!(
        "{},class\n{}",
        NAMES.join(","),
        "<b>,=2+2,1,0,0,@a\n&c,-x,2,0,0,</svg>\n".repeat(20)
    );
    lab.write("t.csv", &text);
    lab.ok("import t t.csv");
    (lab, text)
}

#[test]
fn odd_names_stay_text_in_every_format_and_in_an_export() {
    let (lab, text) = hostile();
    lab.run("rank t --by mi");
    let shown = |format: &str| lab.ok(&format!("show 1 --table ranking --format {format}"));
    let has = |format: &str, parts: &[&str]| {
        assert!(
            parts.iter().all(|part| shown(format).contains(part)),
            "{}",
            shown(format)
        )
    };
    has("csv", &[",<script>,", ",'=1+1,", ",a_b%,"]);
    has("markdown", &["| &lt;script&gt; |", r"| x\|y |"]);
    has(
        "latex",
        &[r"\textless{}script\textgreater{}", r"a\_b\%", r"\toprule"],
    );
    has("table", &[r"\u{1b}[31m"]);
    let features: Vec<_> = lab
        .json("show 1 --table 1")
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["feature"].clone())
        .collect();
    assert_eq!(features, NAMES);
    assert_eq!(lab.ok("export t"), text.replace('=', "'="));
}

#[test]
fn odd_names_stay_text_in_reports_and_plots() {
    let (lab, _) = hostile();
    lab.run("select t --search ranked --learner tree");
    lab.ok("note 1 '<img src=x>'");
    for line in [
        "report 1 --out out",
        "plot 1 --out out",
        "plot 1 --figure tree --out out",
    ] {
        lab.ok(line);
        let written = lab.read("out");
        assert!(written.contains("&lt;script&gt;"), "{line}");
        assert!(
            ["<script", "<img", "<b>", "\u{1b}"]
                .iter()
                .all(|markup| !written.contains(markup)),
            "{line}"
        );
        assert_eq!(
            written.matches("<svg").count(),
            written.matches("</svg>").count()
        );
    }
}

#[test]
fn jias_figure_names_each_system() {
    let lab = Lab::new();
    assert!(
        lab.script("demo --data-only\nstudy jia demo\nplot last --figure bcub --out f.svg\n")
            .status
            .success()
    );
    assert!(
        [">System 1<", ">final<", ">Yang<", ">B³ F<"]
            .iter()
            .all(|label| lab.read("f.svg").contains(label))
    );
}

#[test]
fn digits_and_percent_apply_to_scores_and_not_to_counts() {
    let lab = Lab::new();
    lab.write("t.csv", "gold,guess\n1,1\n1,0\n0,0\n");
    lab.run("evaluate t.csv --gold gold --predicted guess");
    let line = |flags: &str| {
        lab.ok(&format!("show 1 --table metrics --format csv {flags}"))
            .lines()
            .nth(1)
            .unwrap()
            .to_string()
    };
    assert_eq!(
        line("--digits 2"),
        "test,0.67,1.00,0.50,0.67,1,0,1,1,0.75,0.50,1.00,0.50"
    );
    assert_eq!(
        line("--percent"),
        "test,66.7,100.0,50.0,66.7,1,0,1,1,75.0,50.0,100.0,50.0"
    );
    assert!(line("").starts_with("test,0.6666666666666666,1,0.5,"));
}

#[test]
fn wide_tables_fit_eighty_columns() {
    let lab = Lab::with_pairs();
    lab.run("select pairs --search ranked,greedy --cp 0.01,0.001");
    for line in [
        "runs --all",
        "show 1 --table 1",
        "steps 2",
        "describe pairs",
        "schema",
        "query",
        "sql 'SELECT * FROM data_pairs LIMIT 2'",
    ] {
        assert!(
            lab.ok(line).lines().all(|line| line.chars().count() <= 80),
            "{line}"
        );
    }
}
