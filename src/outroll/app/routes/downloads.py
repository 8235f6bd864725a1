"""The files that a run gives."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, StreamingResponse

from outroll.app.context import App, TheApp, TheRun, TrainedRun
from outroll.app.routes.results import page_of
from outroll.app.runs.damage import whole
from outroll.app.runs.run import CALLS, DOCUMENT, HELD_OUT, LIVE, MODEL, Run
from outroll.app.work.kept import save_held_out, save_model
from outroll.app.work.sql import save_sql
from outroll.messages.errors import InputError
from outroll.report.page.amending import without_rows

router = APIRouter(prefix="/runs/{run_id}/download")


@router.get("/page")
def page(run: TheRun) -> Response:
    return Response(page_of(run), headers=_saved_as(f"{run.name}.html"))


@router.get("/page-without-rows")
def page_without_rows(run: TheRun) -> Response:
    return Response(without_rows(page_of(run)), headers=_saved_as(f"{run.name} without rows.html"))


@router.get("/model")
def model(app: TheApp, run: TrainedRun) -> Response:
    if run.kept_threshold is None:
        return _stored(run.results / MODEL, f"{run.name}.outroll")
    return _made(app, run, save_model, run.name)


@router.get("/sql")
def sql(app: TheApp, run: TrainedRun, dialect: str = "", table: str = "") -> Response:
    return _made(app, run, partial(save_sql, dialect=dialect, table=table), run.name)


@router.get("/trained")
def model_as_trained(run: TrainedRun) -> Response:
    """The file that the commands of its lists and checks name."""
    return _stored(run.results / MODEL, MODEL)


@router.get("/retraining/{name}")
def file_of_a_retraining(run: TheRun, name: str) -> Response:
    """The challenger, and the files that its command names."""
    if name not in (MODEL, LIVE, *run.keywords.get("earlier", ())):
        raise InputError("no-such-page.file")
    return _stored(run.results / name, "challenger.outroll" if name == MODEL else name)


@router.get("/rows")
def rows(app: TheApp, run: TrainedRun) -> Response:
    if not (run.results / HELD_OUT).exists():
        raise InputError("no-such-page.file")
    return _made(app, run, save_held_out, f"{run.name} scored rows")


@router.get("/list")
def call_list(run: TheRun) -> Response:
    return _stored(run.results / CALLS, f"{run.name} call list.xlsx")


@router.get("/figures")
def figures(run: TheRun) -> Response:
    return _stored(run.results / DOCUMENT, f"{run.name}.json")


@router.get("/table")
def table(run: TheRun) -> Response:
    return _stored(run.table.path, f"{run.name}.parquet" if run.database else run.file_name)


def _stored(path: Path, name: str) -> Response:
    if not path.exists():
        raise InputError("no-such-page.file")
    return FileResponse(whole(path), headers=_saved_as(name))


def _made(app: App, run: Run, save: Callable[[Run, Path], Path], stem: str) -> Response:
    with ExitStack() as stack:
        path = app.worker.ask(save, run, stack.enter_context(app.store.scratch()))
        tidying = stack.pop_all()

    def pieces() -> Iterator[bytes]:
        with tidying, path.open("rb") as stream:
            yield from iter(lambda: stream.read(1 << 20), b"")

    size = {"content-length": str(path.stat().st_size)}
    return StreamingResponse(pieces(), headers=_saved_as(stem + path.suffix) | size)


def _saved_as(name: str) -> dict[str, str]:
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", name)
    return {
        "content-disposition": f"attachment; filename*=utf-8''{quote(name)}",
        "content-type": mimetypes.guess_type(name)[0] or "application/octet-stream",
    }
