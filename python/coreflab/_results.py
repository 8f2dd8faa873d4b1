"""What commands give back."""
from __future__ import annotations

import contextlib
import functools
import html
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ._arguments import Command
from ._error import Error
from ._model import Model

if TYPE_CHECKING:
    from ._store import Store

SHOW, STEPS, REPORT, PLOT, EXPLAIN = (Command(name, ("run",)) for name in ("show", "steps", "report", "plot", "explain"))
SQL = Command("sql", ("words",))


class Result:
    """A command's answer. Its JSON fields are attributes, and those that are tables are DataFrames.

    An answer that is one table has it in `rows`. With `format="latex"` or another, `str` gives what was printed.
    """

    def __init__(self, text: str) -> None:
        self._printed = text
        self._fields: dict[str, Any] = {}
        with contextlib.suppress(ValueError):
            value = json.loads(text)
            self._fields = value if isinstance(value, dict) else {"rows": value}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(f"this answer has no {name!r}; it has {', '.join(self._fields) or 'only its text'}")
        value = self._fields[name]
        return pd.DataFrame(value) if is_rows(value) else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __str__(self) -> str:
        def shown(name: str) -> str:
            return f"{name}:\n{getattr(self, name)}" if is_rows(self._fields[name]) else f"{name}: {self._fields[name]}"

        return "\n".join(map(shown, self._fields)) or self._printed

    def __repr__(self) -> str:
        return str(self)


def is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


class Figure(str):
    """SVG text, which a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return self


class Run(Result):
    """A stored run. Any method that takes a run's id takes this too, and a notebook shows its report."""

    def __init__(self, store: Store, text: str, is_trusted: bool = False) -> None:
        super().__init__(text)
        self._store = store
        self._is_trusted = is_trusted

    @property
    def id(self) -> int:
        return self._fields["run"]

    @property
    def selected(self) -> list[str]:
        """The chosen features. A run that chooses none has an empty list."""
        return list(self._fields.get("selected", []))

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each split, and a column for each metric. `caveat` says why a held-out score is no estimate."""
        rows = self._fields.get("metrics", [])
        caveats = pd.Series([self._caveats.get(row.get("split")) for row in rows], dtype=object)
        return pd.DataFrame(rows).assign(caveat=caveats)

    @functools.cached_property
    def _caveats(self) -> dict[str, str]:
        rows = self._store._json(SQL, {"words": f"SELECT split, reason FROM caveats WHERE run_id = {self.id}"})
        return {row["split"]: row["reason"] for row in rows}

    @property
    def steps(self) -> pd.DataFrame:
        """Every candidate that the search scored."""
        return self._store._frame(STEPS, {"run": self.id})

    def frame(self, split: str | None = None) -> pd.DataFrame:
        """The chosen columns of the run's table, with its label and groups."""
        features = self if "selected" in self._fields else None
        return self._store._exported(self._fields["uuid"], split, features)

    def model(self, *, trust: bool = False) -> Model:
        """The run's model. One that is Python code needs `trust`, unless this run came from your own estimator."""
        return Model(self._store, self.id, trust=trust or self._is_trusted)

    def explain(self, **flags: Any) -> Run:
        """The Shapley values of the run's model, as a run with `effects` and `contributions`. It takes the flags of `explain`."""
        return self._store._run(EXPLAIN, {"run": self.id, "trust": self._is_trusted, **flags})

    @property
    def contributions(self) -> pd.DataFrame:
        """Of an explanation: a column for `(base)` and each feature, and a row for each row and, of over two, each class."""
        values = self._store._frame(SQL, {"words": f"SELECT * FROM contributions WHERE run_id = {self.id}"})
        if values.empty:
            raise Error(f"run {self.id} has no contributions; `explain` makes them")
        index = ["row", "class"] if values["class"].notna().any() else "row"
        return values.pivot(index=index, columns="feature", values="value")[values["feature"].unique()]

    def figure(self, name: str | None = None, **flags: Any) -> Figure:
        """One of the run's figures. It takes the flags of `plot`."""
        return Figure(self._written(PLOT, "figure.svg", figure=name, **flags))

    def _written(self, command: Command, file_name: str, **flags: Any) -> str:
        read = functools.partial(Path.read_text, encoding="utf-8")
        return self._store._written(command, {"run": self.id, **flags}, file_name, read, quiet=True)

    def __str__(self) -> str:
        return self._store._text(SHOW, {"run": self.id, "format": "table"}, quiet=True)

    def __repr__(self) -> str:
        return f"<Run {self.id}: {self._fields.get('kind')}, {self._fields.get('status')}>"

    def _repr_html_(self) -> str | None:
        try:
            page = self._written(REPORT, "report.html")
        except Error:
            return None
        # In a frame of its own, the report's style leaves the notebook's alone.
        style = "width: 100%; height: 36em; border: 0; resize: vertical"
        return f'<iframe sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'
