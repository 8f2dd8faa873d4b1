//! A request is its command's flags: both make the same run, and the help tells the defaults that the run uses.

use coreflab::*;

use crate::lab::Lab;

fn workspace_with_demo(lab: &Lab) -> Workspace {
    let workspace = Workspace::open(lab.path("library.db")).unwrap();
    let mut demo = DemoRequest::default();
    demo.data_only = true;
    workspace.demo(&demo).unwrap();
    workspace
}

fn digest(workspace: &Workspace, run: &Recorded) -> String {
    workspace.results(run.id).unwrap().digest
}

#[test]
fn a_resolver_is_trained_applied_scored_and_examined_from_rust() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    let workspace = workspace_with_demo(&lab);
    let mut resolve = ResolveRequest::new("demo");
    resolve.system = Some(System::Soon);
    let resolver = workspace.resolve(&resolve).unwrap().run;
    assert_eq!(
        digest(&workspace, &resolver),
        lab.digest("resolve demo --system soon")
    );

    let (key, response) = (lab.path("key.conllu"), lab.path("response.conllu"));
    let mut export = ExportRequest::new("demo");
    (export.split, export.out) = (Some(Split::Test), Some(key.clone()));
    workspace.export(&export).unwrap();
    let mut apply = ApplyRequest::new(resolver.id, &key);
    apply.out = Some(response.clone());
    let written = workspace.apply(&apply).unwrap().written.unwrap();
    let Stored::Corpus(corpus) = workspace.describe(&DescribeRequest::new("demo")).unwrap() else {
        panic!("the demo is a corpus");
    };
    assert_eq!(written.count, corpus.documents()[2]);

    let mut score = ScoreRequest::new(key, response);
    score.rules.matching = Some(Matching::Exact);
    let scored = workspace.score(&score).unwrap();
    let conll = |run: &Recorded| {
        let estimates = workspace.results(run.id).unwrap().estimates;
        estimates
            .into_iter()
            .find(|estimate| estimate.metric == "conll_f")
            .unwrap()
            .value
    };
    assert_eq!(conll(&scored), conll(&resolver));
    let errors = workspace.errors(&ErrorsRequest::new("last")).unwrap();
    assert_eq!(errors.types.len(), 7);
    assert!(errors.types.iter().any(|errors| errors.conll_gain > 0.0));
}

#[test]
fn an_ablation_and_a_benchmark_are_the_runs_that_their_commands_make() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    let workspace = workspace_with_demo(&lab);
    let mut ablate = AblateRequest::new("demo");
    (ablate.groups, ablate.reps) = (vec!["sentDist".into()], Some(100));
    ablate.full.resolve.features = Some(FeatureSet::Soon);
    let typed = lab.digest("ablate demo --groups sentDist --reps 100 --features soon");
    assert_eq!(
        digest(&workspace, &workspace.ablate(&ablate).unwrap()),
        typed
    );

    ablate.full.resolve.on = Some(ScoredUpTo::Dev);
    let on_dev = workspace.ablate(&ablate).unwrap().id;
    let scored =
        format!("SELECT DISTINCT split FROM metrics WHERE run_id > {on_dev} AND name = 'conll_f'");
    assert_eq!(
        workspace.sql(&scored).unwrap().rows,
        [[Value::Text("dev".into())]]
    );

    let methods = vec!["tree=fit --learner tree".parse().unwrap()];
    let benchmark = workspace
        .benchmark(&BenchmarkRequest::new(["demo_pairs".into()], methods))
        .unwrap();
    let typed = lab.digest("benchmark demo_pairs --method 'tree=fit --learner tree'");
    assert_eq!(digest(&workspace, &benchmark), typed);
}

#[test]
fn runs_are_labelled_listed_read_and_bundled_from_rust() {
    let lab = Lab::new();
    let workspace = workspace_with_demo(&lab);
    let mut fit = FitRequest::new("demo_pairs");
    fit.training.learners = Learners::named(["tree"]);
    let run = workspace.fit(&fit).unwrap().id;
    workspace.name(&NameRequest::new(run, "plain")).unwrap();
    workspace.tag(&TagRequest::new("@plain", ["a,b"])).unwrap();
    let mut tagged = RunsRequest::default();
    tagged.tags = vec!["a,b".into()];
    let listed = workspace.runs(&tagged).unwrap();
    assert_eq!(
        (listed[0].id, listed[0].name.as_deref()),
        (run, Some("plain"))
    );

    let shown = workspace.show(&ShowRequest::new(run)).unwrap();
    let (_, metrics) = shown
        .tables()
        .into_iter()
        .find(|(name, _)| *name == "metrics")
        .unwrap();
    let f1 = Value::Real(listed[0].estimate.as_ref().unwrap().value);
    assert_eq!(
        metrics.rows.last().unwrap()[..2],
        [Value::Text("test".into()), f1]
    );
    assert!(
        workspace
            .model(&ModelRequest::new(run))
            .unwrap()
            .nodes
            .rows
            .len()
            > 1
    );

    let bundle = lab.path("bundle.db");
    workspace
        .bundle(&BundleRequest::new([run.into()], &bundle))
        .unwrap();
    let mut everything = ReproduceRequest::default();
    everything.all = true;
    let found = Workspace::open(bundle)
        .unwrap()
        .reproduce_runs(&everything)
        .unwrap();
    assert_eq!(found.runs[0].verdict, Verdict::Identical);
}

#[test]
fn what_the_parser_would_refuse_is_refused_from_rust_too() {
    let lab = Lab::new();
    let workspace = workspace_with_demo(&lab);
    let mut reduct = ReductRequest::new("demo_pairs");
    reduct.discretize = Some("coarsely".into());
    let mut table = TableRequest::new([]);
    table.reps = Some(0);
    let faults = [
        workspace.reduct(&reduct).err(),
        workspace.table(&table).err(),
        workspace
            .derive(&DeriveRequest::new("demo_pairs", "same"))
            .err(),
        workspace.delete(&DeleteRequest::default()).err(),
        workspace
            .benchmark(&BenchmarkRequest::new(["demo_pairs".into()], []))
            .err(),
        workspace
            .evaluate(&EvaluateRequest::new("absent.csv", "class"))
            .err(),
        workspace.reproduce_runs(&ReproduceRequest::default()).err(),
    ];
    for fault in faults {
        assert!(matches!(fault, Some(Error::Usage(_))), "{fault:?}");
    }
}

#[test]
fn the_help_of_resolve_gives_the_settings_that_a_run_starts_from() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    let help = Vec::from_iter(lab.ok("help resolve").split_whitespace()).join(" ");
    let run = lab.run("resolve demo");
    for flag in ["trees", "rate", "leaves", "column-share"] {
        let value: String = lab.value(&format!(
            "SELECT value FROM params WHERE run_id = {run} AND name = '{flag}'"
        ));
        assert!(
            help.contains(&format!("--{flag} {value} ")),
            "{flag} is {value}: {help}"
        );
    }
}

#[test]
fn an_ablation_refuses_the_flags_of_the_other_model_and_of_a_single_run() {
    let lab = Lab::new();
    lab.ok("demo --data-only");
    assert!(
        lab.misused("ablate demo --one-hot")
            .contains("has no --one-hot")
    );
    assert!(
        lab.misused("ablate demo_pairs --link best")
            .contains("has no --link")
    );
    assert!(
        lab.misused("ablate demo --features son")
            .contains("did you mean 'soon'")
    );
    assert!(
        lab.misused("ablate demo --out x.conllu")
            .contains("unexpected argument")
    );
}
