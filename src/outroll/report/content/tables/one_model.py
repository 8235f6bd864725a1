"""A model at its threshold, over all thresholds, and in money."""

from collections.abc import Iterator, Mapping, Sequence

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.figures.choice import ChosenOn
from outroll.evaluation.figures.worth import Baseline, Money
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.unranked import MatrixResult
from outroll.messages.message import Message
from outroll.messages.numbers import (
    amount,
    number,
    p_text,
    percentage,
    stated_percentage,
    threshold_text,
)
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.report import Report
from outroll.report.content.tables.table import Table, methods, methods_by_title, sentences
from outroll.report.content.thresholds import plain_threshold, threshold_label, with_direction
from outroll.report.content.wording import opening, subject
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.metrics import Metric

NEW_ROWS = (
    "The figures for new rows judge the rule, not this one threshold: each tenth of the rows is "
    "cut where the rest would cut."
)
_CELLS = ("tp", "fp", "fn", "tn")


def at_threshold(report: Report) -> Iterator[Table]:
    model = report.evaluation.best
    classes = report.evaluation.positive_label, report.evaluation.negative_label
    exact, lead = threshold_text(plain_threshold(model)), []
    if exact != threshold_label(model) and report.evaluation._kind is Kind.SCORES:
        lead.append(f"It is exactly {exact}.")
    if choice := model.choice:
        is_here = choice.chosen_on is ChosenOn.THESE_ROWS
        rows = "these rows" if is_here else "out-of-fold training scores"
        low, high = (threshold_label(model, end) for end in (choice.low, choice.high))
        lead.append(
            f"Chosen by the rule {choice.rule} on {rows}. Thresholds from {low} to {high} do "
            "about as well."
        )
    majority, free = model._basis.majority(*classes)
    note = f"Always answering {quoted(majority)} would have an accuracy of {percentage(free)}."
    yield matrix(report.evaluation, *classes)._replace(lead=sentences(*lead), note=note)

    every = figures.metrics(model)
    note = methods_by_title({metric.title: model.metrics[metric.key] for metric in every})
    if model.cross_fitted:
        note = f"The threshold was chosen on these rows, which flatters them. {NEW_ROWS} {note}"
    yield metrics(report, every)._replace(note=note)


def matrix(evaluation: Assessment, yes: str, no: str) -> Table:
    model = evaluation.best
    tp, fp, fn, tn = (f"{cell.upper()} {amount(model.confusion[cell])}" for cell in _CELLS)
    return Table(
        title_at_threshold(evaluation),
        ["", f"predicted {yes}", f"predicted {no}"],
        [(f"truly {yes}", tp, fn), (f"truly {no}", fp, tn)],
        "tnn",
    )


def title_at_threshold(evaluation: Assessment) -> str:
    model = evaluation.best
    name = opening(subject(evaluation, model))
    if isinstance(model, MatrixResult):
        return "The confusion matrix"
    return f"{name} at threshold {with_direction(model, threshold_label(model))}"


def metrics(report: Report, shown: Sequence[Metric]) -> Table:
    """Those of the best model. A threshold chosen on these rows flatters them, so new rows too."""
    model, interval = report.evaluation.best, report.interval
    own = [(one, report.figure(model.metrics[one.key])) for one in shown]
    if (expected := model.cross_fitted) is None:
        rows = [(one.title, *cells, one.meaning) for one, cells in own]
        return Table("Metrics", ["", "", interval, ""], rows, "tnih")
    both = [(one.title, *cells, *report.figure(expected.metrics[one.key])) for one, cells in own]
    return Table("Metrics", ["", "these rows", interval, "new rows", interval], both, "tnini")


def ranking(report: Report, model: ModelResult) -> Iterator[Table]:
    terms, (start, end) = report.terms, model._basis.options.fallout_range
    partial, ks = f"Partial AUC ({start:g} to {end:g})", "KS"
    if report.has_long_titles:
        partial, ks = f"Partial AUC, {terms.fallout} {start:g} to {end:g}", "Kolmogorov-Smirnov"
    shown = [
        ("AUC", model.auc, 0.5),
        ("Gini", model.gini, 0.0),
        ("Average precision", model.average_precision, model._basis.prevalence),
        (partial, model.partial_auc, (end**2 - start**2) / 2),
        (ks, model.ks, 0.0),
    ]
    yield Table(
        "Over all thresholds",
        ["", "", report.interval, terms.dice],
        [(title, *report.figure(one), number(dice, report.digits)) for title, one, dice in shown],
        "tnin",
        sentences(
            methods_by_title({title: one for title, one, _ in shown}),
            f"The AUC's standard error is {number(model.auc.se)}.",
            f"{terms.Dice_test}: {p_text(model.dice.p_value)} ({model.dice.method}).",
        ),
    )


