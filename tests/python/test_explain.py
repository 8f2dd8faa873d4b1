import coreflab
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression


def test_contributions_are_a_frame_that_adds_up_to_the_models_probabilities(lab):
    run = lab.fit("d", learner=LogisticRegression(), threads=1)
    explanation = run.explain(background=10, threads=1)
    assert list(explanation.contributions) == ["(base)", "noise", "signal", "colour", "more, noise"]
    assert explanation.contributions.index.tolist() == list(range(1, 61))
    assert np.allclose(explanation.contributions.sum(axis=1), lab.predictions(run).score)
    assert set(explanation.effects.feature[:2]) == {"signal", "colour"}
    assert "signal" in explanation.figure(feature="signal")
    with pytest.raises(coreflab.Error, match="--trust"):
        lab.explain(run)
    with pytest.raises(coreflab.Error, match="explain"):
        _ = run.contributions


def test_each_of_many_classes_has_its_contributions(lab, frame):
    lab.import_table("colours", frame, label="colour", split=[90, 0, 10])
    contributions = lab.explain(lab.fit("colours", learner="tree"), row=2).contributions
    assert contributions.index.tolist() == [(2, "blue"), (2, "green"), (2, "red")]
    assert contributions.to_numpy().sum() == pytest.approx(1)
