"""Train and judge yes/no classifiers: better than dice, which threshold, worth its cost?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from outroll.errors import InputError

if TYPE_CHECKING:
    from outroll.evaluation.auc import auc
    from outroll.evaluation.evaluate import evaluate
    from outroll.evaluation.results import Evaluation
    from outroll.inference.estimate import Estimate
    from outroll.training.model_file import load
    from outroll.training.train import train

__version__ = "0.1.0"
__all__ = ["Estimate", "Evaluation", "InputError", "auc", "evaluate", "load", "train"]

# Each name loads on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "Estimate": "inference.estimate",
    "Evaluation": "evaluation.results",
    "auc": "evaluation.auc",
    "evaluate": "evaluation.evaluate",
    "load": "training.model_file",
    "train": "training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'outroll' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"outroll.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
