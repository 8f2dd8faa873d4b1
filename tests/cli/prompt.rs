//! The real prompt, through a pseudo-terminal.

use rexpect::process::{Signal, WaitStatus};
use rexpect::session::{PtySession, spawn_command};

use crate::crashes::SEARCH;
use crate::lab::{BINARY, Lab, wait_until};

struct Terminal(PtySession);

/// The pseudo-terminal's reader makes a character of each byte.
fn decoded(read: &str) -> String {
    let bytes = Vec::from_iter(read.chars().map(|byte| byte as u8));
    String::from_utf8_lossy(&bytes).replace('\r', "")
}

/// All that one command prints in a terminal.
fn printed(lab: &Lab, line: &str, columns: usize, variables: &[(&str, &str)]) -> String {
    decoded(
        &Terminal::start(lab, line, columns, variables)
            .0
            .exp_eof()
            .unwrap(),
    )
}

const NO_COLOR: &[(&str, &str)] = &[("NO_COLOR", "1")];

impl Terminal {
    fn open(lab: &Lab) -> Self {
        Self::with(lab, &[])
    }

    fn with(lab: &Lab, variables: &[(&str, &str)]) -> Self {
        let mut terminal = Self::start(lab, "", 80, variables);
        terminal.prompt();
        terminal
    }

    /// Of 24 lines. It has no pager, and is of no known make, unless the variables say so.
    fn start(lab: &Lab, line: &str, columns: usize, variables: &[(&str, &str)]) -> Self {
        let mut command = lab.program("sh");
        let script = format!("stty rows 24 cols {columns}; exec \"$0\" {line}");
        command
            .args(["-c", &script, BINARY])
            .stdin(std::process::Stdio::inherit());
        for name in
            "NO_COLOR LESS TMUX STY ZELLIJ TERM_PROGRAM LC_TERMINAL KONSOLE_VERSION COREFLAB_IMAGES"
                .split(' ')
        {
            command.env_remove(name);
        }
        command
            .env("TERM", "xterm")
            .env("PAGER", "")
            .envs(variables.iter().copied());
        Self(spawn_command(command, Some(120_000)).unwrap())
    }

    /// Types the line again until it shows this, since names are read in the background.
    fn shows(&mut self, keys: &str, wanted: &str) {
        // An empty line keeps the names that have been read.
        wait_until(&format!("{keys:?} shows {wanted:?}"), || {
            self.typed(keys).contains(wanted)
        });
    }

    /// All that is drawn for these keys, whose line is then dropped.
    fn typed(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\u{1}\u{b}\r"));
        self.prompt()
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// What is printed before the next prompt. The editor turns bracketed paste on just before each one.
    fn prompt(&mut self) -> String {
        let printed = self.0.exp_string("\u{1b}[?2004h").unwrap();
        self.0.exp_string("> ").unwrap();
        decoded(&printed)
    }

    fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.prompt()
    }
}

#[test]
fn the_prompt_completes_keeps_settings_survives_errors_and_saves_history() {
    let lab = Lab::with_pairs();
    let mut terminal = Terminal::open(&lab);
    assert!(terminal.enter("help fit").contains("Example:"));
    assert!(terminal.enter("fit nothing").contains("no dataset named"));
    assert!(
        terminal
            .enter("fit --nonsense")
            .contains("unexpected argument")
    );
    terminal.enter("set seed 7");
    terminal.enter("fi\t pa\t --lear\t tr\t --featu\t coll,gen_a\t");
    assert!(
        lab.value::<String>("SELECT command FROM runs")
            .contains("--features coll,gen_agree --metric f1 --seed 7")
    );
    assert!(terminal.enter("model la\t").contains("all rows"));
    terminal.enter("set format csv");
    terminal.enter("sql SELECT 'it''s ' || n_feat\t");
    assert!(terminal.enter("FROM datasets WHERE 1;").contains("it's 22"));
    terminal.press("\u{4}");
    terminal.0.exp_eof().unwrap();
    assert!(lab.read("history").contains("set seed 7"));
    assert!(Terminal::open(&lab).enter("\u{1b}[A").contains("it's 22"));
}

