"""The scikit-learn wrappers that turn the user's classes into 0 and 1 before they fit a member.

They tell the member nothing of it, so only the call stack shows that 1 stands for "Nein".
"""

import traceback
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PACKAGES = ("sklearn.ensemble", "sklearn.multiclass")


class OutOfSight(Exception):
    """The wrapper fits its members in other threads or processes."""


def classes_behind(codes: NDArray[Any]) -> NDArray[Any]:
    """The user's own classes for those that `fit` was given, in the same order."""
    if codes.tolist() != [0, 1]:
        return codes
    frames = [frame for frame, _ in traceback.walk_stack(None)]
    inside = [one for one in frames if one.f_globals.get("__name__", "").startswith(_PACKAGES)]
    if not inside:
        return codes
    # Of nested wrappers only the outermost has seen the user's classes.
    if (wrapper := inside[-1].f_locals.get("self")) is None:
        raise OutOfSight
    classes = np.asarray(getattr(wrapper, "classes_", ()))
    return classes if classes.shape == (2,) else codes
