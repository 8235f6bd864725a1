"""Brings the header of an earlier format up to date, so that nothing else asks what it is."""

from typing import Any

from outroll.model.container import typed

# The keys that formats 1 and 2 may lack, with the values that keep their scores as they were.
_HEADER: dict[str, Any] = {
    "missing": [],
    "profile": None,
    "values": None,
    "stated_values": None,
    "settings": {},
    "warnings": [],
}
_FEATURE: dict[str, Any] = {
    "divisor": 1.0,
    "percent": False,
    "unix_time": False,
    "truths": False,
    "missing": [],
    "as_written": False,
    "exact": False,
}


def upgraded(header: dict[str, Any], version: int) -> dict[str, Any]:
    if version >= 3:
        return header
    return _HEADER | header | {"features": [_FEATURE | f for f in typed(header["features"], list)]}
