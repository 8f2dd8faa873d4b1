import os
import time

import coreflab
import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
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
