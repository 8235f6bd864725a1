"""The result of a check."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from outroll.evaluation.findings.requirements import Requirement
from outroll.frozen import Frozen, Record, to_json
from outroll.messages.errors import Finding
from outroll.monitoring.advice import Advice
from outroll.monitoring.drift.population import Population
from outroll.monitoring.performance.expected import Expected
from outroll.monitoring.performance.performance import Performance


@dataclass(frozen=True)
class Period(Record):
    """`pending` counts the rows whose outcome is not in yet."""

    name: str
    rows: int
    pending: int
    population: Population
    expected: Expected | None
    performance: Performance | None


@dataclass(frozen=True, eq=False, repr=False)
class Verdicts(Frozen):
    """All the new rows together, and then each period. `outroll.check` adds the ways to show it."""

    rows: int
    pending: int
    positive_label: str | None
    negative_label: str | None
    confidence: float
    threshold: float | None
    # Whether the scores at or below the threshold are flagged.
    lower: bool
    reference: dict[str, Any]
    population: Population
    expected: Expected | None
    performance: Performance | None
    advice: Advice
    periods: tuple[Period, ...]
    findings: tuple[Finding, ...]
    requirements: tuple[Requirement, ...]
    origin: dict[str, Any]
    # The files that no output may replace.
    _inputs: tuple[Path, ...]
    # Whether the rows are known to be only the top of a call list.
    _is_call_list: bool

    @property
    def passed(self) -> bool:
        """Whether every condition in `require` is met."""
        return all(requirement.met for requirement in self.requirements)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the document that the command prints as JSON."""
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return {"schema": 1, **to_json(public)}
