"""From a run's settings to the library's keywords, and from those to the same command line."""

from typing import Any

from outroll.app.controls import COUNTS, LABELS
from outroll.app.runs.run import CALLS, LIVE, MODEL, PAGE, PAST, TODAY, Command, Run
from outroll.app.runs.settings import OF_ORDERS, Settings
from outroll.app.typed import typed_count, typed_number
from outroll.messages.errors import InputError
from outroll.messages.shell import shell_line
from outroll.messages.voices import TERMINAL, Remedy
from outroll.model.call_list.options import FLAGGED
from outroll.stats.money.cell_values import CellValues, Term
from outroll.tables.snapshots.headings import BOUGHT

REASONS, FOLDS = 3, 5
OF_MONEY = ("value", "earns", "costs")
_OF_PRICING = (*OF_MONEY, "customers", "fixed_cost", "currency")

_MODELS = {Command.SCORE: [MODEL], Command.CHECK: [MODEL], Command.RETRAIN: [LIVE]}
_OUTPUTS = {
    Command.TRAIN: {"save": MODEL, "report": PAGE},
    Command.EVALUATE: {"report": PAGE},
    Command.SCORE: {"out": CALLS},
    Command.CHECK: {"report": PAGE},
    Command.RETRAIN: {"save": MODEL},
}


def call_for(run: Run, parent: Run | None) -> tuple[Command, dict[str, Any]]:
    """The command, and those of its keywords that differ from the defaults."""
    settings = run.settings
    if settings.is_matrix:
        command, keywords = Command.EVALUATE, _counts(settings) | _pricing(settings)
    elif parent is None and settings.is_orders:
        command, keywords = Command.TRAIN, _on_snapshots(settings)
    elif parent is None:
        command = Command.EVALUATE if settings.has_scores else Command.TRAIN
        own = _scores(settings) if settings.has_scores else learning(settings)
        keywords = _judging(settings) | own
    elif run.command is Command.SCORE:
        command, keywords = run.command, _listing(settings, parent)
    elif run.command is Command.CHECK:
        command, keywords = run.command, _checking(settings, parent)
    elif run.command is Command.EVALUATE:
        command, keywords = run.command, _on_a_later_trial(settings, parent)
    else:
        command, keywords = run.command, _retraining(settings, parent)
    if not settings.is_orders:
        keywords = settings.reading_keywords | keywords
    return command, {
        k: v for k, v in keywords.items() if v is not False and v not in (None, "", [])
    }


def snapshot_keywords(settings: Settings) -> dict[str, Any]:
    """For a list of orders, on whose snapshots the run's own command then works."""
    within = typed_count(settings.within, LABELS["within"])
    given = {name: getattr(settings, name) or None for name in OF_ORDERS} | {"within": within}
    keywords = {name: value for name, value in given.items() if value is not None}
    if lacking := [name for name in OF_ORDERS if name not in (*keywords, "amount")]:
        raise InputError("not-chosen.orders", options=lacking)
    return settings.reading_keywords | keywords


def command_lines(run: Run) -> list[str]:
    # A name that starts with a dash would pass for a flag.
    table = "./" * run.file_name.startswith("-") + run.file_name
    rows = dict(run.database or {})
    table, lines = rows.pop("address", table), []
    if run.orders:
        keywords = rows | run.orders["keywords"] | {"out": PAST, "now": TODAY}
        lines.append(spelled(["snapshots", table], keywords))
        table, rows = TODAY if run.command is Command.SCORE else PAST, {}
    inputs = [] if run.settings.is_matrix else [*_MODELS.get(run.command, ()), table]
    keywords = rows | run.keywords | _OUTPUTS[run.command]
    return [*lines, spelled([run.command.value, *inputs], keywords)]


def spelled(arguments: list[str], keywords: dict[str, Any]) -> str:
    words = ["outroll", *arguments]
    for name, value in keywords.items():
        flag = TERMINAL.setting(Remedy(name))
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
    return shell_line(words)


def question_of(within: int) -> str:
    return f"Who will buy in the next {f'{within:,} days' if within != 1 else 'day'}?"


def _on_snapshots(settings: Settings) -> dict[str, Any]:
    return {
        "label": BOUGHT,
        "positive": "1",
        **_pricing(settings),
        "threshold": settings.threshold,
        "effort": settings.effort,
        "title": question_of(snapshot_keywords(settings)["within"]),
    }


def _judging(settings: Settings) -> dict[str, Any]:
    if not settings.label:
        raise InputError("not-chosen.label")
    if not settings.positive:
        raise InputError("not-chosen.positive", column=settings.label)
    return {
        "label": settings.label,
        "positive": settings.positive,
        "negative": settings.negative,
        "drop_missing": settings.drop_missing,
        "treatment": settings.arms,
        **_pricing(settings),
        "threshold": settings.threshold,
        "by": settings.by,
        "weight": settings.weight,
        "cluster": settings.cluster,
    }


