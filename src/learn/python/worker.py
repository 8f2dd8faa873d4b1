"""Fits a user's estimator and predicts with it, for one thread of coreflab. `request.rs` is the other side."""
from __future__ import annotations

import base64
import contextlib
import copy
import errno
import functools
import hashlib
import importlib
import inspect
import json
import os
import pickle
import random
import re
import signal
import sys
import traceback
import zlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any, BinaryIO

Json = dict[str, Any]
# The columns that a step is given: each one's name, and the places of the inputs that it is made from.
Columns = list[tuple[str, frozenset[int]]]

# A step of one of these classes, or with one of these parameters, reads categories itself.
ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "TableVectorizer"}
ENCODING_PARAMETERS = ("categorical_features", "enable_categorical", "cat_features")
# What is raised when memory runs out, when one of an estimator's own processes is killed, or when the machine is at fault.
TRANSIENT_EXCEPTIONS = ("MemoryError", "TerminatedWorkerError", "BrokenProcessPool")
TRANSIENT_ERRNOS = {"ENOSPC", "EDQUOT", "ENOMEM", "EMFILE", "ENFILE", "EAGAIN", "EIO", "ESTALE"}

arrays: dict[str, bytes] = {}
reported: set[str] = set()
# The hash of what each `module:callable` made, which may come from a file of settings or a pickle.
prototype_hashes: dict[str, str] = {}


def add_working_folder() -> None:
    """Lets modules be found there, but none that hides the standard library or NumPy, here or in joblib's processes."""
    standard = []
    if any(name.removesuffix(".py") in {*sys.stdlib_module_names, "numpy"} for name in os.listdir()):
        standard = [folder for folder in sys.path
                    if folder == os.path.dirname(os.__file__) or os.path.basename(folder) in ("lib-dynload", "DLLs")]
        # Only where needed, since it also keeps a script that the estimator starts from finding its neighbours.
        os.environ["PYTHONSAFEPATH"] = "1"
        with contextlib.suppress(ImportError):
            importlib.import_module("numpy")
    sys.path[:0] = [*standard, ""]


def short_hash(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()[:12]}"


@functools.cache
def prototype(definition: str) -> Any:
    module, _, name = definition.partition(":")
    if module == "pickle":
        return pickle.loads(zlib.decompress(base64.urlsafe_b64decode(name.partition(":")[2])))
    found: Any = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    estimator = found if hasattr(found, "fit") and not isinstance(found, type) else found()
    with contextlib.suppress(pickle.PicklingError, AttributeError, TypeError):
        prototype_hashes[definition] = short_hash(pickle.dumps(estimator))
    return estimator


