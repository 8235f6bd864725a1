"""What a page needs to draw charts: Vega's JavaScript, and every chart compiled for it.

Neither depends on the data, and making them takes seconds, so they are kept in the user's cache
folder for as long as the libraries and the charts stay the same.
"""

import hashlib
import json
from contextlib import suppress
from contextvars import Context
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from outroll.messages.errors import InputError
from outroll.report.charts.kinds import KINDS
from outroll.tables.write.writing import whole_file

_HERE = Path(__file__).parent
_SOURCES = ("specs.py", "kinds.py", "kit.py")


class ChartKit(NamedTuple):
    script: str
    specs: dict[str, Any]


@cache
def chart_kit() -> ChartKit:
    if (path := kit_path()) is None:
        return build_kit()
    with suppress(OSError, ValueError, TypeError):
        return ChartKit(*json.loads(path.read_bytes()))
    kit = build_kit()
    with suppress(OSError, InputError):  # a folder that cannot be written to
        path.parent.mkdir(parents=True, exist_ok=True)
        Context().run(_store, kit, path)  # Apart from the run's outputs, which it must not fail.
    return kit


def kit_path() -> Path | None:
    versions = [metadata.version(package).encode() for package in ("altair", "vl-convert-python")]
    made_from = b"\0".join([*versions, *((_HERE / name).read_bytes() for name in _SOURCES)])
    try:
        folder = user_cache_path("outroll", appauthor=False)
    except RuntimeError:  # a user without a home
        return None
    return folder / f"chart_kit.{hashlib.sha256(made_from).hexdigest()[:16]}.json"


def _store(kit: ChartKit, path: Path) -> None:
    with whole_file(path) as temporary:
        temporary.write_text(json.dumps(kit), encoding="ascii")


def build_kit() -> ChartKit:
    import vl_convert

    from outroll.report.charts.specs import PAGE_LOOK, chart

    # The page sets the size and leaves room for the axes, so no step of the slider lays out anew.
    frame = {"width": 300, "height": 200, "autosize": "none", "background": "transparent"}
    frame["config"] = {"font": "system-ui, sans-serif", "aria": False}
    specs = {
        name: vl_convert.vegalite_to_vega(chart(name, PAGE_LOOK).to_dict(validate=False) | frame)
        for name in (*KINDS, "overlap")
    }
    for spec in specs.values():
        del spec["$schema"]
    return ChartKit(vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;"), specs)
