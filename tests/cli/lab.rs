//! A scratch folder with a store, and the binary to run in it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rusqlite::Connection;
use rusqlite::types::FromSql;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_coreflab");

pub struct Lab(tempfile::TempDir);

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Seeded draws, for tables and command lines.
pub struct Draws(ChaCha8Rng);

impl Draws {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }
}

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the synthetic pairs stored as `pairs`, in three splits.
    pub fn with_pairs() -> Self {
        let lab = Self::new();
        std::fs::copy(
            repository("data/synthetic-pairs.csv"),
            lab.path("pairs.csv"),
        )
        .unwrap();
        lab.ok("import pairs pairs.csv --split 60,20,20 --group anaph_id");
        lab
    }

    /// With the demo corpus in `train.conllu`, `dev.conllu` and `test.conllu`, and stored as `demo`.
    pub fn with_corpus() -> Self {
        let lab = Self::new();
        for file in ["train.conllu", "dev.conllu", "test.conllu"] {
            std::fs::copy(repository("data/demo").join(file), lab.path(file)).unwrap();
        }
        lab.ok("import-corpus demo --train train.conllu --dev dev.conllu --test test.conllu");
        lab
    }

    /// A lab with a copy of this store, which another program has edited.
    pub fn edited(&self, edit: &str) -> Self {
        let copy = Self::new();
        let path = copy.path("coreflab.db").display().to_string();
        self.sqlite().execute("VACUUM INTO ?", [path]).unwrap();
        let statements = format!("PRAGMA foreign_keys = OFF; {edit}");
        copy.sqlite().execute_batch(&statements).unwrap();
        copy
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, run in the folder and cut off from the user's own store and history.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("COREFLAB_HISTORY", self.path("history"))
            .env("COLUMNS", "80");
        command
            .env_remove("COREFLAB_DB")
            .env_remove("COREFLAB_JOURNAL")
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn script(&self, script: &str) -> Output {
        self.write("script", script);
        self.command("")
            .stdin(std::fs::File::open(self.path("script")).unwrap())
            .output()
            .unwrap()
    }

    fn expect(&self, line: &str, code: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}\n{out}{err}");
        (out, err)
    }

    pub fn exit_code(&self, line: &str) -> i32 {
        let status = self.command(line).output().unwrap().status;
        status.code().expect("no signal ends it")
    }

    /// Standard output.
    pub fn ok(&self, line: &str) -> String {
        self.expect(line, 0).0
    }

    /// Standard error of a command that works, on one line.
    pub fn notes(&self, line: &str) -> String {
        self.expect(line, 0).1.replace('\n', " ")
    }

    /// Standard error of a command that fails.
    pub fn fails(&self, line: &str) -> String {
        self.expect(line, 1).1
    }

    pub fn misused(&self, line: &str) -> String {
        self.expect(line, 2).1
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--format json {line}"))).unwrap()
    }

    pub fn run(&self, line: &str) -> i64 {
        self.json(line)["run"].as_i64().unwrap()
    }

    pub fn digest(&self, line: &str) -> String {
        self.json(line)["digest"].as_str().unwrap().to_string()
    }

    /// The store, as any other SQLite program sees it.
    pub fn sqlite(&self) -> Connection {
        Connection::open(self.path("coreflab.db")).unwrap()
    }

    pub fn column<T: FromSql>(&self, sql: &str) -> Vec<T> {
        self.sqlite()
            .prepare(sql)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }

    pub fn value<T: FromSql>(&self, sql: &str) -> T {
        self.sqlite().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    pub fn count(&self, rows: &str) -> i64 {
        self.value(&format!("SELECT count(*) FROM {rows}"))
    }

    pub fn metric(&self, run: i64, split: &str, name: &str) -> f64 {
        self.value(&format!("SELECT value FROM metrics WHERE run_id = {run} AND split = '{split}' AND name = '{name}'"))
    }

    pub fn selected(&self, run: i64) -> Vec<String> {
        self.column(&format!(
            "SELECT feature FROM selected WHERE run_id = {run} ORDER BY position"
        ))
    }
}
