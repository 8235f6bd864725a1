"""What one page shows of an evaluation, and under which names."""

from dataclasses import dataclass
from functools import cached_property

from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.unranked import MatrixResult
from outroll.messages.errors import Finding
from outroll.messages.fields import FROM_ROWS, PERSONAL
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.names import short_names
from outroll.report.content.report import Report
from outroll.report.content.sections import LONGEST_CLASS_NAME
from outroll.report.page.theme import Theme
from outroll.report.page.view.amounts import Amounts, amounts_of
from outroll.report.page.view.groups import shown_groups
from outroll.report.page.view.plain_warnings import PlainWarning, plain_warnings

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

    def called(self, model: str) -> str:
        """In a sentence of the opening sheet."""
        return "the model" if self._is_the_model(model) else quoted(self.name(model))

    def legend(self, model: str) -> str:
        return "The model" if self._is_the_model(model) else self.name(model)

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.evaluation.best, MatrixResult)

    @property
    def subject(self) -> str:
        """The heading, unless a title is given."""
        label = self.evaluation.origin.get("label")
        if self.evaluation.best.effect is not None:
            return f"What the contact does to {label or self.yes}"
        if label:
            return f"Predicting {label}"
        return "A confusion matrix" if self.is_matrix else f"Telling {self.yes} from {self.no}"

    @cached_property
    def amounts(self) -> Amounts | None:
        return amounts_of(self.evaluation.best._basis.options)

    @property
    def stated_money(self) -> str:
        if self.amounts:
            return self.amounts.words(self.theme)
        return f"Each case earns {self.evaluation.best._basis.options.cell_values}"

    @property
    def money_base(self) -> str:
        customers = self.evaluation.best._basis.options.customers
        return f"{customers:,} customers" if customers else "as many cases as were judged"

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
    def plain_warnings(self) -> list[PlainWarning]:
        return list(plain_warnings(self.evaluation, self._withheld))

    @cached_property
    def notes(self) -> list[Finding]:
        return self._shown(figures.notes(self.evaluation.findings))

    @property
    def _classes(self) -> tuple[str, str]:
        return self.evaluation.positive_label, self.evaluation.negative_label

    @property
    def _withheld(self) -> frozenset[str]:
        return PERSONAL if self.rows else FROM_ROWS

    def _is_the_model(self, model: str) -> bool:
        has_no_name = self.evaluation.training is not None or self.is_matrix
        return has_no_name and model == self.evaluation.best.name

    def _in_sentences(self, label: str) -> str:
        return quoted(short_names(self._classes, LONGEST_CLASS_NAME)[label])

    def _shown(self, findings: list[Finding]) -> list[Finding]:
        return [one.without(self._withheld) for one in findings]
