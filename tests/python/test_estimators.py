import errno
import os
import re
import sys
import time
from pathlib import Path

import coreflab
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def estimator_that(act):
    """Its class is local, as one in a notebook is, so it travels by value."""
    class Own:
        def fit(self, X, y):
            act(X)
            self.tree = DecisionTreeClassifier(random_state=0).fit(X, y)

        def predict(self, X):
            return self.tree.predict(X)

    return Own()


def test_an_estimator_searches_and_predicts(lab, frame):
    run = lab.select("d", learner=DecisionTreeClassifier(), search="greedy", start=["signal"])
    assert run.selected == ["signal", "colour"]
    assert (run.model().predict(frame) == frame.y).mean() > 0.95


def test_the_seed_reaches_the_estimator_and_threads_change_nothing(lab, frame):
    def chances(**flags):
        return lab.fit("d", learner=ExtraTreesClassifier(3), **flags).model().predict_proba(frame[240:])

    assert np.array_equal(chances(seed=1, threads=1), chances(seed=1, threads=2))
    assert not np.array_equal(chances(seed=1), chances(seed=2))


def test_stored_code_runs_only_when_trusted(lab, frame, tmp_path):
    mark = tmp_path / "ran"
    run = lab.fit("d", learner=estimator_that(lambda X: mark.touch()))
    mark.unlink()
    lab.bundle(run, out=tmp_path / "bundle.db")
    other = coreflab.open(tmp_path / "other.db")
    other.merge(tmp_path / "bundle.db")
    copy = other.run("last")
    assert str(copy) and copy._repr_html_() and other.doctor().faults == 0
    assert list(other.reproduce(copy).result) == ["cannot run"]
    with pytest.raises(coreflab.Error, match="trust"):
        copy.model().predict(frame)
    assert not mark.exists()
    assert list(other.reproduce(copy, trust=True).result) == ["identical"]
    assert mark.exists()


def test_a_citation_names_a_pickled_estimator_without_its_bytes(lab):
    run = lab.fit("d", learner=SVC())
    compared = lab.compare([run, lab.fit("d", learner=SVC(C=3))], reps=100)
    for shown in (lab.cite(run, format="table"), lab.show(run, format="latex"), lab.show(compared, format="latex")):
        assert "pickle:SVC:…" in str(shown) and "SVC:eJ" not in str(shown)
    assert "pickle:SVC:eJ" in lab.cite(run).command
    assert "pickle:SVC:eJ" in str(lab.history(run, format="table"))


def test_an_exception_arrives_with_its_traceback(lab):
    with pytest.raises(coreflab.Error, match="(?s)in fit.*ZeroDivisionError"):
        lab.fit("d", learner=estimator_that(lambda X: 1 / 0))


def test_a_hung_worker_fails_the_run(lab):
    with pytest.raises(coreflab.Error, match="timeout"):
        lab.fit("d", learner=estimator_that(lambda X: time.sleep(600)), timeout=1)


def test_a_run_goes_on_after_its_worker_died(lab, tmp_path):
    mended = tmp_path / "mended"
    fragile = estimator_that(lambda X: X.shape[1] > 4 and not mended.exists() and os._exit(3))
    with pytest.raises(coreflab.Error):
        lab.select("d", learner=fragile, search="greedy", start=["signal"])
    assert lab.run("last").status == "failed" and len(lab.run("last").steps) > 1
    mended.touch()
    assert lab.resume("last", trust=True).selected == ["signal", "colour"]


def test_an_estimator_enters_a_benchmark_an_ablation_and_a_resolver(lab):
    tree = DecisionTreeClassifier(max_depth=4)
    methods = {"own": coreflab.method("fit", learner=tree), "knn": "fit --learner knn"}
    lab.benchmark("d", method=methods, outer=2, repeats=1)
    assert set(lab.sql("SELECT status FROM runs").status) == {"done"}
    assert lab.ablate("d", learner=tree).status == "done"
    lab.demo(data_only=True)
    run = lab.resolve("demo", system="soon", learner=tree)
    assert lab.sql(f"SELECT value FROM metrics WHERE run_id = {run.id} AND name = 'conll_f'").value.min() > 0.5


