"""The first screen, with the earlier runs, and those runs side by side."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from jinja2 import UndefinedError

from outroll.app.context import TheApp
from outroll.app.routes import side_by_side
from outroll.app.runs.damage import MALFORMED
from outroll.app.screens import ASSETS, rendered, screen
from outroll.messages.errors import InputError
from outroll.messages.message import Message

router = APIRouter()

# Windows takes these from its registry, where a script may be listed as plain text.
_MEDIA = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@router.get("/")
def home(app: TheApp) -> Response:
    runs, unreadable = app.store.all()
    present = {run.id for run in runs}
    listed = [run for run in runs if run.stands_alone or run.parent not in present]
    facts = {
        "uses": Counter((run.parent, run.command) for run in runs if run.summary),
        "replaced": {run.parent for run in runs if run.has_model},
        "may_compare": sum(bool(run.summary) for run in listed) > 1,
        "jobs": app.jobs,
    }
    rows = []
    for run in listed:
        try:
            rows.append(rendered("home_row", run=run, **facts))
        except (*MALFORMED, UndefinedError):  # One run's damage hides no other.
            unreadable[run.id] = Message("run-damaged", file=str(run.folder))
    return screen("home", rows=rows, unreadable=unreadable, folder=str(app.store.folder), **facts)


@router.get("/compare")
def compare(app: TheApp, run: Annotated[list[str] | None, Query()] = None) -> Response:
    opened = [app.store.open(run_id) for run_id in dict.fromkeys(run or ())]
    runs = sorted((r for r in opened if r.summary and r.stands_alone), key=lambda r: r.created)
    if len(runs) < 2:
        raise InputError("too-few-runs")
    return screen("side_by_side", runs=runs, **side_by_side.tables(runs))


@router.get("/static/{name}")
def static(name: str) -> Response:
    if name not in ASSETS:
        raise InputError("no-such-page")
    return FileResponse(ASSETS[name], media_type=_MEDIA[ASSETS[name].suffix])
