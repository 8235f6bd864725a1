"""Small changes to a page that has been written, whose evaluation is long gone.

They hold for the pages of every release. Users' text is escaped there, so it matches no tag.
"""

import html
import json
import re
from collections.abc import Sequence

from markupsafe import escape

from outroll.messages.catalogue import ENGLISH
from outroll.messages.errors import Finding, Severity
from outroll.messages.text import printable
from outroll.report.page.packing import packed, unpacked

_FINDING = re.compile(r'<li><code>([a-z-]+)</code><span(?: data-without-rows="([^"]*)")?>[^<]*')
# A warning on the opening sheet, since that has shown no codes.
_PLAIN = re.compile(
    r'<li data-finding="(?P<place>\d+)"(?: data-named="(?P<named>[^"]*)")?'
    r'(?: data-without-rows="(?P<bare>[^"]*)")?>(?P<text>[^<]*)'
)
_PAYLOAD = re.compile(r'(<script id="payload"[^>]*>)([^<]*)')
_ROWS_SECTION = re.compile(
    r'<a href="#rows">[^<]*</a>|<details class="\w+">\s*<summary>[^\n]*</summary>\s*'
    r'<section id="rows">.*?</details>',
    re.DOTALL,
)


def opening_at(page: str, threshold: float) -> str:
    """The slider starts there. The verdicts stay those of the threshold that was judged."""
    return page.replace("<title>", f'<meta name="threshold" content="{threshold!r}">\n<title>', 1)


def hosted(page: str, findings: Sequence[Finding]) -> str:
    """For the app's frame: without the brand, and with these messages for its findings."""
    waiting = sorted(findings, key=lambda one: one.severity is not Severity.WARNING)

    def in_full(found: re.Match[str]) -> str:
        own = next(one for one in waiting if one.code == found[1])
        waiting.remove(own)
        return f"<li><code>{found[1]}</code><span>{escape(printable(own))}"

    def on_the_sheet(found: re.Match[str]) -> str:
        """It keeps "the model" for a learner's name, and gains the app's remedies."""
        said = printable(findings[int(found["place"])])
        named = html.unescape(found["named"] or "")
        if named and said.startswith(named):
            said = html.unescape(found["text"]) + said.removeprefix(named)
        return f"<li>{escape(said)}"

    page = _PLAIN.sub(on_the_sheet, page)
    return _FINDING.sub(in_full, page.replace("<body>", '<body class="hosted">', 1))


def without_rows(page: str) -> str:
    """What `rows=False` would have written."""

    def repacked(found: re.Match[str]) -> str:
        payload = json.loads(unpacked(found[2]))
        payload["models"] = [model | {"rows": None} for model in payload["models"]]
        return found[1] + str(packed(json.dumps(payload, separators=(",", ":"))))

    page = _ROWS_SECTION.sub("", _PAYLOAD.sub(repacked, page, 1))
    return _FINDING.sub(_withheld, _PLAIN.sub(_plain_withheld, page))


def _plain_withheld(found: re.Match[str]) -> str:
    if found["bare"] is None:
        return found[0]
    return f"{found[0].partition(' data-without-rows=')[0]}>{found['bare']}"


def _withheld(found: re.Match[str]) -> str:
    """The pages of early releases do not tell which words are cells, so all of them go."""
    code, said = found.groups()
    if said is None:
        said = escape(ENGLISH.findings[code].about if code in ENGLISH.findings else "")
    return f"<li><code>{code}</code><span>{said}"
