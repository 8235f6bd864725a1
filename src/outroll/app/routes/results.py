"""A finished run: its report or list, and what can be done with its model."""

import math
from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from outroll.app.context import App, TheApp, TheForm, TheRun, TrainedRun, mark_of
from outroll.app.routes.advice import started, steps_of
from outroll.app.routes.drafts import form_screen
from outroll.app.routes.line import line_of
from outroll.app.runs.commands import call_for, spelled
from outroll.app.runs.damage import whole
from outroll.app.runs.run import MODEL, PAGE, SQL, Command, Run
from outroll.app.screens import go_to, screen
from outroll.app.work.customer import try_customer
from outroll.app.work.sql import about_sql, likely_dialect
from outroll.messages.errors import InputError, Severity
from outroll.model.file.stored_warnings import stored_warning
from outroll.report.page.amending import hosted, opening_at

router = APIRouter(prefix="/runs/{run_id}")

# The page brings a policy of its own, which admits its scripts by their hashes.
_PAGE_POLICY = {"content-security-policy": "frame-ancestors 'self'"}
_SCREENS = {Command.SCORE: "list", Command.CHECK: "check", Command.RETRAIN: "retraining"}


@router.get("")
def show(app: TheApp, run_id: str, cancelled: str = "") -> Response:
    """One address for every stage, so that Back and Reload lead to what holds now."""
    with app.store.lock:
        job = app.jobs.job_of(app.store.open(run_id))
        run = app.store.open(run_id)
    if run.summary:
        return _finished(app, run, _SCREENS.get(run.command, "report"))
    if job:
        return screen("running", run=run, parent=app.parent_of(run), job=job)
    return form_screen(app, run, bool(cancelled))


@router.get("/report")
def report(app: TheApp, run: TrainedRun) -> Response:
    """A successor's own address shows the verdict that made it one."""
    return _finished(app, run, "report")


def _finished(app: App, run: Run, name: str) -> Response:
    parent = app.parent_of(run)
    return screen(name, run=run, parent=parent, line=line_of(app, run), steps=steps_of(run, parent))


def page_of(run: Run) -> str:
    if not (run.results / PAGE).exists():
        raise InputError("no-such-page.report")
    page = whole(run.results / PAGE).read_bytes().decode()
    return page if run.kept_threshold is None else opening_at(page, run.kept_threshold)


@router.get("/page")
def page(run: TheRun) -> Response:
    """Her own screen shows the cells that the page's findings withhold."""
    stored = page_of(run)
    findings = [
        stored_warning(one["code"], text).changed(severity=Severity(severity))
        for one, (severity, text) in zip(run.document["findings"], run.findings, strict=True)
    ]
    return HTMLResponse(hosted(stored, findings), headers=_PAGE_POLICY)


@router.post("/threshold")
def keep_threshold(app: TheApp, run: TheRun, form: TheForm) -> Response:
    """An empty one goes back to the threshold that was judged."""
    if not run.has_slider:
        raise InputError("run-lacks.threshold")
    text = "".join(form.get("threshold", ()))
    try:
        threshold = float(text) if text else None
    except ValueError:
        threshold = math.nan
    if threshold is not None and not (
        0 <= threshold <= 1 if run.has_model else math.isfinite(threshold)
    ):
        raise InputError("bad-kept-threshold")
    app.store.change(run.id, kept_threshold=threshold)
    return Response(None, 204)


@router.post("/update")
def update_list(app: TheApp, run: TheRun, form: TheForm) -> Response:
    """A new list, unless its length and the model's threshold are those of this one."""
    if run.command is not Command.SCORE or not run.summary:
        raise InputError("no-such-page")
    if (model := app.parent_of(run)) is None:
        raise InputError("run-lacks.parent")
    wanted = replace(run, settings=replace(run.settings, top="".join(form.get("top", ()))))
    with suppress(InputError):  # The new list's form says what is wrong.
        if call_for(wanted, model) == (run.command, run.keywords):
            return go_to(run)
    return started(app, wanted)


@router.get("/lists")
def lists(app: TheApp, run: TrainedRun) -> Response:
    earlier = [child for child in app.store.children(run.id) if child.command is Command.SCORE]
    return screen("lists", run=run, line=line_of(app, run), earlier=earlier, jobs=app.jobs)


@router.get("/checks")
def checks(app: TheApp, run: TrainedRun) -> Response:
    line = line_of(app, run)
    steps = {one.id: steps_of(one, run) for one in line.events}
    return screen("checks", run=run, line=line, steps=steps, jobs=app.jobs)


@router.get("/sql")
def sql(app: TheApp, run: TrainedRun, dialect: str = "", table: str = "customers") -> Response:
    chosen = {"dialect": dialect or app.worker.ask(likely_dialect, run), "table": table}
    sentences, is_exact, problem = list[str](), False, None
    try:
        with app.store.scratch() as scratch:
            sentences, is_exact = app.worker.ask(about_sql, run, scratch, *chosen.values())
    except InputError as error:
        problem = error.reason
    facts = {"sentences": sentences, "is_exact": is_exact, "problem": problem}
    command = spelled(["export", MODEL], {"out": SQL, **chosen})
    return screen("sql", run=run, commands=[command], **chosen, **facts)


@router.get("/customer")
def customer(request: Request, app: TheApp, run: TrainedRun) -> Response:
    fields = request.query_params.items()
    typed = {int(name): text for name, text in fields if name.isdecimal() and len(name) < 9}
    return screen(
        "customer",
        run=run,
        trial=app.worker.ask_at_once(try_customer, run, typed, mark_of(request)),
    )
