//! The one list of operations and of the kinds of run that they make. What it exports is the library's API.

use clap::Subcommand;
use serde::{Deserialize, Deserializer, de};

pub use super::answers::{Difference, Interval, Recorded, Results, Written};
pub use super::apply::predict::PredictRequest;
pub use super::apply::{Applied, ApplyRequest};
pub use super::compare::ablate::{AblateRequest, full_model::FullModel, spec::Modes};
pub use super::compare::benchmark::{BenchmarkRequest, entries::MethodRequest};
pub use super::compare::bootstrap::BootstrapRequest;
pub use super::compare::evaluate::EvaluateRequest;
pub use super::compare::paired::CompareRequest;
pub use super::compare::resampling::ResamplingRequest;
pub use super::compare::table::{ScoreTable, SystemScores, TableRequest, TestedScore};
pub use super::coref::errors::{Breakdown, ErrorAnalysis, ErrorsRequest, Grouping, TypeCount};
pub use super::coref::extract::{ExtractRequest, Extracted};
pub use super::coref::features::{FeaturesRequest, PairFeature};
pub use super::coref::resolve::{
    ResolveRequest, Resolved, corpora::ScoredUpTo, linker::System, mentions::Mentions, zeros::Zeros,
};
pub use super::coref::score::{Average, ScoreRequest};
pub use super::coref::vectors::{EmbedRequest, ImportVectorsRequest, StoredVectors};
pub use super::data::datasets::{Contents, DatasetsRequest};
pub use super::data::derive::{DeriveRequest, Derived};
pub use super::data::describe::DescribeRequest;
pub use super::data::export::{ExportRequest, Exported};
pub use super::data::import::ImportRequest;
pub use super::data::import_corpus::ImportCorpusRequest;
pub use super::data::stored::{Imported, ImportedCorpus, Stored};
pub use super::data::subset::SubsetRequest;
pub use super::flags::reading::{CorpusReading, TableReading};
pub use super::flags::{RunName, learners::Learners};
pub use super::publish::bundle::{BundleRequest, Bundled, BundledContent};
pub use super::publish::cite::{Citation, CiteRequest};
pub use super::publish::history::HistoryRequest;
pub use super::publish::plot::{PlotRequest, Plotted, Width};
pub use super::publish::report::ReportRequest;
pub use super::publish::reproduce::{ReproduceRequest, Reproduced, Reproduction};
pub use super::runs::labels::{Labelled, NameRequest, NoteRequest, TagRequest, Tagged};
pub use super::runs::list::{RunSummary, RunsRequest, moment::Moment};
pub use super::runs::model::{ModelRequest, StoredModel};
pub use super::runs::predictions::{PredictionsRequest, RunRows};
pub use super::runs::show::{ShowRequest, Shown};
pub use super::runs::sql::SchemaRequest;
pub use super::runs::sql::query::{QueryAnswer, QueryRequest};
pub use super::runs::steps::StepsRequest;
pub use super::studies::demo::{DemoRequest, Tour};
pub use super::studies::{StudyRequest, dusek::DusekRequest, jia::JiaRequest};
pub use super::tables::discover::{DiscoverRequest, Discoveries, TestedCluster};
pub use super::tables::explain::ExplainRequest;
pub use super::tables::select::{SelectRequest, spec::On};
pub use super::tables::{
    features::Features, fit::FitRequest, rank::RankRequest, reduct::ReductRequest,
    training::TrainingRequest,
};
pub use super::upkeep::doctor::{Checkup, DoctorRequest};
pub use super::upkeep::{
    backup::BackupRequest, compact::CompactRequest, delete::DeleteRequest, merge::MergeRequest,
};
pub use super::workspace::Workspace;
pub use crate::store::{Compacted, Merged, SchemaEntry};

use super::operation::{Context, Operation};
use super::{apply, compare, coref, runs, studies, sweep, tables, upkeep};
use crate::engine::{Kind, Spec};
use crate::error::Result;
use crate::render::Page;

/// Each entry is a command with its request; then the method of [`Workspace`] with its answer; then the kinds of run
/// that it makes, each with the tag that it is stored under and the words that it is typed as.
macro_rules! operations {
    ($($task:literal {$(
        $command:ident($request:ty) $(=> $method:ident: $answer:ty)? $(, runs $kind:ty[$tag:literal, $words:literal])*;
    )*})*) => {
        /// The commands that use the store, in the order of `help`.
        #[derive(Subcommand)]
        #[expect(clippy::large_enum_variant, reason = "there is one at a time")]
        pub(crate) enum Work {
            $($($command($request),)*)*
        }

        impl Work {
            /// The headings of `help`, each with the number of commands under it.
            pub const TASKS: &[(&str, usize)] = &[$(($task, [$(stringify!($command)),*].len()),)*];

            pub fn execute(self, context: &Context) -> Result<Page> {
                match self {
                    $($(Self::$command(mut request) => {
                        request.adapt(context);
                        request.page(request.perform(context.workspace)?, context)
                    })*)*
                }
            }
        }

        impl Workspace {$($($(
            #[doc = concat!("Does what a [`", stringify!($request), "`] asks.")]
            pub fn $method(&self, request: &$request) -> Result<$answer> {
                self.perform(|workspace| request.perform(workspace))
            }
        )?)*)*}

        // Any run can be swept, so a sweep has no command of its own.
        kinds!(sweep::Sweep["sweep", "sweep"] $($($($kind[$tag, $words])*)*)*);
    };
}

