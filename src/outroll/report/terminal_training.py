"""The terminal's sections on how a model was trained."""

from rich.console import RenderableType
from rich.text import Text

from outroll.evaluation.training_summary import TrainingSummary


def training_sections(summary: TrainingSummary) -> list[RenderableType]:
    return [Text(f"Trained on {summary.rows:,} rows; chosen by {summary.validation}.")]
