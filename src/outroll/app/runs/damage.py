"""Tells a run's files from what a broken copy or a careless edit has left of them."""

import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from outroll.messages.errors import InputError
from outroll.model import container

# What reading JSON of the wrong shape can raise.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
_ENDINGS = {".html": b"</html>", ".parquet": b"PAR1"}


def check_types(record: Any) -> None:
    """Of a dataclass that was filled from JSON, and of those inside it."""
    for one in fields(record):
        if not _fits(value := getattr(record, one.name), one.type):
            raise TypeError(one.name)
        if is_dataclass(value):
            check_types(value)


def _fits(value: Any, kind: Any) -> bool:
    outer, inner = get_origin(kind), get_args(kind)
    if outer is UnionType:
        return any(_fits(value, one) for one in inner)
    if outer is not None:
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, outer) and all(_fits(item, inner[-1]) for item in items)
    return kind is Any or isinstance(value, kind) or (kind is float and type(value) is int)


def whole(path: Path) -> Path:
    """Refuses a result that was cut short. The rest of its run stays in use."""
    if not _is_whole(path):
        raise InputError("run-damaged.result", file=str(path))
    return path


def _is_whole(path: Path) -> bool:
    if path.suffix == ".xlsx":
        return zipfile.is_zipfile(path)
    try:
        if path.suffix == ".outroll":
            container.unpack(path.read_bytes().partition(b"\n")[2])
        elif path.suffix == ".json":
            json.loads(path.read_bytes())
    except (InputError, ValueError):
        return False
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 64))
        return stream.read().rstrip().endswith(_ENDINGS.get(path.suffix, b""))
