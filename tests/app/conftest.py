import pandas as pd
import pytest

from outroll.api.synthetic import LABEL, bike_shop
from tests.app.serving import Server, User
from tests.report.conftest import ASKED_FOR, launch


# The app's amounts are plain text fields, so a browser's language has no say in them.
@pytest.fixture(scope="module", params=[n for n in ASKED_FOR if n != "german"] or ["chromium"])
def browser(request, tmp_path_factory):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        launched = launch(driver, request.param, tmp_path_factory.mktemp("downloads"))
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("app"))
    yield started
    assert "Traceback" not in started.stop()


@pytest.fixture
def start(tmp_path):
    """Starts an app of the test's own, by default always on the same folder."""
    servers = []

    def start_one(port=0, folder=tmp_path / "app"):
        servers.append(Server(folder, port))
        return servers[-1]

    yield start_one
    for one in servers:
        assert "Traceback" not in one.stop()


@pytest.fixture
def visit(browser):
    """Opens a tab. No script may fail in it, and nothing may be fetched from elsewhere."""
    context, users = browser.new_context(viewport={"width": 1360, "height": 900}), []

    def open_tab(server):
        users.append(User(context, server))
        return users[-1]

    yield open_tab
    context.close()
    assert [complaint for one in users for complaint in one.complaints] == []


@pytest.fixture
def user(visit, server):
    return visit(server)


@pytest.fixture
def customers(tmp_path):
    pd.DataFrame(bike_shop(1000)).to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


@pytest.fixture
def synthetic_workbook(tmp_path):
    """With the sheets that matter in the public sample workbook."""
    sheets = {
        "Source Data": pd.DataFrame(bike_shop(1500)),
        "Testing Data": pd.DataFrame(bike_shop(600, 1)),
        "New Customers": pd.DataFrame(bike_shop(78, 2)).drop(columns=LABEL),
    }
    with pd.ExcelWriter(tmp_path / "bike shop.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return tmp_path / "bike shop.xlsx"
