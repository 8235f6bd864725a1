"""What training would make of a table: the rows it holds out, the columns it leaves out."""

from dataclasses import dataclass, field, replace

import numpy as np

from outroll.api.options import options_of
from outroll.app.runs.commands import learning
from outroll.app.runs.settings import Settings
from outroll.app.work.preview import Preview
from outroll.engines.passes.rows import Rows
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request
from outroll.evaluation.trained.summary import Design, DesignKind, Unfit
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.encoding import encode_table
from outroll.stats.streams import Training
from outroll.tables.labels.treatment import MOST_ARMS, marks_control_group
from outroll.tables.table import Table
from outroll.training.design.choosing import Choice
from outroll.training.design.wishes import Wishes
from outroll.training.features.columns import choose_features
from outroll.training.features.leaks import leaky_features
from outroll.training.features.prose import is_prose

_MOST_ROWS = 50_000
_THE_CUSTOMER = "says who a row is"
_UNLESS_KEPT = (Unfit.AN_ID, Unfit.EARLIER_SCORES, Unfit.THE_TIME, Unfit.THE_CONTACT, _THE_CUSTOMER)


@dataclass(frozen=True)
class Marks:
    # Each with the reason. Those that are `keepable` are learnt from if they are ticked.
    left_out: dict[str, str] = field(default_factory=dict)
    keepable: list[str] = field(default_factory=list)
    # Where training reads a column as something else: postcodes, Unix time or free text.
    kinds: dict[str, str] = field(default_factory=dict)
    # By column, the evidence of a leak, and of a number that stands for a missing value.
    leaks: dict[str, Message] = field(default_factory=dict)
    missing_codes: dict[str, Finding] = field(default_factory=dict)
    # Such as a word that keeps a column from being read as numbers.
    findings: list[Finding] = field(default_factory=list)
    # The columns that plainly mark one, other than the treatment that was chosen.
    control_groups: list[str] = field(default_factory=list)
    # None where there is nothing to say of it.
    design: Design | None = None
    label_problem: Message | None = None
    design_problem: Message | None = None


def marks_of(settings: Settings, table: Table, preview: Preview) -> Marks:
    rows, label_problem = Rows(np.arange(len(table)) % 2 == 0, {}, table=table), None
    is_labelled = False
    if settings.label and settings.positive:
        roles = {"weight": settings.weight, "cluster": settings.cluster}
        request = Request(
            *(settings.label, None, settings.positive, True),
            roles={role: column for role, column in roles.items() if column},
            is_scored=False,
            negative=settings.negative or None,
        ).with_treatment(settings.arms if settings.treated else None, table.columns)
        try:
            rows, is_labelled = read_whole(request, table)[0], True
        except InputError as error:
            label_problem = error.reason if preview.is_whole else None
    elif settings.label and preview.is_whole and preview.columns[settings.label].distinct == 1:
        label_problem = Message("one-answer")
    if settings.has_scores:
        return Marks(
            control_groups=control_groups_in(settings, preview), label_problem=label_problem
        )

    choice, design_problem = Choice(Design(DesignKind.RANDOM), rows), None
    try:
        choice = _design_of(settings, rows) if is_labelled else choice
    except InputError as error:
        design_problem = error.reason if preview.is_whole else None
    design = choice.design
    is_plain = design.kind in (DesignKind.RANDOM, DesignKind.FOLDS) and not design.in_doubt
    return replace(
        _of_columns(settings, choice, preview, is_labelled),
        design=None if is_plain and settings.hold_out != "random" else design,
        label_problem=label_problem,
        design_problem=design_problem,
    )


def control_groups_in(settings: Settings, preview: Preview) -> list[str]:
    roles = settings.label, settings.treatment, settings.weight, settings.cluster, settings.split_by
    return [
        name
        for name, column in preview.columns.items()
        if name not in (*roles, *settings.category) and column.distinct <= MOST_ARMS
        if marks_control_group(name, list(column.answers))
    ]


def _design_of(settings: Settings, rows: Rows) -> Choice:
    """From the keywords that the run would be given, so that it chooses the same."""
    given = learning(settings)
    for name in "test_size", "folds", "gap":
        options_of("train")[name].checked(given.get(name))
    wishes = Wishes(
        test_size=given.get("test_size"),
        test=given.get("test_sheet") or given.get("test_table"),
        split_by=given.get("split_by"),
        cluster=settings.cluster or None,
        folds=given.get("folds"),
        random_split=given.get("random_split", False),
        gap=given["gap"],
    )
    taken = settings.label, settings.weight, wishes.split_by, settings.treatment
    columns = [column for column in rows.as_table().columns if column not in taken]
    traits = [*given["keep"], *given["category"], settings.by]
    return wishes.design_for(rows, columns, traits, ids=(), seed=0)


def _of_columns(settings: Settings, design: Choice, preview: Preview, is_labelled: bool) -> Marks:
    rows, rng = design.rows, Training.LEAK_SAMPLE.rng(0)
    if len(rows) > _MOST_ROWS:
        rows = rows.take(np.sort(rng.choice(len(rows), _MOST_ROWS, replace=False)))
    given: dict[str, str] = {settings.cluster: _THE_CUSTOMER, settings.split_by: Unfit.THE_TIME}
    given[settings.treatment] = Unfit.THE_CONTACT
    given.pop("", None)
    groups = control_groups_in(settings, preview)
    left_out: dict[str, str] = dict.fromkeys(design.naming, _THE_CUSTOMER)
    left_out |= dict.fromkeys(groups, Unfit.THE_CONTACT) | given
    taken = {settings.label, *left_out}
    names = [c.name for c in preview.columns.values() if c.name not in taken and not c.problem]
    table = rows.as_table()
    # Only training can tell whether their words count, so they stay ticked.
    prose = [n for n in names if n not in settings.category and is_prose(table, n, False)]
    names = [name for name in names if name not in prose]
    try:
        choice = choose_features(table, rows.is_positive, names, (), settings.category, design.time)
    except InputError:  # Nothing can be learnt from, and the run will say why.
        return Marks(kinds=dict.fromkeys(prose, "text"), control_groups=groups)
    leaks = {}
    if is_labelled:
        leaks = leaky_features(choice.features, encode_table(choice.features, table), rows, rng)
    # Rows that were not seen may well differ.
    is_all = len(rows) == preview.rows and preview.is_whole
    unsure = () if is_all else (Unfit.CONSTANT, Unfit.EMPTY)
    left_out |= {one.column: one.reason for one in choice.left_out if one.reason not in unsure}
    return Marks(
        left_out,
        [name for name, why in left_out.items() if why in _UNLESS_KEPT and name not in given],
        {
            one.column: one.kind
            for one in choice.features
            if preview.columns[one.column].kind == "number" != one.kind
            and one.column not in settings.category
        }
        | dict.fromkeys(prose, "text"),
        leaks,
        {one.fields["column"]: one for one in choice.findings if one.code == "missing-code"},
        [one for one in choice.findings if one.code == "not-numbers"],
        groups,
    )
