"""A table with a marker in its rare cells, and a search for it that unpacks what it reads."""

import base64
import gzip
import io
import re
import zipfile
import zlib

import numpy as np
import pandas as pd

MARKER = "zyzzyva"


def customers(rows=600, seed=0):
    """No text with the marker is in ten rows. Each kind of it is on both sides of any split."""
    rng = np.random.default_rng(seed)
    age, region = rng.integers(18, 80, rows), rng.choice(["North", "South", "West"], rows)
    log_odds = (age - 50) / 10 + 2 * (region == "North") - 1
    frame = pd.DataFrame(
        {
            "Customer ID": [f"{MARKER}-{seed}-{n}" for n in range(rows)],
            "Email": [f"{MARKER}.{seed}.{n}@example.org" for n in range(rows)],
            "Age": age,
            "Region": region,
            "Remark": None,
            "Income": [f"{amount}" for amount in rng.integers(1000, 9000, rows)],
            "Bought": np.where(log_odds + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    )
    frame.loc[5::40, "Remark"] = [f"Told us of {MARKER} {seed}.{n}" for n in range(5, rows, 40)]
    frame.loc[7 :: rows // 8, "Region"] = f"Isle of {MARKER} {seed}"
    return frame


def with_words_among_numbers(frame):
    """So many that the column is read as text, with a finding that quotes the words."""
    income = frame.Income.mask(frame.index % 3 == 0, "unknown")
    return frame.assign(Income=income.mask(frame.index % 75 == 1, f"ask {MARKER}"))


def unpacked(data):
    """All that can be read in a model file, a workbook, a page, a pickle or plain text."""
    data = data.encode() if isinstance(data, str) else data
    parts = [data]
    if data.startswith(b"outroll model"):
        parts.append(zlib.decompress(data.split(b"\n", 3)[3]))
    elif data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts += map(archive.read, archive.namelist())
    elif found := re.search(rb'id="payload"[^>]*>([^<]*)', data):
        parts.append(gzip.decompress(base64.b64decode(found[1])))
    # Without the zeros, NumPy's wide characters read like any others.
    return b"\n".join(parts).replace(b"\0", b"").decode(errors="replace")


def markers_in(data):
    return re.findall(f".{{0,40}}{MARKER}.{{0,20}}", unpacked(data), re.IGNORECASE)
