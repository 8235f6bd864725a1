"""The rows of the table that sets runs side by side. Every figure is one that a run has stored."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from outroll.app.controls import COUNTS, LABELS
from outroll.app.runs.run import Run
from outroll.evaluation.assessment import Kind
from outroll.messages.numbers import UNDEFINED, amount, percentage
from outroll.report.content.uplift import points
from outroll.report.page.filters import decimal
from outroll.report.page.theme import Theme

_METRICS = {
    "recall": "Recall: of the real ones, the share found",
    "specificity": "Specificity: of the others, the share left alone",
    "precision": "Precision: of the flagged, the share that is real",
    "flagged": "Flagged: the share of all rows",
}
# A keyword goes by its control's label, unless that would not tell it from another.
_TITLES = LABELS | {
    "ignore": "Columns unticked",
    "keep": "Columns taken as they are",
    "category": "Numbers read as categories",
    "test_size": "Share held out",
    "test_sheet": "Sheet held out",
    "test_table": "Table held out",
    "split_by": "Latest rows held out, by",
    "random_split": "Held out at random",
    "folds": "Folds",
    "anyway": "Made despite a broken column",
}


class Cell(NamedTuple):
    text: str
    interval: str = ""


Rows = dict[str, list[Cell]]


def tables(runs: Sequence[Run]) -> dict[str, Rows]:
    """`on_new_rows` is empty unless a threshold was chosen on the rows that judge it."""
    fair = [_at_threshold(run, is_cross_fitted=True) for run in runs]
    is_chosen = fair != list(map(_at_threshold, runs))
    fair = [_way_of_choosing(run) | cells for run, cells in zip(runs, fair, strict=True)]
    choices = _table([choices_of(run) for run in runs])
    return {
        "figures": _table([_figures_of(run) for run in runs]),
        "on_new_rows": _table(fair) if is_chosen else {},
        "differences": {title: cells for title, cells in choices.items() if len(set(cells)) > 1},
    }


def choices_of(run: Run) -> dict[str, Cell]:
    settings, said = run.settings, {"File": run.file_name}
    if settings.is_matrix:
        said = {title: getattr(settings, cell) for cell, title in COUNTS.items()}
    of_orders = run.orders["keywords"] if run.orders else {}
    for keyword, value in (of_orders | run.judged_with).items():
        if keyword in _TITLES:
            spelled = ", ".join(value) if isinstance(value, list) else str(value)
            said[_TITLES[keyword]] = "yes" if value is True else spelled
    if "value" in run.keywords and settings.earning:
        times = f" × {settings.earning_column}" if settings.earning_column else ""
        said |= {LABELS["earns"]: settings.earning + times, LABELS["costs"]: settings.cost or "0"}
    return {title: Cell(text) for title, text in said.items()}


def _table(columns: list[dict[str, Cell]]) -> Rows:
    titles = dict.fromkeys(title for column in columns for title in column)
    return {title: [column.get(title, Cell(UNDEFINED)) for column in columns] for title in titles}


def _figures_of(run: Run) -> dict[str, Cell]:
    assert run.summary is not None
    document, best = run.document, run.best
    rows = f"{amount(document['rows'])} rows, {amount(document['positives'])} of them yes"
    cells = {
        "Model": Cell(best["name"]),
        "Judged on": Cell(rows, document["origin"].get("split", "")),
    }
    if run.kind is Kind.SCORES:
        cells["AUC: how often it ranks a yes above a no"] = _cell(best["auc"], decimal)
    if run.kind is not Kind.CLASSES:
        cells["Threshold"] = Cell(run.summary["threshold"])
    return cells | _at_threshold(run)


def _way_of_choosing(run: Run) -> dict[str, Cell]:
    assert run.summary is not None
    if run.kind is Kind.CLASSES:
        return {}
    own, money = run.summary["threshold"], run.best["money"] or {}
    if run.best.get("cross_fitted") or money.get("cross_fitted_gain"):
        return {"Threshold": Cell("Chosen afresh", f"not always {own}")}
    return {"Threshold": Cell(own, "not chosen on the judged rows, so as above")}


def _at_threshold(run: Run, is_cross_fitted: bool = False) -> dict[str, Cell]:
    best = run.best
    if run.kind is Kind.UPLIFT:
        cells = _of_a_trial(best["effect"])
    else:
        metrics = ((is_cross_fitted and best.get("cross_fitted")) or best)["metrics"]
        cells = {title: _cell(metrics[key], percentage) for key, title in _METRICS.items()}
    if money := best["money"]:
        theme = Theme(currency=run.judged_with.get("currency"))
        gain = (is_cross_fitted and money.get("cross_fitted_gain")) or money["gain"]
        # Sums of another meaning, or for another number of customers, get a row of their own.
        what = "Gain in the trial" if run.kind is Kind.UPLIFT else "Gain"
        rival = "picking as many by dice" if money["baseline"] == "dice" else "no model"
        customers = money.get("customers")
        whom = f"for {amount(customers)} customers" if customers else "on those rows"
        cells[f"{what} over {rival}, {whom}"] = _cell(gain, lambda x: theme.money(x, True))
    return cells


def _of_a_trial(effect: dict[str, Any]) -> dict[str, Cell]:
    return {
        "Qini: how well it finds whom a contact changes": _cell(effect["qini"], decimal),
        "Effect of a contact on all, in points": _cell(effect["average"], points),
        "Effect of a contact on the flagged, in points": _cell(effect["flagged"], points),
        _METRICS["flagged"]: Cell(percentage(effect["flagged_share"])),
    }


def _cell(figure: dict[str, Any], spell: Callable[[float | None], str]) -> Cell:
    ends = "" if figure["low"] is None else f"{spell(figure['low'])} to {spell(figure['high'])}"
    return Cell(spell(figure["value"]), ends)
