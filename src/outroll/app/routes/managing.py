"""A run's name and origin; repeating it, and deleting it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response

from outroll.app.context import App, TheApp, TheForm, TheRun
from outroll.app.routes.side_by_side import choices_of
from outroll.app.runs.commands import command_lines
from outroll.app.runs.run import LONGEST_NAME, Run
from outroll.app.screens import go_to, screen
from outroll.app.typed import as_typed
from outroll.messages.errors import InputError

router = APIRouter(prefix="/runs/{run_id}")


@router.get("/details")
def details(app: TheApp, run: TheRun) -> Response:
    facts = {"commands": command_lines(run), "choices": choices_of(run)}
    return screen("details", run=run, parent=app.parent_of(run), **facts)


@router.post("/name")
def rename(app: TheApp, run: TheRun, form: TheForm) -> Response:
    name = " ".join("".join(form.get("name", ())).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError("bad-run-name", characters=LONGEST_NAME)
    return go_to(app.store.change(run.id, name=name), "/details")


@router.post("/repeat")
def repeat(app: TheApp, run: TheRun, form: TheForm) -> Response:
    """The form has any amounts that were tried in the report."""
    # A table that was trained on as it is does not become a list of orders.
    tried: dict[str, Any] = {"is_orders": bool(run.settings.is_orders)} if run.summary else {}
    for name in {"earning", "cost", "fixed_cost"} & form.keys():
        with suppress(ValueError):
            tried[name] = as_typed(float(form[name][0])) if float(form[name][0]) else ""
    return go_to(app.store.repeat(replace(run, settings=replace(run.settings, **tried))))


@router.get("/delete")
def ask_before_deleting(app: TheApp, run_id: str) -> Response:
    run, children = _if_readable(app, run_id), _going_with(app, run_id)
    return screen("delete", run_id=run_id, run=run, children=children)


@router.post("/delete")
def delete(app: TheApp, run_id: str) -> Response:
    run = _if_readable(app, run_id)
    for each in [*_going_with(app, run_id), *filter(None, [run])]:
        app.jobs.cancel(each)
        app.store.delete(each.id)
    app.store.delete(run_id)
    with suppress(InputError):
        if run and run.parent:
            return go_to(app.parent_of(run), "/lists" if run.command == "score" else "/checks")
    return go_to(None)


def _going_with(app: App, run_id: str) -> list[Run]:
    return [child for child in app.store.children(run_id) if not child.stands_alone]


def _if_readable(app: App, run_id: str) -> Run | None:
    try:
        return app.store.open(run_id)
    except InputError as error:
        if error.code == "no-such-run":
            raise
        return None
