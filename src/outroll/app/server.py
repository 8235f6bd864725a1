"""Puts the app together, and runs it until it is told to stop."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse

from outroll.app.context import App
from outroll.app.gate import HOST, Gate
from outroll.app.jobs import Jobs
from outroll.app.routes import advice, downloads, drafts, home, managing, results, uploads
from outroll.app.runs.store import Store
from outroll.app.screens import screen, wants_screen
from outroll.app.voice import WITHOUT_FORM, explained
from outroll.app.work.setup import warm_up
from outroll.app.workers import QuickWorkers
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.server import listening

# Every other refusal has 422.
_STATUSES = {
    "no-such-page": 404,
    "no-such-run": 404,
    "upload-too-large": 413,
    "app-fault": 500,
    "app-disk-full": 507,
}


def serve(
    folder: Path, port: int, is_default: bool, opens_browser: bool, announce: Callable[[str], None]
) -> None:
    """`announce` is given the link."""
    with listening.listen(HOST, port, is_default) as listener:
        store = Store(folder)
        with closing(QuickWorkers(warm_up)) as worker, closing(Jobs(store)) as jobs:
            gate = Gate(_routes(App(store, jobs, worker)), listener.getsockname()[1])
            announce(gate.link())
            if opens_browser:
                link = gate.single_use_link()
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            listening.run(gate, listener)


def _routes(parts: App) -> FastAPI:
    app = listening.bare_app()
    app.state.parts = parts
    for module in home, uploads, drafts, results, advice, downloads, managing:
        app.include_router(module.router)
    for kind in InputError, OSError, 404, 405, Exception:
        app.add_exception_handler(kind, _trouble)
    return app


def _trouble(request: Request, error: Exception) -> Response:
    status = getattr(error, "status_code", None)
    message = Message("no-such-page") if status else explained(error)
    status, text = status or _STATUSES.get(message.code, 422), message.spoken(WITHOUT_FORM)
    if wants_screen(request):
        return screen("trouble", status, message=text)
    return PlainTextResponse(text, status)
