"""What is particular to Spark: vectors, retries, what reaches the driver, and other deployments."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import outroll
from outroll.engines.spark.ranges import ScoreRanges
from tests.engines.agreement import ROWS, assert_same, synthetic
from tests.engines.spark_sessions import forbid_caching, in_partitions, spark_environment
from tests.messages.checks import refused
from tests.report.browsing import payload_of

TABLE = synthetic().drop_columns("id")
QUESTION = {"scores": ["smooth", "lumpy"], "weight": "weight", "value": "tp=50,fp=-8"}
# A process holds one Spark, so each further deployment gets its own.
ELSEWHERE = """
import json, sys
from pathlib import Path
import outroll.engines.spark.engine
from pytest import MonkeyPatch
from tests.engines.spark_sessions import forbid_caching, local_session
from tests.engines.test_spark_scoring import assert_scored_as_locally, new_rows
from tests.engines.test_spark import QUESTION, TABLE

outroll.engines.spark.engine.RANGE_ROWS = 12_000
settings = json.loads(sys.argv[3])
with local_session(Path(sys.argv[1]), sys.argv[2], **settings) as session:
    if port := settings.get("spark.connect.grpc.binding.port"):
        session = type(session).builder.remote(f"sc://127.0.0.1:{port}").create()
    frame = session.createDataFrame(TABLE).coalesce(2)
    if port:
        forbid_caching(MonkeyPatch(), type(frame))
        assert_scored_as_locally(session.createDataFrame(new_rows()).coalesce(2), reasons=1)
    result = outroll.evaluate("bought", data=frame, **QUESTION).to_dict()
    Path(sys.argv[1], "result.json").write_text(json.dumps([type(frame).__module__, result]))
    session.stop()  # A Connect client that outlives its server waits for it for many minutes.
