"""The makings of a query: constants, templates, and steps of named values that build on others."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import Any

import sqlglot
from sqlglot import exp

from outroll.messages.errors import InputError
from outroll.model.sql.dialects import Dialect

# Any of SQLGlot's expressions. Their base class has another name from one release to the next.
Sql = Any

# The table's alias. SQLite takes an unknown name in quotes for a text, unless it follows one.
ROW = "_row"
_VALUE = re.compile(r"_o\d+")
# A longer sum is bracketed, since SQLite and DuckDB limit the depth of an expression to 1,000.
_LONGEST_SUM = 40
_MOST_COMPARISONS = 3


class Query:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        # Each step's values by their names. They use only the table and earlier steps.
        self.steps: list[dict[str, Sql]] = []
        self._step_of: dict[str, int] = {}

    def let(self, value: Sql) -> Sql:
        """A name for the value, which is then worked out once for each row."""
        step = max((self._step_of[name] + 1 for name in values_in(value)), default=0)
        name = f"_o{len(self._step_of) + 1}"
        if step == len(self.steps):
            self.steps.append({})
        self.steps[step][name], self._step_of[name] = value, step
        return exp.column(name)

    def sql(self, template: str, **fields: Sql | float | str) -> Sql:
        """The template, with each of its columns replaced by a field. A text stays a text."""

        def filled(node: Sql) -> Sql:
            if not isinstance(node, exp.Column) or node.name not in fields:
                return node
            field = fields[node.name]
            if isinstance(field, str):
                return self.text(field)
            value = self.number(field) if isinstance(field, int | float) else field.copy()
            is_compound = isinstance(value, exp.Binary | exp.Neg)
            return exp.Paren(this=value) if is_compound and _is_operand(node) else value

        return _parsed(template, self.dialect.name).transform(filled)

    def identifier(self, name: str) -> Sql:
        if "\0" in name or (self.dialect.name == "bigquery" and re.search(r"[`\\\r\n]", name)):
            raise InputError("name-not-in-sql", name=name, database_word=self.dialect.name)
        # Snowflake stores a name that was typed without quotes in capitals.
        if self.dialect.name == "snowflake" and re.fullmatch(r"[a-z_][a-z0-9_$]*", name):
            name = name.upper()
        return exp.to_identifier(name, quoted=True)

    def column(self, name: str) -> Sql:
        return exp.Column(this=self.identifier(name), table=exp.to_identifier(ROW))

    def number(self, value: float) -> Sql:
        """With an exponent, since 0.1 is a decimal in most dialects."""
        # Seventeen digits lie so near their number that SQLite's parser cannot miss it.
        digits = f"{abs(value):.17g}" if self.dialect.name == "sqlite" else repr(abs(float(value)))
        literal: Sql = exp.Literal(
            this=digits if "e" in digits else f"{digits.removesuffix('.0')}e0", is_string=False
        )
        literal = exp.Neg(this=literal) if value < 0 else literal
        return exp.cast(literal, "double", copy=False) if self.dialect.casts_literals else literal

    def text(self, text: str) -> Sql:
        return exp.National(this=text) if self.dialect.name == "tsql" else exp.Literal.string(text)

    def among(self, value: Sql, options: Sequence[Sql]) -> Sql:
        if len(options) > 1 and self.dialect.name != "duckdb":
            return exp.In(this=value.copy(), expressions=list(options))
        # DuckDB makes a join of a long IN, for all rows, even inside a CASE that few rows reach.
        if len(options) > _MOST_COMPARISONS:
            listed = exp.Array(expressions=list(options))
            place = exp.Anonymous(this="LIST_POSITION", expressions=[listed, value.copy()])
            return self.sql("(COALESCE(x, 0) > 0)", x=place)
        equal = exp.or_(*(exp.EQ(this=value.copy(), expression=one) for one in options), copy=False)
        return exp.Paren(this=equal) if len(options) > 1 else equal

    def clipped(self, value: Sql, low: Sql | float, high: Sql | float) -> Sql:
        template = "CASE WHEN x < low THEN low WHEN x > high THEN high ELSE x END"
        return self.sql(template, x=value, low=low, high=high)

    def characters(self, text: str) -> Sql:
        """By their numbers, for those that an editor might drop or change."""
        codes = [self._character(whole(ord(one))) for one in text]
        return codes[0] if len(codes) == 1 else exp.Anonymous(this="CONCAT", expressions=codes)

    def _character(self, code: Sql) -> Sql:
        if self.dialect.name == "mysql":
            return self.sql("CONVERT(CHAR(x USING utf32) USING utf8mb4)", x=code)
        return exp.Anonymous(this=self.dialect.character, expressions=[code])


def values_in(value: Sql) -> set[str]:
    """The named values that it uses."""
    columns = value.find_all(exp.Column)
    return {one.name for one in columns if not one.table and _VALUE.fullmatch(one.name)}


def whole(number: int) -> Sql:
    return exp.Literal.number(number)


def case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
    """The value of the first condition that holds."""
    ifs = [exp.If(this=condition, true=value) for condition, value in branches]
    if not ifs:
        return otherwise
    return exp.Case(ifs=ifs, default=None if isinstance(otherwise, exp.Null) else otherwise)


def total(terms: Sequence[Sql]) -> Sql:
    if len(terms) > _LONGEST_SUM:
        starts = range(0, len(terms), _LONGEST_SUM)
        return total([exp.Paren(this=total(terms[at : at + _LONGEST_SUM])) for at in starts])
    return reduce(lambda sum_, term: exp.Add(this=sum_, expression=term), terms)


def _is_operand(node: Sql) -> bool:
    return isinstance(node.parent, exp.Binary | exp.Neg | exp.In | exp.Between)


@cache
def _parsed(template: str, dialect: str) -> Sql:
    # On its own, REPLACE(...) would be taken for a statement.
    return sqlglot.parse_one(f"SELECT {template}", read=dialect).expressions[0].pop()
