"""Tests on real schedulers, which they start themselves. They need Debian's slurm-wlm, and `distributed` from PyPI."""
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
os.environ.setdefault("COREFLAB_BIN", str(ROOT / "target/release/coreflab"))


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(what, holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.1)
    return found


class Store:
    """A store with the demo's data, driven from the shell."""

    def __init__(self, path):
        self.path = path
        self.ok("demo", "--data-only")

    def start(self, *words):
        command = [os.environ["COREFLAB_BIN"], "--db", self.path, *words]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def ok(self, *words):
        process = self.start(*words)
        _, notes = process.communicate(timeout=300)
        assert process.returncode == 0, notes
        return notes

    def parent(self):
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute("SELECT status, digest FROM runs WHERE id = 1").fetchone()


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "away.db")


@pytest.fixture
def unbroken(tmp_path):
    """The status and digest that a command gives on one machine."""
    def run(*words):
        here = Store(tmp_path / "here.db")
        here.ok(*words)
        return here.parent()
    return run


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """An estimator that waits while this file exists, after it has left its process id beside it."""
    (tmp_path / "gated.py").write_text(f'''
import os, pathlib, time
from sklearn.naive_bayes import GaussianNB

class Gated(GaussianNB):
    def fit(self, X, y):
        gate = pathlib.Path({str(tmp_path / "gate")!r})
        while gate.exists():
            gate.with_name(f"waiting-{{os.getpid()}}").touch()
            time.sleep(0.05)
        return super().fit(X, y)
''')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT / "python")]))
    monkeypatch.setenv("COREFLAB_PYTHON", sys.executable)
    return tmp_path / "gate"
