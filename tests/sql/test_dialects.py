"""Every dialect's SQL parses, and keeps within the limits that its database documents."""

from dataclasses import replace

import pytest
import sqlglot
from sqlglot import exp

from outroll import export
from outroll.model.features import CategoryFeature
from outroll.model.sql.dialects import DIALECTS
from tests.messages.checks import refused
from tests.sql.samples import HOSTILE, bushy_model, model_of, simple_model

UNTRIED = ("tsql", "mysql", "snowflake", "bigquery")


def parsed(model, dialect, table="customers"):
    [statement] = sqlglot.parse(export(model, dialect=dialect, table=table).sql, read=dialect)
    assert isinstance(statement, exp.Select)
    return statement


def levels_of_case(node):
    below = max(map(levels_of_case, node.iter_expressions()), default=0)
    return below + isinstance(node, exp.Case | exp.Coalesce)


@pytest.mark.parametrize("dialect", UNTRIED)
def test_it_is_one_select_in_which_texts_stay_texts(dialect):
    model = replace(model_of("logistic", calibrate=False), negative="no\\';\nGO")
    statement = parsed(model, dialect)
    assert [one.alias for one in statement.selects[1:]] == ["probability", "label"]
    texts = {one.name for one in statement.find_all(exp.Literal, exp.National)}
    assert {HOSTILE, "a\\b", "Việt", model.negative} <= texts
    read = {one.name.lower() for one in statement.find_all(exp.Column) if one.table}
    assert read - {"*"} == set(model.columns)
    named = {one.alias for one in statement.find_all(exp.Alias)}
    units = {"SECOND", "MICROSECOND"}  # Earlier releases of SQLGlot take them for columns.
    assert {one.name for one in statement.find_all(exp.Column) if not one.table} <= named | units
    assert levels_of_case(statement) <= 10
    assert len(list(statement.find_all(exp.Lateral))) < 61  # MySQL's tables in a join


@pytest.mark.simulation
def test_the_largest_and_deepest_exact_tree_keeps_within_every_limit():
    model = bushy_model(7499)
    # Snowflake's is the longest, since it casts each number.
    assert len(export(model, dialect="snowflake", table="t").sql.encode()) < 1_000_000
    statement = parsed(model, "tsql")
    assert levels_of_case(statement) <= 10
    assert len(list(statement.find_all(exp.Identifier, exp.Literal))) < 65_535


def test_sql_beyond_a_limit_is_refused():
    model = simple_model(city=["a", "b", "c"])
    [city] = model._scorer.features
    long = CategoryFeature("city", tuple(one * 200_000 for one in city.names), False, True)
    model = replace(model, _scorer=replace(model._scorer, features=(long,)))
    with refused("too-large-for-sql.bytes", "ignore"):
        export(model, dialect="bigquery", table="t")


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("Sales.Customers", ["Sales", "Customers"]),
        ('My-Project.[A.B]."C""D"', ["My-Project", "A.B", 'C"D']),
        ("A]; DROP TABLE B --", ["A]; DROP TABLE B --"]),
        ("A..B", ["A..B"]),
    ],
)
def test_a_tables_name_has_its_parts_and_no_others(typed, parts):
    model = simple_model(x=[1.0, 2.0])
    for dialect in DIALECTS.keys() - {"bigquery"}:  # Its names hold no dots.
        tables = parsed(model, dialect, typed).find_all(exp.Table)
        assert parts in [[part.name for part in table.parts] for table in tables]


def test_a_name_that_the_database_cannot_hold_is_refused():
    with refused("name-not-in-sql"):
        export(simple_model(x=[1.0, 2.0]), dialect="bigquery", table="a\\`; --")
