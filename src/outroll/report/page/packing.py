"""How a page holds its data and its chart library. assets/payload.js unpacks them too."""

import base64
import gzip

from markupsafe import Markup


def packed(text: str) -> Markup:
    return Markup(base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode())


def unpacked(text: str) -> str:
    return gzip.decompress(base64.b64decode(text)).decode()
