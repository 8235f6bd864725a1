"""A run, and the manifest that describes it. docs/app.md has the format."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from outroll.app.runs.damage import MALFORMED, check_types
from outroll.app.runs.settings import Settings
from outroll.evaluation.assessment import Kind
from outroll.frozen import Word
from outroll.messages.errors import InputError, Severity
from outroll.messages.numbers import threshold_text
from outroll.messages.text import quoted
from outroll.tables.read.files import File

FORMAT = 1
LONGEST_NAME = 200
MANIFEST, TABLE, RESULTS = "run.json", "table", "results"
# An empty folder, which stands beside RESULTS until they are whole, if they come as a copy.
COPYING = ".copying"
# Inside RESULTS.
SUMMARY, DOCUMENT, PAGE = "summary.json", "result.json", "report.html"
MODEL, HELD_OUT, CALLS = "model.outroll", "held-out.parquet", "calls.xlsx"
SQL = "model.sql"  # It is made when it is asked for.
# Of a list of orders: the tables to train on and to score.
PAST, TODAY = "past.parquet", "today.parquet"
# Of a retraining: the model that was challenged, and the document of the challenger's training.
LIVE, TRAINING = "live.outroll", "training.json"

ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{6}")


def id_of(folder_name: str) -> str:
    """A copy, which Explorer calls "… - Copy", gets one that fits into an address too."""
    if ID.fullmatch(folder_name):
        return folder_name
    return "copy-" + hashlib.sha256(folder_name.encode(errors="replace")).hexdigest()[:12]


def title_of(file_name: str) -> str:
    return re.sub(r"(?<=.)\.\w{1,8}(\.gz)?$", "", file_name)


def unnumbered(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


class Command(Word):
    TRAIN = "train"
    EVALUATE = "evaluate"
    SCORE = "score"
    CHECK = "check"
    RETRAIN = "retrain"


@dataclass(frozen=True)
class Problem:
    """Why a run's last try failed, as its form shows it."""

    text: str
    # The options that its remedies name.
    remedies: list[str] = field(default_factory=list)
    # The answers that would mend it, and the words on their buttons.
    buttons: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def load(stored: str | dict[str, Any]) -> "Problem":
        """Early releases kept only the text."""
        return Problem(stored) if isinstance(stored, str) else Problem(**stored)


@dataclass(frozen=True)
class Run:
    """It is a draft until it has results, and these then never change."""

    folder: Path
    name: str
    created: str
    # As the user's file was called. It is shown, and never part of a path.
    file_name: str
    command: Command
    # For a list, a check, a later trial or a retraining, the run whose model it uses.
    parent: str | None = None
    is_sample: bool = False
    settings: Settings = field(default_factory=Settings)
    # What the library was last called with.
    keywords: dict[str, Any] = field(default_factory=dict)
    # The process that was asked to make the results.
    owner: str | None = None
    problem: Problem | None = None
    kept_threshold: float | None = None
    # If its table is a copy from a server: the `address`, with no password, and `table` or `query`.
    database: dict[str, str] | None = None

    @property
    def id(self) -> str:
        return id_of(self.folder.name)

    @property
    def table(self) -> File:
        return File(self.file_name, self.folder / TABLE)

    @property
    def results(self) -> Path:
        return self.folder / RESULTS

    @property
    def orders(self) -> dict[str, Any] | None:
        """What became of its table, if that is a list of orders."""
        return (self.summary or {}).get("orders")

    def is_done(self) -> bool:
        """As of now, where `summary` is as of when the run was read."""
        return self.results.is_dir() and not (self.folder / COPYING).exists()

    @cached_property
    def summary(self) -> dict[str, Any] | None:
        """None until the run is done."""
        if not self.is_done():
            return None
        return dict(json.loads((self.results / SUMMARY).read_bytes()))

    @cached_property
    def document(self) -> dict[str, Any]:
        """The `to_dict()` of what its page shows. A list has none."""
        name = TRAINING if self.command is Command.RETRAIN else DOCUMENT
        try:
            return dict(json.loads((self.results / name).read_bytes()))
        except MALFORMED:
            raise InputError("run-damaged.result", file=str(self.results / name)) from None

    @property
    def has_model(self) -> bool:
        """One to make lists with. A challenger that did not win is none."""
        if self.summary and self.command is Command.RETRAIN:
            return bool(self.summary["retraining"]["verdict"] == "replace")
        return bool(self.summary) and self.command is Command.TRAIN

    @property
    def stands_alone(self) -> bool:
        """Whether it is listed by itself, and outlives the run that it came from."""
        return self.parent is None or self.has_model

    @property
    def judged_with(self) -> dict[str, Any]:
        """The keywords behind its report. A challenger has most of them from its predecessor."""
        return dict((self.summary or {}).get("judged_with", self.keywords))

    @property
    def kind(self) -> Kind:
        """What was judged. Early releases judged only scores."""
        return Kind((self.summary or {}).get("kind", Kind.SCORES))

    @property
    def has_slider(self) -> bool:
        return bool(self.summary) and self.stands_alone and self.kind is Kind.SCORES

    @property
    def source(self) -> str:
        """Its table, and the sheet."""
        keywords = self.orders["keywords"] if self.orders else self.keywords
        if table := keywords.get("table"):
            return f"{table} in {self.file_name}"
        sheet = keywords.get("sheet")
        return f"{self.file_name}, sheet {quoted(sheet)}" if sheet else self.file_name

    @property
    def best(self) -> dict[str, Any]:
        """The document's figures for the model that was chosen."""
        return next(one for one in self.document["models"] if one["name"] == self.document["best"])

    @property
    def threshold_text(self) -> str:
        """The threshold that lists use, as the report spells it."""
        assert self.summary is not None
        own = self.summary.get("model_threshold", self.summary["threshold"])
        return own if self.kept_threshold is None else threshold_text(self.kept_threshold)

    @property
    def findings(self) -> list[list[str]]:
        """The severity and the text of each, as it was said when the run was made."""
        return list(self.summary["findings"]) if self.summary else []

    @property
    def warnings(self) -> list[str]:
        findings = [*(self.orders["findings"] if self.orders else ()), *self.findings]
        return [text for severity, text in findings if severity == Severity.WARNING]

    def manifest(self) -> str:
        facts = asdict(self)
        del facts["folder"]
        # Earlier releases take an unknown key for damage.
        if not self.database:
            del facts["database"]
        return json.dumps({"format": FORMAT, **facts}, indent=1)

    @staticmethod
    def load(folder: Path) -> "Run":
        if not folder.is_dir():
            raise InputError("no-such-run")
        try:
            facts = json.loads((folder / MANIFEST).read_bytes())
            is_newer = facts.pop("format") > FORMAT
            if not is_newer:
                facts["command"] = Command(facts["command"])
                facts["settings"] = Settings.load(facts["settings"])
                if facts.get("problem") is not None:
                    facts["problem"] = Problem.load(facts["problem"])
                run = Run(folder, **facts)
                # So that damage shows here, and not on some screen.
                check_types(run)
                datetime.fromisoformat(run.created).astimezone()
                run.has_model  # noqa: B018
                if run.parent and run.command is Command.TRAIN:
                    raise ValueError(run.parent)
                return run
        except (OSError, *MALFORMED):
            raise InputError("run-damaged", file=str(folder)) from None
        raise InputError("run-too-new")
