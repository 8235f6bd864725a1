"""A model's line: the models before it, its checks and retrainings, and the models after it."""

from typing import NamedTuple

from outroll.app.context import App
from outroll.app.runs.run import Command, Run


class Line(NamedTuple):
    """Each has the oldest first."""

    predecessors: list[Run]
    # Its checks, later trials and retrainings, finished or not.
    events: list[Run]
    # Its latest successor, that one's latest, and so on.
    successors: list[Run]

    @property
    def last_check(self) -> Run | None:
        done = [one for one in self.events if one.command is Command.CHECK and one.summary]
        return done[-1] if done else None

    @property
    def latest(self) -> Run | None:
        """The finished event that has the last word."""
        return next((one for one in reversed(self.events) if one.summary), None)


def line_of(app: App, run: Run) -> Line:
    if not run.has_model:
        return Line([], [], [])
    runs = app.store.all()[0][::-1]
    models = [one for one in runs if one.has_model]
    before = {one.id: one for one in models}
    after = {one.parent: one for one in models}
    predecessors, successors = [run], [run]
    while (earlier := before.pop(predecessors[0].parent or "", None)) is not None:
        predecessors.insert(0, earlier)
    while (later := after.pop(successors[-1].id, None)) is not None:
        successors.append(later)
    events = [one for one in runs if one.parent == run.id and one.command is not Command.SCORE]
    return Line(predecessors[:-1], events, successors[1:])
