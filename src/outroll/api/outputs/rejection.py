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
    rejection: Finding | None = None  # why it is not the one that was asked for

    def findings(self, saved: Path | None) -> list[Finding]:
        if self.rejection is None or saved is None:
            return []
        return [self.rejection.within("model-rejected.saved", file=str(saved))]


def place_for(model: TrainedModel, path: Path, passed: bool, overwrite: bool) -> Place:
    if not passed:
        return Place(rejected_path(path), Finding("model-rejected.requirement"))
    if not overwrite and not _beats_dice(model) and _may_beat_dice(path):
        return Place(rejected_path(path), Finding("model-rejected.dice", kept_file=str(path)))
    return Place(path)


def _beats_dice(model: TrainedModel) -> bool:
    return model.held_out.get("dice") == "better"


def _may_beat_dice(path: Path) -> bool:
    try:
        return is_model_file(path) and _beats_dice(model_file.load(path))
    except InputError:  # such as a model of a later release
        return True
