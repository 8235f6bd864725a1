"""Which library a caller's frame belongs to, and frames of that library. None is required."""

from importlib.util import find_spec
from typing import Any

from outroll.messages.errors import InputError

# In the order of preference. The last is always there.
BACKENDS = ("pandas", "polars", "pyarrow")


def backend_of(*given: Any) -> str | None:
    """The library of the first frame or column among these, a subclass of one included."""
    libraries = (kind.__module__.partition(".")[0] for one in given for kind in type(one).__mro__)
    return next((library for library in libraries if library in BACKENDS), None)


def native_frame(table: Any, backend: str | None) -> Any:
    """From an Arrow table."""
    if backend is None:
        backend = next(filter(find_spec, BACKENDS))
    elif backend not in BACKENDS:
        raise InputError("bad-backend.unknown", name=backend, backend_words=BACKENDS)
    elif not find_spec(backend):
        raise InputError("bad-backend.absent", backend_word=backend)
    if backend == "polars":
        import polars

        return polars.from_arrow(table)
    return table.to_pandas() if backend == "pandas" else table


def eager_frame(data: Any) -> Any:
    """`data` as a pandas, Polars or Arrow frame in memory, or None if it is anything else."""
    if backend_of(data) is None:
        return None
    if hasattr(type(data), "collect"):
        return data.collect()
    if type(data).__name__ == "RecordBatch":
        import pyarrow as pa

        return pa.Table.from_batches([data])
    return data if len(getattr(data, "shape", ())) == 2 else None


def headings(frame: Any) -> list[Any]:
    return list(frame.column_names if backend_of(frame) == "pyarrow" else frame.columns)


def columns_at(frame: Any, places: list[int]) -> Any:
    """By position, since pandas lets a heading repeat or be no text."""
    if backend_of(frame) == "pandas":
        return frame.iloc[:, places]
    return frame.select(places) if backend_of(frame) == "pyarrow" else frame[:, places]
