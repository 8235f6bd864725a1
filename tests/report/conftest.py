import shutil

import pytest

from tests.report.browsing import Reader


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("the page's tests need chromium on PATH")
    return path


# Not for the whole session: Playwright's event loop would stay running under other folders' tests.
@pytest.fixture(scope="module")
def browser(chromium):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def read(browser):
    """Opens a file. Whatever a test does to it, it may make no request and log nothing."""
    readers = []

    def open_file(path, **options):
        readers.append(Reader(browser, path, **options))
        return readers[-1]

    yield open_file
    for reader in readers:
        reader.page.close()
        assert reader.complaints == []


@pytest.fixture
def show(read, tmp_path):
    """Writes an evaluation's page and opens it."""

    def write_and_open(evaluation, **options):
        evaluation.to_html(tmp_path / "report.html", **options)
        return read(tmp_path / "report.html")

    return write_and_open
