"""A random share that is kept off the list, so that the campaign shows what a contact changes."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.stats.streams import Listing
from outroll.tables.cells.arrow import from_numpy, from_texts
from outroll.tables.write.output_kinds import ending_of

GROUP, SHEET = "Group", "Control"
_NAMES = ["treatment", "control"]


def drawn(rows: int, share: Fraction, seed: int) -> NDArray[np.bool_]:
    """Which of the list's rows are the control group."""
    count = round(rows * share)
    if not 0 < count < rows:
        raise InputError("control-too-small", share=float(share), rows=rows)
    return Listing.CONTROL_GROUP.rng(seed).permutation(rows) < count


def group_column(is_control: NDArray[np.bool_]) -> dict[str, pa.Array]:
    return {GROUP: from_texts(_NAMES).take(from_numpy(is_control.view(np.int8)))}


def apart(table: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The rows to contact, and the control group."""
    import pyarrow.compute as pc

    treated, control = (table.filter(pc.equal(table[GROUP], name)) for name in _NAMES)
    return treated, control


def control_path(out: Path) -> Path:
    """Where the control group goes when the list's file has no sheets."""
    ending = out.name[len(out.name) - len(ending_of(out)) :]
    return out.with_name(f"{out.name.removesuffix(ending)}.control{ending}")