def _pricing(settings: Settings) -> dict[str, Any]:
    return {
        **_money(settings),
        "customers": typed_count(settings.customers, LABELS["customers"]),
        "fixed_cost": _amount(settings.fixed_cost, LABELS["fixed_cost"]) or None,
        "currency": settings.currency.strip(),
    }


def _counts(settings: Settings) -> dict[str, Any]:
    cells = []
    for cell, control in COUNTS.items():
        if (count := typed_count(getattr(settings, cell), control)) is None:
            raise InputError("not-chosen.count", control_name=control)
        cells.append(f"{cell}={count}")
    return {"matrix": ",".join(cells)}


def _scores(settings: Settings) -> dict[str, Any]:
    if not settings.scores:
        raise InputError("not-chosen.scores")
    return {
        "score": settings.scores,
        "lower": [name for name in settings.scores if name in settings.lower],
        "order": settings.orders_of_scores,
        "grade": settings.grade,
        "reference": settings.reference,
        # The other columns are asked whether a trial was fair, or else whether there was one.
        "ignore": _unticked(settings) if settings.treatment else settings.keep,
    }


def _unticked(settings: Settings) -> list[str]:
    """Of a trial. A column may have been given a part to play since."""
    taken = settings.label, settings.treatment, *(settings.scores or ())
    return [column for column in settings.ignore if column not in taken]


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
        case "sheet" | "table" as part, name:
            keywords[f"test_{part}"] = name
        case share, _ if share:
            keywords["test_size"] = _amount(share, LABELS["test_size"])
    # A column with a part to play is not learnt from in any case.
    taken = {settings.label, settings.weight, settings.cluster, settings.treatment}
    taken.add(keywords.get("split_by"))
    ignore = [column for column in settings.ignore if column not in taken]
    for name in "keep", "category":
        keywords[name] = [c for c in getattr(settings, name) if c not in taken and c not in ignore]
    return {"ignore": ignore, **keywords}


def _listing(settings: Settings, parent: Run) -> dict[str, Any]:
    money = {name: parent.judged_with.get(name) for name in OF_MONEY}
    values = CellValues.stated(**money)
    return {
        "top": _how_many(settings.top),
        "reasons": REASONS,
        "control": settings.control.strip(),
        "anyway": settings.anyway,
        "threshold": parent.kept_threshold,
        "currency": parent.judged_with.get("currency"),
        # The model itself remembers values that vary by row.
        **({} if values is None or values.by_row else money),
    }


def _how_many(text: str) -> str:
    try:
        count = typed_count(text, LABELS["top"])
    except InputError:  # It may be a share.
        return text.strip()
    return FLAGGED if count is None else str(count)


def _checking(settings: Settings, parent: Run) -> dict[str, Any]:
    return {
        **_of_later_rows(settings),
        "period": settings.period,
        "ignore": settings.ignore,
        "threshold": parent.kept_threshold,
        "currency": parent.judged_with.get("currency"),
    }


def _retraining(settings: Settings, parent: Run) -> dict[str, Any]:
    """The job writes the files of the earlier rows, one for each table in the model's line."""
    tables = len(parent.keywords.get("earlier", ())) + 1
    earlier = [f"earlier-{number}.parquet" for number in range(1, tables + 1)]
    return {"earlier": earlier, **_of_later_rows(settings), "anyway": settings.anyway}


def _of_later_rows(settings: Settings) -> dict[str, Any]:
    return {"label": settings.label, **_money(settings)}


def _on_a_later_trial(settings: Settings, parent: Run) -> dict[str, Any]:
    if not settings.treatment:
        raise InputError("not-chosen.treatment")
    return {
        "model": MODEL,
        "label": settings.label,
        "treatment": settings.arms,
        "ignore": _unticked(settings),
        **{name: parent.judged_with.get(name) for name in _OF_PRICING},
    }


def _money(settings: Settings) -> dict[str, str]:
    earning = _term(settings.earning, settings.earning_column, LABELS["earns"])
    cost = _term(settings.cost, settings.cost_column, LABELS["costs"])
    if earning == cost == Term():
        return {}
    if earning == Term():
        raise InputError("not-chosen.earning")
    money = {"earns": str(earning), "costs": str(cost)}
    CellValues.stated(**money)  # It refuses on the form what could never pay.
    return money


def _term(text: str, column: str, control: str) -> Term:
    """A column without an amount is taken as it is."""
    if not column:
        return Term(_amount(text, control))
    return Term.of_parts(0.0, {column: _amount(text, control) if text.strip() else 1.0})


def _amount(text: str, control: str) -> float:
    amount = typed_number(text, control) or 0.0
    if amount < 0:
        raise InputError("bad-amount.negative", control_name=control, name=text)
    return float(amount)
