"""The keywords of `train` for a challenger: the model's own, unless others are given."""

import inspect
from collections.abc import Callable, Container, Mapping
from typing import Any, TypeVar

from outroll.api.train import train
from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.labelling import rule_of_classes
from outroll.stats.thresholds.rules import Rule, parse_threshold
from outroll.tables.labels.labels import Classes
from outroll.tables.names import matching
from outroll.tables.table import Table

Settings = dict[str, Any]
Result = TypeVar("Result")

TRAIN_DEFAULTS = {name: one.default for name, one in inspect.signature(train).parameters.items()}
_LISTS = ("ignore", "keep", "category")
_MONEY = {"earns", "costs", "value"}
_ROLES = ("id", "weight", "cluster", "split_by")
# What is given of the first takes the place of the model's own of the second.
_RIVALS = (
    (("random_split",), ("split_by", "cluster", "gap")),
    (("split_by", "cluster", "gap"), ("random_split",)),
    (("value",), ("earns", "costs")),
    (("earns", "costs"), ("value",)),
)
_UNMET_WISHES = {
    "cannot-split-by.constant": "split_by",
    "gap-without-dates": "gap",
    "gap-too-long": "gap",
    "small-class.gap": "gap",
}


def settings_for(model: TrainedModel, asked: Mapping[str, Any], table: Table) -> Settings:
    """Columns that are `asked` for join the model's lists, and other settings replace its own."""
    own = {
        k: v for k, v in (model.settings or _inferred(model, asked)).items() if k in TRAIN_DEFAULTS
    }
    own.setdefault("learners", model.learner)
    if own.get("treatment"):
        raise InputError("retrain-uplift")
    for given, replaced in _RIVALS:
        if any(name in asked for name in given):
            own = {name: one for name, one in own.items() if name not in replaced}
    if not (own.get("customers") or asked.get("customers")):
        own["threshold"] = _as_a_share(own.get("threshold"), model)
    # There is no reference among the learners to be not worse than.
    own["require"] = [one for one in _listed(own.get("require")) if "not-worse" not in one]
    for name in "id", "by":  # They only shape a report.
        if own.get(name) is not None and not matching(own[name], table.columns):
            del own[name]
    for role in (role for role in _ROLES if role not in asked):
        if own.get(role) is not None and not matching(own[role], table.columns):
            raise InputError("retrain-setting", file=table.name, column=own[role], option=role)

    settings = own | dict(asked) | _classes(model)
    named = {name: list(map(table.find, _listed(asked.get(name)))) for name in _LISTS}
    roles = [table.find(asked[role]) for role in _ROLES if role in asked]
    for name in _LISTS:
        overruled = named["keep"] + named["category"] if name == "ignore" else named["ignore"]
        stored = [c for one in _listed(own.get(name)) for c in matching(one, table.columns)]
        kept = [column for column in stored if column not in (*overruled, *roles)]
        settings[name] = list(dict.fromkeys(kept + named[name]))
    return settings


def other_columns(model: TrainedModel, settings: Settings, table: Table) -> list[str]:
    """Not to be learnt from. One that has come with the outcomes may betray them, and the tables
    that are to be scored may lack it."""
    idle = [
        c for one in model.held_out.get("idle_columns", ()) for c in matching(one, table.columns)
    ]
    used = (model.label, *model.columns, *idle, *settings["keep"], *settings["category"])
    return [column for column in table.columns if column not in (*used, *settings["ignore"])]


def tolerating(
    step: Callable[[Settings], Result], settings: Settings, asked: Container[str]
) -> Result:
    """A stored wish to split by time cannot hold for rows of one date, or of a few days."""
    try:
        return step(settings)
    except InputError as error:
        name = _UNMET_WISHES.get(error.reason.key)
        if name is None or name in asked:
            raise
    return tolerating(step, settings | {name: None}, asked)


def findings_of(model: TrainedModel, settings: Settings) -> list[Finding]:
    if model.settings:
        return []
    profile, is_weighted = (
        model._scorer.profile,
        settings.get("weight") or settings.get("prevalence"),
    )
    return [
        Finding(
            "settings-unknown",
            names=few(_listed(settings["learners"])),
            threshold_word=str(settings["threshold"]),
            weights=True if profile and profile.weighted and not is_weighted else None,
        )
    ]


def _inferred(model: TrainedModel, asked: Mapping[str, Any]) -> Settings:
    """What a file of format 1 or 2 shows of how it was trained."""
    scorer, values = model._scorer, model._values or model._stated_values
    is_chosen = asked.keys() & _MONEY or (values is not None and model.threshold != 0.5)
    return {
        "category": [one.column for one in scorer.features if one.kind == "category"],
        "calibrate": scorer.calibration is not None,
        "confidence": model.held_out.get("confidence", TRAIN_DEFAULTS["confidence"]),
        "value": None if values is None else str(values),
        "threshold": "profit" if is_chosen else min(model.threshold, 1.0),
    }


def _classes(model: TrainedModel) -> Settings:
    rule = rule_of_classes(Classes(model.positive, model.negative))
    return {"positive": model.positive, "negative": rule.negative}


def _as_a_share(threshold: Any, model: TrainedModel) -> Any:
    """top=500 spoke of as many rows as were held out then. The challenger has another number."""
    if "top" not in str(threshold).lower() or not (cells := model.held_out.get("confusion")):
        return threshold
    rule = parse_threshold(threshold, None, None)
    if not isinstance(rule, Rule) or rule.count is None:
        return threshold
    return f"top={min(100 * rule.count / sum(cells.values()), 100):.4g}%"


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int) else list(given or ())
