"""Times `import`, `export` and `apply` beside Polars and LightGBM, and prints a Markdown table.

Each side runs on one thread, and is measured in processor time. coreflab's is that of its whole process, and the peer's
leaves out starting Python. Each figure is the best of a few tries. The tables are synthetic.
"""
import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"

import lightgbm
import numpy as np
import polars as pl
from process import cost

TREES = 200
# The work, our seconds and megabytes, and the peer's seconds.
Line = tuple[str, tuple[float, float], float]


def gaussian(rows: int, columns: int) -> pl.DataFrame:
    draw = np.random.default_rng(1)
    numbers = draw.standard_normal((columns, rows))
    classes = (numbers[:20].sum(axis=0) + draw.normal(0, 2, rows) > 0).astype(int)
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(numbers)} | {"class": classes})


def mixed() -> pl.DataFrame:
    """Ten columns each of prices, counts, flags and words."""
    kinds: list[Callable[[pl.Expr], pl.Expr]] = [
        lambda x: (100 * x.exp()).round(2), lambda x: (8 * x.abs()).cast(int), lambda x: (x > 1).cast(int),
        lambda x: "level " + (4 * x).cast(int).cast(str)]
    return gaussian(500_000, 40).with_columns(kinds[at % 4](pl.col(f"x{at}")).alias(f"x{at}") for at in range(40))


SHAPES: dict[str, Callable[[], pl.DataFrame]] = {
    "doubles": lambda: gaussian(200_000, 100),
    "decimals": lambda: gaussian(200_000, 100).with_columns(pl.col(pl.Float64).round(6)),
    "wide": lambda: gaussian(500, 20_000),
    "mixed": mixed,
}


class Race:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.store = options, scratch, scratch / "store.db"

    def run(self, store: Path, *words: object) -> tuple[float, float]:
        """Seconds, and peak megabytes."""
        used = cost(self.options.bin, "--db", store, "--threads", 1, *words)
        return used.processor_seconds, used.megabytes

    def ours(self, *words: object) -> tuple[float, float]:
        """Each try has its own copy of the store."""
        def once() -> tuple[float, float]:
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                copy = Path(folder, "try.db")
                if self.store.exists():
                    shutil.copy(self.store, copy)
                return self.run(copy, *words)
        return min(once() for _ in range(self.options.tries))

    def theirs(self, work: Callable[[], object]) -> float:
        def once() -> float:
            start = time.process_time()
            work()
            return time.process_time() - start
        return min(once() for _ in range(self.options.tries))

    def lines(self, table: pl.DataFrame) -> Iterator[Line]:
        csv, parquet, out = (self.scratch / name for name in ("t.csv", "t.parquet", "out.csv"))
        table.write_csv(csv)
        table.write_parquet(parquet)
        saved = self.scratch / "out.parquet"
        yield "`import` of CSV", self.ours("import", "t", csv), self.theirs(lambda: pl.read_csv(csv).write_parquet(saved))
        yield ("`import` of Parquet", self.ours("import", "t", parquet),
               self.theirs(lambda: pl.read_parquet(parquet).write_parquet(saved)))
        self.run(self.store, "import", "t", parquet)
        yield ("`export` as CSV", self.ours("export", "t", "--out", out),
               self.theirs(lambda: pl.read_parquet(parquet).write_csv(out)))
        if table.width > table.height or pl.String in table.dtypes:
            return
        self.run(self.store, "fit", "t", "--learner", "boost", "--trees", TREES, "--patience", 0)
        rows = lightgbm.Dataset(table.drop("class").to_numpy(), table["class"].to_numpy())
        model = lightgbm.train({"objective": "binary", "verbose": -1, "num_threads": 1}, rows, TREES)

        def apply() -> None:
            new = pl.read_csv(csv)
            scores = np.asarray(model.predict(new.drop("class").to_numpy(), num_threads=1))
            new.with_columns(predicted=pl.Series(scores > 0.5).cast(int), score=pl.Series(scores)).write_csv(out)

        yield "`apply` of boosting, with `--out`", self.ours("apply", "last", csv, "--out", out), self.theirs(apply)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(SHAPES)} [default: all]")
    parser.add_argument("--bin", type=Path, default=Path(__file__).resolve().parent.parent / "target/release/coreflab")
    parser.add_argument("--tries", type=int, default=3)
    options = parser.parse_args()
    if set(options.shapes) - set(SHAPES):
        parser.error(f"choose shapes from {', '.join(SHAPES)}")
    print("| Table | Work | coreflab | Peer | Ratio | Memory, in tables of doubles |\n|---|---|---|---|---|---|")
    for shape in options.shapes or SHAPES:
        table = SHAPES[shape]()
        doubles = 8 * table.height * table.width / 2**20
        with tempfile.TemporaryDirectory() as scratch:
            for work, (ours, megabytes), theirs in Race(options, Path(scratch)).lines(table):
                print(f"| {shape} | {work} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.2f}× | {megabytes / doubles:.1f} |",
                      flush=True)


if __name__ == "__main__":
    main()
