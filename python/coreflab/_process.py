"""Runs the program, shows its notes and progress, and passes an interruption on to it."""
from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ._error import Error

ERROR_START = "error: "
PROGRESS_START = '{"progress":'


@dataclass(frozen=True)
class Output:
    text: str
    failure: Error | None


@functools.cache
def installed_program() -> str:
    """The program of this wheel comes before any other on the PATH, which may be of another version."""
    for distribution in importlib.metadata.distributions(name="coreflab"):
        for file in distribution.files or []:
            if file.name in ("coreflab", "coreflab.exe"):
                return str(file.locate())
    found = shutil.which("coreflab")
    if found is None:
        raise Error("the coreflab program was not found; install the wheel, or name the program in COREFLAB_BIN")
    return found


def environment(columns: int) -> dict[str, str]:
    """A user's estimator runs in this interpreter, and finds the modules that this process finds."""
    # A worker adds the working folder itself, once a file there can no longer hide one of Python's own.
    folders = [folder for folder in map(os.path.abspath, sys.path) if folder != os.getcwd()]
    return os.environ | {
        "COLUMNS": str(columns),
        "COREFLAB_EXIT_ON_EOF": "1",
        "COREFLAB_PROGRESS": "json",
        "COREFLAB_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join(folders),
    }


class Messages:
    """What the program writes to standard error."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.bar: Any = None
        self.error_lines: list[str] = []

    def read(self, lines: Iterable[str]) -> None:
        for line in lines:
            if self.error_lines or line.startswith(ERROR_START):
                self.error_lines.append(line)
            elif self.quiet:
                continue
            elif line.startswith(PROGRESS_START):
                self.advance(**json.loads(line))
            elif self.bar is not None:
                self.bar.write(line, file=sys.stderr, end="")
            else:
                sys.stderr.write(line)

    def advance(self, progress: str, done: int, total: int | None) -> None:
        if self.bar is None:
            from tqdm.autonotebook import tqdm

            self.bar = tqdm(desc=progress, total=total, initial=done, leave=False)
        self.bar.total, self.bar.n = total, done
        self.bar.set_description_str(progress)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()

    def failure(self, exit_code: int) -> Error | None:
        cause = "".join(self.error_lines).removeprefix(ERROR_START).strip()
        return Error(cause or f"coreflab ended with code {exit_code}") if exit_code else None


def start(words: list[str], output: Any, columns: int) -> subprocess.Popen[str]:
    # In a group of its own the program gets Ctrl-C once, from us. A second would end it before it keeps its steps.
    # Nothing is written to its input, whose end tells it that this process has ended.
    return subprocess.Popen(
        [os.environ.get("COREFLAB_BIN") or installed_program(), *words],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.PIPE,
        env=environment(columns),
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def run(words: list[str], *, quiet: bool, columns: int) -> Output:
    messages = Messages(quiet)
    with tempfile.TemporaryFile() as output, start(words, output, columns) as process:
        try:
            messages.read(process.stderr or [])
            process.wait()
        except KeyboardInterrupt as interruption:
            process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
            messages.read(process.stderr or [])
            raise KeyboardInterrupt(str(messages.failure(process.wait()) or "")) from interruption
        finally:
            messages.close()
            process.kill()
        output.seek(0)
        return Output(output.read().decode(), messages.failure(process.returncode))
