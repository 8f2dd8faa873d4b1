"""Frames that are series in time, or matrices with a sample in each column."""
import coreflab
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def empty(tmp_path):
    return coreflab.open(tmp_path / "study.db", quiet=True)


@pytest.mark.parametrize("zone", [None, "Europe/Prague"])
@pytest.mark.parametrize("is_index", [False, True])
def test_sorted_timestamps_are_the_time(empty, zone, is_index):
    times = pd.date_range("2024-03-01", periods=100, freq="7h", tz=zone)
    frame = pd.DataFrame({"x": np.arange(100) / 2, "y": np.arange(100) % 2}, index=times)
    empty.import_table("t", frame if is_index else frame.reset_index(names="at"), split="80,0,20")
    assert empty.sql("SELECT min(x) AS x FROM data_t WHERE split = 'test'").x[0] == 40
    assert list(empty.frame("t").iloc[:, 0]) == list(times.tz_convert(None) if zone else times)


def test_a_model_reads_new_dates_as_numbers(empty):
    days = np.random.default_rng(1).permutation(100)
    frame = pd.DataFrame({"born": pd.Timestamp("1990-01-01") + pd.to_timedelta(days, "D"), "y": days > 49})
    empty.import_table("t", frame)
    model = empty.fit("t", learner="tree").model()
    assert list(model.predict(pd.DataFrame({"born": pd.to_datetime(["1980-05-05", "2000-05-05"])}))) == [False, True]


def test_a_matrix_takes_its_names_from_the_index_and_its_labels_from_a_series(empty):
    genes = pd.DataFrame([[1.5, 9, 2], [4, 4.5, 5]], index=["TP53", "MYC"], columns=["a", "b", "c"])
    empty.import_table("t", genes, transpose=True, labels=pd.Series({"c": 0, "b": 1, "a": 0}, name="tumour"))
    expected = {"sample": ["a", "b", "c"], "TP53": [1.5, 9, 2], "MYC": [4, 4.5, 5], "tumour": [0, 1, 0]}
    assert empty.frame("t").to_dict("list") == expected
