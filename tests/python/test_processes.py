import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import coreflab
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they use Unix's pipes and signals")

# It and its child hold the pipe `alive` open, which so ends only when both have.
ESTIMATOR = """
import os, subprocess, time
class Parent:
    def fit(self, X, y):
        self.first = y[0]
        pipe = os.open("alive", os.O_WRONLY)
        subprocess.Popen(["sleep", "600"], pass_fds=[pipe])
        os.write(pipe, b"x")
        time.sleep(600 * os.path.exists("hang"))
    def predict(self, X):
        return [self.first] * len(X)
"""
PATIENCE = 120


@pytest.fixture
def alive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(ESTIMATOR)
    os.mkfifo("alive")
    pipe = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda: os.read(pipe, 1) if select.select([pipe], [], [], PATIENCE)[0] else None
    os.close(pipe)


def test_a_call_returns_and_the_estimators_children_end(lab, alive):
    lab.fit("d", estimator="own:Parent", threads=1)
    assert (alive(), alive()) == (b"x", b"")


@pytest.mark.parametrize("victim", ["program", "caller"])
def test_nothing_outlives_a_kill(lab, alive, victim):
    Path("hang").touch()
    script = f"import coreflab; {lab!r}.fit('d', estimator='own:Parent')"
    command = {
        "program": [os.environ["COREFLAB_BIN"], "--db", lab.path, "fit", "d", "--estimator", "own:Parent"],
        "caller": [sys.executable, "-c", script],
    }[victim]
    variables = {"COREFLAB_PYTHON": sys.executable, "PYTHONPATH": str(Path(coreflab.__file__).parents[1])}
    with subprocess.Popen(command, env=os.environ | variables) as process:
        assert alive() == b"x"
        process.send_signal(signal.SIGKILL)
    assert alive() == b""
