"""Seeded synthetic tables for compare.py."""
import random
from pathlib import Path

DEMO = Path(__file__).resolve().parent.parent / "data" / "synthetic-pairs.csv"
SPLITS = ("train", "dev", "test")


def split_demo(prefix: Path) -> Path:
    """The built-in pairs as three files, for want of real ones."""
    header, *rows = DEMO.read_text().splitlines(keepends=True)
    ends = [0, len(rows) * 3 // 5, len(rows) * 4 // 5, len(rows)]
    for split, start, end in zip(SPLITS, ends, ends[1:]):
        Path(f"{prefix}.{split}.csv").write_text(header + "".join(rows[start:end]))
    return prefix


def crossed(source: Path, count: int, path: Path) -> Path:
    """Each row is one of `source` with the middle third of another, so that few rows repeat."""
    header, *rows = [line.split(",")[1:] for line in source.read_text().splitlines()]
    low, high = len(header) // 3, 2 * len(header) // 3
    thirds = [(",".join(row[:low]), ",".join(row[low:high]), ",".join(row[high:])) for row in rows]
    draw = random.Random(count)
    with path.open("w") as file:
        file.write(",".join(header) + "\n")
        for _ in range(count):
            (first, _, last), (_, middle, _) = draw.choice(thirds), draw.choice(thirds)
            file.write(f"{first},{middle},{last}\n")
    return path


def uniform(count: int, columns: int, values: list[str], path: Path) -> Path:
    """Random values. The class says whether the first two columns are in order."""
    draw = random.Random(count)
    with path.open("w") as file:
        file.write("".join(f"x{at}," for at in range(columns)) + "class\n")
        for _ in range(count):
            row = draw.choices(values, k=columns)
            file.write(f"{','.join(row)},{int(row[0] < row[1])}\n")
    return path


def gaussian(count: int, columns: int, classes: int, path: Path) -> Path:
    """Measurements as scikit-learn's `make_classification` gives them: 20 informative columns, and 10 of their sums."""
    from sklearn.datasets import make_classification

    numbers, labels = make_classification(count, columns, n_informative=20, n_redundant=10, n_classes=classes,
                                          n_clusters_per_class=2 if classes == 2 else 1, random_state=1)
    with path.open("w") as file:
        file.write("".join(f"x{at}," for at in range(columns)) + "class\n")
        for row, label in zip(numbers, labels):
            file.write("".join(f"{number:.6f}," for number in row) + f"c{label}\n")
    return path


def linear(count: int, columns: int, path: Path) -> Path:
    """Normal numbers. The class is the sign of a noisy sum of the first twenty."""
    draw = random.Random(count)
    with path.open("w") as file:
        file.write("".join(f"x{at}," for at in range(columns)) + "class\n")
        for _ in range(count):
            row = [round(draw.gauss(0, 1), 3) for _ in range(columns)]
            file.write(f"{','.join(map(str, row))},{int(sum(row[:20]) + draw.gauss(0, 2) > 0)}\n")
    return path
