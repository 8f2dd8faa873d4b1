import coreflab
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
