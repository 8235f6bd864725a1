"""The kinds of chart: what is on their axes and what they are compared with.

Titles are for `Terms.say`.
"""

from dataclasses import dataclass

from outroll.messages.terms import Terms

DICE, EVERYBODY, NOBODY, PERFECT = "Dice", "Flag everybody", "Flag nobody", "Perfect"
DICE_RECALL, DICE_PRECISION = "Dice: recall, fallout", "Dice: precision"
# Dice flag as many cases as the model. These flag as many as they happen to at the same threshold.
RANDOM = "Random scores"
# Dash patterns, since every line of reference is grey.
GUIDES = {
    DICE: (6, 4),
    RANDOM: (6, 4),
    EVERYBODY: (1.5, 3),
    NOBODY: (1, 0),
    PERFECT: (1.5, 3),
    DICE_RECALL: (6, 4),
    DICE_PRECISION: (1.5, 3),
}
# Okabe and Ito's colours, which stay apart for colour-blind readers. theme.css has dark twins.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3d3d3d")
# The colour of the rule of thumb: the last, which no learner has.
RULE_SERIES = len(COLOURS) - 1
# A calibration chart that ends here or sooner is of rare outcomes, and has root scales.
ROOT_SCALE_UP_TO = 0.999
MOVING_SETS = ("marker", "cut", "corners")
METRIC_LINES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "fallout": "Fallout"}


def legend_entry(name: str, terms: Terms) -> str:
    """For a guide or a metric's line, which a chart's data name in plain terms."""
    phrases = {DICE_RECALL: "{Dice}: {recall}, {fallout}", DICE_PRECISION: "{Dice}: {precision}"}
    return terms.say(phrases[name]) if name in phrases else terms.word(name)


@dataclass(frozen=True)
class Axis:
    title: str
    format: str = "~%"
    scale: str = "linear"


@dataclass(frozen=True)
class ChartKind:
    title: str
    x: Axis
    y: Axis
    guides: tuple[str, ...] = (DICE,)
    # Whether the page draws all models in it at once.
    overlaid: bool = True
    interpolate: str = "linear"
    # Height over width.
    shape: float = 0.66


_THRESHOLD, _FLAGGED = Axis("Threshold", ",~r"), Axis("Share of cases flagged")

KINDS = {
    "roc": ChartKind(
        "ROC curve",
        Axis("{Fallout_axis}"),
        Axis("{Recall_axis}"),
        shape=1.0,
    ),
    "scores": ChartKind(
        "Scores of both classes",
        Axis("Score", ",~r"),
        Axis("Share of class (root scale)", scale="sqrt"),
        (RANDOM,),
        overlaid=False,
    ),
    "precision-recall": ChartKind(
        "{Precision} and {recall}", Axis("{Recall}"), Axis("{Precision}"), interpolate="step-before"
    ),
    "gains": ChartKind(
        "Cumulative gains", _FLAGGED, Axis("Share of {positives} found"), (DICE, PERFECT)
    ),
    "lift": ChartKind("Lift", _FLAGGED, Axis("Lift", ",~r")),
    "metrics": ChartKind(
        "Metrics against threshold",
        _THRESHOLD,
        Axis("Value"),
        (DICE_RECALL, DICE_PRECISION),
        overlaid=False,
        interpolate="step-before",
    ),
    "calibration": ChartKind(
        "Calibration",
        Axis("{Mean_score}", ".6~r", "pow"),
        Axis("{Positive_share}", ".6~%", "pow"),
        (DICE, PERFECT),
        overlaid=False,
    ),
    "net-benefit": ChartKind(
        "Net benefit", _THRESHOLD, Axis("Net benefit per case", ",~r"), (RANDOM, EVERYBODY, NOBODY)
    ),
    "profit": ChartKind("Profit", _FLAGGED, Axis("Profit", ",~r"), (DICE, EVERYBODY, NOBODY)),
    "importance": ChartKind(
        "Which features matter", Axis("Fall in AUC when shuffled", ",~r"), Axis(""), (), False
    ),
}

# The one chart of a trial. Its page runs no script, and draws it as plain SVG.
QINI = ChartKind("Qini curve", _FLAGGED, Axis("Extra {positives} among the contacted", ",~r"))

# The playground's picture of the scores, in cases so that the prevalence shows.
OVERLAP = ChartKind("Scores of both classes", Axis("Score", ",~r"), Axis("Cases", ",~r"), (), False)
