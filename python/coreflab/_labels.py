"""Gives a label's values the type that they had at import. The store keeps classes as text."""
from __future__ import annotations

import contextlib
import datetime
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd


class Label:
    """`fields` are those of `describe` or `model`."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.names: list[str] = fields["label_classes"]
        self._type = fields["label_type"]
        self._categories = fields["label_categories"]
        self._is_ordered = bool(fields["label_is_ordered"])
        self._decomposed = {unicodedata.normalize("NFC", text): text for text in fields["label_decomposed"]}
        self._dtype: str = fields["label_dtype"] or ""
        self._time_zone = fields["label_time_zone"]
        self.classes = self.array(self.names)

    def array(self, names: Iterable[Any]) -> np.ndarray:
        """The values of these classes."""
        is_numpys = self._dtype not in ("", "date", "time") and not self._time_zone
        values = [self._value(str(name)) for name in names]
        return np.array(values, self._dtype if is_numpys else object if self._type == "str" else None)

    def _typed(self, name: str) -> Any:
        if self._dtype.startswith("datetime"):
            moment = pd.Timestamp(name).as_unit(np.datetime_data(self._dtype)[0])
            return moment.tz_localize("UTC").tz_convert(self._time_zone) if self._time_zone else moment.to_numpy()
        if self._dtype.startswith("timedelta"):
            return pd.Timedelta(name).to_numpy().astype(self._dtype)
        if self._dtype in ("date", "time"):
            return getattr(datetime, self._dtype).fromisoformat(name)
        if self._dtype:
            return np.dtype(self._dtype).type(name)
        if self._type == "str":
            return self._decomposed.get(name, name)
        if self._type == "bool":
            return {"false": False, "true": True}.get(name.lower(), name)
        return float(name) if self._type == "float" else int(name.removesuffix(".0"))

    def _value(self, name: str) -> Any:
        # A table that a model is tested on may spell its classes otherwise, or have others.
        with contextlib.suppress(ValueError):
            return self._typed(name)
        return name

    def column(self, stored: pd.Series) -> pd.Series:
        """A column of labels, from the one that the program gives."""
        if not self.names:
            return stored.astype(self._dtype or float) if self._type == "float" else stored
        typed = {name: self._value(str(name)) for name in [*self.names, *stored.dropna().unique()]}
        values = stored.map(typed)
        if self._categories is None:
            return values
        categories = dict.fromkeys([*map(self._value, self._categories), *typed.values()])
        return values.astype(pd.CategoricalDtype(list(categories), self._is_ordered))
