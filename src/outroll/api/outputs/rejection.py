"""A model that is not fit for use goes beside the name that it was meant for."""

from pathlib import Path
from typing import NamedTuple

from outroll.api.outputs.checks import rejected_path
from outroll.messages.errors import Finding, InputError
from outroll.model.container import is_model_file
from outroll.model.file import model_file
from outroll.model.trained import TrainedModel


class Place(NamedTuple):
    path: Path
    reason: str | None = None  # why it is not the one that was asked for

    def findings(self, saved: Path | None) -> list[Finding]:
        if self.reason is None or saved is None:
            return []
        return [Finding("model-rejected", f"{self.reason} It is in {saved}.")]


def place_for(model: TrainedModel, path: Path, passed: bool, overwrite: bool) -> Place:
    beside = rejected_path(path)
    if not passed:
        return Place(beside, "This model failed a requirement, so it is saved as rejected.")
    if not overwrite and not _beats_dice(model) and _may_beat_dice(path):
        reason = f"This model is not better than dice, so only --overwrite lets it replace {path}."
        return Place(beside, reason)
    return Place(path)


def _beats_dice(model: TrainedModel) -> bool:
    return model.held_out.get("dice") == "better"


def _may_beat_dice(path: Path) -> bool:
    try:
        return is_model_file(path) and _beats_dice(model_file.load(path))
    except InputError:  # such as a model of a later release
        return True
