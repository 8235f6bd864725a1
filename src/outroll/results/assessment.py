"""What `evaluate` returns."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from outroll.core.tally import cases
from outroll.errors import Finding, InputError
from outroll.results.comparisons import compare
from outroll.results.findings import examine
from outroll.results.gaps import Gap, widest_gaps
from outroll.results.model_result import ModelResult
from outroll.results.requirements import Requirement
from outroll.tables.labels import Classes
from outroll.text import listed, quoted
from outroll.version import __version__

if TYPE_CHECKING:
    from pathlib import Path

    from outroll.results.training_summary import TrainingSummary


class Judged:
    """All models on one set of rows: the whole sample, or one group of it.

    `rows`, `positives` and `negatives` count cases: a row's count is in them, its weight is not.
    """

    def __init__(self, models: Sequence[ModelResult], best: str) -> None:
        self.models = tuple(models)
        self.best = self[best]
        self.comparisons = compare(models)
        self.positives, self.negatives = map(int, cases(models[0].basis.totals))
        self.rows = self.positives + self.negatives

    def __getitem__(self, name: str) -> ModelResult:
        for model in self.models:
            if model.name == name:
                return model
        names = listed([model.name for model in self.models], 30)
        raise UnknownModel(f"There is no model {quoted(name)}; there are {names}.")

    def __contains__(self, name: object) -> bool:
        return any(model.name == name for model in self.models)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "positives": self.positives,
            "negatives": self.negatives,
            "models": [model.to_dict() for model in self.models],
            "comparisons": [pair.to_dict() for pair in self.comparisons],
        }


class UnknownModel(InputError, KeyError):
    __str__ = InputError.__str__


class Evaluation(Judged):
    """The verdicts and figures for one or more models. `best` and `[name]` give one model's."""

    def __init__(
        self,
        models: Sequence[ModelResult],
        groups: Mapping[str, Sequence[ModelResult]],
        classes: Classes,
        best: str | None,
        origin: Mapping[str, Any],
        findings: Sequence[Finding],
        training: "TrainingSummary | None",
        inputs: Sequence["Path"],
    ) -> None:
        # Rounded, so that models that rank alike stay in their given order on any engine.
        highest = max(models, key=lambda model: round(model.basis.auc, 13))
        super().__init__(models, best or highest.name)
        self.groups = {name: Judged(members, self.best.name) for name, members in groups.items()}
        self.positive_label, self.negative_label = classes.positive, classes.negative
        self.confidence, self.training = self.best._options.confidence, training
        made = {"seed": self.best._options.seed, "version": __version__}
        self.origin = {key: value for key, value in origin.items() if value is not None} | made
        self._best_was_given, self._earlier_findings = best is not None, tuple(findings)
        self._inputs = tuple(inputs)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self._earlier_findings, *examine(self, self._best_was_given))

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        """For each model and main figure, the widest gap between two groups."""
        return tuple(
            gap
            for model in self.models
            for gap in widest_gaps({name: group[model.name] for name, group in self.groups.items()})
        )

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """The outcome of each condition in `require`, for the best model."""
        return tuple(condition.check(self) for condition in self.best._options.conditions)

    @property
    def passed(self) -> bool:
        """Whether every condition in `require` is met."""
        return all(requirement.met for requirement in self.requirements)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the document that `--json` prints."""
        return {
            "schema": 1,
            "positive_label": self.positive_label,
            "negative_label": self.negative_label,
            "best": self.best.name,
            "confidence": self.confidence,
            "prevalence": self.best._options.prevalence,
            **super().to_dict(),
            "groups": [{"name": name, **group.to_dict()} for name, group in self.groups.items()],
            "gaps": [gap.to_dict() for gap in self.gaps],
            "findings": [dict(vars(finding)) for finding in self.findings],
            "requirements": [dict(vars(requirement)) for requirement in self.requirements],
            "training": self.training and self.training.to_dict(),
            "origin": dict(self.origin),
        }

    def to_html(
        self, path: str | os.PathLike[str], *, rows: bool = True, features: bool = False
    ) -> None:
        """Write the report as one page that works offline.

        It shows a sample of scored rows unless `rows` is false, and their other columns only if
        `features` is true.
        """
        from outroll.report.page.report import write_page

        write_page(self, path, rows=rows, features=features)

    def plot(self, kind: str = "roc", model: str | None = None) -> Any:
        """An Altair chart, of all models or of one. Its `save` writes PNG, SVG or PDF."""
        from outroll.report.charts.plot import plot

        return plot(self, kind, model)

    @property
    def _majority(self) -> tuple[str, float]:
        """The commoner class, and the accuracy of always answering it."""
        share = self.best.basis.prevalence
        return (self.positive_label, share) if share > 0.5 else (self.negative_label, 1 - share)

    def __str__(self) -> str:
        from outroll.report.terminal.report import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return f"<Evaluation of {self.rows:,} rows; best {self.best.name!r}, AUC {self.best.auc}>"

    def _repr_html_(self) -> str:
        from outroll.report.page.report import notebook_html

        return notebook_html(self)
