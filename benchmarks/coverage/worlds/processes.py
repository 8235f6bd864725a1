"""The worlds: each makes a user's rows and, by the same process, many that she meets later.

A process takes a generator, the table's size and the strength of the usable signal, 0 or 1. Its
columns are keyed by their roles, which `spelling.py` names. An ID is a count, and a date a day.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

LATER_ROWS = 20_000
_TODAY = np.datetime64("2024-12-31")
_REGIONS = np.array(["north", "east", "south", "west"])
# Of the four traits. Against noise of variance 1, they allow an AUC of about 0.75.
_EFFECTS = np.array([0.45, -0.3, 0.2, 0])


class Rows(NamedTuple):
    columns: dict
    labels: np.ndarray
    is_later: np.ndarray


def _traits(hidden):
    income, age, visits, region = hidden.T
    return {
        "income": np.round(45_000 * np.exp(0.4 * income), -1).astype(int),
        "age": np.clip(48 + 12 * age, 18, 95).astype(int),
        "visits": np.round(6 * np.exp(0.5 * visits)).astype(int),
        "region": _REGIONS[np.digitize(region, [-0.7, 0, 0.7])],
    }


def _labels(rng, leaning, noise=None):
    """About 15% to 40% are positive."""
    noise = rng.normal(size=len(leaning)) if noise is None else noise
    return leaning + noise > rng.uniform(0.4, 1.1)


def _people(rng, size):
    """Independent rows: their hidden traits, their columns, and which of them come later."""
    hidden, number = rng.normal(size=(size + LATER_ROWS, 4)), np.arange(size + LATER_ROWS)
    return hidden, {"customer": number, **_traits(hidden)}, number >= size


def _groups(rng, size, extra):
    """Each row's group, of 1 + `extra` rows on average. The later rows are of new groups."""
    count = size + LATER_ROWS
    group = np.repeat(np.arange(count), 1 + rng.poisson(extra, count))[:count]
    return group, group >= group[size]


def _shared(rng, group, share):
    """Standard normal, with this share of the variance common to a group."""
    common, own = rng.normal(size=(2, len(group)))
    return np.sqrt(share) * common[group] + np.sqrt(1 - share) * own


