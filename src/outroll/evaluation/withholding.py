"""Findings as they may be passed on: without the cells that their messages quote.

A message is shown only if its code is listed here, so a new finding cannot leak a cell.
"""

from collections.abc import Collection, Iterable, Set

from outroll.messages.errors import Finding
from outroll.messages.text import quoted

# These hold figures, and the names of files, columns, classes and models.
QUOTE_NO_CELL = {
    *("everything-flagged", "learner-by-position"),
    *("accuracy-trap", "best-of-many", "constant-column", "dominant-feature", "duplicate-columns"),
    *("earlier-scores", "few-cases", "free-text", "gate-on-best", "hard-labels", "hold-out-shift"),
    *("id-column", "infinite-values", "inverted-scores", "learner-calibrated", "learner-skipped"),
    *("loses-money", "many-categories", "miscalibrated", "model-rejected", "new-gaps"),
    *("no-better-threshold", "no-header", "nothing-flagged", "overfitting", "predicted-label"),
    *("predicted-labels-differ", "row-names", "rows-dropped", "rule-not-met", "same-ranking"),
    *("score-column", "score-of-other-class", "shared-ids", "short-rows", "thin-restatement"),
    *("mistake-earns", "training-rows", "twin-rows", "unstable-threshold", "zero-variance"),
    *("clustered-reference", "column-missing", "no-score", "not-compared", "old-model-file"),
    *("outcomes-pending", "scores-merged", "unchecked-probabilities", "weighted-reference"),
    *("renamed-column", "rough-reasons", "text-cut", "tie-at-top"),
    *("dates-assumed", "decimal-assumed", "hidden-columns", "no-better-than-dice"),
    "other-customers",
    *("read-as-category", "score-unit", "subtotals-skipped", "unlabelled-codes"),
    *("hidden-columns", "no-better-than-dice", "read-as-category", "score-unit"),
    *("dates-assumed", "decimal-assumed", "subtotals-skipped", "unlabelled-codes"),
}
# These add numbers from the table, the scale of its scores, and texts that ten or more rows share.
QUOTE_NO_RARE_TEXT = QUOTE_NO_CELL | {
    *("leaky-feature", "missing-code", "out-of-range", "score-converted", "shifted-column"),
    "broken-column",
}
# What the others say without their cells.
_GISTS = {
    "broken-column": "{column} is on another scale, unseen or empty in most rows.",
    "footer-skipped": "Totals or notes under the table were left out.",
    "header-like-data": "The headings also occur as values, so the first row may be data.",
    "leaky-feature": (
        "{column} all but gives the label away. Is it known at the time of deciding? "
        "Such a column is left out, unless you name it with --keep."
    ),
    "missing-code": "{column} has a value that lies far from all others, and is read as empty.",
    "not-numbers": "{column} is not read as numbers, because it also holds words.",
    "out-of-range": "{column} lies far outside the training range in some rows.",
    "outcomes-joined": (
        "The outcomes come from another table, joined by an ID or else by position. Rows without "
        "a match are left out."
    ),
    "rows-skipped": "Rows above or under the header were left out.",
    "score-converted": "The scores in {column} were converted before they were judged.",
    "shifted-column": "{column} mostly lies outside the training range. Is its unit the same?",
    "unseen-category": "{column} has values that training seldom or never saw.",
}
_WITHHELD = "The details may quote cells, so they are in the terminal and --json only."


def without_cells(
    findings: Iterable[Finding],
    columns: Collection[str],
    whole: Set[str] = QUOTE_NO_CELL,
    note: str = _WITHHELD,
) -> list[Finding]:
    """Those whose code is not in `whole` give their gist, which may name one of `columns`."""
    return [one if one.code in whole else _gist(one, columns, note) for one in findings]


def _gist(finding: Finding, columns: Collection[str], note: str) -> Finding:
    """A message about a column names it before anything else in quotes."""
    message = finding.message
    first_quote = next((place for place, char in enumerate(message) if char in "'\""), 0)
    named = (name for name in map(quoted, columns) if message.startswith(name, first_quote))
    gist = _GISTS.get(finding.code, "").format(column=next(named, "a column"))
    return Finding(finding.code, f"{gist[:1].upper()}{gist[1:]} {note}".strip(), finding.severity)
