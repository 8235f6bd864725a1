"""`outroll.train`: from a table to a judged model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from outroll.api import model_record
from outroll.api.arguments import Given, done_by
from outroll.api.evaluation import Evaluation
from outroll.api.inputs import trials
from outroll.api.inputs.training_table import ROLES, TrainingTable
from outroll.api.model import Model, write_model
from outroll.api.outputs.checks import check_training_outputs
from outroll.api.outputs.rejection import place_for
from outroll.api.outputs.rescue import Rescue
from outroll.engines.memory import MemoryEngine
from outroll.engines.rows.request import Source
from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.against_rule import against_rule
from outroll.evaluation.judge import judge
from outroll.evaluation.settings.conditions import check_none_named
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import TrainingSummary
from outroll.evaluation.undermining import with_findings
from outroll.evaluation.uplift.settling import unfair_scores
from outroll.machine.garbage import seldom_collected
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.progress import progress
from outroll.model.call_list.held_out import check_held_out, write_held_out
from outroll.report.page.theme import Theme
from outroll.stats.tally.arms import TREATMENT
from outroll.tables.backends import backend_of
from outroll.tables.names import matching
from outroll.tables.options import Missing
from outroll.tables.write.output_kinds import AnyPath, table_kind
from outroll.tables.write.writing import guarding
from outroll.training.design.wishes import Wishes
from outroll.training.effort import EFFORTS
from outroll.training.experiment import Experiment
from outroll.training.features.columns import Candidates
from outroll.training.fitting.recipe import Recipe
from outroll.training.learners.catalogue import LearnerChoice, choose_learners
from outroll.training.learners.frames import FrameSource
from outroll.training.refit import Refitted
from outroll.training.retraining.challenger import fit_challenger
from outroll.training.uplift.experiment import UpliftExperiment
from outroll.training.uplift.learners import base_learners

AnyExperiment = Experiment | UpliftExperiment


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


class _Preparation:
    """All that is settled before anything is fitted."""

    def __init__(self, given: Given) -> None:
        options, wishes = _options(given), given.to(Wishes)
        given.to(check_training_outputs)
        self.table = table = TrainingTable(given, options)
        self.design = table.design(wishes)
        self.candidates = table.candidates(self.design)
        self.recipe, skipped = _recipe(given, table, self.candidates)
        names = list(self.recipe.learners) if given.treatment is None else [UpliftExperiment.best]
        self.options = _for_learners(options, names, is_saved=given.save is not None)
        test_rows, of_test_rows = table.test_rows()
        self.hold_out = wishes.hold_out(self.design, table.classes, test_rows, options.seed)
        self.findings = [*skipped, *of_test_rows, *self.hold_out.findings]


@seldom_collected()
def _train(given: Given) -> Run:
    if given.test is None and given.columns("test_sheet", "test_table", "test_query"):
        given.test = given.data
    theme, ready = given.to(Theme), _Preparation(given)
    table, hold_out, options = ready.table, ready.hold_out, ready.options
    work = hold_out, ready.candidates, ready.recipe, options
    if given.scored is not None:
        check_held_out(given.scored, hold_out.judged)

    with progress("Training", 1.0) as advance:
        experiment: AnyExperiment
        if column := table.roles.get(TREATMENT):
            experiment = UpliftExperiment(*work, advance, column)
        else:
            experiment = Experiment(*work, advance, given.refit)
        advance(0, "Weighing the columns")
        summary, noticed = experiment.conclude(table.classes.positive)
        scorer = experiment.scorer_to_keep()

    findings = [*table.findings, *ready.findings, *noticed]
    origin = table.origin(ready.design, hold_out.words)
    source = Source(MemoryEngine(experiment.scored), table.classes, origin, findings, table.inputs)
    judged = _judged(source, experiment, summary, options)
    evaluation = Evaluation(**vars(judged), _theme=theme, _backend=backend_of(given.data))
    model = model_record.model_of(evaluation, scorer, experiment.refitted, table, options, given)
    if isinstance(experiment, Experiment):
        model = replace(model, _scorer=experiment.with_companion(scorer, model.threshold))
    return _written(Run(evaluation, model), experiment, given)


@done_by(_train)
def train(  # type: ignore[empty-body]
    data: Any,
    label: str,
    *,
    ignore: str | Iterable[str] | None = (),
    keep: str | Iterable[str] | None = (),
    category: str | Iterable[str] | None = (),
    learners: LearnerChoice = None,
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
    cluster: str | None = None,
    treatment: str | None = None,
    by: str | None = None,
    threshold: float | str | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    earns: float | str | None = None,
    costs: float | str | None = None,
    value: str | Mapping[str, Any] | None = None,
    customers: int | None = None,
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
    table: str | None = None,
    query: str | None = None,
    test_table: str | None = None,
    test_query: str | None = None,
) -> Run:
    """Train learners on part of a table, choose one on that part, and judge all on the rest.

    `data` is a path or a pandas, Polars or Arrow frame, and `label` names its yes/no column.
    Where a column says when a row happened, the latest rows are held out, and one customer's rows
    stay together. `evaluation.training.design` says what was chosen, and why.

    >>> import numpy as np, outroll
    >>> age, luck = np.random.default_rng(0).normal(40, 10, (2, 300))
    >>> run = outroll.train({"age": age, "bought": age > luck}, "bought", learners="logistic")
    >>> run.model.learner, run.evaluation.best.dice.verdict
    ('logistic', 'better')

    Args:
        ignore: columns not to learn from. IDs, names and constants are left out anyway.
        keep: columns to learn from as they are, although they look like an ID, a leak or the time
            of a row, or seem to hold a code for missing.
        category: columns whose numbers are names, not amounts.
        missing: values that mean an empty cell, such as -9999. The model remembers them.
        learners: names such as "forest" or "logistic"; all the built-in ones if not given.
            A dict joins the built-in ones, or goes inside the list. It gives a built-in name its
            parameters, {"boosted-trees": {"num_leaves": 63}}, or a new name its scikit-learn
            classifier.
        effort: "quick", "normal" or "high", which also searches settings.
        refit: fit the model to keep to all rows. The figures stay those of the hold-out.
        test_size: the share of rows to hold out, 0.3 if not given.
        test: a table to judge by instead; `test_sheet` is its sheet in a workbook, and
            `test_table` or `test_query` gives its rows in a database.
        split_by: a date or number column; the latest rows are held out.
        folds: cross-validate with this many folds. In time, they are successive periods.
        random_split: the rows are independent, whatever their dates and IDs suggest.
        gap: the days that an outcome takes to come in. So many are left out before the held-out
            rows.
        normalize: "zscore", "minmax" or "none", for the learners that are not trees.
        calibrate: make the probabilities match observed rates, by a fit out of fold.
        id: the column that names rows on the page. It is not learnt from.
        treatment: the column of a trial that says who was contacted, or "COL=VALUE". The model
            then learns whom a contact changes, and is always refitted.
        save, scored, report: where to write the model, the held-out rows and the HTML page.
            `Model.save` says when a model goes beside `save` instead. If one of them fails after
            the training, the others are written, and the error has the result as its `run`.
        overwrite: replace whatever files are there, and not only earlier outputs of their kinds.

    The other keywords mean what they do in `outroll.evaluate`. A `threshold` rule is settled on
    out-of-fold scores of the training rows, and `weight` and `cluster` also reach the fitting.
    """


def challenger_of(given: Given, description: str) -> Refitted:
    """The scores and threshold that `train` would keep under `refit`, and nothing about them."""
    ready = _Preparation(given)
    with progress(description, 1.0) as advance:
        return fit_challenger(
            ready.hold_out, ready.candidates, ready.recipe, ready.options, advance
        )


def _options(given: Given) -> Options:
    options = given.to(Options.parse)
    trials.check_options(given, options, "train")
    lowest = 0 if given.treatment is None else -1
    if options.cutoffs:
        raise InputError("threshold-for-training.by-score", name=str(given.threshold))
    if isinstance(options.threshold, float) and not lowest <= options.threshold <= 1:
        raise InputError("threshold-for-training.range", number=given.threshold)
    if given.label is None:
        raise InputError("no-label")
    given.check_names(str | int, *ROLES, "by", TREATMENT)
    if given.test is not None and options.cell_values and options.cell_values.has_arrays:
        raise InputError("array-in-value.test")
    return options


def _recipe(
    given: Given, table: TrainingTable, candidates: Candidates
) -> tuple[Recipe, list[Finding]]:
    frames = FrameSource(table.table, candidates.columns, given.data)
    learners, skipped = choose_learners(given.learners, frames)
    if given.treatment is not None:
        learners = base_learners(learners)
    missing, effort = table.reading.missing, EFFORTS[given.effort]
    return Recipe(learners, given.normalize, given.calibrate, given.seed, missing, effort), skipped


def _for_learners(options: Options, learners: list[str], is_saved: bool) -> Options:
    if options.reference is not None and not matching(options.reference, learners):
        raise InputError("reference-not-a-learner", name=options.reference, names=learners)
    options = options.for_models(learners)
    if is_saved and len(learners) > 1:
        check_none_named(options.conditions)
    return options


def _judged(
    source: Source, experiment: AnyExperiment, summary: TrainingSummary, options: Options
) -> Assessment:
    tuning = None if experiment.tuning is None else MemoryEngine(experiment.tuning)
    options = experiment.options_to_judge(options)
    judged = judge(source, options, best=experiment.best, tuning=tuning, training=summary)
    findings, column = list(source.findings), source.origin[TREATMENT]
    if column and not any(one.flatters for one in findings):
        findings += unfair_scores(judged.models, column)
    judged = with_findings(judged, findings)
    rule = against_rule(judged.best, experiment.scored, experiment.rule)
    judged = replace(judged, training=replace(summary, rule=rule))
    if audited := source.origin["by"]:
        return replace(judged, reliance=(experiment.reliance_on(audited, judged.best.threshold),))
    return judged


def _written(run: Run, experiment: AnyExperiment, given: Given) -> Run:
    evaluation, model, overwrite = run.evaluation, run.model, given.overwrite

    def write_rows(path: Path) -> None:
        threshold = evaluation.best.threshold
        with guarding(path, table_kind(path), model._sources, overwrite):
            write_held_out(path, model, experiment.scored, experiment.best, threshold)

    # The model comes first: it took the longest, and the others might fill the disk.
    rescue, saved = Rescue(), None
    if given.save is not None:
        place = place_for(model, Path(given.save), evaluation.passed, overwrite)
        write = partial(write_model, model, overwrite=overwrite)
        saved = rescue.write("model", place.path, write, anywhere=True)
        if rejection := place.findings(saved):
            evaluation = replace(
                evaluation, _earlier_findings=(*evaluation._earlier_findings, *rejection)
            )
    if given.scored is not None:
        rescue.write("rows", given.scored, write_rows)
    if given.report is not None:
        rescue.write("report", given.report, partial(evaluation.to_html, overwrite=overwrite))

    run = Run(evaluation, model, saved)
    if rescue.troubles:
        error = PartlyWritten(rescue.account())
        error.run, error.rescue = run, rescue
        error.add_note(str(Message("run-not-lost")))
        raise error
    return run