def _events(rng, size, span):
    """As `_people`, over `span` days, with each row's day. The next quarter of a span is later."""
    hidden, columns, is_later = _people(rng, size)
    past, later = rng.integers(0, span, size), rng.integers(span, span * 5 // 4, LATER_ROWS)
    day = np.sort(np.r_[past, later])
    if rng.random() < 0.5:
        del columns["customer"]
    return hidden, {"date": _TODAY - span + day, **columns}, is_later, day


def customers(rng, size, signal):
    """Several rows a customer, which differ in one column and mostly share their outcome."""
    who, is_later = _groups(rng, size, rng.uniform(1, 6))
    hidden = np.column_stack([_shared(rng, who, share) for share in (1, 1, 0.3, 1)])
    noise = _shared(rng, who, rng.choice([0.7, 1]))
    labels = _labels(rng, signal * hidden @ _EFFECTS, noise)
    return Rows({"customer": who, **_traits(hidden)}, labels, is_later)


def households(rng, size, signal):
    """Each person has an ID of her own, but a household shares its income and its mind."""
    home, is_later = _groups(rng, size, rng.uniform(1, 3))
    hidden = np.column_stack([_shared(rng, home, share) for share in (1, 0.7, 0.3, 1)])
    labels = _labels(rng, signal * hidden @ _EFFECTS, _shared(rng, home, 0.9))
    columns = {"customer": np.arange(len(home)), "household": home, **_traits(hidden)}
    return Rows(columns, labels, is_later)


def copies(rng, size, signal):
    """Rows repeated whole, as by a bad join, in a table without an ID."""
    original, is_later = _groups(rng, size, rng.uniform(0.3, 3))
    hidden = rng.normal(size=(len(original), 4))
    labels = _labels(rng, signal * hidden @ _EFFECTS)
    return Rows(_traits(hidden[original]), labels[original], is_later)


def drifting_rate(rng, size, signal):
    """Each week has its own rate, around a trend. In half of the runs a price betrays the week."""
    span = int(rng.integers(180, 730))
    hidden, columns, is_later, day = _events(rng, size, span)
    week = day // 7
    if rng.random() < 0.5:
        columns["price"] = np.round(20 + 3 * _shared(rng, week, 1), 2)
    mood = 0.5 * _shared(rng, week, 1) + rng.uniform(-1, 1) * (day / span - 0.5)
    return Rows(columns, _labels(rng, signal * hidden @ _EFFECTS + mood), is_later)


def drifting_relation(rng, size, signal):
    """A strong relation has died out by two thirds of the span. A usable one wavers by month."""
    span = int(rng.integers(365, 1095))
    hidden, columns, is_later, day = _events(rng, size, span)
    bygone = 1.2 * np.clip(2 - 3 * day / span, 0, 1) * hidden[:, 2]
    lasting = (1 + 0.4 * _shared(rng, day // 30, 1)) * (hidden[:, :2] @ _EFFECTS[:2])
    return Rows(columns, _labels(rng, bygone + signal * lasting), is_later)


def seasons(rng, size, signal):
    """Only the calendar tells. Weekends and a season recur, or each month goes its own way."""
    _, columns, is_later, _ = _events(rng, size, int(rng.integers(1095, 1825)))
    date = columns["date"]
    month = date.astype("datetime64[M]").astype(int)
    recurring = 0.6 * np.cos(2 * np.pi * (month / 12 + rng.random())) + 0.6 * ~np.is_busday(date)
    leaning = recurring if signal else 0.6 * _shared(rng, month - month.min(), 1)
    return Rows(columns, _labels(rng, leaning), is_later)


def panel(rng, size, signal):
    """The same customers at each quarter's end. Later is their next quarter, drawn many times.

    A customer's lasting habit is usable signal here, since she is the one who will be scored.
    """
    quarters = int(rng.integers(4, 9))
    count = size // quarters
    row = np.arange(count * quarters + LATER_ROWS)
    who, quarter = row % count, np.minimum(row // count, quarters)
    hidden = np.column_stack([_shared(rng, who, share) for share in (1, 1, 0.5, 1)])
    leaning = signal * hidden @ _EFFECTS + 0.4 * _shared(rng, quarter, 1)
    labels = _labels(rng, leaning, _shared(rng, who, 0.4 * signal))
    month_after = _TODAY.astype("datetime64[M]") + 1 + 3 * (quarter - quarters)
    columns = {"customer": who, "as of": month_after.astype("datetime64[D]") - 1}
    return Rows(columns | _traits(hidden), labels, quarter == quarters)


def leak(rng, size, signal):
    """A column is filled in after most sales. When later rows are scored, none has happened."""
    hidden, columns, is_later = _people(rng, size)
    labels, count = _labels(rng, signal * hidden @ _EFFECTS), len(hidden)
    role, after, before = (
        ("delivery days", rng.integers(1, 15, count), ""),
        ("paid", np.round(rng.lognormal(4, 0.7, count), 2), "0"),
        ("carrier", rng.choice(["post", "courier", "pickup"], count), "not yet"),
    )[rng.integers(3)]
    is_filled = labels & ~is_later & (rng.random(count) < rng.uniform(0.8, 1.05))
    return Rows(columns | {role: np.where(is_filled, after.astype(str), before)}, labels, is_later)


def sorted_file(rng, size, signal):
    """Sorted by the outcome and then numbered, at times with gaps. Later rows count on."""
    hidden, _, is_later = _people(rng, size)
    labels = _labels(rng, signal * hidden @ _EFFECTS)
    order = np.argsort(np.where(is_later, 2, labels ^ (rng.random() < 0.5)), kind="stable")
    number = rng.choice([0, 5000]) + np.cumsum(1 + rng.poisson(rng.choice([0, 0.3]), len(labels)))
    return Rows({"running number": number, **_traits(hidden[order])}, labels[order], is_later)


def birth_dates(rng, size, signal):
    """Age comes as a date. In half of the runs, so does how long someone has been a customer."""
    hidden, columns, is_later = _people(rng, size)
    days = 365 * columns.pop("age") + rng.integers(0, 365, len(hidden))
    columns["born"] = _TODAY - days
    leaning = hidden @ _EFFECTS
    if rng.random() < 0.5:
        loyalty = rng.random(len(hidden))
        columns["since"] = _TODAY - (3650 * loyalty).astype(int)
        leaning += 0.7 * (loyalty - 0.5)
    return Rows(columns, _labels(rng, signal * leaning), is_later)


def postcodes(rng, size, signal):
    """New customers live in the same 30 to 120 places, some large and some small."""
    hidden, columns, is_later = _people(rng, size)
    sizes = rng.lognormal(0, 0.7, rng.integers(30, 121))
    place = rng.choice(len(sizes), len(hidden), p=sizes / sizes.sum())
    codes = 10_000 + rng.choice(90_000, len(sizes), replace=False)
    if rng.random() < 0.5:
        codes = np.array([f"{'BLMS'[code % 4]}{code // 1000} {code % 10}AB" for code in codes])
    leaning = hidden @ _EFFECTS + 0.6 * _shared(rng, place, 1)
    return Rows(columns | {"postcode": codes[place]}, _labels(rng, signal * leaning), is_later)


def coarse_twins(rng, size, signal):
    """So few values that most people have a twin, with another ID."""
    hidden, columns, is_later = _people(rng, size)
    for role, step in ("income", 20_000), ("age", 10), ("visits", 5):
        columns[role] = columns[role] // step * step
    return Rows(columns, _labels(rng, signal * hidden @ _EFFECTS), is_later)


def strong_column(rng, size, signal):
    """A measurement, known in time, whose own AUC is about 0.87 to 0.95."""
    hidden, columns, is_later = _people(rng, size)
    marker = rng.normal(size=len(hidden))
    leaning = hidden @ _EFFECTS + rng.uniform(1.4, 2.5) * marker
    columns["marker"] = np.round(600 + 80 * marker, rng.choice([0, 2]))
    return Rows(columns, _labels(rng, signal * leaning), is_later)


class World(NamedTuple):
    process: Callable
    has_signal: bool
    # Its rows are independent and its columns honest, so a random split of them all is right.
    is_innocent: bool = False

    def __str__(self):
        return self.process.__name__.replace("_", "-") + ("" if self.has_signal else "-noise")


_TRAPS = (
    *(customers, households, copies),
    *(drifting_rate, drifting_relation, seasons, panel),
    *(leak, sorted_file),
)
_INNOCENT = birth_dates, postcodes, coarse_twins
_ALL = (
    *(World(process, signal) for process in _TRAPS for signal in (False, True)),
    *(World(process, signal, True) for process in _INNOCENT for signal in (False, True)),
    World(strong_column, True, True),
)
WORLDS = {str(world): world for world in _ALL}
