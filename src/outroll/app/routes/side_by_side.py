"""The rows of the table that sets runs side by side. Every figure is one that a run has stored."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from outroll.app.controls import LABELS
from outroll.app.runs.run import Run
from outroll.messages.numbers import UNDEFINED, amount, percentage
from outroll.report.page.filters import decimal
from outroll.report.page.theme import Theme

_METRICS = {
    "recall": "Recall: of the real ones, the share found",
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
    "split_by": "Latest rows held out, by",
    "random_split": "Held out at random",
    "folds": "Folds",
    "anyway": "Made despite a broken column",
}


class Cell(NamedTuple):
    text: str
    interval: str = ""


Rows = dict[str, list[Cell]]


def figures(runs: Sequence[Run]) -> Rows:
    return _table([_figures_of(run) for run in runs])


def differences(runs: Sequence[Run]) -> Rows:
    rows = _table([choices_of(run) for run in runs])
    return {title: cells for title, cells in rows.items() if len(set(cells)) > 1}


def choices_of(run: Run) -> dict[str, Cell]:
    settings, said = run.settings, {"File": run.file_name}
    for keyword, value in run.keywords.items():
        if keyword in _TITLES and keyword != "value":
            spelled = ", ".join(value) if isinstance(value, list) else str(value)
            said[_TITLES[keyword]] = "yes" if value is True else spelled
    if "value" in run.keywords and run.parent is None:
        times = f" × {settings.earning_column}" if settings.earning_column else ""
        said |= {LABELS["value"]: settings.earning + times, "A contact costs": settings.cost or "0"}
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
        "AUC: how often it ranks a yes above a no": _cell(best["auc"], decimal),
        "Threshold": Cell(run.summary["threshold"]),
    }
    # A threshold that was chosen on the judged rows flatters them.
    fair = best.get("cross_fitted") or best
    cells |= {title: _cell(fair["metrics"][key], percentage) for key, title in _METRICS.items()}
    if money := best["money"]:
        theme = Theme(currency=run.keywords.get("currency"))
        gain = money.get("cross_fitted_gain") or money["gain"]
        cells["Gain over no model, on those rows"] = _cell(gain, lambda x: theme.money(x, True))
    return cells


def _cell(figure: dict[str, Any], spell: Callable[[float | None], str]) -> Cell:
    ends = "" if figure["low"] is None else f"{spell(figure['low'])} to {spell(figure['high'])}"
    return Cell(spell(figure["value"]), ends)
