"""Makes the two resolvers that come with coreflab. Each takes under ten minutes on two cores.

usage: python3 data/models/make.py english|fiction GUM LITBANK [--bin coreflab] [--store F] [--score-dev]

GUM has folders train and dev of CoNLL-U files, and LITBANK has them of CoNLL-2012 files. No test split is read.
"""
import argparse
import collections
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OPEN_GENRES = ("academic", "court", "interview", "news")
WORDS_ONLY = ("--vectors", "words", "--mentions", "spans", "--hide", "lemmas,pos,feats,syntax,speakers")
# `english` learns from every second excerpt, so that fiction does not outweigh GUM's genres by far.
EXCERPT_STEP = 2

Span = tuple[int, int]
Document = dict[str, Any]


@dataclass
class Lab:
    binary: str
    store: Path
    scratch: Path

    def do(self, *words: object) -> None:
        subprocess.run([self.binary, "--db", self.store, *map(str, words)], check=True)

    def write(self, name: str, documents: list[Document]) -> Path:
        path = self.scratch / name
        path.write_text("".join(json.dumps(document) + "\n" for document in documents), encoding="utf-8")
        return path


def read_excerpt(path: Path) -> Document:
    """As a JSON line, with its words cut at hyphens, as GUM's are."""
    sentences: list[list[str]] = []
    opened: dict[str, list[int]] = collections.defaultdict(list)
    entities: dict[str, list[Span]] = collections.defaultdict(list)
    count = 0
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        words: list[str] = []
        for columns in (line.split("\t") for line in block.splitlines() if not line.startswith("#")):
            first, parts = count, re.split(r"(?<=\w)(-)(?=\w)", columns[3])
            words += parts
            count += len(parts)
            for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", columns[-1]):
                if opens:
                    opened[entity].append(first)
                if closes:
                    entities[entity].append((opened[entity].pop(), count - 1))
        sentences += [words] if words else []
    return {"doc_key": path.stem, "sentences": sentences, "clusters": list(entities.values())}


def crosses(a: Span, b: Span) -> bool:
    return a[0] < b[0] <= a[1] < b[1] or b[0] < a[0] <= b[1] < a[1]


def model_labelled(document: Document) -> Document:
    """LitBank's entities, in GUM's conventions and with the things and events that only a model of GUM has marked."""
    words = [word for sentence in document["sentences"] for word in sentence]

    def with_genitive(first: int, last: int) -> Span:
        return first, last + (words[last + 1:last + 2] in (["'s"], ["’s"]))

    gold = {with_genitive(*span): number for number, spans in enumerate(document["clusters"]) for span in spans}
    entity_of = dict(gold)
    for number, chain in enumerate(document["predicted_clusters"], len(document["clusters"])):
        spans: list[Span] = [(first, last) for first, last in chain]
        for span in spans:
            # With the start of one of LitBank's mentions, and about its length, it is that one with another end.
            is_rival = any(crosses(span, other) or span[0] == other[0] and other[0] < other[1] and span[0] < span[1]
                           and span[1] < other[1] or span[1] == other[1] and abs(span[0] - other[0]) < 2 for other in gold)
            # In a chain of people, a mention that LitBank lacks is more often a mistake than a predicate.
            if not is_rival and 2 * sum(other in gold for other in spans) < len(spans):
                entity_of[span] = number
    clusters: dict[int, list[Span]] = collections.defaultdict(list)
    for span, number in sorted(entity_of.items()):
        clusters[number].append(span)
    return {"doc_key": document["doc_key"], "sentences": document["sentences"], "clusters": list(clusters.values())}


def files(folder: Path, splits: list[str]) -> Iterator[Path]:
    for split in splits:
        yield from sorted((folder / split).glob("*.conll*"))


def english(lab: Lab, gum: Path, litbank: Path, splits: list[str], dev: list[object]) -> None:
    open_texts = [path for path in files(gum, splits) if path.stem.split("_")[1] in OPEN_GENRES]
    excerpts = [read_excerpt(path) for path in files(litbank, splits)][::EXCERPT_STEP]
    lab.do("import-corpus", "gum", "--train", *open_texts, *dev)
    lab.do("import-corpus", "excerpts", "--train", given := lab.write("excerpts.jsonl", excerpts))
    lab.do("embed", "gum", "excerpts", "--as", "words")
    lab.do("resolve", "gum", *WORDS_ONLY)
    lab.do("apply", "last", given, "--singletons", "keep", "--out", answers := lab.scratch / "answers.jsonl")
    labelled = [model_labelled(json.loads(line)) for line in answers.read_text(encoding="utf-8").splitlines()]
    lab.do("import-corpus", "litbank", "--train", lab.write("litbank.jsonl", labelled))
    lab.do("resolve", "gum,litbank", *WORDS_ONLY)


def fiction(lab: Lab, litbank: Path, splits: list[str], dev: list[object]) -> None:
    lab.do("import-corpus", "litbank", "--train", *files(litbank, splits), *dev)
    lab.do("embed", "litbank", "--as", "words")
    lab.do("resolve", "litbank", *WORDS_ONLY, "--singletons", "keep")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["english", "fiction"])
    parser.add_argument("gum", type=Path)
    parser.add_argument("litbank", type=Path)
    parser.add_argument("--bin", default="coreflab")
    parser.add_argument("--store", type=Path, help="keep the runs in this new store")
    parser.add_argument("--score-dev", action="store_true", help="learn from train alone, score dev, and write no model")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(given.bin, given.store or Path(scratch) / "models.db", Path(scratch))
        splits = ["train"] if given.score_dev else ["train", "dev"]
        scored = given.gum if given.model == "english" else given.litbank
        dev: list[object] = ["--dev", scored / "dev"] if given.score_dev else []
        if given.model == "english":
            english(lab, given.gum, given.litbank, splits, dev)
        else:
            fiction(lab, given.litbank, splits, dev)
        if not given.score_dev:
            lab.do("export", "last", "--out", Path(__file__).with_name(f"{given.model}.model"))


if __name__ == "__main__":
    main()
