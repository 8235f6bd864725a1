"""Where a table comes in, and becomes a draft."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.requests import ClientDisconnect

from outroll.app.context import App, TheApp, TheForm, TrainedRun
from outroll.app.routes.line import line_of
from outroll.app.runs.run import LONGEST_NAME, TABLE, Command, Run, title_of
from outroll.app.runs.settings import OF_READING, Form, Settings
from outroll.app.runs.store import share_table
from outroll.app.screens import LARGEST_UPLOAD, go_to
from outroll.app.voice import voice_of
from outroll.app.work.databases import copy_rows, tables_at
from outroll.app.work.sample import SAMPLES, write_sample
from outroll.app.work.setup import setup_of, warm_up
from outroll.app.workers import QuickWorkers
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.text import printable
from outroll.tables.databases.address import address_in
from outroll.tables.options import Selection

router = APIRouter()

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".gz", ".zip")


@router.post("/tables")
async def upload(request: Request, app: TheApp, name: str = "") -> Response:
    return await _receive(request, app, name, Command.TRAIN, None)


@router.post("/runs/{run_id}/tables/{use}")
async def upload_for_model(
    request: Request, app: TheApp, parent: TrainedRun, use: str, name: str = ""
) -> Response:
    return await _receive(request, app, name, _command(use), parent)


@router.post("/tables/database")
def connect(app: TheApp, form: TheForm) -> Response:
    return _connect(app, form, Command.TRAIN, None)


@router.post("/runs/{run_id}/tables/{use}/database")
def connect_for_model(app: TheApp, parent: TrainedRun, use: str, form: TheForm) -> Response:
    return _connect(app, form, _command(use), parent)


@router.post("/sample")
def sample(app: TheApp) -> Response:
    return _sample(app, Command.TRAIN, None)


@router.post("/counts")
def four_counts(app: TheApp) -> Response:
    with app.store.scratch() as scratch:
        name, settings = "Four counts", Settings(is_matrix=True)
        return go_to(app.store.add(scratch, name, name, Command.EVALUATE, settings=settings))


@router.post("/runs/{run_id}/sample/{use}")
def sample_for_model(app: TheApp, parent: TrainedRun, use: str) -> Response:
    return _sample(app, _command(use), parent)


@router.post("/runs/{run_id}/workbook/{use}")
def another_sheet(app: TheApp, parent: TrainedRun, use: str) -> Response:
    with app.store.scratch() as scratch:
        share_table(parent, scratch)
        return go_to(_add(app, scratch, parent.file_name, _command(use), parent))


@router.post("/runs/{run_id}/today")
def list_for_today(app: TheApp, parent: TrainedRun) -> Response:
    """From the orders that the model learnt from."""
    if not parent.orders:
        raise InputError("no-such-page")
    reading = {name: getattr(parent.settings, name) for name in OF_READING}
    settings = Settings(**reading).with_orders_of(parent.settings)
    facts: dict[str, Any] = {"settings": settings, "database": parent.database}
    with app.store.scratch() as scratch:
        share_table(parent, scratch)
        names = f"{parent.name} {parent.orders['today']}"[-LONGEST_NAME:], parent.file_name
        return go_to(_add_as(app, scratch, *names, Command.SCORE, parent, **facts))


def _command(use: str) -> Command:
    if use not in (Command.SCORE, Command.CHECK):
        raise InputError("no-such-page")
    return Command(use)


def _sample(app: App, command: Command, parent: Run | None) -> Response:
    name, settings = SAMPLES[command]
    with app.store.scratch() as scratch:
        app.worker.ask(write_sample, command, scratch / TABLE)
        return go_to(_add(app, scratch, name, command, parent, is_sample=True, settings=settings))


async def _receive(
    request: Request, app: App, name: str, command: Command, parent: Run | None
) -> Response:
    """The body is the file itself. The answer is the draft's address."""
    _check_size(int(request.headers.get("content-length", 0)))
    pieces, size = request.stream(), 0
    try:
        with app.store.scratch() as scratch:
            with (scratch / TABLE).open("wb") as stream:
                async for piece in pieces:
                    _check_size(size := size + len(piece))
                    stream.write(piece)
            run = await run_in_threadpool(_add, app, scratch, name, command, parent)
    except ClientDisconnect:
        return Response(None, 400)
    except OSError:
        # A browser that is cut off in mid-sending shows no answer.
        async for _ in pieces:
            pass
        raise
    await run_in_threadpool(_refuse_hopeless, app, run, parent)
    return _created(run)


def _connect(app: App, form: Form, command: Command, parent: Run | None) -> Response:
    """The answer is the database's tables, or once rows are chosen the draft's address."""
    typed, password, table, query = (
        form.get(name, [""])[0] for name in ("address", "password", "table", "query")
    )
    if (address := address_in(typed.strip())) is None:
        raise InputError("bad-address.app")
    address = replace(address, password=password or address.password)
    rows = {"query": query.strip()} if query.strip() else {"table": table} if table else {}
    # A server may take long, which no other screen is to wait for.
    with closing(QuickWorkers(warm_up)) as worker, app.store.scratch() as scratch:
        if not rows:
            return JSONResponse(worker.ask(tables_at, address))
        name = printable(worker.ask(copy_rows, address, Selection(**rows), scratch / TABLE))
        title = printable(rows.get("table", "query"))[:LONGEST_NAME]
        database = {"address": address.typed, **rows}
        run = _add_as(app, scratch, title, name, command, parent, database=database)
    _refuse_hopeless(app, run, parent)
    return _created(run)


def _created(run: Run) -> Response:
    return PlainTextResponse(f"/runs/{run.id}", 201, {"location": f"/runs/{run.id}"})


def _check_size(size: int) -> None:
    if size > LARGEST_UPLOAD:
        raise InputError("upload-too-large", gigabytes=LARGEST_UPLOAD / 1e9)


def _add(
    app: App, scratch: Path, name: str, command: Command, parent: Run | None, **facts: Any
) -> Run:
    file_name = printable(re.split(r"[/\\]", name)[-1].strip())[-LONGEST_NAME:] or "table"
    return _add_as(app, scratch, title_of(file_name), file_name, command, parent, **facts)


def _add_as(
    app: App,
    scratch: Path,
    title: str,
    file_name: str,
    command: Command,
    parent: Run | None,
    **facts: Any,
) -> Run:
    if parent and command is Command.CHECK:
        facts["settings"] = _as_last_checked(app, parent)
    return app.store.add(scratch, title, file_name, command, parent=parent and parent.id, **facts)


def _as_last_checked(app: App, model: Run) -> Settings:
    """A check that asked for the money does not ask again."""
    last = line_of(app, model).last_check
    return Settings(earning=last.settings.earning, cost=last.settings.cost) if last else Settings()


def _refuse_hopeless(app: App, run: Run, parent: Run | None) -> None:
    """A file that no choice on the form could make readable leaves no draft behind."""
    try:
        problem = app.worker.ask(setup_of, run, parent, about=run.id).problem
        if problem and not _can_be_answered(problem, run):
            raise InputError(problem)
    except InputError:
        app.store.delete(run.id)
        raise


def _can_be_answered(problem: Message, run: Run) -> bool:
    if problem.code == "not-text" and not run.file_name.lower().endswith(_TEXT_SUFFIXES):
        return False  # A photograph is no text, in any encoding.
    return any(map(voice_of(run).offers, problem.remedies))
