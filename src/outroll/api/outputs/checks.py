"""Refuses, before the slow work, output files that could not be written after it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from outroll.messages.errors import InputError
from outroll.tables.read.files import File
from outroll.tables.read.reading import files_in
from outroll.tables.write.output_kinds import MODEL, PAGE, AnyPath, table_kind
from outroll.tables.write.writing import try_output

_KINDS = {"save": MODEL, "report": PAGE}


def check_outputs(
    paths: Mapping[str, AnyPath | None],
    inputs: Iterable[AnyPath],
    overwrite: bool,
    rejected: Path | None = None,
) -> None:
    """`paths` goes from each option to its file, if it was given. A model may go to `rejected`."""
    given = {name: path for name, path in paths.items() if path is not None}
    if overwrite and not given:
        raise InputError("nothing-to-overwrite", options=list(paths))
    inputs = list(inputs) if given else []
    taken: dict[str, str] = {}
    for name, path in given.items():
        if (other := taken.setdefault(os.path.realpath(path), name)) != name:
            raise InputError("same-output", option=name, other_option=other, file=str(path))
    if rejected is not None and (clash := taken.get(os.path.realpath(rejected))):
        raise InputError("same-output.rejected", option=clash, file=str(rejected))
    for name, path in given.items():
        try_output(path, _KINDS.get(name) or table_kind(path), inputs, overwrite)
    if rejected is not None:
        try_output(rejected, MODEL, inputs, overwrite)


def check_training_outputs(
    data: Any,
    test: Any,
    save: AnyPath | None,
    scored: AnyPath | None,
    report: AnyPath | None,
    require: Any,
    overwrite: bool,
) -> None:
    rejected = rejected_path(save) if require and save is not None and Path(save).name else None
    outputs = {"save": save, "scored": scored, "report": report}
    check_outputs(outputs, files_named(data, test), overwrite, rejected)


def files_named(*tables: Any) -> Iterator[Path]:
    """The files that these inputs stand for. Standard input is left unread."""
    for table in tables:
        names = table if isinstance(table, list | tuple) else [table]
        yield from (one.path for one in names if isinstance(one, File))
        if paths := [one for one in names if isinstance(one, str | os.PathLike) and one != "-"]:
            yield from (file.path for file in files_in(paths))


def rejected_path(save: AnyPath) -> Path:
    """Where a model goes that may not take the name `save`."""
    return Path(save).with_stem(f"{Path(save).stem}.rejected")
