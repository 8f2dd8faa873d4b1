"""Races `explain` with shap's permutation explainer at the same error, and prints a Markdown table.

usage: shapley.py COREFLAB

Times are processor seconds on one thread. coreflab's are of its whole process and its Python worker. shap's leave out its
start and compilation, and are scaled up from the rows on which errors are measured.

An error is the root mean square distance from the Shapley values against all training rows, over the root mean square of
those. shap's tree explainer gives them exactly for LightGBM. For coreflab's own boosting they come from a long `explain`.
"""
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

FEATURES = [f"x{at}" for at in range(20)]
TRAIN, TEST, CHECKED, TREES = 2000, 500, 20, 100
SEEDS = (1, 2, 3)
# shap's background rows and permutations: its defaults, and then settings of rising cost.
DEFAULTS = (100, 12)
LADDER = ((100, 1), (200, 1), (400, 1), (400, 2), (800, 1), (800, 2), (1600, 1), (1600, 2), (2000, 4))


def lightgbm() -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(n_estimators=TREES, n_jobs=1, random_state=1, verbose=-1)


def friedman() -> pd.DataFrame:
    """Friedman's first problem, with an interaction of three features added."""
    draw = np.random.default_rng(1)
    x = draw.uniform(size=(TRAIN + TEST, len(FEATURES))).round(4).T
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + 20 * x[5] * x[6] * x[7]
    return pd.DataFrame(x.T, columns=FEATURES).assign(y=(y + draw.normal(size=len(y))).round(4))


def error(estimates: list[np.ndarray], exact: np.ndarray) -> float:
    return float(np.sqrt(np.mean((np.array(estimates) - exact) ** 2) / np.mean(exact**2)))


class Ours:
    def __init__(self, program: str, folder: Path, table: pd.DataFrame) -> None:
        self.start = [program, f"--db={folder / 'race.db'}", "--format=json", "--threads=1", "--trust"]
        table[:TRAIN].to_csv(folder / "train.csv", index=False)
        table[TRAIN:].to_csv(folder / "test.csv", index=False)
        self.ask("import", "t", "--train", folder / "train.csv", "--test", folder / "test.csv")

    def ask(self, *words: object) -> Any:
        environment = {**os.environ, "COREFLAB_PYTHON": sys.executable, "PYTHONPATH": str(Path(__file__).resolve().parent)}
        done = subprocess.run([*self.start, *map(str, words)], env=environment, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    def explain(self, *words: object) -> tuple[float, np.ndarray]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = self.ask("explain", *words)["run"]
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        rows = pd.DataFrame(self.ask("sql", f"SELECT * FROM contributions WHERE run_id = {run} AND row <= {CHECKED}"))
        return seconds, rows.pivot(index="row", columns="feature", values="value")[FEATURES].to_numpy()

    def race(self, model: int, exact: np.ndarray) -> tuple[float, float]:
        seconds, estimates = zip(*(self.explain(model, "--rows", TEST, "--seed", seed) for seed in SEEDS))
        return min(seconds), error(list(estimates), exact)


def theirs(model: Any, train: np.ndarray, rows: np.ndarray, setting: tuple[int, int], exact: np.ndarray) -> tuple[float, float]:
    import shap

    (background, permutations), seconds, estimates = setting, [], []
    for seed in SEEDS:
        masker = shap.maskers.Independent(np.random.default_rng(seed).permutation(train)[:background], background)
        explainer = shap.PermutationExplainer(model.booster_.predict, masker, seed=seed)
        evaluations = permutations * (2 * len(FEATURES) + 1)
        explainer(rows[:1], max_evals=evaluations, silent=True)
        start = time.process_time()
        estimates.append(explainer(rows, max_evals=evaluations, silent=True).values)
        seconds.append((time.process_time() - start) * TEST / len(rows))
    return min(seconds), error(estimates, exact)


def main(program: str) -> None:
    import shap

    table = friedman()
    train, rows = table[FEATURES][:TRAIN].to_numpy(), table[FEATURES][TRAIN:][:CHECKED].to_numpy()
    model = lightgbm().fit(train, table.y[:TRAIN])
    exact = shap.TreeExplainer(model, shap.maskers.Independent(train, TRAIN)).shap_values(rows)
    with tempfile.TemporaryDirectory() as folder:
        ours = Ours(program, Path(folder), table)
        same = ours.ask("fit", "t", "--estimator", "shapley:lightgbm")["run"]
        own = ours.ask("fit", "t", "--learner", "boost", "--trees", TREES, "--patience", 0)["run"]
        long = [ours.explain(own, "--row", row + 1, "--background", TRAIN, "--permutations", 4)[1] for row in range(CHECKED)]
        results = {"the same LightGBM": ours.race(same, exact), "its own boosting": ours.race(own, np.vstack(long))}

    peers = {DEFAULTS: theirs(model, train, rows, DEFAULTS, exact)}
    for setting in LADDER:
        peers[setting] = theirs(model, train, rows, setting, exact)
        if peers[setting][1] <= min(its_error for _, its_error in results.values()):
            break
    print("| Explainer | Seconds | Error | Times as fast as shap at that error |\n|---|---|---|---|")
    for (background, permutations), (seconds, its_error) in peers.items():
        print(f"| shap, {background} background rows, {permutations} permutation(s) | {seconds:.1f} | {its_error:.1%} | |")
    for name, (seconds, its_error) in results.items():
        needed = min((taken for taken, other in peers.values() if other <= its_error), default=float("nan"))
        print(f"| `explain` of {name} | {seconds:.2f} | {its_error:.1%} | {needed / seconds:.1f} |")


if __name__ == "__main__":
    main(sys.argv[1])
