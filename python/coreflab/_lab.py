"""A store, with every command as a method."""
from __future__ import annotations

import json
import tempfile
from pathlib import Path

import pandas as pd

from ._arguments import Value
from ._commands import Commands
from ._results import SHOW, Run


class Lab(Commands):
    """A store. Each command is a method, each flag a keyword, and a failure raises `coreflab.Error`.

    A list stands for a comma list, a `Run` for its id, a frame or a matrix for a file, an estimator for a learner, and a
    selector for a search. The global flags `seed`, `threads`, `shard`, `cluster`, `sbatch`, `trust` and `limit` go with any
    method.
    """

    def run(self, run: int | str) -> Run:
        """A stored run, by its id, "last", "@name" or the start of its UUID."""
        return Run(self, self._text(SHOW, {"run": run}, quiet=True))

    def frame(self, name: str, *, split: str | None = None, features: Value | None = None) -> pd.DataFrame:
        """A stored table. `features` takes names, or a run that chose some."""
        return self._exported(name, split, features)

    def resolve_text(self, run: Run | int | str, text: str, *, trust: bool = False) -> pd.DataFrame:
        """The chains that a resolver, such as "english", finds in plain text.

        A row is a mention, which is `text[start:end]`, with its entity's name.
        """
        with tempfile.TemporaryDirectory() as scratch:
            source, out = Path(scratch, "text.txt"), Path(scratch, "chains.jsonl")
            source.write_bytes(text.encode())
            self.apply(run, source, out=out, trust=trust)
            found = json.loads(out.read_bytes())
        chains = enumerate(zip(found["char_clusters"], found["entities"]), 1)
        mentions = [(chain, start, end, found["text"][start:end], entity["name"])
                    for chain, (spans, entity) in chains for start, end in spans]
        return pd.DataFrame(mentions, columns=["chain", "start", "end", "text", "name"])