#[test]
fn ctrl_c_stops_a_search_or_a_query_and_keeps_the_prompt_and_the_steps() {
    let lab = Lab::with_pairs();
    let mut terminal = Terminal::open(&lab);
    terminal.press(&format!("{SEARCH} --folds 200 --repeats 50\r"));
    wait_until("a step is stored", || lab.count("steps") > 0);
    terminal.press("\u{3}");
    assert!(terminal.prompt().contains("interrupted"));
    assert!(lab.count("steps") > 0 && lab.count("runs WHERE status = 'interrupted'") == 1);

    terminal.press("sql WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n\r");
    terminal.0.exp_string("\u{1b}[?2004l").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    terminal.press("\u{3}");
    assert!(terminal.prompt().contains("interrupted"));
    terminal.press("half a line\u{3}");
    terminal.prompt();
    assert!(terminal.enter("datasets").contains("n_features"));
}

#[test]
fn sigterm_ends_an_idle_prompt() {
    let lab = Lab::new();
    let mut terminal = Terminal::open(&lab);
    let process = terminal.0.process_mut();
    wait_until("the prompt ends", || {
        process.signal(Signal::SIGTERM).is_err() || process.status() != Some(WaitStatus::StillAlive)
    });
}

#[test]
fn commands_flags_names_and_sql_have_colours() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner tree");
    lab.ok("tag 1 best");
    let mut terminal = Terminal::open(&lab);
    for (keys, wanted) in [
        (
            "fit pairs --features=coll,nothing --seed 7",
            "\x1b[1m\x1b[32mfit\x1b[0m \x1b[36mpairs\x1b[0m \x1b[94m--features=\x1b[0m\x1b[36mcoll\x1b[0m,nothing \x1b[94m--seed\x1b[0m \x1b[35m7\x1b[0m",
        ),
        ("fitt x", "\x1b[31mfitt\x1b[0m x"),
        ("fit --nonsense", "\x1b[31m--nonsense\x1b[0m"),
        (
            "compare 1 last 2",
            "\x1b[36m1\x1b[0m \x1b[36mlast\x1b[0m \x1b[35m2\x1b[0m",
        ),
        ("runs --tag best", "\x1b[36mbest\x1b[0m"),
        (
            "subset pairs --where \"coll = 'é'\"",
            "\"\x1b[36mcoll\x1b[0m = \x1b[33m'é'\x1b[0m\"",
        ),
        (
            "sql select max(coll), nothing from data_pairs",
            "\x1b[32mmax\x1b[0m(\x1b[36mcoll\x1b[0m), nothing \x1b[1m\x1b[94mfrom\x1b[0m \x1b[36mdata_pairs\x1b[0m",
        ),
    ] {
        terminal.shows(keys, wanted);
    }
    assert!(
        !terminal.typed("fit --learner").contains("\x1b[31m"),
        "a word is not wrong while it is being typed"
    );
}

#[test]
fn hints_come_from_the_grammar_the_store_and_the_history() {
    let lab = Lab::with_pairs();
    lab.ok("fit pairs --learner tree");
    let mut terminal = Terminal::open(&lab);
    for (keys, hint) in [
        ("fit ", "DATASET  pairs"),
        ("fit pa", "irs"),
        ("derive pairs ", "--as NAME"),
        ("set format ", "table|csv|json|markdown|latex"),
        ("show 1", "  fit pairs --learner tree"),
        ("sql SELECT corr(", "x, y)"),
    ] {
        terminal.shows(keys, &format!("\x1b[2m{hint}"));
    }
    terminal.enter("sql SELECT 6 * 7 AS answer");
    terminal.shows("sql SELECT 6", "\x1b[2m * 7 AS answer");
    assert!(
        terminal
            .enter("sql SELECT 6\x1b[C + 1")
            .contains("syntax error")
    );
    assert!(
        terminal.enter("sql SELECT 6").contains("\n6\n"),
        "Enter takes no hint"
    );
    assert!(
        terminal.enter("describe \x1b[C").contains("required"),
        "a placeholder is never inserted"
    );
    terminal.press("derive \u{3}");
    assert!(
        terminal.prompt().contains("\x1b[A\x1b[18G\x1b[K"),
        "Ctrl-C erases the hint"
    );
}

