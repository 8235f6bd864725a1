"""A challenger takes a model's place, and the model that was there stays beside it."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from outroll.api.outputs.checks import check_outputs, rejected_path
from outroll.model.container import is_model_file
from outroll.tables.write.output_kinds import AnyPath, names_like
from outroll.tables.write.writing import check_output, whole_file


def check_succession(
    save: AnyPath | None, tables: Iterable[Path], live: Iterable[Path], overwrite: bool
) -> None:
    """Of all its inputs, a retraining may replace only the live model, and only as `save`."""
    rejected = rejected_path(save) if save is not None and Path(save).name else None
    check_outputs({"save": save}, tables, overwrite, rejected)
    if rejected is not None:
        check_output(rejected, live)


def set_aside(path: Path) -> Path | None:
    """Copies the model at `path` to NAME.previous.outroll, or to the next free name like it."""
    if not is_model_file(path):
        return None
    for beside in names_like(path.with_stem(f"{path.stem}.previous")):
        if not os.path.lexists(beside):
            with whole_file(beside) as temporary:
                shutil.copy2(path, temporary)
            break
        is_a_copy = beside.is_file() and not beside.samefile(path)
        if is_a_copy and filecmp.cmp(path, beside, shallow=False):
            break
    return beside


def checksum_of(paths: Iterable[Path]) -> str | None:
    """The second line of the model file among them, which tells it from any other."""
    for path in filter(is_model_file, paths):
        with path.open("rb") as file:
            file.readline(64)
            return file.readline(64).decode("ascii", "replace")
    return None
