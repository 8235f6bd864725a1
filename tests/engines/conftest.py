import duckdb
import pyarrow.csv
import pyarrow.parquet
import pytest

import outroll
from outroll.engines.disk import engine, footprint, runs
from tests.engines.agreement import engine_of
from tests.engines.spark_sessions import local_session, spark_environment


@pytest.fixture
def on_disk(monkeypatch):
    """`outroll.evaluate`, as if a few thousand rows were all that memory holds."""

    def evaluate(*arguments, run_rows=4096, **options):
        with monkeypatch.context() as patch:
            patch.setattr(footprint.Workload, "in_memory", lambda *_: 2**60)
            patch.setattr(footprint, "RUN_SIZES", [run_rows])
            patch.setattr(runs, "FENCE_ROWS", 64)
            patch.setattr(engine, "PIECE_ROWS", 1500)
            patch.setattr(engine, "ROWS_A_READ", 1)
            evaluation = outroll.evaluate(*arguments, **options)
        assert engine_of(evaluation) == "temporary files"
        return evaluation

    return evaluate


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in spark_environment().items():
            patch.setenv(name, value)
        with local_session(tmp_path_factory.mktemp("spark")) as session:
            yield session


@pytest.fixture
def on_spark(spark, monkeypatch):
    """`outroll.evaluate`, with ranges so small that a test's rows fill several."""

    def evaluate(*arguments, **options):
        monkeypatch.setattr("outroll.engines.spark.engine.RANGE_ROWS", 8000)
        evaluation = outroll.evaluate(*arguments, **options)
        assert engine_of(evaluation) == "Spark"
        return evaluation

    return evaluate


# The disk engine differs only in how it reads these, so Parquet stands for them in the quick tier.
_OTHER_INPUTS = [pytest.param(kind, marks=pytest.mark.simulation) for kind in ("csv", "relation")]


@pytest.fixture
def is_spark(request):
    return request.node.callspec.params["stage"] == "spark"


@pytest.fixture(params=["parquet", *_OTHER_INPUTS, pytest.param("spark", marks=pytest.mark.spark)])
def stage(request, tmp_path):
    """Stores a table; returns `evaluate` on it by a large engine, and by the one in memory."""

    def stored(table):
        data = in_memory = table
        if request.param == "spark":
            session = request.getfixturevalue("spark")
            half = len(table) // 2
            data = session.createDataFrame(table[:half]).coalesce(1)
            data = data.union(session.createDataFrame(table[half:]).coalesce(1))
        elif request.param == "relation":
            data = duckdb.from_arrow(table)
        else:
            write = pyarrow.csv.write_csv if request.param == "csv" else pyarrow.parquet.write_table
            for part, start in enumerate(range(0, len(table), 11_000)):
                write(table[start : start + 11_000], tmp_path / f"part{part}.{request.param}")
            data = in_memory = str(tmp_path / f"*.{request.param}")
        large = request.getfixturevalue("on_spark" if request.param == "spark" else "on_disk")
        return (
            lambda *arguments, **options: large(*arguments, data=data, **options),
            lambda *arguments, **options: outroll.evaluate(*arguments, data=in_memory, **options),
        )

    return stored
