"""Which rows the user asks to have judged, and the form in which any engine hands them on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from outroll.engines.base import Engine
from outroll.engines.rows.scales import Scales, StatedScales
from outroll.messages.errors import Finding
from outroll.stats.money.cell_values import CellValues, arrays_in, is_value_role
from outroll.stats.tally.arms import TREATMENT
from outroll.stats.tally.entries import QUANTITIES, VALUES
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import Wanted
from outroll.tables.labels.treatment import named_treatment
from outroll.tables.options import ReadOptions
from outroll.tables.scores.layout import ScoreColumn
from outroll.tables.scores.levels import Levels


@dataclass(frozen=True)
class Request:
    """The arguments of `evaluate` that say which rows to judge."""

    labels: Any
    scores: Any
    positive: Any
    drop_missing: bool
    # Whichever of the quantities, cluster, by and grade were given: a column's name or its values.
    roles: Mapping[str, Any]
    data: Any = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    id_column: str | None = None
    memory: str | int | None = None
    # Training reads its rows before there are scores.
    is_scored: bool = True
    negative: str | None = None
    # A second table that has the label.
    outcomes: Any = None
    orders: Mapping[str, Levels] = field(default_factory=dict)
    scales: StatedScales = field(default_factory=StatedScales)
    # If it was given as a number. A file's own predicted labels are compared with it.
    threshold: float | None = None
    # Only if they vary by row. Each cell that does is among the roles.
    values: CellValues | None = None
    # Saved models, which score each row of `data` from its columns.
    saved: Mapping[str, ScoreColumn] = field(default_factory=dict)
    # The columns whose numbers are declared to be names.
    categories: Sequence[str] = ()
    # The value that marks the treated rows, where the role `treatment` has no conventional one.
    treated: str | None = None

    def with_treatment(self, given: Any, columns: Sequence[str]) -> "Request":
        """`given` is COL or COL=VALUE, or an array."""
        if given is None:
            return self
        role, value = named_treatment(given, columns) if isinstance(given, str) else (given, None)
        return replace(self, roles={**self.roles, TREATMENT: role}, treated=value)

    def with_values(self, stated: CellValues | None, given: Any) -> "Request":
        """`given` is the argument that was parsed into `stated`, and has any arrays."""
        if stated is None or not stated.by_row:
            return self
        return replace(
            self, roles={**self.roles, **stated.roles, **arrays_in(given)}, values=stated
        )

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.positive, self.negative)

    @property
    def quantities(self) -> list[str]:
        """Those that checked rows will carry."""
        others = [role for role in self.roles if role in QUANTITIES and role not in VALUES]
        return [*others, *self.valued_cells]

    @property
    def valued_cells(self) -> tuple[str, ...]:
        return () if self.values is None else self.values.carried

    @property
    def _scores(self) -> list[Any]:
        if isinstance(self.scores, Mapping):
            return list(self.scores.values())
        return [self.scores] if (names := score_names(self.scores)) is None else names

    @property
    def _given(self) -> list[Any]:
        return [self.labels, *self._scores, *self.roles.values()]

    @property
    def _features(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.saved.values() for name in one.columns))

    @property
    def named_scores(self) -> list[str]:
        return [*(given for given in self._scores if isinstance(given, str)), *self._features]

    @property
    def named_columns(self) -> list[str]:
        return [*(given for given in self._given if isinstance(given, str)), *self._features]

    @property
    def names_every_column(self) -> bool:
        """Whether all is to come from `data`, and nothing is given as an array beside it."""
        return all(isinstance(given, str) for given in self._given)

    @property
    def model_count(self) -> int:
        return max(1, len(self._scores) + len(self.saved))


@dataclass(frozen=True)
class Source:
    engine: Engine
    classes: Classes
    origin: Mapping[str, Any]
    findings: Sequence[Finding]
    inputs: Sequence[Path]
    scales: Scales = field(default_factory=Scales)


def holds_numbers(role: str) -> bool:
    return (role in QUANTITIES and role != TREATMENT) or is_value_role(role)


def score_names(given: Any) -> list[str] | None:
    """The columns that `scores` names, if that is all it does."""
    names = [] if given is None else [given] if isinstance(given, str) else given
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return list(names)
    return None
