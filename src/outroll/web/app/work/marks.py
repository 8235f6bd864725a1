"""What training would make of each column: which it leaves out, and which look like leaks."""

from dataclasses import dataclass, field

import numpy as np

from outroll.core.streams import Training
from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.intake.reader import read_whole
from outroll.intake.request import Request
from outroll.models.features import encode_table
from outroll.results.training_summary import Unfit
from outroll.tables.table import Table
from outroll.training.columns import choose_features
from outroll.training.leaks import leaky_features
from outroll.web.app.settings import Settings
from outroll.web.app.work.preview import Preview

_MOST_ROWS = 50_000


@dataclass(frozen=True)
class Marks:
    left_out: dict[str, Unfit] = field(default_factory=dict)
    # Where training reads numbers as something else: postcodes, or Unix time.
    kinds: dict[str, str] = field(default_factory=dict)
    leaks: dict[str, str] = field(default_factory=dict)
    # Such as a number that may stand for a missing value.
    findings: list[Finding] = field(default_factory=list)
    label_problem: str | None = None


def marks_of(settings: Settings, table: Table, preview: Preview) -> Marks:
    rows, label_problem = Rows(np.arange(len(table)) % 2 == 0, {}, table=table), None
    is_labelled = False
    if settings.label and settings.positive:
        request = Request(
            *(settings.label, None, settings.positive, True, {}),
            is_scored=False,
            negative=settings.negative or None,
        )
        try:
            rows, is_labelled = read_whole(request, table)[0], True
        except InputError as error:
            label_problem = str(error) if preview.is_whole else None
    elif settings.label and preview.is_whole and preview.columns[settings.label].distinct == 1:
        label_problem = "Every row has the same answer here. Both answers are needed."
    if settings.has_scores:
        return Marks(label_problem=label_problem)

    rng = Training.LEAK_SAMPLE.rng(0)
    if len(rows) > _MOST_ROWS:
        rows = rows.take(np.sort(rng.choice(len(rows), _MOST_ROWS, replace=False)))
    names = [c.name for c in preview.columns.values() if c.name != settings.label and not c.problem]
    try:
        choice = choose_features(rows.as_table(), rows.is_positive, names, (), settings.category)
    except InputError:  # Nothing can be learnt from, and the run will say why.
        return Marks(label_problem=label_problem)
    leaks = {}
    if is_labelled:
        values = encode_table(choice.features, rows.as_table())
        leaks = leaky_features(choice.features, values, rows, rng)
    # Rows that were not seen may well differ.
    unsure = () if len(rows) == len(table) and preview.is_whole else (Unfit.CONSTANT, Unfit.EMPTY)
    return Marks(
        {one.column: Unfit(one.reason) for one in choice.left_out if one.reason not in unsure}
        | dict.fromkeys(leaks, Unfit.A_LEAK),
        {
            one.column: one.kind
            for one in choice.features
            if preview.columns[one.column].kind == "number" != one.kind
            and one.column not in settings.category
        },
        {column: _of_all_rows(evidence) for column, evidence in leaks.items()},
        [
            Finding(one.code, _of_all_rows(one.message))
            for one in choice.findings
            if one.code in ("missing-code", "not-numbers")
        ],
        label_problem,
    )


def _of_all_rows(message: str) -> str:
    """No rows are set aside for training yet."""
    return message.replace(" training rows", " rows")
