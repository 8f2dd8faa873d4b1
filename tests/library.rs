//! The public Rust API, as another crate sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use coreflab::{
    Basis, CancelToken, CompareRequest, Error, Features, FitRequest, ImportRequest, Learners, On,
    RankRequest, SelectRequest, Strategy, Value, Verdict, Workspace,
};

const PAIRS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/synthetic-pairs.csv");

fn workspace_with_pairs() -> (tempfile::TempDir, Workspace) {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(folder.path().join("lab.db")).unwrap();
    let mut import = ImportRequest::new("pairs", PAIRS);
    import.split = Some([60.0, 20.0, 20.0]);
    import.group = Some("anaph_id".into());
    workspace.import(&import).unwrap();
    (folder, workspace)
}

fn greedy_search() -> SelectRequest {
    let mut request = SelectRequest::new("pairs");
    request.training.learners = Learners::named(["knn"]);
    request.searches = vec![Strategy::Greedy];
    request
}

#[test]
fn an_operation_is_the_run_that_its_command_makes() {
    let (_folder, workspace) = workspace_with_pairs();
    let own = workspace.select(&greedy_search()).unwrap();
    let status = std::process::Command::new(env!("CARGO_BIN_EXE_coreflab"))
        .args("select pairs --learner knn --search greedy --db".split(' '))
        .arg(workspace.path())
        .output()
        .unwrap()
        .status;
    assert!(status.success());
    let typed = workspace.find_run("last").unwrap();
    assert_ne!(typed, own.id);
    let [own, typed] = [own.id, typed].map(|run| workspace.results(run).unwrap());
    assert_eq!(own.digest, typed.digest);
    assert!(!own.selected.is_empty());
    assert_eq!(own.estimates[0].basis, Basis::Test);
}

#[test]
fn features_of_a_run_bring_what_it_saw() {
    let (_folder, workspace) = workspace_with_pairs();
    let mut search = greedy_search();
    search.on = Some(On::Test);
    let search = workspace.select(&search).unwrap().id;
    let mut fit = FitRequest::new("pairs");
    fit.training.learners = Learners::named(["tree"]);
    fit.features = Features::ChosenBy(search);
    let fit = workspace.fit(&fit).unwrap().id;
    let results = workspace.results(fit).unwrap();
    assert!(results.selected_on_test && results.estimates.is_empty());

    let comparison = workspace.compare(&CompareRequest::new([search, fit]));
    let results = workspace.results(comparison.unwrap().id).unwrap();
    assert_eq!(results.differences[0].runs, (search, fit));
}

#[test]
fn a_cancelled_search_keeps_its_steps_and_resumes_to_the_same_digest() {
    let (_folder, workspace) = workspace_with_pairs();
    let (token, reports) = (CancelToken::default(), Arc::new(AtomicUsize::new(0)));
    let (raised, counted) = (token.clone(), Arc::clone(&reports));
    let watched = workspace.clone().with_cancel_token(token);
    let watched = watched.with_progress(move |progress| {
        counted.fetch_add(1, Ordering::Relaxed);
        if progress.what == "steps" && progress.done >= 5 {
            raised.cancel();
        }
    });
    let Err(Error::RunInterrupted { run }) = watched.select(&greedy_search()) else {
        panic!("the search was not stopped");
    };
    assert!(reports.load(Ordering::Relaxed) > 5);
    let steps = workspace.sql("SELECT count(*) > 5 FROM steps").unwrap();
    assert_eq!(steps.rows, [[Value::Integer(1)]]);

    workspace.resume(run).unwrap();
    let unbroken = workspace.select(&greedy_search()).unwrap().id;
    let digest = |run| workspace.results(run).unwrap().digest;
    assert_eq!(digest(run), digest(unbroken));
    assert_eq!(workspace.reproduce(run), Ok(Verdict::Identical));
}

#[test]
fn errors_have_kinds_and_store_nothing() {
    let (_folder, workspace) = workspace_with_pairs();
    let unknown = workspace.rank(&RankRequest::new("pears"));
    assert!(matches!(unknown, Err(Error::NotFound { name, .. }) if name == "pears"));
    let absent = workspace.import(&ImportRequest::new("t", "absent.csv"));
    assert!(matches!(absent, Err(Error::File { path, .. }) if path.ends_with("absent.csv")));
    let mut fit = FitRequest::new("pairs");
    fit.training.folds = Some(1);
    assert!(matches!(workspace.fit(&fit), Err(Error::Usage(_))));
    assert!(workspace.sql("SELECT * FROM runs").unwrap().rows.is_empty());
}
