"""`outroll.retrain`: should a model that has learnt from newer rows replace the live one?"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from outroll.api.arguments import Given, done_by
from outroll.api.inputs.databases import fetch_tables
from outroll.api.model import Model, load, write_model
from outroll.api.outputs.checks import files_named, rejected_path
from outroll.api.outputs.rescue import Rescue
from outroll.api.outputs.succession import check_succession, checksum_of, set_aside
from outroll.api.retraining import settings as own
from outroll.api.retraining.field import Field
from outroll.api.retraining.pairing import CHALLENGER, LIVE, Pairing
from outroll.api.retraining.stack import stack
from outroll.api.train import Run, challenger_of, train
from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.model_result import DiceVerdict
from outroll.evaluation.trained.summary import Rise
from outroll.frozen import to_json
from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.monitoring.reference.reference import held_out_auc, is_above_dice
from outroll.tables.options import Missing, ReadOptions
from outroll.tables.write.output_kinds import AnyPath
from outroll.training.learners.catalogue import LearnerChoice
from outroll.training.refit import Refitted
from outroll.training.retraining.verdict import (
    Contest,
    Reason,
    RetrainVerdict,
    RowCounts,
    beats_dice,
    reason_for,
    verdict_for,
)
from outroll.training.splits import Index

# Keywords that `train` has too, but that are not passed on to it.
_OF_THE_RETRAINING = {
    "label",
    "require",
    "save",
    "overwrite",
    *(f.name for f in fields(ReadOptions)),
}
_GATES = RetrainVerdict.REPLACE, RetrainVerdict.KEEP


@dataclass(frozen=True, eq=False, repr=False)
class Retraining(Contest):
    """The verdict on a challenger, with both models' figures on new rows that neither had seen.

    `model` is the one to use from now on. `run` is the challenger's training on all rows.
    """

    model: Model
    run: Run
    saved: Path | None = None  # where the challenger went
    previous: Path | None = None  # where the model that it replaced is kept

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the JSON document that the command line prints."""
        figures = {one.name: getattr(self, one.name) for one in fields(Contest)}
        files = {
            name: (path := getattr(self, name)) and str(path) for name in ("saved", "previous")
        }
        return to_json({"schema": 1, "verdict": self.verdict} | figures | files)

    def to_text(self, *, full: bool = False) -> str:
        """What the terminal shows; with `full`, the notes too."""
        from outroll.report.terminal.retraining import parts
        from outroll.report.terminal.screen import plain_text

        return plain_text(parts(self, self.saved, self.previous, full))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Retraining: {self.verdict}, AUC difference {self.auc_difference}>"


class NotSaved(InputError):
    """The challenger is not where it should be. `result` is what `retrain` would have returned."""

    result: Retraining


def _retrain(given: Given) -> Retraining:
    gates = _gates(given.require)
    given.check_names(str, "label", "id", "weight", "cluster", "split_by")
    live = _live(given.model)
    if isinstance(given.earlier, list | tuple) and not given.earlier:
        given.earlier = None
    fetch_tables(given, "new", "earlier")
    earlier = given.earlier
    if given.earlier_sheet is not None and earlier is None:
        earlier = given.new
    check_succession(given.save, files_named(given.new, earlier), live._sources, given.overwrite)

    reading = given.to(ReadOptions)
    reading = replace(reading, missing=(*live._scorer.missing, *reading.missing))
    rows = stack(live, given.new, earlier, given.label, reading, given.earlier_sheet)
    asked = _asked(given)
    settings = own.settings_for(live, asked, rows.table) | {"missing": reading.missing}
    unused = own.other_columns(live, settings, rows.table)
    narrowed = settings | {"ignore": settings["ignore"] + unused, "refit": True}
    field = own.tolerating(partial(Field, live, rows), narrowed, asked)

    def trained(places: Index) -> Run:
        data = field.table.take(places)
        return own.tolerating(lambda way: train(data, live.label, **way), narrowed, ())

    def challenger(number: int, places: Index) -> Refitted:
        rest = {"data": field.table.take(places), "label": live.label, "folds": None, "require": ()}
        words = f"Training for round {number} of {len(splits)} of the comparison"
        return own.tolerating(
            lambda way: challenger_of(Given(**own.TRAIN_DEFAULTS | way | rest), words), narrowed, ()
        )

    splits = field.rounds.splits
    fits = [field.to_learn_from(split.fit) for split in splits]
    misled = sum(len(fit) < len(split.fit) for fit, split in zip(fits, splits, strict=True))
    fitted = np.flatnonzero(field.is_fresh | (2 * misled < len(splits)))
    run = trained(fitted)
    paired = Pairing(field, live, [challenger(*one) for one in enumerate(fits, 1)], settings)

    notes = [*own.findings_of(live, settings), *_notes(field, len(fitted), unused, run)]
    contest = _contest(field, paired, live, run, len(fitted), notes, gates, given.anyway)
    successor = _successor(run.model, live, contest, settings)
    # Only `save` may put it in the live model's place, since only that keeps the old one.
    guarded = replace(successor, _sources=(*successor._sources, *live._sources))
    model = guarded if contest.verdict is RetrainVerdict.REPLACE else live
    result = Retraining(**vars(contest), model=model, run=replace(run, model=guarded))
    return result if given.save is None else _saved(result, successor, given)