macro_rules! kinds {
    ($($kind:ty[$tag:literal, $words:literal])*) => {
        $(impl Kind for $kind {
            fn tag(&self) -> &'static str {
                $tag
            }

            fn words(&self) -> &'static str {
                $words
            }

            fn fields(&self) -> serde_json::Result<serde_json::Value> {
                serde_json::to_value(self)
            }
        })*

        fn read_spec(stored: &serde_json::Value) -> serde_json::Result<Spec> {
            match stored[Spec::TAG_FIELD].as_str().unwrap_or_default() {
                $($tag => <$kind>::deserialize(stored).map(Spec::from),)*
                tag => Err(de::Error::custom(format!("it is of the unknown kind '{tag}'"))),
            }
        }
    };
}

impl<'de> Deserialize<'de> for Spec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_spec(&Deserialize::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

operations! {
    "Start here" {
        Demo(DemoRequest) => demo: Tour;
    }
    "Bring in data" {
        Import(ImportRequest) => import: Imported;
        ImportCorpus(ImportCorpusRequest) => import_corpus: ImportedCorpus;
        Datasets(DatasetsRequest) => datasets: Contents;
        Describe(DescribeRequest) => describe: Stored;
        Derive(DeriveRequest) => derive: Derived;
        Subset(SubsetRequest) => subset: Stored;
        Export(ExportRequest) => export: Exported;
    }
    "Find the features that matter" {
        Select(SelectRequest) => select: Recorded, runs tables::select::spec::Select["select", "select"];
        Discover(DiscoverRequest) => discover: Discoveries, runs tables::discover::spec::Discover["discover", "discover"];
        Rank(RankRequest) => rank: Recorded, runs tables::rank::Rank["rank", "rank"];
        Fit(FitRequest) => fit: Recorded, runs tables::fit::spec::Fit["fit", "fit"];
        Ablate(AblateRequest) => ablate: Recorded, runs compare::ablate::spec::Ablate["ablate", "ablate"];
        Reduct(ReductRequest) => reduct: Recorded,
            runs tables::reduct::spec::Reduct["reduct", "reduct"],
            runs tables::reduct::spec::CorpusReduct["corpus-reduct", "reduct"];
    }
    "Resolve coreference" {
        Resolve(ResolveRequest) => resolve: Resolved, runs coref::resolve::spec::Resolve["resolve", "resolve"];
        Features(FeaturesRequest) => features: Vec<PairFeature>;
        Extract(ExtractRequest) => extract: Extracted, runs coref::extract::Extract["extract", "extract"];
        Embed(EmbedRequest) => embed: StoredVectors;
        ImportVectors(ImportVectorsRequest) => import_vectors: StoredVectors;
        Score(ScoreRequest) => score: Recorded,
            runs coref::score::Score["score", "score"],
            runs coref::rescore::Rescore["rescore", "score"];
        Errors(ErrorsRequest) => errors: ErrorAnalysis;
    }
    "Use a model" {
        Apply(ApplyRequest) => apply: Applied,
            runs apply::table::Apply["apply", "apply"],
            runs apply::documents::ApplyDocuments["apply-documents", "apply"];
        Explain(ExplainRequest) => explain: Recorded, runs tables::explain::spec::Explain["explain", "explain"];
        Predict(PredictRequest) => predict: Written;
    }
    "Compare" {
        Bootstrap(BootstrapRequest) => bootstrap: Recorded, runs compare::bootstrap::Bootstrap["bootstrap", "bootstrap"];
        Compare(CompareRequest) => compare: Recorded, runs compare::paired::Compare["compare", "compare"];
        Benchmark(BenchmarkRequest) => benchmark: Recorded, runs compare::benchmark::spec::Benchmark["benchmark", "benchmark"];
        Evaluate(EvaluateRequest) => evaluate: Recorded, runs compare::evaluate::Evaluate["evaluate", "evaluate"];
        Study(StudyRequest) => study: Recorded,
            runs studies::dusek::spec::Dusek["dusek", "study dusek"],
            runs studies::jia::spec::Jia["jia", "study jia"];
    }
    "Find and read runs" {
        Runs(RunsRequest) => runs: Vec<RunSummary>;
        Show(ShowRequest) => show: Shown;
        Steps(StepsRequest) => steps: RunRows;
        Model(ModelRequest) => model: StoredModel;
        Predictions(PredictionsRequest) => predictions: RunRows;
        Name(NameRequest) => name: Labelled;
        Tag(TagRequest) => tag: Tagged;
        Note(NoteRequest) => note: Labelled;
        Sql(runs::sql::SqlRequest);
        Query(QueryRequest) => query: QueryAnswer;
        Schema(SchemaRequest) => schema: Vec<SchemaEntry>;
    }
    "Write the paper" {
        Table(TableRequest) => table: ScoreTable;
        Plot(PlotRequest) => plot: Plotted;
        Report(ReportRequest) => report: i64;
        Cite(CiteRequest) => cite: Citation;
        History(HistoryRequest) => history: Vec<String>;
        Reproduce(ReproduceRequest) => reproduce_runs: Reproduction;
        Bundle(BundleRequest) => bundle: Bundled;
    }
    "Look after the store" {
        Resume(upkeep::resume::ResumeRequest);
        Merge(MergeRequest) => merge: Merged;
        Delete(DeleteRequest) => delete: usize;
        Compact(CompactRequest) => compact: Compacted;
        Backup(BackupRequest) => backup: std::path::PathBuf;
        Doctor(DoctorRequest) => doctor: Checkup;
    }
}
