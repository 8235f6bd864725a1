"""The pass that checks every row of a large input, by the rules that hold in memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from outroll.engines.base import Engine
from outroll.engines.passes.rows import Rows
from outroll.engines.rescan import Rescanner, Scanner
from outroll.engines.rows import checks
from outroll.engines.rows.first_rows import rule_of_all
from outroll.engines.rows.reader import Limits, RowReader, ThirdClass, limit_findings
from outroll.engines.rows.request import Source
from outroll.engines.rows.value_counts import ValueCounts
from outroll.engines.survey import Survey
from outroll.messages.errors import Finding, InputError
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import Wanted
from outroll.tables.table import Table


@dataclass
class Inspection:
    """What checking one partition has found."""

    survey: Survey = field(default_factory=Survey)
    labels: ValueCounts = field(default_factory=ValueCounts)
    groups: ValueCounts = field(default_factory=ValueCounts)
    dropped: int = 0
    limits: Limits = field(default_factory=Limits)
    findings: list[Finding] = field(default_factory=list)

    def check(self, reader: RowReader, batches: Iterable[Table]) -> Iterator[Rows]:
        for batch in batches:
            rows, dropped, limits = reader.read_batch(batch)
            self.dropped += dropped
            self.limits += limits
            self.findings += batch.findings
            if not reader.rule.is_open:
                self.labels.add(batch.categories(reader.titles["label"]), batch.where)
            if (by := reader.titles.get("by")) and not reader.bands:
                self.groups.add(batch.categories(by), batch.where)
                checks.check_group_count(len(self.groups), by)
            self.survey.add(rows)
            _check_grade_count(self.survey, reader)
            yield rows


@contextmanager
def odd_labels_named(scanner: Scanner, reader: RowReader, positive: Any) -> Iterator[None]:
    try:
        yield
    except ThirdClass as error:
        rule_of_all(scanner, reader.titles["label"], Wanted(positive, reader.rule.negative))
        raise InputError(error.reason) from None


class Checked:
    """An input of which every partition has been inspected. Refuses what only the whole shows."""

    def __init__(self, scanner: Scanner, reader: RowReader, parts: Sequence[Inspection]) -> None:
        self._origin, self._scales = reader.origin(scanner.name), reader.scales
        spelled = {category_key(n): n for n in ValueCounts.join(p.labels for p in parts).names}
        self._classes = Classes(*(spelled.get(category_key(name), name) for name in reader.classes))
        groups = ValueCounts.join(part.groups for part in parts)
        checks.check_group_count(len(groups), reader.titles.get("by", ""))
        survey = Survey.join(part.survey for part in parts)
        _check_grade_count(survey, reader)
        positives, negatives = survey.censuses[None].totals.cases if survey.rows() else (0, 0)
        if positives + negatives > checks.LARGEST_COUNT:
            column, most = reader.titles["count"], checks.LARGEST_COUNT
            raise InputError("bad-quantity.total", column=column, most=most, place=None)
        dropped = sum(part.dropped for part in parts)
        is_longer = survey.rows() + dropped > reader.head_rows
        remainder = checks.check_remainder((positives, negatives), self._classes, dropped)
        limits = sum((part.limits for part in parts), Limits())
        self._findings = [
            *dict.fromkeys(finding for part in parts for finding in part.findings),
            *(map(_of_first_rows, reader.findings) if is_longer else reader.findings),
            *limit_findings(limits, survey.censuses[None].spans, reader.scales),
            *remainder,
        ]
        names = {category_key(name): name for name in (reader.bands or groups).names}
        names.setdefault(category_key(checks.NO_GROUP), checks.NO_GROUP)
        keys = {name: key for key, name in names.items() if key in survey.censuses}
        self.rescanner = Rescanner(scanner, reader, [part.survey for part in parts], keys)

    def source(self, engine: Engine, inputs: Sequence[Path] = ()) -> Source:
        return Source(engine, self._classes, self._origin, self._findings, inputs, self._scales)


def _check_grade_count(survey: Survey, reader: RowReader) -> None:
    if survey.grades:
        checks.check_grade_count(survey.grades[None].names, reader.titles["grade"])


def _of_first_rows(finding: Finding) -> Finding:
    return finding.within("of-first-rows") if finding.code == "predicted-labels-differ" else finding
