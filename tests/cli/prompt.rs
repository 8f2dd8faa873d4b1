//! The real prompt, through a pseudo-terminal.

use rexpect::process::{Signal, WaitStatus};
use rexpect::session::{PtySession, spawn_command};

use crate::crashes::SEARCH;
use crate::lab::{BINARY, Lab, wait_until};

struct Terminal(PtySession);

impl Terminal {
    fn open(lab: &Lab) -> Self {
        let mut command = lab.program(BINARY);
        command
            .env("TERM", "xterm")
            .stdin(std::process::Stdio::inherit());
        let mut terminal = Self(spawn_command(command, Some(120_000)).unwrap());
        terminal.prompt();
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// What is printed before the next prompt. The editor turns bracketed paste on just before each one.
    fn prompt(&mut self) -> String {
        let printed = self.0.exp_string("\u{1b}[?2004h").unwrap();
        self.0.exp_string("> ").unwrap();
        printed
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
