"""Writes coreflab/_commands.py and docs/reference.md from the program's grammar.

usage: python python/generate.py target/release/coreflab
"""
from __future__ import annotations

import json
import keyword
import subprocess
import sys
import textwrap
from pathlib import Path

from reference import Json, leaves, page

TARGET = Path(__file__).parent / "coreflab" / "_commands.py"
REFERENCE = Path(__file__).parents[1] / "docs" / "reference.md"
WIDTH = 120
INDENT = " " * 8
ONLY_AT_THE_PROMPT = {"set", "source", "completions", "quit"}
METHOD_NAMES = {"import": "import_table"}
GIVE_A_RUN = {"select", "rank", "fit", "ablate", "reduct", "resolve", "score", "apply", "bootstrap", "compare",
              "benchmark", "evaluate", "explain", "study dusek", "study jia", "resume"}
GIVE_A_FRAME = {"datasets", "runs", "steps", "predictions", "sql", "reproduce"}
TAKE_A_TABLE = {"import": {"file", "train", "dev", "test", "labels"}, "derive": {"join"}, "apply": {"input"},
                "predict": {"input"}, "evaluate": {"file"}}
HEAD = '''\
"""A method for each command. `python/generate.py` writes this file from the program's grammar, so do not edit it."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._arguments import Command, Common, Estimator, Printing, SupportsSelection, Table, Value
from ._results import Result, Run
from ._store import Store

if TYPE_CHECKING:
    from pandas import DataFrame
    from typing_extensions import Unpack


class Commands(Store):
'''


def identifier(name: str) -> str:
    name = name.replace("-", "_").replace(" ", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def parameter(command: str, argument: Json) -> str:
    name = identifier(argument["name"])
    if not argument["takes_value"]:
        return f"{name}: bool = False"
    kind = "Table" if name in TAKE_A_TABLE.get(command, ()) else "Value"
    if name in ("learner", "estimator"):
        kind = "Value | Estimator"
    if name in ("search", "selector"):
        kind = "Value | SupportsSelection"
    return f"{name}: {kind}" if argument["is_required"] else f"{name}: {kind} | None = None"


def paragraph(text: str, later_indent: str = "") -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=INDENT, subsequent_indent=INDENT + later_indent)


def docstring(command: Json, arguments: list[Json]) -> list[str]:
    lines = [*paragraph(f'"""{command["about"]}.'), ""]
    for argument in arguments:
        choices = f"({', '.join(argument['choices'])})" if argument["takes_value"] and argument["choices"] else ""
        if meaning := f"{argument['help'] or ''} {choices}".strip().replace("\\", "\\\\"):
            lines += paragraph(f"{identifier(argument['name'])}: {meaning}", "    ")
    return [*lines, f'{INDENT}"""']


def method(name: str, command: Json) -> str:
    arguments = [argument for argument in command["arguments"] if not argument["is_global"]]
    positional = [argument for argument in arguments if argument["is_positional"]]
    flags = [argument for argument in arguments if not argument["is_positional"]]
    call, answer, common = "_result", "Result", "Printing"
    if name in GIVE_A_RUN:
        call, answer, common = "_run", "Run", "Common"
    elif name in GIVE_A_FRAME:
        call, answer, common = "_frame", "DataFrame", "Common"
    # The other keywords of `query` are its parameters.
    keywords = "Any" if name == "query" else f"Unpack[{common}]"
    parameters = ["self", *(parameter(name, own) for own in positional), *(["*"] if flags else []),
                  *(parameter(name, own) for own in flags), f"**common: {keywords}"]
    places = tuple(identifier(own["name"]) for own in positional)
    repeated = tuple(identifier(own["name"]) for own in arguments if own["is_repeated"])
    return "\n".join([
        f"    def {METHOD_NAMES.get(name, identifier(name))}(",
        *(f"{INDENT}{own}," for own in parameters),
        f"    ) -> {answer}:",
        *docstring(command, positional + flags),
        f"{INDENT}return self.{call}(Command{(name, places, repeated)!r}, locals())\n",
    ])


def grammar(program: str) -> Json:
    return json.loads(subprocess.run([program, "grammar"], capture_output=True, check=True).stdout)


def source(program: str) -> str:
    methods = (method(name, command) for name, command in leaves(grammar(program)) if name not in ONLY_AT_THE_PROMPT)
    return HEAD + "\n".join(methods)


def reference(program: str) -> str:
    return page(grammar(program))


if __name__ == "__main__":
    TARGET.write_text(source(sys.argv[1]), encoding="utf-8")
    REFERENCE.write_text(reference(sys.argv[1]), encoding="utf-8")
