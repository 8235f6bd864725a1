"""Turns templates into responses."""

from datetime import datetime
from pathlib import Path
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from outroll import report
from outroll.app.controls import CHOICES, COUNTS, LABELS
from outroll.app.runs.run import Run
from outroll.app.voice import voice_of
from outroll.messages.message import Message
from outroll.messages.text import printable
from outroll.messages.voices import speaking
from outroll.report.content.uplift import points
from outroll.report.page.filters import FILTERS
from outroll.report.page.theme import Theme
from outroll.version import __version__

LARGEST_UPLOAD = 2_000_000_000

_HERE, _PAGE = Path(__file__).parent, Path(report.__file__).parent / "page"
ASSETS = {
    "theme.css": _PAGE / "assets" / "theme.css",
    "parts.css": _PAGE / "assets" / "parts.css",
    **{path.name: path for path in (_HERE / "static").iterdir()},
}


def _when(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def _shown(value: Any) -> Any:
    """A form's values pass through `e` first, and so come back as they were."""
    return printable(value) if type(value) is str or isinstance(value, Message) else value


_TEMPLATES = Environment(
    loader=FileSystemLoader([_HERE / "templates", _PAGE / "templates"]),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    finalize=_shown,
)
_TEMPLATES.globals |= {"version": __version__, "largest_upload": LARGEST_UPLOAD, "Theme": Theme}
_TEMPLATES.filters |= FILTERS | {"when": _when, "points": points}
_TEMPLATES.globals |= {"LABELS": LABELS, "CHOICES": CHOICES, "COUNTS": COUNTS}
_TEMPLATES.globals["pieces"] = _TEMPLATES.get_template("pieces.html").module


def screen(name: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(rendered(name, **context), status)


def rendered(name: str, /, **context: Any) -> Markup:
    voice, template = voice_of(context.get("run")), _TEMPLATES.get_template(f"{name}.html")
    with speaking(voice):
        return Markup(template.render(LABELS=voice.labels, **context))


def wants_screen(request: Request) -> bool:
    """Whether the browser is going there, as against a script that asks."""
    return "text/html" in request.headers.get("accept", "")


def go_to(run: Run | None, tail: str = "") -> RedirectResponse:
    return RedirectResponse("/" if run is None else f"/runs/{run.id}{tail}", 303)
