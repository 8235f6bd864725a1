"""Prints orbital's SQL for a model like outroll's. It needs orbital, and nothing of outroll."""

import sys

import orbital
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def main(path: str, learner: str) -> None:
    rows = pd.read_parquet(path)
    truth = rows.pop("is_positive")
    numbers = list(rows.select_dtypes("number"))
    words = [column for column in rows if column not in numbers]
    if learner == "logistic":
        steps, last = [SimpleImputer(), StandardScaler()], LogisticRegression()
    else:
        size = {"n_estimators": 100, "max_leaf_nodes": 20, "max_depth": None}
        # A third of the columns for each split only spares time in fitting.
        steps, last = [SimpleImputer()], GradientBoostingClassifier(**size, max_features=1 / 3)
    parts = [("numbers", make_pipeline(*steps), numbers)]
    parts += [("words", OneHotEncoder(handle_unknown="ignore"), words)] * bool(words)
    rows = rows.astype(dict.fromkeys(numbers, float))
    pipeline = make_pipeline(ColumnTransformer(parts), last).fit(rows, truth)
    kinds = orbital.types.DoubleColumnType, orbital.types.StringColumnType
    parsed = orbital.parse_pipeline(pipeline, {one: kinds[one in words]() for one in rows})
    print(orbital.export_sql("customers", parsed, dialect="duckdb"))


if __name__ == "__main__":
    main(*sys.argv[1:])
