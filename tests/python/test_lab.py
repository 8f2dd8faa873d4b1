import os
import signal
import sys
import threading
import time

import coreflab
import generate
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse


def test_the_methods_are_those_of_the_programs_grammar():
    assert generate.TARGET.read_text() == generate.source(os.environ["COREFLAB_BIN"]), "run python/generate.py"


def test_a_run_has_its_features_scores_and_steps(lab):
    run = lab.select("d", search="greedy", start=["signal"], metric="accuracy")
    assert run.selected == ["signal", "colour"]
    assert run.metrics.set_index("split").accuracy["test"] > 0.95
    assert "more, noise" in set(run.steps.feature)
    assert list(run.frame("test")) == ["signal", "colour", "y"]
    assert lab.run(run.id).digest == run.digest
    assert list(lab.reproduce(run).result) == ["identical"]
    assert "Selected (2)" in str(run)
    assert "&lt;svg" in run._repr_html_() and "<svg" in run.figure("tree")


def test_a_list_is_a_comma_list_or_a_sweep(lab):
    assert lab.model(lab.fit("d", features=["more, noise", "signal"])).n_features == 2
    assert len(lab.fit("d", learner="knn", k=[1, 3, 5]).runs) == 3


def test_a_failure_raises_and_suggests(lab):
    with pytest.raises(coreflab.Error, match="signal"):
        lab.fit("d", features=["signa"])
    with pytest.raises(coreflab.Error, match="'mixed'"):
        lab.import_table("m", pd.DataFrame({"mixed": [1, "a"], "y": [0, 1]}))


def test_an_empty_answer_keeps_its_columns(lab):
    assert list(lab.sql("SELECT id, kind FROM runs")) == ["id", "kind"]


def test_a_table_for_a_paper_comes_as_text(lab):
    runs = [lab.fit("d", learner=learner) for learner in ("tree", "knn")]
    lab.name(runs[0], "-ours")
    assert "\\toprule" in str(lab.table(runs, format="latex"))
    assert lab.doctor().faults == 0


def test_pandas_and_polars_keep_types_and_missing_values(lab):
    columns = {"code": ["01", "02", None, "01"], "size": [1.5, None, 3.0, 4.0], "y": ["a", "b", "a", "b"]}
    tables = [pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes(), pl.DataFrame(columns),
              pl.DataFrame(columns).with_columns(pl.col("code").cast(pl.Categorical))]
    for number, table in enumerate(tables):
        lab.import_table(f"t{number}", table)
        back = lab.frame(f"t{number}")
        assert back.astype(object).where(back.notna(), None).to_dict("list") == columns


def test_a_matrix_goes_in_and_numbers_come_out(lab):
    matrix = np.random.default_rng(2).normal(size=(200, 3))
    lab.import_table("m", (matrix, 3 * matrix[:, 1]))
    model = lab.fit("m", learner="linear", lambda_=0.001).model()
    assert np.allclose(model.predict(matrix), 3 * matrix[:, 1], atol=0.02)


def test_a_model_predicts_classes_of_their_own_type(lab, frame):
    model, rows = lab.fit("d").model(), frame.drop(columns="y")
    assert list(model.classes_) == [2, 10]
    assert (model.predict(rows) == frame.y).mean() > 0.95
    assert (model.classes_[model.predict_proba(rows).argmax(axis=1)] == model.predict(rows)).all()
    assert len(lab.runs()) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a Unix signal")
def test_an_interruption_stops_the_run_and_keeps_its_steps(lab):
    def interrupt_after_some_steps():
        while lab.sql("SELECT step FROM steps").empty:
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    class Slow:
        def fit(self, X, y):
            time.sleep(0.5)

        def predict(self, X):
            return np.full(len(X), 2)

    threading.Thread(target=interrupt_after_some_steps, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        lab.select("d", learner=Slow(), search="backward", threads=1)
    assert lab.run("last").status == "interrupted"
    assert len(lab.run("last").steps) > 0


def test_any_names_survive_a_list(lab, frame, tmp_path):
    names = ['a,"b"', "two\nlines", "c;d", '"quoted"']
    frame.assign(y=frame.signal > 0).to_csv(tmp_path / "t.csv", header=False, index=False)
    lab.import_table("t", tmp_path / "t.csv", names=[*names, "y"])
    assert list(lab.frame("t", features=names[:3])) == [*names[:3], "y"]
    assert lab.select("t", search="greedy", pool=names[1:]).selected == ["two\nlines"]


def test_a_run_is_not_taken_for_a_column_that_has_its_id_for_a_name(lab, frame):
    lab.import_table("t", pd.DataFrame({0: frame.signal, 1: frame.noise, "y": frame.signal > 0}))
    run = lab.select("t", search="greedy")
    assert (run.id, list(run.frame())) == (1, ["0", "y"])


def test_a_querys_parameters_are_keywords(lab):
    lab.fit("d")
    assert list(lab.query("leaderboard", metric="auc", limit=5).rows.metric) == ["auc"]
    with pytest.raises(coreflab.Error, match="metric"):
        lab.query("leaderboard", metrik="auc")


def test_a_score_that_is_no_estimate_is_marked(lab):
    caveats = lab.select("d", search="greedy").metrics.set_index("split").caveat
    assert (caveats["dev"], caveats["test"]) == ("searched", None)


def test_a_sparse_matrix_is_the_table_that_a_dense_one_is_and_comes_back_sparse(tmp_path):
    matrix = scipy.sparse.random(4200, 1000, density=0.01, format="csr", random_state=1)
    y = (matrix[:, :30].sum(axis=1).A1 > 0).astype(int)
    lab = coreflab.open(tmp_path / "sparse.db", quiet=True)
    lab.import_table("dense", (matrix.toarray(), y))
    lab.import_table("sparse", (matrix, y))
    assert lab.sql("SELECT count(DISTINCT hash) AS n FROM datasets").n[0] == 1
    model = lab.fit("sparse", learner="linear", lambda_=0.003).model()
    assert (model.predict(matrix) == model.predict(matrix.toarray())).all()
    assert model.score(matrix, y) > 0.9
    frame = lab.frame("sparse")
    assert (frame.drop(columns="y").sparse.to_coo() != matrix).nnz == 0
    lab.import_table("frame", frame)
    assert lab.sql("SELECT count(DISTINCT hash) AS n FROM datasets").n[0] == 1
