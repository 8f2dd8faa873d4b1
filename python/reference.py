"""Turns the program's grammar into the manual's reference. `generate.py` writes it."""
from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

Json = dict[str, Any]

HEAD = """\
# Reference

`python/generate.py` writes this page from the program's grammar, so do not edit it. `coreflab help COMMAND` prints the same.
Every command also takes the [global flags](#global-flags), and follows the [shared rules](commands.md).
"""
LAST_TASK = "At the prompt"


def leaves(parent: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """Each command under its full name, such as `study jia`."""
    for command in parent["commands"]:
        name = prefix + command["name"]
        if command["commands"]:
            yield from leaves(command, f"{name} ")
        else:
            yield name, command


def escaped(text: str) -> str:
    """Help as Markdown. Its backticks already mark code, and nothing else in it is markup."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([\\*<$])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def row(argument: Json) -> str:
    value = argument["value_name"] if argument["takes_value"] else ""
    name = value if argument["is_positional"] else f"--{argument['name']} {value}".strip()
    lines = [escaped(argument["help"] or "")]
    choices = list(zip(argument["choices"], argument["meanings"])) if argument["takes_value"] else []
    if any(meaning for _, meaning in choices):
        lines += [f"`{choice}`: {escaped(meaning)}" for choice, meaning in choices if meaning]
    lines.append(", ".join(f"`{choice}`" for choice, meaning in choices if not meaning))
    lines += [f"Also spelt `--{alias}`" for alias in argument["aliases"]]
    cells = [f"`{name}`", "<br>".join(filter(None, lines))]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def tables(command: Json) -> dict[str | None, str]:
    """A table of arguments for each heading of the command's help. Its own have no heading."""
    found: dict[str | None, str] = {}
    for argument in sorted(command["arguments"], key=lambda argument: not argument["is_positional"]):
        heading = argument["heading"]
        found[heading] = found.get(heading, "| Argument | Meaning |\n|---|---|\n") + row(argument)
    return found


def section(name: str, command: Json, shared: dict[str, str]) -> Iterator[str]:
    yield f"### {name}\n"
    yield f"{escaped(command['about'])}.\n"
    notes, _, examples = command["after_help"].partition("Example:\n")
    if notes:
        yield f"{escaped(notes.strip())}\n"
    yield f"```text\n{command['usage'].removeprefix('Usage: ')}\n\nExample:\n{examples}\n```\n"
    links = []
    own = {**command, "arguments": [argument for argument in command["arguments"] if not argument["is_global"]]}
    for heading, table in tables(own).items():
        if heading is None:
            yield table
        elif shared.get(heading) == table:
            links.append(link(heading))
        else:
            yield f"**{heading}**\n\n{table}"
    if links:
        yield f"It also takes these flags: {', '.join(links)}.\n"


def page(grammar: Json) -> str:
    uses = Counter(group for _, command in leaves(grammar) for group in tables(command).items())
    shared = {heading: table for (heading, table), count in reversed(uses.most_common()) if heading and count > 1}
    commands = iter(grammar["commands"])
    index, body = [], []
    for task, count in [*grammar["tasks"], (LAST_TASK, None)]:
        named = list(leaves({"commands": islice(commands, count)}))
        index.append(f"- **{task}:** {', '.join(link(name) for name, _ in named)}\n")
        body.append(f"## {task}\n")
        for name, command in named:
            body += section(name, command, shared)
    body += ["## Shared flags\n", *(f"### {heading}\n\n{table}" for heading, table in sorted(shared.items()))]
    return "\n".join([HEAD, "".join(index), *body])
