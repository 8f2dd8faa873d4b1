"""Times each command on four kinds of table, and again at ten times the size. It prints a Markdown table.

    python benches/survey.py [--rows 2000] [--shell | --python] [--only PATTERN]

A figure is processor time on one thread. From Python it includes the caller's own, such as that for converting a frame.
"""
import argparse
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.setdefault("COREFLAB_BIN", str(ROOT / "target" / "release" / "coreflab"))
KINDS = ("real", "levels", "wide", "classes")
COLUMNS, WIDE_ROWS, CLASSES = 30, 100, 20
# Each line runs on the store that those before it have left. Runs 1 and 2 are the tree and the boosting.
COMMANDS = """import t t.csv --split 60,20,20
fit t --learner tree
fit t --learner boost
fit t --learner linear
fit t --learner forest
fit t --learner knn
rank t --by mrmr --top 20
rank t --by relieff --top 20
select t
select t --learner tree --search ranked --top 20
select t --learner linear --search lasso
select t --learner linear --search rfe
discover t
explain 2
ablate t --learner tree --groups x0,x1 --mode without
bootstrap 2 --metric auc
compare 1 2
apply 2 t.csv --out applied.csv
describe t
derive t --as u --add sum=x0+x1
subset t --where x0>x1 --as v
export t --out back.csv
sql "SELECT count(*) FROM predictions"
report 2 --out report.html
reproduce 2
bundle 2 --out bundle.db
doctor""".splitlines()
CALLS: dict[str, Callable[[Any, pd.DataFrame], object]] = {
    "import_table(frame)": lambda lab, frame: lab.import_table("t", frame, split=[60, 20, 20], threads=1),
    "fit(learner='boost')": lambda lab, _: lab.fit("t", learner="boost", threads=1),
    "predictions(run)": lambda lab, _: lab.predictions(1, threads=1),
    "apply(run, frame)": lambda lab, frame: lab.apply(1, frame, threads=1),
    "frame(name)": lambda lab, _: lab.frame("t"),
}


def table(kind: str, size: int) -> pd.DataFrame:
    """`size` counts the columns of a wide table, and the rows of any other."""
    rows, columns = (WIDE_ROWS, size) if kind == "wide" else (size, COLUMNS)
    cells, label = make_classification(rows, columns, n_informative=10, n_classes=CLASSES if kind == "classes" else 2,
                                       random_state=size)
    if kind == "levels":
        cells = np.array(list("abcdef"))[np.digitize(cells, [-2, -1, 0, 1, 2])]
    return pd.DataFrame(cells, columns=[f"x{at}" for at in range(columns)]).assign(**{"class": [f"c{n}" for n in label]})


def processor_seconds(work: Callable[[], object]) -> float:
    """Infinite where the work is stopped at its limit, and NaN where it is refused."""
    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    before = used()
    try:
        work()
    except subprocess.TimeoutExpired:
        return float("inf")
    except subprocess.CalledProcessError as failure:
        print(failure.stderr, file=sys.stderr)
        return float("nan")
    return used() - before


def from_the_shell(frame: pd.DataFrame, folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, float]]:
    frame.to_csv(folder / "t.csv", index=False)
    for at, line in enumerate(COMMANDS):
        if at < 3 or re.search(options.only, line):
            run = partial(subprocess.run, [PROGRAM, "--threads", "1", *shlex.split(line)], cwd=folder, check=True,
                          capture_output=True, text=True, timeout=options.timeout)
            yield line, processor_seconds(run)


def from_python(frame: pd.DataFrame, folder: Path, _: argparse.Namespace) -> Iterator[tuple[str, float]]:
    sys.path.insert(0, str(ROOT / "python"))
    import coreflab

    lab = coreflab.open(folder / "python.db", quiet=True)
    for name, call in CALLS.items():
        yield f"lab.{name}", processor_seconds(partial(call, lab, frame))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000, help="the smaller size")
    parser.add_argument("--timeout", type=float, default=120, help="the seconds after which a command is stopped")
    parser.add_argument("--only", default="", help="only the commands that this regular expression finds")
    parser.add_argument("--shell", dest="interfaces", action="append_const", const=from_the_shell)
    parser.add_argument("--python", dest="interfaces", action="append_const", const=from_python)
    options = parser.parse_args()
    times: dict[str, list[float]] = {}
    for kind in KINDS:
        for size in (options.rows, 10 * options.rows):
            frame = table(kind, size)
            for interface in options.interfaces or (from_the_shell, from_python):
                with tempfile.TemporaryDirectory() as folder:
                    for name, seconds in interface(frame, Path(folder), options):
                        print(f"{kind} {size}: {name}: {seconds:.2f}", file=sys.stderr)
                        times.setdefault(name, []).append(seconds)
    print(f"| Command | {' | '.join(KINDS)} |\n|---|{'---|' * len(KINDS)}")
    for name, seconds_of in times.items():
        pairs = [f"{small:.2f}, {large:.2f}" for small, large in zip(seconds_of[::2], seconds_of[1::2])]
        print(f"| `{name}` | {' | '.join(pairs)} |")


if __name__ == "__main__":
    main()
