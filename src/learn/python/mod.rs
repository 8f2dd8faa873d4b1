//! A user's own estimator, which has scikit-learn's `fit` and `predict`, and runs in Python processes of its own.

mod context;
mod model;
mod request;
mod watchdog;
mod worker;

pub use self::context::Python;
pub use self::request::current_versions;

use self::model::{Estimator, PythonModel};
use self::request::{Encoded, Request};
use super::{
    Allowed, Learner, LearnerKind, LearnerSpec, Model, Origin, Predictions, Setting, Task,
};
use crate::error::{Error, Result};
use crate::table::{Column, Feature};

pub const ESTIMATOR: &str = "estimator";
pub const SELECTOR: &str = "selector";
pub const LABEL_TYPE: &str = "label-type";

pub const KIND: LearnerKind = LearnerKind {
    name: "python",
    revision: 2,
    settings: &[
        Setting {
            name: ESTIMATOR,
            default: NO_ESTIMATOR,
            allowed: Allowed::Text("module:callable, as in sklearn.svm:SVC", definition),
            origin: Origin::First,
            help: "What makes the estimator, as module:callable",
        },
        Setting {
            name: "input-as",
            default: "auto",
            allowed: Allowed::Choice(&["auto", "frame", "matrix"]),
            origin: Origin::First,
            help: "A pandas frame with categories, or a matrix with one-hot levels; auto gives a frame if the first step encodes",
        },
        Setting {
            name: "timeout",
            default: "3600",
            allowed: Allowed::Integer(1, 10_000_000),
            origin: Origin::First,
            help: "The seconds after which one fit counts as hung",
        },
        Setting {
            name: LABEL_TYPE,
            default: "auto",
            allowed: Allowed::Choice(&["auto", "bool", "int", "float", "str"]),
            origin: Origin::Later,
            help: "The type in which the estimator gets classes; auto is the one that they had at import",
        },
    ],
    tuned: &[],
    predicts_numbers: true,
    build: |spec| Box::new(PythonLearner(spec.clone())),
    load: |bytes| Ok(Box::new(PythonModel::load(bytes)?)),
};

const NO_ESTIMATOR: &str = "none";
/// The Python package passes an object as `pickle:NAME:BYTES`.
const PICKLE: &str = "pickle:";
/// How those bytes begin: zlib's header, in Base64.
const ZLIB_START: &str = "eJ";
/// They end in a checksum, which tells one estimator from another.
const CHECKSUM_LETTERS: usize = 8;

fn definition(text: &str) -> Option<String> {
    let has_two_parts = text
        .split_once(':')
        .is_some_and(|(module, name)| !module.is_empty() && !name.is_empty());
    (text == NO_ESTIMATOR || has_two_parts && !text.contains(char::is_whitespace))
        .then(|| text.to_string())
}

/// What a definition is called in a table.
pub fn short_name(definition: &str) -> &str {
    match definition.strip_prefix(PICKLE) {
        Some(pickled) => pickled.split(':').next().unwrap_or_default(),
        None => definition.rsplit(':').next().unwrap_or_default(),
    }
}

/// A command for people, in which each pickled estimator keeps only its name and its checksum.
pub fn without_pickles(command: &str) -> String {
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "-_=".contains(letter);
    let mut parts = command.split(PICKLE);
    let start = parts.next().unwrap_or_default().to_string();
    parts.fold(start, |shown, part| match part.split_once(':') {
        Some((name, rest)) if rest.starts_with(ZLIB_START) && !name.contains(' ') => {
            let end = rest.len() - rest.trim_start_matches(is_base64).len();
            format!(
                "{shown}{PICKLE}{name}:…{}",
                &rest[end.saturating_sub(CHECKSUM_LETTERS)..]
            )
        }
        _ => format!("{shown}{PICKLE}{part}"),
    })
}

/// The top-level module that a learner's estimator is imported from, unless it is pickled.
pub fn module(learner: &LearnerSpec) -> Option<String> {
    let definition = Some(learner.text(ESTIMATOR)).filter(|text| !text.starts_with(PICKLE))?;
    definition.split([':', '.']).next().map(String::from)
}

/// Lets this operation run an estimator that its user has just named, and that so does not come from the store.
pub fn allow_as_typed(learner: &LearnerSpec) {
    if learner.name() == KIND.name {
        Python::of_this_thread().allow(learner.text(ESTIMATOR));
    }
}

/// Refuses a Python learner that has no estimator, or one that may not run.
pub fn check(learner: &LearnerSpec) -> Result<()> {
    match learner.text(ESTIMATOR).as_str() {
        NO_ESTIMATOR => Err(Error::usage(
            "--learner python needs --estimator module:callable, as in sklearn.svm:SVC",
        )),
        definition => Python::of_this_thread().check_allowed(Some(definition)),
    }
}

/// A selector is defined, allowed and fitted as an estimator is.
pub fn selector(text: &str) -> Result<LearnerSpec> {
    if definition(text).is_none_or(|text| text == NO_ESTIMATOR) {
        return Err(Error::usage(
            "--selector takes module:callable, as in sklearn.feature_selection:SelectFdr",
        ));
    }
    LearnerSpec::defaults(KIND.name)?.with(ESTIMATOR, text)
}

/// Fits a selector, and gives the features of which it keeps any column.
pub fn support(selector: &LearnerSpec, task: Task, features: &[Feature]) -> Result<Vec<Feature>> {
    if bare_root(task, features).is_some() {
        return Ok(Vec::new());
    }
    let (_, mut request) = PythonLearner(selector.clone()).request(task, features)?;
    request.only_support();
    let kept = request.send()?.kept(features.len())?;
    Ok(kept.into_iter().map(|at| features[at]).collect())
}

struct PythonLearner(LearnerSpec);

impl PythonLearner {
    fn request(&self, task: Task, features: &[Feature]) -> Result<(Estimator, Request)> {
        check(&self.0)?;
        let estimator = Estimator::new(&self.0, task, features);
        let mut request = estimator.request();
        let columns = Feature::sources(features, task.data);
        request.fit(&self.0, task, Encoded::columns(&estimator.inputs, columns)?);
        Ok((estimator, request))
    }
}

/// An estimator cannot be fitted on no features or on one class, so a bare root answers then.
fn bare_root(task: Task, features: &[Feature]) -> Option<Box<dyn Learner>> {
    let is_trivial = features.is_empty() || task.classes().len() == 1;
    is_trivial.then(|| {
        LearnerSpec::defaults(super::tree::KIND.name)
            .expect("a learner")
            .build()
    })
}

impl Learner for PythonLearner {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        if let Some(tree) = bare_root(task, features) {
            return Ok(Box::new(PythonModel::Root(tree.fit(task, &[])?)));
        }
        let (estimator, request) = self.request(task, features)?;
        let reply = request.send()?;
        Ok(Box::new(PythonModel::Fitted {
            estimator,
            kept: Some(reply.kept(features.len())?),
            pickle: reply.pickle()?,
            is_from_store: false,
        }))
    }

    /// The fitted estimator never leaves its process.
    fn fit_and_predict(
        &self,
        task: Task,
        features: &[Feature],
        columns: &[Column],
        rows: &[u32],
        only_classes: bool,
    ) -> Result<Predictions> {
        if let Some(tree) = bare_root(task, features) {
            return tree.fit(task, &[])?.predict(columns, rows);
        }
        let (estimator, request) = self.request(task, features)?;
        estimator.predict(request, columns, rows, only_classes)
    }
}
