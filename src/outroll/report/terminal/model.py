"""The terminal's sections on the best model."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.figures.choice import ChosenOn
from outroll.evaluation.figures.worth import Baseline, Money
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import amount, ends, money_text, number, percentage, threshold_text
from outroll.messages.text import quoted
from outroll.report.content import sections, wording
from outroll.report.content.formats import money_ends
from outroll.report.content.thresholds import plain_threshold, threshold_label, with_direction
from outroll.report.terminal.shapes import grid, line, section
from outroll.stats.intervals.estimate import Estimate

_CELLS = ("tp", "fp", "fn", "tn")


def parts(evaluation: Assessment) -> Iterator[RenderableType]:
    model, interval = evaluation.best, f"{evaluation.confidence * 100:g}% interval"
    yield _matrix(evaluation)
    yield _metrics(model, interval)
    yield _ranking(model, interval)
    yield _threshold_table(model)
    if model.money is not None:
        yield _money(model, model.money, interval)
        yield _profit_curve(model)
    yield _calibration(model, interval)


def _matrix(evaluation: Assessment) -> RenderableType:
    model = evaluation.best
    tp, fp, fn, tn = (f"{cell.upper()} {amount(model.confusion[cell])}" for cell in _CELLS)
    yes, no = evaluation.positive_label, evaluation.negative_label
    how = None
    if choice := model.choice:
        is_here = choice.chosen_on is ChosenOn.THESE_ROWS
        rows = "these rows" if is_here else "out-of-fold training scores"
        how = line(
            f"Chosen by the rule {choice.rule} on {rows}. Thresholds from {choice.low:.4g} to "
            f"{choice.high:.4g} do about as well."
        )
    majority, free = model.basis.majority(yes, no)
    threshold = with_direction(model, threshold_text(plain_threshold(model)))
    return section(
        f"{quoted(model.name)} at threshold {threshold}",
        how,
        grid(
            ["", f"predicted {yes}", f"predicted {no}"],
            [(f"truly {yes}", tp, fn), (f"truly {no}", fp, tn)],
            "lrr",
        ),
        line(
            f"Always answering {quoted(majority)} would have an accuracy of {percentage(free)}.",
            "dim",
        ),
    )


def _metrics(model: ModelResult, interval: str) -> RenderableType:
    table, expected = sections.metrics(model), model.cross_fitted
    figures = {metric.title: model.metrics[metric.key] for metric in table}
    if expected is None:
        rows = [
            (metric.title, number(figure.value), ends(figure), metric.meaning)
            for metric, figure in zip(table, figures.values(), strict=True)
        ]
        return section("Metrics", grid(["", "", interval, ""], rows, "lrrl"), _methods(figures))
    both = [
        (m.title, *(text for p in (model, expected) for text in _with_ends(p.metrics[m.key])))
        for m in table
    ]
    return section(
        "Metrics",
        grid(["", "these rows", interval, "new rows", interval], both, "lrrrr"),
        line(
            f"The threshold was chosen on these rows, which flatters them. {wording.NEW_ROWS}",
            "dim",
        ),
        _methods(figures),
    )


def _ranking(model: ModelResult, interval: str) -> RenderableType:
    say = model.terms.say
    note = say(
        "The AUC's standard error is {}. Dice test: {}.", number(model.auc.se), model.dice.method
    )
    table, methods = _figures(sections.ranking(model), [interval, say("dice")], "lrrr")
    return section("Over all thresholds", table, methods, line(note, "dim"))


def _figures(
    figures: list[sections.Figure], header: list[str], align: str
) -> tuple[RenderableType, RenderableType | None]:
    rows = [
        (title, *_with_ends(figure), guide if isinstance(guide, str) else number(guide))
        for title, figure, guide, _ in figures
    ]
    return grid(["", "", *header], rows, align), _methods(
        {f.short_title: f.estimate for f in figures}
    )


def _threshold_table(model: ModelResult) -> RenderableType:
    pairs = list(zip(model.thresholds, model.dice.thresholds, strict=True))
    rates, say = sections.rates(model), model.terms.say
    rows = [
        (
            threshold_label(model, own["threshold"]),
            *(amount(own[cell]) for cell in _CELLS),
            *(number(_rate(own, key), 3) for key in rates),
            amount(dice["tp"]),
            amount(dice["fp"]),
        )
        for own, dice in pairs
    ]
    header = [
        "up to" if model.lower else "from",
        *map(str.upper, _CELLS),
        *map(say, [*rates, "dice TP", "dice FP"]),
    ]
    return section(say("By threshold, beside dice"), grid(header, rows, "r" * len(header)))


def _rate(row: Mapping[str, float | None], key: str) -> float | None:
    if key != "specificity":
        return row[key]
    return None if row["fallout"] is None else 1 - row["fallout"]


def _money(model: ModelResult, money: Money, interval: str) -> RenderableType:
    def row(title: str, figure: Estimate) -> tuple[str, str, str]:
        return title, money_text(figure.value), "" if figure.low is None else money_ends(figure)

    figures = {"Profit": money.profit, "Flagging everybody": Estimate(money.everybody)}
    figures["Flagging nobody"] = Estimate(money.nobody)
    if money.baseline is Baseline.DICE:
        figures[model.terms.say("As many picked by dice")] = Estimate(money.baseline_profit)
    if money.fixed_cost:
        figures["Fixed cost"] = Estimate(money.fixed_cost)
    figures["Gain over no model"] = money.gain
    if money.cross_fitted_gain is not None:
        figures["Gain on new rows (cross-fitted)"] = money.cross_fitted_gain
    if money.expected_value is not None:
        figures["Profit, flagging by expected value"] = money.expected_value.profit
        figures["What that adds"] = money.expected_value.adds

    notes = []
    if money.fixed_cost:
        notes.append(
            "The fixed cost is never earned back at this threshold."
            if money.break_even is None
            else f"The fixed cost is earned back after {money.break_even:,} cases."
        )
    is_tuned = model.choice is not None and model.choice.rule == "profit"
    if not is_tuned and sections.could_earn_more(money):
        best = threshold_label(model, money.best_threshold)
        notes.append(
            f"With hindsight the best threshold is {best}, for a "
            f"profit of {money_text(money.best_profit)}. {Message('hint.tune')}"
        )
    worth = ", ".join(f"{cell} {v:g}" for cell, v in money.values.to_dict().items() if v)
    return section(
        f"Money ({money.row_values or worth})",
        grid(["", "", interval], [row(*pair) for pair in figures.items()], "lrr"),
        line(" ".join(notes)) if notes else None,
        _methods(figures),
    )


def _calibration(model: ModelResult, interval: str) -> RenderableType:
    calibration = model.calibration
    if calibration is None:
        return section("Probabilities", line(f"Left out. {model.calibration_left_out}"))
    note = f"Brier's parts: {sections.brier_parts(calibration)}. {' '.join(calibration.notes)}"
    table, methods = _figures(sections.probabilities(calibration), [interval, ""], "lrrl")
    return section("Probabilities", table, line(note, "dim"), methods)


def _profit_curve(model: ModelResult) -> RenderableType:
    thresholds = [row["threshold"] for row in model.thresholds]
    profits = [money_text(model.at(threshold).profit.value) for threshold in thresholds]
    header = ["up to" if model.lower else "from", *(threshold_label(model, x) for x in thresholds)]
    align = "l" + "r" * len(thresholds)
    return section("Profit by threshold", grid(header, [["profit", *profits]], align))


def _with_ends(figure: Estimate) -> tuple[str, str]:
    return number(figure.value), ends(figure)


def _methods(figures: Mapping[str, Estimate]) -> RenderableType | None:
    """Names each interval's method; the commonest goes last, for all the rest."""
    users = sections.by_method({t.partition(" (")[0]: figure for t, figure in figures.items()})
    if not users:
        return None
    *others, commonest = sorted(users, key=lambda method: len(users[method]))
    named = [f"{method} for {', '.join(users[method])}" for method in others]
    closing = f"{commonest} for the others" if named else commonest
    return line(f"Intervals: {'; '.join([*named, closing])}.", "dim")
