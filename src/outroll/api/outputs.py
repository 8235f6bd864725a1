"""Refuses, before the slow work, output files that could not be written after it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from outroll.errors import InputError
from outroll.tables.writing import AnyPath, check_output, check_table_output

_TABLE_FLAGS = ("--scored", "--out")
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods")
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".pptx", ".xlsx")


def check_outputs(paths: Mapping[str, AnyPath | None], inputs: Sequence[AnyPath] = ()) -> None:
    """`paths` goes from each flag to its file, if it was given."""
    flag_of_file: dict[str, str] = {}
    for flag, path in paths.items():
        if path is None:
            continue
        (check_table_output if flag in _TABLE_FLAGS else check_output)(path, inputs)
        if flag == "--report" and Path(path).suffix.lower() in _DOCUMENT_SUFFIXES:
            raise InputError(
                f"--report writes a web page, which would not open as {path}. Use a name like "
                "report.html; a browser can print it to PDF."
            )
        if flag == "--save" and Path(path).suffix.lower() in _TABLE_SUFFIXES:
            raise InputError(
                f"--save writes a model, but {path} is a name for a table. Use one like "
                "model.outroll; --scored writes the held-out rows."
            )
        if (other := flag_of_file.setdefault(os.path.realpath(path), flag)) != flag:
            raise InputError(f"{other} and {flag} both name {path}. Give each a file of its own.")


def rejected_path(save: AnyPath) -> Path:
    """Where a model goes that failed a requirement, if there is a file at `save`."""
    return Path(save).with_stem(f"{Path(save).stem}.rejected")


def training_outputs(
    save: AnyPath | None, scored: AnyPath | None, report: AnyPath | None, is_gated: bool
) -> dict[str, AnyPath | None]:
    outputs = {"--save": save, "--scored": scored, "--report": report}
    if is_gated and save is not None and os.path.isfile(save):
        outputs["a rejected model"] = rejected_path(save)
    return outputs
