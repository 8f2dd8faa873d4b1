"""Simulates `discover` on tables whose truth is known, or races it with ipss. It prints the manual's tables.

    python benches/discover.py COREFLAB [--seeds 40] [--race | --large]

Times are processor seconds on one thread. coreflab's are of its whole process, and ipss's leave out its start and compilation.
"""
import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from numpy.random import Generator

FDR = 0.1
# The method's constants were chosen on lower seeds.
FIRST_SEED = 1000


@dataclass
class Table:
    x: np.ndarray
    y: np.ndarray
    truth: Iterable[int]
    # Columns by the flag of `import` that names them.
    roles: dict[str, np.ndarray] = field(default_factory=dict)


def chain(draw: Generator, rows: int, width: int, r: float) -> np.ndarray:
    x = draw.normal(size=(width, rows))
    for at in range(1, width):
        x[at] = r * x[at - 1] + np.sqrt(1 - r * r) * x[at]
    return x.T


def additive(draw: Generator, x: np.ndarray, count: int, low: float, high: float, noise: Any = None) -> Table:
    truth = draw.choice(x.shape[1], count, replace=False)
    signal = x[:, truth] @ (np.linspace(low, high, count) * draw.choice([-1, 1], count))
    return Table(x, signal + (draw.normal(size=len(x)) if noise is None else noise), truth)


def two_classes(draw: Generator, x: np.ndarray, count: int, low: float, high: float) -> Table:
    table = additive(draw, x, count, low, high, draw.logistic(size=len(x)))
    return Table(x, table.y > 0, table.truth)


def factors(draw: Generator, rows: int, width: int) -> np.ndarray:
    return 0.4 * draw.normal(size=(rows, 5)) @ draw.normal(size=(5, width)) + draw.normal(size=(rows, width))


def curves(draw: Generator) -> Table:
    shapes: list[Callable[[np.ndarray], np.ndarray]] = [np.tanh, np.abs, lambda v: np.exp(v / 2), lambda v: 1.5 * (v > 0)]
    x = draw.normal(size=(1000, 40))
    for at in range(4, 40):
        column = 0.7 * x[:, at] + sum(shapes[draw.integers(4)](x[:, parent]) for parent in draw.choice(at, 2, replace=False))
        x[:, at] = (column - column.mean()) / column.std()
    truth = draw.choice(40, 8, replace=False)
    return Table(x, 0.5 * sum(shapes[draw.integers(4)](x[:, at]) for at in truth) + draw.normal(size=1000), truth)


def totals(draw: Generator) -> Table:
    items = draw.normal(size=(600, 24))
    sums = items.reshape(600, 4, 6).sum(axis=2) + draw.normal(size=(600, 4))
    return Table(np.c_[items, sums, draw.normal(size=(600, 22))], 0.25 * items[:, :12].sum(axis=1) + draw.normal(size=600), range(12))


def ten_classes(draw: Generator) -> Table:
    x, truth = chain(draw, 600, 40, 0.5), draw.choice(40, 8, replace=False)
    return Table(x, (0.45 * x[:, truth] @ draw.normal(size=(8, 10)) + draw.gumbel(size=(600, 10))).argmax(axis=1), truth)


def subjects(draw: Generator) -> Table:
    subject = np.arange(400) // 20
    x = np.c_[chain(draw, 20, 8, 0.3)[subject], 0.6 * chain(draw, 20, 20, 0.5)[subject] + 0.8 * chain(draw, 400, 20, 0.5)]
    table = additive(draw, x, 5, 0.2, 0.6, draw.normal(size=20)[subject] + draw.normal(size=400))
    return Table(x, table.y, table.truth, {"group": subject})


def walks(draw: Generator) -> Table:
    x = np.c_[0.3 * draw.normal(size=(600, 15)).cumsum(axis=0), chain(draw, 15, 600, 0.9).T]
    table = additive(draw, x, 4, 0.3, 0.8, (0.05 + 0.5 * draw.normal(size=600)).cumsum() + draw.normal(size=600))
    return Table(x, table.y, table.truth, {"time": np.arange(600)})


def panel(draw: Generator) -> Table:
    subject, day = np.arange(1200) % 30, np.arange(1200) // 30
    drifts = 0.3 * draw.normal(size=(40, 30, 11)).cumsum(axis=0).reshape(1200, 11)
    noise = draw.normal(size=30)[subject] + draw.normal(size=40).cumsum()[day] + drifts[:, 0] + draw.normal(size=1200)
    table = additive(draw, np.c_[drifts[:, 1:], draw.normal(size=(1200, 15))], 4, 0.15, 0.5, noise)
    return Table(table.x, table.y, table.truth, {"group": subject, "time": day})


