"""A job: one call of the library, and a summary of what came of it."""

import json
import tempfile
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import outroll
from outroll.app.runs.run import DOCUMENT, HELD_OUT, MODEL, PAGE, SUMMARY, Command, Run
from outroll.app.voice import voice_of
from outroll.app.work.call_list import call_list
from outroll.messages.numbers import short_threshold
from outroll.messages.progress import progress
from outroll.messages.voices import speaking

if TYPE_CHECKING:
    from outroll.api.check import Check
    from outroll.api.evaluation import Evaluation
    from outroll.report.content.wording import Answer


def warm_up() -> None:
    """What takes seconds to load, and would else stand between a click and its verdict."""
    from outroll.report.charts.kit import chart_kit

    for module in ("outroll.api.train", "outroll.report.page.report", "lightgbm"):
        try:
            import_module(module)
        except (ImportError, OSError):  # Training does without LightGBM, and says so.
            continue
    chart_kit()


def make(run: Run, parent: Run | None, scratch: Path) -> Path:
    """Returns the folder that is to become the run's results."""
    # So that a killed job leaves none of the user's rows elsewhere.
    tempfile.tempdir = str(scratch)
    folder = scratch / "made"
    folder.mkdir()
    with speaking(voice_of(run)):
        if parent is None:
            summary = (_train if run.command is Command.TRAIN else _evaluate)(run, folder)
        else:
            summary = (call_list if run.command is Command.SCORE else _check)(run, parent, folder)
        _write(folder / SUMMARY, summary)
    return folder


def _train(run: Run, folder: Path) -> dict[str, Any]:
    trained = outroll.train(
        [run.table], save=folder / MODEL, scored=folder / HELD_OUT, **run.keywords
    )
    model, summary = trained.model, _judged(run, trained.evaluation, folder)
    # A model that has since learnt from the held-out rows has a threshold of its own.
    if model.threshold != trained.evaluation.best.threshold:
        summary["model_threshold"] = short_threshold(model.threshold)
    return summary | {"columns": model.columns}


def _evaluate(run: Run, folder: Path) -> dict[str, Any]:
    keywords = dict(run.keywords)
    label, scores = keywords.pop("label"), keywords.pop("score")
    return _judged(run, outroll.evaluate(label, scores, data=[run.table], **keywords), folder)


def _check(run: Run, parent: Run, folder: Path) -> dict[str, Any]:
    from outroll.report.content import check as wording

    check = outroll.check(parent.results / MODEL, [run.table], **run.keywords)
    verdicts = {
        "population": wording.population_answer(check),
        "performance": wording.performance_answer(check) if check.performance else None,
    }
    return _reported(check, verdicts, folder, "Writing the report")


def _judged(run: Run, evaluation: "Evaluation", folder: Path) -> dict[str, Any]:
    from outroll.report.content import wording
    from outroll.report.content.thresholds import threshold_label
    from outroll.report.page.theme import Theme

    best, spell = evaluation.best, Theme(currency=run.keywords.get("currency")).money
    verdicts = {
        "dice": wording.dice_verdict(evaluation, best),
        "money": wording.money_verdict(evaluation, best, spell),
    }
    # The page takes seconds more, and the verdicts need not wait for it.
    headlines = " ".join(answer.headline for answer in verdicts.values() if answer)
    summary = _reported(evaluation, verdicts, folder, f"{headlines} Writing the report…")
    return summary | {"auc": best.auc.value, "threshold": threshold_label(best)}


def _reported(
    result: "Evaluation | Check", verdicts: dict[str, "Answer | None"], folder: Path, step: str
) -> dict[str, Any]:
    """Writes its page and its document, and returns what every summary has."""
    with progress(step, None):
        result.to_html(folder / PAGE)
        _write(folder / DOCUMENT, result.to_dict())
    return {
        "verdicts": {name: answer._asdict() for name, answer in verdicts.items() if answer},
        "findings": [[one.severity, one.message] for one in result.findings],
    }


def _write(path: Path, document: dict[str, Any]) -> None:
    path.write_text(json.dumps(document, allow_nan=False), encoding="ascii")
