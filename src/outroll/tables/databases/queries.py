"""What a user's query may be: one statement that only reads."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import Token, TokenType

from outroll.messages.errors import InputError

_GLOT_NAMES = {"postgresql": "postgres", "mssql": "tsql", "mariadb": "mysql"}
_FIRST_WORDS = {"select", "with", "values", "from", "table", "("}
_CHANGES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
# SQL Server needs no semicolon before another statement, and a parser may take its first word for
# an alias. The last four hand a text to another server, or draw from a sequence.
_ACTING_WORDS = {
    *("alter", "checkpoint", "commit", "create", "dbcc", "delete", "drop", "exec", "execute"),
    *("grant", "into", "kill", "reconfigure", "revoke", "shutdown", "update"),
    *("openquery", "openrowset", "opendatasource", "nextval"),
}


def single_query(text: str, dialect: str) -> str:
    """Without the semicolon at its end, so that it can stand inside another statement."""
    tokens = _tokens(text, dialect)
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if any(token.token_type is TokenType.SEMICOLON for token in tokens):
        raise InputError("not-a-query.several")
    if not tokens or tokens[0].text.lower() not in _FIRST_WORDS:
        raise InputError("not-a-query")
    return text[: tokens[-1].end + 1]


def check_only_reads(query: str, dialect: str) -> None:
    """For an engine that cannot be relied on to refuse a change. What is unclear is refused."""
    for token in _tokens(query, dialect):
        as_typed = query[token.start : token.end + 1].lower()
        if as_typed in _ACTING_WORDS:
            raise InputError("not-a-query.word", name=token.text)
    if comment := re.search(r"/\*M?!", query):  # MySQL runs what stands in it.
        raise InputError("not-a-query.word", name=comment[0])
    try:
        tree = _dialect(dialect).parse(query)[0]
    except SqlglotError:
        raise InputError("not-a-query.unclear") from None
    if not isinstance(tree, exp.Query) or tree.find(*_CHANGES):
        raise InputError("not-a-query")


def called_names(query: str, dialect: str) -> list[str]:
    """Whatever may name a function: f in f(x), and in (x).f too. Quoted or not, in either case."""
    tokens = _tokens(query, dialect)
    kinds = [None, None, *(token.token_type for token in tokens), None]
    names = set()
    for place, token in enumerate(tokens):
        before, after = kinds[place : place + 2], kinds[place + 3]
        if after is TokenType.L_PAREN or before == [TokenType.R_PAREN, TokenType.DOT]:
            names |= {token.text, token.text.lower()}
        if query[max(token.start - 2, 0) : token.start + 1].lower() == 'u&"':  # It is in escapes.
            raise InputError("not-a-query.word", name='U&"')
    return sorted(names)


def _tokens(text: str, dialect: str) -> list[Token]:
    try:
        return _dialect(dialect).tokenize(text)
    except SqlglotError:
        raise InputError("not-a-query.unclosed") from None


def _dialect(name: str) -> sqlglot.Dialect:
    return (sqlglot.Dialect.get(_GLOT_NAMES.get(name, name)) or sqlglot.Dialect)()
