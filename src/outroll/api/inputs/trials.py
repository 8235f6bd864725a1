"""What goes with `treatment` and what does not, in `evaluate` and in `train`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from outroll.api.arguments import Given
from outroll.api.inputs.control_columns import is_control_column
from outroll.api.options import options_of
from outroll.engines.memory import MemoryEngine
from outroll.engines.rows.request import Request, Source
from outroll.evaluation.assessment import Assessment
from outroll.evaluation.settings.conditions import check_known
from outroll.evaluation.settings.options import Options
from outroll.evaluation.uplift.settling import unfair_scores
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list.scored_columns import UPLIFT
from outroll.model.trained import TrainedModel
from outroll.stats.tally.arms import TREATMENT
from outroll.stats.thresholds.rules import Rule
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.names import matching
from outroll.tables.read.files import is_spark_frame
from outroll.tables.read.reading import read_batches
from outroll.tables.table import Table

_MEANINGLESS = {
    *("prevalence", "reference", "margin", "grade", "beta", "auc_interval", "fallout_range"),
    *("bins", "calibrate"),
}
_MONEY = "earns", "costs", "value"


def take_from_models(given: Given, models: Mapping[str, TrainedModel]) -> None:
    """An uplift model knows its money and the column of its treatment, as it knows its label."""
    for name, model in models.items():
        if model._scorer.is_uplift and given.treatment is None:
            given.treatment = model.settings.get(TREATMENT)
            if given.treatment is None:
                raise InputError("treatment-needed", name=name)
        if model._scorer.is_uplift and not given.columns(*_MONEY):
            vars(given).update({key: model.settings.get(key) for key in _MONEY})


def check_options(given: Given, options: Options, verb: str) -> None:
    check_known(options.conditions, verb == "train", given.treatment is not None)
    if given.treatment is None:
        return
    of_use = {one.name for one in options_of(verb).values()} - _MEANINGLESS
    if idle := given.other_than(verb, of_use):
        raise InputError("beside-treatment", option=idle[0])
    if isinstance(rule := options.threshold, Rule) and rule.kind not in ("profit", "top"):
        raise InputError("beside-treatment.rule", name=rule.text)
    if options.cell_values is not None and not options.cell_values.is_of_contact:
        raise InputError("beside-treatment.cells")


def with_trial(request: Request, treatment: object) -> Request:
    """A file that `score` wrote needs no name for its scores."""
    if treatment is None:
        return request
    columns = []
    if is_spark_frame(request.data):
        columns = list(request.data.columns)
    elif request.data is not None and ("=" in str(treatment) or request.scores is None):
        needs = request.named_columns if request.outcomes is None else request.named_scores
        columns = next(read_batches(request.data, request.reading, rows=1, needs=needs)).columns
    if request.scores is None and not request.saved and matching(UPLIFT, columns):
        request = replace(request, scores=[UPLIFT])
    return request.with_treatment(treatment, columns)


def check_for_control_group(source: Source, request: Request, given: Given) -> None:
    """Money that passes over a control group counts what would have come anyway."""
    table = _table_of(source)
    if table is None and source.inputs and request.outcomes is None:
        needs = request.named_columns
        table = next(read_batches(request.data, request.reading, rows=HEAD_ROWS, needs=needs))
    if table is None:
        return
    for column in _other_columns(table, request, request.named_columns, given):
        if is_control_column(table, column):
            raise InputError("control-group.unjudged", column=column)


def unfair(source: Source, judged: Assessment, request: Request, given: Given) -> Iterator[Finding]:
    from outroll.training.uplift.fairness import unfair_columns

    column, found = source.origin[TREATMENT], list[Finding]()
    if isinstance(source.engine, MemoryEngine) and (table := _table_of(source)) is not None:
        others = _other_columns(table, request, judged_names(judged), given)
        found += unfair_columns(
            source.engine.rows, others, column, judged_names(judged), given.seed
        )
    yield from found or unfair_scores(judged.models, column)


def _table_of(source: Source) -> Table | None:
    """The other columns are at hand only where the rows are held in memory."""
    return source.engine.rows.table if isinstance(source.engine, MemoryEngine) else None


def _other_columns(table: Table, request: Request, used: list[str], given: Given) -> list[str]:
    ignored = [given.ignore] if isinstance(given.ignore, str) else given.ignore or ()
    roles = [one for role, one in request.roles.items() if role != "by"]
    named = [one for one in (request.labels, *roles, *used) if isinstance(one, str)]
    taken = {*map(table.find, ignored), *(c for n in named for c in matching(n, table.columns))}
    return [name for name in table.columns if name not in taken]


def judged_names(judged: Assessment) -> list[str]:
    return [model.name for model in judged.models]
