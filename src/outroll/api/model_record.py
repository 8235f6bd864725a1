"""What a model keeps of the run that made it, beside what it needs to score."""

import json
from typing import Any

import numpy as np

from outroll.api.arguments import Given
from outroll.api.evaluation import Evaluation
from outroll.api.inputs.training_table import TrainingTable
from outroll.api.model import Model
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import Unfit
from outroll.messages.errors import Finding, Severity
from outroll.messages.fields import PERSONAL
from outroll.model.trained import Scorer
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.money.cell_values import CellValues
from outroll.tables.table import Table
from outroll.training.refit import Refitted

# The keywords of `train` that would shape a model of other rows too.
_SETTINGS = (
    *("positive", "negative", "drop_missing", "id", "weight", "cluster", "by", "treatment"),
    *("ignore", "keep", "category", "learners", "effort", "refit", "normalize", "calibrate"),
    *("test_size", "split_by", "folds", "random_split", "gap", "seed", "confidence"),
    *("threshold", "earns", "costs", "value", "customers", "fixed_cost", "prevalence", "require"),
    "currency",
)
# These speak of the test rows or of figures that a list does not show. `miscalibrated` is told
# where a list counts on the probabilities.
_NOT_OF_THE_MODEL = {
    *("new-gaps", "out-of-range", "shifted-column", "unseen-category", "miscalibrated"),
    *("accuracy-trap", "learner-skipped", "rule-not-met", "same-ranking"),
}
# Such columns taught nothing, but in later rows they may.
_IDLE = Unfit.CONSTANT, Unfit.EMPTY, Unfit.TOO_MANY


def model_of(
    evaluation: Evaluation,
    scorer: Scorer,
    refitted: Refitted | None,
    table: TrainingTable,
    options: Options,
    given: Given,
) -> Model:
    assert evaluation.training is not None
    chosen, values = evaluation.training.chosen, options.cell_values
    return Model(
        learner=chosen,
        label=table.roles["label"],
        positive=table.classes.positive,
        negative=table.classes.negative,
        threshold=(refitted or evaluation[chosen]).threshold,
        held_out=_headline(evaluation, refitted),
        _scorer=scorer,
        _sources=table.inputs,
        _values=_list_values(values, evaluation, table),
        _stated_values=None if values is None or values.by_row else values,
        settings=_settings(given),
        warnings=_warnings(evaluation, table.table),
        _passed=evaluation.passed,
    )


def _headline(evaluation: Evaluation, refitted: Refitted | None) -> dict[str, Any]:
    best = evaluation.best
    figures = {
        "rows": evaluation.rows,
        "positives": evaluation.positives,
        "confidence": evaluation.confidence,
        "auc": _plain(best.auc),
        "dice": best.dice.verdict.value,
        "confusion": best.confusion,
        "miscalibrated": any(one.code == "miscalibrated" for one in evaluation.findings),
        "refitted": refitted is not None,
    }
    left_out = evaluation.training.left_out if evaluation.training else ()
    if idle := [one.column for one in left_out if one.reason in _IDLE]:
        figures["idle_columns"] = idle
    if best.effect is not None:
        figures["effect"] = {
            key: _plain(getattr(best.effect, key)) for key in ("average", "flagged", "qini")
        }
    if refitted is not None:
        figures["flagged"] = refitted.flagged
    if best._basis.options.drift is not None:  # A check asks whether one period differs.
        figures["auc_of_rows"] = _plain(best._basis.varied(drift=None).auc_estimate())
    return figures


def _plain(auc: Estimate) -> dict[str, float | None]:
    return {key: getattr(auc, key) for key in ("value", "low", "high", "se")}


def _list_values(
    values: CellValues | None, evaluation: Evaluation, table: TrainingTable
) -> CellValues | None:
    """Only values that a new table can give, and that are known before the outcome.

    Those that are the same for all rows would tell an ordinary list nothing.
    """
    money = evaluation.best.money
    if values is None or values.has_arrays or money is None:
        return None
    if evaluation.best.effect is not None:
        return None if table.has_values_in_hindsight() else values
    return None if money.expected_value is None else values


def _settings(given: Given) -> dict[str, Any]:
    """Those that are plain values. An array holds rows, and a user's own learner is code."""
    plain = {}
    for name in _SETTINGS:
        try:
            plain[name] = json.loads(
                json.dumps(vars(given)[name], allow_nan=False, default=_scalar)
            )
        except (TypeError, ValueError):
            continue
    if isinstance(value := plain.get("value"), dict) and list in map(type, value.values()):
        del plain["value"]
    return plain


def _scalar(value: Any) -> Any:
    if not isinstance(value, np.generic):
        raise TypeError(value)
    return value.item()


def _warnings(evaluation: Evaluation, table: Table) -> tuple[Finding, ...]:
    """How the training file was laid out is nothing to a later list."""
    passed_over = _NOT_OF_THE_MODEL | {one.code for one in table.findings}
    kept = [
        one
        for one in evaluation.findings
        if one.severity is Severity.WARNING and one.code not in passed_over
    ]
    # Nor is a leak that the model never learnt from.
    left_out = evaluation.training.left_out if evaluation.training else ()
    gone = [one.column for one in left_out if one.reason is Unfit.A_LEAK]
    kept = [one for one in kept if one.fields.get("column") not in gone]
    if failed := [one.condition for one in evaluation.requirements if not one.met]:
        kept.insert(0, Finding("model-rejected", names=failed))
    return tuple(one.without(PERSONAL) for one in kept)
