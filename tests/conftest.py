from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SLOW_KINDS = {"browser", "spark", "process", "simulation"}
KIND_OF_FIXTURE = {"browser": "browser", "spark": "spark", "server": "process", "start": "process"}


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


@pytest.fixture(scope="session", autouse=True)
def same_examples_in_any_order():
    """Hypothesis would also draw the literals of whichever modules earlier tests have imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values, which may not be redistributed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside this checkout (../shared/data)")
    return folder
