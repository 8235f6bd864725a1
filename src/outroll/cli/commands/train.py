"""`outroll train`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import outroll
from outroll.api.outputs.checks import check_outputs, files_named, training_outputs
from outroll.api.outputs.rescue import Rescue
from outroll.cli import options as flag
from outroll.cli.options import named, option
from outroll.cli.output import check_page, check_text, check_theme, finish, print_result, tell
from outroll.training.learners.catalogue import BUILT_IN

Ignore = Annotated[list[str] | None, option("Learning", "COL", "Do not learn from it. Repeatable.")]
Keep = Annotated[
    list[str] | None,
    option(
        "Learning",
        "COL",
        "Learn from it as it is, although it looks like an ID, a leak or the time of a row, "
        "or seems to hold a code for missing. Repeatable.",
    ),
]
Category = Annotated[
    list[str] | None, option("Learning", "COL", "Its numbers are names, not amounts. Repeatable.")
]
Learners = Annotated[
    list[str] | None,
    named(
        "Learning", "--learner", f"One of {', '.join(BUILT_IN)}. Repeatable. Default: all.", "NAME"
    ),
]
Effort = Annotated[
    str, option("Learning", "KIND", "quick, normal, or high, which also searches settings.")
]
Refit = Annotated[
    bool,
    named("Learning", "--refit", "Save a model fitted to all rows. The figures stay held-out."),
]
Normalize = Annotated[str, option("Learning", "KIND", "zscore, minmax or none; trees need none.")]
Calibrate = Annotated[
    bool, named("Learning", "--calibrate", "Make the probabilities match observed rates.")
]
TestSize = Annotated[float | None, option("Hold-out", "P", "The share to hold out. Default: 0.3.")]
TestFile = Annotated[str | None, option("Hold-out", "FILE", "Judge by this table instead.")]
TestSheet = Annotated[
    str | None, option("Hold-out", "NAME", "The test rows' sheet, in --test or else in TABLE.")
]
SplitBy = Annotated[str | None, option("Hold-out", "COL", "Hold out the latest rows by this date.")]
Folds = Annotated[int | None, option("Hold-out", "K", "Cross-validate a small table instead.")]
RandomSplit = Annotated[
    bool,
    named("Hold-out", "--random-split", "The rows are independent, whatever their dates and IDs."),
]
Gap = Annotated[
    float | None,
    option("Hold-out", "DAYS", "How long an outcome takes to come in, under a split by date."),
]
Save = Annotated[
    Path | None, option("Output", "MODEL", "Save the chosen model for `outroll score`.")
]
Scored = Annotated[
    Path | None, option("Output", "FILE", "Write the held-out rows with their scores.")
]


def command(
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="One row a case: CSV, Parquet or a workbook.")
    ],
    label: flag.Label,
    positive: flag.Positive = None,
    negative: flag.Negative = None,
    missing: flag.Missing = None,
    drop_missing: flag.DropMissing = False,
    by: flag.By = None,
    weight: flag.Weight = None,
    cluster: flag.Cluster = None,
    ignore: Ignore = None,
    keep: Keep = None,
    category: Category = None,
    learners: Learners = None,
    effort: Effort = "normal",
    refit: Refit = False,
    normalize: Normalize = "zscore",
    calibrate: Calibrate = False,
    test_size: TestSize = None,
    test: TestFile = None,
    test_sheet: TestSheet = None,
    split_by: SplitBy = None,
    folds: Folds = None,
    random_split: RandomSplit = False,
    gap: Gap = None,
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
    save: Save = None,
    scored: Scored = None,
    as_json: flag.Json = False,
    full: flag.Full = False,
    report: flag.Report = None,
    overwrite: flag.Overwrite = False,
    title: flag.Title = None,
    currency: flag.Currency = None,
    terms: flag.Terms = "plain",
    id: flag.Id = None,
    no_rows: flag.NoRows = False,
    show_features: flag.ShowFeatures = False,
    sheet: flag.Sheet = None,
    delimiter: flag.Delimiter = None,
    decimal: flag.Decimal = None,
    dates: flag.Dates = None,
    encoding: flag.Encoding = None,
    no_header: flag.NoHeader = False,
    hidden: flag.Hidden = None,
) -> None:
    """Train on part of a table, choose the best learner, and judge it on the other rows."""
    given = flag.keywords(locals(), "table")
    from outroll.api.train import PartlyWritten
    from outroll.messages.numbers import short_threshold
    from outroll.report.content.next_step import next_step
    from outroll.report.content.thresholds import threshold_label

    if refit and save is None:
        raise outroll.InputError("--refit changes only the model that is saved. Add --save MODEL.")
    check_text(as_json, full)
    check_page(report, no_rows, show_features)
    check_theme(report, title, currency)
    outputs = training_outputs(save, scored, report, is_gated=bool(require))
    check_outputs(outputs, files_named(table, test), overwrite)
    # The page is written here, since the library's `report` has no choice of rows.
    given["overwrite"] = overwrite and bool(save or scored)
    try:
        run, rescue = outroll.train(table, **given), Rescue()
    except PartlyWritten as error:
        run, rescue = error.run, error.rescue
    are_rows_in_place = scored is not None and not rescue.troubles
    if report is not None:
        page = partial(run.evaluation.to_html, rows=not no_rows, features=show_features)
        rescue.write("The report", report, partial(page, overwrite=overwrite))
    try:
        print_result(run.evaluation, as_json, full=full, step=next_step(run.evaluation, run.saved))
    except outroll.InputError as error:  # She must still learn where the model is.
        rescue.troubles.append(str(error))
    if rejected := [one for one in run.evaluation.findings if one.code == "model-rejected"]:
        tell(rejected[0].message)
    elif run.saved is not None:
        judged, own = run.evaluation[run.model.learner], run.model.threshold
        cut = threshold_label(judged) if own == judged.threshold else short_threshold(own)
        tell(f"The {run.model.learner} model is in {run.saved}, with the threshold {cut}.")
    if are_rows_in_place:
        tell(f"The held-out rows and their scores are in {scored}.")
    if rescue.troubles:
        raise outroll.InputError(rescue.account())
    finish(run.evaluation, report)
