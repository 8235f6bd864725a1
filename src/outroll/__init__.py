"""Train and judge yes/no classifiers: better than dice, which threshold, worth its cost?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from outroll.machine.garbage import seldom_collected
from outroll.version import __version__ as __version__

if TYPE_CHECKING:
    from outroll.api.auc import auc as auc
    from outroll.api.check import Check as Check
    from outroll.api.check import check as check
    from outroll.api.evaluate import evaluate as evaluate
    from outroll.api.evaluation import Evaluation as Evaluation
    from outroll.api.export import export as export
    from outroll.api.model import Model as Model
    from outroll.api.model import load as load
    from outroll.api.retrain import Retraining as Retraining
    from outroll.api.retrain import retrain as retrain
    from outroll.api.scikit.classifier import Classifier as Classifier
    from outroll.api.scikit.scorer import scorer as scorer
    from outroll.api.snapshots import Snapshots as Snapshots
    from outroll.api.snapshots import snapshots as snapshots
    from outroll.api.train import Run as Run
    from outroll.api.train import train as train
    from outroll.evaluation.comparisons.comparisons import Comparison as Comparison
    from outroll.evaluation.comparisons.non_inferiority import NonInferiority as NonInferiority
    from outroll.evaluation.comparisons.non_inferiority import ReferenceVerdict as ReferenceVerdict
    from outroll.evaluation.figures.point import OperatingPoint as OperatingPoint
    from outroll.evaluation.figures.worth import Money as Money
    from outroll.evaluation.figures.worth import MoneyVerdict as MoneyVerdict
    from outroll.evaluation.findings.requirements import Requirement as Requirement
    from outroll.evaluation.model_result import Dice as Dice
    from outroll.evaluation.model_result import DiceVerdict as DiceVerdict
    from outroll.evaluation.model_result import ModelResult as ModelResult
    from outroll.evaluation.sample_result import SampleResult as SampleResult
    from outroll.evaluation.trained.summary import TrainingSummary as TrainingSummary
    from outroll.messages.errors import Finding as Finding
    from outroll.messages.errors import InputError as InputError
    from outroll.messages.errors import Severity as Severity
    from outroll.messages.voices import Remedy as Remedy
    from outroll.model.sql.result import Export as Export
    from outroll.monitoring.advice import Action as Action
    from outroll.monitoring.drift.population import Stability as Stability
    from outroll.monitoring.performance.performance import Standing as Standing
    from outroll.stats.intervals.estimate import Estimate as Estimate
    from outroll.stats.intervals.estimate import Side as Side
    from outroll.training.retraining.verdict import RetrainVerdict as RetrainVerdict

# Each name loads on first use, so that a command pays only for the libraries it needs.
_EXPORTS = {
    "api.auc": ["auc"],
    "api.check": ["Check", "check"],
    "api.evaluate": ["evaluate"],
    "api.evaluation": ["Evaluation"],
    "api.export": ["export"],
    "api.model": ["Model", "load"],
    "api.retrain": ["Retraining", "retrain"],
    "api.scikit.classifier": ["Classifier"],
    "api.scikit.scorer": ["scorer"],
    "api.snapshots": ["Snapshots", "snapshots"],
    "api.train": ["Run", "train"],
    "evaluation.comparisons.comparisons": ["Comparison"],
    "evaluation.comparisons.non_inferiority": ["NonInferiority", "ReferenceVerdict"],
    "evaluation.figures.point": ["OperatingPoint"],
    "evaluation.figures.worth": ["Money", "MoneyVerdict"],
    "evaluation.findings.requirements": ["Requirement"],
    "evaluation.model_result": ["Dice", "DiceVerdict", "ModelResult"],
    "evaluation.sample_result": ["SampleResult"],
    "evaluation.trained.summary": ["TrainingSummary"],
    "messages.errors": ["Finding", "InputError", "Severity"],
    "messages.voices": ["Remedy"],
    "model.sql.result": ["Export"],
    "monitoring.advice": ["Action"],
    "monitoring.drift.population": ["Stability"],
    "monitoring.performance.performance": ["Standing"],
    "stats.intervals.estimate": ["Estimate", "Side"],
    "training.retraining.verdict": ["RetrainVerdict"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # A type checker would take any name to exist.
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'outroll' has no attribute {name!r}")
        with seldom_collected():
            globals()[name] = getattr(import_module(f"outroll.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
