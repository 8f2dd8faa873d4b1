"""Times coreflab beside whichever peers are installed, and prints a Markdown table.

coreflab's time is that of the whole process: starting, loading, the work, and storing it in a store with no earlier
runs. A peer's time leaves out its start and the reading of its data. Each figure is the best of a few tries.

It needs a Unix. The Python peers need pandas, glmnet needs doParallel, and the encoder's peer torch and transformers.
The files of --pairs have `anaph_id` first, a 0/1 `class`, and the 13 features of the study's greedy pool. Those of
--numeric have a column `class`. A forest is compared with the faster of ranger and scikit-learn.
"""
import argparse
import contextlib
import functools
import importlib.util
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import tables
from process import cost

HERE = Path(__file__).resolve().parent
THREADS = os.cpu_count() or 1
RANKED_TREES = "select t --learner tree --search ranked --by mi,mrmr --bins none --cp 0.05,0.01,0.005,0.001,0.0005"
GREEDY_KNN = ("select t --learner knn --k 7 --search greedy --one-hot --start clause_dist,cand_ord --on test --pool "
              "gen_agree,num_agree,lemma_agree,app_in_coord,sibl,akt_agree,subj_agree,sent_dist,clause_dist,cand_ord,"
              "cand_tfa,coll,cand_freq")
STUDY = "study dusek t --on test"
BOOST = "fit t --learner boost --trees 200 --patience 0"
GROWTH_HEADINGS = ["10,000 rows", "100,000", "1,000,000"]
ENCODER = "FacebookAI/roberta-base"

# The work, what it stands beside, our seconds, and theirs or None.
Line = tuple[str, str, float, float | None]


def measure(*words: object) -> tuple[float, float]:
    """A process's wall seconds and peak megabytes."""
    used = cost(*words)
    return used.wall_seconds, used.megabytes


