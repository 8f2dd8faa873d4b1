"""How a call reaches the program, and what is made of its answer."""
from __future__ import annotations

import contextlib
import io
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from . import _process, _tables
from ._arguments import Command, Printing, is_estimator
from ._error import Error
from ._executor import Executor, serving
from ._labels import Label
from ._model import MODEL
from ._results import SHOW, SQL, Result, Run

T = TypeVar("T")

DESCRIBE, EXPORT = (Command(name, ("name",)) for name in ("describe", "export"))
# These exit with 1 when they have found a fault, and their verdicts are then what the user wants to see.
JUDGES = ("reproduce", "doctor")
MOST_JOBS = 10_000
PAGE_COLUMNS = 100
UNWRAPPED_COLUMNS = 1000


class Store:
    def __init__(
        self, path: str | os.PathLike[str], *, quiet: bool = False, executor: Executor | None = None, jobs: int | None = None,
    ) -> None:
        if jobs is not None and (executor is None or not isinstance(jobs, Integral) or not 1 <= jobs <= MOST_JOBS):
            raise Error(f"`jobs` is the number of shards for an `executor`, from 1 to {MOST_JOBS}")
        self.executor = executor
        self.jobs = jobs or os.cpu_count() or 1
        self.path = Path(path).expanduser().absolute()
        self.quiet = quiet

    def __repr__(self) -> str:
        return f"coreflab.open({str(self.path)!r})"

    def _text(self, command: Command, arguments: Mapping[str, Any], *, quiet: bool = False) -> str:
        """`arguments` may be the locals of a generated method."""
        given = {"format": "json", **arguments, **arguments.get("common", {})}
        given = {name: value for name, value in given.items() if name not in ("self", "common")}
        if command.name == "import" and any(given.get(split) is not None for split in ("dev", "test")):
            given["train"] = given.pop("file") if given.get("train") is None else given["train"]
        if command.name == "query":
            parameters = {name: given.pop(name) for name in arguments["common"] if name not in Printing.__annotations__}
            given["arguments"] = [*command.values("arguments", given["arguments"]),
                                  *command.values("arguments", parameters)]
        with tempfile.TemporaryDirectory(prefix="coreflab") as scratch:
            words = [f"--db={self.path}", *command.words(given, Path(scratch))]
            columns = PAGE_COLUMNS if given["format"] == "table" else UNWRAPPED_COLUMNS
            output = _process.run(words, quiet=quiet or self.quiet, columns=columns)
        if output.failure and not (command.name in JUDGES and output.text):
            raise output.failure
        return output.text

    def _written(
        self, command: Command, arguments: Mapping[str, Any], file_name: str, read: Callable[[Path], T], *,
        quiet: bool = False,
    ) -> T:
        """What `read` makes of the file that the command writes for `--out`. The name's ending gives its format."""
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, file_name)
            self._text(command, {"out": path, **arguments}, quiet=quiet)
            return read(path)

    def _exported(self, name: str, split: str | None, features: Any) -> pd.DataFrame:
        frame = self._written(EXPORT, {"name": name, "split": split, "features": features}, "table.arrow", _tables.read)
        described = self._json(DESCRIBE, {"name": name})
        frame[described["label"]] = Label(described).column(frame[described["label"]])
        return frame

    def _json(self, command: Command, arguments: Mapping[str, Any]) -> Any:
        return json.loads(self._text(command, arguments, quiet=True))

    def _run(self, command: Command, arguments: Mapping[str, Any]) -> Run:
        is_own_code = is_estimator(arguments.get("learner")) or arguments.get("estimator") is not None
        common = arguments.get("common", {})
        with contextlib.ExitStack() as stack:
            if self.executor is not None and not common.keys() & {"shard", "cluster"}:
                arguments = {**arguments, "cluster": stack.enter_context(serving(self.executor, self.jobs))}
            return Run(self, self._text(command, arguments), is_own_code or common.get("trust", False))

    def _frame(self, command: Command, arguments: Mapping[str, Any]) -> pd.DataFrame:
        if rows := json.loads(self._text(command, arguments)):
            frame = pd.DataFrame(rows)
            if command.name == "predictions" and "predicted" in frame and (label := self._label_of(arguments["run"])):
                frame = frame.assign(**{name: label.column(frame[name]) for name in ("gold", "predicted")})
            return frame
        # An empty array names no columns, but an empty CSV table does.
        return pd.read_csv(io.StringIO(self._text(command, {**arguments, "format": "csv"}, quiet=True)))

    def _label_of(self, run: Any) -> Label | None:
        """That of the table's model which the run trained or applied, if there is one."""
        shown = self._json(SHOW, {"run": run})
        if shown["kind"] == "apply":
            inputs = self._json(SQL, {"words": f"SELECT input_id FROM run_inputs WHERE run_id = {shown['run']}"})
            run = inputs[0]["input_id"]
        with contextlib.suppress(Error, KeyError):
            return Label(self._json(MODEL, {"run": run}))
        return None

    def _result(self, command: Command, arguments: Mapping[str, Any]) -> Result:
        return Result(self._text(command, arguments))
