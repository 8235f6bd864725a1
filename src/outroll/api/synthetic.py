"""A synthetic bike shop: generated customers, one in ten of whom buys a bike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LABEL = "BikeBuyer"
_EDUCATION = ["School", "College", "Bachelor", "Master"]
_OCCUPATION = ["Manual", "Clerical", "Technical", "Professional", "Management"]
_COMMUTE = ["under 2 km", "2-5 km", "5-10 km", "10-20 km", "over 20 km"]
_REGION = ["North", "Coast", "Hills"]


def bike_shop(rows: int = 10_000, seed: int = 0) -> dict[str, NDArray[Any]]:
    """An ID, 11 features and the label. Gender and Home Owner have no effect of their own."""
    rng = np.random.default_rng(seed)

    def whole(centre: Any, spread: float, low: int, high: int) -> NDArray[np.int64]:
        return np.clip(np.rint(rng.normal(centre, spread, rows)), low, high).astype(np.int64)

    age = np.minimum(19 + rng.gamma(4.5, 5.5, rows), 90).astype(np.int64)
    married = rng.random(rows) < np.clip((age - 15) / 45, 0, 0.7)
    children = whole(0.3 + 1.3 * married + (age - 40) / 40, 1.1, 0, 5)
    education = whole(1.5, 1.0, 0, 3)
    occupation = whole(0.8 + 0.8 * education, 1.0, 0, 4)
    income = np.rint(rng.lognormal(3.3 + 0.25 * occupation + age / 200, 0.3)).astype(np.int64)
    commute = whole(1.7, 1.4, 0, 4)
    cars = whole(0.2 + income / 90 + 0.25 * commute, 0.8, 0, 4)
    region = rng.choice(3, rows, p=[0.45, 0.35, 0.2])
    home_owner = rng.random(rows) < 0.35 + 0.3 * married + income / 500

    # Bends and interactions, so that the learners have something to differ over.
    appetite = (
        1.8 * np.exp(-(((age - 36) / 10) ** 2))
        + 0.9 * np.log(income)
        - 0.55 * cars
        - 0.25 * children
        + 0.15 * education
        + np.array([0.0, 0.7, -0.4])[region]
        + np.array([0.0, 1.1, 0.9, -0.2, -0.8])[commute]
        + 6.0 * ((region == 2) & (income > 65) & ~married)
        + 4.0 * ((age > 58) & (region == 1))
        + rng.logistic(scale=0.85, size=rows)
    )
    buys = np.zeros(rows, bool)
    buys[np.argsort(-appetite, kind="stable")[: rows // 10]] = True
    return {
        "ID": 10_001 + np.arange(rows),
        "Marital Status": np.where(married, "Married", "Single"),
        "Gender": np.where(rng.random(rows) < 0.5, "Female", "Male"),
        "Yearly Income": income * 1000,
        "Children": children,
        "Education": np.array(_EDUCATION)[education],
        "Occupation": np.array(_OCCUPATION)[occupation],
        "Home Owner": np.where(home_owner, "Yes", "No"),
        "Cars": cars,
        "Commute Distance": np.array(_COMMUTE)[commute],
        "Region": np.array(_REGION)[region],
        "Age": age,
        LABEL: np.where(buys, "Yes", "No"),
    }
