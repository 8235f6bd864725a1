"""What one page shows of an evaluation, and under which names."""

from dataclasses import dataclass
from functools import cached_property

from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding
from outroll.messages.fields import FROM_ROWS, PERSONAL
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.names import short_names
from outroll.report.content.report import Report
from outroll.report.content.sections import LONGEST_CLASS_NAME
from outroll.report.page.theme import Theme
from outroll.report.page.view.groups import shown_groups

LONGEST_MODEL_NAME, LONGEST_IN_MATRIX = 30, 12


@dataclass(frozen=True)
class View(Report):
    theme: Theme
    rows: bool
    features: bool
    digits = 3
    most_pairs = 45
    has_long_titles = True

    def name(self, model: str) -> str:
        return self.model_names[model]

    def money(self, value: float | None, signed: bool = False) -> str:
        return self.theme.money(value, signed)

    @cached_property
    def models(self) -> list[ModelResult]:
        """The best first. The order gives them their colours."""
        return sorted(self.evaluation.models, key=lambda model: model is not self.evaluation.best)

    @cached_property
    def model_names(self) -> dict[str, str]:
        return short_names([model.name for model in self.models], LONGEST_MODEL_NAME)

    @cached_property
    def groups(self) -> list[str]:
        return shown_groups(self.evaluation)

    @property
    def yes(self) -> str:
        return self._in_sentences(self.evaluation.positive_label)

    @property
    def no(self) -> str:
        return self._in_sentences(self.evaluation.negative_label)

    @property
    def matrix_classes(self) -> tuple[str, str]:
        """The matrix has no room for long names, and the page's head says which is positive."""
        fit = max(map(len, self._classes)) <= LONGEST_IN_MATRIX
        return self._classes if fit else ("positive", "negative")

    @cached_property
    def warnings(self) -> list[Finding]:
        return self._shown(figures.warnings(self.evaluation.findings))

    @cached_property
    def notes(self) -> list[Finding]:
        return self._shown(figures.notes(self.evaluation.findings))

    @property
    def _classes(self) -> tuple[str, str]:
        return self.evaluation.positive_label, self.evaluation.negative_label

    def _in_sentences(self, label: str) -> str:
        return quoted(short_names(self._classes, LONGEST_CLASS_NAME)[label])

    def _shown(self, findings: list[Finding]) -> list[Finding]:
        return [one.without(PERSONAL if self.rows else FROM_ROWS) for one in findings]
