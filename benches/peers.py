"""The Python side of compare.py. Prints the seconds that a job takes once its data are loaded.

usage: peers.py forward|own|knn|boost|folds|forest|rfe THREADS TRAIN.csv [OTHER.csv …]
"""
import sys
import time
from collections.abc import Callable

import pandas as pd

# On 500 features this scores about as many sizes as coreflab, which drops a tenth of those that are left.
ELIMINATED_AT_ONCE = 10


def own_estimator() -> object:
    """Both sides of one race search with this."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), LogisticRegression())


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main(job: str, threads: int, paths: list[str]) -> float:
    files = [pd.read_csv(path, keep_default_na=False) for path in paths]
    table = pd.concat(files, ignore_index=True).drop(columns="anaph_id", errors="ignore")
    label = pd.factorize(table.pop("class"), sort=True)[0][: len(files[0])]
    categorical = [at for at, name in enumerate(table) if not pd.api.types.is_numeric_dtype(table[name])]
    for name in table.columns[categorical]:
        table[name] = table[name].astype("category").cat.codes
    everything = table.to_numpy(dtype=float).copy(order="C")
    train = everything[: len(label)]

    if job == "boost":
        import lightgbm

        settings = {"objective": "binary", "learning_rate": 0.05, "num_leaves": 31, "lambda_l2": 2,
                    "feature_fraction": 0.4, "num_threads": threads, "verbose": -1}
        return seconds(lambda: lightgbm.train(settings, lightgbm.Dataset(train, label, categorical_feature=categorical),
                                              200).predict(everything, num_threads=threads), 2)
    if job == "folds":
        from lightgbm import LGBMClassifier
        from sklearn.model_selection import cross_val_score

        model = LGBMClassifier(n_estimators=300, n_jobs=threads, verbose=-1)
        return seconds(lambda: cross_val_score(model, train, label, cv=5), 1)
    if job == "knn":
        from sklearn.neighbors import KNeighborsClassifier

        return seconds(lambda: KNeighborsClassifier(5, algorithm="brute").fit(train, label).predict(everything), 5)
    if job == "forest":
        from sklearn.ensemble import RandomForestClassifier

        return seconds(lambda: RandomForestClassifier(500, n_jobs=threads).fit(train, label).predict(everything), 1)
    if job == "rfe":
        from sklearn.feature_selection import RFECV
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import scale

        elimination = RFECV(LogisticRegression(max_iter=1000), step=ELIMINATED_AT_ONCE, cv=5, n_jobs=threads)
        return seconds(lambda: elimination.fit(scale(train), label), 2)

    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7, max_depth=30)
    search = SequentialFeatureSelector(own_estimator() if job == "own" else tree, n_features_to_select=5,
                                       scoring="f1", cv=5, n_jobs=threads)
    return seconds(lambda: search.fit(train, label), 2)


if __name__ == "__main__":
    print(main(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
