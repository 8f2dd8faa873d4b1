"""Tables on their way to the program and back, as Arrow files."""
from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.ipc

from ._error import Error


def is_table(value: Any) -> bool:
    """Whether this is a frame, a matrix, or a pair of one and its labels."""
    if isinstance(value, tuple) and len(value) == 2:
        return is_table(value[0])
    return len(getattr(value, "shape", ())) == 2


def to_arrow(table: Any) -> pa.Table:
    if isinstance(table, tuple):
        return with_column(to_arrow(table[0]), getattr(table[1], "name", None) or "y", table[1])
    if hasattr(table, "toarray"):
        table = table.toarray()
    if isinstance(table, np.ndarray):
        table = pd.DataFrame(table).infer_objects().add_prefix("x")
    if isinstance(table, pd.DataFrame):
        names = [str(name) for name in table.columns]
        return pa.table([to_column(name, table.iloc[:, place]) for place, name in enumerate(names)], names=names)
    return table.to_arrow() if hasattr(table, "to_arrow") else pa.table(table)


def to_column(name: str, values: Any) -> pa.Array:
    """Intervals, as `pd.cut` makes them, go as their text."""
    kind = getattr(values, "dtype", None)
    if isinstance(kind.categories.dtype if isinstance(kind, pd.CategoricalDtype) else kind, pd.IntervalDtype):
        values = pd.Categorical(values).rename_categories(str)
    try:
        return values.to_arrow() if hasattr(values, "to_arrow") else pa.array(values, from_pandas=True)
    except pa.ArrowException as cause:
        raise Error(f"the column {name!r} cannot be passed on ({cause}); give it one type with `astype`") from None


def with_column(table: pa.Table, name: str, values: Any) -> pa.Table:
    """The column comes last, under a name that no other has."""
    name = str(name)
    while name in table.column_names:
        name += "_"
    if len(values) != table.num_rows:
        raise Error(f"the table has {table.num_rows} rows, and {name!r} has {len(values)} values")
    return table.append_column(name, to_column(name, values))


def write(table: Any, path: Path) -> Path:
    arrow = to_arrow(table)
    with pa.OSFile(str(path), "wb") as file, pyarrow.ipc.new_stream(file, arrow.schema) as stream:
        stream.write_table(arrow)
    return path


def read(path: Path) -> pd.DataFrame:
    with pa.OSFile(str(path)) as file:
        return pyarrow.ipc.open_file(file).read_pandas()
