"""One row at a time, in Python and over HTTP, against a scikit-learn pipeline with LightGBM.

    python -m benchmarks.serving [row] [endpoint] [load] [beside] [stalled]

The table is that of `benchmarks.training`. Each answer is compared with what the same model gives
for that row in a batch. The clients run on this machine, and take their share of its cores.
"""

import json
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

import outroll
from benchmarks.harness import Measurement, compare, measure, print_table, verdict
from benchmarks.training import table

TRAINING_ROWS, NEW_ROWS = 10_000, 200
CLIENTS, TIMED_REQUESTS, LOAD_REQUESTS = 16, 1_600, 10_000
# So few columns keep the large request within 10 MB.
LARGE_ROWS, NARROW_COLUMNS, STALLED_CLIENTS = 100_000, 14, 200
MODELS = {"boosted-trees": ["boosted-trees"], "default": None}
JSON, CSV = "application/json", "text/csv"


class Question(NamedTuple):
    body: str
    # The probabilities, or the status of the refusal.
    expected: list[float] | int
    kind: str = JSON
    query: str = ""


def rows() -> tuple[Any, Any]:
    """For training, and new ones. Categories are plain text, as they are in a request."""
    frame = table(TRAINING_ROWS + NEW_ROWS)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))
    return frame[:TRAINING_ROWS], frame[TRAINING_ROWS:].drop(columns="y")


def fit_all(folder: Path) -> None:
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    training, new = rows()
    for name, learners in MODELS.items():
        outroll.train(training, "y", learners=learners, save=folder / name)
    texts = list(new.select_dtypes(exclude="number"))
    columns = make_column_transformer((OrdinalEncoder(), texts), remainder="passthrough")
    # For one row, more threads only cost.
    pipeline = make_pipeline(columns, LGBMClassifier(n_jobs=1, verbose=-1))
    (folder / "peer").write_bytes(pickle.dumps(pipeline.fit(training[list(new)], training["y"])))


def predictor(path: Path) -> Callable[[Any], Any]:
    if path.name != "peer":
        return outroll.load(path).predict_proba
    pipeline = pickle.loads(path.read_bytes())
    return lambda frame: pipeline.predict_proba(frame)[:, 1]


def one_by_one(path: Path) -> Callable[[], int]:
    """The answer is how many rows score otherwise than in a batch."""
    predict, new = predictor(path), rows()[1]
    singles, expected = [new.iloc[[row]] for row in range(len(new))], predict(new)
    return lambda: int(np.count_nonzero(np.concatenate(list(map(predict, singles))) != expected))


def row_rows(folder: Path) -> Iterator[Sequence[str]]:
    for name in MODELS:
        found = [measure(one_by_one, folder / one) for one in (name, "peer")]
        ours, theirs = (Measurement(one.seconds / NEW_ROWS, one.answer) for one in found)
        yield compare(
            f"`predict_proba`, one row, {_called(folder, name)}", "the pipeline", ours, theirs, 1
        )


