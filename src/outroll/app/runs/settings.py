"""What the user has said on a run's form. The names are those of the stored manifest."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from outroll.tables.options import ReadOptions

Form = Mapping[str, list[str]]

_OF_THE_FILE = ("delimiter", "decimal", "dates", "encoding", "no_header", "missing")
OF_READING = ("sheet", "table", "query", *_OF_THE_FILE, "hidden")
OF_ORDERS = ("id", "date", "amount", "within")
_AMOUNTS = ("earning", "cost", "fixed_cost", "customers", "currency")


@dataclass(frozen=True)
class Settings:
    """Texts are as typed, and empty where nothing is said. None leaves it to a proposal."""

    sheet: str = ""
    # Of a database, one or the other.
    table: str = ""
    query: str = ""
    delimiter: str = ""
    decimal: str = ""
    dates: str = ""
    encoding: str = ""
    no_header: bool = False
    missing: str = ""  # parted by semicolons
    hidden: str = ""

    # A list of orders becomes a table of customers first.
    is_orders: bool | None = None
    id: str | None = None
    date: str | None = None
    amount: str | None = None
    within: str = "90"

    has_scores: bool | None = None
    label: str | None = None
    positive: str | None = None
    negative: str | None = None
    drop_missing: bool | None = None
    scores: list[str] | None = None
    # For each column that holds the label's own two answers as codes, those in their order.
    order: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    category: list[str] = field(default_factory=list)
    treatment: str = ""
    treated: str | None = None

    # Four counts take the place of a table.
    is_matrix: bool = False
    tp: str = ""
    fn: str = ""
    fp: str = ""
    tn: str = ""

    earning: str = ""
    earning_column: str = ""
    cost: str = ""
    cost_column: str = ""
    fixed_cost: str = ""
    customers: str = ""
    currency: str = ""

    hold_out: str = ""  # a share, "random", "folds", "latest:COLUMN", "sheet:NAME" or "table:NAME"
    gap: str = ""
    by: str = ""
    weight: str = ""
    cluster: str = ""
    effort: str = ""
    threshold: str = ""

    top: str = ""
    control: str = ""
    anyway: bool = False
    period: str = ""

    @staticmethod
    def load(stored: Mapping[str, Any]) -> "Settings":
        return Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored})

    @property
    def reading_keywords(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in OF_READING}
        given["missing"] = [word.strip() for word in self.missing.split(";") if word.strip()]
        return {name: value for name, value in given.items() if value}

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(**self.reading_keywords)

    @property
    def split_by(self) -> str:
        way, _, column = self.hold_out.partition(":")
        return column if way == "latest" else ""

    @property
    def arms(self) -> str:
        """As `treatment` takes it."""
        has_value = self.treatment and self.treated
        return f"{self.treatment}={self.treated}" if has_value else self.treatment

    def from_form(self, form: Form) -> "Settings":
        """A form says what it `shows`, since a box that is not ticked sends nothing."""
        shown = set(form.get("shows", ()))
        changes: dict[str, Any] = {}
        for name, kind in ((f.name, str(f.type)) for f in fields(self)):
            if "list" in kind and name in shown:
                changes[name] = list(filter(None, form.get(name, ())))
            elif "bool" in kind and name in shown:
                changes[name] = form.get(name) == ["yes"]
            elif "list" not in kind and "bool" not in kind and name in form:
                changes[name] = form[name][0]
        if "offered" in form:
            ticked = {*form.get("use", ()), *form.get("keep", ())}
            changes["ignore"] = [column for column in form["offered"] if column not in ticked]
        if typed := "".join(form.get("positive_typed", ())).strip():
            changes["positive"] = typed
        if "query" in changes:
            changes["query"] = changes["query"].strip()
        settings = replace(self, **changes)
        # Answers that were drawn for another sheet or column say nothing of the new one.
        if form.get("drawn_for_sheet", [settings.sheet]) != [settings.sheet]:
            settings = settings.for_sheet(settings.sheet)
        elif form.get("drawn_for_table", [settings.table]) != [settings.table]:
            settings = settings.for_table(settings.table)
        elif form.get("drawn_for_query", [settings.query]) != [settings.query]:
            settings = settings.for_query(settings.query)
        elif form.get("drawn_for_label", [settings.label]) != [settings.label]:
            settings = replace(settings, positive=None, negative=None, drop_missing=None)
        elif form.get("drawn_for_positive", [""])[0] not in ("", settings.positive):
            settings = replace(settings, scores=None)
        if form.get("drawn_for_treatment", [settings.treatment]) != [settings.treatment]:
            settings = replace(settings, treated=None)
        if form.get("start") == ["anyway"]:
            settings = replace(settings, anyway=True)
        return settings.answered(form["answer"][0]) if "answer" in form else settings

    def for_sheet(self, sheet: str) -> "Settings":
        kept = (*_OF_THE_FILE, *_AMOUNTS, "effort", "top", "control", "within")
        return replace(Settings(**{name: getattr(self, name) for name in kept}), sheet=sheet)

    def for_table(self, table: str) -> "Settings":
        return replace(self.for_sheet(""), table=table)

    def for_query(self, query: str) -> "Settings":
        return replace(self.for_sheet(""), query=query)

    def as_orders(self, is_orders: bool) -> "Settings":
        """The answers about the columns of one kind of table say nothing of the other."""
        reading = {name: getattr(self, name) for name in OF_READING}
        return replace(self.for_sheet(""), is_orders=is_orders, **reading)

    def with_orders_of(self, model: "Settings") -> "Settings":
        return replace(self, is_orders=True, **{name: getattr(model, name) for name in OF_ORDERS})

    def answered(self, answer: str) -> "Settings":
        """After one of the choices that a question offers, written "setting=value"."""
        name, _, value = answer.partition("=")
        changes: dict[str, Any] = {}
        match name:
            case "sheet":
                return self.for_sheet(value)
            case "table":
                return self.for_table(value)
            case "is_orders":
                return self.as_orders(value == "yes")
            case "decimal":  # A column of amounts may show only now.
                changes = {name: value, "amount": self.amount or None}
            case "dates" | "encoding" | "hidden" | "hold_out" | "cluster":
                changes[name] = value
            case "treatment":
                changes = {name: value, "treated": None, "scores": None}
            case "no_header" | "has_scores":
                changes[name] = value == "yes"
            case "missing":
                changes[name] = f"{self.missing}; {value}".lstrip("; ")
            case "ignore":
                changes[name] = [*self.ignore, value]
            case "keep":
                changes[name] = [*self.keep, value]
                changes["ignore"] = [other for other in self.ignore if other != value]
        return replace(self, **changes)
