"""The sections of a report, in the terminal's order, and the tables that each one holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from outroll.evaluation.assessment import Kind
from outroll.evaluation.model_result import ModelResult
from outroll.messages.text import quoted
from outroll.report.content.names import short_names
from outroll.report.content.report import Report
from outroll.report.content.tables import (
    calibration,
    groups,
    models,
    one_model,
    settling,
    training,
    trial,
)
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
    by_kind = {Kind.SCORES: _of_scores, Kind.CLASSES: _of_classes, Kind.UPLIFT: _of_a_trial}
    return by_kind[report.evaluation._kind](report)


def _of_classes(report: Report) -> Iterator[Section]:
    every = [one_model.at_threshold, one_model.money, settling.to_settle]
    yield Section(
        "figures", "Every figure", "all metrics, with intervals and methods", of_all=every
    )
    if len(report.evaluation.models) > 1:
        every = [models.every_model, models.at_thresholds, models.profits]
        yield Section("models", "Which model", "the differences between them", of_all=every)
    if report.evaluation.groups:
        yield Section(
            "groups", "By group", "each group's figures", [groups.gaps], [groups.every_group]
        )


def _of_a_trial(report: Report) -> Iterator[Section]:
    every = [trial.effects, trial.money, trial.qini_curve, settling.to_settle]
    yield Section("figures", "Every figure", "effects and money, with their methods", of_all=every)
    if len(report.evaluation.models) > 1:
        yield Section("models", "Which model", "each one's figures", of_all=[trial.every_model])
    if report.evaluation.groups:
        yield Section("groups", "By group", "each group's figures", of_all=[trial.every_group])
    if report.evaluation.training:
        every = [training.rule_of_thumb, trial.ways, training.columns]
        yield Section("training", "Training", "the rule of thumb, and the ways", of_all=every)


def _of_scores(report: Report) -> Iterator[Section]:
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
            of_all=[
                training.rule_of_thumb,
                training.backtest,
                training.learners,
                training.folds,
                training.importance,
            ],
            stand_ins=[training.columns],
        )
        if trained.learning_curve:
            hint = "a quick model's learning curve"
            yield Section(
                "more-rows", "Would more rows help?", hint, of_all=[training.learning_curve]
            )
        if trained.drivers[DRIVERS_FIRST:] or trained.odds_ratios:
            classes = evaluation.positive_label, evaluation.negative_label
            title = f"What goes with {quoted(short_names(classes, LONGEST_CLASS_NAME)[classes[0]])}"
            hint = "more columns, and odds ratios"
            yield Section("drivers", title, hint, of_all=[training.odds_ratios])
