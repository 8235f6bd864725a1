import pytest

from outroll.tables.options import ReadOptions
from outroll.tables.reading import open_table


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
    for module in ("delimited", "dispatch", "json_lines"):
        monkeypatch.setattr(f"outroll.tables.formats.{module}.RUN_CHARACTERS", 300)
