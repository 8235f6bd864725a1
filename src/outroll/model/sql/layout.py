"""Puts a query's steps into one SELECT, whose result has the table's columns and the new ones."""

import re

from sqlglot import exp

from outroll.messages.errors import InputError
from outroll.model.sql.query import ROW, Query, Sql, values_in

_PART = r'"(?:[^"]|"")+"|\[[^\]]+\]|`[^`]+`|[^."`\[]+'


def table_named(query: Query, name: str) -> Sql:
    """Dots part a schema from its table, but not inside quotes. Anything else is one name."""
    parts = [name]
    if re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}", name):
        parts = [
            part[1:-1].replace('""', '"') if part[0] in '"`[' else part
            for part in re.findall(_PART, name)
        ]
    keys = zip(("this", "db", "catalog"), map(query.identifier, reversed(parts)), strict=False)
    return exp.Table(**dict(keys), alias=_alias(ROW))


def select(query: Query, table: Sql, added: dict[str, Sql]) -> Sql:
    """`added` is made of the query's named values."""
    layouts = {"except": _except, "lateral": _lateral, "subquery": _subquery, "json": _json}
    return layouts[query.dialect.layout](query, table, added)


def _except(query: Query, table: Sql, added: dict[str, Sql]) -> Sql:
    hidden = [exp.column(name) for step in query.steps for name in step]
    _check_width(query, len(hidden))
    steps = []
    for number, step in enumerate(query.steps, 1):
        steps.append(_select([exp.Star(), *_named(query, step)], table))
        table = exp.table_(f"_step{number}", alias=ROW)
    # The argument is `except_` in later releases of SQLGlot.
    [key] = (key for key in exp.Star.arg_types if key.startswith("except"))
    return _with(steps, _select([exp.Star(**{key: hidden}), *_named(query, added)], table))


def _lateral(query: Query, table: Sql, added: dict[str, Sql]) -> Sql:
    result = _select([_all_columns(), *_named(query, added)], table)
    for number, step in enumerate(query.steps, 1):
        _check_width(query, len(step))
        values = exp.Select(expressions=_named(query, step))
        # TOP keeps SQL Server from copying a value into each place that uses it.
        values = values.limit(1, copy=False) if query.dialect.name == "tsql" else values
        result.append("joins", _lateral_join(query, values, f"_step{number}"))
    return result


def _lateral_join(query: Query, values: Sql, name: str) -> Sql:
    lateral = exp.Lateral(this=exp.Subquery(this=values), alias=_alias(name))
    if query.dialect.name != "tsql":
        return exp.Join(this=lateral, kind="CROSS")
    lateral.set("cross_apply", False)  # OUTER APPLY
    return exp.Join(this=lateral)


def _subquery(query: Query, table: Sql, added: dict[str, Sql]) -> Sql:
    """One lateral join. With several, PostgreSQL makes a column of each mention of a value."""
    wanted = _wanted(added)
    values = _in_steps(query, wanted, list(map(exp.column, wanted)))
    result = _select([_all_columns(), *_named(query, added)], table)
    result.append("joins", _lateral_join(query, values, "_scored"))
    return result


def _wanted(added: dict[str, Sql]) -> list[str]:
    return sorted(set().union(*map(values_in, added.values())))


def _in_steps(query: Query, wanted: list[str], columns: list[Sql]) -> Sql:
    """One row's `columns`, which are made of the `wanted` values."""
    steps: list[Sql] = []
    needed = set(wanted)
    for number in reversed(range(len(query.steps))):
        own = query.steps[number]
        passed_on = sorted(needed - own.keys())
        _check_width(query, len(passed_on) + len(own))
        earlier = exp.table_(f"_step{number}") if number else None
        step = _select([*map(exp.column, passed_on), *_named(query, own)], earlier)
        # An offset keeps the database from copying a value into each place that uses it.
        steps.insert(0, step.limit(1, copy=False).offset(0, copy=False))
        needed = set(passed_on).union(*map(values_in, own.values()))
    return _with(steps, _select(columns, exp.table_(f"_step{len(steps)}")))


def _json(query: Query, table: Sql, added: dict[str, Sql]) -> Sql:
    """SQLite has no lateral join, but for a table-valued function. JSON takes the values out."""
    wanted = _wanted(added)
    # QUOTE gives a number all of its digits.
    listed = query.sql("'[[' || " + " || ',' || ".join(f"QUOTE({n})" for n in wanted) + " || ']]'")
    values = _in_steps(query, wanted, [listed])
    each = exp.Anonymous(this="JSON_EACH", expressions=[exp.Subquery(this=values)])

    def unpacked(node: Sql) -> Sql:
        if not isinstance(node, exp.Column):
            return node
        path = query.text(f"$[{wanted.index(node.name)}]")
        return exp.Anonymous(
            this="JSON_EXTRACT", expressions=[exp.column("value", "_scored"), path]
        )

    added = {name: value.transform(unpacked) for name, value in added.items()}
    result = _select([_all_columns(), *_named(query, added)], table)
    result.append(
        "joins", exp.Join(this=exp.Table(this=each, alias=_alias("_scored")), kind="CROSS")
    )
    return result


def _check_width(query: Query, columns: int) -> None:
    if columns > (most := query.dialect.most_columns):
        raise InputError("too-large-for-sql.columns", database_word=query.dialect.name, most=most)


def _select(columns: list[Sql], table: Sql | None) -> Sql:
    result = exp.Select(expressions=columns)
    return result if table is None else result.from_(table, copy=False)


def _with(steps: list[Sql], result: Sql) -> Sql:
    for number, step in enumerate(steps, 1):
        result = result.with_(f"_step{number}", step, copy=False)
    return result


def _named(query: Query, values: dict[str, Sql]) -> list[Sql]:
    """Each is spelled on one line, unless a text in it has a line break that must not move."""
    named = []
    for name, value in values.items():
        line = value.sql(query.dialect.name)
        spelled = value if "\n" in line else exp.Var(this=line)
        named.append(exp.Alias(this=spelled, alias=exp.to_identifier(name)))
    return named


def _all_columns() -> Sql:
    return exp.Column(this=exp.Star(), table=exp.to_identifier(ROW))


def _alias(name: str) -> Sql:
    return exp.TableAlias(this=exp.to_identifier(name))
