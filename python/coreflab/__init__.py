"""coreflab from Python. `open` gives a store, and each command of the program is one of its methods."""
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._arguments import method
from ._error import Error
from ._executor import Executor
from ._lab import Lab
from ._model import Model
from ._results import Result, Run

if TYPE_CHECKING:
    from ._selector import Selector

__all__ = ["Error", "Lab", "Model", "Result", "Run", "Selector", "method", "open"]


def open(
    path: str | os.PathLike[str] = "coreflab.db", *, quiet: bool = False, executor: Executor | None = None,
    jobs: int | None = None,
) -> Lab:
    """The store at `path`, which is made on first use. With `quiet`, no note or progress bar is shown.

    With an `executor`, each run that has children is cut into `jobs` shards, which are submitted to it. The default is
    one for each processor of this machine.
    """
    return Lab(path, quiet=quiet, executor=executor, jobs=jobs)


def __getattr__(name: str) -> Any:
    # Only the selector needs scikit-learn, which is optional and slow to import.
    if name == "Selector":
        from ._selector import Selector

        return Selector
    raise AttributeError(f"module 'coreflab' has no attribute {name!r}")