def at_bound(report: Report) -> Iterator[Table]:
    found = {model.name: model.at_bound for model in report.evaluation.models if model.at_bound}
    if not found:
        return
    first, terms = found[report.evaluation.best.name], report.terms
    title = f"{terms.word(first.metric.capitalize())} at {terms.word(first.given)} {first.bound:g}"
    if first.given == "flagged":
        title = f"{terms.Recall} with {stated_percentage(first.bound)} flagged"
    yield Table(
        title,
        ["model", terms.word(first.metric), report.interval],
        [(report.name(name), *report.figure(one)) for name, one in found.items()],
        "tni",
        "Read off the ROC curve at exactly that bound, which no threshold need hit. "
        + methods(found.values(), ", which finds the cut-off anew in each replicate"),
    )


def by_threshold(report: Report) -> Iterator[Table]:
    model, terms = report.evaluation.best, report.terms
    rates, side = figures.rates(model), "up to" if model.lower else "from"
    rows = [
        (
            threshold_label(model, own["threshold"]),
            *(amount(own[cell]) for cell in _CELLS),
            *(number(_rate(own, key), 3) for key in rates),
            *map(amount, (dice["tp"], dice["fp"])),
        )
        for own, dice in zip(model.thresholds, model.dice.thresholds, strict=True)
    ]
    header = [side, *map(str.upper, _CELLS), *map(terms.word, rates)]
    header += [f"{terms.dice} TP", f"{terms.dice} FP"]
    yield Table(f"By threshold, beside {terms.dice}", header, rows, "n" * len(header))
    if model.money is not None:
        profits = [
            report.money(model.at(row["threshold"]).profit.value) for row in model.thresholds
        ]
        header = [side, *(row[0] for row in rows)]
        yield Table("Profit by threshold", header, [["profit", *profits]], "t" + "n" * len(rows))


def _rate(row: Mapping[str, float | None], key: str) -> float | None:
    if key != "specificity":
        return row[key]
    return None if row["fallout"] is None else 1 - row["fallout"]


def money(report: Report) -> Iterator[Table]:
    model = report.evaluation.best
    if (own := model.money) is None:
        return
    sums = {"Profit": own.profit, "Flagging everybody": Estimate(own.everybody)}
    sums["Flagging nobody"] = Estimate(own.nobody)
    if own.baseline is Baseline.DICE:
        sums[f"As many picked {report.terms.by_dice}"] = Estimate(own.baseline_profit)
    if own.fixed_cost:
        sums["Fixed cost"] = Estimate(own.fixed_cost)
    sums["Gain over no model"] = own.gain
    if own.cross_fitted_gain is not None:
        sums["Gain on new rows (cross-fitted)"] = own.cross_fitted_gain
    if own.expected_value is not None:
        sums["Profit, flagging by expected value"] = own.expected_value.profit
        sums["What that adds"] = own.expected_value.adds

    is_tuned = model.choice is not None and model.choice.rule == "profit"
    hint = (
        Message("hint.tune")
        if figures.could_earn_more(own) and not (is_tuned or model._is_hard)
        else None
    )
    worth = ", ".join(f"{cell} {v:g}" for cell, v in own.values.to_dict().items() if v)
    yield Table(
        f"Money ({own.row_values or worth}){for_customers(own)}",
        ["", "", report.interval],
        [(title, *report.money_figure(figure)) for title, figure in sums.items()],
        "tni",
        sentences(money_remarks(report, model), hint, methods_by_title(sums)),
    )


def for_customers(money: Money) -> str:
    return f", for {money.customers:,} customers" if money.customers else ""


def money_remarks(report: Report, model: ModelResult) -> str:
    own, said = model.money, []
    assert own is not None
    if own.fixed_cost:
        said.append(
            "The fixed cost is never earned back at this threshold."
            if own.break_even is None
            else f"The fixed cost is earned back after {amount(own.break_even)} cases."
        )
    if figures.could_earn_more(own) and not model._is_hard:
        said.append(
            f"With hindsight{' and no limit' * model._basis.options.limited} the best threshold is "
            f"{threshold_label(model, own.best_threshold)}, for a profit of "
            f"{report.money(own.best_profit)}."
        )
    return sentences(*said)
