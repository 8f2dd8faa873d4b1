//! Runs, and the steps that make their data.
//!
//! A run is a pure function of a spec, its inputs' contents and a seed, and emits rows as it goes.

pub mod ablate;
pub mod apply;
pub mod apply_documents;
mod apply_pairs;
mod baseline;
pub mod benchmark;
mod benchmark_method;
pub mod bootstrap;
pub mod chains;
mod classifier;
mod command_line;
pub mod compare;
pub mod dusek;
pub mod evaluate;
pub mod evidence;
pub mod exposure;
pub mod extract;
mod final_fit;
pub mod fit;
pub mod flags;
pub mod held_out;
mod importance;
pub mod jia;
mod journal;
mod lab;
pub mod limits;
pub mod link_scores;
mod memory;
mod model_rows;
pub mod outcomes;
mod outer;
pub mod rank;
pub mod reduct;
pub mod resolve;
mod resolve_corpora;
mod resolve_pairs;
mod resolve_reading;
pub mod resolve_vectors;
pub mod resolve_zeros;
mod revision;
mod run;
pub mod score;
pub mod select;
pub mod select_chains;
mod selection;
mod shared_flags;
mod spec;
mod stability;
pub mod steps;
pub mod sweep;
pub mod training;
pub mod words;

pub use classifier::Classifier;
pub use lab::{Lab, Progress};
pub use run::{Run, Verdict, thread_pool};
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
    Extract(extract::Extract) = "extract",
    Resolve(resolve::Resolve) = "resolve",
    ApplyDocuments(apply_documents::ApplyDocuments) = "apply",
    Score(score::Score) = "score",
    CorpusReduct(reduct::CorpusReduct) = "reduct",
    Jia(jia::Jia) = "study jia",
    Ablate(ablate::Ablate) = "ablate",
    Benchmark(benchmark::Benchmark) = "benchmark",
    Sweep(sweep::Sweep) = "sweep",
    Dusek(dusek::Dusek) = "study dusek",
}