#[test]
fn no_color_turns_off_colours_hints_and_the_pager() {
    let lab = Lab::with_pairs();
    let mut terminal = Terminal::with(&lab, &[("NO_COLOR", "1"), ("PAGER", "sed s/^/paged/")]);
    let shown = terminal.typed("fit ") + &terminal.enter("help") + &terminal.enter("fit nothing");
    assert!(shown.contains("Usage:") && shown.contains("error: no dataset"));
    for absent in ["\x1b[0m", "DATASET  pairs", "paged"] {
        assert!(!shown.contains(absent), "{absent:?} in {shown}");
    }
}

#[test]
fn odd_lines_and_names_never_break_the_prompt() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "two words,x\x1b[41my,class\n1,2,a\n2,1,b\n3,1,a\n4,2,b\n",
    );
    lab.ok("import t t.csv");
    lab.ok("fit t --learner tree");
    lab.sqlite()
        .execute("UPDATE runs SET command = 'fit ' || char(27) || '[41m'", [])
        .unwrap();
    let mut terminal = Terminal::open(&lab);
    terminal.shows("fit t --features tw\t", "'two words'");
    terminal.shows("sql SELECT 1 FROM data_t WHERE tw\t", "\"two words\"");
    terminal.shows("show 1", "fit \\u{1b}[41m");
    for keys in [
        "fit t --features x\t",
        "fit 'é \"ü\\",
        "é\\é --é=é, # é",
        "--=-- - -- = ''\"\"\t",
        "sql\u{a0}é '\t",
        "  sql é.[é /* é\t",
        "sql \"é",
        "\x1b[200~runs\nsql SELECT 'é\n';\n# é\nfit \\\n t\x1b[201~\x1b[200~\x1b[201~",
    ] {
        terminal.press(&format!("{keys}\u{3}"));
        assert!(!terminal.prompt().contains("\x1b[41m"), "{keys}");
    }
    assert!(terminal.enter("datasets").contains("n_features"));
}

#[test]
fn a_wrong_query_fails_at_once_and_an_unfinished_one_goes_on() {
    let lab = Lab::with_pairs();
    let mut terminal = Terminal::open(&lab);
    for (query, error) in [
        ("SELEC 1", "syntax error"),
        ("SELECT * FROM rnus", "did you mean 'runs'?"),
        ("SELECT r.knid FROM runs r", "did you mean 'kind'?"),
        (
            "SELECT gen_agre FROM data_pairs",
            "did you mean 'gen_agree'?",
        ),
        ("SELECT nothing_such(1)", "no such function"),
        ("SELECT 1 ^ 2", "unrecognized token"),
        ("DELETE FROM runs", "only one query that reads"),
    ] {
        assert!(
            terminal.enter(&format!("sql {query}")).contains(error),
            "{query}"
        );
    }
    for (lines, answer) in [
        (&["", "SELECT 6 *", "7;"][..], "42"),
        (&["SELECT 'a", "b' || 'c'; -- done"], "bc"),
        (&["SELECT n_features", "FROM datasets", "WHERE 1", ""], "22"),
        (
            &["SELECT d.n_features FROM (SELECT 1)", "JOIN datasets d;"],
            "22",
        ),
        (
            &[
                "SELECT (SELECT 1 FROM runs), n_features",
                "FROM (SELECT 1)",
                "JOIN datasets;",
            ],
            "22",
        ),
        (&["SELECT kind", "FROM runs WHERE WHERE"], "syntax error"),
    ] {
        terminal.press("sql ");
        let shown = Vec::from_iter(lines.iter().map(|line| terminal.enter(line)));
        let (last, earlier) = shown.split_last().unwrap();
        assert!(
            last.contains(answer) && !earlier.concat().contains("error"),
            "{shown:?}"
        );
    }
    let pasted = terminal.enter("\x1b[200~sql SELECT 6 * 7;\nsql SELECT 6 * 9;\x1b[201~");
    assert!(pasted.contains("42") && pasted.contains("54"), "{pasted}");
}

