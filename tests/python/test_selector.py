import coreflab
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator


def test_it_meets_scikit_learns_contract():
    checks = check_estimator(coreflab.Selector(), on_fail=None)
    assert [(row["check_name"], row["exception"]) for row in checks if row["status"] == "failed"] == []


def test_it_keeps_named_columns_with_their_categories(frame):
    selector = coreflab.Selector("boruta").set_output(transform="pandas")
    kept = selector.fit_transform(frame.drop(columns="y"), frame.y, groups=frame.index // 3)
    assert list(kept) == selector.selected_ == ["signal", "colour"]
    assert kept.colour.dtype == "category"


def test_parallel_fits_are_all_recorded(frame, tmp_path):
    store = tmp_path / "study.db"
    pipeline = make_pipeline(coreflab.Selector("greedy", store=store), DecisionTreeClassifier())
    grid = GridSearchCV(pipeline, {"selector__top": [1, 2]}, cv=3, n_jobs=2, error_score="raise")
    grid.fit(frame[["noise", "signal"]], frame.signal > 0)
    assert grid.best_estimator_[0].run_.selected == ["signal"]
    assert list(coreflab.open(store).runs().status) == ["done"] * 7


@pytest.mark.parametrize("names", [["ve\u030ck", "v\u011bk", "y"], [" a", "a ", ""], [2, 1, 0], ["a", "a", 0]])
def test_it_finds_columns_by_position(frame, names):
    X = frame[["noise", "signal", "more, noise"]].set_axis(names, axis=1)
    for at in (0, 1):
        selector = coreflab.Selector("greedy", "tree", top=1).fit(X, X.iloc[:, at] > 0)
        assert list(selector.get_support(indices=True)) == [at]
        assert np.array_equal(selector.transform(X), X.iloc[:, [at]])


def test_it_keeps_the_column_of_a_chosen_level(frame):
    X = pd.DataFrame({"c": frame.noise, "c.x": frame.colour})
    options = {"one_hot": np.True_, "one_per_group": np.False_}
    selector = coreflab.Selector("greedy", "tree", random_state=np.random.RandomState(0), options=options)
    assert selector.fit(X, frame.colour == "red").selected_ == ["c.x"]


def test_an_infinity_costs_no_column(frame):
    X = frame[["noise", "signal"]].to_numpy(copy=True)
    X[0, 1] = np.inf
    assert coreflab.Selector("greedy", "linear", top=1).fit_transform(X, frame.signal > 0)[0, 0] == np.inf


def test_a_search_may_select_nothing(lab, frame):
    X = frame[["noise", "more, noise"]]
    lab.import_table("noise", (X, frame.y), split=[70, 0, 30])
    run = lab.select("noise")
    assert run.selected == []
    assert list(run.frame("test")) == ["y"]
    assert len(set(run.model().predict(X))) == 1
    with pytest.raises(coreflab.Error, match="selected no features"):
        lab.fit("noise", features=run)
    with pytest.raises(coreflab.Error, match="`features` is empty"):
        lab.fit("noise", features=run.selected)
    selector = coreflab.Selector().fit(X, frame.y)
    with pytest.warns(UserWarning, match="No features were selected"):
        assert selector.transform(X).shape == (len(X), 0)
