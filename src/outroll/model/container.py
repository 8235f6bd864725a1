"""The bytes of a model file: a version line, a checksum, a line of JSON and packed arrays."""

import hashlib
import json
import math
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError

NEWEST_VERSION = 3
MAGIC = b"outroll model "
_TYPES = {"float64": "<f8", "int32": "<i4", "uint8": "u1"}
# Several times the largest forest that training grows. It bounds what a file can make us allocate.
_MOST_ARRAY_BYTES = 1 << 29

Arrays = dict[str, NDArray[Any]]


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    layout = [
        {"name": name, "type": array.dtype.name, "shape": list(array.shape)}
        for name, array in arrays.items()
    ]
    packed = b"".join(array.astype(_TYPES[array.dtype.name]).tobytes() for array in arrays.values())
    text = json.dumps({**header, "arrays": layout}, allow_nan=False)
    body = text.encode() + b"\n" + zlib.compress(packed, 3)
    return b"%s%d\n%s\n%s" % (MAGIC, NEWEST_VERSION, _checksum(body), body)


def version_of(first_line: bytes) -> int | None:
    found = re.fullmatch(MAGIC + rb"([1-9]\d{0,8})\r?\n", first_line)
    return int(found[1]) if found else None


def is_model_file(path: Path) -> bool:
    """A pipe is never one: looking would use it up."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except (OSError, ValueError):
        return False


def unpack(after_first_line: bytes) -> tuple[dict[str, Any], Arrays]:
    checksum, _, body = after_first_line.partition(b"\n")
    if checksum != _checksum(body):
        raise InputError("damaged-model.checksum")
    text, _, compressed = body.partition(b"\n")
    header = json.loads(text)

    layout = [
        (typed(e["name"], str), np.dtype(_TYPES[e["type"]]), tuple(e["shape"]))
        for e in header["arrays"]
    ]
    for _, _, shape in layout:
        if len(shape) > 2 or not all(type(length) is int and length >= 0 for length in shape):
            raise InputError("damaged-model.size")
    size = sum(dtype.itemsize * math.prod(shape) for _, dtype, shape in layout)
    if size > _MOST_ARRAY_BYTES:
        raise InputError("damaged-model.too-large")
    inflater = zlib.decompressobj()
    packed = inflater.decompress(compressed, size + 1)
    if len(packed) != size or not inflater.eof or inflater.unused_data:
        raise InputError("damaged-model.size")

    arrays, offset = {}, 0
    for name, dtype, shape in layout:
        stored = np.frombuffer(packed, dtype, math.prod(shape), offset)
        # The copy is aligned and in this machine's byte order.
        arrays[name] = stored.reshape(shape).astype(dtype.newbyteorder("="))
        offset += stored.nbytes
    return header, arrays


def typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(kind)
    if isinstance(value, str):
        value.encode()  # JSON can spell half a character, which no output could print.
    return value


def stored_number(value: Any, limit: float = 1e100) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or abs(value) > limit:
        raise InputError("damaged-model.range")
    return float(value)


def stored_array(arrays: Arrays, name: str, dtype: str = "float64") -> NDArray[Any]:
    if arrays[name].dtype != np.dtype(dtype) or not arrays[name].ndim:
        raise TypeError(name)
    return arrays[name]


def with_prefix(number: int | str, arrays: Arrays) -> Arrays:
    """The arrays of a predictor's part, named so that they stay apart from the other parts'."""
    return {f"{number}/{name}": array for name, array in arrays.items()}


def under(number: int | str, arrays: Arrays) -> Arrays:
    prefix = f"{number}/"
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