def parameters(estimator: Any) -> Json:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def estimators_in(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [estimator for item in value for estimator in estimators_in(item)]
    return [value] if hasattr(value, "fit") and not isinstance(value, type) else []


def is_encoder(step: Any) -> bool:
    return any(kind.__name__ in ENCODERS for kind in type(step).__mro__)


def first_steps(estimator: Any) -> list[Any]:
    """The parts that get the table as it is: a pipeline's first step, and those of whatever a wrapper holds."""
    if is_encoder(estimator):
        return [estimator]
    if hasattr(estimator, "steps"):
        parts = estimators_in(estimator.steps)[:1]
    else:
        # A stack's last estimator reads predictions, and a `transformer` beside a regressor reads labels.
        given = parameters(estimator).items()
        parts = estimators_in([value for name, value in given
                               if "__" not in name and name not in ("final_estimator", "transformer")])
    return [step for part in parts for step in first_steps(part)] or [estimator]


def asks_for_frame(estimator: Any) -> bool:
    def takes_categories(step: Any) -> bool:
        values = (parameters(step).get(name) for name in ENCODING_PARAMETERS)
        return any(value is not None and value is not False for value in values)

    steps = first_steps(estimator)
    return any(map(is_encoder, steps)) or all(map(takes_categories, steps))


@functools.cache
def seeded(definition: str, seed: int, is_selector: bool) -> tuple[Any, bool]:
    """The estimator with the seed in each `random_state` that has none, and whether it reads categories itself."""
    estimator = copy.deepcopy(prototype(definition))
    last_step = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    if is_selector and not (hasattr(estimator, "fit") and hasattr(last_step, "get_support")):
        raise TypeError(f"{type(last_step).__name__} is no selector, since it lacks `fit` or `get_support`")
    if not is_selector and not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise TypeError(f"{type(estimator).__name__} is no estimator, since it lacks `fit` or `predict`")
    given = parameters(estimator)
    unseeded = {name: seed for name, value in given.items() if name.endswith("random_state") and value is None}
    if unseeded:
        estimator.set_params(**unseeded)
    return estimator, asks_for_frame(estimator)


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


def class_values(names: list[str], label_type: str) -> list[Any]:
    if label_type == "bool":
        return [{"false": False, "true": True}[name.lower()] for name in names]
    return list(map({"int": int, "float": float, "str": str}[label_type], names))


def prefer_class_scores(estimator: Any) -> None:
    """Makes an SVC give a margin for each class, and not for each pair of them. Its predictions stay the same."""
    if getattr(estimator, "decision_function_shape", None) == "ovo":
        estimator.decision_function_shape = "ovr"
    held = [getattr(estimator, name, None) for name in ("best_estimator_", "estimator_", "final_estimator_")]
    for part in estimators_in([estimators_in(getattr(estimator, "steps", None))[-1:], held]):
        prefer_class_scores(part)


def weight_keywords(estimator: Any, *, is_last: bool = True) -> list[str]:
    """The keywords of `fit` that bring weights to its last step, and to each earlier one that takes them."""
    if hasattr(estimator, "steps"):
        last = len(estimator.steps) - 1
        return [f"{name}__{keyword}" for place, (name, step) in enumerate(estimator.steps) if hasattr(step, "fit")
                for keyword in weight_keywords(step, is_last=is_last and place == last)]
    accepted = inspect.signature(estimator.fit).parameters
    if "sample_weight" in accepted:
        return ["sample_weight"]
    if not is_last:
        return []
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        # A wrapper, such as a grid search, hands its keywords on.
        held = estimators_in([getattr(estimator, name, None) for name in ("estimator", "regressor")])
        return weight_keywords(held[0]) if held else ["sample_weight"]
    raise TypeError(f"the table has weights, and {type(estimator).__name__}.fit takes no sample_weight; "
                    "use an estimator that does, or import the table without --weight")


def routes_metadata() -> bool:
    """Whether scikit-learn is set to find the steps that ask for a keyword itself."""
    return "sklearn" in sys.modules and bool(sys.modules["sklearn"].get_config().get("enable_metadata_routing"))


def fit(request: Json) -> tuple[Any, bool, dict[Any, int]]:
    """The fitted estimator, whether it takes a frame, and the place among the classes of each label that it knows."""
    import numpy as np

    asked, seed = request["fit"], request["fit"]["seed"] % 2**32
    unfitted, reads_categories = seeded(asked["definition"], seed, "is_selector" in asked)
    as_frame = {"auto": reads_categories, "frame": True, "matrix": False}[request["input_as"]]
    weights = {}
    if "weights" in asked:
        keywords = ["sample_weight"] if routes_metadata() else weight_keywords(unfitted)
        weights = {keyword: np.frombuffer(arrays[asked["weights"]], "<f8").copy() for keyword in keywords}

    def fitted_to(labels: Any) -> Any:
        random.seed(seed)
        np.random.seed(seed)
        estimator = copy.deepcopy(unfitted)
        estimator.fit(features(request, asked["table"], as_frame), labels, **weights)
        prefer_class_scores(estimator)
        return estimator

    labels = np.frombuffer(arrays[asked["labels"]], "<f8")
    if not request["classes"]:
        return fitted_to(labels.copy()), as_frame, {}
    values = class_values(request["classes"], asked["label_type"])
    places = {value: place for place, value in enumerate(values)}
    labels = np.array(values)[labels.astype(int)]
    try:
        return fitted_to(labels), as_frame, places
    except (ValueError, TypeError, IndexError) as refusal:
        # Some estimators, such as XGBoost's, take only the classes 0 to n - 1. Weights by class would then name others.
        present, codes = np.unique(labels, return_inverse=True)
        names_classes = any(name.endswith("class_weight") and isinstance(value, dict)
                            for name, value in parameters(unfitted).items())
        if names_classes or present.tolist() == list(range(len(present))):
            raise
        try:
            return fitted_to(codes), as_frame, {code: places[value] for code, value in enumerate(present.tolist())}
        except Exception as fault:
            if str(fault) == str(refusal):
                raise fault from None
            raise


def probabilities(estimator: Any, table: Any, answers: Any, places: dict[Any, int], width: int) -> Any:
    """Without `predict_proba` they are a softmax of the decision function, which keeps its order, or else 0 and 1."""
    import numpy as np

    shares = np.zeros((len(answers), width))
    own = [places[name] for name in getattr(estimator, "classes_", sorted(places))]
    if hasattr(estimator, "predict_proba"):
        shares[:, own] = np.clip(estimator.predict_proba(table), 0, 1)
        return shares
    if hasattr(estimator, "decision_function"):
        margins = np.asarray(estimator.decision_function(table), float).reshape(len(answers), -1)
        margins = np.column_stack([np.zeros(len(answers)), margins]) if margins.shape[1] == 1 else margins
        if margins.shape[1] == len(own):
            weights = np.exp(margins - margins.max(axis=1, keepdims=True))
            shares[:, own] = weights / weights.sum(axis=1, keepdims=True)
            return shares
    shares[np.arange(len(answers)), answers] = 1
    return shares


def first_release_places(names: list[str]) -> dict[Any, int]:
    """A model that is stored without its labels got whole numbers if all its classes were such, and else text."""
    are_numbers = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return {value: place for place, value in enumerate(class_values(names, "int" if are_numbers else "str"))}


def predict(request: Json, estimator: Any, as_frame: bool, places: dict[Any, int] | None = None) -> Iterator[Any]:
    import numpy as np

    table = features(request, request["predict"]["table"], as_frame)
    answers = np.ravel(estimator.predict(table))
    if not request["classes"]:
        yield answers
        return
    places = places or first_release_places(request["classes"])
    strangers = set(answers.tolist()) - set(places)
    if strangers:
        raise ValueError(f"it predicts {strangers.pop()!r}, which is no class; a regressor needs --task regression")
    answers = np.array([places[answer] for answer in answers.tolist()])
    yield answers
    if not request["predict"]["only_classes"]:
        yield probabilities(estimator, table, answers, places, len(request["classes"]))


def made_from(name: str, sources: dict[str, frozenset[int]]) -> frozenset[int] | None:
    """Reads the names that scikit-learn gives, such as `scaler__age`, `colour_red` and `age^2 dose`."""
    factors = [factor.partition("^")[0] for factor in name.split(" ")]
    if name in sources:
        return sources[name]
    if "__" in name and (inner := made_from(name.partition("__")[2], sources)) is not None:
        return inner
    if all(factor in sources for factor in factors):
        return frozenset().union(*map(sources.__getitem__, factors))
    while name := name.rpartition("_")[0]:
        if name in sources:
            return sources[name]
    return None


def all_sources(columns: Columns) -> frozenset[int]:
    return frozenset().union(*{sources for _, sources in columns})


def passed_on(step: Any, columns: Columns) -> Columns:
    """What a fitted step makes of its columns. A column of unknown origin, such as a principal component, is made from all."""
    import numpy as np

    everything = all_sources(columns)
    if (width := getattr(step, "n_features_in_", len(columns))) != len(columns):
        columns = [(f"x{at}", everything) for at in range(width)]
    if hasattr(step, "get_support"):
        return [columns[at] for at in np.arange(len(columns))[step.get_support()]]
    if hasattr(step, "steps"):
        return functools.reduce(lambda given, part: passed_on(part, given), estimators_in(step.steps), columns)
    for held in estimators_in([getattr(step, name, None) for name in ("best_estimator_", "regressor_")]):
        return passed_on(held, columns)
    names = list(getattr(step, "feature_names_in_", [name for name, _ in columns]))
    try:
        made = list(map(str, step.get_feature_names_out(names)))
    except (AttributeError, TypeError, ValueError):
        return columns
    by_name = {name: sources for name, (_, sources) in zip(names, columns)}
    return [(name, made_from(name, by_name) or everything) for name in made]


def kept_inputs(request: Json, estimator: Any, as_frame: bool) -> bytes:
    """The places of the inputs that a selector keeps, or that reach a pipeline's last step."""
    import numpy as np

    widths = [1 if as_frame or own["levels"] is None else len(own["levels"]) for own in request["inputs"]]
    owners = [place for place, width in enumerate(widths) for _ in range(width)]
    columns = [(request["inputs"][place]["name"] if as_frame else f"x{at}", frozenset([place])) for at, place in enumerate(owners)]
    # An estimator whose steps cannot be followed is no worse for that.
    with contextlib.suppress(*(() if "is_selector" in request["fit"] else (Exception,))):
        columns = passed_on(estimator, columns)
    kept = all_sources(columns)
    # A column without levels is in no matrix, and nothing has dropped it.
    return np.array(sorted(kept) if kept != set(owners) else range(len(widths)), "<f8").tobytes()


def pickled(fitted: Any) -> bytes:
    """Only cloudpickle can save a class that was defined in a notebook."""
    try:
        return pickle.dumps(fitted)
    except (pickle.PicklingError, AttributeError):
        import cloudpickle

        return cloudpickle.dumps(fitted)


def load(definition: str, modules: list[str]) -> None:
    """Loads what an earlier attempt had loaded, so that the reply has today's versions."""
    prototype(definition)
    for name in modules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def answer(request: Json) -> list[bytes]:
    if "load" in request:
        load(**request["load"])
        return []
    fitted = fit(request) if "fit" in request else restored(request["fitted"])
    if "predict" not in request:
        kept = kept_inputs(request, *fitted[:2])
        return [kept] if "is_selector" in request["fit"] else [kept, pickled(fitted)]
    return [array.astype("<f8").tobytes() for array in predict(request, *fitted)]


def version(name: str, module: ModuleType) -> str | None:
    """An installed package has its version. Any other module has its file's hash, since an edit changes no version."""
    members = getattr(module, "__dict__", {})
    file = members.get("__file__")
    if name.partition(".")[0] in sys.stdlib_module_names or not isinstance(file, str):
        return None
    is_installed = "site-packages" in file or "dist-packages" in file
    if is_installed:
        if "." in name or name.startswith("_"):
            return None
        if isinstance(stated := getattr(module, "__version__", None), str):
            return stated
    with contextlib.suppress(OSError), open(file, "rb") as source:
        # `bundle` takes a bare hash for a user's own module.
        return ("installed " if is_installed else "") + short_hash(source.read())
    return None


def new_packages() -> dict[str, str]:
    """The versions of Python, of the estimators, and of the modules that were loaded since the last call."""
    versions = {name: version(name, sys.modules[name]) for name in sys.modules.keys() - reported}
    reported.update(versions)
    known = {name: found for name, found in versions.items() if found}
    return {"python": sys.version.split()[0]} | prototype_hashes | known


def is_transient(report: str) -> bool:
    """It goes by the text, since a wrapper such as `GridSearchCV` only quotes the errors of its fits."""
    numbers = re.findall(r"(?:\[Errno|OSError:) (\d+)(?:\]|$)", report, re.MULTILINE)
    return (any(name in report for name in TRANSIENT_EXCEPTIONS)
            or any(errno.errorcode.get(int(number)) in TRANSIENT_ERRNOS for number in numbers))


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
            for part in filter(None, (report, report.__context__)):
                part.stack[:] = [frame for frame in part.stack if frame.filename != "<string>"]
            error = "".join(report.format())
            if isinstance(fault, ImportError):
                error += f"Install it for {sys.executable}, or name another interpreter in COREFLAB_PYTHON."
        for key in request["passing"]:
            del arrays[key]
        header = {"error": error, "is_transient": is_transient(error or ""), "packages": new_packages()}
        reply.insert(0, json.dumps(header).encode())
        replies.write(len(reply).to_bytes(8, "little"))
        replies.writelines(len(part).to_bytes(8, "little") + part for part in reply)
        replies.flush()


if __name__ == "__main__":
    # Ctrl-C is for coreflab, which then ends this process. What the estimator prints must stay out of the replies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    add_working_folder()
    serve(sys.stdin.buffer, channel)
