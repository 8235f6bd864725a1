"""A trained run's model and held-out rows, at the threshold that the user has kept."""

import math
import tempfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import outroll
from outroll.app.runs.damage import whole
from outroll.app.runs.run import HELD_OUT, MODEL, Run
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request
from outroll.model.call_list.held_out import write_held_out
from outroll.model.call_list.scored_columns import PROBABILITIES, score_column
from outroll.tables.limits import SHEET_ROWS
from outroll.tables.read.reading import open_table

if TYPE_CHECKING:
    from outroll.api.model import Model

# Scored Labels, Scored Probabilities and Correct; or, of an uplift model, the first and Uplift.
_ADDED_COLUMNS, _ADDED_TO_A_TRIAL = 3, 2


def model_of(run: Run) -> "Model":
    return _loaded(run.results / MODEL)


@lru_cache(2)
def _loaded(path: Path) -> "Model":
    return outroll.load(path)


def save_model(run: Run, folder: Path) -> Path:
    model = model_of(run)
    if (threshold := run.kept_threshold) is not None:
        held_out, rows = dict(model.held_out), run.results / HELD_OUT
        if rows.exists() and not model._scorer.is_uplift:
            names = "positive", "negative", "weight", "missing"
            given = {name: run.keywords[name] for name in names if name in run.keywords}
            judged = outroll.evaluate(
                model.label, PROBABILITIES, data=rows, threshold=threshold, **given
            )
            held_out["confusion"] = judged.best.confusion
        if "flagged" in held_out:  # It was fitted again, and those rows have another fit's scores.
            held_out["flagged"] = None
        model = replace(model, threshold=threshold, held_out=held_out)
    model.save(folder / MODEL)
    return folder / MODEL


def save_held_out(run: Run, folder: Path) -> Path:
    """As `train` writes them to `scored`: a workbook, unless Excel could not hold them."""
    tempfile.tempdir = str(folder)
    try:
        model, table = (
            replace(model_of(run), _sources=()),
            open_table(whole(run.results / HELD_OUT)),
        )
        positive, negative = run.keywords["positive"], run.keywords.get("negative")
        scores = score_column(model)
        request = Request(model.label, scores, positive, False, {}, negative=negative)
        rows, _, _ = read_whole(request, table.without(model._scorer.missing))
        assert rows.table is not None
        added = _ADDED_TO_A_TRIAL if model._scorer.is_uplift else _ADDED_COLUMNS
        rows.table.columns = table.columns[:-added]
        path = folder / ("held-out.xlsx" if len(rows) <= SHEET_ROWS else "held-out.csv")
        # Not the model's own, since these scores may be those of an earlier fit.
        threshold = run.best["threshold"] if run.kept_threshold is None else run.kept_threshold
        write_held_out(path, model, rows, scores, math.inf if threshold is None else threshold)
        return path
    finally:
        tempfile.tempdir = None
