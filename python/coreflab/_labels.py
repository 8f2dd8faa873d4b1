"""Gives a label's values the type that they had at import. The store keeps classes as text."""
from __future__ import annotations

import contextlib
import unicodedata
from collections.abc import Mapping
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
        self.classes = np.array([self._value(name) for name in self.names], object if self._type == "str" else None)

    def _value(self, name: str) -> Any:
        if self._type == "str":
            return self._decomposed.get(name, name)
        # A table that a model is tested on may spell its classes otherwise, or have others.
        if self._type == "bool":
            return {"false": False, "true": True}.get(name.lower(), name)
        with contextlib.suppress(ValueError):
            return float(name) if self._type == "float" else int(name.removesuffix(".0"))
        return name

    def column(self, stored: pd.Series) -> pd.Series:
        """A column of labels, from the one that the program gives."""
        if not self.names:
            return stored.astype(float) if self._type == "float" else stored
        typed = {name: self._value(name) for name in [*self.names, *stored.dropna().unique()]}
        values = stored.map(typed)
        if self._categories is None:
            return values
        categories = dict.fromkeys([*map(self._value, self._categories), *typed.values()])
        return values.astype(pd.CategoricalDtype(list(categories), self._is_ordered))
