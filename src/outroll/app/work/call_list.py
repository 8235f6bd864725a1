"""The workbook of whom to call, and its first rows for the screen."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fastexcel

import outroll
from outroll.app.runs.commands import REASONS
from outroll.app.runs.run import CALLS, MODEL, TODAY, Run
from outroll.messages.errors import InputError, Severity
from outroll.messages.message import Message
from outroll.model.call_list.control_group import GROUP
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    RANK,
    UPLIFT,
)
from outroll.model.call_list.scoring import score_file
from outroll.model.call_list.workbook.answers import outcome_heading
from outroll.tables.cells.arrow import as_text
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File
from outroll.tables.snapshots.headings import growing

if TYPE_CHECKING:
    from outroll.api.model import Model

_SHOWN_ROWS, _SHOWN_COLUMNS = 200, 40

# It remarks on every empty column, such as that for the outcomes.
logging.getLogger("fastexcel").setLevel(logging.ERROR)


def call_list(run: Run, parent: Run, folder: Path, orders: dict[str, Any] | None) -> dict[str, Any]:
    """`orders` tells how the customers were made from a list of orders."""
    model = outroll.load(parent.results / MODEL)
    table, reading = run.table, run.settings.reading_keywords
    if run.settings.is_orders:
        table, reading = File(TODAY, folder / TODAY), {}
    wanted = {name: value for name, value in run.keywords.items() if name not in reading}
    out, strangers = folder / CALLS, _strangers(model, table, reading)
    options = ListOptions.parse(model, out=out, **wanted)
    cautions = (*(orders["cautions"] if orders else ()), *strangers)
    options = replace(options, cautions=cautions, compares_customers=not strangers)
    outcome = score_file(model, [table], out, options, ReadOptions(**reading))
    written = outcome.written
    return {
        "scored": outcome.scored.rows,
        "listed": written.rows,
        "kept_off": outcome.control_rows,
        "kind": parent.kind,
        "positive": model.positive,
        "expected": written.positives,
        "by_dice": outcome.by_dice,
        "value": written.value if options.values else None,
        "unprofitable": written.unprofitable,
        "flagged": outcome.flagged.rows,
        "threshold": parent.threshold_text,
        "findings": [
            *([Severity.WARNING, message] for message in strangers),
            *([one.severity, one.message] for one in outcome.findings),
        ],
        **_first_rows(out, model, options),
    }


def _strangers(model: "Model", table: File, reading: dict[str, Any]) -> list[str]:
    """A word of caution, where a check finds the new customers unlike the model's own."""
    from outroll.report.content.check import changes

    aging = sorted(growing(model.columns))  # These differ on every later day.
    try:
        changed = changes(outroll.check(model, [table], ignore=aging, **reading))
    except InputError:  # Such as outcomes that it cannot read, which are nothing to a list.
        return []
    return [str(Message("unlike-customers", texts=changed[:3]))] if changed else []


def _first_rows(workbook: Path, model: "Model", options: ListOptions) -> dict[str, Any]:
    """Read back, so that the screen shows just what the download holds."""
    sheet = fastexcel.read_excel(workbook).load_sheet(0, schema_sample_rows=None).to_arrow()
    ranks = sheet[RANK].to_numpy()
    table = sheet.take(ranks.argsort()[:_SHOWN_ROWS])
    names = table.column_names
    first = names.index(outcome_heading(model.label))
    reasons = [name for name in names[first:] if re.fullmatch(r"Reason \d+", name)][:REASONS]
    added = [RANK, PROBABILITIES, LABELS, *reasons, *[GROUP] * bool(options.control)]
    added += [UPLIFT] * model._scorer.is_uplift + [EXPECTED_VALUE] * bool(options.values)
    rest = [name for name in names[first + 1 :] if name not in added]
    # What the model does not learn from is likelier to matter to a caller.
    rest.sort(key=lambda name: bool(matching(name, model.columns)))
    naming, others = names[1:first], rest[:_SHOWN_COLUMNS]

    def texts(columns: list[str]) -> list[list[str | None]]:
        cells = [_texts(table[name]) for name in columns]
        return [[column[row] for column in cells] for row in range(len(table))]

    def numbers(column: str) -> list[float | None]:
        return list(table[column].to_pylist()) if column in added else [None] * len(table)

    rows = zip(
        texts(naming),
        *map(numbers, (RANK, PROBABILITIES, UPLIFT, EXPECTED_VALUE)),
        texts(reasons),
        texts(others),
        strict=True,
    )
    keys = "naming", "rank", "probability", "uplift", "value", "reasons", "others"
    shown = [dict(zip(keys, row, strict=True)) for row in rows]
    # A workbook keeps 16 digits of a score.
    lowest = float(f"{options.threshold:.16g}")
    for row in shown:
        row["is_flagged"] = row["probability" if row["uplift"] is None else "uplift"] >= lowest
    return {"naming": naming, "others": others, "rows": shown}


def _texts(cells: Any) -> list[str | None]:
    return [text and re.sub(r" 00:00:00(\.0+)?$", "", text) for text in as_text(cells).to_pylist()]
