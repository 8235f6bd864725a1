"""Outputs: written whole or not at all, and never over an input or over someone's work."""

from __future__ import annotations

import errno
import gzip
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from outroll.machine.renaming import rename
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.tables.limits import check_sheet_columns, check_sheet_rows
from outroll.tables.write.leftovers import hidden_beside, remove_leftovers
from outroll.tables.write.output_kinds import (
    PARQUET,
    WORKBOOK,
    AnyPath,
    Kind,
    check_ending,
    ending_of,
    table_kind,
)

if TYPE_CHECKING:
    import pyarrow as pa

    from outroll.tables.write.workbook_output import Layout

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TRIAL_BYTES = 4096  # Less might fit into a full disk's directory.


class Unwritable(InputError):
    """The fault lies with the place, so the same output might be written elsewhere."""


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuses now what could not be written later."""
    file, target = os.fspath(path), Path(os.path.realpath(path))
    if re.match(r"[a-zA-Z][\w+]+:[/\\]", file) and not os.path.isdir(target.parent):
        raise InputError("output-is-address")
    if file == "-":
        raise InputError("output-is-stream")
    if os.path.isdir(target) or file.endswith(("/", os.sep)):
        raise Unwritable("unwritable.folder", file=file)
    if not os.path.isdir(target.parent):
        raise Unwritable("unwritable.no-folder", file=file, folder_file=str(Path(path).parent))
    exists = os.path.exists(path)
    if exists and not os.path.isfile(target):
        raise Unwritable("unwritable.special", file=file)
    if exists and any(os.path.exists(each) and os.path.samefile(each, target) for each in inputs):
        raise Unwritable("unwritable.input", file=file)
    if exists and _is_standard_input(target):
        raise Unwritable("unwritable.standard-input", file=file)
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise Unwritable("unwritable.denied", file=file)


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(0), path.stat())
    except OSError:
        return False


def check_table_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """`check_output`, and that the name promises a format that `write_table` writes."""
    check_output(path, inputs)
    check_ending(path, table_kind(path))


def is_workbook(path: AnyPath) -> bool:
    return table_kind(path) is WORKBOOK


def try_output(path: AnyPath, kind: Kind, inputs: Iterable[AnyPath], overwrite: bool) -> None:
    """Every check, and then a trial: permissions tell nothing of a lock or of a full disk."""
    check_output(path, inputs)
    check_ending(path, kind)
    _check_replaceable(path, kind, overwrite)
    target = Path(os.path.realpath(path))
    trial = hidden_beside(target)
    with _refusing(path):
        remove_leftovers(target.parent)
        with suppress(FileNotFoundError):
            os.close(os.open(target, os.O_WRONLY))
        try:
            trial.write_bytes(bytes(_TRIAL_BYTES))
        finally:
            _remove([trial])


def _check_replaceable(path: AnyPath, kind: Kind, overwrite: bool) -> None:
    with _refusing(path):
        if not overwrite and not kind.may_replace(Path(path)):
            wanted = Message(f"replaceable.{kind.name}")
            raise Unwritable("not-replaceable", file=os.fspath(path), kind=wanted)


_last_check: ContextVar[Callable[[], None]] = ContextVar("last_check")


@contextmanager
def guarding(
    path: AnyPath, kind: Kind, inputs: Iterable[AnyPath] = (), overwrite: bool = False
) -> Iterator[None]:
    """Goes around the writing of a file that a user named.

    It is tried now, and what it would replace is looked at once more just before it lands.
    """
    try_output(path, kind, inputs, overwrite)
    token = _last_check.set(partial(_check_replaceable, path, kind, overwrite))
    try:
        yield
    finally:
        _last_check.reset(token)


class _Output(NamedTuple):
    path: AnyPath  # as the user wrote it
    target: Path
    temporary: Path
    last_check: Callable[[], None]


_waiting: ContextVar[list[_Output] | None] = ContextVar("waiting", default=None)


@contextmanager
def together() -> Iterator[list[_Output]]:
    """The files written inside take their names at the end, unless something fails before."""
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
    temporary = hidden_beside(target, Path(path).suffix[:20])
    output = _Output(path, target, temporary, _last_check.get(lambda: None))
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
    for output in outputs:
        output.last_check()
    for output in outputs:
        with _refusing(output.path):
            rename(output.temporary, output.target)


def _remove(paths: Iterable[Path]) -> None:
    for path in filter(os.path.exists, paths):
        path.unlink()


@contextmanager
def _refusing(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        about = {"file": os.fspath(path), "text": str(error.strerror or error)}
        if error.errno in NO_ROOM:
            folder = os.path.dirname(os.path.realpath(path))
            raise Unwritable("disk-full", folder_file=folder, **about) from None
        if not isinstance(error, PermissionError):
            raise Unwritable("unwritable", **about) from None
        is_in_excel = ending_of(path) in (".xlsx", ".csv")
        raise Unwritable(
            "unwritable.in-excel" if is_in_excel else "unwritable.locked", **about
        ) from None


def write_table(
    path: AnyPath,
    batches: Iterable[pa.Table],
    inputs: Iterable[AnyPath] = (),
    layout: Layout | None = None,
) -> list[Finding]:
    """A workbook, Parquet, TSV or CSV (gzipped too), as the name says. `layout` is a workbook's."""
    inputs = list(inputs)
    check_table_output(path, inputs)
    with whole_file(path, inputs) as temporary:
        if is_workbook(path):
            return _write_workbook(temporary, path, batches, layout)
        if table_kind(path) is PARQUET:
            _write_parquet(temporary, iter(batches))
        else:
            _write_text(temporary, ending_of(path), batches)
    return []


def _write_workbook(
    temporary: Path, path: AnyPath, batches: Iterable[pa.Table], layout: Layout | None
) -> list[Finding]:
    import pyarrow as pa

    from outroll.tables.write.workbook_output import Layout, make_workbook

    table = pa.concat_tables(batches)
    # XlsxWriter would drop the rest without a word.
    check_sheet_rows(table.num_rows, path)
    check_sheet_columns(table.num_columns, path)
    try:
        content, findings = make_workbook(table, layout or Layout())
    except OSError as error:
        key = "disk-full.temporary" if error.errno in NO_ROOM else "unwritable.temporary"
        text, folder = str(error.strerror or error), tempfile.gettempdir()
        raise InputError(key, file=os.fspath(path), text=text, folder_file=folder) from None
    temporary.write_bytes(content)
    return findings


def _write_text(path: Path, ending: str, batches: Iterable[pa.Table]) -> None:
    from outroll.tables.write.csv_output import write_delimited

    delimiter = "\t" if ending.removesuffix(".gz") in (".tsv", ".tab") else ","
    with path.open("wb") as stream:
        if ending.endswith(".gz"):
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
                raise InputError("types-differ-in-parquet", text=str(error)) from None
