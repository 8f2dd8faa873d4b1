import coreflab
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler


def test_a_selector_is_a_search_that_keeps_whole_columns(lab):
    run = lab.select("d", search=make_pipeline(StandardScaler(), SelectKBest(k=2)), learner="linear", keep="noise", threads=1)
    assert run.selected == ["noise", "signal", "colour"]
    assert len(run.model().predict(run.frame("test"))) == 60
    with pytest.raises(coreflab.Error, match="--trust"):
        lab.resume(lab.select("d", search=["lasso", SelectKBest(k=1)], shard="2/2", threads=1))
    assert set(lab.reproduce(run, trust=True).result) == {"identical"}
    assert "identical" not in set(lab.reproduce(run).result)


def test_a_selector_is_fitted_anew_in_each_fold(lab):
    class Strongest:
        def fit(self, X, y):
            self.best = np.argsort(-np.abs((y - y.mean()) @ X))[:10]

        def get_support(self):
            return self.best

    noise = np.random.default_rng(1).normal(size=(60, 500))
    lab.import_table("noise", (noise, np.arange(60) % 2))
    methods = {"own": coreflab.method("select", search=Strongest(), learner="knn", folds=2),
               "inside": coreflab.method("fit", learner=make_pipeline(SelectKBest(k=5), LogisticRegression()))}
    run = lab.benchmark("noise", method=methods, outer=3, metric="accuracy", threads=1)
    scores = lab.sql(f"SELECT method, avg(value) AS value, avg(n_features) AS n FROM benchmark_scores WHERE run_id = {run.id} GROUP BY 1")
    assert dict(zip(scores.method, scores.n)) == {"own": 10, "inside": 5}
    assert scores.value.max() < 0.7
    assert lab.sql("SELECT stability FROM benchmark_stability").stability[0] < 0.5


@pytest.mark.parametrize(("steps", "kept"), [
    ([make_column_transformer((OneHotEncoder(), ["colour"]), remainder=StandardScaler()), SelectKBest(k=2)], ["signal", "colour"]),
    ([FunctionTransformer(np.tanh), SelectKBest(k=2), PCA(1)], ["signal", "colour"]),
    ([PCA(3), SelectKBest(k=1)], []),
])
def test_a_pipeline_has_the_features_that_reach_its_last_step(lab, frame, steps, kept):
    tuned = GridSearchCV(make_pipeline(*steps, LogisticRegression()), {"logisticregression__C": [1]}, cv=2)
    run = lab.fit("d", learner=tuned, threads=1)
    assert run.selected == kept
    assert lab.sql("SELECT n_features FROM models").n_features[0] == (len(kept) or 4)
    assert len(run.model().predict(frame)) == len(frame)
    assert list(run.frame()) == [*(kept or frame.columns[:-1]), "y"]


def test_what_is_no_selector_is_refused(lab):
    with pytest.raises(coreflab.Error, match="get_support"):
        lab.select("d", search=LogisticRegression(), threads=1)
    with pytest.raises(coreflab.Error, match="--top"):
        lab.select("d", search=SelectKBest(), top=1)
    with pytest.raises(coreflab.Error, match="--selector"):
        lab.select("d", search="python")
