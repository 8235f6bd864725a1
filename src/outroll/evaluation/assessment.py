"""All that is known of the judged rows. `outroll.Evaluation` adds the ways to show it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from outroll.engines.passes.examples import Example
from outroll.evaluation.comparisons.gaps import Gap, widest_gaps
from outroll.evaluation.findings.findings import examine
from outroll.evaluation.findings.picking import as_picked
from outroll.evaluation.findings.requirements import Requirement, check, check_not_worse, check_rule
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.evaluation.settings.conditions import BETTER_THAN_RULE, NOT_WORSE
from outroll.evaluation.trained.reliance import Reliance
from outroll.evaluation.trained.summary import TrainingSummary
from outroll.frozen import Word, to_json
from outroll.messages.errors import Finding
from outroll.tables.labels.labels import Classes


class Kind(Word):
    """What was judged, which settles the figures that a report has."""

    SCORES = "scores"
    CLASSES = "predicted classes"
    UPLIFT = "uplift"


class Provenance(NamedTuple):
    """What stays of the input. It is no part of the public interface."""

    engine: str
    # None once the rows have been dropped.
    examples: Callable[[str, bool], list[Example]] | None
    # The files that no output may replace.
    inputs: tuple[Path, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(SampleResult):
    groups: dict[str, SampleResult]
    positive_label: str
    negative_label: str
    confidence: float
    training: TrainingSummary | None
    origin: dict[str, Any]
    _provenance: Provenance
    _earlier_findings: tuple[Finding, ...]
    # With groups by a column, for each model whose own columns are known.
    reliance: tuple[Reliance, ...] = field(default=(), kw_only=True)

    @property
    def _kind(self) -> Kind:
        if self.best._basis.has_arms:
            return Kind.UPLIFT
        asks_for_ranks = self.training or self.non_inferiority or self.best.grades
        are_hard = all(model._is_hard for model in self.models) and not asks_for_ranks
        return Kind.CLASSES if are_hard else Kind.SCORES

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        classes = Classes(self.positive_label, self.negative_label)
        found = examine(self, classes, self.training is not None, self._picked)
        return (*self._earlier_findings, *found)

    @cached_property
    def _picked(self) -> ModelResult:
        """`best`, with allowance for picking it on these rows."""
        return as_picked(self.best, 1 if self.training else len(self.models))

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        """For each model and main figure, the widest gap between two groups."""
        return tuple(
            gap
            for model in self.models
            if self._kind is not Kind.UPLIFT
            for gap in widest_gaps({name: group[model.name] for name, group in self.groups.items()})
        )

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """The outcome of each condition in `require`, for the model named or else the best."""
        outcomes = []
        for condition in self.best._basis.options.conditions:
            if condition.figure == NOT_WORSE:
                outcomes.append(check_not_worse(condition, self, self.training is not None))
                continue
            if condition.figure == BETTER_THAN_RULE and self.training is not None:
                outcomes.append(check_rule(self.training.rule, self.best))
                continue
            name = condition.model_among([model.name for model in self.models])
            judged = (self.best, self._picked) if name is None else (self[name], self[name])
            outcomes.append(check(condition, *judged))
        return tuple(outcomes)

    @property
    def passed(self) -> bool:
        """Whether every condition in `require` is met."""
        return all(requirement.met for requirement in self.requirements)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the JSON document that the command line prints."""
        last = "gaps", "reliance", "findings", "requirements", "training", "origin"
        return {
            "schema": 1,
            "positive_label": self.positive_label,
            "negative_label": self.negative_label,
            "best": self.best.name,
            "confidence": self.confidence,
            "prevalence": self.best._basis.options.prevalence,
            **super().to_dict(),
            "groups": [{"name": name, **group.to_dict()} for name, group in self.groups.items()],
            **{key: to_json(getattr(self, key)) for key in last},
        }
