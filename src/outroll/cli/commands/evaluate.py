"""`outroll evaluate`."""

from typing import Annotated

import typer

import outroll
from outroll.api.outputs.checks import check_outputs, files_named
from outroll.cli import options as flag
from outroll.cli.output import check_page, check_text, check_theme, finish, print_result
from outroll.report.page.preparing import prepare_charts
from outroll.tables.write.writing import together

Label = Annotated[
    str | None,
    flag.option("Rows", "COL", "The true yes/no answer. Needed unless there is --model."),
]
Model = Annotated[
    list[str] | None,
    flag.option(
        "Rows", "FILE", "A saved model, to score the rows at its own threshold. Repeatable."
    ),
]


def command(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files of scores, a glob, or - for stdin."),
    ],
    label: Label = None,
    score: flag.Score = None,
    lower: flag.Lower = None,
    marker: flag.Marker = None,
    model: Model = None,
    outcomes: flag.Outcomes = None,
    positive: flag.Positive = None,
    negative: flag.Negative = None,
    order: flag.Order = None,
    missing: flag.Missing = None,
    drop_missing: flag.DropMissing = False,
    by: flag.By = None,
    weight: flag.Weight = None,
    cluster: flag.Cluster = None,
    count: flag.Count = None,
    grade: flag.Grade = None,
    threshold: flag.Threshold = None,
    value: flag.Value = None,
    fixed_cost: flag.FixedCost = 0.0,
    prevalence: flag.Prevalence = None,
    reference: flag.Reference = None,
    margin: flag.Margin = None,
    require: flag.Require = None,
    confidence: flag.Confidence = 0.95,
    seed: flag.Seed = 0,
    beta: flag.Beta = 2.0,
    auc_interval: flag.AucInterval = "logit",
    fallout_range: flag.FalloutRange = "0,0.1",
    bins: flag.Bins = 10,
    as_json: flag.Json = False,
    full: flag.Full = False,
    report: flag.Report = None,
    overwrite: flag.Overwrite = False,
    title: flag.Title = None,
    currency: flag.Currency = None,
    terms: flag.Terms = "plain",
    id: flag.JoiningId = None,
    no_rows: flag.NoRows = False,
    show_features: flag.ShowFeatures = False,
    memory: flag.Memory = None,
    sheet: flag.Sheet = None,
    delimiter: flag.Delimiter = None,
    decimal: flag.Decimal = None,
    dates: flag.Dates = None,
    encoding: flag.Encoding = None,
    no_header: flag.NoHeader = False,
    hidden: flag.Hidden = None,
) -> None:
    """Judge a file of scores: better than dice, which threshold, worth its cost?"""
    check_text(as_json, full)
    check_page(report, no_rows, show_features)
    check_theme(report, title, currency)
    check_outputs({"--report": report}, files_named(files, outcomes, model), overwrite)
    if memory is not None and report is not None:
        prepare_charts()
    given = flag.keywords(locals(), "files", "label", "score", "overwrite")
    data = files[0] if len(files) == 1 else files
    evaluation = outroll.evaluate(label, score, data=data, **given)
    with together():
        if report is not None:
            evaluation.to_html(
                report, rows=not no_rows, features=show_features, overwrite=overwrite
            )
        print_result(evaluation, as_json, full=full)
    finish(evaluation, report)
