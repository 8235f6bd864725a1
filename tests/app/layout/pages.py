"""Synthetic tables with long names, and a page of each kind. Run it with a folder to write to."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import outroll
from outroll.report.page.playground import write_playground

LABEL, YES, NO = "Bought a bicycle in the spring campaign", "Bought_a_bicycle", "Bought nothing"
INCOME = "yearly_household_income_before_tax_in_local_currency"
ORDERS = "Orders in the last two years, as the branch recorded them"
REGION, DAY, ARM = "Sales region of the nearest branch", "Day of the first contact", "Campaign arm"
REGIONS = [
    "North Rhine-Westphalia and Lower Saxony",
    "Mecklenburg_Western_Pomerania_Coast",
    "South",
]
MARKERS = [f"plasma_concentration_of_marker_{name}_at_admission" for name in ("one", "two")]
MARKERS += ["Risk score of the regional office, second edition", "Lactate", "S100B"]
WAVES = [f"{season} campaign of 2025" for season in ("Spring", "Summer", "Autumn", "Winter")]
MONEY = {"earns": 12_000, "costs": 3_000, "currency": "CHF"}


def customers(rows, seed=0, others=0):
    """Later seeds are richer. `others` adds columns that say nothing."""
    rng = np.random.default_rng(seed)
    income, orders = rng.normal(size=rows), rng.integers(0, 8, rows)
    chance = 1 / (1 + np.exp(2 - 1.5 * income - 0.3 * orders))
    return pd.DataFrame(
        {
            "Customer ID": [f"CUSTOMER-{seed}-{number:08}" for number in range(rows)],
            INCOME: (1_500_000 + 100_000 * seed + 250_000 * income).round(-3),
            ORDERS: orders,
            REGION: rng.choice(REGIONS, rows),
            "Age": rng.integers(20, 70, rows),
            **{f"Answer to question {n + 1}": rng.integers(0, 500, rows) for n in range(others)},
            LABEL: np.where(rng.random(rows) < chance, YES, NO),
        }
    )


def dated(frame):
    days = np.arange(len(frame)) * 360 // len(frame)
    return frame.assign(**{DAY: pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")})


def campaign(rows):
    frame, rng = customers(rows), np.random.default_rng(9)
    is_treated = rng.random(rows) < 0.5
    frame.loc[is_treated & (frame.Age < 40), LABEL] = YES
    return frame.assign(**{ARM: np.where(is_treated, "treatment", "control")})


def patients(rows):
    frame, rng = customers(rows), np.random.default_rng(8)
    for name in MARKERS:
        frame[name] = 1 / (1 + np.exp(1 - 1.5 * (frame[LABEL] == YES) - rng.normal(size=rows)))
    grades = (5 * frame[MARKERS[0]]).astype(int)
    return frame.assign(Grade=[f"Rating class {grade} of the master scale" for grade in grades])


def write_pages(folder):
    asked = {"positive": YES, "by": REGION, **MONEY}
    trained = outroll.train(
        dated(customers(900, others=14)),
        LABEL,
        id="Customer ID",
        learners=["logistic", "tree"],
        split_by=DAY,
        threshold="top=80%",
        require="worth-it",
        **asked,
    )
    trained.evaluation.to_html(folder / "train.html", features=True)
    outroll.check(
        trained.model,
        dated(customers(900, 2, others=14)).assign(Wave=WAVES * 225),
        label=LABEL,
        period="Wave",
        report=folder / "check.html",
    )
    outroll.evaluate(
        LABEL,
        MARKERS,
        data=patients(300),
        grade="Grade",
        reference=MARKERS[0],
        margin=0.05,
        threshold="youden",
        terms="clinical",
        report=folder / "markers.html",
        **asked,
    )
    outroll.evaluate(LABEL, INCOME, data=customers(300), report=folder / "amounts.html", **asked)
    outroll.train(
        campaign(900),
        LABEL,
        id="Customer ID",
        treatment=ARM,
        effort="quick",
        report=folder / "uplift.html",
        **asked,
    )
    counts = {"tp": 1_190_000, "fn": 1_810_000, "fp": 1_120_000, "tn": 25_880_000}
    outroll.evaluate(matrix=counts, report=folder / "counts.html", **MONEY)
    write_playground(folder / "playground.html")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