def serve_peer(path: Path, listener: Any) -> None:
    """A coroutine and no model of the rows, which is FastAPI at its fastest."""
    import pandas as pd
    from fastapi import FastAPI

    from outroll.server.listening import run

    app, predict = FastAPI(), predictor(path)

    @app.post("/score")
    async def score(body: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
        frame = pd.DataFrame(
            [{k: np.nan if v is None else v for k, v in row.items()} for row in body["rows"]]
        )
        return {"rows": [{"probability": p} for p in predict(frame).tolist()]}

    run(app, listener)


@contextmanager
def served(path: Path) -> Iterator[tuple[int, psutil.Process]]:
    """The port and the process."""
    from outroll.server.listening import listen

    process: Any
    if path.name == "peer":
        with listen("127.0.0.1", 0, False) as listener:
            spawning = multiprocessing.get_context("spawn")
            process, port = (
                spawning.Process(target=serve_peer, args=(path, listener)),
                listener.getsockname()[1],
            )
            process.start()
    else:
        command = [sys.executable, "-m", "outroll", "serve", str(path), "--port", "0"]
        environment = os.environ | {"OUTROLL_TOKEN": ""}
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        port = int(re.findall(r":(\d+)/score", process.stdout.readline())[0])
    try:
        yield port, psutil.Process(process.pid)
    finally:
        process.terminate()
        (process.join if path.name == "peer" else process.wait)()


def ask(port: int, questions: Sequence[Question], count: int) -> Counter[str]:
    """How many answers were right, wrong, or a fault of the server."""

    def client(first: int) -> Counter[str]:
        outcomes: Counter[str] = Counter()
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            for number in range(first, count, CLIENTS):
                body, expected, kind, query = questions[number % len(questions)]
                connection.request("POST", f"/score?{query}", body.encode(), {"Content-Type": kind})
                response = connection.getresponse()
                found, text = response.status, response.read()
                if found == 200:
                    found = [row["probability"] for row in json.loads(text)["rows"]]
                outcomes[
                    "right" if found == expected else "fault" if found == 500 else "wrong"
                ] += 1
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as clients:
        return sum(clients.map(client, range(CLIENTS)), Counter())


def plain_questions(path: Path) -> list[Question]:
    new = rows()[1]
    records = new.astype(object).where(new.notna(), None).to_dict("records")
    pairs = zip(records, predictor(path)(new).tolist(), strict=True)
    return [Question(json.dumps({"rows": [row]}), [chance]) for row, chance in pairs]


def mixed_questions(path: Path) -> list[Question]:
    """A fifth is malformed. Among the others are CSVs, batches and requests for reasons."""
    plain, new = plain_questions(path), rows()[1]
    questions = list(plain)
    for start in range(0, NEW_ROWS, 20):
        body, chances = plain[start].body, [one.expected[0] for one in plain[start : start + 20]]
        csv = new[start : start + 20].to_csv(index=False)
        questions += [
            Question(csv, chances, CSV),
            Question(body, chances[:1], query="reasons=3"),
            Question(body[: -start - 1], 422),
            Question(body.replace("number 5", "nummer 5"), 422),
            Question(re.sub(r'("number 7": )[^,]+', rf'\1"word {start}"', body), 422),
            Question("[" * 5_000, 422),
            Question(f"{csv}1,2,3", 422, CSV),
            Question(body, 415, "text/plain"),
        ]
    return [questions[place] for place in np.random.default_rng(0).permutation(len(questions))]


def request_time(path: Path) -> Measurement:
    questions = plain_questions(path)
    with served(path) as (port, _):
        ask(port, questions, NEW_ROWS)
        start = time.perf_counter()
        right = ask(port, questions, TIMED_REQUESTS)["right"]
        return Measurement((time.perf_counter() - start) / TIMED_REQUESTS, TIMED_REQUESTS - right)


def endpoint_rows(folder: Path) -> Iterator[Sequence[str]]:
    for name in MODELS:
        ours, theirs = (request_time(folder / one) for one in (name, "peer"))
        work = f"`serve`, {CLIENTS} clients, {_called(folder, name)}"
        row = compare(work, "the pipeline behind FastAPI", ours, theirs, 1)
        yield *row[:2], *(f"{1 / one.seconds:,.0f} a second" for one in (ours, theirs)), *row[4:]


def load_rows(folder: Path) -> Iterator[Sequence[str]]:
    questions, early = mixed_questions(folder / "default"), LOAD_REQUESTS // 5
    with served(folder / "default") as (port, process):
        outcomes, before = ask(port, questions, early), process.memory_info().rss
        outcomes += ask(port, questions, LOAD_REQUESTS - early)
        after = process.memory_info().rss
    work = f"{LOAD_REQUESTS:,} requests from {CLIENTS} clients, a fifth malformed"
    failures = f"{outcomes['fault']} faults, {outcomes['wrong']} wrong"
    yield work, "–", failures, "–", "–", "none", verdict(outcomes["right"] == LOAD_REQUESTS)
    sizes, growth = (f"{size / 1e6:,.0f} MB" for size in (after, before)), after / before
    ratio = f"{growth:.3f}× as much"
    yield (
        "resident size after them",
        f"after {early:,}",
        *sizes,
        ratio,
        "≤ 1.02×",
        verdict(growth <= 1.02),
    )


def beside_rows(folder: Path) -> Iterator[Sequence[str]]:
    """Single rows go by the clock, so that a long pause counts for all that it would delay."""
    new = rows()[1]
    columns = list(new)[:NARROW_COLUMNS]
    model = outroll.train(rows()[0][[*columns, "y"]], "y", save=folder / "narrow").model
    new = new[columns].round(2)
    chances, many = model.predict_proba(new).tolist(), new.iloc[np.arange(LARGE_ROWS) % len(new)]
    one = Question(new[:1].to_csv(index=False), chances[:1], CSV, "reasons=3")
    large = Question(many.to_csv(index=False), chances * (LARGE_ROWS // len(new)), CSV, "reasons=3")

    def timed(question: Question) -> tuple[float, bool]:
        start = time.perf_counter()
        with closing(HTTPConnection("127.0.0.1", port, timeout=600)) as connection:
            body, expected, kind, query = question
            connection.request("POST", f"/score?{query}", body.encode(), {"Content-Type": kind})
            text, end = connection.getresponse().read(), time.perf_counter()
        return end - start, [row["probability"] for row in json.loads(text)["rows"]] == expected

    with served(folder / "narrow") as (port, _), ThreadPoolExecutor(200) as clients:
        under_way, singles = clients.submit(timed, large), []
        while not under_way.done():
            singles.append(clients.submit(timed, one))
            time.sleep(0.1)
    waits, are_right = zip(*(single.result() for single in singles), strict=True)
    seconds, is_right = under_way.result()
    slow = float(np.percentile(waits, 95))
    work = f"one row beside {LARGE_ROWS:,} that take {seconds:.0f} s, all with reasons"
    figure, is_met = f"{slow * 1000:.0f} ms", slow < 0.2 and is_right and all(are_right)
    yield f"{work}: 95th percentile", "–", figure, "–", "–", "< 200 ms", verdict(is_met)


def stalled_rows(folder: Path) -> Iterator[Sequence[str]]:
    """Each client sends 9 MB of the 10 that it announced."""
    headers, part = {"Content-Type": CSV, "Content-Length": str(10**7)}, bytes(9 * 10**6)
    with served(folder / "default") as (port, process), ExitStack() as stack:
        sizes, connections = [process.memory_info().rss], []
        for _ in range(STALLED_CLIENTS):
            connections.append(stack.enter_context(closing(HTTPConnection("127.0.0.1", port))))
            connections[-1].request("POST", "/score", part, headers)
            sizes.append(process.memory_info().rss)
        is_serving = ask(port, plain_questions(folder / "default"), CLIENTS)["right"] == CLIENTS
        have_ended = all(one.getresponse().status == 408 for one in connections)
    growth = (max(sizes) - sizes[0]) / 1e6
    work, is_met = f"{STALLED_CLIENTS} stalled clients", growth < 100 and is_serving and have_ended
    yield work, "–", f"{growth:.0f} MB more", "–", "–", "< 100 MB", verdict(is_met)


def _called(folder: Path, name: str) -> str:
    return name if MODELS[name] else f"default model ({outroll.load(folder / name).learner})"


PARTS = {"row": row_rows, "endpoint": endpoint_rows, "load": load_rows}
PARTS |= {"beside": beside_rows, "stalled": stalled_rows}


def main(parts: Sequence[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as name:
        fit_all(folder := Path(name))
        print_table(row for part in parts or PARTS for row in PARTS[part](folder))


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    main(sys.argv[1:])
