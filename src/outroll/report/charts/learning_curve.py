"""The learning curve, drawn like a chart over time with the rows for periods."""

from collections.abc import Sequence

from outroll.evaluation.trained.summary import CurvePoint
from outroll.messages.numbers import amount
from outroll.report.charts.timeline import Mark, Timeline, ticks_over, values_of


def learning_chart(points: Sequence[CurvePoint]) -> Timeline | None:
    marks = [Mark(point.auc, about="AUC") for point in points]
    if not (values := values_of(marks)):
        return None
    return Timeline(
        "The learning curve",
        "The held-out AUC with its interval, by the number of training rows.",
        [amount(point.rows) for point in points],
        marks,
        None,
        "{:.2f}".format,
        ticks_over(values),
    )
