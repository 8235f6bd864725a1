"""A check's advice as buttons, and what they do."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from outroll.app.context import App, TheApp, TheForm, TheRun
from outroll.app.routes.drafts import start
from outroll.app.runs.run import LONGEST_NAME, Command, Run
from outroll.app.screens import go_to
from outroll.messages.errors import InputError
from outroll.messages.numbers import threshold_text
from outroll.messages.text import listed, quoted
from outroll.monitoring.advice import Action, Reason

router = APIRouter(prefix="/runs/{run_id}/advice")

_MOST_COLUMNS = 3
_RETRAINED = ", retrained"
# On such rows a challenger would learn nothing, or learn the fault.
_UNFIT_TO_LEARN = (
    Reason.OWN_ROWS,
    Reason.LOST_CLASS,
    Reason.SWAPPED,
    Reason.PENDING,
    Reason.TOP_OF_LIST,
    Reason.LEAK,
)


class Step(NamedTuple):
    """A link, or with `fields` a form to post. Without an address, it has been taken."""

    words: str
    address: str = ""
    fields: dict[str, str] | None = None


def steps_of(check: Run, model: Run | None) -> list[Step]:
    """The first is the advice itself."""
    if check.command is not Command.CHECK or not check.summary or model is None:
        return []
    advice = check.document["advice"]
    steps = list(_advised(advice, check, model))
    may_learn = check.document["performance"] and advice.get("reason") not in _UNFIT_TO_LEARN
    if may_learn and advice["action"] != Action.TRAIN_AGAIN:
        steps.append(Step("See whether a new model does better", _to(check, "retrain"), {}))
    return steps


def _advised(advice: dict[str, Any], check: Run, model: Run) -> Iterator[Step]:
    """Early releases gave no reason and no columns."""
    home, columns = f"/runs/{model.id}", advice.get("columns", ())
    match advice["action"]:
        case Action.TRAIN_AGAIN:
            yield Step("Train again", _to(check, "retrain"), {})
        case Action.MOVE_THRESHOLD:
            text = threshold_text(advice["threshold"])
            if model.kept_threshold == advice["threshold"]:
                yield Step(f"Lists and checks now use {text}")
            else:
                yield Step(f"Move the threshold to {text}", _to(check, "threshold"), {})
        case Action.GIVE_VALUES:
            yield Step("Say what a hit earns", f"/runs/{check.id}/repeat", {})
        case Action.MEND:
            yield Step("Check the mended table", f"{home}/checks")
            if advice["reason"] == Reason.BROKEN_COLUMNS:
                words = f"Check without comparing {listed(columns, _MOST_COLUMNS)}"
                yield Step(words, _to(check, "ignore"), {})
            elif check.document["performance"]:
                yield Step("Choose another outcome column", f"/runs/{check.id}/repeat", {})
        case Action.STOP:
            yield Step("Start again with other columns", "/")
        case Action.WAIT if advice.get("reason") == Reason.NEEDS_TRIAL:
            yield Step("These rows are such results: judge the model", _to(check, "trial"), {})
            yield Step("Make a list with a control group", f"{home}/lists")
        case Action.WAIT:
            for name in (
                columns[:_MOST_COLUMNS] if advice.get("reason") == Reason.NO_OUTCOMES else ()
            ):
                yield Step(f"The outcomes are in {quoted(name)}", _to(check, "label"), {"of": name})
            yield Step("Check a later table", f"{home}/checks")
        case _:
            yield Step("Make a call list", f"{home}/lists")


def _to(check: Run, step: str) -> str:
    return f"/runs/{check.id}/advice/{step}"


@router.post("/retrain")
def retrain(app: TheApp, check: TheRun) -> Response:
    model = _model_of(app, check)
    stem = re.sub(rf"{_RETRAINED}( \(\d+\))?$", "", model.name)[: LONGEST_NAME - 20]
    settings = replace(check.settings, ignore=[], period="")
    wanted = replace(check, name=stem + _RETRAINED, command=Command.RETRAIN, settings=settings)
    with app.store.lock:
        # A second click leads to the same retraining.
        for one in app.store.children(model.id):
            is_same = one.command is Command.RETRAIN and one.settings == settings
            if is_same and _share_table(one, check) and not _is_outdated(one, model):
                return go_to(one)
        return started(app, wanted)


@router.post("/trial")
def judge_by_a_trial(app: TheApp, check: TheRun) -> Response:
    """It leads to a form, since only she knows who was contacted."""
    _model_of(app, check)
    settings = replace(check.settings, ignore=[], period="")
    return go_to(app.store.repeat(replace(check, command=Command.EVALUATE, settings=settings)))


@router.post("/threshold")
def move_threshold(app: TheApp, check: TheRun) -> Response:
    model, advice = _model_of(app, check), check.document["advice"]
    if advice["action"] != Action.MOVE_THRESHOLD:
        raise InputError("run-lacks.threshold")
    app.store.change(model.id, kept_threshold=advice["threshold"])
    return go_to(check)


@router.post("/label")
def name_the_outcomes(app: TheApp, check: TheRun, form: TheForm) -> Response:
    _model_of(app, check)
    settings = replace(check.settings, label="".join(form.get("of", ())))
    return started(app, replace(check, settings=settings))


@router.post("/ignore")
def ignore_columns(app: TheApp, check: TheRun) -> Response:
    _model_of(app, check)
    ignore = [*check.settings.ignore, *check.document["advice"].get("columns", ())]
    return started(app, replace(check, settings=replace(check.settings, ignore=ignore)))


def _model_of(app: App, check: Run) -> Run:
    if check.command is not Command.CHECK or check.summary is None:
        raise InputError("no-such-page")
    if (model := app.parent_of(check)) is None:
        raise InputError("run-lacks.parent")
    return model


def started(app: App, wanted: Run) -> Response:
    run = app.store.repeat(wanted)
    start(app, run)
    return go_to(run)


def _share_table(one: Run, other: Run) -> bool:
    return one.table.path.samefile(other.table.path)


def _is_outdated(retraining: Run, model: Run) -> bool:
    """Whether the live model's threshold has moved since."""
    summary = retraining.summary
    return summary is not None and summary["live_threshold"] != model.kept_threshold
