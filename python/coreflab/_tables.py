"""Tables on their way to the program and back, as Arrow files."""
from __future__ import annotations

from collections.abc import Iterable, Mapping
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


def with_needed_index(value: Any, command: str, argument: str, given: Mapping[str, Any]) -> Any:
    """A frame's index is passed on, as its first column, only where it names the samples or features, or holds dates."""
    if isinstance(value, tuple) and is_table(value):
        return with_needed_index(value[0], command, argument, given), value[1]
    if argument == "labels" and isinstance(value, pd.Series):
        return value.to_frame("y" if value.name is None else value.name).reset_index(names="")
    if not isinstance(value, pd.DataFrame) or isinstance(value.index, (pd.RangeIndex, pd.MultiIndex)):
        return value
    names_rows = (given.get("transpose") or given.get("labels") is not None) and (
        value.index.name is not None or not pd.api.types.is_numeric_dtype(value.index))
    if not names_rows and not (command == "import" and isinstance(value.index, pd.DatetimeIndex)):
        return value
    # A first column without a name holds row names, and is no feature.
    is_named = value.index.name is not None and value.index.name not in value.columns
    return value.reset_index(names=value.index.name if is_named else "")


def is_sparse(value: Any) -> bool:
    """Whether this is one of SciPy's sparse matrices or arrays."""
    return hasattr(value, "tocsc")


def from_sparse(matrix: Any, names: Iterable[str]) -> pa.Table:
    if matrix.dtype == bool:
        matrix = matrix.astype(np.int8)
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    entries = [slice(start, end) for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)]
    return pa.table([runs(matrix.indices[own], matrix.data[own], matrix.shape[0]) for own in entries], names=list(names))


def runs(rows: np.ndarray, numbers: np.ndarray, length: int) -> pa.Array:
    """A column that is 0 but in `rows`, which ascend. Each of those is a run, and so is each gap."""
    ends, values = np.zeros(2 * len(rows) + 2, np.int32), np.zeros(2 * len(rows) + 1, numbers.dtype)
    ends[1:-1:2], ends[2:-1:2], ends[-1], values[1::2] = rows, rows + 1, length, numbers
    is_filled = ends[1:] > ends[:-1]
    return pa.RunEndEncodedArray.from_arrays(pa.array(ends[1:][is_filled]), pa.array(values[is_filled], from_pandas=True))


def to_arrow(table: Any) -> pa.Table:
    if isinstance(table, tuple):
        return with_column(to_arrow(table[0]), getattr(table[1], "name", None) or "y", table[1])
    if is_sparse(table):
        return from_sparse(table, [f"x{place}" for place in range(table.shape[1])])
    if isinstance(table, np.ndarray):
        table = pd.DataFrame(table).infer_objects().add_prefix("x")
    if isinstance(table, pd.DataFrame):
        names = [str(name) for name in table.columns]
        return pa.table([to_column(name, table.iloc[:, place]) for place, name in enumerate(names)], names=names)
    return table.to_arrow() if hasattr(table, "to_arrow") else pa.table(table)


def to_column(name: str, values: Any) -> pa.Array:
    """Intervals, as `pd.cut` makes them, go as their text."""
    kind = getattr(values, "dtype", None)
    if isinstance(kind, pd.SparseDtype):
        values = pd.arrays.SparseArray(values)
        if kind.fill_value == 0 and kind.subtype.kind in "iuf":
            return runs(values.sp_index.to_int_index().indices, values.sp_values, len(values))
        values = values.to_dense()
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


def read(path: Path, *, with_sparse: bool = True) -> pd.DataFrame:
    """The columns of a large sparse table come as pandas' sparse ones, or are left out."""
    with pa.OSFile(str(path)) as file:
        table = pyarrow.ipc.open_file(file).read_all()
    names = table.column_names
    dense = [place for place, field in enumerate(table.schema) if not pa.types.is_run_end_encoded(field.type)]
    frame = table.select(dense).to_pandas()
    if len(dense) == len(names) or not with_sparse:
        return frame
    return pd.DataFrame({name: frame[name] if name in frame else sparse_column(column)
                         for name, column in zip(names, table.columns, strict=True)})


def sparse_column(column: pa.ChunkedArray) -> Any:
    cells = np.concatenate([np.repeat(chunk.values.to_numpy(zero_copy_only=False), np.diff(chunk.run_ends, prepend=0))
                            for chunk in column.chunks] or [np.zeros(0)])
    return pd.arrays.SparseArray(cells, fill_value=None if cells.dtype == object else 0)
