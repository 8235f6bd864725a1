"""All that a draft's form shows of its table."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.work.directions import running_backwards
from outroll.app.work.kept import model_of
from outroll.app.work.marks import Marks, control_groups_in, marks_of
from outroll.app.work.orders import Outlook, orders_in, outlook_of, with_order_columns
from outroll.app.work.preview import Preview, head_of, preview_of, sheets_of
from outroll.app.work.proposals import proposed, with_arms
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model.encoding import read_columns
from outroll.monitoring.survey.call_lists import list_and_control
from outroll.tables.names import matching
from outroll.tables.read.reading import open_table
from outroll.tables.read.sheets.workbook import Sheet


@dataclass(frozen=True)
class Setup:
    """Without a preview, either a sheet is still to be chosen or there is a problem."""

    settings: Settings
    sheets: dict[str, Sheet] = field(default_factory=dict)
    preview: Preview | None = None
    marks: Marks = field(default_factory=Marks)
    problem: Message | None = None
    # For each sheet that lacks some of the model's columns, those.
    lacking: dict[str, list[str]] = field(default_factory=dict)
    # The setting that picks one of `sheets`: "table" where they are those of a database.
    part: str = "sheet"
    # Whether the table looks like a list of orders; and if it is taken for one, what comes of it.
    is_like_orders: bool = False
    outlook: Outlook | None = None
    # The ticked scores that run the other way, each with its AUC if it were turned.
    backwards: dict[str, float] = field(default_factory=dict)
    # The sheets of a call list and its control group, which are read as one unless she picks one.
    together: list[str] = field(default_factory=list)

    @property
    def as_shown(self) -> Settings:
        """For the run. It might not suspect the same leaks, but learns from no unticked column."""
        said = (*self.settings.keep, *self.settings.ignore)
        leaks = [column for column in self.marks.leaks if column not in said]
        return replace(self.settings, ignore=[*self.settings.ignore, *leaks])


def setup_of(run: Run, parent: Run | None) -> Setup:
    settings, file = run.settings, (run.file_name, run.table.path)
    needs = parent.summary["columns"] if parent and parent.summary else []
    # A model of orders also takes later orders, in place of customers.
    asked = parent.orders["keywords"] if parent and parent.orders else {}
    of_orders = [asked[role] for role in ("id", "date", "amount") if role in asked]
    sheets, lacking = dict[str, Sheet](), dict[str, list[str]]()
    part, together = "sheet", list[str]()
    try:
        part = "table" if run.table.format() == "database" else part
        sheets = sheets_of(*file, replace(settings.reading, sheet=None, table=None, query=None))
        for name, sheet in sheets.items():
            if not (sheet.has(needs) or (of_orders and sheet.has(of_orders))):
                lacking[name] = [column for column in needs if not matching(column, sheet.columns)]
        # A sheet that has any of the columns may be the one that she means.
        likely = [name for name in sheets if name not in lacking or lacking[name] != needs]
        if parent and run.command in (Command.CHECK, Command.RETRAIN) and part == "sheet":
            together = list_and_control(sheets, parent.judged_with["label"])
        if together and settings.sheet not in sheets:
            settings = replace(settings, sheet="")
        elif sheets and getattr(settings, part) not in sheets and not settings.query:
            is_plain = len(likely) == 1 and likely[0] not in lacking
            chosen: dict[str, Any] = {part: likely[0] if is_plain else ""}
            settings = replace(settings, **chosen)
            if not is_plain:
                return Setup(settings, sheets, lacking=lacking, part=part)
        shown = replace(settings, sheet=settings.sheet or next(iter(together), "")).reading
        table, preview = head_of(*file, shown)[0], preview_of(*file, shown)
        if parent is None:
            found = orders_in(*file, settings.reading)
            setup = Setup(settings, sheets, preview, part=part, is_like_orders=bool(found))
            if found if settings.is_orders is None else settings.is_orders:
                settings = with_order_columns(settings, found, preview)
                outlook = _outlook(*file, settings.without_judging())
                return replace(setup, settings=settings, outlook=outlook)
            settings = proposed(settings, table, preview)
            marks = _marks(*file, settings.without_judging())
            backwards = running_backwards(*file, settings)
            return replace(setup, settings=settings, marks=marks, backwards=backwards)
        if of_orders and all(matching(column, table.columns) for column in of_orders):
            if run.command is not Command.SCORE:
                raise InputError("orders-to-check")
            settings = settings.with_orders_of(parent.settings)
            outlook = _outlook(*file, settings.without_judging())
            return Setup(settings, sheets, preview, lacking=lacking, part=part, outlook=outlook)
        scorer = model_of(parent)._scorer
        list(read_columns(scorer.features, table.without(scorer.missing)))
        ignore = [column for column in settings.ignore if matching(column, table.columns)]
        settings = replace(settings, is_orders=None, ignore=ignore)
        if settings.label not in preview.columns:
            settings = replace(settings, label=None)
        if run.command is Command.EVALUATE:
            treatment = settings.treatment or next(iter(control_groups_in(settings, preview)), "")
            settings = with_arms(replace(settings, treatment=treatment), preview)
        return Setup(settings, sheets, preview, lacking=lacking, part=part, together=together)
    except InputError as error:
        failed = Setup(settings, sheets, lacking=lacking, part=part, together=together)
        return replace(failed, problem=error.reason)


# Most changes on the form leave these two as they are.
@lru_cache(8)
def _marks(name: str, path: Path, settings: Settings) -> Marks:
    source = name, path, settings.reading
    return marks_of(settings, head_of(*source)[0], preview_of(*source))


@lru_cache(8)
def _outlook(name: str, path: Path, settings: Settings) -> Outlook:
    source = name, path, settings.reading
    return outlook_of(settings, head_of(*source)[0], preview_of(*source))


def warm_up() -> None:
    """Reads a small table, so that the readers are loaded before a user waits for them."""
    table = open_table({"number": ["1.5", "2"], "word": ["a", "b"]})
    for column in table.columns:
        table.kind(column)
