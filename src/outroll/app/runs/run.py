"""A run, and the manifest that describes it. docs/app.md has the format."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from outroll.app.runs.settings import Settings
from outroll.frozen import Word
from outroll.messages.errors import InputError, Severity
from outroll.messages.numbers import threshold_text
from outroll.tables.read.files import File

FORMAT = 1
MANIFEST, TABLE, RESULTS = "run.json", "table", "results"
# Inside RESULTS.
SUMMARY, DOCUMENT, PAGE = "summary.json", "result.json", "report.html"
MODEL, HELD_OUT, CALLS = "model.outroll", "held-out.parquet", "calls.xlsx"


class Command(Word):
    TRAIN = "train"
    EVALUATE = "evaluate"
    SCORE = "score"
    CHECK = "check"


class NoSuchRun(InputError):
    pass


@dataclass(frozen=True)
class Run:
    """It is a draft until it has results, and these then never change."""

    folder: Path
    name: str
    created: str
    # As the user's file was called. It is shown, and never part of a path.
    file_name: str
    command: Command
    # For a list or a check, the run whose model it uses.
    parent: str | None = None
    is_sample: bool = False
    settings: Settings = field(default_factory=Settings)
    # What the library was last called with.
    keywords: dict[str, Any] = field(default_factory=dict)
    # The process that was asked to make the results.
    owner: str | None = None
    problem: str | None = None
    kept_threshold: float | None = None

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def table(self) -> File:
        return File(self.file_name, self.folder / TABLE)

    @property
    def results(self) -> Path:
        return self.folder / RESULTS

    @cached_property
    def summary(self) -> dict[str, Any] | None:
        """None until the run is done."""
        if not self.results.is_dir():
            return None
        return dict(json.loads((self.results / SUMMARY).read_bytes()))

    @cached_property
    def document(self) -> dict[str, Any]:
        """What `--json` gives. A list has none."""
        return dict(json.loads((self.results / DOCUMENT).read_bytes()))

    @property
    def threshold_text(self) -> str:
        """The threshold that lists use, as the report spells it."""
        assert self.summary is not None
        own = self.summary.get("model_threshold", self.summary["threshold"])
        return own if self.kept_threshold is None else threshold_text(self.kept_threshold)

    @property
    def warnings(self) -> list[str]:
        found = self.summary["findings"] if self.summary else []
        return [message for severity, message in found if severity == Severity.WARNING]

    def manifest(self) -> str:
        facts = {name: value for name, value in asdict(self).items() if name != "folder"}
        return json.dumps({"format": FORMAT, **facts}, indent=1)

    @staticmethod
    def load(folder: Path) -> "Run":
        if not folder.is_dir():
            raise NoSuchRun("This run is not there. It may have been deleted.")
        try:
            facts = json.loads((folder / MANIFEST).read_bytes())
            is_newer = facts.pop("format") > FORMAT
            if not is_newer:
                facts["command"] = Command(facts["command"])
                run = Run(folder, **facts | {"settings": Settings.load(facts["settings"])})
                run.summary  # noqa: B018 - so that damage shows here, and not on some screen
                return run
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"This run's files are damaged. Restore {folder} from a backup, or delete the run."
            ) from None
        raise InputError("A newer outroll made this run. Upgrade outroll to open it.")
