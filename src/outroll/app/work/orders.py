"""A list of orders: telling one, what its form shows, and its snapshots for a job."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

import outroll
from outroll.app.runs.commands import question_of, snapshot_keywords
from outroll.app.runs.run import PAST, TODAY, Run
from outroll.app.runs.settings import OF_ORDERS, Settings
from outroll.app.work.preview import Preview, head_of
from outroll.messages.errors import Finding, InputError, Severity
from outroll.messages.fields import PERSONAL
from outroll.messages.message import Message
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File
from outroll.tables.read.reading import open_table
from outroll.tables.snapshots.lines import OrderColumns
from outroll.tables.snapshots.recognising import may_be_orders, order_columns
from outroll.tables.table import Table

_AGE = "days_since_first_order"


@dataclass(frozen=True)
class Outlook:
    """What the snapshots will be. Of a table that was not read whole, only the run can tell."""

    question: str = "Who will buy next?"
    sentences: list[Message] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    problem: Message | None = None


@lru_cache(8)
def orders_in(name: str, path: Path, reading: ReadOptions) -> OrderColumns | None:
    head, is_whole = head_of(name, path, reading)
    if (found := order_columns(head)) or is_whole or not may_be_orders(head):
        return found
    # A busy shop's first rows span too few days for anyone to come back.
    try:
        return order_columns(open_table([File(name, path)], reading))
    except InputError:  # The run will say what is wrong with the later rows.
        return None


def with_order_columns(
    settings: Settings, found: OrderColumns | None, preview: Preview
) -> Settings:
    dates = (name for name, column in preview.columns.items() if column.kind == "date")
    likely = found or OrderColumns("", next(dates, ""))
    columns: dict[str, Any] = {
        role: column or ""
        for role, column in likely._asdict().items()
        if getattr(settings, role) not in ("", *preview.columns)
    }
    return replace(settings, is_orders=True, **columns)


def outlook_of(settings: Settings, table: Table, preview: Preview) -> Outlook:
    outlook = Outlook()
    try:
        given = snapshot_keywords(settings)
        outlook = Outlook(question_of(given["within"]))
        if not preview.is_whole:
            return outlook
        made = outroll.snapshots(table, **{k: v for k, v in given.items() if k in OF_ORDERS})
    except InputError as error:
        return replace(outlook, problem=error.reason)
    findings = [one for one in made.findings if one not in preview.findings]
    return replace(outlook, sentences=made.summary.sentences(), findings=findings)


def write_snapshots(run: Run, parent: Run | None, folder: Path) -> dict[str, Any]:
    """The table that the run's own command reads. Returns what the run keeps of that."""
    keywords = snapshot_keywords(run.settings)
    path = folder / (TODAY if parent else PAST)
    out, now = (None, path) if parent else (path, None)
    made = outroll.snapshots([run.table], out=out, now=now, **keywords)
    if parent is not None:
        _check_history(path, parent.results / PAST)
    warnings = [one for one in made.findings if one.severity is Severity.WARNING]
    return {
        "keywords": keywords,
        "today": str(made.summary.today),
        "sentences": list(map(str, made.summary.sentences())),
        "findings": [[one.severity, one.message] for one in made.findings],
        # For the callers' workbook, which quotes no cell of those who are not on it.
        "cautions": [str(one.without(PERSONAL)) for one in warnings],
    }


def _check_history(today: Path, past: Path) -> None:
    """The orders since the last export alone would give a sure list of the wrong customers."""
    days, needed = (pc.max(pq.read_table(p, columns=[_AGE])[_AGE]).as_py() for p in (today, past))
    if days < needed:
        raise InputError("orders-too-recent", days=days, needed=needed)
