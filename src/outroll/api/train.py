"""`outroll.train`: from a table to a judged model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from outroll.api import model_record
from outroll.api.evaluation import Evaluation
from outroll.api.model import Model, write_model
from outroll.api.outputs.checks import check_outputs, files_named, training_outputs
from outroll.api.outputs.rejection import place_for
from outroll.api.outputs.rescue import Rescue
from outroll.api.synonyms import either
from outroll.engines.memory import MemoryEngine
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request, Source
from outroll.evaluation.judge import judge
from outroll.evaluation.settings.conditions import check_none_named
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import LeftOut, Unfit
from outroll.evaluation.undermining import with_findings
from outroll.messages.errors import Finding, InputError
from outroll.messages.progress import progress
from outroll.messages.text import listed, quoted
from outroll.model.call_list.held_out import check_held_out, write_held_out
from outroll.report.page.theme import Theme
from outroll.tables.backends import backend_of
from outroll.tables.names import looks_like_id, matching
from outroll.tables.options import Missing, ReadOptions
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table
from outroll.tables.write.output_kinds import AnyPath, table_kind
from outroll.tables.write.writing import guarding
from outroll.training.design import holdout
from outroll.training.design.choosing import Choice
from outroll.training.design.wishes import Wishes
from outroll.training.effort import effort_named
from outroll.training.experiment import Candidates, Experiment
from outroll.training.features.leaks import AndLeaks
from outroll.training.fitting import Recipe
from outroll.training.learners.catalogue import LearnerChoice, choose_learners
from outroll.training.learners.frames import FrameSource
from outroll.training.learners.matrix import NORMALIZATIONS

_ROLE_WORDS = {
    "label": "the label",
    "id": Unfit.AN_ID,
    "weight": "the weight",
    "cluster": "the cluster",
    "split_by": "what the split goes by",
}


@dataclass(frozen=True)
class Run:
    """`evaluation` judges every learner on held-out rows; `model` is the chosen one."""

    evaluation: Evaluation
    model: Model
    saved: Path | None = None  # where the model went

    def __str__(self) -> str:
        return str(self.evaluation)

    def _repr_html_(self) -> str:
        return self.evaluation._repr_html_()


class PartlyWritten(InputError):
    """The training was done, but an output failed. `run` is what `train` would have returned."""

    run: Run
    rescue: Rescue


def train(
    data: Any,
    label: str,
    *,
    ignore: str | Iterable[str] | None = (),
    keep: str | Iterable[str] | None = (),
    category: str | Iterable[str] | None = (),
    learners: LearnerChoice = None,
    learner: LearnerChoice = None,
    effort: str = "normal",
    refit: bool = False,
    test_size: float | None = None,
    test: Any = None,
    test_sheet: str | None = None,
    split_by: str | None = None,
    folds: int | None = None,
    random_split: bool = False,
    gap: float | None = None,
    normalize: str = "zscore",
    calibrate: bool = False,
    save: AnyPath | None = None,
    scored: AnyPath | None = None,
    report: AnyPath | None = None,
    overwrite: bool = False,
    title: str | None = None,
    currency: str | None = None,
    terms: str = "plain",
    id: str | None = None,
    positive: Any = None,
    negative: str | None = None,
    missing: Missing = (),
    drop_missing: bool = False,
    weight: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    by: str | None = None,
    threshold: float | str | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    value: str | Mapping[str, Any] | None = None,
    fixed_cost: float = 0.0,
    prevalence: float | None = None,
    reference: str | None = None,
    margin: float | None = None,
    require: str | Iterable[str] | None = (),
    beta: float = 2.0,
    auc_interval: str = "logit",
    fallout_range: str | Sequence[float] = (0.0, 0.1),
    bins: int = 10,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    hidden: str | None = None,
) -> Run:
    """Train learners on part of a table, choose one on that part, and judge all on the rest.

    `data` is a path or a pandas, Polars or Arrow frame, and `label` names its yes/no column.
    Where a column says when a row happened, the latest rows are held out, and one customer's rows
    stay together. `evaluation.training.design` says what was chosen, and why.

    Args:
        ignore: columns not to learn from. IDs, free text and constants are left out anyway.
        keep: columns to learn from as they are, although they look like an ID, a leak or the time
            of a row, or seem to hold a code for missing.
        category: columns whose numbers are names, not amounts.
        missing: values that mean an empty cell, such as -9999. The model remembers them.
        learners: names such as "forest", which `outroll train --help` lists; all if not given.
            A dict joins the built-in ones, or goes inside the list. It gives a built-in name its
            parameters, {"boosted-trees": {"num_leaves": 63}}, or a new name its scikit-learn
            classifier. `learner` means the same, and `weights` the same as `weight`.
        effort: "quick", "normal" or "high", which also searches settings.
        refit: fit the model to keep to all rows. The figures stay those of the hold-out.
        test_size: the share of rows to hold out, 0.3 if not given.
        test: a table to judge by instead; `test_sheet` is its sheet in a workbook.
        split_by: a date or number column; the latest rows are held out.
        folds: cross-validate with this many folds. In time, they are successive periods.
        random_split: the rows are independent, whatever their dates and IDs suggest.
        gap: the days that an outcome takes to come in. So many are left out before the held-out
            rows.
        normalize: "zscore", "minmax" or "none", for the learners that are not trees.
        calibrate: make the probabilities match observed rates, by a fit out of fold.
        id: the column that names rows on the page. It is not learnt from.
        save, scored, report: where to write the model, the held-out rows and the HTML page.
            `Model.save` says when a model goes beside `save` instead. If one of them fails after
            the training, the others are written, and the error has the result as its `run`.
        overwrite: replace whatever files are there, and not only earlier outputs of their kinds.

    The other keywords mean what they do in `outroll.evaluate`. A `threshold` rule is settled on
    out-of-fold scores of the training rows, and `weight` and `cluster` also reach the fitting.
    """
    learners = either(learners=learners, learner=learner)
    weight = either(weight=weight, weights=weights)
    settings = model_record.settings(locals())
    options, theme = Options.parse(**locals()), Theme(title, currency)
    if options.cutoffs:
        raise InputError(
            f"--threshold {threshold!r} names scores, but training takes one number or rule for "
            'all learners, such as 0.3 or "precision>=0.8".'
        )
    if isinstance(options.threshold, float) and not 0 <= options.threshold <= 1:
        raise InputError(
            f"--threshold is {threshold}, but learners give probabilities from 0 to 1."
        )
    if normalize not in NORMALIZATIONS:
        raise InputError(
            f"--normalize is {normalize!r}; choose one of {', '.join(NORMALIZATIONS)}."
        )
    work = effort_named(effort)
    named = {"label": label, "id": id, "weight": weight, "cluster": cluster, "split_by": split_by}
    for role, name in (named | {"by": by}).items():
        if not isinstance(name, str | int | None) or label is None:
            raise InputError(
                f"train takes `{role}` as a column's name. Put its values in the table."
            )
    if test_sheet is not None and test is None:
        test = data
    if test is not None and options.cell_values and options.cell_values.has_arrays:
        raise InputError(
            "An array in value cannot serve both data and test. Put it in both tables as a "
            'column, and name that: value={"tp": "Charges"}.'
        )
    wishes = Wishes(test_size, test, split_by, cluster, folds, bool(random_split), gap)

    outputs = training_outputs(save, scored, report, bool(options.conditions))
    check_outputs(outputs, files_named(data, test), overwrite)
    reading = ReadOptions(sheet, delimiter, decimal, encoding, no_header, missing, dates, hidden)
    table, test_table = open_table(data, reading, needs=[label]), None
    if test is not None:
        test_table = open_table(test, replace(reading, sheet=test_sheet), needs=[label])
    inputs = (*table.paths, *(test_table.paths if test_table is not None else ()))
    roles = {role: table.find(name) for role, name in named.items() if name is not None}
    candidates = _candidates(table, roles, *(_columns(table, c) for c in (ignore, keep, category)))
    candidates = replace(candidates, keeps_leaks=isinstance(keep, AndLeaks))

    given = {"weight": weight, "cluster": cluster, "by": by}
    columns = {role: str(name) for role, name in given.items() if name is not None}
    request = Request(
        str(label), None, positive, drop_missing, columns, is_scored=False, negative=negative
    ).with_values(options.cell_values, value)
    request = replace(request, categories=list(candidates.categories))
    rows, reader, findings = read_whole(request, table)
    classes = reader.classes
    taken = [roles.get(role) for role in ("label", "weight", "split_by")]
    telling = [column for column in table.columns if column not in taken]
    traits = [*candidates.keep, *candidates.categories, *_columns(table, by)]
    design = wishes.design_for(rows, telling, traits, _columns(table, id), options.seed)
    candidates = _under(design, candidates, wishes.random_split)
    frames = FrameSource(table, candidates.columns, data)
    chosen_learners, skipped = choose_learners(learners, frames)
    _check_reference(options.reference, list(chosen_learners))
    options = options.for_models(list(chosen_learners))
    if save is not None and len(chosen_learners) > 1:
        check_none_named(options.conditions)
    recipe = Recipe(
        chosen_learners, normalize, bool(calibrate), options.seed, reading.missing, work
    )
    findings += skipped
    test_rows = None
    if test_table is not None:
        holdout.check_test_classes(test_table, label, reader.rule)
        test_rows, _, found = read_whole(request, test_table, rule=reader.rule)
        findings += [Finding(one.code, f"Test rows: {one.message}") for one in found]
    hold_out = wishes.hold_out(design, classes, test_rows, options.seed)

    if scored is not None:
        check_held_out(scored, hold_out.judged)
    with progress("Training", 1.0) as advance:
        experiment = Experiment(hold_out, candidates, recipe, options, advance, bool(refit))
        advance(0, "Weighing the columns")
        summary, noticed = experiment.conclude(classes.positive)
        scorer = experiment.scorer_to_keep()
    origin: dict[str, Any] = {"file": table.name, "split": hold_out.words}
    origin |= {role: reader.titles.get(role) for role in ("by", "label", "weight", "cluster")}
    origin["cluster"] = origin["cluster"] or design.design.cluster
    findings += [*hold_out.findings, *noticed]
    source = Source(MemoryEngine(experiment.scored), classes, origin, findings, inputs)
    tuning = None if experiment.is_folded else MemoryEngine(experiment.final.selection.tuning)
    judged = judge(source, options, best=experiment.best, tuning=tuning, training=summary)
    judged = with_findings(judged, findings)
    if audited := reader.titles.get("by"):
        judged = replace(judged, reliance=(experiment.reliance_on(audited, judged.best.threshold),))
    evaluation = Evaluation(**vars(judged), _theme=theme, _backend=backend_of(data))
    model = Model(
        learner=summary.chosen,
        label=roles["label"],
        positive=classes.positive,
        negative=classes.negative,
        threshold=(experiment.refitted or evaluation[summary.chosen]).threshold,
        held_out=model_record.headline(evaluation, experiment.refitted),
        scorer=scorer,
        sources=inputs,
        values=model_record.row_values(options, evaluation),
        stated_values=model_record.constant_values(options),
        settings=settings,
        warnings=model_record.warnings(evaluation, table),
        _passed=evaluation.passed,
    )

    def write_rows(path: Path) -> None:
        with guarding(path, table_kind(path), inputs, overwrite):
            write_held_out(
                path, model, experiment.scored, experiment.best, evaluation.best.threshold
            )

    # The model comes first: it took the longest, and the others might fill the disk.
    rescue, saved = Rescue(), None
    if save is not None:
        place = place_for(model, Path(save), evaluation.passed, overwrite)
        write = partial(write_model, model, overwrite=overwrite)
        saved = rescue.write("The model", place.path, write, anywhere=True)
        if rejection := place.findings(saved):
            evaluation = replace(evaluation, _earlier_findings=(*findings, *rejection))
    if scored is not None:
        rescue.write("The held-out rows", scored, write_rows)
    if report is not None:
        rescue.write("The report", report, partial(evaluation.to_html, overwrite=overwrite))
    return _concluded(Run(evaluation, model, saved), rescue)


def _concluded(run: Run, rescue: Rescue) -> Run:
    if not rescue.troubles:
        return run
    error = PartlyWritten(rescue.account())
    error.run, error.rescue = run, rescue
    error.add_note("The training is not lost: this error has its result as `run`.")
    raise error


def _check_reference(reference: str | None, learners: list[str]) -> None:
    if reference is not None and not matching(reference, learners):
        raise InputError(
            f"--reference names {quoted(reference)}, but in train it is one of the learners: "
            f"{listed(learners)}. To compare with a column or a saved model, write the held-out "
            "rows with --scored, and give that file to evaluate."
        )


def _columns(table: Table, names: Any) -> list[str]:
    given: Any = [names] if isinstance(names, str | int) else names or ()
    return [table.find(name) for name in given]


def _candidates(
    table: Table, roles: dict[str, str], ignore: list[str], keep: list[str], category: list[str]
) -> Candidates:
    reasons = dict.fromkeys(ignore, "ignored on request")
    for role, column in roles.items():
        if role != "label" and column == roles["label"]:
            raise InputError(f"{quoted(column)} is the label, so it cannot be {_ROLE_WORDS[role]}.")
        reasons[column] = _ROLE_WORDS[role]
    for flag, named in ("--keep", keep), ("--category", category):
        for column in named:
            if column in reasons:
                raise InputError(f"{flag} cannot take {quoted(column)}: it is {reasons[column]}.")
    left_out = [LeftOut(name, reason) for name, reason in reasons.items() if name != roles["label"]]
    ids = [roles["id"]] if "id" in roles else []
    ids += [name for name in ignore if looks_like_id(name) and name not in ids]
    columns = [column for column in table.columns if column not in reasons]
    return Candidates(columns, keep, left_out, ids, category, roles.get("id"))


def _under(design: Choice, candidates: Candidates, are_independent: bool) -> Candidates:
    naming = [column for column in design.naming if column in candidates.columns]
    return replace(
        candidates,
        columns=[column for column in candidates.columns if column not in naming],
        left_out=[*candidates.left_out, *(LeftOut(c, _ROLE_WORDS["cluster"]) for c in naming)],
        time=design.time,
        are_independent=are_independent,
    )
