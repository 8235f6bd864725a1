"""From a run's settings to the library's keywords, and from those to the same command line."""

import os
import shlex
import subprocess
from typing import Any

from outroll.app.controls import LABELS
from outroll.app.runs.run import CALLS, MODEL, PAGE, Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.typed import typed_number
from outroll.messages.errors import InputError
from outroll.messages.voices import TERMINAL, Remedy
from outroll.stats.money.cell_values import CellValues, Term

REASONS, FOLDS = 3, 5

_OUTPUTS = {
    Command.TRAIN: {"save": MODEL, "report": PAGE},
    Command.EVALUATE: {"report": PAGE},
    Command.SCORE: {"out": CALLS},
    Command.CHECK: {"report": PAGE},
}


def call_for(run: Run, parent: Run | None) -> tuple[Command, dict[str, Any]]:
    """The command, and those of its keywords that differ from the defaults."""
    settings = run.settings
    if parent is None:
        command = Command.EVALUATE if settings.has_scores else Command.TRAIN
        own = _scores(settings) if settings.has_scores else learning(settings)
        keywords = _judging(settings) | own
    elif run.command is Command.SCORE:
        command, keywords = run.command, _listing(settings, parent)
    else:
        command, keywords = run.command, _checking(settings, parent)
    keywords = settings.reading_keywords | keywords
    return command, {
        k: v for k, v in keywords.items() if v is not False and v not in (None, "", [])
    }


def command_line(run: Run) -> str:
    # A name that starts with a dash would pass for a flag.
    table = "./" * run.file_name.startswith("-") + run.file_name
    words = ["outroll", run.command.value, *[MODEL] * bool(run.parent), table]
    for name, value in (run.keywords | _OUTPUTS[run.command]).items():
        flag = TERMINAL.setting(Remedy(name))
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _judging(settings: Settings) -> dict[str, Any]:
    if not settings.label:
        raise InputError("not-chosen.label")
    if not settings.positive:
        raise InputError("not-chosen.positive", column=settings.label)
    money = _money(settings)
    fixed_cost = _amount(settings.fixed_cost, LABELS["fixed_cost"])
    return {
        "label": settings.label,
        "positive": settings.positive,
        "negative": settings.negative,
        "drop_missing": settings.drop_missing,
        **money,
        "fixed_cost": fixed_cost or None,
        "currency": settings.currency.strip(),
        "threshold": settings.threshold,
        "by": settings.by,
        "weight": settings.weight,
        "cluster": settings.cluster,
    }


def _scores(settings: Settings) -> dict[str, Any]:
    if not settings.scores:
        raise InputError("not-chosen.scores")
    return {"score": settings.scores}


def learning(settings: Settings) -> dict[str, Any]:
    days = _amount(settings.gap, LABELS["gap"])
    gap = int(days) if days.is_integer() else days
    keywords: dict[str, Any] = {"effort": settings.effort, "gap": gap or None}
    match settings.hold_out.partition(":")[::2]:
        case "random", _:
            keywords["random_split"] = True
        case "folds", _:
            keywords["folds"] = FOLDS
        case "latest", column:
            keywords["split_by"] = column
        case "sheet", sheet:
            keywords["test_sheet"] = sheet
        case share, _ if share:
            keywords["test_size"] = _amount(share, LABELS["test_size"])
    # A column with a part to play is not learnt from in any case.
    taken = {settings.label, settings.weight, settings.cluster, keywords.get("split_by")}
    ignore = [column for column in settings.ignore if column not in taken]
    for name in "keep", "category":
        keywords[name] = [c for c in getattr(settings, name) if c not in taken and c not in ignore]
    return {"ignore": ignore, **keywords}


def _listing(settings: Settings, parent: Run) -> dict[str, Any]:
    money = {name: parent.keywords.get(name) for name in ("value", "earns", "costs")}
    values = CellValues.stated(**money)
    return {
        "top": settings.top.strip() or "100%",
        "reasons": REASONS,
        "anyway": settings.anyway,
        "threshold": parent.kept_threshold,
        # The model itself remembers values that vary by row.
        **({} if values is None or values.by_row else money),
    }


def _checking(settings: Settings, parent: Run) -> dict[str, Any]:
    currency = parent.keywords.get("currency")
    return {"period": settings.period, "threshold": parent.kept_threshold, "currency": currency}


def _money(settings: Settings) -> dict[str, str]:
    earning = _amount(settings.earning, LABELS["earns"])
    cost = _amount(settings.cost, LABELS["costs"])
    if not earning and not cost and not settings.earning_column:
        return {}
    if not earning:
        raise InputError("not-chosen.earning")
    hit = Term(0.0, earning, settings.earning_column) if settings.earning_column else Term(earning)
    money = {"earns": str(hit), "costs": str(Term(cost))}
    CellValues.stated(**money)  # It refuses on the form what could never pay.
    return money


def _amount(text: str, control: str) -> float:
    amount = typed_number(text, control) or 0.0
    if amount < 0:
        raise InputError("bad-amount.negative", control_name=control, name=text)
    return float(amount)
