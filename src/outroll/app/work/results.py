"""A job: one call of the library, and a summary of what came of it."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import outroll
from outroll.app.runs.commands import OF_MONEY
from outroll.app.runs.run import (
    DOCUMENT,
    HELD_OUT,
    MODEL,
    PAGE,
    PAST,
    SUMMARY,
    TRAINING,
    Command,
    Run,
)
from outroll.app.runs.settings import OF_READING
from outroll.app.voice import voice_of
from outroll.app.work.call_list import call_list
from outroll.app.work.orders import write_snapshots
from outroll.app.work.succession import write_inputs
from outroll.evaluation.assessment import Kind
from outroll.messages.numbers import short_threshold
from outroll.messages.progress import progress
from outroll.messages.voices import speaking
from outroll.tables.read.files import File

if TYPE_CHECKING:
    from outroll.api.check import Check
    from outroll.api.evaluation import Evaluation
    from outroll.api.train import Run as Trained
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
        orders = {"orders": write_snapshots(run, parent, folder)} if run.settings.is_orders else {}
        if parent is None:
            summary = (_train if run.command is Command.TRAIN else _evaluate)(run, folder)
        else:
            work: dict[Command, Callable[[Run, Run, Path], dict[str, Any]]] = {
                Command.SCORE: partial(call_list, orders=orders.get("orders")),
                Command.CHECK: _check,
                Command.EVALUATE: _judge_model,
                Command.RETRAIN: _retrain,
            }
            summary = work[run.command](run, parent, folder)
        _write(folder / SUMMARY, summary | orders)
    return folder


def _train(run: Run, folder: Path) -> dict[str, Any]:
    table = File(PAST, folder / PAST) if run.settings.is_orders else run.table
    trained = outroll.train([table], save=folder / MODEL, scored=folder / HELD_OUT, **run.keywords)
    return _trained(trained, run.keywords, folder, DOCUMENT)


def _evaluate(run: Run, folder: Path) -> dict[str, Any]:
    keywords, settings = dict(run.keywords), run.settings
    label, scores = keywords.pop("label", None), keywords.pop("score", None)
    data = None if settings.is_matrix else [run.table]
    evaluation = outroll.evaluate(label, scores, data=data, **keywords)
    return _judged(evaluation, run.keywords.get("currency"), folder, DOCUMENT)


def _judge_model(run: Run, parent: Run, folder: Path) -> dict[str, Any]:
    given: dict[str, Any] = run.keywords | {"model": parent.results / MODEL}
    evaluation = outroll.evaluate(given.pop("label", None), data=[run.table], **given)
    return _judged(evaluation, given.get("currency"), folder, DOCUMENT)


def _check(run: Run, parent: Run, folder: Path) -> dict[str, Any]:
    from outroll.report.content import check as wording
    from outroll.report.content.advice import advice_answer

    check = outroll.check(parent.results / MODEL, [run.table], **run.keywords)
    verdicts = {
        "population": wording.population_answer(check),
        "performance": wording.performance_answer(check) if check.performance else None,
    }
    with progress("Writing the report", None):
        check.to_html(folder / PAGE, title=f"Does it still work on {run.source}?")
        _write(folder / DOCUMENT, check.to_dict())
    return _summary(check, verdicts) | {"advice": advice_answer(check)._asdict()}


def _retrain(run: Run, parent: Run, folder: Path) -> dict[str, Any]:
    """The challenger stays in this run, whatever the verdict. The live model's run is only read."""
    from outroll.api.model import write_model
    from outroll.report.content import retraining as wording

    live, earlier = write_inputs(run, parent, folder)
    given: dict[str, Any] = run.keywords | {"earlier": earlier}
    contest = outroll.retrain(live, [run.table], **given)
    write_model(contest.run.model, folder / MODEL, overwrite=False)
    _write(folder / DOCUMENT, contest.to_dict())
    # The challenger predicts the model's own label, and has its money unless other was given.
    of_its_file = (*OF_READING, "test_sheet", "test_table")
    keywords = {k: v for k, v in parent.judged_with.items() if k not in of_its_file}
    if money := {k: v for k, v in run.keywords.items() if k in OF_MONEY}:
        keywords = {k: v for k, v in keywords.items() if k not in OF_MONEY} | money
    verdict = {
        "verdict": contest.verdict,
        "reason": contest.reason,
        "answer": wording.answer(contest)._asdict(),
        "figures": wording.figures(contest)._asdict(),
        "sample": str(wording.sample(contest)),
        "findings": [[one.severity, one.message] for one in contest.findings],
    }
    return _trained(contest.run, keywords, folder, TRAINING) | {
        "retraining": verdict,
        "judged_with": keywords,
        "live_threshold": parent.kept_threshold,
    }


def _trained(
    trained: "Trained", keywords: dict[str, Any], folder: Path, document: str
) -> dict[str, Any]:
    model, evaluation = trained.model, trained.evaluation
    summary = _judged(evaluation, keywords.get("currency"), folder, document)
    # A model that has since learnt from the held-out rows has a threshold of its own.
    if model.threshold != evaluation.best.threshold:
        summary["model_threshold"] = short_threshold(model.threshold)
    return summary | {"columns": model.columns}


def _judged(
    evaluation: "Evaluation", currency: str | None, folder: Path, document: str
) -> dict[str, Any]:
    from outroll.report.content import uplift, wording
    from outroll.report.content.rule import rule_verdict
    from outroll.report.content.thresholds import threshold_label, with_direction
    from outroll.report.page.theme import Theme

    best, kind, spell = evaluation.best, evaluation._kind, Theme(currency=currency).money
    words = uplift if kind is Kind.UPLIFT else wording
    verdicts = {
        "dice": words.dice_verdict(evaluation, best),
        "money": words.money_verdict(evaluation, best, spell),
    }
    # The page takes seconds more, and the verdicts need not wait for it. But a challenger's own
    # verdicts would pass for that of the retraining.
    headlines = [one.headline for one in verdicts.values() if one and document == DOCUMENT]
    with progress(" ".join([*headlines, "Writing the report…"]), None):
        evaluation.to_html(folder / PAGE, currency=currency)
        _write(folder / document, evaluation.to_dict())
    summary = _summary(evaluation, verdicts | {"rule": rule_verdict(evaluation, spell)})
    return summary | {
        "kind": kind,
        "auc": best.auc.value if kind is Kind.SCORES else None,
        "threshold": None if kind is Kind.CLASSES else with_direction(best, threshold_label(best)),
    }


def _summary(result: "Evaluation | Check", verdicts: dict[str, "Answer | None"]) -> dict[str, Any]:
    """What every run with a page has."""
    return {
        "verdicts": {name: answer._asdict() for name, answer in verdicts.items() if answer},
        "findings": [[one.severity, one.message] for one in result.findings],
    }


def _write(path: Path, document: dict[str, Any]) -> None:
    path.write_text(json.dumps(document, allow_nan=False), encoding="ascii")
