"""A check's charts over time."""

from collections.abc import Callable, Sequence

from outroll.monitoring.drift.population import Shift
from outroll.monitoring.verdicts import Period, Verdicts
from outroll.report.charts.timeline import Mark, Timeline, ticks_over, values_of
from outroll.report.content.check import tone_of
from outroll.stats.intervals.estimate import Estimate

_NOTHING = Estimate(None)


def timelines(check: Verdicts) -> list[Timeline]:
    periods, judged = check.periods, check.performance
    past = judged.reference_auc.value if judged else None
    charts = [
        _timeline(
            "The largest shift",
            "The PSI of the column, or the score, that has moved most surely.",
            periods,
            _largest_shift,
            (check.population.matters, "the size that matters"),
            "{:.2f}".format,
            from_zero=True,
        ),
        _timeline(
            "AUC",
            "How well the scores rank the rows.",
            periods,
            _auc,
            None if past is None else (past, "the reference"),
            "{:.2f}".format,
        ),
        _timeline(
            "Share of positives",
            "Well outside the band, the scores no longer mean what they did.",
            periods,
            _positives,
            None,
            lambda share: f"{share * 100:.3g}%",
            from_zero=True,
        ),
    ]
    return [chart for chart in charts if chart is not None]


def _largest_shift(period: Period) -> Mark:
    population = period.population
    shifts: list[Shift] = [*population.columns, *filter(None, [population.score])]
    shift = max(shifts, key=lambda one: (one.psi.low, one.psi.value, one.psi.high))
    return Mark(shift.psi, tone=tone_of(population.verdict), about=shift.column)


def _auc(period: Period) -> Mark:
    if (judged := period.performance) is None:
        return Mark(_NOTHING, period.expected.auc if period.expected else _NOTHING)
    expected = judged.expected.auc if judged.expected else _NOTHING
    return Mark(judged.auc, expected, tone_of(judged.verdict))


def _positives(period: Period) -> Mark:
    judged = period.performance
    expected = judged.expected if judged else period.expected
    share = Estimate(judged.positives / judged.rows) if judged else _NOTHING
    if expected is None:
        return Mark(share)
    count = expected.positives
    parts = (None if x is None else x / expected.rows for x in (count.value, count.low, count.high))
    return Mark(share, Estimate(next(parts), next(parts), next(parts)))


def _timeline(
    title: str,
    note: str,
    periods: Sequence[Period],
    mark: Callable[[Period], Mark],
    guide: tuple[float, str] | None,
    spell: Callable[[float], str],
    from_zero: bool = False,
) -> Timeline | None:
    marks = list(map(mark, periods))
    if not (values := values_of(marks)):
        return None
    values += [0.0] * from_zero + ([guide[0]] if guide else [])
    names = [period.name for period in periods]
    return Timeline(title, note, names, marks, guide, spell, ticks_over(values))
