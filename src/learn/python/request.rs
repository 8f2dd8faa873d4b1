//! What a Python process is asked, and what it answers. `worker.py` is the other side.
//!
//! The first part of a message is JSON. Arrays follow it, and are named by their hashes, so a process gets each once.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::worker::{Message, Worker};
use super::{ESTIMATOR, LABEL_TYPE, Python};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, Task};
use crate::table::inputs::{self, Bound, Input, InputKind, UNSEEN};
use crate::table::{Column, MISSING, ValueType, with_codes};

/// A process that holds more than this forgets it all, since resolvers bring ever new tables.
const MOST_HELD_BYTES: usize = 1 << 31;
const MOST_HELD_ARRAYS: usize = 100_000;

/// An array's bytes, under their hash.
pub struct Encoded {
    key: String,
    bytes: Vec<u8>,
}

impl Encoded {
    pub fn new(bytes: Vec<u8>) -> Self {
        let key = format!("{:.32}", blake3::hash(&bytes).to_hex());
        Self { key, bytes }
    }

    fn of_numbers(numbers: impl Iterator<Item = f64>) -> Self {
        Self::new(Vec::from_iter(numbers.map(f64::to_le_bytes)).into_flattened())
    }

    fn of_rows(rows: &[u32]) -> Self {
        Self::new(Vec::from_iter(rows.iter().map(|row| row.to_le_bytes())).into_flattened())
    }

    /// Each input's whole column as doubles: numbers, or the places of levels from 0. NaN is missing or unseen.
    pub fn columns<'a>(
        inputs: &[Input],
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Result<Vec<Self>> {
        let encode = |(input, bound): (&Input, Bound)| {
            let value = |code: u32| match (&input.kind, bound.level_of(code)) {
                (InputKind::Levels(_), MISSING | UNSEEN) => f64::NAN,
                (InputKind::Levels(_), level) => f64::from(level - 1),
                _ => bound.number_of(code),
            };
            with_codes!(bound.codes, codes => Self::of_numbers(codes.iter().map(|&code| value(code.into()))))
        };
        Ok(inputs
            .iter()
            .zip(inputs::bind(inputs, columns)?)
            .map(encode)
            .collect())
    }
}

pub struct Request {
    header: Value,
    arrays: Vec<Encoded>,
    patience: Duration,
    /// Whether the process keeps the table for later requests.
    keeps_table: bool,
}

#[derive(Deserialize)]
struct ReplyHeader {
    /// A traceback.
    error: Option<String>,
    /// Whether that error may pass.
    is_transient: bool,
    /// Those that it has loaded since its last reply.
    packages: BTreeMap<String, String>,
}

/// The arrays of an answer.
pub struct Reply(Message);

impl Request {
    pub fn new(header: Value, seconds: u64) -> Self {
        Self {
            header,
            arrays: Vec::new(),
            patience: Duration::from_secs(seconds),
            keeps_table: true,
        }
    }

    fn attach(&mut self, array: Encoded) -> String {
        let key = array.key.clone();
        self.arrays.push(array);
        key
    }

    fn table(&mut self, columns: Vec<Encoded>, rows: &[u32]) -> Value {
        let columns = Vec::from_iter(columns.into_iter().map(|column| self.attach(column)));
        json!({ "columns": columns, "rows": self.attach(Encoded::of_rows(rows)) })
    }

    /// Asks for a new estimator to be fitted. Unless predictions are asked for too, the answer is the inputs that it
    /// keeps, and its pickle.
    pub fn fit(&mut self, learner: &LearnerSpec, task: Task, columns: Vec<Encoded>) {
        let label_type = match learner.text(LABEL_TYPE).as_str() {
            "auto" => ValueType::of(task.data.label()).name().to_string(),
            given => given.to_string(),
        };
        let labels = match task.data.is_regression() {
            true => Encoded::of_numbers(task.data.numbers_of(task.train).into_iter()),
            false => {
                Encoded::of_numbers(task.data.classes_of(task.train).into_iter().map(f64::from))
            }
        };
        self.header["fit"] = json!({
            "definition": learner.text(ESTIMATOR),
            "label_type": label_type,
            "seed": task.seed,
            "table": self.table(columns, task.train),
            "labels": self.attach(labels),
        });
        if let Some(weights) = task.data.weights_of(task.train) {
            self.header["fit"]["weights"] =
                self.attach(Encoded::of_numbers(weights.into_iter())).into();
        }
    }

