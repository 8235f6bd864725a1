"""Column names: tidying them, matching them and telling them apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(id|uuid|guid|nr\.?|no\.)$|[ _.-](key|no)$"
    r"|^id[ _.-]|^(index|idx|row ?(id|names?|number)|#)$"
    r"|^unnamed(1|: \d+)$|^__index_level_\d+__$"
    r"|^(customer|user|client|patient|account|member|order|invoice|policy|kunden)"
    r"[ _.-]?(id|number|num|no|nr|nummer)\.?$)|[a-z](ID|Id)$"
)
_POSTCODE = re.compile(
    r"(?i)(^|[^a-z])(zip([ _-]?code)?5?|plz|post(al)?[ _-]?code|postleitzahl|code[ _-]postal"
    r"|c[oó]digo[ _-]postal|pin[ _-]?code)$"
)


def tidy(text: str) -> str:
    """The text without what a reader cannot see: outer and doubled spaces, zero-width marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def name_key(name: object) -> str:
    return tidy(str(name)).casefold()


def name_words(name: str) -> str:
    """In lower case and with spaces between them, however the name joins them."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def looks_like_id(column_name: str) -> bool:
    return _ID_NAME.search(column_name.strip()) is not None


def looks_like_postcode(column_name: str) -> bool:
    return _POSTCODE.search(column_name.strip()) is not None


def matching(name: object, columns: Sequence[str]) -> list[str]:
    """The columns that `name` could mean. An exact spelling beats the others."""
    if name in columns:
        return [str(name)]
    key = name_key(name)
    return [column for column in columns if name_key(column) == key] or [
        column for column in columns if _without_separators(column) == _without_separators(key)
    ]


def find_column(
    name: object, columns: Sequence[str], source: str | Message, findings: Sequence[Finding] = ()
) -> str:
    """`findings` are those of reading the source, which may tell why the column is not there."""
    found = matching(name, columns)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError("unclear-column", name=str(name), columns=found, file=source)
    instead = in_its_place(name, columns, findings)
    raise InputError("unknown-column", name=str(name), file=source, found=instead)


def in_its_place(name: object, columns: Sequence[str], findings: Sequence[Finding]) -> Message:
    """Lists the columns among which `name` is lacking, with a guess at the cause."""
    columns = list(columns)
    if columns == numbered(len(columns)):
        return Message("columns-found.numbered", columns=columns)
    if (
        re.fullmatch(r"column ?\d+", name_key(name))
        or any(re.fullmatch(r"[-+]?\d+([.,]\d+)?( \(\d+\))?", column) for column in columns)
        or any(finding.code == "header-like-data" for finding in findings)
    ):
        return Message("columns-found.like-data", columns=columns)
    listed = str(name).split(",")
    if len(listed) > 1 and any(matching(one, columns) for one in listed):
        return Message("columns-found.several", columns=columns)
    return Message("columns-found.one" if len(columns) == 1 else "columns-found", columns=columns)


def numbered(count: int) -> list[str]:
    return [f"column{position}" for position in range(1, count + 1)]


def distinct_names(
    headings: Sequence[str], source: str | Message
) -> tuple[list[str], list[Finding]]:
    """A name for each column. Repeated headings are all numbered, so none is taken by accident."""
    names = [heading or f"unnamed{place}" for place, heading in enumerate(headings, 1)]
    repeated = dict.fromkeys((name for name, times in Counter(names).items() if times > 1), 0)
    taken = set(names)
    for place, name in enumerate(names):
        while name in repeated and names[place] in taken:
            repeated[name] += 1
            names[place] = f"{name} ({repeated[name]})"
        taken.add(names[place])
    if not repeated:
        return names, []
    return names, [Finding("duplicate-columns", file=source, columns=list(repeated))]


def _without_separators(name: str) -> str:
    """Also without the apostrophe that keeps a spreadsheet from running a name such as +1y."""
    return re.sub(r"[ _]|^'+(?=[=+@-])", "", name_key(name))