def shops(draw: Generator) -> Table:
    """The last column names the shop, and no flag says so."""
    x = draw.normal(size=(80, 5, 16)).cumsum(axis=0).reshape(400, 16)
    table = additive(draw, x[:, 1:], 3, 0.3, 0.6, x[:, 0])
    return Table(np.c_[table.x, np.arange(400) % 5], table.y, table.truth, {"time": np.arange(400) // 5})


def weeks(draw: Generator) -> Table:
    x = draw.normal(size=(364, 21)) + draw.normal(size=(7, 21))[np.arange(364) % 7]
    table = additive(draw, x[:, 1:], 4, 0.2, 0.5, x[:, 0])
    return Table(table.x, table.y, table.truth, {"time": np.arange(364)})


def survey(draw: Generator) -> Table:
    table = additive(draw, chain(draw, 6000, 40, 0.5), 8, 0.15, 0.4)
    chance = np.clip(0.1 * np.exp(0.08 * table.y * table.x[:, :3].sum(axis=1)), 0.02, 0.6)
    drawn = draw.random(6000) < chance
    return Table(table.x[drawn], table.y[drawn], table.truth, {"weight": 1 / chance[drawn]})


DESIGNS: dict[str, Callable[[Generator], Table]] = {
    "300 × 100, neighbours of r = 0.6, 15 matter": lambda draw: additive(draw, chain(draw, 300, 100, 0.6), 15, 0.15, 0.45),
    "200 × 1,000, two classes, 8 matter": lambda draw: two_classes(draw, chain(draw, 200, 1000, 0.3), 8, 1, 2),
    "2,000 × 200, two classes, 20 matter": lambda draw: two_classes(draw, chain(draw, 2000, 200, 0.5), 20, 0.1, 0.5),
    "1,000 × 40, curves of one another": curves,
    "300 × 60, neighbours of r = 0.87": lambda draw: additive(draw, chain(draw, 300, 60, 0.87), 6, 0.3, 0.7),
    "150 × 600 on five common factors, 20 matter": lambda draw: additive(draw, factors(draw, 150, 600), 20, 0.1, 0.7),
    "600 × 50, with noisy totals of the true features": totals,
    "300 × 50, noise of infinite variance":
        lambda draw: additive(draw, chain(draw, 300, 50, 0.5), 8, 0.3, 0.9, draw.standard_t(2, 300)),
    "600 × 40, ten classes": ten_classes,
    "20 subjects of 20 rows": subjects,
    "600 days of random walks, with a trend": walks,
    "30 subjects over 40 days": panel,
    "5 shops' random walks over 80 days": shops,
    "364 days with a weekly cycle": weeks,
    "A weighted sample that is biased by the label": survey,
    "100 × 200, nothing matters": lambda draw: Table(chain(draw, 100, 200, 0.7), draw.random(100) < 0.3, []),
}
RACED = list(DESIGNS)[:4]
LARGE = ((200, 20_000), (200_000, 100))


def ours(program: str, table: Table) -> tuple[set[int], float]:
    """The discovered columns, and the seconds of `discover`."""
    with tempfile.TemporaryDirectory() as folder:
        def ask(*words: object) -> Any:
            line = [program, "--format=json", "--threads=1", *map(str, words)]
            return json.loads(subprocess.run(line, cwd=folder, capture_output=True, check=True).stdout)

        pd.DataFrame(table.x).add_prefix("x").assign(**table.roles, y=table.y).to_parquet(Path(folder, "t.parquet"))
        ask("import", "t", "t.parquet", "--label=y", *(f"--{role}={role}" for role in table.roles))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        found = {int(name[1:]) for name in ask("discover", "t", "--fdr", FDR)["selected"]}
        return found, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def peer(table: Table) -> tuple[set[int], float]:
    from ipss import ipss

    before = time.process_time()
    found = ipss(table.x, table.y.astype(float), selector="l1", target_fdr=FDR)["selected_features"]
    return {int(column) for column in found}, time.process_time() - before


def judged(method: Callable[[Table], tuple[set[int], float]], design: str, seeds: int) -> tuple[float, float, float]:
    """The mean false discovery proportion and power, and the median time."""
    marks = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        table = DESIGNS[design](np.random.default_rng(seed))
        (found, seconds), truth = method(table), set(table.truth)
        marks.append((len(found - truth) / max(1, len(found)), len(found & truth) / max(1, len(truth)), seconds))
    errors, powers, times = np.array(marks).T
    return errors.mean(), powers.mean(), float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--race", action="store_true", help="time it beside ipss with its lasso")
    parser.add_argument("--large", action="store_true", help="time it on a very wide and a very long table")
    options = parser.parse_args()
    if options.large:
        for rows, width in LARGE:
            draw = np.random.default_rng(FIRST_SEED)
            table = two_classes(draw, chain(draw, rows, width, 0.5), 8 if rows < width else 40, 1, 2)
            print(f"| {rows:,} × {width:,} | {ours(options.program, table)[1]:.1f} s |", flush=True)
        return
    for design in RACED if options.race else DESIGNS:
        errors, power, seconds = judged(lambda table: ours(options.program, table), design, options.seeds)
        line = f"| {design} | {errors:.2f} | {power:.2f} |"
        if options.race:
            its = judged(peer, design, options.seeds)
            line += f" {seconds:.3f} s | {its[0]:.2f} | {its[1]:.2f} | {its[2]:.2f} s | {its[2] / seconds:.0f}× |"
        print(line, flush=True)


if __name__ == "__main__":
    main()
