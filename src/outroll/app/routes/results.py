"""A finished run: its report or list, and what can be done with its model."""

import math

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from outroll.app.context import App, TheApp, TheForm, TheRun, TrainedRun
from outroll.app.routes.drafts import form_screen
from outroll.app.runs.run import PAGE, Command, Run
from outroll.app.screens import screen
from outroll.app.work.customer import try_customer
from outroll.messages.errors import InputError, Severity
from outroll.model.file.stored_warnings import stored_warning
from outroll.report.page.amending import hosted, opening_at

router = APIRouter(prefix="/runs/{run_id}")

# The page brings a policy of its own, which admits its scripts by their hashes.
_PAGE_POLICY = {"content-security-policy": "frame-ancestors 'self'"}


@router.get("")
def show(app: TheApp, run_id: str, cancelled: str = "") -> Response:
    """One address for every stage, so that Back and Reload lead to what holds now."""
    with app.store.lock:
        job = app.jobs.job_of(app.store.open(run_id))
        run = app.store.open(run_id)
    if run.summary:
        name = "list" if run.command is Command.SCORE else "report"
        return screen(name, run=run, parent=app.parent_of(run))
    if job:
        return screen("running", run=run, parent=app.parent_of(run), job=job)
    return form_screen(app, run, bool(cancelled))


def page_of(run: Run) -> str:
    if not (run.results / PAGE).exists():
        raise InputError("no-such-page.report")
    page = (run.results / PAGE).read_bytes().decode()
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
    if run.summary is None or run.parent:
        raise InputError("run-lacks.threshold")
    text = "".join(form.get("threshold", ()))
    try:
        threshold = float(text) if text else None
    except ValueError:
        threshold = math.nan
    is_trained = run.command is Command.TRAIN
    if threshold is not None and not (
        0 <= threshold <= 1 if is_trained else math.isfinite(threshold)
    ):
        raise InputError("bad-kept-threshold")
    app.store.change(run.id, kept_threshold=threshold)
    return Response(None, 204)


@router.get("/lists")
def lists(app: TheApp, run: TrainedRun) -> Response:
    return _uses(app, run, Command.SCORE)


@router.get("/checks")
def checks(app: TheApp, run: TrainedRun) -> Response:
    return _uses(app, run, Command.CHECK)


def _uses(app: App, run: Run, command: Command) -> Response:
    earlier = [child for child in app.store.children(run.id) if child.command is command]
    return screen("uses", run=run, parent=None, command=command, earlier=earlier, jobs=app.jobs)


@router.get("/customer")
def customer(request: Request, app: TheApp, run: TrainedRun) -> Response:
    fields = request.query_params.items()
    typed = {int(name): text for name, text in fields if name.isdecimal() and len(name) < 9}
    return screen("customer", run=run, parent=None, trial=app.worker.ask(try_customer, run, typed))
