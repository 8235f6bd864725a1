"""A run before it has results: its form, and the wait."""

from dataclasses import replace
from time import monotonic

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from outroll.app.context import App, TheApp, TheForm, TheRun
from outroll.app.routes.options import options_for
from outroll.app.routes.questions import questions_of
from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Run
from outroll.app.screens import go_to, screen, wants_screen
from outroll.app.voice import as_stored
from outroll.app.work.setup import Setup, setup_of
from outroll.messages.errors import InputError

router = APIRouter(prefix="/runs/{run_id}")

# Tells a form that its run has moved on in another tab.
_STALE = {"refresh": "0"}


def form_screen(app: App, run: Run, was_cancelled: bool) -> Response:
    parent = app.parent_of(run)
    if run.settings.is_matrix:
        facts = {"settings": run.settings, "problem": app.jobs.problem_of(run)}
        return screen("counts", run=run, parent=None, **facts)
    try:
        setup = app.worker.ask(setup_of, run, parent, about=run.id)
    except InputError as error:
        setup = Setup(run.settings, problem=error.reason)
    return screen(
        "draft",
        run=replace(run, settings=setup.settings),
        parent=parent,
        **vars(setup) | {"problem": app.jobs.problem_of(run)},
        questions=questions_of(setup),
        options=setup.preview and options_for(setup, setup.preview, parent),
        was_cancelled=was_cancelled,
    )


def start(app: App, run: Run) -> None:
    """Or leaves on its form why it cannot start."""
    try:
        command, keywords = call_for(run, app.parent_of(run))
    except InputError as error:
        app.store.change(run.id, keywords={}, **as_stored(error.reason, run))
    else:
        app.jobs.start(replace(run, command=command, keywords=keywords))


@router.post("/settings")
def save(request: Request, app: TheApp, run: TheRun, form: TheForm) -> Response:
    """Every change is saved as it is made. The button that starts the run sends `start`."""
    with app.store.lock:
        run = app.store.open(run.id)
        settings = run.settings.from_form(form)
        if run.summary or app.jobs.job_of(run):
            # The form is from a list's own screen, or from a tab in which the run was a draft.
            if "start" not in form or settings == run.settings:
                return go_to(run) if wants_screen(request) else Response(None, 204, _STALE)
            run = app.store.repeat(run)
        run = app.store.change(run.id, settings=settings, owner=None, **as_stored(None, run))
        app.jobs.forget_problem(run)
        if "start" in form:
            start(app, run)
    return go_to(run) if wants_screen(request) else Response(None, 204)


@router.get("/progress")
def progress(app: TheApp, run: TheRun) -> Response:
    job = app.jobs.job_of(run)
    if job is None:
        return JSONResponse({"is_over": True})
    (step, share), seconds = job.step, monotonic() - job.asked
    return JSONResponse({"is_over": False, "step": step, "share": share, "seconds": seconds})


@router.post("/cancel")
def cancel(app: TheApp, run: TheRun) -> Response:
    app.jobs.cancel(run)
    return go_to(run, "?cancelled=1")
