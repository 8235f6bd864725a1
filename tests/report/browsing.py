"""Reading a page as a person would, and turning what it shows back into numbers."""

import base64
import csv
import gzip
import json
import re
import subprocess

CELLS = ("tp", "fp", "fn", "tn")

_AT_EVERY_STOP = """(every) => {
  const slider = document.querySelector("#slider");
  const texts = (selector, key, part) => Object.fromEntries(
    [...document.querySelectorAll(selector)].map((element) => [
      element.dataset[key],
      (part ? element.querySelector(`[data-part=${part}]`) : element).textContent,
    ]),
  );
  const metrics = "#figures [data-model]:not([hidden]) [data-metric]";
  const seen = [];
  for (let stop = 0; stop <= Number(slider.max); stop += every) {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    slider.dispatchEvent(new Event("change"));
    seen.push({
      threshold: document.querySelector("#threshold").title.replace("Exactly ", ""),
      shown: document.querySelector("#threshold").value,
      counts: texts("#matrix [data-cell]", "cell"),
      values: { ...texts(metrics, "metric", "value"), ...texts("[data-money]", "money", "value") },
      intervals: {
        ...texts(metrics, "metric", "interval"),
        ...texts("[data-money]", "money", "interval"),
      },
    });
  }
  return seen;
}"""

# A chart learns its size in the next frame, and out of sight it waits for the PAUSE of sight.js.
_DRAWN = """() => new Promise((done) => {
  requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 150)));
})"""


class Reader:
    def __init__(
        self,
        browser,
        path,
        width=1440,
        ready="body[data-ready]",
        closed=False,
        downloads=None,
        **options,
    ):
        self.complaints, self._downloads = [], downloads
        self.is_firefox = browser.browser_type.name == "firefox"
        self.page = page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.set_default_timeout(120_000)
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("request", lambda r: r.url == path.as_uri() or self.complaints.append(r.url))
        page.goto(path.as_uri())
        page.wait_for_selector(ready)
        if not closed:
            page.evaluate("document.querySelector('#open-all')?.click()")
            page.evaluate("for (const one of document.querySelectorAll('.aside')) one.open = true")
            self.settle()

    def settle(self):
        """Waits for the charts by the page's own clock, which a busy machine holds up with them."""
        self.page.evaluate(_DRAWN)

    def text(self, selector):
        """What is visible there, on one line."""
        return " ".join(self.page.locator(selector).inner_text().replace("\u2060", "").split())

    def pieces(self, selector):
        """The visible texts one by one, as Firefox would run a chart's labels together."""
        return self.page.locator(selector).evaluate("""root => [...root.querySelectorAll("*")]
          .filter((element) => element.checkVisibility())
          .flatMap((element) => [...element.childNodes])
          .filter((node) => node.nodeType === Node.TEXT_NODE)
          .map((node) => node.data)""")

    def counts(self, matrix="#matrix"):
        texts = self.page.locator(f"{matrix} [data-cell]").evaluate_all(
            "cells => Object.fromEntries(cells.map(cell => [cell.dataset.cell, cell.innerText]))"
        )
        return {cell: number(texts[cell]) for cell in CELLS}

    @property
    def threshold(self):
        """The field shows it rounded, after a ≈, where no shorter number is sure to cut alike."""
        shown = self.page.input_value("#threshold")
        exact = self.page.get_attribute("#threshold", "title").removeprefix("Exactly ")
        return float(exact if shown.startswith("≈") else shown)

    def sums(self):
        keys = ("profit", "everybody", "nobody", "gain")
        return {key: number(self.text(f"[data-money={key}] [data-part=value]")) for key in keys}

    def type_into(self, field, text):
        """Key by key, as a browser's number field would mangle it."""
        self.page.locator(field).select_text()
        self.page.press(field, "Backspace")
        self.page.locator(field).press_sequentially(text)
        self.page.press(field, "Enter")

    def type_threshold(self, threshold):
        if self.is_firefox:  # where Enter ends no edit that a script has made
            self.type_into("#threshold", str(threshold))
            return
        self.page.fill("#threshold", str(threshold))
        self.page.press("#threshold", "Enter")

    def at_stops(self, every=1):
        return self.page.evaluate(_AT_EVERY_STOP, every)

    def table(self, selector):
        return self.page.locator(f"{selector} tbody tr").evaluate_all(
            "rows => rows.filter(row => row.checkVisibility())"
            ".map(row => [...row.cells].map(cell => cell.innerText.trim()))"
        )

    def saved(self, button):
        path, self.file_name = (self._saved if self.is_firefox else self._announced)(button)
        return path

    def download(self, button):
        with open(self.saved(button), encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def _announced(self, button):
        with self.page.expect_download() as download:
            self.page.click(button)
        return download.value.path(), download.value.suggested_filename

    def _saved(self, button):
        """Playwright does not pass on Firefox's word of a download, so watch its folder."""
        for earlier in self._downloads.iterdir():
            earlier.unlink()
        self.page.click(button)
        for _ in range(1200):
            self.page.wait_for_timeout(100)
            paths = list(self._downloads.iterdir())
            if len(paths) == 1 and paths[0].suffix != ".part" and paths[0].stat().st_size:
                return paths[0], paths[0].name
        raise AssertionError(f"{button} saved no file")

    def overflows(self):
        """Whether the page can be scrolled sideways."""
        return self.page.evaluate(
            "document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def printed(self, pdftotext, width=210, height=297):
        """The lines on each sheet; the size is in millimetres."""
        # Playwright hands Firefox inches where it takes centimetres.
        factor = 2.54 if self.is_firefox else 1
        pdf = self.page.pdf(width=f"{width * factor}mm", height=f"{height * factor}mm")
        done = subprocess.run([pdftotext, "-layout", "-", "-"], input=pdf, capture_output=True)
        sheets = done.stdout.decode().replace("\u2060", "").split("\f")[:-1]
        return [[" ".join(n.split()) for n in s.splitlines() if n.strip()] for s in sheets]

    def marker(self, kind):
        """Where a chart's dot lies, as shares of the plot's width and height."""
        chart = self.page.locator(f"[data-chart={kind}]")
        chart.scroll_into_view_if_needed()
        self.settle()
        return chart.evaluate("""chart => {
          const frame = chart.querySelector("path.background").getBoundingClientRect();
          const dot = chart.querySelector(".marker > :last-child").getBoundingClientRect();
          return [(dot.left - frame.left) / frame.width, (frame.bottom - dot.top) / frame.height];
        }""")


def number(text):
    if text == "–":
        return None
    digits = text.replace(",", "").replace("−", "-").lstrip("≈<>")
    return float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)


def spells(text, value):
    """Whether the text is the value, rounded to the digits shown."""
    if value is None or text == "–":
        return value is None and text == "–"
    digits, _, exponent = text.replace("−", "-").rstrip("%").partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]) - 2 * text.endswith("%"))
    reach = 1 if text[0] in "<>" else 0.5001
    return abs(number(text) - value) <= reach * unit + 1e-7 * abs(value)


def spells_interval(text, figure):
    if figure.low is None or not text:
        return figure.low is None and not text
    return all(map(spells, text.split(" to "), (figure.low, figure.high)))


def contents_of(path):
    """All that the file holds of an evaluation, packed or not."""
    markup = path.read_text(encoding="utf-8").partition('id="payload"')[0].partition("<body")[2]
    return markup + json.dumps(payload_of(path), ensure_ascii=False)


def payload_of(path):
    packed = re.search(r'id="payload"[^>]*>([^<]*)<', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))
