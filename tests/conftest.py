import importlib
import pkgutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import outroll
from outroll.machine import compiling
from outroll.stats.kernels import sorting
from tests.postgres import postgres_address  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Once Numba is loaded, small inputs take the kernels too. A test that wants them sets this to True.
compiling.assume_loaded = False

SLOW_KINDS = {"browser", "spark", "process", "simulation"}
KIND_OF_FIXTURE = {
    "browser": "browser",
    "spark": "spark",
    "server": "process",
    "start": "process",
    "postgres_address": "process",
}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Run the slow tests too.")


def pytest_report_header(config):
    return None if config.getoption("--all") else "the quick tier; --all runs the slow tests too"


@pytest.hookimpl(tryfirst=True)  # before -m looks at the marks
def pytest_collection_modifyitems(config, items):
    quick, slow = [], []
    for item in items:
        for fixture in KIND_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(KIND_OF_FIXTURE[fixture])
        marks = {mark.name for mark in item.iter_markers()}
        is_quick = not marks & SLOW_KINDS or ("smoke" in marks and "spark" not in marks)
        (quick if is_quick or config.getoption("--all") else slow).append(item)
    config.hook.pytest_deselected(items=slow)
    items[:] = quick


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """Keeps the tests, and the processes that they start, out of the user's cache."""
    folder = str(tmp_path_factory.mktemp("cache"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", folder)
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", folder)
        yield


@pytest.fixture(autouse=True)
def same_in_any_order(request):
    sorting.rows_sorted_slowly = 0
    if request.node.get_closest_marker("hypothesis"):
        import_every_module()


@cache
def import_every_module():
    """Hypothesis also draws the literals of those of our modules that happen to be imported."""
    for module in pkgutil.walk_packages(outroll.__path__, "outroll."):
        if not module.name.endswith("__main__"):
            with suppress(ModuleNotFoundError):  # It needs an extra.
                importlib.import_module(module.name)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values, which may not be redistributed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside this checkout (../shared/data)")
    return folder