/// An answer of so many lines, with its heading.
fn counting(lines: usize) -> String {
    let rows = lines - 2;
    format!(
        "sql WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows}) SELECT i FROM n --limit 0"
    )
}

#[test]
fn only_a_long_answer_at_the_prompt_is_paged() {
    let (lab, pager) = (Lab::new(), [("PAGER", "sed s/^/paged/")]);
    let mut terminal = Terminal::with(&lab, &pager);
    assert!(!terminal.enter(&counting(23)).contains("paged"));
    assert!(terminal.enter(&counting(24)).contains("paged22\n"));
    assert!(terminal.enter("help").contains("paged"));
    lab.write("script", counting(50));
    assert!(!terminal.enter("source script").contains("paged"));
    assert!(terminal.enter(&counting(50)).contains("paged48\n"));
    assert!(!printed(&lab, "help", 80, &pager).contains("paged"));
}

#[test]
fn a_pager_that_quits_fails_or_gets_ctrl_c_does_no_harm() {
    let lab = Lab::new();
    for (pager, shows_the_end) in [
        ("head -n 1", false),
        ("false", true),
        ("no-such-pager", true),
    ] {
        let mut terminal = Terminal::with(&lab, &[("PAGER", pager)]);
        let shown = terminal.enter(&counting(20_002));
        assert_eq!(shown.contains("\n20000\n"), shows_the_end, "{pager}");
        assert!(!shown.contains("error:") && terminal.enter("sql SELECT 6 * 7").contains("42"));
    }
    let mut terminal = Terminal::with(&lab, &[("PAGER", "sh -c 'echo paging; exec sleep 100'")]);
    for _ in 0..3 {
        terminal.press(&format!("{}\r", counting(20_002)));
        terminal.0.exp_string("paging").unwrap();
        terminal.press("\u{3}");
        terminal.prompt();
    }
    assert!(terminal.enter("sql SELECT 6 * 7").contains("42"));
}

#[test]
fn plot_draws_rankings_intervals_paths_and_curves_in_characters() {
    let lab = Lab::with_pairs();
    let ranking = lab.run("rank pairs --by mi");
    let fit = lab.run("fit pairs --learner tree");
    let intervals = lab.run(&format!("bootstrap {fit} --reps 100"));
    let search = lab.run("select pairs --search greedy --learner tree --on dev");
    for columns in [30, 80, 200] {
        for (line, marks) in [
            (format!("plot {ranking}"), "█"),
            (format!("plot {intervals}"), "├●┤"),
            (format!("plot {search} --figure path"), "╰─●"),
            (format!("plot {fit} --figure roc"), "┤└┬"),
        ] {
            let drawn = printed(&lab, &line, columns, NO_COLOR);
            assert!(
                marks.chars().all(|mark| drawn.contains(mark)) && !drawn.contains('\x1b'),
                "{drawn}"
            );
            assert!(
                drawn.lines().all(|line| line.chars().count() <= columns),
                "{drawn}"
            );
        }
    }

    // Each bar is as long as its score, on the scale of the axis below it.
    let drawn = printed(&lab, &format!("plot {ranking}"), 80, NO_COLOR);
    let below = Vec::from_iter(drawn.lines().skip_while(|line| !line.contains('┬')));
    let last_tick: f64 = below[1].split_whitespace().last().unwrap().parse().unwrap();
    let unit = (below[0].trim().chars().count() - 1) as f64 / last_tick;
    let top = format!("FROM rankings WHERE run_id = {ranking} ORDER BY score DESC LIMIT 3");
    let scores = lab.column::<f64>(&format!("SELECT score {top}"));
    for (feature, score) in lab
        .column::<String>(&format!("SELECT feature {top}"))
        .iter()
        .zip(scores)
    {
        let bar = drawn
            .lines()
            .find(|line| line.trim().starts_with(feature))
            .unwrap();
        assert!(
            (bar.matches('█').count() as f64 - unit * score).abs() < 1.0,
            "{drawn}"
        );
        assert!(bar.ends_with(&format!("{score:.3}")));
    }
    // An ROC curve ends in the top right corner.
    let roc = printed(&lab, &format!("plot {fit} --figure roc"), 80, NO_COLOR);
    let corner = roc
        .lines()
        .find(|line| line.starts_with("1.0 ┤"))
        .unwrap()
        .chars()
        .nth(76);
    assert!(
        corner.is_some_and(|dots| ('\u{2801}'..='\u{28ff}').contains(&dots)),
        "{roc}"
    );

    let advice = format!("`model {fit}` prints the tree");
    let [named, main] = [" --figure tree", ""]
        .map(|flag| printed(&lab, &format!("plot {fit}{flag}"), 200, NO_COLOR));
    assert!(
        named.starts_with("error:") && named.contains(&advice),
        "{named}"
    );
    assert!(main.contains('┬') && main.contains(&advice), "{main}");
}

