"""Hands the shards of a run to an executor. The program cuts, repeats and merges them."""
from __future__ import annotations

import json
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from . import _process

POLL_SECONDS = 0.05


class Executor(Protocol):
    """A `concurrent.futures.Executor`, or anything whose `submit` gives an object with `done`, `result` and `cancel`."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Any: ...


def run_shard(store: bytes, words: list[str], attempt: str) -> tuple[bytes, str]:
    """Runs on a worker. Gives the shard's store, and its failure if any.

    `attempt` keeps an executor that remembers results from taking a repeat for the first try.
    """
    with tempfile.TemporaryDirectory(prefix=f"coreflab-{attempt}") as scratch:
        path, result = Path(scratch, "store.db"), Path(scratch, "result.db")
        path.write_bytes(store)
        failure = _process.run([f"--db={path}", "--threads=1", *words], quiet=True, columns=1000).failure
        if lost := _process.run([f"--db={path}", "backup", str(result)], quiet=True, columns=1000).failure:
            raise failure or lost
        return result.read_bytes(), str(failure or "")


class Dispatcher:
    """Submits each task that the program leaves in a folder, and leaves its result there."""

    def __init__(self, executor: Executor, folder: Path) -> None:
        self.executor = executor
        self.folder = folder
        self.futures: dict[Path, Any] = {}

    def serve(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            for task in sorted(self.folder.glob("*.task")):
                try:
                    self.advance(task)
                # Whatever a lost worker raises, the program must learn that the shard has ended.
                except BaseException as failure:  # noqa: BLE001
                    self.end(task, f"{type(failure).__name__}: {failure}")
        for future in self.futures.values():
            future.cancel()

    def advance(self, task: Path) -> None:
        if task not in self.futures:
            store, words = (self.folder / "base.db").read_bytes(), json.loads(task.read_bytes())
            self.futures[task] = self.executor.submit(run_shard, store, words, uuid.uuid4().hex)
        if self.futures[task].done():
            store, failure = self.futures[task].result()
            draft = task.with_suffix(".part")
            draft.write_bytes(store)
            draft.replace(task.with_suffix(".db"))
            self.end(task, failure)

    def end(self, task: Path, log: str) -> None:
        self.futures.pop(task, None)
        try:
            task.with_suffix(".log").write_text(log, encoding="utf-8")
        finally:
            task.unlink()


@contextmanager
def serving(executor: Executor, jobs: int) -> Iterator[str]:
    """Gives the value of `--cluster` that sends a run's shards to `executor`."""
    with tempfile.TemporaryDirectory(prefix="coreflab") as scratch:
        folder, stop = Path(scratch, "shards"), threading.Event()
        folder.mkdir()
        thread = threading.Thread(target=Dispatcher(executor, folder).serve, args=(stop,), daemon=True)
        thread.start()
        try:
            yield f"caller:{jobs}:{folder}"
        finally:
            stop.set()
            thread.join()
