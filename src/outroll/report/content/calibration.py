"""The tables of calibration, grades, deciles and net benefit, as text for terminal and page."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import UNDEFINED, amount, ends, number
from outroll.messages.text import quoted
from outroll.report.content.formats import methods
from outroll.report.content.outputs import FULL
from outroll.report.content.table import Table
from outroll.stats.intervals.estimate import Estimate, estimate

RISKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_FAR_TOO_HIGH = 0.9995


def of_probabilities(model: ModelResult) -> list[Table]:
    """None at all for scores that are not probabilities."""
    if model.calibration is None:
        return []
    return [_distances(model), _reliability(model), _net_benefit(model)]


def deciles(model: ModelResult) -> Table:
    parts, say = model.deciles, model.terms.say
    spell = _speller([end for part in parts for end in (part.lowest, part.highest)], len(parts))
    rows = [
        [
            str(part.decile),
            " to ".join(dict.fromkeys(map(spell, (part.lowest, part.highest)))),
            *map(amount, (part.rows, part.positives)),
            *_rate(part.rate),
            *(number(figure, 2) for figure in (part.lift, part.ks)),
        ]
        for part in parts
    ]
    note = (
        "The likeliest come first, and equal scores stay together. Rate and lift are a decile's "
        "own; KS is recall less fallout down to it."
    )
    header = [
        "",
        "scores",
        "cases",
        say("positives"),
        _rate_title(model),
        _interval(model),
        "lift",
        "KS",
    ]
    note = say(note) + _basis_of_rates(model) + _methods([part.rate for part in parts])
    return Table("By decile", header, rows, "lrrrrrrr", note)


def grades(model: ModelResult) -> Table:
    parts, say, is_tested = model.grades or (), model.terms.say, model.basis.is_probability
    means = [part.mean_score for part in parts if part.mean_score is not None]
    spell = _percent if is_tested else _speller(means, len(set(means)))
    rows = [
        [
            part.grade,
            *map(amount, (part.rows, part.positives)),
            UNDEFINED if part.mean_score is None else spell(part.mean_score),
            *_rate(part.observed),
            *[_p_value(part.p_value)] * is_tested,
        ]
        for part in parts
    ]
    mean = say("mean score") if is_tested else "mean score"
    header = ["grade", "cases", say("positives"), mean, _rate_title(model), _interval(model)]
    header += ["p"] * is_tested
    note = f"There is no test. {model.calibration_left_out}"
    if is_tested:
        note = say(
            "p is Jeffreys' one-sided test: a small one says that the mean score is too low. It "
            "does not allow for the number of grades."
        ) + _too_high(model)
    note += _basis_of_rates(model) + _methods([part.observed for part in parts])
    return Table(f"{quoted(model.name)} by grade", header, rows, "l".ljust(len(header), "r"), note)


def grades_in_short(model: ModelResult) -> str:
    parts = model.grades or ()
    tested = [(part.p_value, part.grade) for part in parts if part.p_value is not None]
    if not tested:
        return str(Message("in-full.grades", grades=len(parts), full=FULL))
    p_value, grade = min(tested)
    name, p = grade if len(grade) <= 20 else f"{grade[:19]}…", _p_value(p_value)
    lowest = Message("in-full.worst-grade", grades=len(parts), name=name, p_number=p, full=FULL)
    return f"{lowest}{_too_high(model)}"


def _too_high(model: ModelResult) -> str:
    """A p-value near 1 is no pass, but a miss on the side that the test does not look at."""
    count = sum((part.p_value or 0) > _FAR_TOO_HIGH for part in model.grades or ())
    if not count:
        return ""
    return " " + model.terms.say(
        "In {} of them the mean score is clearly too high, which p does not test for.", count
    )


def _distances(model: ModelResult) -> Table:
    found, say = model.calibration, model.terms.say
    assert found is not None
    figures = [
        ("Observed/expected", found.observed_over_expected, "1 is right; under 1 is too high"),
        ("ICI", found.ici, "mean gap between curve and score"),
        ("E50", found.e50, "the median gap"),
        ("E90", found.e90, "nine in ten gaps are smaller"),
    ]
    rows = [[title, number(one.value), ends(one), guide] for title, one, guide in figures]
    note = "There is no curve: the classes do not overlap, or the scores barely differ."
    if found.curve is not None:
        note = say(
            "The curve is a logistic regression on a spline in the log-odds, with {} knots. Luck "
            "alone leaves gaps, so mind whether their intervals start at 0.",
            len(found.curve["knots"]),
        )
    note += _methods([one for _, one, _ in figures])
    return Table("The calibration curve", ["", "", _interval(model), ""], rows, "lrrl", note)


def _reliability(model: ModelResult) -> Table:
    assert model.calibration is not None
    bins, digits = model.calibration.bins, _digits(model)
    rows = [
        [
            f"{_plain(part.start, 7)} to {_plain(part.end, 7)}",
            _percent(part.share),
            *(number(share, digits) for share in (part.mean_score, part.observed.value)),
            ends(part.observed, digits),
        ]
        for part in bins
    ]
    titles = map(model.terms.say, ["scores", "of cases", "mean score", "observed rate"])
    note = _methods([part.observed for part in bins]).strip()
    return Table("Reliability", [*titles, _interval(model)], rows, "rrrrr", note)


def _net_benefit(model: ModelResult) -> Table:
    curve, bands = model.net_benefit, (model.net_benefit_band, model.interventions_avoided)
    assert curve is not None and bands[0] is not None and bands[1] is not None
    rows, digits = [], _digits(model)
    for risk in RISKS:
        place = curve["threshold"].index(risk)
        own, avoided = (_at(band, place) for band in bands)
        benefits = number(own.value, digits), ends(own, digits)
        everybody = number(curve["treat_all"][place], digits)
        rows.append([f"{risk:.0%}", *benefits, everybody, number(avoided.value, 3), ends(avoided)])
    note = (
        "For each case, when those from that risk up are treated. Avoided are the needless "
        "interventions that the model spares against treating all, net of the cases it misses."
    )
    header = ["risk", "model", _interval(model), "treat all", "avoided", _interval(model)]
    note += _methods([_at(bands[0], 0)])
    return Table("Net benefit over treating none", header, rows, "rrrrrr", note)


def _at(band: Any, place: int) -> Estimate:
    return estimate(band["value"][place], band["low"][place], band["high"][place], band["method"])


def _rate(figure: Estimate) -> list[str]:
    low, high = figure.low, figure.high
    span = "" if low is None or high is None else f"{_percent(low)} to {_percent(high)}"
    return [UNDEFINED if figure.value is None else _percent(figure.value), span]


def _percent(share: float) -> str:
    """To a tenth, or to two digits of a rare share. Only all shows as 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    if not 1e-8 <= share < 0.99995:
        return "<0.000001%" if share < 0.5 else ">99.99%"
    digits = 1 if 0.1 <= share < 0.9995 else max(2, -int(np.floor(np.log10(share))) - 1)
    return f"{share:.{digits}%}"


