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
from outroll.app.routes import downloads, drafts, home, managing, results, uploads
from outroll.app.runs.run import NoSuchRun
from outroll.app.runs.store import Store
from outroll.app.screens import screen, wants_screen
from outroll.app.voice import DISK_FULL, explained
from outroll.app.work.setup import warm_up
from outroll.app.workers import FAULT, Desk
from outroll.messages.errors import InputError
from outroll.server import listening


def serve(
    folder: Path, port: int, is_default: bool, opens_browser: bool, announce: Callable[[str], None]
) -> None:
    """`announce` is given the link."""
    with listening.listen(HOST, port, is_default) as listener:
        store = Store(folder)
        with closing(Desk(warm_up)) as desk, closing(Jobs(store)) as jobs:
            gate = Gate(_routes(App(store, jobs, desk)), listener.getsockname()[1])
            announce(gate.link())
            if opens_browser:
                link = gate.single_use_link()
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            listening.run(gate, listener)


def _routes(parts: App) -> FastAPI:
    app = listening.bare_app()
    app.state.parts = parts
    for module in home, uploads, drafts, results, downloads, managing:
        app.include_router(module.router)
    for kind in InputError, OSError, 404, 405, Exception:
        app.add_exception_handler(kind, _trouble)
    return app


def _trouble(request: Request, error: Exception) -> Response:
    if isinstance(error, InputError | OSError):
        message = explained(error)
        status = 507 if message == DISK_FULL else 404 if isinstance(error, NoSuchRun) else 422
    elif status := getattr(error, "status_code", 0):
        message = "There is no such page."
    else:
        status, message = 500, FAULT
    if wants_screen(request):
        return screen("trouble", status, message=message)
    return PlainTextResponse(message, status)