"""


def test_mllib_predictions_are_taken_as_they_come(spark, on_spark):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.ml.feature import VectorAssembler

    smooth = TABLE["smooth"].to_numpy()
    table = synthetic(bought=(TABLE["bought"].to_numpy() == "yes") * 1.0, rest=1 - smooth)[:3000]
    frame = spark.createDataFrame(table).coalesce(1)
    for name, columns in {"probability": ["rest", "smooth"], "features": ["margin"]}.items():
        frame = VectorAssembler(inputCols=columns, outputCol=name).transform(frame)
    theirs = BinaryClassificationEvaluator(
        rawPredictionCol="probability", labelCol="bought", numBins=0
    ).evaluate(frame)
    assert on_spark("bought", data=frame).best.auc.value == pytest.approx(theirs, abs=1e-9)
    of_zeros = on_spark("bought", "probability", data=frame, positive=0)
    assert of_zeros.best.auc.value == pytest.approx(theirs, abs=1e-9)
    assert 0 in [finding.fields.get("element") for finding in of_zeros.findings]
    with refused("bad-vector.length", column="features", length=1, row=1):
        on_spark("bought", "features", data=frame)


def test_retried_tasks_change_no_digit(spark, on_spark, monkeypatch, tmp_path):
    from outroll.engines.spark import pieces as spark_pieces

    run = spark_pieces.run_task

    def failing_once(work, batches):
        from pyspark import TaskContext

        task = TaskContext.get()
        for batch in run(work, batches):
            yield batch
            if task.attemptNumber() == 0 and task.partitionId() == 1:
                (tmp_path / f"failed in stage {task.stageId()}").touch()
                raise RuntimeError("this attempt fails after part of its output")

    frame = spark.createDataFrame(TABLE).coalesce(2)
    undisturbed = on_spark("bought", data=frame, **QUESTION).to_dict()
    monkeypatch.setattr(spark_pieces, "run_task", failing_once)
    assert on_spark("bought", data=frame, **QUESTION).to_dict() == undisturbed
    assert len(list(tmp_path.iterdir())) >= 6


def test_the_driver_gets_summaries_and_nothing_stays_cached(spark, monkeypatch):
    monkeypatch.setattr("outroll.engines.spark.engine.RANGE_ROWS", 100_000)
    monkeypatch.setattr("outroll.engines.spark.engine.FAN", 4)
    frame = spark.range(0, 1_000_000, numPartitions=2).selectExpr(
        "id % 3 = 0 as `a.b`", "double(hash(id)) + 1e8 * int(id % 3 = 0) as `s``; --`"
    )
    expected = outroll.evaluate("a.b", "s`; --", data=frame.toArrow()).to_dict()
    fetched, collect = [], type(frame).collect

    def measured(self):
        rows = collect(self)
        fetched.extend(len(row.data) for row in rows)
        return rows

    monkeypatch.setattr(type(frame), "collect", measured)
    assert_same(outroll.evaluate("a.b", "s`; --", data=frame).to_dict(), expected)
    assert 0 < sum(fetched) < 500_000  # The rows take 9 MB.
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_all_groups_take_one_job(spark, on_spark, monkeypatch):
    from outroll.engines.spark import engine

    jobs, job = [], engine.Reducing
    monkeypatch.setattr(engine, "Reducing", lambda *given: jobs.append(job(*given)) or jobs[-1])
    frame = spark.createDataFrame(TABLE[:2000]).coalesce(1)
    on_spark("bought", "smooth", data=frame, by="region", value="tp=5,fp=-1", threshold="f1")
    assert [len(one.plans) for one in jobs] == [1, 5]


def test_rows_that_differ_when_computed_again_are_refused(spark, on_spark, monkeypatch):
    from pyspark.sql.functions import udf

    frame = spark.range(0, 3000, numPartitions=1).selectExpr("double(id) as s")
    frame = frame.withColumn("y", udf(lambda: os.urandom(1)[0] % 2, "int").asNondeterministic()())
    frame = frame.where(udf(lambda: os.urandom(1)[0] < 200, "boolean").asNondeterministic()())
    monkeypatch.setattr(type(frame), "persist", lambda self, _: self)  # As if executors were lost.
    with refused("rows-changed.spark"):
        on_spark("y", "s", data=frame)


def test_without_a_cache_other_scores_for_the_same_labels_are_refused(
    spark, on_spark, monkeypatch, tmp_path
):
    from pyspark.sql.functions import udf

    def by_stage(row):
        from pyspark import TaskContext

        return row * (TaskContext.get().stageId() + 2) % 1009 / 1009

    frame = spark.range(0, 3000, numPartitions=1).selectExpr("id", "id % 2 as y")
    frame = frame.withColumn("s", udf(by_stage, "double").asNondeterministic()("id"))
    forbid_caching(monkeypatch, type(frame))
    with refused("rows-changed.spark"):
        on_spark("y", "s", data=frame)
    frame.write.parquet(str(tmp_path / "table"))
    found = on_spark("y", "s", data=spark.read.parquet(str(tmp_path / "table"))).best.auc.value
    assert found == outroll.evaluate("y", "s", data=tmp_path / "table").best.auc.value


def test_a_number_in_text_reads_alike_in_every_partition(spark, on_spark):
    table = pa.table({"y": [0, 1, 1, 0], "s": ["0,5", "900", "1.200", "1.100"]})
    frame = in_partitions(spark, table[:2], table[2:])
    assert on_spark("y", "s", data=frame).best.auc.value == 0.75


def test_the_page_is_the_one_from_memory(spark, on_spark, tmp_path):
    others = {
        "seen": "timestamp_seconds(1700000000 + copies * 4000)",
        "day": "date_add(date '2024-01-30', int(copies))",
        "wait": "make_dt_interval(0, int(copies), 30)",
        "price": "cast(margin as decimal(8, 2))",
        "tags": "array(region, 'x')",
        "home": "named_struct('town', region, 'floor', copies)",
        "counts": "map('a', copies)",
        "raw": "cast(region as binary)",
        "flag": "copies > 1",
    }
    table = synthetic(3000)
    frame = in_partitions(spark, table[:700], table[700:])
    frame = frame.selectExpr("*", *(f"{sql} as {name}" for name, sql in others.items()))
    question = QUESTION | {"scores": "smooth"}
    zone, pages = spark.conf.get("spark.sql.session.timeZone"), []
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        for evaluate, data in (on_spark, frame), (outroll.evaluate, frame.toArrow()):
            evaluate("bought", data=data, **question).to_html(tmp_path / "p.html", features=True)
            markup = (tmp_path / "p.html").read_text().partition('id="payload"')[0]
            parts = re.split(r"(\d+\.\d{8,}(?:e-?\d+)?)", markup)
            figures = list(map(float, parts[1::2]))
            pages.append([parts[::2], figures, payload_of(tmp_path / "p.html")])
    finally:
        spark.conf.set("spark.sql.session.timeZone", zone)
    assert_same(*pages)


def test_what_spark_cannot_do_is_refused(spark, on_spark):
    frame = spark.range(10).selectExpr("id % 2 as y", "id as s")
    with refused("not-on-spark.memory", ("memory", None)):
        on_spark("y", "s", data=frame, memory="2GB")
    with refused("bad-spark-frame.empty"):
        on_spark("y", "s", data=frame.where("s < 0"))
    with refused("bad-spark-frame.streaming"):
        on_spark("y", "s", data=spark.readStream.format("rate").load())


def test_a_large_tie_has_a_range_of_its_own_and_is_not_shuffled_whole():
    scores = TABLE["lumpy"].to_numpy()
    ranges, columns = ScoreRanges([scores[::20]]), {"score0": scores, "is_positive": scores > 0}
    keys, amounts = ranges.count(0, columns, "score0")
    sizes = dict(zip(keys.tolist(), amounts.cases.sum(axis=0).tolist(), strict=True))
    (tie,) = filter(ranges.is_tie, sizes)
    assert sizes.pop(tie) == np.count_nonzero(scores == 0.25)
    assert max(sizes.values()) < ROWS / 10
    assert len(ranges.deal(0, columns, "score0", None).data) == 9 * (sum(sizes.values()) + 1)


def elsewhere(folder, master, settings):
    environment = os.environ | spark_environment() | {"SPARK_SCALA_VERSION": "2.13"}
    # Executors write their logs under Spark's home, so it gets one that is thrown away.
    (folder / "home").mkdir()
    for part in "bin", "jars", "python":
        (folder / "home" / part).symlink_to(Path(environment["SPARK_HOME"], part))
    done = subprocess.run(
        [sys.executable, "-c", ELSEWHERE, folder, master, json.dumps(settings)],
        cwd=Path(__file__).parents[2],
        env=environment | {"SPARK_HOME": str(folder / "home")},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    module, result = json.loads((folder / "result.json").read_text())
    expected = outroll.evaluate("bought", data=TABLE, **QUESTION).to_dict()
    assert_same(result, json.loads(json.dumps(expected)))
    return module


@pytest.mark.spark
def test_separate_executor_processes(tmp_path):
    assert "classic" in elsewhere(tmp_path, "local-cluster[2,1,1024]", {})


@pytest.mark.spark
def test_spark_connect_without_a_cache(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    assert "connect" in elsewhere(tmp_path, "local[2]", settings)
