"""Train and judge yes/no classifiers: better than dice, which threshold, worth its cost?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from outroll.messages.errors import InputError
from outroll.version import __version__ as __version__

if TYPE_CHECKING:
    from outroll.api.auc import auc
    from outroll.api.check import check
    from outroll.api.evaluate import evaluate
    from outroll.api.evaluation import Evaluation
    from outroll.api.model import Model, load
    from outroll.api.scikit.classifier import Classifier
    from outroll.api.scikit.scorer import scorer
    from outroll.api.train import train
    from outroll.stats.intervals.estimate import Estimate

__all__ = [
    "Classifier",
    "Estimate",
    "Evaluation",
    "InputError",
    "Model",
    "auc",
    "check",
    "evaluate",
    "load",
    "scorer",
    "train",
]

# Each name loads on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "Classifier": "api.scikit.classifier",
    "Estimate": "stats.intervals.estimate",
    "Evaluation": "api.evaluation",
    "Model": "api.model",
    "auc": "api.auc",
    "check": "api.check",
    "evaluate": "api.evaluate",
    "load": "api.model",
    "scorer": "api.scikit.scorer",
    "train": "api.train",
}


if not TYPE_CHECKING:  # A type checker would take any name to exist.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'outroll' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"outroll.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
