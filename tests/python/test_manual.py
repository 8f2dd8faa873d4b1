import os
import re
from pathlib import Path

import generate


def test_the_manuals_examples_run_as_written(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102
    assert capsys.readouterr().out.count("identical") == 2
    assert (tmp_path / "chosen.parquet").exists()


def test_the_reference_is_that_of_the_programs_grammar():
    page = generate.REFERENCE.read_text(encoding="utf-8")
    assert page == generate.reference(os.environ["COREFLAB_BIN"]), "run python/generate.py"