def peer(*words: object) -> float | None:
    """The seconds that a peer's script prints, or None if it cannot run."""
    try:
        return float(subprocess.run([str(word) for word in words], capture_output=True, text=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError) as cause:
        print(f"skipped {words[2]}: {str(getattr(cause, 'stderr', cause)).strip()[-200:]}", file=sys.stderr)
        return None


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.prefix: Path = options.pairs or tables.split_demo(scratch / "pairs")
        self.files = [Path(f"{self.prefix}.{split}.csv") for split in tables.SPLITS]
        flags = [word for split, path in zip(tables.SPLITS, self.files) for word in (f"--{split}", path)]
        self.pairs = self.store("pairs", *flags, "--group", "anaph_id")

    def unused(self) -> Path:
        shutil.rmtree(self.scratch / "try", ignore_errors=True)
        (self.scratch / "try").mkdir()
        return self.scratch / "try" / "store.db"

    def store(self, name: str, *words: object) -> Path:
        """A store that holds one table, named t."""
        path = self.scratch / f"{name}.db"
        if not path.exists():
            measure(self.options.bin, "--db", path, "import", "t", *words)
        return path

    def crossed(self, rows: int) -> Path:
        path = self.scratch / f"crossed{rows}.csv"
        return path if path.exists() else tables.crossed(self.files[0], rows, path)

    @functools.cached_property
    def numeric(self) -> list[Path]:
        """A training and a test file of 500 numeric columns."""
        numbers = [f"{value:03}" for value in range(400, 600)]
        return self.options.numeric or [tables.uniform(rows, 500, numbers, self.scratch / f"numeric{rows}.csv")
                                        for rows in (2000, 600)]

    def once(self, store: Path, command: str) -> tuple[float, float]:
        return measure(self.options.bin, "--db", shutil.copy(store, self.unused()), *command.split())

    def ours(self, store: Path, command: str, tries: int = 5) -> float:
        return min(self.once(store, command)[0] for _ in range(tries))

    def r(self, job: str) -> float | None:
        return peer("Rscript", HERE / "peers.R", job, self.prefix)

    def python(self, job: str, *paths: Path) -> float | None:
        return peer(sys.executable, HERE / "peers.py", job, THREADS, *paths)


def searches(bench: Bench) -> Iterator[Line]:
    yield "Ten ranked tree searches", "R rpart", bench.ours(bench.pairs, RANKED_TREES), bench.r("ranked-trees")
    yield "Greedy kNN search", "R class::knn", bench.ours(bench.pairs, GREEDY_KNN), bench.r("greedy-knn")
    # With no least gain, and a cp at which all five features are taken.
    ours = bench.ours(bench.pairs, "select t --learner tree --search greedy --on cv --top 5 --min-gain 0 --cp 0.001")
    yield "Forward selection of 5, tree, 5-fold", "scikit-learn", ours, bench.python("forward", bench.files[0])


def study(bench: Bench) -> Iterator[Line]:
    yield "study dusek --on test", "R, its searches alone", bench.ours(bench.pairs, STUDY, 3), bench.r("study")


def threads(bench: Bench) -> Iterator[Line]:
    two, one = (bench.ours(bench.pairs, f"{STUDY} --threads {count}", 3) for count in (2, 1))
    yield "The study on two threads", "one thread", two, one


def fits(bench: Bench) -> Iterator[Line]:
    ours = bench.ours(bench.pairs, "fit t --learner tree --cp 0.001", 20)
    yield "A tree on all features, cp 0.001", "R rpart", ours, bench.r("tree")
    yield "200 boosted trees", "LightGBM", bench.ours(bench.pairs, BOOST), bench.python("boost", *bench.files)
    large = bench.crossed(1_000_000)
    ours = bench.ours(bench.store(large.stem, large), BOOST, 2)
    yield "200 boosted trees, a million rows", "LightGBM", ours, bench.python("boost", large)


def measurements(bench: Bench) -> Iterator[Line]:
    """Both sides have one thread."""
    if not importlib.util.find_spec("sklearn"):
        print("skipped measurements: its tables need scikit-learn", file=sys.stderr)
        return
    select = ("`select`", "select t", "LightGBM, 300 trees in five folds", "folds")
    for (work, command, beside, job), rows, columns, classes in (
            (("200 boosted trees", BOOST, "LightGBM", "boost"), 200_000, 100, 2),
            (select, 20_000, 100, 2), (select, 200, 20_000, 2), (select, 1000, 50, 20)):
        path = tables.gaussian(rows, columns, classes, bench.scratch / f"gaussian{rows}.csv")
        ours = bench.ours(bench.store(path.stem, path), f"{command} --threads 1", 2)
        theirs = peer(sys.executable, HERE / "peers.py", job, 1, path)
        yield f"{work}, {rows:,} × {columns:,}, {classes} classes, one thread", beside, ours, theirs


def neighbours(bench: Bench) -> Iterator[Line]:
    train, test = bench.numeric
    ours = bench.ours(bench.store("numeric", "--train", train, "--test", test), "fit t --learner knn")
    yield "kNN on 500 numeric features", "scikit-learn, brute force", ours, bench.python("knn", train, test)


def linear(bench: Bench) -> Iterator[Line]:
    numeric, large = bench.numeric[0], tables.linear(10_000, 1000, bench.scratch / "linear.csv")
    for name, path in (("500 numeric features", numeric), ("10,000 × 1,000", large)):
        ours = bench.ours(bench.store(path.stem, path), "fit t --learner linear", 3)
        theirs = peer("Rscript", HERE / "peers.R", "glmnet", path, THREADS)
        yield f"Lasso path in 5 folds, {name}", "cv.glmnet", ours, theirs
    ours = bench.ours(bench.store(numeric.stem, numeric), "select t --learner linear --search rfe --metric accuracy", 3)
    yield "RFE in 5 folds, linear, 500 numeric features", "RFECV", ours, bench.python("rfe", numeric)


def forests(bench: Bench) -> Iterator[Line]:
    for name, path in (("500 numeric features", bench.numeric[0]), ("30,000 mixed rows", bench.crossed(30_000))):
        ours = bench.ours(bench.store(path.stem, path), "fit t --learner forest", 3)
        yield f"500 trees, {name}", "ranger", ours, peer("Rscript", HERE / "peers.R", "ranger", path, THREADS)
        yield f"500 trees, {name}", "scikit-learn", ours, bench.python("forest", path)


def boruta(bench: Bench) -> Iterator[Line]:
    path = bench.numeric[0]
    ours = bench.ours(bench.store(path.stem, path), "select t --search boruta", 1)
    theirs = peer(bench.options.boruta, HERE / "peers.R", "boruta", path, THREADS)
    yield "Boruta on 500 numeric features", "R Boruta", ours, theirs


def estimator(bench: Bench) -> Iterator[Line]:
    """Both sides make the same fits: five rounds over all the features, in five folds."""
    path = tables.linear(2000, 60, bench.scratch / "estimator.csv")
    os.environ.update(COREFLAB_PYTHON=sys.executable, PYTHONPATH=str(HERE))
    ours = bench.ours(bench.store(path.stem, path), "select t --learner python --estimator peers:own_estimator "
                                                    "--search greedy --start-top 0 --top 5 --min-gain 0", 2)
    yield "Forward selection of 5, a user's estimator", "SequentialFeatureSelector", ours, bench.python("own", path)


def rankings(bench: Bench) -> Iterator[Line]:
    path = tables.uniform(100_000, 500, ["a", "b", "c"], bench.scratch / "levels.csv")
    for method in ("MRMR", "JMI"):
        ours = bench.ours(bench.store("levels", path), f"rank t --by {method} --top 50 --threads 1")
        theirs = peer(bench.options.praznik, HERE / "peers.R", method, path)
        yield f"{method}, top 50 of 100,000 × 500, one thread", "praznik", ours, theirs


def importing(bench: Bench) -> Iterator[Line]:
    path, theirs = bench.crossed(1_000_000), None
    ours = min(measure(bench.options.bin, "--db", bench.unused(), "import", "t", path)[0] for _ in range(3))
    if shutil.which("sqlite3"):
        theirs = min(measure("sqlite3", bench.unused(), f".import --csv '{path}' t")[0] for _ in range(3))
    yield "Import of a million rows", "sqlite3 .import", ours, theirs


def encoder(bench: Bench) -> Iterator[Line]:
    """The peer reads as many subwords in windows of the same overlap, through the same ten layers."""
    store, corpus = bench.scratch / "corpus.db", bench.options.corpus
    measure(bench.options.bin, "--db", store, "import-corpus", "c", *corpus)
    # This also downloads the model, so that neither side is timed doing that.
    theirs = peer(sys.executable, HERE / "peer_encoder.py", ENCODER, THREADS, *corpus)
    for precision in ("float", "int8"):
        ours = bench.ours(store, f"embed c --model {ENCODER} --precision {precision} --as v", 2)
        yield f"`embed` with roberta-base, {precision}", "PyTorch in 32-bit floats", ours, theirs


def history(bench: Bench) -> Iterator[Line]:
    """One search of 500 steps, alone and among 9,999 copies."""
    small, large = bench.scratch / "small.db", bench.scratch / "large.db"
    measure(bench.options.bin, "--db", shutil.copy(bench.pairs, small), "select", "t", "--search", "ranked")
    count = "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
    with contextlib.closing(sqlite3.connect(small)) as db, db:
        db.execute(f"{count.format(499)} INSERT OR IGNORE INTO steps SELECT 1, i, i, 'add', 'x', 0, 0, 0 FROM n")
    with contextlib.closing(sqlite3.connect(shutil.copy(small, large))) as db, db:
        for table in ("runs", "params", "steps", "selected", "metrics", "models"):
            fresh = {"id": "i", "run_id": "i", "uuid": "lower(hex(randomblob(16)))"}
            columns = [fresh.get(row[1], row[1]) for row in db.execute(f"PRAGMA table_info({table})")]
            db.execute(f"{count.format(10_000)} INSERT INTO {table} SELECT {', '.join(columns)} FROM n CROSS JOIN {table}")
    for command in ("datasets", "runs", "show last"):
        ours, theirs = (min(measure(bench.options.bin, "--db", store, *command.split())[0] for _ in range(20))
                        for store in (large, small))
        yield f"`{command}` among 10,000 runs and 5 million steps", "a store of one run", ours, theirs


def storing(bench: Bench) -> Iterator[Line]:
    """`reproduce` does the same work and writes nothing."""
    for name, command in (("Ten ranked tree searches", RANKED_TREES), ("The study", STUDY)):
        ours = bench.ours(bench.pairs, command, 3)
        done = Path(shutil.copy(bench.scratch / "try" / "store.db", bench.scratch / "done.db"))
        yield f"{name}, stored", "reproduce", ours, bench.ours(done, "reproduce 1", 3)


def print_growth(bench: Bench, commands: list[str], stores: list[Path], headings: list[str]) -> None:
    print(f"\n| Command | {' | '.join(headings)} |\n|---|{'---|' * len(headings)}")
    for command in commands:
        cells = ("{:.2f} s, {:.0f} MB".format(*bench.once(store, command)) for store in stores)
        print(f"| `{command}` | {' | '.join(cells)} |", flush=True)


def growth(bench: Bench) -> None:
    commands = ["rank t --by mrmr", "rank t --by mrmr --one-hot --top 100", "fit t --learner tree --cp 0.001",
                "select t --learner tree --search ranked", "select t --learner knn --search ranked",
                "fit t --learner knn"]
    paths = [bench.crossed(rows) for rows in (10_000, 100_000, 1_000_000)]
    paths.append(bench.options.wide or tables.uniform(72, 7070, ["-2", "0", "2"], bench.scratch / "wide.csv"))
    stores = [bench.store(f"growth{at}", path, "--split", "70,15,15") for at, path in enumerate(paths)]
    print_growth(bench, commands, stores, [*GROWTH_HEADINGS, "72 × 7,070"])


def model_growth(bench: Bench) -> None:
    commands = ["fit t --learner linear", "select t --learner linear --search lasso",
                "select t --learner linear --search rfe", "fit t --learner forest --trees 20"]
    stores = [bench.store(f"all{rows}", bench.crossed(rows)) for rows in (10_000, 100_000, 1_000_000)]
    print_growth(bench, commands, stores, GROWTH_HEADINGS)


RACES: list[Callable[[Bench], Iterator[Line]]] = [
    searches, study, fits, measurements, neighbours, linear, forests, boruta, estimator, rankings, importing, encoder,
    threads, storing, history]


def main() -> None:
    names = [race.__name__ for race in RACES] + ["growth", "model_growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"any of {', '.join(names)} [default: all]")
    parser.add_argument("--bin", type=Path, default=HERE.parent / "target" / "release" / "coreflab")
    parser.add_argument("--pairs", type=Path, metavar="PREFIX", help="PREFIX.{train,dev,test}.csv [default: synthetic]")
    parser.add_argument("--numeric", type=Path, nargs=2, metavar=("TRAIN", "TEST"), help="[default: synthetic]")
    parser.add_argument("--wide", type=Path, metavar="FILE", help="[default: synthetic]")
    parser.add_argument("--corpus", type=Path, nargs="+", default=sorted((HERE.parent / "data" / "demo").glob("*.conllu")),
                        metavar="FILE", help="CoNLL-U files to embed [default: synthetic]")
    parser.add_argument("--praznik", default="Rscript", metavar="RSCRIPT", help="an Rscript that has praznik")
    parser.add_argument("--boruta", default="Rscript", metavar="RSCRIPT", help="an Rscript that has Boruta")
    options = parser.parse_args()
    wanted = set(options.races or names)
    if wanted - set(names):
        parser.error(f"choose races from {', '.join(names)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print("| Work | Beside | coreflab | Peer | Ratio |\n|---|---|---|---|---|")
        for work, beside, ours, theirs in (line for race in RACES if race.__name__ in wanted for line in race(bench)):
            outcome = "not installed | " if theirs is None else f"{theirs:.4g} s | {theirs / ours:.4g}×"
            print(f"| {work} | {beside} | {ours:.3g} s | {outcome} |", flush=True)
        if "growth" in wanted:
            growth(bench)
        if "model_growth" in wanted:
            model_growth(bench)


if __name__ == "__main__":
    main()
