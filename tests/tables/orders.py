"""Synthetic lists of orders, and their snapshots by brute force."""

import datetime
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pyarrow as pa

from outroll import snapshots

START = datetime.date(2023, 1, 1)


def day(number):
    return START + datetime.timedelta(int(number))


def random_lines(seed, count=400, days=range(400), customers=25):
    """With returns, gaps, ties and several lines to an order."""
    rng = np.random.default_rng(seed)
    lines = []
    while len(lines) < count:
        order = {"customer": f"{rng.integers(customers):03}", "date": day(rng.choice(days))}
        for _ in range(rng.integers(1, 4)):
            total = [round(rng.gamma(2, 20), 2), -9.9, 0.0, None][rng.choice(4, p=_KINDS)]
            channel = ["web", "shop", "app", None][rng.integers(4)]
            lines.append(order | {"total": total, "channel": channel})
    return lines


_KINDS = [0.8, 0.12, 0.04, 0.04]


def daily_lines(days=200, customers=10):
    """One line every day."""
    return [
        {"customer": f"c{n % customers}", "date": day(n), "total": 10.0 + n} for n in range(days)
    ]


def made(lines, within=60, **options):
    orders = pa.Table.from_pylist(lines) if isinstance(lines, list) else lines
    columns = {"id": "customer", "date": "date", "amount": "total"}
    return snapshots(orders, within=within, **columns | options)


def found(result):
    return {finding.key: finding.fields for finding in result.findings}


def brute_force(lines, as_of, within):
    """Each customer's row."""
    by_customer = defaultdict(lambda: defaultdict(list))
    for line in lines:
        by_customer[line["customer"]][(line["date"] - as_of).days].append(line["total"] or 0)
    rows = {}
    for customer, days in by_customer.items():
        sales = sorted(when for when, sums in days.items() if max(sums) > 0 or min(sums) >= 0)
        if not (before := [when for when in sales if when < 0]):
            continue
        gaps = [later - earlier for earlier, later in pairwise(before)]
        amounts = {when: sum(sums) for when, sums in days.items() if when < 0}
        row = rows[customer] = {
            "customer": customer,
            "as_of": as_of,
            "days_since_last_order": -before[-1],
            "days_since_first_order": -before[0],
            "total_orders": len(before),
            "average_days_between_orders": np.mean(gaps) if gaps else None,
            "longest_days_between_orders": max(gaps, default=None),
            "days_overdue": -before[-1] - np.mean(gaps) if gaps else None,
            "total_returns": sum(min(days[when]) < 0 for when in amounts),
            "total_amount": sum(amounts.values()),
            "average_order_amount": sum(amounts.values()) / len(before),
            "last_order_amount": amounts[before[-1]],
            "usual_channel": _usual(lines, customer, as_of),
            "bought": int(any(0 <= when < within for when in sales)),
        }
        for back in 30, 90, 365, within:
            row[f"orders_last_{back}_days"] = sum(when >= -back for when in before)
            row[f"amount_last_{back}_days"] = sum(a for when, a in amounts.items() if when >= -back)
    return rows


def _usual(lines, customer, as_of):
    own = [one for one in lines if one["customer"] == customer and one["date"] < as_of]
    own = [one for one in own if one["channel"] and (one["total"] or 0) >= 0]
    counts = Counter(one["channel"] for one in own)
    own.sort(key=lambda one: (-counts[one["channel"]], as_of - one["date"], one["channel"]))
    return own[0]["channel"] if own else None


def shop(customers=500, days=730, seed=0, id="customer"):
    """Customers arrive all the time, order at a pace of their own, and leave."""
    rng, lines = np.random.default_rng(seed), []
    for customer in range(customers):
        when, pace = rng.uniform(0, days), 3 + rng.gamma(2, 30)
        end = min(days, when + rng.exponential(400))
        while when < end:
            lines.append({id: customer, "date": day(when), "total": round(rng.gamma(2, 20), 2)})
            when += rng.exponential(pace)
    return lines