@done_by(_retrain)
def retrain(  # type: ignore[empty-body]
    model: Any,
    new: Any,
    *,
    earlier: Any = None,
    save: AnyPath | None = None,
    require: str | Iterable[str] | None = (),
    anyway: bool = False,
    overwrite: bool = False,
    label: str | None = None,
    ignore: str | Iterable[str] | None = (),
    keep: str | Iterable[str] | None = (),
    category: str | Iterable[str] | None = (),
    learners: LearnerChoice = None,
    effort: str | None = None,
    calibrate: bool = False,
    split_by: str | None = None,
    random_split: bool = False,
    gap: float | None = None,
    id: str | None = None,
    weight: str | None = None,
    cluster: str | None = None,
    drop_missing: bool = False,
    threshold: float | str | None = None,
    earns: float | str | None = None,
    costs: float | str | None = None,
    value: str | Mapping[str, Any] | None = None,
    customers: int | None = None,
    prevalence: float | None = None,
    confidence: float | None = None,
    seed: int | None = None,
    missing: Missing = (),
    sheet: str | None = None,
    earlier_sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    hidden: str | None = None,
    table: str | None = None,
    query: str | None = None,
    earlier_table: str | None = None,
    earlier_query: str | None = None,
) -> Retraining:
    """Train a challenger with a model's own settings, and judge both on rows that neither has seen.

    >>> import numpy as np, outroll
    >>> age, income, luck = np.random.default_rng(0).normal(size=(3, 600))
    >>> old = {"age": age[:300], "income": income[:300], "bought": (age > luck)[:300]}
    >>> new = {"age": age[300:], "income": income[300:], "bought": (income > luck)[300:]}
    >>> live = outroll.train(old, "bought", learners="logistic").model
    >>> outroll.retrain(live, new).verdict
    'replace'

    Args:
        model: the live model, or its file.
        new: rows with outcomes that came after it: files, a frame or a list of frames.
        earlier: the rows that it was trained on. The challenger learns from them too, unless they
            clearly mislead. `earlier_sheet` is their sheet, in their workbook or else in `new`.
            So are `earlier_table` and `earlier_query` in a database.
        save: where the challenger goes under the verdict "replace". A model that is there is kept
            as NAME.previous.outroll. Under any other verdict it goes to NAME.rejected.outroll.
        require: "replace" or "keep"; see `Retraining.passed`.
        anyway: let the challenger replace the model although the new rows look broken.
        label: the outcomes' column, where it has another heading than in training.
        keep: further columns to learn from. The challenger otherwise has the model's own.

    The other keywords mean what they do in `outroll.train`. Left out, they are the model's own.
    """


def _live(given: Any) -> Model:
    if isinstance(given, str | os.PathLike):
        return load(os.path.expanduser(given))
    if not isinstance(given, Model):
        raise InputError("retrain-model", type_word=type(given).__name__)
    return given


def _gates(require: Any) -> list[str]:
    given = [require] if isinstance(require, str) else list(require or ())
    gates = list(dict.fromkeys(str(one).strip().lower() for one in given))
    if len(gates) > 1 or not set(gates) <= set(_GATES):
        raise InputError("bad-retrain-condition", names=list(map(str, given)))
    return gates


def _asked(given: Given) -> dict[str, Any]:
    """The keywords of `train` that were given."""
    asked = {
        name: one
        for name, one in vars(given).items()
        if name in own.TRAIN_DEFAULTS and name not in _OF_THE_RETRAINING
        if one is not None and one is not False
    }
    cells = given.value.values() if isinstance(given.value, Mapping) else ()
    if any(map(np.ndim, (*cells, given.earns, given.costs))):
        raise InputError("retrain-values")
    return asked


