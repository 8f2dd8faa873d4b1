"""Feature selection as a step of a scikit-learn pipeline."""
from __future__ import annotations

import hashlib
import os
import tempfile
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _tables
from ._arguments import Estimator, SupportsSelection
from ._lab import Lab


def as_stored(names: list[str]) -> list[str]:
    """A distinct name for each column that the store keeps unchanged, and that so tells the column's position."""
    tidy = [unicodedata.normalize("NFC", name).strip() for name in names]
    taken, stored = set(tidy), dict[str, None]()
    for position, name in enumerate(tidy):
        if not name or name in stored:
            name = f"{name}_{position}"
            while name in taken:
                name += "_"
            taken.add(name)
        stored[name] = None
    return list(stored)


def positional(X: Any) -> Any:
    """scikit-learn refuses a frame whose names repeat, or are only partly strings. Such a frame loses its names."""
    if isinstance(X, pd.DataFrame) and (X.columns.has_duplicates or len({isinstance(name, str) for name in X}) > 1):
        return X.set_axis(range(X.shape[1]), axis=1)
    return X


def checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and needs one number for each of {rows} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight has a negative, missing or infinite value")
    if not weights.any():
        raise ValueError("every sample_weight is zero, so no row would count")
    return np.full(rows, weights)


class Selector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `select` chooses. It sees only the rows given to `fit`, and scores on folds of them.

    As at any import, ids and free text are never chosen, unless `keep` names them.

    search, learner, metric, top, keep: as in `select`. With neither a search nor a learner, the learner is `auto`.
    task: "classification" or "regression" [default: found from the labels].
    store: the file in which each fit is recorded [default: none].
    random_state, n_jobs: the seed and the threads, as in scikit-learn.
    options: any other keywords of `Lab.select`.

    After `fit`, `selected_` has the chosen names, and `run_` the stored run or None.
    """

    __metadata_request__fit: ClassVar[dict[str, None]] = {"sample_weight": None}

    def __init__(
        self,
        search: str | SupportsSelection | None = None,
        learner: str | Estimator | None = None,
        *,
        metric: str | None = None,
        top: int | None = None,
        keep: Sequence[str] | None = None,
        task: str | None = None,
        store: str | os.PathLike[str] | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = 1,
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.search = search
        self.learner = learner
        self.metric = metric
        self.top = top
        self.keep = keep
        self.task = task
        self.store = store
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Selector:
        """Rows of one of `groups` stay in one fold. Under `sample_weight=`, a row counts as so many, and is drawn as one.

        The weights come in `params`, as for scikit-learn's own selectors. There, a named parameter promises the very result
        of repeated rows in any order, which random folds cannot give.
        """
        sample_weight = params.pop("sample_weight", None)
        if params:
            raise TypeError(f"Selector.fit takes `groups` and `sample_weight`, and no {next(iter(params))!r}")
        X, y = self._validated(X, y)
        table = _tables.to_arrow(X)
        names = table.column_names
        stored_names = as_stored(names)
        table = _tables.with_column(table.rename_columns(stored_names), "y", y)
        is_continuous = type_of_target(y, raise_unknown=True) == "continuous"
        roles: dict[str, Any] = {"label": table.column_names[-1], "task": self.task or ("regression" if is_continuous else None)}
        if self.keep:
            roles["feature"] = [name for name in self.keep if name in stored_names] or None
        if groups is not None:
            table = _tables.with_column(table, "group", groups)
            roles["group"] = table.column_names[-1]
        if sample_weight is not None:
            table = _tables.with_column(table, "sample_weight", checked_weights(sample_weight, len(y)))
            roles["weight"] = table.column_names[-1]

        with tempfile.TemporaryDirectory() as scratch:
            lab = Lab(self.store or Path(scratch, "store.db"), quiet=True)
            file = _tables.write(table, Path(scratch, "rows.arrow"))
            # Fits on the same rows share one dataset, and those of other folds never take its name.
            name = "selector_" + hashlib.sha256(file.read_bytes() + repr(roles).encode()).hexdigest()[:12]
            lab.import_table(name, file, **roles)
            run = lab.select(name, **self._flags())
            chosen = set(lab.model(run).columns)
        self.run_ = run if self.store else None
        self.support_ = np.array([name in chosen for name in stored_names])
        self.selected_ = [name for name, is_kept in zip(names, self.support_, strict=True) if is_kept]
        return self

    def transform(self, X: Any) -> Any:
        return super().transform(positional(X))

    def _validated(self, X: Any, y: Any) -> tuple[Any, Any]:
        if hasattr(X, "columns"):
            # A frame keeps its categories and texts, which an array of numbers could not hold.
            validate_data(self, positional(X), y, skip_check_array=True)
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
        else:
            X, y = validate_data(self, X, y, accept_sparse=True, ensure_all_finite=False, ensure_min_samples=2)
        if len(set(y.tolist())) < 2:
            raise ValueError("y has only one class or value, so no feature can tell anything about it")
        return X, y

    def _flags(self) -> dict[str, Any]:
        learner = "auto" if self.learner is None and self.search is None else self.learner
        own = {"search": self.search, "learner": learner, "metric": self.metric, "top": self.top, "keep": self.keep}
        return {**own, "seed": self._seed(), "threads": effective_n_jobs(self.n_jobs), **(self.options or {})}

    def _seed(self) -> int | None:
        if isinstance(self.random_state, (np.random.RandomState, np.random.Generator)):
            return int.from_bytes(self.random_state.bytes(4), "little")
        return self.random_state

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags
