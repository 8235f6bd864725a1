"""Fitted estimators among the scores of `evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from outroll.engines.rows.estimators import EstimatorScores, is_estimator
from outroll.engines.rows.request import Request
from outroll.messages.errors import InputError
from outroll.tables.backends import eager_frame


def with_estimators(request: Request) -> Request:
    """Each estimator is given `data` to score. A matrix is for them alone: it is no table."""
    given, data = request.scores, request.data
    if isinstance(given, list | tuple) and any(map(is_estimator, given[:20])):
        raise InputError("unnamed-estimator")
    named = {type(given).__name__: given} if is_estimator(given) else given
    if not isinstance(named, Mapping) or not any(map(is_estimator, named.values())):
        return request
    frame = eager_frame(data)
    if frame is None and _is_matrix(data):
        request = replace(request, data=None)
    elif frame is None:
        # A file's 01234 may have been a number or a text in fitting, and the wrong one is silent.
        raise InputError("no-rows-to-score.estimator")
    else:
        data = frame
        request = replace(request, data=frame)
    scores = {n: EstimatorScores(s, data) if is_estimator(s) else s for n, s in named.items()}
    return replace(request, scores=scores)


def _is_matrix(data: Any) -> bool:
    return type(data).__module__.partition(".")[0] in ("numpy", "scipy") and data.ndim == 2
