"""A run before it has results: its form, and the wait."""

from dataclasses import replace
from functools import reduce
from time import monotonic

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from outroll.app.amounts import with_amounts_settled
from outroll.app.context import App, TheApp, TheForm, TheRun, mark_of
from outroll.app.routes.options import options_for
from outroll.app.routes.questions import questions_of
from outroll.app.runs.commands import call_for
from outroll.app.runs.run import LONGEST_NAME, Command, Run, title_of, unnumbered
from outroll.app.runs.settings import Settings, answers_in, proposals_under
from outroll.app.screens import go_to, screen, wants_screen
from outroll.app.voice import as_problem
from outroll.app.work.setup import Setup, setup_of
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.text import printable

router = APIRouter(prefix="/runs/{run_id}")


def form_screen(app: App, run: Run, was_cancelled: bool) -> Response:
    parent = app.parent_of(run)
    problem, setup = app.jobs.problem_of(run), _setup(app, run)
    questions = questions_of(setup)
    asked = {answer for question in questions for answer in question.choices}
    buttons = problem.buttons if problem else {}
    mending = {answer: words for answer, words in buttons.items() if answer not in asked}
    facts = {"parent": parent, "seen": run.settings.digest, "mending": mending}
    if run.settings.is_matrix:
        return screen("counts", run=run, settings=run.settings, problem=problem, **facts)
    return screen(
        "draft",
        run=replace(run, settings=setup.settings),
        **vars(setup) | facts | {"problem": problem},
        questions=questions,
        options=setup.preview and options_for(setup, setup.preview, parent),
        was_cancelled=was_cancelled,
    )


def start(app: App, run: Run) -> None:
    """Or leaves on its form why it cannot start."""
    try:
        command, keywords = call_for(run, app.parent_of(run))
    except InputError as error:
        _refuse(app, run, error.reason)
    else:
        app.jobs.start(replace(run, command=command, keywords=keywords))


@router.post("/settings")
def save(request: Request, app: TheApp, run: TheRun, form: TheForm) -> Response:
    """Each change is saved as it is made. The button that starts the run sends `start`.

    A tab sends the digest of the settings that it has `seen`. Unless it is given the new one, it is
    out of date, and starts nothing.
    """
    is_insisting, seen = form.get("start") == ["anyway"], {}
    if run.summary and is_insisting and "seen" not in form:  # The button beside a verdict.
        run = app.store.repeat(run)
    if saved := _saved(app, run, answers_in(form), "".join(form.get("seen", ()))):
        if "start" in form:
            saved = _start_as_shown(app, saved, is_insisting, mark_of(request))
        seen = {"seen": saved.settings.digest}
    return go_to(run) if wants_screen(request) else Response(None, 204, seen)


def _saved(app: App, read: Run, answers: list[str], seen: str) -> Run | None:
    """None for a tab that is out of date. Its answers count all the same, while this is a draft."""
    shown = _setup(app, read).settings if proposals_under(answers) and not read.summary else None
    with app.store.lock:
        if not _is_draft(app, run := app.store.open(read.id)):
            return None
        is_current, settings = seen in ("", run.settings.digest), run.settings
        if shown and settings == read.settings:
            settings = settings.confirming(shown, answers)
        settings = reduce(Settings.answered, answers, settings)
        if settings != run.settings:
            run = app.store.change(run.id, settings=settings, owner=None, problem=None)
            app.jobs.forget_problem(run)
    return run if is_current else None


def _start_as_shown(app: App, run: Run, is_insisting: bool, mark: str | None) -> Run:
    """With the form's proposals for all that she has not said."""
    setup = _setup(app, run)
    with app.store.lock:
        now = app.store.open(run.id)
        if not _is_draft(app, now) or now.settings != run.settings:
            return run
        app.jobs.forget_problem(run)
        if setup.backwards:
            _refuse(app, run, Message("not-chosen.direction", columns=list(setup.backwards)))
        else:
            if setup.sheets and run.command in (Command.SCORE, Command.CHECK):
                run = _named_for_its_sheet(app, run, setup)
            settings = with_amounts_settled(setup.as_shown, mark)
            start(app, replace(run, settings=replace(settings, anyway=is_insisting)))
        return app.store.open(run.id)


def _named_for_its_sheet(app: App, run: Run, setup: Setup) -> Run:
    """Unless she has named it herself."""
    title = title_of(run.file_name)
    names = {sheet: printable(f"{title}, {sheet}")[-LONGEST_NAME:] for sheet in setup.sheets}
    wanted = names.get(getattr(setup.settings, setup.part), title)
    if (stem := unnumbered(run.name)) == wanted or stem not in (title, *names.values()):
        return run
    return app.store.change(run.id, name=app.store.free_name(wanted))


def _is_draft(app: App, run: Run) -> bool:
    return not (run.summary or app.jobs.job_of(run))


def _setup(app: App, run: Run) -> Setup:
    if run.settings.is_matrix:
        return Setup(run.settings)
    parent = app.parent_of(run)
    try:
        return app.worker.ask(setup_of, run, parent, about=run.id)
    except InputError as error:
        return Setup(run.settings, problem=error.reason)


def _refuse(app: App, run: Run, reason: Message) -> None:
    app.store.change(run.id, keywords={}, owner=None, problem=as_problem(reason, run))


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
