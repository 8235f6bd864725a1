"""Looks at what a tab shows: from a phone to a wide screen, and on paper."""

import re
import subprocess
from pathlib import Path

import numpy as np

from tests.report.conftest import program

# A4 is 703 pixels wide inside the margins. At 1000, cards that stand side by side are narrowest.
SIGHTS = [(1360, "screen"), (1000, "screen"), (703, "print"), (600, "screen"), (360, "screen")]

_FAULTS = (Path(__file__).parent / "faults.js").read_text(encoding="utf-8")
_WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')
_UNFOLD = """() => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  if (document.querySelector("#pin") && !document.body.matches(".pinned")) {
    document.querySelector("#pin").click();
  }
}"""
# A chart learns its size in the next frame. Before printing, those out of sight catch up.
_DRAWN = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  await frame().then(frame);
  dispatchEvent(new Event("beforeprint"));
  await frame().then(frame);
  dispatchEvent(new Event("afterprint"));
}"""


def show_as(page, width, media):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(_DRAWN)


def faults_of(page, sights=SIGHTS):
    """With every fold open, and a result pinned."""
    page.wait_for_load_state()
    if page.locator("#payload").count():
        page.wait_for_selector("body[data-ready]")
    page.evaluate(_UNFOLD)
    if page.locator("#roc-print").count():
        page.wait_for_selector("#roc-print svg")
    found = []
    for width, media in sights:
        show_as(page, width, media)
        where = "in print" if media == "print" else f"at {width} px"
        found += [f"{where}, {fault}" for fault in page.evaluate(_FAULTS)]
    return found


def printed_words(page):
    """For each sheet, each word's left, top, right, bottom and text."""
    page.emulate_media(media="null")
    command = [program("pdftotext"), "-bbox", "-", "-"]
    listed = subprocess.run(command, input=page.pdf(format="A4"), capture_output=True, check=True)
    return [_WORD.findall(sheet) for sheet in listed.stdout.decode().split("<page ")[1:]]


def faults_on_paper(page):
    """Of the printed file. Only there is a page cut into sheets."""
    found = []
    for number, words in enumerate(printed_words(page), 1):
        boxes = np.array([word[:4] for word in words], float).reshape(-1, 4)
        starts, ends = boxes[:, :2], boxes[:, 2:]
        shared = np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)
        # In points. The boxes of close lines touch.
        for one, other in np.argwhere(np.triu((shared > 2.5).all(axis=2), 1)):
            found.append(f"on sheet {number}, overlap: {words[one][4]} with {words[other][4]}")
    return found
