"""Refuses, before the slow work, output files that could not be written after it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from outroll.messages.errors import InputError
from outroll.tables.read.reading import files_in
from outroll.tables.write.output_kinds import MODEL, PAGE, AnyPath, table_kind
from outroll.tables.write.writing import try_output

_KIND_OF_FLAG = {"--save": MODEL, "a rejected model": MODEL, "--report": PAGE}


def check_outputs(
    paths: Mapping[str, AnyPath | None], inputs: Iterable[AnyPath], overwrite: bool
) -> None:
    """`paths` goes from each flag to its file, if it was given."""
    given = {flag: path for flag, path in paths.items() if path is not None}
    if overwrite and not given:
        raise InputError(
            f"--overwrite has no file to act on. Add {' or '.join(paths)}, or leave it out."
        )
    inputs = list(inputs) if given else []
    flag_of_file: dict[str, str] = {}
    for flag, path in given.items():
        if (other := flag_of_file.setdefault(os.path.realpath(path), flag)) != flag:
            raise InputError(f"{other} and {flag} both name {path}. Give each a file of its own.")
    for flag, path in given.items():
        try_output(path, _KIND_OF_FLAG.get(flag) or table_kind(path), inputs, overwrite)


def files_named(*tables: Any) -> Iterator[Path]:
    """The files that these inputs stand for. Standard input is left unread."""
    for table in tables:
        names = table if isinstance(table, list | tuple) else [table]
        if paths := [one for one in names if isinstance(one, str | os.PathLike) and one != "-"]:
            yield from (file.path for file in files_in(paths))


def rejected_path(save: AnyPath) -> Path:
    """Where a model goes that may not take the name `save`."""
    return Path(save).with_stem(f"{Path(save).stem}.rejected")


def training_outputs(
    save: AnyPath | None, scored: AnyPath | None, report: AnyPath | None, is_gated: bool
) -> dict[str, AnyPath | None]:
    outputs = {"--save": save, "--scored": scored, "--report": report}
    if is_gated and save is not None and Path(save).name:
        outputs["a rejected model"] = rejected_path(save)
    return outputs