    /// Says that what is fitted is a selector, of which only the kept inputs are wanted.
    pub fn only_support(&mut self) {
        self.header["fit"]["is_selector"] = true.into();
    }

    pub fn restore(&mut self, pickle: &[u8], keeps_table: bool) {
        self.keeps_table = keeps_table;
        self.header["fitted"] = self.attach(Encoded::new(pickle.to_vec())).into();
    }

    pub fn predict(&mut self, columns: Vec<Encoded>, rows: &[u32], only_classes: bool) {
        self.header["predict"] =
            json!({ "table": self.table(columns, rows), "only_classes": only_classes });
    }

    fn into_message(mut self, worker: &mut Worker) -> Message {
        let is_full = worker.held_bytes > MOST_HELD_BYTES || worker.held.len() > MOST_HELD_ARRAYS;
        if is_full {
            (worker.held, worker.held_bytes) = Default::default();
        }
        self.arrays
            .retain(|array| worker.held.insert(array.key.clone()));
        let mut passing = Vec::new();
        for Encoded { key, bytes } in &self.arrays {
            match self.keeps_table || self.header["fitted"] == *key {
                true => worker.held_bytes += bytes.len(),
                false => passing.extend(worker.held.take(key)),
            }
        }
        self.header["passing"] = passing.into();
        self.header["forget"] = is_full.into();
        self.header["arrays"] =
            Value::from_iter(self.arrays.iter().map(|array| array.key.as_str()));
        let header = self.header.to_string().into_bytes();
        [header]
            .into_iter()
            .chain(self.arrays.into_iter().map(|array| array.bytes))
            .collect()
    }

    pub fn send(self) -> Result<Reply> {
        let (python, patience) = (Python::of_this_thread(), self.patience);
        python.with_worker(|worker| {
            let request = self.into_message(worker);
            let mut parts = worker.ask(request, patience)?.into_iter();
            let header: ReplyHeader =
                serde_json::from_slice(&parts.next().unwrap_or_default()).map_err(|_| garbled())?;
            python.note_packages(header.packages);
            match header.error {
                Some(traceback) => {
                    let fault = format!("the estimator failed:\n{}", traceback.trim_end());
                    match header.is_transient {
                        true => Err(Error::Transient(fault)),
                        false => Err(Error::Failed(fault)),
                    }
                }
                None => Ok(Reply(parts.collect())),
            }
        })
    }
}

/// Loads the estimator and, if stored code is trusted, these modules. Gives the version of all that is then loaded.
pub fn current_versions(
    learner: &LearnerSpec,
    modules: &[&str],
) -> Result<BTreeMap<String, String>> {
    super::check(learner)?;
    let python = Python::of_this_thread();
    let known = python.packages();
    let is_trusted = python.check_allowed(None).is_ok();
    let unknown = modules
        .iter()
        .filter(|&&name| is_trusted && !known.contains_key(name));
    let load = json!({ "definition": learner.text(ESTIMATOR), "modules": Vec::from_iter(unknown) });
    Request::new(json!({ "load": load }), learner.integer("timeout") as u64).send()?;
    Ok(python.packages())
}

pub fn garbled() -> Error {
    Error::failed("the estimator's answer does not fit its rows and classes")
}

impl Reply {
    pub fn pickle(mut self) -> Result<Vec<u8>> {
        self.0.pop().ok_or_else(garbled)
    }

    /// The places, among so many inputs, of those that a fitted estimator or selector keeps.
    pub fn kept(&self, inputs: usize) -> Result<Vec<usize>> {
        let places = Vec::from_iter(self.numbers(0).into_iter().map(|place| place as usize));
        places
            .iter()
            .all(|&place| place < inputs)
            .then_some(places)
            .ok_or_else(garbled)
    }

    /// The array at a place, which is empty if there is none.
    pub fn numbers(&self, place: usize) -> Vec<f64> {
        let bytes = self.0.get(place).map_or(&[][..], Vec::as_slice);
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f64::from_le_bytes)
            .collect()
    }
}
