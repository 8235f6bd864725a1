"""What the routes share: the store, the two kinds of worker, and the ways to ask for a run."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from outroll.app.jobs import Jobs
from outroll.app.runs.run import Run
from outroll.app.runs.settings import Form
from outroll.app.runs.store import Store
from outroll.app.typed import decimal_mark
from outroll.app.workers import QuickWorkers
from outroll.messages.errors import InputError

_LARGEST_FORM = 8_000_000


@dataclass(frozen=True)
class App:
    store: Store
    jobs: Jobs
    worker: QuickWorkers

    def parent_of(self, run: Run) -> Run | None:
        """Only a run that is done can do without the run of its model."""
        try:
            return self.store.open(run.parent) if run.parent else None
        except InputError:
            if run.summary:
                return None
            raise InputError("run-lacks.parent") from None


def _app(request: Request) -> App:
    app: App = request.app.state.parts
    return app


TheApp = Annotated[App, Depends(_app)]


def _run(run_id: str, app: TheApp) -> Run:
    return app.store.open(run_id)


TheRun = Annotated[Run, Depends(_run)]


def _trained(run: TheRun) -> Run:
    if not run.has_model:
        raise InputError("run-lacks.model")
    return run


TrainedRun = Annotated[Run, Depends(_trained)]


async def _form(request: Request) -> Form:
    body = b""
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > _LARGEST_FORM:
                raise InputError("form-too-large")
    except ClientDisconnect:
        raise InputError("form-cut-off") from None
    return parse_qs(body.decode(errors="replace"), keep_blank_values=True)


TheForm = Annotated[Form, Depends(_form)]


def mark_of(request: Request) -> str | None:
    return decimal_mark(request.headers.get("accept-language", ""))
