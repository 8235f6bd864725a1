"""Each everyday job through the command line, Python and the app, on a table and a tenth of it.

    python -m benchmarks.sweep TABLE.parquet LABEL

Two thirds of the rows train, and the others are the new ones. Python has its libraries loaded, and
the app is asked without a browser. Every job writes what the app would write.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import outroll
from benchmarks.app import OUTROLL, SECONDS_TO_SETTLE
from benchmarks.harness import duration, print_table
from outroll.messages.voices import TERMINAL, Remedy
from tests.app.serving import Server

MODEL, OLD, NEW, SCORED = "m.outroll", "old.csv", "new.csv", "scored.csv"
SCORE = "Scored Probabilities"
HEADINGS = "job", "rows", "command line", "Python", "app"


def jobs(label: str) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """Each verb with its arguments and keywords."""
    page = {"report": "page.html"}
    yield "train", [OLD], {"label": label, "save": MODEL, **page}
    yield "score", [MODEL, NEW], {"out": "calls.xlsx", "top": "10%", "reasons": 3}
    yield "evaluate", [SCORED], {"label": label, "score": SCORE, **page}
    yield "check", [MODEL, NEW], page
    yield "retrain", [MODEL, NEW], {"earlier": OLD}
    yield "export", [MODEL], {"out": "m.sql", "dialect": "postgres", "table": "customers"}


def by_command(verb: str, arguments: list[str], keywords: dict[str, Any]) -> None:
    flags = [(TERMINAL.setting(Remedy(name)), str(value)) for name, value in keywords.items()]
    words = [*OUTROLL, verb, *arguments, *(word for pair in flags for word in pair)]
    subprocess.run(words, capture_output=True, check=True)


def in_python(verb: str, arguments: list[str], keywords: dict[str, Any]) -> None:
    if verb == "score":
        outroll.load(MODEL).score(NEW, **keywords)
    elif verb == "evaluate":
        outroll.evaluate(keywords["label"], SCORE, data=SCORED, report=keywords["report"])
    else:
        getattr(outroll, verb)(*arguments, **keywords)


class InTheApp:
    def __init__(self, server: Server, label: str) -> None:
        self.server, self.label, self.runs = server, label, dict[str, str]()

    def __call__(self, verb: str) -> None:
        server, model = self.server, self.runs.get("train")
        if verb == "export":
            server.get(f"{model}/download/sql?dialect=postgres&table=customers")
            return
        if verb == "retrain":
            run = server.post(f"{self.runs['check']}/advice/retrain").headers["location"]
            while not json.loads(server.get(f"{run}/progress").text)["is_over"]:
                time.sleep(0.05)
        elif verb in ("train", "evaluate"):
            draft = server.upload(Path(OLD if verb == "train" else SCORED))
            run = server.run(draft, label=self.label)
        else:
            draft = server.upload(Path(NEW), f"{model}/tables/{verb}")
            run = server.run(draft, **({"top": "10%"} if verb == "score" else {}))
        self.runs[verb] = run
        assert (server.folder / run.lstrip("/") / "results").is_dir(), f"{verb} failed in the app"


def timed(work: Callable[[], None]) -> str:
    start = time.perf_counter()
    work()
    return duration(time.perf_counter() - start)


def rows(table: pd.DataFrame, label: str) -> Iterator[Sequence[str]]:
    cut = len(table) * 2 // 3
    table[:cut].to_csv(OLD, index=False)
    table[cut:].to_csv(NEW, index=False)
    server = Server(Path("app").absolute())
    try:
        app = InTheApp(server, label)
        for verb, *given in jobs(label):
            time.sleep(SECONDS_TO_SETTLE)
            ways = partial(by_command, verb, *given), partial(in_python, verb, *given)
            times = [*map(timed, ways), timed(partial(app, verb))]
            yield f"`{verb}`", f"{len(table):,}", *times
            if verb == "train":
                outroll.load(MODEL).score(NEW, SCORED)
    finally:
        server.stop()


def both_sizes(table: pd.DataFrame, label: str) -> Iterator[Sequence[str]]:
    for share in 10, 1:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            if share > 1:
                outroll.train(table[:500], label, report="page.html")  # loads the libraries
            yield from rows(table[: len(table) // share], label)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    shuffled = pd.read_parquet(sys.argv[1]).sample(frac=1, random_state=0)
    print_table(both_sizes(shuffled, sys.argv[2]), HEADINGS)
