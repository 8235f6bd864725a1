"""From a column of categories to their codes, with the spellings that `category_key` folds.

A cell that is spelled as in training is looked up at once. Only the others are tidied.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from sqlglot import exp

from outroll.model.features import TRUTH_VALUES, CategoryFeature
from outroll.model.sql.query import Query, Sql, case, whole
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import _NEVER_A_CATEGORY, category_key
from outroll.tables.cells.missing import without_codes
from outroll.tables.names import tidy

# Parsers have little room for calls inside calls.
_MOST_NESTED = 12
# Of accented letters, where the database cannot compose them itself.
_MOST_COMPOSED = 100
_LAST_SPACE, _LAST_LETTER_WITH_CASE = 0xFEFF, 0x1E943
_WHOLE = re.compile(r"0|-?[1-9]\d*", re.ASCII)
_UNQUOTED = """CASE WHEN quoted AND whole = inside + 2
    THEN LTRIM(RTRIM(SUBSTRING(bare, CASE WHEN x LIKE '=%' THEN 2 ELSE 1 END, 4000))) ELSE x END"""
# 5.000 as "5.", by means that all dialects have.
_STEM = """CASE WHEN x LIKE '%.0%' AND NOT x LIKE '% %'
    THEN REPLACE(RTRIM(REPLACE(x, '0', ' ')), ' ', '0') END"""

# Stands for any zeros after the point.
_ZEROS = "0" * 9

Change = tuple[Sql, Sql]
Codes = dict[str, int]


def category_code(query: Query, feature: CategoryFeature, missing: Sequence[str]) -> Sql:
    other, gap = len(feature.names), len(feature.names) + 1

    def coded(spellings: dict[str, str]) -> Codes:
        """Each key is what SQL sees of its value, and gets the code that scoring gives that."""
        texts = list(spellings.values())
        codes = feature.codes_of(texts)
        if missing and texts:
            codes[arrow.to_numpy(without_codes(arrow.from_texts(texts), missing).is_null())] = gap
        pairs = zip(spellings, codes.astype(int).tolist(), strict=True)
        return {seen: code for seen, code in pairs if code != other and "\0" not in seen}

    spellings = {one.casefold(): one for one in _spellings(feature, missing)}
    keys = coded(spellings)
    stems = coded({f"{one}.": f"{one}.{_ZEROS}" for one in spellings if _WHOLE.fullmatch(one)})
    text = query.let(query.sql(query.dialect.text, x=query.column(feature.column)))
    as_trained = [(query.sql("x IS NULL", x=text), whole(gap))]
    as_trained += _branches(query, text, coded({name: name for name in feature.names}))
    if query.dialect.name == "duckdb":
        rest = _in_one_go(query, text, {"": gap} | keys, stems, other)
        return query.let(case(as_trained, rest))

    known = query.let(case(as_trained, exp.Null()))
    name = _unquoted(query, _tidied(query, text, known, keys))
    is_named = exp.Not(this=query.among(name, list(map(query.text, sorted(_NEVER_A_CATEGORY)))))
    key = _changed(query, name, is_named, _foldings(query, keys), "LOWER(x)")
    branches = [(query.sql("x IS NULL", x=key), whole(gap)), *_branches(query, key, keys)]
    if stems:
        branches += _branches(query, query.let(query.sql(_STEM, x=key)), stems)
    return query.let(query.sql("COALESCE(x, y)", x=known, y=case(branches, whole(other))))


def _branches(query: Query, value: Sql, codes: Codes) -> list[tuple[Sql, Sql]]:
    groups = defaultdict(list)
    for text, code in codes.items():
        groups[code].append(query.text(text))
    return [(query.among(value, texts), whole(code)) for code, texts in groups.items()]


def _in_one_go(query: Query, text: Sql, keys: Codes, stems: Codes, other: int) -> Sql:
    """DuckDB spends time on a named value in every row, and on an ELSE only where it is reached.

    So its steps are patterns and lists, each of which mentions the step before only once.
    """

    def replaced(text: Sql, pattern: str, by: str) -> Sql:
        return query.sql("REGEXP_REPLACE(x, y, z, 'g')", x=text, y=pattern, z=by)

    spaces, invisible = ("".join(rf"\x{{{ord(one):x}}}" for one in some) for some in _unseen())
    text = replaced(text, f"[{invisible}]", "")
    text = replaced(query.sql(str(query.dialect.composed), x=text), f"[ {spaces}]+", " ")
    text = query.sql("TRIM(x)", x=replaced(text, r"""^ ?=?(?:"([^'"]+)"|'([^'"]+)') ?$""", r"\1\2"))
    text = replaced(text, f"^({'|'.join(map(re.escape, sorted(_NEVER_A_CATEGORY)))})$", "")
    # LOWER knows every letter that has one other for its small form.
    unusual = [(old, new) for old, new in _foldings(query, keys) if old.name.lower() != new.name]
    key = query.sql("LOWER(x)", x=_replaced(text, unusual))
    if stems:
        wholes = "|".join(map(re.escape, stems))
        key = replaced(key, f"^({wholes})0+$", r"\1" + _ZEROS)
    codes = keys | {stem + _ZEROS: code for stem, code in stems.items()}
    texts = exp.Array(expressions=list(map(query.text, codes)))
    place = exp.Anonymous(this="LIST_POSITION", expressions=[texts, key])
    listed = exp.Array(expressions=list(map(whole, codes.values())))
    code = exp.Anonymous(this="LIST_EXTRACT", expressions=[listed, place])
    return query.sql("COALESCE(x, y)", x=code, y=whole(other))


