"""Messages for someone who has controls before her, and no flags."""

import traceback
from collections.abc import Iterable, Mapping, Sequence

from outroll.app.amounts import amount_buttons
from outroll.app.controls import CHOICES, CONTROLS, LABELS, buttons_for
from outroll.app.runs.run import Command, Problem, Run
from outroll.app.runs.settings import OF_ORDERS, OF_READING
from outroll.messages.errors import InputError
from outroll.messages.fields import Few
from outroll.messages.message import Message
from outroll.messages.text import quoted
from outroll.messages.voices import Remedy, Voice
from outroll.tables.write.writing import NO_ROOM

_OF_A_LIST_OR_CHECK = {"top", "control", "anyway", "period"}
_OF_PRICING = {"earns", "costs", "customers", "fixed_cost", "currency"}
_OF_LATER_ROWS = {*OF_READING, "label", "earns", "costs"}


class AppVoice(Voice):
    """Says a remedy as its control, if that is among `options`, which the form can set."""

    front = "app"

    def __init__(self, options: Iterable[str], labels: Mapping[str, str] = LABELS) -> None:
        super().__init__()
        self.options, self.labels = frozenset(options), labels

    def offers(self, remedy: Remedy) -> bool:
        option, value = remedy
        is_any = option not in CHOICES or value in (..., None) or _is_slid_to(remedy)
        return option in self.options and (is_any or value in CHOICES[option])

    def setting(self, remedy: Remedy) -> str:
        return self._worded("say-control", remedy)

    def together(self, settings: Sequence[str]) -> str:
        return self.series(settings, "and")

    def action(self, ways: Sequence[Sequence[Remedy]]) -> str:
        verb = "say-undo" if ways[0][0].value is None else "say-do"
        done = [self.together([self._worded(verb, one) for one in way]) for way in ways]
        return self.series(done, "or")

    def _worded(self, table: str, remedy: Remedy) -> str:
        """By the phrase for this option, or else for its kind of control, or else for any."""
        option, value = remedy.option, self._value(remedy)
        names = [option, CONTROLS[option].kind] if option in CONTROLS else []
        names = ["slider"] * _is_slid_to(remedy) + names + ["any"]
        keys = (f"{table}.{name}{'-with' * bool(value)}" for name in names)
        key = next(key for key in keys if key in self.catalogue.entries)
        return self.phrase(key, self.labels.get(option, option.replace("_", " ")), value)

    def _value(self, remedy: Remedy) -> str:
        """Empty where there is none to show."""
        option, value = remedy
        if option == "random_split" and value is ...:  # A switch has but one value.
            value = True
        if value in CHOICES.get(option, ()):
            return self.phrase("say-choice", CHOICES[option][value])
        if value is ... or value is None or value is True:
            return ""
        values = value.shown if isinstance(value, Few) else [value]
        return self.together([quoted(one) if isinstance(one, str) else str(one) for one in values])


def _is_slid_to(remedy: Remedy) -> bool:
    """The report takes any number as a threshold, and the form only a few."""
    return remedy.option == "threshold" and str(remedy.value).replace(".", "", 1).isdecimal()


FOR_A_TABLE = AppVoice(CONTROLS.keys() - _OF_A_LIST_OR_CHECK - set(OF_ORDERS))
FOR_ORDERS = AppVoice({*OF_READING, *OF_ORDERS, *_OF_PRICING, "effort", "threshold"})
FOR_A_LIST = AppVoice({*OF_READING, "top", "control", "anyway"})
FOR_A_CHECK = AppVoice({*_OF_LATER_ROWS, "period"}, LABELS | {"label": "Outcome column"})
FOR_A_RETRAINING = AppVoice(
    {*_OF_LATER_ROWS, "anyway"}, {**FOR_A_CHECK.labels, "anyway": "Replace the model anyway"}
)
FOR_A_LATER_TRIAL = AppVoice({*OF_READING, "label", "treatment", "ignore"}, FOR_A_CHECK.labels)
FOR_FOUR_COUNTS = AppVoice(_OF_PRICING)
WITHOUT_FORM = AppVoice(())
_OF_A_MODEL = {
    Command.SCORE: FOR_A_LIST,
    Command.CHECK: FOR_A_CHECK,
    Command.EVALUATE: FOR_A_LATER_TRIAL,
    Command.RETRAIN: FOR_A_RETRAINING,
}


def voice_of(run: Run | None) -> AppVoice:
    if run is None:
        return WITHOUT_FORM
    if run.parent:
        return _OF_A_MODEL[run.command]
    if run.settings.is_orders:
        return FOR_ORDERS
    return FOR_FOUR_COUNTS if run.settings.is_matrix else FOR_A_TABLE


def as_problem(message: Message, run: Run) -> Problem:
    voice = voice_of(run)
    buttons = buttons_for(message) if voice.options >= set(OF_READING) else {}
    remedies = [option for option, _ in message.remedies]
    return Problem(message.spoken(voice), remedies, buttons | amount_buttons(message))


def explained(error: Exception) -> Message:
    """What to tell the user of any error. A fault's details go to the terminal."""
    if isinstance(error, InputError):
        # The library would advise another place for the file, but the app has chosen that.
        rescue = getattr(error, "rescue", None)  # of a training that wrote only some of its files
        codes = [one.code for one in rescue.troubles] if rescue else [error.code]
        return Message("app-disk-full") if "disk-full" in codes else error.reason
    if isinstance(error, OSError):
        key = "app-disk-full" if error.errno in NO_ROOM else "app-file-failed"
        return Message(key, text=error.strerror or str(error))
    if isinstance(error, MemoryError):
        return Message("worker-stopped")
    traceback.print_exception(error)
    return Message("app-fault")
