"""`outroll snapshots`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import outroll
from outroll.cli.output import print_json, tell
from outroll.messages.message import Message
from outroll.messages.text import printable
from outroll.tables.write.writing import together


def command(
    orders: Annotated[
        str, typer.Argument(metavar="ORDERS", help="One row an order: a file or a database.")
    ],
    *,
    out: Path,
    now: Path | None,
    json: bool,
    **keywords: Any,
) -> None:
    """Turn a list of orders into a table of customers, to train on and to score."""
    with together():
        result = outroll.snapshots(orders, out=out, now=now, **keywords)
        if json:
            print_json(result)
            return
        print(*map(printable, _account(result, out, now)), sep="\n")
    for finding in result.findings:
        tell(f"{finding.code}: {finding.message}")


def _account(result: "outroll.Snapshots", out: Path, now: Path | None) -> Iterator[Message | str]:
    from outroll.report.content.next_step import after_snapshots

    summary = result.summary
    yield from summary.sentences()
    yield Message("snapshots.past", rows=summary.rows, file=str(out))
    if now is not None:
        facts = {"customers": summary.customers, "date_word": str(summary.today)}
        yield Message("snapshots.now", file=str(now), **facts)
    yield f"Next: {after_snapshots(out)}"
