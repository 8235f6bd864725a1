"""The sections of a report, in the terminal's order, and the tables that each one holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from outroll.evaluation.model_result import ModelResult
from outroll.messages.text import quoted
from outroll.report.content.names import short_names
from outroll.report.content.report import Report
from outroll.report.content.tables import calibration, groups, models, one_model, settling, training
from outroll.report.content.tables.table import Table

# So many drivers are in the page's opening, and not in their section.
DRIVERS_FIRST = 3
LONGEST_CLASS_NAME = 40

OfModel = Callable[[Report, ModelResult], Iterable[Table]]
OfAll = Callable[[Report], Iterable[Table]]


class Section(NamedTuple):
    id: str
    title: str
    hint: str
    # The terminal shows these for the best model, and the page for the model in view.
    of_model: Sequence[OfModel] = ()
    of_all: Sequence[OfAll] = ()
    # The terminal's, in place of what the page draws or has follow its slider.
    stand_ins: Sequence[OfAll] = ()


def sections(report: Report) -> Iterator[Section]:
    evaluation, terms = report.evaluation, report.terms
    yield Section(
        "figures",
        "Every figure",
        "all metrics, with intervals and methods",
        of_model=[one_model.ranking, calibration.probabilities],
        of_all=[one_model.at_bound, settling.to_settle],
        stand_ins=[one_model.at_threshold, one_model.money],
    )
    if any(model.calibration for model in evaluation.models):
        hint = "are the probabilities right, and their net benefit"
        tables = calibration.distances, calibration.reliability, calibration.net_benefit
        yield Section("calibration", "Calibration", hint, of_model=tables)
    if evaluation.best.grades:
        hint = f"each grade's {terms.observed_rate}, and its back-test"
        yield Section("grades", "By grade", hint, of_all=[calibration.grades])
    yield Section(
        "thresholds",
        "By threshold",
        f"the counts at each, beside {terms.dice}, and by decile",
        of_model=[calibration.deciles],
        stand_ins=[one_model.by_threshold],
    )
    if len(evaluation.models) > 1:
        yield Section(
            "models",
            "Which model",
            "every model, and the differences between them",
            of_all=[models.against_reference, models.aucs, models.at_thresholds, models.profits],
            stand_ins=[models.every_model],
        )
    if evaluation.groups:
        by = evaluation.origin.get("by", "by")
        yield Section(
            "groups",
            f"By {'group' if by == 'by' else by}",
            "each group's figures, and the widest gaps",
            of_model=[groups.gaps],
            stand_ins=[groups.every_group],
        )
    if trained := evaluation.training:
        yield Section(
            "training",
            "Training",
            "the features and the learners",
            of_all=[training.backtest, training.learners, training.folds, training.importance],
            stand_ins=[training.columns],
        )
        if trained.drivers[DRIVERS_FIRST:] or trained.odds_ratios:
            classes = evaluation.positive_label, evaluation.negative_label
            title = f"What goes with {quoted(short_names(classes, LONGEST_CLASS_NAME)[classes[0]])}"
            hint = "more columns, and odds ratios"
            yield Section("drivers", title, hint, of_all=[training.odds_ratios])
