"""Says how the intervals were made, going by the `method` that each figure carries."""

from collections.abc import Iterable, Mapping, Sequence

from outroll.evaluation.trained.drift import METHOD
from outroll.messages.text import quoted
from outroll.report.paper.references import Citations
from outroll.stats.intervals.estimate import Estimate

# A method is a list of these, parted by commas. One that is not here is named as it is.
_PARTS = {
    "DeLong": "DeLong's variance [delong]",
    "weighted DeLong": "DeLong's variance [delong] with weights",
    "Obuchowski": "Obuchowski's variance for clustered data [obuchowski]",
    "Newcombe score": "Newcombe's score method [newcombe]",
    "Hanley-McNeil": "Hanley and McNeil's variance [hanley]",
    "Wilson": "Wilson's score method [wilson]",
    "Bonett-Price": "the adjusted Wald method of Bonett and Price [bonett]",
    "bootstrap": "the Bayesian bootstrap [rubin]",
    "cluster bootstrap": "the Bayesian bootstrap [rubin] of whole clusters",
    "sandwich": "sandwich standard errors",
    "cluster-robust sandwich": "cluster-robust sandwich standard errors",
    "simulated from the curve's errors": "simulation of the calibration curve's errors",
    "MOVER": "the method of variance estimates recovery [zou]",
    "logit with Welch's t": "on the logit scale, with Welch's t quantile",
    "logit": "on the logit scale",
    "normal": "normal approximation",
    "widened": "widened for a class whose cases show no spread",
    "with unseen failures": "allowing for failures too rare for the sample to show",
    "cluster-robust": "allowing for the clusters",
    METHOD: "widened to a prediction interval for one more period",
    "Bonferroni": "at a Bonferroni level for all pairs",
}
_PAIRED = "paired "

# A figure's name in a sentence, and its estimate by model.
Subject = tuple[str, Mapping[str, Estimate]]


def interval_methods(subjects: Iterable[Subject], citations: Citations) -> list[str]:
    """A clause for each method. A figure's models are named where they differ in theirs."""
    users: dict[str, list[str]] = {}
    for subject, figures in subjects:
        models: dict[str, list[str]] = {}
        for name, figure in figures.items():
            if figure.method:
                models.setdefault(figure.method, []).append(quoted(name))
        for method, names in models.items():
            whose = f" of {joined(names)}" if len(models) > 1 else ""
            users.setdefault(method, []).append(subject + whose)
    return [
        f"{citations.numbered(described(method))} for {joined(list(dict.fromkeys(names)))}"
        for method, names in users.items()
    ]


def joined(texts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(texts[:-1]), texts[-1])))


def described(method: str) -> str:
    first, *rest = method.split(", ")
    if first.startswith(_PAIRED) and first not in _PARTS:
        first, rest = first.removeprefix(_PAIRED), ["paired", *rest]
    main, *details = (_PARTS.get(part, part) for part in (first, *rest))
    return f"{main} ({', '.join(details)})" if details else main
