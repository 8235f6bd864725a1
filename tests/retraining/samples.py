"""Synthetic customers, who buy for one reason or for another."""

from functools import cache

import numpy as np
import pandas as pd

import outroll

QUICK = {"learners": "logistic", "effort": "quick"}


def shop(rows=600, seed=0, cause="age", shift=-0.8):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=["age", "income", "visits"])
    leaning = shift + (2 * table[cause] if cause else 0) + rng.logistic(size=rows)
    return table.assign(bought=np.where(leaning > 0, "yes", "no"))


def changed(rows=600, seed=1):
    return shop(rows, seed, "income")


def dated(table, first_day, days):
    day = np.datetime64(first_day) + np.arange(len(table)) * days // len(table)
    return table.assign(date=day.astype(str))


def trained(table, **settings):
    return outroll.train(table, "bought", **QUICK | settings).model


@cache
def live():
    return trained(shop())


def codes(result):
    return {one.code for one in result.findings}
