"""The search for faults finds each kind, and lets sound pages pass."""

import pytest

from tests.app.layout.looking import faults_of, faults_on_paper

WORDS = "Sensitivity of the second marker"
WIDE = f'<div style="overflow: auto"><p style="white-space: nowrap">{WORDS * 9}</p></div>'
FAULTY = {
    "text over text": (
        f'<p style="height: 0; margin: 0">{WORDS}</p><p style="margin: 0">Recall</p>',
        "overlap",
    ),
    "labels of a chart": (
        '<svg><text y="20">January</text><text x="20" y="20">February</text></svg>',
        "overlap",
    ),
    "a turned title over a label": (
        '<svg><text transform="translate(30 120) rotate(-90)">Share of cases</text>'
        '<text x="10" y="90">100%</text></svg>',
        "overlap",
    ),
    "a label beyond its chart": ('<svg><text x="-30" y="20">1,000,000</text></svg>', "clipped"),
    "a box too low": (f'<p style="height: 8px; overflow: hidden">{WORDS}</p>', "clipped"),
    "an ellipsis": (
        '<p style="width: 5em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap">'
        f"{WORDS}</p>",
        "clipped",
    ),
    "a card that contains": (f'<p style="width: 2em; contain: content">{WORDS}</p>', "clipped"),
    "a cell too narrow": (
        '<table style="width: 2em; table-layout: fixed"><tr><td>Sensitivity</table>',
        "spilt",
    ),
    "a letter a line": (f'<p style="width: 1em; overflow-wrap: anywhere">{WORDS}</p>', "squeezed"),
    "a short word broken": ('<p style="width: 5ch; word-break: break-all">Currency', "squeezed"),
    "beyond the left edge": (f'<p style="margin-left: -4em">{WORDS}</p>', "off the page"),
    "inside a closed fold": (
        f'<details><summary>More</summary><p style="width: 0; overflow: clip">{WORDS}</details>',
        "clipped",
    ),
}
SOUND = {
    "a paragraph": f'<p style="line-height: 1">{f"{WORDS}, <b>bold</b>. " * 30}</p>',
    "a long name that wraps": f'<p style="width: 9em; overflow-wrap: anywhere">{"name_" * 20}</p>',
    "a menu": f'<p style="position: absolute; margin: 0; background: white">Menu</p><p>{WORDS}',
    "what is hidden": f'<p hidden style="width: 0; overflow: hidden">{WORDS}</p>',
}


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as opened:
        yield opened


def found_in(page, markup, *sights):
    page.set_content(f"<!doctype html>{markup}")
    return faults_of(page, *sights)


@pytest.mark.parametrize(("markup", "kind"), FAULTY.values(), ids=FAULTY)
def test_each_kind_of_fault_is_found(page, markup, kind):
    [fault] = found_in(page, markup, [(600, "screen")])
    assert fault.startswith(f"at 600 px, {kind}: ")


@pytest.mark.parametrize("markup", SOUND.values(), ids=SOUND)
def test_a_sound_page_passes(page, markup):
    assert found_in(page, markup) == []


def test_overprinting_is_found_in_the_printed_file(page):
    page.set_content(SOUND["a paragraph"].replace("1", "1.3") * 9)
    assert faults_on_paper(page) == []
    # On paper it comes again at the top of each sheet.
    page.evaluate("document.body.innerHTML += '<h1 style=\"position: fixed; top: 0\">Draft</h1>'")
    assert any(fault.startswith("on sheet 2, overlap") for fault in faults_on_paper(page))


@pytest.mark.parametrize(
    ("markup", "where"),
    [(WIDE, "in print"), (f'<p style="width: 500px; text-align: right">{WORDS}</p>', "at 360 px")],
    ids=["paper does not scroll", "a phone is narrow"],
)
def test_a_fault_shows_only_where_it_is_one(page, markup, where):
    assert {fault.partition(",")[0] for fault in found_in(page, markup)} == {where}
