import json

import pytest

import outroll
from outroll.cli.main import main
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from tests.engines.agreement import engine_of


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: open_table(write(content), ReadOptions(**options))


@pytest.fixture
def short_runs(monkeypatch):
    """Makes a small file span many of the runs in which text is parsed."""
    # Its home comes last, or a module that is imported here would keep the short value for good.
    for module in ("dispatch", "text.json_lines", "text.delimited"):
        monkeypatch.setattr(f"outroll.tables.read.{module}.RUN_CHARACTERS", 300)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def result(run):
    def result(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return result


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The file of a model that needs only the number column x."""
    path = tmp_path_factory.mktemp("model") / "m.outroll"
    rows = {"y": [0, 0, 1, 0, 1, 1] * 20, "x": [0.1, 0.3, 0.4, 0.5, 0.7, 0.9] * 20}
    outroll.train(rows, "y", keep="x", learners=["logistic"]).model.save(path)
    return path


@pytest.fixture(params=["memory", "temporary files"])
def evaluate(request, monkeypatch):
    """`outroll.evaluate`, once on the whole table and once on batches."""
    if request.param != "memory":
        monkeypatch.setattr("outroll.engines.disk.footprint.Workload.in_memory", lambda *_: 2**60)
        monkeypatch.setattr("outroll.engines.disk.footprint.RUN_SIZES", [4096])

    def evaluate(*arguments, **options):
        evaluation = outroll.evaluate(*arguments, **options)
        assert engine_of(evaluation) == request.param
        return evaluation

    return evaluate
