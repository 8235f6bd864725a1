"""The findings that undermine a verdict, and the words for each as a cause."""

# Each completes "Undecided: ...", for a model's quoted name.
_CAUSES = {
    "predicted-label": "{} is judged against what seems to be a model's own prediction",
    "shared-ids": "{} is judged on customers or cases whose outcome it was trained on",
    "training-rows": "{} seems to be judged on its own training rows",
    "twin-rows": "{} is judged on copies of its training rows",
}


def cause(code: str, model: str) -> str:
    return _CAUSES[code].format(model)
