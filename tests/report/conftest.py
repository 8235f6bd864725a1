import os
import shutil

import pytest

from tests.report.browsing import Reader

# Of chromium, firefox and german, which is Chromium with its German interface.
ASKED_FOR = os.environ.get("OUTROLL_TEST_BROWSERS", "").split()


def program(*names):
    """Its path. Where browsers were asked for by name, a missing one is a failure."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if ASKED_FOR else pytest.skip)(f"the page's tests need {names[0]} on PATH")
    return path


def launch(driver, name, downloads):
    if name == "firefox":
        # This channel speaks WebDriver BiDi, and so drives a Firefox that Playwright did not patch.
        path = program("firefox-esr", "firefox")
        return driver.firefox.launch(
            channel="moz-firefox", executable_path=path, downloads_path=downloads
        )
    language = {"chromium": "en", "german": "de"}[name]
    browser = driver.chromium.launch(
        executable_path=program("chromium"), env={**os.environ, "LANGUAGE": language}
    )
    if name == "german":
        page = browser.new_page()
        page.set_content("<input required>")
        said = page.evaluate(
            "[document.querySelector('input').validationMessage, 1.5.toLocaleString()]"
        )
        assert "Feld" in said[0] and said[1] == "1,5", "Chromium's German language pack is missing"
        page.close()
    return browser


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Not for the whole session: Playwright's event loop would stay running under other folders' tests.
@pytest.fixture(scope="module", params=ASKED_FOR or ["chromium"])
def browser(request, downloads):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        launched = launch(driver, request.param, downloads)
        yield launched
        launched.close()


@pytest.fixture
def pdftotext():
    return program("pdftotext")


@pytest.fixture
def read(browser, downloads):
    """Opens a file. Whatever a test does to it, it may make no request and log nothing."""
    readers = []

    def open_file(path, **options):
        readers.append(Reader(browser, path, downloads=downloads, **options))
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
