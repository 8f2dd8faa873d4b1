import os
import subprocess

import coreflab
import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.tree import DecisionTreeClassifier

X = pd.DataFrame(np.random.default_rng(3).normal(size=(90, 2)), columns=["signal", "noise"])
IS_HIGH = X.signal > 0
LABELS = {
    "bool": IS_HIGH,
    "int": IS_HIGH.map({True: 10, False: 2}),
    "whole float": IS_HIGH.astype(float),
    "float": IS_HIGH + 0.5,
    "digits": IS_HIGH.map({True: "10", False: "2"}),
    "words for truth": IS_HIGH.astype(str),
    "spaces and accents": IS_HIGH.map({True: " e\u0301", False: "e\u0301"}),
    "ordered": IS_HIGH.map({True: "high", False: "low"}).astype(pd.CategoricalDtype(["low", "mid", "high"], True)),
    "float32": IS_HIGH.map({True: 0.1, False: 0.3}).astype("float32"),
    "one and one": IS_HIGH.map({True: "1", False: "1.0"}),
    "datetime": (TIMES := pd.to_datetime(IS_HIGH.map({True: "2020-01-01 00:00", False: "2021-02-03 04:05"}))),
    "zoned": TIMES.dt.tz_localize("Europe/Prague"),
    "date": TIMES.dt.date,
    "duration": TIMES - TIMES.max(),
    "coded": IS_HIGH.astype(int).astype("category"),
}


@pytest.fixture
def lab(tmp_path):
    return coreflab.open(tmp_path / "study.db", quiet=True)


@pytest.mark.parametrize("y", LABELS.values(), ids=LABELS)
def test_a_label_keeps_its_type_in_frames_and_models(lab, y):
    lab.import_table("t", X.assign(y=y))
    lab.subset("t", where="noise < 100", as_="derived")
    lab.fit("derived", learner="tree")
    run = coreflab.open(lab.path).run("last")
    pd.testing.assert_series_equal(run.frame().y, y, check_names=False)
    for predictions in (lab.predictions(run), lab.predictions(lab.apply(run, X.assign(y=y)))):
        pd.testing.assert_series_equal(predictions.gold, y, check_names=False)
        pd.testing.assert_series_equal(predictions.predicted, y, check_names=False)
    model = run.model()
    assert list(map(repr, model.predict(X).tolist())) == list(map(repr, y.to_numpy().tolist()))
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()


def test_the_latest_import_of_one_content_gives_the_type_and_changes_no_old_run(lab):
    runs = []
    for y in (LABELS["digits"], LABELS["int"], LABELS["int"].astype(float), LABELS["bool"]):
        lab.import_table("t", X.assign(y=y))
        assert lab.frame("t").y.dtype == y.dtype
        run = lab.fit("t", learner="tree")
        runs.append((run, y, str(lab.history(run, format="table"))))
    for run, y, history in runs:
        assert repr(run.model().classes_.tolist()) == repr(sorted(set(y)))
        pd.testing.assert_series_equal(run.frame().y, y, check_names=False)
        assert str(lab.history(run, format="table")) == history
    assert lab.doctor().faults == 0


@pytest.mark.parametrize("kind", ["bool", "int", "whole float", "float32", "digits"])
def test_typed_files_keep_the_labels_type(lab, tmp_path, kind):
    table, out = X.assign(flag=X.noise > 0, y=LABELS[kind]), tmp_path / "out.parquet"
    imported = lab.import_table("t", table)
    lab.apply(lab.fit("t", learner="tree"), table, out=tmp_path / "answers.arrow")
    answers = pd.read_feather(tmp_path / "answers.arrow")
    pd.testing.assert_frame_equal(answers[list(table)], table)
    lab.export("t", out=out)
    for written in (answers.predicted, pd.read_parquet(out).y):
        pd.testing.assert_series_equal(written, table.y, check_names=False)
    assert lab.import_table("back", out).hash == imported.hash


def test_an_export_to_csv_tells_of_spaces_that_an_import_drops(lab, tmp_path, capfd):
    lab.import_table("t", X.assign(y=IS_HIGH.map({True: " the", False: "the"})))
    command = [os.environ["COREFLAB_BIN"], "--db", lab.path, "export", "t", "--out"]
    for file, is_told in (("t.csv", True), ("t.parquet", False)):
        subprocess.run([*command, tmp_path / file], check=True)
        assert ("' the'" in capfd.readouterr().err) == is_told


def test_intervals_are_passed_as_their_text(lab):
    table = X.assign(noise=pd.cut(X.noise, 3), y=pd.cut(X.signal, [-9, 0, 9]))
    lab.import_table("t", table)
    run = lab.fit("t", learner="tree")
    pd.testing.assert_series_equal(run.frame().y, table.y.cat.rename_categories(str))
    assert (run.model().predict(table) == table.y.astype(str)).all()


@pytest.mark.parametrize("kind", ["bool", "whole float", "digits"])
def test_an_estimator_gets_the_labels_own_values(lab, kind):
    expected = repr(np.unique(LABELS[kind]).tolist())

    class Checking:
        def fit(self, X, y):
            assert repr(np.unique(y).tolist()) == expected
            self.first = y[0]

        def predict(self, X):
            return [self.first] * len(X)

    lab.import_table("t", X.assign(y=LABELS[kind]))
    assert lab.fit("t", learner=Checking(), threads=1).status == "done"


def test_an_estimator_that_needs_them_gets_classes_from_zero(lab):
    class FromZero(DecisionTreeClassifier):
        def fit(self, X, y):
            if np.unique(y).tolist() != [0, 1]:
                raise ValueError("Invalid classes inferred from unique values of `y`")
            return super().fit(X, y)

    y = LABELS["ordered"].astype(str)
    lab.import_table("t", X.assign(y=y), test=X[:2].assign(y="absent from training"))
    model = lab.fit("t", learner=FromZero(), threads=1).model()
    assert (model.predict(X) == y).all()
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()


@pytest.mark.parametrize("y", [IS_HIGH, 3 * X.signal], ids=["classifier", "regressor"])
def test_scikit_learn_inspects_a_stored_model(lab, y):
    lab.import_table("t", X.assign(y=y))
    model = lab.fit("t", learner="tree").model()
    assert model.score(X.to_numpy(), y) == model.score(X, y) > 0.8
    assert permutation_importance(model, X, y, n_repeats=1, random_state=0).importances_mean.argmax() == 0
    low, high = partial_dependence(model, X, ["signal"], grid_resolution=2)["average"][0]
    assert low < high
    assert hasattr(model, "predict_proba") == (y.dtype == bool)
    with pytest.raises(coreflab.Error, match="cannot be fitted again"):
        model.fit(X, y)
