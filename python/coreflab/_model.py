"""A stored model as an object that predicts."""
from __future__ import annotations

import functools
import json
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _tables
from ._arguments import Command, Table
from ._error import Error

if TYPE_CHECKING:
    from ._store import Store

PREDICT = Command("predict", ("run", "input"))
PREDICTIONS = Command("predictions", ("run",))


class Model:
    """The model of a `fit` or `select` run. It finds its columns by name, and predicting stores nothing."""

    def __init__(self, store: Store, run: int, *, trust: bool = False) -> None:
        self._store, self._run, self._trust = store, run, trust

    def __repr__(self) -> str:
        return f"<Model of run {self._run}>"

    @functools.cached_property
    def _class_names(self) -> list[str]:
        """In the order of the program's probabilities. A model of numbers has none."""
        flags = {"run": self._run, "limit": 1}
        if not isinstance(self._first_prediction(flags)["predicted"], str):
            return []
        fields = self._first_prediction({**flags, "probabilities": True})
        return [name.removeprefix("p_") for name in fields if name.startswith("p_")]

    def _first_prediction(self, flags: dict[str, Any]) -> dict[str, Any]:
        return json.loads(self._store._text(PREDICTIONS, flags, quiet=True))[0]

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as in scikit-learn. Classes that are all numbers, or `true` and `false`, have that type."""
        return np.sort(class_values(self._class_names))

    def predict(self, table: Table) -> np.ndarray:
        answers = self._answers(table, probabilities=False)
        if not self._class_names:
            return answers.iloc[:, -1].to_numpy(float)
        predicted = answers.iloc[:, -2].astype(str)
        return class_values(self._class_names)[pd.Index(self._class_names).get_indexer(predicted)]

    def predict_proba(self, table: Table) -> np.ndarray:
        """A column for each of `classes_`."""
        if not self._class_names:
            raise Error(f"run {self._run} predicts numbers, which have no probabilities; use `predict`")
        order = np.argsort(class_values(self._class_names))
        return self._answers(table, probabilities=True).iloc[:, -len(order):].to_numpy(float)[:, order]

    def _answers(self, table: Any, *, probabilities: bool) -> pd.DataFrame:
        """The table, then the answer, and for classes its score and any probabilities. They are read by place."""
        arguments = {"run": self._run, "input": table, "probabilities": probabilities, "trust": self._trust}
        return self._store._written(PREDICT, arguments, "answers.arrow", _tables.read)


def class_values(names: list[str]) -> np.ndarray:
    """The store keeps classes as text."""
    if set(names) <= {"true", "false"}:
        return np.array([name == "true" for name in names])
    numbers = pd.to_numeric(pd.Series(names), errors="coerce")
    are_numbers = all(f"{number:.15g}" == name for number, name in zip(numbers, names, strict=True))
    return numbers.to_numpy() if are_numbers else np.array(names, dtype=object)
