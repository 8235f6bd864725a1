"""The pass that checks every row of a large input, by the rules that hold in memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from outroll.core.tally import cases
from outroll.engines.base import Engine
from outroll.engines.rescan import Rescanner, Scanner
from outroll.engines.rows import Rows
from outroll.engines.survey import Survey
from outroll.errors import Finding, InputError
from outroll.intake import checks
from outroll.intake.reader import Recipe, ThirdClass, classes_of_all
from outroll.intake.request import Source
from outroll.intake.value_counts import ValueCounts
from outroll.tables.labels import Classes
from outroll.tables.table import Table
from outroll.tables.values.categories import category_key
from outroll.text import quoted


@dataclass
class Inspection:
    """What checking one partition has found."""

    survey: Survey = field(default_factory=Survey)
    labels: ValueCounts = field(default_factory=ValueCounts)
    groups: ValueCounts = field(default_factory=ValueCounts)
    dropped: int = 0
    findings: list[Finding] = field(default_factory=list)

    def check(self, recipe: Recipe, batches: Iterable[Table]) -> Iterator[Rows]:
        for batch in batches:
            columns = recipe.unchecked(batch)
            rows, dropped = checks.check_rows(columns, recipe.drop_missing)
            self.dropped += dropped
            self.findings += batch.findings
            self.labels.add(batch.categories(recipe.label), batch.where)
            if columns.by is not None:
                self.groups.add(columns.by, batch.where)
                _check_group_count(self.groups, recipe)
            self.survey.add(rows)
            yield rows


@contextmanager
def odd_labels_named(scanner: Scanner, recipe: Recipe, positive: Any) -> Iterator[None]:
    try:
        yield
    except ThirdClass as error:
        classes_of_all(scanner, recipe.label, positive)
        raise InputError(str(error)) from None


class Checked:
    """An input of which every partition has been inspected. Refuses what only the whole shows."""

    def __init__(self, scanner: Scanner, recipe: Recipe, parts: Sequence[Inspection]) -> None:
        self._name, self._recipe = scanner.name, recipe
        spelled = {category_key(n): n for n in ValueCounts.join(p.labels for p in parts).names}
        self._classes = Classes(
            *(spelled.get(category_key(name), name) for name in vars(recipe.classes).values())
        )
        groups = ValueCounts.join(part.groups for part in parts)
        _check_group_count(groups, recipe)
        survey = Survey.join(part.survey for part in parts)
        positives, negatives = cases(survey.censuses[None].totals) if survey.rows else (0, 0)
        if positives + negatives > checks.LARGEST_COUNT:
            raise InputError(
                f"{quoted(recipe.roles['count'])} has a total past {checks.LARGEST_COUNT:,}. "
                "A count is a whole number of cases; for sampling weights use --weight."
            )
        dropped = sum(part.dropped for part in parts)
        self._findings = [
            *dict.fromkeys(finding for part in parts for finding in part.findings),
            *recipe.findings_among(survey.rows[None] + dropped),
            *checks.check_remainder((positives, negatives), self._classes, dropped),
        ]
        names = {category_key(name): name for name in groups.names}
        names.setdefault(category_key(checks.NO_GROUP), checks.NO_GROUP)
        keys = {name: key for key, name in names.items() if key in survey.censuses}
        self.rescanner = Rescanner(scanner, recipe, [part.survey for part in parts], keys)

    def source(self, engine: Engine, inputs: Sequence[Path] = ()) -> Source:
        origin = {"file": self._name, "label": self._recipe.label, **self._recipe.roles}
        return Source(engine, self._classes, origin, self._findings, inputs)


def _check_group_count(groups: ValueCounts, recipe: Recipe) -> None:
    if len(groups) > checks.MOST_GROUPS:
        raise checks.too_many_groups(recipe.roles["by"])
