"""Which columns say who a row is, how to reach them, and whether one may."""

import itertools
import re

import pyarrow as pa
import pyarrow.compute as pc

from outroll.model.trained import TrainedModel
from outroll.tables.cells import arrow
from outroll.tables.names import looks_like_id, matching, name_words

_MOST_OF_A_KIND, _ROWS_TO_TELL_BY = 3, 2000

# Headings, as `name_words` spells them.
_WHOSE = (
    r"(customer|cust|client|contact|member|patient|donor|account|company|business|full|first|last"
    r"|given|family|sur|fore|f|l|kunden?|firmen|vor|nach|familien|voor|achter|klant|för|efter) ?"
)
_NAME = re.compile(
    rf"({_WHOSE}){{0,2}}(name|naam|namn)|(pr[eé])?nom( complet| de famille)?|nombres?( completo)?"
    r"|apellidos?|(cog|sobre)?nome|(nom|nombre|nome) d[eoua]l? cliente?|imi[eę]|nazwisko"
    r"|customer|client|kunde|cliente|contact( person)?|ansprechpartner|company|firma|empresa"
    r"|entreprise|soci[eé]t[eé]|имя|фамилия|фио|姓名|氏名|名前|이름"
)
_PHONE = re.compile(
    r"phone|t[eé]l[eé]f|\bt[eé]l\b|mobi|m[oó]vi?e?l|\bcell|celular|handy|rufn|festnetz|portable|\bgsm"
    r"|msisdn|contact (no|number)|телефон|电话|手机|電話|携帯|전화"
)
_CONSENT = re.compile(
    r"do ?not ?(call|contact|phone|e? ?mail)|\bdn[cd]\b|\bopt(ed)? ?(out|in)\b|consent|unsubscr"
    r"|robinson|werbesperre|einwilligung|nicht anrufen|ne pas (appeler|contacter)|no llamar"
)
_OF_OTHERS = re.compile(
    r"fax|agent|manager|\brep\b|seller|owner|store|shop|branch|filiale|berater|product|campaign"
)

# Cells. Under a telephone's heading any number will do; elsewhere it must be written as one.
_DIALABLE = r"^\W*(\d[ ()./-]*){6,15}(\pL.*)?$"
_PLAINLY_A_PHONE = (
    r"^\+\d([ ()./-]*\d){8,14}$|^(\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}$|^0\d{2,4} ?[/ ] ?\d{6,8}$"
)
_EMAIL = r"[^@\s]+@[^@\s]+\.\pL+"


def contact_columns(table: pa.Table, model: TrainedModel) -> list[str]:
    """Names and an ID in the table's order, then telephones, e-mail and consent."""
    some = table.slice(0, _ROWS_TO_TELL_BY)
    names = [name for name in table.column_names if not matching(name, [model.label])]
    words = {name: name_words(name) for name in names}
    own = [name for name in names if not _OF_OTHERS.search(words[name])]

    def mostly(name: str, pattern: str) -> bool:
        texts = pc.utf8_trim_whitespace(arrow.as_text(arrow.as_arrow(some[name]))).drop_null()
        return bool(2 * arrow.matches(texts, pattern).sum() > arrow.matches(texts, ".").sum())

    def is_given(name: str) -> bool:
        return not matching(name, model.columns)

    phones = [
        name
        for name in own
        if mostly(name, _DIALABLE if _PHONE.search(words[name]) else _PLAINLY_A_PHONE)
    ]
    emails = [name for name in own if mostly(name, _EMAIL)]
    consents = [name for name in names if _CONSENT.search(words[name])]
    called = [name for name in own if _NAME.fullmatch(words[name]) and mostly(name, r"\pL")]
    ids = [name for name in own if looks_like_id(name) and is_given(name) and name not in phones]
    # Under any heading, a table's first columns say who, if the model does not learn from them.
    first = itertools.takewhile(is_given, table.column_names[:_MOST_OF_A_KIND])
    who = {*first, *ids[:1], *called[:_MOST_OF_A_KIND]} - {*phones, *emails, *consents}
    kinds = (kind[:_MOST_OF_A_KIND] for kind in (phones, emails, consents))
    return list(dict.fromkeys(itertools.chain((name for name in names if name in who), *kinds)))
