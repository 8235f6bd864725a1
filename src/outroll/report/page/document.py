"""Put templates, styles, scripts and data together as one HTML file that needs nothing else."""

import base64
import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from outroll.messages.fields import FROM_ROWS
from outroll.messages.message import Message
from outroll.messages.terms import Terms
from outroll.messages.text import printable
from outroll.report.charts.kinds import COLOURS, GUIDES, KINDS
from outroll.report.charts.kit import chart_kit
from outroll.report.page import filters
from outroll.report.page.packing import packed
from outroll.stats.tally.metrics import METRICS
from outroll.tables.write.writing import whole_file
from outroll.version import __version__

_HERE = Path(__file__).parent
_STYLES = ("theme", "layout", "parts", "timeline", "print")
_SHARED_SCRIPTS = (
    "elements",
    "sight",
    "payload",
    "format",
    "figures",
    "marks",
    "chart",
    "matrix",
    "dice",
)
# What the scripts look up in `payload.words`.
_SCRIPTS_SAY = ("These dice", "Dice flagging as many", "picking as many by dice")

_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    finalize=lambda value: (
        printable(value) if type(value) is str or isinstance(value, Message) else value
    ),
)
_TEMPLATES.filters |= filters.FILTERS
_TEMPLATES.globals |= {"kinds": KINDS, "guides": GUIDES, "colours": len(COLOURS)}
_TEMPLATES.globals["FROM_ROWS"] = FROM_ROWS
_TEMPLATES.globals["say"] = Terms.PLAIN.say


def document(
    template: str,
    scripts: Sequence[str],
    payload: Mapping[str, Any],
    terms: Terms = Terms.PLAIN,
    **context: Any,
) -> str:
    """`scripts` are files in assets/. They share one scope and run in the order given."""
    kit = chart_kit()
    program = "\n".join(_asset(f"{name}.js") for name in (*_SHARED_SCRIPTS, *scripts))
    shapes = {name: kind.shape for name, kind in KINDS.items()}
    shared = {
        "specs": {name: _worded(spec, terms) for name, spec in kit.specs.items()},
        "words": {phrase: terms.say(phrase) for phrase in _SCRIPTS_SAY},
        "shapes": shapes,
        "formats": {key: metric.format for key, metric in METRICS.items()},
    }
    data = json.dumps({**payload, **shared}, allow_nan=False, separators=(",", ":"))
    # Nothing is fetched, and only our two scripts run.
    policy = (
        f"default-src 'none'; script-src {_digest(kit.script)} {_digest(program)}; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return _TEMPLATES.get_template(template).render(
        policy=Markup(policy),
        styles=Markup("\n".join(_asset(f"{name}.css") for name in _STYLES)),
        library=packed(kit.script),
        program=Markup(program),
        payload=packed(data),
        say=terms.say,
        version=__version__,
        **context,
    )


def still_document(template: str, **context: Any) -> str:
    """A page that runs no script."""
    policy = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
        "form-action 'none'"
    )
    styles = Markup("\n".join(_asset(f"{name}.css") for name in (*_STYLES, "still")))
    return _TEMPLATES.get_template(template).render(
        policy=Markup(policy), styles=styles, version=__version__, **context
    )


def save(html: str, path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
    with whole_file(path, inputs) as temporary:
        temporary.write_bytes(html.encode())


def _worded(spec: Mapping[str, Any], terms: Terms) -> dict[str, Any]:
    """A compiled chart has no words of its own but the titles of its axes."""
    axes = [a | {"title": terms.say(a["title"])} if a.get("title") else a for a in spec["axes"]]
    return {**spec, "axes": axes}


def _asset(name: str) -> str:
    return (_HERE / "assets" / name).read_text(encoding="utf-8")


def _digest(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
