"""Outputs: written whole or not at all, and never over an input."""

from __future__ import annotations

import gzip
import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from outroll.errors import Finding, InputError
from outroll.tables.limits import check_sheet_columns, check_sheet_rows

if TYPE_CHECKING:
    import pyarrow as pa

    from outroll.tables.formats.workbook_output import Layout

AnyPath = str | os.PathLike[str]

_NOT_WRITTEN = {
    ".xls",
    ".xlsm",
    ".xlsb",
    ".ods",
    ".json",
    ".jsonl",
    ".ndjson",
    ".html",
    ".zip",
    ".feather",
}


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuses now what could not be written later."""
    target = Path(os.path.realpath(path))
    if os.fspath(path) == "-":
        raise InputError("Output goes to a file, not to '-'. Give a file name.")
    if os.path.isdir(target) or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    exists = os.path.exists(path)
    if exists and not os.path.isfile(target):
        raise InputError(f"Cannot write {path}: it is not an ordinary file. Give a file name.")
    if exists and any(os.path.exists(each) and os.path.samefile(each, target) for each in inputs):
        raise InputError(f"Cannot write {path}: it is an input. Choose another name.")
    if exists and _is_standard_input(target):
        raise InputError(f"Cannot write {path}: it is the standard input. Choose another name.")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {path}: permission denied. Choose another place.")


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(0), path.stat())
    except OSError:
        return False


def check_table_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """`check_output`, and that the name promises a format that `write_table` writes."""
    check_output(path, inputs)
    if Path(path).suffix.lower() in _NOT_WRITTEN:
        raise InputError(
            f"Cannot write {path}: tables are written as .xlsx, .csv, .tsv or .parquet."
        )


def is_workbook(path: AnyPath) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


class _Output(NamedTuple):
    path: AnyPath  # as the user wrote it
    target: Path
    temporary: Path


_waiting: ContextVar[list[_Output] | None] = ContextVar("waiting", default=None)


@contextmanager
def together() -> Iterator[list[_Output]]:
    """The files written inside take their names at the end, all of them or none."""
    if (outer := _waiting.get()) is not None:
        yield outer
        return
    outputs: list[_Output] = []
    token = _waiting.set(outputs)
    try:
        yield outputs
        _land(outputs)
    finally:
        _waiting.reset(token)
        _remove(output.temporary for output in outputs)


@contextmanager
def whole_file(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which becomes `path` if all goes well."""
    check_output(path, inputs)
    target = Path(os.path.realpath(path))
    output = _Output(path, target, _hidden_beside(target, Path(path).suffix[:20]))
    with together() as outputs, _refusing(path):
        try:
            output.temporary.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, output.temporary)
            yield output.temporary
            outputs.append(output)
        except BaseException:
            _remove([output.temporary])
            raise


def _land(outputs: list[_Output]) -> None:
    """Renames them in turn. What they replace is kept aside until the last has landed."""
    earlier = {out: _hidden_beside(out.target) for out in outputs[:-1] if out.target.exists()}
    try:
        for output in outputs:
            with _refusing(output.path):
                if output in earlier:
                    _keep(output.target, earlier[output])
                output.temporary.replace(output.target)
    finally:
        if outputs and outputs[-1].temporary.exists():
            for output in (one for one in outputs if not one.temporary.exists()):
                if output not in earlier:
                    _remove([output.target])
                elif earlier[output].exists():
                    earlier[output].replace(output.target)
        _remove(earlier.values())


def _keep(file: Path, aside: Path) -> None:
    try:
        aside.hardlink_to(file)
    except OSError:  # Not every file system has links.
        shutil.copy2(file, aside)


def _hidden_beside(target: Path, suffix: str = "") -> Path:
    return target.with_name(f".outroll-{os.urandom(6).hex()}{suffix}")


def _remove(paths: Iterable[Path]) -> None:
    for path in filter(os.path.exists, paths):
        path.unlink()


@contextmanager
def _refusing(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_table(
    path: AnyPath,
    batches: Iterable[pa.Table],
    inputs: Iterable[AnyPath] = (),
    layout: Layout | None = None,
) -> list[Finding]:
    """A workbook, Parquet, TSV or CSV (gzipped too), as the name says. `layout` is a workbook's."""
    inputs = list(inputs)
    check_table_output(path, inputs)
    name = Path(path).name.lower()
    with whole_file(path, inputs) as temporary:
        if is_workbook(path):
            return _write_workbook(temporary, path, batches, layout)
        if name.endswith((".parquet", ".pq")):
            _write_parquet(temporary, iter(batches))
        else:
            _write_text(temporary, name, batches)
    return []


def _write_workbook(
    temporary: Path, path: AnyPath, batches: Iterable[pa.Table], layout: Layout | None
) -> list[Finding]:
    import pyarrow as pa

    from outroll.tables.formats.workbook_output import Layout, write_workbook

    table = pa.concat_tables(batches)
    # XlsxWriter would drop the rest without a word.
    check_sheet_rows(table.num_rows, path)
    check_sheet_columns(table.num_columns, path)
    return write_workbook(temporary, table, layout or Layout())


def _write_text(path: Path, name: str, batches: Iterable[pa.Table]) -> None:
    from outroll.tables.formats.csv_output import write_delimited

    delimiter = "\t" if name.removesuffix(".gz").endswith((".tsv", ".tab")) else ","
    with path.open("wb") as stream:
        if name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 4, stream, mtime=0) as packed:
                write_delimited(packed, batches, delimiter)
        else:
            write_delimited(stream, batches, delimiter)


def _write_parquet(path: Path, batches: Iterator[pa.Table]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = next(batches)
    with path.open("wb") as stream, pq.ParquetWriter(stream, first.schema) as writer:
        for batch in itertools.chain([first], batches):
            try:
                writer.write_table(
                    batch if batch.schema == first.schema else batch.cast(first.schema)
                )
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InputError(
                    f"The inputs store a column with different types ({error}), "
                    "which one Parquet file cannot hold. Write a .csv file instead."
                ) from None
