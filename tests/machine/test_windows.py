"""What Windows does otherwise, with a stand-in for each behaviour."""

import ctypes
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from importlib.machinery import ModuleSpec
from pathlib import Path

import pyarrow as pa
import pytest

from outroll.machine import compiling, runtime
from outroll.messages.shell import shell_line
from outroll.tables.write.writing import write_table
from outroll.training.learners import boosting
from tests.messages.checks import refused

WORDS = [
    *(">=50", "R&D.csv", "Sales$k", "tp=1,fn=2", "two words", "@home", "it's", "a;b", "(x)", "#1"),
    *("$(ls) it's", "a`b", 'say "no"', "“curly”", "$’s", "-0.5", "-x.csv", "--flag", "1e3", "0x10"),
    *("10%", "a|b", "{x}", "end.", "C:\\My Data\\a.csv", "C:\\a.csv", "Größe", "a!b", "1kb"),
]
SHELLS = {"Linux": ["sh", "-c"], "Windows": ["pwsh", "-NoProfile", "-NonInteractive", "-Command"]}
README = Path(__file__).parents[2] / "README.md"


def in_shell(system, line, **options):
    if not shutil.which(SHELLS[system][0]):
        pytest.skip(f"{SHELLS[system][0]} is not installed")
    return subprocess.run([*SHELLS[system], line], capture_output=True, check=True, **options)


@pytest.mark.process
@pytest.mark.parametrize("system", SHELLS)
def test_a_shown_command_hands_over_its_words(monkeypatch, system):
    monkeypatch.setattr(platform, "system", lambda: system)
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    line = "& " * (system == "Windows") + shell_line([*echo, *WORDS])
    assert json.loads(in_shell(system, line).stdout) == WORDS


@pytest.mark.process
@pytest.mark.skipif(os.name == "nt", reason="its stand-ins are shell scripts")
def test_the_readme_has_lines_for_windows_powershell(tmp_path):
    """Version 5.1, which Windows brings, has no && and runs no script that activates a venv."""
    lines = "".join(re.findall(r"```powershell\n(.*?)```", README.read_text("utf-8"), re.S))
    assert not re.search(r"&&|\\\n|python3|source|[Aa]ctivate", lines)
    (tmp_path / ".venv" / "Scripts").mkdir(parents=True)
    for name in "py", *(f".venv/Scripts/{one}" for one in ("pip", "outroll", "pytest")):
        (tmp_path / name).write_text('#!/bin/sh\necho "$(basename "$0") $*"\n')
        (tmp_path / name).chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = in_shell("Windows", lines, cwd=tmp_path, env=os.environ | path, text=True)
    assert done.stderr == "" and done.stdout.splitlines()[:3] == [
        "py -m venv .venv",
        "pip install -q .",
        "outroll app",
    ]


@pytest.fixture
def held(monkeypatch):
    """Refuses so many renames, as a virus scanner or Excel makes Windows do."""

    def hold(times):
        refusals, replace = iter(range(times)), Path.replace

        def refusing(path, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)

    return hold


def test_a_refused_rename_is_tried_again(tmp_path, held):
    held(3)
    write_table(tmp_path / "calls.csv", [pa.table({"a": [1]})])
    assert (tmp_path / "calls.csv").read_text().split() == ["a", "1"]


def test_a_workbook_that_stays_open_is_kept_and_excel_is_named(tmp_path, held):
    write_table(tmp_path / "calls.xlsx", [pa.table({"a": [1]})])
    before = (tmp_path / "calls.xlsx").read_bytes()
    held(1000)
    with refused("unwritable.in-excel"):
        write_table(tmp_path / "calls.xlsx", [pa.table({"a": [2]})])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_scikit_learn_lends_the_runtime_that_the_computer_lacks(tmp_path, monkeypatch):
    (tmp_path / ".libs").mkdir()
    for name in "msvcp140.dll", "vcomp140.dll":
        (tmp_path / ".libs" / name).touch()
    loaded = []

    def load(name):
        if name == "vcomp140.dll":
            raise FileNotFoundError(name)
        loaded.append(name)

    spec = ModuleSpec("sklearn", None, origin=str(tmp_path / "__init__.py"))
    monkeypatch.setattr(runtime, "find_spec", lambda name: spec)
    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    runtime.lend_runtime()
    assert loaded == ["msvcp140.dll", str(tmp_path / ".libs" / "vcomp140.dll")]


def test_the_runtime_is_lent_to_numba_and_to_lightgbm(monkeypatch):
    def lend():
        raise LookupError

    monkeypatch.setattr(compiling, "lend_runtime", lend)
    monkeypatch.setattr(boosting, "lend_runtime", lend)
    with pytest.raises(LookupError):
        compiling.kernel("int64")(lambda number: number)(1)
    with pytest.raises(LookupError):
        boosting.BoostedTrees().obstacle()
