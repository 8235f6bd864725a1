"""Tables with free text, beside TF-IDF and a logistic regression on the same rows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import outroll
from benchmarks.harness import print_table, verdict

TABLES = {
    "airline_tweets.parquet": ("text", "complaint"),
    "app_reviews.csv": ("reviewText", "Positive"),
}
MOST_COST = 0.003


def ours(training: pd.DataFrame, test: pd.DataFrame, label: str) -> float:
    return float(outroll.train(training, label, test=test).evaluation.best.auc)


def rows(data: Path) -> Iterator[Sequence[str]]:
    for name, (text, label) in TABLES.items():
        path = data / "text" / name
        frame = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
        training, test = train_test_split(
            frame, test_size=0.3, stratify=frame[label], random_state=0
        )
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        peer = LogisticRegressionCV(Cs=[1, 3, 10, 30], scoring="roc_auc", max_iter=300)
        peer.fit(words.fit_transform(training[text]), training[label])
        theirs = roc_auc_score(test[label], peer.decision_function(words.transform(test[text])))
        own = ours(training, test, label)
        yield name, f"{own:.4f}", "TF-IDF", f"{theirs:.4f}", verdict(own >= theirs)

    frame, rng = pd.read_csv(data / "tables" / "telco_churn.csv"), np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(list("abcdefghij"), 5)) for _ in range(2_000)]
    frame["note"] = [" ".join(rng.choice(vocabulary, 12)) for _ in range(len(frame))]
    sides = train_test_split(frame, test_size=0.3, random_state=0)
    own, plain = ours(*sides, "Churn"), ours(*(s.drop(columns="note") for s in sides), "Churn")
    is_met = own >= plain - MOST_COST
    yield (
        "telco_churn.csv with random words",
        f"{own:.4f}",
        "without them",
        f"{plain:.4f}",
        verdict(is_met),
    )


def main(data: Path) -> None:
    print_table(rows(data), ["table", "outroll's AUC", "beside", "its AUC", "result"])
