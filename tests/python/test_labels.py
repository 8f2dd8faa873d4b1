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
    assert list(map(repr, model.predict(X).tolist())) == list(map(repr, y.tolist()))
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()


def test_the_latest_import_of_one_content_gives_the_type(lab):
    for y in (LABELS["digits"], LABELS["int"], LABELS["int"].astype(float)):
        lab.import_table("t", X.assign(y=y))
        assert lab.frame("t").y.dtype == y.dtype
    assert lab.doctor().faults == 0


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
