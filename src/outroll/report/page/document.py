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
from outroll.report.charts.kinds import COLOURS, GUIDES, KINDS, legend_entry
from outroll.report.charts.kit import chart_kit
from outroll.report.content.names import short_names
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
_SCRIPTS_SAY = ("dice_curves", "Dice_flagging", "by_dice")
# Nothing is fetched, and no script runs but those that a page adds by their hashes.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'"
)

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
_TEMPLATES.globals |= {
    "FROM_ROWS": FROM_ROWS,
    "colours": len(COLOURS),
    "guides": GUIDES,
    "kinds": KINDS,
    "legend_entry": legend_entry,
    "short_names": short_names,
    "terms": Terms.PLAIN,
    "version": __version__,
}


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
        "words": {key: terms.word(key) for key in _SCRIPTS_SAY},
        "shapes": shapes,
        "formats": {key: metric.format for key, metric in METRICS.items()},
    }
    data = json.dumps({**payload, **shared}, allow_nan=False, separators=(",", ":"))
    return _TEMPLATES.get_template(template).render(
        policy=Markup(f"{_POLICY}; script-src {_digest(kit.script)} {_digest(program)}"),
        styles=_styles(),
        library=packed(kit.script),
        program=Markup(program),
        payload=packed(data),
        terms=terms,
        **context,
    )


def still_document(template: str, **context: Any) -> str:
    """A page that runs no script."""
    page = _TEMPLATES.get_template(template)
    return page.render(policy=Markup(_POLICY), styles=_styles("still"), **context)


def _styles(*more: str) -> Markup:
    return Markup("\n".join(_asset(f"{name}.css") for name in (*_STYLES, *more)))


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
