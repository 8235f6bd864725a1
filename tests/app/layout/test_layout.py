"""Every screen and every kind of page can be read: at each width, and on paper."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import outroll
from tests.app.layout.looking import faults_of, faults_on_paper, printed_words, show_as
from tests.app.layout.screens import make_screens
from tests.app.serving import Server

SOURCE, ROOT = Path(outroll.__file__).parent, Path(__file__).parents[3]
# Jinja opens a template when it first comes to it, so those that are never opened are never shown.
NOTE_TEMPLATES = """
import sys

def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".html"):
        with open(__file__ + ".opened", "a", encoding="utf-8") as notes:
            print(arguments[0], file=notes)

sys.addaudithook(note)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each Python that starts meanwhile notes its templates here."""
    folder = tmp_path_factory.mktemp("layout")
    (folder / "sitecustomize.py").write_text(NOTE_TEMPLATES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="module")
def server(folder):
    started = Server(folder / "app")
    yield started
    assert "Traceback" not in started.stop()


@pytest.fixture(scope="module")
def screens(server, folder):
    return {name: server.address + path for name, path in make_screens(server, folder).items()}


@pytest.fixture(scope="module")
def pages(folder):
    subprocess.run([sys.executable, "-m", "tests.app.layout.pages", folder], cwd=ROOT, check=True)
    return {path.name: path.as_uri() for path in sorted(folder.glob("*.html"))}


def test_no_text_is_covered_or_cut_anywhere(user, screens, pages, folder):
    page, faults = user.page, []
    for name, address in screens.items():
        assert page.goto(address).ok == (name != "trouble"), name
        faults += [f"{name} {fault}" for fault in faults_of(page)]
    with user.context.new_page() as tab:
        for name, address in pages.items():
            tab.goto(address)
            faults += [f"{name} {fault}" for fault in faults_of(tab) + faults_on_paper(tab)]

    # It never hears that the run is over, and so stays.
    step = {"is_over": False, "step": "Choosing among the learners", "share": 0.5, "seconds": 75}
    page.route("**/progress", lambda route: route.fulfill(json=step))
    page.goto(screens["table"])
    user.press("Train and judge", then="#running")
    faults += [f"running {fault}" for fault in faults_of(page)]
    user.server.post(f"{user.run}/cancel")
    assert not faults, "\n".join(faults)

    opened = (folder / "sitecustomize.py.opened").read_text(encoding="utf-8").splitlines()
    unseen = set(SOURCE.rglob("*.html")) - set(map(Path, opened))
    assert not unseen, "Add what shows these to screens.py or pages.py"


def is_in_sight(element):
    """Whole, and with nothing over its middle."""
    return element.evaluate("""(element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
      return isInside && element.contains(uppermost);
    }""")


@pytest.mark.parametrize("width", [360, 600])
def test_a_phone_shows_the_answer_and_the_reasons(user, screens, width):
    page = user.page
    page.goto(screens["customer"])
    show_as(page, width, "screen")
    fields = page.locator("#customer input:visible")
    for field in fields.first, fields.last, fields.first:
        field.focus()
        assert is_in_sight(field) and is_in_sight(page.locator("#probability"))
        assert is_in_sight(page.locator("#answer .reasons li").first)

    page.goto(screens["list"])
    reasons = page.locator(".calls .reasons").first
    reasons.evaluate("(list) => scrollBy(0, list.getBoundingClientRect().top - 200)")
    assert is_in_sight(reasons)


@pytest.mark.parametrize("name", ["train.html", "check.html"])
def test_bands_keep_their_whole_names(user, pages, name):
    with user.context.new_page() as page:
        page.goto(pages[name])
        bands = page.locator(".driver th[scope=row]").all_text_contents()
    assert max(map(len, bands)) > 21 and [band for band in bands if "…" in band] == []


def test_the_app_prints_its_report_as_the_page_does(user, screens):
    def words():
        return [sorted(word[-1] for word in sheet) for sheet in printed_words(user.page)]

    def opened(report):
        report.locator("body[data-ready] #model").select_option("0")
        report.locator("#pin").click()
        report.locator("summary", has_text="Every figure").click()

    user.page.goto(screens["report"])
    opened(user.report())
    framed = words()
    user.page.goto(f"{screens['report']}/page")
    opened(user.page)
    assert len(framed) > 1 and framed == words()
