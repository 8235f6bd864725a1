"""Gives an earlier header the keys that it lacks, so that nothing else asks what wrote it."""

from typing import Any

from outroll.model.container import typed
from outroll.model.file import misread_dates

# These values keep a model's scores as they were.
_HEADER: dict[str, Any] = {
    "missing": [],
    "profile": None,
    "values": None,
    "stated_values": None,
    "settings": {},
    "warnings": [],
    "companion": None,
}
_FEATURE: dict[str, Any] = {
    "divisor": 1.0,
    "percent": False,
    "unix_time": False,
    "truths": False,
    "missing": [],
    "as_written": False,
    "exact": False,
    "hashed": False,
}


def upgraded(header: dict[str, Any]) -> dict[str, Any]:
    features = [_FEATURE | _misread(one) | one for one in typed(header["features"], list)]
    return _HEADER | header | {"features": features}


def _misread(feature: dict[str, Any]) -> dict[str, Any]:
    """A model that learnt misread dates goes on getting the values that it learnt."""
    if feature["kind"] == "category":
        return {"aliases": list(misread_dates.durations_among(feature["names"]).items())}
    if feature["kind"] != "date":
        return {}
    span = feature["low"], feature["high"]
    return {
        "wraps": misread_dates.were_wrapped(*span),
        "duration_start": misread_dates.duration_start(*span),
    }
