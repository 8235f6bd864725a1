import pytest


@pytest.fixture(scope="module", autouse=True)
def only_chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("these measure the layout in Chromium alone")