def _p_value(p_value: float | None) -> str:
    return "<0.0001" if p_value is not None and p_value < 0.0001 else number(p_value)


def _speller(scores: Sequence[float], wanted: int) -> Callable[[float], str]:
    """With the fewest digits, from three, at which that many of the scores still differ."""
    for digits in range(3, 18):
        if len({_plain(score, digits) for score in scores}) >= wanted:
            break
    return lambda score: _plain(score, digits)


def _plain(score: float, digits: int) -> str:
    if score and not 1e-6 <= abs(score) < 1e12:
        return f"{score:.{digits}g}"
    digits = max(digits, len(f"{abs(score):.0f}"))
    return np.format_float_positional(score, digits, fractional=False, trim="-")


def _basis_of_rates(model: ModelResult) -> str:
    if model.basis.options.prevalence is not None:
        return " The counts are the sample's; the rest is restated for the prevalence."
    return " The counts are unweighted; the rest is weighted." * model.basis.totals.is_weighted


def _digits(model: ModelResult) -> int:
    return 3 if model.basis.prevalence >= 0.05 else 4


def _rate_title(model: ModelResult) -> str:
    return model.terms.say("observed rate").removeprefix("observed ")


def _interval(model: ModelResult) -> str:
    return f"{model.basis.options.confidence * 100:g}% interval"


def _methods(figures: Sequence[Estimate]) -> str:
    return f" Intervals: {named}." if (named := methods(figures)) else ""