def test_a_pipelines_first_step_decides_on_a_frame(lab):
    by_name = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    searched = GridSearchCV(make_pipeline(by_name, DecisionTreeClassifier()), {}, cv=2)
    scaled = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=10))
    for estimator in (searched, scaled):
        assert lab.fit("d", learner=estimator, threads=1).metrics.accuracy.min() > 0.9


def test_margins_between_pairs_of_classes_are_not_taken_for_the_classes(lab, frame):
    lab.import_table("three", (frame[["signal"]], np.digitize(frame.signal, [-0.5, 0.5])))
    pipeline = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo"))
    assert lab.fit("three", learner=pipeline, threads=1).metrics.auc.min() > 0.95


OWN = """
import os, pickle
class Own:
    def fit(self, X, y):
        import helper
        assert X.shape[1] < 4 or os.path.exists("mended")
        self.first = y[0]
    def predict(self, X):
        return [self.first] * len(X)
def make():
    own = Own()
    own.setting = open("setting.txt").read()
    return own
"""


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"own.py": OWN, "helper.py": "", "setting.txt": ""}.items():
        Path(name).write_text(text)


def test_the_working_folder_hides_no_module_of_pythons_own(lab, own_module, monkeypatch):
    monkeypatch.syspath_prepend(".")
    for name in ("copy.py", "random.py", "numbers.py", "mended"):
        Path(name).write_text("raise SystemExit(3)")
    assert lab.fit("d", estimator="own:make", threads=1).status == "done"


@pytest.mark.skipif(sys.version_info < (3, 11), reason="it needs PYTHONSAFEPATH")
def test_nor_does_it_in_the_processes_of_joblib(lab, own_module):
    for name in ("copy.py", "numbers.py", "fractions.py"):
        Path(name).write_text("raise SystemExit(3)")
    assert lab.fit("d", learner=BaggingClassifier(n_estimators=2, n_jobs=2), threads=1).status == "done"


@pytest.mark.parametrize("arguments", [(errno.ENOSPC,), (errno.ENOSPC, "No space left on device")])
def test_a_full_disk_is_a_passing_failure(lab, tmp_path, arguments):
    def write(X):
        if not (tmp_path / "freed").exists():
            raise OSError(*arguments)

    methods = {"own": coreflab.method("fit", learner=estimator_that(write)), "tree": "fit --learner tree"}
    with pytest.raises(coreflab.Error, match="resume"):
        lab.benchmark("d", method=methods, threads=1)
    (tmp_path / "freed").touch()
    lab.resume(1, trust=True, threads=1)
    assert set(lab.sql("SELECT status FROM runs").status) == {"done"}


@pytest.mark.parametrize(("file", "named"), [("own.py", "own"), ("helper.py", "helper"), ("setting.txt", "own:make")])
def test_resume_refuses_the_steps_of_another_version(lab, own_module, file, named):
    with pytest.raises(coreflab.Error, match="AssertionError"):
        lab.select("d", estimator="own:make", search="greedy", start=["signal"], threads=1)
    Path("mended").touch()
    original = Path(file).read_text()
    Path(file).write_text(original + "# edited")
    with pytest.raises(coreflab.Error, match=f"another version of its estimator: {named} was"):
        lab.resume("last", trust=True)
    Path(file).write_text(original)
    assert lab.resume("last", trust=True).status == "done"


def test_a_bundle_names_the_modules_that_a_reviewer_lacks(lab, own_module, capsys):
    Path("mended").touch()
    runs = [lab.fit("d", estimator=name, threads=1) for name in ("own:make", "sklearn.svm:SVC")]
    lab.bundle(runs, out="bundle.db")
    assert re.findall(r"module\s'(\w+)'", capsys.readouterr().err) == ["helper", "own"]


def test_a_benchmark_gives_the_score_after_its_worker_was_killed_once(lab, tmp_path):
    mended = tmp_path / "mended"
    fragile = estimator_that(lambda X: mended.exists() or os.kill(os.getpid(), 9))
    broken = estimator_that(lambda X: 1 / 0)
    methods = {"fragile": coreflab.method("fit", learner=fragile), "broken": coreflab.method("fit", learner=broken)}
    with pytest.raises(coreflab.Error, match="resume"):
        lab.benchmark("d", method=methods, threads=1)
    mended.touch()
    assert lab.resume("last", trust=True).status == "done"
    assert list(lab.sql("SELECT method FROM benchmark_scores").method) == ["fragile"]