#[test]
fn plot_sends_the_figure_to_a_terminal_that_shows_images() {
    // A PNG's signature, in Base64.
    const PNG: &str = "iVBORw0KGgo";
    let lab = Lab::with_pairs();
    lab.ok("rank pairs");
    let shown = |variables: &[(&str, &str)]| printed(&lab, "plot last", 60, variables);
    let kitty = shown(&[("TERM", "xterm-kitty")]);
    let (control, data) = kitty
        .strip_prefix("\x1b_G")
        .unwrap()
        .split_once(';')
        .unwrap();
    // It leaves three of the screen's lines free.
    for key in ["a=T", "f=100", "q=2", "r=21"] {
        assert!(control.split(',').any(|given| given == key), "{control}");
    }
    assert!(data.starts_with(PNG) && data.contains("\x1b_Gm=0;"));
    let columns = control
        .split(',')
        .find_map(|key| key.strip_prefix("c="))
        .unwrap();
    assert!(
        (39..=60).contains(&columns.parse::<u32>().unwrap()),
        "{control}"
    );
    let iterm = shown(&[("TMUX", "1"), ("COREFLAB_IMAGES", "iterm")]);
    assert!(
        iterm.starts_with("\x1b]1337;File=")
            && iterm.contains(&format!("width={columns};inline=1:{PNG}"))
    );
    for other in [
        ("TMUX", "1"),
        ("COREFLAB_IMAGES", "none"),
        ("NO_COLOR", "1"),
    ] {
        assert!(shown(&[("TERM_PROGRAM", "iTerm.app"), other]).contains('█'));
    }
}

#[test]
fn plot_needs_a_file_for_programs_and_keeps_users_text_as_text() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "x\x1b]0;y\x07,\u{9b}41m,class\n1,2,a\n2,1,b\n1,1,a\n2,2,b\n",
    );
    lab.ok("import t t.csv");
    lab.ok("rank t");
    assert!(lab.misused("plot last").contains("--out FILE is required"));
    assert!(printed(&lab, "plot last --format json", 80, &[]).contains("--out FILE is required"));
    let drawn = printed(&lab, "plot last --title '\x1b[2J'", 80, &[]);
    assert!(
        drawn.contains("x\\u{1b}]0;y\\u{7}") && drawn.contains("\\u{1b}[2J"),
        "{drawn}"
    );
    assert!(
        !drawn.contains(['\x07', '\u{9b}'])
            && !drawn.contains("\x1b]")
            && !drawn.contains("\x1b[2J")
    );
}
