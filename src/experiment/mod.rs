//! Runs. Each is a pure function of a spec, its inputs' contents and a seed, and emits rows as it goes.

pub mod apply;
pub mod bootstrap;
pub mod chains;
mod classifier;
pub mod compare;
pub mod derive;
pub mod documents;
pub mod dusek;
pub mod evaluate;
pub mod evidence;
pub mod fit;
pub mod flags;
mod importance;
pub mod jia;
mod lab;
pub mod outcomes;
pub mod rank;
pub mod reduct;
pub mod resolve;
mod run;
pub mod select;
mod spec;
pub mod sweep;
pub mod training;

pub use classifier::{Classifier, emit_model};
pub use lab::{Lab, Watcher};
pub use run::{Run, thread_pool};
pub use spec::{Experiment, Job, RunRef};

spec::specs! {
    Rank(rank::Rank) = "rank",
    Fit(fit::Fit) = "fit",
    Select(select::Select) = "select",
    Reduct(reduct::Reduct) = "reduct",
    Evaluate(evaluate::Evaluate) = "evaluate",
    Apply(apply::Apply) = "apply",
    Bootstrap(bootstrap::Bootstrap) = "bootstrap",
    Compare(compare::Compare) = "compare",
    Extract(documents::Extract) = "extract",
    Resolve(resolve::Resolve) = "resolve",
    ApplyDocuments(documents::ApplyDocuments) = "apply",
    Score(documents::Score) = "score",
    CorpusReduct(documents::CorpusReduct) = "reduct",
    Jia(jia::Jia) = "study jia",
    Sweep(sweep::Sweep) = "sweep",
    Dusek(dusek::Dusek) = "study dusek",
}