def _spellings(feature: CategoryFeature, missing: Sequence[str]) -> list[str]:
    """Tidy texts that may well have a code. The feature itself then says which have."""
    names = [*feature.names, *(text for text, _ in feature.aliases), *map(tidy, missing)]
    keys = [*TRUTH_VALUES, *map(category_key, names), *names]
    keys += [key.lstrip("0") or "0" for key in keys if key.isdecimal()]
    variants = []
    for key in keys:
        if _WHOLE.fullmatch(key):
            variants += [f"+{key}", f"{key},0", f"{key},00", *["-0"] * (key == "0")]
            variants += [f"{key}.0", f"{key}.00"] * feature.exact
        if re.fullmatch(r"-?\d+[.,]\d+", key):
            variants += [key.replace(".", ","), key.replace(",", ".")]
        if key.startswith(tuple("=+@-")):  # as it is kept from being run by a spreadsheet
            variants += [f"'{key}", f"''{key}"]
    return [one for one in (*variants, *keys) if one]


def _tidied(query: Query, text: Sql, known: Sql, keys: Collection[str]) -> Sql:
    """As `tidy` has it. NULL where the code is `known`."""
    spaces, invisible = _unseen()
    tab, feed, blank, nothing = *map(query.characters, "\t\n"), *map(query.text, (" ", ""))
    changes: list[Change] = []
    if query.dialect.translates:
        arguments = [text, query.characters(spaces + invisible), query.text(" " * len(spaces))]
        text = exp.Anonymous(this="TRANSLATE", expressions=arguments)
    else:
        changes += [(query.characters(one), blank) for one in spaces]
        changes += [(query.characters(one), nothing) for one in invisible]
    if query.dialect.composed is None:
        changes += _compositions(query, keys)
    elif not all(map(str.isascii, keys)):
        text = query.sql(query.dialect.composed, x=text)
    if any(" " in key for key in keys):
        # Tabs and line feeds are gone, and so can mark where a run of spaces starts and ends.
        joint = "x + y" if query.dialect.name == "tsql" else "x || y"
        joint = "CONCAT(x, y)" if query.dialect.name == "mysql" else joint
        space, between = query.sql(joint, x=tab, y=feed), query.sql(joint, x=feed, y=tab)
        changes += [(blank, space), (between, nothing), (space, blank)]
    return _changed(query, text, query.sql("x IS NULL", x=known), changes, "LTRIM(RTRIM(x))")


def _unquoted(query: Query, name: Sql) -> Sql:
    patterns = [f"{start}{quote}_%{quote}" for start in ("", "=") for quote in "\"'"]
    quoted = exp.or_(*(query.sql("x LIKE y", x=name, y=pattern) for pattern in patterns))
    bare = query.sql("REPLACE(REPLACE(x, y, ''), z, '')", x=name, y='"', z="'")
    long, short = (exp.Length(this=one.copy()) for one in (name, bare))
    fields = {"quoted": quoted, "bare": bare, "whole": long, "inside": short}
    return query.let(query.sql(_UNQUOTED, x=name, **fields))


def _changed(query: Query, text: Sql, where: Sql, changes: Sequence[Change], last: str) -> Sql:
    """The text after each change and then the template `last`. NULL in the other rows."""
    for start in range(0, max(len(changes), 1), _MOST_NESTED):
        text = _replaced(text, changes[start : start + _MOST_NESTED])
        if start + _MOST_NESTED >= len(changes):
            text = query.sql(last, x=text)
        text = query.let(text if start else case([(where, text)], exp.Null()))
    return text


def _replaced(text: Sql, changes: Iterable[Change]) -> Sql:
    for old, new in changes:
        text = exp.Anonymous(this="REPLACE", expressions=[text, old.copy(), new.copy()])
    return text


def _foldings(query: Query, keys: Iterable[str]) -> list[Change]:
    """LOWER may know only ASCII, and never that ß is ss. These are all others that could count."""
    joined = "\n".join(keys)
    return [(query.text(one), query.text(to)) for one, to in _folded().items() if to in joined]


def _compositions(query: Query, keys: Iterable[str]) -> list[Change]:
    letters = {one for key in keys for one in key + key.upper()}
    apart = {one: unicodedata.normalize("NFD", one) for one in sorted(letters)}
    accented = [one for one in apart if len(apart[one]) > 1][:_MOST_COMPOSED]
    longest_first = sorted(accented, key=lambda one: -len(apart[one]))
    return [(query.text(apart[one]), query.text(one)) for one in longest_first]


@cache
def _unseen() -> tuple[str, str]:
    """The characters that `tidy` turns into a space, and those that it drops."""
    effects = {one: tidy(f"a{one}a") for one in map(chr, range(_LAST_SPACE + 1)) if one != " "}
    spaces, invisible = (
        "".join(one for one in effects if effects[one] == effect) for effect in ("a a", "aa")
    )
    return spaces, invisible


@cache
def _folded() -> dict[str, str]:
    letters = map(chr, range(128, _LAST_LETTER_WITH_CASE + 1))
    return {one: one.casefold() for one in letters if one.casefold() != one}
