"""What a contact changes, and what that earns."""

from collections.abc import Iterator, Mapping

from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import amount, ends, number, percentage, short_threshold, span
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.report import Report
from outroll.report.content.tables.one_model import for_customers, money_remarks, title_at_threshold
from outroll.report.content.tables.table import Table, methods, methods_by_title, sentences
from outroll.report.content.uplift import effect_of, points
from outroll.stats.intervals.estimate import Estimate

_TENTHS = [step / 10 for step in range(1, 11)]


def effects(report: Report) -> Iterator[Table]:
    model = report.evaluation.best
    effect, share = effect_of(model), effect_of(model).flagged_share
    shown = {"Flagged": (share, effect.flagged), "The others": (1 - share, effect.others)}
    shown["Everybody"] = 1.0, effect.average
    rows = [
        (title, percentage(part, 0), points(figure.value), span(figure, points))
        for title, (part, figure) in shown.items()
        if part
    ]
    title = title_at_threshold(report.evaluation)
    if model.choice is not None:
        title += f", chosen by {model.choice.rule} on these rows"
    note = (
        f"The effect is the contacted rows' rate of {quoted(report.evaluation.positive_label)} "
        f"less the control group's. {methods(figure for _, figure in shown.values())}"
    )
    yield Table(title, ["", "share", "effect in points", report.interval], rows, "tnni", note)


def qini_curve(report: Report) -> Iterator[Table]:
    curve = effect_of(report.evaluation.best).curve
    flagged = curve["flagged"]
    places = dict.fromkeys(
        next(at for at, own in enumerate(flagged) if own >= tenth - 1e-9) for tenth in _TENTHS
    )
    rows = [
        (
            percentage(flagged[at], 0),
            short_threshold(curve["threshold"][at]),
            _count(curve["value"][at]),
            span(Estimate(None, curve["low"][at], curve["high"][at]), _count),
            _count(curve["dice"][at]),
        )
        for at in places
    ]
    yield Table(
        "The Qini curve",
        ["flagged", "threshold", "extra positives", report.interval, report.terms.dice],
        rows,
        "nnnin",
        f"Intervals: {curve['method']}.",
        lead="Among the flagged rows that were contacted, how many more are positive than the "
        "control group leads one to expect.",
    )


def money(report: Report) -> Iterator[Table]:
    model = report.evaluation.best
    own, effect = model.money, effect_of(model)
    if own is None:
        return
    sums = {
        "The list, against contacting nobody": effect.over_nobody,
        "The list, against contacting everybody": effect.over_everybody,
        "Everybody, against nobody": effect.everybody,
        "Fixed cost": Estimate(own.fixed_cost) if own.fixed_cost else None,
        "Gain over no model": own.gain,
        "Gain on new rows (cross-fitted)": own.cross_fitted_gain,
    }
    shown = {title: figure for title, figure in sums.items() if figure is not None}
    yield Table(
        f"Incremental profit{for_customers(own)}",
        ["", "", report.interval],
        [(title, *report.money_figure(figure)) for title, figure in shown.items()],
        "tni",
        sentences(money_remarks(report, model), methods_by_title(shown)),
    )


def every_model(report: Report) -> Iterator[Table]:
    if len(models := report.evaluation.models) > 1:
        ranked = sorted(models, key=lambda one: one is not report.evaluation.best)
        yield _overview(
            report, "All models", {report.name(one.name): one for one in ranked}, "flagged"
        )


def every_group(report: Report) -> Iterator[Table]:
    if groups := report.evaluation.groups:
        title = f"By {quoted(report.evaluation.origin['by'])}"
        yield _overview(report, title, {name: one.best for name, one in groups.items()}, "average")


def ways(report: Report) -> Iterator[Table]:
    summary = report.evaluation.training
    assert summary is not None
    yield Table(
        "The ways to learn the uplift",
        ["way", "learner", "validation Qini", "weight"],
        [
            (w.name, w.learner, number(w.validation_qini, 3), f"{w.weight:.2f}")
            for w in summary.ways
        ],
        "ttnn",
        "The uplift is the average effect, plus the weighted ways. The less that validation "
        "confirms, the smaller are the weights.",
        lead=f"Split: {summary.split}. Fitted to {summary.rows:,} rows, and weighed by "
        f"{summary.validation}.",
    )


def _overview(report: Report, title: str, models: Mapping[str, ModelResult], key: str) -> Table:
    rows = []
    for name, model in models.items():
        effect, own = effect_of(model), model.money
        figure, qini = getattr(effect, key), effect.qini
        gain = report.money(figures.expected_gain(own)) if own else ""
        cells = points(figure.value), span(figure, points), number(qini.value, 3), ends(qini)
        rows.append((name, *cells, gain))
    header = ["", f"{key} effect", "interval", "Qini", "interval", "gain"]
    return Table(title, header, rows, "tninin")


def _count(value: float | None) -> str:
    return number(None) if value is None else amount(round(value)) if abs(value) >= 1 else "0"
