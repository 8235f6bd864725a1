"""`outroll.evaluate`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from outroll.api.arguments import Given, done_by
from outroll.api.evaluation import Evaluation
from outroll.api.inputs import saved_models, trials
from outroll.api.inputs.databases import fetch_tables
from outroll.api.inputs.estimators import with_estimators
from outroll.api.inputs.four_counts import judge_counts
from outroll.api.outputs.checks import check_outputs, files_named
from outroll.engines.budget import parse_size
from outroll.engines.choosing import open_source
from outroll.engines.rows.request import Request, score_names
from outroll.engines.rows.scales import StatedScales, Which
from outroll.evaluation.assessment import Assessment
from outroll.evaluation.findings.predicted_label import predicted_label
from outroll.evaluation.judge import judge
from outroll.evaluation.settings.options import Options
from outroll.evaluation.undermining import with_findings
from outroll.report.page.preparing import prepare_charts
from outroll.report.page.theme import Theme
from outroll.tables.backends import backend_of
from outroll.tables.names import matching
from outroll.tables.options import Missing, ReadOptions
from outroll.tables.scores.levels import Order, parse_order


def _evaluate(given: Given) -> Evaluation:
    theme, has_rows = given.to(Theme), given.matrix is None
    judged = _judge_rows(given) if has_rows else judge_counts(given, given.to(Options.parse))
    backend = backend_of(given.data, given.labels)
    evaluation = Evaluation(**vars(judged), _theme=theme, _backend=backend)
    if given.report is not None:
        evaluation.to_html(given.report, overwrite=given.overwrite)
    return evaluation


def _judge_rows(given: Given) -> Assessment:
    models, scores = saved_models.models_among(given.model, given.scores)
    trials.take_from_models(given, models)
    options = given.to(Options.parse)
    trials.check_options(given, options, "evaluate")
    options = replace(options, own_thresholds={name: m.threshold for name, m in models.items()})
    memory = None if given.memory is None else parse_size(given.memory)
    fetch_tables(given, "data", "outcomes", memory=memory)
    request = _request(given, scores, models, options)
    files = [path for one in models.values() for path in one._sources]
    inputs = chain(files, files_named(given.data, given.outcomes))
    check_outputs({"report": given.report}, inputs, given.overwrite)
    if given.memory is not None and given.report is not None:
        prepare_charts()

    with open_source(request) as source:
        saved_models.check_classes(models, source.classes)
        if given.treatment is None and options.cell_values and options.cell_values.is_of_contact:
            trials.check_for_control_group(source, request, given)
        judged = judge(replace(source, inputs=[*source.inputs, *files]), options)
        about_rows = predicted_label(judged.models, source.findings)
        if given.treatment is not None:
            about_rows = [*source.findings, *trials.unfair(source, judged, request, given)]
    judged = replace(judged, reliance=tuple(saved_models.reliance_of(models, request, judged)))
    findings = (*about_rows, *saved_models.findings_of(models, request, judged))
    return with_findings(judged, findings)


@done_by(_evaluate)
def evaluate(  # type: ignore[empty-body]
    labels: Any = None,
    scores: Any = None,
    *,
    data: Any = None,
    model: Any = None,
    matrix: str | Mapping[str, int] | None = None,
    outcomes: Any = None,
    positive: Any = None,
    negative: str | None = None,
    order: Order = None,
    lower: Which = None,
    marker: Which = None,
    threshold: float | str | Mapping[str, float] | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    missing: Missing = (),
    drop_missing: bool = False,
    earns: float | str | None = None,
    costs: float | str | None = None,
    value: str | Mapping[str, Any] | None = None,
    customers: int | None = None,
    fixed_cost: float = 0.0,
    prevalence: float | None = None,
    treatment: Any = None,
    ignore: str | Iterable[str] | None = (),
    by: Any = None,
    weight: Any = None,
    cluster: Any = None,
    count: Any = None,
    grade: Any = None,
    reference: str | None = None,
    margin: float | None = None,
    require: str | Iterable[str] | None = (),
    beta: float = 2.0,
    auc_interval: str = "logit",
    fallout_range: str | Sequence[float] = (0.0, 0.1),
    bins: int = 10,
    report: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    title: str | None = None,
    currency: str | None = None,
    terms: str = "plain",
    id: str | None = None,
    memory: str | int | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    hidden: str | None = None,
    table: str | None = None,
    query: str | None = None,
    outcomes_table: str | None = None,
    outcomes_query: str | None = None,
) -> Evaluation:
    """Judge one or more models' scores against the true labels.

    >>> import outroll
    >>> result = outroll.evaluate([0, 1, 1, 0, 1], [0.7, 0.7, 0.4, 0.1, 0.9], threshold=0.4)
    >>> result.best.auc.value, result.best.dice.verdict
    (0.75, 'undecided')
    >>> result.best.confusion
    {'tp': 3, 'fp': 1, 'fn': 0, 'tn': 1}

    Args:
        labels: The true classes, or their column's name in `data`.
        scores: An array or a column's name; for several models, a list of names or a dict of
            arrays. Higher means more likely positive. Left out, it is looked for in `data`.
            A fitted scikit-learn classifier may stand for an array: it scores `data`.
        data: A file, glob or list of files, or a pandas, Polars, Arrow, DuckDB or Spark table.
        model: A saved model or its file, or a list or dict of them. Each scores `data`, and is
            judged at its own threshold unless one is given. They know their label.
        matrix: Four counts in place of any rows: "tp=119,fn=181,fp=112,tn=2588", or a dict.
        outcomes: A second table, from which the label is taken. It is joined to `data` by `id`,
            or without one by position.
        positive: The positive class, unless it is conventional, like 1, true or yes; or a
            comparison such as ">=7".
        negative: "rest" for every other value, or "blank" where an empty cell means no.
        order: For scores that are words, those from the lowest up: "risk=low,medium,high", a
            list of such texts, or {"risk": ["low", "medium", "high"]}.
        lower: The scores for which lower means positive, by name, or True for all. Those at or
            below the threshold are flagged. A column that is named here needs no other mention.
        marker: Likewise, those that lie from 0 to 1 but are no probabilities.
        threshold: A number, or a rule: "f1", "youden", "profit", "precision>=0.8",
            "recall>=0.9" or "sensitivity>=0.9", "specificity>=0.9",
            "fallout<=0.05", "top=500" or "top=10%". The default is "profit" if there is money,
            else 0.5 for probabilities and "youden" for other scores. A number for each score:
            "a=0.22,b=4" or {"a": 0.22, "b": 4}.
        confidence: The level of every interval and test.
        seed: Fixes the bootstrap, the permutations and the cross-fitting.
        missing: Values in `data` that mean an empty cell, such as -9999.
        drop_missing: Leave out rows with a missing label or score instead of refusing.
        earns, costs: What a hit earns, and what acting on any row costs. Each is a number, or
            uses columns of `data`: "0.3*Charges".
        value: In their place, what one case in each cell earns, such as {"tp": 112, "fp": -8}.
            A cell may be an array, or use columns: "tp=0.3*Charges-10,fp=-10".
        customers: Restate the money, and a rule such as "top=500", for so many customers.
        fixed_cost: What the model itself costs.
        prevalence: Restate the figures for a population with this share of positives.
        treatment: Which rows of a trial were contacted: a column, "COL=VALUE" or an array. The
            scores are then judged as saying whom a contact changes; see `ModelResult.effect`.
        ignore: Columns not to take for a control group, or for signs of an unfair trial.
        by: Groups to report separately; amounts are cut into bands. This and the next four are
            arrays or column names.
        weight: Sampling weights.
        cluster: The patient or customer that each row belongs to.
        count: How many cases each row stands for.
        grade: Each row's rating grade, for a back-test of the grades' mean probabilities.
        reference: The model that the others are tested against for non-inferiority in AUC.
        margin: How far their AUC may lie below its and still be not worse; 0.02 if not given.
        require: Conditions such as "auc.low>=0.75"; see `Evaluation.passed`.
        beta: How many times recall counts in F-beta.
        auc_interval: "logit", "normal" (as in pROC) or "bootstrap".
        fallout_range: The part of the ROC curve for the partial AUC.
        bins: The most bins of the reliability curve.
        report: Where to write the page; see `Evaluation.to_html`.
        overwrite: Replace whatever file is at `report`, and not only a page of outroll's.
        title, currency: The page's heading, and the sign or code beside its sums of money.
        terms: "plain", "clinical" or "credit": the words of text, page and charts. Keys stay.
        id: The column that names the rows shown on the page, and joins `outcomes`.
        memory: A bound on the whole process, such as "2GB".
        sheet, delimiter, decimal, dates, encoding, no_header: For files that do not settle these.
        hidden: "skip" or "include", for the rows that a workbook hides or filters out.
        table, query: Which rows, where `data` is a SQLite or DuckDB file or a database's address.
        outcomes_table, outcomes_query: Likewise for `outcomes`, which is `data` if not given.

    Raises:
        InputError: The input cannot be used; the message says why and what to do.
    """


def _request(given: Given, scores: Any, models: saved_models.Models, options: Options) -> Request:
    orders, scales = parse_order(given.order), StatedScales.parse(given.lower, given.marker)
    request = given.to(
        Request,
        scores=scores if given.data is None else _with_mentioned(scores, orders, scales, models),
        reading=given.to(ReadOptions),
        roles=given.columns("weight", "count", "cluster", "by", "grade"),
        id_column=given.id,
        orders=orders,
        scales=scales,
        threshold=options.threshold if isinstance(options.threshold, float) else None,
    ).with_values(options.cell_values, given.value)
    request = trials.with_trial(saved_models.with_models(request, models), given.treatment)
    return with_estimators(request)


def _with_mentioned(
    scores: Any, ordered: Iterable[str], scales: StatedScales, saved: Iterable[str]
) -> Any:
    """Where the scores are columns, those that other keywords name are among them."""
    if (names := score_names(scores)) is None:
        return scores
    names = names or list(ordered)
    for name in scales.names:
        if not matching(name, [*names, *saved]):
            names.append(name)
    return names or scores
