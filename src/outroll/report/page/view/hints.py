"""The scripts' sentences that name an option."""

from outroll.messages.message import Message
from outroll.messages.voices import Remedy, current_voice
from outroll.report.page.view.view import View


class _Blank(str):
    """Stands for a number that the scripts fill in, so Python's voice must not quote it."""

    __repr__ = str.__str__


def hints(view: View) -> dict[str, str]:
    """The scripts fill in @earns, @costs, @values and @fixed."""
    best, voice = view.evaluation.best, current_voice()
    options, by_row = best._basis.options, best.money and best.money.row_values
    cells = [Remedy("value", by_row or "@values")]
    amounts = [Remedy("earns", _Blank("@earns")), Remedy("costs", _Blank("@costs"))]
    if by_row:
        amounts = cells
        if view.amounts:
            amounts = [Remedy(name, str(one)) for name, one in view.amounts._asdict().items()]
    # A threshold that was given would stay. A limit on the number flagged should.
    is_given = options.threshold is not None or options.cutoffs or options.own_thresholds
    is_by_profit = best.choice is not None and best.choice.rule == "profit"
    is_in_the_way = is_given and not (options.limited or is_by_profit)
    last = [Remedy("threshold", "profit")] * bool(is_in_the_way)

    def fair(*settings: Remedy) -> str:
        said = voice.settings([[*settings, *last]])
        return str(Message("hint.fair", settings=Message("as-said", word=said)))

    fixed = Remedy("fixed_cost", _Blank("@fixed"))
    return {
        "search": str(Message("hint.search")),
        "amounts": fair(*amounts),
        "amountsAndFixed": fair(*amounts, fixed),
        "cells": fair(*cells),
        "cellsAndFixed": fair(*cells, fixed),
        "inApp": str(Message("hint.fair-in-app")),
    }