def _notes(field: Field, fitted: int, unused: list[str], run: Run) -> Iterable[Finding]:
    yield from field.findings
    if field.seen:
        yield Finding("rows-seen", seen=field.seen, rows=field.new)
    if fitted < len(field.rows):
        yield Finding("earlier-rows-left-out", rows=len(field.rows) - fitted)
    design = field.choice.design
    if others := [column for column in unused if column not in (design.column, design.cluster)]:
        yield Finding("columns-not-learnt", columns=few(others, 8))
    yield from (one.within("of-the-challenger") for one in run.model.warnings)


def _contest(
    field: Field,
    paired: Pairing,
    live: Model,
    run: Run,
    fitted: int,
    notes: list[Finding],
    gates: list[str],
    anyway: bool,
) -> Contest:
    old, new = paired.contender(LIVE, live), paired.contender(CHALLENGER, run.model)
    flattery, faults, trained = field.flattery(old.auc), field.faults(old.auc), run.evaluation
    lost = set(live.columns) - set(run.model.columns)
    leaks = (one for one in trained.findings if one.code == "leaky-feature")
    faults += [one for one in leaks if one.fields["column"] in lost]
    # Where behaviour has just changed, periods differ too much for `train`'s own verdict.
    has_worked = "auc_of_rows" in run.model.held_out and is_above_dice(held_out_auc(run.model).auc)
    works = beats_dice(new) and (has_worked or trained.best.dice.verdict is DiceVerdict.BETTER)
    more_rows = trained.training and trained.training.more_rows
    has_enough = more_rows and more_rows.verdict is Rise.LEVEL
    doubts = {
        Reason.BROKEN_ROWS: faults and not anyway,
        Reason.CHALLENGER_FLATTERED: trained.best.undermined_by,
        Reason.NOT_BETTER_THAN_DICE: not works,
        Reason.REQUIREMENT: not trained.passed,
        Reason.LIVE_FLATTERED: flattery,
        Reason.NEW_ROWS_ALONE: not (field.earlier or field.seen or has_enough),
    }
    auc, profit = paired.auc_difference, paired.profit_difference
    reason = reason_for(auc, profit, old, [one for one, holds in doubts.items() if holds])
    verdict, judged = verdict_for(reason), paired.ranking
    return Contest(
        live=old,
        challenger=new,
        auc_difference=auc,
        profit_difference=profit,
        without_model=paired.without_model,
        reason=reason,
        design=field.rounds.design,
        rounds=len(field.rounds.splits),
        rows=RowCounts(field.new, field.earlier, field.seen, judged.rows, judged.positives, fitted),
        positive_label=live.positive,
        customers=paired.customers,
        confidence=judged.confidence,
        findings=(*faults, *flattery, *notes),
        requirements=tuple(
            Requirement(gate, gate == verdict, f"the verdict is {verdict}", CHALLENGER)
            for gate in gates
        ),
    )


def _successor(challenger: Model, live: Model, contest: Contest, settings: own.Settings) -> Model:
    """It names the model that it was set against, and passes on the settings as they were meant."""
    predecessor = {
        "checksum": checksum_of(live._sources),
        "verdict": contest.verdict,
        "rows": contest.rows.judged,
        "auc_difference": contest.auc_difference,
        "profit_difference": contest.profit_difference,
    }
    return replace(
        challenger,
        positive=live.positive,
        negative=live.negative,
        held_out=challenger.held_out | {"predecessor": to_json(predecessor)},
        settings=challenger.settings | {"ignore": settings["ignore"]},
    )


def _saved(result: Retraining, successor: Model, given: Given) -> Retraining:
    path, rescue = Path(given.save), Rescue()
    if result.verdict is not RetrainVerdict.REPLACE:
        path = rejected_path(path)
    else:
        try:
            result = replace(result, previous=set_aside(path))
        except InputError as error:  # The model stays in place, since it could not be copied.
            rescue.troubles.append(error.reason)
            path = rejected_path(path)
    write = partial(write_model, successor, overwrite=given.overwrite)
    result = replace(result, saved=rescue.write("model", path, write, anywhere=True))
    if rescue.troubles:
        failure = NotSaved(rescue.account())
        failure.result = result
        raise failure
    return result
