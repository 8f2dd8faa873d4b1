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
TRAIN, TEST, CHECKED, TREES = 2000, 500, 10, 100
SEEDS = (1, 2, 3)
# shap's background rows and permutations: its defaults, and then settings of rising cost.
DEFAULTS = (100, 12)
LADDER = ((100, 1), (400, 4), (1000, 8))


class LightGbm:
    """Both sides explain this. In coreflab's worker, it leaves the time of that process in a file."""

    def fit(self, table: Any, labels: Any) -> "LightGbm":
        import lightgbm

        self.booster = lightgbm.train({"num_threads": 1, "seed": 1, "verbose": -1}, lightgbm.Dataset(table, labels), TREES)
        return self

    def predict(self, table: Any) -> Any:
        predictions = self.booster.predict(table)
        if "WORKER_CLOCK" in os.environ:
            Path(os.environ["WORKER_CLOCK"]).write_text(str(time.process_time()))
        return predictions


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
        self.clock = folder / "clock"
        table[:TRAIN].to_csv(folder / "train.csv", index=False)
        table[TRAIN:].to_csv(folder / "test.csv", index=False)
        self.ask("import", "t", "--train", folder / "train.csv", "--test", folder / "test.csv")

    def ask(self, *words: object) -> Any:
        environment = {**os.environ, "COREFLAB_PYTHON": sys.executable, "PYTHONPATH": str(Path(__file__).resolve().parent),
                       "WORKER_CLOCK": str(self.clock)}
        done = subprocess.run([*self.start, *map(str, words)], env=environment, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    def explain(self, *words: object) -> tuple[float, np.ndarray]:
        self.clock.write_text("0")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = self.ask("explain", *words)["run"]
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before + float(self.clock.read_text())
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
        explainer = shap.PermutationExplainer(model.predict, masker, seed=seed)
        evaluations = permutations * (2 * len(FEATURES) + 1)
        explainer(rows[:1], max_evals=2 * len(FEATURES) + 1, silent=True)
        start = time.process_time()
        estimates.append(explainer(rows, max_evals=evaluations, silent=True).values)
        seconds.append((time.process_time() - start) * TEST / len(rows))
    return min(seconds), error(estimates, exact)


def main(program: str) -> None:
    import shap

    table = friedman()
    train, rows = table[FEATURES][:TRAIN].to_numpy(), table[FEATURES][TRAIN:][:CHECKED].to_numpy()
    model = LightGbm().fit(train, table.y[:TRAIN])
    exact = shap.TreeExplainer(model.booster, shap.maskers.Independent(train, TRAIN)).shap_values(rows)
    with tempfile.TemporaryDirectory() as folder:
        ours = Ours(program, Path(folder), table)
        same = ours.ask("fit", "t", "--estimator", "shapley:LightGbm")["run"]
        own = ours.ask("fit", "t", "--learner", "boost", "--trees", TREES, "--patience", 0)["run"]
        long = [ours.explain(own, "--row", row + 1, "--background", TRAIN, "--permutations", 4)[1] for row in range(CHECKED)]
        results = {"the same LightGBM": ours.race(same, exact), "its own boosting": ours.race(own, np.vstack(long))}

    print("| Explainer | Seconds | Error |\n|---|---|---|")
    for name, (seconds, its_error) in results.items():
        print(f"| `explain` of {name} | {seconds:.2f} | {its_error:.2%} |", flush=True)
    peers = []
    for setting in (DEFAULTS, *LADDER):
        seconds, its_error = theirs(model, train, rows, setting, exact)
        print(f"| shap, {setting[0]} background rows, {setting[1]} permutation(s) | {seconds:.1f} | {its_error:.2%} |", flush=True)
        peers.append((seconds, its_error))
        if its_error <= min(other for _, other in results.values()):
            break
    for name, (seconds, its_error) in results.items():
        as_good = [taken for taken, other in peers if other <= its_error]
        ratio = f"{min(as_good) / seconds:.0f}" if as_good else f"over {max(peers)[0] / seconds:.0f}"
        print(f"`explain` of {name} is {ratio} times as fast as shap at no larger error.")


if __name__ == "__main__":
    main(sys.argv[1])
