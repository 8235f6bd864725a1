"""How far the opening has to shrink to print on one sheet.

A page cannot measure its printed self, so the heights are estimates: in pixels before shrinking,
for a wide font.
"""

import math

from outroll.evaluation.assessment import Kind
from outroll.report.content import wording
from outroll.report.content.answers import answers
from outroll.report.content.sections import DRIVERS_FIRST
from outroll.report.page.view.view import View

# Inside the margins, the height of US Letter, which is shorter than A4, less a little to spare.
_SHEET_HEIGHT = 930
# Any smaller could not be read, and so takes a second sheet.
_LARGEST, _SMALLEST = 0.66, 0.45


def sheet_zoom(view: View) -> float:
    height = _heading(view) + _verdicts(view) + _findings(view) + _drivers(view) + _figures(view)
    return round(min(max(_SHEET_HEIGHT / height, _SMALLEST), _LARGEST), 3)


def _lines(text: str, length: int) -> int:
    return math.ceil(len(text) / length)


def _heading(view: View) -> int:
    evaluation = view.evaluation
    said = [view.subject, view.yes, view.no, str(evaluation.origin.get("file", ""))]
    said += [wording.hold_out(evaluation.training)] if evaluation.training else []
    is_restated = evaluation.best._basis.options.prevalence is not None
    lead = 1 + is_restated + _lines(" ".join(said), 115)
    return 30 * _lines(view.theme.title or view.subject, 65) + 22 * lead


def _verdicts(view: View) -> int:
    every = answers(view.evaluation, view.money).values()
    cards = [21 * _lines(one.headline, 26) + 19 * _lines(one.detail, 37) for one in every]
    is_stacked = bool(view.evaluation.non_inferiority) and not view.evaluation.training
    # At a moved threshold, a verdict on money says which one it is for.
    scope = 45 * bool(view.evaluation.best.money and view.evaluation._kind is Kind.SCORES)
    return (55 + max(cards)) * (2 if is_stacked else 1) + scope


def _findings(view: View) -> int:
    texts = [one.text for one in view.plain_warnings]
    texts += [
        f"failed Required: {one.condition}. Found for {view.called(one.model)}: {one.found}."
        for one in view.evaluation.requirements
    ]
    return 55 * bool(texts) + sum(11 + 20 * _lines(text, 130) for text in texts)


def _drivers(view: View) -> int:
    training = view.evaluation.training
    if not (drivers := training.drivers[:DRIVERS_FIRST] if training else ()):
        return 0
    caption = max(_lines(one.summary, 40) for one in drivers)
    bands = max(sum(min(_lines(band.name, 22), 4) for band in one.bands) for one in drivers)
    return 115 + 19 * caption + 18 * bands


def _figures(view: View) -> int:
    """The cards from the threshold down, and the footer."""
    money, names = view.evaluation.best.money, 19 * (len(view.yes + view.no) // 16)
    if view.evaluation._kind is not Kind.SCORES:
        return 680 + names
    legend = 0 if view.evaluation.training else 18 * _lines("".join(view.model_names.values()), 30)
    return 580 + names + legend + (0 if money is None else 400 if money.row_values else 320)
