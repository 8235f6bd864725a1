"""What the backtest means for the other figures, for the terminal and the page alike."""

from outroll.evaluation.trained.summary import TrainingSummary


def backtest_note(training: TrainingSummary) -> str:
    if not training.drifts:
        return "One period cannot show how much periods differ, so no interval allows for that."
    return (
        "The intervals of the held-out AUC and of any gain, and their verdicts, are for one more "
        "period: they allow for how much these differ."
    )
