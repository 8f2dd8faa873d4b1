"""Fits a user's estimator and predicts with it, for one thread of coreflab. `request.rs` is the other side."""
from __future__ import annotations

import base64
import copy
import functools
import importlib
import json
import os
import pickle
import random
import signal
import sys
import traceback
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

Json = dict[str, Any]

# An estimator with a step of one of these classes, or with one of these parameters, reads categories itself.
ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "TableVectorizer"}
ENCODING_PARAMETERS = ("categorical_features", "enable_categorical", "cat_features")

arrays: dict[str, bytes] = {}
reported: set[str] = set()


@functools.cache
def prototype(definition: str) -> Any:
    module, _, name = definition.partition(":")
    if module == "pickle":
        return pickle.loads(zlib.decompress(base64.urlsafe_b64decode(name.partition(":")[2])))
    found: Any = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    return found if hasattr(found, "fit") and not isinstance(found, type) else found()


def parameters(estimator: Any) -> Json:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


@functools.cache
def seeded(definition: str, seed: int) -> tuple[Any, bool]:
    """The estimator with the seed in each `random_state` that has none, and whether it reads categories itself."""
    estimator = copy.deepcopy(prototype(definition))
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise TypeError(f"{type(estimator).__name__} is no estimator, since it lacks `fit` or `predict`")
    given = parameters(estimator)
    unseeded = {name: seed for name, value in given.items() if name.endswith("random_state") and value is None}
    if unseeded:
        estimator.set_params(**unseeded)
    has_encoder = any(type(step).__name__ in ENCODERS for step in given.values())
    takes_categories = any(name.endswith(ENCODING_PARAMETERS) and value is not None and value is not False
                           for name, value in given.items())
    return estimator, has_encoder or takes_categories


@functools.lru_cache(maxsize=8)
def restored(key: str) -> Any:
    return pickle.loads(arrays[key])


def features(request: Json, table: Json, as_frame: bool) -> Any:
    import numpy as np

    rows = np.frombuffer(arrays[table["rows"]], "<u4")
    columns = [(own, np.frombuffer(arrays[key], "<f8")[rows]) for own, key in zip(request["inputs"], table["columns"])]
    if not as_frame:
        return np.column_stack([values if own["levels"] is None else values[:, None] == np.arange(len(own["levels"]))
                                for own, values in columns]).astype(float, copy=False)
    import pandas as pd

    def typed(values: Any, levels: list[str] | None) -> Any:
        if levels is None:
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), pd.Index(levels))

    return pd.DataFrame({own["name"]: typed(values, own["levels"]) for own, values in columns})


def class_values(names: list[str]) -> Any:
    """Whole numbers where all classes are such, as a `class_weight` would name them."""
    import numpy as np

    are_numbers = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return np.array([int(name) for name in names] if are_numbers else names)


def fit(request: Json) -> tuple[Any, bool]:
    import numpy as np

    asked, seed = request["fit"], request["fit"]["seed"] % 2**32
    estimator, reads_categories = seeded(asked["definition"], seed)
    as_frame = {"auto": reads_categories, "frame": True, "matrix": False}[request["input_as"]]
    labels = np.frombuffer(arrays[asked["labels"]], "<f8")
    labels = class_values(request["classes"])[labels.astype(int)] if request["classes"] else labels.copy()
    random.seed(seed)
    np.random.seed(seed)
    estimator = copy.deepcopy(estimator)
    estimator.fit(features(request, asked["table"], as_frame), labels)
    return estimator, as_frame


def probabilities(estimator: Any, table: Any, answers: Any, places: dict[Any, int]) -> Any:
    """Without `predict_proba` they are a softmax of the decision function, which keeps its order, or else 0 and 1."""
    import numpy as np

    chances = np.zeros((len(answers), len(places)))
    own = [places[name] for name in getattr(estimator, "classes_", sorted(places))]
    if hasattr(estimator, "predict_proba"):
        chances[:, own] = np.clip(estimator.predict_proba(table), 0, 1)
    elif hasattr(estimator, "decision_function"):
        margins = np.asarray(estimator.decision_function(table), float).reshape(len(answers), -1)
        margins = np.column_stack([np.zeros(len(answers)), margins]) if margins.shape[1] == 1 else margins
        weights = np.exp(margins - margins.max(axis=1, keepdims=True))
        chances[:, own] = weights / weights.sum(axis=1, keepdims=True)
    else:
        chances[np.arange(len(answers)), answers] = 1
    return chances


def predict(request: Json, estimator: Any, as_frame: bool) -> Iterator[Any]:
    import numpy as np

    table = features(request, request["predict"]["table"], as_frame)
    answers = np.ravel(estimator.predict(table))
    if not request["classes"]:
        yield answers
        return
    places = {name: place for place, name in enumerate(class_values(request["classes"]).tolist())}
    strangers = set(answers.tolist()) - set(places)
    if strangers:
        raise ValueError(f"it predicts {strangers.pop()!r}, which is no class; a regressor needs --task regression")
    answers = np.array([places[answer] for answer in answers.tolist()])
    yield answers
    if not request["predict"]["only_classes"]:
        yield probabilities(estimator, table, answers, places)


def pickled(fitted: Any) -> bytes:
    """Only cloudpickle can save a class that was defined in a notebook."""
    try:
        return pickle.dumps(fitted)
    except (pickle.PicklingError, AttributeError):
        import cloudpickle

        return cloudpickle.dumps(fitted)


def answer(request: Json) -> list[bytes]:
    fitted = fit(request) if "fit" in request else restored(request["fitted"])
    if "predict" not in request:
        return [pickled(fitted)]
    return [array.astype("<f8").tobytes() for array in predict(request, *fitted)]


def new_packages() -> dict[str, str]:
    """The versions of Python and of the packages that were loaded since the last call."""
    if len(reported) == len(sys.modules):
        return {}
    new = set(sys.modules) - reported
    reported.clear()
    reported.update(sys.modules)
    packages = (name for name in new if "." not in name and name[0] != "_" and name not in sys.stdlib_module_names)
    versions = {name: getattr(sys.modules[name], "__version__", None) for name in packages}
    return {"python": sys.version.split()[0]} | {name: own for name, own in versions.items() if isinstance(own, str)}


def read_number(source: BinaryIO) -> int:
    return int.from_bytes(source.read(8), "little")


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    while parts := [requests.read(read_number(requests)) for _ in range(read_number(requests))]:
        request, error, reply = json.loads(parts[0]), None, []
        if request["forget"]:
            arrays.clear()
        arrays.update(zip(request["arrays"], parts[1:]))
        try:
            reply = answer(request)
        except Exception as fault:  # noqa: BLE001 - the user must see whatever their estimator raises.
            # The frames of this script would only hide the user's own.
            report = traceback.TracebackException.from_exception(fault)
            report.stack[:] = [frame for frame in report.stack if frame.filename != "<string>"]
            error = "".join(report.format())
            if isinstance(fault, ImportError):
                error += f"Install it for {sys.executable}, or name another interpreter in COREFLAB_PYTHON."
        reply.insert(0, json.dumps({"error": error, "packages": new_packages()}).encode())
        replies.write(len(reply).to_bytes(8, "little"))
        replies.writelines(len(part).to_bytes(8, "little") + part for part in reply)
        replies.flush()


if __name__ == "__main__":
    # Ctrl-C is for coreflab, which then ends this process. What the estimator prints must stay out of the replies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(sys.stdin.buffer, channel)
