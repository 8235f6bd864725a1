"""Small changes to a page that has been written, whose evaluation is long gone.

They hold for the pages of every release. Users' text is escaped there, so it matches no tag.
"""

import html
import json
import re
from collections.abc import Callable, Collection, Sequence

from markupsafe import escape

from outroll.evaluation.withholding import without_cells
from outroll.messages.errors import Finding, Severity
from outroll.messages.text import printable
from outroll.report.page.packing import packed, unpacked

_FINDING = re.compile(r"(<li><code>([a-z-]+)</code><span>)([^<]*)")
_PAYLOAD = re.compile(r'(<script id="payload"[^>]*>)([^<]*)')
_ROWS_FOLD = re.compile(
    r'<a href="#rows">[^<]*</a>|<details class="fold">\s*<summary>[^\n]*</summary>\s*'
    r'<section id="rows">.*?</details>',
    re.DOTALL,
)


def opening_at(page: str, threshold: float) -> str:
    """The slider starts there. The verdicts stay those of the threshold that was judged."""
    return page.replace("<title>", f'<meta name="threshold" content="{threshold!r}">\n<title>', 1)


def hosted(page: str, findings: Sequence[Finding]) -> str:
    """For the app's frame: without the brand, and with these messages for its findings."""
    waiting = sorted(findings, key=lambda one: one.severity is not Severity.WARNING)

    def in_full(shown: Finding) -> Finding:
        own = next(one for one in waiting if one.code == shown.code)
        waiting.remove(own)
        return own

    return _with_findings(page.replace("<body>", '<body class="hosted">', 1), in_full)


def without_rows(page: str, columns: Collection[str]) -> str:
    """What `rows=False` would have written. A finding's gist may name one of `columns`."""

    def repacked(found: re.Match[str]) -> str:
        payload = json.loads(unpacked(found[2]))
        payload["models"] = [model | {"rows": None} for model in payload["models"]]
        return found[1] + str(packed(json.dumps(payload, separators=(",", ":"))))

    page = _ROWS_FOLD.sub("", _PAYLOAD.sub(repacked, page, 1))
    return _with_findings(page, lambda shown: without_cells([shown], columns)[0])


def _with_findings(page: str, change: Callable[[Finding], Finding]) -> str:
    def changed(found: re.Match[str]) -> str:
        finding = change(Finding(found[2], html.unescape(found[3])))
        return found[1] + str(escape(printable(finding.message)))

    return _FINDING.sub(changed, page)
