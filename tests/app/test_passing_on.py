"""What the app gives to pass on shows no customer."""

import json
import tarfile

from tests.app.test_store import SAVED
from tests.privacy.planted import MARKER, customers, markers_in, with_words_among_numbers
from tests.report.browsing import payload_of


def test_no_page_names_a_customer_but_her_own_screen_has_every_finding(user, tmp_path):
    with_words_among_numbers(customers()).to_csv(tmp_path / "shop.csv", index=False)
    user.drop(tmp_path / "shop.csv")
    user.train_quickly()
    assert f"ask {MARKER}" in user.report().locator("#findings").inner_text()
    for link, has_rows in ("Page without rows", False), ("The page", True):
        (tmp_path / "page.html").write_bytes(page := user.fetch(link))
        assert markers_in(page) == []
        assert all(
            bool(m["rows"]) == has_rows for m in payload_of(tmp_path / "page.html")["models"]
        )
    assert "--id" not in user.command()


def test_a_run_of_an_earlier_release_gives_its_page_without_rows(start, visit, tmp_path):
    with tarfile.open(SAVED / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "app", filter="data")
    user = visit(start())
    for name in "Scores", "Trained":
        user.page.goto(user.server.link)
        user.press(name)
        assert user.report().locator("#rows").count() == 1
        (tmp_path / "page.html").write_bytes(user.fetch("Page without rows"))
        assert not any(model["rows"] for model in payload_of(tmp_path / "page.html")["models"])
        auc = json.loads(user.server.get(f"{user.run}/download/figures").body)["models"][0]["auc"]
        page = user.context.new_page()
        page.on("pageerror", lambda error: user.complaints.append(str(error)))
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        assert page.locator("#rows, [href='#rows']").count() == 0
        assert f"{auc['value']:.3f}" in page.locator("main").text_content()
    assert page.locator("#threshold").input_value() == "0.25"


def test_a_forwarded_request_needs_the_link_like_any_other(server):
    assert server.request("GET", "/", cookie="", x_forwarded_for="192.0.2.7").status == 403
