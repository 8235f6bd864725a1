"""The headings of snapshots, and what those of a list of orders say about their columns."""

import re
from collections.abc import Sequence

from outroll.tables.names import name_words

AS_OF, BOUGHT = "as_of", "bought"
_FROM_ORDERS = re.compile(
    r"days_since_(first|last)_order|(orders|amount)_last_\d+_days|total_(orders|amount|returns)"
    r"|(average|longest)_days_between_orders|days_overdue|(average|last)_order_amount"
)
_FEWEST_OWN = 6

_CODE = r"(id|uuid|guid|key|no|nr|num|number|nummer|code|ref|reference)"
_ORDER = (
    r"(order|invoice|transaction|txn|receipt|purchase|sales?|basket|booking|payment|donation"
    r"|bestell(ung)?|auftrags?|rechnungs?|beleg|commande|facture|pedido)"
)
_PERSON = (
    r"(customer|cust|client|user|member|account|buyer|shopper|donor|guest|subscriber|household"
    r"|card|kunden?|kd|cliente)"
)
CUSTOMER = re.compile(rf"({_CODE} )?{_PERSON} ?({_CODE}|name)?|(\w+ )?e ?mail( address)?")
ORDER_NUMBER = re.compile(rf"({_ORDER}( line| item)?|line|row) ?{_CODE}|order|invoice|unnamed")
ORDER_DATE = re.compile(rf"({_ORDER}d? ?|created )?(date|datum|day|time|timestamp|datetime|at|on)")
ORDER_TOTAL = re.compile(rf"{_ORDER} ?(total|amount|value|summe|wert|betrag)|grand total")
AMOUNT = re.compile(
    rf"(({_ORDER}|line|net|gross|total|grand|dollar) ?)?(total|amount|value|revenue|sales|spend"
    r"|spent|paid|summe|wert|betrag|umsatz|montant|importe)( (usd|eur|gbp|chf))?|total price"
)
PRICE = re.compile(
    r"((unit|item|product|einzel|stück) ?)?(price|preis|prix|precio)"
    r"( ?(each|per (unit|item)|unitaire|unitario))?( (usd|eur|gbp|chf))?|unit ?(cost|amount)"
)
QUANTITY = re.compile(
    r"(order |item )?(quantity|qty|units|menge|anzahl|quantité|cantidad)( ?(ordered|sold))?"
)
STATUS = re.compile(rf"(({_ORDER}|line|item|financial|fulfill?ment|delivery) ?)?(status|state)")
CANCELLED = (
    r"cancell?ed|(fully )?refunded|returned|void(ed)?|failed|declined|storniert|erstattet"
    r"|annulée?|remboursée?|cancelad[oa]|reembolsad[oa]"
)
CANCELLED_FLAG = re.compile(rf"(is |was |order )?({CANCELLED})")
PRODUCT = re.compile(rf"(product|item|article|artikel|sku|stock) ?({_CODE}|name)?")


def named(pattern: re.Pattern[str], columns: Sequence[str]) -> list[str]:
    return [column for column in columns if pattern.fullmatch(name_words(column))]


def is_from_orders(column: str) -> bool:
    """Whether a snapshot has a count, an amount or a number of days under this heading."""
    return _FROM_ORDERS.fullmatch(column) is not None


def from_orders(columns: Sequence[str]) -> set[str]:
    """Those that `snapshots` has worked out. Anybody's table may have a few of their headings."""
    own = set(filter(is_from_orders, columns))
    return own if len(own) >= _FEWEST_OWN else set()


def growing(columns: Sequence[str]) -> set[str]:
    """Those among them that change for everybody as time passes. The size of an order does not."""
    return {column for column in from_orders(columns) if not column.endswith("_order_amount")}


def customer_column(columns: Sequence[str]) -> str | None:
    """The ID column, if these are the headings of snapshots."""
    return columns[0] if list(columns[1:2]) == [AS_OF] and from_orders(columns) else None


def prefixed(prefix: str, column: str) -> str:
    return f"{prefix}_{'_'.join(column.split())}"
