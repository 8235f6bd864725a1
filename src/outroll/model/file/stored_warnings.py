"""The warnings of training, as code and text: a later release may have other keys and fields."""

from outroll.messages.errors import Finding
from outroll.messages.fields import PERSONAL
from outroll.messages.voices import Remedy, Voice


class _WithoutRemedies(Voice):
    """Who scores with a model has none of training's options before her."""

    def offers(self, remedy: Remedy) -> bool:
        return False


def text_to_store(warning: Finding) -> str:
    return warning.without(PERSONAL).spoken(_WithoutRemedies())


def stored_warning(code: str, text: str) -> Finding:
    return Finding("stored-warning", stored_value=text).changed(code=code)


def as_stored(warning: Finding) -> Finding:
    """The same whether its model was just trained or has been loaded."""
    return stored_warning(warning.code, text_to_store(warning))
