"""How a model was trained, and which columns matter to it."""

from collections.abc import Iterator

from outroll.evaluation.trained.summary import TrainingSummary
from outroll.messages.numbers import amount, ends, number, percentage, short_threshold, span
from outroll.messages.text import quoted
from outroll.report.content.report import Report
from outroll.report.content.rule import following, more_rows
from outroll.report.content.tables.table import Badge, Row, Table, methods

_MOST_COLUMNS = 15


def _summary(report: Report) -> TrainingSummary:
    assert report.evaluation.training is not None
    return report.evaluation.training


def columns(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    if rows := [[driver.summary] for driver in summary.drivers]:
        yield Table("Who is positive, among the held-out rows", [""], rows, "s")
    if left_out := ", ".join(f"{out.column} ({out.reason})" for out in summary.left_out):
        yield Table("Left out of training", lead=f"{left_out}.")


def learners(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    held_out = {model.name: model.auc.value for model in report.evaluation.models}
    rows: list[Row] = [
        (
            one.name,
            *(number(x, 3) for x in (one.validation_auc, one.training_auc, held_out.get(one.name))),
            Badge("chosen") if one.name == summary.chosen else "",
        )
        for one in summary.learners
    ]
    fitted = "The model to keep is then fitted to all" if summary.folds else "Fitted to"
    shares = ", ".join(f"{one.name} {percentage(one.share, 0)}" for one in summary.members)
    yield Table(
        "The learners",
        ["learner", "validation AUC", "training AUC", "held-out AUC", ""],
        rows,
        "tnnnt",
        f"The ensemble weighs {shares}." if shares else "",
        lead=f"Split: {summary.split}. {fitted} {summary.rows:,} rows, {summary.positives:,} of "
        f"them positive. Chosen by {summary.validation}: {summary.chosen}"
        f"{', calibrated out of fold' * summary.calibrated}.",
    )


def rule_of_thumb(report: Report) -> Iterator[Table]:
    if (rule := _summary(report).rule) is None:
        return
    best, rows = report.evaluation.best, list[Row]()
    if rule.auc.value is not None:
        rows.append(
            (
                "AUC",
                number(best.auc.value, 3),
                number(rule.auc.value, 3),
                *report.figure(rule.auc_difference),
            )
        )
    if rule.qini is not None and best.effect is not None:
        rows.append(("Qini", number(best.effect.qini.value, 3), number(rule.qini.value, 3), "", ""))
    if rule.profit and rule.profit_difference and best.money:
        profits = map(report.money, (best.money.profit.value, rule.profit.value))
        rows.append(("Profit", *profits, *report.money_figure(rule.profit_difference)))
    differences = rule.auc_difference, rule.profit_difference, rule.effect_difference
    yield Table(
        "The rule of thumb",
        ["", "model", "rule", "model's lead", report.interval],
        rows,
        "tnnni",
        methods(filter(None, differences)),
        lead=f"{following(rule)} was the best rule on one column of the training rows. It flags "
        f"{percentage(rule.flagged)} of the held-out ones. To rank them, it goes by "
        f"{quoted(rule.column)} alone.",
    )


def learning_curve(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    if rows := [
        (amount(p.rows), number(p.auc.value, 3), ends(p.auc)) for p in summary.learning_curve
    ]:
        header = ["training rows", "held-out AUC", report.interval]
        lead = f"This is the learning curve of a quick model. {more_rows(summary)}"
        yield Table("Would more rows help?", header, rows, "nni", lead=lead)


def folds(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    if not summary.folds:
        return
    rows = [
        (
            *(str(fold.fold), amount(fold.rows), amount(fold.positives), fold.learner),
            *(number(fold.auc, 3), short_threshold(fold.threshold)),
            *map(amount, (fold.tp, fold.fp, fold.fn, fold.tn)),
        )
        for fold in summary.folds
    ]
    header = ["fold", "rows", report.terms.positives, "learner", "AUC", "threshold"]
    rest = "earlier rows."
    if summary.has_shared_folds:
        rest = "the other folds. They share training rows, so intervals and p-values are widened."
    lead = f"Each fold's learner and threshold were chosen on {rest}"
    yield Table("Folds", [*header, "TP", "FP", "FN", "TN"], rows, "nnNtnnnnnn", lead=lead)


def backtest(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    if not summary.backtest:
        return
    rows = [
        (p.period, amount(p.rows), amount(p.positives), number(p.auc.value, 3), ends(p.auc))
        for p in summary.backtest
    ]
    meaning = "One period cannot show how much periods differ, so no interval allows for that."
    if summary._drifts:
        meaning = (
            "The intervals of the held-out AUC and of any gain, and their verdicts, are for one "
            "more period: they allow for how much these differ."
        )
    lead = f"Each period is judged by a quick model that knew only the rows before it. {meaning}"
    header = ["period", "rows", report.terms.positives, "AUC", report.interval]
    yield Table("Backtest", header, rows, "tnnni", lead=lead)


def importance(report: Report) -> Iterator[Table]:
    # A fall too small for these digits is only the shuffle's noise.
    spell = "{:z.4f}".format
    if rows := [(c.column, spell(c.value), span(c, spell)) for c in _summary(report).importance]:
        header = ["column", "AUC lost when shuffled", report.interval]
        yield Table("Which columns matter", header, rows, "tni", most=_MOST_COLUMNS)


def odds_ratios(report: Report) -> Iterator[Table]:
    summary = _summary(report)
    if not summary.odds_ratios:
        return
    ranks = {entry.column: rank for rank, entry in enumerate(summary.importance)}
    ratios = sorted(summary.odds_ratios, key=lambda one: ranks.get(one.column, len(ranks)))
    yield Table(
        "Odds ratios",
        ["column", "change", "odds ratio", report.interval],
        [(one.column, one.term, number(one.ratio.value, 3), ends(one.ratio)) for one in ratios],
        "ttni",
        methods(one.ratio for one in ratios),
        lead=f"How many times the odds of {quoted(report.evaluation.positive_label)} are as high, "
        "with all other columns equal, by a logistic regression. 1 is no difference. A ratio that "
        "the rows cannot settle is left out.",
        most=2 * _MOST_COLUMNS,
    )
