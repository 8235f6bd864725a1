"""A call list that comes back with outcomes in it. The heading of their column gives it away."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from outroll.messages.errors import InputError
from outroll.model.call_list import control_group
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    RANK,
    UPLIFT,
    earlier,
)
from outroll.model.call_list.workbook.answers import LIST, ROWS_SCORED, answers, outcome_heading
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.labelling import Labelling
from outroll.tables.backends import backend_of, headings
from outroll.tables.labels.rules import LabelRule
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.dispatch import read_file
from outroll.tables.read.files import File
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.table import Table

if TYPE_CHECKING:
    from outroll.tables.read.sheets.workbook import Sheet

# Callers work from the top. Where more of the scored rows than this lack, the others were picked.
_MAY_LACK = 0.05
_ADDED = RANK, PROBABILITIES, UPLIFT, EXPECTED_VALUE, LABELS, control_group.GROUP


@dataclass(frozen=True)
class CallList:
    """Its `parts` have the model's headings."""

    parts: list[Part]
    # Of its own column of outcomes, of which the label is a copy. None if they are in another.
    labelling: Labelling | None
    are_rows_picked: bool
    are_outcomes_picked: bool


def read_call_list(
    data: Any, reading: ReadOptions, model: TrainedModel, label: str
) -> CallList | None:
    """`data` is one file or frame. Its outcomes are then found under `label`."""
    heading = outcome_heading(model.label)
    if not (parts := list_parts(data, reading, model.label)):
        return None
    scored = _rows_scored(data)
    # A control group counts once somebody has filled it in. Until then it is not waited for.
    if unused := sum(len(part) for part in parts[1:] if not _filled(part, heading)):
        parts, scored = parts[:1], scored and scored - unused

    def filled(column: str) -> int:
        return sum(_filled(part, column) for part in parts)

    # Until an outcome is noted, a label that came with the input still counts.
    is_own = bool(
        matching(label, [model.label, heading]) and (filled(heading) or not filled(label))
    )
    known, least = filled(heading if is_own else label), (1 - _MAY_LACK) * (scored or 0)
    for part in parts:
        _give_back_headings(part, model, {label: heading} if is_own else {})
    return CallList(
        parts,
        Labelling(heading, LabelRule(answers(model))) if is_own else None,
        are_rows_picked=not scored or sum(map(len, parts)) < least,
        are_outcomes_picked=not scored or known < least,
    )


def list_parts(data: Any, reading: ReadOptions, label: str) -> list[Part]:
    """A call list's rows. Any other table gives none, and only its headings are read."""
    if not isinstance(data, File):
        from outroll.tables.read.frames import read_frame

        is_at_hand = backend_of(data) and len(getattr(data, "shape", ())) == 2
        is_list = is_at_hand and matching(outcome_heading(label), list(map(str, headings(data))))
        return [read_frame(data, reading)] if is_list else []
    ways = [replace(reading, sheet=sheet) for sheet in _sheets_to_read(data, reading, label)]
    return [part for way in ways for part in read_file(data, way, (), None) if len(part)]


def list_and_control(sheets: Mapping[str, "Sheet"], label: str) -> list[str]:
    """Those two sheets, if these are of a call list that has a control group."""
    both = [LIST, control_group.SHEET]
    return both if _with_outcomes(sheets, label) == both else []


def _with_outcomes(sheets: Mapping[str, "Sheet"], label: str) -> list[str]:
    return [name for name, sheet in sheets.items() if sheet.has([outcome_heading(label)])]


def _sheets_to_read(file: File, reading: ReadOptions, label: str) -> Sequence[str | None]:
    if file.format() in ("text", "parquet"):
        batches: Any = read_batches([file], reading, rows=1)
        with closing(batches):
            return [None] if matching(outcome_heading(label), next(batches).columns) else []
    if file.format() != "workbook":
        return []
    from outroll.tables.read.sheets.workbook import tables_in

    sheets = tables_in(file, reading)
    found = _with_outcomes(sheets, label)
    if reading.sheet is not None:
        return matching(reading.sheet, found)
    return found if len(found) == 1 else list_and_control(sheets, label)


def _rows_scored(data: Any) -> int | None:
    """As the sheet About tells. Without it, nothing says that the list is not just the top."""
    if isinstance(data, File) and data.format() == "workbook":
        from outroll.tables.write.workbook_output import ABOUT

        with suppress(InputError, KeyError, ValueError):
            about = open_table([data], ReadOptions(sheet=ABOUT, no_header=True))
            facts = dict(zip(*map(about.texts, about.columns[:2]), strict=True))
            return int(facts[ROWS_SCORED] or "")
    return None


def _filled(part: Part, column: str) -> int:
    if not matching(column, part.columns):
        return 0
    return int((Table([part], "").categories(column).codes >= 0).sum())


def _give_back_headings(part: Part, model: TrainedModel, wanted: dict[str, str]) -> None:
    """A column of the model may have made room for one of the list, such as Group."""
    wanted = wanted | {name: earlier(name) for name in model.columns if matching(name, _ADDED)}
    old = {new: found[0] for new, name in wanted.items() if (found := matching(name, part.columns))}
    others = [name for name in part.columns if not matching(name, list(old))]
    part.rename(dict(zip(others, others, strict=True)) | old)
