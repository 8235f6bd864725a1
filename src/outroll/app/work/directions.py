"""Finds a ticked score that plainly runs the other way. The form asks about it, and flips none."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import outroll
from outroll.app.runs.settings import OF_READING, Settings
from outroll.app.work.preview import head_of
from outroll.evaluation.findings.findings import is_inverted
from outroll.messages.errors import InputError


def running_backwards(name: str, path: Path, settings: Settings) -> dict[str, float]:
    """For each such score that she has not confirmed, its AUC if it were turned."""
    # Under a trial the scores rank what a contact changes, of which the label alone says nothing.
    if not (settings.has_scores and settings.positive) or settings.treatment:
        return {}
    names = *OF_READING, "label", "positive", "negative", "weight", "order"
    rows = Settings(**{name: getattr(settings, name) for name in names})
    aucs = {
        score: _turned_auc(name, path, rows, score, score in settings.lower)
        for score in settings.scores or ()
        if score not in settings.as_it_is
    }
    return {score: auc for score, auc in aucs.items() if auc is not None}


@lru_cache(1000)
def _turned_auc(name: str, path: Path, rows: Settings, score: str, is_lower: bool) -> float | None:
    try:
        model = outroll.evaluate(
            rows.label,
            score,
            data=head_of(name, path, rows.reading)[0],
            positive=rows.positive,
            negative=rows.negative or None,
            weight=rows.weight or None,
            order=replace(rows, scores=[score]).orders_of_scores or None,
            lower=is_lower or None,
            drop_missing=True,
        ).best
    except InputError:  # The run will say why.
        return None
    return 1 - float(model.auc) if is_inverted(model) else None
