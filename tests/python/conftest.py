import os
from pathlib import Path

import coreflab
import numpy as np
import pandas as pd
import pytest

os.environ.setdefault("COREFLAB_BIN", str(Path(__file__).parents[2] / "target" / "release" / "coreflab"))


@pytest.fixture
def frame():
    """Synthetic rows whose class depends on `signal` and `colour` alone."""
    draw = np.random.default_rng(1)
    rows = pd.DataFrame({
        "noise": draw.normal(size=300),
        "signal": draw.normal(size=300),
        "colour": pd.Categorical(draw.choice(["red", "green", "blue"], 300)),
        "more, noise": draw.normal(size=300),
    })
    return rows.assign(y=np.where((rows.signal > 0.3) | (rows.colour == "red"), 10, 2))


@pytest.fixture
def lab(tmp_path, frame):
    lab = coreflab.open(tmp_path / "study.db")
    lab.import_table("d", frame[:160], dev=frame[160:240], test=frame[240:], label="y")
    return lab
