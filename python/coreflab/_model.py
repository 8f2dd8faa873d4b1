"""A stored model as a fitted scikit-learn estimator."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from . import _tables
from ._arguments import Command, Table
from ._error import Error
from ._labels import Label

if TYPE_CHECKING:
    from collections.abc import Callable

    from sklearn.utils import Tags

    from ._store import Store

MODEL = Command("model", ("run",))
PREDICT = Command("predict", ("run", "input"))


class Model:
    """The model of a `fit` or `select` run. It finds a frame's columns by name, and predicting stores nothing.

    scikit-learn takes it for a fitted classifier or regressor. Only `score` needs scikit-learn itself.
    """

    def __init__(self, store: Store, run: int, *, trust: bool = False) -> None:
        self._store, self._run, self._trust = store, run, trust
        fields = store._json(MODEL, {"run": run})
        if "label_classes" not in fields:
            raise Error(f"run {run} has no model of a table; give its documents to `apply`")
        self._label = Label(fields)
        self.feature_names_in_ = np.array(fields["dataset_features"] or fields["columns"], object)
        self.n_features_in_ = len(self.feature_names_in_)

    def __repr__(self) -> str:
        return f"<Model of run {self._run}>"

    def _require_classes(self) -> None:
        if not self._label.names:
            raise AttributeError(f"run {self._run} predicts numbers, so it has no classes; use `predict`")

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as in scikit-learn, and of the label's own type."""
        self._require_classes()
        return np.sort(self._label.classes)

    def predict(self, X: Table) -> np.ndarray:
        answers = self._answers(X, probabilities=False)
        if not self._label.names:
            return answers.iloc[:, -1].to_numpy(float, copy=True)
        codes, classes = pd.factorize(answers.iloc[:, -2])
        return self._label.array(classes)[codes]

    @property
    def predict_proba(self) -> Callable[[Table], np.ndarray]:
        """Gives a column for each of `classes_`. A regressor has no such method."""
        self._require_classes()

        def predict_proba(X: Table) -> np.ndarray:
            order = np.argsort(self._label.classes)
            return self._answers(X, probabilities=True).iloc[:, -len(order):].to_numpy(float)[:, order]

        return predict_proba

    def score(self, X: Table, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or R² for a regressor."""
        from sklearn.metrics import accuracy_score, r2_score

        metric = accuracy_score if self._label.names else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        """A stored model never changes. Doing nothing here would let cross-validation score it on its training rows."""
        raise Error(f"the model of run {self._run} is stored, and cannot be fitted again; use `Lab.fit`")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Model:
        return self

    def __sklearn_tags__(self) -> Tags:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        inputs, target = InputTags(allow_nan=True, categorical=True, string=True), TargetTags(required=True)
        if self._label.names:
            return Tags("classifier", target, classifier_tags=ClassifierTags(), input_tags=inputs)
        return Tags("regressor", target, regressor_tags=RegressorTags(), input_tags=inputs)

    def _named(self, X: Any) -> Any:
        """A matrix that is as wide as the dataset's features has them in order."""
        matrix = np.array(X, object) if isinstance(X, list) else X
        if _tables.is_sparse(matrix) and matrix.shape[1:] == (self.n_features_in_,):
            return _tables.from_sparse(matrix, self.feature_names_in_)
        if isinstance(matrix, np.ndarray) and matrix.shape[1:] == (self.n_features_in_,):
            return pd.DataFrame(matrix, columns=self.feature_names_in_).infer_objects()
        return matrix

    def _answers(self, X: Table, *, probabilities: bool) -> pd.DataFrame:
        """The table, then the answer, and for classes its score and any probabilities. They are read by place."""
        arguments = {"run": self._run, "input": self._named(X), "probabilities": probabilities, "trust": self._trust}
        return self._store._written(PREDICT, arguments, "answers.arrow", lambda path: _tables.read(path, with_sparse=False))
