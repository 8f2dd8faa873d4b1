"""Turns a method's arguments into the words of a command."""
from __future__ import annotations

import base64
import os
import shlex
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict

import numpy as np

from . import _tables
from ._error import Error

if TYPE_CHECKING:
    from ._results import Run

# Linux passes no longer word to a program.
LONGEST_WORD = 130_000
# These take names or a run, and a column may be named as a run's id is.
TAKE_FEATURES = ("features", "pool", "start", "keep")


class Estimator(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> Any: ...


class SupportsSelection(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...

    def get_support(self) -> Any: ...


class Shaped(Protocol):
    @property
    def shape(self) -> Any: ...


Value: TypeAlias = "str | float | os.PathLike[str] | Run | Iterable[Any]"
Table: TypeAlias = "str | os.PathLike[str] | Shaped | tuple[Shaped, Any]"


class Common(TypedDict, total=False):
    """The flags that go with any command."""

    seed: int | Iterable[int]
    threads: int
    shard: str
    cluster: str
    sbatch: str
    trust: bool
    limit: int


class Printing(Common, total=False):
    format: str
    digits: int
    percent: bool


@dataclass(frozen=True)
class Command:
    name: str
    positional: tuple[str, ...] = ()
    # A list for one of these gives a word for each item. For any other it gives one comma list.
    repeated: tuple[str, ...] = ()

    def words(self, arguments: Mapping[str, Any], scratch: Path) -> list[str]:
        given = with_estimator_defined(arguments)
        for name, value in given.items():
            value = _tables.with_needed_index(value, self.name, name, given)
            if _tables.is_table(value):
                given[name] = _tables.write(value, scratch / f"{name}.arrow")
        places = [word for name in self.positional for word in self.values(name, given.pop(name, None))]
        return [*self.name.split(), *self.flags(given), *(["--", *places] if places else [])]

    def flags(self, given: Mapping[str, Any]) -> Iterator[str]:
        for name, value in given.items():
            flag = "--" + name.rstrip("_").replace("_", "-")
            if isinstance(value, (bool, np.bool_)):
                yield from [flag] if value else []
            else:
                yield from (f"{flag}={word}" for word in self.values(name, value))

    def values(self, name: str, value: Any) -> list[str]:
        if value is None:
            return []
        if name in TAKE_FEATURES and not is_list(value):
            value = getattr(value, "uuid", value)
        if name in TAKE_FEATURES and is_list(value) and not (value := list(value)):
            if name in ("start", "keep"):
                return []
            raise Error(f"`{name}` is empty, as it is after a search that selected none; give a name, or None for all")
        if isinstance(value, Mapping):
            value = [f"{key}={text(item)}" for key, item in value.items() if item is not None]
        return [text(item) for item in value] if name in self.repeated and is_list(value) else [text(value)]


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def text(value: Any) -> str:
    if is_list(value):
        return ",".join(quoted(text(item)) for item in value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    return str(getattr(value, "id", value))


def quoted(item: str) -> str:
    """An item of a comma list, which is one record of CSV."""
    return '"{}"'.format(item.replace('"', '""')) if set(item) & set(',;"\t\r\n') else item


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit")


def with_estimator_defined(arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(arguments)
    for name in ("learner", "estimator"):
        if is_estimator(given.get(name)):
            given |= {"learner": "python", "estimator": definition(given[name])}
    searches = given["search"] if isinstance(given.get("search"), (list, tuple)) else [given.get("search")]
    selectors = [own for own in (*searches, given.get("selector")) if is_estimator(own)]
    if len(selectors) > 1:
        raise Error("a run takes one selector; to compare several, make each a method of `benchmark`")
    if selectors:
        given["search"] = ["python" if own is None or is_estimator(own) else own for own in searches]
        given["selector"] = definition(selectors[0])
    return given


def definition(estimator: Any) -> str:
    """The estimator as a word that a run stores. One that can be cloned is stored unfitted."""
    import cloudpickle

    if isinstance(estimator, type):
        estimator = estimator()
    if hasattr(estimator, "__sklearn_clone__"):
        estimator = estimator.__sklearn_clone__()
    last_step = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    pickled = base64.urlsafe_b64encode(zlib.compress(cloudpickle.dumps(estimator))).decode()
    if len(pickled) > LONGEST_WORD:
        raise Error('this estimator is too large to store with a run; make it in a module, and pass learner="python", '
                    'estimator="module:callable"')
    return f"pickle:{type(last_step).__name__}:{pickled}"


def method(command: str, **flags: Any) -> str:
    """One method of a benchmark, as in `lab.benchmark("a,b", method={"svm": method("fit", learner=SVC())})`."""
    return shlex.join([command, *Command(command).flags(with_estimator_defined(flags))])
