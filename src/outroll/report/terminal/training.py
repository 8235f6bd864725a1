"""The terminal's sections on how a model was trained."""

from rich.console import RenderableType

from outroll.evaluation.trained.summary import TrainingSummary
from outroll.messages.message import Message
from outroll.messages.numbers import UNDEFINED, amount
from outroll.report.content.backtest import backtest_note
from outroll.report.content.outputs import JSON
from outroll.report.content.wording import WIDENED_FOR_FOLDS
from outroll.report.terminal.shapes import grid, line, section

_COLUMNS_SHOWN = 15


def parts(summary: TrainingSummary) -> list[RenderableType]:
    folds = [_folds(summary)] if summary.folds else []
    backtest = [_backtest(summary)] if summary.backtest else []
    drivers = [_drivers(summary)] if summary.drivers else []
    odds = [_odds_ratios(summary)] if summary.odds_ratios and summary.chosen == "logistic" else []
    return [_learners(summary), *folds, *backtest, _importance(summary), *drivers, *odds]


def _fixed(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.3f}"


def _learners(summary: TrainingSummary) -> RenderableType:
    fitted = "The model to keep is then fitted to all" if summary.folds else "Fitted to"
    sentences = (
        f"Split: {summary.split}. {fitted} {summary.rows:,} rows, {summary.positives:,} of them "
        f"positive. Chosen by {summary.validation}: {summary.chosen}"
        f"{', calibrated out of fold' if summary.calibrated else ''}."
    )
    rows = [
        (
            learner.name,
            _fixed(learner.validation_auc),
            _fixed(learner.training_auc),
            "chosen" if learner.name == summary.chosen else "",
        )
        for learner in summary.learners
    ]
    header = ["learner", "validation AUC", "training AUC", ""]
    shares = ", ".join(f"{member.name} {member.share:.0%}" for member in summary.members)
    members = line(f"The ensemble weighs {shares}.") if shares else None
    return section("Training", line(sentences), grid(header, rows, "lrrl"), members)


def _folds(summary: TrainingSummary) -> RenderableType:
    rows = [
        (
            str(fold.fold),
            f"{fold.rows:,}",
            fold.learner,
            _fixed(fold.auc),
            _fixed(fold.threshold),
            *map(amount, (fold.tp, fold.fp, fold.fn, fold.tn)),
        )
        for fold in summary.folds
    ]
    header = ["fold", "rows", "learner", "AUC", "threshold", "TP", "FP", "FN", "TN"]
    rest = f"the other folds. {WIDENED_FOR_FOLDS}" if summary.has_shared_folds else "earlier rows."
    note = line(f"Each fold's learner and threshold were chosen on {rest}")
    return section("Folds", note, grid(header, rows, "rrlrrrrrr"))


def _backtest(summary: TrainingSummary) -> RenderableType:
    rows = [
        (
            one.period,
            f"{one.rows:,}",
            f"{one.positives:,}",
            _fixed(one.auc.value),
            "" if one.auc.low is None else f"{_fixed(one.auc.low)} to {_fixed(one.auc.high)}",
        )
        for one in summary.backtest
    ]
    note = "Each period is judged by a quick model that knew only the rows before it."
    return section(
        "Backtest",
        line(f"{note} {backtest_note(summary)}"),
        grid(["period", "rows", "positive", "AUC", "interval"], rows, "lrrrr"),
    )


def _importance(summary: TrainingSummary) -> RenderableType:
    rows = [
        (
            entry.column,
            _fixed(entry.value),
            "" if entry.low is None else f"{_fixed(entry.low)} to {_fixed(entry.high)}",
        )
        for entry in summary.importance[:_COLUMNS_SHOWN]
    ]
    hidden = len(summary.importance) - len(rows)
    left_out = ", ".join(f"{out.column} ({out.reason})" for out in summary.left_out)
    return section(
        "Which columns matter",
        grid(["column", "AUC lost when shuffled", "interval"], rows, "lrr"),
        line(Message("in-json.rows", more=hidden, json=JSON)) if hidden else None,
        line(f"Left out: {left_out}.") if left_out else None,
    )


def _drivers(summary: TrainingSummary) -> RenderableType:
    sentences = [line(driver.summary) for driver in summary.drivers]
    return section("Who is positive, among the held-out rows", *sentences)


def _odds_ratios(summary: TrainingSummary) -> RenderableType:
    ranks = {entry.column: rank for rank, entry in enumerate(summary.importance)}
    ratios = sorted(summary.odds_ratios, key=lambda one: ranks[one.column])
    rows = [(one.column, one.term, str(one.ratio)) for one in ratios[: 2 * _COLUMNS_SHOWN]]
    hidden = len(ratios) - len(rows)
    return section(
        "Odds ratios, with the other columns held still",
        grid(["column", "", "odds ratio [interval]"], rows, "llr"),
        line(Message("in-json.rows", more=hidden, json=JSON)) if hidden else None,
    )
