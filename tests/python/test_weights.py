import coreflab
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture
def survey():
    """The class follows `heavy` in the few rows that weigh much, and `light` in the others."""
    draw = np.random.default_rng(1)
    X = pd.DataFrame(draw.normal(size=(240, 2)), columns=["light", "heavy"])
    is_heavy = X.index % 4 == 0
    return X, (np.where(is_heavy, X.heavy, X.light) > 0).astype(int), np.where(is_heavy, 15.3, 0.37)


@pytest.fixture
def weighted(tmp_path, survey):
    X, y, weights = survey
    lab = coreflab.open(tmp_path / "survey.db")
    lab.import_table("t", X.assign(w=weights, y=y), label="y", weight="w")
    return lab


def test_a_selector_follows_the_heavy_rows(survey):
    X, y, weights = survey
    selector = coreflab.Selector("greedy", top=1)
    assert selector.fit(X, y).selected_ == ["light"]
    assert selector.fit(X, y, sample_weight=weights).selected_ == ["heavy"]
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(selector.set_fit_request(sample_weight=True)).fit(X, y, sample_weight=weights)
    assert routed[0].selected_ == ["heavy"]


def test_a_selector_refuses_bad_weights(survey):
    X, y, weights = survey
    for bad, cause in [(-weights, "negative"), (weights * np.nan, "missing"), (weights * 0, "zero"), (weights[1:], "shape")]:
        with pytest.raises(ValueError, match=cause):
            coreflab.Selector().fit(X, y, sample_weight=bad)
    with pytest.raises(TypeError, match="sample_weights"):
        coreflab.Selector().fit(X, y, sample_weights=weights)


def test_each_step_that_takes_weights_gets_them(weighted, survey):
    X, y, weights = survey
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    runs = [weighted.fit("t", learner=learner) for learner in (pipeline, GridSearchCV(pipeline, {}, cv=2))]
    pipeline.fit(X, y, standardscaler__sample_weight=weights, logisticregression__sample_weight=weights)
    for run in runs:
        scores = weighted.sql(f"SELECT score FROM predictions WHERE run_id = {run.id} ORDER BY row").score
        assert np.allclose(scores, pipeline.predict_proba(X)[:, 1])


def test_an_estimator_that_takes_no_weights_is_refused(weighted):
    with pytest.raises(coreflab.Error, match="KNeighborsClassifier.fit takes no sample_weight"):
        weighted.fit("t", learner=make_pipeline(StandardScaler(), KNeighborsClassifier()))
