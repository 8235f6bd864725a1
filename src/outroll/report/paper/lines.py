"""The lines of the results table. The methods paragraph names the methods of these very figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.non_inferiority import (
    NonInferiority,
    ReferenceVerdict,
    may_be_within_margin,
)
from outroll.evaluation.comparisons.swaps import is_chosen_here
from outroll.evaluation.figures.at_bound import AtBound
from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import UNDEFINED, amount, digits_apart, money_text, number, p_number
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.thresholds import threshold_label
from outroll.report.paper.roc import LINES
from outroll.stats.intervals.estimate import Estimate

_METRICS = {
    **{key: key for key in ("recall", "specificity", "precision", "npv", "accuracy")},
    "lr_positive": "likelihood ratios",
    "lr_negative": "likelihood ratios",
}
_CELLS = {
    "tp": "True positives",
    "fn": "False negatives",
    "fp": "False positives",
    "tn": "True negatives",
}
_CALIBRATION = {
    "brier": ("Brier score", "the Brier score"),
    "slope": ("Calibration slope", "the calibration slope"),
    "intercept": ("Calibration intercept", "the calibration intercept"),
    "observed_over_expected": ("Observed over expected (O/E)", "O/E"),
    **{key: (key.upper(), key.upper()) for key in ("ici", "e50", "e90")},
}


class Line(NamedTuple):
    title: str
    # One for each model. None is for a figure that the model does not have.
    cells: Sequence[Estimate | str | None]
    # What a sentence calls the figure.
    subject: str = ""
    is_money: bool = False

    @property
    def texts(self) -> tuple[str, ...]:
        return self.title, *(spelled(cell, self.is_money) for cell in self.cells)


def spelled(cell: Estimate | str | None, is_money: bool = False, digits: int = 3) -> str:
    if not isinstance(cell, Estimate):
        return UNDEFINED if cell is None else cell
    digits = digits_apart(cell, digits, "f")
    # Engines differ in the last bits of a sum, which must not tip a figure such as 0.3125.
    numbers = (x and float(f"{x:.12g}") for x in (cell.value, cell.low, cell.high))
    value, low, high = (
        (money_text(x) if is_money else number(x, digits)).replace("-", "−") for x in numbers
    )
    return value if cell.low is None else f"{value} ({low} to {high})"


def yardstick(evaluation: Assessment) -> ModelResult:
    """The model that the others are set against."""
    reference = evaluation.best._basis.options.reference
    return evaluation.best if reference is None else evaluation[reference]


def shown_models(evaluation: Assessment) -> list[ModelResult]:
    """In the order given, but a trained model that was chosen comes first.

    Of too many, they are the best, the reference and those with the highest AUC.
    """
    kept = evaluation.best, yardstick(evaluation)
    ranked = sorted(evaluation.models, key=lambda m: (m not in kept, -round(m._basis.auc, 13)))
    shown = [model for model in evaluation.models if model in ranked[: len(LINES)]]
    return sorted(shown, key=lambda m: bool(evaluation.training) and m is not evaluation.best)


def graded_models(evaluation: Assessment) -> list[ModelResult]:
    """Those whose grades can be tested. Without any, the rates are the same for all."""
    graded = [model for model in shown_models(evaluation) if model.grades]
    return [model for model in graded if model._basis.is_probability] or graded[:1]


def sample_size(evaluation: Assessment) -> str:
    """Not "cases", which to a clinician are the positives."""
    return f"{evaluation.rows:,} {'held-out ' * bool(evaluation.training)}observations"


def bound_subject(model: ModelResult, bound: AtBound) -> str:
    given = "share flagged" if bound.given == "flagged" else model._terms.word(bound.given)
    return f"{model._terms.word(bound.metric)} at a {given} of {bound.bound:.4g}"


def lines(evaluation: Assessment) -> list[Line]:
    models = shown_models(evaluation)
    every = (
        *_ranking(models),
        *_at_threshold(models),
        *_calibration(models),
        *_money(models),
        *_differences(evaluation, models),
    )
    return [line for line in every if any(cell is not None for cell in line.cells)]


def _ranking(models: Sequence[ModelResult]) -> Iterator[Line]:
    yield Line("AUC", [model.auc for model in models], "the AUC")
    yield Line("Gini", [model.gini for model in models], "the Gini")
    yield Line("Kolmogorov-Smirnov (KS)", [model.ks for model in models], "KS")
    yield Line("p, against chance", [p_number(model.dice.p_value) for model in models])


def _at_threshold(models: Sequence[ModelResult]) -> Iterator[Line]:
    word = models[0]._terms.word
    cuts = [f"{'≤' if m.lower else '≥'} {threshold_label(m)}" for m in models]
    yield Line("Threshold", cuts)
    for cell, title in _CELLS.items():
        yield Line(title, [amount(model.confusion[cell]) for model in models])
    titles = {metric.key: metric.title for metric in figures.metrics(models[0])}
    for key, subject in _METRICS.items():
        yield Line(titles[key], [model.metrics[key] for model in models], word(subject))
    for key in ("recall", "specificity"):
        expected = _each([model.cross_fitted for model in models], key)
        yield Line(f"{word(key.capitalize())}, cross-fitted", expected, word(key))
    if bound := models[0].at_bound:
        subject = bound_subject(models[0], bound)
        yield Line(subject[0].upper() + subject[1:], [m.at_bound for m in models], subject)


def _calibration(models: Sequence[ModelResult]) -> Iterator[Line]:
    for key, (title, subject) in _CALIBRATION.items():
        yield Line(title, _each([model.calibration for model in models], key), subject)


def _money(models: Sequence[ModelResult]) -> Iterator[Line]:
    for key, title, subject in (
        ("profit", "Profit", "profit"),
        ("gain", "Gain over no model", "gain"),
        ("cross_fitted_gain", "Gain, cross-fitted", "gain"),
    ):
        yield Line(title, _each([model.money for model in models], key), subject, True)


def _differences(evaluation: Assessment, models: Sequence[ModelResult]) -> Iterator[Line]:
    base, word = yardstick(evaluation).name, models[0]._terms.word
    pairs = {frozenset((pair.a, pair.b)): pair for pair in evaluation.comparisons}
    own = [pairs.get(frozenset((model.name, base))) for model in models]
    p_title = "p, Holm-adjusted" if len(pairs) > 1 else "p"

    def compared(title: str, subject: str, difference: str, p_value: str) -> Iterator[Line]:
        """The last two are paths in a `Comparison`."""
        differences = [
            _negated(found) if pair and pair.a == base else found
            for pair, found in zip(own, _each(own, difference), strict=True)
        ]
        yield Line(f"{title} less that of {quoted(base)}", differences, f"differences in {subject}")
        yield Line(f"{p_title}, for {subject}", _p_values(own, p_value))

    yield from compared("AUC", "AUC", "auc_difference", "p_adjusted")
    by_model = {one.model: one for one in evaluation.non_inferiority}
    tests, margin = [by_model.get(m.name) for m in models], models[0]._basis.options.margin
    # The verdict must stand beside the interval that it rests on, which may be wider.
    if any(
        test and pair and _width(test.difference) > _width(pair.auc_difference) + 1e-9
        for test, pair in zip(tests, own, strict=True)
    ):
        title = "The same difference, for non-inferiority"
        yield Line(title, _each(tests, "difference"), "non-inferiority")
    yield Line(f"Non-inferiority, margin {margin:g}", list(map(_standing, tests)))
    yield Line(f"{p_title}, one-sided", _p_values(tests, "p_adjusted"))
    for key in ("recall", "specificity"):
        paths = f"at_thresholds.{key}.difference", f"at_thresholds.{key}.p_adjusted"
        difference, p_value = compared(word(key.capitalize()), word(key), *paths)
        yield difference
        # McNemar's test takes the thresholds as given, and would contradict a widened interval.
        if not any(map(is_chosen_here, models)):
            yield p_value


def _standing(test: NonInferiority | None) -> str | None:
    """To a referee, "worse" would say that the fall is beyond the margin."""
    if test is None:
        return None
    return ReferenceVerdict.UNDECIDED.value if may_be_within_margin(test) else test.verdict.value


def _each(holders: Iterable[object], path: str) -> list[Any]:
    return [None if holder is None else attrgetter(path)(holder) for holder in holders]


def _p_values(holders: Iterable[object], path: str) -> list[str | None]:
    return [None if p is None else p_number(p) for p in _each(holders, path)]


def _width(figure: Estimate) -> float:
    return 0.0 if figure.low is None or figure.high is None else figure.high - figure.low


def _negated(figure: Estimate) -> Estimate:
    value, low, high = (x and -x for x in (figure.value, figure.high, figure.low))
    return replace(figure, value=value, low=low, high=high)
